"""Objections to boxes that can be read, but seem to be meant otherwise. None changes how they are read."""

from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from betastar.core.arrays import Bools, Floats, Ints
from betastar.core.matching.boxes import overlaps
from betastar.errors import Answer
from betastar.readers.boxes.boxset import NUMBER_LIMIT, ORDERS, BoxSet, as_xywh
from betastar.readers.boxes.options import AS_WRITTEN
from betastar.readers.submissions import OrganiserError
from betastar.words import counted

ByName = Callable[[], Ints | None]
"""Gives the image of each box, if the ids can also be read as names."""

BY_NAME = Answer({"image_id": "name"}, "image_id is the name of the image's file")
_BY_ID = Answer({"image_id": "id"}, "it is the truth's id")
SAMPLE = 1000
"""So many of the most confident boxes are enough to tell."""
_CLOSE = 0.7
"""An IoU that is seldom reached by chance."""


def refuse_misreading(truth: BoxSet, found: BoxSet, scale: Floats | None, by_name: ByName | None) -> None:
    """Stop where another reading of the same numbers fits far more objects than this one does.

    `scale` takes each box to the truth's units.
    No message names a box that fits, since that would give the truth away.
    """
    rows = np.flatnonzero(found.image < len(truth.images.ids))
    if not (len(rows) and len(truth)):
        return
    confidence, rank = found.confidence[rows], max(len(rows) - SAMPLE, 0)
    rows = rows[confidence >= np.partition(confidence, rank)[rank]][:SAMPLE]
    boxes, image = found.boxes[rows] if found.masks is None else found.masks[rows].boxes(), found.image[rows]
    factors = 1.0 if scale is None else scale[rows]
    box, near = _fits(truth, boxes * factors, image)
    _refuse_classes(truth, found, found.class_[rows[box]], truth.class_[near])
    possible = min(len(rows), int(np.isin(truth.image, image).sum()) or len(rows))

    def refuse_if_better(meant: Floats, on_image: Ints, cause: str, *answers: Answer) -> None:
        fitting = len(_fits(truth, meant * factors, on_image)[0])
        if _is_far_more(fitting, len(near)) and fitting >= possible / 10:
            fits = f"fit {counted(len(near), 'object')} as they are, and {fitting:,}"
            raise OrganiserError(f"{found.place}: The most confident boxes {fits} if {cause}", *answers)

    if by_name and _is_far_more(len(rows), len(near)) and (named := by_name()) is not None:
        refuse_if_better(boxes, named[rows], "their ids are names.", BY_NAME, _BY_ID)
    if _is_far_more(possible, len(near)):
        for cause, meant in _other_layouts(found, boxes, found.confidence[rows]):
            refuse_if_better(meant, image, f"{cause}. {ORDERS[found.format]}", AS_WRITTEN)
    if 3 * len(near) < possible and found.format != "YOLO":
        _refuse_units(truth, found, boxes, image)
    refuse_corners(found)


def refuse_corners(boxes: BoxSet) -> None:
    """Corners that are read as a width and a height reach out of the image."""
    start, size = boxes.boxes[:, :2], boxes.boxes[:, 2:]
    is_possible = boxes.format != "YOLO" and boxes.box_format == "xywh" and len(boxes)
    if is_possible and (start[:SAMPLE] <= size[:SAMPLE]).all() and (start <= size).all():
        room = boxes.image_sizes()[boxes.image]
        outside = (start + size > 1.1 * room).any(axis=1)
        if (size <= room + 1).all() and outside.mean() > 0.1:
            cause = "This box reaches out of its image, and all would fit as two corners."
            boxes.refuse(outside, f"{cause} {ORDERS[boxes.format]}", AS_WRITTEN)


def _is_far_more(count: int, than: int) -> bool:
    return count > 3 * than + 1


def _fits(truth: BoxSet, boxes: Floats, image: Ints) -> tuple[Ints, Ints]:
    """The objects that some box of any class fits closely, each after the first such box."""
    first, proper = np.full(len(truth), len(boxes)), np.hstack([boxes[:, :2], boxes[:, 2:].clip(0)])
    for box, near, _ in overlaps(proper, image, truth.boxes, truth.image, _CLOSE):
        np.minimum.at(first, near, box)
    near = np.flatnonzero(first < len(boxes))
    return first[near], near


def _other_layouts(found: BoxSet, boxes: Floats, confidence: Floats) -> Iterator[tuple[str, Floats]]:
    """What else the numbers may mean, in words and as boxes."""
    yield "y comes before x", boxes[:, [1, 0, 3, 2]]
    if found.masks is not None:
        return
    start, size = boxes[:, :2], boxes[:, 2:]
    numbers = {
        "xywh": boxes,
        "xyxy": np.hstack([start, start + size]),
        "cxcywh": np.hstack([start + size / 2, size]),
    }[found.box_format]
    yield "the numbers are two corners", as_xywh(numbers, "xyxy")
    yield "the numbers are a corner and a size", numbers
    yield "the numbers are a centre and a size", as_xywh(numbers, "cxcywh")
    yield "the numbers are two corners with y first", as_xywh(numbers[:, [1, 0, 3, 2]], "xyxy")
    confidence = confidence.astype(float).clip(-NUMBER_LIMIT, NUMBER_LIMIT)  # As any number of a box is.
    if found.format == "YOLO":
        yield "the confidence comes before the box", as_xywh(np.c_[numbers[:, 1:], confidence], "cxcywh")
    if found.format == "text in pixels":
        yield "the confidence comes last", as_xywh(np.c_[confidence, numbers[:, :3]], found.box_format)
        yield "the confidence comes first", as_xywh(np.c_[numbers[:, 1:], confidence], found.box_format)


def _refuse_units(truth: BoxSet, found: BoxSet, boxes: Floats, image: Ints) -> None:
    """`boxes` are some that should be in pixels."""
    sizes, true_boxes = truth.image_sizes(), truth.boxes
    if truth.in_shares:
        true_boxes = true_boxes * np.tile(np.nan_to_num(sizes[truth.image]), 2)
    for side, in_shares, in_pixels in ((found, boxes, true_boxes), (truth, true_boxes, boxes)):
        if in_shares.max() <= 1 and in_pixels.max() > 10 and not side.in_shares:
            cause = "Its boxes seem to be in shares of the image, and the others in pixels."
            raise OrganiserError(f"{side.place}: {cause} Give both in pixels.", AS_WRITTEN)
    if (
        _are_outside(boxes, sizes[image]).mean() > 0.5
        and not _are_outside(true_boxes, sizes[truth.image]).any()
    ):
        raise OrganiserError(
            f"{found.place}: Most of its boxes lie outside their images. {ORDERS[found.format]} "
            "They must be pixels of the image at the size that the truth gives.",
            AS_WRITTEN,
        )


def _are_outside(boxes: Floats, sizes: Floats) -> Bools:
    return np.asarray((boxes[:, :2] + boxes[:, 2:] / 2 > sizes).any(axis=1))


def _refuse_classes(truth: BoxSet, found: BoxSet, said: Ints, fitted: Ints) -> None:
    """Classes that are numbered otherwise show as boxes in the right place, and steadily of another class."""
    pairs = Counter(zip(said.tolist(), fitted.tolist(), strict=True))
    right = int((said == fitted).sum())
    meant: dict[int, int] = {}
    for (given, true), _ in pairs.most_common():
        if given not in meant and true not in meant.values():
            meant[given] = true
    moved = {given: true for given, true in meant.items() if given != true and pairs[given, true] > 1}
    # A weak method may confuse one class with another. It does not flag a class that has no object at all.
    is_steady = len(moved) > 1 or not all(given in truth.class_ for given in moved)
    if is_steady and _is_far_more(sum(pairs[pair] - 1 for pair in moved.items()), right):
        raise OrganiserError(
            f"{found.place}: Of {len(said):,} boxes that fit an object, {right:,} have its class, so the "
            "classes seem to be numbered otherwise than in the truth. Number them alike.",
            AS_WRITTEN,
        )
