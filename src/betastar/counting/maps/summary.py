"""What is kept of one method's sweeps, which are too large to leave the process that made them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Array, Floats, Ints
from betastar.core.threads import Started
from betastar.core.thresholds.choosing import best_of_sweep, strictest
from betastar.core.thresholds.sweep import Positives, Sweep, rising_order
from betastar.counting.images.matching import Matching
from betastar.counting.maps.sweeps import Map, MapReader, Peaks, first_reading, second_reading
from betastar.model.thresholds import Aim

AREAS = "image_auroc", "pixel_auroc", "aupro", "pixel_average_precision"
DRAWN_STEPS = 300
LEVELS = 256


class Curves(NamedTuple):
    """The areas under them, None where undefined; and those that are drawn, as x and y."""

    areas: dict[str, float | None]
    drawn: dict[str, tuple[Array, Array]]


@dataclass(frozen=True, eq=False)
class MapSummary:
    peaks: Peaks
    sweeps: dict[str, Sweep]
    """By unit. That of defects counts those with a flagged pixel, against good pixels. That of pixels is
    thinned to some hundred steps, which include the best."""
    curves: Callable[[], Curves]
    """No threshold rests on them, so they are worked out while the run goes on."""
    false_pixels_for_all_images: int
    """At the strictest threshold that flags every defective image."""


def summarise(reader: MapReader, matching: Matching, max_fpr: float, maps: Sequence[Map]) -> MapSummary:
    peaks, marked = first_reading(reader, matching, maps)
    defective = peaks.images[peaks.is_defective]
    sweeps, pixel, false_pixels = dict.fromkeys(("image", "pixel", "defect"), Sweep.empty()), Sweep.empty(), 0
    if len(marked):
        positives = Positives.of(marked.copy())
        finds_all_images = defective.min() if len(defective) else positives.scores[0]
        pixel, false_pixels = second_reading(reader, maps, positives, finds_all_images)
    if len(defective):
        is_judged = peaks.is_defective | peaks.is_good
        sweeps["image"] = Sweep.of(peaks.is_defective[is_judged], peaks.images[is_judged])
        sweeps["defect"] = _touched(pixel, Positives.of(peaks.defects.copy()))
    overlaps = partial(_overlaps, matching, maps, marked)
    curves = Started(partial(_curves, sweeps["image"], pixel, overlaps, max_fpr), len(marked))
    if pixel:
        sweeps["pixel"] = _thinned(pixel, reader.rule.aim)
    return MapSummary(peaks, sweeps, curves, false_pixels)


def _curves(image: Sweep, pixel: Sweep, overlaps: Callable[[], Floats], max_fpr: float) -> Curves:
    areas, drawn = dict[str, float | None].fromkeys(AREAS), {}
    if image.negatives:
        areas["image_auroc"] = image.auroc()
    if pixel.negatives:
        areas["pixel_auroc"], areas["pixel_average_precision"] = pixel.auroc(), pixel.average_precision()
        drawn["pixel_precision_recall"] = _precision_by_recall(pixel)
    if pixel.negatives and image.positives:
        overlap = replace(pixel, tp=overlaps().take(pixel.tp - 1))
        areas["aupro"], drawn["pro"] = overlap.area(max_fpr) / max_fpr, _overlap_by_fpr(overlap)
    return Curves(areas, drawn)


def evenly(running: Array, count: int) -> Ints:
    """The steps at which a running total has grown by equal shares."""
    return np.unique(running.searchsorted(np.linspace(0, running[-1], count).astype(running.dtype)))


def _overlaps(matching: Matching, maps: Sequence[Map], marked: Array) -> Floats:
    """As the marked pixels are flagged one by one, the sum over the defects of the share that is flagged."""
    by_run, lengths = [], []
    for _, truth in maps:
        defects = truth.defects
        by_run.append(np.where(matching.requires(defects), 1 / defects.areas, 0)[defects.of_run])
        lengths.append(defects.runs.lengths)
    shares = np.concatenate(by_run).repeat(np.concatenate(lengths))
    return np.cumsum(shares.take(rising_order(marked))[::-1], out=shares)


def _touched(pixel: Sweep, peaks: Positives) -> Sweep:
    """A defect has a flagged pixel from its peak on."""
    steps = len(pixel) - 1 - pixel.thresholds[::-1].searchsorted(peaks.scores)
    return replace(pixel.at(steps), tp=peaks.tp)


def _thinned(pixel: Sweep, aim: Aim | None) -> Sweep:
    spread = np.linspace(0, len(pixel) - 1, LEVELS).round().astype(int)
    kept = [spread, evenly(pixel.tp, LEVELS // 2), evenly(pixel.fp, LEVELS // 2)]
    if aim:
        kept.append(strictest(best_of_sweep(pixel, aim.min_recall, aim.beta))[None])
    return pixel.at(np.unique(np.concatenate(kept)))


def _precision_by_recall(pixel: Sweep) -> tuple[Floats, Floats]:
    steps = evenly(pixel.tp, DRAWN_STEPS)
    tp, fp = pixel.tp[steps], pixel.fp[steps]
    return tp / pixel.positives, tp / (tp + fp)


def _overlap_by_fpr(whole: Sweep) -> tuple[Floats, Floats]:
    """The false positive rate and the mean overlap, at some corners of the curve."""
    steps = evenly(whole.tp, DRAWN_STEPS)
    before = np.where(steps > 0, whole.tp[steps - 1], 0)
    fpr = np.column_stack([whole.fp_above[steps], whole.fp[steps]]).ravel() / whole.negatives
    overlap = np.column_stack([before, whole.tp[steps]]).ravel() / whole.positives
    return np.concatenate([[0], fpr, [1]]), np.concatenate([[0], overlap, [1]])
