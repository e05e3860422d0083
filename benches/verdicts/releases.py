"""Finds the releases in a team's repository, and the commits that edited their values."""

import re
from collections import Counter
from dataclasses import dataclass

from git import Git
from plan import Plan


@dataclass(frozen=True)
class Release:
    """One application in one environment."""

    application: str
    environment: str
    chart: str
    # The values files in the order of their -f flags, so the environment's own is the last.
    files: list[str]
    # The commits that edited one of those files, oldest first.
    commits: list[str]

    @property
    def name(self) -> str:
        return self.application[:53]

    @property
    def namespace(self) -> str:
        return f"{self.application}-{self.environment}"[:63].rstrip("-")


def most_edited_releases(git: Git, plan: Plan) -> list[Release]:
    taken = Counter[str]()
    chosen = []
    for release in sorted(_all_releases(git, plan), key=lambda release: -len(release.commits)):
        taken[release.application] += 1
        if taken[release.application] <= plan.environments_per_application:
            chosen.append(release)
    return chosen[: plan.releases]


def _all_releases(git: Git, plan: Plan) -> list[Release]:
    edits = _paths_by_commit(git, plan.since)
    releases = []
    for path in sorted(set().union(*edits.values())):
        match = re.fullmatch(plan.environment_file, path)
        if match is None:
            continue
        names = match.groupdict()
        if plan.chart_name:
            source, pattern = plan.chart_name
            found = re.search(pattern, git.read("show", f"HEAD:{source.format(**names)}"))
            names["chart"] = found[1] if found else ""
        chart = plan.chart.format(**names)
        if _is_self_contained(git, chart):
            files = [file.format(**names) for file in plan.earlier_files] + [path]
            commits = [commit for commit, paths in edits.items() if not paths.isdisjoint(files)]
            releases.append(Release(names["app"], names["env"], chart, files, commits))
    return releases


def _paths_by_commit(git: Git, since: str) -> dict[str, set[str]]:
    """What each commit of the main line edited, oldest first."""
    main_line = ["--first-parent", "-m", "--reverse", "--since", since]
    log = git.read("log", *main_line, "--name-only", "--format=%x00%H")
    entries = (entry.split() for entry in log.split("\0")[1:])
    return {commit: set(paths) for commit, *paths in entries}


def _is_self_contained(git: Git, chart: str) -> bool:
    """Whether the chart exists, and has no dependency that Helm would have to fetch."""
    metadata = git.read("show", f"HEAD:{chart}/Chart.yaml")
    return bool(metadata) and not re.search(r"^\s*-?\s*repository:", metadata, re.MULTILINE)
