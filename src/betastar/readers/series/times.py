"""The times of a series: numbers in the user's own unit, or dates."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from betastar.core.arrays import Floats
from betastar.errors import Answer, InputError
from betastar.readers.cases.columns import CaseColumn
from betastar.readers.cells import Cells, SeriesCells
from betastar.readers.numbers import read_numbers
from betastar.spelling import option
from betastar.words import quoted

if TYPE_CHECKING:
    import polars as pl

TIME_HEADING = re.compile("timestamp|datetime|time|date")
BY_ROWS = Answer({"time": "none"}, "take the rows as they come")
_NUMBER = "number"
_CLOCK = re.compile(r"\d+:\d+(?P<seconds>:\d+(?P<fraction>\.\d+)?)?(?P<space> ?)")
_HALF_DAY = re.compile("[ap]m$", re.IGNORECASE)
_DIGITS_OF_DATES = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_LATEST = 1e30
"""Far beyond a date in nanoseconds, and far from overflow."""


class Times(NamedTuple):
    values: Floats
    are_dates: bool
    """Then the values are seconds."""


def read_times(column: CaseColumn, time_format: str | None) -> Times:
    """Times may repeat, but never fall. Readings that differ in their steps stop the run.

    Only a date that does not exist rules a reading out. One under which time falls may be the true one.
    """
    readings = _readings(column.cells, time_format)
    # Under any other heading, the column would be taken for a method.
    by_rows = [BY_ROWS] if TIME_HEADING.fullmatch(column.name.casefold()) else []
    are_times = {form: np.abs(times.values) < _LATEST for form, times in readings.items()}
    complete = {form: times for form, times in readings.items() if are_times[form].all()}
    if not complete:
        row = max(int(is_time.argmin()) for is_time in are_times.values())
        like = quoted(time_format) if time_format else "the others"
        raise column.error(
            row,
            f"{quoted(column.cells.at(row))} cannot be read as a time like {like}. Give numbers, or dates "
            f"such as 2024-03-31 17:45:00, or their strptime pattern with {option('time_format')}.",
            *by_rows,
        )
    falls = {form: times.values[1:] < times.values[:-1] for form, times in complete.items()}
    rising = {form: times for form, times in complete.items() if not falls[form].any()}
    if not rising:
        row = max(int(fall.argmax()) for fall in falls.values()) + 1
        raise column.error(
            row,
            f"Time runs backwards, from {column.cells.at(row - 1)} to {column.cells.at(row)}. Sort the rows "
            f"by time, or name a column that tells series apart with {option('series')}.",
            *by_rows,
        )
    first, *others = complete.values()
    for other in others:
        if (differs := other.values - other.values[0] != first.values - first.values[0]).any():
            raise _doubt(column, rising, int(differs.argmax()), may_fall=len(rising) < len(complete))
    return first


def _doubt(column: CaseColumn, rising: dict[str, Times], row: int, may_fall: bool) -> InputError:
    def meaning(times: Times) -> str:
        return f"{datetime.fromtimestamp(times.values[row], UTC):%d %B %Y}" if times.are_dates else "a number"

    cause = f"{quoted(column.cells.at(row))} can be read in more than one way."
    if may_fall:
        cause += " If yours is not offered, time runs backwards under it: sort the rows."
    answers = (Answer({"time_format": form}, f"it is {meaning(times)}") for form, times in rising.items())
    return column.error(row, cause, *answers)


def _readings(cells: Cells, time_format: str | None) -> dict[str, Times]:
    """By their `time_format`."""
    if isinstance(cells.values, np.ndarray) and cells.values.dtype.kind == "M":
        return {"": Times((cells.values - np.datetime64(0, "s")) / np.timedelta64(1, "s"), are_dates=True)}
    if time_format not in (None, _NUMBER):
        return {time_format: _by_pattern(cells, time_format)}
    first = cells.at(0)
    if time_format is None and not cells.is_typed and re.search(r"\d[-/:]\d|\d\.\d+\.\d|[A-Za-z]{3}", first):
        texts = _texts(cells)
        if re.match(r"\d+:", first):
            texts = "1970-01-01 " + texts
        return {form: _dates(texts, form) for form in _forms(texts[0])}
    numbers = cells.floats if cells.is_typed else read_numbers([cells], "score")[0].values
    readings = {_NUMBER: Times(numbers, are_dates=False)}
    if time_format is None and re.fullmatch(r"(19|20)\d+", first) and len(first) in _DIGITS_OF_DATES:
        form = _DIGITS_OF_DATES[len(first)]
        return {form: _by_pattern(cells, form), **readings}
    return readings


def _forms(text: str) -> list[str]:
    """How a date may be laid out. "" is year first, which polars works out by itself."""
    if re.match(r"\d{4}", text) and not _HALF_DAY.search(text):
        return [""]
    clock = _CLOCK.search(text)
    date = text[: clock.start()] if clock else text
    layout, time = re.sub(r"\d+|[A-Za-z]+", "{}", date), ""
    if layout.count("{") != 3 or layout.count("}") != 3:
        return [""]
    if clock:
        hour, half = ("%I", "%p") if _HALF_DAY.search(text) else ("%H", "")
        seconds = ":%S" if clock["seconds"] else ""
        fraction = ".%f" if clock["fraction"] else ""
        time = f"{hour}:%M{seconds}{fraction}{clock['space']}{half}"
    month = "%B" if re.search("[A-Za-z]", date) else "%m"
    year = "%Y" if re.search(r"\d{4}", date) else "%y"
    orders = [("%d", month, year), (month, "%d", year)]
    if re.match(r"\d{4}", date):
        orders = [(year, month, "%d")]
    elif re.fullmatch(r"\d\d\D\d\d?\D\d\d?\W*T?", date):
        orders.insert(0, (year, month, "%d"))
    return [layout.format(*order) + time for order in orders]


def _by_pattern(cells: Cells, pattern: str) -> Times:
    """As Python's strptime reads them. polars is far faster, but knows fewer patterns and is more lenient."""

    def seconds(text: str) -> float:
        date = datetime.strptime(text, pattern)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()

    values = np.full(len(cells), np.nan)
    with suppress(ValueError, re.error):
        values[0] = seconds(cells.at(0))
        fast = _dates(_texts(cells), pattern).values
        if fast[0] == values[0]:
            values = fast.copy()
        for row in np.flatnonzero(np.isnan(values)).tolist():
            values[row] = seconds(cells.text[row])
    return Times(values, are_dates=True)


def _texts(cells: Cells) -> "pl.Series":
    import polars as pl

    return pl.Series(cells.values.str.strip_chars() if isinstance(cells, SeriesCells) else cells.text)


def _dates(texts: "pl.Series", form: str) -> Times:
    import polars as pl

    # polars has a spelling of its own for fractions of a second, which some rows may lack.
    pattern = re.sub(r"%S(\.%f)?", "%S%.f", form) or None
    try:
        dates = texts.str.to_datetime(pattern, time_unit="us", time_zone="UTC", strict=False, cache=False)
    except pl.exceptions.PolarsError:
        return Times(np.full(len(texts), np.nan), are_dates=True)
    return Times(dates.dt.epoch("us").to_numpy() / 1e6, are_dates=True)
