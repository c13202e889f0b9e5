"""From boxes or outlines to detections, of objects and of images. A case is an image."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from betastar.core.arrays import Bools, Floats, Ints
from betastar.core.grouping import coded, grouped
from betastar.counting.boxes.matching import COCO_CAP, LVIS_CAP, Matched, Matcher, match_all
from betastar.errors import InputError
from betastar.model.arguments import is_path, several
from betastar.model.counts.targets import Targets
from betastar.model.detections import Detections, DetectionSet
from betastar.model.results.base import Rejected
from betastar.model.scored import Items, Measure, Measured
from betastar.readers.boxes.boxset import BoxSet, Catalogue
from betastar.readers.boxes.folders import blank_images
from betastar.readers.boxes.options import BoxOptions
from betastar.readers.boxes.reader import BoxReader, named_methods
from betastar.readers.paths import place_of_all
from betastar.spelling import option
from betastar.words import counted, listed, some, typed

_SIDE = 10_000
"""Places that are shares of an image are kept to four decimals."""


def box_detections(
    source: object, predictions: object, options: BoxOptions
) -> tuple[DetectionSet, tuple[Rejected, ...]]:
    methods, reader = named_methods(predictions), BoxReader(source, options)
    truth, matcher = reader.truth, Matcher(reader.truth, options)
    matches, rejected = match_all(reader, matcher, methods, options.keep_going)
    images = _with_added(truth.images, [found.images for found in matches.values()])
    classes = _with_added(truth.classes, [found.classes for found in matches.values()])
    added = images.shown()[len(truth.images.ids) :]
    if added and options.average in ("samples", "macro-samples"):
        raise InputError(
            f"{truth.place} does not show which images there are, and a mean over them would depend on those "
            f"that only a method names, such as {listed(added, most=1)}. Give the folder of photographs with "
            f"{option('images')}."
        )
    matches = {name: found.renumbered(images, classes, truth) for name, found in matches.items()}
    notes = (*truth.notes, *blank_images(len(added)))
    truth = replace(truth, images=images, classes=classes, notes=notes)
    place = place_of_all([source], folders=False) if is_path(source) else ""
    return _detection_set(truth, matcher.objects, matches, options, place), rejected


def _with_added(true: Catalogue, extended: Sequence[Catalogue]) -> Catalogue:
    added = {str(name) for catalogue in extended for name in catalogue.ids[len(true.ids) :]}
    return true.extended(sorted(added)) if added else true


def _detection_set(
    truth: BoxSet, objects: Ints, matches: Mapping[str, Matched], options: BoxOptions, place: str
) -> DetectionSet:
    images, classes, methods = truth.images.shown(), truth.classes.shown(), list(matches.values())
    if len(set(images)) < len(images):
        images = list(map(str, truth.images.ids))

    scale = _to_pixels(truth)

    def items(side: BoxSet | Matched, rows: Ints) -> Items:
        image, class_ = side.image[rows], side.class_[rows]
        name = partial(_name, images, image, classes, class_)
        place = None if side.boxes is None else partial(_place, side.boxes, rows, scale, image)
        return Items(side.confidence[rows], image, class_, name=name, place=place)

    positives = items(truth, objects)

    def by_object(found: Matched) -> Detections:
        hits, wrong = np.flatnonzero(found.partner >= 0), np.flatnonzero(found.partner < 0)
        score, findable = np.zeros(len(objects), found.confidence.dtype), np.zeros(len(objects), bool)
        score[found.partner[hits]], findable[found.partner[hits]] = found.confidence[hits], True
        return Detections(replace(positives, score=score), items(found, wrong), findable)

    area = Measure("average_precision", f"AP{100 * options.min_iou:g}", is_audited=True)

    def class_measures(method: int, rows: Ints) -> dict[str, Floats]:
        found, is_in_group = methods[method], np.bincount(rows, minlength=len(images)) > 0
        counts = found.is_within_cap & is_in_group[found.image]
        true_classes = positives.classes()[is_in_group[positives.case]]
        return {area.key: found.average_precisions(counts, true_classes)}

    def measure(method: int, rows: Ints, _: float | None) -> Measured:
        areas = class_measures(method, rows)[area.key]
        return {area.key: None if np.isnan(areas).all() else float(np.nanmean(areas))}

    columns = {name: truth.image_field(name) for name in several(options.by)}
    return DetectionSet(
        tuple(matches),
        {
            "object": list(map(by_object, methods)),
            "image": [_by_image(found, positives, truth) for found in methods],
        },
        images,
        "image",
        tuple(classes),
        grouped([dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]),
        coded(truth.image_field(options.cluster))[1] if options.cluster else None,
        [area],
        measure,
        place,
        tuple(_notes(truth, positives, matches, area)),
        targets=partial(_targets, truth, objects, options.min_iou),
        class_measures=class_measures,
    )


def _name(images: Sequence[str], image: Ints, classes: Sequence[str], class_: Ints, at: int) -> str:
    return f"{images[image[at]]}: {classes[class_[at]]}"


def _place(boxes: Floats, rows: Ints, scale: Floats | None, image: Ints, at: int) -> str:
    box = boxes[rows[at]] if scale is None else boxes[rows[at]] * scale[image[at]]
    x, y, width, height = (format(number, ".3f" if scale is None else ".0f") for number in box)
    return f"x {x}, y {y}, {width} × {height}"


def _by_image(found: Matched, objects: Items, truth: BoxSet) -> Detections:
    """An image is positive if it has an object, and flagged if it has a box."""
    highest = np.full(len(truth.images.ids), -np.inf, found.confidence.dtype)
    np.maximum.at(highest, found.image, found.confidence)
    has_object, has_box = np.bincount(objects.case, minlength=len(highest)) > 0, highest > -np.inf
    true, false = np.flatnonzero(has_object), np.flatnonzero(has_box & ~has_object)
    negatives = (~has_object).astype(np.int64) if truth.images.is_complete else None
    return Detections(Items(highest[true], true), Items(highest[false], false), has_box[true], negatives)


def _notes(truth: BoxSet, objects: Items, matches: Mapping[str, Matched], area: Measure) -> Iterator[str]:
    yield f"Read {counted(len(objects.case), 'object')} on {counted(len(truth.images.ids), 'image')}."
    yield from truth.notes
    for noun, is_excused in truth.excused().items():
        note = f"Left out {counted(int(is_excused.sum()), noun)}, and the boxes on them."
        if is_excused is truth.ignored:
            note += ' pycocotools passes over "ignore", and counts them.'
        yield note
    if truth.checked is not None:
        yield "As in LVIS, a box is no false alarm where its class was not checked, or not marked in full."
    if truth.masks is None and truth.has_outlines and any(found.has_outlines for found in matches.values()):
        yield f"Matched boxes, though both sides have outlines. Match those with {option('shape', 'mask')}."
    if lowered := [name for name, found in matches.items() if found.is_lowered_by_cap(objects.classes())]:
        cap = f"{LVIS_CAP} boxes an image" if truth.checked else f"{COCO_CAP} boxes of a class in an image"
        yield f"{area.heading} takes at most {cap}, which lowers it for {some(lowered)}."


def _to_pixels(truth: BoxSet) -> Floats | None:
    """For each image, the factors that take a box to pixels. None if boxes can only be shown as shares."""
    sizes = np.tile(truth.image_sizes(), 2)
    if truth.in_shares:
        return None if np.isnan(sizes).any() else sizes
    may_be_shares = truth.format == "arrays" and truth.masks is None and truth.boxes.max() <= 1
    return None if may_be_shares else np.ones_like(sizes)


def _targets(truth: BoxSet, objects: Ints, min_iou: float, found: Bools) -> Targets:
    scale = _to_pixels(truth)
    boxes = truth.boxes[objects] * (_SIDE if scale is None else scale[truth.image[objects]])
    # A target's place is a row and then a column.
    start, size = (np.rint(boxes[:, axes]).astype(np.int64) for axes in ([1, 0], [3, 2]))
    area = np.rint(boxes[:, 2] * boxes[:, 3]).astype(np.int64)
    shape = "a box" if truth.masks is None else "a mask"
    rule = f"An object is found by {shape} of its class with an IoU of {typed(min_iou)} or more."
    return Targets(
        truth.image[objects],
        area if truth.masks is None else truth.masks[objects].areas(),
        np.stack([start, start + size - 1], axis=1),
        found,
        rule,
        {"min_iou": min_iou, "shape": "box" if truth.masks is None else "mask"},
        "object",
        excused=sum(int(is_excused.sum()) for is_excused in truth.excused().values()),
        class_=truth.class_[objects],
        side=_SIDE if scale is None else None,
    )
