"""What all writers for readers share: a table's values as text, its marks, and its key."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import ceil
from numbers import Number
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Array
from betastar.views.document import APART, LEADERS_APART, Column, TableBlock

UNDEFINED = "–"
LEADERS = 3
NOISE = 1e-12
"""Values that are closer differ only in how their sums were rounded."""


def shown(table: TableBlock) -> list[Column]:
    return [column for column in table.columns if column.heading]


def with_daggers(table: TableBlock) -> TableBlock:
    """With a dagger on each method that could be first, as papers have it."""
    group, methods = table.column("could_be_first"), table.column("method")
    if group is None or methods is None:
        return table
    names = [f"{name}†" if could else name for name, could in zip(methods.values, group.values, strict=True)]
    marked = replace(methods, values=names, meaning=f"† {group.meaning}")
    return replace(table, columns=[marked if column is methods else column for column in table.columns])


def key_to(columns: Iterable[Column]) -> str:
    """A dagger means the same in every column, so it is explained once, with no heading."""
    meanings = (
        f"{column.meaning}." if column.meaning.startswith("†") else f"{column.heading}: {column.meaning}."
        for column in columns
        if column.meaning
    )
    return " ".join(dict.fromkeys(meanings))


class Cell(NamedTuple):
    value: str
    spread: str
    has_dagger: bool
    is_bold: bool

    @property
    def marks(self) -> str:
        """What follows the value."""
        return (f" ± {self.spread}" if self.spread else "") + ("†" if self.has_dagger else "")

    def __str__(self) -> str:
        return self.value + self.marks


def rows(table: TableBlock) -> Iterable[tuple[Cell, ...]]:
    return zip(*map(marked_cells, shown(table)), strict=True)


def cells(column: Column) -> list[str]:
    if column.spread is None and column.daggers is None:
        return _formatted(values_of(column), _style(column))
    return list(map(str, marked_cells(column)))


def marked_cells(column: Column) -> list[Cell]:
    style, size = _style(column), len(column.values)
    spreads = [] if column.spread is None else _formatted(column.spread[:size].tolist(), style, "")
    daggers = [] if column.daggers is None else column.daggers[:size].tolist()
    bold = [] if column.bold is None else column.bold[:size].tolist()
    values = _formatted(values_of(column), style)
    return list(map(Cell, values, spreads or [""] * size, daggers or [False] * size, bold or [False] * size))


def _style(column: Column) -> str:
    if column.style == APART:
        return f".{decimals_apart(column.values)}f"
    if column.style == LEADERS_APART:
        return f".{decimals_apart(column.values[:LEADERS])}f"
    return column.style


def _formatted(values: list[object], style: str, undefined: str = UNDEFINED) -> list[str]:
    def text(value: object) -> str:
        if value is None or value != value:
            return undefined
        return "∞" if value == np.inf else format(value, style)

    return list(map(text, values))


def panels(widths: Sequence[float], room: float) -> list[range]:
    """Columns in as few runs of about equal length as fit the room beside the first, which each repeats.

    >>> panels([2, 3, 3, 3, 3], room=11)
    [range(1, 3), range(3, 5)]
    """

    def fits(panel: range) -> bool:
        return widths[0] + sum(widths[at] for at in panel) <= room

    others = len(widths) - 1
    for most in range(min(others, int(room // max(min(widths), 1))), 1, -1):
        size = ceil(others / ceil(others / most))
        cut = [range(start, min(start + size, others + 1)) for start in range(1, others + 1, size)]
        if len(cut) > 1 and fits(joined := range(cut[-2].start, others + 1)):
            cut[-2:] = [joined]
        if all(map(fits, cut)):
            return cut
    return [range(at, at + 1) for at in range(1, others + 1)]


def is_grid(table: TableBlock) -> bool:
    """Whether its columns are alike, so that a wide one can be cut between any two."""
    return any(column.bold is not None for column in table.columns)


def values_of(column: Column) -> list[object]:
    return column.values.tolist() if isinstance(column.values, np.ndarray) else list(column.values)


def is_numeric(column: Column) -> bool:
    return bool(column.style) or any(isinstance(value, Number) for value in column.values[:20])


def decimals_apart(values: Sequence[object] | Array) -> int:
    numbers = np.asarray(values, dtype=float)
    ascending = np.sort(numbers[np.isfinite(numbers)])
    distinct = ascending[np.diff(ascending, prepend=-np.inf) > NOISE]
    for decimals in range(3, 17):
        near = (np.diff(distinct) < 1.1 * 10.0**-decimals).nonzero()[0]
        if all(f"{distinct[at]:.{decimals}f}" != f"{distinct[at + 1]:.{decimals}f}" for at in near):
            return decimals
    return 17


def typeset(words: str) -> str:
    """Our own words for a page or a paper. A terminal keeps the >= that JSON has."""
    return re.sub(r"(?<= )[<>]=(?=$| -?\d)", lambda sign: "≥" if sign[0] == ">=" else "≤", words)


def printable(text: str) -> str:
    """Control characters spelled out, so that a name cannot move the cursor or break a row."""
    if text.isprintable():
        return text
    spaced = re.sub(r"\s", " ", text)
    return "".join(mark if mark.isprintable() else ascii(mark)[1:-1] for mark in spaced)
