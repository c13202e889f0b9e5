"""From a file, standard input or a data frame to its tables: which of the `formats` it is in."""

import io
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Literal

from betastar.errors import InputError
from betastar.readers.formats import (
    aligned,
    bulk,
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
from betastar.readers.raw import NO_TEXT, can_stream, decode, read_bytes
from betastar.readers.table import IsHeader, Table

Tabulate = Callable[[object, IsHeader], list[Table]]
"""Makes tables of a JSON value."""
Syntax = Literal["json", "cdnet", "latex", "markdown", "html", "log", "plain"]


def read_tables(
    source: object,
    is_header: IsHeader,
    *,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    storage: bulk.Storage | None = None,
    tabulate: Tabulate = lambda value, is_header: [records.tabulate(value, is_header)],
) -> list[Table]:
    """Every table of a source. `is_header` settles which separator, or which level of JSON, is meant.

    The reader of cases gives a `storage`. Regular delimited text is then read by `bulk` at every size, and
    otherwise only if it is large. What `bulk` declines goes on to the other formats.
    """
    if isinstance(source, list | tuple | Mapping):
        return tabulate(source, is_header)
    if not isinstance(source, str | os.PathLike):
        return [frames.read_frame(source)]
    path = Path(source)
    least_in_bulk = 1 if storage else bulk.LARGE
    suffix = path.suffix.lower()
    is_streamed = can_stream(path, encoding, least_in_bulk)
    if is_streamed and (table := _streamed(path, is_header, storage)):
        return [table]
    data = read_bytes(source)
    if data.startswith(workbook.SIGNATURES):
        return workbook.read(data, sheet)
    if data.startswith(b"PAR1"):
        return [frames.read_parquet(data)]
    if len(data) >= least_in_bulk and not is_streamed:
        utf8 = data if encoding == "utf-8-sig" else decode(data, encoding).encode(errors="replace")
        if table := _in_bulk(io.BytesIO(utf8), suffix, is_header, storage):
            return [table]
    text = decode(data, encoding)
    del data
    if not text or text.isspace():
        raise InputError("It is empty. Give a table with a header and at least one row.")
    if tables := _by_syntax(text, suffix, is_header, tabulate):
        return tables
    layout = delimited.layout_of(text, is_header)
    return _spaced_tables(text, layout, is_header) or [delimited.read(text, layout, is_header)]


def _streamed(path: Path, is_header: IsHeader, storage: bulk.Storage | None) -> Table | None:
    with suppress(OSError), path.open("rb") as file:
        return _in_bulk(file, path.suffix.lower(), is_header, storage)
    return None


def _in_bulk(file: IO[bytes], suffix: str, is_header: IsHeader, storage: bulk.Storage | None) -> Table | None:
    start = file.read(delimited.SAMPLE)
    sample = start.decode("utf-8-sig", errors="replace")
    if b"\0" in start or start.startswith(tuple(NO_TEXT)) or _syntax(sample, suffix, is_header) != "plain":
        return None
    return bulk.read(file, sample, is_header, storage)


def _syntax(text: str, suffix: str, is_header: IsHeader) -> Syntax:
    """Standard input has no suffix, and ".txt" or ".xls" may hide anything."""
    start = text[:10_000].lstrip()
    if suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\{\s*"|\[\s*[{\[]|\[[-+\de.\s]+,', start):
        return "json"
    if logs.CDNET_SIGNATURE.search(start):
        return "cdnet"
    if suffix in (".csv", ".tsv"):
        return "plain"
    is_markdown = suffix in (".md", ".markdown")
    if suffix == ".tex" or (latex.BEGIN.search(start) and not (is_markdown and markup.RULE.search(text))):
        return "latex"
    if is_markdown or markup.RULE.search(start):
        return "markdown"
    if suffix in (".html", ".htm") or start.startswith("<"):
        return "html"
    return "log" if logs.is_log(start, is_header) else "plain"


def _by_syntax(text: str, suffix: str, is_header: IsHeader, tabulate: Tabulate) -> list[Table]:
    """Nothing for plain text, or for markup that has no table."""
    match _syntax(text, suffix, is_header):
        case "json":
            return tabulate(records.parse(text), is_header)
        case "cdnet":
            return [logs.read_cdnet(text)]
        case "latex":
            return latex.read(text)
        case "markdown":
            return markup.read_markdown(text, partial(_code_tables, is_header=is_header))
        case "html":
            return markup.read_html(text, partial(_code_tables, is_header=is_header))
        case "log":
            return [logs.read_lines(text, is_header)]
        case "plain":
            return []


def _spaced_tables(text: str, layout: delimited.Layout, is_header: IsHeader) -> list[Table]:
    """Those that only spaces and lines set out. None if a separator gives the header, or cuts rows alike."""
    if len(text) > aligned.LIMIT:
        return []
    if layout.header is None and (blocks := logs.read_blocks(text, is_header)):
        return aligned.read(text, is_header) or [blocks]
    widths = {len(row) for row in layout.top if row and not row[0].startswith("#")}
    is_cut = layout.header is not None or (len(widths) == 1 and widths != {1})
    if is_cut and layout.separator not in delimited.LAST_RESORTS:
        is_padded_with_tabs = layout.separator == "\t" and "\t\t" in text and len(widths - {1}) > 1
        if not is_padded_with_tabs:
            return []
    elif tables := aligned.read(text, is_header):
        return tables
    table = pasted.read(text, is_header)
    return [table] if table else []


def _code_tables(text: str, is_header: IsHeader) -> list[Table]:
    """Most blocks of code are no table, even if they speak of precision and recall."""
    layout = delimited.layout_of(text, is_header)
    tables = _spaced_tables(text, layout, is_header)
    if tables or layout.header is None:
        return tables
    in_header, *below = (
        sum(bool(digits_of(cell.strip())) for cell in row) for row in layout.top[layout.header :][:3]
    )
    is_table = not in_header and any(numbers > 1 for numbers in below)
    return [delimited.read(text, layout, is_header)] if is_table else []
