"""From series to each method's detections at every threshold, by event and by point. A case is a series."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from betastar.core.arrays import Array, Bools, Floats, Ints
from betastar.core.grouping import coded, grouped
from betastar.core.matching.events import alarm_changes
from betastar.core.threads import mapped
from betastar.core.thresholds.sweep import Sweep
from betastar.counting.events.places import event_targets, false_stretches
from betastar.counting.events.timeline import Timeline
from betastar.errors import InputError
from betastar.model.counts.table import Key
from betastar.model.detections import Detections, DetectionSet
from betastar.model.leaderboard import NoPositivesError
from betastar.model.scored import Items, Measure, Measured
from betastar.model.thresholds import ThresholdRule
from betastar.readers.series import SeriesSet
from betastar.readers.series.series import Series
from betastar.spelling import option
from betastar.words import counted, listed, quoted

_SAMPLE = 2**14
_HEEDLESS_BETA = 1e4
"""Past it, one more false alarm may be lost in the rounding of F_β, so that the laxest threshold can win."""


def event_detections(
    read: SeriesSet, rule: ThresholdRule, alarm_size: float | None = None, is_resampled: bool = False
) -> DetectionSet:
    if alarm_size is not None and not 1 <= alarm_size < np.inf:
        raise InputError(f"{option('alarm_size')} is {alarm_size:g}. Give a number of rows, from 1 up.")
    line, methods = Timeline(read.series), tuple(read.series[0].scores)
    if not len(line.positives):
        raise NoPositivesError(
            f"{line.series[0].truth_column.place}: No row of any series is positive, so there is no event to "
            f"find. Give series with events, or name their label with {option('pos_label')}."
        )
    size = alarm_size or float(np.median(line.lengths))
    groups = grouped([series.group for series in line.series])
    detect = partial(_detect, line, rule, [key for key, _ in groups] or [{}], size, is_resampled)
    events, points = zip(*mapped(detect, methods, len(line.truth)), strict=True)
    unit, per, period = _units(line.series[0])
    rate_key = f"false_alarms_per_{per.replace(',', '').replace(' ', '_')}"

    def measure(method: int, series: Ints, threshold: float | None) -> Measured:
        delays = _delays(line, rule, points[method].positives, series, threshold)
        alarms = events[method].alarms
        raised = rule.reaches(alarms.score, threshold) & np.isin(alarms.case, series)
        duration = float(line.durations[series].sum()) / period
        return {
            "median_delay": float(np.median(delays)) if len(delays) else None,
            "max_delay": float(delays.max()) if len(delays) else None,
            rate_key: int(alarms.weights()[raised].sum()) / duration if duration else None,
        }

    measures = [
        Measure("median_delay", f"Median delay{unit}", "g", best="low"),
        Measure("max_delay", f"Longest delay{unit}", "g", best="low"),
        Measure(rate_key, f"FP per {per}", ".3g", best="low"),
    ]
    is_clustered = line.series[0].cluster is not None
    return DetectionSet(
        methods,
        {"event": events, "point": points},
        [series.name for series in line.series],
        "series",
        groups=groups,
        clusters=coded([series.cluster for series in line.series])[1] if is_clustered else None,
        measures=measures,
        measure=measure,
        source=read.source,
        notes=tuple(_notes(line)),
        targets=partial(event_targets, line, size),
        false_alarms=partial(false_stretches, line, rule, size),
        parts="point",
        scores=lambda method: [line.scores(methods[method])[rows] for rows in (line.truth, ~line.truth)],
        auroc=lambda method: _auroc(line, rule, methods[method]),
    )


def _detect(
    line: Timeline, rule: ThresholdRule, groups: Sequence[Key], size: float, is_resampled: bool, method: str
) -> tuple[Detections, Detections]:
    """One method by event and by point."""
    given = line.scores(method)
    can_flag = _can_flag(given, rule)
    scores = rule.rising(given)
    if can_flag is not None:
        scores = np.where(can_flag, scores, -np.inf if scores.dtype.kind == "f" else scores.min())
    on_positives = scores[line.positives]
    peaks = np.maximum.reduceat(on_positives, line.events)
    can_find = None if can_flag is None else can_flag[line.positives]
    findable = None if can_find is None else np.logical_or.reduceat(can_find, line.events)

    # A threshold is chosen among the scores of the events' rows, so lower rows matter only to one that was
    # fixed, or that a resample takes from another method.
    lowest = on_positives.min()
    may_choose_lax = rule.aim is not None and (rule.aim.average or rule.aim.beta > _HEEDLESS_BETA)
    if len(groups) == 1 and not may_choose_lax:
        lowest = max(lowest, _too_lax(line, scores, peaks.min(), size))
    matters = np.ones(len(scores), bool) if is_resampled and rule.aim else scores >= lowest
    if can_flag is not None:
        matters &= can_flag
    for group in groups:
        if fixed := rule.given(method, group, has_positives=False):
            matters |= rule.flags(given, fixed.threshold)

    rows = np.flatnonzero(matters)
    scores, is_true = scores[rows], line.truth[rows]
    # A gap after each series keeps an alarm from running on into the next.
    changes = alarm_changes(rows + line.series_of(rows), scores, is_true, size)
    changing, false = np.flatnonzero(changes), np.flatnonzero(~is_true)
    negatives = np.diff(line.starts) - np.diff(line.positives.searchsorted(line.starts))
    return (
        Detections(
            replace(line.items(line.positives[line.events], peaks), place=line.extent),
            line.items(rows[changing], scores[changing], changes[changing]),
            findable,
        ),
        Detections(
            line.items(line.positives, on_positives),
            line.items(rows[false], scores[false]),
            can_find,
            negatives,
        ),
    )


def _too_lax(line: Timeline, scores: Array, all_found: float, size: float) -> np.number:
    """A score from which on there must be more false alarms than at one that finds every event."""
    rows = np.flatnonzero(scores >= all_found)
    # An alarm is charged within one of its length over `size`, and less only if it touches an event.
    alarms = np.count_nonzero(np.diff(rows) > 1) + len(line.series)
    flagged = len(rows) + len(line.positives) + math.ceil(size * (alarms + len(line.events) + 1))
    lax: np.number = np.partition(scores, -flagged)[-flagged] if flagged < len(scores) else scores.min()
    return lax


def _can_flag(scores: Array, rule: ThresholdRule) -> Bools | None:
    """The rows that some threshold flags, if not all. Those that a method warms up on have no score."""
    # The first few scores usually show that they are not flags.
    if rule.aim and _are_flags(scores[:1000]) and _are_flags(scores):
        # The method has made its decisions, and flagging everything is not one of them.
        return np.asarray(scores == (rule.comparison == ">="))
    return ~np.isnan(scores) if np.isnan(scores.min()) else None


def _are_flags(scores: Array) -> bool:
    return bool((np.isnan(scores) | (scores == 0) | (scores == 1)).all())


def _delays(
    line: Timeline, rule: ThresholdRule, points: Items, series: Ints, threshold: float | None
) -> Floats:
    """From the start of each event that is found in these series to its first flag."""
    flagged = np.flatnonzero(rule.reaches(points.score, threshold) & np.isin(points.case, series))
    event, first = np.unique(line.events.searchsorted(flagged, side="right") - 1, return_index=True)
    # Dates are exact to a microsecond.
    return np.round(line.times[flagged[first]] - line.times[line.events[event]], 6)


def _units(series: Series) -> tuple[str, str, float]:
    """That of a delay; and that of the rate of false alarms, in words and in units of delay."""
    if series.times is None:
        return " (rows)", "1,000 rows", 1000
    return (" (s)", "day", 86_400) if series.times.are_dates else ("", "unit of time", 1)


def _notes(line: Timeline) -> list[str]:
    first = line.series[0]
    late = [name for series in line.series for name, scores in series.scores.items() if np.isnan(scores[0])]
    time = f", and the time is {quoted(first.time_column.name)}" if first.time_column else ""
    notes = [
        f"Read {counted(len(line.truth), 'row')} in {len(line.series):,} series, with "
        f"{counted(len(line.events), 'event')}. The truth is {quoted(first.truth_column.name)}{time}.",
        f"The methods are {listed(first.scores, most=100)}.",
    ]
    if late:
        notes.append(f"The rows before the first score of {listed(late)} are never flagged.")
    return [*notes, *dict.fromkeys(note for series in line.series for note in series.notes)]


def _auroc(line: Timeline, rule: ThresholdRule, method: str) -> float | None:
    """By point, on a sample of each series' rows."""
    strides = [(series, len(series.truth) // _SAMPLE + 1) for series in line.series]
    scores = np.concatenate([series.scores[method][::stride] for series, stride in strides])
    truth = np.concatenate([series.truth[::stride] for series, stride in strides])
    is_scored = ~np.isnan(scores)
    truth, scores = truth[is_scored], rule.rising(scores[is_scored])
    return Sweep.of(truth, scores).auroc() if truth.any() and not truth.all() else None
