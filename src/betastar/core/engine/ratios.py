"""Non-negative rationals in bulk: doubles for speed, and whole numbers where doubles cannot decide."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from betastar.core.arrays import Array, Floats, Ints, blocks

NOISE = 2.0**-46
"""How far a double may lie from its fraction, relatively. It covers a ratio of two 15-digit numbers."""

Fractions = tuple[Array, Array]
"""Numerators and denominators: int64, or Python integers where those would overflow."""

Real = TypeVar("Real", float, Floats)


@dataclass(frozen=True, eq=False)
class Ratios:
    """Doubles that stand for fractions. Fractions that were not given are recovered when asked for."""

    values: Floats
    given: Fractions | None = None

    @classmethod
    def of(cls, top: Array, bottom: Array) -> Self:
        return cls(top / bottom, None if top.dtype.kind == "f" else (top, bottom))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        values = np.concatenate([part.values for part in parts])
        if not any(part.given for part in parts):
            return cls(values)
        tops, bottoms = zip(*(part.exact(slice(None)) for part in parts), strict=True)
        return cls(values, (np.concatenate(tops), np.concatenate(bottoms)))

    def exact(self, index: Ints | slice) -> Fractions:
        if self.given:
            return self.given[0][index], self.given[1][index]
        return simple_fractions(self.values[index])


def simple_fractions(values: Floats, noise: float = NOISE) -> Fractions:
    """For each value, the first convergent of its continued fraction that lies within the noise.

    >>> simple_fractions(np.array([0.1 + 0.2, 2 / 3]))
    (array([3, 2]), array([10,  3]))
    """
    found = np.zeros((2, len(values)))
    if len(values) < 24:
        # A few are quicker one by one.
        for index, value in enumerate(values.tolist()):
            for top, bottom in _convergents(value, lambda rest: float(round(rest))):
                if abs(top / bottom - value) <= noise * value:
                    found[:, index] = top, bottom
                    break
    else:
        with np.errstate(all="ignore"):
            for tops, bottoms in _convergents(values, np.rint):
                new = np.flatnonzero((abs(tops / bottoms - values) <= noise * values) & (found[1] == 0))
                found[0, new], found[1, new] = tops[new], bottoms[new]
                if found[1].all():
                    break
    found = np.abs(found)
    fits = found.max(initial=0) < 2**62
    whole = found.astype(np.int64) if fits else np.asarray(np.frompyfunc(int, 1, 1)(found))
    return whole[0], whole[1]


def _convergents(value: Real, nearest: Callable[[Real], Real]) -> Iterator[tuple[Real, Real]]:
    """Ever closer fractions for a number or an array."""
    rest, zero = value, 0 * value
    top, bottom, last_top, last_bottom = zero + 1, zero, zero, zero + 1
    while True:
        term = nearest(rest)
        top, last_top = term * top + last_top, top
        bottom, last_bottom = term * bottom + last_bottom, bottom
        yield top, bottom
        rest = 1 / (rest - term)


def times(left: Array, right: Array | int) -> Array:
    """An exact product of non-negative whole numbers, with room left to add two such products."""
    largest = right if isinstance(right, int) else int(right.max(initial=0))
    fits = left.dtype != object and int(left.max(initial=1)) * largest < 2**62
    product: Array = (left if fits else left.astype(object)) * right
    return product


def sort_keys(top: Array, bottom: Array) -> Array:
    """Keys that order and tie exactly as the fractions do."""
    largest = int(bottom.max())
    if int(top.max()) * largest < 2**52:
        # Division rounds correctly, and unequal fractions this small are more than an ulp apart.
        return np.asarray(top / bottom, dtype=np.float64)
    keys, shift = np.empty(len(top), dtype=object), 2 * largest.bit_length()
    for block in blocks(len(top), 2**16):
        # Block by block, since each step makes a Python integer for every item.
        keys[block] = (top[block].astype(object) << shift) // bottom[block].astype(object)
    return keys
