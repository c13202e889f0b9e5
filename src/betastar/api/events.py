"""Rank detectors on series in time."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from betastar.analysis.options import RankOptions
from betastar.api.parameters import Parameter, documented
from betastar.api.thresholds import Saved, as_texts, completed, rank_detections, threshold_rule
from betastar.counting.events import event_detections
from betastar.errors import InputError
from betastar.model.arguments import ByMethod, Column, Table, several, whole_seed
from betastar.model.counts.table import Average, Empty
from betastar.model.results.scorer_ranking import ScoreRanking
from betastar.model.thresholds import ByHand, Choose, Counting
from betastar.readers.paths import name_of_set
from betastar.readers.series import read_series
from betastar.readers.series.series import SeriesOptions
from betastar.spelling import option

_OR_ARRAY = "With arrays, an array."


@documented(
    y_true=Parameter(
        "The column of true labels, if it is not headed label, truth or so.",
        "COLUMN",
        in_python="Or the labels themselves.",
    ),
    y_score="A dict or a frame of scores. If the truth is a heading: a frame, files or folders.",
    time=Parameter(
        "The column of times, if not headed timestamp or so; or none.", "COLUMN", in_python=_OR_ARRAY
    ),
    series=Parameter("The column that tells the series of one table apart.", "COLUMN", in_python=_OR_ARRAY),
    time_format=Parameter("How times are written: a strptime pattern, or number.", "PATTERN"),
    convention=Parameter("Read and count the series as this benchmark does.", kind=("nab",)),
    truth_file="The truth of one series, or a folder of them, if the methods' files lack it.",
    by="One ranking for each value of a column, or for each folder.",
    alarm_size=Parameter(
        "A long alarm counts once for so many rows, if not the median length of the events.",
        "ROWS",
        float,
        topic="Matching",
    ),
    average=Parameter(
        "Pool the series, or take the mean of their scores with samples.",
        kind=("binary", "micro", "samples"),
        topic="Ranking",
    ),
    cluster="Resample whole clusters of series: a column, or folder.",
)
def rank_events(
    y_true: Column | None,
    y_score: ByMethod,
    *,
    time: Column | None = None,
    series: Column | None = None,
    pos_label: object = None,
    neg_label: object = None,
    truth_file: Table | None = None,
    methods: str | Iterable[str] = (),
    by: Column | None = None,
    header: int | Literal["none"] | None = None,
    keep: str | Sequence[str] = (),
    spelling: Literal["exact", "loose"] | None = None,
    score_of: Literal["positive", "predicted"] | None = None,
    time_format: str | None = None,
    convention: Literal["nab"] | None = None,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    alarm_size: float | None = None,
    choose: Choose | None = None,
    min_recall: float | None = None,
    threshold: ByHand = None,
    thresholds: Saved = None,
    lower_is_positive: bool = False,
    hardest: int = 5,
    average: Average | None = None,
    empty: Empty = "score",
    require_recall: float | None = None,
    require_false_alarm_rate: float | None = None,
    at: float | None = None,
    resamples: int | None = None,
    cluster: Column | None = None,
    seed: int | np.random.Generator = 0,
    confidence: float = 0.95,
    betas: float | Iterable[float] = (),
    recall_share: float | None = None,
    scores: str | Sequence[str] = (),
    roc: bool = False,
) -> ScoreRanking:
    """Find each method's threshold, and rank the methods by event and by point.

    An event is a run of positive rows, and it is found if any of them is flagged. A case is a series.

    >>> point = rank_events([0, 1, 1, 0, 0, 1], [0.1, 0.2, 0.9, 0.1, 0.8, 0.7]).scorers[0].operating_point
    >>> point.threshold, point.tp, point.fp
    (0.2, 2, 0)
    """
    if require_false_alarm_rate is not None:
        raise InputError(
            "Time has no good parts to count, so events have no false-alarm rate. "
            f"Leave out {option('require_false_alarm_rate')}, and see the false alarms for each unit of time."
        )
    asked = Counting(
        pos_label=as_texts(pos_label),
        neg_label=as_texts(neg_label),
        spelling=spelling,
        score_of=score_of,
        convention=convention,
        lower_is_positive=lower_is_positive,
        alarm_size=alarm_size,
    )
    counting, saved = completed(asked, thresholds, "events")
    reading = SeriesOptions(
        time=time,
        series=series,
        pos_label=counting.pos_label,
        neg_label=counting.neg_label,
        truth_file=truth_file,
        methods=several(methods),
        by=by,
        header=header,
        keep=keep,
        spelling=counting.spelling,
        score_of=counting.score_of,
        time_format=time_format,
        convention=counting.convention,
        encoding=encoding,
        sheet=sheet,
        cluster=cluster,
    )
    ranking = RankOptions(
        average=average,
        empty=empty,
        require_recall=require_recall,
        require_false_alarm_rate=require_false_alarm_rate,
        at=at,
        resamples=resamples,
        seed=whole_seed(seed),
        confidence=confidence,
        betas=several(betas),
        recall_share=recall_share,
        scores=scores,
        roc=roc,
        hardest=hardest,
    )
    rule = threshold_rule("events", counting, ranking, choose, min_recall, threshold, saved)
    series_read = read_series(y_true, y_score, reading)
    found = event_detections(series_read, rule, counting.alarm_size, bool(resamples))
    return rank_detections(found, rule, ranking, name_of_set(truth_file, y_score))
