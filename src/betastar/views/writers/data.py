"""Raw values for other programs: CSV, JSON and data frames."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import isfinite
from typing import TYPE_CHECKING, Literal

import numpy as np

from betastar.core.arrays import Array
from betastar.errors import InputError
from betastar.views.document import Column, TableBlock
from betastar.views.writers.cells import values_of

if TYPE_CHECKING:
    import polars

Backend = Literal["polars", "pandas", "pyarrow"]
_LARGE = 30_000
"""Rows. polars writes 10⁶ of them five times as fast as Python, but its import adds half to a small job."""
_NESTED = (TableBlock, dict, list, tuple)
_FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
"""All but the tab and the new line, which a cell may hold."""
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def as_csv(table: TableBlock) -> str:
    guarded = replace(table, columns=[_guarded(column) for column in table.columns])
    if len(table) > _LARGE:
        return _polars(guarded).write_csv().removesuffix("\n")
    text = io.StringIO()
    columns = (
        [None if value != value else value for value in values_of(column)] for column in guarded.columns
    )
    rows = [[column.key for column in guarded.columns], *zip(*columns, strict=True)]
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().removesuffix("\n")


def _guarded(column: Column) -> Column:
    values = column.values
    if not _is_numbers(column):
        values = [_as_text(value) if isinstance(value, str) else value for value in values]
    return Column(_as_text(column.key), "", values)


def _as_text(value: str) -> str:
    """Text that neither a spreadsheet runs as a formula, nor a terminal as a command."""
    text = value if value.isprintable() else _CONTROLS.sub(lambda mark: ascii(mark[0])[1:-1], value)
    return f"'{text}" if value.lstrip("'").startswith(_FORMULA_MARKS) else text


def as_frame(table: TableBlock, backend: Backend) -> object:
    import narwhals

    try:
        return narwhals.from_dict(_typed_columns(table), backend=backend).to_native()
    except ModuleNotFoundError as error:
        raise InputError(
            f'{error.name} is not installed. Install it, or take the backend "polars".'
        ) from None


def as_json(value: object, margin: str = "\n") -> Iterator[str]:
    """Strict JSON, piece by piece, with one row of a table on each line."""
    inner = margin + "  "
    if isinstance(value, TableBlock) and len(value):
        for index, rows in enumerate(_json_rows(value)):
            yield ("," if index else "[") + inner + rows.replace("\n", "," + inner)
        yield margin + "]"
    elif isinstance(value, Mapping) and any(isinstance(item, _NESTED) for item in value.values()):
        for index, (key, item) in enumerate(value.items()):
            yield f"{',' if index else '{'}{inner}{_encode(key)}: "
            yield from as_json(item, inner)
        yield margin + "}"
    elif isinstance(value, list | tuple) and value:
        for index, item in enumerate(value):
            yield ("," if index else "[") + inner
            yield from as_json(item, inner)
        yield margin + "]"
    elif isinstance(value, Mapping):
        yield _encode({key: _strict(item) for key, item in value.items()})
    else:
        yield "[]" if isinstance(value, TableBlock) else _encode(_strict(value))


def _json_rows(table: TableBlock) -> Iterator[str]:
    """Batches of JSON Lines."""
    if len(table) > _LARGE:
        for start in range(0, len(table), _LARGE):
            batch = [
                replace(column, values=column.values[start : start + _LARGE]) for column in table.columns
            ]
            yield _polars(replace(table, columns=batch)).write_ndjson()[:-1]
    else:
        keys = [column.key for column in table.columns]
        rows = zip(*map(_strict_values, table.columns), strict=True)
        yield "\n".join(_encode(dict(zip(keys, row, strict=True))) for row in rows)


def _strict_values(column: Column) -> list[object]:
    is_plain = _is_numbers(column) and np.isfinite(np.asarray(column.values)).all()
    return values_of(column) if is_plain else list(map(_strict, values_of(column)))


def _is_numbers(column: Column) -> bool:
    return isinstance(column.values, np.ndarray) and column.values.dtype.kind in "biuf"


def _strict(value: object) -> object:
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not isfinite(value) else value


def _polars(table: TableBlock) -> "polars.DataFrame":
    import polars

    return polars.DataFrame(_typed_columns(table), nan_to_null=True, strict=False)


def _typed_columns(table: TableBlock) -> dict[str, Array | list[object]]:
    """An array of objects becomes a list, so that a data frame works out its type."""
    columns: dict[str, Array | list[object]] = {}
    for column in table.columns:
        if isinstance(column.values, np.ndarray) and column.values.dtype != object:
            columns[column.key] = column.values
        else:
            columns[column.key] = values_of(column)
    return columns
