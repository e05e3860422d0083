"""How a team's repository is laid out, and how much of its history goes into a corpus."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from records import Values


@dataclass(frozen=True)
class Plan:
    # The repository that the plan is for, and the time from which its history is read. Git
    # completes a bare date with the present time of day, so give the hour too.
    repository: str
    since: str
    # A regular expression for the last values file of a release. It needs the groups `app` and
    # `env`. The paths below can use any of its groups, as in `{app}`.
    environment_file: str
    # The chart's folder, and the values files that come before the environment's.
    chart: str
    earlier_files: list[str]
    # What the pipeline passes with --set, and what somebody passes by hand instead of all else.
    set: list[str]
    hotfix: str
    # The most edited releases are taken, each with its latest commits.
    releases: int
    commits_per_release: int
    environments_per_application: int
    seed: int
    # A file, and a regular expression whose first group finds `{chart}` in it.
    chart_name: list[str] | None = None
    # Stands in for values that the team's pipeline takes from outside the repository.
    site_values: Values | None = None

    @classmethod
    def read(cls, file: Path) -> Self:
        return cls(**json.loads(file.read_text()))
