"""Choosing whole points for the signs, so that most accidents page and few edits do.

A sign has points for each of its strengths, which go by names such as `extent:2`.
"""

import itertools
import math
from collections import Counter, defaultdict
from dataclasses import dataclass

PAGES_AT = 10
WARNS_AT = 4
# Their points stay as the binary has them: benches/README.md says why they are not fitted.
NOT_FITTED = {
    "hand-set",
    "credential-gone",
    "values-file",
    "blanked",
    "slipped",
    "unusual-deployer",
    "ignored",
    "harm",
}
SIGNS_OF_AN_EDIT = {"new-defaults", "routine"}
MOST_POINTS = 14
# Paging 1% more of the edits costs as much as missing 12% more of the accidents.
COST_OF_A_FALSE_PAGE = 12
# The same for reaching at least a warning: what that is worth, and what it costs for an edit.
WORTH_OF_A_WARNING = 0.6
COST_OF_A_FALSE_WARNING = 1.2
# A kind with fewer cases than this counts for less.
FEWEST_CASES = 40
# Of two choices that do equally well, the one with fewer points wins.
COST_OF_POINTS = 0.00005
# How gradually a score near the limit counts as a page, in each round of the search.
SOFTNESS = (2.0, 1.2, 0.7)

Points = dict[str, int]
# What it is worth that a set of signs reaches a number of points.
Worth = dict[tuple[tuple[tuple[str, int], ...], int], float]


@dataclass(frozen=True)
class Example:
    """One upgrade, with the signs that applied to it."""

    # The history or the file of chart upgrades that it is from.
    source: str
    label: str
    should_page: bool
    signs: Points

    def score(self, points: Points) -> int:
        return sum(points.get(name, own) for name, own in self.signs.items())


def fit(examples: list[Example]) -> Points:
    """Moves single points to, from and between signs, for as long as that gains anything."""
    worth = _worth(examples)
    seen = {name for example in examples for name in example.signs}
    names = sorted(name for name in seen if _sign(name) not in NOT_FITTED)
    points = {name: -1 if _sign(name) in SIGNS_OF_AN_EDIT else 3 for name in names}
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


def _sign(name: str) -> str:
    return name.partition(":")[0]


def _is_allowed(points: Points) -> bool:
    """A greater strength, which follows the lesser in `points`, never has fewer."""
    signed = (-n if _sign(name) in SIGNS_OF_AN_EDIT else n for name, n in points.items())
    strengths = ((a, b) for a, b in itertools.pairwise(points) if _sign(a) == _sign(b))
    is_in_order = all(points[weaker] <= points[stronger] for weaker, stronger in strengths)
    return is_in_order and all(1 <= value <= MOST_POINTS for value in signed)


def _gain(worth: Worth, points: Points, softness: float) -> float:
    total = -COST_OF_POINTS * sum(value**2 for value in points.values())
    for (signs, limit), weight in worth.items():
        score = sum(points.get(name, own) for name, own in signs)
        total += weight / (1 + math.exp((limit - 0.5 - score) / softness))
    return total


def _worth(examples: list[Example]) -> Worth:
    """Every source, and every kind of accident in it, counts the same."""
    sizes = Counter((example.source, example.label) for example in examples)
    accidents = {(example.source, example.label) for example in examples if example.should_page}
    kinds = Counter(source for source, _ in accidents)
    sources = len({example.source for example in examples})

    worth: Worth = defaultdict(float)
    for example in examples:
        share = 1 / max(sizes[example.source, example.label], FEWEST_CASES) / sources
        signs = tuple(sorted(example.signs.items()))
        if example.should_page:
            worth[signs, PAGES_AT] += share / kinds[example.source]
            worth[signs, WARNS_AT] += share / kinds[example.source] * WORTH_OF_A_WARNING
        else:
            worth[signs, PAGES_AT] -= share * COST_OF_A_FALSE_PAGE
            worth[signs, WARNS_AT] -= share * COST_OF_A_FALSE_WARNING
    return worth
