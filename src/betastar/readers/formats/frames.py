"""Data frames of any library, and Parquet files."""

import io
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from betastar.errors import InputError
from betastar.readers.cells import Cells, SeriesCells, as_text
from betastar.readers.table import Table, check_size

if TYPE_CHECKING:
    import narwhals as nw
    from narwhals.typing import IntoSeries


def read_frame(native: object) -> Table:
    import narwhals as nw

    if nw.dependencies.is_pandas_like_dataframe(native):
        return _read_pandas(native)
    frame = nw.from_native(native, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, nw.DataFrame):
        raise InputError(f"A {type(native).__name__} is not a table. Pass a path or a data frame.")
    columns = [column for series in frame.iter_columns() for column in _unnested(series.name, series)]
    table = Table.of_columns([heading for heading, _ in columns], [cells for _, cells in columns])
    return replace(table, form="records")


def read_parquet(data: bytes) -> Table:
    import polars as pl

    try:
        lazy = pl.scan_parquet(io.BytesIO(data))
        check_size(lazy.select(pl.len()).collect().item(), len(lazy.collect_schema()))
        frame = lazy.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"It is not a whole Parquet file ({cause}). Save or copy it again.") from None
    return read_frame(frame)


def _read_pandas(native: Any) -> Table:
    """Only pandas has an index, headings of several levels, and headings that repeat."""
    import narwhals as nw

    if native.index.dtype.kind != "i" or native.index.name is not None:
        names = [name or "" for name in native.index.names]
        native = native.reset_index(names=names, allow_duplicates=True)
    levels = [list(map(as_text, key if isinstance(key, tuple) else [key])) for key in native.columns]
    header = [" ".join(parts).strip() for parts in levels]
    columns = [_cells(nw.from_native(series, series_only=True)) for _, series in native.items()]
    table = Table.of_columns(header, columns)
    return replace(table, form="records", levels=dict(zip(header, levels, strict=True)))


def _unnested(heading: str, series: "nw.Series[IntoSeries]") -> list[tuple[str, Cells]]:
    names = [field.name for field in getattr(series.dtype, "fields", ())]
    inner = [column for name in names for column in _unnested(f"{heading}.{name}", series.struct.field(name))]
    return inner or [(heading, _cells(series))]


def _cells(series: "nw.Series[IntoSeries]") -> Cells:
    import narwhals as nw

    if series.implementation.is_polars() and series.dtype in (nw.String, nw.Categorical, nw.Enum):
        return SeriesCells(series.cast(nw.String).to_native())
    whole = series.dtype.is_integer() or series.dtype == nw.Boolean
    if series.dtype.is_float() or (whole and not series.null_count()):
        return Cells(series.to_numpy())
    cells = Cells.of(series.to_list())
    cells.values[series.is_null().to_numpy()] = None
    return cells
