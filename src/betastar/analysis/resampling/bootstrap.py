"""The paired bootstrap: would another test set give another β*, or another winner?"""

from math import inf
from typing import NamedTuple

import numpy as np

from betastar.analysis.resampling.boards import SAME_SCORE
from betastar.analysis.resampling.draws import Draws
from betastar.analysis.resampling.optima import optimal_betas
from betastar.analysis.resampling.recount import Recount
from betastar.core.arrays import Floats
from betastar.errors import InputError


class Bootstrapped(NamedTuple):
    without_beta: int
    beta_low: float | None
    beta_high: float | None
    win_share: Floats


def bootstrap(recount: Recount, draws: Draws, confidence: float, midpoint: float | None) -> Bootstrapped:
    """The interval for β* holds `midpoint`, the test set's own. A draw with nothing to find has no winner."""
    found, wins = [], np.zeros(recount.methods)
    for weights in draws.with_replacement(recount.at_once):
        boards = recount.drawn(weights).pooled_if_rates()
        tp, fp, fn = (counts.transpose(2, 0, 1) for counts in (boards.tp, boards.fp, boards.fn))
        optimal = optimal_betas(tp, fp, fn, boards.weights.T, boards.dilutions)
        scores = boards.scores(recount.beta)
        is_first = scores >= scores.max(axis=0) - SAME_SCORE
        wins += is_first @ (1 / is_first.sum(axis=0).clip(1))
        found.append(optimal[~np.isnan(optimal)])
    if not wins.any():
        raise InputError(f"None of the {draws.resamples} resamples holds a positive case. Ask for more.")
    betas, tail = np.concatenate(found), _tail(recount, confidence)
    low = high = None
    if len(betas):
        # Rounded, since the last digits follow the order of the methods.
        ends = [float(f"{end:.10g}") for end in np.quantile(betas, [tail, 1 - tail])]
        low, high = min(ends[0], midpoint or inf), max(ends[1], midpoint or 0)
    return Bootstrapped(int(draws.resamples) - len(betas), low, high, (wins / wins.sum()).round(12))


def _tail(recount: Recount, confidence: float) -> float:
    """Percentiles of a few clusters are too narrow, so they are taken as far out as Student's interval."""
    tail = (1 - confidence) / 2
    if recount.origin.table.clusters is None:
        return tail
    from scipy.special import ndtr, stdtrit

    sizes = np.bincount(recount.patterns.of_case).astype(float)
    # Uneven clusters are worth fewer even ones.
    clusters = sizes.sum() ** 2 / (sizes @ sizes)
    if clusters <= 2:
        return 0
    return float(ndtr(stdtrit(clusters - 1, tail) / np.sqrt(1 - 1 / clusters)))
