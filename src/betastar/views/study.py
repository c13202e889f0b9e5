"""A study as a document and as JSON."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from betastar.model.groups import label
from betastar.model.study import NEAR_F1, Study, Summary
from betastar.model.verdict import Verdict
from betastar.views import sentences
from betastar.views.columns import group_columns
from betastar.views.document import APART, Column, Document, Table, Text, describe, notes, record
from betastar.views.verdict import SCORE_LABELS, ranking_columns
from betastar.words import counted, f_name, percent, rough, some


@describe.register
def _(study: Study) -> Document:
    document: Document = [Text(answer(study), "answer")]
    document += [Text(words) for words in (_evidence(study.summary), _fragile(study)) if words]
    if study.groups:
        document += [groups_table(study), _mean_ranks(study), _rankings(study)]
    if len({verdict.beta for _, verdict in study.groups}) > 1:
        document.append(
            Text("Each group is ranked at its own β. To use one for all, pass it to --at.", "aside")
        )
    reasons = defaultdict(list)
    for skipped in study.skipped:
        reasons[skipped.reason].append(label(skipped.group))
    document += [
        Text(f"Not ranked: {some(groups, 12)}. {reason}", "aside") for reason, groups in reasons.items()
    ]
    return [*document, *notes(study.notes)]


@record.register
def _(study: Study) -> dict[str, Any]:
    return {
        "groups": [{"group": key} | record(verdict) for key, verdict in study.groups],
        "skipped": [vars(skipped) for skipped in study.skipped],
        "summary": vars(study.summary) | {"mean_optimality_f1": study.summary.mean_optimality_f1},
        "complete_groups": study.complete_groups,
        "mean_ranks": [vars(each) for each in study.mean_ranks],
        "source": study.source,
        "notes": study.notes,
    }


def answer(study: Study) -> str:
    if not study.groups:
        return "No group can be ranked."
    found, (_, first) = study.summary, study.groups[0]
    fixed = (
        f"Every group is ranked by {f_name(first.beta)}, fixed beforehand." if first.beta_was_fixed else ""
    )
    if found.beta_min is None or found.beta_max is None or found.pooled_beta is None:
        return (
            f"Every β gives the same rankings, since no group has a contested pair. {fixed or 'Rank by F1.'}"
        )
    where = counted(found.groups_with_beta, "group")
    if found.groups_with_beta < len(study.groups):
        where = f"the {found.groups_with_beta:,} of {len(study.groups):,} groups with a contested pair"
    span = f"runs from {rough(found.beta_min)} to {rough(found.beta_max)} over"
    if found.beta_min == found.beta_max:
        span = f"is {rough(found.beta_min)} in"
    advice = f"If one β must serve them all, take the pooled β, {rough(found.pooled_beta)}."
    if (found.mean_optimality_f1 or 0) >= (found.mean_optimality_pooled or 0):
        advice = f"If one β must serve them all, F1 does as well as the pooled β, {rough(found.pooled_beta)}."
    return f"The optimal β {span} {where}. {fixed or advice}"


def _evidence(found: Summary) -> str:
    if not found.groups_with_beta:
        return ""
    names = {"heuristic": "the heuristic", "target": "each group's target", **SCORE_LABELS}
    means = {names.get(name, name): mean for name, mean in found.mean_optimality.items()}
    means["the pooled β"] = found.mean_optimality_pooled or 1
    correlations = {
        "the heuristic": found.heuristic_correlation,
        "the class ratio": found.class_ratio_correlation,
    }
    near = counted(found.near_f1, "group") if found.near_f1 else "no group"
    optimality = some([f"{percent(mean)} for {name}" for name, mean in means.items()], len(means))
    low, high = NEAR_F1
    words = f"The optimum lies between {low:g} and {high:g} in {near}. Mean optimality is {optimality}."
    known = [f"at {r:.2f} with {name}" for name, r in correlations.items() if r is not None]
    return f"{words} On a log scale, the optimum correlates {some(known)}." if known else words


def _fragile(study: Study) -> str:
    groups = [label(key) for key, verdict in study.groups if sentences.caveat(verdict)]
    if not groups:
        return ""
    basis = f"fewer than {sentences.FEW_PAIRS} contested pairs, or mostly on one entry"
    return f"In {counted(len(groups), 'group')} β rests on {basis}: {some(groups)}."


def groups_table(study: Study) -> Table:
    verdicts = [verdict for _, verdict in study.groups]

    def column(key: str, heading: str, read: Callable[[Verdict], Any], style: str = "") -> Column:
        return Column(key, heading, [read(verdict) for verdict in verdicts], style)

    def optimality(name: str) -> Column:
        found = [audit.optimality if (audit := verdict.audit(name)) else None for verdict in verdicts]
        return Column(f"optimality_{name}", "F1 opt." * (name == "F1"), found, ".0%")

    columns = [
        column("methods", "", lambda each: each.optimum.methods),
        column("contested_pairs", "Pairs", lambda each: each.optimum.contested_pairs, ","),
        column("beta", "β*", lambda each: each.optimum.beta, "#.3g"),
        column("ranked_at", "Rank at", lambda each: each.beta, ".15g"),
        *map(optimality, dict.fromkeys(audit.label for verdict in verdicts for audit in verdict.audits)),
        column("first", "First", lambda each: some(each.first, 2) if each.winners else None),
    ]
    if any(verdict.roc for verdict in verdicts):
        columns.append(
            column(
                "sensitivity_weight", "ROC w", lambda each: each.roc and each.roc.sensitivity_weight, ".3f"
            )
        )
    if verdicts[0].bootstrap:
        columns += [
            column("beta_low", "β* from", lambda each: each.bootstrap and each.bootstrap.beta_low, "#.3g"),
            column("beta_high", "to", lambda each: each.bootstrap and each.bootstrap.beta_high, "#.3g"),
            column("win_share", "Wins", _win_share, ".0%"),
        ]
    keys = group_columns([key for key, _ in study.groups], {each.key for each in columns})
    return Table("Groups", keys + columns, main=True, caption=answer(study))


def _win_share(verdict: Verdict) -> float | None:
    return float(verdict.bootstrap.win_share[verdict.ranking.order[0]]) if verdict.bootstrap else None


def _mean_ranks(study: Study) -> Table | Text:
    if not study.mean_ranks:
        return Text("There are no mean ranks, since no group was entered by every method.", "aside")
    columns = [
        Column("method", "Method", [each.method for each in study.mean_ranks]),
        Column("mean_rank", "Mean rank", [each.mean_rank for each in study.mean_ranks], APART),
        Column("first_places", "Times first", [each.first_places for each in study.mean_ranks]),
    ]
    return Table(
        f"Mean ranks over the {counted(study.complete_groups, 'group')} that all methods entered", columns
    )


def _rankings(study: Study) -> Table:
    """Every group's ranking in one long table, with the columns that all of them have."""
    parts = [{column.key: column for column in ranking_columns(verdict)} for _, verdict in study.groups]
    columns = [
        replace(column, values=np.concatenate([part[key].values for part in parts]))
        for key, column in parts[0].items()
        if all(key in part for part in parts)
    ]
    columns = [replace(each, heading="Score") if each.key == "score" else each for each in columns]
    keys = [key for key, verdict in study.groups for _ in range(len(verdict.board))]
    return Table("Rankings", group_columns(keys, {each.key for each in columns}) + columns, on_request=True)
