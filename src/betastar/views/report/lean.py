"""How the usual scores lean between precision and recall. A page says so first, as the paper does."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import inf

from betastar.core.grouping import group_by
from betastar.model.results.scorer_ranking import ScoreRanking
from betastar.model.results.study import Study, verdicts_of
from betastar.model.results.units import UnitRanking
from betastar.model.results.verdict import Verdict
from betastar.views.results.sentences import capitalised
from betastar.words import counted, f_name, percent, phrase

USUAL = 1.0, 2.0


def lean(result: object, best_f: float | None, is_first: bool) -> str:
    """Of thresholds chosen for a `best_f`, only that score: another would have other thresholds.

    That nothing is contested is said only in the section that `is_first` on its page.
    """
    rankings, betas = _rankings(result, best_f, is_first), USUAL if best_f is None else [best_f]
    if isinstance(result, Verdict) and result.optimum.contested_pairs and 0 < result.beta < inf:
        betas = list(dict.fromkeys([*betas, result.beta]))
    contested = {unit: ranking for unit, ranking in rankings.items() if ranking and _contested(ranking)}
    units = list(contested or rankings)
    opening = f"By {units[0]}, " if len(units) == 1 and units[0] else ""
    if contested:
        sides = group_by(betas, lambda beta: _sides(contested, beta))
        leanings = " ".join(f"{_do(alike, 'side')} {side}." for side, alike in sides.items())
        words = f"{opening}{_contest(list(contested.values()))} {leanings}"
    elif is_first and any(map(_has_rivals, rankings.values())):
        agreement = "precision and recall put no two methods in opposite orders"
        words = f"{opening}{agreement}, so {_do(betas, 'take')} no side."
    else:
        return ""
    return capitalised(words)


def _rankings(result: object, best_f: float | None, is_first: bool) -> Mapping[str, Verdict | Study | None]:
    """Those to speak of, by their units, or by "" where there is no other."""
    if isinstance(result, Verdict | Study):
        return {"": result}
    if isinstance(result, UnitRanking) and is_first:
        return result.units
    if isinstance(result, ScoreRanking) and (best_f is not None or _contested(result.board)):
        return {result.deciding_unit if len(result.units) > 1 else "": result.board}
    return {}


def _contest(rankings: Sequence[Verdict | Study]) -> str:
    if len(rankings) == 1 and isinstance(verdict := rankings[0], Verdict):
        pairs = counted(verdict.optimum.contested_pairs, "pair")
        return f"precision and recall put {pairs} of methods in opposite orders."
    return "where precision and recall put two methods in opposite orders,"


def _has_rivals(ranking: Verdict | Study | None) -> bool:
    return any(len(verdict.board) > 1 for _, verdict in verdicts_of(ranking))


def _do(betas: Sequence[float], verb: str) -> str:
    return f"{phrase(list(map(f_name, betas)))} {verb}{'s' if len(betas) == 1 else ''}"


def _sides(rankings: Mapping[str, Verdict | Study], beta: float) -> str:
    if len(rankings) > 1:
        sides = group_by(rankings, lambda unit: _favoured(_share(rankings[unit], beta)))
        return "more " + ", and ".join(f"{side} by {phrase(units)}" for side, units in sides.items())
    (ranking,) = rankings.values()
    if isinstance(ranking, Study):
        tally = Counter(_favoured(_share(verdict, beta)) for verdict in _contested(ranking))
        (side, most), *others = tally.most_common()
        return phrase(
            [f"{side} in {counted(most, 'group')}", *(f"{side} in {count:,}" for side, count in others)]
        )
    share, pairs = _share(ranking, beta), ranking.optimum.contested_pairs
    side = "with each" if share == 0.5 and pairs > 1 else _favoured(share)
    return f"{side} in {_how_many(max(share, 1 - share), pairs)}"


def _how_many(share: float, pairs: int) -> str:
    if pairs == 1:
        return "it"
    if share == 0.5:
        return "half of them"
    if share == 1:
        return "both" if pairs == 2 else "all of them"
    return f"{percent(share)} of them"


def _contested(ranking: Verdict | Study | None) -> list[Verdict]:
    return [verdict for _, verdict in verdicts_of(ranking) if verdict.optimum.contested_pairs]


def _share(ranking: Verdict | Study, beta: float) -> float:
    """Of all its contested pairs, those that this score settles as recall does."""
    with_recall, pairs = 0.0, 0
    for verdict in _contested(ranking):
        audit = next(audit for audit in (verdict.published, *verdict.audits) if audit.beta == beta)
        with_recall += (audit.recall_share or 0) * verdict.optimum.contested_pairs
        pairs += verdict.optimum.contested_pairs
    return round(with_recall / pairs, 12)


def _favoured(recall_share: float) -> str:
    if recall_share == 0.5:
        return "with neither"
    return "with recall" if recall_share > 0.5 else "with precision"
