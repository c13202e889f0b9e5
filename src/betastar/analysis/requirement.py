"""Pass or fail: a count table held against a required recall and false-alarm rate."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import numpy as np

from betastar.analysis.options import RankOptions
from betastar.core.arrays import Array, Bools, Ints
from betastar.core.thresholds.bounds import Evidence
from betastar.errors import InputError
from betastar.model.averaging import class_key
from betastar.model.counts.confusion import Counts
from betastar.model.counts.table import CountTable, Key
from betastar.model.results.requirement import Outcome, Requirement
from betastar.spelling import option
from betastar.words import plural


def is_judged(options: RankOptions) -> bool:
    return options.require_recall is not None or options.require_false_alarm_rate is not None


def judge(
    table: CountTable,
    options: RankOptions,
    unit: str = "positive",
    images: CountTable | None = None,
    name: str = "",
    is_promised: bool = False,
) -> Requirement | None:
    """Each method's outcome in each group, and with `each_class` in each class. None if nothing is required.

    A negative is a case with nothing to find, and it is flagged if it holds a false alarm of this table. So
    both rates are those of one threshold.

    Args:
        table: The counts in the unit of the recall.
        options: They hold the requirement.
        unit: That unit.
        images: The same cases as whole images. They show which can be negatives.
        name: That of the test set, if the table's `source` would not tell it from others.
        is_promised: Whether these cases chose the thresholds. Where there is nothing to find there is then
            none, and so no false-alarm rate.
    """
    if not is_judged(options):
        return None
    # A series is a stretch of time: it is no good part, and its events are far apart.
    is_in_time = table.case_noun == "series"
    may_be_negative = np.full(len(table), not is_in_time) if images is None else _may_be_negative(images)
    risk = (1 - options.confidence) / len(table.methods)
    outcomes, is_clustered = [], table.clusters is not None
    for key, rows, counts in _parts(table, options.each_class):
        clusters = None if table.clusters is None else table.clusters[rows]
        positives = (counts.tp + counts.fn).max(axis=1)
        is_negative = (positives == 0) & may_be_negative[rows]
        has_threshold = not is_promised or bool(positives.any())
        if not is_in_time and positives.max(initial=0) > 1:
            is_clustered = True
        for at, method in enumerate(table.methods):
            tp, fn = counts.tp[:, at], counts.fn[:, at]
            if is_in_time and clusters is None:
                found = Evidence(tp.sum().item(), fn.sum().item(), risk)
            else:
                found = _evidence(tp, tp + fn, clusters, risk)
            passed = _evidence(is_negative & (counts.fp[:, at] == 0), is_negative, clusters, risk)
            outcomes.append(_outcome(method, key, found, passed, options, has_threshold))
    negative = "negative"
    if images is not None:
        negative = "negative image" if options.each_class else "good image"
    if options.require_false_alarm_rate is not None and not any(outcome.negatives for outcome in outcomes):
        advice = ""
        if len(table.classes) > 1 and not options.each_class:
            advice = f" Or judge each class against the rest: {option('each_class', True)}, and no average."
        raise InputError(
            f"{table.source or 'The test set'} has no {plural(negative)}, so it has no false-alarm rate. "
            f"Add some, or leave out {option('require_false_alarm_rate')}.{advice}"
        )
    cluster = "cluster" if table.clusters is not None else table.case_noun
    return Requirement(
        recall=options.require_recall,
        false_alarm_rate=options.require_false_alarm_rate,
        confidence=options.confidence,
        outcomes=tuple(outcomes),
        unit=unit,
        negative=negative,
        cluster=cluster if is_clustered else None,
        test_set=name or table.source,
        date=date.today().isoformat(),
    )


def _parts(table: CountTable, each_class: bool) -> Iterator[tuple[Key, Ints, Counts]]:
    """Each group, or each class of each, with its cases and their counts."""
    is_by_class, true_classes = each_class and bool(table.classes), []
    if is_by_class:
        totals = table.outcomes.by_class()
        true_classes = np.flatnonzero((totals.tp + totals.fn).any(axis=1)).tolist()
    for key, rows in table.groups or [({}, np.arange(len(table)))]:
        outcomes = table.outcomes.of_cases(rows) if key else table.outcomes
        if not is_by_class:
            yield key, rows, outcomes.by_case()
        for index in true_classes:
            yield class_key(key, table.classes[index]), rows, outcomes.of_class(index).by_case()


def _may_be_negative(images: CountTable) -> Bools:
    """An image with nothing but excused defects cannot, nor can any if the truth lists only objects."""
    cells = images.outcomes.as_cells()
    if cells.counts.tn is None:
        return np.zeros(len(images), bool)
    decisions = sum(counts[:, 0] for counts in cells.counts.columns().values())
    return (np.bincount(cells.case, decisions, len(images)) > 0) | bool(cells.unlisted_tn)


def _evidence(hits: Array, trials: Array, clusters: Ints | None, risk: float) -> Evidence:
    """From the hits and trials of each case, which is its own cluster unless it has a larger one."""
    if clusters is not None:
        hits, trials = np.bincount(clusters, hits), np.bincount(clusters, trials)
    return Evidence.of_clusters(hits, trials, risk)


def _outcome(
    method: str, group: Key, found: Evidence, passed: Evidence, options: RankOptions, has_threshold: bool
) -> Outcome:
    """`passed` counts the negatives that are not flagged, so that both requirements ask for a least share."""
    positives, negatives = round(found.hits + found.misses), round(passed.hits + passed.misses)
    has_rate = negatives > 0 and has_threshold
    least, most = options.require_recall, options.require_false_alarm_rate
    more_positives = 0 if least is None else found.more_to_show(least)
    more_negatives = None
    if has_threshold:
        more_negatives = 0 if most is None else passed.more_to_show(1 - most)
    outcome = Outcome(
        method=method,
        group=group,
        outcome="pass" if more_positives == more_negatives == 0 else "not shown",
        found=round(found.hits),
        positives=positives,
        recall=found.hits / positives if positives else None,
        recall_lower_bound=found.lower_bound if positives else None,
        flagged=round(passed.misses),
        negatives=negatives,
        false_alarm_rate=passed.misses / negatives if has_rate else None,
        false_alarm_rate_upper_bound=1 - passed.lower_bound if has_rate else None,
        more_positives=more_positives,
        more_negatives=more_negatives,
    )
    return replace(outcome, outcome="fail") if any(outcome.misses(least, most)) else outcome
