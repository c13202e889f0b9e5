"""Images as runs of equal pixels. A mask has far fewer runs than pixels, so only coding it costs a pass."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from betastar.core.arrays import Array, Bools, Ints, ranges

Shape = tuple[int, ...]
_NONE = np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Runs:
    """A set of pixels, as sorted half-open ranges of flat positions, each within one row.

    Runs of different values may overlap, as drawn classes do. They are then sorted by their starts.
    """

    shape: Shape
    start: Ints
    stop: Ints
    values: Array | None = None
    """Each run's value in a label image."""
    may_overlap: bool = False

    @classmethod
    def of(cls, marked: Bools) -> "Runs":
        coded = RunLengths.of(marked)
        return coded.where(coded.values)

    @classmethod
    def none(cls, shape: Shape) -> "Runs":
        return cls(shape, _NONE, _NONE)

    @classmethod
    def overlaid(cls, shape: Shape, layers: Sequence["Runs"], values: Array) -> "Runs":
        """All the layers in one, each with its value."""
        start = np.concatenate([_NONE, *(layer.start for layer in layers)])
        stop = np.concatenate([_NONE, *(layer.stop for layer in layers)])
        return cls(shape, start, stop, values.repeat(list(map(len, layers))))._sorted()

    def _sorted(self) -> "Runs":
        assert self.values is not None
        order = self.start.argsort(kind="stable")
        return Runs(self.shape, self.start[order], self.stop[order], self.values[order], may_overlap=True)

    def __len__(self) -> int:
        return len(self.start)

    @property
    def lengths(self) -> Ints:
        return self.stop - self.start

    @property
    def area(self) -> int:
        return int(self.lengths.sum()) if len(self) else 0

    def positions(self) -> Ints:
        """The flat position of every pixel."""
        return ranges(self.start, self.lengths) if len(self) else _NONE

    def dense(self) -> Bools:
        """One truth value a pixel."""
        edges = np.column_stack([self.start, self.stop]).ravel()
        lengths = np.diff(edges, prepend=0, append=math.prod(self.shape))
        marked: Bools = np.arange(len(lengths)) % 2 == 1
        return marked.repeat(lengths).reshape(self.shape)

    def meet(self, other: "Runs") -> tuple[Ints, Ints]:
        """The index here, and the index there, of each two runs that share a pixel."""
        reach = np.maximum.accumulate(other.stop) if other.may_overlap else other.stop
        first = reach.searchsorted(self.start, "right")
        counts = other.start.searchsorted(self.stop, "left") - first
        here, there = np.arange(len(self)).repeat(counts), ranges(first, counts)
        if not other.may_overlap:
            return here, there
        reaches = other.stop[there] > self.start[here]
        return here[reaches], there[reaches]

    def cross(self, other: "Runs") -> tuple["Runs", Ints, Ints]:
        """The pixels in both, and which run of each every piece comes from."""
        here, there = self.meet(other)
        start = np.maximum(self.start[here], other.start[there])
        return Runs(self.shape, start, np.minimum(self.stop[here], other.stop[there])), here, there

    def __and__(self, other: "Runs") -> "Runs":
        shared, here, _ = self.cross(other)
        if self.values is None:
            return shared
        shared = replace(shared, values=self.values[here])
        return shared._sorted() if self.may_overlap else shared

    def of_value(self, value: float) -> "Runs":
        index = np.flatnonzero(self.values == value)
        return Runs(self.shape, self.start[index], self.stop[index])


@dataclass(frozen=True, eq=False)
class RunLengths:
    """A whole image: `values[i]` fills the flat positions from `edges[i]` up to `edges[i + 1]`."""

    shape: Shape
    edges: Ints
    values: Array

    @classmethod
    def of(cls, pixels: Array) -> Self:
        """
        >>> RunLengths.of(np.array([[0, 0, 7], [7, 7, 0]])).values
        array([0, 7, 7, 0])
        """
        flat = pixels.ravel()
        changes = np.empty(flat.size + 1, dtype=bool)
        np.not_equal(flat[1:], flat[:-1], out=changes[1:-1])
        changes[:: pixels.shape[-1]] = True
        edges = np.flatnonzero(changes)
        return cls(pixels.shape, edges, flat[edges[:-1]])

    def where(self, chosen: Bools, with_values: bool = False) -> Runs:
        """The pixels of the chosen runs."""
        index = np.flatnonzero(chosen)
        values = self.values[index] if with_values else None
        return Runs(self.shape, self.edges[index], self.edges[1:][index], values)
