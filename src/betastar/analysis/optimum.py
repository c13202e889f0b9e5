"""The β that ranks midway between precision and recall."""

from functools import partial
from math import comb, sqrt

from betastar.core.engine.family import Family
from betastar.model.leaderboard import Leaderboard, check_is_board
from betastar.model.results.optimum import Optimum, Plateau


def optimal_beta(board: Leaderboard) -> Optimum:
    """Find β*, the root of the median of the β² at which pairs of methods swap, in O(n log n) time.

    From Piérard, Deliège and Van Droogenbroeck, arXiv:2511.22442. The plateau is our addition, and so is
    the β* of an average, which takes quadratic time.

    Args:
        board: The leaderboard.

    >>> optimum = optimal_beta(Leaderboard.from_precision_recall([0.9, 0.8, 0.6], [0.5, 0.8, 0.7]))
    >>> optimum.contested_pairs, round(optimum.beta, 3), optimum.plateau.beta
    (2, 0.761, 0.7)
    """
    check_is_board(board)
    family, distinct = board.family, count_distinct(board)
    pairs = comb(distinct, 2)
    sizes = len(board), distinct, pairs, family.contested
    tau = 1 - 2 * family.contested / pairs if pairs else None
    if not family.contested:
        return Optimum(*sizes, tau)
    beta, (first, last) = sqrt(family.median), family.outermost_swaps()
    return Optimum(*sizes, tau, beta, sqrt(first), sqrt(last), partial(_plateau, family))


def _plateau(family: Family) -> Plateau:
    beta, span = family.published()
    return Plateau(sqrt(span.low), sqrt(span.high), beta, optimality(span.passed / family.contested))


def optimality(recall_share: float | None) -> float:
    """1 for a ranking that is midway, or where no pair is contested; ½ for precision's or recall's."""
    return 1.0 if recall_share is None else 1 - abs(recall_share - 0.5)


def count_distinct(board: Leaderboard) -> int:
    """Entries with one precision and recall count once, and so do all that found nothing."""
    return len(board.family) if board.found_something.all() else len(board.family) + 1
