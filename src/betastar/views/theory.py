"""A distribution's optimum as a document and as JSON."""

from typing import Any

from betastar.analysis.distributions import DISTRIBUTIONS
from betastar.model.optimum import Theory
from betastar.views.document import Document, Text, describe, record
from betastar.views.sentences import leaning
from betastar.views.verdict import audit_table
from betastar.words import rough, typed


@describe.register
def _(theory: Theory) -> Document:
    field = DISTRIBUTIONS[theory.distribution].description
    prior = "" if theory.prior is None else f", at a prior of {typed(theory.prior)}"
    evidence = [f"F1 {leaning(theory.audits[0])}.", f"τ(Pr;Re) is {theory.tau_precision_recall:.3f}."]
    if theory.f1_optimal_prior:
        evidence.append(f"F1 is optimal only at a prior of {rough(theory.f1_optimal_prior)}.")
    return [
        Text(
            f"The optimal β is {rough(theory.beta)} for methods drawn evenly from {field}{prior}.", "answer"
        ),
        Text(" ".join(evidence)),
        audit_table(theory.audits, main=True),
    ]


@record.register
def _(theory: Theory) -> dict[str, Any]:
    return vars(theory) | {"audits": [vars(audit) for audit in theory.audits]}
