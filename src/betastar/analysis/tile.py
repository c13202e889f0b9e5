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
    """At a fixed a, each method's cost is a straight line in b. Skip to where the lowest is overtaken."""
    tp, fp, fn, tn = cells
    right = (1 - a) * tn + a * tp
    scale = np.divide(1, right, out=np.zeros_like(right), where=right > 0)
    start, slope = np.where(right > 0, fp * scale, np.inf), (fn - fp) * scale
    rows, place = np.arange(len(a)), np.zeros(len(a), dtype=int)
    winners, changed = np.zeros((2, len(a), len(b)), dtype=np.intp)
    while len(rows):
        costs = start[rows] + slope[rows] * b[place, None]
        leader = costs.argmin(axis=1)
        winners[rows, place], changed[rows, place] = leader, place
        gain = slope[rows, leader][:, None] - slope[rows]
        with np.errstate(divide="ignore", invalid="ignore"):
            lead = np.where(gain > 0, (costs - costs.min(axis=1, keepdims=True)) / gain, np.inf).min(axis=1)
        place = np.maximum(b.searchsorted(b[place] + lead), place + 1)
        rows, place = rows[place < len(b)], place[place < len(b)]
    return np.take_along_axis(winners, np.maximum.accumulate(changed, axis=1), axis=1)
