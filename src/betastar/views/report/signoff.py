"""A sign-off as a record to sign, followed by every miss."""

from dataclasses import replace

from betastar.model.results.requirement import Outcome, Requirement
from betastar.views.document import Column, Document, Fields, TableBlock, TextBlock
from betastar.views.report.encoding import with_groups_shown
from betastar.views.report.scope import Scope
from betastar.views.results.requirement import THRESHOLDS_LISTED, as_counted, at_least, at_most, overall
from betastar.views.writers.cells import cells, printable, typeset
from betastar.words import counted, exact_percent

BLOCKS = "outcome", "claim", "requirement", "more-cases", "bounds", "record", "rejected", "misses"
"""These of a sign-off's document are shown here, and so not again in its sections."""
PRINTED_MISSES = 10_000


def record_data(requirement: Requirement, document: Document, scope: Scope) -> Fields:
    tables = {block.name: block for block in reversed(document) if isinstance(block, TableBlock)}

    def words(*names: str) -> list[str]:
        texts = (block for block in document if isinstance(block, TextBlock) and block.name in names)
        return [typeset(printable(text.words)) for text in texts]

    outcomes, judgement = requirement.outcomes, overall(requirement)
    particulars = map(cells, tables["record"].columns)
    misses = with_groups_shown(tables["misses"], outcomes[0].group)
    in_unit = scope if requirement.unit == "positive" else replace(scope, unit=requirement.unit)
    findings = in_unit.table(tables["requirement"])
    if len(outcomes) == 1:
        findings = scope.table(_findings(requirement, outcomes[0]))
    # Without good parts there is no rate, and only the operating points show what a recall costs.
    has_rate = any(outcome.negatives for outcome in outcomes)
    points, thresholds = tables.get("operating-points"), None
    if points and (len(points) > THRESHOLDS_LISTED or not has_rate):
        thresholds = in_unit.table(replace(points, name="thresholds"))
    return {
        "outcome": judgement,
        "headline": words("outcome")[0].removeprefix(f"{judgement.upper()}: "),
        "findings": findings,
        "remarks": words("rejected", "more-cases"),
        "particulars": [
            (printable(item), typeset(printable(value))) for item, value in zip(*particulars, strict=True)
        ],
        "basis": words("bounds"),
        "thresholds": thresholds,
        "misses": scope.table(misses) | {"printed_rows": PRINTED_MISSES},
    }


def _findings(requirement: Requirement, outcome: Outcome) -> TableBlock:
    """What was asked of one method, beside what it did."""
    rows = []
    if outcome.positives:
        rows.append(
            [
                "Recall",
                _limit("at least", requirement.recall),
                f"{outcome.found:,} of {counted(outcome.positives, requirement.unit)} found "
                f"({as_counted(outcome.recall, requirement.recall)})",
                f"at least {at_least(outcome.recall_lower_bound)}",
            ]
        )
    if outcome.negatives:
        rows.append(
            [
                "False-alarm rate",
                _limit("at most", requirement.false_alarm_rate),
                f"{outcome.flagged:,} of {counted(outcome.negatives, requirement.negative)} rejected "
                f"({as_counted(outcome.false_alarm_rate, requirement.false_alarm_rate)})",
                f"at most {at_most(outcome.false_alarm_rate_upper_bound)}",
            ]
        )
    headings = {
        "measure": "Measure",
        "required": "Required",
        "counted": "Counted",
        "claim": f"May be claimed, at {exact_percent(requirement.confidence)} confidence",
    }
    columns = [Column(*named, [row[at] for row in rows]) for at, named in enumerate(headings.items())]
    return TableBlock("requirement", f"{outcome.method} against the requirement", columns)


def _limit(side: str, share: float | None) -> str:
    return "no limit" if share is None else f"{side} {exact_percent(share)}"
