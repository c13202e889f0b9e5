"""The counts of one image, and from those of all images to the outcomes in each unit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from betastar.core.arrays import Array, Bools, Ints
from betastar.core.images.runs import Runs
from betastar.counting.images.image import Job
from betastar.counting.images.legend import Contents, Legend
from betastar.counting.images.matching import Matching
from betastar.errors import InputError
from betastar.model.counts.confusion import Counts
from betastar.model.counts.outcomes import CellCounts
from betastar.model.counts.targets import IMAGE_AXES, VOLUME_AXES, Targets
from betastar.readers.images.imageset import Pair
from betastar.spelling import command

MAX_CLASSES = 65_536
"""In one image."""
MOST_DENSE = 2_000_000
"""Up to so many images × classes × methods, every class is listed for every image, which TN needs."""


@dataclass(frozen=True, eq=False)
class ImageCounts:
    """Those of one image, or of several end to end. A cell is one class on one image.

    An image has a cell for each class that its truth or a method shows. Without classes it has one, for 0.
    """

    # By image.
    pixels: Ints
    depth: Ints
    """The length of its third axis, or 0."""
    cell_count: Ints
    defect_count: Ints
    """Of those that must be found. The others are `excused`."""
    excused: Ints
    presumed: Bools
    """For each method, as `Marks` has it."""

    # By cell. The last three have a column for each method.
    labels: Array
    """The value of its class."""
    marked: Ints
    hit_pixels: Ints
    false_pixels: Ints
    false_alarms: Ints

    # By defect that must be found.
    areas: Ints
    boxes: Ints
    cell: Ints
    """Counted from the first of its image."""
    found: Bools
    """For each method."""

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])})

    def without_presumed(self, has_several_values: Sequence[bool]) -> Self:
        """In a folder of several values, an image with none of the positives flags nothing."""
        kept = ~(self.presumed & has_several_values)
        by_cell = kept.repeat(self.cell_count, axis=0)
        return replace(
            self,
            hit_pixels=np.where(by_cell, self.hit_pixels, 0),
            false_pixels=np.where(by_cell, self.false_pixels, 0),
            false_alarms=np.where(by_cell, self.false_alarms, 0),
            found=self.found & kept.repeat(self.defect_count, axis=0),
        )

    def true_labels(self) -> Array:
        labels = np.unique(self.labels[self.marked > 0])
        if not len(labels):
            raise InputError("The truth holds nothing but background, so there is no class to rank by.")
        return labels

    def targets(self, matching: Matching, labels: Array | None, has_classes: bool) -> Targets:
        excused, values = int(self.excused.sum()), self.labels[self._defect_cells()]
        classes = np.zeros(len(values), np.intp) if labels is None else labels.searchsorted(values)
        return Targets(
            np.arange(len(self.pixels)).repeat(self.defect_count),
            self.areas,
            self.boxes,
            self.found,
            matching.in_words(excused),
            vars(matching),
            axes=VOLUME_AXES if self.depth.any() else IMAGE_AXES,
            excused=excused,
            class_=classes if has_classes else None,
        )

    def units(self, labels: Array | None) -> dict[str, CellCounts]:
        """TP, FP, FN and TN in each unit, for these classes. Any other that a method shows is background."""
        labels = self.labels[:1] if labels is None else labels
        images, methods = self.presumed.shape
        kept = np.flatnonzero(np.isin(self.labels, labels))
        image = np.arange(images).repeat(self.cell_count)[kept]
        keys = image * len(labels) + labels.searchsorted(self.labels[kept])
        is_dense = len(labels) == 1 or images * len(labels) * methods <= MOST_DENSE
        case, class_ = np.divmod(np.arange(images * len(labels)) if is_dense else keys, len(labels))

        def listed(by_cell: Ints) -> Ints:
            rows = np.zeros((len(case), by_cell.shape[1]), np.int64)
            rows[keys if is_dense else slice(None)] = by_cell[kept]
            return rows

        defect_cells, found_by_cell = self._defect_cells(), np.zeros_like(self.false_alarms)
        np.add.at(found_by_cell, defect_cells, self.found)
        required = listed(np.bincount(defect_cells, minlength=len(self.labels))[:, None])
        pixels, marked = self.pixels[case, None], listed(self.marked[:, None])
        found, hit, false = listed(found_by_cell), listed(self.hit_pixels), listed(self.false_pixels)
        by_unit = {
            "image": image_outcomes(required > 0, (marked == 0) & (pixels > 0), hit + false > 0),
            "pixel": Counts(hit, false, marked - hit, pixels - marked - false),
            "defect": Counts(found, listed(self.false_alarms), required - found),
        }
        if not is_dense:
            by_unit = {unit: replace(counts, tn=None) for unit, counts in by_unit.items()}
        return {
            unit: CellCounts(case, class_, counts, images, len(labels)) for unit, counts in by_unit.items()
        }

    def _defect_cells(self) -> Ints:
        first_cells: Ints = self.cell_count.cumsum() - self.cell_count
        return first_cells.repeat(self.defect_count) + self.cell


def image_outcomes(is_defective: Bools, is_good: Bools, is_flagged: Bools) -> Counts:
    """An image with nothing but excused defects is neither defective nor good."""
    outcomes = (
        is_defective & is_flagged,
        is_good & is_flagged,
        is_defective & ~is_flagged,
        is_good & ~is_flagged,
    )
    return Counts(*np.array(outcomes, np.int8))


class CountedImage(NamedTuple):
    counts: ImageCounts
    contents: list[Contents]
    """What its masks hold: the truth's, and then each method's."""


def count_image(legend: Legend, matching: Matching, job: Job) -> CountedImage:
    truth, marks = job.open(legend)
    defects, flagged = truth.defects, [truth.cut(prediction.runs) for prediction in marks]
    labels = _labels(job.pair, [defects.runs, *flagged]) if legend.values_are == "classes" else np.zeros(1)

    def cells_of(values: Array | None, count: int) -> Ints:
        return np.zeros(count, np.intp) if values is None else labels.searchsorted(values)

    found = np.zeros((len(defects), len(marks)), dtype=bool)
    hit_pixels, false_pixels, false_alarms = np.zeros((3, len(labels), len(marks)), dtype=np.int64)
    for method, runs in enumerate(flagged):
        if not len(runs):
            continue
        blobs = legend.regions(runs)
        compared, cells = matching.compare(truth, blobs), cells_of(blobs.values, len(blobs))
        found[compared.found, method] = True
        hit_pixels[:, method] = np.bincount(cells, compared.hit_pixels, len(labels))
        false_pixels[:, method] = np.bincount(cells, compared.false_pixels, len(labels))
        false_alarms[:, method] = np.bincount(cells, compared.false_alarms, len(labels))
    defect_cells = cells_of(defects.values, len(defects))
    required = np.flatnonzero(matching.requires(defects))
    counts = ImageCounts(
        pixels=np.array([truth.counted]),
        depth=np.array([sum(truth.shape[2:])]),
        cell_count=np.array([len(labels)]),
        defect_count=np.array([len(required)]),
        excused=np.array([len(defects) - len(required)]),
        presumed=np.array([[prediction.presumed for prediction in marks]]),
        labels=labels,
        marked=np.bincount(defect_cells, defects.areas, len(labels)).astype(np.int64),
        hit_pixels=hit_pixels,
        false_pixels=false_pixels,
        false_alarms=false_alarms,
        areas=defects.areas[required],
        boxes=defects.boxes()[required],
        cell=defect_cells[required],
        found=found[required],
    )
    return CountedImage(counts, [truth.contents, *(prediction.contents for prediction in marks)])


def _labels(pair: Pair, masks: Sequence[Runs]) -> Array:
    """The values that the truth or a method shows."""
    held = [np.unique([] if runs.values is None else runs.values).astype(float) for runs in masks]
    for source, labels in zip((pair.truth, *pair.predictions), held, strict=True):
        if source and (len(labels) > MAX_CLASSES or (labels % 1).any()):
            raise InputError(
                f"{source.place}: classes are whole numbers or colours, and at most {MAX_CLASSES:,}. "
                f"Save a label for each pixel, or, if these are scores, use {command('maps')}."
            )
    return np.unique(np.concatenate(held))
