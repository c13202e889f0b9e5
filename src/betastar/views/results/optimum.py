"""The optimal β of a board or a distribution, and the audits of scores against it, as documents and JSON."""

from collections.abc import Sequence
from functools import partial

from betastar.analysis.distributions import DISTRIBUTIONS
from betastar.model.results.optimum import Audit, Optimum, Theory
from betastar.views.document import Column, Document, Fields, TableBlock, TextBlock, describe, record
from betastar.views.results import sentences
from betastar.words import counted, percent, rough, typed

SCORE_LABELS = {"mcc": "MCC", "iou": "IoU", "sivf": "SIVF", "kappa": "Cohen's κ"}
USUAL = "F1", "F0.5", "F2", "heuristic", "SIVF"
"""The audits that nobody asked for."""
OPTIMALITY = "100% if the contested pairs are split evenly, and 50% if one side is ignored"
_MEANINGS = {
    "target": "“target” is the β with the recall share that was asked for",
    "heuristic": "“heuristic” is the paper's rule of thumb, β² = mean FP / mean FN",
    "SIVF": "“SIVF” is the skew-insensitive F1, which weighs both classes alike",
}


def audit_table(audits: Sequence[Audit], *, main: bool = False, on_request: bool = False) -> TableBlock:
    column = partial(Column.of, audits)
    can_reverse = any(audit.beta is None or audit.reversed_pairs for audit in audits)
    columns = [
        label_column([audit.label for audit in audits]),
        column("beta", "β", ".4g"),
        column("recall_share", "Recall share", ".1%", "the part of the contested pairs that go recall's way"),
        column("optimality", "Optimality", ".1%", OPTIMALITY),
        column("tau_precision", "τ(Pr;·)", ".3f", "Kendall's rank correlation with precision"),
        column("tau_recall", "τ(·;Re)", ".3f", "the same with recall"),
        column(
            "reversed_pairs", "Reverses" if can_reverse else "", ",", "the pairs turned against both rates"
        ),
    ]
    return TableBlock("audit", "Audit", columns, main, on_request=on_request)


def label_column(labels: Sequence[str]) -> Column:
    shown = [SCORE_LABELS.get(label, label) for label in labels]
    return Column("label", "Score", shown, meaning="; ".join(filter(None, map(_MEANINGS.get, shown))))


@describe.register
def describe_optimum(optimum: Optimum) -> Document:
    words = f"That is on {counted(optimum.methods, 'method')}, of which {optimum.distinct:,} are distinct."
    answer = f"{sentences.agreement(optimum)} Rank by F1."
    if optimum.plateau and optimum.precision_below and optimum.recall_above:
        answer = f"{sentences.contest(optimum)} {sentences.fair_score(optimum)}"
        words += (
            f" Every β between {optimum.plateau.low:.6g} and {optimum.plateau.high:.6g} settles those "
            f"pairs alike. All go to precision below {rough(optimum.precision_below)}, "
            f"and to recall above {rough(optimum.recall_above)}."
        )
    columns = [Column(key, key, [value]) for key, value in vars(optimum).items() if key != "plateau"]
    return [
        TextBlock("answer", answer, "answer"),
        TextBlock("beta", words),
        TableBlock("optimum", "Optimum", columns, main=True, on_request=True),
    ]


@record.register
def record_optimum(optimum: Optimum) -> Fields:
    return vars(optimum) | {"plateau": optimum.plateau and vars(optimum.plateau)}


@describe.register
def describe_audit(audit: Audit) -> Document:
    words = f"{audit.label} {sentences.leaning(audit)}: its optimality is {percent(audit.optimality)}."
    return [TextBlock("answer", words, "answer"), audit_table([audit], main=True)]


@record.register
def record_audit(audit: Audit) -> Fields:
    return dict(vars(audit))


@describe.register
def describe_theory(theory: Theory) -> Document:
    field = DISTRIBUTIONS[theory.distribution].description
    prior = "" if theory.prior is None else f", at a prior of {typed(theory.prior)}"
    evidence = [
        f"Precision and recall disagree on {percent((1 - theory.tau_precision_recall) / 2)} of all pairs.",
        f"F1 {sentences.leaning(theory.audits[0])}.",
    ]
    if theory.f1_optimal_prior:
        evidence.append(f"F1 is optimal only at a prior of {rough(theory.f1_optimal_prior)}.")
    answer = f"The optimal β is {rough(theory.beta)} for methods drawn evenly from {field}{prior}."
    return [
        TextBlock("answer", answer, "answer"),
        TextBlock("beta", " ".join(evidence)),
        audit_table(theory.audits, main=True),
    ]


@record.register
def record_theory(theory: Theory) -> Fields:
    return vars(theory) | {"audits": [vars(audit) for audit in theory.audits]}
