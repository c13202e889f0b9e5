"""The Tile of Piérard et al. (arXiv:2412.04309): who wins under each score of a two-parameter family."""

import numpy as np

from betastar.analysis.scores import all_counts
from betastar.core.arrays import Floats, Ints
from betastar.model.leaderboard import Leaderboard


def tile_winners(board: Leaderboard, size: int = 501) -> Ints:
    """The winner's position in the board at each point, as `[a, b]`, with both from 0 to 1 in `size` steps.

    The score is ((1−a)·TN + a·TP) / ((1−a)·TN + (1−b)·FP + b·FN + a·TP). Where methods tie, one is given.
    """
    cells = np.array(all_counts(board, "the Tile"), dtype=float)
    contenders = np.arange(len(board))
    if len(board) > size:
        # A method that a winner equals or beats in all four cells can be dropped.
        better = cells * [[1], [-1], [-1], [1]]
        for winner in np.unique(_winners(cells, 5)):
            rivals = (better[:, contenders] > better[:, [winner]]).any(axis=0)
            contenders = contenders[rivals | (contenders == winner)]
    return contenders[_winners(cells[:, contenders], size)]


def _winners(cells: Floats, size: int) -> Ints:
    steps = np.linspace(0, 1, size)
    rows = np.array_split(steps, min(1 + size * cells.shape[1] // 2**21, size))
    return np.vstack([_along_b(cells, a[:, None], steps) for a in rows])


def _along_b(cells: Floats, a: Floats, b: Floats) -> Ints:
    """At a fixed a, each method's cost is a straight line in b. Follow the lowest from one to the next."""
    tp, fp, fn, tn = cells
    right = (1 - a) * tn + a * tp
    scale = np.divide(1, right, out=np.zeros_like(right), where=right > 0)
    start, slope = np.where(right > 0, fp * scale, np.inf), (fn - fp) * scale
    rows, leader = np.arange(len(a)), start.argmin(axis=1)
    winners = np.repeat(leader[:, None], len(b), axis=1)
    while len(rows):
        gain = slope[rows, leader][:, None] - slope[rows]
        with np.errstate(divide="ignore", invalid="ignore"):
            meets = np.where(gain > 0, (start[rows] - start[rows, leader][:, None]) / gain, np.inf)
        leader, change = meets.argmin(axis=1), meets.min(axis=1)
        rows, leader, change = (part[change < 1] for part in (rows, leader, change))
        winners[rows] = np.where(b >= change[:, None], leader[:, None], winners[rows])
    return winners
