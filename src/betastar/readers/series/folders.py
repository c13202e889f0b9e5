"""Series whose methods each have a file of their own."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from betastar.errors import InputError
from betastar.readers.cases.headings import stem
from betastar.readers.paths import place_of, visible_files
from betastar.readers.series.series import Series, SeriesOptions, read_table
from betastar.words import quoted

_TABLES = (".csv", ".tsv", ".txt", ".out", ".parquet", ".json", ".jsonl", ".xlsx", ".xls", ".ods")
# NAB keeps each detector's totals beside its series.
_TOTALS = re.compile(r".*_(standard|reward_low_F[NP]_rate)_scores\.csv")
# What is left of headings such as "score" and "anomaly_score", which any method may use.
_NO_NAMES = ("", "anomaly", "outlier", "raw", "alarm")


def read_folders(y_true: str | None, folders: Mapping[str, Path], options: SeriesOptions) -> Iterator[Series]:
    listings = {folder: _files(folder) for folder in folders.values()}
    truths: dict[str, Path] = {}
    if options.truth_file is not None:
        truth_folder = Path(place_of(options.truth_file))
        listings[truth_folder] = truths = _files(truth_folder)
    every = {name: path for files in listings.values() for name, path in files.items()}
    for folder, files in listings.items():
        if absent := [path for name, path in every.items() if name not in files]:
            raise InputError(
                f"{absent[0]}: There is no file for this series in {folder}. Give every method every series, "
                "under the same name."
            )
    for name in every:
        paired, place = replace(options, truth_file=truths.get(name)), Path(name).parent.as_posix()
        tables = []
        for method, folder in folders.items():
            table = read_table(y_true, listings[folder][name], name, place, paired)
            tables.append([_named(series, method, len(folders), bool(options.methods)) for series in table])
        yield from merged(tables)


def merged(tables: Sequence[list[Series]]) -> Iterator[Series]:
    """Each series with the scores of all tables, which must agree on everything else."""
    by_part = [{series.part: series for series in table} for table in tables]
    firsts = {part: series for table in reversed(by_part) for part, series in table.items()}
    for part, first in firsts.items():
        if not all(part in table for table in by_part):
            raise InputError(
                f"{first.truth_column.place}: The series {quoted(part)} is not in every method's file. "
                "Give every method every series."
            )
        versions = [table[part] for table in by_part]
        for other in versions[1:]:
            _check_same(first, other)
        scores = {method: values for series in versions for method, values in series.scores.items()}
        yield replace(first, scores=scores, notes=tuple(note for series in versions for note in series.notes))


def _named(series: Series, folder: str, folders: int, is_chosen: bool) -> Series:
    """A folder gives its name to its one method, and sets several apart from those of other folders.

    A method that is chosen from a single folder keeps its own name, which saved thresholds go by.
    """
    keeps_name = folders == 1 and is_chosen and stem(next(iter(series.scores))) not in _NO_NAMES
    if len(series.scores) == 1 and not keeps_name:
        return replace(series, scores={folder: next(iter(series.scores.values()))})
    prefix = f"{folder} " if folders > 1 else ""
    return replace(series, scores={prefix + heading: values for heading, values in series.scores.items()})


def _files(folder: Path) -> dict[str, Path]:
    """By the name of their series: their path within the folder, less the folder's name as a prefix."""
    paths = [
        path
        for path in sorted(visible_files(folder))
        if path.suffix.lower() in _TABLES and path.is_file() and not _TOTALS.fullmatch(path.name)
    ]
    if not paths:
        raise InputError(f"{folder} is no folder of tables. Give one with a file for each series.")
    method = re.escape(folder.absolute().name)
    stems = [re.sub(f"^{method}[-_. ]+|[-_. ]+{method}$", "", path.stem) for path in paths]
    if any(short == path.stem for short, path in zip(stems, paths, strict=True)):
        stems = [path.stem for path in paths]
    files: dict[str, Path] = {}
    for name, path in zip(stems, paths, strict=True):
        series = (path.relative_to(folder).parent / name).as_posix()
        if series in files:
            raise InputError(f"{files[series]} and {path.name} stand for the same series. Keep one of them.")
        files[series] = path
    return files


def _check_same(first: Series, other: Series) -> None:
    remedy = "Give every method the same series."
    if len(other.truth) != len(first.truth):
        raise InputError(
            f"{other.truth_column.place}: It has {len(other.truth):,} rows, and {first.truth_column.place} "
            f"has {len(first.truth):,}. {remedy}"
        )
    if first.times and other.times and first.time_column and other.time_column:
        differs = first.times.values != other.times.values
        if differs.any():
            row = int(differs.argmax())
            cause = f"The time is {other.moment(row)}, and in {first.time_column.place} {first.moment(row)}."
            raise other.time_column.error(row, f"{cause} {remedy}")
    if (differs := first.truth != other.truth).any():
        cause = f"The truth differs from that in {first.truth_column.place}."
        raise other.truth_column.error(int(differs.argmax()), f"{cause} {remedy}")
