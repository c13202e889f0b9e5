"""The range of weights nearest the midpoint in which no two methods tie, and a short number inside it."""

from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

from betastar.core.lines import Weight
from betastar.core.swaps import Swaps


class Span(NamedTuple):
    """Two neighbouring swaps, and how many swaps lie up to the first."""

    low: Fraction
    high: Weight
    passed: int


def steps_up(below: Any, through: Any, total: Any, at_most_one: Any) -> Any:
    """Whether the plateau lies above the middle swap, the one at place (total − 1) // 2, or below it.

    `below` and `through` count the swaps before it and up to it. The side nearer to half of them wins, and
    a draw goes towards 1, so that a lopsided entry cannot win by a tie. Takes numbers or arrays.
    """
    excess = abs(2 * through - total) - abs(2 * below - total)
    return (excess < 0) | ((excess == 0) & at_most_one)


def middle_span(swaps: Swaps) -> Span:
    middle = swaps.at((swaps.total - 1) // 2)
    below, through = swaps.count(middle)
    if steps_up(below, through, swaps.total, middle <= 1):
        return Span(middle, swaps.at(through) if through < swaps.total else inf, through)
    return Span(swaps.at(below - 1) if below else Fraction(0), middle, below)


def plain_number(
    span: Span, from_weight: Callable[[float], float], to_weight: Callable[[Fraction], Weight]
) -> float | None:
    """The number to publish for a plateau, on the scale that users see, or None if no double fits in it.

    That is the image of weight 1 if it is inside. Otherwise it is the decimal with the fewest digits, and
    of those the nearest to the geometric middle.
    """
    low, high, _ = span
    if low < 1 < high:
        return from_weight(1)
    middle = from_weight(4 if high == inf else float(low * high) ** 0.5)
    bottom, top = from_weight(float(low)), from_weight(min(float(high), 1e300))
    for digits in range(1, 18):
        sides = (float(Context(digits, way).create_decimal(middle)) for way in (ROUND_FLOOR, ROUND_CEILING))
        inside = [side for side in sides if bottom < side < top and low < to_weight(as_typed(side)) < high]
        if inside:
            return min(inside, key=lambda side: abs(side - middle))
    return None


def as_typed(number: float) -> Fraction:
    """The decimal that a double prints as: 0.1 is one tenth."""
    return Fraction(repr(float(number)))
