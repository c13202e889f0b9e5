"""A column with one cell for each case, which can say where a cell came from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from betastar.core.arrays import Array, Ints
from betastar.errors import InputError
from betastar.readers.cells import Cells
from betastar.words import quoted

SAMPLE = 1000


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Cells
    place: str
    """Such as 'scores.csv, column "svm"'."""
    numbers: Ints | None = None
    """Each row's number in its file. The cases of an array go by their index."""
    ids: Cells | None = None
    unit: str = "index"

    def __len__(self) -> int:
        return len(self.cells)

    def take(self, rows: Ints) -> Self:
        ids = None if self.ids is None else self.ids.take(rows)
        return replace(
            self,
            cells=self.cells.take(rows),
            numbers=rows if self.numbers is None else self.numbers[rows],
            ids=ids,
        )

    def case(self, row: int) -> str:
        """What a case is called: its id, or else where it stands."""
        return self._where(row) if self.ids is None else self.ids.at(row)

    def error(self, row: int, message: str) -> InputError:
        case = "" if self.ids is None or not self.ids.at(row) else f" (case {quoted(self.ids.at(row))})"
        return InputError(f"{self.place}, {self._where(row)}{case}: {message}")

    def _where(self, row: int) -> str:
        return f"{self.unit} {row if self.numbers is None else self.numbers[row]}"

    @cached_property
    def sample(self) -> Self:
        """Rows from top to bottom, enough to tell what kind of column this is."""
        return self if len(self) <= SAMPLE else self.take(np.arange(0, len(self), 1 + len(self) // SAMPLE))

    @cached_property
    def coded(self) -> tuple[Array, list[str]]:
        """As `Cells.coded`, but quick for numbers, and for a column with only two values."""
        values = self.cells.values
        is_array = isinstance(values, np.ndarray)
        if is_array and values.dtype == np.bool_:
            return values, ["False", "True"]
        if values.dtype != object if is_array else not values.has_nulls():
            differs = np.asarray(values != values[0])
            other = int(differs.argmax())
            if np.count_nonzero(np.asarray(values == values[other])) == np.count_nonzero(differs) > 0:
                return differs, [self.cells.at(0), self.cells.at(other)]
        if self.is_typed:
            distinct = np.unique(values)
            return distinct.searchsorted(values), Cells(distinct).text
        return self.cells.coded

    @property
    def is_typed(self) -> bool:
        """Whether it is an array of numbers, not text."""
        return isinstance(self.cells.values, np.ndarray) and self.cells.values.dtype.kind in "biuf"

    @cached_property
    def distinct(self) -> int:
        if not self.is_typed:
            return self.cells.distinct
        ordered = np.sort(self.cells.values)
        return 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))

    def first(self, text: str) -> int:
        """The first row that holds a text."""
        codes, texts = self.coded
        return int((codes == texts.index(text)).argmax())
