"""One column of a table, to be had as text, as numbers or as codes."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import repeat
from operator import not_
from typing import TYPE_CHECKING, Any, Self, SupportsFloat

import numpy as np

from betastar.core.arrays import Bools, Floats, Ints
from betastar.core.grouping import in_order_met, positions

if TYPE_CHECKING:
    import polars as pl

Rows = Ints | Bools | slice


class Cells:
    """Cells in a NumPy array: of numbers, or of whatever Python objects a format gave."""

    def __init__(self, values: Any) -> None:
        self.values = values
        """An array here, and a Series in `SeriesCells`."""
        self._matches: dict[str, Bools] = {}

    @staticmethod
    def of(values: Iterable[object]) -> "Cells":
        return Cells(np.fromiter(values, dtype=object))

    @staticmethod
    def constant(text: str, length: int) -> "Cells":
        return Cells(np.broadcast_to(np.array(text, dtype=object), length))

    @staticmethod
    def joined(parts: Sequence["Cells"]) -> "Cells":
        return parts[0] if len(parts) == 1 else Cells.of(cell for part in parts for cell in part.text)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_typed(self) -> bool:
        """Whether it is an array of numbers, not text."""
        return isinstance(self.values, np.ndarray) and self.values.dtype.kind in "biuf"

    @property
    def _are_integers(self) -> bool:
        return self.is_typed and self.values.dtype.kind in "iu"

    def take(self, rows: Rows) -> Self:
        return self if isinstance(rows, slice) and rows == slice(None) else type(self)(self.values[rows])

    def at(self, row: int) -> str:
        return self.take(slice(row, row + 1)).text[0]

    @cached_property
    def text(self) -> list[str]:
        """Each cell without the spaces around it. An empty cell is "", and the number 3.0 is "3"."""
        cells = self._strings()
        if "".join(cells).isascii():
            return cells
        return list(map(_normal, cells))

    @cached_property
    def floats(self) -> Floats:
        """NaN wherever a cell is not a plain number."""
        try:
            return np.asarray(self.values, dtype=np.float64)
        except (TypeError, ValueError, OverflowError):
            return np.fromiter(map(_float, self.values), np.float64, len(self))

    @cached_property
    def coded(self) -> tuple[Ints, list[str]]:
        """Each row's place among the distinct texts, and those texts in the order met."""
        if self._are_integers:
            codes, firsts = in_order_met(self.values)
            return codes, self.take(firsts).text
        places = positions(self._texts)
        return np.fromiter(map(places.__getitem__, self.text), np.intp, len(self)), list(places)

    @cached_property
    def distinct(self) -> int:
        return len(self._texts)

    @cached_property
    def _texts(self) -> dict[str, None]:
        return dict.fromkeys(self.text)

    def written_as(self, pattern: str) -> Bools:
        """Where a cell is text that matches as a whole, in any letter case. Not to be written to."""
        if pattern not in self._matches:
            self._matches[pattern] = self._match(pattern)
        return self._matches[pattern]

    def contains(self, mark: str) -> bool:
        """Whether some text has this mark, which is far quicker to learn than where a pattern matches."""
        return self._has_text and mark in "".join(self.text)

    @cached_property
    def _has_text(self) -> bool:
        """JSON's numbers are no text, and writing them out would take long."""
        return self.values.dtype == object and any(map(isinstance, self.values, repeat(str)))

    def _match(self, pattern: str) -> Bools:
        if not self._has_text:
            return np.zeros(len(self), np.bool_)
        found = set(filter(re.compile(pattern, re.IGNORECASE).fullmatch, self._texts))
        if not found:
            return np.zeros(len(self), np.bool_)
        pairs = zip(self.values, self.text, strict=True)
        return np.array([text in found and isinstance(cell, str) for cell, text in pairs])

    def blank(self) -> Bools:
        if self.is_typed:
            return np.asarray(self.values != self.values)
        if "" not in self.text:
            return np.zeros(len(self), np.bool_)
        return np.fromiter(map(not_, self.text), np.bool_, len(self))

    def replaced(self, old: str, new: str) -> "Cells":
        return Cells.of(cell.replace(old, new) for cell in self.text)

    def _strings(self) -> list[str]:
        cells = self.values.tolist()
        try:
            return list(map(str if self._are_integers else str.strip, cells))
        except TypeError:
            return list(map(as_text, cells))


class SeriesCells(Cells):
    """Cells in a polars Series of text, so that a large file is never read cell by cell."""

    values: "pl.Series"

    def take(self, rows: Rows) -> Self:
        if isinstance(rows, np.ndarray) and rows.dtype == np.bool_:
            rows = np.flatnonzero(rows)
        return super().take(rows)

    def at(self, row: int) -> str:
        return Cells.of([self.values[int(row)]]).at(0)

    @cached_property
    def floats(self) -> Floats:
        numbers = self.values.cast(float, strict=False)
        if numbers.null_count() > self.values.null_count():
            numbers = self.values.str.strip_chars().cast(float, strict=False)
        return np.asarray(numbers.to_numpy())

    @cached_property
    def coded(self) -> tuple[Ints, list[str]]:
        import polars as pl

        values = self.values.fill_null("")
        distinct = values.unique(maintain_order=True)
        places, texts = Cells.of(distinct.to_list()).coded
        return places.take(values.cast(pl.Enum(distinct)).to_physical().to_numpy()), texts

    @cached_property
    def distinct(self) -> int:
        if not len(self):
            return 0
        # Sorting 64-bit hashes is several times as fast as a table of the texts.
        hashes = np.sort(self._stripped.hash().to_numpy())
        return int(np.count_nonzero(np.diff(hashes))) + 1

    def contains(self, mark: str) -> bool:
        return self.values.str.contains(mark, literal=True).any()

    def _match(self, pattern: str) -> Bools:
        return np.asarray(self._stripped.str.contains(f"(?i)^(?:{pattern})$").to_numpy())

    def blank(self) -> Bools:
        return np.asarray((self._stripped == "").to_numpy())

    def replaced(self, old: str, new: str) -> Cells:
        return SeriesCells(self.values.str.replace_all(old, new, literal=True))

    @cached_property
    def _stripped(self) -> "pl.Series":
        return self.values.str.strip_chars().fill_null("")

    def _strings(self) -> list[str]:
        return self._stripped.to_list()


def numbered(columns: Sequence[Cells], length: int) -> Ints:
    """A number for each row, the same where all these columns are, from 0 in the order met."""
    numbers: Ints = columns[0].coded[0] if columns else np.zeros(length, np.intp)
    for cells in columns[1:]:
        codes, texts = cells.coded
        numbers = in_order_met(numbers * len(texts) + codes)[0]
    return numbers


def as_text(cell: object) -> str:
    if isinstance(cell, float):
        return "" if cell != cell else str(cell).removesuffix(".0")
    return "" if cell is None else str(cell).strip()


def _normal(text: str) -> str:
    """Text that looks the same compares as the same, and can be printed."""
    printable = text.encode(errors="replace").decode()
    return unicodedata.normalize("NFC", printable).replace("\N{NO-BREAK SPACE}", " ")


def _float(cell: SupportsFloat | str) -> float:
    try:
        return float(cell)
    except (TypeError, ValueError, OverflowError):
        return np.nan
