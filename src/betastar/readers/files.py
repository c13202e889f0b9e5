"""From a file, standard input or a data frame to its tables."""

import io
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from betastar.errors import InputError
from betastar.model.arguments import is_path
from betastar.readers.formats import (
    aligned,
    bulk,
    cdnet,
    delimited,
    frames,
    latex,
    logs,
    markup,
    pasted,
    records,
    workbook,
)
from betastar.readers.numbers import digits_of
from betastar.readers.raw import FILE_LIMIT, NO_TEXT, decode, read_bytes
from betastar.readers.table import IsHeader, Table

Tabulate = Callable[[Any, IsHeader], list[Table]]
"""Makes tables of a JSON value."""


def _one_table(value: object, is_header: IsHeader) -> list[Table]:
    return [records.tabulate(value, is_header)]


def read_tables(
    source: Any,
    is_header: IsHeader,
    *,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    storage: bulk.Storage | None = None,
    tabulate: Tabulate = _one_table,
) -> list[Table]:
    """Every table of a source. `is_header` settles which separator, or which level of JSON, is meant.

    With a `storage`, regular delimited text is read in bulk at every size.
    """
    least = 1 if storage else bulk.LARGE
    if isinstance(source, list | tuple | Mapping):
        return tabulate(source, is_header)
    if not is_path(source):
        return [frames.read_frame(source)]
    suffix = Path(source).suffix.lower()
    is_streamed = encoding == "utf-8-sig" and _is_file_of(source, least)
    if is_streamed and (table := _streamed(Path(source), is_header, storage)):
        return [table]
    data = read_bytes(source)
    if data.startswith(workbook.SIGNATURES):
        return workbook.read(data, sheet)
    if data.startswith(b"PAR1"):
        return [frames.read_parquet(data)]
    if len(data) >= least and not is_streamed:
        utf8 = data if encoding == "utf-8-sig" else decode(data, encoding).encode(errors="replace")
        if table := _in_bulk(io.BytesIO(utf8), suffix, is_header, storage):
            return [table]
    text = decode(data, encoding)
    del data
    if not text or text.isspace():
        raise InputError("It is empty. Give a table with a header and at least one row.")
    parser = _parser(text, suffix, is_header, tabulate)
    tables = parser(text) if parser else []
    return tables or _plain_tables(text, is_header) or [delimited.read(text, is_header)]


def _is_file_of(path: Any, least: int) -> bool:
    return os.path.isfile(path) and least <= Path(path).stat().st_size <= FILE_LIMIT  # noqa: PTH113


def _streamed(path: Path, is_header: IsHeader, storage: bulk.Storage | None) -> Table | None:
    with suppress(OSError), path.open("rb") as file:
        return _in_bulk(file, path.suffix.lower(), is_header, storage)
    return None


def _in_bulk(file: IO[bytes], suffix: str, is_header: IsHeader, storage: bulk.Storage | None) -> Table | None:
    start = file.read(delimited.SAMPLE)
    sample = start.decode("utf-8-sig", errors="replace")
    if b"\0" in start or start.startswith(tuple(NO_TEXT)) or _parser(sample, suffix, is_header):
        return None
    return bulk.read(file, sample, is_header, storage)


def _parser(
    text: str, suffix: str, is_header: IsHeader, tabulate: Tabulate = _one_table
) -> Callable[[str], list[Table]] | None:
    """None for delimited text. Standard input has no suffix, and ".txt" or ".xls" may hide anything."""
    start = text[:10_000].lstrip()
    if suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\{\s*"|\[\s*[{\[]|\[[-+\de.\s]+,', start):
        return lambda text: tabulate(records.parse(text), is_header)
    if cdnet.SIGNATURE.search(start):
        return lambda text: [cdnet.read(text)]
    if suffix in (".csv", ".tsv"):
        return None
    is_markdown = suffix in (".md", ".markdown")
    if suffix == ".tex" or (latex.BEGIN.search(start) and not (is_markdown and markup.RULE.search(text))):
        return latex.read
    if is_markdown or markup.RULE.search(start):
        return partial(markup.read_markdown, read_code=partial(_code_tables, is_header=is_header))
    if suffix in (".html", ".htm") or start.startswith("<"):
        return partial(markup.read_html, read_code=partial(_code_tables, is_header=is_header))
    return (lambda text: [logs.read_lines(text, is_header)]) if logs.is_log(start, is_header) else None


def _plain_tables(text: str, is_header: IsHeader) -> list[Table]:
    """Those that only spaces and lines set out. None if a separator gives the header, or cuts rows alike."""
    if len(text) > aligned.LIMIT:
        return []
    separator, top, start = delimited.layout(text[: delimited.SAMPLE], is_header)
    widths = {len(row) for row in top if row and not row[0].startswith("#")}
    is_cut = start is not None or (len(widths) == 1 and widths != {1})
    if start is None and (table := logs.read_blocks(text, is_header)):
        return aligned.read(text, is_header) or [table]
    if is_cut and separator not in delimited.LAST_RESORTS:
        is_padded = separator == "\t" and "\t\t" in text and len(widths - {1}) > 1
        table = pasted.read(text, is_header) if is_padded else None
    elif tables := aligned.read(text, is_header):
        return tables
    else:
        table = pasted.read(text, is_header)
    return [table] if table else []


def _code_tables(text: str, is_header: IsHeader) -> list[Table]:
    """Most blocks of code are no table, even if they speak of precision and recall."""
    _, top, start = delimited.layout(text[: delimited.SAMPLE], is_header)
    numbers = [sum(bool(digits_of(cell.strip())) for cell in row) for row in top[start or 0 :][:3]]
    is_table = start is not None and not numbers[0] and max(numbers) > 1
    return _plain_tables(text, is_header) or ([delimited.read(text, is_header)] if is_table else [])
