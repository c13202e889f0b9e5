"""Scores, ranks and correlations along the path from precision to recall, for figures and leaders."""

from collections.abc import Iterator, Sequence

import numpy as np

from betastar.analysis.audit import distances
from betastar.analysis.ranking import mid_ranks
from betastar.core.arrays import Floats, Ints
from betastar.core.engine.family import RankSteps, as_weight
from betastar.model.leaderboard import Leaderboard


def curves(board: Leaderboard, rows: Ints) -> list[dict[str, object]]:
    """Each row's score as start + Σ heights·β²/(β² + centres), for a page to work out at any β."""
    steps = board.family.curves(rows)
    centres = np.broadcast_to(steps.centres, steps.heights.shape)
    return [
        {"start": start, "heights": heights[heights != 0].tolist(), "centres": middles[heights != 0].tolist()}
        for start, heights, middles in zip(steps.start.tolist(), steps.heights, centres, strict=True)
    ]


def ranks_along(board: Leaderboard, rows: Ints, betas: Floats) -> Ints:
    """The rank of some rows on the whole board, as (rows, betas). It goes by doubles, and so is quick."""
    ranks: list[Ints] = []
    for some in np.array_split(betas, min(1 + len(board) * len(betas) // 2**18, len(betas))):
        costs = -board.family.scores_at(some, slice(None)).T
        ranks += map(np.searchsorted, np.sort(costs), costs[:, rows] - board.family.equal_within)
    return np.column_stack(ranks) + 1


def rank_steps(board: Leaderboard, rows: Ints) -> list[tuple[Floats, Ints]]:
    """For each row, the β at which its rank changes, starting with 0, and its rank from each of them on."""
    found: list[tuple[Floats, Ints]] = []
    for steps in _rank_steps(board, rows):
        seams = steps.starts()[1:]
        found += zip(np.split(np.sqrt(steps.values), seams), np.split(steps.ranks, seams), strict=True)
    in_order = iter(found)
    always_last = np.zeros(1), np.array([board.found_something.sum() + 1])
    return [next(in_order) if has_steps else always_last for has_steps in board.found_something[rows]]


def rank_ranges(board: Leaderboard, rows: Ints) -> Ints:
    """The best and the worst rank of each row over all β, as (2, rows)."""
    ranges = np.full((2, len(rows)), board.found_something.sum() + 1)
    found = [
        [extreme.reduceat(steps.ranks, steps.starts()) for extreme in (np.minimum, np.maximum)]
        for steps in _rank_steps(board, rows)
    ]
    if found:
        ranges[:, board.found_something[rows]] = np.hstack(found)
    return ranges


def _rank_steps(board: Leaderboard, rows: Ints) -> Iterator[RankSteps]:
    performances = board.performance_of_row[rows[board.found_something[rows]]]
    return map(board.family.rank_steps, board.family.in_blocks(performances))


def swap_points(board: Leaderboard, rows: Ints) -> tuple[Floats, Floats]:
    """The β and the score of each crossing among these rows, in order. They must have found something."""
    weights, one_of_pair = board.family.meetings(rows)
    return np.sqrt(weights), board.family.curves(one_of_pair).each_at(weights)


def correlations_along(board: Leaderboard, betas: Floats) -> tuple[Floats, Floats, Floats]:
    """τ(Pr;F_β), τ(F_β;Re), and the Fréchet variance: the sum of the two squared Kendall distances."""
    family = board.family
    found = np.transpose([distances(board, family.sides_at(as_weight(beta))) for beta in betas.tolist()])
    return 1 - 2 * found[0], 1 - 2 * found[1], (found**2).sum(axis=0)


def plateaus(swap_betas: Floats, most: int) -> tuple[Floats, Floats]:
    """Where each plateau starts, and a β inside it. Past `most`, evenly spaced ones are kept."""
    distinct = swap_betas[np.diff(swap_betas, prepend=0) > 1e-9 * swap_betas]
    inside = np.concatenate([distinct[:1] / 2, np.sqrt(distinct[1:] * distinct[:-1]), distinct[-1:] * 2])
    kept = evenly(len(inside), most)
    return np.append(0, distinct)[kept], inside[kept]


def evenly(count: int, most: int) -> Ints:
    """At most this many of the places from 0 to count − 1, with both ends."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def principal_plane(rankings: Ints, marked: Sequence[Ints]) -> tuple[Floats, Floats, Floats]:
    """Rank vectors in the plane of the path's two principal components, and the variance that each holds.

    The path runs from left to right, and bends upwards in its middle.
    """
    # With mid-ranks, a β on a swap lies between the rankings on either side of it.
    path, others = np.array(list(map(mid_ranks, rankings))), np.array(list(map(mid_ranks, marked)))
    centre = path.mean(axis=0)
    _, spread, axes = np.linalg.svd(path - centre, full_matrices=False)
    points = (path - centre) @ axes[:2].T
    signs = np.where([points[0, 0] > 0, points[0, 1] + points[-1, 1] > 0], -1, 1)
    return points * signs, (others - centre) @ axes[:2].T * signs, spread[:2] ** 2 / (spread**2).sum()
