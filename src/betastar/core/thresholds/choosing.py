"""Which of some thresholds to flag at. They run along the first axis, the strictest first.

Further axes may hold the draws of a resample.
"""

import numpy as np

from betastar.core.arrays import Array, Bools, Floats, Ints
from betastar.core.thresholds.sweep import Sweep

SAME_MEAN = 1e-12
"""Means that are so close differ only by rounding."""
MOST_PARTS = 200


def best_steps(
    tp: Array, fp: Array, positives: Array | float, min_recall: float | None, beta: float
) -> Bools:
    """Those with the highest F_β.

    With `min_recall`, rather those with the fewest false alarms that reach it, or else that have the most
    recall there is; and then the most recall.
    """
    if min_recall is None:
        merit = f_merit(tp, fp, positives, beta)
    else:
        reaches = reach_recall(tp, positives, min_recall)
        fewest = fp.min(axis=0, where=reaches, initial=fp.max())
        merit = np.where(reaches & (fp == fewest), tp, -1)
    return np.asarray(merit == merit.max(axis=0))


def reach_recall(tp: Array, positives: Array | float, min_recall: float) -> Bools:
    """Those that reach a recall, or else have the most that there is."""
    return np.asarray((tp / np.maximum(positives, 1e-300) >= min_recall) | (tp == tp[-1]))


def best_of_sweep(sweep: Sweep, min_recall: float | None, beta: float) -> Bools:
    """`best_steps`, without a look at those that are clearly short of the recall."""
    short = int((min_recall or 0) * sweep.positives) - 1
    first = sweep.tp.searchsorted(min(short, sweep.tp[-1]))
    is_best = np.zeros(len(sweep), bool)
    is_best[first:] = best_steps(sweep.tp[first:], sweep.fp[first:], sweep.positives, min_recall, beta)
    return is_best


def best_means(means: Floats) -> Bools:
    return np.asarray(means >= means.max(axis=0) - SAME_MEAN)


def strictest(is_best: Bools, merit: Floats | None = None) -> Ints:
    """The step to take among the best: that with the most of another merit, and then the first."""
    return np.asarray((is_best if merit is None else np.where(is_best, merit, -1)).argmax(axis=0))


def f_merit(tp: Array, fp: Array, positives: Array | float, beta: float) -> Floats:
    """F_β but for a constant factor. With a whole β², equal scores come out exactly equal."""
    return np.asarray(tp / (min(beta * beta, 1e200) * positives + tp + fp).clip(1e-300))


def candidates(peaks: Array, parts: Array) -> Array:
    """The rising thresholds for positives that consist of parts: the parts' scores, or the peaks and some."""
    scores = np.unique(parts)
    if len(scores) > MOST_PARTS:
        scores = scores[np.linspace(0, len(scores) - 1, MOST_PARTS).round().astype(int)]
    return np.union1d(peaks, scores)
