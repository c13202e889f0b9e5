"""Find each method's threshold, and rank the methods there."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from betastar.analysis.options import RankOptions
from betastar.analysis.requirement import is_judged
from betastar.api.parameters import IGNORED_LABEL, documented
from betastar.api.thresholds import Saved, as_texts, completed, rank_source, threshold_rule
from betastar.core.thresholds.bounds import positives_needed
from betastar.counting.scores import ScoreSource
from betastar.model.arguments import ByMethod, Column, Table, check_share, several, whole_seed
from betastar.model.averaging import group_boards
from betastar.model.counts.table import Average, Empty
from betastar.model.results.scorer_ranking import ScoreRanking
from betastar.model.thresholds import ByHand, Choose, Counting
from betastar.readers.cases import CaseOptions, read_scores
from betastar.readers.paths import name_of_set
from betastar.spelling import option


@documented(
    y_score="A dict or a frame of scores. If the truth is a heading, a frame, a path or several.",
    ignore=IGNORED_LABEL,
    betas="Audit this β too, and find each method's best threshold for it.",
)
def rank_scores(
    y_true: Column | None,
    y_score: ByMethod,
    *,
    pos_label: object = None,
    neg_label: object = None,
    ignore: object = None,
    truth_file: Table | None = None,
    id: Column | None = None,
    methods: str | Iterable[str] = (),
    by: Column | None = None,
    header: int | Literal["none"] | None = None,
    keep: str | Sequence[str] = (),
    spelling: Literal["exact", "loose"] | None = None,
    score_of: Literal["positive", "predicted"] | None = None,
    keep_going: bool = False,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    choose: Choose | None = None,
    min_recall: float | None = None,
    threshold: ByHand = None,
    thresholds: Saved = None,
    max_fpr: float = 0.3,
    lower_is_positive: bool = False,
    hardest: int = 5,
    wanted_bounds: float | Iterable[float] = (),
    average: Average | None = None,
    empty: Empty = "score",
    each_class: bool = False,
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
    """Find each method's areas and operating point, and rank the methods at those points.

    >>> found = rank_scores([1, 1, 1, 1, 0, 0, 0, 0, 0], [0.3, 0.6, 0.8, 0.9, 0.1, 0.2, 0.3, 0.5, 0.7])
    >>> found.scorers[0].operating_point
    OperatingPoint(threshold=0.3, comparison='>=', tp=4, fp=3, fn=0, tn=2)
    """
    asked = Counting(
        pos_label=as_texts(pos_label),
        neg_label=as_texts(neg_label),
        ignore=as_texts(ignore),
        spelling=spelling,
        score_of=score_of,
        lower_is_positive=lower_is_positive,
        average=average,
        each_class=each_class,
    )
    counting, saved = completed(asked, thresholds, "scores")
    reading = CaseOptions(
        pos_label=counting.pos_label,
        neg_label=counting.neg_label,
        ignore=counting.ignore,
        truth_file=truth_file,
        id=id,
        methods=several(methods),
        by=by,
        header=header,
        keep=keep,
        spelling=counting.spelling,
        score_of=counting.score_of,
        keep_going=keep_going,
        encoding=encoding,
        sheet=sheet,
        lower_is_positive=counting.lower_is_positive,
        average=counting.average,
        each_class=counting.each_class,
        cluster=cluster,
    )
    ranking = RankOptions(
        average=counting.average,
        empty=empty,
        each_class=counting.each_class,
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
    rule = threshold_rule("scores", counting, ranking, choose, min_recall, threshold, saved)
    check_share(option("max_fpr"), max_fpr)
    wanted_bounds = tuple(several(wanted_bounds))
    for bound in wanted_bounds:
        positives_needed(bound)
    cases = read_scores(y_true, y_score, reading)
    boards = partial(group_boards, average=ranking.average, empty=empty, each_class=ranking.each_class)
    source = ScoreSource(cases, rule, max_fpr, boards, keeps_all=is_judged(ranking))
    found = rank_source(source, rule, ranking, name_of_set(truth_file, y_score))
    return replace(
        found,
        max_fpr=max_fpr,
        betas=tuple(ranking.betas),
        wanted_bounds=wanted_bounds,
        rejected=cases.rejected,
    )
