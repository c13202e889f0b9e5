"""The same question in the ROC family: which weight of sensitivity against specificity ranks midway?"""

from fractions import Fraction
from math import comb, inf

from betastar.analysis.optimum import optimality
from betastar.analysis.scores import all_counts
from betastar.core.arrays import Ints, read_only
from betastar.core.engine import inversions
from betastar.core.engine.decimals import as_typed
from betastar.core.engine.family import Weight
from betastar.core.engine.pooled.lines import Lines
from betastar.core.engine.pooled.publishing import middle_span, plain_number
from betastar.core.engine.pooled.swaps import Swaps
from betastar.core.engine.ratios import Ratios
from betastar.core.engine.sorting import by_item
from betastar.core.grouping import distinct_values
from betastar.errors import InputError
from betastar.model.leaderboard import Leaderboard
from betastar.model.results.verdict import Ranking, RocBalance
from betastar.spelling import option


class OutsideRocError(InputError):
    """A method was tested on one class only. A study goes on without that group's ROC weight."""


def roc_balance(board: Leaderboard, beside: Ranking) -> RocBalance:
    """Weighted accuracy ranks by FPR + q·FNR with q = w/(1 − w), so the engine finds w as it finds β."""
    tp, fp, fn, tn = all_counts(board, option("roc"))
    for kind, cases in (("negative", fp + tn), ("positive", tp + fn)):
        if not cases.all():
            raise OutsideRocError(
                f'"{board.names[int(cases.argmin())]}" was tested on no {kind} case, so it has no place in '
                f"ROC space. Leave that method out, or leave out {option('roc')}."
            )
    false_alarms, misses = Ratios.of(fp, fp + tn), Ratios.of(fn, tp + fn)
    swaps = Swaps(Lines(false_alarms, misses))
    fair, published, q = None, 0.5, _odds(0.5)
    if swaps.total:
        fair = _weight(float(swaps.median))
        low, high, _ = middle_span(swaps)
        plain = plain_number(low, high, _weight, _odds)
        published, q = (plain, _odds(plain)) if plain else (fair, swaps.median)
    scores = 1 - (1 - published) * false_alarms.values - published * misses.values
    ranking = Ranking(read_only(swaps.lines.ranks_at(q)), read_only(scores))
    share = sum(swaps.count(Fraction(1))) / (2 * swaps.total) if swaps.total else None
    distance = kendall_distance(beside.ranks, ranking.ranks)
    return RocBalance(swaps.total, fair, published, share, optimality(share), distance, ranking)


def kendall_distance(ranks: Ints, others: Ints) -> float | None:
    """The share of pairs in opposite orders. Entries that are tied in both rankings count once."""
    distinct = distinct_values(ranks << 32 | others) & (2**32 - 1)
    pairs = comb(len(distinct), 2)
    return inversions.count(by_item(distinct.argsort(kind="stable"))) / pairs if pairs else None


def _weight(odds: float) -> float:
    return odds / (1 + odds)


def _odds(weight: float) -> Weight:
    return as_typed(weight) / (1 - as_typed(weight)) if weight < 1 else inf
