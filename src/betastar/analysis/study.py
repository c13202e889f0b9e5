"""Many leaderboards at once: the paper's main experiment."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf, sqrt
from statistics import fmean

import numpy as np

from betastar.analysis.audit import audit_weight
from betastar.analysis.mean_ranks import entered_by_all, mean_ranks
from betastar.analysis.options import RankOptions
from betastar.analysis.roc import OutsideRocError
from betastar.analysis.scores import all_counts, has_tn
from betastar.analysis.verdict import verdict_of
from betastar.core.engine.pooled.family import pooled_median
from betastar.core.grouping import group_by
from betastar.errors import InputError
from betastar.model.groups import Groups, label
from betastar.model.leaderboard import Leaderboard
from betastar.model.results.study import NEAR_F1, Study, Summary
from betastar.model.results.verdict import Verdict
from betastar.progress import tracked
from betastar.words import listed


def study_of(groups: Groups, options: RankOptions) -> Study:
    found, without_roc = [], []
    for key, board in tracked(groups.boards, "Ranking"):
        try:
            found.append((key, verdict_of(board, options)))
        except OutsideRocError:
            found.append((key, verdict_of(board, replace(options, roc=False))))
            without_roc.append(label(key))
        except InputError as error:
            raise error.at(f"In the group {label(key)}") from None
    summary = _summary([verdict for _, verdict in found if verdict.optimum.beta])
    notes = groups.notes
    if without_roc:
        notes += (f"A method saw only one class in {listed(without_roc)}, so there is no ROC weight there.",)
    complete = entered_by_all(found)
    means, test = mean_ranks(complete, groups.are_tasks, options.seed, options.confidence)
    return Study(
        tuple(found), groups.skipped, summary, means, len(complete), groups.source, notes, groups.table, test
    )


def _summary(verdicts: Sequence[Verdict]) -> Summary:
    if not verdicts:
        return Summary(groups_with_beta=0)
    boards = [verdict.board for verdict in verdicts]
    betas = [sqrt(board.family.median) for board in boards]
    pooled = pooled_median([board.family for board in boards])
    heuristics = [verdict.audit("heuristic") for verdict in verdicts]
    audits = group_by((audit for verdict in verdicts for audit in verdict.audits), lambda audit: audit.label)
    return Summary(
        groups_with_beta=len(boards),
        near_f1=sum(NEAR_F1[0] <= beta <= NEAR_F1[1] for beta in betas),
        beta_min=min(betas),
        beta_max=max(betas),
        pooled_beta=sqrt(pooled),
        mean_optimality={name: fmean(audit.optimality for audit in alike) for name, alike in audits.items()},
        mean_optimality_pooled=fmean(audit_weight(board, "pooled", pooled).optimality for board in boards),
        heuristic_correlation=_log_correlation(
            betas, [audit.beta if audit else None for audit in heuristics]
        ),
        class_ratio_correlation=_log_correlation(betas, [_class_ratio(board) for board in boards]),
    )


def _class_ratio(board: Leaderboard) -> float | None:
    if not has_tn(board):
        return None
    tp, fp, fn, tn = (part.sum(dtype=float) for part in all_counts(board, "the class ratio"))
    return float((fp + tn) / (tp + fn))


def _log_correlation(betas: Sequence[float], predictors: Sequence[float | None]) -> float | None:
    pairs = zip(betas, predictors, strict=True)
    logs = np.log([(beta, predictor) for beta, predictor in pairs if predictor and predictor < inf])
    if len(logs) < 3 or np.ptp(logs, axis=0).min() < 1e-9:
        return None
    return float(np.corrcoef(logs.T)[0, 1])
