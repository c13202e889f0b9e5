"""Scores, ranks and correlations along the path from precision to recall, for drawing.

These are doubles. What is published comes from the exact engine.
"""

from collections.abc import Sequence

import numpy as np

from betastar.analysis.audit import share_below
from betastar.analysis.optimum import count_pairs
from betastar.analysis.plateau import as_typed
from betastar.analysis.scores import scores_at
from betastar.core.arrays import Floats, Ints
from betastar.model.leaderboard import Leaderboard

LISTED_UP_TO = 700
"""With more distinct performances than this, swaps are counted and not listed."""


def ranks_along(board: Leaderboard, rows: Ints, betas: Floats) -> Ints:
    """The rank of some rows on the whole board, as (rows, betas)."""
    ranks: list[Ints] = []
    for some in np.array_split(betas, min(1 + len(board) * len(betas) // 2**18, len(betas))):
        scores = scores_at(board.precision, board.recall, some[:, None])
        ranks += map(np.searchsorted, np.sort(-scores), -scores[:, rows])
    return np.column_stack(ranks) + 1


def swap_points(board: Leaderboard, rows: Ints) -> tuple[Floats, Floats]:
    """The β and the score of each swap among these rows, in order. They must have found something."""
    precision, recall = board.precision[rows], board.recall[rows]
    swaps = Leaderboard(precision, recall).swaps
    betas, first = np.sqrt(swaps.listing.values), swaps.lines.entries[swaps.listing.first]
    return betas, scores_at(precision[first], recall[first], betas)


def correlations_along(board: Leaderboard, betas: Floats) -> tuple[Floats, Floats, Floats]:
    """τ(Pr;F_β), τ(F_β;Re), and the Fréchet variance: the sum of the two squared Kendall distances."""
    swaps = board.swaps
    if len(swaps.lines) <= LISTED_UP_TO:
        shares = swaps.listing.values.searchsorted(betas**2) / swaps.total
    else:
        weights = [beta if beta == np.inf else as_typed(beta) ** 2 for beta in betas.tolist()]
        shares = np.array([share_below(swaps, q) for q in weights])
    distances = np.array([shares, 1 - shares]) * swaps.total / count_pairs(board)
    return 1 - 2 * distances[0], 1 - 2 * distances[1], (distances**2).sum(axis=0)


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
    path, others = _ties_averaged(rankings), _ties_averaged(marked)
    centre = path.mean(axis=0)
    _, spread, axes = np.linalg.svd(path - centre, full_matrices=False)
    points = (path - centre) @ axes[:2].T
    signs = np.where([points[0, 0] > 0, points[0, 1] + points[-1, 1] > 0], -1, 1)
    return points * signs, (others - centre) @ axes[:2].T * signs, spread[:2] ** 2 / (spread**2).sum()


def _ties_averaged(rankings: Ints | Sequence[Ints]) -> Floats:
    """So that a β on a swap lies between the rankings on either side of it."""
    return np.array([ranks + (np.bincount(ranks)[ranks] - 1) / 2 for ranks in rankings])
