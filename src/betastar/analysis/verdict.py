"""The main job: rank a leaderboard at its optimal β, and gather the evidence."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypedDict, Unpack, cast

from betastar.analysis.audit import audit, audit_values, check_share, rules_of_thumb
from betastar.analysis.bootstrap import bootstrap, check_resampling
from betastar.analysis.influence import leave_one_out, rests_on
from betastar.analysis.leaders import leaders, winners
from betastar.analysis.optimum import optimal_beta
from betastar.analysis.ranking import check_beta, ranking_at, ranks_at
from betastar.analysis.roc import roc_balance
from betastar.model.leaderboard import Leaderboard
from betastar.model.verdict import Verdict

USUAL_BETAS = 1.0, 0.5, 2.0


class RankOptions(TypedDict, total=False):
    """What else to ask of a leaderboard."""

    betas: Sequence[float]
    """Audit these β as well as 1, 0.5 and 2."""
    recall_share: float | None
    """Audit the β that sides with recall in this share of the contested pairs."""
    scores: Sequence[str]
    """Audit these built-in scores."""
    at: float | None
    """Rank at this β, fixed beforehand, and not at the optimal one."""
    roc: bool
    """Also find the fair weighting of sensitivity and specificity."""
    resamples: int | None
    """Run a paired bootstrap of this size, with `seed` (0) and `confidence` (0.95)."""
    seed: int
    confidence: float


def check_options(options: RankOptions) -> None:
    """Refuse what no leaderboard could satisfy, so that a long count is not wasted."""
    if unknown := options.keys() - RankOptions.__optional_keys__:
        raise TypeError(
            f"Unknown option {min(unknown)}. Choose from {', '.join(RankOptions.__annotations__)}."
        )
    for beta in [*options.get("betas", ()), options.get("at") or 0]:
        check_beta(beta)
    check_share(options.get("recall_share") or 0)
    check_resampling(options.get("resamples"), options.get("seed", 0), options.get("confidence", 0.95))


def split_options(options: Mapping[str, Any], own: Collection[str]) -> tuple[RankOptions, Any]:
    """The options for `rank`, checked, and those that are the caller's own."""
    ranking = cast(RankOptions, {name: value for name, value in options.items() if name not in own})
    check_options(ranking)
    return ranking, {name: value for name, value in options.items() if name in own}


def rank(board: Leaderboard, **options: Unpack[RankOptions]) -> Verdict:
    """Rank the methods midway between precision and recall, and say what F1 and others would have done.

    >>> board = Leaderboard.from_precision_recall([0.9, 0.8, 0.6], [0.5, 0.8, 0.7], names="ABC")
    >>> verdict = rank(board)
    >>> verdict.beta, [board.names[row] for row in verdict.ranking.order]
    (0.7, ['B', 'A', 'C'])
    """
    check_options(options)
    at, resamples, share = options.get("at"), options.get("resamples"), options.get("recall_share")
    optimum = optimal_beta(board)
    beta = at if at is not None else optimum.plateau.beta if optimum.plateau else 1.0
    ranking = ranking_at(board, beta)
    betas = dict.fromkeys([*USUAL_BETAS, *options.get("betas", ()), *([] if at is None else [at])])
    audits = [audit(board, each) for each in betas]
    audits += [] if share is None else [audit(board, recall_share=share)]
    audits += rules_of_thumb(board)
    audits += [audit(board, score=name) for name in options.get("scores", ())]
    audits += [audit_values(board, name, values) for name, values in board.own_scores]
    firsts, changes_at_optimum = winners(board)
    seed, confidence = options.get("seed", 0), options.get("confidence", 0.95)
    return Verdict(
        board,
        optimum,
        published=audit(board, beta),
        beta_was_fixed=at is not None,
        ranking=ranking,
        f1_ranks=ranking.ranks if beta == 1 else ranks_at(board, Fraction(1)),
        audits=tuple(audits),
        winners=firsts,
        leaders=leaders(board, ranking),
        tie_decided_first=changes_at_optimum and at is None,
        rests_on=rests_on(board),
        leave_one_out=leave_one_out(board, ranking, at is not None),
        roc=roc_balance(board, ranking) if options.get("roc") else None,
        bootstrap=None if resamples is None else bootstrap(board, resamples, seed, confidence, at),
    )
