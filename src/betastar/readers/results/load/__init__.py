"""The first step: the results tables of several files, each under one header, and where it is from.

`layout` and `pivot` straighten what was laid out for the eye, `nested` parts JSON that holds two tables,
and `tools` knows the files of some programs.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile

from betastar.errors import InputError
from betastar.progress import tracked
from betastar.readers.files import read_tables
from betastar.readers.paths import located, place_of, short_names
from betastar.readers.results.columns import has_results, lacking_columns, names_results
from betastar.readers.results.load import nested, tools
from betastar.readers.results.load.layout import straightened
from betastar.readers.results.load.tools import Tool
from betastar.readers.results.notes import Note, Notes
from betastar.readers.results.options import TableOptions
from betastar.readers.summaries import statistic
from betastar.readers.table import IsHeader, Table
from betastar.words import quoted


@dataclass(frozen=True)
class Loaded:
    table: Table
    """Its own columns, each under a heading of its own, and then the two that say where it is from."""
    tool: Tool | None
    place: str
    number: int
    """Its place among all tables."""
    file: int
    among_files: bool
    among_tables: bool
    stands_apart: bool
    """Whether a title, a sheet or markup sets it apart from those others of its file."""
    among_reports: bool = False

    @property
    def headings(self) -> Sequence[str]:
        return self.table.header[:-2]

    @property
    def title_column(self) -> str:
        return self.table.header[-2]

    @property
    def file_column(self) -> str:
        return self.table.header[-1]


def load(files: Sequence[object], options: TableOptions, notes: Notes) -> list[Loaded]:
    found: list[Loaded] = []
    names = short_names(files)
    for file, source in enumerate(tracked(files, "Reading")):
        place = place_of(source)
        with located(place):
            tables, are_apart = _tables_of(source, options, notes)
        for table, title in zip(tables, _titles(tables), strict=True):
            within = f"{place}, {table.kind} {quoted(title)}" if len(tables) > 1 else place
            table = _with_distinct_headings(_only_means(table, options, notes))
            table, tool = tools.recognised(table, options, notes)
            table = table.with_constant(table.free_heading(table.kind), title)
            table = table.with_constant(table.free_heading("file"), names[file])
            loaded = Loaded(
                table,
                tool,
                within,
                number=len(found),
                file=file,
                among_files=len(files) > 1,
                among_tables=len(tables) > 1,
                stands_apart=are_apart,
            )
            found.append(loaded)
    if sum(loaded.tool is Tool.REPORT for loaded in found) > 1:
        return [replace(loaded, among_reports=loaded.tool is Tool.REPORT) for loaded in found]
    return found


def _tables_of(source: object, options: TableOptions, notes: Notes) -> tuple[list[Table], bool]:
    """Those with results, and whether they stand apart. A header that only comes again starts nothing new."""
    is_header = partial(names_results, options=options)
    grids = read_tables(
        source,
        (lambda row: False) if options.header == "none" else is_header,
        encoding=options.encoding,
        sheet=options.sheet,
        tabulate=partial(_of_json, options=options, notes=notes),
    )
    tables, unread = [], []
    has_header = False
    for grid in grids:
        pieces = [piece for piece in straightened(grid, options, is_header) if has_results(piece, options)]
        has_header = has_header or bool(pieces)
        tables += [piece for piece in pieces if len(piece)]
        unread += [piece.title for piece in pieces if piece.title and not len(piece)]
        if len(grid) and not pieces:
            unread.append(grid.title or "untitled")
    if not has_header:
        raise lacking_columns(grids, options)
    if not tables:
        raise InputError("It has a header but no rows. Add one row a method.")
    notes.add(Note.OTHER_TABLES, unread)
    if len(tables) == 1 or (tables[-1].title == nested.NESTED and tables[-1].form != "grid"):
        return tables, False
    return tables, len(grids) > 1 or len({table.title for table in tables}) > 1


def _of_json(value: object, is_header: IsHeader, options: TableOptions, notes: Notes) -> list[Table]:
    known = tools.tabulate(value, notes)
    return nested.tabulate(value, is_header, options, notes) if known is None else [known]


def _only_means(table: Table, options: TableOptions, notes: Notes) -> Table:
    """JSON keys that are all statistics, a mean and a spread among them, are a level of the header."""
    for at, heading in enumerate(table.header):
        if table.form != "records" or heading not in ("key", "subkey") or options.mentions(heading):
            continue
        codes, keys = table.columns[at].coded
        kinds = list(takewhile(bool, map(statistic, keys)))
        if len(kinds) == len(keys) and "spread" in kinds and kinds.count("mean") == 1:
            notes.add(Note.OTHER_COLUMNS, (key for key in keys if statistic(key) != "mean"))
            others = [index for index in range(len(table.header)) if index != at]
            return table.take(codes == kinds.index("mean")).select(others)
    return table


def _with_distinct_headings(table: Table) -> Table:
    """A column with no heading, or with that of an earlier one, goes by its number."""
    header: dict[str, None] = {}
    levels = dict(table.levels)
    for number, heading in enumerate(table.header, 1):
        name = heading
        if not heading or heading in header or re.fullmatch(r"column \d+", heading):
            name = f"column {number}"
            levels[name] = table.levels.get(heading, [heading])
        header[name] = None
    return replace(table, header=list(header), levels=levels)


def _titles(tables: Sequence[Table]) -> Iterator[str]:
    times = Counter(table.title for table in tables)
    for number, table in enumerate(tables, 1):
        yield table.title if table.title and times[table.title] == 1 else f"{table.title} {number}".strip()
