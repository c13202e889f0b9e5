"""The main job: rank a leaderboard at its optimal β, and gather the evidence."""

from dataclasses import replace
from math import sqrt

import numpy as np

from betastar.analysis.audit import audit, audit_values, rules_of_thumb
from betastar.analysis.influence import leave_one_out, rests_on
from betastar.analysis.optimum import optimal_beta
from betastar.analysis.options import RankOptions
from betastar.analysis.path import rank_ranges
from betastar.analysis.ranking import ranking_at, ranks_at
from betastar.analysis.roc import roc_balance
from betastar.analysis.runs import run_scores
from betastar.core.grouping import group_by
from betastar.model.leaderboard import Leaderboard
from betastar.model.results.optimum import Audit
from betastar.model.results.verdict import Leader, Ranking, Verdict, Winner

USUAL_BETAS = 1.0, 0.5, 2.0
LEADERS = 10


def verdict_of(board: Leaderboard, options: RankOptions) -> Verdict:
    fixed, resampler = _fixed_beta(board, options), options.resampler
    optimum = optimal_beta(board)
    beta = fixed
    if beta is None:
        # If no pair is contested there is nothing to weigh, and F1 serves.
        beta = optimum.plateau.beta if optimum.plateau else 1.0
    ranking = ranking_at(board, beta)
    if resampler or board.runs:
        # By name, so that the order of the methods changes no test.
        tied = (ranking.ranks == 1).nonzero()[0].tolist()
        ranking = replace(ranking, leader=min(tied, key=board.names.__getitem__))
    return Verdict(
        board,
        optimum,
        published=audit(board, beta),
        beta_was_fixed=fixed is not None,
        ranking=ranking,
        f1_ranks=ranking.ranks if beta == 1 else ranks_at(board, 1),
        audits=_audits(board, options, fixed),
        winners=_winners(board),
        leaders=_leaders(board, ranking),
        tie_decided_first=fixed is None and _first_changes_at_optimum(board),
        rests_on=rests_on(board),
        leave_one_out=leave_one_out(board, ranking, fixed is not None),
        roc=roc_balance(board, ranking) if options.roc else None,
        bootstrap=resampler.resample(board, ranking, beta, optimum.beta) if resampler else None,
        runs=run_scores(board, ranking, beta, options.confidence),
    )


def _fixed_beta(board: Leaderboard, options: RankOptions) -> float | None:
    """The one that the user asked for, or else the one for whose best F-score the thresholds were chosen."""
    if options.at is None and board.table is not None:
        return board.table.best_f
    return options.at


def _audits(board: Leaderboard, options: RankOptions, fixed: float | None) -> tuple[Audit, ...]:
    betas = [*USUAL_BETAS, *options.betas]
    if fixed is not None:
        betas.append(fixed)
    audits = [audit(board, beta) for beta in dict.fromkeys(betas)]
    if options.recall_share is not None:
        audits.append(audit(board, recall_share=options.recall_share))
    audits += rules_of_thumb(board)
    audits += [audit(board, score=name) for name in options.scores]
    audits += [audit_values(board, name, values) for name, values in board.own_scores]
    return tuple(audits)


def _winners(board: Leaderboard) -> tuple[Winner, ...]:
    """Who is first, from β = 0 to infinity."""
    envelope, performance = board.family.envelope, board.performance_of_row
    rows = np.flatnonzero(np.isin(performance, [span.performance for span in envelope]))
    rows_of = group_by(rows.tolist(), lambda row: int(performance[row]))
    spans = sorted((low, row, high) for winner, low, high in envelope for row in rows_of[winner])
    return tuple(Winner(board.names[row], sqrt(low), sqrt(high)) for low, row, high in spans)


def _first_changes_at_optimum(board: Leaderboard) -> bool:
    family = board.family
    if not family.contested:
        return False
    changes = [span.low for span in family.envelope]
    return family.median in changes or any(
        abs(float(change) / float(family.median) - 1) < family.noise for change in changes
    )


def _leaders(board: Leaderboard, ranking: Ranking) -> tuple[Leader, ...]:
    """The first few rows of a ranking, each with its best and worst rank over all β."""
    rows = ranking.order[:LEADERS]
    rows = rows[board.found_something[rows]]
    best, worst = rank_ranges(board, rows)
    return tuple(map(Leader, [board.names[row] for row in rows], best.tolist(), worst.tolist()))
