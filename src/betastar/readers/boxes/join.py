"""A method's objects in the truth's terms: its images, its classes and its units."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from betastar.core.arrays import Ints
from betastar.errors import Answer, InputError
from betastar.readers.boxes.boxset import HAVE_IDS, BoxSet, Catalogue
from betastar.readers.boxes.classes import join_classes
from betastar.readers.boxes.folders import tails, without_ending
from betastar.readers.boxes.misreadings import BY_NAME, ByName, refuse_misreading
from betastar.readers.boxes.options import AS_WRITTEN, BoxOptions
from betastar.readers.boxes.outlines import RunLengths
from betastar.readers.submissions import OrganiserError
from betastar.words import quoted

UNKNOWN, AMBIGUOUS = -1, -2


def join(truth: BoxSet, found: BoxSet, class_names: Sequence[str] | None, options: BoxOptions) -> BoxSet:
    """Where the truth's images or classes are not complete, the method's own follow them."""
    if found.format == "arrays" and not found.images.names:
        found = _by_position(truth, found)
    if not len(found):
        masks = None if truth.masks is None else truth.masks[:0]
        return replace(found, images=truth.images, classes=truth.classes, masks=masks)
    images, image, by_name = _images(truth, found, options)
    classes, class_ = join_classes(truth, found, image, class_names, options)
    joined = replace(found, images=images, classes=classes, image=image, class_=class_, sizes=truth.sizes)
    is_beyond, scale = image >= len(truth.images.ids), None
    if options.shape == "mask":
        joined = _drawn(joined, len(truth.images.ids))
    elif truth.in_shares != found.in_shares:
        sizes = joined.image_sizes()[image]
        sizes = np.where(np.isnan(sizes), found.image_sizes()[found.image], sizes)
        sizes[is_beyond] = 1  # There is nothing to meet on such an image.
        joined.need_sizes(sizes, "Comparing pixels with YOLO's shares")
        scale = np.tile(sizes if found.in_shares else 1 / sizes, 2)
    if not options.as_written:
        refuse_misreading(truth, joined, scale, by_name)
    return joined if scale is None else replace(joined, boxes=found.boxes * scale)


def _drawn(found: BoxSet, true_images: int) -> BoxSet:
    """On an image that the truth lacks there is nothing to meet, so its size is not needed."""
    outline, sizes, blank = found.outline, found.image_sizes(), RunLengths((1, 1), "1")
    if true_images == len(sizes):
        return found.drawn()
    sizes[true_images:] = 1
    return replace(
        found, sizes=sizes, outline=lambda row: outline(row) if found.image[row] < true_images else blank
    ).drawn()


def _by_position(truth: BoxSet, found: BoxSet) -> BoxSet:
    if truth.format != "arrays":
        raise InputError(
            f"{found.place}: A list does not say which image is which. Give a dict by id or name."
        )
    if len(found.images.ids) != len(truth.images.ids):
        raise InputError(
            f"{found.place} has {len(found.images.ids):,} images, and the truth has "
            f"{len(truth.images.ids):,}. Give an entry for each, with no boxes where nothing was found."
        )
    return replace(found, images=truth.images)


def _images(truth: BoxSet, found: BoxSet, options: BoxOptions) -> tuple[Catalogue, Ints, ByName | None]:
    """All images, that of each box, and a way to read the ids as names if that is still in question."""
    by_id = truth.images.places(found.images.ids)
    if not _are_joined_by_id(truth, found, options, by_id):
        return *_named_images(truth, found, options), None
    may_be_names = truth.images.names and not found.images.names and options.image_id is None
    by_name = partial(_ids_as_names, truth, found) if may_be_names else None
    if (by_id < 0).any():
        answers = [BY_NAME] if by_name and by_name() is not None else []
        _refuse_images(truth, found, by_id, *answers)
    return truth.images, by_id[found.image], by_name


def _ids_as_names(truth: BoxSet, found: BoxSet) -> Ints | None:
    """The image of each box, if every id is also the name of an image."""
    places = _by_name(truth.images, found.images)
    return None if (places < 0).any() else places[found.image]


def _are_joined_by_id(truth: BoxSet, found: BoxSet, options: BoxOptions, by_id: Ints) -> bool:
    if truth.format not in HAVE_IDS or found.format not in HAVE_IDS:
        return False
    if options.image_id:
        return options.image_id == "id"
    names = truth.images.names
    if not names or len(set(names)) < len(names):
        return True
    # Ultralytics names each file, since its ids are its own. And what is none of the truth's ids is no id.
    return not (found.format == "COCO" and found.images.names) and bool((by_id >= 0).any())


def _named_images(truth: BoxSet, found: BoxSet, options: BoxOptions) -> tuple[Catalogue, Ints]:
    wanted, offered = truth.images, found.images
    if not wanted.names:
        raise InputError(
            f"{found.place}: It names its images, and {truth.place} does not. "
            "Give each of the truth's images a file_name, or give both in the same format."
        )
    places, names = _by_name(wanted, offered), offered.shown()
    is_shared = np.bincount(places[places >= 0], minlength=len(wanted.ids))[places.clip(0)] > 1
    if (is_unclear := ((places == AMBIGUOUS) | ((places >= 0) & is_shared))[found.image]).any():
        name = quoted(names[found.image[is_unclear.argmax()]])
        found.refuse(
            is_unclear, f"The name {name} fits several images. Give each its path, as the truth does."
        )
    if wanted.is_complete:
        _refuse_images(truth, found, places)
        return wanted, places[found.image]
    if not (options.as_written or (places >= 0).any()):
        raise OrganiserError(
            f"{found.place}: None of its images, such as {quoted(names[0])}, is found in {truth.place}. "
            "Name them as the truth does.",
            AS_WRITTEN._replace(effect="they have nothing to find"),
        )
    images, places = wanted.with_unknown(list(map(without_ending, names)), places)
    return images, places[found.image]


def _by_name(wanted: Catalogue, offered: Catalogue) -> Ints:
    """A name fits its equal, or else a path that it ends or that ends it.

    Endings and leading zeros do not count. Nor do folders, if all images are known.
    """
    exact, whole, ends = (defaultdict[str, list[int]](list) for _ in range(3))
    for place, name in enumerate(wanted.shown()):
        exact[name].append(place)
        whole[(paths := tails(name))[0]].append(place)
        for path in paths:
            ends[path].append(place)

    def place_of(name: int | str) -> int:
        paths = tails(str(name))
        fits = [exact.get(name) if isinstance(name, str) else None, whole.get(paths[0]), ends.get(paths[0])]
        fits += map(whole.get, paths[1:])
        if wanted.is_complete:
            fits.append(ends.get(paths[-1]))
        places = next(filter(None, fits), [UNKNOWN])
        return AMBIGUOUS if places[1:] else places[0]

    return np.array(list(map(place_of, offered.names or offered.ids)), np.int64)


def _refuse_images(truth: BoxSet, found: BoxSet, places: Ints, *answers: Answer) -> None:
    """The truth's images are not listed, since they may be just those with objects."""
    if (is_unknown := places[found.image] < 0).any():
        name = quoted(found.images.shown()[found.image[is_unknown.argmax()]])
        remedy = "Give predictions for the truth's images, under the same ids or names."
        found.refuse(is_unknown, f"The image {name} is not in {truth.place}. {remedy}", *answers)
