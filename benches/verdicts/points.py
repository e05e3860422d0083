"""Choosing whole points for the signs, so that most accidents page and few edits do."""

import itertools
import math
from collections import Counter, defaultdict
from dataclasses import dataclass

PAGES_AT = 10
# Their points stay as the binary has them: docs/findings.md says why they are not fitted.
NOT_FITTED = {
    "hand-set",
    "credential-gone",
    "environments-swapped",
    "accident-repeated",
    "unusual-deployer",
    "values-untouched",
    "many-edits-undone",
    "little-left",
}
SIGNS_OF_AN_EDIT = {"new-defaults", "just-added", "often-edited"}
MOST_POINTS = 14
# Paging 1% more of the edits costs as much as missing 12% more of the accidents.
COST_OF_A_FALSE_PAGE = 12
# A kind with fewer cases than this counts for less.
FEWEST_CASES = 40
# Of two choices that do equally well, the one with fewer points wins.
COST_OF_POINTS = 0.00005
# How gradually a score near the limit counts as a page, in each round of the search.
SOFTNESS = (3.0, 2.0, 1.2)

Points = dict[str, int]
# What it is worth that a set of signs pages.
Worth = dict[tuple[tuple[str, int], ...], float]


@dataclass(frozen=True)
class Example:
    """One upgrade, with the signs that applied to it."""

    # The history or the file of chart upgrades that it is from.
    source: str
    label: str
    should_page: bool
    signs: Points

    def pages(self, points: Points) -> bool:
        return sum(points.get(name, own) for name, own in self.signs.items()) >= PAGES_AT


def fit(examples: list[Example]) -> Points:
    """Moves single points to, from and between signs, for as long as that gains anything."""
    worth = _worth_of_a_page(examples)
    names = sorted({name for signs in worth for name, _ in signs} - NOT_FITTED)
    points = {name: -1 if name in SIGNS_OF_AN_EDIT else 3 for name in names}
    moves = [{name: step} for name in names for step in (1, -1)]
    moves += [{giver: -1, taker: 1} for giver, taker in itertools.permutations(names, 2)]

    for softness in SOFTNESS:
        best, has_moved = _gain(worth, points, softness), True
        while has_moved:
            has_moved = False
            for move in moves:
                trial = points | {name: points[name] + step for name, step in move.items()}
                if _is_allowed(trial) and (gain := _gain(worth, trial, softness)) > best:
                    points, best, has_moved = trial, gain, True
    return points


def _is_allowed(points: Points) -> bool:
    signed = (-value if name in SIGNS_OF_AN_EDIT else value for name, value in points.items())
    return all(1 <= value <= MOST_POINTS for value in signed)


def _gain(worth: Worth, points: Points, softness: float) -> float:
    total = -COST_OF_POINTS * sum(value**2 for value in points.values())
    for signs, weight in worth.items():
        score = sum(points.get(name, own) for name, own in signs)
        total += weight / (1 + math.exp((PAGES_AT - 0.5 - score) / softness))
    return total


def _worth_of_a_page(examples: list[Example]) -> Worth:
    """Every source, and every kind of accident in it, counts the same."""
    sizes = Counter((example.source, example.label) for example in examples)
    accidents = {(example.source, example.label) for example in examples if example.should_page}
    kinds = Counter(source for source, _ in accidents)
    sources = len({example.source for example in examples})

    worth: defaultdict[tuple[tuple[str, int], ...], float] = defaultdict(float)
    for example in examples:
        share = 1 / max(sizes[example.source, example.label], FEWEST_CASES) / sources
        weight = (
            share / kinds[example.source] if example.should_page else -share * COST_OF_A_FALSE_PAGE
        )
        worth[tuple(sorted(example.signs.items()))] += weight
    return worth
