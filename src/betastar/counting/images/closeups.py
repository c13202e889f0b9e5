"""The gallery: the worst misses and false alarms are chosen from the counts, and drawn on request."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice, product, zip_longest
from typing import Literal, NamedTuple, Self, TypeVar

import numpy as np

from betastar.core.arrays import Array, Bools, Ints
from betastar.core.grouping import group_by
from betastar.core.images.regions import Regions
from betastar.core.images.runs import Runs
from betastar.counting.images.image import Job, Truth
from betastar.counting.images.legend import Legend
from betastar.counting.images.matching import Matching
from betastar.model.counts.closeups import Closeup, MethodView, PixelOutcome, Window
from betastar.model.counts.table import CountTable
from betastar.model.counts.targets import Targets
from betastar.progress import tracked
from betastar.readers.images.pixels import read_photograph

SIDE = 320
"""A closeup is at most this many pixels across."""
LEAST_HEIGHT = 30
MISSED_BY_MOST, OF_EACH_METHOD = 12, 4
USUAL_ROOM, MOST_ROOM = 36, 60
"""For each of the two kinds. Many groups or classes get the larger."""
Item = TypeVar("Item")


class Error(NamedTuple):
    is_miss: bool
    case: int
    class_: int
    row: int
    """The target that was missed, or else the method that flagged in error."""


class Gallery:
    """The errors to show, and only the images that hold them. Those are read when a report asks."""

    def __init__(
        self,
        legend: Legend,
        matching: Matching,
        labels: Array | None,
        targets: Targets,
        tables: Mapping[str, CountTable],
        jobs: Iterable[Job],
    ) -> None:
        """`labels` has the value of each class in the masks, if they are read by class."""
        self.legend, self.matching, self.labels = legend, matching, labels
        self.targets, self.class_names = targets, tables["defect"].classes
        self.errors = _worst_errors(self.targets, tables["defect"], tables["pixel"])
        wanted = {error.case for error in self.errors}
        self.jobs = {case: job for case, job in enumerate(jobs) if case in wanted}

    def closeups(self) -> list[Closeup]:
        made: dict[Error, Closeup] = {}
        for case, errors in tracked(group_by(self.errors, lambda error: error.case).items(), "Drawing"):
            whole = _Image.read(case, self.jobs[case], self.legend, self.matching)
            shown: set[tuple[int, int]] = set()
            for error in errors:
                image = whole if self.labels is None else whole.of_class(self.labels[error.class_])
                if self.class_names:
                    image = replace(image, class_name=self.class_names[error.class_])
                if error.is_miss:
                    made[error] = image.miss(self.targets.box[error.row], ~self.targets.found[error.row])
                elif (error.class_, error.row) not in shown:
                    made[error] = image.false_alarm(error.row) or image.spill(error.row)
                    shown.update((error.class_, method) for method in made[error].views)
        return [made[error] for error in self.errors if error in made]


def _worst_errors(targets: Targets, defects: CountTable, pixels: CountTable) -> list[Error]:
    """Misses and false marks in turn, the worst first. Every group, class and method gets its share."""
    groups = [cases for _, cases in defects.groups] or [np.arange(len(defects))]
    parts = list(islice(product(range(len(defects.classes) or 1), groups), MOST_ROOM))
    target_class = np.zeros(len(targets), np.intp) if targets.class_ is None else targets.class_
    misses, false_marks = [], []
    for class_, cases in parts:
        rows = _worst_misses(targets, np.flatnonzero(np.isin(targets.case, cases) & (target_class == class_)))
        misses.append([Error(True, int(targets.case[row]), class_, row) for row in rows])
        alarms, false_pixels = (table.outcomes.of_class(class_).by_case().fp for table in (defects, pixels))
        worst = _worst_marks(alarms[cases], false_pixels[cases])
        false_marks.append([Error(False, int(cases[image]), class_, method) for image, method in worst])
    room = max(USUAL_ROOM, min(6 * len(parts), MOST_ROOM), MISSED_BY_MOST + len(defects.methods))
    return list(_in_turn(islice(_in_turn(errors), room) for errors in (misses, false_marks)))


def _worst_misses(targets: Targets, rows: Ints) -> list[int]:
    """Those that the most methods missed, and then each method's largest."""
    largest = rows[np.argsort(-targets.area[rows], kind="stable")]
    is_missed = ~targets.found[largest]
    missed_by = is_missed.sum(axis=1)
    by_most = largest[np.argsort(-missed_by, kind="stable")[: np.count_nonzero(missed_by)]]
    by_method = [_one_an_image(targets, largest[missed], OF_EACH_METHOD) for missed in is_missed.T]
    return list(dict.fromkeys([*_one_an_image(targets, by_most, MISSED_BY_MOST), *_in_turn(by_method)]))


def _worst_marks(false_alarms: Ints, false_pixels: Ints) -> Iterator[tuple[int, int]]:
    """An image and a method, from counts that are (images, methods). Mere spill-over comes last."""
    by_method = []
    for method, (alarms, pixels) in enumerate(zip(false_alarms.T, false_pixels.T, strict=True)):
        worst = np.lexsort((-pixels, alarms == 0))[:OF_EACH_METHOD]
        by_method.append([(image, method) for image in worst if pixels[image]])
    return _in_turn(by_method)


def _one_an_image(targets: Targets, rows: Ints, most: int) -> list[int]:
    """The first so many of these rows, passing over those in an image already seen while others are left."""
    is_repeat = np.ones(len(rows), dtype=bool)
    is_repeat[np.unique(targets.case[rows], return_index=True)[1]] = False
    return [int(row) for row in rows[is_repeat.argsort(kind="stable")[:most]]]


def _in_turn(lists: Iterable[Iterable[Item]]) -> Iterator[Item]:
    return (item for turn in zip_longest(*lists) for item in turn if item is not None)


@dataclass(frozen=True, eq=False)
class _Image:
    """One that is open, with what each method flags on it."""

    case: int
    truth: Truth
    flagged: list[Runs]
    photograph: Array | None
    legend: Legend
    matching: Matching
    class_name: str | None = None

    @classmethod
    def read(cls, case: int, job: Job, legend: Legend, matching: Matching) -> Self:
        truth, marks = job.open(legend)
        photograph = read_photograph(job.pair.photograph, truth.shape) if job.pair.photograph else None
        return cls(case, truth, [truth.cut(flagged.runs) for flagged in marks], photograph, legend, matching)

    def of_class(self, label: float) -> Self:
        truth = replace(self.truth, defects=Regions.of(self.truth.defects.runs.of_value(label)))
        return replace(self, truth=truth, flagged=[runs.of_value(label) for runs in self.flagged])

    def miss(self, box: Ints, is_missed: Bools) -> Closeup:
        defects = self.truth.defects
        region = defects.pixels_of(int((defects.boxes() == box).all(axis=(1, 2)).argmax()))
        return self._closeup("miss", region, region.area, np.flatnonzero(is_missed).tolist())

    def false_alarm(self, method: int) -> Closeup | None:
        """Of the method's blobs that count as false alarms, that with the most pixels in error."""
        blobs, false_pixels = self._false_alarms(method)
        if not false_pixels.any():
            return None
        region, area = blobs.pixels_of(int(false_pixels.argmax())), int(false_pixels.max())
        alike = [method]
        for other, runs in enumerate(self.flagged):
            if 2 * self._false_area(runs & region) > area:
                others, wrong = self._false_alarms(other)
                if 2 * self._false_area(others.pixels_of(np.flatnonzero(wrong)) & region) > area:
                    alike.append(other)
        return self._closeup("alarm", region, area, alike)

    def spill(self, method: int) -> Closeup:
        """The largest patch in error of a method whose blobs here all count as matched."""
        allowed = self.truth.defects.runs.dense() | self.truth.ignored.dense()
        patches = Regions.of(Runs.of(self.flagged[method].dense() & ~allowed))
        region = patches.pixels_of(int(patches.areas.argmax()))
        alike = [
            other
            for other, runs in enumerate(self.flagged)
            if 2 * (runs & region).area > region.area and not self._false_alarms(other)[1].any()
        ]
        return self._closeup("spill", region, region.area, [method, *alike])

    def _false_alarms(self, method: int) -> tuple[Regions, Array]:
        """The method's blobs, and the pixels in error of each that is a false alarm."""
        blobs = self.legend.regions(self.flagged[method])
        compared = self.matching.compare(self.truth, blobs)
        return blobs, np.where(compared.false_alarms, compared.false_pixels, 0)

    def _false_area(self, runs: Runs) -> int:
        return runs.area - (runs & self.truth.defects.runs).area - (runs & self.truth.ignored).area

    def _closeup(
        self, kind: Literal["miss", "alarm", "spill"], region: Runs, area: int, methods: list[int]
    ) -> Closeup:
        *_, height, width = region.shape
        image, depth = Window(0, 0, width, height), _fullest_slice(region)
        (box,) = Regions(region, np.zeros(len(region), dtype=np.int64), np.array([region.area])).boxes()
        window = _around(box, image)
        marked = window.of(_slice(self.truth.defects.runs, depth))
        ignored = window.of(_slice(self.truth.ignored, depth))
        views = {}
        for method in dict.fromkeys(methods):
            flagged = window.of(_slice(self.flagged[method], depth)) & ~ignored
            outcomes = 2 * marked.astype(np.uint8) + flagged  # As `PixelOutcome` numbers them.
            views[method] = MethodView(shrunk(outcomes), (self.flagged[method] & region).area / region.area)
        photograph = None
        if self.photograph is not None:
            photograph = _thumbnail(window.of(self.photograph.reshape(-1, height, width, 3)[depth]))
        return Closeup(kind, self.case, area, box, depth, image, window, views, photograph, self.class_name)


def _fullest_slice(runs: Runs) -> int:
    return int(np.bincount(runs.start // (runs.shape[-2] * runs.shape[-1]), runs.lengths).argmax())


def _slice(runs: Runs, depth: int) -> Bools:
    size = runs.shape[-2] * runs.shape[-1]
    within = runs.start // size == depth
    return Runs(runs.shape[-2:], runs.start[within] % size, runs.stop[within] - depth * size).dense()


def _around(box: Ints, image: Window) -> Window:
    """Four by three, with a margin, and moved into the image where it can be."""
    rows, columns = (box[1] - box[0] + 1)[1:].tolist()
    height = max(LEAST_HEIGHT, round(1.5 * max(rows, 0.75 * columns)))
    size = np.minimum([height, round(height / 0.75)], [image.height, image.width])
    top, left = ((box.sum(axis=0)[1:] + 1 - size) // 2).clip(0, [image.height, image.width] - size).tolist()
    return Window(left, top, int(size[1]), int(size[0]))


def shrunk(outcomes: Array) -> Array:
    """Each block of pixels becomes one of its own marked ones, drawn at random.

    So a hairline stays in view, and the shares that are hit, missed and flagged in error stay as they are.
    """
    step = math.ceil(max(outcomes.shape) / SIDE)
    if step == 1:
        return outcomes
    blocks = np.pad(outcomes, [(0, -length % step) for length in outcomes.shape])
    blocks = blocks.reshape(len(blocks) // step, step, -1, step)
    marked = [outcome for outcome in PixelOutcome if outcome != PixelOutcome.NOTHING]
    running = np.cumsum([np.count_nonzero(blocks == outcome, axis=(1, 3)) for outcome in marked], axis=0)
    drawn = np.random.default_rng(0).random(running.shape[1:]) * running[-1]
    chosen: Array = np.where(running[-1] > 0, 1 + (running <= drawn).sum(axis=0), 0).astype(np.uint8)
    return chosen


def _thumbnail(photograph: Array) -> Array:
    from PIL import Image

    small = Image.fromarray(np.ascontiguousarray(photograph))
    small.thumbnail((SIDE, SIDE))
    return np.asarray(small)
