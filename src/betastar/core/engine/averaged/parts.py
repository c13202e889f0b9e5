"""The counts behind an average: each method's TP, FP and FN in each part, a class or a case."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256

import numpy as np

from betastar.core.arrays import Array, Floats, Ints, blocks
from betastar.core.engine.curves import Centres, ScoreCurves, rises_and_centres
from betastar.core.engine.fbeta import scores_at

BLOCK_CELLS = 2**15
"""Parts go in blocks, which stay in the cache and keep long sums from gathering rounding error."""


@dataclass(frozen=True, eq=False)
class Parts:
    """Arrays of shape (parts, methods). The weights need not add up to 1."""

    tp: Array
    fp: Array
    fn: Array
    weights: Array
    known_curves: ScoreCurves | None = None

    def __len__(self) -> int:
        return len(self.tp)

    def take(self, methods: Ints) -> "Parts":
        return replace(self._cut((slice(None), methods)), known_curves=self.curves.take(methods))

    def rates(self) -> tuple[Floats, Floats]:
        """Each part's precision and recall: its scores at β = 0 and at infinity."""
        return self._share_of(self.fp), self._share_of(self.fn)

    def overlaps(self) -> Floats:
        """Each part's intersection over union."""
        return self._share_of(np.add(self.fp, self.fn, dtype=float))

    def mean(self, of_parts: Callable[["Parts"], Floats]) -> Floats:
        """The weighted mean, for each method, of a value that each part has."""
        total = sum((block.weights * of_parts(block)).sum(axis=0) for block in self._blocks())
        return np.asarray(total / self._total_weight)

    @cached_property
    def precision(self) -> Floats:
        return self.mean(lambda block: block._share_of(block.fp))

    @cached_property
    def recall(self) -> Floats:
        return self.mean(lambda block: block._share_of(block.fn))

    @cached_property
    def curves(self) -> ScoreCurves:
        """Each method's mean F_β: with a step for each part, or at fixed centres if those are fewer."""
        if self.known_curves is not None:
            return self.known_curves
        all_centres = (block.rises()[1] for block in self._blocks())
        ranges = [(centres.min(), centres.max()) for centres in all_centres]
        fixed, methods = Centres(np.min(ranges), np.max(ranges)), len(self.precision)
        if len(self) <= len(fixed.values):
            rises, centres = self.rises()
            return ScoreCurves(self.precision, (rises * self.weights / self._total_weight).T, centres.T)
        heights = np.zeros((methods, len(fixed.values)))
        for block in self._blocks():
            rises, centres = block.rises()
            moving = np.flatnonzero(rises)
            weighted = (rises * block.weights).take(moving)
            heights += fixed.gathered(moving % methods, weighted, centres.take(moving), methods)
        return ScoreCurves(self.precision, heights / self._total_weight[:, None], fixed.values)

    def told_apart(self, methods: Ints, alike: Ints) -> Ints:
        """Number methods that are `alike` so far, so that only equal rates in every part share a number."""
        _, numbers, sizes = np.unique(alike, return_inverse=True, return_counts=True)
        unsure = (sizes[numbers] > 1).nonzero()[0]
        numbers *= len(methods)
        if not len(unsure):
            return numbers
        digests = [sha256() for _ in unsure]
        for block in self._blocks():
            some = block._cut((slice(None), methods[unsure]))
            rates = np.where(some.weights > 0, some.rates(), 0).round(12)
            for digest, method_rates in zip(digests, np.ascontiguousarray(rates.T), strict=True):
                digest.update(method_rates)
        numbers[unsure] += np.unique([digest.hexdigest() for digest in digests], return_inverse=True)[1]
        return numbers

    def gaps(self, first: Ints, second: Ints, q: Floats) -> Floats:
        """How far each first method's mean is above the second's, with no digits lost if they are close."""
        total = np.zeros(len(q))
        for block in self._blocks():
            one, two = (block._cut((slice(None), methods)) for methods in (first, second))
            first_f, second_f = (scores_at(*parts.rates(), np.sqrt(q)) for parts in (one, two))
            tp, fp, fn = (counts.astype(float) for counts in (one.tp, one.fp, one.fn))
            # 1/F − 1 is (FP + q·FN) / ((1 + q)·TP), so its change follows from the changes in the counts.
            change = tp * (two.fp - fp + q * (two.fn - fn)) - (two.tp - tp) * (fp + q * fn)
            gaps = np.divide(
                first_f * second_f * change,
                (1 + q) * tp * two.tp,
                out=first_f - second_f,
                where=tp * two.tp > 0,
            )
            shares = one.weights / self._total_weight[first], two.weights / self._total_weight[second]
            total += (shares[0] * gaps + (shares[0] - shares[1]) * second_f).sum(axis=0)
        return total

    def rises(self) -> tuple[Floats, Floats]:
        return rises_and_centres(*self.rates())

    def _share_of(self, errors: Array) -> Floats:
        """TP / (TP + errors). With no TP that is 0, unless there was nothing to find and nothing flagged."""
        shares: Floats = ((self.fp == 0) & (self.fn == 0)).astype(float)
        np.divide(self.tp, np.add(self.tp, errors, dtype=float), out=shares, where=self.tp > 0)
        return shares

    @cached_property
    def _total_weight(self) -> Floats:
        # Summed as the scores are, so that a perfect method scores exactly 1.
        return np.asarray(
            sum((block.weights * np.ones(block.tp.shape)).sum(axis=0) for block in self._blocks())
        )

    def _blocks(self) -> Iterator["Parts"]:
        size = min(max(BLOCK_CELLS // self.tp.shape[1], 64), 2048)
        return map(self._cut, blocks(len(self), size))

    def _cut(self, index: slice | tuple[slice, Ints]) -> "Parts":
        return Parts(self.tp[index], self.fp[index], self.fn[index], self.weights[index])
