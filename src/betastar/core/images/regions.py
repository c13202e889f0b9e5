"""The regions of an image or a volume, worked out from its runs."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from betastar.core.arrays import Array, Ints
from betastar.core.images.connectivity import connected
from betastar.core.images.runs import Runs


@dataclass(frozen=True, eq=False)
class Regions:
    """Runs, and the region that each lies in. Connected regions are numbered from 0 in reading order."""

    runs: Runs
    of_run: Ints
    areas: Ints

    @classmethod
    def of(cls, runs: Runs) -> Self:
        """Pixels of one value that share even a corner are connected: 8 neighbours, or 26 in a volume."""
        if not len(runs):
            return cls(runs, runs.start, runs.start)
        of_run = connected(runs)
        return cls(runs, of_run, _sums(of_run, runs.lengths, 0))

    @classmethod
    def of_instances(cls, runs: Runs) -> Self:
        """Each value is one region, whether or not it is in one piece. Runs without values are connected."""
        if runs.values is None:
            return cls.of(runs)
        of_run = np.unique(runs.values, return_inverse=True)[1]
        return cls(replace(runs, values=None), of_run, _sums(of_run, runs.lengths, 0))

    def __len__(self) -> int:
        return len(self.areas)

    @cached_property
    def values(self) -> Array | None:
        """Each region's value in a label image."""
        if self.runs.values is None:
            return None
        values = np.empty(len(self), self.runs.values.dtype)
        values[self.of_run] = self.runs.values
        return values

    def pixels_of(self, regions: int | Ints) -> Runs:
        chosen = np.isin(self.of_run, regions)
        return Runs(self.runs.shape, self.runs.start[chosen], self.runs.stop[chosen])

    def areas_outside(self, excluded: Runs) -> Ints:
        """How many of each region's pixels are not excluded."""
        if not len(excluded):
            return self.areas
        shared, _, mine = excluded.cross(self.runs)
        return self.areas - _sums(self.of_run[mine], shared.lengths, len(self))

    def overlaps(self, other: "Regions") -> tuple[Ints, Ints, Ints]:
        """For each two overlapping regions of one value: the one here, the one there, and what they share."""
        if not len(self):
            return self.areas, self.areas, self.areas
        shared, here, there = self.runs.cross(other.runs)
        lengths = shared.lengths
        if self.runs.values is not None and other.runs.values is not None:
            alike = np.flatnonzero(self.runs.values[here] == other.runs.values[there])
            here, there, lengths = here[alike], there[alike], lengths[alike]
        codes = self.of_run[here] * len(other) + other.of_run[there]
        pairs = np.unique(codes)
        areas = _sums(pairs.searchsorted(codes), lengths, len(pairs))
        return pairs // len(other), pairs % len(other), areas

    def peaks(self, values: Array) -> Array:
        """The highest value in each region, given one for each of `runs.positions()`."""
        lengths = self.runs.lengths
        by_run = np.maximum.reduceat(values, lengths.cumsum() - lengths)
        peaks = np.empty(len(self), values.dtype)
        peaks[self.of_run] = by_run
        np.maximum.at(peaks, self.of_run, by_run)
        return peaks

    def boxes(self) -> Ints:
        """Shape (regions, 2, 3): the first and the last (slice, row, column) of each region."""
        volume = (1, *self.runs.shape)[-3:]
        boxes = np.zeros((len(self), 2, 3), dtype=np.int32)
        if not len(self):
            return boxes
        boxes[:, 0] = volume
        ends = np.unravel_index([self.runs.start, self.runs.stop - 1], volume)
        for axis, (first, last) in enumerate(np.array(ends, np.int32)):
            np.minimum.at(boxes[:, 0, axis], self.of_run, first)
            np.maximum.at(boxes[:, 1, axis], self.of_run, last)
        return boxes


def _sums(groups: Ints, lengths: Ints, count: int) -> Ints:
    return np.bincount(groups, lengths, count).astype(np.int64)
