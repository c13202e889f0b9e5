"""From boxes or outlines to detections, of objects and of images. A case is an image."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from betastar.core.arrays import Array, Bools, Floats, Ints
from betastar.core.grouping import coded, grouped, positions
from betastar.core.matching.boxes import (
    Shapes,
    average_precision,
    by_confidence,
    match,
    overlaps,
    stable_order,
    within_cap,
)
from betastar.errors import InputError
from betastar.model.arguments import is_path, several
from betastar.model.counts.targets import Targets
from betastar.model.detections import Detections, DetectionSet
from betastar.model.leaderboard import NoPositivesError
from betastar.model.results.base import Rejected
from betastar.model.scored import Items, Measure, Measured
from betastar.readers.boxes.boxset import BoxSet, Catalogue
from betastar.readers.boxes.folders import blank_images
from betastar.readers.boxes.options import BoxOptions
from betastar.readers.boxes.reader import BoxReader, named_methods
from betastar.readers.paths import place_of_all
from betastar.readers.submissions import read_entries
from betastar.spelling import option
from betastar.words import counted, listed, some, typed

COCO_CAP, LVIS_CAP = 100, 300
"""The most boxes that average precision takes: of one class in an image, or in LVIS of all its classes."""
_SIDE = 10_000
"""Places that are shares of an image are kept to four decimals."""


@dataclass(frozen=True, eq=False)
class Matched:
    """One method's boxes, without those that are neither hits nor false alarms."""

    images: Catalogue
    classes: Catalogue
    image: Ints
    class_: Ints
    confidence: Floats
    partner: Ints
    """The object that each found, or −1."""
    is_within_cap: Bools
    ranked: Sequence[Ints]
    """The boxes of each class, in the order that average precision takes them."""
    boxes: Array | None
    """In the truth's units, to say where a false alarm is. Masks are not kept."""
    has_outlines: bool

    def renumbered(self, images: Catalogue, classes: Catalogue, truth: BoxSet) -> Self:
        """By catalogues that also hold what the other methods added to the truth's."""
        image = _renumbered(self.image, self.images, images, len(truth.images.ids))
        class_ = _renumbered(self.class_, self.classes, classes, len(truth.classes.ids))
        return replace(self, images=images, classes=classes, image=image, class_=class_)


def box_detections(
    source: Any, predictions: Any, options: BoxOptions
) -> tuple[DetectionSet, tuple[Rejected, ...]]:
    """Methods are read one at a time, so only their matches are held."""
    methods, reader = named_methods(predictions), BoxReader(source, options)
    truth = reader.truth
    wanted = _class_codes(truth, several(options.pos_label))
    objects = _objects(truth, wanted)

    # Decoding holds the interpreter and NumPy does not, so each method is matched while the next is read.
    with ThreadPoolExecutor(1) as matcher:
        started: list[Future[Matched]] = []

        def read(name: str, given: object) -> Future[Matched]:
            found = reader.predictions(given, name)
            wait(started)
            started.append(matcher.submit(_match, truth, objects, found, wanted, options.min_iou))
            return started[-1]

        matching, rejected = read_entries(methods, read, options.keep_going)
        import scipy.special  # noqa: F401  # For the bound on recall. It takes as long as the last match.
    matches = {name: future.result() for name, future in matching.items()}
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
    return _detection_set(truth, objects, matches, options, place), rejected


def _class_codes(truth: BoxSet, chosen: Sequence[object]) -> list[int] | None:
    known = positions(map(str, truth.classes.ids)) | positions(truth.classes.shown())
    if absent := [str(name) for name in chosen if str(name) not in known]:
        raise InputError(
            f"{truth.place} has no class {listed(absent)}. "
            f"Give {option('pos_label')} one of {listed(truth.classes.shown(), most=20)}."
        )
    return [known[str(name)] for name in chosen] or None


def _excused(truth: BoxSet) -> dict[str, Bools]:
    """The objects that need not be found, by what they are called."""
    kinds = {"crowd": truth.crowd, "ignored object": truth.ignored, "difficult object": truth.difficult}
    return {noun: marks for noun, marks in kinds.items() if marks is not None and marks.any()}


def _objects(truth: BoxSet, wanted: list[int] | None) -> Ints:
    """Those to find."""
    counts = np.ones(len(truth), bool) if wanted is None else np.isin(truth.class_, wanted)
    for is_excused in _excused(truth).values():
        counts &= ~is_excused
    if not counts.any():
        raise NoPositivesError(
            f"{truth.place} has no object to find, so recall is undefined. Give a truth with some."
        )
    return np.flatnonzero(counts)


def _shapes(objects: BoxSet) -> Shapes:
    return objects.boxes if objects.masks is None else objects.masks


def _match(truth: BoxSet, objects: Ints, found: BoxSet, wanted: list[int] | None, min_iou: float) -> Matched:
    class_count = len(found.classes.ids)
    keys, true_keys = (side.image * class_count + side.class_ for side in (found, truth))
    shapes, true_shapes = _shapes(found), _shapes(truth)
    turns = by_confidence(found.confidence, found.image)
    partner = match(shapes, keys, turns, true_shapes[objects], true_keys[objects], min_iou)
    counts = np.ones(len(found), bool) if wanted is None else np.isin(found.class_, wanted)
    for is_excused in _excused(truth).values():
        left = np.flatnonzero((partner < 0) & np.isin(keys, true_keys[is_excused]))
        sides = shapes[left], keys[left], true_shapes[is_excused], true_keys[is_excused]
        for box, _, _ in overlaps(*sides, min_iou, crowds=is_excused is not truth.difficult):
            counts[left[box]] = False
    if truth.checked is None:
        is_within_cap = within_cap(keys, found.confidence, COCO_CAP)
    else:
        absent, partly_marked = (pairs @ [class_count, 1] for pairs in truth.checked)
        is_judged = np.isin(keys, np.append(true_keys, absent)) & ~np.isin(keys, partly_marked)
        counts &= (partner >= 0) | is_judged
        is_within_cap = within_cap(found.image, found.confidence, LVIS_CAP)
    kept = slice(None) if counts.all() else np.flatnonzero(counts)
    image, class_, partner = (codes.astype(np.int32)[kept] for codes in (found.image, found.class_, partner))
    turns = (counts.cumsum(dtype=np.int32) - 1)[turns[counts[turns]]]
    confidence = found.confidence[kept]
    return Matched(
        found.images,
        found.classes,
        image,
        class_,
        confidence,
        partner,
        is_within_cap[kept],
        np.split(turns[stable_order(class_[turns])], np.bincount(class_).cumsum()[:-1]),
        found.boxes.astype(np.float32)[kept] if found.masks is None else None,
        found.has_outlines,
    )


def _with_added(true: Catalogue, extended: Sequence[Catalogue]) -> Catalogue:
    added = {str(name) for catalogue in extended for name in catalogue.ids[len(true.ids) :]}
    return true.extended(sorted(added)) if added else true


def _renumbered(codes: Ints, old: Catalogue, new: Catalogue, shared: int) -> Ints:
    if len(old.ids) == shared:
        return codes
    place = positions(new.ids[shared:])
    return np.array([*range(shared), *(shared + place[name] for name in old.ids[shared:])])[codes]


def _detection_set(
    truth: BoxSet, objects: Ints, matches: Mapping[str, Matched], options: BoxOptions, place: str
) -> DetectionSet:
    images, classes, methods = truth.images.shown(), truth.classes.shown(), list(matches.values())
    if len(set(images)) < len(images):
        images = list(map(str, truth.images.ids))

    scale = _to_pixels(truth)

    def items(side: BoxSet | Matched, rows: Ints) -> Items:
        image, class_, boxes = side.image[rows], side.class_[rows], side.boxes

        def name(at: int) -> str:
            return f"{images[image[at]]}: {classes[class_[at]]}"

        def where(at: int) -> str:
            assert boxes is not None
            box = boxes[rows[at]] if scale is None else boxes[rows[at]] * scale[image[at]]
            x, y, width, height = (format(number, ".3f" if scale is None else ".0f") for number in box)
            return f"x {x}, y {y}, {width} × {height}"

        return Items(side.confidence[rows], image, class_, name=name, place=None if boxes is None else where)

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
        return {
            area.key: _average_precisions(found, counts, positives.classes()[is_in_group[positives.case]])
        }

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


def _by_image(found: Matched, objects: Items, truth: BoxSet) -> Detections:
    """An image is positive if it has an object, and flagged if it has a box."""
    highest = np.full(len(truth.images.ids), -np.inf, found.confidence.dtype)
    np.maximum.at(highest, found.image, found.confidence)
    has_object, has_box = np.bincount(objects.case, minlength=len(highest)) > 0, highest > -np.inf
    true, false = np.flatnonzero(has_object), np.flatnonzero(has_box & ~has_object)
    negatives = (~has_object).astype(np.int64) if truth.images.is_complete else None
    return Detections(Items(highest[true], true), Items(highest[false], false), has_box[true], negatives)


def _average_precisions(found: Matched, counts: Bools, true_classes: Ints) -> Floats:
    """That of each class, from the boxes that count. NaN for a class without objects."""
    sizes = np.bincount(true_classes, minlength=len(found.classes.ids))
    areas, is_hit = np.where(sizes, 0.0, np.nan), found.partner >= 0
    for class_, rows in enumerate(found.ranked):
        if sizes[class_]:
            areas[class_] = average_precision(is_hit[rows[counts[rows]]], sizes[class_])
    return areas


def _is_lowered_by_cap(found: Matched, true_classes: Ints) -> bool:
    if found.is_within_cap[found.partner >= 0].all():
        return False
    capped, whole = (
        np.nanmean(_average_precisions(found, counts, true_classes))
        for counts in (found.is_within_cap, np.ones_like(found.is_within_cap))
    )
    return bool(capped < whole)


def _notes(truth: BoxSet, objects: Items, matches: Mapping[str, Matched], area: Measure) -> Iterator[str]:
    yield f"Read {counted(len(objects.case), 'object')} on {counted(len(truth.images.ids), 'image')}."
    yield from truth.notes
    for noun, is_excused in _excused(truth).items():
        note = f"Left out {counted(int(is_excused.sum()), noun)}, and the boxes on them."
        if is_excused is truth.ignored:
            note += ' pycocotools passes over "ignore", and counts them.'
        yield note
    if truth.checked is not None:
        yield "As in LVIS, a box is no false alarm where its class was not checked, or not marked in full."
    if truth.masks is None and truth.has_outlines and any(found.has_outlines for found in matches.values()):
        yield f"Matched boxes, though both sides have outlines. Match those with {option('shape', 'mask')}."
    if lowered := [name for name, found in matches.items() if _is_lowered_by_cap(found, objects.classes())]:
        cap = f"{LVIS_CAP} boxes an image" if truth.checked else f"{COCO_CAP} boxes of a class in an image"
        yield f"{area.heading} takes at most {cap}, which lowers it for {some(lowered)}."


def _to_pixels(truth: BoxSet) -> Floats | None:
    """For each image, the factors that take a box to pixels. None if boxes can only be shown as shares."""
    sizes = np.tile(truth.image_sizes(), 2)
    if truth.in_shares:
        return None if np.isnan(sizes).any() else sizes
    return (
        None
        if truth.format == "arrays" and truth.masks is None and truth.boxes.max() <= 1
        else np.ones_like(sizes)
    )


def _targets(truth: BoxSet, objects: Ints, min_iou: float, found: Bools) -> Targets:
    scale = _to_pixels(truth)
    boxes = (truth.boxes[objects] * (_SIDE if scale is None else scale[truth.image[objects]]))[
        :, [1, 0, 3, 2]
    ]
    start, size = np.rint(boxes[:, :2]).astype(np.int64), np.rint(boxes[:, 2:]).astype(np.int64)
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
        excused=sum(int(is_excused.sum()) for is_excused in _excused(truth).values()),
        class_=truth.class_[objects],
        side=_SIDE if scale is None else None,
    )
