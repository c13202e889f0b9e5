"""Select and count the crossings of n lines without listing them: O(n log n) time, O(n) memory.

The swaps between two values of q are the inversions between the orders of the lines there. So a bracket
around the wanted swap is narrowed on exact counts, until few enough swaps remain to be listed. Random
samples only propose where to cut, and cannot change an answer.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import ceil, copysign, exp, inf, log, sqrt
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Ints
from betastar.core.engine import inversions
from betastar.core.engine.family import Weight
from betastar.core.engine.pooled.lines import FEW, Lines
from betastar.core.engine.pooled.swap_list import SwapList
from betastar.core.engine.sorting import by_item


@dataclass(frozen=True, eq=False)
class Cut:
    """A value of q, the swaps below it and up to it, and the order of the lines on either side."""

    q: Weight
    below: int
    through: int
    before: Ints
    after: Ints


class Listed(NamedTuple):
    """All the swaps between two cuts."""

    low: Cut
    high: Cut
    swaps: SwapList

    def holds(self, place: int) -> bool:
        return self.low.through <= place < self.high.below


class Swaps:
    """The values of q at which pairs of lines change places, as a sorted sequence that is never built."""

    def __init__(self, lines: Lines, *, list_up_to: int | None = None, seed: int = 0) -> None:
        self.lines, self._seed = lines, seed
        self._list_up_to = len(lines) // 4 + 1500 if list_up_to is None else list_up_to
        self._first_order = first = np.arange(len(lines), dtype=np.int32)
        is_small = len(lines) <= FEW and list_up_to is None
        self.total = len(self.listing) if is_small else inversions.count(lines.last_order)
        self._start = Cut(Fraction(0), 0, 0, first, first)
        self._end = Cut(inf, self.total, self.total, lines.last_order, lines.last_order)
        self._cuts = [self._start, self._end]
        self._listed = Listed(self._start, self._end, self.listing) if is_small else None
        self._latest = self._start
        self._counted: dict[Fraction, tuple[int, int]] = {}

    @cached_property
    def listing(self) -> SwapList:
        """Every swap. This alone can take quadratic time and memory."""
        return SwapList.between(self.lines, self._first_order, self.lines.last_order)

    @cached_property
    def median(self) -> Fraction:
        return self.quantile(Fraction(1, 2))

    def quantile(self, share: Fraction) -> Fraction:
        """As NumPy's `averaged_inverted_cdf`. There must be a swap."""
        passed = share * self.total
        lower, upper = max(ceil(passed) - 1, 0), min(int(passed), self.total - 1)
        return self.at(lower) if lower == upper else (self.at(lower) + self.at(upper)) / 2

    def count(self, q: Weight) -> tuple[int, int]:
        """How many swaps lie below q, and how many up to and including it."""
        if not self.total or not q:
            return 0, 0
        if isinstance(q, float):
            return self.total, self.total
        if self._listed:
            low, high, listing = self._listed
            if low.q < q and (high is self._end or q < high.q):
                below, through = listing.count(q)
                return low.through + below, low.through + through
        if q not in self._counted:
            self._latest = self._cut(q, self._cuts[-2])
        return self._counted[q]

    def holds(self, q: Weight) -> bool:
        """Whether q is a swap. On a large board of small counts, most short decimals are."""
        if len(self.lines) > FEW and self.lines.some_meet_at(q):
            return True
        below, through = self.count(q)
        return below < through

    def bounds(self, place: int) -> tuple[Weight, Weight]:
        """Close bounds on a swap near those found so far, from a cut on each side of where it should be."""
        if self._listed and self._listed.holds(place):
            return self.at(place), self.at(place)
        aim = float(place)
        for _ in range(2):
            q = self._guess(aim)
            if q is not None and (cut := self._try(q, place)):
                # The second cut goes past the swap by a part of what the first one missed it by.
                missed = place - cut.below
                aim = place + missed / 4 + copysign(len(self.lines), missed)
        low = max((q for q, (below, _) in self._counted.items() if below <= place), default=0)
        return low, min((q for q, (_, through) in self._counted.items() if through > place), default=inf)

    def may_lie_between(self, q: Fraction, first: int, last: int) -> bool:
        """A guess, to save a cut: False if the counts so far put q well outside these two swaps."""
        reach = (last - first) / 10
        low, high = self._guess(first - reach), self._guess(last + reach)
        return low is None or high is None or low < q < high

    def _guess(self, place: float) -> Fraction | None:
        """Where a swap would be if they lay evenly over ln q, going by the nearest and the furthest cut."""
        cuts = sorted((abs(below - place), below, q) for q, (below, _) in self._counted.items())
        if not cuts or cuts[0][1] == cuts[-1][1]:
            return None
        (_, near, near_q), (_, far, far_q) = cuts[0], cuts[-1]
        slope = (_log(far_q) - _log(near_q)) / (far - near)
        return Fraction(exp(min(max(_log(near_q) + slope * (place - near), -200), 200)))

    def at(self, place: int) -> Fraction:
        """The swap that has `place` others before it."""
        guess = True
        while True:
            if self._listed and self._listed.holds(place):
                return self._listed.swaps.at(place - self._listed.low.through)
            low, high = self._bracket(place)
            if low is high:
                return Fraction(low.q)
            if high.below - low.through <= self._list_up_to:
                self._listed = Listed(low, high, SwapList.between(self.lines, low.after, high.before))
            elif place == low.through:
                return self._next_to(low.after, upwards=True)
            elif place == high.below - 1:
                return self._next_to(high.before, upwards=False)
            else:
                self._narrow_by_sample(place, guess)
                if guess:
                    self._narrow_by_interpolation(place)
                guess = False

    @cached_property
    def _rng(self) -> "np.random.Generator":
        return np.random.default_rng(self._seed)

    def _bracket(self, place: int) -> tuple[Cut, Cut]:
        """The nearest cuts on either side of a swap: the same one twice if it lies on a cut."""
        cuts = [*self._cuts, self._latest]
        low = max((cut for cut in cuts if cut.below <= place), key=lambda cut: cut.q)
        high = min((cut for cut in cuts if cut.through > place), key=lambda cut: cut.q)
        return low, high

    def _narrow_by_sample(self, place: int, guess: bool) -> None:
        """Cut where a sample puts the swap, and then just past it, knowing how far the first cut missed.

        A cut on a sampled swap always makes progress, whatever the ties. A guess lies a little off it,
        which is cheaper because no lines meet there.
        """
        low, high = self._bracket(place)
        tries = len(self.lines) // 8 + 1500
        first, second = inversions.sampled(by_item(high.before)[low.after], tries, self._rng)
        sample = SwapList(self.lines, low.after[first], low.after[second])
        per_swap = len(sample) / (high.below - low.through)
        spot = (place - low.through) * per_swap
        for _ in range(2):
            index = min(max(int(spot), 0), len(sample) - 1)
            cut = self._try(Fraction(sample.values[index] * (1 + 1e-8)) if guess else sample.at(index), place)
            if cut is None:
                return
            missed = (place - (cut.below if place < cut.below else cut.through)) * per_swap
            spot += missed + copysign(2 * sqrt(abs(missed)) + 2, missed)

    def _narrow_by_interpolation(self, place: int) -> None:
        """Swaps lie evenly over a short range, unless many are equal. Aim a little towards the far end."""
        for _ in range(3):
            low, high = self._bracket(place)
            inside, offset = high.below - low.through, place - low.through
            if inside <= self._list_up_to or high.q == inf:
                return
            aim = offset + copysign(self._list_up_to / 8 + 0.5, inside - 2 * offset)
            self._try(Fraction(float(low.q) + float(high.q - low.q) * aim / inside), place)

    def _try(self, q: Fraction, place: int) -> Cut | None:
        """Cut at q if that narrows the bracket. Only the cuts that bracket are kept, to bound memory."""
        low, high = self._bracket(place)
        if not low.q < q < high.q or high.below - low.through <= self._list_up_to:
            return None
        cut = self._cut(q, low if place - low.through <= high.below - place else high)
        self._cuts = [low, cut, high]
        self._cuts = [self._start, *self._bracket(place), self._end]
        return cut

    def _cut(self, q: Fraction, known: Cut) -> Cut:
        """Count from a known cut: the nearer it is, the quicker."""
        order = self.lines.order_at(q)
        before, after, on_it = order.items, order.ties_reversed(), order.tied_pairs()
        if known is self._start:
            below = inversions.count(before)
        elif known.q < q:
            below = known.through + inversions.count(by_item(known.after)[before])
        else:
            below = known.below - inversions.count(by_item(known.before)[after]) - on_it
        self._counted[q] = below, below + on_it
        return Cut(q, below, below + on_it, before, after)

    def _next_to(self, order: Ints, *, upwards: bool) -> Fraction:
        """The nearest swap above or below a cut. It is always between neighbours."""
        ahead, behind = order[:-1], order[1:]
        if upwards:
            final = by_item(self.lines.last_order)[order]
            crossing = ((ahead < behind) & (final[:-1] > final[1:])).nonzero()[0]
            first, second = ahead[crossing], behind[crossing]
        else:
            crossing = (ahead > behind).nonzero()[0]
            first, second = behind[crossing], ahead[crossing]
        values, errors = self.lines.rough_swaps(first, second)
        distances = values if upwards else 1 / values
        is_sure = errors < 0.25
        at_most = (distances * (1 + 2 * errors)).min(where=is_sure, initial=inf)
        kept = (~is_sure | (distances * (1 - 2 * errors) <= at_most)).nonzero()[0]
        return SwapList(self.lines, first[kept], second[kept]).at(0 if upwards else len(kept) - 1)


def _log(q: Fraction) -> float:
    """Also of a fraction that no double holds."""
    return log(q.numerator) - log(q.denominator)
