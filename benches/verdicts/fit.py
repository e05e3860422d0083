"""Fits the points of the signs, and scores them on what they were not fitted on.

Each history is left out in turn, together with a share of the charts.
"""

import argparse
import statistics
import zlib
from collections import defaultdict
from pathlib import Path

from corpus import DELIBERATE, judge_corpus
from points import PAGES_AT, WARNS_AT, Example, Points, fit
from records import read_lines
from upgrades import DEAD_KEY, judge_upgrades


def history_examples(binary: Path, corpus: Path) -> list[Example]:
    examples = []
    for verdict in judge_corpus(binary, read_lines(corpus)):
        label = verdict.row["label"]
        examples.append(Example(corpus.stem, label, label != DELIBERATE, verdict.signs))
    return examples


def upgrade_examples(binary: Path, file: Path, shares: int) -> list[list[Example]]:
    """All cases of one chart are in the same share."""
    examples: list[list[Example]] = [[] for _ in range(shares)]
    for verdict in judge_upgrades(binary, read_lines(file)):
        label, chart = verdict.case["label"], verdict.case["chart"].split()[0]
        example = Example(file.stem, label, label == DEAD_KEY, verdict.signs)
        examples[zlib.crc32(chart.encode()) % shares].append(example)
    return examples


def print_rates(scored: list[tuple[Example, Points]]) -> None:
    scores: defaultdict[str, defaultdict[tuple[bool, str], list[int]]]
    scores = defaultdict(lambda: defaultdict(list))
    for example, points in scored:
        scores[example.source][example.should_page, example.label].append(example.score(points))

    def share(own: list[int], limit: int) -> float:
        return statistics.mean(score >= limit for score in own)

    for source, labels in scores.items():
        accidents = [own for (should_page, _), own in labels.items() if should_page]
        paged, told = (
            statistics.mean(share(own, limit) for own in accidents)
            for limit in (PAGES_AT, WARNS_AT)
        )
        print(f"  {source}: {paged:.1%} of accidents page, and {told:.1%} page or warn")
        for (_, label), own in labels.items():
            paged, told = share(own, PAGES_AT), share(own, WARNS_AT)
            print(f"    {label:18} {len(own):4} {paged:7.2%} {told:7.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a built helm-logbook")
    parser.add_argument("upgrades", type=Path, help="a file from make_upgrades.py")
    parser.add_argument("corpora", type=Path, nargs="+", help="files from make_corpus.py")
    options = parser.parse_args()
    if len(options.corpora) < 2:
        parser.error("leaving one history out takes at least two")

    charts = upgrade_examples(options.binary, options.upgrades, len(options.corpora))
    histories = [history_examples(options.binary, corpus) for corpus in options.corpora]
    folds = [history + share for history, share in zip(histories, charts, strict=True)]

    held_out = []
    for fold in folds:
        points = fit([example for other in folds if other is not fold for example in other])
        held_out += [(example, points) for example in fold]
    print("With points that were fitted on the others:")
    print_rates(held_out)

    everything = [example for fold in folds for example in fold]
    points = fit(everything)
    print("With points that were fitted on all:")
    print_rates([(example, points) for example in everything])
    print("Those points, and the binary's where they differ:")
    built_in = {name: own for example in everything for name, own in example.signs.items()}
    for name, value in points.items():
        difference = f" ({built_in[name]})" if built_in[name] != value else ""
        print(f"  {name:22} {value:3}{difference}")


if __name__ == "__main__":
    main()
