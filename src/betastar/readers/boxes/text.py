"""A text file for each image, with a line for each object: as YOLO has it, or in pixels."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from betastar.core.arrays import Bools, Floats, Ints, ranges
from betastar.core.grouping import Coder, distinct_values
from betastar.errors import Answer, InputError
from betastar.readers.boxes.boxset import ORDERS, BoxSet, Catalogue, Format, as_xywh
from betastar.readers.boxes.folders import read_text
from betastar.readers.boxes.options import AS_WRITTEN, BoxFormat, BoxOptions, PixelFormat, Task
from betastar.words import counted

CLASS_LIMIT = 100_000
_LARGEST_SHARE = 2
"""A box may reach over the edge of its image, and a keypoint's visibility may be 2. Pixels are far more."""
_POSE = Answer({"yolo": "pose"}, "all longer rows are a box, and then keypoints")
_SEGMENT = Answer({"yolo": "segment"}, "they are the points of an outline")
_SAVE_CONF = "The confidence comes last: Ultralytics writes it with save_conf=True."
_REMEDIES = {
    (False, 3): f"{_SAVE_CONF} Or give the run's predictions.json.",
    (False, 5): "If the last is the id of a track, remove it.",
    (True, 5): "The truth has no confidence. Give the truth first, and then the predictions.",
}
"""By whether a row is the truth's, and by its count of numbers before any confidence."""
_FEW_PIXELS = 0.02
"""As a share of the image."""


class _Layout(NamedTuple):
    box_format: BoxFormat
    is_class_last: bool = False


_LAYOUTS: dict[PixelFormat | None, _Layout] = {
    None: _Layout("cxcywh"),
    "xyxy": _Layout("xyxy"),
    "xywh": _Layout("xywh"),
    "xyxy-class": _Layout("xyxy", is_class_last=True),
    "xywh-class": _Layout("xywh", is_class_last=True),
}


@dataclass(frozen=True, eq=False)
class Rows:
    """Lines of a class and any count of numbers."""

    files: Sequence[Path]
    words: list[str]
    """The distinct classes, as they are written."""
    numbers: Floats
    """Those of all lines, end to end."""
    image: Ints
    line: Ints
    word: Ints
    start: Ints
    width: Ints

    def take(self, kept: Ints | Bools) -> Self:
        columns = "image", "line", "word", "start", "width"
        return replace(self, **{name: getattr(self, name)[kept] for name in columns})

    def of_row(self, row: int) -> Floats:
        return self.numbers[self.start[row] : self.start[row] + self.width[row]]

    def columns(self, count: int, first: int = 0) -> Floats:
        return np.asarray(self.numbers[self.start[:, None] + np.arange(first, first + count)])

    def as_triangles(self, chosen: Bools) -> Self:
        """With the points of some short rows repeated, until each has three."""
        rows = np.flatnonzero(chosen).tolist()
        if not rows:
            return self
        start, width = self.start.copy(), np.where(chosen, 6, self.width)
        start[rows] = len(self.numbers) + 6 * np.arange(len(rows))
        numbers = np.concatenate([self.numbers, *(np.resize(self.of_row(row), 6) for row in rows)])
        return replace(self, numbers=numbers, start=start, width=width)

    def locate(self, row: int) -> str:
        return f"{self.files[self.image[row]]}, line {self.line[row]:,}"

    def refuse(self, faulty: Bools, message: str, *answers: Answer) -> None:
        if faulty.any():
            raise InputError(f"{self.locate(int(faulty.argmax()))}: {message}", *answers)


@dataclass(eq=False)
class TextReader:
    """The truth is read first, since it shows how many keypoints there are, and the units."""

    options: BoxOptions
    task: Task | None
    pose_width: int | None
    """How many numbers a box and its keypoints are."""
    is_truth_in_shares: bool = False

    def read(
        self, folder: Path, files: Mapping[str, Path], names: Sequence[str] | None, *, is_truth: bool
    ) -> BoxSet:
        layout = self.options.pixel_boxes
        format: Format = "text in pixels" if layout else "YOLO"
        rows = self._rows(list(files.values()), ORDERS[format], is_truth)
        count, has_outlines = len(rows.image), False
        if layout:
            boxes, confidence = _pixels(rows, layout, is_truth)
        else:
            rows, confidence = self._shares(_without_repeats(rows) if is_truth else rows, is_truth)
            boxes, is_longer = as_xywh(rows.columns(4), "cxcywh"), rows.width > 4
            if has_outlines := bool(is_longer.any()) and self._are_outlines(rows.take(is_longer), is_truth):
                boxes[is_longer] = _boxes_around(rows.take(is_longer))
        if layout and not all(map(_is_number, rows.words)):
            classes, class_ = Catalogue(rows.words, rows.words, is_complete=False), rows.word
        else:
            classes, class_ = _numbered_classes(rows, names)
        self._refuse_tracks(rows, confidence)
        repeats = count - len(rows.image)
        return BoxSet(
            str(folder),
            format,
            Catalogue(list(files), list(files), is_complete=False),
            classes,
            rows.image,
            class_,
            boxes,
            confidence,
            rows.locate,
            has_outlines=has_outlines,
            outline=lambda row: [rows.of_row(row)] if rows.width[row] > 4 else [],
            box_format=_LAYOUTS[layout].box_format,
            notes=(f"Left out {counted(repeats, 'repeated row')}, as Ultralytics does.",) if repeats else (),
        )

    def _rows(self, files: Sequence[Path], advice: str, is_truth: bool) -> Rows:
        layout, encoding = self.options.pixel_boxes, self.options.encoding
        if _LAYOUTS[layout].is_class_last:
            return _read_rows(files, encoding, advice, class_at=-1)
        try:
            rows = _read_rows(files, encoding, advice, class_at=0)
            if not self.options.as_written:
                _refuse_class_last(rows)
        except InputError as error:
            # One layout serves all text files, so it cannot change once the truth may have been read by it.
            may_change = is_truth or not (layout or self.is_truth_in_shares)
            answers = _class_last_answers(files, encoding, is_truth) if may_change else []
            raise InputError(error.cause, *answers, *error.offered) from None
        return rows

    def _shares(self, rows: Rows, is_truth: bool) -> tuple[Rows, Floats]:
        """YOLO's rows without their confidences, and those."""
        shapes = rows if is_truth else replace(rows, width=rows.width - 1)
        is_tiny = np.zeros(len(rows.image), bool) if is_truth else self._tiny_outlines(shapes)
        is_neither = ((shapes.width < 4) | (shapes.width == 5)) & ~is_tiny
        if is_neither.any():
            remedy = _REMEDIES.get((is_truth, shapes.width[is_neither.argmax()]), ORDERS["YOLO"])
            rows.refuse(is_neither, f"This is neither a box nor an outline. {remedy}")
        is_large = np.abs(rows.numbers) > _LARGEST_SHARE
        confidence = np.ones(len(rows.image))
        if not is_truth:
            last = shapes.start + shapes.width
            is_large[last], confidence = False, rows.numbers[last]
        if is_large.any():
            answers = () if self.is_truth_in_shares else _pixel_answers(rows, is_truth)
            message = f"This seems to be in pixels. {ORDERS['YOLO']}"
            rows.refuse(np.logical_or.reduceat(is_large, rows.start), message, *answers)
        self.is_truth_in_shares |= is_truth
        return shapes.as_triangles(is_tiny), confidence

    def _tiny_outlines(self, shapes: Rows) -> Bools:
        """Ultralytics writes a mask of a few pixels, or a straight line, as two points, one or none."""
        is_tiny = np.zeros(len(shapes.image), bool)
        if self.task == "pose" or not (shapes.width > 5).any():
            return is_tiny
        if self.task == "segment" or not self.options.as_written:
            points = shapes.take(shapes.width == 4).columns(4)
            apart = np.abs(points[:, 2:] - points[:, :2])
            is_tiny[shapes.width == 4] = (apart == 0).any(axis=1) | (apart < _FEW_PIXELS).all(axis=1)
        is_short: Bools = (shapes.width == 0) | (shapes.width == 2)
        if self.task != "segment":
            as_outline = _SEGMENT._replace(effect="such rows are masks with no area, and so false alarms")
            shapes.refuse(is_short, "This outline has fewer than three points.", as_outline)
            cause = "Among outlines, this may be a box, or an outline of two points."
            shapes.refuse(is_tiny, cause, as_outline, AS_WRITTEN._replace(effect="it is a box"))
        return is_tiny | is_short

    def _are_outlines(self, rows: Rows, is_truth: bool) -> bool:
        """Whether rows of more than four numbers are, or else boxes with keypoints."""
        advice = "" if is_truth else f" {_SAVE_CONF}"
        if self.task not in ("segment", "pose"):
            _refuse_keypoints(rows, advice)
        if self.task != "pose":
            rows.refuse(rows.width % 2 == 1, f"This outline has an x without a y.{advice or ' Correct it.'}")
            return True
        if is_truth:
            self.pose_width = int(rows.width[0])
        elif self.pose_width:
            rows.refuse(
                rows.width == self.pose_width - 1, f"This box and its keypoints lack a number.{advice}"
            )
        if not self.options.as_written:
            _refuse_outlines(rows, self.pose_width)
        return False

    def _refuse_tracks(self, rows: Rows, confidence: Floats) -> None:
        options = self.options
        if options.yolo != "detect" and not options.as_written and (confidence == np.floor(confidence)).all():
            is_plain = not (options.yolo or options.pixel_boxes)
            rows.refuse(
                confidence > 1,
                "The confidences are all whole numbers, so they may be the ids of tracks, or other numbers.",
                Answer({"yolo": "detect"}, "they are confidences") if is_plain else AS_WRITTEN,
            )


def _read_rows(files: Sequence[Path], encoding: str, advice: str, *, class_at: int) -> Rows:
    coder, numbers, words, widths, line_counts = Coder[str](), array("d"), array("q"), array("q"), []
    for file in files:
        text = read_text(file, encoding)
        lines = [line.split() for line in text.splitlines()]
        if "#" in text:
            lines = [[] if line and line[0].startswith("#") else line for line in lines]
        line_counts.append(len(lines))
        widths.fromlist(list(map(len, lines)))
        words.frombytes(coder([line.pop(class_at) for line in lines if line]).tobytes())
        try:
            numbers.frombytes(np.fromiter(map(float, chain.from_iterable(lines)), float).tobytes())
        except ValueError:
            number = next(number for number, line in enumerate(lines, 1) if not all(map(_is_number, line)))
            raise InputError(
                f"{file}, line {number:,}: It has a word where a number belongs. {advice}"
            ) from None
    counts, filled = np.array(line_counts, np.int64), np.flatnonzero(widths)
    image, line_number = np.arange(len(files)).repeat(counts), ranges(np.ones_like(counts), counts)
    width = np.asarray(widths)[filled] - 1
    start = width.cumsum() - width
    return Rows(
        files,
        coder.distinct,
        np.asarray(numbers),
        image[filled],
        line_number[filled],
        np.asarray(words),
        start,
        width,
    )


def _is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True


def _pixels(rows: Rows, layout: PixelFormat, is_truth: bool) -> tuple[Floats, Floats]:
    """The boxes and their confidences."""
    width = 4 if is_truth else 5
    rows.refuse(rows.width != width, f"This is not a class and {width} numbers. {ORDERS['text in pixels']}")
    box_format, is_class_last = _LAYOUTS[layout]
    box_at, confidence_at = (0, 4) if is_class_last else (width - 4, 0)
    confidence = np.ones(len(rows.image)) if is_truth else rows.numbers[rows.start + confidence_at]
    return as_xywh(rows.columns(4, first=box_at), box_format), confidence


def _refuse_class_last(rows: Rows) -> None:
    """Some data sets put the class after a box in pixels. Then the classes would be its left edges."""
    if len(rows.words) < 3 or (rows.width != 4).any() or not all(map(_is_number, rows.words)):
        return
    *others, last = map(distinct_values, rows.columns(4).T)
    if (last == np.floor(last)).all() and 3 * len(last) <= min(len(rows.words), *map(len, others)):
        raise InputError(
            f"{rows.locate(0)}: The last number takes far fewer values than the first, so the class seems "
            "to come last, where it is expected first.",
            AS_WRITTEN._replace(effect="the class is the first number"),
        )


def _class_last_answers(files: Sequence[Path], encoding: str, is_truth: bool) -> list[Answer]:
    with suppress(InputError):
        rows = _read_rows(files, encoding, "", class_at=-1)
        if (rows.numbers > _LARGEST_SHARE).any():
            return list(_pixel_answers(rows, is_truth, is_class_last=True))
    return []


def _pixel_answers(rows: Rows, is_truth: bool, *, is_class_last: bool = False) -> Iterator[Answer]:
    """Those under which the rows are boxes."""
    if (rows.width != (4 if is_truth else 5)).any():
        return
    for layout, (box_format, ends_in_class) in _LAYOUTS.items():
        if layout and ends_in_class == is_class_last and _pixels(rows, layout, is_truth)[0][:, 2:].min() >= 0:
            box = "two corners" if box_format == "xyxy" else "the top left corner and a size"
            yield Answer({"pixel_boxes": layout}, f"all text is in pixels: {box}")


def _without_repeats(rows: Rows) -> Rows:
    first: dict[tuple[int, int, bytes], int] = {}
    for row, (image, word) in enumerate(zip(rows.image.tolist(), rows.word.tolist(), strict=True)):
        first.setdefault((image, word, rows.of_row(row).tobytes()), row)
    return rows.take(np.array(list(first.values()), np.int64))


def _numbered_classes(rows: Rows, names: Sequence[str] | None) -> tuple[Catalogue, Ints]:
    numbers = np.array([float(word) if _is_number(word) else -1 for word in rows.words])[rows.word]
    is_class = (numbers == np.floor(numbers)) & (numbers >= 0) & (numbers < CLASS_LIMIT)
    rows.refuse(~is_class, f"Its class is not a whole number from 0 to {CLASS_LIMIT - 1:,}. Correct it.")
    class_ = numbers.astype(np.int64)
    ids = range(len(names) if names else class_.max(initial=-1) + 1)
    rows.refuse(
        class_ >= len(ids),
        f"This class is unknown: the names are those of 0 to {len(ids) - 1}. Correct the line, or the names.",
    )
    return Catalogue(ids, names), class_


def _refuse_keypoints(rows: Rows, advice: str) -> None:
    """Rows of a box and its keypoints are all equally long, and give a visible one as 2."""
    width = int(rows.width[0])
    sizes = [size for size in (2, 3) if (width - 4) % size == 0 and (rows.width == width).all()]
    is_no_outline = np.array([2 in rows.of_row(row) for row in range(len(rows.image))])
    is_no_outline |= bool(sizes) and width % 2 == 1
    rows.refuse(is_no_outline, f"This is no outline, but it may be a box and keypoints.{advice}", _POSE)
    if any(_lie_in_their_boxes(rows.columns(width), size) for size in sizes):
        cause = "These rows may be outlines, or boxes with keypoints in them."
        raise InputError(f"{rows.locate(0)}: {cause}", _POSE, _SEGMENT)


def _refuse_outlines(rows: Rows, pose_width: int | None) -> None:
    """Every box has the truth's keypoints, as two numbers each or as three."""
    numbers, expected = rows.width - 4, (pose_width or rows.width[0]) - 4
    fits = (numbers == expected) | (2 * numbers == 3 * expected) | (3 * numbers == 2 * expected)
    rows.refuse(
        ~fits | (numbers != numbers[0]),
        "Every box has as many keypoints as the others and the truth's. This row has not, so it may be an "
        "outline. To rank both kinds in one run, give one of them as predictions.json or COCO JSON.",
        AS_WRITTEN._replace(effect="the first four numbers are the box"),
    )


def _lie_in_their_boxes(numbers: Floats, size: int) -> bool:
    """Whether the visible keypoints do: all of them, or most if every box lies within its image."""
    centre, half = numbers[:, None, :2], numbers[:, None, 2:4] / 2 + 0.001
    points = numbers[:, 4:].reshape(len(numbers), -1, size)
    is_visible = points[..., 2] > 0.5 if size == 3 else (points > 0).any(axis=2)
    is_inside = (np.abs(points[..., :2] - centre) <= half)[is_visible].all(axis=1)
    are_in_image = (np.abs(centre - 0.5) + half <= 0.51).all()
    return bool(is_visible.any() and (is_inside.mean() > 0.5 if are_in_image else is_inside.all()))


def _boxes_around(rows: Rows) -> Floats:
    points = rows.numbers[ranges(rows.start, rows.width)].reshape(-1, 2)
    first = (rows.width.cumsum() - rows.width) // 2
    corners = np.minimum.reduceat(points, first), np.maximum.reduceat(points, first)
    return as_xywh(np.hstack(corners), "xyxy")
