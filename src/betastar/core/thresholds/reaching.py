"""How many scores reach each of some falling thresholds, and how many pass it, as two rows of counts.

>>> reaching(np.array([0.5, 1, 1, 3]), np.array([2.0, 1.0]))
array([[1, 3],
       [1, 1]])

Neither the scores nor the thresholds may be NaN.
"""

import numpy as np

from betastar.core.arrays import Array, Ints, blocks
from betastar.core.threads import mapped

MERGED_BETWEEN = 2, 100
"""With so many scores a threshold, merging is faster than searching."""
_SEARCH_BLOCK, _MERGE_BLOCK = 2**14, 2**18
"""So many are worked on at a time, which stay in the cache."""


def sort(scores: Array) -> Array:
    """In place. NumPy sorts single bytes by radix only when asked for a stable sort."""
    scores.sort(kind="stable" if scores.itemsize == 1 else None)
    return scores


def reaching(ordered: Array, thresholds: Array) -> Ints:
    """For scores in rising order."""
    counts = np.zeros((2, len(thresholds)), np.int64)

    def count(block: slice) -> None:
        levels, (at_or_above, above) = thresholds[block][::-1], counts[:, block][:, ::-1]
        # A search is faster among only the scores that these levels span.
        start = ordered.searchsorted(levels[0])
        if start == len(ordered):
            return
        near, left = ordered[start : ordered.searchsorted(levels[-1], "right") + 1], len(ordered) - start
        below = near.searchsorted(levels)
        above[:] = at_or_above[:] = left - below
        tied = np.flatnonzero(near.take(below, mode="clip") == levels)
        above[tied] = left - near.searchsorted(levels[tied], "right")

    mapped(count, list(blocks(len(thresholds), _SEARCH_BLOCK)), len(thresholds))
    return counts


def reaching_unsorted(room: Array, count: int, thresholds: Array) -> Ints:
    """For the first `count` scores in `room`, which has two more places a threshold, and is overwritten."""
    fewest, most = (len(thresholds) * ratio for ratio in MERGED_BETWEEN)
    if room.dtype not in (np.float32, np.float64) or not fewest < count < most:
        return reaching(sort(room[:count]), thresholds)
    # The bits of floats of one sign sort as the floats do, so the two signs are merged apart.
    levels = thresholds[::-1]
    negatives, split = int(np.count_nonzero(room[:count] < 0)), np.count_nonzero(levels < 0)
    if 0 < negatives < count:
        room[:count].partition(negatives)
    bits, level_bits = room.view(f"u{room.itemsize}"), levels.view(f"u{room.itemsize}")
    counts = np.empty((len(levels), 2), np.int64)
    _merge(bits[negatives:], count - negatives, level_bits[split:], counts[split:].ravel())
    np.invert(bits[:negatives], out=bits[:negatives])
    _merge(bits, negatives, ~level_bits[:split], counts[:split].ravel())
    counts[:split] += count - negatives
    return counts[::-1].T


def _merge(room: Array, count: int, levels: Array, above: Ints) -> None:
    """Sort the scores with a marker on either side of each level, and note in `above` how many follow each.

    Without the sign, a bit is free to tell a score from a marker.
    """
    if not len(levels):
        return
    merged = room[: count + 2 * len(levels)]
    for block in blocks(count, _MERGE_BLOCK):
        scores = merged[:count][block]
        scores <<= 1
        scores += 1
    before, after = merged[count:].reshape(2, -1)
    np.left_shift(levels, 1, out=before)
    np.add(before, 2, out=after)
    merged.sort()
    passed = 0
    for block in blocks(len(merged), _MERGE_BLOCK):
        markers = np.flatnonzero(merged[block] & 1 == 0)
        left = count + passed - block.start
        np.subtract(np.arange(left, left + len(markers)), markers, out=above[passed : passed + len(markers)])
        passed += len(markers)
