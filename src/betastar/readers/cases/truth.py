"""The cases that a plan's columns hold: their truth, their names, their groups and their clusters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from betastar.core.arrays import Ints
from betastar.core.grouping import rows_by_code
from betastar.errors import InputError
from betastar.model.counts.table import Key
from betastar.model.groups import GROUP_LIMIT
from betastar.readers.cases.classes import Classes
from betastar.readers.cases.columns import CaseColumn, Ids
from betastar.readers.cases.headings import class_name
from betastar.readers.cases.options import CaseOptions, Heading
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
    columns: Sequence[CaseColumn]
    """One column of labels, or one column of 0 and 1 for each class."""
    options: CaseOptions
    by: Sequence[CaseColumn] = ()
    cluster: CaseColumn | None = None
    extra: Mapping[Heading, CaseColumn] = field(default_factory=dict)
    rows: Ints | None = None
    """Those of the input that are cases, if some are ignored."""
    notes: tuple[Note, ...] = ()

    def named_by(self, ids: Sequence[CaseColumn]) -> Self:
        names = Ids([column.cells for column in ids]) if ids else None
        return replace(self, columns=[replace(column, ids=names) for column in self.columns])

    def without_ignored(self) -> Self:
        if not (ignored := by_key(self.options.ignore, self.options.spelling)):
            return self
        key, labels = key_for(self.options.spelling), listed(ignored.values())
        marks = [np.take([key(text) in ignored for text in col.texts], col.codes) for col in self.columns]
        rows = np.flatnonzero(~np.any(marks, axis=0))
        if not len(rows):
            raise InputError(f"{self.columns[0].place}: Every label is {labels}. Drop {option('ignore')}.")
        note = f"Left out {counted(len(self) - len(rows), 'case')} labelled {labels}."
        return replace(
            self,
            columns=[column.take(rows) for column in self.columns],
            by=[column.take(rows) for column in self.by],
            cluster=self.cluster.take(rows) if self.cluster else None,
            extra={name: column.take(rows) for name, column in self.extra.items()},
            rows=rows,
            notes=(Note("left out", note),),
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
            file = first.place.rpartition(", ")[0]
            return Classes(CaseColumn("", names, file), self.options, is_multilabel=True)
        return Classes(self.labels_in(first), self.options, self.holds_sets)

    def labels_in(self, column: CaseColumn) -> CaseColumn:
        """A column with one label a cell."""
        return members(column, self.options)[1] if self.holds_sets else column

    def names(self) -> Sequence[str] | None:
        """Those of the cases, if they have ids or some rows are ignored."""
        first = self.columns[0]
        return first.ids or (None if self.rows is None else Ids([Cells(first.numbers)]))

    def groups(self) -> tuple[tuple[Key, Ints], ...]:
        """The rows of each group, in the order met."""
        if not self.by:
            return ()
        numbers = numbered_by(self.by, "group")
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
        return numbered_by([self.cluster], "cluster") if self.cluster else None


def numbered_by(columns: Sequence[CaseColumn], noun: str) -> Ints:
    for column in columns:
        if "" in column.texts:
            raise column.error(column.first(""), f"The {noun} is missing. Fill it in, or drop the case.")
    return numbered([column.cells for column in columns], len(columns[0]))
