"""The truth and each method's predictions, case by case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from betastar.core.arrays import Array, Ints
from betastar.core.grouping import rows_by_code
from betastar.errors import InputError
from betastar.model.counts.table import Key
from betastar.model.groups import GROUP_LIMIT
from betastar.readers.cases.classes import Classes
from betastar.readers.cases.columns import CaseColumn
from betastar.readers.cases.headings import class_name
from betastar.readers.cases.options import CaseOptions
from betastar.readers.cases.spellings import by_key, holds_lists, key_for, members
from betastar.readers.cells import Cells, numbered
from betastar.spelling import option
from betastar.words import counted, listed


class Note(NamedTuple):
    """What the reader did. A reader of many tables gives one overview of its own."""

    topic: Literal["overview", "left out", "confidence", "score"]
    text: str


@dataclass(frozen=True, eq=False)
class Truth:
    """The cases that are not to be ignored, with all that is known of them."""

    columns: Sequence[CaseColumn]
    """One column of labels, or one column of 0 and 1 for each class."""
    options: CaseOptions
    by: Sequence[CaseColumn] = ()
    cluster: CaseColumn | None = None
    extra: Mapping[Any, CaseColumn] = field(default_factory=dict)
    rows: Ints | None = None
    """Those of the input that are cases, if some are ignored."""
    notes: tuple[Note, ...] = ()

    @classmethod
    def of(
        cls,
        columns: Sequence[CaseColumn],
        ids: Sequence[CaseColumn],
        by: Sequence[CaseColumn],
        cluster: CaseColumn | None,
        extra: Mapping[Any, CaseColumn],
        options: CaseOptions,
    ) -> Self:
        columns = [replace(column, ids=tuple(part.cells for part in ids)) for column in columns]
        if not (ignored := by_key(options.ignore, options.spelling)):
            return cls(columns, options, by, cluster, extra)
        key = key_for(options.spelling)
        marks = [np.take([key(text) in ignored for text in col.texts], col.coded[0]) for col in columns]
        rows, labels = np.flatnonzero(~np.any(marks, axis=0)), listed(ignored.values())
        if not len(rows):
            raise InputError(f"{columns[0].place}: Every label is {labels}. Drop {option('ignore')}.")
        return cls(
            [column.take(rows) for column in columns],
            options,
            [column.take(rows) for column in by],
            cluster.take(rows) if cluster else None,
            {name: column.take(rows) for name, column in extra.items()},
            rows,
            (
                Note(
                    "left out", f"Left out {counted(len(columns[0]) - len(rows), 'case')} labelled {labels}."
                ),
            ),
        )

    def __len__(self) -> int:
        return len(self.columns[0])

    @cached_property
    def holds_sets(self) -> bool:
        """Whether a cell may hold several labels."""
        return len(self.columns) == 1 and (bool(self.options.label_separator) or holds_lists(self.columns[0]))

    @cached_property
    def classes(self) -> Classes:
        first = self.columns[0]
        if len(self.columns) > 1:
            names = Cells.of(class_name(column.name) for column in self.columns)
            return Classes(CaseColumn("", names, first.place.rpartition(", ")[0]), self.options, True)
        return Classes(self.labels_in(first), self.options, self.holds_sets)

    def labels_in(self, column: CaseColumn) -> CaseColumn:
        """A column with one label a cell."""
        return members(column, self.options)[1] if self.holds_sets else column

    def names(self) -> Sequence[str] | None:
        """Those of the cases, if they have ids or some rows are ignored."""
        return _Names(self.columns[0]) if self.columns[0].ids or self.rows is not None else None

    def groups(self) -> tuple[tuple[Key, Ints], ...]:
        """The rows of each group, in the order met."""
        if not self.by:
            return ()
        numbers = _numbered(self.by, "group")
        if (count := int(numbers.max()) + 1) > GROUP_LIMIT:
            raise InputError(
                f"{self.by[0].place}: It makes {count:,} groups, and the limit is {GROUP_LIMIT:,}. "
                f"Give {option('by')} a column with fewer values."
            )
        return tuple(
            ({column.name: column.cells.at(int(rows[0])) for column in self.by}, rows)
            for rows in rows_by_code(numbers)
        )

    def clusters(self) -> Ints | None:
        return _numbered([self.cluster], "cluster") if self.cluster else None


@dataclass(frozen=True, eq=False)
class _Names(Sequence[str]):
    """They are made into text only when they are written."""

    column: CaseColumn

    def __len__(self) -> int:
        return len(self.column)

    def __getitem__(self, index: Any) -> Any:
        return self._texts[index]

    @cached_property
    def _texts(self) -> Array:
        ids = self.column.ids or (Cells(self.column.numbers),)
        return Cells.of(map(", ".join, zip(*(cells.text for cells in ids), strict=True))).values  # type: ignore[no-any-return]


def _numbered(columns: Sequence[CaseColumn], noun: str) -> Ints:
    for column in columns:
        if "" in column.texts:
            raise column.error(column.first(""), f"The {noun} is missing. Fill it in, or drop the case.")
    return numbered([column.cells for column in columns], len(columns[0]))
