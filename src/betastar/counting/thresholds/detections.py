"""The detections of boxes, events or the like as a source of thresholds.

`DetectionSource` splits them into parts that each have one threshold, and sweeps each part. Once `scorers`
has set the thresholds, `count` flags every item at that of its part, and makes a count table for each unit.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Array, Bools, Floats, Ints, blocks
from betastar.core.grouping import rows_by_code
from betastar.core.thresholds.choosing import candidates
from betastar.core.thresholds.fingerprint import fingerprint
from betastar.core.thresholds.sweep import Sweep
from betastar.model.averaging import class_key
from betastar.model.counts.choice import ThresholdChoice, ThresholdSteps
from betastar.model.counts.outcomes import CellCounts, CountEntries
from betastar.model.counts.table import CountTable, CountTables
from betastar.model.counts.targets import Targets
from betastar.model.detections import Detections, DetectionSet
from betastar.model.scored import Findings, Items, Measure, Measured, ScoredUnit, Tally, Terms
from betastar.model.thresholds import Aim, Threshold, ThresholdRule


class Rows(NamedTuple):
    """Some of a method's positives, and of its alarms."""

    positives: Ints | slice
    alarms: Ints | slice


class Flags(NamedTuple):
    """Which of a method's positives are found, and which of its alarms are raised."""

    found: Bools
    raised: Bools


class Part(NamedTuple):
    """One method in a group, or in a class of a group: that which has one threshold."""

    method: int
    group: int
    class_: int | None
    rows: Mapping[str, Rows]
    """In each unit."""
    detections: Detections
    """Those rows, in the unit that sets the threshold."""


class DetectionSource:
    def __init__(self, found: DetectionSet, rule: ThresholdRule, each_class: bool) -> None:
        self.found, self.rule, self.cases = found, rule, len(found.cases)
        self.unit = next(iter(found.units))
        self.by_class = each_class and bool(found.classes)
        self.groups = found.groups or (({}, np.arange(self.cases)),)
        self.parts = list(self._parts())
        self.units = list(map(self._scored, self.parts))
        measures = [*found.measures]
        if any(unit.sweep.unfound for unit in self.units):
            measures.append(Measure("max_recall", "Most recall", ".3f"))
        self.terms = Terms(self.unit, self.unit, measures)
        self._class_measures = cache(
            lambda method, group: found.class_measures(method, self.groups[group][1])
        )
        self._steps = {unit: _KeptSteps(methods, self.cases) for unit, methods in found.units.items()}
        self._auroc = cache(found.auroc)

    def count(self, thresholds: Sequence[Threshold], aim: Aim | None) -> tuple[Tally, Sequence[Findings]]:
        found, in_use = self.found, [entry.threshold for entry in thresholds]
        flags = {self.unit: self._flags(self.unit, in_use)}
        for unit in found.units.keys() - {self.unit}:
            if self.by_class:
                flags[unit] = self._flags_of_cases(unit, flags[self.unit])
            else:
                flags[unit] = self._flags(unit, in_use)
        findings = [
            self._findings(part, scored.sweep, threshold, flags[self.unit][part.method])
            for part, scored, threshold in zip(self.parts, self.units, in_use, strict=True)
        ]
        tables = {unit: self._table(unit, flags[unit], aim) for unit in found.units}
        if not self.by_class:
            tables[self.unit] = replace(tables[self.unit], own_scores=self._audited(findings))
        return CountTables(tables, self._targets(flags[self.unit], in_use), found.notes), findings

    def fingerprints(self) -> Mapping[str, str]:
        """They must not depend on the groups, or a proof on the same cases could pass by group."""
        found, methods = self.found, self.found.units[self.unit]
        if found.scores:
            return {name: fingerprint(*found.scores(method)) for method, name in enumerate(found.methods)}
        positives = len(methods[0].positives)
        truth: list[Array] = [np.array([self.cases, positives])]
        if found.targets:
            truth.append(found.targets(np.zeros((positives, len(methods)), bool)).box)
        return {
            name: fingerprint(*truth, method.found_ever.score, method.alarms.score)
            for name, method in zip(found.methods, methods, strict=True)
        }

    def _parts(self) -> Iterator[Part]:
        """Group by group and class by class, each with the methods in order."""
        found = self.found
        classes = range(len(found.classes)) if self.by_class else [None]
        units = [self.unit] if self.by_class else found.units
        split = {unit: list(map(self._split, found.units[unit])) for unit in units}
        for index, (group, class_) in enumerate(product(range(len(self.groups)), classes)):
            parts = []
            for method, whole in enumerate(found.units[self.unit]):
                rows = {unit: split[unit][method][index] for unit in units}
                parts.append(Part(method, group, class_, rows, _within(whole, rows[self.unit])))
            # A class that is neither true nor predicted in a group has no threshold there.
            if class_ is None or any(part.detections.positives or part.detections.alarms for part in parts):
                yield from parts

    def _split(self, detections: Detections) -> list[Rows]:
        """The rows of each group, or of each class in each group."""
        classes = len(self.found.classes) if self.by_class else 1
        count = len(self.groups) * classes
        if count == 1:
            return [Rows(slice(None), slice(None))]
        first_part = np.zeros(self.cases, np.int32)
        for group, (_, cases) in enumerate(self.groups):
            first_part[cases] = group * classes

        def split(items: Items) -> list[Ints]:
            part = first_part[items.case]
            return rows_by_code(part + items.classes() if self.by_class else part, count)

        return list(map(Rows, split(detections.positives), split(detections.alarms)))

    def _scored(self, part: Part) -> ScoredUnit:
        found, detections = self.found, part.detections
        key = self.groups[part.group][0]
        if part.class_ is not None:
            key = class_key(key, found.classes[part.class_])
        at, finer, clusters = np.unique(detections.found_ever.score), None, found.clusters
        if found.parts:
            points = _within(found.units[found.parts][part.method], part.rows[found.parts])
            at = candidates(at, points.found_ever.score)
            finer = _sweep(points, at)
        elif clusters is None:
            clusters = np.arange(self.cases)
        steps = partial(_steps, detections, self.cases)
        return ScoredUnit(found.methods[part.method], key, _sweep(detections, at), steps, clusters, finer)

    def _flags(self, unit: str, thresholds: Sequence[float | None]) -> list[Flags]:
        """For each method, with every item at the threshold of its part."""
        methods = self.found.units[unit]
        flags = [
            Flags(np.zeros(len(whole.positives), bool), np.zeros(len(whole.alarms), bool))
            for whole in methods
        ]
        for part, threshold in zip(self.parts, thresholds, strict=True):
            whole, (positives, alarms) = methods[part.method], part.rows[unit]
            is_found = self.rule.reaches(whole.positives.score[positives], threshold)
            if whole.findable is not None:
                is_found &= whole.findable[positives]
            flags[part.method].found[positives] = is_found
            flags[part.method].raised[alarms] = self.rule.reaches(whole.alarms.score[alarms], threshold)
        return flags

    def _flags_of_cases(self, unit: str, of_things: Sequence[Flags]) -> list[Flags]:
        """Under the thresholds of many classes, a whole case is flagged if any thing in it is."""
        units, flags = self.found.units, []
        for cases, things, (found, raised) in zip(units[unit], units[self.unit], of_things, strict=True):
            is_flagged = np.zeros(self.cases, bool)
            is_flagged[things.positives.case[found]] = True
            is_flagged[things.alarms.case[raised]] = True
            flags.append(Flags(is_flagged[cases.positives.case], is_flagged[cases.alarms.case]))
        return flags

    def _findings(self, part: Part, sweep: Sweep, threshold: float | None, flags: Flags) -> Findings:
        found, detections, rows = self.found, part.detections, part.rows[self.unit]
        raised, weights = flags.raised[rows.alarms], detections.alarms.weight
        tp = int(np.count_nonzero(flags.found[rows.positives]))
        fp = int(np.count_nonzero(raised) if weights is None else weights[raised].sum())
        counts = {"tp": tp, "fp": fp, "fn": len(detections.positives) - tp}
        negatives = None
        if detections.negatives is not None:
            negatives = int(detections.negatives[self.groups[part.group][1]].sum())
            counts["tn"] = negatives - fp
        return Findings(
            # Only the scores of points give several steps that find the same positives.
            sweep=sweep.cheapest() if found.parts else sweep,
            swept_alarms=fp,
            counts={self.unit: counts},
            measures=self._measures(part, threshold),
            positives=partial(_named, detections.positives, found.cases),
            alarms=partial(_named, detections.alarms, found.cases),
            negatives=negatives,
            findable=detections.findable,
            auroc=self._auroc(part.method),
        )

    def _measures(self, part: Part, threshold: float | None) -> Measured:
        positives = len(part.detections.positives)
        measures = {"max_recall": len(part.detections.found_ever) / positives if positives else None}
        measures |= {measure.key: None for measure in self.found.measures}
        if part.class_ is None:
            measures |= self.found.measure(part.method, self.groups[part.group][1], threshold)
        elif positives:
            by_class = self._class_measures(part.method, part.group)
            measures |= {key: float(values[part.class_]) for key, values in by_class.items()}
        return measures

    def _table(self, unit: str, flags: Sequence[Flags], aim: Aim | None) -> CountTable:
        found, methods = self.found, self.found.units[unit]
        classes = found.classes if unit == self.unit else ()
        cells = CellCounts.of_entries(list(map(_entries, methods, flags)), self.cases, len(classes) or 1)
        if (negatives := methods[0].negatives) is not None:
            counts = cells.by_case()
            cells = CellCounts.dense(replace(counts, tn=negatives[:, None] - counts.fp))
        return CountTable(
            found.methods,
            cells,
            classes,
            found.cases,
            found.case_noun,
            found.clusters,
            found.groups,
            choice=self._choice(unit, aim),
            average="micro" if classes else "binary",
            source=found.source,
            best_f=self.rule.best_f,
        )

    def _choice(self, unit: str, aim: Aim | None) -> ThresholdChoice | None:
        if self.by_class and unit != self.unit:
            return None  # Under the thresholds of many classes, a whole case has no one score.
        deciding = None if unit == self.unit else self._steps[self.unit]
        finer = self._steps[self.found.parts] if self.found.parts else None
        are_independent = bool(self.found.parts) and self.found.clusters is None
        return self.rule.choice(aim, self._steps[unit], deciding, finer, self.by_class, are_independent)

    def _audited(self, findings: Sequence[Findings]) -> list[dict[str, Floats]]:
        """For each group, the measures whose rankings are audited."""
        keys, groups = [measure.key for measure in self.found.measures if measure.is_audited], []
        for group in blocks(len(findings), len(self.found.methods)):
            rows = {key: [method.measures[key] for method in findings[group]] for key in keys}
            groups.append(
                {key.replace("_", " "): np.array(row) for key, row in rows.items() if None not in row}
            )
        return groups

    def _targets(self, flags: Sequence[Flags], thresholds: Sequence[float | None]) -> Targets | None:
        if self.found.targets is None:
            return None
        targets = self.found.targets(np.column_stack([method.found for method in flags]))
        if self.found.false_alarms is None:
            return targets
        settings = [
            (part.method, self.groups[part.group][1], threshold)
            for part, threshold in zip(self.parts, thresholds, strict=True)
        ]
        return replace(targets, false_alarms=partial(self.found.false_alarms, settings))


class _KeptSteps:
    """Each method's in one unit, worked out once for all its groups and classes."""

    def __init__(self, methods: Sequence[Detections], cases: int) -> None:
        self._methods, self._cases, self._kept = methods, cases, dict[int, ThresholdSteps]()

    def __call__(self, method: int) -> ThresholdSteps:
        if method not in self._kept:
            self._kept[method] = _steps(self._methods[method], self._cases)
        return self._kept[method]


def _within(whole: Detections, rows: Rows) -> Detections:
    if isinstance(rows.positives, slice) or isinstance(rows.alarms, slice):
        return whole
    findable = None if whole.findable is None else whole.findable[rows.positives]
    positives, alarms = whole.positives.take(rows.positives), whole.alarms.take(rows.alarms)
    return Detections(positives, alarms, findable, whole.negatives)


def _named(items: Items, cases: Sequence[str]) -> Items:
    return items if items.name else replace(items, name=lambda index: str(cases[items.case[index]]))


def _sweep(detections: Detections, at: Array) -> Sweep:
    found, alarms = detections.found_ever, detections.alarms
    unfound = len(detections.positives) - len(found)
    return Sweep.of_weighted(found.score, alarms.score, alarms.weight, unfound, at)


def _entries(detections: Detections, flags: Flags) -> CountEntries:
    raised = detections.alarms.take(np.flatnonzero(flags.raised))
    case, class_, _, is_positive, fp = _columns(detections.positives, raised)
    tp = np.pad(flags.found, (0, len(raised))).astype(np.int64)
    return CountEntries(case, class_, tp, fp, is_positive - tp)


def _steps(detections: Detections, cases: int) -> ThresholdSteps:
    positives = detections.positives
    classes = None if positives.class_ is None else positives.class_[positives.case.argsort(kind="stable")]
    entries = _columns(detections.found_ever, detections.alarms)
    return ThresholdSteps(*entries, np.bincount(positives.case, minlength=cases), classes)


def _columns(positives: Items, alarms: Items) -> tuple[Ints, Ints, Array, Ints, Ints]:
    """The case, class and score of each item, and what it adds to TP and to FP."""
    return (
        np.concatenate([positives.case, alarms.case]),
        np.concatenate([positives.classes(), alarms.classes()]),
        np.concatenate([positives.score, alarms.score]),
        np.pad(positives.weights(), (0, len(alarms))),
        np.pad(alarms.weights(), (len(positives), 0)),
    )
