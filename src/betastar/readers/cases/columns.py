"""A column with one cell for each case, which can say where a cell came from."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Self, overload

import numpy as np

from betastar.core.arrays import Array, Ints
from betastar.core.grouping import coded, distinct_values
from betastar.errors import Answer, InputError
from betastar.readers.cases.headings import PREDICTING, Role, role_of
from betastar.readers.cells import Cells, SeriesCells, numbered
from betastar.readers.numbers import read_numbers
from betastar.readers.table import plain
from betastar.words import quoted

if TYPE_CHECKING:
    import polars as pl

SAMPLE = 1000
SLOTS = 2**16
COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)
Kind = Literal["empty", "text", "whole", "fractions"]
_WRITTEN_NUMBER = r"[-+−]?(\d*,\d+|\d{1,3}([.,]\d{3})+[.,]\d+|[\d.,]+ ?%)(e[-+]?\d+)?|−[\d.]+"
"""One that a program would not write so, such as 0,5 or 91%."""


@dataclass(frozen=True, eq=False)
class Ids(Sequence[str]):
    """The names of cases. Few are ever shown, so they are made into text only then."""

    parts: Sequence[Cells]
    rows: Ints | None = None

    def take(self, rows: Ints) -> "Ids":
        return Ids(self.parts, rows if self.rows is None else self.rows[rows])

    def at(self, row: int) -> str:
        return ", ".join(cells.at(row if self.rows is None else int(self.rows[row])) for cells in self.parts)

    def __len__(self) -> int:
        return len(self.parts[0] if self.rows is None else self.rows)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        return self._texts[index]

    @cached_property
    def _texts(self) -> list[str]:
        parts = (cells if self.rows is None else cells.take(self.rows) for cells in self.parts)
        return list(map(", ".join, zip(*(cells.text for cells in parts), strict=True)))


@dataclass(frozen=True, eq=False)
class CaseColumn:
    name: str
    cells: Cells
    place: str
    """Such as 'scores.csv, column "svm"'."""
    numbers: Ints | None = None
    """Each row's number in its file. The cases of an array go by their index."""
    ids: Ids | None = None
    unit: str = "index"

    def __len__(self) -> int:
        return len(self.cells)

    def take(self, rows: Ints | None) -> Self:
        """None stands for all rows, in their order."""
        if rows is None:
            return self
        numbers = rows if self.numbers is None else self.numbers[rows]
        ids = self.ids.take(rows) if self.ids else None
        return replace(self, cells=self.cells.take(rows), numbers=numbers, ids=ids)

    def case(self, row: int) -> str:
        """What a case is called: its id, or else where it stands."""
        return (self.ids and self.ids.at(row)) or self.where(row)

    def where(self, row: int) -> str:
        return f"{self.unit} {row if self.numbers is None else self.numbers[row]}"

    def error(self, row: int, message: str, *answers: Answer) -> InputError:
        case = f" (case {quoted(self.case(row))})" if self.ids else ""
        return InputError(f"{self.place}, {self.where(row)}{case}: {message}", *answers)

    @cached_property
    def sample(self) -> Self:
        """Rows from top to bottom. What they show of a column spares a look at the whole."""
        return self if len(self) <= SAMPLE else self.take(np.arange(0, len(self), 1 + len(self) // SAMPLE))

    @cached_property
    def kind(self) -> Kind:
        """A column is text only if it has no number at all, so that one slip never hides a method."""
        cells = self.cells
        if cells.is_typed and cells.values.dtype.kind != "f":
            return "whole"
        if len(self) and isinstance(cells.values[0], COLLECTIONS):
            return "text"
        if self.sample is not self:
            if self.sample.kind == "fractions":
                return "fractions"
            # Where labels repeat, the distinct ones say as much as all.
            if isinstance(cells, SeriesCells) and 2 * self.sample.distinct < len(self.sample):
                cells = Cells.of(self.texts)
        numbers = cells.floats
        if not cells.is_typed and np.isnan(numbers).any():
            written = cells.take(cells.written_as(_WRITTEN_NUMBER))
            numbers = np.append(numbers, read_numbers([written], "score")[0].values)
        if (np.rint(numbers) != numbers)[~np.isnan(numbers)].any():
            return "fractions"
        if cells.is_typed or not np.isnan(numbers).all() or cells.written_as("true|false|nan").any():
            return "whole"
        return "empty" if cells.blank().all() else "text"

    @cached_property
    def role(self) -> Role:
        """That of its heading, unless its kind rules it out: fractions are no ids or groups."""
        role = role_of(self.name)
        if role not in (Role.ID, Role.GROUP) or plain(self.name) == "id" or self.sample.kind == "text":
            return role
        return Role.UNKNOWN if self.kind == "fractions" else role

    @property
    def may_hold_labels(self) -> bool:
        return self.kind in ("text", "whole")

    @property
    def may_name_cases(self) -> bool:
        return self.role not in PREDICTING and self.kind != "fractions"

    @property
    def texts(self) -> list[str]:
        """The distinct ones. Only they are looked at one by one."""
        return self._coded[1]

    @property
    def codes(self) -> Array:
        """Each row's place among the `texts`."""
        return self._coded[0]

    @cached_property
    def _coded(self) -> tuple[Array, list[str]]:
        values = self.cells.values
        if self.cells.is_typed:
            codes, distinct = _coded_numbers(values)
        elif isinstance(values, np.ndarray):
            codes, distinct = _coded_strings(values) if values.dtype.kind == "U" else _coded_objects(values)
        else:
            return self.cells.coded
        merged, texts = Cells(distinct).coded
        return codes if len(texts) == len(distinct) else merged.take(codes), texts

    @cached_property
    def distinct(self) -> int:
        if not self.cells.is_typed:
            return self.cells.distinct
        ordered = np.sort(self.cells.values)
        return 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))

    @property
    def is_unique(self) -> bool:
        return self.distinct == len(self)

    @cached_property
    def series(self) -> "pl.Series":
        """Its text in polars, for a join."""
        import polars as pl

        if not isinstance(self.cells, SeriesCells):
            return pl.Series(self.cells.text, dtype=pl.String)
        text: pl.Series = self.cells.values.str.strip_chars().fill_null("")
        return text.str.normalize("NFC") if text.str.contains("[^[:ascii:]]").any() else text

    def first(self, text: str) -> int:
        """The first row that holds a text."""
        return int((self.codes == self.texts.index(text)).argmax())


def count_distinct(columns: Sequence[CaseColumn]) -> int:
    """How many different rows some columns have together."""
    if len(columns) == 1 or columns[0].is_unique:
        return columns[0].distinct
    return int(numbered([column.cells for column in columns], len(columns[0])).max()) + 1


def tell_apart(columns: Sequence[CaseColumn]) -> bool:
    return bool(columns) and count_distinct(columns) == len(columns[0])


def _coded_numbers(values: Array) -> tuple[Array, Array]:
    """Two values, the usual number, are coded as booleans."""
    if values.dtype == np.bool_ and values.any() and not values.all():
        return values, np.array([False, True])
    differs = values != values[0]
    other = int(differs.argmax())
    if np.count_nonzero(values == values[other]) == np.count_nonzero(differs) > 0:
        return differs, values[[0, other]]
    if values.dtype.kind == "i" and 0 <= values.min() <= values.max() < SLOTS:
        is_used = np.bincount(values) > 0
        return values if is_used.all() else (is_used.cumsum() - 1).take(values), np.flatnonzero(is_used)
    distinct = distinct_values(values)
    return distinct.searchsorted(values), distinct


def _coded_strings(values: Array) -> tuple[Array, Array]:
    """By a hash of their characters, as long as no two strings share one."""
    letters = np.ascontiguousarray(values).view(np.uint32).reshape(len(values), -1)
    slots = (letters @ np.full(letters.shape[1], 2654435761, np.uint32).cumprod(dtype=np.uint32)) // SLOTS
    codes, used = _coded_numbers(slots.astype(np.intp))
    rows = np.zeros(len(used), np.intp)
    rows.put(codes, np.arange(len(values)))
    is_right = np.array_equal(letters[rows].take(codes, axis=0), letters)
    return (codes, values[rows]) if is_right else _coded_objects(values)


def _coded_objects(values: Array) -> tuple[Array, Array]:
    with suppress(TypeError):  # A cell may be a list.
        distinct, codes = coded(values.tolist())
        return codes, Cells.of(distinct).values
    return np.arange(len(values)), values
