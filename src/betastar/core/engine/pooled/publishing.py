"""The plateau and the number to publish, exactly, for swaps that may be too many to list."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import product
from math import ceil, floor, inf, isnan, sqrt

import numpy as np

from betastar.core.engine.decimals import shortest_decimals
from betastar.core.engine.family import Weight, WeightRange, as_weight
from betastar.core.engine.plateaus import SLACK, geometric_middle
from betastar.core.engine.pooled.swaps import Swaps


def published_beta(swaps: Swaps) -> tuple[float, WeightRange]:
    """The plainest β on the best plateau, or on any within `SLACK` of the midpoint, and its plateau."""
    first = ceil((Fraction(1, 2) - SLACK) * swaps.total) - 1
    last = floor((Fraction(1, 2) + SLACK) * swaps.total)
    if last - first > 1 and (beta := _between(swaps, first, last)):
        passed = swaps.count(as_weight(beta))[0]
        return beta, WeightRange(swaps.at(passed - 1), swaps.at(passed), passed)
    best = middle_span(swaps)
    return plain_number(best.low, best.high, sqrt, as_weight) or sqrt(swaps.median), best


def _between(swaps: Swaps, first: int, last: int) -> float | None:
    """The plainest β between two swaps that is not itself a swap."""
    is_swap = cache(swaps.holds)

    def plain(low: Weight, high: Weight) -> float | None:
        return plain_number(low, high, sqrt, as_weight, is_swap) if 0 < low < high < inf else None

    if swaps.may_lie_between(Fraction(1), first, last):
        below, through = swaps.count(Fraction(1))
        if first < below == through <= last:
            return 1.0
    # Bounds on the two swaps cost far less than the swaps do, and mostly settle it.
    found = {plain(*ends) for ends in set(product(swaps.bounds(first), swaps.bounds(last)))}
    if len(found) == 1 and None not in found:
        return found.pop()
    return plain(swaps.at(first), swaps.at(last))


def middle_span(swaps: Swaps) -> WeightRange:
    """The plateau nearest the midpoint. A draw goes towards 1, so no lopsided entry wins by a tie."""
    middle = swaps.at((swaps.total - 1) // 2)
    below, through = swaps.count(middle)
    excess = abs(2 * through - swaps.total) - abs(2 * below - swaps.total)
    if excess < 0 or (excess == 0 and middle <= 1):
        return WeightRange(middle, swaps.at(through) if through < swaps.total else inf, through)
    return WeightRange(swaps.at(below - 1) if below else Fraction(0), middle, below)


def plain_number(
    low: Weight,
    high: Weight,
    from_weight: Callable[[float], float],
    to_weight: Callable[[float], Weight],
    is_swap: Callable[[Weight], bool] = lambda _: False,
) -> float | None:
    """The number to publish for a range of weights, on the scale that users see, or None if no double fits.

    That is the image of weight 1, or else the decimal with the fewest digits, and of those the nearest to
    the geometric middle. Swaps are passed over.
    """
    even = from_weight(1)
    if low < 1 < high and not is_swap(Fraction(1)):
        return even
    aim = np.array([from_weight(float(geometric_middle(np.array(float(low)), np.array(float(high)))))])
    ends = np.array([from_weight(float(low)), from_weight(min(float(high), 1e300))])
    while True:
        (number,) = shortest_decimals(ends[:-1], ends[1:], np.zeros(len(ends) - 1, int), aim, even).tolist()
        if isnan(number):
            return None
        if low < to_weight(number) < high and not is_swap(to_weight(number)):
            return float(number)
        ends = np.sort(np.append(ends, number))
