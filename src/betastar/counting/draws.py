"""The counts of labels and scores in each draw of the bootstrap."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from betastar.core.arrays import Array, Bools
from betastar.model.counts import Counts

BLOCK_CELLS = 2**19


@dataclass(frozen=True, eq=False)
class LabelCases:
    """The true class of each case, and what each method made of it, as (methods, cases)."""

    truth: Array
    predicted: Sequence[Array]
    positive: int = True

    def __len__(self) -> int:
        return len(self.truth)

    def recount(self, weights: Array) -> Counts:
        methods = len(self.predicted)
        tp, flagged = np.zeros((2, len(weights), methods + 1), np.int64)
        # Block by block the memory stays small, and so do the sums, which float32 then holds exactly.
        for start in range(0, len(self), size := max(BLOCK_CELLS // methods, 1024)):
            block = slice(start, start + size)
            labels = np.stack([each[block] for each in (*self.predicted, self.truth)])
            flags, drawn = (
                (labels == self.positive).astype(np.float32),
                weights[:, block].astype(np.float32, copy=False),
            )
            positives = np.flatnonzero(flags[-1])
            flagged += (drawn @ flags.T).astype(np.int64)
            tp += (drawn.take(positives, axis=1) @ flags.take(positives, axis=1).T).astype(np.int64)
        return Counts(tp[:, :-1], (flagged - tp)[:, :-1], tp[:, -1:] - tp[:, :-1])


@dataclass(frozen=True, eq=False)
class ScoreCases:
    """Scores whose threshold was chosen on these cases, and so is chosen anew in each draw."""

    truth: Bools
    scores: Sequence[Array]
    min_recall: float

    def __len__(self) -> int:
        return len(self.truth)

    def recount(self, weights: Array) -> Counts:
        exact = np.float32 if len(self) <= 2**24 else np.float64
        drawn, draws = np.ascontiguousarray(weights.T, exact), np.arange(len(weights))
        counts = np.empty((3, len(weights), len(self.scores)), np.int64)
        for method, steps in enumerate(self._steps):
            tp, fp = self._accumulated((steps @ drawn).reshape(2, -1, len(weights)))
            positives = tp[-1].astype(np.float64)
            cost = fp[(tp / positives.clip(1) >= self.min_recall).argmax(axis=0), draws]
            found = tp[(fp <= cost).sum(axis=0) - 1, draws]
            counts[:, :, method] = found, cost * (positives > 0), positives - found
        return Counts(*counts)

    def _accumulated(self, gains: Array) -> Array:
        """Running sums are slow, so the first steps, where no draw reaches the recall, become one."""
        skipped = max(int(gains.shape[1] * (self.min_recall - 0.05)), 0)
        head, tail = gains[:, :skipped].sum(axis=1), gains[:, skipped:]
        if (head[0] >= self.min_recall * (head[0] + tail[0].sum(axis=0)) - 1).any():
            return gains.cumsum(axis=1)
        return tail.cumsum(axis=1) + head[:, None]  # type: ignore[no-any-return]

    @cached_property
    def _steps(self) -> list[Any]:
        """For each method, a matrix that counts each case, by class, at the step that first flags it."""
        from scipy.sparse import csc_array

        ones, starts = np.ones(len(self), np.float32), np.arange(len(self) + 1, dtype=np.int32)
        matrices = []
        for scores in self.scores:
            thresholds = np.unique(scores[self.truth])
            steps = len(thresholds) + 1
            rows = steps - 1 - thresholds.searchsorted(scores, side="right") + steps * ~self.truth
            matrices.append(csc_array((ones, rows.astype(np.int32), starts), (2 * steps, len(self))))
        return matrices
