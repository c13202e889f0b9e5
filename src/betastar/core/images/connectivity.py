"""Which runs are connected: those of one value that share even a corner.

`scipy.ndimage.label` visits every pixel, which alone costs more than decoding a mask.
"""

import math

import numpy as np

from betastar.core.arrays import Ints
from betastar.core.images.runs import Runs

MANY_RUNS = 2_000
"""With fewer, the plain way is as fast as any."""


def connected(runs: Runs) -> Ints:
    """Each run's region, numbered from 0 in reading order."""
    if runs.values is None and len(runs) > MANY_RUNS:
        pixels_a_run = math.prod(runs.shape) / len(runs)
        if len(runs.shape) == 2 and pixels_a_run < 100:
            return _by_nearest_runs(runs)
        if len(runs.shape) == 3 and pixels_a_run < 8:
            return _by_pixel(runs)
    earlier, later = _neighbours(runs)
    if runs.values is not None:
        alike = np.flatnonzero(runs.values[earlier] == runs.values[later])
        earlier, later = earlier[alike], later[alike]
    return _components(len(runs), earlier, later)


def _by_nearest_runs(runs: Runs) -> Ints:
    """For a noisy image. Of two runs that touch, one is the first that the other touches in that row."""
    # A blank column after each row keeps the edges from wrapping round.
    step, row, itself = runs.shape[1] + 1, runs.start // runs.shape[1], np.arange(len(runs))
    start, stop = runs.start + row, runs.stop + row
    # At a position plus `step`, the first run that stops there or later. A table is faster than a search.
    first_run = np.zeros(stop[-1] + 2 * step + 2, np.int32)
    first_run[stop + (step + 1)] = 1
    np.cumsum(first_run, out=first_run)
    above, below = (first_run[offset:].take(start).astype(np.intp) for offset in (0, 2 * step))
    # The links upwards make a forest at once, and few links are left to join its trees.
    parents = np.where(start.take(above) <= stop - step, above, itself)
    tree = _numbered(_flattened(parents))
    touches_below = (below < len(runs)) & (start.take(below, mode="clip") <= stop + step)
    joining = np.flatnonzero(touches_below & (above.take(below, mode="clip") != itself))
    abutting = np.flatnonzero(stop[:-1] == start[1:])
    one, other = tree[np.append(joining, abutting)], tree[np.append(below[joining], abutting + 1)]
    return _components(int(tree.max()) + 1, np.minimum(one, other), np.maximum(one, other)).take(tree)


def _by_pixel(runs: Runs) -> Ints:
    """For a noisy volume."""
    from scipy.ndimage import label

    # Runs this short are drawn faster from their edges than by `Runs.dense`.
    edges = np.zeros(math.prod(runs.shape) + 1, np.uint8)
    edges[runs.start] = 1
    edges[runs.stop] ^= 1
    marked = np.bitwise_xor.accumulate(edges[:-1]).reshape(runs.shape)
    labels: Ints = label(marked, np.ones((3,) * len(runs.shape)), np.int64)[0]
    return labels.ravel()[runs.start] - 1


def _neighbours(runs: Runs) -> tuple[Ints, Ints]:
    """Every two runs that touch, the earlier one first."""
    *slices, height, width = runs.shape
    # A blank column after each row, and a blank row after each slice, keep the edges from wrapping round.
    row = runs.start // width
    padding = row + row // height * (width + 1) if slices else row
    padded = Runs((), runs.start + padding, runs.stop + padding, may_overlap=runs.may_overlap)
    if runs.may_overlap:
        links = [Runs((), padded.stop, padded.stop + 1).meet(padded)]
    else:
        abutting = np.flatnonzero(padded.stop[:-1] == padded.start[1:])
        links = [(abutting, abutting + 1)]
    # The next row, and in a volume three rows of the next slice.
    for rows_ahead in (1, height, height + 1, height + 2) if slices else (1,):
        step = rows_ahead * (width + 1)
        links.append(Runs((), padded.start + (step - 1), padded.stop + (step + 1)).meet(padded))
    earlier, later = zip(*links, strict=True)
    return np.concatenate(earlier), np.concatenate(later)


def _components(count: int, lower: Ints, higher: Ints) -> Ints:
    """Each node's component, by hooking trees together and flattening them.

    SciPy's `connected_components` spends longer on checking a small graph than this does on solving it.
    """
    roots: Ints = np.arange(count)
    while len(lower):
        np.minimum.at(roots, higher, lower)
        roots = _flattened(roots)
        one, other = roots[lower], roots[higher]
        apart = np.flatnonzero(one != other)
        one, other = one[apart], other[apart]
        lower, higher = np.minimum(one, other), np.maximum(one, other)
    return _numbered(roots)


def _flattened(parents: Ints) -> Ints:
    """Each node's root."""
    while True:
        above = parents.take(parents)
        if not np.count_nonzero(above != parents):
            return parents
        parents = above.take(above)


def _numbered(roots: Ints) -> Ints:
    numbers: Ints = np.empty(len(roots), np.intp)
    tops = np.flatnonzero(roots == np.arange(len(roots)))
    numbers[tops] = np.arange(len(tops))
    return numbers.take(roots)
