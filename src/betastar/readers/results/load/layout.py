"""From a grid as it was laid out to tables with one header and one row a result."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import compress, pairwise, takewhile

import numpy as np

from betastar.errors import InputError
from betastar.readers.cells import Cells
from betastar.readers.headings import COUNTS, beta_of, name_rank, packed, quantity_in, quantity_of
from betastar.readers.numbers import digits_of
from betastar.readers.results.load.pivot import pivoted
from betastar.readers.results.options import TableOptions
from betastar.readers.table import HEADER_DEPTH, IsHeader, Table
from betastar.spelling import option

Row = Sequence[str]
UPPER_LEVELS = 3
RESULT = re.compile(r"[^a-zA-Z]*(\.\d|\d ?/ ?\d)[^a-zA-Z]*")


def straightened(table: Table, options: TableOptions, is_header: IsHeader) -> list[Table]:
    """Nothing, if the table holds no results."""
    if table.header and options.header is None and is_header(table.header):
        return [_unpacked(table)]
    grid = _with_header_as_row(table)
    if options.header == "none":
        return [replace(grid, header=[""] * len(grid.columns))]
    if options.header is None:
        starts = _header_rows(grid, is_header)
    else:
        starts = np.flatnonzero(grid.numbers == options.header).tolist()
        if not starts and not grid.title:
            raise InputError(f"It has no row {options.header}. Give {option('header')} one that it has.")
    if starts and is_header(grid.rows(np.array(starts))[0]):
        pieces = list(_stacked(grid, starts, is_header))
    else:
        turned = pivoted(grid, next(iter(starts), None), options, is_header)
        pieces = [turned] if turned else []
    return [_sectioned(_unpacked(_with_index_name(piece))) for piece in pieces]


def _with_header_as_row(table: Table) -> Table:
    if not table.header:
        return table
    columns = [
        Cells.of([heading, *column.text]) for heading, column in zip(table.header, table.columns, strict=True)
    ]
    first = table.numbers[0] - 1 if len(table) else 0
    return replace(table, header=(), columns=columns, numbers=np.append(first, table.numbers))


def _header_rows(grid: Table, is_header: IsHeader) -> list[int]:
    """The rows that name the results and hold none. Of two in a row, the upper is a level of the lower."""
    top = grid.rows(slice(HEADER_DEPTH))
    first = next((at for at, row in enumerate(top) if is_header(row) and not _has_result(row)), None)
    if first is None:
        return []
    # Only a row with no number may be another header. Columns of results rule out the most, so they go first.
    header = top[first]
    wordy = np.arange(first + 1, len(grid))
    for at in sorted(range(len(header)), key=lambda at: not quantity_of(header[at])):
        wordy = wordy[np.isnan(grid.columns[at].take(wordy).floats)]
        wordy = wordy[~grid.columns[at].take(wordy).written_as(r"\W*\d[^a-z]*")]
    starts = [first, *compress(wordy.tolist(), map(is_header, grid.rows(wordy)))]
    return [start for start, following in pairwise([*starts, -1]) if following != start + 1]


def _has_result(row: Row) -> bool:
    return any(map(RESULT.fullmatch, row))


def _stacked(grid: Table, starts: Sequence[int], is_header: IsHeader) -> Iterator[Table]:
    aboves = [_above(grid, start, after) for after, start in pairwise([-1, *starts])]
    stops = [start - len(above) for start, above in zip(starts, aboves, strict=True)][1:]
    for start, stop, above in zip(starts, [*stops, len(grid)], aboves, strict=True):
        header, *below = grid.rows(slice(start, min(start + UPPER_LEVELS, stop)))
        rows = _with_lower(header, below)
        body = grid.take(slice(start + len(rows), stop))
        for columns in _side_by_side(header, is_header):
            upper = [row[columns] for row in above if any(row[columns])]
            title = grid.title
            is_alone = len(starts) == 1 and columns == slice(None)
            # Over a table that stands alone, a row of several labels is a level of its header, and no title.
            if upper and (not is_alone or (not title and any(map(_is_lone, upper)))):
                title = ", ".join(filter(None, [title, _title_in(upper)]))
            levels = _with_upper(upper[-UPPER_LEVELS:], [row[columns] for row in rows])
            headings = list(map(_heading, levels))
            named = dict(zip(headings, levels, strict=True))
            yield replace(body, header=headings, columns=body.columns[columns], title=title, levels=named)


def _title_in(upper: Sequence[Row]) -> str:
    """The nearest lone cell, or else the first cell of the nearest row."""
    nearest = (list(filter(_is_lone, upper)) or upper)[-1]
    return next(filter(None, nearest))


def _is_lone(row: Row) -> bool:
    """Whether it holds one text, which may span several cells."""
    return len({*row} - {""}) == 1


def _above(grid: Table, start: int, after: int) -> list[Row]:
    """The rows of titles and upper headings that lead up to a header, from the results of the one before."""
    rows: list[Row] = list(grid.rows(slice(max(after + 1, start - 2 * UPPER_LEVELS), start)))
    results = [index for index, row in enumerate(rows) if sum(bool(digits_of(cell)) for cell in row) > 1]
    return rows[results[-1] + 1 :] if results and after >= 0 else rows


def _side_by_side(header: Row, is_header: IsHeader) -> list[slice]:
    """Tables that stand next to each other each have their own column of names."""
    for heading, times in Counter(header).items():
        if times > 1 and name_rank(heading) is not None:
            starts = [index for index, text in enumerate(header) if text == heading]
            stops = [start - starts[0] for start in starts[1:]]
            parts = [slice(*ends) for ends in zip([0, *stops], [*stops, None], strict=True)]
            if all(is_header(header[part]) for part in parts):
                return parts
    return [slice(None)]


def _with_lower(header: Row, below: Sequence[Row]) -> list[Row]:
    """The header, and each row below that divides "Precision" further, as into "val" and "test"."""
    rows = [header]
    for lower in below:
        spread = list(rows[0])
        for index in range(1, len(header)):
            spread[index] = spread[index] or (spread[index - 1] if lower[index] else "")
        under = [(heading, cell) for heading, cell in zip(spread, lower, strict=True) if quantity_of(heading)]
        spans = any(left[0] == right[0] and left[1] != right[1] for left, right in pairwise(under))
        has_numbers = _has_result(lower) or (len(rows) > 1 and any(map(digits_of, lower)))
        if not spans or has_numbers or min(Counter(cell for _, cell in under).values()) < 2:
            break
        rows = [spread, *rows[1:], lower]
    return rows


def _with_upper(upper: list[Row], header: list[Row]) -> list[Row]:
    """Each column's levels. Where headings come again, each block of them takes the label above it."""
    upper = [row for row in upper if not _is_lone(row)]  # A lone cell is a title.
    levels: list[Row] = list(zip(*header, strict=True))
    for block in _blocks(levels):
        for index in block:
            levels[index] = [*(row[index] or _label(row, block) for row in upper), *levels[index]]
    if upper:  # A column with no heading of its own has that above it.
        levels = [parts if any(parts) else [label] for parts, label in zip(levels, upper[-1], strict=True)]
    return levels


def _blocks(levels: Sequence[Row]) -> list[list[int]]:
    """The runs of columns over which headings come again. If one of results does, all of results belong."""
    meanings = list(map(_meaning, levels))
    times = Counter(meanings)
    again = {at for at, meaning in enumerate(meanings) if times[meaning] > 1 and any(levels[at])}
    results = {at for at, parts in enumerate(levels) if quantity_in(parts)}
    blocks: list[dict[Hashable, int]] = []
    for at in sorted(again | results if again & results else again):
        if not blocks or meanings[at] in blocks[-1]:
            blocks.append({})
        blocks[-1][meanings[at]] = at
    return [list(block.values()) for block in blocks]


def _meaning(levels: Row) -> Hashable:
    found = quantity_in(levels)
    return (found.role, found.qualifier, beta_of(levels[0])) if found else tuple(levels)


def _label(row: Row, columns: list[int]) -> str:
    """It may be written anywhere over its block, or start to the left of it."""
    over = [row[index] for index in columns] + list(reversed(row[: columns[0]]))
    return next(filter(None, over), "")


def _heading(levels: Row) -> str:
    """One text for all levels, such as "Recall (test)"."""
    parts = list(dict.fromkeys(filter(None, levels)))
    clear = [part for part in parts if (found := quantity_of(part)) and found.is_clear]
    main = (clear or parts or [""])[-1]
    others = " ".join(part for part in parts if part != main)
    return f"{main} ({others})" if others else main


def _with_index_name(table: Table) -> Table:
    """pandas gives the headings of its index a row of their own. A lone other word there is a section."""
    for row in table.rows(slice(1)):
        names = list(takewhile(bool, row))
        headings = table.header[: len(names)]
        is_named = len(names) == 1 and " " not in row[0] and name_rank(row[0]) is not None
        are_unheaded = len({*names}) > 1 and not any(headings[:-1])
        is_free = not any(quantity_of(text) or name_rank(text) is not None for text in headings)
        are_only_words = not any(row[len(names) :]) and not digits_of(row[0])
        if (is_named or are_unheaded) and is_free and are_only_words:
            return replace(table.take(slice(1, None)), header=[*names, *table.header[len(names) :]])
    return table


def _sectioned(table: Table) -> Table:
    """Where lone labels divide the rows, from the first row on, they become a column that --by can take."""
    if not any(map(_is_lone, table.rows(slice(1)))):
        return table
    section, sections = "", []
    for row in table.rows():
        if row[0] and _is_lone(row):
            section = row[0]
        sections.append(section if any(row) else "")
    return table.with_column(table.free_heading("section"), Cells.of(sections))


def _without_numerator(heading: str, column: Cells) -> Cells:
    """Clinical papers give a rate after its count: "45 (90%)", or "45 (90)" under "n (%)"."""
    found = quantity_of(heading)
    is_rate = found and found.role not in (*COUNTS, "tn")
    if not (is_rate and column.contains("(") and column.written_as(r"\d[\d /]*\(.*").any()):
        return column
    sign = "%?" if re.search(r"\b(n|no\.?) ?\(%\)", heading, re.IGNORECASE) else "%"
    return Cells.of(
        re.sub(rf"^\d+(?: ?/ ?\d+)? ?\(([\d.,]+) ?{sign}\)$", r"\1%", cell) for cell in column.text
    )


def _unpacked(table: Table) -> Table:
    """Split each column such as "P/R/F1". A cell with other parts than its heading stays whole."""
    header: list[str] = []
    columns: list[Cells] = []
    for heading, column in zip(table.header, table.columns, strict=True):
        headings = packed(heading)
        header += headings
        if len(headings) == 1:
            columns.append(_without_numerator(heading, column))
            continue
        cells = [_parts(cell, len(headings)) for cell in column.text]
        columns += [Cells.of(parts[index] for parts in cells) for index in range(len(headings))]
    return replace(table, header=header, columns=columns)


def _parts(cell: str, wanted: int) -> list[str]:
    parts = re.split(r"(?<!\+)/(?![aA]\b)", cell)  # Not within +/- or n/a.
    return parts if len(parts) == wanted else [cell] * wanted
