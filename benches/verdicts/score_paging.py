"""Scores paging on a corpus: each kind of accident should page, and real edits not even warn.

Ends with status 1 if a target is missed.
"""

import argparse
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from corpus import DELIBERATE, Verdict, judge_corpus
from logbook import add_judge_arguments, has_severity
from records import read_lines, revision_of

LOSSES = ("values-lost", "chart-effect")
# The shares of the accidents that must page or warn, and of the real edits that may.
LEAST_TOLD, MOST_TOLD = 0.87, 0.04


def count(verdicts: list[Verdict], *severities: str) -> int:
    """Only losses count, since a real edit may well hold a value trap."""
    losses = ([it for it in verdict.findings if it["kind"] in LOSSES] for verdict in verdicts)
    return sum(has_severity(findings, *severities) for findings in losses)


def print_mistakes(verdicts: list[Verdict]) -> None:
    for verdict in verdicts:
        row = verdict.row
        is_accident = row["label"] != DELIBERATE
        if has_severity(verdict.findings, "critical") != is_accident:
            mistake = "missed" if is_accident else "false page"
            print("   ", mistake, *revision_of(row["secret"]), row["commit"])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_judge_arguments(parser)
    parser.add_argument("corpus", type=Path, help="a file from make_corpus.py")
    least = "the share of accidents that must page, as a mean over the kinds (default: 0.8)"
    parser.add_argument("--least", type=float, default=0.8, help=least)
    most = "the share of real edits that may page (default: 0.0075)"
    parser.add_argument("--most", type=float, default=0.0075, help=most)
    parser.add_argument("--list", action="store_true", help="list each miss and each false page")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    policy = options.config.read_text() if options.config else None
    by_label = defaultdict(list)
    for verdict in judge_corpus(options.binary, read_lines(options.corpus), policy):
        by_label[verdict.row["label"]].append(verdict)
    if DELIBERATE not in by_label or len(by_label) < 2:
        raise SystemExit(f"{options.corpus} needs both real edits and accidents to be scored")

    shares, told = {}, {}
    for label, verdicts in by_label.items():
        paged = count(verdicts, "critical")
        shares[label] = paged / len(verdicts)
        told[label] = count(verdicts, "critical", "warning") / len(verdicts)
        print(
            f"{label:18} {len(verdicts):5} revisions {paged:5} paged {shares[label]:6.1%}"
            f"   {told[label]:6.1%} paged or warned"
        )
        if options.list:
            print_mistakes(verdicts)

    edits_paged = shares.pop(DELIBERATE)
    accidents_paged = statistics.mean(shares.values())
    print(
        f"accidents paged {accidents_paged:.1%} (at least {options.least:.0%}),"
        f" real edits paged {edits_paged:.2%} (at most {options.most:.2%})"
    )
    edits_told = told.pop(DELIBERATE)
    accidents_told = statistics.mean(told.values())
    print(
        f"accidents paged or warned {accidents_told:.1%} (at least {LEAST_TOLD:.0%}),"
        f" real edits {edits_told:.1%} (at most {MOST_TOLD:.0%})"
    )
    misses_pages = accidents_paged < options.least or edits_paged > options.most
    return int(misses_pages or accidents_told < LEAST_TOLD or edits_told > MOST_TOLD)


if __name__ == "__main__":
    sys.exit(main())
