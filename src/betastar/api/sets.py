"""Rank methods by the sets of items that they return."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Literal, cast

import numpy as np

from betastar.analysis.analyse import analyse
from betastar.analysis.options import RankOptions
from betastar.api.parameters import Parameter, documented
from betastar.api.returns import VerdictOrStudy
from betastar.counting.sets import set_table
from betastar.model.arguments import ByMethod, Column, Table, several, whole_seed
from betastar.model.counts.table import Average, Empty
from betastar.readers.cases import CaseOptions
from betastar.readers.sets import read_sets


@documented(
    y_true=Parameter(
        "The column of true items, if it is not headed gold, truth or so.",
        "COLUMN",
        in_python="Or the items of each case, in a list or by the case's name.",
    ),
    y_pred="Each method's sets by its name. If the truth is a heading: a frame, paths or a folder.",
    label_separator="What stands between the items of a cell that is no list.",
    class_column=Parameter("The key that holds an item's class, or its position, counted from 1.", "KEY"),
    spelling="Compare items exactly, which is the default, or loosely: 1 as 1.0, and US as us.",
)
def rank_sets(
    y_true: Column | None,
    y_pred: ByMethod,
    *,
    label_separator: str | None = None,
    class_column: str | int | None = None,
    spelling: Literal["exact", "loose"] | None = None,
    truth_file: Table | None = None,
    id: Column | None = None,
    methods: str | Iterable[str] = (),
    by: Column | None = None,
    cluster: Column | None = None,
    header: int | Literal["none"] | None = None,
    keep: str | Sequence[str] = (),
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
) -> VerdictOrStudy:
    """Rank methods that return a set of items for each case. An item is right if the case's truth holds it.

    All items are pooled unless `average` says otherwise.

    >>> rank_sets([{"US", "Na"}, {"Rome"}], {"ash": [["US"], ["Rome"]], "elm": [["us"], ["Rome"]]}).first
    ['ash']
    """
    reading = CaseOptions(
        label_separator=label_separator,
        spelling=spelling,
        truth_file=truth_file,
        id=id,
        methods=several(methods),
        by=by,
        cluster=cluster,
        header=header,
        keep=keep,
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
    )
    true, cases = read_sets(y_true, y_pred, reading, class_column)
    table = replace(
        set_table(true, cases.methods, None if class_column is None else itemgetter(0)),
        cases=cases.truth.names(),
        clusters=cases.truth.clusters(),
        groups=cases.truth.groups(),
        source=cases.source,
        notes=cases.notes,
    )
    return cast(VerdictOrStudy, replace(analyse(table, ranking), rejected=cases.rejected))
