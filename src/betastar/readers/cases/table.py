"""The truth and each method's predictions, case by case."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np

from betastar.errors import InputError
from betastar.model.groups import Key
from betastar.readers.cases.classes import Classes
from betastar.readers.cases.columns import Column
from betastar.readers.cells import Rows, numbered
from betastar.words import listed

GROUP_LIMIT = 20_000


class CaseOptions(TypedDict, total=False):
    """How to read predictions. Where they are arrays, `id` and `by` are arrays too, not headings."""

    pos_label: object
    """The positive label, which 0/1, −1/1 and true/false do not need."""
    each_class: bool
    """Make each class positive in turn."""
    by: Any
    """The columns that set groups apart."""
    id: Any
    """The column that names each case."""
    methods: Sequence[str]
    """The columns of predictions. Without this, all that can be."""
    truth_file: Any
    """The file or frame that holds the truth, to which the others are joined by id."""
    encoding: str
    sheet: str | None


@dataclass(frozen=True, eq=False)
class CaseTable:
    classes: Classes
    methods: Sequence[Column]
    by: Sequence[Column] = ()
    source: str = ""
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        names = [method.name for method in self.methods]
        if len(set(names)) < len(names):
            twice = listed(name for name in names if names.count(name) > 1)
            raise InputError(
                f"{self.source or 'The table'}: Several columns are headed {twice}. Rename them."
            )

    @property
    def truth(self) -> Column:
        return self.classes.truth

    @property
    def is_grouped(self) -> bool:
        return bool(self.by) or self.classes.positive is None

    def groups(self) -> Iterator[tuple[Key, Rows]]:
        """The rows of each group, in the order met. Without `by`, all rows are one group."""
        if not self.by:
            yield {}, slice(None)
            return
        for column in self.by:
            if "" in column.coded[1]:
                raise column.error(column.first(""), "The group is missing. Fill it in, or drop the case.")
        numbers = numbered([column.cells for column in self.by], len(self.truth))
        sizes = np.bincount(numbers)
        boards = len(sizes) * (len(self.classes.names) if self.classes.positive is None else 1)
        if boards > GROUP_LIMIT:
            raise InputError(
                f"{self.by[0].place}: It makes {boards:,} groups, and the limit is {GROUP_LIMIT:,}. "
                "Give --by a column with fewer values."
            )
        for rows in np.split(numbers.argsort(kind="stable"), sizes.cumsum()[:-1]):
            yield {column.name: column.cells.at(int(rows[0])) for column in self.by}, rows
