"""Excel and OpenDocument workbooks: one table a sheet."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING

from betastar.errors import InputError
from betastar.readers.table import Table, check_size, plain
from betastar.words import listed

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
UNPACKED_LIMIT = 2**30
EMPTY_LIMIT = 4_000_000
RAISED = re.compile(rb'(val="superscript" ?/>(?:<[^>]*/>)*</rPr><t[^>]*>)(\d[^<]*)')


def read(data: bytes, sheet: str | None) -> list[Table]:
    """The sheet that is named, or else all. A hidden one gives only its name."""
    from zipfile import BadZipFile

    import python_calamine as calamine

    try:
        _check_archive(data)
        book = calamine.load_workbook(_with_marks_raised(data))
        visible = calamine.SheetVisibleEnum.Visible
        names = [entry.name for entry in book.sheets_metadata if entry.visible == visible]
        if sheet is not None:
            names = [name for name in book.sheet_names if name == sheet]
            names = names or [name for name in book.sheet_names if plain(name) == plain(sheet)]
        if not names:
            raise InputError(f'There is no sheet "{sheet}". Choose among {listed(book.sheet_names, 30)}.')
        # calamine does not know the merged cells of an OpenDocument file.
        merged = b"opendocument" not in data[:100]
        tables = [_table(book.get_sheet_by_name(name, load_merged_cells=merged), merged) for name in names]
        hidden = [name for name in book.sheet_names if name not in names and sheet is None]
        return tables + [replace(Table.of_rows([[""]]), title=f"{name} (hidden)") for name in hidden]
    except (calamine.CalamineError, BadZipFile, NotImplementedError, UnicodeError, OSError) as error:
        raise InputError(
            f"It is not a workbook that can be read ({error}). "
            "Save the table alone, as .xlsx or .ods with no password. If it is an archive, unpack it."
        ) from None


def _check_archive(data: bytes) -> None:
    from zipfile import ZipFile

    if not data.startswith(b"PK"):
        return
    archive = ZipFile(io.BytesIO(data))
    size = sum(member.file_size for member in archive.infolist())
    if size > UNPACKED_LIMIT:
        raise InputError(
            f"It unpacks to {size >> 20:,} MB, and the limit is {UNPACKED_LIMIT >> 20:,} MB. "
            "Save the table as CSV or Parquet."
        )
    for member in archive.infolist():
        room = max(EMPTY_LIMIT, member.file_size)
        if member.filename == "content.xml":
            _check_extent(_open_document_places(archive.read(member)), room)
        elif re.fullmatch(r"xl/worksheets/[^/]*\.xml", member.filename):
            with archive.open(member) as file:
                declared = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', file.read(4096))
            # Cells that are only formatted count in the declared size, but take no memory.
            if not declared or _column_number(declared[1]) * int(declared[2]) > room:
                cells = re.findall(rb'<c r="([A-Z]+)(\d+)"[^>]*>\s*<[vfi]', archive.read(member))
                _check_extent(((int(row), _column_number(column)) for column, row in cells), room)


def _with_marks_raised(data: bytes) -> io.BytesIO:
    """calamine gives only a cell's text, in which a footnote's mark would be one more digit."""
    from zipfile import ZipFile

    if not data.startswith(b"PK"):
        return io.BytesIO(data)
    archive, copy = ZipFile(io.BytesIO(data)), io.BytesIO()
    names = archive.namelist()
    texts = [name for name in names if name == "xl/sharedStrings.xml" and b"<si" in archive.read(name)]
    texts = texts or [name for name in names if name.startswith("xl/worksheets/")]
    if not any(b'"superscript"' in archive.read(name) for name in texts):
        return io.BytesIO(data)
    with ZipFile(copy, "w") as changed:
        for name in names:
            xml = archive.read(name)
            changed.writestr(name, RAISED.sub(rb"\1 [\2]", xml) if name in texts else xml)
    return io.BytesIO(copy.getvalue())


def _check_extent(places: Iterator[tuple[int, int]], room: int) -> None:
    """calamine fills the whole rectangle around a sheet's cells, so one stray cell can take gigabytes."""
    height, width = map(max, zip((0, 0), *places, strict=True))
    if height * width > room:
        raise InputError(
            f"A sheet reaches down to row {height:,} and across {width:,} columns, but is nearly empty, and "
            f"the limit for that is {EMPTY_LIMIT:,} cells. Delete the stray cells far from the table."
        )


def _open_document_places(xml: bytes) -> Iterator[tuple[int, int]]:
    """Only a long run of empty rows or cells can put a value far away, so most files need no closer look."""
    run = re.compile(rb'-repeated="\d{3,}"[^>]*><table:table-cell')
    if not run.search(xml, 0, xml.rfind(b"value-type")):
        return
    row = column = 0
    for tag, attributes in re.findall(rb"<table:table(-row|-cell|)( [^>]*|)>", xml):
        repeated = re.search(rb'repeated="(\d+)', attributes)
        times = int(repeated[1]) if repeated else 1
        if tag == b"-cell":
            column += times
        elif tag == b"-row":
            row, column = row + times, 0
        else:  # Another sheet starts.
            row = column = 0
        if b"value-type" in attributes:
            yield row, column


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)


def _table(sheet: "CalamineSheet", merged: bool) -> Table:
    check_size(sheet.total_height, sheet.total_width)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    table = Table.of_rows(rows)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merged else ():
        if top < len(table):
            for column in table.columns[left : right + 1]:
                column.values[top : bottom + 1] = rows[top][left]
    return replace(table, title=sheet.name, kind="sheet")
