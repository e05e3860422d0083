"""Cases of a chart upgrade with unchanged values, and what counts as catching one."""

from dataclasses import dataclass
from pathlib import Path
from typing import NotRequired, TypedDict

from logbook import Finding, has_severity, judge
from records import Revision, Secret, revision_of

# One supplied key was in force before the upgrade, and is not after it.
DEAD_KEY = "dead-key"
# All supplied keys stay in force.
SOUND = "sound"


class Case(TypedDict):
    """One line of a file of upgrades."""

    label: str
    # The chart's name and both versions.
    chart: str
    # The dead key, or all keys of a sound case.
    keys: list[str]
    # The install and the upgrade.
    secrets: list[Secret]
    # The git directory that the chart is from.
    repository: NotRequired[str]


@dataclass(frozen=True)
class UpgradeVerdict:
    case: Case
    # The findings of the upgrade, without those of the install.
    findings: list[Finding]
    signs: dict[str, int]

    def is_named(self) -> bool:
        return bool(self._findings_about_keys())

    def is_paged(self) -> bool:
        """A page for a dead key counts only if it names the key. Any page for a sound case does."""
        is_sound = self.case["label"] == SOUND
        return has_severity(self.findings if is_sound else self._findings_about_keys(), "critical")

    def _findings_about_keys(self) -> list[Finding]:
        """Those that say that one of the case's keys, or a section above it, is lost or unread."""
        return [
            finding
            for finding in self.findings
            if finding["severity"] != "info"
            and finding["kind"] != "type-trap"
            and any(self._has_key_within(key["path"]) for key in finding["keys"])
        ]

    def _has_key_within(self, path: str) -> bool:
        return any(f"{key}.".startswith(f"{path}.") for key in self.case["keys"])


def upgrade_of(case: Case) -> Revision:
    return revision_of(case["secrets"][-1])


def judge_upgrades(
    binary: Path, cases: list[Case], policy: str | None = None
) -> list[UpgradeVerdict]:
    """The findings of each case's upgrade. `policy` is a policy's text."""
    secrets = (secret for case in cases for secret in case["secrets"])
    judgements = judge(binary, secrets, policy)
    judged = ((case, judgements[upgrade_of(case)]) for case in cases)
    return [UpgradeVerdict(case, judgement.findings, judgement.signs) for case, judgement in judged]
