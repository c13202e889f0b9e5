"""Find every crossing of two sums of steps, however close together the crossings are.

Each curve is cut into short pieces, on which it is a polynomial to rounding error. In Bernstein form, the
gap between two pieces has no more roots than its control points change sign. So a piece with no change is
passed over, one with a single change holds a single root, and any other is halved.
"""

from math import ceil, comb, log
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev, polynomial

from betastar.core.arrays import Array, Bools, Floats, Ints, blocks
from betastar.core.engine.curves import ScoreCurves

EQUAL = 1e-12
"""Means that differ by no more than this are equal."""

WIDTH, DEGREE = 0.5, 10
"""A piece's length in ln q, and its degree."""

TAIL = 2.1
"""This far beyond the outermost centres, in ln q, one piece reaches all the way to 0 or to infinity."""

BLOCK_CELLS = 2**17

_POINTS = np.arange(DEGREE + 1)
_NODES = chebyshev.chebpts2(DEGREE + 1)
_BASIS = [polynomial.polyfromroots([-1] * k + [1] * (DEGREE - k)) * comb(DEGREE, k) for k in _POINTS]
_TO_POWERS = np.array(_BASIS) * (-1) ** _POINTS[:, None] / (-2) ** DEGREE
# In two steps, so that the large factors of the second meet only the tiny high terms of the first.
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, DEGREE)).T
_TO_CONTROL = np.linalg.inv([chebyshev.poly2cheb(powers) for powers in _TO_POWERS])
_TO_LEFT = np.array([[comb(new, old) / 2**new for new in range(DEGREE + 1)] for old in range(DEGREE + 1)])
_TO_HALVES = np.hstack([_TO_LEFT, _TO_LEFT[::-1, ::-1][:, 1:]])


class Meetings(NamedTuple):
    """For each crossing, its pair, its q, and whether the first curve falls (1) or rises (−1) there."""

    pair: Ints
    values: Floats
    turns: Ints
    slopes: Floats
    """How fast the gap changes there, over ln q. Where that is slow, rounding moves the crossing far."""
    starts_above: Bools
    """For each pair, whether the first curve is the higher one just above q = 0."""


class BernsteinCurves:
    def __init__(self, curves: ScoreCurves) -> None:
        # The odd shift keeps the seams off round values of q, where curves of small counts tend to meet.
        self._start = log(curves.centres.min(initial=1)) - TAIL - 0.0137
        self._inner = ceil((log(curves.centres.max(initial=1)) + TAIL - self._start) / WIDTH)
        weights = self._weights(np.arange(self._inner + 2)[:, None], (_NODES + 1) / 2)
        self.control: Floats = np.empty((len(curves), len(weights) * DEGREE + 1))
        """Each curve's control points. Neighbouring pieces share one."""
        for block in blocks(len(curves), BLOCK_CELLS // 4 // weights.size):
            values = curves.take(block).at(weights).reshape(-1, DEGREE + 1)
            control = values[:, :1] + (values - values[:, :1]) @ _TO_SERIES @ _TO_CONTROL
            self.control[block, :-1] = control[:, :-1].reshape(-1, len(weights) * DEGREE)
            self.control[block, -1] = values[len(weights) - 1 :: len(weights), -1]

    def meetings(self, first: Ints, second: Ints) -> Meetings:
        """Where these pairs change order. To touch, or to pass by less than `EQUAL`, is no change."""
        found = [
            self._meetings(first[block], second[block], block.start)
            for block in blocks(max(len(first), 1), BLOCK_CELLS // self.control.shape[1])
        ]
        return Meetings(*map(np.concatenate, zip(*found, strict=True)))

    def contenders(self) -> Ints:
        """The curves that may be highest somewhere: on some piece, no leader at its ends is clear of them."""
        kept = np.zeros(len(self.control), dtype=bool)
        for start in range(0, self.control.shape[1] - 1, DEGREE):
            piece = self.control[:, start : start + DEGREE + 1]
            leaders = piece[piece[:, [0, DEGREE // 2, DEGREE]].argmax(axis=0), None]
            kept |= (piece >= leaders - 2 * EQUAL).any(axis=2).all(axis=0)
        return kept.nonzero()[0]

    def _meetings(self, first: Ints, second: Ints, offset: int) -> Meetings:
        gaps = self.control[first]
        gaps -= self.control[second]
        above = _sides(gaps)
        pair, piece, falls, control, start, length = _isolated(gaps, above)
        turns = np.where(falls, 1, -1).astype(np.int8)
        roots, slopes = _roots(control * turns[:, None])
        within = start + length * roots
        per_log = np.where(piece == 0, within, np.where(piece > self._inner, 1 - within, 1 / WIDTH))
        values, slopes = self._weights(piece, within), turns * slopes * per_log / length
        return Meetings((pair + offset).astype(np.int32), values, turns, slopes, above[:, 0].copy())

    def _weights(self, piece: Ints, within: Floats) -> Floats:
        """The q at some share of the way along a piece. The first is even in q, and the last in 1/q."""
        weights = np.exp(self._start + WIDTH * np.clip(piece - 1 + within, 0, self._inner))
        weights *= np.where(piece == 0, within, 1)
        return weights / np.where(piece > self._inner, np.maximum(1 - within, 1e-200), 1)


def _sides(gaps: Floats) -> Bools:
    """Where the gap is positive. A tie keeps the side that came before it, or else the first that follows."""
    above = gaps > EQUAL
    is_clear = above | (gaps < -EQUAL)
    rows = np.flatnonzero(~is_clear.all(axis=1))
    if len(rows):
        is_clear = is_clear[rows]
        points = np.where(is_clear, np.arange(gaps.shape[1]), is_clear.argmax(axis=1, keepdims=True))
        above[rows] = above[rows[:, None], np.maximum.accumulate(points, axis=1)]
    return above


def _isolated(gaps: Floats, above: Bools) -> list[Array]:
    """Stretches with one crossing each: the pair, piece, direction, control points, start and length."""
    found = []
    row, part, changes = _changing(above)
    pair, piece, start, length = row, part, np.zeros(len(row)), 1.0
    while True:
        control = gaps[row[:, None], DEGREE * part[:, None] + _POINTS]
        before, after = above[row, DEGREE * part], above[row, DEGREE * (part + 1)]
        is_single = changes == 1 if length > 1e-9 else before != after
        stretches = pair, piece, before, control, start, np.full(len(pair), length)
        found.append([column[is_single] for column in stretches])
        if is_single.all() or length <= 1e-9:
            return [np.concatenate(column) for column in zip(*found, strict=True)]
        unsure, length = (~is_single).nonzero()[0], length / 2
        gaps = control[unsure] @ _TO_HALVES
        # The ends keep their sides, so that each pair's crossings still alternate.
        sided = gaps.copy()
        sided[:, 0], sided[:, -1] = before[unsure] - 0.5, after[unsure] - 0.5
        above = _sides(sided)
        row, part, changes = _changing(above)
        pair, piece, start = pair[unsure[row]], piece[unsure[row]], start[unsure[row]] + length * part


def _changing(above: Bools) -> tuple[Ints, Ints, Ints]:
    """The row and the number of each piece whose control points change side, and how often they do."""
    pieces, changes = np.unique(np.flatnonzero(above[:, 1:] != above[:, :-1]) // DEGREE, return_counts=True)
    return *np.divmod(pieces, above.shape[1] // DEGREE), changes


def _roots(control: Floats) -> tuple[Floats, Floats]:
    """Where, from 0 to 1, each piece falls through 0, and its slope. Newton's method, kept in a bracket."""
    powers, left = _TO_POWERS.T @ control.T, np.arange(len(control))
    low, high, (roots, slopes) = np.full(len(left), -1.0), np.ones(len(left)), np.empty((2, len(left)))
    with np.errstate(divide="ignore", invalid="ignore"):
        guess = np.nan_to_num((control[:, 0] + control[:, -1]) / (control[:, 0] - control[:, -1])).clip(-1, 1)
        for _ in range(60):
            value, slope = powers[-1].copy(), np.zeros(len(left))
            for power in powers[-2::-1]:
                slope *= guess
                slope += value
                value *= guess
                value += power
            low, high = np.where(value > 0, guess, low), np.where(value > 0, high, guess)
            step = np.where(value == 0, 0, value / slope)
            is_inside = (low <= guess - step) & (guess - step <= high)
            slopes[left], goes_on = slope, ~(abs(step) < 1e-9)
            roots[left] = guess = np.where(is_inside | ~goes_on, guess - step, (low + high) / 2)
            if not goes_on.any():
                break
            if goes_on.mean() < 0.5:
                powers, left, guess = powers[:, goes_on], left[goes_on], guess[goes_on]
                low, high = low[goes_on], high[goes_on]
    return np.maximum((roots + 1) / 2, 1e-17), 2 * slopes
