"""The ranking and the scores at one β."""

from fractions import Fraction
from math import inf, sqrt

import numpy as np

from betastar.analysis.plateau import as_typed
from betastar.core.arrays import Floats, Ints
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
    return Ranking(ranks_at(board, squared(board, beta)), f_beta(board, beta))


def ranks_at(board: Leaderboard, q: Weight) -> Ints:
    found = board.found_something
    ranks = np.full(len(board), np.count_nonzero(found) + 1)
    ranks[found] = board.swaps.lines.ranks_at(q)
    return ranks


def f_beta(board: Leaderboard, beta: float) -> Floats:
    """F_β = (1 + β²)·Pr·Re / (β²·Pr + Re), from 0 to 1. It is 0 for a method that found nothing."""
    on_precision = 0.0 if beta == inf else float(1 / (1 + Fraction(beta) ** 2))
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = 1 / (on_precision / board.precision + (1 - on_precision) / board.recall)
    return np.where(board.found_something, scores, 0.0)
