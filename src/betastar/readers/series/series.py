"""One series, with its truth and each method's scores, from a table or from arrays."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from betastar.core.arrays import Array, Bools, Ints
from betastar.core.grouping import rows_by_code
from betastar.errors import Answer, InputError
from betastar.model.arguments import several
from betastar.model.counts.table import Key
from betastar.readers.cases import CaseOptions, read_scores
from betastar.readers.cases.columns import CaseColumn
from betastar.readers.cases.options import Heading, ScoreOf, Spelling
from betastar.readers.cases.truth import numbered_by
from betastar.readers.cells import Cells
from betastar.readers.series.times import TIME_HEADING, Times, read_times
from betastar.spelling import option
from betastar.words import quoted

SERIES_LIMIT = 100_000
FOLDER = "folder"
"""As a group or a cluster, this is the folder that holds a series' file."""


@dataclass(frozen=True, eq=False)
class SeriesOptions:
    """Columns go by their headings. Beside arrays, they are arrays."""

    time: object = None
    time_format: str | None = None
    convention: str | None = None
    series: object = None
    by: object = None
    cluster: object = None
    methods: str | Sequence[str] = ()
    pos_label: object = None
    neg_label: object = None
    truth_file: object = None
    header: int | str | None = None
    keep: str | Sequence[str] = ()
    spelling: Spelling | None = None
    score_of: ScoreOf | None = None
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


def read_table(
    y_true: object, source: object, name: str, folder: str, options: SeriesOptions
) -> list[Series]:
    """The series of one table."""
    has_headings = y_true is None or isinstance(y_true, str)
    options = _completed(options, has_headings)
    cases = read_scores(y_true, source, _case_options(options, has_headings))
    [task], truth = cases.tasks(), replace(cases.truth.columns[0], ids=None)
    headed = {FOLDER: CaseColumn(FOLDER, Cells.constant(folder, len(truth)), FOLDER), **cases.truth.extra}

    def column(noun: str, given: object) -> CaseColumn | None:
        if given is None:
            return None
        return headed.get(_heading(given)) if has_headings else _of_array(noun, given, len(truth))

    times, names = column("time", options.time), column("series", options.series)
    cluster = column("cluster", options.cluster)
    groups = [column("group", given) for given in (several(options.by) if has_headings else [options.by])]
    notes = [note.text for note in cases.remarks if note.topic != "overview"]
    if options.convention == "nab":
        notes.append(
            "Left out the probation of each series, as NAB does: its first 15%, and at most 750 rows."
        )
    series = []
    for part, rows in _parts(names):
        probation = 0
        if options.convention == "nab":
            rows = np.arange(len(truth)) if rows is None else rows
            probation = min(len(rows) * 15 // 100, 750)
            rows = rows[probation:]
        some = slice(None) if rows is None else rows
        time = times.take(rows) if times else None
        series.append(
            Series(
                table=name,
                part=part,
                truth=task.truth[some],
                scores={method: scores[some] for method, scores in task.scores.items()},
                truth_column=truth.take(rows),
                time_column=time,
                times=read_times(time, options.time_format) if time else None,
                group={group.name: _constant(group.take(rows)) for group in groups if group},
                cluster=_constant(cluster.take(rows)) if cluster else None,
                notes=tuple(notes),
                first_step=probation,
            )
        )
    return series


def _completed(options: SeriesOptions, has_headings: bool) -> SeriesOptions:
    """With what was left open filled in. Afterwards a `time` of None is no time."""
    if options.convention not in (None, "nab"):
        raise InputError(f"{option('convention')} is {quoted(str(options.convention))}. The only one is nab.")
    if options.convention == "nab" and has_headings:
        options = replace(options, methods=options.methods or "anomaly_score")
    if isinstance(options.time, str) and options.time == "none":
        return replace(options, time=None)
    # NAB goes by rows, since one of its series repeats an hour.
    if options.time is None and has_headings and options.convention is None:
        return replace(options, time=TIME_HEADING)
    return options


def _case_options(options: SeriesOptions, has_headings: bool) -> CaseOptions:
    """Files apart are joined by their times, where those are named."""
    is_joined = options.truth_file is not None and isinstance(options.time, str)
    wanted = [options.time, options.series, options.cluster, *several(options.by)] if has_headings else []
    return CaseOptions(
        pos_label=options.pos_label,
        neg_label=options.neg_label,
        id=[*several(options.series), options.time] if is_joined else "none",
        methods=options.methods,
        extra=[_heading(given) for given in wanted if given is not None and _heading(given) != FOLDER],
        header=options.header,
        keep=options.keep,
        spelling=options.spelling,
        score_of=options.score_of,
        warm_up=True,
        truth_file=options.truth_file,
        encoding=options.encoding,
        sheet=options.sheet,
    )


def _heading(given: object) -> Heading:
    return given if isinstance(given, re.Pattern) else str(given)


def _of_array(noun: str, values: object, length: int) -> CaseColumn:
    array = np.asarray(values)
    if array.shape != (length,):
        raise InputError(f"The {noun} must be an array with a value for each of the truth's {length:,} rows.")
    if array.dtype.kind == "m":
        array = np.datetime64(0, "s") + array
    return CaseColumn(noun, Cells(array.astype("M8[us]") if array.dtype.kind == "M" else array), noun)


def _parts(column: CaseColumn | None) -> Iterator[tuple[str, Ints | None]]:
    """Each series' name and rows."""
    if column is None:
        yield "", None
        return
    if len(column.texts) > SERIES_LIMIT:
        raise InputError(
            f"{column.place}: It makes {len(column.texts):,} series, and the limit is {SERIES_LIMIT:,}. "
            f"Give {option('series')} a column that is the same on all rows of a series."
        )
    for rows in rows_by_code(numbered_by([column], "series")):
        yield column.cells.at(int(rows[0])), rows


def _constant(column: CaseColumn) -> str:
    codes, texts = column.codes, column.texts
    if len(texts) > 1:
        row = int((codes != codes[0]).argmax())
        raise column.error(
            row,
            f"It changes to {quoted(column.cells.at(row))} within a series. Groups and clusters are made of "
            "whole series.",
            Answer({"series": column.name}, "it tells the series apart"),
        )
    return texts[0]
