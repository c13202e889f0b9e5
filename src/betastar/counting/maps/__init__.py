"""Anomaly maps as a source of thresholds.

1. Making a `MapSource` reads the truths, and `sweeps` each method's maps for a `summary` of its counts
   at every threshold.
2. `counting/thresholds/scorers` sets the thresholds from those.
3. `MapSource.count` cuts each map at its threshold, and `counting/images` counts that as it does a mask.
4. `findings` gathers what the result says of each method.
5. If an average or a resample needs them, `method` counts each image at other thresholds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from statistics import multimode

import numpy as np

from betastar.core.images.runs import Runs, Shape
from betastar.core.thresholds.fingerprint import fingerprint
from betastar.counting.images.counter import ImageCounter
from betastar.counting.images.counts import image_outcomes
from betastar.counting.images.image import Job, Truth
from betastar.counting.images.legend import Legend, Marks
from betastar.counting.images.matching import Matching
from betastar.counting.maps.findings import findings, terms
from betastar.counting.maps.method import MethodMaps, joined
from betastar.counting.maps.summary import summarise
from betastar.counting.maps.sweeps import Map, MapReader
from betastar.model.counts.choice import ThresholdChoice, ThresholdSteps
from betastar.model.counts.outcomes import CellCounts
from betastar.model.counts.table import CountTables
from betastar.model.scored import Findings, Tally
from betastar.model.thresholds import Aim, Threshold
from betastar.readers.images.imageset import Pair
from betastar.readers.images.pixels import ImageSource, read_map


class MapSource:
    """Thresholds are chosen in one `unit`. Whole images may have their own."""

    def __init__(
        self, counter: ImageCounter, reader: MapReader, unit: str, has_image_thresholds: bool, max_fpr: float
    ) -> None:
        self.counter, self.rule, self.has_image_thresholds = counter, reader.rule, has_image_thresholds
        self.pairs, self.methods = list(counter.images), counter.images.methods
        self.terms, self.cases = terms(unit, max_fpr), len(self.pairs)
        # A threshold that is lacking is refused before the work starts.
        for (key, _), method in product(counter.groups, self.methods):
            self.rule.given(method, key, has_positives=False)
        with counter.workers:
            self.truths = _truths(counter, self.pairs, reader.resize)
            self.maps = self._swept(reader, max_fpr)
        self.units = [
            replace(maps.scored(unit), image=maps.scored("image") if has_image_thresholds else None)
            for maps in self.maps
        ]

    def count(self, thresholds: Sequence[Threshold], aim: Aim | None) -> tuple[Tally, Sequence[Findings]]:
        jobs = self._jobs(thresholds)
        with self.counter.workers:
            matching = self.counter.settled_matching(jobs)
            counted = self.counter.count(lambda: jobs, matching)
        steps = _Steps(self.maps, len(self.methods), self.terms.deciding_unit, matching, thresholds)
        tables = {
            unit: replace(table, choice=self._choice(steps, unit, aim), best_f=self.rule.best_f)
            for unit, table in counted.items()
        }
        tables["image"] = replace(tables["image"], outcomes=self._by_image(thresholds))
        tally = CountTables(tables, counted.targets, counted.notes)
        return tally, [findings(maps, tally) for maps in self.maps]

    def fingerprints(self) -> Mapping[str, str]:
        """Of the defects and their images. Other good images do not make those a new set."""
        areas, prints = np.concatenate([truth.defects.areas for truth in self.truths]), {}
        for method in self.methods:
            groups = [maps.summary.peaks for maps in self.maps if maps.method == method]
            scores = [row for peaks in groups for row in (peaks.images[peaks.is_defective], peaks.defects)]
            prints[method] = fingerprint(areas, self.rule.rising(np.concatenate(scores)))
        return prints

    def _swept(self, reader: MapReader, max_fpr: float) -> list[MethodMaps]:
        """Group by group, each with the methods in order."""
        counter = self.counter
        parts = list(product(counter.groups, range(len(self.methods))))
        tasks = [
            [Map(self.pairs[row].predictions[method], self.truths[row]) for row in rows]
            for (_, rows), method in parts
        ]
        work = partial(summarise, reader, counter.matching, max_fpr)
        summaries = counter.workers.map(work, tasks, len(tasks), "Sweeping")
        swept = []
        for ((group, rows), method), maps, summary in zip(parts, tasks, summaries, strict=True):
            typed = replace(reader, dtype=summary.peaks.images.dtype)
            swept.append(MethodMaps(self.methods[method], group, rows, maps, summary, typed, counter))
        return swept

    def _jobs(self, thresholds: Sequence[Threshold]) -> list[Job]:
        """Each image, with what turns each method's map into a mask."""
        readers: list[list[partial[Marks]]] = [[] for _ in self.pairs]
        for maps, at in zip(self.maps, thresholds, strict=True):
            # A map whose highest score is not flagged need not be read again.
            is_flagged = self.rule.reaches(maps.summary.peaks.images, at.threshold)
            for row, is_read in zip(maps.rows, is_flagged, strict=True):
                threshold = at.threshold if is_read else None
                readers[row].append(partial(_flag, maps.reader, threshold, self.truths[row]))
        return list(map(Job, self.pairs, readers, self.truths))

    def _by_image(self, thresholds: Sequence[Threshold]) -> CellCounts:
        """An image is flagged by its highest score, at the threshold of images."""
        is_defective, is_good, is_flagged = np.zeros((3, self.cases, len(self.methods)), bool)
        for maps, at in zip(self.maps, thresholds, strict=True):
            peaks, cells = maps.summary.peaks, (maps.rows, self.methods.index(maps.method))
            is_defective[cells], is_good[cells] = peaks.is_defective, peaks.is_good
            is_flagged[cells] = self.rule.reaches(peaks.images, at.image_threshold)
        return CellCounts.dense(image_outcomes(is_defective, is_good, is_flagged))

    def _choice(self, steps: "_Steps", unit: str, aim: Aim | None) -> ThresholdChoice | None:
        deciding = "touched" if self.terms.deciding_unit == "defect" else self.terms.deciding_unit
        decides = unit == deciding or (unit == "image" and self.has_image_thresholds)
        return self.rule.choice(aim, partial(steps, unit), None if decides else partial(steps, deciding))


@dataclass(frozen=True, eq=False)
class _Steps:
    """By unit and method. Defects with a flagged pixel are the unit "touched"."""

    maps: Sequence[MethodMaps]
    methods: int
    deciding_unit: str
    matching: Matching
    thresholds: Sequence[Threshold]
    kept: dict[tuple[str, int], ThresholdSteps] = field(default_factory=dict)

    def __call__(self, unit: str, method: int) -> ThresholdSteps:
        return joined([self._of_group(unit, at) for at in range(method, len(self.maps), self.methods)])

    def _of_group(self, unit: str, index: int) -> ThresholdSteps:
        if (unit, index) not in self.kept:
            self.kept[unit, index] = self._counted(unit, index)
        return self.kept[unit, index]

    def _counted(self, unit: str, index: int) -> ThresholdSteps:
        maps, threshold = self.maps[index], self.thresholds[index].threshold
        candidates = maps.candidates(self.deciding_unit, threshold)
        if unit == "defect":
            return maps.matched(self.matching, candidates, threshold)
        if unit == "touched":
            return maps.touched(self._of_group("pixel", index))
        return maps.by_pixel(candidates) if unit == "pixel" else maps.by_image()


def _truths(counter: ImageCounter, pairs: Sequence[Pair], resize: bool) -> list[Truth]:
    """An image without a mask has the size of its maps, or if those are scaled, that of most masks."""

    def read(shapes: Mapping[int, Shape]) -> dict[int, Truth]:
        tasks = [(pairs[row], shape) for row, shape in shapes.items()]
        truths = counter.workers.map(partial(_truth, counter.legend), tasks, len(tasks), "Reading")
        return dict(zip(shapes, truths, strict=True))

    truths = read({row: () for row, pair in enumerate(pairs) if pair.truth})
    blank: dict[int, Shape] = {}
    for _, rows in counter.groups:
        masks = [truths[row] for row in rows if row in truths] or list(truths.values())
        usual = max(multimode(truth.shape for truth in masks)) if resize and masks else ()
        blank |= {row: usual for row in rows.tolist() if row not in truths}
    truths |= read(blank)
    for row, pair in enumerate(pairs):
        counter.values_met.truth.add(truths[row].contents, pair.truth)
    counter.values_met.truth.close()
    return [truths[row] for row in range(len(pairs))]


def _truth(legend: Legend, task: tuple[Pair, Shape]) -> Truth:
    pair, shape = task
    if not (shape or pair.truth):
        shape = read_map(pair.predictions[0]).shape
    return Truth.read(pair, legend, shape)


def _flag(reader: MapReader, threshold: float | None, truth: Truth, source: ImageSource) -> Marks:
    if threshold is None:
        return Marks(Runs.none(truth.shape))
    return Marks(Runs.of(reader.rule.flags(reader.scores(source, truth), threshold)))
