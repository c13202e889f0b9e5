"""The settings that masks and maps share, and the way from marks to a count table for each unit."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from betastar.core.arrays import Array, Ints
from betastar.counting.images.closeups import Gallery
from betastar.counting.images.counts import CountedImage, ImageCounts, count_image
from betastar.counting.images.false_blobs import FalseBlobs
from betastar.counting.images.image import Job, Truth
from betastar.counting.images.legend import Contents, Legend, legends
from betastar.counting.images.matching import Matching, MatchRule
from betastar.counting.images.values import ValuesMet
from betastar.counting.images.values.truth import TruthValues
from betastar.counting.images.workers import Workers
from betastar.errors import Answer
from betastar.model.arguments import is_path, several
from betastar.model.counts.table import CountTable, CountTables, Key
from betastar.readers.images.colours import Value, ValueSelection, word
from betastar.readers.images.imageset import ImageSet, Pair
from betastar.readers.images.inputs import Predictions, ReadingOptions, read_images

UNITS = "image", "pixel", "defect"

_PACKED_EVERY = 128
"""So many images' counts are packed into arrays at a time, which take far less memory."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ImageOptions(ReadingOptions):
    """How images are read and counted. `api.parameters` explains each."""

    positive: Value | Sequence[Value]
    ignore: Value | Sequence[Value]
    invert: str | Sequence[str] = ()
    instances: bool
    match: MatchRule
    min_iou: float
    alarm_size: float | None
    min_area: float
    by: str | Sequence[str]
    jobs: int | None
    scheduler: str | None
    progress: bool


@dataclass(frozen=True, eq=False)
class ImageCounter:
    """A test set, and the rules by which it is counted."""

    images: ImageSet
    groups: tuple[tuple[Key, Ints], ...]
    """The images of each group. If all are ranked together, the one key is empty."""
    groups_are_named: bool
    clusters: Ints | None
    legends: Sequence[Legend]
    """The truth's, and then each method's."""
    other_readings: Sequence[Answer]
    """What to offer if a folder holds several values: to read them as classes, or as objects."""
    matching: Matching
    workers: Workers
    only_class: float | None = None
    """The truth's value, if classes were asked for and it has just one."""
    look_ahead: int = 200
    """Once a folder's values prove ambiguous, so many images are read, to list them all at once."""

    @classmethod
    def of(
        cls,
        truth: object,
        predictions: Predictions,
        options: ImageOptions,
        as_classes: Sequence[Answer] | None = (),
    ) -> Self:
        """`as_classes` would make the call read values as classes. It is None if the call does."""
        matching = Matching(options.match, options.min_iou, options.min_area, options.alarm_size)
        workers = Workers(options.jobs, options.scheduler, options.progress, in_memory=not is_path(truth))
        images = read_images(truth, predictions, options)
        by = several(options.by)
        shared = Legend(
            cdnet=options.convention == "cdnet",
            values_are="instances" if options.instances else "marks",
            names=images.class_names,
        )
        given = several(options.positive), several(options.ignore), several(options.invert)
        other_readings = []
        if as_classes is not None and not several(options.invert):
            other_readings = [*as_classes, Answer({"instances": True}, "take each value for one object")]
        return cls(
            images=images,
            groups=images.groups(by),
            groups_are_named=bool(by),
            clusters=images.clusters(options.cluster),
            legends=legends(images.methods, *given, shared),
            other_readings=other_readings,
            matching=matching,
            workers=workers,
        )

    @property
    def legend(self) -> Legend:
        return self.legends[0]

    @cached_property
    def values_met(self) -> ValuesMet:
        """It fills as the images are counted."""
        return ValuesMet.of(self.legends, self.other_readings)

    def with_classes(self) -> Self:
        return replace(self, legends=[replace(legend, values_are="classes") for legend in self.legends])

    def with_only_class(self, value: float) -> Self:
        """A single class is a mark like any other, so a method may also answer with yes and no."""
        positive = ValueSelection.of([value])
        as_marks = [
            replace(legend, values_are="marks", positive=legend.positive or positive)
            for legend in self.legends
        ]
        return replace(self, legends=as_marks, only_class=value)

    def survey_truth(self, until: Callable[[TruthValues], bool]) -> TruthValues:
        """The truth's values, read no further than the question needs."""
        met, read = TruthValues(self.legend), partial(_contents, self.legend)
        with self.workers:
            surveyed = self.workers.map(read, self.images, len(self.images), "Reading")
            for pair, contents in zip(self.images, surveyed, strict=True):
                met.add(contents, pair.truth)
                if until(met):
                    break
        return met

    def settled_matching(self, jobs: Iterable[Job]) -> Matching:
        """By cover, a false alarm is by default as large as the median defect, so the truth is read first."""
        if self.matching.rule != "cover" or self.matching.alarm_size is not None:
            return self.matching
        by_image = self.workers.map(partial(_areas, self.legend), jobs, len(self.images), "Measuring")
        areas = np.concatenate(list(by_image))
        return replace(self.matching, alarm_size=float(np.median(areas)) if len(areas) else 1)

    def count(self, jobs: Callable[[], Iterable[Job]], matching: Matching) -> CountTables:
        """Count every image, within the context of `workers`. `jobs` lists them, as often as needed."""
        work = partial(count_image, self.legend, matching)
        counted = self._add_up(self.workers.map(work, jobs(), len(self.images), "Counting"))
        notes = self._check_values(counted)
        counted = counted.without_presumed([len(met.values) > 1 for met in self.values_met.methods])
        labels = counted.true_labels() if self.legend.values_are == "classes" else None
        classes = self._class_names(labels)
        names, defects = self.images.names, counted.targets(matching, labels, bool(classes))
        tables = {
            unit: CountTable(
                self.images.methods,
                cells,
                classes,
                names,
                case_noun="image",
                clusters=self.clusters,
                groups=self.groups if self.groups[0][0] else (),
                groups_are_named=self.groups_are_named,
                average="macro" if labels is not None else "binary",
                source=self.images.source,
            )
            for unit, cells in counted.units(labels).items()
        }
        gallery = Gallery(self.legend, matching, labels, defects, tables, jobs())
        blobs = FalseBlobs(self.legend, matching, labels, tables["defect"], jobs())
        listed = partial(blobs.listed, self.workers)
        return CountTables(tables, replace(defects, closeups=gallery.closeups, false_alarms=listed), notes)

    def _check_values(self, counted: ImageCounts) -> list[str]:
        """Stop if the masks held what the options leave unexplained. Otherwise give the notes."""
        notes = [*self.images.notes, *self.values_met.close()]
        may_be_colour = counted.depth.any() and set(counted.depth.tolist()) <= {0, 3, 4}
        if may_be_colour and self.images.dimensions is None:
            notes.append("Arrays of three axes are read as volumes. If the last is colour, save one channel.")
        return notes

    def _class_names(self, labels: Array | None) -> tuple[str, ...]:
        values = several(self.only_class) if labels is None else labels.tolist()
        return tuple(self.legend.names.get(value) or word(value) for value in values)

    def _add_up(self, results: Iterable[CountedImage]) -> ImageCounts:
        """The counts of all images. On the way, `values_met` learns what their masks hold."""
        packed: list[ImageCounts] = []
        waiting: list[ImageCounts] = []
        patience = self.look_ahead
        for pair, counted in zip(self.images, results, strict=True):
            self.values_met.add(counted.contents, pair)
            waiting.append(counted.counts)
            if len(waiting) == _PACKED_EVERY:
                packed.append(ImageCounts.join(waiting))
                waiting = []
            if self.values_met.is_ambiguous:
                patience -= 1
            if not patience:
                break
        return ImageCounts.join([*packed, *waiting])


def _areas(legend: Legend, job: Job) -> Ints:
    if job.pair.truth is None:
        return np.empty(0, np.int64)
    return (job.truth or Truth.read(job.pair, legend)).defects.areas


def _contents(legend: Legend, pair: Pair) -> Contents:
    return legend.truth(pair.truth).contents if pair.truth else Contents()
