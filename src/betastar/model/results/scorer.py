"""A method that gives scores, judged over all thresholds and at the one in use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import ceil
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Array, Ints
from betastar.core.thresholds.bounds import Evidence
from betastar.core.thresholds.choosing import best_of_sweep, strictest
from betastar.core.thresholds.sweep import Sweep, mirror
from betastar.model.arguments import check_beta, check_share
from betastar.model.counts.table import Key
from betastar.model.results.no_miss import NoMiss
from betastar.model.thresholds import Aim, Comparison


@dataclass(frozen=True)
class OperatingPoint:
    """A case is flagged when `score comparison threshold` holds. Without a threshold, none is."""

    threshold: float | None
    comparison: Comparison
    tp: int
    fp: int
    fn: int
    tn: int | None
    evidence: Evidence = field(repr=False, compare=False)

    @property
    def recall(self) -> float | None:
        return self.tp / (self.tp + self.fn) if self.tp + self.fn else None

    @property
    def precision(self) -> float | None:
        return self.tp / (self.tp + self.fp) if self.tp + self.fp else None

    @property
    def false_alarm_rate(self) -> float | None:
        return self.fp / (self.fp + self.tn) if self.tn is not None and self.fp + self.tn else None

    @property
    def recall_lower_bound(self) -> float | None:
        """One-sided. It allows for clusters, for other methods, and for how the threshold came about."""
        return self.evidence.lower_bound if self.tp + self.fn else None


class Clusters(NamedTuple):
    """Where positives tend to be found or missed together."""

    of_findable: Ints
    """The cluster of each positive that some threshold finds."""
    scores: Array
    """Their scores, as the sweep has them."""
    sizes: Ints
    """All the positives of each cluster."""

    def hits(self, tp: int) -> Ints:
        """Those of each cluster, at a threshold that finds so many."""
        if not tp:
            return np.zeros_like(self.sizes)
        highest = self.scores.argpartition(-tp)[-tp:]
        return np.bincount(self.of_findable[highest], minlength=len(self.sizes))


@dataclass(frozen=True, eq=False)
class Curve:
    """Every operating point of one method. Where low scores are positive, the sweep is of their mirror."""

    sweep: Sweep = field(repr=False)
    comparison: Comparison
    negatives: int | None
    """None where there are no true negatives."""
    risk: float
    """That which a bound on recall may take."""
    clusters: Clusters | None = field(default=None, repr=False)

    @property
    def positives(self) -> int:
        return int(self.sweep.positives)

    @property
    def thresholds(self) -> Array:
        """Those of the sweep's steps, the strictest first, on the scale of the scores as given."""
        return self.sweep.thresholds if self.comparison == ">=" else mirror(self.sweep.thresholds)

    def at_recall(self, min_recall: float = 1) -> OperatingPoint:
        """The point with the fewest false alarms that reaches a recall, and then the most recall."""
        return self._best(Aim(check_share("The recall to reach", min_recall)))

    def at_best_f(self, beta: float = 1) -> OperatingPoint:
        """The point with the highest F_β, and of equals the strictest."""
        return self._best(Aim(beta=check_beta(beta)))

    def point(self, threshold: float | None, tp: int, fp: int, aim: Aim | None) -> OperatingPoint:
        """At a threshold that was chosen on these cases for an aim, or else fixed.

        A fixed or a promised threshold rests on its counts. One that was chosen to find k positives lies at
        or below the k-th highest of their scores, so it rests on k, however many more it finds. Any other
        needs a bound that holds at the scores of all positives at once, so they share the risk.
        """
        if aim is None or aim.is_promised or not self.positives:
            evidence = self._evidence(tp, self.risk)
        elif aim.min_recall is not None and tp >= (asked := needed_for(aim.min_recall, self.positives)):
            evidence = replace(self._evidence(tp, self.risk), hits=asked, misses=self.positives - asked)
        else:
            evidence = self._evidence(tp, self.risk / self.positives)
        tn = None if self.negatives is None else self.negatives - fp
        return OperatingPoint(threshold, self.comparison, tp, fp, self.positives - tp, tn, evidence)

    def _best(self, aim: Aim) -> OperatingPoint:
        sweep = self.sweep
        if not len(sweep):
            return self.point(None, 0, 0, aim)
        step = strictest(best_of_sweep(sweep, aim.min_recall, aim.beta))
        return self.point(self.thresholds[step].item(), int(sweep.tp[step]), int(sweep.fp[step]), aim)

    def _evidence(self, tp: int, risk: float) -> Evidence:
        if self.clusters is None:
            return Evidence(tp, self.positives - tp, risk)
        return Evidence.of_clusters(self.clusters.hits(tp), self.clusters.sizes, risk)


class Example(NamedTuple):
    """A positive or a false alarm by name. A positive that no threshold finds has no score."""

    id: str
    score: float | None
    place: str = ""
    """What else helps to find it."""


@dataclass(frozen=True)
class HardCase:
    """A positive, and what follows from giving it up along with those that are as hard or harder."""

    id: str
    score: float
    misses: int
    false_alarms_saved: int
    """Against the threshold that misses the fewest."""
    false_alarms_left: int
    threshold: float | None
    """The one that misses just those. None if no positive is left."""


Examples = Callable[[int], Sequence[Example]]


class Measures:
    """Those that the sources give. A scorer has its own source's, and None for one that is undefined."""

    auroc: float | None
    partial_auroc: float | None
    average_precision: float | None
    max_recall: float | None
    image_auroc: float | None
    pixel_auroc: float | None
    aupro: float | None
    pixel_average_precision: float | None
    pixel_f1: float | None
    image_f1: float | None
    median_delay: float | None
    max_delay: float | None


@dataclass(frozen=True, eq=False)
class Scorer(Measures):
    """One method in one group. Each of its `measures`, such as `auroc`, is an attribute too."""

    method: str
    group: Key
    operating_point: OperatingPoint
    """At the threshold in use."""
    measures: Mapping[str, float | None]
    counts: Mapping[str, Mapping[str, int]] = field(repr=False)
    """TP, FP and FN, and TN where it exists, by unit."""
    curve: Curve = field(repr=False)
    on_curve: OperatingPoint = field(repr=False)
    """The threshold in use as the curve counts it. For maps that is defects touched, against false pixels."""
    hardest: tuple[HardCase, ...] = field(repr=False)
    """The positives that look most like negatives, the worst first."""
    hardest_positives: Examples = field(repr=False)
    """Lists so many of them, after those that are never found."""
    worst_alarms: Examples = field(repr=False)
    """Lists so many of the negatives that look most like positives, the worst first."""
    image_threshold: float | None = field(repr=False)
    """In maps, that of an image's highest score."""
    no_missed_image: NoMiss | None = field(repr=False)
    no_missed_defect: NoMiss | None = field(repr=False)
    drawn: Mapping[str, tuple[Array, Array]] = field(repr=False)
    """Other curves, thinned for drawing, as x and y."""
    runs_backwards: bool = field(repr=False)
    """Whether its positives clearly look more normal than its negatives."""

    def __post_init__(self) -> None:
        vars(self).update(self.measures)

    @property
    def threshold(self) -> float | None:
        return self.operating_point.threshold


def needed_for(min_recall: float, positives: int) -> int:
    """The fewest positives to find, by the very comparison that chooses the step.

    >>> needed_for(0.55, 100), 0.55 * 100
    (55, 55.00000000000001)
    """
    near = ceil(min_recall * positives) + np.array([-1, 0, 1])
    return int(near[near / positives >= min_recall][0])
