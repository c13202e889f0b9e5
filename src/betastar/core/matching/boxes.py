"""Boxes or masks matched to objects as pycocotools matches them, and its average precision.

A box is a row of left, top, width and height. Only boxes with the same key meet, as of one image and class.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Bools, Floats, Ints, ranges
from betastar.core.engine.sorting import sorted_within
from betastar.core.grouping import stable_order
from betastar.core.matching.outlines import Masks, mask_ious

PAIRS_AT_ONCE = 2**17
_PAIRS_A_MASK = 8
"""A mask that is handed to pycocotools takes as much memory as so many pairs."""
RECALLS = np.linspace(0, 1, 101)

Shapes = Floats | Masks


class Pairs(NamedTuple):
    box: Ints
    near: Ints
    """An object near that box."""
    iou: Floats


def by_confidence(confidence: Floats, image: Ints) -> Ints:
    """The order in which boxes take turns: the most confident first, equals by image, and then as given.

    >>> by_confidence(np.array([0.5, 0.5, 0.9, 0.5]), np.array([1, 0, 1, 1]))
    array([2, 1, 0, 3])
    """
    by_image = stable_order(image)
    # Two quick sorts beat a stable one. The second puts each run of equals back in order.
    falling = -confidence[by_image]
    order = falling.argsort()
    falling = falling[order]
    return by_image.take(sorted_within(np.cumsum(falling != np.roll(falling, 1)), order))


def match(boxes: Shapes, keys: Ints, turns: Ints, objects: Shapes, object_keys: Ints, min_iou: float) -> Ints:
    """The object that each box takes, or −1. In the order of `turns`, each takes the best that is still free.

    Of equal overlaps it takes the last object.

    >>> boxes, zeros = np.array([[0, 0, 4, 4], [0, 0, 4, 3], [9, 9, 1, 1.0]]), np.zeros(3, int)
    >>> match(boxes, zeros, np.array([1, 2, 0]), boxes[:1], zeros[:1], 0.5)
    array([-1,  0, -1])
    """
    taken_by, last_chance = np.full(len(objects), -1), np.full(len(objects), len(boxes))
    turns = turns[np.isin(keys, object_keys)[turns]]
    # Only the order within a key matters, and neighbouring keys are looked up much faster together.
    turns = turns[stable_order(keys[turns] // (keys.max(initial=0) // 2**16 + 1))]
    for turn, near, iou in overlaps(boxes[turns], keys[turns], objects, object_keys, min_iou):
        # A box that fits only one object is sure to leave it taken, so later boxes need not try it.
        has_one = np.bincount(turn)[turn] == 1
        np.minimum.at(last_chance, near[has_one], turn[has_one])
        free = np.flatnonzero((taken_by[near] < 0) & (turn <= last_chance[near]))
        order = free[np.lexsort((-near[free], -iou[free], turn[free]))]
        taken, served = {}, -1
        for box, wanted in zip(turns[turn[order]].tolist(), near[order].tolist(), strict=True):
            if box != served and wanted not in taken:
                taken[wanted] = served = box
        taken_by[list(taken)] = list(taken.values())
    found = np.flatnonzero(taken_by >= 0)
    partners = np.full(len(boxes), -1)
    partners[taken_by[found]] = found
    return partners


def overlaps(
    boxes: Shapes, keys: Ints, objects: Shapes, object_keys: Ints, min_iou: float, *, crowds: bool = False
) -> Iterator[Pairs]:
    """Each box and object that overlap by `min_iou` or more, with their IoU, for a few boxes at a time.

    The overlap with a crowd is the share of the box that lies within it.
    """
    min_iou = min(min_iou, 1 - 1e-10)
    if isinstance(boxes, Masks) and isinstance(objects, Masks):
        batches = _mask_pairs(boxes, keys, objects, object_keys, crowds)
    else:
        batches = _box_pairs(np.asarray(boxes), keys, np.asarray(objects), object_keys, min_iou, crowds)
    for box, near, iou in batches:
        enough = np.flatnonzero(iou >= min_iou)
        yield Pairs(box[enough], near[enough], iou[enough])


def _box_pairs(
    boxes: Floats, keys: Ints, objects: Floats, object_keys: Ints, min_iou: float, crowds: bool
) -> Iterator[Pairs]:
    # Complex numbers sort by their real part and then by the other: here, by key and then from the left.
    places = object_keys + 1j * objects[:, 0]
    order = places.argsort()
    places = places[order]
    # An object whose left edge is further off than this cannot overlap enough. The margin is for rounding.
    reach = np.ptp(objects[:, 0]) + objects[:, 2].max() if crowds and len(objects) else 0
    reach = reach + boxes[:, 2] * (1 / min_iou - 0.99)
    first = places.searchsorted(keys + 1j * (boxes[:, 0] - reach))
    counts = places.searchsorted(keys + 1j * (boxes[:, 0] + boxes[:, 2])) - first
    for batch in _batches(counts):
        box = np.arange(batch.start, batch.stop).repeat(counts[batch])
        near = order[ranges(first[batch], counts[batch])]
        yield Pairs(box, near, _iou(boxes.take(box, axis=0), objects.take(near, axis=0), crowds))


def _mask_pairs(masks: Masks, keys: Ints, objects: Masks, object_keys: Ints, crowds: bool) -> Iterator[Pairs]:
    order, rows = object_keys.argsort(), np.flatnonzero(np.isin(keys, object_keys))
    rows = rows[keys[rows].argsort(kind="stable")]
    first = object_keys[order].searchsorted(keys[rows])
    counts = object_keys[order].searchsorted(keys[rows], "right") - first
    objects = objects[order]
    for batch in _batches(counts + _PAIRS_A_MASK):
        iou = mask_ious(masks[rows[batch]], objects, first[batch], counts[batch], crowds)
        yield Pairs(rows[batch].repeat(counts[batch]), order[ranges(first[batch], counts[batch])], iou)


def _batches(counts: Ints) -> list[slice]:
    """Runs of boxes that make about `PAIRS_AT_ONCE` pairs, where each makes so many."""
    starts = np.flatnonzero(np.diff(counts.cumsum() // PAIRS_AT_ONCE, prepend=-1)).tolist()
    return [slice(start, stop) for start, stop in pairwise([*starts, len(counts)])]


def _iou(boxes: Floats, objects: Floats, crowds: bool) -> Floats:
    def shared(axis: int) -> Floats:
        starts, sizes = (boxes[:, axis], objects[:, axis]), (boxes[:, axis + 2], objects[:, axis + 2])
        ends = np.minimum(starts[0] + sizes[0], starts[1] + sizes[1])
        return np.asarray(np.maximum(ends - np.maximum(*starts), 0))

    common, area = shared(0) * shared(1), boxes[:, 2] * boxes[:, 3]
    whole = area if crowds else area + objects[:, 2] * objects[:, 3] - common
    return np.asarray(np.divide(common, whole, out=np.zeros(len(common)), where=common > 0))


def within_cap(keys: Ints, confidence: Floats, cap: int) -> Bools:
    """Whether each box is among the `cap` most confident of its key."""
    kept = np.ones(len(keys), bool)
    ordered = np.sort(keys)
    full = ordered[cap:][ordered[cap:] == ordered[:-cap]]
    rivals = np.flatnonzero(np.isin(keys, full))
    rivals = rivals[np.lexsort((-confidence[rivals], keys[rivals]))]
    kept[rivals[cap:]] = keys[rivals[cap:]] != keys[rivals[:-cap]]
    return kept


def average_precision(hits: Bools, positives: int) -> float:
    """The mean, over 101 recalls, of the best precision at that recall or beyond.

    `hits` says of each box, in falling confidence, whether it found one of the `positives`.

    >>> round(average_precision(np.array([True, False, True]), 2), 3)
    0.835
    """
    flagged = np.flatnonzero(hits) + 1
    tp = np.arange(1, len(flagged) + 1)
    best = np.maximum.accumulate(np.append(tp / flagged, 0)[::-1])[::-1]
    return float(best[(tp / positives).searchsorted(RECALLS)].mean())
