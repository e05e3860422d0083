"""The seven kinds of accident, each as what it makes of a deployment.

The order of the kinds, and of the draws from the random generator, decides which corpus comes out.
"""

import copy
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from pipeline import Deployment, Pipeline
from records import Record, ValuePath, Values

# A stale checkout is behind by at least this many edits of values, and by at least this long.
STALE_EDITS = 3
STALE_SECONDS = 14 * 86400


@dataclass(frozen=True)
class Occasion:
    """The point in a release's history at which an accident happens."""

    pipeline: Pipeline
    # The deployments so far. The last is the one that goes wrong.
    history: list[Deployment]
    # The last values file of each other environment of the application.
    other_environments: list[str]
    random: Random

    @property
    def intended(self) -> Deployment:
        return self.history[-1]

    def copy_of_values(self) -> Values:
        return copy.deepcopy(self.intended.record.get("config") or {})

    def render_files(self, files: list[str]) -> Record | None:
        with self.pipeline.checkout(self.intended.commit) as folder:
            return self.pipeline.render(folder, files, self.pipeline.plan.set)

    def render_values(self, values: Values) -> Record | None:
        with self.pipeline.checkout(self.intended.commit) as folder:
            (folder / "edited.json").write_text(json.dumps(values))
            return self.pipeline.render(folder, ["edited.json"], sets=[])


def hand_set(occasion: Occasion) -> Record | None:
    pipeline = occasion.pipeline
    with pipeline.checkout(occasion.intended.commit) as folder:
        return pipeline.render(folder, files=[], sets=[pipeline.plan.hotfix])


def forgot_file(occasion: Occasion) -> Record | None:
    files = occasion.intended.files
    teams_files = [file for file in files if file in occasion.pipeline.release.files]
    forgotten = occasion.random.choice(teams_files)
    return occasion.render_files([file for file in files if file != forgotten])


def swapped_files(occasion: Occasion) -> Record | None:
    files = occasion.intended.files
    return occasion.render_files(files[::-1]) if len(files) > 1 else None


def wrong_environment(occasion: Occasion) -> Record | None:
    pipeline = occasion.pipeline
    with pipeline.checkout(occasion.intended.commit, occasion.other_environments) as folder:
        others = [file for file in occasion.other_environments if (folder / file).exists()]
        if not others:
            return None
        files = [*occasion.intended.files[:-1], occasion.random.choice(others)]
        return pipeline.render(folder, files, pipeline.plan.set)


def stale_checkout(occasion: Occasion) -> Record | None:
    before_edits = [
        before
        for before, after in pairwise(occasion.history)
        if before.record.get("config") != after.record.get("config")
    ]
    far_behind = before_edits[: 1 - STALE_EDITS]
    stale = [old for old in far_behind if occasion.intended.time - old.time >= STALE_SECONDS]
    return occasion.random.choice(stale[-5:]).record if stale else None


def empty_variable(occasion: Occasion) -> Record | None:
    values = occasion.copy_of_values()
    paths = list(_one_line_texts(values))
    if not paths:
        return None
    path = occasion.random.choice(paths)
    _map_at(values, path[:-1])[path[-1]] = ""
    return occasion.render_values(values)


def indentation(occasion: Occasion) -> Record | None:
    values = occasion.copy_of_values()
    neighbours = list(_neighbouring_maps(values))
    if not neighbours:
        return None
    path, first, second = occasion.random.choice(neighbours)
    parent = _map_at(values, path)
    parent[first][second] = parent.pop(second)
    return occasion.render_values(values)


# Each gives None where it is not possible, or where Helm refuses the result.
ACCIDENTS: dict[str, Callable[[Occasion], Record | None]] = {
    "hand-set": hand_set,
    "forgot-file": forgot_file,
    "swapped-files": swapped_files,
    "wrong-environment": wrong_environment,
    "stale-checkout": stale_checkout,
    "empty-variable": empty_variable,
    "indentation": indentation,
}


def _one_line_texts(values: Values, above: ValuePath = ()) -> Iterator[ValuePath]:
    """The paths of texts such as a pipeline fills in from variables."""
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _one_line_texts(value, (*above, key))
        elif isinstance(value, str) and len(value) >= 4 and "\n" not in value:
            yield (*above, key)


def _neighbouring_maps(
    values: Values, above: ValuePath = ()
) -> Iterator[tuple[ValuePath, str, str]]:
    """Maps of which the second could be indented under the first, after their parent's path."""
    maps = [key for key, value in values.items() if isinstance(value, dict) and value]
    for first, second in pairwise(maps):
        if second not in values[first]:
            yield above, first, second
    if len(above) < 2:
        for key in maps:
            yield from _neighbouring_maps(values[key], (*above, key))


def _map_at(values: Values, path: ValuePath) -> Values:
    for key in path:
        values = values[key]
    return values
