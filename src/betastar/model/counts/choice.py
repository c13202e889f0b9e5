"""What thresholds are chosen for and on, so that a resample of a count table can choose them anew."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from betastar.core.arrays import Array, Bools, Ints, ranges
from betastar.core.thresholds.bounds import step_to_promise
from betastar.core.thresholds.choosing import best_steps, reach_recall
from betastar.core.thresholds.sweep import mirror

if TYPE_CHECKING:
    from betastar.model.counts.averaged_steps import Mean

_MOST_STEPS = 10_000
"""Among more positives than this, a promise is looked for at only so many."""


@dataclass(frozen=True, eq=False)
class ThresholdSteps:
    """One method's counts as its threshold falls: at t, the sum of the entries with a score of t or more.

    Higher scores are positive. An entry's gain may be negative, as when two false alarms merge into one.
    """

    case: Ints
    class_: Ints
    score: Array
    tp: Array
    fp: Array
    positives: Array
    """Those of each case, in all classes together, whether or not some threshold finds them."""
    true_classes: Ints | None = None
    """The class of each of those, case by case, if there are classes."""

    def of_cases(self, rows: Ints) -> Self:
        places = np.full(len(self.positives), -1)
        places[rows] = np.arange(len(rows))
        steps = self._entries(np.flatnonzero(places[self.case] >= 0))
        classes, sizes = self.true_classes, self.positives[rows]
        if classes is not None:
            classes = classes[ranges(self.positives.cumsum()[rows] - sizes, sizes)]
        return replace(steps, case=places[steps.case], positives=sizes, true_classes=classes)

    def pooled(self) -> Self:
        return replace(self, class_=np.zeros_like(self.class_), true_classes=None)

    def of_class(self, index: int) -> Self:
        if self.true_classes is None:
            return self
        positives = np.bincount(self.true()[0][self.true_classes == index], minlength=len(self.positives))
        steps = self._entries(np.flatnonzero(self.class_ == index))
        return replace(steps.pooled(), positives=positives)

    def true(self) -> tuple[Ints, Ints, Ints]:
        """The positives: their cases, their classes, and how many each entry stands for."""
        cases = np.arange(len(self.positives))
        if self.true_classes is None:
            return cases, np.zeros_like(cases), self.positives
        return cases.repeat(self.positives), self.true_classes, np.ones_like(self.true_classes)

    def in_clusters(self, clusters: Ints) -> tuple[Ints, Array]:
        """The cluster of each hit, in the order that a falling threshold finds them; and each one's size."""
        hits = np.flatnonzero(self.tp)
        hits = hits[np.lexsort((clusters[self.case[hits]], mirror(self.score[hits])))]
        found_in = clusters[self.case[hits]].repeat(self.tp[hits].astype(int))
        return found_in, np.bincount(clusters, self.positives)

    def _entries(self, kept: Ints) -> Self:
        case, class_, score, tp, fp = (
            row[kept] for row in (self.case, self.class_, self.score, self.tp, self.fp)
        )
        return replace(self, case=case, class_=class_, score=score, tp=tp, fp=fp)


StepsByMethod = Callable[[int], ThresholdSteps]
"""They are worked out only if the table is resampled. A closure would keep a result from being pickled."""


class Promise(NamedTuple):
    """The bound is to reach the recall, which takes more hits than the recall itself does."""

    confidence: float
    """That all methods' bounds hold."""
    are_independent: bool
    """Whether the positives of one case are, as events are."""


@dataclass(frozen=True, eq=False)
class ThresholdChoice:
    """Each method's threshold is the cheapest that reaches `min_recall`, or else the best by F_β."""

    min_recall: float | None
    beta: float
    steps: StepsByMethod
    deciding: StepsByMethod | None = None
    """The steps of another unit, if that is the one on which the threshold was chosen."""
    finer: StepsByMethod | None = None
    """Those of a unit whose F_β decides among thresholds that are equally good."""
    mean: "Mean | None" = None
    """The average for which it is the best, if the F-score is not pooled."""
    by_class: bool = False
    """Whether each class has a threshold of its own."""
    promise: Promise | None = None

    def recall_to_reach(self, deciding: ThresholdSteps, clusters: Ints, methods: int) -> float | None:
        """For one method: `min_recall`, or the share of hits that it takes to promise that."""
        findable, positives = int(deciding.tp.sum()), int(deciding.positives.sum())
        if self.promise is None or self.min_recall is None or not findable:
            return self.min_recall
        hits = np.unique(np.linspace(1, findable, _MOST_STEPS).round().astype(int))
        bunched = None if self.promise.are_independent else deciding.in_clusters(clusters)
        risk = (1 - self.promise.confidence) / methods
        return int(hits[step_to_promise(self.min_recall, risk, hits, positives, bunched)]) / positives

    def best(self, tp: Array, fp: Array, positives: Array | float, recall: float | None) -> Bools:
        """The steps whose strictest is taken. A promise takes no laxer one, though that may cost nothing."""
        if self.promise and recall is not None:
            return reach_recall(tp, positives, recall)
        return best_steps(tp, fp, positives, recall, self.beta)

    def of_cases(self, rows: Ints) -> Self:
        deciding, finer = (steps and partial(_of_cases, steps, rows) for steps in (self.deciding, self.finer))
        return replace(self, steps=partial(_of_cases, self.steps, rows), deciding=deciding, finer=finer)


def _of_cases(steps: StepsByMethod, rows: Ints, method: int) -> ThresholdSteps:
    return steps(method).of_cases(rows)
