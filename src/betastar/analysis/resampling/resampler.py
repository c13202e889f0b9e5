"""From a leaderboard and its cases to all that resampling shows of it."""

from functools import cache, lru_cache
from math import inf
from typing import Any

import numpy as np

from betastar.analysis.resampling.boards import SAME_SCORE
from betastar.analysis.resampling.draws import Draws
from betastar.analysis.resampling.optima import optimal_betas
from betastar.analysis.resampling.patterns import Patterns
from betastar.analysis.resampling.recount import CaseMeans, ClassTotals, Recount
from betastar.analysis.resampling.significance import significance
from betastar.analysis.resampling.thresholds import ChosenAnew
from betastar.core.arrays import Floats
from betastar.errors import InputError
from betastar.model.averaging import MEANS_OF_CASES
from betastar.model.counts.outcomes import CaseLabels, Outcomes
from betastar.model.leaderboard import Leaderboard
from betastar.model.results.verdict import Bootstrap, Ranking
from betastar.spelling import option

METHOD_LIMIT = 10_000
"""Every pair of methods is compared."""


class Resampler:
    """Serves the leaderboards of one run, and keeps the last one's patterns and draws for the next."""

    def __init__(self, resamples: int, seed: int, confidence: float) -> None:
        self.resamples, self.seed, self.confidence = resamples, seed, confidence
        self._patterns_of = lru_cache(1)(Patterns.of)
        self._draws: Draws | None = None

    def resample(
        self, board: Leaderboard, ranking: Ranking, beta: float, midpoint: float | None
    ) -> Bootstrap:
        """`ranking` is the board's at `beta`, and `midpoint` its β*, which the interval for β* will hold."""
        recount = self.recount(board, beta, int(ranking.order[0]))
        if self._draws is None or not np.array_equal(self._draws.sizes, recount.patterns.sizes):
            self._draws = Draws(recount.patterns.sizes, self.resamples, self.seed)
        # On a busy machine, BLAS threads wait for one another far longer than these products take.
        with _thread_pools().limit(limits=1, user_api="blas"):
            betas, win_share = _bootstrap(recount, self._draws)
            tested = significance(recount, self._draws, ranking, self.confidence)
        low = high = None
        if len(betas):
            tail = _tail(recount, self.confidence)
            # Rounded, since the last digits follow the order of the methods.
            low, high = (float(f"{end:.10g}") for end in np.quantile(betas, [tail, 1 - tail]))
            low, high = min(low, midpoint or inf), max(high, midpoint or 0)
        return Bootstrap(
            resamples=self.resamples,
            seed=self.seed,
            confidence=self.confidence,
            clusters=None if recount.origin.table.clusters is None else len(recount.patterns),
            unseen_share=None if tested.could_be_first.all() else _unseen_share(recount, self.confidence),
            without_beta=self.resamples - len(betas),
            beta_low=low,
            beta_high=high,
            win_share=win_share,
            **tested._asdict(),
        )

    def recount(self, board: Leaderboard, beta: float, first: int) -> Recount:
        origin = board.origin
        if board.runs:
            raise InputError(
                f"The {board.runs.kind} give the test here, and there are no cases to resample. "
                f"Leave out {option('resamples')}."
            )
        if origin is None or origin.table.case_noun is None:
            raise InputError(
                f"{board.source or 'The leaderboard'} holds totals, which do not say which cases each method "
                f"got right, so it cannot be resampled. Give counts for each case, with {option('case')}, or "
                "the predictions themselves."
            )
        if len(board) > METHOD_LIMIT:
            raise InputError(
                f"There are {len(board):,} methods, and {METHOD_LIMIT:,} can be resampled. Rank them without "
                f"{option('resamples')}, and then resample the leaders."
            )
        patterns = self._patterns_of(origin.table)
        if origin.table.choice:
            return ChosenAnew(origin, patterns, beta, first)
        if origin.average in MEANS_OF_CASES:
            return CaseMeans(origin, patterns, beta, first)
        return ClassTotals(origin, patterns, beta, first)


def _bootstrap(recount: Recount, draws: Draws) -> tuple[Floats, Floats]:
    """Over draws with replacement: the β* of those that have one, and each method's share of wins."""
    betas, wins = [], np.zeros(recount.methods)
    for weights in draws.with_replacement(recount.at_once):
        boards = recount.drawn(weights).pooled_if_rates()
        tp, fp, fn = (counts.transpose(2, 0, 1) for counts in (boards.tp, boards.fp, boards.fn))
        optimal = optimal_betas(tp, fp, fn, boards.weights.T, boards.dilutions)
        betas.append(optimal[~np.isnan(optimal)])
        # A draw with nothing to find scores NaN, and so has no winner.
        scores = boards.scores(recount.beta)
        is_first = scores >= scores.max(axis=0) - SAME_SCORE
        wins += is_first @ (1 / is_first.sum(axis=0).clip(1))
    if not wins.any():
        raise InputError(f"None of the {draws.resamples} resamples holds a positive case. Ask for more.")
    return np.concatenate(betas), (wins / wins.sum()).round(12)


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


def _unseen_share(recount: Recount, confidence: float) -> float | None:
    """One decision can cost only so much, but a failure of a whole image or site could undo any lead."""
    drawn = int(recount.patterns.sizes.sum())
    if drawn == len(recount.origin.table) and _are_single_decisions(recount.outcomes):
        return None
    return float(1 - (1 - confidence) ** (1 / drawn))


def _are_single_decisions(outcomes: Outcomes) -> bool:
    if isinstance(outcomes, CaseLabels):
        return True
    cases, tn = outcomes.by_case(), outcomes.counts.tn
    sizes = cases.tp + cases.fn, cases.tp + cases.fp, 0 if tn is None else tn
    return all(np.isin(size, (0, 1)).all() for size in sizes)


@cache
def _thread_pools() -> Any:
    """Finding them takes longer than resampling a small board."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
