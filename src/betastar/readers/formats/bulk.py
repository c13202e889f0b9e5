"""Regular delimited text, read by polars: a table of cases at every size, and a results table if it is long.

A short results table, and any irregular text, go through `delimited`, which needs no polars.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import IO, TYPE_CHECKING

import numpy as np

from betastar.core.arrays import Array
from betastar.readers.cells import Cells, SeriesCells
from betastar.readers.formats.delimited import layout_of
from betastar.readers.headings import name_rank, quantity_of
from betastar.readers.table import IsHeader, Table, check_size

if TYPE_CHECKING:
    import polars as pl

LARGE = 3 * 2**20
"""From this many bytes, polars repays the time that it takes to import."""
BLOCK = 2**23
"""The file is never held whole, since its text is several times the size of its numbers."""
_PLAIN = re.compile(r"-?[\d.]+([eE][-+]?\d+)?")

Storage = Callable[[str, Sequence[str]], str]
"""From a column's heading and first cells to how it is held: as "text", "fraction", "count" or "label"."""


def read(file: IO[bytes], sample: str, is_header: IsHeader, storage: Storage | None = None) -> Table | None:
    """`file` is UTF-8. None for one that needs the slower way, such as one with uneven rows."""
    separator, top, start = layout_of(sample, is_header)
    # polars knows neither runs of spaces, nor a space before a quote, nor a lone CR.
    if not top or separator not in "\t;|," or re.search(rf'[{separator}] +"|\r[^\n]', sample):
        return None
    head, header = top[: (start or 0) + 1], top[start or 0]
    # The head is skipped by its lines, and was decoded leniently. Comments are for the slower way.
    has_odd_head = any(re.search("[\n\N{REPLACEMENT CHARACTER}]", cell) for row in head for cell in row)
    if has_odd_head or len(header) < 2 or (start is None and header[0].startswith("#")):
        return None
    heights = list(map(_lines, _blocks(file, len(head))))
    height = sum(heights)
    check_size(height, len(header))
    below = [row for row in top[len(head) :] if len(row) == len(header)]
    kinds = [(storage or _kind)(heading, [row[at] for row in below]) for at, heading in enumerate(header)]
    body = partial(_body, file, len(head), heights, separator)
    # This header only chose the separator. The caller finds its own among the rows, as in any grid, since it
    # may be another or have levels. Only columns of numbers, which can hold no such rows, settle it here.
    if start == 0 and any(kind != "text" for kind in kinds) and (columns := body(kinds)):
        return Table(Cells.of(header).text, columns, np.arange(2, height + 2))
    columns = body(["text"] * len(header))
    return Table.of_columns((), _under(head, columns)) if columns else None


def _kind(heading: str, cells: Sequence[str]) -> str:
    """Numbers, where the text cannot matter: a name such as 007 or 1.10 stays text, and so does 1.200."""
    if name_rank(heading) is not None or not all(map(_PLAIN.fullmatch, cells)) or _PLAIN.fullmatch(heading):
        return "text"
    if all(map(str.isdigit, cells)):
        if quantity_of(heading):
            return "count"
        is_label = 2 * len(set(cells)) < len(cells) and all(re.fullmatch(r"[1-9]?\d", cell) for cell in cells)
        return "label" if is_label else "text"
    is_measured = 2 * len(set(cells)) > len(cells) > 50 and any(cell.startswith("0.") for cell in cells)
    return "fraction" if is_measured or any(re.search(r"\.\d{4}", cell) for cell in cells) else "text"


def _blocks(file: IO[bytes], skipped: int) -> Iterator[bytes]:
    """Whole lines, from below the first ones."""
    file.seek(0)
    for _ in range(skipped):
        file.readline()
    while True:
        # Finding the end first spares a copy of the block.
        start = file.tell()
        file.seek(start + BLOCK)
        size = BLOCK + len(file.readline())
        file.seek(start)
        if not (block := file.read(size)):
            return
        yield block


def _lines(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))) + (not block.endswith(b"\n"))


def _body(
    file: IO[bytes], skipped: int, heights: Sequence[int], separator: str, kinds: Sequence[str]
) -> list[Cells]:
    """Empty if some row does not fit. `heights` are the numbers of lines of the blocks."""
    import polars as pl

    types = {"text": pl.String, "fraction": pl.Float64, "count": pl.Int64, "label": pl.Int64}
    schema = pl.Schema({str(index): types[kind] for index, kind in enumerate(kinds)})
    texts = {index: pl.Series(dtype=pl.String) for index, kind in enumerate(kinds) if kind == "text"}
    numbers: dict[int, Array] = {}
    done = 0
    for block, height in zip(_blocks(file, skipped), heights, strict=False):
        frame = _frame(block, separator, schema)
        if frame is None or len(frame) != height:
            return []
        for index, series in enumerate(frame):
            if index in texts:
                texts[index].append(series)
                continue
            values = (series.shrink_dtype() if kinds[index] == "label" else series).to_numpy()
            column = numbers[index] if done else np.empty(sum(heights), values.dtype)
            # A later block may need a wider type, as when a blank cell makes floats of whole numbers.
            numbers[index] = column.astype(np.result_type(column, values), copy=False)
            numbers[index][done : done + len(values)] = values
        done += len(frame)
    if not done:
        return []
    return [SeriesCells(texts[at]) if at in texts else Cells(numbers[at]) for at in range(len(kinds))]


def _frame(block: bytes, separator: str, schema: "pl.Schema") -> "pl.DataFrame | None":
    import polars as pl

    try:
        frame = pl.read_csv(block, separator=separator, has_header=False, schema=schema)
    except pl.exceptions.PolarsError:
        return None
    # polars lets a stray quote join rows, and fills up short ones. Both show in what goes missing.
    width = len(schema)
    filled = (frame[:, 0].is_not_null() | frame[:, 1].is_not_null()).sum()
    is_short = frame[:, -1].has_nulls() and block.count(separator.encode()) < filled * (width - 1)
    has_comment = b"#" in block and re.search(
        rb"(?m)^#+ |^#[^%b]*$" % re.escape(separator.encode() + b"\n"), block
    )
    return None if frame.width != width or is_short or has_comment else frame


def _under(head: list[list[str]], columns: Sequence[Cells]) -> list[Cells]:
    import polars as pl

    above = [[row[index] if index < len(row) else "" for row in head] for index in range(len(columns))]
    return [SeriesCells(pl.Series(top).append(body.values)) for top, body in zip(above, columns, strict=True)]
