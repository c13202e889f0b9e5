"""Each class's own score, where a leaderboard is an average over classes."""

from typing import NamedTuple

import numpy as np

from betastar.analysis.runs import spread_of
from betastar.core.arrays import Array, Floats
from betastar.core.engine.averaged.parts import Parts
from betastar.core.engine.fbeta import scores_at
from betastar.model.averaging import OVER_CLASSES, cases_by_class
from betastar.model.counts.confusion import Counts
from betastar.model.leaderboard import Leaderboard, Runs


class ClassScores(NamedTuple):
    """For the classes of the truth, as (classes, methods)."""

    classes: list[str]
    scores: Floats
    sd: Floats | None
    """Between runs, if there are any."""


def class_scores(board: Leaderboard, beta: float) -> ClassScores | None:
    if board.average not in OVER_CLASSES:
        return None
    if board.runs:
        return _of_runs(board.runs, beta) if board.runs.classes else None
    if board.origin is None or not board.origin.table.classes:
        return None
    origin, table = board.origin, board.origin.table
    scores: Array
    if board.average == "macro-samples":
        class_, counts, weights = cases_by_class(table.outcomes.as_cells(), origin.empty)
        by_method = (weights * _scores(counts, beta)).T
        scores = np.column_stack([np.bincount(class_, of_method) for of_method in by_method])
    else:
        scores = np.where(origin.totals.tp > 0, _scores(origin.totals, beta), 0)
    in_truth = np.flatnonzero((origin.totals.tp + origin.totals.fn).any(axis=1))
    return ClassScores([table.classes[index] for index in in_truth], scores[in_truth], None)


def _of_runs(runs: Runs, beta: float) -> ClassScores:
    is_counted = runs.counts.tp + runs.counts.fn > 0
    in_truth = np.flatnonzero(is_counted.any(axis=(0, 2)))
    scores = np.where(is_counted, _scores(runs.counts, beta), np.nan)[:, in_truth]
    with np.errstate(invalid="ignore"):
        means = np.nansum(scores, axis=0) / is_counted.sum(axis=0)[in_truth]
    return ClassScores([runs.classes[index] for index in in_truth], means, spread_of(scores))


def _scores(counts: Counts, beta: float) -> Floats:
    return scores_at(*Parts(counts.tp, counts.fp, counts.fn, np.ones(1)).rates(), beta)
