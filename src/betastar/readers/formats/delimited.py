"""Text whose cells are set apart by a separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile, islice
from typing import NamedTuple

from betastar.errors import InputError
from betastar.readers.table import HEADER_DEPTH, IsHeader, Table
from betastar.words import quoted

LAST_RESORTS = ("  ", " ", ":")
# On a draw the earlier wins: commas and spaces also occur inside cells.
SEPARATORS = ("\t", ";", "|", "│", ",", *LAST_RESORTS)
SAMPLE = 2**18
NUMERIC = re.compile(r" *-?[\d.,]+[ %]*")


class Layout(NamedTuple):
    separator: str
    top: list[list[str]]
    """The first rows."""
    header: int | None
    """Which of them is the header."""


def layout_of(text: str, is_header: IsHeader) -> Layout:
    """By the separator that fits the start of the text best."""
    sample = text[:SAMPLE]
    lines = "".join(sample.splitlines(keepends=True)[: 2 * HEADER_DEPTH])
    layouts = {
        separator: _cut(lines, separator, is_header) for separator in SEPARATORS if separator in sample
    }
    best, best_fit = layouts.get(",", Layout(",", [], None)), (0, 0)
    for layout in layouts.values():
        if (fit := _fit(layout)) > best_fit:
            best, best_fit = layout, fit
    return best


def read(text: str, layout: Layout, is_header: IsHeader) -> Table:
    separator, _, start = layout
    rows = _all_rows(text, separator)
    if "#" in text:
        _drop_comments(rows, start)
    if separator == "\t":
        _split_untabbed(rows[start:])
    if start is not None:
        _align(rows, start, separator, is_header)
    return Table.of_rows(rows)


def _rows(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    if separator.startswith(" "):
        text = re.sub(r"(?m)^ +|(?<! ) ++(?=\r|$)", "", text)
    if separator == "  ":
        text, separator = re.sub("  +", "\t", text), "\t"
    lines = io.StringIO(text, newline="")
    if '"' in text and _is_line_a_row(text, separator):
        return ([_unquoted(cell) for cell in line.rstrip("\r\n").split(separator)] for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _is_line_a_row(text: str, separator: str) -> bool:
    """Whether every line has the header's number of separators, so that a quote hides none."""
    lines = (line for line in io.StringIO(text, newline="") if line.strip() and not line.startswith("#"))
    lines_of_table = dropwhile(lambda line: separator not in line, lines)
    first = next(lines_of_table, "")
    if any(separator in quote for quote in re.findall(r'"[^"]*"', first)):
        return False
    return all(line.count(separator) == first.count(separator) for line in lines_of_table)


def _unquoted(cell: str) -> str:
    found = re.fullmatch(r' *"((?:[^"]|"")*)" *', cell) if '"' in cell else None
    return found[1].replace('""', '"') if found else cell


def _drop_comments(rows: list[list[str]], start: int | None) -> None:
    """A line that starts with # is a row only if it has a row's cells, as a hashtag or a token does."""
    widths = Counter(len(row) for row in rows[start:] if row and not row[0].startswith("#"))
    width = max(widths, key=widths.__getitem__, default=len(rows[-1]) if rows else 0)
    for index, row in enumerate(rows):
        if row and row[0].startswith("#") and index != start:
            is_prose = re.match(r"#+ ", row[0]) and not _numbers(row)
            if len(row) != width or is_prose:
                row.clear()


def _split_untabbed(rows: list[list[str]]) -> None:
    """A line with no tab is cut at its spaces, if that gives the usual number of cells."""
    if lone := [row for row in rows if len(row) == 1]:
        [(width, _)] = Counter(map(len, rows)).most_common(1)
        for row in lone:
            if len(cells := row[0].split()) == width:
                row[:] = cells


def _cut(lines: str, separator: str, is_header: IsHeader) -> Layout:
    try:
        top = list(islice(_rows(lines, separator), HEADER_DEPTH))
    except csv.Error:
        top = []
    headers = (index for index, row in enumerate(top) if is_header([cell.strip() for cell in row]))
    return Layout(separator, top, next(headers, None))


def _fit(layout: Layout) -> tuple[int, int]:
    """How well a separator gives a known header, from 0 to 2, and how many rows it cuts to one width."""
    separator, rows, start = layout
    if start is None:
        rows = [row for row in rows if row and not row[0].startswith("#")] or rows
        most = max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
        # Labels such as "not hate" are one column.
        is_prose = separator in LAST_RESORTS and most < len(rows) and not any(map(_numbers, rows))
        return 0, 0 if is_prose else most
    widths = Counter(len(row) for row in rows[start:] if len(row) > 1)
    fitting = max(widths[len(rows[start])], widths[len(rows[start]) + 1])
    if fitting < 2:
        return 0, fitting
    return 1 if separator in LAST_RESORTS else 2, fitting


def _all_rows(text: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(_rows(text + "\n", separator))
        if '"' in text and any("\n" in cell or "\r" in cell for row in rows for cell in row):
            # A quote that runs over lines may be a stray one that has swallowed other rows.
            rows.clear()
            rows.extend(_rows(text, separator, strict=True))
    except csv.Error as error:
        remedy = "Use JSON Lines for a cell so long, or close" if "limit" in str(error) else "Close"
        raise InputError(
            f"Row {len(rows) + 1} cannot be split into cells ({error}). {remedy} its quotes, or remove them."
        ) from None
    while rows and not rows[-1]:
        rows.pop()
    return rows


def _align(rows: list[list[str]], start: int, separator: str, is_header: IsHeader) -> None:
    """Make sure that each cell stands under its heading."""
    header = rows[start]
    if header[0] != "#" and len(set(map(len, rows[start:]))) == 1:
        return
    body = [row for row in rows[start + 1 :] if len(row) > 1]
    longer = all(len(row) == len(header) + 1 and row[-1].strip() for row in body)
    if body and longer and separator != "," and _indexed(body):
        header.insert(0, "")
    if header[0] == "#" and all(len(row) == len(header) - 1 for row in body):
        del header[0]  # NumPy writes its header as a comment.
    full = header
    for number, row in enumerate(rows[start:], start + 1):
        if len(row) == len(header):
            full = row
        elif is_header(row):
            header = full = row
        elif _is_askew(row, full):
            raise InputError(
                f"Row {number} ({quoted(row[0])}) has {len(row)} cells, but the header has {len(header)}. "
                "Give each column one cell, and put quotes around a cell that holds the separator."
            )


def _is_askew(row: list[str], full: list[str]) -> bool:
    """A row may leave off a last remark. But where it lacks a number, that may be any of its numbers."""
    if len(row) > len(full):
        return any(map(str.strip, row[len(full) :])) and _numbers(row) > 0
    return _numbers(row) > 1 and _numbers(full[-1:]) > 0


def _numbers(cells: list[str]) -> int:
    return sum(bool(NUMERIC.fullmatch(cell)) for cell in cells)


def _indexed(body: list[list[str]]) -> bool:
    """Whether rows start with a number or a name that has no heading, as R and pandas print them."""
    if all(row[0].isdigit() for row in body):
        return len({row[0] for row in body}) == len(body)
    return all(NUMERIC.fullmatch(row[1]) and not NUMERIC.fullmatch(row[0]) for row in body)
