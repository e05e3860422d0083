"""Stands in for a team's pipeline: checks out a commit, and renders a release from it."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from git import Git
from helm import Helm
from plan import Plan
from records import Record
from releases import Release

SITE_FILE = "site.json"


@dataclass(frozen=True)
class Deployment:
    commit: str
    # In seconds since 1970.
    time: int
    files: list[str]
    record: Record


@dataclass(frozen=True)
class Pipeline:
    git: Git
    helm: Helm
    plan: Plan
    release: Release
    # Some teams pass the chart's own values.yaml as their first file.
    passes_defaults: bool

    def deployments(self) -> list[Deployment]:
        """One for each commit that renders, at its real date but at least a minute apart."""
        deployments: list[Deployment] = []
        for commit in self.release.commits[-self.plan.commits_per_release :]:
            with self.checkout(commit) as folder:
                files = [file for file in self._files() if (folder / file).exists()]
                if self.release.files[-1] not in files:
                    continue
                record = self.render(folder, files, self.plan.set)
            if record is None:
                continue
            time = int(self.git.read("show", "--no-patch", "--format=%ct", commit))
            if deployments:
                time = max(time, deployments[-1].time + 60)
            deployments.append(Deployment(commit, time, files, record))
        return deployments

    @contextmanager
    def checkout(self, commit: str, more_files: Sequence[str] = ()) -> Iterator[Path]:
        """A temporary folder with the chart and those of the values files that the commit has."""
        wanted = [self.release.chart, *self.release.files, *more_files]
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            if paths := self.git.read("ls-tree", "--name-only", commit, *wanted).split():
                self.git.extract(folder, commit, *paths)
            (folder / SITE_FILE).write_text(json.dumps(self.plan.site_values or {}))
            yield folder

    def render(self, folder: Path, files: list[str], sets: list[str]) -> Record | None:
        arguments = [self.release.name, self.release.chart, "-n", self.release.namespace]
        arguments += [f"--values={file}" for file in files]
        arguments += [f"--set={pair}" for pair in sets]
        return self.helm.render(folder, arguments)

    def _files(self) -> list[str]:
        files = []
        if self.passes_defaults:
            files.append(f"{self.release.chart}/values.yaml")
        if self.plan.site_values is not None:
            files.append(SITE_FILE)
        return files + self.release.files
