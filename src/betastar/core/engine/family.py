"""What the analyses ask of a family of scores, which has one score for each β."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Bools, Floats, Ints, blocks
from betastar.core.engine import inversions
from betastar.core.engine.crossings import Crossings
from betastar.core.engine.curves import ScoreCurves
from betastar.core.engine.decimals import as_typed
from betastar.core.engine.sorting import by_item, sorted_within

Weight = Fraction | float
"""A value of q: a Fraction, or `math.inf`."""


def as_weight(beta: float) -> Weight:
    """β², for the decimal that was typed."""
    return inf if beta == inf else as_typed(beta) ** 2


class WeightRange(NamedTuple):
    """A plateau: two neighbouring swaps, and how many contested pairs are in recall's order between them."""

    low: Weight
    high: Weight
    passed: int


class Sides(NamedTuple):
    """What a ranking does with the pairs of performances."""

    with_recall: float
    """The contested pairs that it orders as recall does. A tie counts half."""
    reversed_pairs: int
    """The other pairs, that it orders against both rates."""


class FirstPlace(NamedTuple):
    """A range of q over which a performance is first."""

    performance: int
    low: Weight
    high: Weight


class RankSteps(NamedTuple):
    """From each q on, the performance at `row` among those chosen has this rank. Each row starts at q = 0."""

    row: Ints
    values: Floats
    ranks: Ints

    @classmethod
    def of(cls, start: Ints, row: Ints, values: Floats, levels: Ints, moves: Ints) -> "RankSteps":
        """From the first ranks, and moves in order of q. The moves on one level are a single step."""
        row = np.concatenate([np.arange(len(start)), row])
        order = row.argsort(kind="stable")
        row = row[order]
        values = np.concatenate([np.zeros(len(start)), values])[order]
        levels = np.concatenate([np.full(len(start), -1), levels])[order]
        totals = np.concatenate([np.zeros_like(start), moves])[order].cumsum()
        ranks = totals + (start - totals[levels < 0])[row]
        ends_step = np.append((row[1:] != row[:-1]) | (levels[1:] != levels[:-1]), True)[: len(row)]
        return cls(row[ends_step], values[ends_step], ranks[ends_step])

    def starts(self) -> Ints:
        """Where each row's steps begin."""
        return np.flatnonzero(np.diff(self.row, prepend=-1))


class Family(ABC):
    """The scores of a board's rows over q = β².

    Rows that are alike share a performance, and `len` counts those. The rows that found nothing score 0
    throughout, and share one more number, after the others.
    """

    found_something: Bools
    equal_within: float
    """Two scores that are this near are equal."""
    noise: float
    """Two values of q that are this near, relatively, are one place."""

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def contested(self) -> int:
        """How many pairs of performances precision and recall put in opposite orders."""

    @property
    @abstractmethod
    def performance_of_row(self) -> Ints: ...

    @property
    @abstractmethod
    def levels_at_ends(self) -> tuple[Ints, Ints]:
        """Each performance's place by precision and then recall, and by recall and then precision."""

    @abstractmethod
    def scores_at(self, betas: Floats, rows: Ints | slice) -> Floats:
        """As (rows, betas)."""

    @abstractmethod
    def curves(self, rows: Ints) -> ScoreCurves:
        """These rows' scores, in a form that is short to store and to evaluate."""

    @abstractmethod
    def ranks_at(self, q: Weight) -> Ints:
        """Each row's rank. Equal rows share the lowest: 1, 2, 2, 4."""

    @abstractmethod
    def sides_at(self, q: Weight) -> Sides: ...

    @abstractmethod
    def quantile(self, share: Fraction) -> Fraction:
        """The q at which this share of the contested pairs has swapped. There must be such a pair."""

    @abstractmethod
    def outermost_swaps(self) -> tuple[Weight, Weight]: ...

    @abstractmethod
    def published(self) -> tuple[float, WeightRange]:
        """The β to publish, and the plateau that holds it."""

    @property
    @abstractmethod
    def crossings(self) -> Crossings:
        """Every swap of a contested pair. This takes quadratic time and memory."""

    @abstractmethod
    def meetings(self, rows: Ints) -> tuple[Floats, Ints]:
        """Each q at which two of these rows' performances change places, in order, and one of the two."""

    @property
    @abstractmethod
    def envelope(self) -> list[FirstPlace]: ...

    @abstractmethod
    def rank_steps(self, performances: Ints) -> RankSteps: ...

    @cached_property
    def median(self) -> Fraction:
        """β*²."""
        return self.quantile(Fraction(1, 2))

    def squared(self, beta: float) -> Weight:
        """The q of a β that a user gave."""
        return as_weight(beta)

    def sides_of(self, levels: Ints) -> Sides:
        """For any ranking, given as each performance's level, lowest first."""
        beyond = np.arange(len(self), len(levels))
        # Two performances that both rates tie have no order to reverse, so they take this ranking's.
        by_precision, by_recall = (
            np.lexsort((levels, np.concatenate([end, beyond]))) for end in self.levels_at_ends
        )
        places = np.arange(len(levels))
        # Breaking its ties each way in turn counts a contested tie as half, and an uncontested one as agreed.
        towards_precision, towards_recall = (
            order[sorted_within(levels[order], places)] for order in (by_precision, by_recall)
        )
        least, most = (
            inversions.count(by_item(by_precision)[order]) for order in (towards_precision, towards_recall)
        )
        from_recall = inversions.count(by_item(by_recall)[towards_precision])
        reversed_pairs = (least + from_recall - self.contested) // 2
        return Sides((least + most) / 2 - reversed_pairs, reversed_pairs)

    def in_blocks(self, performances: Ints) -> Iterator[Ints]:
        """A few at a time, since each can meet every other."""
        return (performances[block] for block in blocks(len(performances), 100_000 // max(len(self), 1)))

    def _for_all_rows(self, of_found: Ints, of_others: int) -> Ints:
        values = np.full(len(self.found_something), of_others)
        values[self.found_something] = of_found
        return values
