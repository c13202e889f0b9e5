"""The named results that the rows of one table give."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from betastar.core.arrays import Bools, Floats
from betastar.readers.cells import Cells, numbered
from betastar.readers.results.naming import name_column, summary_rows, unguarded
from betastar.readers.results.notes import Notes
from betastar.readers.results.roles import Roles, main_sets, result_columns
from betastar.readers.results.selection import Selection
from betastar.readers.results.values import Values
from betastar.readers.table import Table, plain

PAIR = "pair"


@dataclass(frozen=True)
class Request:
    """What the user asked for."""

    columns: Mapping[str, str]
    where: Selection
    by: Sequence[str]
    summed: bool
    scores: Sequence[str]

    def mentions(self, heading: str) -> bool:
        return plain(heading) in map(plain, [*self.by, *self.where.columns, *self.columns.values()])


@dataclass(frozen=True, eq=False)
class Entries:
    """Rows that hold results, and the table that is left of those rows."""

    table: Table
    names: Cells
    results: dict[str, Floats]
    scores: dict[str, Floats]
    keys: dict[str, Cells]
    """The columns that set groups apart."""


@dataclass(frozen=True)
class Origin:
    """Where a table is from, and what it says of the methods in it."""

    label: str
    """The name of a method that the table does not name."""
    lone: bool
    """Whether other columns may stand in for a column of names."""
    keys: Sequence[str] = ()
    """The columns that set it apart from the other tables of its file."""


def read_entries(table: Table, origin: Origin, request: Request, notes: Notes) -> Iterator[Entries]:
    """One lot for each set of results in the table."""
    pair = table.free_heading(PAIR)
    if not request.where.rows(table, later=pair).any():
        return
    sets = result_columns(table, request.columns)
    if not request.mentions(pair):
        sets = main_sets(sets, notes)
    for label, roles in sets.items():
        own, keys = table, origin.keys
        if len(sets) > 1 or request.mentions(pair) or (label and origin.keys):
            own, keys = table.with_constant(pair, label or "plain"), [*keys, pair]
        chosen = request.where.rows(own)
        if chosen.any():
            yield from _read(own, roles, chosen, replace(origin, keys=keys), request, notes)


def _read(
    table: Table, roles: Roles, chosen: Bools, origin: Origin, request: Request, notes: Notes
) -> Iterator[Entries]:
    values = Values(table, roles, counts="tp" in roles)
    scores = Values(table, {heading: table.index(heading) for heading in request.scores})
    filled = chosen & ~values.empty()
    fixed = table.index(request.columns["method"]) if "method" in request.columns else None
    by = [table.index(heading) for heading in request.by]
    keys = {
        table.header[index]: table.columns[index]
        for index in [*by, *map(table.index, origin.keys)]
        if index != fixed
    }
    keys = {heading: cells.filled_down() for heading, cells in keys.items()}
    groups = numbered([cells.take(filled) for cells in keys.values()], int(filled.sum()))
    column, headed = fixed, True
    if column is None:
        taken = [*roles.values(), *map(table.index, keys)]
        column, headed = name_column(table.take(filled), taken, groups)
    names, unnamed = _names(table, column if headed or origin.lone else None, origin, filled, bool(by), notes)
    labels = [*by, *([] if column is None else [column])]
    summaries = filled & summary_rows(table, labels, unnamed, request.summed)
    kept = filled & ~summaries

    def place(row: int) -> str:
        return ", ".join(filter(None, [names.at(row), *(table.columns[index].at(row) for index in by)]))

    failed = np.flatnonzero(chosen & ~filled)
    worded = [any(map(plain, row)) for row in table.rows(failed)]
    notes.add("Left out {rows} with no results: {}.", names.take(failed[worded]).text if any(worded) else ())
    notes.add("Left out {rows} of totals or averages: {}.", names.take(summaries).text)
    notes.add("Rows with no name are called {}.", names.take(kept & unnamed).text)
    if not kept.any():
        return
    for role, index in roles.items():
        notes.read(role, table.header[index])
    results = values.as_results(kept, place, notes)
    rows = slice(None) if kept.all() else kept
    yield Entries(
        table.take(rows),
        names if kept.all() else names.take(kept),
        {role: own[rows] for role, own in results.items()},
        {heading: own[rows] for heading, own in scores.as_scores(kept, place).items()},
        {heading: cells.take(rows) for heading, cells in keys.items()},
    )


def _names(
    table: Table, column: int | None, origin: Origin, filled: Bools, grouped: bool, notes: Notes
) -> tuple[Cells, Bools]:
    """Each row's name, and which rows had to be named by their number."""
    if column is not None:
        if filled.any():
            notes.read("names", table.header[column] or f"column {column + 1}")
        names = unguarded(table.columns[column])
        names = names.filled_down() if grouped else names
    elif not origin.lone or filled.sum() == 1:
        notes.add("Methods are named after where they were found: {}.", [origin.label])
        names = Cells.constant(origin.label, len(table))
    else:
        names = Cells.constant("", len(table))
    unnamed = names.blank()
    if unnamed.any():
        pairs = zip(names.text, table.numbers.tolist(), strict=True)
        names = Cells.of(name or f"row {number}" for name, number in pairs)
    return names, unnamed
