"""A batch of resampled leaderboards, and their scores under any average."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from betastar.core.arrays import Array, Floats, Ints
from betastar.core.engine.fbeta import weight_on_recall
from betastar.model.averaging import MEANS_OF_CASES
from betastar.model.counts.confusion import Counts
from betastar.model.counts.table import Origin

TINY = 1e-300
SAME_SCORE = 1e-12


class Dilution(NamedTuple):
    """Empty cases that score 0, and only for the methods that flag them, lower a class's mean by a factor."""

    parts: slice
    factors: Floats
    """As (methods, draws)."""


@dataclass(frozen=True, eq=False)
class Boards:
    """Counts of the shape (parts, methods, draws). Each score is a weighted mean of F_β over the parts."""

    tp: Floats
    fp: Floats
    fn: Floats
    weights: Floats
    """As (parts, draws). Where only these differ between the draws, the counts hold one draw."""
    of_rates: bool = False
    """Whether the score is rather F_β of the mean precision and the mean recall."""
    dilutions: tuple[Dilution, ...] = ()
    """One for each class, or none."""

    @classmethod
    def of(cls, origin: Origin, tp: Floats, fp: Floats, fn: Floats, drawn: Array | int = 1) -> Self:
        """Averaged as the origin was.

        In a mean of cases, `drawn` says how often each one came up, and each class has a part for each.
        """
        if origin.average in MEANS_OF_CASES:
            weights = np.asarray(drawn)
            starts = np.arange(0, len(tp), len(weights))
            return cls.of_cases(origin, tp, fp, fn, np.tile(weights, (len(starts), 1)), starts)
        positives = (tp + fn).max(axis=1)
        if origin.average == "weighted":
            return cls(tp, fp, fn, positives)
        return cls(tp, fp, fn, (positives > 0).astype(float), origin.average == "macro-rates")

    @classmethod
    def of_cases(cls, origin: Origin, tp: Floats, fp: Floats, fn: Floats, drawn: Array, starts: Ints) -> Self:
        """A mean of each class's mean over its cases, whose parts begin at `starts`."""
        is_present = (tp + fn).max(axis=1) > 0
        weights, dilutions = np.empty(np.broadcast_shapes(is_present.shape, drawn.shape)), []
        for parts in (slice(*ends) for ends in pairwise([*starts, len(tp)])):
            present = is_present[parts] * drawn[parts].astype(float)
            counted = np.broadcast_to(drawn[parts], present.shape) if origin.empty == "score" else present
            size = counted.sum(axis=0, dtype=float)
            weights[parts] = counted / size.clip(1)
            if origin.average == "macro-samples":
                weights[parts] *= present.any(axis=0)
            if origin.empty == "flagged":
                lapses = _weighted_sums(fp[parts] > 0, drawn[parts] - present)
                dilutions.append(Dilution(parts, size / (size + lapses).clip(1)))
        # A case with nothing to find and nothing flagged scores 1, as if it were a hit.
        return cls(tp + (tp + fp + fn == 0), fp, fn, weights, dilutions=tuple(dilutions))

    def pooled_if_rates(self) -> "Boards":
        """Boards with the same scores. Mean rates become one part, whose counts have those rates."""
        if not self.of_rates:
            return self
        classes = replace(self, of_rates=False)
        precision, recall = (np.nan_to_num(classes.scores(beta))[None] for beta in (0, np.inf))
        counts = Counts.with_rates(precision, recall)
        return Boards(counts.tp, counts.fp, counts.fn, self.weights.max(axis=0, keepdims=True))

    def bases(self, beta: float) -> Floats:
        """The denominators of F_β: a weighted mean of what was flagged and what there was to find."""
        on_recall = weight_on_recall(beta)
        bases: Floats = self.fp * (1 - on_recall)
        bases += self.fn * on_recall
        bases += self.tp
        return bases

    def part_scores(self, beta: float) -> Floats:
        bases = self.bases(beta)
        return np.divide(self.tp, np.maximum(bases, TINY, out=bases), out=bases)

    def scores(self, beta: float) -> Floats:
        """As (methods, draws). NaN where a draw has nothing to find."""
        if self.of_rates:
            return self.pooled_if_rates().scores(beta)
        with np.errstate(invalid="ignore"):
            shares = self.weights / self.weights.sum(axis=0)
        scores = self.part_scores(beta)
        if not self.dilutions:
            return _weighted_sums(scores, shares)
        return np.asarray(
            sum(_weighted_sums(scores[at], shares[at]) * factors for at, factors in self.dilutions)
        )


def _weighted_sums(values: Array, weights: Floats) -> Floats:
    """Over the parts, of values that are (parts, methods, draws) and weights that are (parts, draws)."""
    if values.shape[2] == 1:
        return np.asarray(values[..., 0].T @ weights)
    return np.asarray(np.einsum("pm...,p...->m...", values, weights))
