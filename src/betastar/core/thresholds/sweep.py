"""The counts at every threshold that matters, from which every curve, area and operating point follows.

Recall changes only at the score of a positive, so it is enough to know how many negatives reach each such
score, and how many pass it. Those counts add up, so the negatives may come in chunks and need not be kept:

>>> positives = Positives.of(np.array([0.3, 0.6, 0.8, 0.9]))
>>> counts = reaching(np.array([0.1, 0.5]), positives.scores)
>>> counts += reaching(np.array([0.2, 0.3, 0.7]), positives.scores)
>>> positives.sweep(counts, negatives=5).auroc()
0.825

Scores keep their type and are only ever compared. They must not be NaN.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import iadd
from typing import Self

import numpy as np

from betastar.core.arrays import Array, Bools, Floats, Ints, blocks
from betastar.core.engine.sorting import sorted_within
from betastar.core.threads import Started, mapped, threads
from betastar.core.thresholds.reaching import reaching, sort

_CHUNK_PER_POSITIVE = 8
"""Each positive is looked up in every chunk of negatives, so the chunks must be longer than that list."""
_BLOCK = 2**16
"""So many steps are worked on at a time, which stay in the cache."""


@dataclass(frozen=True, eq=False)
class Sweep:
    """The counts at each distinct score of a positive, from the highest down.

    The areas need both classes. A position along the arrays is called a step.
    """

    thresholds: Array
    tp: Array
    """Positives at or above each threshold, or their total weight."""
    fp: Ints
    """Negatives at or above each threshold."""
    fp_above: Ints
    """Negatives strictly above it."""
    negatives: int
    unfound: int = 0
    """Positives that no threshold finds."""

    @classmethod
    def of(cls, truth: Bools, scores: Array) -> "Sweep":
        if not truth.any():
            return cls.empty()
        marked = scores.compress(truth)
        lowest, negatives = marked.min(), len(scores) - len(marked)

        def sorted_negatives(chunk: slice) -> Array:
            # Only those that some threshold flags are copied and sorted.
            return sort(scores[chunk].compress((scores[chunk] >= lowest) & ~truth[chunk]))

        size = max(_CHUNK_PER_POSITIVE * len(marked), math.ceil(len(scores) / threads()))
        sorted_positives = Started(lambda: Positives.of(marked), len(marked))
        ordered = mapped(sorted_negatives, list(blocks(len(scores), size)), size)
        positives = sorted_positives()
        counts = reduce(iadd, (reaching(chunk, positives.scores) for chunk in ordered))
        return positives.sweep(counts, negatives)

    @classmethod
    def of_weighted(
        cls, found: Array, alarms: Array, weights: Ints | None, unfound: int, at: Array
    ) -> "Sweep":
        """At some rising thresholds, from the scores of positives, and of alarms that may weigh below 0."""
        thresholds = at[::-1]
        tp = reaching(np.sort(found), thresholds)[0]
        if weights is None:
            fp, fp_above = reaching(np.sort(alarms), thresholds)
            return cls(thresholds, tp, fp, fp_above, len(alarms), unfound)
        order = alarms.argsort()
        weight_of_highest = np.concatenate([[0], weights[order[::-1]].cumsum()])
        fp, fp_above = weight_of_highest[reaching(alarms[order], thresholds)]
        return cls(thresholds, tp, fp, fp_above, int(weight_of_highest[-1]), unfound)

    @classmethod
    def empty(cls) -> "Sweep":
        """That of cases with nothing to find."""
        none = np.empty(0, np.int64)
        return cls(none, none, none, none, 0)

    def __len__(self) -> int:
        return len(self.tp)

    def at(self, steps: Ints) -> "Sweep":
        """Only these steps, in order. The last must be among them, and the areas are lost."""
        thresholds, tp, fp, above = (row[steps] for row in (self.thresholds, self.tp, self.fp, self.fp_above))
        return Sweep(thresholds, tp, fp, above, self.negatives, self.unfound)

    def cheapest(self) -> "Sweep":
        """Of the steps that find the same positives, only that with the fewest false alarms."""
        order = np.lexsort((self.fp, self.tp))
        return self.at(order[np.diff(self.tp[order], prepend=0) > 0])

    @property
    def positives(self) -> float:
        found: float = self.tp[-1].item() if len(self) else 0
        return found + self.unfound

    def found_scores(self) -> Array:
        """The score of each positive that some threshold finds."""
        return self.thresholds.repeat(np.diff(self.tp, prepend=0))

    def area(self, max_fpr: float = 1.0) -> float:
        """The area under the ROC curve up to `max_fpr`, at most `max_fpr`. Ties are crossed diagonally."""
        limit = max_fpr * self.negatives
        whole = int(np.searchsorted(self.fp, math.floor(limit), side="right"))

        def strips(steps: slice) -> Floats:
            widths: Array = 2.0 * limit - self.fp[steps]
            widths -= self.fp_above[steps]
            widths *= self._gains(steps)
            return widths

        area = _sum(strips, slice(0, whole))
        if whole < len(self) and (start := self.fp_above[whole]) < limit:
            (gain,) = self._gains(slice(whole, whole + 1))
            area += gain * (limit - start) ** 2 / (self.fp[whole] - start)
        return float(area / (2 * self.positives * self.negatives))

    def auroc(self, max_fpr: float = 1.0) -> float:
        """AUROC; below `max_fpr` 1, McClish's partial AUROC, which is still 0.5 by chance and 1 at best."""
        area, chance = self.area(max_fpr), max_fpr**2 / 2
        return area if max_fpr == 1 else (1 + (area - chance) / (max_fpr - chance)) / 2

    def average_precision(self) -> float:
        """The mean over positives of the precision at which each is found."""

        def precisions(steps: slice) -> Floats:
            return self.tp[steps] / (self.tp[steps] + self.fp[steps]) * self._gains(steps)

        return float(_sum(precisions, slice(0, len(self))) / self.positives)

    def roc(self) -> tuple[Floats, Floats]:
        """The false positive rate and the recall at each corner of the ROC curve."""
        fp = np.concatenate([[0], np.column_stack([self.fp_above, self.fp]).ravel(), [self.negatives]])
        tp = np.concatenate([[0, 0], np.repeat(self.tp, 2)])
        return fp / self.negatives, tp / self.positives

    def _gains(self, steps: slice) -> Array:
        """The positives that each step adds."""
        if steps.start == 0:
            return np.diff(self.tp[steps], prepend=0)
        return np.diff(self.tp[steps.start - 1 : steps.stop])


@dataclass(frozen=True, eq=False)
class Positives:
    """The distinct scores of the positives, from the highest down, and how many reach each."""

    scores: Array
    tp: Ints

    @classmethod
    def of(cls, scores: Array) -> Self:
        """From one score or more, which are sorted in place."""
        ordered = sort(scores)
        below = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))[::-1]
        return cls(ordered[below], len(ordered) - below)

    def sweep(self, counts: Ints, negatives: int) -> Sweep:
        """The sweep, given what `reaching` counts of the negatives."""
        fp, fp_above = counts
        return Sweep(self.scores, self.tp, fp, fp_above, negatives)


def mirror(scores: Array) -> Array:
    """Reverse the order of scores without rounding or overflow. Doing so twice gives them back."""
    return -scores if scores.dtype.kind == "f" else ~scores


def rising_order(scores: Array) -> Ints:
    """As `argsort` gives it."""
    if scores.dtype == np.float32 and len(scores) < 2**31:
        # This is much faster than argsort. The bits of negative floats are turned, to sort as the floats do.
        bits = scores.view(np.int32)
        return sorted_within((bits ^ (bits >> 31 & 2**31 - 1)).astype(np.int64), np.arange(len(scores)))
    return scores.argsort(kind="stable" if scores.itemsize <= 2 else None)


def _sum(terms: Callable[[slice], Floats], steps: slice) -> float:
    """`terms(steps).sum()`, to the last bit, without ever holding many terms."""
    count = steps.stop - steps.start
    if count <= _BLOCK:
        return float(terms(steps).sum())
    middle = steps.start + count // 16 * 8  # Where NumPy's pairwise sum would halve them.
    halves = slice(steps.start, middle), slice(middle, steps.stop)
    first, second = mapped(lambda half: _sum(terms, half), halves, count // 4)
    return first + second
