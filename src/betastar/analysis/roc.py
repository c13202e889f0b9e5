"""The same question in the ROC family: which weight of sensitivity against specificity ranks midway?"""

from fractions import Fraction
from math import inf

import numpy as np

from betastar.analysis.audit import share_below
from betastar.analysis.optimum import optimality
from betastar.analysis.plateau import as_typed, middle_span, plain_number
from betastar.analysis.scores import all_counts
from betastar.core import inversions
from betastar.core.arrays import Ints
from betastar.core.lines import Lines, Weight
from betastar.core.ratios import Ratios
from betastar.core.sorting import by_item
from betastar.core.swaps import Swaps
from betastar.errors import InputError
from betastar.model.leaderboard import Leaderboard
from betastar.model.verdict import Ranking, RocBalance


class OutsideRocError(InputError):
    """A method was tested on one class only. A study goes on without that group's ROC weight."""


def roc_balance(board: Leaderboard, beside: Ranking) -> RocBalance:
    """Weighted accuracy ranks by FPR + q·FNR with q = w/(1 − w), so the engine finds w as it finds β."""
    tp, fp, fn, tn = all_counts(board, "--roc")
    for kind, cases in (("negative", fp + tn), ("positive", tp + fn)):
        if not cases.all():
            raise OutsideRocError(
                f'"{board.names[int(cases.argmin())]}" was tested on no {kind} case, so it has no place in '
                "ROC space. Leave that method out, or leave out --roc."
            )
    false_alarms, misses = Ratios.of(fp, fp + tn), Ratios.of(fn, tp + fn)
    swaps = Swaps(Lines(false_alarms, misses))
    fair, published, q = None, 0.5, _odds(Fraction(1, 2))
    if swaps.total:
        fair = _weight(float(swaps.median))
        plain = plain_number(middle_span(swaps), _weight, _odds)
        published, q = (plain, _odds(as_typed(plain))) if plain else (fair, swaps.median)
    scores = 1 - (1 - published) * false_alarms.values - published * misses.values
    ranking = Ranking(swaps.lines.ranks_at(q), scores)
    share = share_below(swaps, Fraction(1))
    distance = kendall_distance(beside.ranks, ranking.ranks)
    return RocBalance(swaps.total, fair, published, share, optimality(share), distance, ranking)


def kendall_distance(ranks: Ints, others: Ints) -> float | None:
    """The share of pairs in opposite orders. Entries that are tied in both rankings count once."""
    distinct = np.unique(ranks << 32 | others) & (2**32 - 1)
    pairs = len(distinct) * (len(distinct) - 1) // 2
    return inversions.count(by_item(distinct.argsort(kind="stable"))) / pairs if pairs else None


def _weight(odds: float) -> float:
    return odds / (1 + odds)


def _odds(weight: Fraction) -> Weight:
    return weight / (1 - weight) if weight < 1 else inf
