"""A study as a document and as JSON."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from betastar.core.grouping import group_by
from betastar.model.results.study import Study, Summary
from betastar.model.results.verdict import Verdict
from betastar.spelling import option
from betastar.views.document import (
    APART,
    Column,
    Document,
    Fields,
    TableBlock,
    brief,
    describe,
    details,
    joined,
    notes,
    paragraph,
    record,
)
from betastar.views.results import sentences, significance
from betastar.views.results.columns import group_columns, with_ranks_hidden
from betastar.views.results.optimum import OPTIMALITY, label_column
from betastar.views.results.score_tables import MOST_SHOWN, scores_by_group
from betastar.views.results.sentences import group_title
from betastar.views.results.verdict import ranking_columns, was_audit_asked_for
from betastar.words import counted, f_name, percent, phrase, rough, some

MEANINGS = {
    "contested_pairs": "the contested pairs of methods, which precision and recall put in opposite orders",
    "beta": "the β that settles half of them each way",
    "beta_low": "how far the midpoint varies between resamples",
    "sensitivity_weight": "the fair weight of sensitivity against specificity",
    "rivals": "how many other methods could be first there",
}


@describe.register
def describe_study(study: Study) -> Document:
    document: Document = paragraph("answer", answer(study), significance.study_answer(study), role="answer")
    if study.groups:
        document += _evidence(study)
    unranked = (
        f"Not ranked: {some([group_title(skip.group) for skip in skipped], 12)}. {reason}"
        for reason, skipped in group_by(study.skipped, lambda skip: skip.reason).items()
    )
    return [*document, *paragraph("skipped", *unranked, role="aside"), *notes(study.notes)]


def _evidence(study: Study) -> Document:
    publish = f"To publish: {to_publish(study)}" if len(study.mean_ranks) > 1 else ""
    return [
        *_tables(study),
        *brief(*paragraph("mismatches", _mismatches(study, most_groups=1))),
        *details(*paragraph("mismatches", _mismatches(study, most_groups=3))),
        *paragraph("empty-cases", _runs_left_out(study), role="aside"),
        *paragraph("resampling", _tests_in_groups(study)),
        *brief(*paragraph("beta", _why_in_brief(study))),
        *details(*paragraph("beta", choice_of_beta(study), _fragile(study))),
        _audit(study.summary, on_request=not any(map(was_audit_asked_for, study.verdicts))),
        *paragraph("own-betas", _one_beta(study), role="hint"),
        *details(*paragraph("publish", publish)),
        _rankings(study),
    ]


def _tables(study: Study) -> Document:
    """In brief, the first of the scores, the mean ranks and the groups that there is to show."""
    tables = [table for table in (_mean_ranks(study), _groups_table(study)) if table is not None]
    if scores := scores_by_group(study):
        tables.insert(len(tables) if scores.on_request else 0, scores)
    if any(verdict.roc for verdict in study.verdicts):  # Only the table of groups has the ROC weights.
        return [*tables]
    daggers = significance.within_groups({"": study}) if tables[0].name == "mean-ranks" else ""
    return [tables[0], *details(*tables[1:]), *brief(*paragraph("resampling", daggers))]


def _one_beta(study: Study) -> str:
    if sentences.shared_beta(study.verdicts) is not None:
        return ""
    beta = 1 if _is_f1_as_good(study.summary) else float(rough(study.summary.pooled_beta or 1))
    return f"For one β in all groups, add {option('at', beta)}."


def _is_f1_as_good(summary: Summary) -> bool:
    return (summary.mean_optimality_f1 or 0) >= (summary.mean_optimality_pooled or 0)


@record.register
def record_study(study: Study) -> Fields:
    return {
        "groups": [{"group": key} | record(verdict) for key, verdict in study.groups],
        "skipped": [vars(skipped) for skipped in study.skipped],
        "summary": vars(study.summary) | {"mean_optimality_f1": study.summary.mean_optimality_f1},
        "complete_groups": study.complete_groups,
        "mean_ranks": [vars(method) for method in study.mean_ranks],
        "rank_test": study.rank_test and vars(study.rank_test),
        "to_publish": to_publish(study),
        "source": study.source,
        "notes": study.notes,
    }


def answer(study: Study) -> str:
    if not study.groups:
        return "No group can be ranked."
    groups = counted(study.complete_groups, "group")
    if len(study.mean_ranks) == 1:
        return f"{study.mean_ranks[0].method} is the only method. Its scores in {groups} follow."
    verdicts = study.verdicts
    if not study.mean_ranks:
        return _as_asked(verdicts) + _most_often_first(verdicts)
    best = [method for method in study.mean_ranks if method.mean_rank == study.mean_ranks[0].mean_rank]
    rank = f"the best mean rank, {rough(best[0].mean_rank)}, over {_complete_groups(study)}"
    if len(best) > 1:
        return f"{_as_asked(verdicts)}{sentences.tied([method.method for method in best])} share {rank}."
    firsts = f"{best[0].first_places or 'none'} of them"
    if best[0].first_places == study.complete_groups:
        firsts = {1: "it", 2: "both"}.get(study.complete_groups, "all of them")
    return f"{_as_asked(verdicts)}{best[0].method} has {rank}, and is first in {firsts}."


def _complete_groups(study: Study) -> str:
    groups = counted(study.complete_groups, "group")
    return groups if study.complete_groups == len(study.groups) else f"the {groups} that all methods entered"


def _as_asked(verdicts: Sequence[Verdict]) -> str:
    """The start of the answer, if the user gave β."""
    if not sentences.was_asked_for(verdicts[0]):
        return ""
    words = f"Ranked as asked by {sentences.score_name(verdicts[0].board, verdicts[0].beta)}, "
    if not any(verdict.optimum.plateau for verdict in verdicts):
        return words
    fair = [verdict.published.optimality for verdict in verdicts if sentences.is_fair(verdict)]
    how = "fair" if min(fair, default=1) >= sentences.MIDWAY else "as fair as any"
    return f"{words}which is {how} in {len(fair) or 'none'} of {counted(len(verdicts), 'group')}, "


def _most_often_first(verdicts: Sequence[Verdict]) -> str:
    firsts = Counter(name for verdict in verdicts if verdict.winners for name in set(verdict.first))
    wins = max(firsts.values(), default=0)
    incomplete = "No group was entered by every method, so there is no mean rank."
    if wins < 2:
        words = "no method" if sentences.was_asked_for(verdicts[0]) else "No method"
        return f"{words} is first in more than one group. {incomplete}"
    names = sorted(name for name, count in firsts.items() if count == wins)
    often = f"first most often, in {wins:,} of {counted(len(verdicts), 'group')}"
    return f"{sentences.tied(names)} {'is' if len(names) == 1 else 'are each'} {often}. {incomplete}"


def to_publish(study: Study) -> str:
    """The words for a paper."""
    verdicts = study.verdicts
    if not verdicts:
        return ""
    first, runs = verdicts[0], sentences.runs_in(verdicts)
    beta = sentences.shared_beta(verdicts)
    words = f"Methods are ranked by {sentences.score_name(first.board, beta)}"
    if runs:
        words += f" over {runs}"
    if beta is None:
        words += f", at a β that ranks midway between precision and recall in each group ({_betas(study)})"
    method = [f"{words}.", _mean_optimality(study) if beta is not None else ""]
    if tested := next((verdict for verdict in verdicts if significance.is_tested(verdict)), None):
        method.append(
            f"In each group they are compared by {significance.compared_by(tested)}, allowing for all pairs."
        )
    outcome = answer(study).removeprefix(_as_asked(verdicts))
    test = significance.study_answer(study, len(study.mean_ranks))
    return joined(*method, outcome, test, _fragile(study, MOST_SHOWN))


def _betas(study: Study) -> str:
    betas = [verdict.beta for verdict in study.verdicts]
    if len(betas) > MOST_SHOWN:
        return f"from {sentences.exact(min(betas))} to {sentences.exact(max(betas))}"
    named = [f"{sentences.exact(verdict.beta)} for {group_title(key)}" for key, verdict in study.groups]
    return phrase(named, "; " if len(study.groups[0][0]) > 1 else ", ")


def _mean_optimality(study: Study) -> str:
    contested = [verdict for verdict in study.verdicts if verdict.optimum.plateau]
    if not contested:
        return ""
    share = fmean(verdict.published.recall_share or 0 for verdict in contested)
    side = f"{'recall' if share > 0.5 else 'precision'} in {percent(max(share, 1 - share))}"
    optimality = percent(fmean(verdict.published.optimality for verdict in contested))
    return (
        f"On average {f_name(contested[0].beta)} sides with {side} of the pairs on which precision and "
        f"recall disagree, and its optimality is {optimality}."
    )


def choice_of_beta(study: Study) -> str:
    summary, first = study.summary, study.verdicts[0]
    if len(study.mean_ranks) == 1:
        return ""
    score = sentences.score_name(first.board, first.beta)
    if summary.beta_min is None or summary.beta_max is None or summary.pooled_beta is None:
        agreement = "Precision and recall put no two methods in opposite orders, in any group."
        return f"{agreement} All are ranked by {score}."
    where = counted(summary.groups_with_beta, "group")
    if summary.groups_with_beta < len(study.groups):
        where = f"the {summary.groups_with_beta:,} of {len(study.groups):,} groups where the two disagree"
    span = f"runs from {rough(summary.beta_min)} to {rough(summary.beta_max)} over"
    if summary.beta_min == summary.beta_max:
        span = f"is {rough(summary.beta_min)} in"
    words = f"The β that ranks midway between precision and recall {span} {where}."
    if first.is_at_best_f:
        return f"Every group is ranked by {score}, for which the thresholds were chosen. {words}"
    if first.beta_was_fixed:
        return f"{_mean_optimality(study)} {words}"
    pooled = f"{rough(summary.pooled_beta)}, the midpoint of all their contested pairs together"
    advice = "F1 does as well as" if _is_f1_as_good(summary) else "take"
    return f"{words} If one β must serve them all, {advice} {pooled}."


def _why_in_brief(study: Study) -> str:
    """Thresholds that were chosen for a β leave no choice of it to defend."""
    first, betas = study.verdicts[0], [verdict.beta for verdict in study.verdicts]
    if first.is_at_best_f:
        return ""
    words = choice_of_beta(study)
    if study.summary.groups_with_beta and not first.beta_was_fixed:
        words = f"In each group, {f_name(first.beta)} is as fair to precision and recall as any score."
        if min(betas) < max(betas):
            between = f"{sentences.exact(min(betas))} to {sentences.exact(max(betas))}"
            words = f"Each group has its own β, from {between}, to be fair to precision and recall."
    return joined(words, _fragile(study))


def _runs_left_out(study: Study) -> str:
    lacking = [
        (group_title(key), runs)
        for key, verdict in study.groups
        if (runs := verdict.board.runs) and runs.without_positives
    ]
    if not lacking:
        return ""
    groups, kind = some([group for group, _ in lacking]), lacking[0][1].kind
    return f"In {groups}, the mean leaves out {kind} with nothing to find."


def _tests_in_groups(study: Study) -> str:
    """What the daggers of the groups do not cover."""
    verdicts = study.verdicts
    for verdict in verdicts:
        if verdict.board.runs and significance.is_tested(verdict):
            words = f"Within a group, † is by {significance.test_name(verdict)}"
            if any(other.runs and 1 in other.runs.runs for other in verdicts):
                words += ", which cannot rule out a method with one run"
            return f"{words}. {significance.COVERED[verdict.board.runs.kind]}"
    if verdicts[0].runs and len(study.mean_ranks) != 1:
        return significance.untested_runs(verdicts[0]).replace("no test", "no test within a group")
    key, fewest = max(study.groups, key=lambda group: significance.unseen_share(group[1]))
    if not (limit := significance.unseen_failures(fewest)):
        return ""
    return f"Within a group, resampling rules some methods out{limit}, as in {group_title(key)}."


def _mismatches(study: Study, most_groups: int) -> str:
    boards = {group_title(key): verdict.board for key, verdict in study.groups}
    wrong = [
        f"In {group}: {words}" for group, board in boards.items() if (words := sentences.mismatches(board))
    ]
    if (more := len(wrong) - most_groups) > 0:
        wrong[most_groups:] = [f"So it does in {counted(more, 'more group')}, which JSON lists."]
    return joined(sentences.averaged_columns(study.verdicts), *wrong)


def _audit(summary: Summary, on_request: bool) -> TableBlock:
    means = {**summary.mean_optimality, "pooled β": summary.mean_optimality_pooled}
    correlations = {"heuristic": summary.heuristic_correlation, "SIVF": summary.class_ratio_correlation}
    follows = "how its β follows the midpoint from group to group, on a log scale"
    columns = [
        label_column(list(means)),
        Column("mean_optimality", "Mean optimality", list(means.values()), ".1%", OPTIMALITY),
        Column("correlation", "Correlation", list(map(correlations.get, means)), ".2f", follows),
    ]
    return TableBlock("audit", "Audit", columns, on_request=on_request)


def _fragile(study: Study, most_named: int = 3) -> str:
    groups = [group_title(key) for key, verdict in study.groups if sentences.caveat(verdict)]
    if not groups:
        return ""
    basis = sentences.FRAGILE_BASIS
    subject = "the midpoint" if study.verdicts[0].beta_was_fixed else "β"
    if len(groups) == len(study.groups) > 1:
        return f"In every group {subject} rests on {basis}."
    return f"In {counted(len(groups), 'group')} {subject} rests on {basis}: {some(groups, most_named)}."


def _groups_table(study: Study) -> TableBlock:
    verdicts = study.verdicts
    in_question = verdicts[0].published.label if verdicts[0].beta_was_fixed else "F1"

    def column(key: str, heading: str, values: Iterable[object], style: str = "") -> Column:
        return Column(key, heading, list(values), style, MEANINGS.get(key, ""))

    def optimality(name: str) -> Column:
        audits = [verdict.audit(name) if verdict.optimum.contested_pairs else None for verdict in verdicts]
        values = [audit.optimality if audit else None for audit in audits]
        heading = f"{name} optimality" if name == in_question else ""
        return Column(f"optimality_{name}", heading, values, ".0%", OPTIMALITY)

    firsts = (sentences.tied(verdict.first) if verdict.winners else None for verdict in verdicts)
    columns = [
        column("methods", "", (verdict.optimum.methods for verdict in verdicts)),
        column("contested_pairs", "Pairs", (verdict.optimum.contested_pairs for verdict in verdicts), ","),
        column("beta", "Midpoint", (verdict.optimum.beta for verdict in verdicts), "#.3g"),
        column("ranked_at", "β used", (verdict.beta for verdict in verdicts), ".15g"),
        *map(optimality, dict.fromkeys(audit.label for verdict in verdicts for audit in verdict.audits)),
        column("first", "First", firsts),
    ]
    if any(verdict.roc for verdict in verdicts):
        weights = (verdict.roc and verdict.roc.sensitivity_weight for verdict in verdicts)
        columns.append(column("sensitivity_weight", "ROC w", weights, ".3f"))
    if verdicts[0].bootstrap:
        lows, highs = zip(*map(_interval, verdicts), strict=True)
        columns += [
            column("beta_low", "Midpoint from", lows, "#.3g"),
            column("beta_high", "to", highs, "#.3g"),
            column("win_share", "", map(_win_share, verdicts), ".0%"),
        ]
    if any(map(significance.is_tested, verdicts)):
        rivals = (len(verdict.could_be_first) - 1 if verdict.could_be_first else None for verdict in verdicts)
        columns.append(column("rivals", "Rivals", rivals, ","))
    columns = group_columns([key for key, _ in study.groups], {column.key for column in columns}) + columns
    caption = joined(answer(study), choice_of_beta(study), sentences.averaged_columns(verdicts))
    is_alone = len(study.mean_ranks) == 1
    return TableBlock("groups", "Groups", columns, main=True, caption=caption, on_request=is_alone)


def _interval(verdict: Verdict) -> tuple[float | None, float | None]:
    """That for the midpoint, if there is one, and the cases are enough to vary."""
    bootstrap = verdict.bootstrap
    if bootstrap is None or not verdict.optimum.beta or significance.too_few_cases(verdict):
        return None, None
    return bootstrap.beta_low, bootstrap.beta_high


def _win_share(verdict: Verdict) -> float | None:
    return float(verdict.bootstrap.win_share[verdict.ranking.order[0]]) if verdict.bootstrap else None


def _mean_ranks(study: Study) -> TableBlock | None:
    if len(study.mean_ranks) < 2:
        return None
    style = ".2f" if study.complete_groups <= 100 else APART
    columns = [
        Column.of(study.mean_ranks, "method", "Method"),
        replace(Column.of(study.mean_ranks, "mean_rank", "Mean rank", style), best="low"),
        Column.of(study.mean_ranks, "first_places", "Times first"),
    ]
    if study.rank_test and (group := significance.mean_rank_group(study)):
        columns.append(significance.group_column(group, study.rank_test.confidence))
    title = f"Mean ranks over {_complete_groups(study)}"
    return TableBlock("mean-ranks", title, columns)


def _rankings(study: Study) -> TableBlock:
    """Every group's ranking in one long table, with the columns that all of them have."""
    parts = [{column.key: column for column in ranking_columns(verdict)} for verdict in study.verdicts]
    columns = [
        replace(column, values=np.concatenate([np.asarray(part[key].values) for part in parts]), best=None)
        for key, column in parts[0].items()
        if all(key in part for part in parts)
    ]
    spread = next((np.asarray(column.values) for column in columns if column.key == "sd"), None)
    columns = [
        replace(column, heading="Score", spread=spread) if column.key == "score" else column
        for column in columns
    ]
    keys = [key for key, verdict in study.groups for _ in range(len(verdict.board))]
    columns = group_columns(keys, {column.key for column in columns}) + columns
    if len(study.mean_ranks) == 1:
        return TableBlock("rankings", "Scores", with_ranks_hidden(columns))
    return TableBlock("rankings", "Rankings", columns, on_request=True)
