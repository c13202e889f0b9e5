"""Excel and OpenDocument workbooks: one table a sheet."""

import io
from dataclasses import replace
from typing import Any

from betastar.errors import InputError
from betastar.readers.table import Table, check_size, plain
from betastar.words import listed

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
UNPACKED_LIMIT = 2**30


def read(data: bytes, sheet: str | None) -> list[Table]:
    """The sheet that is named, or else all that are visible."""
    from zipfile import BadZipFile

    import python_calamine as calamine

    try:
        _check_unpacked_size(data)
        book = calamine.load_workbook(io.BytesIO(data))
        visible = calamine.SheetVisibleEnum.Visible
        names = [own.name for own in book.sheets_metadata if own.visible == visible]
        if sheet is not None:
            names = [name for name in book.sheet_names if name == sheet]
            names = names or [name for name in book.sheet_names if plain(name) == plain(sheet)]
        if not names:
            raise InputError(f'There is no sheet "{sheet}". Choose among {listed(book.sheet_names, 30)}.')
        # calamine does not know the merged cells of an OpenDocument file.
        merged = b"opendocument" not in data[:100]
        return [_table(book.get_sheet_by_name(name, load_merged_cells=merged), merged) for name in names]
    except (calamine.CalamineError, BadZipFile, NotImplementedError, UnicodeError, OSError) as error:
        raise InputError(
            f"It is not a workbook that can be read ({error}). "
            "Save the table alone, as .xlsx or .ods with no password. If it is an archive, unpack it."
        ) from None


def _check_unpacked_size(data: bytes) -> None:
    from zipfile import ZipFile

    if data.startswith(b"PK"):
        size = sum(member.file_size for member in ZipFile(io.BytesIO(data)).infolist())
        if size > UNPACKED_LIMIT:
            raise InputError(
                f"It unpacks to {size >> 20:,} MB, and the limit is {UNPACKED_LIMIT >> 20:,} MB. "
                "Save the table as CSV or Parquet."
            )


def _table(sheet: Any, merged: bool) -> Table:
    check_size(sheet.total_height, sheet.total_width)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    table = Table.of_rows(rows)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merged else ():
        if top < len(table):
            for column in table.columns[left : right + 1]:
                column.values[top : bottom + 1] = rows[top][left]
    return replace(table, title=sheet.name, kind="sheet")
