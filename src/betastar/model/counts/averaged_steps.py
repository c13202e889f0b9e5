"""An averaged F-score at every threshold, from sums that only grow by a case's own entries."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Array, Floats, Ints, blocks
from betastar.core.engine.fbeta import scores_at, weight_on_recall
from betastar.core.grouping import rows_by_code
from betastar.model.averaging import MEANS_OF_CASES
from betastar.model.counts.choice import ThresholdSteps
from betastar.model.counts.table import Average, Empty

CELLS_AT_ONCE = 2**18


class Mean(NamedTuple):
    """Which average of which F-score."""

    average: Average
    empty: Empty
    beta: float

    def summable(self, steps: ThresholdSteps) -> ThresholdSteps:
        """The same entries, with gains whose sums by class give the score.

        In a mean of cases, TP is what a case gains in score, FP is whether one with nothing to find becomes
        flagged, and the positives are the cases that have any.
        """
        if self.average not in MEANS_OF_CASES:
            return steps
        if self.average == "samples":
            steps = steps.pooled()
        # A cell is a case in one class.
        cases, (case, class_, count) = len(steps.positives), steps.true()
        cell = steps.class_ * np.int64(cases) + steps.case
        filled, place = np.unique((class_ * np.int64(cases) + case)[count > 0], return_inverse=True)
        is_filled = np.isin(cell, filled)
        positives = np.zeros(len(cell))
        positives[is_filled] = np.bincount(place, count[count > 0])[filled.searchsorted(cell[is_filled])]

        gains = np.array([steps.tp, steps.fp], np.int64)
        running = _running_sums(gains, cell, steps.score)
        after, before = (
            np.where(is_filled, _f(tp, fp, positives, self.beta), fp > 0)
            for tp, fp in (running, running - gains)
        )
        filled_class, filled_case = np.divmod(filled, cases)
        return replace(
            steps,
            tp=np.where(is_filled, after - before, 0),
            fp=np.where(is_filled, 0, after - before),
            positives=np.bincount(filled_case, minlength=cases),
            true_classes=filled_class[filled_case.argsort(kind="stable")],
        )

    def of_sums(self, classes: Iterable[tuple[Array, Array, Array]], cases: Array | int) -> Floats:
        """From the TP, FP and positives of some classes at a time, which lie along the first axis."""
        total, weight = np.zeros(()), np.zeros(())
        for tp, fp, positives in classes:
            weights = positives if self.average == "weighted" else positives > 0
            # Counted from the end, since mean rates come as two such arrays.
            total = total + (weights * self._scores(tp, fp, positives, cases)).sum(axis=-tp.ndim)
            weight = weight + weights.sum(axis=0)
        means: Floats = total / weight.clip(1)
        return scores_at(means[0], means[1], self.beta) if self.average == "macro-rates" else means

    def at(self, steps: ThresholdSteps, thresholds: Array) -> Floats:
        """The score of flagging nothing, and then that at each of some falling thresholds."""
        steps, levels = self.summable(steps), len(thresholds) + 2
        level = levels - 1 - thresholds[::-1].searchsorted(steps.score, side="right")
        positives = np.bincount(*steps.true()[1:])
        rows = rows_by_code(steps.class_, len(positives))[: len(positives)]

        def running(gain: Array, classes: slice) -> Array:
            gained = [np.bincount(level[entries], gain[entries], levels) for entries in rows[classes]]
            return np.cumsum(gained, axis=1)[:, :-1]

        sums = (
            (running(steps.tp, classes), running(steps.fp, classes), positives[classes, None])
            for classes in blocks(len(positives), CELLS_AT_ONCE // levels)
        )
        return self.of_sums(sums, len(steps.positives))

    def _scores(self, tp: Array, fp: Array, positives: Array, cases: Array | int) -> Array:
        if self.average == "macro-rates":
            return np.array([_f(tp, fp, positives, 0), _f(tp, fp, positives, np.inf)])
        if self.average not in MEANS_OF_CASES:
            return _f(tp, fp, positives, self.beta)
        if self.empty == "score":
            return np.asarray(1 + (tp - positives - fp) / np.maximum(cases, 1))
        return np.asarray(tp / (positives + fp if self.empty == "flagged" else positives).clip(1))


def _running_sums(gains: Ints, cell: Ints, scores: Array) -> Floats:
    """For each entry, a column of `gains`, the sums within its cell from the highest score down to it."""
    order = np.lexsort((scores, cell))[::-1]
    first_of_cell = (-cell[order]).searchsorted(-cell[order])
    sums, running = gains[:, order].cumsum(axis=1), np.empty(gains.shape)
    running[:, order] = sums - (sums - gains[:, order])[:, first_of_cell]
    return running


def _f(tp: Array, fp: Array, positives: Array, beta: float) -> Array:
    on_recall = weight_on_recall(beta)
    return np.asarray(tp / ((1 - on_recall) * (tp + fp) + on_recall * positives).clip(1e-300))
