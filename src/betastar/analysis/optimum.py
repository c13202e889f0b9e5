"""The β that ranks midway between precision and recall."""

from math import sqrt

from betastar.analysis.plateau import middle_span, plain_number
from betastar.model.leaderboard import Leaderboard, check_is_board
from betastar.model.optimum import Optimum, Plateau


def optimal_beta(board: Leaderboard) -> Optimum:
    """Find β*, the root of the median of the β² at which pairs of methods swap, in O(n log n) time.

    From Piérard, Deliège and Van Droogenbroeck, arXiv:2511.22442. The plateau is our addition.

    >>> optimum = optimal_beta(Leaderboard.from_precision_recall([0.9, 0.8, 0.6], [0.5, 0.8, 0.7]))
    >>> optimum.contested_pairs, round(optimum.beta, 3), optimum.plateau.beta
    (2, 0.761, 0.7)
    """
    check_is_board(board)
    swaps, pairs = board.swaps, count_pairs(board)
    sizes = len(board), count_distinct(board), pairs, swaps.total
    tau = 1 - 2 * swaps.total / pairs if pairs else None
    if not swaps.total:
        return Optimum(*sizes, tau)
    beta, span = sqrt(swaps.median), middle_span(swaps)
    published = plain_number(span, sqrt, lambda number: number**2) or beta
    plateau = Plateau(sqrt(span.low), sqrt(span.high), published, optimality(span.passed / swaps.total))
    return Optimum(*sizes, tau, beta, sqrt(swaps.at(0)), sqrt(swaps.at(swaps.total - 1)), plateau)


def optimality(recall_share: float | None) -> float:
    return 1.0 if recall_share is None else 1 - abs(recall_share - 0.5)


def count_distinct(board: Leaderboard) -> int:
    """Entries with one precision and recall count once, and so do all that found nothing."""
    return len(board.swaps.lines) + (not board.found_something.all())


def count_pairs(board: Leaderboard) -> int:
    distinct = count_distinct(board)
    return distinct * (distinct - 1) // 2
