"""One image, opened: its truth, decoded and labelled once, and each method's marks."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_
from typing import NamedTuple, Self

import numpy as np

from betastar.core.arrays import Bools
from betastar.core.images.regions import Regions
from betastar.core.images.runs import Runs, Shape
from betastar.counting.images.legend import Contents, Legend, Marks, TrueMarks
from betastar.readers.images.imageset import Pair, Roi
from betastar.readers.images.pixels import ImageSource, check_size
from betastar.spelling import option


@dataclass(frozen=True, eq=False)
class Truth:
    place: str
    defects: Regions
    ignored: Runs
    inside: Runs | None
    """The region of interest, to which the others are already cut."""
    contents: Contents

    @classmethod
    def read(cls, pair: Pair, legend: Legend, shape: Shape = ()) -> Self:
        """An image without a mask gets a blank one, of this `shape`."""
        marked, ignored, contents = legend.truth(pair.truth) if pair.truth else _blank(legend, shape)
        place = (pair.truth or pair.predictions[0]).place
        inside = _inside(pair, place, marked.shape)
        if inside is not None:
            marked, ignored = marked & inside, ignored & inside
        return cls(place, legend.regions(marked), ignored, inside, contents)

    @property
    def shape(self) -> Shape:
        return self.ignored.shape

    @property
    def counted(self) -> int:
        """How many of its pixels count."""
        existing = math.prod(self.shape) if self.inside is None else self.inside.area
        return existing - self.ignored.area

    def is_counted(self) -> Bools | None:
        """For each pixel. None where all of them count."""
        if self.inside is not None:
            return self.inside.dense() & ~self.ignored.dense()
        return ~self.ignored.dense() if len(self.ignored) else None

    def cut(self, marks: Runs) -> Runs:
        """To the region of interest. Ignored pixels stay, since they hold a blob together."""
        return marks if self.inside is None else marks & self.inside


class Job(NamedTuple):
    """An image, and how to turn each method's file into marks."""

    pair: Pair
    readers: Sequence[Callable[[ImageSource], Marks]]
    """For masks, each method's `Legend.prediction`. For maps, `counting/maps` cuts at the threshold."""
    truth: Truth | None = None
    """If it has been read before."""

    def open(self, legend: Legend) -> tuple[Truth, list[Marks]]:
        truth, sources = self.truth, self.pair.predictions
        if truth is None and self.pair.truth:
            truth = Truth.read(self.pair, legend)
        if truth is not None:
            sources = tuple(source._replace(dimensions=len(truth.shape)) for source in sources)
        marks = [read(source) for read, source in zip(self.readers, sources, strict=True)]
        if truth is None:
            truth = Truth.read(self.pair, legend, marks[0].runs.shape)
        for source, flagged in zip(sources, marks, strict=True):
            remedy = ""
            if len(truth.shape) == 3 and len(flagged.runs.shape) == 2:
                remedy = f"If the truth is in one-hot channels, give {option('dimensions', 2)}."
            check_size(source.place, flagged.runs.shape, truth.place, truth.shape, remedy)
        return truth, marks


def _blank(legend: Legend, shape: Shape) -> TrueMarks:
    nothing = Runs.none(shape)
    labels = np.empty(0, np.int64) if legend.values_are == "classes" else None
    return TrueMarks(replace(nothing, values=labels), nothing, Contents())


def _inside(pair: Pair, place: str, shape: Shape) -> Runs | None:
    """The pixels in all of an image's regions of interest. None if those leave nothing out."""
    rois = (*pair.shared_rois, Roi.read(pair.roi)) if pair.roi else pair.shared_rois
    for roi in rois:
        check_size(roi.place, roi.inside.shape, place, shape)
    limits = [roi.inside for roi in rois if roi.inside.area < math.prod(shape)]
    return reduce(and_, limits) if limits else None
