"""A source whose methods give things with scores: those that find something, and false alarms."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from betastar.core.arrays import Array, Bools, Floats, Ints
from betastar.model.counts.false_alarms import FalseAlarm
from betastar.model.counts.table import Key
from betastar.model.counts.targets import Targets
from betastar.model.scored import Items, Measure, Measured


@dataclass(frozen=True, eq=False)
class Detections:
    """One method in one unit, at every threshold at once."""

    positives: Items
    """Each thing to find, with the score at which it is first found. They carry no weights."""
    alarms: Items
    """The false alarms at a threshold are the total weight of those that it flags."""
    findable: Bools | None = None
    """Which positives some threshold finds. None if that is all of them, whatever the data."""
    negatives: Ints | None = None
    """How many each case has, where true negatives exist."""

    @cached_property
    def found_ever(self) -> Items:
        """The positives that some threshold finds."""
        return self.positives if self.findable is None else self.positives.take(np.flatnonzero(self.findable))


@dataclass(frozen=True, eq=False)
class DetectionSet:
    """All methods on a test set. Thresholds are chosen on the first unit, and hold for the others.

    A case's positives are taken to be alike, so the bound on recall counts them as one cluster.
    """

    methods: tuple[str, ...]
    units: Mapping[str, Sequence[Detections]]
    """By the noun for a positive, such as "object". Each has the methods in order."""
    cases: Sequence[str]
    case_noun: str
    classes: tuple[str, ...] = ()
    """Those of the first unit. The others then count whole cases, in which anything is flagged or nothing."""
    groups: tuple[tuple[Key, Ints], ...] = ()
    clusters: Ints | None = None
    measures: Sequence[Measure] = ()
    measure: Callable[[int, Ints, float | None], Measured] = field(default=lambda *_: {})
    """Their values for a method, the cases of a group, and the threshold in use; None flags nothing."""
    source: str = ""
    notes: tuple[str, ...] = ()
    targets: Callable[[Bools], Targets] | None = None
    """Describes the first unit's positives, given which each method found, as (positives, methods)."""
    false_alarms: Callable[[Sequence[tuple[int, Ints, float | None]]], list[FalseAlarm]] | None = None
    """Lists them, given each method, the cases of each group, and the threshold in use there."""
    parts: str | None = None
    """The unit of which the first one's positives consist, as events do of points. Its scores can be
    thresholds too, and it decides among those that are equally good. The positives are then independent."""
    scores: Callable[[int], Sequence[Array]] | None = None
    """A method's scores on the true rows and on the others, if its detections depend on the options."""
    class_measures: Callable[[int, Ints], Mapping[str, Floats]] = field(default=lambda *_: {})
    """The measures of each class apart, for a method and the cases of a group."""
    auroc: Callable[[int], float | None] = field(default=lambda _: None)
    """A method's, if it has true negatives, to show whether its scores run backwards."""
