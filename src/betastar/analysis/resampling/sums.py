"""Counts added up under many weightings at once, as one matrix product."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from betastar.core.arrays import Array, Floats, Ints
from betastar.core.grouping import distinct_keys

SPARSE_COST = 12
"""A sparse product spends on one entry what a dense one spends on about so many."""
SMALL_MATRIX = 2**14
HEADROOM = 16
"""No draw multiplies a sum by more, but once in 10¹⁴."""


class Terms(NamedTuple):
    """Values, each of which belongs to a pattern and goes into one row of the sums."""

    pattern: Ints
    row: Ints
    value: Array

    @classmethod
    def nonzero(cls, pattern: Ints, row: Ints, value: Array) -> Self:
        kept = np.flatnonzero(value != 0)
        return cls(pattern[kept].astype(np.int32), row[kept].astype(np.int32), value[kept])


class Sums:
    """Call it with weights of the shape (patterns, draws), for sums of the shape (rows, columns, draws)."""

    def __init__(self, columns: Sequence[Terms], rows: int, sizes: Ints) -> None:
        pattern, row, value = map(np.concatenate, zip(*columns, strict=True))
        column = np.arange(len(columns)).repeat([len(terms.row) for terms in columns])
        cell, cells = row * np.int64(len(columns)) + column, rows * len(columns)
        self._shape = rows, len(columns), -1
        in_test_set = np.multiply(value, sizes[pattern], dtype=float)
        self.total: Array = np.bincount(cell, in_test_set, cells).reshape(self._shape)
        """The sums of the test set itself, as one draw."""

        # Single precision is twice as fast, and exact for whole numbers below 2²⁴.
        self.are_whole = value.dtype.kind != "f"
        largest = np.bincount(cell, np.abs(in_test_set), minlength=1).max()
        self._type = np.float32 if self.are_whole and largest * HEADROOM < 2**24 else np.float64

        self._used, (place,) = distinct_keys([pattern], len(sizes))
        shape, value = (cells, len(self._used)), value.astype(self._type)
        if shape[0] * shape[1] <= max(SPARSE_COST * len(value), SMALL_MATRIX):
            self._matrix = np.zeros(shape, self._type)
            np.add.at(self._matrix.ravel(), cell * shape[1] + place, value)
        else:
            from scipy.sparse import csc_array

            self._matrix = csc_array((value, (cell, place)), shape)

    def __call__(self, weights: Array) -> Floats:
        sums = self._matrix @ weights[self._used].astype(self._type)
        return np.asarray(sums, float).reshape(self._shape)
