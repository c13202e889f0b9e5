"""The ranking and the scores at one β."""

from math import inf, sqrt

import numpy as np

from betastar.analysis.plateau import as_typed
from betastar.analysis.scores import scores_at
from betastar.core.arrays import Ints
from betastar.core.lines import Weight
from betastar.errors import InputError
from betastar.model.leaderboard import Leaderboard
from betastar.model.verdict import Ranking


def check_beta(beta: float) -> float:
    if not beta >= 0:
        raise InputError(f"β is {beta:g}. Give a number from 0 (precision) to inf (recall).")
    return float(beta)


def squared(board: Leaderboard, beta: float) -> Weight:
    """β², exactly. A β is the decimal that was typed, unless it is the rounded root of a swap, as β* is."""
    if check_beta(beta) == inf:
        return inf
    q = as_typed(beta) ** 2
    if float(f"{beta:.12g}") != beta:
        swaps, margin = board.swaps, q / 2**50
        for place in {swaps.count(q)[0] - 1, swaps.count(q)[0]} - {-1, swaps.total}:
            if abs((swap := swaps.at(place)) - q) < margin and sqrt(swap) == beta:
                return swap
    return q


def ranking_at(board: Leaderboard, beta: float) -> Ranking:
    """Exact ranks under F_β, with its scores."""
    return Ranking(ranks_at(board, squared(board, beta)), scores_at(board.precision, board.recall, beta))


def ranks_at(board: Leaderboard, q: Weight) -> Ints:
    found = board.found_something
    ranks = np.full(len(board), np.count_nonzero(found) + 1)
    ranks[found] = board.swaps.lines.ranks_at(q)
    return ranks
