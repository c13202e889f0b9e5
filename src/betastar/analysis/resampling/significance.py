"""Tests and intervals at the ranking's β, all from the same random halves of the cases.

Two methods that swap their results on a half show what chance makes of a lead. And a score on a half strays
from the score on all cases about as far as that strays from the truth.

A small test set also hides things, such as a failure that happens to be absent, so each interval allows for
one more case. The margins were set by simulation, and benchmarks/promises.py checks them.
"""

from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from betastar.analysis.resampling.boards import SAME_SCORE, TINY, Boards
from betastar.analysis.resampling.comparisons import Comparisons
from betastar.analysis.resampling.draws import Draws
from betastar.analysis.resampling.recount import Halved, Recount
from betastar.core.arrays import Bools, Floats, Ints
from betastar.model.results.verdict import Ranking

KEPT_DRAWS = 1_000, 20_000
KEPT_CELLS = 2**22
"""P-values count every draw. The rest needs the draws side by side, and takes so many as fit in these."""

LEAST_FREEDOM = 0.1
LEAST_VARIANCE = 1e-12
RARE = 2
RARE_MARGIN = 0.3
"""Halves understate by up to so much the variance that comes from classes with at most `RARE` positives."""
LUMPY_MARGIN = 0.2
"""More variance for clusters that hold many counts, of which the few that matter most may be absent."""
MANY_CLUSTERS = 200
"""Past so many, that margin fades as the skew of their sum does."""
WORTH_OF_LOWEST = 16
"""A score whose threshold is the lowest positive is no surer than a share of so many cases."""


class Tested(NamedTuple):
    score_low: Floats
    score_high: Floats
    difference_low: Floats
    difference_high: Floats
    p_value: Floats
    could_be_first: Bools
    rank_low: Ints
    rank_high: Ints


def significance(recount: Recount, draws: Draws, ranking: Ranking, confidence: float) -> Tested:
    scores = ranking.scores
    p_values, halved = _permute(recount, draws, scores[recount.first] - scores)
    uncertainty = Uncertainty.of(recount, scores, halved.scores, confidence)
    comparisons = Comparisons(scores, halved.leads, confidence, uncertainty.errors, uncertainty.unseen)
    group = comparisons.could_be_first()
    low, high = uncertainty.lead_intervals(recount.first, group)
    p_values[recount.first] = low[recount.first] = high[recount.first] = np.nan
    score_low, score_high = uncertainty.score_intervals(ranking.ranks == 1, group)
    rank_low, rank_high = comparisons.rank_intervals(group)
    return Tested(score_low, score_high, low, high, p_values, group, rank_low, rank_high)


def _permute(recount: Recount, draws: Draws, leads: Floats) -> tuple[Floats, Halved]:
    """The two-sided p-value of each lead, in which the results as they stand count as one permutation."""
    room = int(np.clip(KEPT_CELLS // len(leads), *KEPT_DRAWS))
    as_large, made, kept = np.ones(len(leads)), 0, []
    for heads in draws.halves(recount.at_once):
        halved = recount.halved(heads)
        as_large += np.count_nonzero(abs(halved.leads) >= leads[:, None] - SAME_SCORE, axis=1)
        if made < room:
            kept.append(halved)
        made += heads.shape[1]
    scores, permuted = (np.hstack(batches)[:, :room] for batches in zip(*kept, strict=True))
    return as_large / (made + 1), Halved(scores, permuted)


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """How far the scores may be from the true ones, and the intervals that follow."""

    scores: Floats
    confidence: float
    errors: Floats
    """Draws of each score's error, as (methods, draws)."""
    freedom: float
    """The degrees of freedom of their variance: the cases or clusters that carry the score, less one."""
    unseen: Floats
    """The variance from failures that may be missing here: a lower positive, or one more bad lapse."""
    one_count: Floats
    """How far one more miss or false alarm moves a score, at most."""
    one_case: float
    """The share of the score that a case or cluster carries. Where they differ, that of a heavy one."""

    @classmethod
    def of(cls, recount: Recount, scores: Floats, on_halves: Floats, confidence: float) -> Self:
        """`on_halves` has each method's score on random halves of the cases."""
        sizes, whole = recount.patterns.sizes, recount.drawn(recount.patterns.sizes[:, None])
        halves = on_halves[:, ~np.isnan(on_halves[0])]
        errors = halves - halves.mean(axis=1, keepdims=True) if halves.size else np.zeros((len(scores), 1))
        shares = whole.weights[:, 0] / whole.weights.sum()
        carried, one_count = _carried(recount, shares), _one_count(recount, whole, shares)
        concentration = max(float(sizes @ carried**2), TINY)
        freedom = max(min(1 / concentration, errors.shape[1]) - 1, LEAST_FREEDOM)
        one_case = float(sizes @ carried**3) / concentration

        if recount.by_class and not recount.by_case:
            is_rare = (whole.tp + whole.fn)[:, 0, 0] <= RARE
            errors *= np.sqrt(1 + RARE_MARGIN * shares[is_rare].sum())
        # In a mean of cases, each case is bounded alike, however much it holds.
        is_lumpy = one_case > 2 * (shares.max() if recount.by_case else one_count.max())
        if is_lumpy:
            errors *= np.sqrt(1 + LUMPY_MARGIN * min(1, np.sqrt(MANY_CLUSTERS * concentration)))

        one_trial = _weight_of_lowest(recount)
        middling = (scores + one_trial / 2) / (1 + one_trial)
        unseen = middling * (1 - middling) * one_trial + np.square(recount.worst_lapse)
        return cls(scores, confidence, errors, freedom, unseen, np.maximum(one_count, one_trial), one_case)

    def score_intervals(self, is_first: Bools, could_be_first: Bools) -> tuple[Floats, Floats]:
        """The first's lower end allows for its being the luckiest of those that could be first."""
        risk = 1 - self.confidence
        low = self._lower_bounds(self.scores, risk / 2)
        of_luckiest = self._lower_bounds(self.scores, risk / max(int(could_be_first.sum()), 2))
        high = 1 - self._lower_bounds(1 - self.scores, risk / 2)
        return np.where(is_first, of_luckiest, low), high

    def lead_intervals(self, first: int, could_be_first: Bools) -> tuple[Floats, Floats]:
        """Student's. Here too the lower end allows for the first's luck."""
        leads, risk = self.scores[first] - self.scores, 1 - self.confidence
        contenders = int(could_be_first.sum())
        variance = np.square(self.errors[first] - self.errors).mean(axis=1) + self.unseen[first]
        spread = np.sqrt(variance + np.maximum(self.one_count, self.one_count[first]) ** 2 + LEAST_VARIANCE)
        low = (leads - spread * self._student(risk / max(contenders, 2))).round(12)
        high = (leads + spread * self._student(risk / 2)).round(12)
        # Where the test is surer or less sure of a lead's sign, it has the last word.
        at_least, at_most = 0 if contenders == 1 else -1, np.where(could_be_first, 0, 1)
        return low.clip(at_least, at_most), high.clip(max=1)

    def _lower_bounds(self, scores: Floats, tail: float) -> Floats:
        """From a beta distribution, with one more case that scores 0, as in Clopper and Pearson's bound."""
        from scipy.special import betaincinv

        extra = np.maximum(self.one_count, self.one_case / 2)
        widening = self._student(tail) / -NormalDist().inv_cdf(tail)
        variance = (np.square(self.errors).mean(axis=1) + LEAST_VARIANCE) * widening**2 + self.unseen
        mean = (scores / (1 + extra)).clip(1e-12, 1 - 1e-12)
        variance = (variance + (extra * mean) ** 2) / (1 + extra) ** 2
        trials = np.maximum(mean * (1 - mean) / variance - 1, 1e-3)
        bounds: Floats = betaincinv(mean * trials, (1 - mean) * trials, tail)
        return np.minimum(bounds.round(12), scores)

    def _student(self, tail: float) -> float:
        from scipy.special import stdtrit

        return -float(stdtrit(self.freedom, tail))


def _carried(recount: Recount, shares: Floats) -> Floats:
    """The share of the score that one member of each pattern carries, going by what it has to find."""
    patterns = recount.patterns
    if recount.by_case:
        return np.bincount(recount.pattern_of_part, shares, len(patterns)) / patterns.sizes
    pattern, part, positives = recount.positives(recount.first)
    totals = np.bincount(part, positives * patterns.sizes[pattern], len(shares))
    return np.bincount(pattern, positives * shares[part] / totals[part], len(patterns)).astype(float)


def _one_count(recount: Recount, whole: Boards, shares: Floats) -> Floats:
    """A count weighs more in a small part. This is the mean weight, by what each adds to the variance."""
    members = recount.patterns.sizes[recount.pattern_of_part, None] if recount.by_case else 1
    counts = np.maximum(whole.bases(recount.beta)[..., 0], 1) * members
    weights = shares[:, None] / counts
    return np.asarray((counts * weights**3).sum(axis=0) / (counts * weights**2).sum(axis=0))


def _weight_of_lowest(recount: Recount) -> float:
    """One over the trials that a score is worth, where its threshold rests on the few lowest positives."""
    misses = recount.misses_allowed
    return 0 if misses is None else 1 / (WORTH_OF_LOWEST * (1 + misses) ** 2)
