"""What a table says twice: its F-score beside its rates, and its rates beside its counts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Array, Bools, Floats
from betastar.model.leaderboard import Mismatch
from betastar.readers.cells import Cells
from betastar.readers.headings import RATES, beta_of, quantity_of
from betastar.readers.numbers import TWO_DECIMALS, from_percent, read_numbers, rounding
from betastar.readers.results.columns import ResultColumns
from betastar.readers.table import Table

AVERAGE_WORDS = frozenset(["macro", "weighted", "mean", "average", "avg"])
OUR_SCORE = "ranked score"
"""What a ranking of ours was ranked by. If that is a mean of F-scores, its rates cannot give it back."""

Comparison = Array
"""A record for each row: a column's heading, its value, the computed value, and the sign of a gap between
them that rounding cannot explain."""
COMPARISON = np.dtype([("column", object), ("stated", float), ("computed", float), ("sign", float)])


class Rounded(NamedTuple):
    values: Floats
    slack: Floats | float = 0
    """How far each may be from the truth."""


def compare(table: Table, columns: ResultColumns, by_counts: bool, evidence: Bools) -> dict[str, Comparison]:
    """By role or by β. F-scores are held against what is ranked, and rates against counts.

    `evidence` are the rows that show a column to be in percent.
    """
    if not (columns.f_scores or (columns.counts and columns.rates)):
        return {}
    numbers = read_numbers([table.columns[at] for at in columns.counts.values()], "count")
    counts = {role: found.values for role, found in zip(columns.counts, numbers, strict=True)}
    given = {role: _rounded(table.columns[at], evidence) for role, at in columns.rates.items()}
    found = {}
    # Counts with decimals are rounded means, which give no rate exactly.
    if counts and not any((values % 1 > 0).any() for values in counts.values()):
        with np.errstate(invalid="ignore", divide="ignore"):
            alarms = counts["fp"] / (counts["fp"] + counts.get("tn", np.nan))
        exact = rates_of(counts) | {"fpr": alarms, "specificity": 1 - alarms}
        for role, at in columns.rates.items():
            found[role] = _compared(table.header[at], given[role], exact[role], exact[role], exact[role])
        if by_counts:
            given = {role: Rounded(exact[role]) for role in RATES}
    if not given.keys() >= {*RATES}:
        return found
    for at in columns.f_scores:
        beta, stated = beta_of(table.header[at]), _rounded(table.columns[at], evidence)
        found[f"F{beta}"] = _against_rates(table.header[at], beta, stated, given)
    return found


def mismatches(comparisons: Iterable[Comparison], names: Sequence[str]) -> Iterator[tuple[int, Mismatch]]:
    """Each with its row."""
    for comparison in comparisons:
        for row in np.flatnonzero(np.abs(comparison["sign"]) > 0).tolist():
            yield row, Mismatch(names[row], *comparison[row].item()[:3])


def averaged(comparisons: Iterable[Comparison]) -> Iterator[tuple[str, Floats]]:
    """The heading and values of each mean of F-scores, which is never above the F-score of the rates."""
    for comparison in comparisons:
        signs = comparison["sign"]
        lower = signs < 0
        if (signs > 0).any() or not lower.any():
            continue
        heading = comparison["column"][lower.argmax()]
        found = quantity_of(heading)
        is_mostly_lower = lower.sum() > max(np.isfinite(signs).sum() / 2, 1)
        if found and found.role == "f" and (is_mostly_lower or found.qualifier & AVERAGE_WORDS):
            yield heading, comparison["stated"].copy()


def is_f_score(scores: Floats, precision: Floats, recall: Floats) -> bool:
    """Whether one β gives all these scores from their rates.

    >>> rates = np.array([0.5, 0.75]), np.array([1.0, 0.5])
    >>> is_f_score(np.array([2 / 3, 0.6]), *rates), is_f_score(np.array([2 / 3, 0.55]), *rates)
    (True, False)
    """
    known = (scores > 0) & (precision > 0) & (recall > 0)
    # 1/F lies between 1/precision and 1/recall, the same share of the way in every row.
    gaps, ways = (1 / values[known] - 1 / precision[known] for values in (recall, scores))
    share = ways @ gaps / (gaps @ gaps or 1)
    return bool(np.allclose(ways, share * gaps, rtol=1e-6, atol=1e-9))


def rates_of(counts: Mapping[str, Floats]) -> dict[str, Floats]:
    tp = counts["tp"]
    with np.errstate(invalid="ignore", divide="ignore"):
        return {"precision": tp / (tp + counts["fp"]), "recall": tp / (tp + counts["fn"])}


def _rounded(cells: Cells, evidence: Bools) -> Rounded:
    [(values, percent, _)] = read_numbers([cells], "rate")
    # A misprint such as 1.05 must not rescale its whole column.
    is_percent = percent | (values > 1) | (evidence & (values > 2)).any()
    slack = rounding(cells, values) / np.where(is_percent, 100, 1)
    widest = max(np.min(slack, where=np.isfinite(values), initial=0.5), TWO_DECIMALS)
    return Rounded(np.where(is_percent, from_percent(values), values), np.minimum(slack, widest))


def _against_rates(heading: str, beta: float, stated: Rounded, rates: Mapping[str, Rounded]) -> Comparison:
    weight, widest = beta**2, max(np.max(stated.slack, initial=0), TWO_DECIMALS)

    def f_score(step: int) -> Floats:
        precision, recall = (
            rates[role].values + step * np.minimum(rates[role].slack, widest) for role in RATES
        )
        with np.errstate(invalid="ignore", divide="ignore"):
            score = (1 + weight) * precision * recall / (weight * precision + recall)
        return np.where((precision <= 0) | (recall <= 0), 0, score)

    return _compared(heading, stated, f_score(0), f_score(-1), f_score(1))


def _compared(heading: str, stated: Rounded, computed: Floats, low: Floats, high: Floats) -> Comparison:
    """Some authors cut digits off instead of rounding, which leaves a value up to a whole unit low."""
    found = np.empty(len(computed), COMPARISON)
    found["column"], found["stated"], found["computed"] = heading, stated.values, computed
    found["sign"] = np.sign(
        stated.values - np.clip(stated.values, low - 2 * stated.slack, high + stated.slack)
    )
    return found
