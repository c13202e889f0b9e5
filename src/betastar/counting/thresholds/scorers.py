"""From any source of scores to its scorers: choose or apply each threshold, count, and bound the recall."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from betastar.core.arrays import Array, Bools, read_only
from betastar.core.threads import mapped
from betastar.core.thresholds.bounds import Evidence, step_to_promise
from betastar.core.thresholds.choosing import best_means, best_of_sweep, f_merit, strictest
from betastar.core.thresholds.fingerprint import comes_again
from betastar.core.thresholds.sweep import mirror
from betastar.model.results.scorer import Clusters, Curve, Example, HardCase, Scorer
from betastar.model.scored import Findings, Items, ScoredUnit, Source, Tally, Terms
from betastar.model.thresholds import Aim, Threshold, ThresholdRule

WELL_BELOW_CHANCE = 0.4


def count_scorers(
    source: Source, rule: ThresholdRule, hardest: int, chosen_here: Sequence[str]
) -> tuple[tuple[Scorer, ...], Tally, tuple[str, ...]]:
    """The thresholds of the methods in `chosen_here` came from these cases, now or before they were saved.

    The names that are returned last are of those whose thresholds came partly from them.
    """
    units, terms = source.units, source.terms
    risk = _risk(rule, units)
    thresholds = [_threshold(unit, rule, risk, terms.deciding_unit) for unit in units]
    tally, findings = source.count(thresholds, rule.aim or _saved_recall(source, rule, chosen_here))
    partly = tuple(method for method in _met_before(rule, units, findings) if method not in chosen_here)
    if rule.saved and (chosen_here or partly):
        # All the methods that these cases chose among share the risk, even if fewer are now applied.
        risk = _risk(rule, rule.saved.entries)

    def scorer(index: int) -> Scorer:
        unit, aim = units[index], None
        if unit.method in chosen_here:
            aim = _aim_for_bound(unit, rule, terms)
        elif unit.method in partly:
            aim = Aim()  # As for a best F, the bound then holds at every threshold.
        return _scorer(unit, findings[index], thresholds[index], rule, aim, risk, terms.unit, hardest)

    return tuple(mapped(scorer, range(len(units)), source.cases)), tally, partly


def _risk(rule: ThresholdRule, rivals: Sequence[ScoredUnit | Threshold]) -> float:
    return rule.risk(len({rival.method for rival in rivals}) or 1)


def _met_before(rule: ThresholdRule, units: Sequence[ScoredUnit], findings: Sequence[Findings]) -> list[str]:
    """The methods whose positives have scores that were sampled where their thresholds were chosen."""
    if not (rule.saved and rule.saved.aim):
        return []
    sweeps = ((unit.method, found.sweep) for unit, found in zip(units, findings, strict=True))
    samples, scores = rule.saved.sampled_scores, rule.found_scores(sweeps)
    return [method for method in scores if comes_again(samples.get(method, ()), scores[method])]


def _saved_recall(source: Source, rule: ThresholdRule, chosen_here: Sequence[str]) -> Aim | None:
    """The recall for which these very cases, in these groups, chose all the saved thresholds."""
    saved = rule.saved
    if not (saved and saved.aim and saved.aim.min_recall and saved.unit == source.terms.deciding_unit):
        return None
    chosen = {(entry.method, *entry.group.items()) for entry in saved.entries if entry.method in chosen_here}
    return saved.aim if all((unit.method, *unit.group.items()) in chosen for unit in source.units) else None


def _aim_for_bound(unit: ScoredUnit, rule: ThresholdRule, terms: Terms) -> Aim | None:
    """What the bound must allow for, at a threshold that these cases chose.

    A recall in another unit, or of a larger group, says no more of this one than a best F does.
    """
    if rule.saved is None:
        return rule.aim if terms.deciding_unit == terms.unit else Aim()
    chosen_on = rule.saved.of(unit.method, unit.group, rule.counting.each_class).group
    return rule.saved.aim if rule.saved.unit == terms.unit and chosen_on == unit.group else Aim()


def _scorer(
    unit: ScoredUnit,
    found: Findings,
    at: Threshold,
    rule: ThresholdRule,
    aim: Aim | None,
    risk: float,
    noun: str,
    hardest: int,
) -> Scorer:
    positives, counts = found.positives(), found.counts[noun]
    findable = positives if found.findable is None else positives.take(np.flatnonzero(found.findable))
    curve = Curve(found.sweep, rule.comparison, found.negatives, risk, _clustered(unit, positives, findable))
    # The bound comes from the curve, and the counts from the table that is ranked. For maps they differ.
    reached = int(np.count_nonzero(rule.reaches(findable.score, at.threshold)))
    on_curve = curve.point(at.threshold, reached, found.swept_alarms, aim)
    point = replace(on_curve, tp=counts["tp"], fp=counts["fp"], fn=counts["fn"], tn=counts.get("tn"))
    if found.matched is not None and unit.clusters is not None:
        # Any value of the scores' type could have been the one that matches best.
        shared = risk / 256.0**findable.score.itemsize if aim else risk
        clusters = unit.clusters[positives.case]
        hits, sizes = np.bincount(clusters, found.matched), np.bincount(clusters)
        point = replace(point, evidence=Evidence.of_clusters(hits, sizes, shared))
    return Scorer(
        method=unit.method,
        group=unit.group,
        operating_point=point,
        measures=found.measures,
        counts=found.counts,
        curve=curve,
        on_curve=on_curve,
        hardest=tuple(_hard_cases(curve, rule, findable, hardest)),
        hardest_positives=partial(_hardest_positives, rule, found.positives, found.findable),
        worst_alarms=partial(_worst_alarms, rule, found.alarms),
        image_threshold=at.image_threshold if rule.command == "maps" else None,
        no_missed_image=found.no_missed_image,
        no_missed_defect=found.no_missed_defect,
        drawn=found.drawn,
        runs_backwards=found.auroc is not None and found.auroc < WELL_BELOW_CHANCE,
    )


def _threshold(unit: ScoredUnit, rule: ThresholdRule, risk: float, deciding_unit: str) -> Threshold:
    if given := rule.given(unit.method, unit.group, has_positives=unit.sweep.positives > 0):
        threshold = given.image_threshold if deciding_unit == "image" else given.threshold
        of_images = given.image_threshold if unit.image else threshold
    else:
        threshold = _chosen(unit, rule, risk)
        of_images = _chosen(unit.image, rule, risk) if unit.image else threshold
    return Threshold(unit.method, unit.group, threshold, of_images)


def _chosen(unit: ScoredUnit, rule: ThresholdRule, risk: float) -> float | None:
    """None if nothing is to be flagged."""
    aim, sweep, finer = rule.aim, unit.sweep, unit.finer
    if aim is None or not len(sweep):
        return None
    if aim.is_promised:
        step = _promised_step(unit, aim.min_recall or 1, risk)
    else:
        if aim.mean is None:
            is_best = best_of_sweep(sweep, aim.min_recall, aim.beta)
        else:
            is_best = best_means(aim.mean.at(unit.steps(), sweep.thresholds))[1:]
        if not is_best.any():
            return None  # A mean over mostly good cases can be highest where nothing is flagged.
        merit = None if finer is None else f_merit(finer.tp, finer.fp, finer.positives, aim.beta)
        step = int(strictest(is_best, merit))
    threshold: float = rule.rising(sweep.thresholds[step]).item()
    return threshold


def _promised_step(unit: ScoredUnit, recall: float, risk: float) -> int:
    sweep = unit.sweep
    steps = np.flatnonzero(np.diff(sweep.tp, prepend=0))
    clusters = None if unit.clusters is None else unit.steps().in_clusters(unit.clusters)
    return int(steps[step_to_promise(recall, risk, sweep.tp[steps], int(sweep.positives), clusters)])


def _clustered(unit: ScoredUnit, positives: Items, findable: Items) -> Clusters | None:
    """Those of a `Curve`, if any holds several positives."""
    if unit.clusters is None:
        return None
    sizes = np.bincount(unit.clusters[positives.case])
    if sizes.max(initial=0) < 2:
        return None
    return Clusters(read_only(unit.clusters[findable.case]), read_only(findable.score), read_only(sizes))


def _hard_cases(curve: Curve, rule: ThresholdRule, positives: Items, count: int) -> Iterator[HardCase]:
    """What giving up each of the hardest positives would save."""
    sweep, step = curve.sweep, len(curve.sweep) - 1
    for index in _lowest(positives.score, count):
        while step >= 0 and sweep.thresholds[step] <= positives.score[index]:
            step -= 1
        tp, fp = (0, 0) if step < 0 else (int(sweep.tp[step]), int(sweep.fp[step]))
        threshold = None if step < 0 else rule.rising(sweep.thresholds[step]).item()
        name, score, _ = _example(rule, positives, index)
        assert score is not None
        yield HardCase(name, score, curve.positives - tp, int(sweep.fp[-1]) - fp, fp, threshold)


def _hardest_positives(
    rule: ThresholdRule, positives: Callable[[], Items], findable: Bools | None, count: int
) -> list[Example]:
    items, never = positives(), []
    if findable is not None:
        never = [
            _example(rule, items, index)._replace(score=None) for index in np.flatnonzero(~findable)[:count]
        ]
        items = items.take(np.flatnonzero(findable))
    return never + [_example(rule, items, index) for index in _lowest(items.score, count - len(never))]


def _worst_alarms(rule: ThresholdRule, alarms: Callable[[], Items], count: int) -> list[Example]:
    items = alarms()
    if items.weight is not None:
        items = items.take(np.flatnonzero(items.weight > 0))
    return [_example(rule, items, index) for index in _lowest(mirror(items.score), count)]


def _example(rule: ThresholdRule, items: Items, index: int) -> Example:
    assert items.name
    place = items.place(index) if items.place else ""
    return Example(items.name(index), rule.rising(items.score[index]).item(), place)


def _lowest(scores: Array, count: int) -> list[int]:
    """Where they are, and of equals the earliest."""
    count = min(count, len(scores))
    if not count:
        return []
    sample = scores[:: max(1, len(scores) // (1000 * count))]  # Its lowest bound those of all.
    near = np.flatnonzero(scores <= np.partition(sample, count - 1)[count - 1])
    return [int(index) for index in near[scores[near].argsort(kind="stable")[:count]]]
