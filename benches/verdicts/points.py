"""Choosing whole points for the signs, so that most accidents page and few edits do."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

PAGES_AT = 10
# Their points stay as the binary has them: the histories hold too few cases to fit them.
NOT_FITTED = {
    "hand-set",
    "credential-gone",
    "environments-swapped",
    "accident-repeated",
    "unusual-deployer",
    "values-untouched",
}
SIGNS_OF_AN_EDIT = {"new-defaults", "others-arrived", "just-added"}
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
    """Moves one sign's points at a time, for as long as that gains anything."""
    worth = _worth_of_a_page(examples)
    names = sorted({name for signs in worth for name, _ in signs} - NOT_FITTED)
    points = {name: 0 if name in SIGNS_OF_AN_EDIT else 3 for name in names}

    def gain(name: str, value: int, softness: float) -> float:
        trial = points | {name: value}
        total = -COST_OF_POINTS * value**2
        for signs, weight in worth.items():
            if any(other == name for other, _ in signs):
                score = sum(trial.get(other, own) for other, own in signs)
                total += weight / (1 + math.exp((PAGES_AT - 0.5 - score) / softness))
        return total

    for softness in SOFTNESS:
        has_moved = True
        while has_moved:
            has_moved = False
            for name in names:
                gains = {value: gain(name, value, softness) for value in _steps(name, points[name])}
                best = max(gains, key=gains.__getitem__)
                has_moved |= best != points[name]
                points[name] = best
    return points


def _steps(name: str, value: int) -> list[int]:
    """Its present points first, which so win a tie."""
    low, high = (-MOST_POINTS, 0) if name in SIGNS_OF_AN_EDIT else (0, MOST_POINTS)
    return [step for step in (value, value - 1, value + 1) if low <= step <= high]


def _worth_of_a_page(examples: list[Example]) -> dict[tuple[tuple[str, int], ...], float]:
    """For each set of signs. Every source, and every kind of accident in it, counts the same."""
    sizes = Counter((example.source, example.label) for example in examples)
    accidents = {(example.source, example.label) for example in examples if example.should_page}
    kinds = Counter(source for source, _ in accidents)
    sources = len({example.source for example in examples})

    worth: defaultdict[tuple[tuple[str, int], ...], float] = defaultdict(float)
    for example in examples:
        share = 1 / max(sizes[example.source, example.label], FEWEST_CASES) / sources
        weight = share / kinds[example.source] if example.should_page else -share * COST_OF_A_FALSE_PAGE
        worth[tuple(sorted(example.signs.items()))] += weight
    return worth
