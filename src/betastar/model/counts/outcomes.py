"""The two ways in which a count table holds its counts. Neither grows with cases times classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from betastar.core.arrays import Array, Ints, ranges, read_only
from betastar.core.grouping import distinct_keys, stable_order
from betastar.model.counts.confusion import Counts


class CountEntries(NamedTuple):
    """One method's counts in long form. A case and class may come twice, or not at all: entries add up."""

    case: Ints
    class_: Ints
    tp: Array
    fp: Array
    fn: Array


@dataclass(frozen=True, eq=False)
class CaseLabels:
    """One label a case, in the truth and from each method. Label k + 1 is class k, and 0 is no class.

    So for one class the labels can be booleans.
    """

    truth: Array
    predicted: Sequence[Array]
    classes: int = 1

    def __len__(self) -> int:
        return len(self.truth)

    def by_class(self) -> Counts:
        """As (classes, methods)."""
        positives = self._histogram(self.truth)[:, None]
        flagged = np.column_stack([self._histogram(labels) for labels in self.predicted])
        tp = np.column_stack([self._histogram(self._hits(labels)) for labels in self.predicted])
        return Counts(tp, flagged - tp, positives - tp, len(self) - positives - flagged + tp)

    def by_case(self) -> Counts:
        """As (cases, methods)."""
        predicted, truth = np.column_stack(self.predicted), self.truth[:, None]
        tp = ((predicted == truth) & (truth > 0)).view(np.int8)
        return Counts(tp, (predicted > 0) - tp, (truth > 0) - tp)

    def entries(self, method: int) -> CountEntries:
        truth, predicted = self.truth, self.predicted[method]
        positives, true_labels = self._positives
        alarms = np.flatnonzero((predicted != truth) & predicted.astype(bool, copy=False))
        hit = predicted[positives] == true_labels
        tp, fp, fn = np.zeros((3, len(positives) + len(alarms)), np.int8)
        tp[: len(hit)], fn[: len(hit)], fp[len(hit) :] = hit, ~hit, 1
        labels = np.concatenate([true_labels, predicted[alarms]], dtype=np.int32, casting="unsafe")
        return CountEntries(np.concatenate([positives, alarms]), labels - 1, tp, fp, fn)

    def of_cases(self, rows: Ints) -> Self:
        return replace(self, truth=self.truth[rows], predicted=[labels[rows] for labels in self.predicted])

    def of_class(self, index: int) -> Self:
        return type(self)(self.truth == index + 1, [labels == index + 1 for labels in self.predicted])

    def as_cells(self) -> "CellCounts":
        if self.classes == 1:
            return CellCounts.dense(self.by_case().as_single_decisions())
        entries = [self.entries(method) for method in range(len(self.predicted))]
        cells = CellCounts.of_entries(entries, len(self), self.classes)
        return replace(cells, counts=cells.counts.as_single_decisions(), unlisted_tn=1)

    @cached_property
    def _positives(self) -> tuple[Ints, Array]:
        """The cases that have a class, and their labels."""
        cases = np.flatnonzero(self.truth)
        return cases, self.truth[cases]

    def _hits(self, predicted: Array) -> Array:
        return predicted & self.truth if self.classes == 1 else self.truth * (predicted == self.truth)

    def _histogram(self, labels: Array) -> Ints:
        if self.classes == 1:
            return np.array([np.count_nonzero(labels)])
        return np.bincount(labels, minlength=self.classes + 1)[1:]


@dataclass(frozen=True, eq=False)
class CellCounts:
    """A row of `counts` for each listed pair of a case and a class, in order of case."""

    case: Ints
    class_: Ints
    counts: Counts
    """As (cells, methods)."""
    cases: int
    classes: int = 1
    unlisted_tn: int = 0
    """The true negatives of a pair that is not listed. Its other counts are 0."""

    @classmethod
    def dense(cls, counts: Counts) -> Self:
        """From arrays of (cases, methods), or of (cases, classes, methods)."""
        cases, classes = len(counts.tp), counts.tp.shape[1] if counts.tp.ndim == 3 else 1
        case, class_ = np.divmod(np.arange(cases * classes), classes)
        return cls(case, class_, counts.map(lambda column: column.reshape(len(case), -1)), cases, classes)

    @classmethod
    def of_entries(cls, methods: Sequence[CountEntries], cases: int, classes: int) -> Self:
        """From each method's entries. TN is unknown."""
        keys = [entries.case.astype(np.int64) * classes + entries.class_ for entries in methods]
        listed, places = distinct_keys(keys, cases * classes)
        counts = np.zeros((3, len(listed), len(methods)), np.int64)
        for method, (entries, rows) in enumerate(zip(methods, places, strict=True)):
            columns = entries.tp, entries.fp, entries.fn
            counts[:, :, method] = [np.bincount(rows, column, len(listed)) for column in columns]
        return cls(*np.divmod(listed, classes), Counts(*counts), cases, classes)

    def __len__(self) -> int:
        return self.cases

    def by_class(self) -> Counts:
        return self._by_class

    @cached_property
    def _by_class(self) -> Counts:
        totals = self.counts.map(lambda column: _sums(column, self.class_, self.classes))
        if totals.tn is not None and self.unlisted_tn:
            unlisted = self.cases - np.bincount(self.class_, minlength=self.classes)
            totals = replace(totals, tn=totals.tn + self.unlisted_tn * unlisted[:, None])
        return totals.map(read_only)

    def by_case(self) -> Counts:
        return replace(self.counts, tn=None).map(lambda column: _sums(column, self.case, self.cases))

    def entries(self, method: int) -> CountEntries:
        counts = self.counts
        tp, fp, fn = (column[:, method] for column in (counts.tp, counts.fp, counts.fn))
        return CountEntries(self.case, self.class_, tp, fp, fn)

    def of_cases(self, rows: Ints) -> Self:
        starts = self.case.searchsorted(rows)
        sizes = self.case.searchsorted(rows, side="right") - starts
        cells = ranges(starts, sizes)
        return replace(
            self,
            case=np.arange(len(rows)).repeat(sizes),
            class_=self.class_[cells],
            counts=self.counts.map(lambda column: column[cells]),
            cases=len(rows),
        )

    def of_class(self, index: int) -> Self:
        cells = np.flatnonzero(self.class_ == index)
        counts = self.counts.map(lambda column: column[cells])
        return replace(self, case=self.case[cells], class_=np.zeros_like(cells), counts=counts, classes=1)

    def as_cells(self) -> Self:
        return self


Outcomes = CaseLabels | CellCounts


def _sums(values: Array, bins: Ints, size: int) -> Array:
    """The rows of `values`, added up by bin."""
    kind = np.result_type(values, np.int64)
    if size == 1:
        return np.asarray(values.sum(axis=0, dtype=kind, keepdims=True))
    if values.dtype == np.int8 and values.flags.f_contiguous:  # Sets of labels, which are mostly 0.
        sums = np.empty((size, values.shape[1]), kind)
        for method, column in enumerate(values.T):
            rows = np.flatnonzero(column != 0)
            sums[:, method] = np.bincount(bins[rows], column[rows], size)
        return sums
    order = stable_order(bins)
    sizes = np.bincount(bins, minlength=size)
    filled = np.flatnonzero(sizes)
    starts = (sizes.cumsum() - sizes)[filled]
    sums = np.zeros((size, values.shape[1]), kind)
    if len(filled):
        sums[filled] = np.add.reduceat(values[order], starts, dtype=kind)
    return sums
