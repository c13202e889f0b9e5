"""A method's counts at many thresholds, under many weightings of the cases.

To swap their results on a case, two methods need one scale. So each score is replaced by its depth: how much
its own method flags before it. That is its rank, from the top.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from betastar.analysis.resampling.sums import Sums, Terms
from betastar.core.arrays import Array, Bools, Floats, Ints
from betastar.model.counts.choice import ThresholdSteps


class Gains(NamedTuple):
    """What each entry adds to a part's counts, once the threshold has fallen to its depth."""

    pattern: Ints
    part: Ints
    step: Ints
    """Its place in `depths`. Looking those up in order is many times as fast as looking up every entry."""
    tp: Array
    fp: Array
    depths: Floats
    parts: int

    def only(self, is_kept: Bools) -> "Gains":
        if is_kept.all():
            return self
        pattern, part, step, tp, fp = (column[is_kept] for column in self[:5])
        return Gains(pattern, part, step, tp, fp, self.depths, self.parts)

    def merged(self, depths: Floats) -> "Gains":
        """With the entries that these depths cannot tell apart added up, if that leaves fewer."""
        shape = int(self.pattern.max(initial=0)) + 1, self.parts, len(depths) + 1
        if math.prod(shape) >= len(self.step):
            return self
        step = depths.searchsorted(self.depths)[self.step]
        cell = np.ravel_multi_index((self.pattern, self.part, step), shape)
        tp, fp = (
            np.bincount(cell, gain, math.prod(shape)).astype(np.result_type(gain, np.int64))
            for gain in (self.tp, self.fp)
        )
        pattern, part, step = np.indices(shape).reshape(3, -1)
        return Gains(pattern, part, step, tp, fp, np.append(depths, np.inf), self.parts)

    def down_to(self, depth: float) -> Floats:
        """The TP and FP at one threshold, as (parts, 2)."""
        kept = np.flatnonzero((self.depths <= depth)[self.step])
        sums = [np.bincount(self.part[kept], gain[kept], self.parts) for gain in (self.tp, self.fp)]
        return np.column_stack(sums)


class Scale(NamedTuple):
    """One method's scores as depths."""

    scores: Array
    """The distinct ones, rising."""
    depths: Floats
    """Step 0 lies below all scores, and is never flagged. Step k is the kth score."""
    deciding: Ints
    """The step of each entry of that unit."""
    finer: Ints

    @classmethod
    def of(cls, deciding: ThresholdSteps, finer: ThresholdSteps | None) -> Self:
        units = [deciding, finer] if finer else [deciding]
        scores, places = np.unique(np.concatenate([unit.score for unit in units]), return_inverse=True)
        flagged = np.bincount(places, np.concatenate([abs(unit.tp) + abs(unit.fp) for unit in units]))
        # Tied scores share their middle rank.
        depths = np.append(np.inf, flagged[::-1].cumsum()[::-1] - flagged / 2)
        return cls(scores, depths, *np.split(places + 1, [len(deciding.score)]))

    def steps_of(self, scores: Array) -> Ints:
        return self.scores.searchsorted(scores, side="right")


class RunningCounts:
    """The TP and FP of one or two methods at each of some depths, as (depths, parts, 2, draws)."""

    def __init__(self, methods: Sequence[Gains], depths: Floats, sizes: Ints) -> None:
        columns, parts = [], methods[0].parts
        for gains in methods:
            level = depths.searchsorted(gains.depths)[gains.step]
            row, reached = level * parts + gains.part, level < len(depths)
            columns += [Terms.nonzero(gains.pattern, row, gain * reached) for gain in (gains.tp, gains.fp)]
        self._sums = Sums(columns, len(depths) * parts, sizes)
        self._shape = len(depths), parts, len(methods), 2, -1

    def drawn(self, weights: Array) -> Floats:
        """Of a lone method."""
        (counts,) = self._running(self._sums(weights))
        return np.asarray(counts)

    def halved(self, heads: Array) -> tuple[Floats, Floats, Floats]:
        """A rival's on a half; then the first method's and the rival's on all, with that half swapped."""
        first_on_half, rival_on_half = self._running(self._sums(heads))
        first, rival = self._running(self._sums.total.copy())
        gained = rival_on_half - first_on_half
        return rival_on_half, first + gained, rival - gained

    def _running(self, sums: Floats) -> Floats:
        """Added up in place, and with the methods first."""
        levels = sums.reshape(self._shape)
        # Several times as fast as cumsum along the first axis.
        for above, level in pairwise(levels):
            level += above
        return np.moveaxis(levels, 2, 0)
