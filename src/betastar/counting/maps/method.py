"""One method's maps once they are swept, which give each image's counts at other thresholds on request.

An average, a promise or a resample chooses among a few hundred of those, since every distinct score would
take as much memory as the maps themselves. Matching defects is slow, so that is done only at some
candidates, which lie closest together around the threshold in use.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from betastar.core.arrays import Array, Ints, end_to_end
from betastar.core.images.runs import Runs
from betastar.core.thresholds.reaching import sort
from betastar.counting.images.counter import ImageCounter
from betastar.counting.images.legend import Legend
from betastar.counting.images.matching import Matching
from betastar.counting.maps.summary import MapSummary, evenly
from betastar.counting.maps.sweeps import Map, MapReader
from betastar.model.counts.choice import ThresholdSteps
from betastar.model.counts.table import Key
from betastar.model.scored import ScoredUnit

CANDIDATES, NEAR = 128, 16
"""A resample chooses among so many thresholds spread evenly, and so many on either side of the one in use."""
SPREAD = 32
MATCHED_AT = np.array([0, 1, 2, 3, 4, 6, 9, 13, 18, 25, 35, 50, 70, 100, 200])
"""How many candidates away from the threshold in use, on either side."""


@dataclass(frozen=True, eq=False)
class MethodMaps:
    """One method's maps of one group. Its steps number the images as the whole test set does."""

    method: str
    group: Key
    rows: Ints
    maps: Sequence[Map]
    summary: MapSummary
    reader: MapReader
    counter: ImageCounter

    @property
    def defect_cases(self) -> Ints:
        """The image of each defect that must be found."""
        matching = self.counter.matching
        return self.rows.repeat([matching.requires(truth.defects).sum() for _, truth in self.maps])

    @property
    def clusters(self) -> Ints:
        return np.arange(len(self.counter.images)) if self.counter.clusters is None else self.counter.clusters

    def scored(self, unit: str) -> ScoredUnit:
        # Where every defect is excused, pixels are all that is left to choose on.
        unit = unit if self.summary.sweeps[unit] else "pixel"

        def steps() -> ThresholdSteps:
            if unit == "image":
                return self.by_image()
            return self.by_pixel() if unit == "pixel" else self.touched(self.by_pixel())

        return ScoredUnit(self.method, self.group, self.summary.sweeps[unit], steps, self.clusters)

    def candidates(self, unit: str, threshold: float | None) -> Array:
        """Falling scores, with the threshold in use among them."""
        sweep = self.scored(unit).sweep
        if not sweep:
            return self.summary.peaks.images[:0]
        in_use = self._place(threshold, sweep.thresholds)
        near = np.arange(in_use - NEAR, in_use + NEAR + 1).clip(0, len(sweep) - 1)
        return sweep.at(np.union1d(evenly(sweep.tp, CANDIDATES), near)).thresholds

    def by_image(self) -> ThresholdSteps:
        peaks = self.summary.peaks
        tp, fp = peaks.is_defective.astype(int), peaks.is_good.astype(int)
        return _steps(self.rows, peaks.images, tp, fp, self._total(self.rows, tp))

    def by_pixel(self, candidates: Array | None = None) -> ThresholdSteps:
        """At every threshold that was kept; or at some candidates, and a few that spread the false pixels."""
        sweep, dtype = self.summary.sweeps["pixel"], self.summary.peaks.images.dtype
        lowest = np.array([-np.inf if dtype.kind == "f" else np.iinfo(dtype).min], dtype)
        kept = sweep.thresholds.astype(dtype)
        if sweep and candidates is not None:
            kept = np.concatenate([kept[evenly(sweep.fp, SPREAD)], kept[-1:], candidates])
        levels = np.union1d(lowest, kept)[::-1]
        marked = [truth.defects.runs.area for _, truth in self.maps]
        return self._counted(partial(_pixels, self.reader, levels), levels, self._total(self.rows, marked))

    def touched(self, pixels: ThresholdSteps) -> ThresholdSteps:
        """Defects with a flagged pixel, against the false ones among `pixels`."""
        cases, peaks = self.defect_cases, self.summary.peaks.defects
        tp, fp = np.pad(np.ones(len(cases), int), (0, len(pixels.fp))), np.pad(pixels.fp, (len(cases), 0))
        scores = np.concatenate([peaks, pixels.score])
        return _steps(np.concatenate([cases, pixels.case]), scores, tp, fp, self._total(cases))

    def matched(self, matching: Matching, candidates: Array, threshold: float | None) -> ThresholdSteps:
        in_use = self._place(threshold, candidates)
        near = np.concatenate([in_use - MATCHED_AT, in_use + MATCHED_AT])
        picked = np.unique(near.clip(0, len(candidates) - 1))[: len(candidates)]
        # The counts at each stand for all candidates up to halfway to the one before.
        halfway = np.append(0, (picked[:-1] + picked[1:]) // 2 + 1)[: len(picked)]
        work = partial(_matches, self.reader, self.counter.legend, matching, candidates[picked])
        return self._counted(work, candidates[halfway], self._total(self.defect_cases))

    def _place(self, threshold: float | None, falling: Array) -> int:
        """That of the lowest score that it flags, or −1."""
        return int(np.count_nonzero(self.reader.rule.reaches(falling, threshold))) - 1

    def _counted(self, work: Callable[[Map], Ints], levels: Array, positives: Ints) -> ThresholdSteps:
        """`work` gives an image's TP and FP at each level."""
        with self.counter.workers as workers:
            running = list(workers.map(work, self.maps, len(self.maps), "Counting at other thresholds"))
        gains: Array = np.diff(np.stack(running, axis=1), prepend=0)
        tp, fp = gains.reshape(2, -1)
        return _steps(self.rows.repeat(len(levels)), np.tile(levels, len(self.rows)), tp, fp, positives)

    def _total(self, cases: Ints, weights: Ints | Sequence[int] | None = None) -> Ints:
        return np.bincount(cases, weights, len(self.counter.images)).astype(np.int64)


def _steps(case: Ints, score: Array, tp: Ints, fp: Ints, positives: Ints) -> ThresholdSteps:
    kept = np.flatnonzero(tp | fp)
    return ThresholdSteps(
        case[kept], np.zeros(len(kept), np.int8), score[kept], tp[kept], fp[kept], positives
    )


def joined(groups: Sequence[ThresholdSteps]) -> ThresholdSteps:
    rows = ((steps.case, steps.class_, steps.score, steps.tp, steps.fp) for steps in groups)
    case, class_, score, tp, fp = map(end_to_end, zip(*rows, strict=True))
    return ThresholdSteps(case, class_, score, tp, fp, np.sum([steps.positives for steps in groups], axis=0))


def _pixels(reader: MapReader, levels: Array, image: Map) -> Ints:
    """Its TP and FP by pixel, at each level."""
    scores, is_counted = reader.rising(*image), image.truth.is_counted()
    marked = scores.take(image.truth.defects.runs.positions())
    counted = scores.flatten() if is_counted is None else scores[is_counted]
    tp, flagged = (pixels.size - sort(pixels).searchsorted(levels) for pixels in (marked, counted))
    return np.array([tp, flagged - tp])


def _matches(reader: MapReader, legend: Legend, matching: Matching, levels: Array, image: Map) -> Ints:
    """Its TP and FP by defect, at each level."""
    scores, truth = reader.rising(*image), image.truth
    is_required, counts = matching.requires(truth.defects), np.zeros((2, len(levels)), np.int64)
    for index in np.flatnonzero(levels <= np.fmax.reduce(scores, axis=None)):
        flagged = truth.cut(Runs.of(scores >= levels[index]))
        if len(flagged):
            compared = matching.compare(truth, legend.regions(flagged))
            is_found = np.bincount(compared.found, minlength=len(is_required)) > 0
            counts[:, index] = np.count_nonzero(is_found & is_required), compared.false_alarms.sum()
    return counts
