"""Rank what is already counted: leaderboards, count tables and results tables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np

from betastar.analysis.analyse import Source, analyse, analyse_units
from betastar.analysis.options import RankOptions
from betastar.analysis.study import study_of
from betastar.api.parameters import documented
from betastar.errors import InputError
from betastar.model.arguments import Tables, several, whole_seed
from betastar.model.counts.table import Average, CountTable, CountTables, Empty
from betastar.model.groups import Groups
from betastar.model.leaderboard import Leaderboard
from betastar.model.results.study import Study
from betastar.readers.results import read_results
from betastar.readers.results.options import Repeats, Scale, TableOptions, Where
from betastar.spelling import option


@documented(source="A leaderboard, a count table, a result's `tally`, or results tables as paths or a frame.")
def rank(
    source: Leaderboard | Groups | CountTable | CountTables | Tables,
    *,
    columns: Mapping[str, str] | None = None,
    where: Where = (),
    by: str | Sequence[str] = (),
    repeats: Repeats | None = None,
    runs: str | None = None,
    folds: str | None = None,
    prior: float | None = None,
    case: str | None = None,
    class_column: str | None = None,
    header: int | Literal["none"] | None = None,
    keep: str | Sequence[str] = (),
    scale: Scale | None = None,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    average: Average | None = None,
    empty: Empty | None = None,
    each_class: bool = False,
    at: float | None = None,
    resamples: int | None = None,
    cluster: str | None = None,
    seed: int | np.random.Generator = 0,
    confidence: float = 0.95,
    betas: float | Iterable[float] = (),
    recall_share: float | None = None,
    scores: str | Sequence[str] = (),
    roc: bool = False,
    score_columns: str | Sequence[str] = (),
) -> Any:
    """Rank the methods midway between precision and recall, and say what F1 and others would have done.

    The result is a `Verdict`. For groups it is a `Study`, and for several units a `UnitRanking`.

    >>> board = Leaderboard.from_precision_recall([0.9, 0.8, 0.6], [0.5, 0.8, 0.7], names="ABC")
    >>> verdict = rank(board)
    >>> verdict.beta, [board.names[row] for row in verdict.ranking.order]
    (0.7, ['B', 'A', 'C'])
    """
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
    )
    _check_headings(case=case, class_column=class_column, cluster=cluster, runs=runs, folds=folds)
    reading = partial(
        TableOptions,
        columns=columns,
        where=where,
        by=by,
        repeats=repeats,
        runs=runs,
        folds=folds,
        prior=prior,
        case=case,
        class_column=class_column,
        header=header,
        keep=keep,
        scale=scale,
        encoding=encoding,
        sheet=sheet,
        cluster=cluster,
        score_columns=score_columns,
    )
    if isinstance(source, Leaderboard | Groups | CountTable | CountTables):
        _refuse_reading(reading.keywords)
        counted: CountTables | Source = source
    else:
        counted = read_results(source, reading())
    return analyse_units(counted, ranking) if isinstance(counted, CountTables) else analyse(counted, ranking)


@documented(groups="What `read_groups` or `count_labels` gives, or a dict of leaderboards.")
def study(
    groups: Groups | Mapping[str, Leaderboard],
    *,
    at: float | None = None,
    resamples: int | None = None,
    seed: int | np.random.Generator = 0,
    confidence: float = 0.95,
    betas: float | Iterable[float] = (),
    recall_share: float | None = None,
    scores: str | Sequence[str] = (),
    roc: bool = False,
) -> Study:
    """Rank each group as `rank` does, and sum up how the optimal β varies between them."""
    ranking = RankOptions(
        at=at,
        resamples=resamples,
        seed=whole_seed(seed),
        confidence=confidence,
        betas=several(betas),
        recall_share=recall_share,
        scores=scores,
        roc=roc,
    )
    if not isinstance(groups, Groups | Mapping):
        raise TypeError(f"A study needs groups, not a {type(groups).__name__}. See betastar.read_groups.")
    if not isinstance(groups, Groups):
        groups = Groups(tuple(({"group": str(name)}, board) for name, board in groups.items()))
    return study_of(groups, ranking)


def _check_headings(**headings: object) -> None:
    for keyword, heading in headings.items():
        if not isinstance(heading, str | None):
            raise InputError(
                f"{option(keyword)} is the heading of a column here. Arrays of them go where the cases are "
                "counted, as in rank_labels or CountTable.from_counts."
            )


def _refuse_reading(reading: Mapping[str, object]) -> None:
    for keyword in sorted(reading):
        if reading[keyword] != getattr(TableOptions, keyword):
            raise InputError(
                f"{option(keyword)} says how to read a table, and this is read already. Leave it out."
            )
