"""Columns with a row for each method, case and class, checked and sorted into the cells of a count table."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from betastar.core.arrays import Array, Ints
from betastar.core.grouping import in_order_met, rows_by_code
from betastar.errors import InputError
from betastar.model import checks
from betastar.model.counts.confusion import Counts
from betastar.model.counts.outcomes import CellCounts
from betastar.spelling import option
from betastar.words import listed, quoted


class LackingCasesError(InputError):
    methods: tuple[str, ...] = ()


class _Numbered(NamedTuple):
    """Each row's value as a number, in the order met, and the first row that has each."""

    codes: Ints
    firsts: Ints

    @classmethod
    def of(cls, values: Array) -> "_Numbered":
        return cls(*in_order_met(values))

    def within(self, outer: "_Numbered") -> "_Numbered":
        return _Numbered.of(outer.codes * len(self.firsts) + self.codes)


class LongForm:
    """The columns that `CountTable.from_counts` takes, which gives each of the table's fields."""

    def __init__(
        self,
        counts: Counts,
        method: tuple[str, ...],
        case: ArrayLike | None,
        class_: ArrayLike | None,
        cluster: ArrayLike | None,
        groups: Mapping[str, ArrayLike],
    ) -> None:
        self._names, self._counts = method, counts
        self._method = _Numbered.of(np.array(self._names, dtype=object))
        self._keys = {name: self._column(name, values) for name, values in groups.items()}
        self._group = self._class = _Numbered(np.zeros(len(self._names), np.int64), np.zeros(1, np.int64))
        for values in self._keys.values():
            self._group = _Numbered.of(values).within(self._group)
        self._case_names = None if case is None else self._column("case", case)
        self._class_names = None if class_ is None else self._column("class_", class_)
        self._cluster_names = None if cluster is None else self._column("cluster", cluster)
        self._case = self._group
        if self._case_names is not None:
            # Cases of one name in two groups are two cases.
            self._case = _Numbered.of(self._case_names).within(self._group)
        if self._class_names is not None:
            self._class = _Numbered.of(self._class_names)

    @cached_property
    def methods(self) -> tuple[str, ...]:
        return tuple(self._names[row] for row in self._method.firsts)

    @property
    def cases(self) -> tuple[str, ...] | None:
        return None if self._case_names is None else checks.names(self._case_names[self._case.firsts])

    @property
    def classes(self) -> tuple[str, ...]:
        return () if self._class_names is None else tuple(map(str, self._class_names[self._class.firsts]))

    def cells(self) -> CellCounts:
        cases, classes, methods = (len(coded.firsts) for coded in (self._case, self._class, self._method))
        cell = self._class.within(self._case)
        self._check_complete(cell if self._case_names is None else self._case)
        once = self._method.within(cell)
        if len(once.firsts) < len(self._names):
            row = int(np.setdiff1d(np.arange(len(self._names)), once.firsts)[0])
            raise InputError(
                f"{quoted(self._names[row])} has several rows for {self._place(row)}. Keep one, or name the "
                f"column that tells them apart with {option('class_column')} or {option('by')}."
            )
        order = self._case.codes[cell.firsts].argsort(kind="stable")
        rows, firsts = order.argsort()[cell.codes], cell.firsts[order]

        def spread(values: Array) -> Array:
            grid = np.zeros((len(firsts), methods), values.dtype)
            grid[rows, self._method.codes] = values
            return grid

        counts = self._counts.map(spread)
        cells = CellCounts(self._case.codes[firsts], self._class.codes[firsts], counts, cases, classes)
        if self._case_names is None or len(self._names) == cases * classes * methods:
            return cells
        # A row that is left out has no hit, alarm or miss. It is a true negative if each row is one decision.
        if counts.tn is not None and np.all(sum(self._counts.columns().values()) == 1):
            return replace(cells, counts=counts.as_single_decisions(), unlisted_tn=1)
        return replace(cells, counts=replace(counts, tn=None))

    def clusters(self) -> Ints | None:
        if self._cluster_names is None:
            return None
        if self._case_names is None:
            raise InputError(f"Clusters are made of cases. Name those too, with {option('case')}.")
        codes = _Numbered.of(self._cluster_names).codes
        clusters = codes[self._case.firsts]
        if (differs := clusters[self._case.codes] != codes).any():
            place = quoted(str(self._case_names[differs.argmax()]))
            raise InputError(f"The case {place} is in several clusters. Give each case one.")
        return clusters

    def groups(self) -> tuple[tuple[Mapping[str, str], Ints], ...]:
        if not self._keys:
            return ()
        members = rows_by_code(self._group.codes[self._case.firsts])
        keys = ({name: str(values[row]) for name, values in self._keys.items()} for row in self._group.firsts)
        return tuple(zip(keys, members, strict=True))

    def _check_complete(self, needed: _Numbered) -> None:
        entered = self._method.within(needed).firsts
        sizes = np.bincount(self._method.codes[entered])
        short = np.flatnonzero(sizes < len(needed.firsts))
        if short.size:
            present = needed.codes[self._method.codes == short[0]]
            lacking = np.delete(needed.firsts, present)
            more = f" and {len(lacking) - 1:,} more" if len(lacking) > 1 else ""
            error = LackingCasesError(
                f"{quoted(self.methods[short[0]])} has no row for {self._place(int(lacking[0]))}{more}. "
                "Methods can only be compared on the same cases: add those rows, or leave out "
                f"{listed(self.methods[method] for method in short)}."
            )
            error.methods = tuple(self.methods[method] for method in short)
            raise error

    def _place(self, row: int) -> str:
        columns = {"the case": self._case_names, "the class": self._class_names, **self._keys}
        parts = [
            f"{name} {quoted(str(values[row]))}" for name, values in columns.items() if values is not None
        ]
        return ", ".join(parts) or "the test set"

    def _column(self, name: str, values: ArrayLike) -> Array:
        column = np.asarray(values)
        if column.shape != (len(self._names),):
            raise InputError(
                f"{name} has the shape {column.shape}, and method has {len(self._names):,} values. "
                "Give one value for each row."
            )
        return column
