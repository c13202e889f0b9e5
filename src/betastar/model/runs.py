"""Results with a row for each method and run, and the leaderboards that rank by the mean of the runs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from betastar.core.arrays import Array, Floats, Ints, read_only
from betastar.core.engine.averaged.parts import Parts
from betastar.core.grouping import coded, rows_by_code
from betastar.errors import Answer, InputError
from betastar.model import checks
from betastar.model.averaging import NOTHING_TO_FIND, GroupBoard, assemble, check_parts, class_key
from betastar.model.counts.confusion import Counts
from betastar.model.counts.table import Average, Key
from betastar.model.groups import Groups, label
from betastar.model.leaderboard import Leaderboard, Mismatch, Runs
from betastar.spelling import option
from betastar.words import counted, quoted

CELL_LIMIT = 20_000_000
"""Runs times classes times methods, in one group."""
MOST_LEFT_OUT = 20
"""Nobody would type an option that leaves out more."""


@dataclass(frozen=True, eq=False)
class RunRows:
    """Columns of one length, with a row for each method, run and class. Give `run`, `fold` or both."""

    method: Sequence[str]
    results: Mapping[str, ArrayLike]
    """"tp", "fp" and "fn"; or "precision" and "recall". Others are passed over."""
    run: Sequence[str] | None = None
    fold: Sequence[str] | None = None
    class_: Sequence[str] | None = None
    group: Mapping[str, Sequence[str]] = field(default_factory=dict)
    scores: Mapping[str, ArrayLike] = field(default_factory=dict)
    """Other scores to audit. A method has the mean of its rows."""
    mismatches: Sequence[tuple[int, Mismatch]] = ()
    """Each with its row."""
    averaged_column: str | None = None
    """The heading of an F-score that is lower throughout than the rates give, and so is an average."""
    place: Callable[[int], str] = lambda row: f"row {row + 1}"
    """How a message names a row."""
    headings: Mapping[str, str] = field(default_factory=dict)
    """Those of "method" and "fold", by which a stop can offer to leave rows out."""


class RunTable:
    """Checked results of runs or folds, which are yet to be averaged.

    Args:
        rows: The results.
        is_testable: False if the folds may have been repeated without saying so, as in `cv_results_`.
        groups_are_named: Whether the user asked for the groups, and they were not read off a header.

    >>> rates = {"precision": [0.9, 0.7, 0.6], "recall": [0.5, 0.7, 0.8]}
    >>> RunTable(RunRows("AAB", rates, run="121")).leaderboards().precision
    array([0.8, 0.6])
    """

    def __init__(
        self,
        rows: RunRows,
        source: str = "",
        notes: tuple[str, ...] = (),
        *,
        is_testable: bool = True,
        groups_are_named: bool = True,
    ) -> None:
        self.source, self.notes = source, notes
        self._rows, self._is_testable, self._groups_are_named = rows, is_testable, groups_are_named
        self._kind: Literal["runs", "folds"] = "runs" if rows.fold is None else "folds"
        labels = {"run": rows.run, "fold": rows.fold, "class": rows.class_}
        self._labels = {noun: column for noun, column in labels.items() if column is not None}
        for noun, column in self._labels.items():
            if not all(column):
                row = list(column).index("")
                raise InputError(
                    f"{quoted(rows.method[row])} has no {noun} in {rows.place(row)}. "
                    "Fill it in, or leave the row out."
                )
        self._counts = self._checked_counts()
        self._method = coded(rows.method)[1]
        self._run, self._fold = (_sorted_codes(column, len(rows.method)) for column in (rows.run, rows.fold))
        self._class = coded(rows.class_ or [""] * len(rows.method))[1]
        self._grids = [(key, self._grid(key, of_group)) for key, of_group in self._groups()]

    def leaderboards(self, average: Average | None = None, each_class: bool = False) -> Leaderboard | Groups:
        """A run's score is its F_β, or this average over its classes."""
        classes, average = tuple(dict.fromkeys(self._rows.class_ or ())), average or "binary"
        check_parts(average, each_class, classes, False, len(self._grids), self.source)
        found = assemble(self._group_boards(average, each_class), self.source, self.notes)
        if isinstance(found, Groups):
            return replace(found, are_named=self._groups_are_named and not each_class)
        return found

    def _checked_counts(self) -> Counts:
        results, names = self._rows.results, tuple(self._rows.method)
        if "tp" in results:
            return checks.counts(results["tp"], results["fp"], results["fn"], None, names)
        if "class" in self._labels:
            raise InputError(
                "Classes need counts (TP, FP and FN), and it has only rates. "
                f"To rank each apart, name their column with {option('by')}."
            )
        return Counts.with_rates(*checks.rates(results["precision"], results["recall"], names))

    def _groups(self) -> Iterator[tuple[Key, Ints]]:
        """The rows of each. Without groups, all rows make one with the empty key."""
        columns = self._rows.group
        if not columns:
            yield {}, np.arange(len(self._rows.method))
            return
        distinct, group = coded(list(zip(*columns.values(), strict=True)))
        for values, rows in zip(distinct, rows_by_code(group), strict=True):
            yield dict(zip(columns, values, strict=True)), rows

    def _grid(self, key: Key, rows: Ints) -> Ints:
        """The row of each run, class and method, or -1 where a method has fewer runs than another."""
        method, class_ = (
            np.unique(codes[rows], return_inverse=True)[1] for codes in (self._method, self._class)
        )
        run = np.unique(self._run[rows] << 32 | self._fold[rows], return_inverse=True)[1]
        if self._kind == "runs":
            # Runs are not paired, so each method's are numbered from 0.
            pairs, pair = np.unique(method << 32 | run, return_inverse=True)
            run = pair - pairs.searchsorted(method << 32)
        shape = int(run.max()) + 1, int(class_.max()) + 1, int(method.max()) + 1
        checks.check_averaged_methods(shape[2])
        if np.prod(shape, dtype=float) > CELL_LIMIT:
            raise InputError(
                f"Runs, classes and methods make over {CELL_LIMIT:,} results. Rank a part of them."
            )
        grid = np.full(shape, -1)
        grid[run, class_, method] = rows
        is_hidden = grid[run, class_, method] != rows
        if is_hidden.any():
            at = int(is_hidden.argmax())
            raise self._repeated(key, int(rows[at]), int(grid[run[at], class_[at], method[at]]))
        self._check_complete(key, grid)
        return grid

    def _repeated(self, key: Key, row: int, other: int) -> InputError:
        places = " and ".join(map(self._rows.place, sorted([row, other])))
        cause = (
            f"{quoted(self._rows.method[row])} has {self._named(row)} twice{_within(key)}, in {places}. "
            f"Keep one, or name the column that tells them apart with {option('by')}."
        )
        if "tp" in self._rows.results:
            return InputError(cause, Answer({"repeats": "sum"}, "add up the rows of a run"))
        return InputError(cause)

    def _check_complete(self, key: Key, grid: Ints) -> None:
        """Folds are compared one by one, so all need the same. Any run needs all the classes."""
        is_filled = grid >= 0
        is_needed = is_filled.any(axis=2 if self._kind == "folds" else 1, keepdims=True)
        lacking = np.argwhere(is_needed & ~is_filled)
        if not lacking.size:
            return
        run, class_, method = lacking[0]
        name = quoted(self._rows.method[grid[..., method].max()])
        if self._kind == "folds":
            row = int(grid[run, class_].max())
            raise InputError(
                f"{name} has no result for {self._named(row)}{_within(key)}, which "
                f"{quoted(self._rows.method[row])} has in {self._rows.place(row)}. "
                "Methods are compared fold by fold, so all need the same.",
                *self._leaving_out("method", self._rows.method, grid.max(axis=(0, 1))[lacking[:, 2]]),
                *self._leaving_out("fold", self._labels["fold"], grid.max(axis=(1, 2))[lacking[:, 0]]),
            )
        row, absent = int(grid[run, :, method].max()), self._labels["class"][grid[:, class_].max()]
        raise InputError(
            f"{name} has no row for the class {quoted(absent)} in the run {quoted(self._labels['run'][row])}"
            f"{_within(key)}, which has another class in {self._rows.place(row)}. "
            "Add it, or leave out the run."
        )

    def _leaving_out(self, noun: str, column: Sequence[str], rows: Ints) -> list[Answer]:
        values = list(dict.fromkeys(column[row] for row in rows))
        if noun not in self._rows.headings or len(values) > MOST_LEFT_OUT or len(values) == len(set(column)):
            return []
        where = {f"{self._rows.headings[noun]}!": values}
        return [Answer({"where": where}, f"leave out {counted(len(values), noun)}")]

    def _named(self, row: int) -> str:
        return ", ".join(f"the {noun} {quoted(column[row])}" for noun, column in self._labels.items())

    def _group_boards(self, average: Average, each_class: bool) -> Iterator[GroupBoard]:
        for key, grid in self._grids:
            if not each_class:
                yield key, self._board_or_reason(grid, average)
                continue
            for index, name in enumerate(self._classes(grid)):
                yield class_key(key, name), self._board_or_reason(grid[:, [index]], average)

    def _classes(self, grid: Ints) -> tuple[str, ...]:
        column = self._rows.class_
        return () if column is None else tuple(column[row] for row in grid.max(axis=(0, 2)))

    def _board_or_reason(self, grid: Ints, average: Average) -> Leaderboard | str:
        counts = self._counts.map(lambda column: np.where(grid >= 0, column[grid], 0))
        positives = counts.tp + counts.fn
        if self._kind == "folds":
            positives = np.broadcast_to(positives.max(axis=2, keepdims=True), grid.shape)
        if not positives.any():
            return NOTHING_TO_FIND
        names = tuple(self._rows.method[row] for row in grid.max(axis=(0, 1)))
        is_counted = np.asarray(positives.any(axis=1))
        has_run = is_counted.any(axis=0)
        if not has_run.all():
            raise InputError(
                f"{quoted(names[has_run.argmin()])} has no positive case (TP + FN = 0) in any run, where "
                "other methods have some. Correct its counts, or leave it out."
            )
        # A class that a fold holds only for other methods scores 0, and not the 1 of a case that is empty.
        counts = replace(counts, fn=np.where(counts.tp + counts.fn > 0, counts.fn, positives))
        parts = _parts(counts, positives, average)
        runs = Runs(
            self._kind,
            is_counted,
            folds=self._folds_in_a_repeat(grid) if self._is_testable else None,
            without_positives=int(((grid >= 0).any(axis=1) & ~is_counted).sum(axis=0).max()),
            classes=self._classes(grid) if average != "binary" else (),
            counts=counts,
        )
        return Leaderboard(
            read_only(parts.precision),
            read_only(parts.recall),
            given_names=names,
            own_scores=tuple(self._mean_scores(grid)),
            mismatches=self._mismatches(grid),
            averaged_column=self._rows.averaged_column,
            average=self._kind if average == "binary" else average,
            parts=parts,
            runs=runs,
        )

    def _folds_in_a_repeat(self, grid: Ints) -> int:
        return int(np.bincount(self._run[grid.max(axis=(1, 2))]).max()) if self._kind == "folds" else 1

    def _mean_scores(self, grid: Ints) -> Iterator[tuple[str, Floats]]:
        for heading, column in self._rows.scores.items():
            yield heading, np.asarray(column, float)[grid].mean(axis=(0, 1), where=grid >= 0)

    def _mismatches(self, grid: Ints) -> tuple[Mismatch, ...]:
        is_here = np.isin([row for row, _ in self._rows.mismatches], grid)
        return tuple(self._rows.mismatches[index][1] for index in np.flatnonzero(is_here).tolist())


def _parts(counts: Counts, positives: Array, average: Average) -> Parts:
    """Run after run. The weights of each add up to 1, or to 0 if it has nothing to find."""
    weights = positives if average == "weighted" else positives > 0
    weights = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    if average == "macro-rates":
        rates = Parts(counts.tp, counts.fp, counts.fn, weights).rates()
        counts = Counts.with_rates(*((weights * rate).sum(axis=1, keepdims=True) for rate in rates))
    elif average == "micro":
        counts = counts.map(lambda column: column.sum(axis=1, keepdims=True))
    if counts.tp.shape != weights.shape:
        weights = weights.any(axis=1, keepdims=True).astype(float)
    tp, fp, fn, weights = (
        read_only(column.reshape(-1, column.shape[2]))
        for column in (counts.tp, counts.fp, counts.fn, weights)
    )
    return Parts(tp, fp, fn, weights)


def _sorted_codes(column: Sequence[str] | None, size: int) -> Ints:
    """Numbers that follow the labels' own order, so that the order of the rows changes no sum."""
    if column is None:
        return np.zeros(size, np.int64)
    distinct, codes = coded(column)
    return np.argsort(distinct).argsort()[codes]


def _within(key: Key) -> str:
    return f" for {label(key)}" if key else ""
