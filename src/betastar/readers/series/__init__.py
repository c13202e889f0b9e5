"""Read series: a file for each with a column a method, or a folder for each method with a file a series.

Each file is read as a table of scores, by `readers.cases`. `series` cuts that into series, whose `times` must
rise, and `folders` brings together the methods of one series.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from betastar.errors import Answer, InputError
from betastar.model.arguments import is_path
from betastar.readers.paths import listed_sources, method_names, place_of, place_of_all, short_names
from betastar.readers.series.folders import merged, read_folders
from betastar.readers.series.series import Series, SeriesOptions, read_table
from betastar.readers.series.times import BY_ROWS
from betastar.words import listed


@dataclass(frozen=True, eq=False)
class SeriesSet:
    series: Sequence[Series]
    source: str = ""

    def __post_init__(self) -> None:
        first, *others = self.series
        for series in others:
            place, other = _file(series), _file(first)
            if series.scores.keys() != first.scores.keys():
                shared = [name for name in first.scores if all(name in one.scores for one in others)]
                raise InputError(
                    f"{place}: Its methods are {listed(series.scores)}, and those of {other} are "
                    f"{listed(first.scores)}. Each file is a series, and needs a column for every method.",
                    *([Answer({"methods": shared}, "rank those that all have")] if shared else []),
                )
            if _kind_of_time(series) != _kind_of_time(first):
                raise InputError(
                    f"{place}: It goes by {_kind_of_time(series)}, and {other} by {_kind_of_time(first)}. "
                    "Give all the same kind of time.",
                    BY_ROWS,
                )


def read_series(y_true: object, y_score: object, options: SeriesOptions) -> SeriesSet:
    """`y_true` is an array, or the heading of the truth's column. None looks for a usual heading."""
    if not (y_true is None or isinstance(y_true, str)):
        return SeriesSet(read_table(y_true, y_score, "", "", options))
    sources = listed_sources(y_score)
    return SeriesSet(list(_read(y_true, sources, options)), place_of_all(sources, folders=False))


def _read(y_true: str | None, sources: Sequence[object], options: SeriesOptions) -> Iterable[Series]:
    paths = [Path(source) for source in sources if is_path(source)]
    if folders := [path for path in paths if path.is_dir()]:
        if len(folders) < len(sources):
            raise InputError(
                f"{folders[0]} is a folder, among files. Give a folder a method, or a file a series."
            )
        return read_folders(y_true, method_names(folders), options)
    if options.truth_file is not None:
        return read_table(y_true, sources, _names([options.truth_file])[0], "", options)
    tables = [
        read_table(y_true, source, name, Path(place_of(source)).absolute().parent.name, options)
        for source, name in zip(sources, _names(sources), strict=True)
    ]
    # Files that share no method cannot be series, so they are methods on the same series.
    methods = [method for table in tables for method in table[0].scores]
    return merged(tables) if len(set(methods)) == len(methods) else list(chain.from_iterable(tables))


def _names(sources: Sequence[object]) -> list[str]:
    return short_names(sources) if len(sources) > 1 or is_path(sources[0]) else [""]


def _file(series: Series) -> str:
    return series.truth_column.place.rpartition(", column")[0]


def _kind_of_time(series: Series) -> str:
    if series.times is None:
        return "rows"
    return "dates" if series.times.are_dates else "numbers"
