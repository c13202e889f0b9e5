"""Exact sweeps over every pixel of one method's maps, in two readings that never hold all the pixels.

The first keeps the scores inside the defects. The second tallies the good pixels against those.
Higher scores are positive throughout.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from threading import Lock

import numpy as np

from betastar.core.arrays import Array, Bools, Floats, Ints
from betastar.core.threads import both, mapped, threads
from betastar.core.thresholds.choosing import best_steps, strictest
from betastar.core.thresholds.reaching import reaching_unsorted
from betastar.core.thresholds.sweep import Positives, Sweep, rising_order
from betastar.counting.images.image import Truth
from betastar.errors import Answer, InputError
from betastar.model.thresholds import Aim, ThresholdRule
from betastar.readers.images.pixels import ImageSource, read_map

AREAS = "image_auroc", "pixel_auroc", "aupro", "pixel_average_precision"
DRAWN_STEPS = 300
LEVELS = 256
CHUNK = 1 << 21
"""About so many pixels are sorted together."""
CHUNK_PER_POSITIVE = 20
"""Every positive score is placed in each chunk, so time stays linear only if chunks grow with those."""
_SAMPLED_EVERY = 257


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
        truth.check_size(source, scores.shape, "Save both at one size.", *answers)
        return scores.astype(scores.dtype if self.dtype is None else self.dtype, copy=False)

    def rising(self, source: ImageSource, truth: Truth) -> Array:
        return self.rule.rising(self.scores(source, truth))


@dataclass(frozen=True, eq=False)
class Maps:
    """One method's maps of one group, each with its truth."""

    pairs: Sequence[tuple[ImageSource, Truth]]
    reader: MapReader
    min_area: float

    @property
    def pixels(self) -> int:
        return sum(math.prod(truth.shape) for _, truth in self.pairs)


@dataclass(frozen=True, eq=False)
class Peaks:
    """The highest score of each image, and of each defect that must be found."""

    images: Array
    is_defective: Bools
    is_good: Bools
    """An image with nothing but excused defects is neither."""
    defects: Array


@dataclass(frozen=True, eq=False)
class MapSummary:
    """What is kept of the sweeps, which are too large to leave the process that made them."""

    peaks: Peaks
    sweeps: dict[str, Sweep]
    """By unit. That of defects counts those with a flagged pixel, against good pixels. That of pixels is
    thinned to some hundred steps, which include the best."""
    areas: dict[str, float | None]
    drawn: dict[str, tuple[Array, Array]]
    false_pixels_for_all_images: int = 0


def summarise(max_fpr: float, maps: Maps) -> MapSummary:
    sweeps, drawn = dict.fromkeys(("image", "pixel", "defect"), Sweep.empty()), {}
    areas = dict[str, float | None].fromkeys(AREAS)
    peaks, marked = _first_reading(maps)
    if not len(marked):
        return MapSummary(peaks, sweeps, areas, {})
    positives = Positives.of(marked.copy())
    defective = peaks.images[peaks.is_defective]
    finds_all_images = defective.min() if len(defective) else positives.scores[0]
    overlaps, swept = both(
        lambda: _overlaps(maps, marked, positives),
        lambda: _second_reading(maps, positives, finds_all_images),
        len(marked),
    )
    pixel, false_pixels = swept
    sweeps["pixel"] = _thinned(pixel, maps.reader.rule.aim)
    if pixel.negatives:
        areas |= {"pixel_auroc": pixel.auroc(), "pixel_average_precision": pixel.average_precision()}
        drawn["pixel_precision_recall"] = _precision_by_recall(pixel)
    if len(defective):
        judged = peaks.is_defective | peaks.is_good
        sweeps["image"] = Sweep.of(peaks.is_defective[judged], peaks.images[judged])
        sweeps["defect"] = _touched(pixel, Positives.of(peaks.defects.copy()))
        if peaks.is_good.any():
            areas["image_auroc"] = sweeps["image"].auroc()
        if pixel.negatives:
            overlap = replace(pixel, tp=overlaps)
            areas["aupro"], drawn["pro"] = overlap.area(max_fpr) / max_fpr, _corners(overlap)
    return MapSummary(peaks, sweeps, areas, drawn, false_pixels)


def evenly(running: Array, count: int) -> Ints:
    """The steps at which a running total has grown by equal shares."""
    return np.unique(running.searchsorted(np.linspace(0, running[-1], count).astype(running.dtype)))


def counted_pixels(truth: Truth) -> Bools | None:
    """None where every pixel counts."""
    if truth.inside is None:
        return ~truth.ignored.dense() if len(truth.ignored) else None
    return truth.inside.dense() & ~truth.ignored.dense()


def _first_reading(maps: Maps) -> tuple[Peaks, Array]:
    """The peaks, and the scores of the marked pixels, in the type that holds all scores."""
    marked, defects, highest, types = [], [], [], {}
    for source, truth in maps.pairs:
        scores = maps.reader.scores(source, truth)
        # A blank map has no scale, so its type says nothing.
        if scores.dtype not in types and scores.any():
            types[scores.dtype] = source.place
            _check_one_scale(types)
        counted = counted_pixels(truth)
        kept = scores if counted is None or not truth.counted else scores[counted]
        peak = kept.max if maps.reader.rule.comparison == ">=" else kept.min
        highest.append(peak(keepdims=True).ravel())
        if truth.counted and np.isnan(highest[-1][0]):
            place = tuple(np.argwhere(np.isnan(scores) & (True if counted is None else counted))[0].tolist())
            raise InputError(f"{source.place}: the score at {place} is NaN. Give every pixel a number.")
        marked.append(
            scores.ravel()[truth.defects.runs.positions()] if len(truth.defects) else highest[-1][:0]
        )
    dtype = np.result_type(*types or highest[:1])

    def rising(parts: list[Array]) -> Array:
        return maps.reader.rule.rising(np.concatenate(parts, dtype=dtype, casting="unsafe"))

    for (_, truth), inside in zip(maps.pairs, marked, strict=True):
        if len(inside):
            defects.append(truth.defects.peaks(rising([inside]))[truth.defects.areas >= maps.min_area])
    is_defective = np.array([(truth.defects.areas >= maps.min_area).any() for _, truth in maps.pairs])
    is_good = np.array([truth.counted > 0 and not len(truth.defects) for _, truth in maps.pairs])
    peaks = Peaks(rising(highest), is_defective, is_good, np.concatenate([np.empty(0, dtype), *defects]))
    return peaks, rising(marked)


def _check_one_scale(types: dict[np.dtype[np.generic], str]) -> None:
    if len(types) > 1 and any(dtype.kind != "f" for dtype in types):
        found = " but ".join(f"{place} holds {dtype}" for dtype, place in types.items())
        raise InputError(f"{found}, so their scales may differ. Save all of a method's maps in one type.")


def _overlaps(maps: Maps, marked: Array, positives: Positives) -> Floats:
    """At each positive score, falling, the sum over the defects of the share of each that is flagged."""
    regions = [truth.defects for _, truth in maps.pairs]
    by_run = [((image.areas >= maps.min_area) / image.areas)[image.labels] for image in regions]
    shares = np.concatenate(by_run).repeat(np.concatenate([image.runs.lengths for image in regions]))
    running = shares.take(rising_order(marked))[::-1].cumsum()
    return np.asarray(running[positives.tp - 1])


def _second_reading(maps: Maps, positives: Positives, cut: np.number) -> tuple[Sweep, int]:
    """The sweep, and the good pixels that reach `cut`."""
    rounds = math.ceil(maps.pixels / max(CHUNK, CHUNK_PER_POSITIVE * len(positives.scores)) / threads())
    chunks = min(rounds * threads(), len(maps.pairs))
    counts, lock = np.zeros((2, len(positives.scores)), np.int64), Lock()

    def add_chunk(first: int) -> int:
        part = replace(maps, pairs=maps.pairs[first::chunks])
        more, false_pixels = _count_good_pixels(part, positives.scores, cut)
        with lock:
            np.add(counts, more, out=counts)
        return false_pixels

    false_pixels = sum(mapped(add_chunk, range(chunks), maps.pixels // chunks))
    negatives = sum(truth.counted for _, truth in maps.pairs) - int(positives.tp[-1])
    return positives.sweep(counts, negatives), false_pixels


def _count_good_pixels(maps: Maps, thresholds: Array, cut: np.number) -> tuple[Ints, int]:
    """How many reach and pass each threshold, and how many reach `cut`.

    Picking pixels out of a map costs half as much as sorting them. So unless few reach the lowest threshold,
    it is copied whole, and each marked pixel gets that lowest score, as a filler.
    """
    reader, lowest = replace(maps.reader, dtype=thresholds.dtype), thresholds[-1]
    room = np.empty(maps.pixels + 2 * len(thresholds), thresholds.dtype)
    filled, fillers, reach_cut = 0, 0, 0
    for source, truth in maps.pairs:
        scores = reader.rising(source, truth).ravel()
        counted, marked = counted_pixels(truth), truth.defects.runs.positions()
        sample = scores[::_SAMPLED_EVERY]
        if counted is not None or 2 * np.count_nonzero(sample >= lowest) < len(sample):
            wanted = scores >= lowest
            wanted[marked] = False
            if counted is not None:
                wanted &= counted.ravel()
            scores, marked = scores.compress(wanted), marked[:0]
        reach_cut += int(np.count_nonzero(scores >= cut) - np.count_nonzero(scores[marked] >= cut))
        room[filled : filled + len(scores)] = scores
        room[filled + marked] = lowest
        filled, fillers = filled + len(scores), fillers + len(marked)
    counts = reaching_unsorted(room, filled, thresholds)
    counts[0, -1] -= fillers
    return counts, reach_cut


def _touched(pixel: Sweep, peaks: Positives) -> Sweep:
    """A defect has a flagged pixel from its peak on."""
    steps = len(pixel) - 1 - pixel.thresholds[::-1].searchsorted(peaks.scores)
    return replace(pixel.at(steps), tp=peaks.tp)


def _thinned(pixel: Sweep, aim: Aim | None) -> Sweep:
    spread = np.linspace(0, len(pixel) - 1, LEVELS).round().astype(int)
    kept = [spread, evenly(pixel.tp, LEVELS // 2), evenly(pixel.fp, LEVELS // 2)]
    if aim:
        is_best = best_steps(pixel.tp, pixel.fp, pixel.positives, aim.min_recall, aim.beta)
        kept.append(strictest(is_best)[None])
    return pixel.at(np.unique(np.concatenate(kept)))


def _precision_by_recall(pixel: Sweep) -> tuple[Floats, Floats]:
    steps = evenly(pixel.tp, DRAWN_STEPS)
    tp, fp = pixel.tp[steps], pixel.fp[steps]
    return tp / pixel.positives, tp / (tp + fp)


def _corners(whole: Sweep) -> tuple[Floats, Floats]:
    """The false positive rate and the mean overlap."""
    steps = evenly(whole.tp, DRAWN_STEPS)
    before = np.where(steps > 0, whole.tp[steps - 1], 0)
    fpr = np.column_stack([whole.fp_above[steps], whole.fp[steps]]).ravel() / whole.negatives
    overlap = np.column_stack([before, whole.tp[steps]]).ravel() / whole.positives
    return np.concatenate([[0], fpr, [1]]), np.concatenate([[0], overlap, [1]])
