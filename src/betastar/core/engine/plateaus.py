"""β* and the β to publish, for many boards at once, from their listed swaps."""

from fractions import Fraction
from math import inf, nan

import numpy as np

from betastar.core.arrays import Array, Bools, Floats, Ints
from betastar.core.engine.decimals import shortest_decimals

SLACK = Fraction(1, 100)
"""The β to publish may give up this much optimality to be short."""


def geometric_middle(low: Array, high: Array) -> Floats:
    """Of ranges of q. One without an upper end starts at 1 or holds it, and stands for β = 2."""
    with np.errstate(invalid="ignore"):
        return np.where(high == inf, 4, np.sqrt(low * high))


class Plateaus:
    """The ranges of q between swaps, with a row for each board.

    `swaps` ascend, and short rows end in infinity. `passed` has one more column: how many of the `total`
    contested pairs each range orders as recall does. Swaps within a relative `noise` are at one place.
    """

    def __init__(self, swaps: Floats, passed: Ints, total: Ints, noise: float) -> None:
        ends = np.empty((len(swaps), swaps.shape[1] + 2))
        ends[:, 0], ends[:, 1:-1], ends[:, -1] = 0, swaps, inf
        self._low, self._high = ends[:, :-1], ends[:, 1:]
        self._is_open = self._low * (1 + noise) < self._high
        self._passed, self._total, self._noise = passed, total, noise

    def median(self) -> Floats:
        """β*², or NaN where no pair is contested."""
        reached, left = self.between((self._total + 1) // 2, self._total // 2)
        return np.where(self._total > 0, (reached + left) / 2, nan)

    def between(self, least: Ints, most: Ints) -> tuple[Floats, Floats]:
        """The first q at which `least` pairs are passed, and the last at which no more than `most` are."""
        boards = np.arange(len(self._low))
        first = (self._is_open & (self._passed >= least[:, None])).argmax(axis=1)
        from_end = (self._is_open & (self._passed <= most[:, None]))[:, ::-1].argmax(axis=1)
        return self._low[boards, first], self._high[boards, -1 - from_end]

    def published(self) -> Floats:
        """The plainest β on the best plateau, or on any within `SLACK` of the midpoint."""
        is_good, boards = self._good_enough(), np.arange(len(self._low))
        low = self._low[boards, is_good.argmax(axis=1)]
        high = self._high[boards, -1 - is_good[:, ::-1].argmax(axis=1)]
        middles = np.sqrt(geometric_middle(low, high))
        betas = self._plainest(low, high, boards, middles)
        # The plainest β of the whole range is mostly on a good plateau. If not, each of those is searched.
        q, margin = betas[:, None] ** 2, 1 + self._noise
        holds_beta = (self._low * margin < q) & (q * margin < self._high)
        failed = np.count_nonzero(is_good & holds_beta, axis=1) == 0
        if failed.any():
            board, place = (is_good & failed[:, None]).nonzero()
            found = self._plainest(self._low[board, place], self._high[board, place], board, middles)
            betas[failed] = found[failed]
        return np.where(np.isnan(betas), middles, betas)

    def _plainest(self, low: Floats, high: Floats, board: Ints, middles: Floats) -> Floats:
        margin = 1 + self._noise / 2
        return shortest_decimals(np.sqrt(low * margin), np.sqrt(high / margin), board, middles)

    def _good_enough(self) -> Bools:
        total = self._total.astype(np.int32)[:, None]
        twice_off = abs(2 * self._passed - total)
        is_good: Bools = self._is_open & (twice_off <= 2 * SLACK.numerator * total // SLACK.denominator)
        # Where none is within the slack the best is taken, and of equally good ones the one towards β = 1.
        rest = np.flatnonzero(~is_good.any(axis=1))
        twice_off = np.where(self._is_open[rest], twice_off[rest], inf)
        with np.errstate(divide="ignore"):
            from_one = np.maximum(self._low[rest], (1 + 3 * self._noise) / self._high[rest])
        is_best = twice_off == twice_off.min(axis=1, keepdims=True)
        is_good[rest, np.where(is_best, from_one, inf).argmin(axis=1)] = True
        return is_good
