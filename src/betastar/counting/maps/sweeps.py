"""Exact counts over every pixel of one method's maps, in two readings.

The first keeps the scores inside the defects. The second counts the good pixels that reach each of those,
in chunks, so that memory goes by the marked pixels. Higher scores are positive throughout.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from threading import Lock
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Array, Bools, Ints
from betastar.core.threads import mapped, stop_if_given_up, threads
from betastar.core.thresholds.reaching import reaching_unsorted
from betastar.core.thresholds.sweep import Positives, Sweep
from betastar.counting.images.image import Truth
from betastar.counting.images.matching import Matching
from betastar.errors import Answer, InputError
from betastar.model.thresholds import ThresholdRule
from betastar.readers.images.pixels import ImageSource, check_size, read_map

CHUNK, LARGE_CHUNK = 1 << 21, 1 << 24
"""In pixels, which are sorted together."""
_MOST_HELD = 2
"""More threads than this share the room of so many chunks."""
_SAMPLED_EVERY = 257


class Map(NamedTuple):
    """One that is not yet read."""

    source: ImageSource
    truth: Truth


@dataclass(frozen=True)
class MapReader:
    rule: ThresholdRule
    resize: bool
    dtype: np.dtype[np.generic] | None = None
    """The type that holds all of a method's maps, once it is known."""

    def scores(self, source: ImageSource, truth: Truth) -> Array:
        """As they were saved, on the truth's grid."""
        scores = read_map(source, truth.shape if self.resize else None)
        answers = [] if self.resize else [Answer({"resize": True}, "scale each map to its truth")]
        check_size(source.place, scores.shape, truth.place, truth.shape, "Save both at one size.", *answers)
        return scores if self.dtype is None else scores.astype(self.dtype, copy=False)

    def rising(self, source: ImageSource, truth: Truth) -> Array:
        return self.rule.rising(self.scores(source, truth))


@dataclass(frozen=True, eq=False)
class Peaks:
    """The highest score of each image, and of each defect that must be found."""

    images: Array
    is_defective: Bools
    is_good: Bools
    """An image with nothing but excused defects is neither."""
    defects: Array


def first_reading(reader: MapReader, matching: Matching, maps: Sequence[Map]) -> tuple[Peaks, Array]:
    """The peaks, and the scores of the marked pixels, in the type that holds all scores."""
    marked, highest = [], []
    types: dict[np.dtype[np.generic], str] = {}
    for source, truth in maps:
        scores = reader.scores(source, truth)
        # A blank map has no scale, so its type says nothing.
        if scores.dtype not in types and scores.any():
            types[scores.dtype] = source.place
            _check_one_scale(types)
        highest.append(_peak(reader.rule, scores, source, truth))
        marked.append(scores.take(truth.defects.runs.positions()))
    dtype = np.result_type(*types) if types else highest[0].dtype

    def rising(parts: list[Array]) -> Array:
        return reader.rule.rising(np.concatenate(parts, dtype=dtype, casting="unsafe"))

    defects, is_defective, is_good = [np.empty(0, dtype)], [], []
    for (_, truth), inside in zip(maps, marked, strict=True):
        is_required = matching.requires(truth.defects)
        if len(inside):
            defects.append(truth.defects.peaks(rising([inside]))[is_required])
        is_defective.append(is_required.any())
        is_good.append(truth.counted > 0 and not len(inside))
    peaks = Peaks(rising(highest), np.array(is_defective), np.array(is_good), np.concatenate(defects))
    return peaks, rising(marked)


def _check_one_scale(types: dict[np.dtype[np.generic], str]) -> None:
    if len(types) > 1 and any(dtype.kind != "f" for dtype in types):
        found = " but ".join(f"{place} holds {dtype}" for dtype, place in types.items())
        raise InputError(f"{found}, so their scales may differ. Save all of a method's maps in one type.")


def _peak(rule: ThresholdRule, scores: Array, source: ImageSource, truth: Truth) -> Array:
    """The most suspect score of the pixels that count, as an array of one."""
    is_counted = truth.is_counted()
    kept = scores.ravel() if is_counted is None or not truth.counted else scores[is_counted]
    peak: Array = kept.max(keepdims=True) if rule.comparison == ">=" else kept.min(keepdims=True)
    if truth.counted and math.isnan(peak[0]):
        is_nan = np.isnan(scores) if is_counted is None else np.isnan(scores) & is_counted
        place = tuple(np.argwhere(is_nan)[0].tolist())
        raise InputError(f"{source.place}: the score at {place} is NaN. Give every pixel a number.")
    return peak


def second_reading(
    reader: MapReader, maps: Sequence[Map], positives: Positives, cut: np.number
) -> tuple[Sweep, int]:
    """The sweep by pixel, and how many good pixels reach `cut`."""
    pixels, thresholds = _pixels(maps), positives.scores
    at_once = _chunk(len(thresholds)) * min(threads(), _MOST_HELD)
    rounds = math.ceil(pixels / at_once)
    chunks = min(rounds * threads(), len(maps))
    counts, lock = np.zeros((2, len(thresholds)), np.int64), Lock()

    def add_chunk(first: int) -> int:
        more, reach_cut = _count_good_pixels(reader, maps[first::chunks], thresholds, cut)
        with lock:
            np.add(counts, more, out=counts)
        return reach_cut

    false_pixels = sum(mapped(add_chunk, range(chunks), pixels // chunks))
    negatives = sum(truth.counted for _, truth in maps) - int(positives.tp[-1])
    return positives.sweep(counts, negatives), false_pixels


def _chunk(positives: int) -> int:
    """Every positive score is placed in each chunk, so time stays linear only if chunks grow with those.

    Twenty pixels for each are quickest. Large sets take eight, which costs a sixth more time.
    """
    return max(CHUNK, min(20 * positives, LARGE_CHUNK), 8 * positives)


def _pixels(maps: Sequence[Map]) -> int:
    return sum(math.prod(truth.shape) for _, truth in maps)


def _count_good_pixels(
    reader: MapReader, maps: Sequence[Map], thresholds: Array, cut: np.number
) -> tuple[Ints, int]:
    """How many reach and pass each threshold, and how many reach `cut`.

    Picking pixels out of a map costs half as much as sorting them. So unless few reach the lowest threshold,
    it is copied whole, and each marked pixel gets that lowest score, as a filler.
    """
    reader, lowest = replace(reader, dtype=thresholds.dtype), thresholds[-1]
    room = np.empty(_pixels(maps) + 2 * len(thresholds), thresholds.dtype)
    filled, fillers, reach_cut = 0, 0, 0
    for source, truth in maps:
        stop_if_given_up()
        scores = reader.rising(source, truth).ravel()
        is_counted, marked = truth.is_counted(), truth.defects.runs.positions()
        sample = scores[::_SAMPLED_EVERY]
        if is_counted is not None or 2 * np.count_nonzero(sample >= lowest) < len(sample):
            wanted = scores >= lowest
            wanted[marked] = False
            if is_counted is not None:
                wanted &= is_counted.ravel()
            scores, marked = scores.compress(wanted), marked[:0]
        copy = room[filled : filled + len(scores)]
        copy[:] = scores
        copy[marked] = lowest
        reach_cut += int(np.count_nonzero(copy >= cut))
        filled, fillers = filled + len(scores), fillers + len(marked)
    counts = reaching_unsorted(room, filled, thresholds)
    counts[0, -1] -= fillers
    if lowest >= cut:
        reach_cut -= fillers
    return counts, reach_cut
