"""Which leads are more than chance, allowing for the number of rivals.

A lead is measured in standard deviations, and held against the largest that chance gives anywhere in a family
of pairs. The pairs so decided leave the family, and the rest are tried again: Westfall and Young's step-down.
"""

from math import comb
from statistics import NormalDist

import numpy as np

from betastar.core.arrays import Array, Bools, Floats, Ints, blocks

MOST_PERMUTED = 100
"""Among more methods than these, Bonferroni's bound stands in for the permutations, and is about as sharp."""
BLOCK = 256
TIE = 1e-4
"""Sizes so close, in standard deviations, are equal but for rounding."""


class Comparisons:
    """All pairs of methods, from their scores and from what chance makes of the first method's leads.

    Args:
        scores: One for each method, where higher is better.
        leads: As (methods, draws), the first method's lead over each one when their results are permuted.
            The difference of two rows stands for the permuted lead in that pair.
        confidence: The level of every statement.
        errors: As (methods, draws), draws of the scores' errors. Permuting takes two methods to be alike, but
            a bold and a shy one can be as good. So a lead is measured by these where they spread further.
        unseen: A variance to add to that, for the method that is ahead.
    """

    def __init__(
        self,
        scores: Floats,
        leads: Floats,
        confidence: float,
        errors: Floats | None = None,
        unseen: Floats | float = 0,
    ) -> None:
        self._count, self._risk = len(scores), 1 - confidence
        # The results as they stand are one of the permutations.
        leads = np.column_stack([scores.max() - scores, leads])
        self._leads, unseen = leads.astype(np.float32), np.broadcast_to(unseen, self._count)
        self._scales, self._sizes = np.empty((2, self._count, self._count), np.float32)
        for rows in blocks(self._count, BLOCK):
            ahead, variance = scores[rows, None] - scores, _variances(leads, rows)
            self._scales[rows] = variance**-0.5
            if errors is not None:
                sampled = _variances(errors, rows) + np.where(ahead > 0, unseen[rows, None], unseen)
                variance = np.maximum(variance, sampled)
            self._sizes[rows] = ahead / np.sqrt(variance)

    def could_be_first(self) -> Bools:
        """Those that are left when each method that trails another of them beyond chance has been dropped."""
        left = np.ones(self._count, bool)
        while (group := np.flatnonzero(left)).size > 1:
            if len(group) > MOST_PERMUTED:
                critical = self._bonferroni(comb(len(group), 2))
            else:
                critical = self._critical(self._largest_by_chance(group))
            beaten = left & (self._sizes.max(axis=0, where=left[:, None], initial=0) > critical)
            if not beaten.any():
                break
            left &= ~beaten
        return left

    def rank_intervals(self, could_be_first: Bools) -> tuple[Ints, Ints]:
        """A method ranks below all that beat it and above all that it beats, and fits the group given."""
        count = self._count
        ahead, behind = np.array([self._decided(method) for method in range(count)]).T
        low = np.where(could_be_first, 1, np.maximum(1 + ahead, 2))
        group = np.count_nonzero(could_be_first)
        high = count - behind
        high[could_be_first] = 1 if group == 1 else np.maximum(high[could_be_first], group)
        return low, high

    def _decided(self, method: int) -> tuple[int, int]:
        """How many methods are surely ahead of this one, and how many surely behind."""
        sizes = self._sizes[method]
        rivals = np.flatnonzero(np.arange(len(sizes)) != method)
        rivals = rivals[abs(sizes[rivals]).argsort()]
        rising, left, by_chance = abs(sizes[rivals]), len(rivals), None
        while left:
            if left > MOST_PERMUTED:
                critical = self._bonferroni(left)
            else:
                by_chance = self._by_chance(method, rivals[:left]) if by_chance is None else by_chance[:left]
                critical = self._critical(by_chance.max(axis=0))
            beyond = np.count_nonzero(rising[:left] > critical)
            if not beyond:
                break
            left -= int(beyond)
        decided = sizes[rivals[left:]]
        return int(np.count_nonzero(decided < 0)), int(np.count_nonzero(decided > 0))

    def _largest_by_chance(self, group: Ints) -> Array:
        """In each permutation, the largest lead in any pair of the group."""
        pairs = (self._by_chance(group[place], group[:place]) for place in range(1, len(group)))
        return np.asarray(np.max([sizes.max(axis=0) for sizes in pairs], axis=0))

    def _by_chance(self, method: int, rivals: Ints) -> Array:
        """The size of the lead between a method and each rival, as (rivals, permutations)."""
        sizes: Array = self._leads[rivals]
        sizes -= self._leads[method]
        sizes *= self._scales[method, rivals, None]
        return np.abs(sizes, out=sizes)

    def _critical(self, largest: Array) -> float:
        """The size that a lead must pass for its p-value to be within the risk."""
        place = max(len(largest) - 1 - int(self._risk * len(largest) + 1e-9), 0)
        return float(np.partition(largest, place)[place]) + TIE

    def _bonferroni(self, pairs: int) -> float:
        return -NormalDist().inv_cdf(self._risk / 2 / pairs)


def _variances(draws: Floats, rows: slice) -> Floats:
    """The mean square of the difference between each of these rows and every row. It is never quite 0."""
    squares = np.einsum("md,md->m", draws, draws)
    both = squares[rows, None] + squares
    apart = both - 2 * draws[rows] @ draws.T
    return np.asarray(np.maximum(apart, both * 1e-13) / draws.shape[1] + 1e-18)
