"""A table of cells: what every format gives, and what every rule reads."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import chain
from operator import itemgetter, methodcaller
from typing import Literal, Self, TypeVar, get_args

import numpy as np

from betastar.core.arrays import Ints
from betastar.errors import InputError
from betastar.readers.cells import Cells, Rows, as_text
from betastar.spelling import option
from betastar.words import listed, quoted

IsHeader = Callable[[Sequence[str]], bool]
"""Says whether a row of text is the header that the caller is looking for."""

Key = TypeVar("Key", bound=Hashable)

HEADER_DEPTH = 100
"""How many rows may stand above a header."""
COLUMN_LIMIT = 20_000
CELL_LIMIT = 200_000_000
CUT_OFF = "It ends in the middle of a table, so it seems to be cut off. Save or copy it again."


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of one length. The header is empty as long as it is still among the rows."""

    header: Sequence[str]
    columns: Sequence[Cells]
    numbers: Ints
    """Each row's number in its file, from 1."""
    title: str = ""
    kind: str = "table"
    """What its file calls it: a table or a sheet."""
    form: Literal["grid", "records", "object", "blocks"] = "grid"
    """A grid was laid out for the eye. Records key each value. An object is JSON that is itself one record,
    and blocks are records of several lines."""
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The parts of each heading that stood on several levels, from the top."""

    @classmethod
    def of_columns(cls, header: Sequence[str], columns: Sequence[Cells]) -> Self:
        return cls(header, columns, np.arange(1, len(columns[0]) + 1 if columns else 1))

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[object]], header: Sequence[str] = ()) -> Self:
        """Short rows are filled with empty cells."""
        widths = set(map(len, rows))
        width = max([len(header), *widths])
        check_size(len(rows), width)
        if widths - {width}:
            rows = [row if len(row) == width else [*row, *[""] * (width - len(row))] for row in rows]
        grid = np.fromiter(chain.from_iterable(rows), object, len(rows) * width)
        headings = [*header, *[""] * (width - len(header))] if header else []
        return cls.of_columns(headings, [Cells(grid[start::width]) for start in range(width)])

    @classmethod
    def of_records(cls, records: Sequence[Mapping[Key, object]]) -> Self:
        keys = list(dict.fromkeys(chain.from_iterable(records)))
        check_size(len(records), len(keys))
        cells, given = len(records) * len(keys), sum(map(len, records))
        if cells > max(10**6, 100 * given):
            raise InputError(f"Its records have {len(keys):,} keys and share few. Give all the same keys.")
        getter = itemgetter if given == cells else partial(methodcaller, "get")  # The first is twice as fast.
        columns = [Cells.of(map(getter(key), records)) for key in keys]
        return replace(cls.of_columns(list(map(as_text, keys)), columns), form="records")

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, heading: str) -> Cells:
        return self.columns[self.index(heading)]

    def rows(self, rows: Rows = slice(None)) -> list[tuple[str, ...]]:
        return list(zip(*(column.take(rows).text for column in self.columns), strict=True))

    def take(self, rows: Rows) -> Self:
        return replace(
            self, columns=[column.take(rows) for column in self.columns], numbers=self.numbers[rows]
        )

    def select(self, indices: Sequence[int]) -> Self:
        return replace(
            self, header=[self.header[at] for at in indices], columns=[self.columns[at] for at in indices]
        )

    def with_column(self, heading: str, cells: Cells) -> Self:
        return replace(self, header=[*self.header, heading], columns=[*self.columns, cells])

    def with_constant(self, heading: str, text: str) -> Self:
        return self.with_column(heading, Cells.constant(text, len(self)))

    def filled_down(self, index: int) -> Cells:
        """A column in which each blank has the label above it, if this is a grid that labels blocks so.

        It does not if it starts with a blank, or writes a label twice in a row.
        """
        cells = self.columns[index]
        if self.form != "grid" or not len(self) or not cells.at(0):
            return cells
        blank = cells.blank()
        if not blank.any():
            return cells
        codes, written = cells.coded[0], ~blank
        if (written[1:] & (codes[1:] == codes[:-1])).any():
            return cells
        return cells.take(np.maximum.accumulate(np.where(written, np.arange(len(self)), 0)))

    def free_heading(self, heading: str) -> str:
        """For a column that is added, where the table may have one of that name."""
        return self.free_heading(f"source {heading}") if self.find(heading) else heading

    def find(self, heading: str) -> list[int]:
        """The columns so headed: exactly if any is, and else in any case, spacing or punctuation."""
        exact = [index for index, text in enumerate(self.header) if text == heading]
        key = plain(heading)
        return exact or [index for index, text in enumerate(self.header) if key and plain(text) == key]

    def index(self, heading: str) -> int:
        found = self.find(heading)
        if len(found) > 1:
            raise InputError(f'{len(found)} columns are headed "{heading}". Rename all but one.')
        if not found:
            known = listed(filter(None, self.header), most=30)
            raise InputError(f'There is no column "{heading}". Choose among {known}.')
        return found[0]


def header_option(value: int | str | None) -> int | Literal["none"] | None:
    """The number of the row that the user named as the header, which a shell gives as text."""
    if value is None:
        return None
    if str(value).casefold() == "none":
        return "none"
    if not re.fullmatch(r"[1-9][0-9]{0,8}", str(value)):
        raise InputError(f"{option('header')} is {quoted(str(value))}. Give a row's number, from 1, or none.")
    return int(value)


def check_choice(keyword: str, given: str | None, literal: object) -> None:
    choices = get_args(literal)
    if given is not None and given not in choices:
        raise InputError(f"{option(keyword)} is {quoted(str(given))}. Choose {' or '.join(choices)}.")


def check_size(height: int, width: int) -> None:
    if width > COLUMN_LIMIT or height * width > CELL_LIMIT:
        raise InputError(
            f"It has {height:,} rows of {width:,} columns, and the limits are {COLUMN_LIMIT:,} columns "
            f"and {CELL_LIMIT:,} cells. Keep only the rows and columns that are needed."
        )


@lru_cache(COLUMN_LIMIT)
def plain(heading: str) -> str:
    """A heading without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading).casefold())
