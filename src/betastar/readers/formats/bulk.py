"""Long delimited files, which polars reads many times faster than the csv module."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from betastar.readers.cells import Cells, SeriesCells
from betastar.readers.formats.delimited import layout
from betastar.readers.headings import measure, name_rank
from betastar.readers.table import IsHeader, Table, check_size

LARGE = 3 * 2**20
"""From this many bytes, polars repays the time that it takes to import."""
_PLAIN = re.compile(r"-?[\d.]+([eE][-+]?\d+)?")


def read(data: bytes, sample: str, is_header: IsHeader) -> Table | None:
    """`data` is UTF-8. None for a file that needs the slower way, such as one with uneven rows."""
    separator, top, start = layout(sample, is_header)
    # polars knows neither runs of spaces, nor a space before a quote, nor a lone CR.
    if start is None or separator not in "\t;|," or re.search(rf'[{separator}] +"|\r[^\n]', sample):
        return None
    head, header = top[: start + 1], top[start]
    # The head is skipped by its lines, and was decoded leniently.
    if any(re.search("[\n\N{REPLACEMENT CHARACTER}]", cell) for row in head for cell in row):
        return None
    height = data.count(b"\n") + (not data.endswith(b"\n")) - len(head)
    check_size(height, len(header))
    below = [row for row in top[start + 1 :] if len(row) == len(header)]
    kinds = [_kind(heading, [row[index] for row in below]) for index, heading in enumerate(header)]
    # Numbers leave no place in their columns for the rows above a header, or for another header.
    if not start and any(kind is not str for kind in kinds):
        frame = _body(data, separator, head, height, kinds)
        if frame is not None:
            columns = [
                SeriesCells(series) if kind is str else Cells(series.to_numpy())
                for series, kind in zip(frame, kinds, strict=True)
            ]
            return Table(Cells.of(header).text, columns, np.arange(2, height + 2))
    frame = _body(data, separator, head, height, [str] * len(header))
    return None if frame is None else Table.of_columns((), _under(head, frame))


def _kind(heading: str, cells: Sequence[str]) -> type:
    """Numbers, where the text cannot matter: a name such as 007 or 1.10 stays text, and so does 1.200."""
    if name_rank(heading) is not None or not all(map(_PLAIN.fullmatch, cells)):
        return str
    if any(re.search(r"\.\d{4}", cell) for cell in cells):
        return float
    return int if measure(heading) and all(map(str.isdigit, cells)) else str


def _body(data: bytes, separator: str, head: list[list[str]], height: int, kinds: Sequence[type]) -> Any:
    import polars as pl

    schema = pl.Schema({str(index): kind for index, kind in enumerate(kinds)})
    try:
        frame = pl.read_csv(data, separator=separator, has_header=False, skip_lines=len(head), schema=schema)
    except pl.exceptions.PolarsError:
        return None
    # polars lets a stray quote join rows, and fills up short ones. Both show in what goes missing.
    width = len(kinds)
    separators = sum(len(row) - 1 for row in head if row) + frame[:, min(1, width - 1)].count() * (width - 1)
    is_short = frame[:, -1].has_nulls() and data.count(separator.encode()) < separators
    return None if frame.shape != (height, width) or is_short else frame


def _under(head: list[list[str]], frame: Any) -> list[Cells]:
    import polars as pl

    above = [[row[index] if index < len(row) else "" for row in head] for index in range(frame.width)]
    return [SeriesCells(pl.Series(top).append(series)) for top, series in zip(above, frame, strict=True)]
