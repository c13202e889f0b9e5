"""The mean ranks of a study, and whether they differ by more than chance, with its groups as the sample."""

from collections.abc import Iterator, Sequence

import numpy as np

from betastar.analysis.ranking import mid_ranks
from betastar.analysis.resampling.comparisons import Comparisons
from betastar.analysis.resampling.draws import Draws
from betastar.core.arrays import Floats
from betastar.model.counts.table import Key
from betastar.model.groups import label
from betastar.model.results.study import MeanRank, RankTest
from betastar.model.results.verdict import Verdict

PERMUTATIONS = 999
BATCH_CELLS = 2**18


def entered_by_all(groups: Sequence[tuple[Key, Verdict]]) -> list[tuple[Key, Verdict]]:
    """The groups that hold every method, once."""
    everyone = sorted({name for _, verdict in groups for name in verdict.board.names})
    return [(key, verdict) for key, verdict in groups if sorted(verdict.board.names) == everyone]


def mean_ranks(
    groups: Sequence[tuple[Key, Verdict]], are_tasks: bool, seed: int, confidence: float
) -> tuple[tuple[MeanRank, ...], RankTest | None]:
    """Best first, over groups that all hold the same methods; and their test, if the groups are tasks."""
    if not groups:
        return (), None
    # Both sorted, so that the order of the rows changes no draw.
    verdicts = [verdict for _, verdict in sorted(groups, key=lambda group: label(group[0]))]
    names = sorted(verdicts[0].board.names)
    places = np.array([verdict.ranking.ranks[_by_name(verdict)] for verdict in verdicts])
    ranks = np.array(list(map(mid_ranks, places)))
    means, firsts = ranks.mean(axis=0), np.count_nonzero(places == 1, axis=0)
    order = np.lexsort((_by_name(groups[0][1]), means))
    found = tuple(MeanRank(names[method], float(means[method]), int(firsts[method])) for method in order)
    if min(ranks.shape) < 2 or not are_tasks:
        return found, None
    centred = ranks - ranks.mean(axis=1, keepdims=True)
    reversed_sums = _reversed_sums(centred, seed)
    # For any two methods, reversing a group turns their gap round, as a swap on one leaderboard does.
    leads = (reversed_sums - reversed_sums[means.argmin()]) / len(ranks)
    could_be_first = Comparisons(-means, leads, confidence).could_be_first()
    left = tuple(names[method] for method in order if could_be_first[method])
    return found, RankTest(_p_value(centred, reversed_sums, seed), confidence, left)


def _by_name(verdict: Verdict) -> list[int]:
    return sorted(range(len(verdict.board)), key=verdict.board.names.__getitem__)


def _reversed_sums(centred: Floats, seed: int) -> Floats:
    """Each method's sum of ranks, as (methods, draws), when half of the groups rank the other way round."""
    draws = Draws(np.ones(len(centred), int), PERMUTATIONS, seed)
    at_once = max(BATCH_CELLS // len(centred), 1)
    return np.hstack([centred.T @ (1 - 2.0 * heads) for heads in draws.halves(at_once)])


def _p_value(centred: Floats, reversed_sums: Floats, seed: int) -> float:
    """Friedman's test by permutation, on centred ranks that are (groups, methods).

    Shuffling alone would count copies of a method as more evidence, and reversing alone is misled where
    most methods tie. So a difference must stand under both.
    """
    squares = (centred**2).sum(axis=0)
    observed = _apartness(centred.sum(axis=0), squares) * (1 - 1e-12)
    by_chance = np.concatenate(list(_shuffled_apartness(centred, seed))), _apartness(reversed_sums.T, squares)
    return max((1 + int((draws >= observed).sum())) / (1 + len(draws)) for draws in by_chance)


def _shuffled_apartness(centred: Floats, seed: int) -> Iterator[Floats]:
    """That of draws in which each group deals its ranks out anew, a batch at a time."""
    rng, at_once = np.random.default_rng(seed), max(BATCH_CELLS // centred.size, 1)
    for start in range(0, PERMUTATIONS, at_once):
        copies = np.tile(centred, (min(at_once, PERMUTATIONS - start), 1, 1))
        rng.permuted(copies, axis=2, out=copies)
        yield _apartness(copies.sum(axis=1), np.einsum("dgm,dgm->dm", copies, copies))


def _apartness(sums: Floats, squares: Floats) -> Floats:
    """The test's statistic, from each method's sum of centred ranks, and of their squares.

    Each method is held to its own variance, or else erratic ones would pass for better and worse ones.
    """
    return np.asarray((sums**2 / squares.clip(1e-12)).sum(axis=-1))
