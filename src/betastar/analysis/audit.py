"""Where does a score's ranking stand between precision and recall?"""

from fractions import Fraction
from math import comb, inf, sqrt

import numpy as np
from numpy.typing import ArrayLike

from betastar.analysis.optimum import count_distinct, optimality
from betastar.analysis.scores import all_counts, built_in_score, has_tn
from betastar.core.arrays import Array, Floats, Ints
from betastar.core.engine.decimals import as_typed
from betastar.core.engine.family import Sides, Weight
from betastar.core.engine.ratios import NOISE, Ratios
from betastar.core.engine.sorting import by_item
from betastar.errors import InputError
from betastar.model.arguments import check_beta
from betastar.model.leaderboard import Leaderboard, check_is_board
from betastar.model.results.optimum import Audit
from betastar.words import typed


def audit(
    board: Leaderboard,
    beta: float | None = None,
    *,
    recall_share: float | None = None,
    score: str | ArrayLike | None = None,
) -> Audit:
    """Audit one of three things: an F_β, the β that has a wanted recall share, or any other score.

    Args:
        board: The leaderboard.
        beta: The β of the F-score to audit, from 0 (precision) to inf (recall).
        recall_share: Audit the β that sides with recall in this share of the contested pairs.
        score: A built-in name (accuracy, balanced-accuracy, mcc, kappa, iou, sivf), or one value a method,
            where higher is better.

    >>> board = Leaderboard.from_precision_recall([0.9, 0.8, 0.6], [0.5, 0.8, 0.7])
    >>> audit(board, beta=2).recall_share, audit(board, beta=2).optimality
    (1.0, 0.5)
    """
    check_is_board(board)
    if sum(given is not None for given in (beta, recall_share, score)) != 1:
        raise InputError("An audit is of one thing. Give just one of beta, recall_share and score.")
    if beta is not None:
        return audit_weight(board, f"F{typed(beta)}", board.family.squared(check_beta(beta)), float(beta))
    if recall_share is not None:
        check_recall_share(recall_share)
        if not board.family.contested:
            return _on_board(board, "target", None, Sides(0, 0))
        return audit_weight(board, "target", board.family.quantile(as_typed(recall_share)))
    if isinstance(score, str):
        return audit_values(board, score, built_in_score(board, score))
    return audit_values(board, "score", np.asarray(score))


def audit_weight(board: Leaderboard, label: str, q: Weight, beta: float | None = None) -> Audit:
    return _on_board(board, label, sqrt(q) if beta is None else beta, board.family.sides_at(q))


def rules_of_thumb(board: Leaderboard) -> list[Audit]:
    """The paper's heuristic, β² = mean FP / mean FN, and the skew-insensitive F1, where counts allow."""
    found = []
    if board.parts is None and board.counts and (board.counts.fp.any() or board.counts.fn.any()):
        found.append(audit_weight(board, "heuristic", _ratio_of_sums(board.counts.fp, board.counts.fn)))
    if has_tn(board):
        tp, fp, fn, tn = all_counts(board, "SIVF")
        negatives, positives = fp + tn, tp + fn
        priors = positives / np.maximum(negatives + positives, 1e-300)
        if np.ptp(priors) <= 1e-9 * priors.max():
            found.append(audit_weight(board, "SIVF", _ratio_of_sums(negatives, positives)))
        else:
            # SIVF is an F_β only on one test set.
            found.append(audit_values(board, "SIVF", built_in_score(board, "sivf")))
    return found


def audit_values(board: Leaderboard, label: str, values: Array) -> Audit:
    """Entries that share a precision and recall count once, with the mean of their values."""
    if values.shape != (len(board),) or values.dtype.kind not in "biuf":
        raise InputError(f"The score {label} needs one number for each of the {len(board)} methods.")
    if not np.isfinite(values).all():
        name = board.names[int(np.isfinite(values).argmin())]
        raise InputError(f'"{name}": {label} is missing or infinite. Fill it in, or leave the method out.')
    performance = board.performance_of_row
    levels = _levels(-np.bincount(performance, values) / np.bincount(performance))
    return _on_board(board, label, None, board.family.sides_of(levels))


def check_recall_share(share: float) -> None:
    if not 0 <= share <= 1:
        raise InputError(f"The recall share is {share:g}. Give a number from 0 to 1, such as 0.8.")


def _on_board(board: Leaderboard, label: str, beta: float | None, sides: Sides) -> Audit:
    contested = board.family.contested
    share = sides.with_recall / contested if contested else None
    to_precision, to_recall = (
        1 - 2 * distance if count_distinct(board) > 1 else None for distance in distances(board, sides)
    )
    return Audit(label, beta, share, optimality(share), to_precision, to_recall, sides.reversed_pairs)


def distances(board: Leaderboard, sides: Sides) -> tuple[float, float]:
    """Kendall's distances to the precision ranking and to the recall ranking, as shares of all pairs."""
    pairs = max(comb(count_distinct(board), 2), 1)
    with_precision = board.family.contested - sides.with_recall
    return (sides.with_recall + sides.reversed_pairs) / pairs, (with_precision + sides.reversed_pairs) / pairs


def _levels(values: Floats) -> Ints:
    """Dense ranks, where rounding noise does not split a tie."""
    order = values.argsort()
    ascending = values[order]
    steps = np.diff(ascending, prepend=ascending[0]) > NOISE * np.abs(ascending)
    return by_item(order, steps.cumsum())


def _ratio_of_sums(top: Array, bottom: Array) -> Weight:
    if not bottom.any():
        return inf
    if top.dtype.kind != "f":
        return Fraction(_whole_sum(top), _whole_sum(bottom))
    numerator, denominator = Ratios(np.array([top.sum() / bottom.sum()])).exact(slice(None))
    return Fraction(int(numerator[0]), int(denominator[0]))


def _whole_sum(counts: Ints) -> int:
    """In two halves, which cannot overflow."""
    high, low = counts >> 26, counts & (2**26 - 1)
    return int(high.sum()) * 2**26 + int(low.sum())
