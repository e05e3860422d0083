"""Scores chart upgrades: a dead key should be named and page, and a sound upgrade should not.

Ends with status 1 if a target is missed.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from logbook import add_judge_arguments
from records import read_lines
from upgrades import DEAD_KEY, SOUND, UpgradeVerdict, judge_upgrades, upgrade_of


@dataclass(frozen=True)
class Target:
    """Bounds on the share of the cases with a label for which something holds."""

    label: str
    outcome: str
    holds: Callable[[UpgradeVerdict], bool]
    least: float = 0.0
    most: float = 1.0

    def results(self, verdicts: list[UpgradeVerdict]) -> list[bool]:
        return [self.holds(verdict) for verdict in verdicts if verdict.case["label"] == self.label]

    def is_met(self, verdicts: list[UpgradeVerdict]) -> bool:
        results = self.results(verdicts)
        return bool(results) and self.least <= sum(results) / len(results) <= self.most

    def describe(self, verdicts: list[UpgradeVerdict]) -> str:
        results = self.results(verdicts)
        share = f" ({sum(results) / len(results):.0%})" if results else ""
        return f"{self.label} {self.outcome} {sum(results)} of {len(results)}{share}"


TARGETS = (
    Target(DEAD_KEY, "named", UpgradeVerdict.is_named, least=0.85),
    Target(DEAD_KEY, "paged", UpgradeVerdict.is_paged, least=0.7),
    Target(SOUND, "named", UpgradeVerdict.is_named, most=0.03),
    Target(SOUND, "paged", UpgradeVerdict.is_paged, most=0.03),
)


def summary(verdicts: list[UpgradeVerdict]) -> str:
    return "; ".join(target.describe(verdicts) for target in TARGETS)


def print_mistakes(verdict: UpgradeVerdict) -> None:
    case = verdict.case
    is_dead = case["label"] == DEAD_KEY
    for target in TARGETS:
        if target.label == case["label"] and target.holds(verdict) != is_dead:
            mistake = f"not {target.outcome}" if is_dead else target.outcome
            print(upgrade_of(case).namespace, case["label"], mistake, case["chart"], *case["keys"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_judge_arguments(parser)
    parser.add_argument("cases", type=Path, help="a file from make_upgrades.py")
    parser.add_argument("--list", action="store_true", help="list each miss and each false report")
    options = parser.parse_args()

    policy = options.config.read_text() if options.config else None
    verdicts = judge_upgrades(options.binary, read_lines(options.cases), policy)
    by_repository = defaultdict(list)
    for verdict in verdicts:
        if options.list:
            print_mistakes(verdict)
        if "repository" in verdict.case:
            by_repository[verdict.case["repository"]].append(verdict)
    for repository, own in by_repository.items():
        print(f"{repository}: {summary(own)}")
    print(summary(verdicts))
    return int(not all(target.is_met(verdicts) for target in TARGETS))


if __name__ == "__main__":
    sys.exit(main())
