"""Random weights for the patterns. Each batch has the shape (patterns, draws)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from math import ceil, log2

import numpy as np

from betastar.core.arrays import Array, Ints, blocks
from betastar.progress import tracked

BATCH_CELLS = 2**24
KEPT_CELLS, REUSED_CELLS = 2**26, 2**28
"""So many weights are kept for the next leaderboard, and the larger number once a second one has come.
More are drawn again, from the same seed."""
BLOCK_CELLS = 2**16
ALWAYS_EXACT = 8
"""With so few members every outcome is tried, however few resamples were asked for."""

Draw = Callable[["np.random.Generator", Ints, int], Array]


@dataclass(frozen=True, eq=False)
class Draws:
    """They depend on nothing but these fields, so classes, groups and units can share them."""

    sizes: Ints
    resamples: int
    seed: int
    _kept: dict[Draw, list[Array]] = field(default_factory=dict)
    _asked: set[Draw] = field(default_factory=set)

    def with_replacement(self, at_once: int) -> Iterator[Array]:
        """How often each pattern comes up in a test set of the same size."""
        return self._sliced(_with_replacement, at_once, stream=0, task="Resampling")

    def halves(self, at_once: int) -> Iterator[Array]:
        """How many of each pattern show heads, when a coin is tossed for every member.

        For a few members that is every outcome once, but for no heads at all, which makes a test exact.
        """
        outcomes_are_few = len(self.sizes) <= max(log2(self.resamples), ALWAYS_EXACT)
        if self.sizes.max() == 1 and outcomes_are_few:
            # Shuffled, so that the first of them are a fair sample.
            outcomes = 1 + np.random.default_rng(self.seed).permutation(2 ** len(self.sizes) - 1)
            places = np.arange(len(self.sizes))[:, None]
            return (outcomes[block] >> places & 1 for block in blocks(len(outcomes), at_once))
        return self._sliced(_heads, at_once, stream=1, task="Testing")

    def _sliced(self, draw: Draw, at_once: int, stream: int, task: str) -> Iterator[Array]:
        """The batches are of one size whatever `at_once` is, so that it changes no draw."""
        rng, most = np.random.default_rng([self.seed, stream]), max(BATCH_CELLS // len(self.sizes), 1)
        lengths = [min(most, self.resamples - start) for start in range(0, self.resamples, most)]
        batches = (draw(rng, self.sizes, length) for length in lengths)
        room = REUSED_CELLS if draw in self._asked else KEPT_CELLS
        self._asked.add(draw)
        if draw not in self._kept and self.resamples * len(self.sizes) <= room:
            self._kept[draw] = list(batches)
        sliced = (
            batch[:, block]
            for batch in self._kept.get(draw, batches)
            for block in blocks(batch.shape[1], at_once)
        )
        yield from tracked(sliced, task, sum(ceil(length / at_once) for length in lengths))


def _with_replacement(rng: "np.random.Generator", sizes: Ints, draws: int) -> Array:
    patterns, members = len(sizes), int(sizes.sum())
    if members > patterns:
        return rng.multinomial(members, sizes / members, draws).T.astype(np.min_scalar_type(members), "C")
    # No case comes up 256 times in one draw.
    weights = np.zeros((draws, patterns), np.uint8)
    for rows in blocks(draws, BLOCK_CELLS // patterns):
        block = weights[rows]
        drawn = rng.integers(patterns, size=block.shape)
        drawn += np.arange(0, block.size, patterns)[:, None]
        np.add.at(block.ravel(), drawn.ravel(), np.uint8(1))
    return np.ascontiguousarray(weights.T)


def _heads(rng: "np.random.Generator", sizes: Ints, draws: int) -> Array:
    if sizes.max() > 1:
        return rng.binomial(sizes[:, None], 0.5, (len(sizes), draws)).astype(np.min_scalar_type(sizes.max()))
    octets = rng.integers(256, size=(len(sizes), ceil(draws / 8)), dtype=np.uint8)
    return np.unpackbits(octets, axis=1, count=draws)
