"""How scores become flags."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from betastar.core.arrays import Array, Bools
from betastar.core.sweep import mirror
from betastar.errors import InputError
from betastar.model.scores import Comparison, check_share


@dataclass(frozen=True)
class Rule:
    """Either a recall to reach, which is 1 if neither is given, or a threshold."""

    min_recall: float | None
    threshold: float | None
    max_fpr: float
    comparison: Comparison

    def __post_init__(self) -> None:
        if self.threshold is not None and self.min_recall is not None:
            raise InputError("--threshold and --min-recall both set the threshold. Give one of them.")
        if self.threshold is not None and math.isnan(self.threshold):
            raise InputError("--threshold is NaN. Give a number.")
        check_share("--max-fpr", self.max_fpr)
        check_share("--min-recall", 1 if self.min_recall is None else self.min_recall)

    def at(self, chosen: Any) -> Self:
        """With the threshold that was chosen for the recall, unless it has its own."""
        return replace(self, min_recall=None, threshold=chosen) if self.threshold is None else self

    def rising(self, scores: Array) -> Array:
        """Scores that are higher for positives. Doing this twice gives them back."""
        return scores if self.comparison == ">=" else mirror(scores)

    def flags(self, scores: Array) -> Bools:
        """The threshold is read in the scores' own precision, as NumPy reads `scores >= 0.7`."""
        with np.errstate(over="ignore"):
            return np.asarray(
                scores >= self.threshold if self.comparison == ">=" else scores <= self.threshold
            )
