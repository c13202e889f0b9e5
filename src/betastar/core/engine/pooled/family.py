"""F_β of pooled counts: a family of straight lines, which is ranked exactly."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import inf, sqrt

import numpy as np

from betastar.core.arrays import Array, Floats, Ints
from betastar.core.engine.crossings import Crossings
from betastar.core.engine.curves import ScoreCurves, rises_and_centres
from betastar.core.engine.family import Family, FirstPlace, RankSteps, Sides, Weight, WeightRange
from betastar.core.engine.fbeta import scores_at
from betastar.core.engine.pooled import envelope
from betastar.core.engine.pooled.lines import Lines
from betastar.core.engine.pooled.publishing import published_beta
from betastar.core.engine.pooled.swap_list import SwapList
from betastar.core.engine.pooled.swaps import Swaps
from betastar.core.engine.ratios import Ratios
from betastar.core.engine.sorting import by_item

ROUNDING = 4e-15
"""Covers the rounding of an exact swap, or of a short β's square, to a double."""


class Pooled(Family):
    equal_within = noise = 0

    def __init__(self, precision: Floats, recall: Floats, counts: Sequence[Array] | None = None) -> None:
        self._precision, self._recall, self._counts = precision, recall, counts
        self.found_something = (precision > 0) & (recall > 0)

    @cached_property
    def swaps(self) -> Swaps:
        """The values of β² at which methods change places. F_β ranks by FP/TP + β²·FN/TP, lowest first."""
        kept = slice(None) if self.found_something.all() else self.found_something
        if self._counts:
            tp, fp, fn = (counts[kept] for counts in self._counts)
            return Swaps(Lines(Ratios.of(fp, tp), Ratios.of(fn, tp)))
        # These are the same costs plus 1, which changes no order and loses no digits.
        return Swaps(Lines(Ratios(1 / self._precision[kept]), Ratios(1 / self._recall[kept])))

    def __len__(self) -> int:
        return len(self.swaps.lines)

    @property
    def contested(self) -> int:
        return self.swaps.total

    @cached_property
    def performance_of_row(self) -> Ints:
        return self._for_all_rows(self.swaps.lines.line_of_entry, len(self))

    @property
    def levels_at_ends(self) -> tuple[Ints, Ints]:
        return np.arange(len(self)), by_item(self.swaps.lines.last_order)

    def scores_at(self, betas: Floats, rows: Ints | slice) -> Floats:
        return scores_at(self._precision[rows, None], self._recall[rows, None], betas)

    def curves(self, rows: Ints) -> ScoreCurves:
        precision, recall = self.scores_at(np.array([0, inf]), rows).T
        return ScoreCurves(precision, *rises_and_centres(precision[:, None], recall[:, None]))

    def squared(self, beta: float) -> Weight:
        """A β is the decimal that was typed, unless it is the rounded root of a swap, as β* is."""
        q = super().squared(beta)
        if float(f"{beta:.12g}") == beta:
            return q
        below = self.swaps.count(q)[0]
        for place in {below - 1, below} - {-1, self.swaps.total}:
            swap = self.swaps.at(place)
            if abs(float(swap - q)) < q / 2**50 and sqrt(swap) == beta:
                return swap
        return q

    def ranks_at(self, q: Weight) -> Ints:
        ranks = self.swaps.lines.ranks_at(q)
        return self._for_all_rows(ranks, len(ranks) + 1)

    def sides_at(self, q: Weight) -> Sides:
        return Sides(sum(self.swaps.count(q)) / 2, 0)

    def quantile(self, share: Fraction) -> Fraction:
        return self.swaps.median if 2 * share == 1 else self.swaps.quantile(share)

    def outermost_swaps(self) -> tuple[Weight, Weight]:
        return self.swaps.at(0), self.swaps.at(self.swaps.total - 1)

    def published(self) -> tuple[float, WeightRange]:
        return published_beta(self.swaps)

    @cached_property
    def crossings(self) -> Crossings:
        listing = self.swaps.listing
        turns = np.ones(len(listing), dtype=np.int8)
        return Crossings(listing.values, listing.first, listing.second, turns, ROUNDING, listing.rounded)

    def meetings(self, rows: Ints) -> tuple[Floats, Ints]:
        lines, places = np.unique(self.performance_of_row[rows], return_index=True)
        final = self.levels_at_ends[1][lines]
        first, second = np.triu(final[:, None] > final).nonzero()
        listing = SwapList(self.swaps.lines, lines[first], lines[second])
        return listing.values, rows[places[first[listing.origins]]]

    @cached_property
    def envelope(self) -> list[FirstPlace]:
        return envelope.lower_envelope(self.swaps.lines)

    def rank_steps(self, performances: Ints) -> RankSteps:
        return envelope.rank_steps(self.swaps.lines, performances)


def pooled_median(families: Sequence[Family]) -> Fraction:
    """The median of several boards' swaps together: exact if all are lines."""
    lines = [family.swaps.lines for family in families if isinstance(family, Pooled)]
    if len(lines) == len(families):
        return Swaps(Lines.pooled(lines)).median
    return Crossings.pooled([family.crossings for family in families]).quantile(Fraction(1, 2))
