"""The named results that the rows of one table give."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import NamedTuple

from betastar.core.arrays import Bools, Floats
from betastar.model.groups import Key
from betastar.readers.cells import Cells, numbered
from betastar.readers.files import located
from betastar.readers.results.naming import (
    Origin,
    may_label,
    name_column,
    name_rows,
    summary_rows,
    with_joined_name,
)
from betastar.readers.results.notes import Notes
from betastar.readers.results.roles import Roles, main_sets, result_columns
from betastar.readers.results.selection import Selection
from betastar.readers.results.values import Values
from betastar.readers.table import Table, plain


@dataclass(frozen=True)
class Request:
    """What the user asked for."""

    columns: Mapping[str, str]
    where: Selection
    by: Sequence[str]
    summed: bool
    scores: Sequence[str]

    def mentions(self, heading: str) -> bool:
        method = (
            [self.columns["method"], *self.columns["method"].split("+")] if "method" in self.columns else []
        )
        asked = [*self.by, *self.where.columns, *self.scores, *method]
        return plain(heading) in map(plain, asked)


class Located(NamedTuple):
    place: str
    table: Table
    origin: Origin


@dataclass(frozen=True, eq=False)
class Entries:
    """The rows of a table that hold a method's results."""

    table: Table
    names: Cells
    results: dict[str, Floats]
    scores: dict[str, Floats]
    keys: dict[str, Cells]
    """The columns that set groups apart."""
    failed: list[Key]
    """The group of each method that has no results."""
    named_by: str
    guessed: bool
    """Whether the names are from a column that is not headed like one."""


def read_all(tables: Sequence[Located], request: Request, notes: Notes) -> tuple[list[Entries], Notes]:
    """The entries of all tables, and the notes with what reading them adds."""
    entries: list[Entries] = []
    added = deepcopy(notes)
    files: dict[str, str] = {}
    for place, table, origin in tables:
        with located(place):
            found = list(_read_sets(table, origin, request, added))
        entries += found
        guesses = (name for own in found if own.guessed and origin.among_files for name in own.names.text)
        # What comes back in file after file is no method, but a class or a data set.
        if any(files.setdefault(name, origin.label) != origin.label for name in guesses):
            again = [own._replace(origin=replace(own.origin, per_method=True)) for own in tables]
            return read_all(again, request, notes)
    return entries, added


def _read_sets(table: Table, origin: Origin, request: Request, notes: Notes) -> Iterator[Entries]:
    """One lot for each set of results in the table."""
    pair = table.free_heading("pair")
    if not request.where.rows(table, notes, later=pair).any():
        return
    sets = result_columns(table, request.columns)
    if not request.mentions(pair):
        sets = main_sets(sets, notes)
    # Each of many sets is read with only the columns that bear on it.
    shared = [
        index
        for index, heading in enumerate(table.header)
        if len(sets) == 1
        or request.mentions(heading)
        or index >= origin.width
        or may_label(heading, table.columns[index])
    ]
    for label, roles in sets.items():
        indices = sorted({*shared, *roles.values()})
        own, keys = table.select(indices), origin.keys
        width = len(indices) - (len(table.header) - origin.width)
        if len(sets) > 1 or request.mentions(pair) or (label and origin.shares_file):
            own, keys = own.with_constant(pair, label or "plain"), [*keys, pair]
        chosen = request.where.rows(own, notes)
        if chosen.any():
            own = with_joined_name(own, request.columns.get("method", ""))
            places = {role: indices.index(index) for role, index in roles.items()}
            yield _read(own, places, chosen, replace(origin, keys=keys, width=width), request, notes)


def _read(
    table: Table, roles: Roles, chosen: Bools, origin: Origin, request: Request, notes: Notes
) -> Entries:
    values = Values(table, roles)
    filled = chosen & ~values.empty()
    by = [table.index(heading) for heading in request.by]
    method = request.columns.get("method")
    naming = [] if method is None else [*map(plain, method.split("+"))]
    apart = [*by, *(table.index(heading) for heading in origin.keys if plain(heading) not in naming)]
    keys = {table.header[at]: table.columns[at].filled_down() for at in apart}
    if method is None:
        rows = _selector(filled if filled.any() else chosen)
        sample = table.take(rows)
        groups = numbered([cells.take(rows) for cells in keys.values()], len(sample))
        column, guessed = name_column(sample, [*roles.values(), *apart], groups, origin)
    else:
        column, guessed = table.index(method), False
    names, unnamed = name_rows(table, column, origin, filled, bool(by), notes)
    summaries = filled & summary_rows(table, by, column, names, unnamed, request.summed)
    summaries |= values.footer(filled & ~summaries, unnamed)
    kept, failed = filled & ~summaries, chosen & ~filled
    failed[failed] = [any(map(plain, row[: origin.width])) for row in table.rows(failed)]
    for at in apart:
        notes.filled_down(table.columns[at], table.header[at], kept)
    notes.add("Left out {rows} with no results: {}.", names.take(failed).text)
    notes.add("Left out {rows} of totals or averages: {}.", names.take(summaries).text)
    notes.add("Rows with no name are called {}.", names.take(kept & unnamed).text)

    def place(row: int) -> str:
        return ", ".join(filter(None, [names.at(row), *(table.columns[index].at(row) for index in by)]))

    results = values.as_results(kept, place, notes)
    scores = Values(table, {heading: table.index(heading) for heading in request.scores})
    # A remark under the table is no method, so it starts no group.
    failed[failed] = [len({*row[: origin.width]} - {""}) > 1 for row in table.rows(failed)]
    vacant = zip(*(cells.take(failed).text for cells in keys.values()), strict=True)
    rows = _selector(kept)
    return Entries(
        table.take(rows),
        names.take(rows),
        {role: own[rows] for role, own in results.items()},
        {heading: own[rows] for heading, own in scores.as_scores(kept, place).items()},
        {heading: cells.take(rows) for heading, cells in keys.items()},
        [dict(zip(keys, own, strict=True)) for own in vacant],
        "" if column is None else table.header[column],
        guessed,
    )


def _selector(rows: Bools) -> Bools | slice:
    """Taking all rows as a slice copies nothing."""
    return slice(None) if rows.all() else rows
