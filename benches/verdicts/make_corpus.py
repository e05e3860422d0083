"""Makes a corpus from the history of a team's repository.

Each commit that edited a values file becomes a deliberate upgrade, at its real date. The hour of
an accident is made up, and so is the key that it hits: a rule must learn nothing from either.
The output holds the repository's charts, so keep it out of every commit.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from random import Random

from accidents import ACCIDENTS, Occasion
from corpus import DELIBERATE, INSTALL, REAL_BRANCH, Row
from git import Git
from helm import Helm, add_helm_option
from pipeline import Deployment, Pipeline
from plan import Plan
from records import Record, Secret, description_of, secret_of, write_lines
from releases import Release, most_edited_releases

# A release needs this many deployments to get accidents, and each kind is tried at so many.
LEAST_DEPLOYMENTS = 3
TRIES = 3
WEEK_SECONDS = 7 * 86400


def rows_of(git: Git, helm: Helm, plan: Plan, releases: list[Release], index: int) -> list[Row]:
    """The real revisions of one of the releases, and at most one accident of each kind."""
    release = releases[index]
    pipeline = Pipeline(git, helm, plan, release, passes_defaults=index % 4 == 3)
    other_environments = [
        other.files[-1]
        for other in releases
        if other.application == release.application and other.environment != release.environment
    ]
    history = pipeline.deployments()
    accidents = list(_accident_rows(pipeline, history, other_environments))
    progress = f"{release.namespace}: {len(history)} revisions, {len(accidents)} accidents"
    print(progress, file=sys.stderr)
    return [*_real_rows(history), *accidents]


def _real_rows(history: list[Deployment]) -> Iterator[Row]:
    for number, deployment in enumerate(history, 1):
        status = "deployed" if number == len(history) else "superseded"
        secret = _secret(deployment.record, number, status, history[0].time, deployment.time)
        label = INSTALL if number == 1 else DELIBERATE
        yield Row(label=label, branch=REAL_BRANCH, commit=deployment.commit[:10], secret=secret)


def _accident_rows(
    pipeline: Pipeline, history: list[Deployment], other_environments: list[str]
) -> Iterator[Row]:
    if len(history) < LEAST_DEPLOYMENTS:
        return
    release = pipeline.release
    random = Random(f"{pipeline.plan.seed} {release.application} {release.environment}")
    upgrades = range(1, len(history))
    for branch, (kind, accident) in enumerate(ACCIDENTS.items(), 1):
        for index in random.sample(upgrades, min(TRIES, len(upgrades))):
            intended = history[index]
            record = accident(Occasion(pipeline, history[: index + 1], other_environments, random))
            if record and _differs_in_values_and_manifest(record, intended.record):
                number, time = _number_and_time(history, index, random)
                secret = _secret(record, number, "deployed", history[0].time, time)
                yield Row(label=kind, branch=branch, commit=intended.commit[:10], secret=secret)
                break


def _differs_in_values_and_manifest(record: Record, intended: Record) -> bool:
    return all(record.get(part) != intended.get(part) for part in ("config", "manifest"))


def _number_and_time(history: list[Deployment], index: int, random: Random) -> tuple[int, int]:
    """Half of the accidents ship the commit; the others follow its clean deployment."""
    number = index + 1
    time = history[index].time
    if random.random() < 0.5:
        return number, time
    next_time = history[index + 1].time if number < len(history) else time + WEEK_SECONDS
    return number + 1, random.randint(time + 1, next_time)


def _secret(record: Record, number: int, status: str, installed: int, deployed: int) -> Secret:
    info = record["info"] | {
        "first_deployed": _timestamp(installed),
        "last_deployed": _timestamp(deployed),
        "status": status,
        "description": description_of(number),
    }
    return secret_of(record | {"version": number, "info": info})


def _timestamp(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("git_dir", help="the git directory of the repository that the plan names")
    parser.add_argument("plan", type=Path, help="a file such as those in plans/")
    parser.add_argument("out", type=Path, help="the JSON Lines file to write")
    add_helm_option(parser)
    options = parser.parse_args()

    git = Git(options.git_dir)
    helm = Helm(options.helm)
    plan = Plan.read(options.plan)
    releases = most_edited_releases(git, plan)
    if not releases:
        raise SystemExit(f"found no release in {git.directory}: is it {plan.repository}?")
    with ThreadPoolExecutor(2) as pool:
        jobs = range(len(releases))
        made = pool.map(lambda index: rows_of(git, helm, plan, releases, index), jobs)
        rows = [row for release_rows in made for row in release_rows]
    write_lines(options.out, rows)
    print(dict(Counter(row["label"] for row in rows)))


if __name__ == "__main__":
    main()
