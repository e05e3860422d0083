"""Upgrades charts across major versions with unchanged values, and has Helm say which keys die.

A key is in force if supplying it changes what the chart renders. The output holds the
repositories' charts, so keep it out of every commit.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random

from charts import ChartRepository, Upgrade
from git import Git
from helm import Helm, add_helm_option
from records import Record, Secret, description_of, secret_of, write_lines
from settings import Setting, settings_against, values_of
from upgrades import DEAD_KEY, SOUND, Case

# So many keys are tried of those that left the defaults, and as many of those that stayed.
TRIES = 14
MOST_SOUND_KEYS = 4
MOST_DEAD_CASES = 4


class Chart:
    """One version of a chart, checked out in a folder."""

    def __init__(self, helm: Helm, folder: Path) -> None:
        self.helm = helm
        self.folder = folder
        self.plain = self.render([]) or {}

    def render(self, settings: list[Setting]) -> Record | None:
        arguments = ["app", ".", "-n", "app", "--values=-"]
        return self.helm.render(self.folder, arguments, json.dumps(values_of(settings)))

    def renders_the_same_twice(self) -> bool:
        again = self.render([]) or {}
        return bool(again.get("manifest")) and again["manifest"] == self.plain.get("manifest")

    def settings(self) -> list[Setting]:
        return list(settings_against(self.plain["chart"].get("values") or {}))

    def is_in_force(self, setting: Setting, *, flip_switch: bool = False) -> bool | None:
        """None if Helm refuses it. `flip_switch` compares a switch with its other position."""
        other: Record | None = self.plain
        if flip_switch and isinstance(setting.value, bool):
            other = self.render([Setting(setting.path, not setting.value)])
        record = self.render([setting])
        return record.get("manifest") != other.get("manifest") if record and other else None


@dataclass(frozen=True)
class RenderedCase:
    """A case that has no namespace yet."""

    upgrade: Upgrade
    label: str
    keys: list[str]
    before: Record
    after: Record

    def in_namespace(self, namespace: str) -> Case:
        return Case(
            label=self.label,
            chart=str(self.upgrade),
            keys=self.keys,
            secrets=[_secret(self.before, namespace, 1), _secret(self.after, namespace, 2)],
            repository=self.upgrade.repository.git.directory,
        )


def cases_of(helm: Helm, upgrade: Upgrade) -> list[RenderedCase]:
    """One sound case, and a few that supply one dead key beside the same sound ones."""
    versions = [upgrade.old_version, upgrade.new_version]
    with tempfile.TemporaryDirectory() as temporary:
        for version in versions:
            upgrade.repository.check_out(upgrade.chart, version, Path(temporary, version))
        old, new = (Chart(helm, Path(temporary, version)) for version in versions)
        if not (old.renders_the_same_twice() and new.renders_the_same_twice()):
            return []
        sound, dead = _sound_and_dead(old, new, Random(f"{upgrade.chart} {versions}"))
        if not sound:
            return []

        wanted = [(SOUND, sound, sound)]
        wanted += [(DEAD_KEY, [setting], [*sound, setting]) for setting in dead]
        cases = []
        for label, judged, supplied in wanted:
            before = old.render(supplied)
            after = new.render(supplied)
            if before and after:
                keys = [setting.key for setting in judged]
                cases.append(RenderedCase(upgrade, label, keys, before, after))
    print(f"{upgrade}: {len(cases)} cases", file=sys.stderr)
    return cases


def _sound_and_dead(old: Chart, new: Chart, random: Random) -> tuple[list[Setting], list[Setting]]:
    """Sorts some settings that are in force in the old chart by whether they stay so."""
    new_paths = {setting.path for setting in new.settings()}
    vanished = [setting for setting in old.settings() if setting.path not in new_paths]
    kept = [setting for setting in old.settings() if setting.path in new_paths]
    tried = random.sample(vanished, min(TRIES, len(vanished)))
    tried += random.sample(kept, min(TRIES, len(kept)))

    sound = []
    dead = []
    for setting in filter(old.is_in_force, tried):
        # The new chart's default for a switch may be the very value that is supplied.
        stays_in_force = new.is_in_force(setting, flip_switch=True)
        if stays_in_force is False:
            dead.append(setting)
        # A switch that turns a feature off could hide what the other keys do.
        elif stays_in_force and setting.value is not False:
            sound.append(setting)
    return sound[:MOST_SOUND_KEYS], dead[:MOST_DEAD_CASES]


def _secret(record: Record, namespace: str, number: int) -> Secret:
    info = {
        "first_deployed": "2026-01-01T09:00:00Z",
        "last_deployed": f"2026-{number:02}-01T09:00:00Z",
        "status": "superseded" if number == 1 else "deployed",
        "description": description_of(number),
    }
    return secret_of(record | {"namespace": namespace, "version": number, "info": info})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the JSON Lines file to write")
    parser.add_argument("git_dirs", nargs="+", help="repositories whose tags read NAME-VERSION")
    add_helm_option(parser)
    options = parser.parse_args()

    helm = Helm(options.helm)
    repositories = [ChartRepository(Git(directory)) for directory in options.git_dirs]
    upgrades = [upgrade for repository in repositories for upgrade in repository.upgrades()]
    if not upgrades:
        raise SystemExit("found no chart with enough versions: the clones need their tags")
    with ThreadPoolExecutor(2) as pool:
        made = pool.map(lambda upgrade: cases_of(helm, upgrade), upgrades)
        rendered = [case for upgrade_cases in made for case in upgrade_cases]
    cases = (case.in_namespace(f"case{number}") for number, case in enumerate(rendered))
    write_lines(options.out, cases)
    print(dict(Counter(case.label for case in rendered)))


if __name__ == "__main__":
    main()
