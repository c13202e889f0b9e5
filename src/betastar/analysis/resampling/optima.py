"""β* for many boards at once, as the bootstrap needs it.

The engine takes one board at a time, and is exact. Here the swaps of all boards are listed side by side, in
doubles: of lines for pooled counts, and of curves for a mean.
"""

from collections.abc import Iterator, Sequence
from math import inf, nan

import numpy as np

from betastar.analysis.resampling.boards import TINY, Dilution
from betastar.core.arrays import Array, Bools, Floats, Ints, blocks
from betastar.core.engine.averaged.bernstein import BernsteinCurves
from betastar.core.engine.averaged.family import are_contested, levels_of
from betastar.core.engine.averaged.parts import Parts
from betastar.core.engine.crossings import SAME_PLACE
from betastar.core.engine.curves import Centres, ScoreCurves
from betastar.core.engine.plateaus import Plateaus
from betastar.core.engine.ratios import NOISE
from betastar.model.leaderboard import Leaderboard

BLOCK_CELLS = 2**17

LISTED_UP_TO = 700
"""With more lines than this, it is quicker to select a board's swaps than to list them."""


def optimal_betas(
    tp: Array, fp: Array, fn: Array, weights: Array | None = None, dilutions: Sequence[Dilution] = ()
) -> Floats:
    """Each board's β*, or NaN if it has no contested pair.

    The counts are (boards, parts, methods), and `weights` are (boards, parts). Either may give one board
    that stands for all. A part of weight 0 is absent. With a single part, the counts are pooled ones.
    """
    counts = np.broadcast_arrays(tp, fp, fn)
    weights = np.ones((1, tp.shape[1])) if weights is None else weights
    (boards,) = np.broadcast_shapes(counts[0].shape[:1], weights.shape[:1])
    parts, methods = counts[0].shape[1:]
    if parts > 1:
        found = _of_means(counts, np.broadcast_to(weights, (boards, parts)), dilutions)
    else:
        pooled = (np.broadcast_to(column[:, 0], (boards, methods)) for column in counts)
        tp, fp, fn = (column.astype(float, order="C") for column in pooled)
        found = _of_lines(tp, fp, fn) if methods <= LISTED_UP_TO else map(_selected, tp, fp, fn)
    return np.asarray(np.sqrt(np.hstack([np.empty(0), *found])))


def _blocks(count: int, cells_each: int) -> Iterator[slice]:
    return blocks(count, BLOCK_CELLS // max(cells_each, 1))


def _selected(tp: Floats, fp: Floats, fn: Floats) -> Floats:
    """One board's median swap, by the exact engine."""
    if tp.any() and (family := Leaderboard.from_counts(tp=tp, fp=fp, fn=fn).family).contested:
        return np.array([float(family.median)])
    return np.array([nan])


def _of_lines(tp: Floats, fp: Floats, fn: Floats) -> Iterator[Floats]:
    """The median swaps of pooled boards, a block at a time. F_β ranks as the lines FP/TP + q·FN/TP do."""
    boards, methods = tp.shape
    start, slope = _distinct_lines(tp, fp, fn)
    # Each line against the next half of the others, round a circle, meets every pair.
    half = max(methods // 2, 1)
    other_start, other_slope = _following(start, half), _following(slope, half)
    for block in _blocks(boards, methods * half):
        swaps = other_start[block] - start[block, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            swaps /= slope[block, None] - other_slope[block]
        if methods % 2 == 0:
            # Lines that stand opposite each other have met twice.
            swaps[:, -1, half:] = 0
        yield _positive_medians(swaps.reshape(len(swaps), -1))


def _positive_medians(values: Floats) -> Floats:
    """Of the values in each row that are positive and finite, or NaN. The rows are reordered."""
    # The bits of positive doubles are in the same order, and among those NaN does not slow a partition down.
    bits, infinite = values.view(np.int64), np.float64(inf).view(np.int64)
    start, stop = (before.sum(axis=1, dtype=np.int32) for before in (bits <= 0, bits < infinite))
    middles = np.array([(start + stop - 1) // 2, (start + stop) // 2]).clip(0, values.shape[1] - 1)
    # Resamples are alike, so all their middles lie in a narrow band of places. Only that is sorted.
    low, high = middles.min(), middles.max()
    bits.partition(low, axis=1)
    bits[:, low:].partition(high - low, axis=1)
    bits[:, low:high].sort(axis=1)
    medians = np.full(len(values), nan)
    rows = np.flatnonzero(start < stop)
    medians[rows] = values[rows, middles[:, rows]].mean(axis=0)
    return medians


def _distinct_lines(tp: Floats, fp: Floats, fn: Floats) -> tuple[Floats, Floats]:
    """Each board's starts and slopes, with NaN for a copy of a line and for a method that found nothing."""
    with np.errstate(divide="ignore", invalid="ignore"):
        lines = np.sort(np.where(tp > 0, _snapped(fp / tp) + 1j * _snapped(fn / tp), nan), axis=1)
    lines[:, 1:][lines[:, 1:] == lines[:, :-1]] = complex(nan, nan)
    return lines.real.copy(), lines.imag.copy()


def _snapped(costs: Floats) -> Floats:
    """Make equal the costs in a row that only rounding sets apart, as it does those of mean rates."""
    ascending = np.sort(costs, axis=1)
    gaps = np.diff(ascending, prepend=nan)
    is_noise = gaps < NOISE * (1 + ascending)
    if not (is_noise & (gaps > 0)).any():
        return costs
    firsts = np.maximum.accumulate(np.where(is_noise, 0, np.arange(costs.shape[1])), axis=1)
    np.put_along_axis(costs, costs.argsort(axis=1), np.take_along_axis(ascending, firsts, axis=1), axis=1)
    return costs


def _following(values: Floats, count: int) -> Floats:
    """The rows turned by 1, 2 and so on, as (rows, count, values)."""
    twice = np.hstack([values, values])
    return np.lib.stride_tricks.sliding_window_view(twice, values.shape[1], axis=1)[:, 1 : count + 1]


def _of_means(counts: tuple[Array, ...], weights: Array, dilutions: Sequence[Dilution]) -> Iterator[Floats]:
    """The median swaps of averaged boards, a block at a time."""
    boards, (parts, methods) = len(weights), counts[0].shape[1:]
    is_shared = len(counts[0]) == 1
    # Shared counts need a few cells for each curve, and counts of a board's own need some for each part.
    cells_each = methods * 4 if is_shared else methods * parts // 8
    for block in _blocks(boards, cells_each):
        of_block = [column if is_shared else column[block] for column in counts]
        shares = weights[block] / np.maximum(weights[block].sum(axis=1, keepdims=True, dtype=float), TINY)
        diluted = [Dilution(at, factors[:, block]) for at, factors in dilutions]
        make_curves = _reweighted if is_shared else _recounted
        steps = make_curves(of_block, shares, diluted)
        by_precision, by_recall = (levels_of(end.reshape(-1, methods)) for end in steps.at([0, inf]).T)
        is_copy = _copies(of_block, shares, by_precision * methods + by_recall)
        # On these levels a copy contests nothing.
        by_precision[is_copy] = by_recall[is_copy] = methods
        for some in _blocks(len(shares), methods**2 // 2):
            curves = steps.take(slice(some.start * methods, some.stop * methods))
            yield _of_curves(curves, are_contested(by_precision[some], by_recall[some]))


def _recounted(counts: list[Array], shares: Floats, dilutions: Sequence[Dilution]) -> ScoreCurves:
    """The curves of boards that each have counts of their own, one board after another."""
    weights = (shares[:, :, None] + TINY).repeat(counts[0].shape[2], axis=2)
    for at, factors in dilutions:
        weights[:, at] *= factors.T[:, None] + TINY
    tp, fp, fn, weights = (
        column.swapaxes(0, 1).reshape(shares.shape[1], -1) for column in (*counts, weights)
    )
    curves = Parts(tp, fp, fn, weights + TINY).curves
    if not dilutions:
        return curves
    totals = weights.sum(axis=0)
    return ScoreCurves(curves.start * totals, curves.heights * totals[:, None], curves.centres)


def _reweighted(counts: list[Array], shares: Floats, dilutions: Sequence[Dilution]) -> ScoreCurves:
    """The same for boards that differ only in their weights, which makes the heights a matrix product."""
    tp, fp, fn = (column[0] for column in counts)
    parts = Parts(tp, fp, fn, np.broadcast_to(1, tp.shape))
    precision, (rises, centres) = parts.rates()[0], parts.rises()
    fixed, methods = Centres(centres.min(), centres.max()), tp.shape[1]
    start, heights = np.zeros((len(shares), methods)), np.zeros((len(shares), methods, len(fixed.values)))
    for at, factors in dilutions or [Dilution(slice(0, len(tp)), np.ones((1, 1)))]:
        start += shares[:, at] @ precision[at] * factors.T
        for block in _blocks(at.stop - at.start, heights[0].size // 16):
            cells = np.arange(rises[at][block].size)
            steps = fixed.gathered(cells, rises[at][block].ravel(), centres[at][block].ravel(), len(cells))
            risen = shares[:, at][:, block] @ steps.reshape(-1, heights[0].size)
            heights += risen.reshape(heights.shape) * factors.T[..., None]
    return ScoreCurves(start.ravel(), heights.reshape(-1, len(fixed.values)), fixed.values)


def _copies(counts: list[Array], shares: Floats, alike: Ints) -> Bools:
    """Where a method has the rates of an earlier one in every part, as (boards, methods)."""
    tp, fp, fn = counts
    rates = Parts(tp, fp, fn, tp).rates()
    # Random factors give equal rates an equal sum, and other rates almost surely another.
    factors = np.random.default_rng(0).random((2, 1, shares.shape[1])) * (shares > 0)
    sums = sum((factor[:, None] @ rate)[:, 0] for factor, rate in zip(factors, rates, strict=True))
    numbers = alike * alike.shape[1] + levels_of(np.asarray(sums) / shares.shape[1] ** 0.5)
    order = numbers.argsort(axis=1)
    is_copy = np.zeros(numbers.shape, dtype=bool)
    np.put_along_axis(is_copy, order[:, 1:], np.diff(np.take_along_axis(numbers, order, axis=1)) == 0, axis=1)
    return is_copy


def _of_curves(curves: ScoreCurves, contested: Bools) -> Floats:
    """From one board's curves after another's, and their contested pairs as (boards, methods, methods)."""
    boards, methods = contested.shape[:2]
    board, first, second = np.argwhere(contested).T
    met = BernsteinCurves(curves).meetings(board * methods + first, board * methods + second)
    order = board[met.pair].argsort(kind="stable")
    sizes = np.bincount(board[met.pair], minlength=boards)
    # A row for each board, filled up with infinity.
    is_swap = np.arange(sizes.max()) < sizes[:, None]
    swaps, moves = np.full(is_swap.shape, inf), np.zeros(is_swap.shape, dtype=np.int8)
    swaps[is_swap], moves[is_swap] = met.values[order], met.turns[order]
    order = swaps.argsort(axis=1)
    passed = np.zeros((boards, sizes.max() + 1), dtype=np.int32)
    np.cumsum(np.take_along_axis(moves, order, axis=1), axis=1, out=passed[:, 1:], dtype=np.int32)
    return Plateaus(np.take_along_axis(swaps, order, axis=1), passed, passed[:, -1], SAME_PLACE).median()
