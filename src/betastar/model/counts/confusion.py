"""Confusion counts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from betastar.core.arrays import Array, Floats


@dataclass(frozen=True, eq=False)
class Counts:
    """Arrays of one shape, whose last axis runs over methods: int64 counts, or float64 proportions."""

    tp: Array
    fp: Array
    fn: Array
    tn: Array | None = None

    @classmethod
    def with_rates(cls, precision: Floats, recall: Floats) -> "Counts":
        """Proportions that have these rates. Where either is 0, nothing was found."""
        found = precision * recall > 0
        both = np.where(found, precision * recall, 0)
        return cls(both, np.where(found, recall - both, 0), np.where(found, precision - both, 1))

    def columns(self) -> dict[str, Array]:
        """The arrays that are known, by name."""
        known = {"tp": self.tp, "fp": self.fp, "fn": self.fn}
        return known if self.tn is None else known | {"tn": self.tn}

    def as_single_decisions(self) -> "Counts":
        """Where each entry is one decision, so that what is no hit, alarm or miss is a true negative."""
        return Counts(self.tp, self.fp, self.fn, 1 - self.tp - self.fp - self.fn)

    def map(self, change: Callable[[Array], Array]) -> "Counts":
        return Counts(*map(change, self.columns().values()))
