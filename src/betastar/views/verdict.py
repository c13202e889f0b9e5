"""A verdict as a document and as JSON."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from betastar.core.arrays import Array
from betastar.model.optimum import Audit, Optimum
from betastar.model.verdict import Ranking, Verdict
from betastar.views import sentences
from betastar.views.document import APART, Column, Document, Table, Text, describe, notes, paragraph, record
from betastar.words import counted, f_name, percent, rough

SCORE_LABELS = {"mcc": "MCC", "iou": "IoU", "sivf": "SIVF", "kappa": "Cohen's κ"}


@describe.register
def _(verdict: Verdict) -> Document:
    return [
        *opening(verdict),
        audit_table(verdict.audits, on_request=not has_audit(verdict)),
        ranking_table(verdict),
        *trust(verdict),
        *paragraph(sentences.roc(verdict)),
        *notes(verdict.board.notes),
        Text(f"To publish: {sentences.to_publish(verdict)}"),
    ]


def opening(verdict: Verdict) -> list[Text]:
    return [
        Text(sentences.answer(verdict), "answer"),
        *paragraph(sentences.usual_scores(verdict), sentences.first_place(verdict)),
        *paragraph(sentences.caveat(verdict)),
    ]


def trust(verdict: Verdict) -> list[Text]:
    field = paragraph(sentences.winners(verdict), sentences.leave_one_out(verdict))
    return field + paragraph(sentences.bootstrap(verdict))


def has_audit(verdict: Verdict) -> bool:
    """With no contested pair every F_β agrees, and only another score has something to show."""
    others = (audit for audit in verdict.audits if audit.beta is None and audit.label != "SIVF")
    return bool(verdict.optimum.contested_pairs) or any(others)


@record.register
def _(verdict: Verdict) -> dict[str, Any]:
    found = record(verdict.optimum) | {
        "ranked_at": verdict.beta,
        "to_publish": sentences.to_publish(verdict),
        "caveat": sentences.caveat(verdict) or None,
        "tie_decided_first": verdict.tie_decided_first,
        "audits": [vars(audit) for audit in verdict.audits],
        "ranking": Table("", ranking_columns(verdict)),
        "winners": [vars(winner) for winner in verdict.winners],
        "leaders": [vars(leader) for leader in verdict.leaders],
        "leave_one_out": verdict.leave_one_out and vars(verdict.leave_one_out),
    }
    for key, part in (("roc", verdict.roc), ("bootstrap", verdict.bootstrap)):
        if part:
            # What they hold for each method is in the ranking.
            found[key] = {
                name: each for name, each in vars(part).items() if not isinstance(each, np.ndarray | Ranking)
            }
    return found | {"source": verdict.board.source, "notes": verdict.board.notes}


@describe.register
def _(optimum: Optimum) -> Document:
    words = f"It ranks {counted(optimum.methods, 'method')}, of which {optimum.distinct:,} are distinct."
    if optimum.plateau and optimum.precision_below and optimum.recall_above:
        words += (
            f" Every β between {optimum.plateau.low:.6g} and {optimum.plateau.high:.6g} gives that ranking. "
            f"Precision alone decides below {rough(optimum.precision_below)}, "
            f"and recall alone above {rough(optimum.recall_above)}."
        )
    columns = [Column(key, key, [value]) for key, value in vars(optimum).items() if key != "plateau"]
    return [
        Text(sentences.advice(optimum), "answer"),
        Text(words),
        Table("Optimum", columns, True, on_request=True),
    ]


@record.register
def _(optimum: Optimum) -> dict[str, Any]:
    return vars(optimum) | {"plateau": optimum.plateau and vars(optimum.plateau)}


@describe.register
def _(audit: Audit) -> Document:
    words = f"{audit.label} {sentences.leaning(audit)}: its optimality is {percent(audit.optimality)}."
    return [Text(words, "answer"), audit_table([audit], main=True)]


@record.register
def _(audit: Audit) -> dict[str, Any]:
    return dict(vars(audit))


def audit_table(audits: Sequence[Audit], *, main: bool = False, on_request: bool = False) -> Table:
    def column(key: str, heading: str, style: str = "") -> Column:
        return Column(key, heading, [getattr(audit, key) for audit in audits], style)

    columns = [
        Column("label", "Score", [SCORE_LABELS.get(audit.label, audit.label) for audit in audits]),
        column("beta", "β", ".4g"),
        column("recall_share", "Recall share", ".1%"),
        column("optimality", "Optimality", ".1%"),
        column("tau_precision", "τ(Pr;·)", ".3f"),
        column("tau_recall", "τ(·;Re)", ".3f"),
        column("reversed_pairs", "Reverses" if any(audit.beta is None for audit in audits) else "", ","),
    ]
    return Table("Audit", columns, main, on_request=on_request)


def ranking_table(verdict: Verdict) -> Table:
    columns = ranking_columns(verdict)
    if verdict.optimum.plateau:
        spans = [_span(leader.best_rank, leader.worst_rank) for leader in verdict.leaders]
        columns.append(Column("rank_range", "Any β", spans + [""] * (len(verdict.board) - len(spans)), "s"))
    if found := verdict.bootstrap:
        ends = (ranks[verdict.ranking.order].tolist() for ranks in (found.rank_low, found.rank_high))
        columns.append(
            Column("rank_interval", f"{found.confidence * 100:g}% ranks", list(map(_span, *ends)), "s")
        )
    return Table(
        f"Ranking by {f_name(verdict.beta)}", columns, main=True, caption=sentences.to_publish(verdict)
    )


def ranking_columns(verdict: Verdict) -> list[Column]:
    board, ranking, order = verdict.board, verdict.ranking, verdict.ranking.order

    def column(key: str, heading: str, values: Array, style: str = "") -> Column:
        return Column(key, heading, values[order], style)

    # Tied methods show one score, whatever rounding did to each.
    scores = ranking.scores[order][ranking.ranks[order] - 1]
    columns = [
        column("rank", "Rank", ranking.ranks),
        column("f1_rank", "By F1" * (verdict.beta != 1), verdict.f1_ranks),
        column("method", "Method", np.array(board.names, dtype=object)),
        column("precision", "Prec.", board.precision, ".3f"),
        column("recall", "Recall", board.recall, ".3f"),
        Column("score", f"F{sentences.exact(verdict.beta)}", scores, APART),
        *(
            column(key, "", values)
            for key, values in (board.counts.columns() if board.counts else {}).items()
        ),
    ]
    if roc := verdict.roc:
        columns += [
            column("roc_rank", "By ROC", roc.ranking.ranks),
            column("roc_score", "", roc.ranking.scores),
        ]
    if found := verdict.bootstrap:
        columns += [column("rank_low", "", found.rank_low), column("rank_high", "", found.rank_high)]
        columns.append(column("win_share", "First", found.win_share, ".0%"))
    return columns


def _span(low: int, high: int) -> str:
    return str(low) if low == high else f"{low}–{high}"
