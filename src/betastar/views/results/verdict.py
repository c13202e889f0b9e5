"""A verdict as a document and as JSON."""

from collections.abc import Sequence
from dataclasses import replace

from betastar.analysis.path import rank_ranges
from betastar.core.arrays import Ints
from betastar.model.averaging import MEANS_OF_CASES
from betastar.model.leaderboard import Leaderboard
from betastar.model.results.verdict import Verdict
from betastar.views.document import (
    APART,
    LEADERS_APART,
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
from betastar.views.results.columns import method_column, with_ranks_hidden
from betastar.views.results.optimum import USUAL, audit_table
from betastar.views.results.score_tables import scores_by_class
from betastar.words import span

ANY_BETA = "its best and worst rank over all β"
RANGES_UP_TO = 300
"""On a larger board, only the leaders get their best and worst rank."""


@describe.register
def describe_verdict(verdict: Verdict) -> Document:
    board, by_class = verdict.board, scores_by_class(verdict)
    publish = f"To publish: {to_publish(verdict)}" if len(board) > 1 else ""
    return [
        *paragraph("answer", sentences.first_place(verdict), significance.answer(verdict), role="answer"),
        *paragraph("mismatches", sentences.averaged_column(board), sentences.mismatches(board)),
        ranking_table(verdict),
        *paragraph("empty-cases", sentences.empty_cases(board), role="aside"),
        *([] if by_class is None else details(by_class)),
        *significance.blocks(verdict),
        *brief(*paragraph("beta", sentences.why_in_brief(verdict))),
        *details(*paragraph("beta", sentences.choice_of_beta(verdict))),
        _audit(verdict),
        *details(*paragraph("stability", sentences.winners(verdict), sentences.leave_one_out(verdict))),
        *paragraph("roc", sentences.roc(verdict)),
        *([_mismatch_table(board)] if board.mismatches else []),
        *details(*paragraph("publish", publish)),
        *notes(board.notes),
    ]


def to_publish(verdict: Verdict) -> str:
    words, test = sentences.to_publish(verdict), _test_of_runs(verdict)
    return f"{words} {test} {significance.answer(verdict, len(verdict.board))}" if test else words


def _test_of_runs(verdict: Verdict) -> str:
    if not (verdict.runs and significance.is_tested(verdict)):
        return ""
    return f"Methods are compared by {significance.test_name(verdict)}, allowing for all pairs."


def _audit(verdict: Verdict) -> TableBlock:
    """That of a score which the source adds unasked, such as average precision, is among the details."""
    table = audit_table(verdict.audits, on_request=not was_audit_asked_for(verdict))
    unasked = [label for scores in verdict.tally.own_scores for label in scores] if verdict.tally else []
    return table if was_audit_asked_for(verdict, unasked) else replace(table, shown="in full")


def was_audit_asked_for(verdict: Verdict, unasked: Sequence[str] = ()) -> bool:
    ranked_at = verdict.published.label
    return any(audit.label not in (*USUAL, *unasked, ranked_at) for audit in verdict.audits)


@record.register
def record_verdict(verdict: Verdict) -> Fields:
    board = verdict.board
    fields = record(verdict.optimum) | {"average": board.average}
    if board.origin and board.average in MEANS_OF_CASES:
        fields["empty_cases"] = board.origin.empty_cases
    fields |= {
        "ranked_at": verdict.beta,
        "to_publish": to_publish(verdict),
        "caveat": sentences.caveat(verdict) or None,
        "tie_decided_first": verdict.tie_decided_first,
        "audits": [vars(audit) for audit in verdict.audits],
        "ranking": TableBlock("ranking", "", ranking_columns(verdict)),
        "winners": [] if verdict.is_at_best_f else [vars(winner) for winner in verdict.winners],
        "leaders": [] if verdict.is_at_best_f else [vars(leader) for leader in verdict.leaders],
        "leave_one_out": verdict.leave_one_out and vars(verdict.leave_one_out),
    }
    if verdict.roc:
        fields["roc"] = {name: value for name, value in vars(verdict.roc).items() if name != "ranking"}
    return fields | {
        **significance.fields(verdict),
        "mismatches": _mismatch_table(board),
        "averaged_column": board.averaged_column,
        "source": board.source,
        "notes": board.notes,
    }


def ranking_table(verdict: Verdict) -> TableBlock:
    board, columns = verdict.board, ranking_columns(verdict) + significance.shown_columns(verdict)
    if not significance.is_tested(verdict):
        columns = [column for column in columns if column.key != "could_be_first"]
    depends_on_beta = verdict.optimum.plateau or len({winner.low for winner in verdict.winners}) > 1
    if depends_on_beta and not verdict.is_at_best_f:
        columns.append(_rank_range_column(verdict))
    caption = joined(sentences.to_publish(verdict), _test_of_runs(verdict))
    title = f"Ranking by {sentences.score_name(board, verdict.beta)}{sentences.spread_in([verdict])}"
    if len(board) == 1:
        title, columns = "Scores", with_ranks_hidden(columns)
    return TableBlock("ranking", title, columns, main=True, caption=caption)


def _rank_range_column(verdict: Verdict) -> Column:
    board = verdict.board
    spans = [span(leader.best_rank, leader.worst_rank) for leader in verdict.leaders]
    if len(board) <= RANGES_UP_TO:
        spans += rank_spans(board, verdict.ranking.order[len(spans) :])
    meaning = ANY_BETA if len(spans) == len(board) else f"{ANY_BETA}, for the leaders"
    return Column("rank_range", "Any β", spans + [""] * (len(board) - len(spans)), "s", meaning)


def rank_spans(board: Leaderboard, rows: Ints) -> list[str]:
    return list(map(span, *rank_ranges(board, rows).tolist()))


def ranking_columns(verdict: Verdict) -> list[Column]:
    board, ranking, order = verdict.board, verdict.ranking, verdict.ranking.order

    # Tied methods show one score, whatever rounding did to each.
    scores = ranking.scores[order][ranking.ranks[order] - 1]
    counts = board.counts.columns() if board.counts else {}
    by_f1 = Column("f1_rank", "By F1", verdict.f1_ranks[order], meaning="its rank under F1")
    if verdict.beta == 1:
        by_f1 = replace(by_f1, heading="")
    elif verdict.is_at_best_f:
        by_f1 = Column("f1_rank", "", [None] * len(board))
    score = Column("score", f"F{sentences.exact(verdict.beta)}", scores, APART, best="high")
    if verdict.runs:
        score = replace(score, style=LEADERS_APART, spread=verdict.runs.sd[order])
    columns = [
        Column("rank", "Rank", ranking.ranks[order]),
        by_f1,
        method_column(board.names, order),
        Column("precision", "Prec.", board.precision[order], LEADERS_APART, best="high"),
        Column("recall", "Recall", board.recall[order], LEADERS_APART, best="high"),
        score,
        *(Column(key, "", values[order]) for key, values in counts.items()),
    ]
    if roc := verdict.roc:
        meaning = "its rank under the fair weighting of sensitivity and specificity"
        columns.append(Column("roc_rank", "By ROC", roc.ranking.ranks[order], meaning=meaning))
        columns.append(Column("roc_score", "", roc.ranking.scores[order]))
    return columns + significance.columns(verdict)


def _mismatch_table(board: Leaderboard) -> TableBlock:
    styles = {"method": "", "column": "", "stated": ".10g", "computed": ".4g"}
    columns = [Column.of(board.mismatches, key, key.title(), style) for key, style in styles.items()]
    return TableBlock("mismatches", "Mismatches in the table", columns, on_request=True)
