"""A mean of F_β over parts: a family of smooth curves, of which a pair can cross several times."""

from fractions import Fraction
from functools import cached_property
from math import inf

import numpy as np

from betastar.core.arrays import Bools, Floats, Ints
from betastar.core.engine.averaged.bernstein import EQUAL, BernsteinCurves, Meetings
from betastar.core.engine.averaged.parts import Parts
from betastar.core.engine.crossings import SAME_PLACE, Crossings
from betastar.core.engine.curves import ScoreCurves
from betastar.core.engine.family import Family, FirstPlace, RankSteps, Sides, Weight, WeightRange

SHALLOW = 1e-5
"""The curves are right to about 10⁻¹⁵, which places a steeper crossing than this to 10⁻¹⁰."""

POLISHED_CELLS = 2**20
"""Bounds the work on shallow crossings, counted in parts. The shallowest go first."""


def levels_of(means: Floats) -> Ints:
    """Dense ranks along the last axis, from 0 for the highest. Means within `EQUAL` share one."""
    order = (-means).argsort(axis=-1)
    descending = np.take_along_axis(means, order, axis=-1)
    falls = np.diff(descending, prepend=descending[..., :1], axis=-1) < -EQUAL
    levels = np.empty(means.shape, dtype=np.int64)
    np.put_along_axis(levels, order, falls.cumsum(axis=-1), axis=-1)
    return levels


def are_contested(by_precision: Ints, by_recall: Ints) -> Bools:
    """From levels along the last axis, as [..., the one with more precision, the one with more recall]."""
    return (by_precision[..., :, None] < by_precision[..., None, :]) & (
        by_recall[..., :, None] > by_recall[..., None, :]
    )


class Averaged(Family):
    equal_within, noise = EQUAL, SAME_PLACE

    def __init__(self, parts: Parts) -> None:
        self._parts, self.found_something = parts, parts.precision > 0
        rows = self.found_something.nonzero()[0]
        by_precision, by_recall = levels_of(parts.precision[rows]), levels_of(parts.recall[rows])
        numbers = parts.told_apart(rows, by_precision * len(rows) + by_recall)
        _, firsts, self._performances = np.unique(numbers, return_index=True, return_inverse=True)
        self._by_precision, self._by_recall = by_precision[firsts], by_recall[firsts]
        self._rows = rows[firsts]
        self._curves, self._copies = parts.curves.take(self._rows), np.bincount(self._performances)

    def __len__(self) -> int:
        return len(self._curves)

    @property
    def contested(self) -> int:
        return self.crossings.total

    @cached_property
    def performance_of_row(self) -> Ints:
        return self._for_all_rows(self._performances, len(self))

    @cached_property
    def levels_at_ends(self) -> tuple[Ints, Ints]:
        ends = self._by_precision, self._by_recall
        by_precision, by_recall = (
            np.unique(one << 32 | other, return_inverse=True)[1] for one, other in (ends, ends[::-1])
        )
        return by_precision, by_recall

    def scores_at(self, betas: Floats, rows: Ints | slice) -> Floats:
        scores = self._parts.curves.take(rows).at(np.square(np.minimum(betas, 1e150)))
        scores[:, betas == inf] = self._parts.recall[rows, None]
        return scores

    def curves(self, rows: Ints) -> ScoreCurves:
        return self._parts.curves.take(rows)

    def ranks_at(self, q: Weight) -> Ints:
        levels = self._levels_at(q)[self._performances]
        return self._for_all_rows(np.sort(levels).searchsorted(levels) + 1, len(levels) + 1)

    def sides_at(self, q: Weight) -> Sides:
        return self.sides_of(self._levels_at(q)) if len(self) else Sides(0, 0)

    def quantile(self, share: Fraction) -> Fraction:
        return self.crossings.quantile(share)

    def outermost_swaps(self) -> tuple[Weight, Weight]:
        return float(self.crossings.values[0]), float(self.crossings.values[-1])

    def published(self) -> tuple[float, WeightRange]:
        swaps, beta = self.crossings.values, float(self.crossings.plateaus.published()[0])
        place = int(swaps.searchsorted(beta**2))
        low = float(swaps[place - 1]) if place else 0.0
        high = float(swaps[place]) if place < len(swaps) else inf
        return beta, WeightRange(low, high, int(self.crossings.passed[place]))

    @cached_property
    def crossings(self) -> Crossings:
        found = []
        contested = are_contested(self._by_precision, self._by_recall)
        for block in list(self.in_blocks(np.arange(len(self)))) or [np.arange(0)]:
            row, second = contested[block].nonzero()
            first, second = block[row].astype(np.int16), second.astype(np.int16)
            met = self._meetings(first, second)
            found.append((met.values, first[met.pair], second[met.pair], met.turns))
        columns = [np.concatenate(column) for column in zip(*found, strict=True)]
        del found, contested
        return Crossings.of(*columns)

    def meetings(self, rows: Ints) -> tuple[Floats, Ints]:
        performances, places = np.unique(self.performance_of_row[rows], return_index=True)
        first, second = np.triu_indices(len(performances), 1)
        met = self._meetings(performances[first], performances[second])
        order = met.values.argsort()
        return met.values[order], rows[places[first[met.pair[order]]]]

    @cached_property
    def envelope(self) -> list[FirstPlace]:
        spans: list[FirstPlace] = []
        contenders = self._bernstein.contenders() if len(self) else np.arange(0)
        for block in self.in_blocks(contenders):
            row, low, ranks = self._rank_steps(block, contenders)
            high = np.append(np.where(row[1:] == row[:-1], low[1:], inf), inf)
            spans += map(FirstPlace, *(column[ranks == 1].tolist() for column in (block[row], low, high)))
        return spans

    def rank_steps(self, performances: Ints) -> RankSteps:
        return self._rank_steps(performances, np.arange(len(self)))

    def _rank_steps(self, chosen: Ints, rivals: Ints) -> RankSteps:
        row, other = (chosen[:, None] != rivals).nonzero()
        met = self._meetings(rivals[other], chosen[row])
        copies = self._copies[rivals[other]]
        start = 1 + np.bincount(row, copies * met.starts_above, len(chosen)).astype(np.int64)
        order = met.values.argsort()
        pair, values = met.pair[order], met.values[order]
        levels = (np.diff(values, prepend=0) > self.noise * values).cumsum()
        return RankSteps.of(start, row[pair], values, levels, -met.turns[order] * copies[pair])

    def _meetings(self, first: Ints, second: Ints) -> Meetings:
        """Shallow crossings, as of two entries that differ by a few pixels, are placed from the counts."""
        found = self._bernstein.meetings(first, second)
        shallow = np.flatnonzero((abs(found.slopes) < SHALLOW) & (found.slopes != 0))
        if not len(shallow):
            return found
        most = max(POLISHED_CELLS // len(self._parts), 2)
        shallow = shallow[abs(found.slopes[shallow]).argsort()[:most]]
        one, other = (self._rows[methods[found.pair[shallow]]] for methods in (first, second))
        for _ in range(3):
            gaps = self._parts.gaps(one, other, found.values[shallow])
            found.values[shallow] *= np.exp(np.clip(-gaps / found.slopes[shallow], -0.01, 0.01))
        return found

    def _levels_at(self, q: Weight) -> Ints:
        return levels_of(self._curves.at([float(min(q, 1e300))])[:, 0])

    @cached_property
    def _bernstein(self) -> BernsteinCurves:
        return BernsteinCurves(self._curves)
