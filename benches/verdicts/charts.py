"""A repository that keeps its charts in `charts/NAME`, and tags their versions `NAME-VERSION`."""

import fnmatch
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from random import Random

import yaml

from git import Git

LEAST_VERSIONS = 25
UPGRADES_PER_CHART = 6
TOO_SLOW_TO_RENDER = (
    "k8s-monitoring",
    "kube-prometheus-stack",
    "prometheus-operator-crds",
    "victoria-metrics-k8s-stack",
)


@dataclass(frozen=True)
class Upgrade:
    repository: "ChartRepository"
    chart: str
    old_version: str
    new_version: str

    def __str__(self) -> str:
        return f"{self.chart} {self.old_version} to {self.new_version}"


class ChartRepository:
    def __init__(self, git: Git) -> None:
        self.git = git
        self.versions: dict[str, list[str]] = {}
        for tag in git.read("tag", "--sort=version:refname").split():
            if match := re.fullmatch(r"(.+)-(\d+\.\d+\.\d+)", tag):
                self.versions.setdefault(match[1], []).append(match[2])

    def upgrades(self) -> Iterator[Upgrade]:
        """From the middle of a major version to that of the next, or of the third after it."""
        for chart, versions in self.versions.items():
            if len(versions) < LEAST_VERSIONS or chart in TOO_SLOW_TO_RENDER:
                continue
            middles = _middle_of_each_major(versions)
            pairs = [*pairwise(middles), *zip(middles, middles[3:], strict=False)]
            for old, new in Random(chart).sample(pairs, min(UPGRADES_PER_CHART, len(pairs))):
                yield Upgrade(self, chart, old, new)

    def check_out(self, chart: str, version: str, folder: Path) -> None:
        """Writes a chart with its dependencies. One that is not in the repository is left empty."""
        folder.mkdir(parents=True, exist_ok=True)
        self.git.extract(folder, f"{chart}-{version}:charts/{chart}")
        if not (folder / "Chart.yaml").exists():
            return
        metadata = yaml.safe_load((folder / "Chart.yaml").read_text())
        for dependency in metadata.get("dependencies") or []:
            name = dependency["name"]
            constraint = str(dependency.get("version", "*"))
            self._add_dependency(name, constraint, folder / "charts" / name)

    def _add_dependency(self, chart: str, constraint: str, folder: Path) -> None:
        pattern = constraint.lstrip("^~=").replace("x", "*")
        matching = fnmatch.filter(self.versions.get(chart, []), pattern)
        if matching and not folder.exists():
            self.check_out(chart, matching[-1], folder)
        if not (folder / "Chart.yaml").exists():
            folder.mkdir(parents=True, exist_ok=True)
            metadata = {"apiVersion": "v2", "name": chart, "version": pattern.replace("*", "0")}
            (folder / "Chart.yaml").write_text(json.dumps(metadata))


def _middle_of_each_major(versions: list[str]) -> list[str]:
    """Before 1.0, four minor versions count as a major one."""
    by_major = defaultdict(list)
    for version in versions:
        major, minor, _ = version.split(".")
        by_major[major if major != "0" else f"0.{int(minor) // 4}"].append(version)
    return [series[len(series) // 2] for series in by_major.values()]
