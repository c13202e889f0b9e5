"""The results tables of several files, each with a note of where it is from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from betastar.errors import InputError
from betastar.readers.files import contents, describe, is_path, located, read_tables
from betastar.readers.headings import measure, names_results
from betastar.readers.results.entries import Origin, Request
from betastar.readers.results.notes import Notes, shown
from betastar.readers.results.shapes import straightened
from betastar.readers.table import HEADER_DEPTH, Table, phrase


def listed_sources(source: Any) -> list[Any]:
    """A list of paths or frames is several sources. A list of records or rows is one."""
    if isinstance(source, Iterator):
        source = list(source)
    if not isinstance(source, list | tuple) or (source and isinstance(source[0], Mapping | list | tuple)):
        return [source]
    if not source:
        raise InputError("No table was given. Give at least one file.")
    return list({describe(own) if is_path(own) else id(own): own for own in source}.values())


def describe_all(sources: Sequence[Any]) -> str:
    places = list(map(describe, sources))
    return phrase(places if len(places) < 3 else [places[0], f"{len(places) - 1:,} other files"])


def labels(sources: Sequence[Any]) -> list[str]:
    """The stem of each file, or else its folder's name, or else as much of its path as sets it apart."""
    paths = [
        Path(own if is_path(own) else f"table {number}").absolute() for number, own in enumerate(sources, 1)
    ]
    for part in (
        lambda path: path.stem,
        lambda path: path.parent.name,
        lambda path: f"{path.parent.name}/{path.name}",
    ):
        if len(set(names := list(map(part, paths)))) == len(paths):
            return names
    return list(map(describe, sources))


def gather(
    sources: Sequence[Any], request: Request, notes: Notes, *, encoding: str, sheet: str | None
) -> Iterator[tuple[str, Table, Origin]]:
    """Each table with its place, and with columns that say which file and which table it is."""
    is_header = partial(names_results, chosen=request.columns)
    for source, label in zip(sources, labels(sources), strict=True):
        place = describe(source)
        with located(place):
            raw = read_tables(source, is_header, encoding=encoding, sheet=sheet)
            pieces = [straightened(table, is_header) for table in raw]
            tables = [table for own in pieces for table in own if len(table)]
            if not tables:
                raise (
                    InputError("It has a header but no rows. Add one row a method.")
                    if any(pieces)
                    else _unread(raw)
                )
        unread = [
            table.title or "untitled"
            for table, own in zip(raw, pieces, strict=True)
            if not own and len(table)
        ]
        notes.add("Found no results in the other tables: {}.", unread)
        # A header that only comes again, as when files are joined end to end, starts nothing new.
        apart = len(raw) > 1 or len({(table.title, *table.header) for table in tables}) > 1
        for table, title in zip(tables, _titles(tables), strict=True):
            keys = []
            if len(tables) > 1 or request.mentions(table.kind):
                heading = table.free_heading(table.kind)
                table, keys = table.with_constant(heading, title), [heading] * apart
            if len(sources) > 1 or request.mentions("file"):
                table = table.with_constant(table.free_heading("file"), label)
            where = f"{place}, {table.kind} {title}" if len(tables) > 1 else place
            yield where, table, Origin(label, len(sources) == 1 or request.mentions("file"), keys)


def _titles(tables: Sequence[Table]) -> list[str]:
    titles = [table.title for table in tables]
    return [
        title if title and titles.count(title) == 1 else f"{title} {number}".strip()
        for number, title in enumerate(titles, 1)
    ]


def _unread(tables: list[Table]) -> InputError:
    cells = [
        cell for table in tables for row in [table.header, *table.rows(slice(HEADER_DEPTH))] for cell in row
    ]
    if not any(cells):
        return InputError("It holds no table. Give one with a header and one row a method.")
    if any(re.fullmatch(r"[\d.,%]+( ?/ ?[\d.,%]+)+", cell) and "." in cell for cell in cells):
        return InputError(
            'Its cells pack several values, and no heading says which. Head each such column like "NER P/R/F1".'
        )
    found = dict.fromkeys(shown(own.role) for cell in cells if (own := measure(cell)))
    only = f", but has only {phrase(list(found))}" if found else ""
    return InputError(
        f"It needs columns of TP, FP and FN, or of precision and recall{only}. {contents(tables)} "
        "Name them with --column, as in --column precision=NAME --column recall=NAME."
    )
