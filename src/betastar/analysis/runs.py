"""The spread of each method's runs or folds, and which leads are more than that."""

from collections.abc import Callable
from functools import partial
from math import comb
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Array, Bools, Floats, Ints, blocks
from betastar.model.leaderboard import Leaderboard
from betastar.model.results.verdict import Leads, Ranking, RunScores

NOISE = 1e-12
"""A smaller lead or spread comes from rounding."""
BLOCK_CELLS = 2**14


class Differences(NamedTuple):
    """For some pairs of methods, the first one's mean lead, with its standard error."""

    lead: Floats
    error: Floats
    freedom: Array

    def p_values(self) -> Floats:
        """Two-sided. With no spread at all, equal scores get 1 and others 0."""
        from scipy.special import stdtr

        sizes = np.where(abs(self.lead) > NOISE, abs(self.lead), 0) / self.error.clip(NOISE)
        return np.where((self.error <= NOISE) & (sizes > 0), 0, 2 * stdtr(self.freedom, -sizes))

    def margins(self, tail: float) -> Floats:
        from scipy.special import stdtrit

        return np.where(self.error > NOISE, -stdtrit(self.freedom, tail) * self.error, 0)


Compare = Callable[[Ints, Ints], Differences]


def run_scores(board: Leaderboard, ranking: Ranking, beta: float, confidence: float) -> RunScores | None:
    if board.runs is None or board.parts is None:
        return None
    scores, runs = board.runs.scores(board.parts, beta), board.runs.is_counted.sum(axis=0)
    sd, folds = spread_of(scores), board.runs.folds
    are_paired = board.runs.kind == "folds"
    if folds is None or (are_paired and min(folds, runs[0]) < 2):
        return RunScores(scores, runs, sd, None)
    if are_paired:
        compare = partial(_nadeau_bengio, scores[board.runs.is_counted[:, 0]], folds)
    else:
        compare = partial(_welch, np.nanmean(scores, axis=0), sd**2 / runs, runs)
    return RunScores(scores, runs, sd, _leads(compare, ranking.order, runs > 1, confidence))


def spread_of(scores: Floats) -> Floats:
    """The sample standard deviation along the first axis, passing over NaN. That of one value is NaN."""
    sizes = np.count_nonzero(~np.isnan(scores), axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        squares = np.nansum(np.square(scores - np.nansum(scores, axis=0) / sizes), axis=0)
        sd = np.sqrt(squares / np.where(sizes > 1, sizes - 1, np.nan))
    return np.where(sd <= NOISE, 0, sd)


def _welch(means: Floats, variances: Floats, runs: Ints, one: Ints, other: Ints) -> Differences:
    """Satterthwaite's degrees of freedom are too many where a few runs meet many, so the fewer then count."""
    variance, fewest = variances[one] + variances[other], np.minimum(runs[one], runs[other]) - 1
    squares = variances[one] ** 2 + variances[other] ** 2
    is_balanced = (runs[one] == runs[other]) & (squares > 0)
    freedom = fewest * np.divide(variance**2, squares, out=np.ones_like(variance), where=is_balanced)
    return Differences(means[one] - means[other], np.sqrt(variance), freedom)


def _nadeau_bengio(scores: Floats, folds: int, one: Ints, other: Ints) -> Differences:
    """The term 1/(k − 1) allows for the training data that folds share (Machine Learning 52, 2003)."""
    leads = scores[:, one] - scores[:, other]
    variance = leads.var(axis=0, ddof=1) * (1 / len(scores) + 1 / (folds - 1))
    return Differences(leads.mean(axis=0), np.sqrt(variance), np.array(len(scores) - 1))


def _leads(compare: Compare, order: Ints, has_spread: Bools, confidence: float) -> Leads:
    risk, first = 1 - confidence, order[0]
    could_be_first = ~has_spread
    could_be_first[_not_ruled_out(compare, order[has_spread[order]], risk)] = True
    low, high, p_values = np.full((3, len(order)), np.nan)
    if has_spread[first]:
        rivals = order[1:][has_spread[order[1:]]]
        found = compare(order[:1], rivals)
        # The first may be only the luckiest of those that could be first.
        contenders = max(int(np.count_nonzero(could_be_first)), 2)
        low[rivals] = (found.lead - found.margins(risk / contenders)).clip(-1)
        high[rivals] = (found.lead + found.margins(risk / 2)).clip(max=1)
        p_values[rivals] = found.p_values()
    return Leads(confidence, low, high, p_values, could_be_first)


def _not_ruled_out(compare: Compare, group: Ints, risk: float) -> Ints:
    """Drop those that trail another, with the risk shared among all pairs, and try the rest again."""
    while len(group) > 1:
        level, left = risk / comb(len(group), 2), group
        normal_size = -NormalDist().inv_cdf(level / 2)
        # The best go first, and usually leave little for the others to do.
        for rivals in (slice(1), *blocks(len(group), BLOCK_CELLS // len(group))):
            found = compare(group[rivals, None], left[None])
            # No t-test is sharper than the normal one, which saves working out most p-values.
            is_clear = found.lead > normal_size * found.error
            freedom = np.broadcast_to(found.freedom, is_clear.shape)
            clear = Differences(found.lead[is_clear], found.error[is_clear], freedom[is_clear])
            is_clear[is_clear] = clear.p_values() <= level
            left = left[~is_clear.any(axis=0)]
        if len(left) == len(group):
            break
        group = left
    return group
