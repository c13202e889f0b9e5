"""Tables whose columns are lined up with spaces, alone or among the other lines of a log or a README."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby

import numpy as np

from betastar.core.arrays import Bools
from betastar.readers.formats import delimited, pasted
from betastar.readers.table import IsHeader, Table

LIMIT = 2**21
"""Longer text is cut at its spaces."""
RULE = re.compile(r"[-=+*#~_─━═`\s]*")
NUMBER = re.compile(r"(?<!\S)\**[-+]?\d*[.,]?\d+%?\**(?!\S)")
GLUE = re.compile(r"(?<=[\d%]) (?:(?:±|\+/-) |(?=[%±])|[(\[][^)\]]*[)\]])")
"""The spaces inside one value, such as 0.91 ± 0.02."""
COLOUR = re.compile(r"\x1b\[[\d;]*m")
_GLUED = "\N{WORD JOINER}"


def read(text: str, is_header: IsHeader) -> list[Table]:
    """One table for each title. Nothing, if no header stands over rows that are lined up."""
    if "  " not in text:
        return []
    lines = [
        GLUE.sub(lambda found: found[0].replace(" ", _GLUED), line)
        for line in COLOUR.sub("", text).splitlines()
    ]
    lines = ["" if RULE.fullmatch(line) else line.expandtabs().rstrip() for line in lines]
    starts = [index for index, line in enumerate(lines) if _may_head(line, is_header)]
    tables: list[Table] = []
    end, times = 0, Counter(lines)
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=False):
        table = _table(lines[start:stop], is_header)
        if table is None:
            continue
        title = _title(lines[end:start], times)
        above = lines[start - 1] if start > end else ""
        end = start + len(table)
        table = _with_upper(
            replace(table, title=title[:100], numbers=table.numbers + start), lines[start], above
        )
        if tables and not title:  # The header only came again.
            earlier = tables.pop()
            table = replace(Table.of_rows(earlier.rows() + table.rows()), title=earlier.title)
        tables.append(table)
    return tables


def _title(above: Sequence[str], times: Counter[str]) -> str:
    """The nearest line of words that stands only once and gives no score, or else the nearest."""
    lines = list(filter(None, reversed(above)))
    unique = (line for line in lines if times[line] == 1 and re.search(r"[^\W\d]", line))
    titles = (line for line in unique if not re.search(r"\d\.\d\d", line))
    return next(chain(titles, lines), "").strip(" :.#=*-")


def _with_upper(table: Table, header: str, above: str) -> Table:
    """Where headings repeat, each label of the line above goes over the heading that is nearest."""
    [headings] = table.rows(slice(1))
    labels = list(re.finditer(r"\S+( \S+)*", above))
    if len(labels) < 2 or len({*headings}) == len(headings):
        return table
    ends, end = [], 0
    for heading in headings:
        end = header.find(heading, end) + len(heading)
        ends.append(end)
    upper = [""] * len(headings)
    for label in labels:
        upper[int(np.abs(np.subtract(ends, label.end())).argmin())] = label[0]
    return Table.of_rows([upper, *table.rows()])


def _may_head(line: str, is_header: IsHeader) -> bool:
    words = line.split()
    is_sentence = line.endswith((",", ":", "|", ";")) or (line.endswith(".") and "  " not in line.strip())
    is_wordy = 2 * _numbers(line) < len(words) and not (is_sentence or re.search(r"\d\.\d\d", line))
    return is_wordy and (is_header(re.split("  +", line.strip())) or is_header(words))


def _table(lines: Sequence[str], is_header: IsHeader) -> Table | None:
    """The first line is a header. The table goes on for as long as blocks of rows are like its first."""
    header, end, rows = lines[0], 0, [0]
    for block in _blocks(lines):
        is_alike = end and _numbers(lines[block[0]]) == _numbers(lines[rows[1]]) > 1
        if end and not is_alike and not _cut([lines[at] for at in [*rows[:20], *block]], is_header):
            break
        rows, end = [*rows, *block], block[-1] + 1
    if not end or "  " not in header + lines[rows[1]]:
        return None
    if cut := _cut([lines[at] for at in rows], is_header):
        by_line = dict(zip(rows, cut, strict=True))
        cells = (by_line.get(index, [line]) for index, line in enumerate(lines[:end]))
        return Table.of_rows([[cell.replace(_GLUED, " ") for cell in row] for row in cells])
    # Something has pushed the cells out of line, such as a long name.
    if "  " not in header and rows[1] > 1:
        return None
    text = "\n".join(lines[:end]).replace(_GLUED, "\N{NO-BREAK SPACE}")
    return pasted.read(text, is_header) or delimited.read(
        text, delimited.layout_of(text, is_header), is_header
    )


def _numbers(line: str) -> int:
    return len(NUMBER.findall(line.replace(_GLUED, " ")))


def _blocks(lines: Sequence[str]) -> Iterator[list[int]]:
    """Each run of rows."""
    runs = groupby(
        range(1, len(lines)),
        lambda at: _is_row(lines[at], lines[0]) or (at < 3 and _heads_index(lines[0], lines[at])),
    )
    return (list(run) for is_row, run in runs if is_row)


def _heads_index(header: str, line: str) -> bool:
    """pandas puts the headings of its index below the header, and left of it."""
    return bool(line) and not header[: len(line)].strip()


def _is_row(line: str, header: str) -> bool:
    """Unlike a sentence, a row has wide gaps, or ends in numbers, or has each word under a heading."""
    words, headings = (list(re.finditer(r"\S+", text)) for text in (line, header))
    is_under = len(words) == len(headings) and all(
        one.start() == other.start() or one.end() == other.end()
        for one, other in zip(words, headings, strict=True)
    )
    ends_in_numbers = len(words) > 2 and all(_numbers(word[0]) for word in words[-2:])
    return "  " in line.strip() or is_under or ends_in_numbers


def _cut(lines: Sequence[str], is_header: IsHeader) -> list[list[str]]:
    """A header that was typed by hand may stand one place off."""
    for header in (lines[0], f" {lines[0]}", lines[0].removeprefix(" ")):
        if rows := _cut_at_gaps([header, *lines[1:]], is_header):
            return rows
    return []


def _cut_at_gaps(lines: Sequence[str], is_header: IsHeader) -> list[list[str]]:
    """At the places where every line has a space. Nothing, if that leaves two values in a cell."""
    if len(lines) * max(map(len, lines)) > 16 * LIMIT:  # One very long line, which is lined up with none.
        return []
    grid = np.array(lines).view(np.uint32).reshape(len(lines), -1)
    ink = (grid != ord(" ")) & (grid != 0)
    edges = np.flatnonzero(np.diff(ink.any(axis=0), prepend=False, append=False)).tolist()
    columns: list[slice] = []
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        is_close = columns and start - columns[-1].stop == 1
        if is_close and _is_one_column(lines, ink, columns[-1], slice(start, stop)):
            start = columns.pop().start
        columns.append(slice(start, stop))
    header, *rows = ([line[column].strip() for column in columns] for line in lines)
    numeric = [cells for cells in list(zip(*rows, strict=True))[1:] if any(map(NUMBER.match, cells))]
    has_two_values = any(
        NUMBER.search(cell, 1) for cells in numeric for cell in cells if "." in cell or NUMBER.match(cell)
    )
    has_gap = any("  " in cell for row in [header, *rows] for cell in row)
    return [header, *rows] if is_header(header) and not (has_two_values or has_gap) else []


def _is_one_column(lines: Sequence[str], ink: Bools, left: slice, right: slice) -> bool:
    """Across one space, cells with no heading join their neighbour, and so does a heading with no cells."""
    header = lines[0]
    if not header[: right.stop].strip() and any(
        "  " in line[left.start : right.stop].strip() for line in lines
    ):
        return False
    lacks_cells = not (ink[1:, left].any() and ink[1:, right].any())
    lefts, rights = ([line[side].strip() for line in lines[1:]] for side in (left, right))
    is_index = all(map(str.isdigit, filter(None, lefts)))
    is_start_of_name = (
        not header[left].strip() and not is_index and not any(re.match(r"\W*\d", text) for text in rights)
    )
    return lacks_cells or is_start_of_name or header[right].strip().casefold() in ("", "name")
