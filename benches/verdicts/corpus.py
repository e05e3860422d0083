"""A corpus: a team's real history as Helm's Secrets, with labelled accidents on branches of it.

An accident is the last revision of its branch, so no release has had one before.
"""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from logbook import Finding, judge
from records import Secret, revision_of

REAL_BRANCH = 0
INSTALL = "install"
DELIBERATE = "deliberate"


class Row(TypedDict):
    """One line of a corpus, which is one revision."""

    # INSTALL or DELIBERATE on the real branch, and elsewhere the kind of accident.
    label: str
    # Each kind of accident has a branch of its own.
    branch: int
    commit: str
    secret: Secret


@dataclass(frozen=True)
class Verdict:
    row: Row
    findings: list[Finding]
    signs: dict[str, int]


def judge_corpus(binary: Path, rows: list[Row], policy: str | None = None) -> list[Verdict]:
    """The findings of each row but the installs, by branch. `policy` is a policy's text."""
    branches = defaultdict(list)
    for row in rows:
        branches[row["branch"]].append(row)
    real_rows = branches[REAL_BRANCH]

    def judge_branch(branch: int) -> list[Verdict]:
        own = branches[branch]
        earlier = [] if branch == REAL_BRANCH else _rows_before(own, real_rows)
        judgements = judge(binary, (row["secret"] for row in earlier + own), policy)
        upgrades = [row for row in own if row["label"] != INSTALL]
        judged = ((row, judgements[revision_of(row["secret"])]) for row in upgrades)
        return [Verdict(row, judgement.findings, judgement.signs) for row, judgement in judged]

    with ThreadPoolExecutor(2) as pool:
        return [verdict for found in pool.map(judge_branch, sorted(branches)) for verdict in found]


def _rows_before(accidents: list[Row], real_rows: list[Row]) -> list[Row]:
    """The real revisions that lead up to the accidents of one branch."""
    accident_numbers = dict(revision_of(row["secret"]) for row in accidents)
    earlier = []
    for row in real_rows:
        revision = revision_of(row["secret"])
        if revision.number < accident_numbers.get(revision.namespace, 0):
            earlier.append(row)
    return earlier
