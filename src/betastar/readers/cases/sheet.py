"""One file or frame with a row for each case."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from betastar.errors import InputError
from betastar.readers.cases.columns import Column
from betastar.readers.cells import Cells
from betastar.readers.files import contents, describe, located, read_tables
from betastar.readers.table import Table, plain
from betastar.words import listed, quoted

SUMMARY = re.compile(r"(grand )?totals?|sum|mean|average|overall", re.IGNORECASE)
FOOT = 10


@dataclass(frozen=True, eq=False)
class Sheet:
    place: str
    table: Table
    notes: list[str]

    @classmethod
    def read(
        cls, source: Any, wanted: Callable[[str], object], cause: str, remedy: str, **options: Any
    ) -> Self:
        """The table whose header has a `wanted` heading, without the rows that are not cases."""

        def is_header(row: Sequence[str]) -> bool:
            return len(row) > 1 and any(row[1:]) and any(map(wanted, row))

        with located(place := describe(source)):
            tables = read_tables(source, is_header, **options)
            headed = [found for table in tables if (found := table.headed(is_header)) is not None]
            if not headed:
                raise InputError(f"{cause} {contents(tables)} {remedy}")
            if len(headed) > 1:
                titles = listed(table.title or "untitled" for table in headed)
                raise InputError(f"It holds several tables of cases: {titles}. Keep one, or give --sheet.")
        table = headed[0]
        spare, notes = _spare_rows(table), []
        if len(spare) == len(table):
            raise InputError(f"{place}: It has a header but no rows. Add one row a case.")
        if said := [next(filter(None, row)) for row in table.take(spare).rows() if any(row)]:
            notes.append(f"{Path(place).name}: Left out the rows that are not cases: {listed(said)}.")
        if len(spare):
            table = table.take(np.delete(np.arange(len(table)), spare))
        return cls(place, table, notes)

    @cached_property
    def columns(self) -> list[Column]:
        return [
            Column(heading, cells, f"{self.place}, column {quoted(heading)}", self.table.numbers, unit="row")
            for heading, cells in zip(self.table.header, self.table.columns, strict=True)
        ]

    def __getitem__(self, heading: str) -> Column:
        with located(self.place):
            return self.columns[self.table.index(heading)]

    def __contains__(self, heading: str) -> bool:
        return bool(self.table.find(heading))


def _spare_rows(table: Table) -> Any:
    """Empty rows, the header where it comes again, and totals or remarks at the foot."""
    if not len(table):
        return np.arange(0)
    last = max(index for index, heading in enumerate(table.header) if heading)
    suspects = np.flatnonzero(_blank_or(table.columns[last], table.header[last]))
    for heading, cells in zip(table.header, table.columns, strict=True):
        suspects = suspects[_blank_or(cells.take(suspects), heading)]
    foot = np.arange(len(table))[-FOOT:]
    return np.union1d(suspects, foot[len(foot) - _footer(table.take(foot).rows()) :])


def _blank_or(cells: Cells, heading: str) -> Any:
    if isinstance(cells.values, np.ndarray) and cells.values.dtype.kind in "biuf":
        return np.isnan(cells.values)
    return cells.written_as(f"|{re.sub(r'[^A-Za-z0-9]', '.', heading)}") | cells.blank()


def _footer(rows: list[tuple[str, ...]]) -> int:
    """How many of the last rows are not cases."""
    firsts = [row[0] for row in rows]
    for count, (first, *rest) in enumerate(reversed(rows)):
        is_remark = not any(rest) and (not first or " " in first or first.startswith(("#", "```")))
        is_alone = not plain(first) or firsts.count(first) == 1
        if not ((is_remark or SUMMARY.fullmatch(first.strip("*: "))) and is_alone):
            return count
    return len(rows)
