"""One series, with its truth and each method's scores, from a table or from arrays."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from betastar.core.arrays import Array, Bools, Ints
from betastar.core.grouping import rows_by_code
from betastar.errors import Answer, InputError
from betastar.model.arguments import several
from betastar.model.counts.table import Key
from betastar.readers.cases import CaseOptions, read_scores
from betastar.readers.cases.columns import CaseColumn
from betastar.readers.cells import Cells, numbered
from betastar.readers.series.times import TIME_HEADING, Times, read_times
from betastar.spelling import option
from betastar.words import quoted

SERIES_LIMIT = 100_000
FOLDER = "folder"
"""As a group or a cluster, this is the folder that holds a series' file."""


@dataclass(frozen=True, eq=False)
class SeriesOptions:
    """Columns go by their headings. Beside arrays, they are arrays."""

    time: Any = None
    time_format: str | None = None
    convention: str | None = None
    series: Any = None
    by: Any = None
    cluster: Any = None
    methods: str | Sequence[str] = ()
    pos_label: object = None
    neg_label: object = None
    truth_file: Any = None
    header: int | str | None = None
    keep: str | Sequence[str] = ()
    spelling: Literal["exact", "loose"] | None = None
    score_of: Literal["positive", "predicted"] | None = None
    encoding: str = "utf-8-sig"
    sheet: str | None = None


@dataclass(frozen=True, eq=False)
class Series:
    table: str
    part: str
    """Its name within its table, if that holds several."""
    truth: Bools
    scores: Mapping[str, Array]
    truth_column: CaseColumn
    time_column: CaseColumn | None
    times: Times | None
    group: Key
    cluster: str | None
    notes: tuple[str, ...]
    first_step: int = 0
    """How many rows were left out before it."""

    @property
    def name(self) -> str:
        return ", ".join(filter(None, [self.table, self.part])) or "the series"

    def moment(self, row: int) -> str:
        return self.time_column.cells.at(row) if self.time_column else self.truth_column.where(row)


def read_table(y_true: Any, source: Any, name: str, folder: str, options: SeriesOptions) -> list[Series]:
    """The series of one table."""
    has_headings = y_true is None or isinstance(y_true, str)
    options = _by_convention(options, has_headings)
    roles = _roles(options, has_headings)
    headings = [heading for heading in roles.values() if has_headings and heading != FOLDER]
    found = read_scores(y_true, source, _case_options(options, roles, headings))
    (task,), truth = found.tasks(), found.truth.columns[0]
    notes = tuple(note.text for note in found.remarks if note.topic != "overview")
    if has_headings:
        in_folder = CaseColumn(FOLDER, Cells.constant(folder, len(truth)), FOLDER)
        kept = {FOLDER: in_folder, **found.truth.extra}
        columns = {role: kept[heading] for role, heading in roles.items() if heading in kept}
    else:
        columns = {role: _column(role, values, len(truth)) for role, values in roles.items()}
    if options.convention == "nab":
        notes += ("Left out the probation of each series, as NAB does: its first 15%, and at most 750 rows.",)
    series = []
    for part, rows in _parts(columns.pop("series", None)):
        probation = 0
        if options.convention == "nab":
            rows = np.arange(len(truth)) if rows is None else rows
            probation = min(len(rows) * 15 // 100, 750)
            rows = rows[probation:]
        cut = {role: column.take(rows) for role, column in columns.items()}
        time, cluster = cut.pop("time", None), cut.pop("cluster", None)
        some = slice(None) if rows is None else rows
        series.append(
            Series(
                name,
                part,
                task.truth[some],
                {method: scores[some] for method, scores in task.scores.items()},
                replace(truth, ids=()).take(rows),
                time,
                read_times(time, options.time_format) if time else None,
                {column.name: _constant(column) for column in cut.values()},
                _constant(cluster) if cluster else None,
                notes,
                probation,
            )
        )
    return series


def _case_options(options: SeriesOptions, roles: Mapping[str, Any], headings: Sequence[str]) -> CaseOptions:
    """Files apart are joined by their times, where those are named."""
    is_joined = options.truth_file is not None and isinstance(roles.get("time"), str)
    return CaseOptions(
        pos_label=options.pos_label,
        neg_label=options.neg_label,
        id=[roles[role] for role in ("series", "time") if role in roles] if is_joined else "none",
        methods=options.methods,
        extra=headings,
        header=options.header,
        keep=options.keep,
        spelling=options.spelling,
        score_of=options.score_of,
        warm_up=True,
        truth_file=options.truth_file,
        encoding=options.encoding,
        sheet=options.sheet,
    )


def _by_convention(options: SeriesOptions, has_headings: bool) -> SeriesOptions:
    """It fills in what was left open. NAB goes by rows, since one of its series repeats an hour."""
    if options.convention is None:
        return options
    if options.convention != "nab":
        raise InputError(f"{option('convention')} is {quoted(str(options.convention))}. The only one is nab.")
    methods = options.methods or ("anomaly_score" if has_headings else ())
    return replace(options, methods=methods, time="none" if options.time is None else options.time)


def _roles(options: SeriesOptions, has_headings: bool) -> dict[str, Any]:
    roles = {"time": options.time, "series": options.series, "cluster": options.cluster}
    if isinstance(options.time, str) and options.time == "none":
        roles["time"] = None
    elif options.time is None and has_headings:
        roles["time"] = TIME_HEADING
    if has_headings:
        roles |= {f"by {heading}": heading for heading in several(options.by)}
    else:
        roles["group"] = options.by
    return {role: given for role, given in roles.items() if given is not None}


def _column(role: str, values: Any, length: int) -> CaseColumn:
    array = np.asarray(values)
    if array.shape != (length,):
        raise InputError(f"The {role} must be an array with a value for each of the truth's {length:,} rows.")
    if array.dtype.kind == "m":
        array = np.datetime64(0, "s") + array
    return CaseColumn(role, Cells(array.astype("M8[us]") if array.dtype.kind == "M" else array), role)


def _parts(column: CaseColumn | None) -> Iterator[tuple[str, Ints | None]]:
    """Each series' name and rows."""
    if column is None:
        yield "", None
        return
    if "" in column.texts:
        raise column.error(column.first(""), "The series is missing. Fill it in.")
    if len(column.texts) > SERIES_LIMIT:
        raise InputError(
            f"{column.place}: It makes {len(column.texts):,} series, and the limit is {SERIES_LIMIT:,}. "
            f"Give {option('series')} a column that is the same on all rows of a series."
        )
    numbers = numbered([column.cells], len(column))
    for rows in rows_by_code(numbers):
        yield column.cells.at(int(rows[0])), rows


def _constant(column: CaseColumn) -> str:
    codes, texts = column.codes, column.texts
    if len(texts) > 1:
        raise column.error(
            row := int((codes != codes[0]).argmax()),
            f"It changes to {quoted(column.cells.at(row))} within a series. Groups and clusters are made of "
            "whole series.",
            Answer({"series": column.name}, "it tells the series apart"),
        )
    return texts[0]
