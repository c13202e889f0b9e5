"""Rank methods by their predicted labels."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal, cast

import numpy as np

from betastar.analysis.analyse import analyse
from betastar.analysis.options import RankOptions
from betastar.api.parameters import IGNORED_LABEL, documented
from betastar.api.returns import LeaderboardOrGroups, VerdictOrStudy
from betastar.counting.labels import label_table, table_of
from betastar.model.arguments import ByMethod, Column, Table, several, whole_seed
from betastar.model.averaging import leaderboards
from betastar.model.counts.table import Average, Empty
from betastar.readers.cases import read_labels
from betastar.readers.cases.options import CaseOptions, Invalid

PREDICTED = (
    "A dict or a frame of predicted labels. If the truth is a heading: a frame, a path or several, a folder, "
    "or paths by their methods' names."
)


@documented(y_pred=PREDICTED, ignore=IGNORED_LABEL)
def count_labels(
    y_true: Column | None,
    y_pred: ByMethod,
    *,
    pos_label: object = None,
    neg_label: object = None,
    ignore: object = None,
    invalid: Invalid | None = None,
    label_separator: str | None = None,
    truth_file: Table | None = None,
    id: Column | None = None,
    methods: str | Iterable[str] = (),
    by: Column | None = None,
    cluster: Column | None = None,
    header: int | Literal["none"] | None = None,
    keep: str | Sequence[str] = (),
    spelling: Literal["exact", "loose"] | None = None,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    average: Average | None = None,
    empty: Empty = "score",
    each_class: bool = False,
) -> LeaderboardOrGroups:
    """Count each method's hits, false alarms and misses. With `by` or `each_class` the result is `Groups`.

    Its `table` holds the counts of each case and class.

    >>> count_labels([1, 1, 0, 0], {"bold": [1, 1, 1, 0], "shy": [1, 0, 0, 0]}).recall
    array([1. , 0.5])
    """
    reading = CaseOptions(
        pos_label=pos_label,
        neg_label=neg_label,
        ignore=ignore,
        invalid=invalid,
        label_separator=label_separator,
        truth_file=truth_file,
        id=id,
        methods=several(methods),
        by=by,
        cluster=cluster,
        header=header,
        keep=keep,
        spelling=spelling,
        encoding=encoding,
        sheet=sheet,
        average=average,
        each_class=each_class,
    )
    table = label_table(y_true, y_pred, reading)
    return cast(LeaderboardOrGroups, leaderboards(table, average, empty, each_class))


@documented(y_pred=PREDICTED, ignore=IGNORED_LABEL)
def rank_labels(
    y_true: Column | None,
    y_pred: ByMethod,
    *,
    pos_label: object = None,
    neg_label: object = None,
    ignore: object = None,
    invalid: Invalid | None = None,
    label_separator: str | None = None,
    truth_file: Table | None = None,
    id: Column | None = None,
    methods: str | Iterable[str] = (),
    by: Column | None = None,
    cluster: Column | None = None,
    header: int | Literal["none"] | None = None,
    keep: str | Sequence[str] = (),
    spelling: Literal["exact", "loose"] | None = None,
    keep_going: bool = False,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    average: Average | None = None,
    empty: Empty = "score",
    each_class: bool = False,
    at: float | None = None,
    resamples: int | None = None,
    seed: int | np.random.Generator = 0,
    confidence: float = 0.95,
    betas: float | Iterable[float] = (),
    recall_share: float | None = None,
    scores: str | Sequence[str] = (),
    roc: bool = False,
    require_recall: float | None = None,
    require_false_alarm_rate: float | None = None,
) -> VerdictOrStudy:
    """Rank methods by their predicted labels. With `by` or `each_class` the result is a `Study`.

    >>> rank_labels([*"aabbcc"], {"ash": [*"aabbca"], "elm": [*"abbbcb"]}, average="macro").first
    ['ash']
    """
    reading = CaseOptions(
        pos_label=pos_label,
        neg_label=neg_label,
        ignore=ignore,
        invalid=invalid,
        label_separator=label_separator,
        truth_file=truth_file,
        id=id,
        methods=several(methods),
        by=by,
        cluster=cluster,
        header=header,
        keep=keep,
        spelling=spelling,
        keep_going=keep_going,
        encoding=encoding,
        sheet=sheet,
        average=average,
        each_class=each_class,
    )
    ranking = RankOptions(
        average=average,
        empty=empty,
        each_class=each_class,
        at=at,
        resamples=resamples,
        seed=whole_seed(seed),
        confidence=confidence,
        betas=several(betas),
        recall_share=recall_share,
        scores=scores,
        roc=roc,
        require_recall=require_recall,
        require_false_alarm_rate=require_false_alarm_rate,
    )
    cases = read_labels(y_true, y_pred, reading)
    return cast(VerdictOrStudy, replace(analyse(table_of(cases), ranking), rejected=cases.rejected))
