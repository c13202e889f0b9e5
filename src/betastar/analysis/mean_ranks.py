"""The mean ranks of a study, and whether they differ by more than chance, with its groups as the sample."""

from collections.abc import Iterator, Sequence

import numpy as np

from betastar.analysis.ranking import mid_ranks
from betastar.analysis.resampling.comparisons import Comparisons
from betastar.analysis.resampling.draws import Draws
from betastar.core.arrays import Bools, Floats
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
    could_be_first = _could_be_first(ranks, seed, confidence)
    left = tuple(names[method] for method in order if could_be_first[method])
    return found, RankTest(_p_value(ranks, seed), confidence, left)


def _by_name(verdict: Verdict) -> list[int]:
    return sorted(range(len(verdict.board)), key=verdict.board.names.__getitem__)


def _p_value(ranks: Floats, seed: int) -> float:
    """Friedman's test by permutation, on ranks that are (groups, methods).

    Shuffling alone would count copies of a method as more evidence, and reversing alone is misled where
    most methods tie. So a difference must stand under both.
    """
    centred = ranks - ranks.mean(axis=1, keepdims=True)
    observed = _apartness(centred[None])[0] * (1 - 1e-12)
    at_once = max(BATCH_CELLS // ranks.size, 1)

    def share_as_far_apart(batches: Iterator[Floats]) -> float:
        are_as_far = np.concatenate([_apartness(batch) >= observed for batch in batches])
        return (1 + int(are_as_far.sum())) / (1 + len(are_as_far))

    return max(share_as_far_apart(draw(centred, seed, at_once)) for draw in (_shuffled, _half_reversed))


def _shuffled(centred: Floats, seed: int, at_once: int) -> Iterator[Floats]:
    """Draws in which each group deals its ranks out anew."""
    rng = np.random.default_rng(seed)
    for start in range(0, PERMUTATIONS, at_once):
        copies = np.tile(centred, (min(at_once, PERMUTATIONS - start), 1, 1))
        yield rng.permuted(copies, axis=2, out=copies)


def _half_reversed(centred: Floats, seed: int, at_once: int) -> Iterator[Floats]:
    """Draws in which a random half of the groups rank the other way round."""
    for signs in _signs(len(centred), seed, at_once):
        yield signs.T[:, :, None] * centred


def _signs(groups: int, seed: int, at_once: int) -> Iterator[Floats]:
    """Batches of 1 or −1, as (groups, draws)."""
    return (1 - 2.0 * heads for heads in Draws(np.ones(groups, int), PERMUTATIONS, seed).halves(at_once))


def _apartness(centred: Floats) -> Floats:
    """The test's statistic, for each draw of (draws, groups, methods).

    Each method is held to its own variance, or else erratic ones would pass for better and worse ones.
    """
    squares = np.einsum("dgm,dgm->dm", centred, centred)
    return np.asarray((centred.sum(axis=1) ** 2 / squares.clip(1e-12)).sum(axis=1))


def _could_be_first(ranks: Floats, seed: int, confidence: float) -> Bools:
    """As on one leaderboard, where two methods swap their ranks in a random half of the groups."""
    means, at_once = ranks.mean(axis=0), max(BATCH_CELLS // len(ranks), 1)
    behind = (ranks - ranks[:, [means.argmin()]]).T / len(ranks)
    leads = np.hstack([behind @ signs for signs in _signs(len(ranks), seed, at_once)])
    return Comparisons(-means, leads, confidence).could_be_first()
