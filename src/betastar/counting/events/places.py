"""Where the events of series lie, and the false alarms at the thresholds in use."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from betastar.core.arrays import Bools, Ints
from betastar.core.matching.cover import false_alarms
from betastar.counting.events.timeline import Timeline
from betastar.model.counts.false_alarms import MOST_LISTED, FalseAlarm
from betastar.model.counts.targets import Targets
from betastar.model.thresholds import ThresholdRule
from betastar.words import typed


def event_targets(line: Timeline, size: float, found: Bools) -> Targets:
    rows = line.positives[line.events]
    case = line.series_of(rows)
    first = rows - line.starts[case] + np.array([series.first_step for series in line.series])[case]
    return Targets(
        case,
        line.lengths,
        np.column_stack([first, first + line.lengths - 1])[:, :, None],
        found,
        "An event is found if any of its points is flagged. False alarms are charged by length: one for "
        f"every {typed(size)} false {'point' if size == 1 else 'points'} of an alarm.",
        {"match": "cover", "alarm_size": size},
        "event",
        "point",
        (("step", "length"),),
        moments=line.moments if line.series[0].time_column else None,
    )


def false_stretches(
    line: Timeline, rule: ThresholdRule, size: float, in_use: Sequence[tuple[int, Ints, float | None]]
) -> list[FalseAlarm]:
    """`in_use` has a method, the series of a group, and its threshold there."""
    methods = list(line.series[0].scores)

    def in_series(method: int, case: int, threshold: float | None) -> Iterator[FalseAlarm]:
        series = line.series[case]
        flags = rule.flags(series.scores[methods[method]], threshold)
        starts, stops = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).T
        positives = np.flatnonzero(series.truth)
        inside = positives.searchsorted(stops) - positives.searchsorted(starts)
        outside = stops - starts - inside
        charged = false_alarms(outside, inside > 0, size)
        for at in np.flatnonzero(charged):
            first, last = int(starts[at]), int(stops[at]) - 1
            moments = (series.moment(first), series.moment(last)) if series.time_column else None
            start, end = first + series.first_step, last + series.first_step
            yield FalseAlarm(method, case, 0, int(outside[at]), int(charged[at]), [start], [end], moments)

    listed: list[FalseAlarm] = []
    for method, cases, threshold in in_use:
        alarms = (alarm for case in cases.tolist() for alarm in in_series(method, case, threshold))
        listed += islice(alarms, MOST_LISTED // len(in_use))
    return listed
