"""Finds the passages of an aligned text in whose place something else was said."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

# A label's cost is minus the natural log of its confidence. Right text costs 0.1 a
# label in clean speech and up to 2 in heavy noise; wrong text costs 7 to 10.
_HIGHEST_COST = 12.0
# Where wrong text begins: this, and more as the rest of the recording costs more.
_LIMIT = 3.0
_LIMIT_PER_COST = 1.4
_FIRST_LIMIT = 5.0
# How far a passage's letters must be over the limit, all together.
_EVIDENCE = 50.0
_FEWEST_WORDS = 6
# With less right text than this, it is the whole text that is in doubt.
_FEWEST_RIGHT_WORDS = 6
_LEAST_RIGHT_SHARE = 0.05


class Fit(NamedTuple):
    """How well a word fits its frames."""

    letters: int
    cost: float  # The mean of its labels'.


def fit_of(letters: int, confidences: Sequence[float]) -> Fit:
    floor = math.exp(-_HIGHEST_COST)
    costs = [-math.log(max(confidence, floor)) for confidence in confidences]
    return Fit(letters, sum(costs) / len(costs))


def _mean_cost(fits: list[Fit]) -> float:
    return sum(x.letters * x.cost for x in fits) / sum(x.letters for x in fits)


def _find_wrong(fits: list[Fit], limit: float, price: float) -> list[bool]:
    """Marks the runs that are furthest over the limit. Each must outweigh a price."""
    # The best sums that end outside a run and inside one, and whether each switched.
    outside, inside = 0.0, -math.inf
    switches = []
    for letters, cost in fits:
        switches.append((inside > outside, outside - price > inside))
        outside, inside = max(outside, inside), max(inside, outside - price)
        inside += letters * (cost - limit)
    is_wrong = inside > outside
    marks = []
    for switched in reversed(switches):
        marks.append(is_wrong)
        is_wrong ^= switched[is_wrong]
    return marks[::-1]


def find_replaced(fits: list[Fit]) -> list[range]:
    """Returns each passage's indices. None, unless the rest is clearly right."""
    marks = _find_wrong(fits, _FIRST_LIMIT, _EVIDENCE)
    right = [fit for fit, is_wrong in zip(fits, marks, strict=True) if not is_wrong]
    if len(right) < max(_FEWEST_RIGHT_WORDS, _LEAST_RIGHT_SHARE * len(fits)):
        return []
    if (usual := _mean_cost(right)) > _LIMIT:
        return []
    limit = _LIMIT + _LIMIT_PER_COST * usual
    price = _EVIDENCE * max(usual, 1) ** 2  # Heavy noise comes in bursts.
    passages: list[range] = []
    end = 0
    for is_wrong, run in itertools.groupby(_find_wrong(fits, limit, price)):
        begin, end = end, end + len(list(run))
        if not is_wrong or end - begin < _FEWEST_WORDS:
            continue
        # Wrong text fits fairly well here and there, but never as right text does.
        between = fits[passages[-1].stop : begin] if passages else []
        if between and _mean_cost(between) > (usual + 3 * limit) / 4:
            begin = passages.pop().start
        passages.append(range(begin, end))
    return passages
