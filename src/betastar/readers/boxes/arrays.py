"""Objects in memory, laid out as torchvision and torchmetrics have them: a dict of arrays for each image."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from pycocotools import mask as coco_mask

from betastar.core.arrays import Array
from betastar.core.grouping import coded
from betastar.errors import InputError
from betastar.readers.boxes.boxset import UNLABELLED, BoxSet, Catalogue, as_xywh
from betastar.readers.boxes.options import BoxOptions
from betastar.readers.boxes.outlines import RunLengths


class _Columns(NamedTuple):
    """With a value for each object."""

    boxes: Array
    labels: Array
    scores: Array
    crowd: Array
    difficult: Array


def read_images(images: Iterable[Any], place: str, options: BoxOptions, *, is_truth: bool) -> BoxSet:
    """From a list of images, or from a dict of them by name."""
    entries = list(images.values() if isinstance(images, Mapping) else images)
    ids = [str(name) for name in (images if isinstance(images, Mapping) else range(len(entries)))]
    on_images = [
        _on_image(entry, f"{place}, image {name}", options.shape == "mask", is_truth)
        for name, entry in zip(ids, entries, strict=True)
    ]
    image = np.arange(len(entries)).repeat([len(columns.boxes) for columns in on_images])
    # An image without objects has no say in the type of a column.
    filled = [columns for columns in on_images if len(columns.boxes)] or [_Columns(*np.empty((5, 0)))]
    objects = _Columns(*map(np.concatenate, zip(*filled, strict=True)))

    def position(row: int) -> int:
        return row - int(image.searchsorted(image[row]))

    # Detectors give their classes as floats, where the truth has whole numbers.
    labels = [
        str(label).removesuffix(".0") if isinstance(label, float) else str(label)
        for label in objects.labels.tolist()
    ]
    classes, class_ = coded(labels)
    return BoxSet(
        place,
        "arrays",
        Catalogue(ids, ids if isinstance(images, Mapping) else None),
        Catalogue(classes, is_complete=False),
        image,
        class_,
        as_xywh(objects.boxes.reshape(-1, 4), options.box_format),
        objects.scores,
        lambda row: f"{place}, image {ids[image[row]]}, box {position(row)}",
        crowd=objects.crowd.astype(bool),
        difficult=objects.difficult.astype(bool),
        has_outlines=all("masks" in entries[at] for at in np.unique(image)),
        outline=lambda row: _run_lengths(entries[image[row]]["masks"][position(row)]),
        fields=lambda: entries,
        box_format=options.box_format,
    )


def _on_image(given: Any, place: str, needs_masks: bool, is_truth: bool) -> _Columns:
    try:
        has_masks = needs_masks and "masks" in given
        boxes = np.zeros((len(given["masks"]), 4)) if has_masks else np.asarray(given["boxes"], float)
        count = len(boxes) if boxes.size else 0
        labels = np.asarray(given.get("labels", [UNLABELLED] * count)).reshape(count)
        scores, crowd, difficult = np.ones(count), np.zeros(count, bool), np.zeros(count, bool)
        if is_truth:
            crowd = np.asarray(given.get("iscrowd", crowd), bool).reshape(count)
            difficult = np.asarray(given.get("difficult", difficult), bool).reshape(count)
        elif count:
            scores = np.asarray(given["scores"]).reshape(count)
        # Scores keep their precision, in which a threshold is then read.
        scores = scores if scores.dtype.kind == "f" else scores.astype(float)
        return _Columns(boxes.reshape(count, 4), labels, scores, crowd, difficult)
    except (AttributeError, KeyError, IndexError, TypeError, ValueError):
        shapes = (
            '"masks", as an array of (n, height, width)' if needs_masks else '"boxes", as an array of (n, 4)'
        )
        others = '"labels"' if is_truth else '"labels" and "scores"'
        raise InputError(f"{place}: Give a dict with {shapes}, and {others} with n values.") from None


def _run_lengths(given: object) -> RunLengths:
    """torchvision gives each pixel's probability, with an axis of one channel first, to be cut at ½."""
    pixels = np.asarray(given)
    pixels = pixels[0] if pixels.ndim == 3 and len(pixels) == 1 else pixels
    if pixels.ndim != 2 or not pixels.size or pixels.dtype.kind not in "biuf":
        raise InputError("Its mask is no image. Give it as an array of (height, width).")
    encoded = coco_mask.encode(np.asfortranarray(pixels > 0.5, np.uint8))
    return RunLengths(pixels.shape, encoded["counts"].decode())
