"""The ranking and the scores at one β."""

import numpy as np

from betastar.core.arrays import Floats, Ints, read_only
from betastar.model.arguments import check_beta
from betastar.model.leaderboard import Leaderboard
from betastar.model.results.verdict import Ranking


def ranking_at(board: Leaderboard, beta: float) -> Ranking:
    """The ranks under F_β, with its scores."""
    ranks = ranks_at(board, beta)
    return Ranking(ranks, read_only(board.family.scores_at(np.array([beta], float), slice(None))[:, 0]))


def ranks_at(board: Leaderboard, beta: float) -> Ints:
    return read_only(board.family.ranks_at(board.family.squared(check_beta(beta))))


def mid_ranks(ranks: Ints) -> Floats:
    """Tied methods get the mean of the places that they fill, so a tie neither gains nor costs.

    >>> mid_ranks(np.array([1, 2, 2, 4]))
    array([1. , 2.5, 2.5, 4. ])
    """
    return ranks + (np.bincount(ranks)[ranks] - 1) / 2
