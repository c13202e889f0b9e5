"""Exact sweeps over every pixel of many maps, in two readings that never hold all the pixels.

The first keeps the scores inside the defects. The second tallies the good pixels against those.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Array, Bools, Ints
from betastar.core.sweep import Positives, Sweep, mirror
from betastar.counting.image import Truth
from betastar.counting.legend import Legend
from betastar.counting.workers import Workers
from betastar.errors import InputError
from betastar.readers.images import Picture, read_map
from betastar.readers.imageset import Pair

CHUNK = 1 << 24
"""The most pixels that are sorted together, unless one image has more."""


class Sample(NamedTuple):
    """One map's scores: on the marked pixels in reading order, the highest of each defect, and of all."""

    marked: Array
    peaks: Array
    highest: Array
    """Empty if no pixel counts."""


@dataclass(frozen=True, eq=False)
class Sweeps:
    """One method's sweeps, with higher scores as positive. Only `pixel` exists if all defects are excused."""

    pixel: Sweep
    good_images: Array
    """The highest score on each."""
    image: Sweep | None = None
    defect: Sweep | None = None
    """Defects with a flagged pixel, against good pixels."""
    overlap: Sweep | None = None
    """The summed overlap of the defects, against good pixels."""
    false_pixels_for_all_images: int = 0


def sample(legend: Legend, lower: bool, pair: Pair) -> tuple[Truth, list[Sample]]:
    truth, samples = None, []
    for picture in pair.predictions:
        scores = _scores(picture, lower)
        truth = truth or Truth.read(pair, legend, scores.shape)
        truth.check_size(picture, scores.shape)
        counted = _counted(truth)
        kept = scores if counted is None else scores[counted]
        highest = kept.max(keepdims=True).ravel() if kept.size else kept
        if np.isnan(highest).any():
            place = np.argwhere(np.isnan(scores) & (True if counted is None else counted))[0].tolist()
            raise InputError(
                f"{picture.place}: the score at {tuple(place)} is NaN. Give every pixel a number."
            )
        marked = scores.ravel()[truth.defects.runs.positions()]
        samples.append(Sample(marked, truth.defects.peaks(marked), highest))
    assert truth
    return truth, samples


def sweep(
    workers: Workers,
    maps: Sequence[tuple[Picture, Truth]],
    samples: Sequence[Sample],
    min_area: int,
    lower: bool,
) -> Sweeps | None:
    """From one method's maps, with their samples. None if no pixel is marked."""
    _check_types([picture for picture, _ in maps], samples)
    regions = [truth.defects for _, truth in maps]
    marked = np.concatenate([each.marked for each in samples])
    if not len(marked):
        return None
    required = [each.areas >= min_area for each in regions]
    bad = [each.highest for each, wanted in zip(samples, required, strict=True) if wanted.any()]
    good = [each.highest for each in samples if not len(each.marked)]
    highest = np.concatenate(bad + good or [marked[:0]])
    image = Sweep.of(np.arange(len(highest)) < len(bad), highest) if bad else None

    positives = Positives.of(marked)
    work = partial(_tally, positives.scores, (image.thresholds if image else positives.scores)[-1], lower)
    chunks = list(_chunks(maps))
    tally, false_pixels = np.zeros(2 * len(positives.scores) + 1, np.int64), 0
    for part, flagged in workers.map(work, chunks, len(chunks), "Sweeping"):
        tally += part
        false_pixels += flagged
    pixel = positives.sweep(tally)
    if not image:
        return Sweeps(pixel, highest)

    shares = [
        (wanted / each.areas)[each.labels].repeat(each.runs.lengths)
        for each, wanted in zip(regions, required, strict=True)
    ]
    weights = np.concatenate(shares)
    del shares, positives, tally, part
    overlap = replace(pixel, tp=Positives.of(marked, weights).weights[::-1].cumsum())
    peaks = Positives.of(np.concatenate([each.peaks for each in samples])[np.concatenate(required)])
    steps = len(pixel.thresholds) - 1 - pixel.thresholds[::-1].searchsorted(peaks.scores[::-1])
    defect = Sweep(
        pixel.thresholds[steps],
        peaks.weights[::-1].cumsum(),
        pixel.fp[steps],
        pixel.fp_above[steps],
        pixel.negatives,
    )
    return Sweeps(pixel, highest[len(bad) :], image, defect, overlap, false_pixels)


def _tally(
    levels: Array, cut: np.generic, lower: bool, maps: Sequence[tuple[Picture, Truth]]
) -> tuple[Ints, int]:
    """The good pixels against the `levels`, and how many reach `cut`."""
    parts = []
    for picture, truth in maps:
        scores, good = _scores(picture, lower), _counted(truth)
        if len(truth.defects):
            unmarked = ~truth.defects.runs.dense()
            good = unmarked if good is None else good & unmarked
        parts.append(scores.ravel() if good is None else scores[good])
    negatives = np.concatenate(parts)
    parts.clear()
    # Weights play no part in a tally, so workers are not sent them.
    return Positives(levels, levels[:0]).tally(negatives), int(np.count_nonzero(negatives >= cut))


def _chunks(maps: Sequence[tuple[Picture, Truth]]) -> Iterator[Sequence[tuple[Picture, Truth]]]:
    start, pixels = 0, 0
    for index, (_, truth) in enumerate(maps):
        pixels += (size := math.prod(truth.shape))
        if pixels > CHUNK and index > start:
            yield maps[start:index]
            start, pixels = index, size
    yield maps[start:]


def _scores(picture: Picture, lower: bool) -> Array:
    return mirror(read_map(picture)) if lower else read_map(picture)


def _counted(truth: Truth) -> Bools | None:
    """None where every pixel counts."""
    if truth.inside is None:
        return ~truth.ignored.dense() if len(truth.ignored) else None
    return truth.inside.dense() & ~truth.ignored.dense()


def _check_types(pictures: Sequence[Picture], samples: Sequence[Sample]) -> None:
    places = {each.marked.dtype: picture.place for picture, each in zip(pictures, samples, strict=True)}
    if len(places) > 1 and any(dtype.kind != "f" for dtype in places):
        found = " but ".join(f"{place} holds {dtype}" for dtype, place in list(places.items())[:2])
        raise InputError(f"{found}, so their scales may differ. Save all of a method's maps in one type.")
