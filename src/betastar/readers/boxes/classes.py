"""Which of the truth's classes a method means, by its names or numbers for them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from betastar.core.arrays import Ints
from betastar.errors import Answer, InputError
from betastar.readers.boxes.boxset import HAVE_IDS, UNLABELLED, BoxSet, Catalogue, places_among
from betastar.readers.boxes.options import AS_WRITTEN, BoxOptions
from betastar.readers.submissions import OrganiserError
from betastar.spelling import option
from betastar.words import listed, quoted


def join_classes(
    truth: BoxSet, found: BoxSet, image: Ints, names: Sequence[str] | None, options: BoxOptions
) -> tuple[Catalogue, Ints]:
    """All classes, and that of each box. `image` places the boxes in the truth, and `names` are YOLO's."""
    wanted, found = truth.classes, _from_first_class(truth, found, image, names, options)
    known, given = _class_keys(truth, found)
    places = places_among(known, given)
    class_ = places[found.class_]
    if not (is_unknown := class_ < 0).any():
        return wanted, class_
    row = int(is_unknown.argmax())

    def cause() -> str:
        return f"{found.locate(row)}: The class {quoted(given[found.class_[row]])} is not in {truth.place}"

    # Where the truth has no list of classes, that it lacks one is its secret.
    if isinstance(wanted.ids, range) and not wanted.names:
        raise OrganiserError(f"{cause()}. If the data set has more, list them all with {_name_classes()}.")
    if wanted.is_complete:
        remedy = "Give the classes as the truth does, or remove these boxes."
        if found.format == "COCO" and not found.classes.names:
            remedy += f" If they are Ultralytics' numbers, name them with {_name_classes()}."
        raise InputError(f"{cause()}, whose classes are {listed(known)}. {remedy}")
    are_labels = truth.format == "arrays" and UNLABELLED not in {*known, *given}
    if not (options.as_written or are_labels or set(known) <= set(given)):
        answer = AS_WRITTEN._replace(effect="its boxes are false alarms")
        raise OrganiserError(f"{cause()}, and may be spelled otherwise there.", answer)
    classes, places = wanted.with_unknown(given, places)
    return classes, places[found.class_]


def _from_first_class(
    truth: BoxSet, found: BoxSet, image: Ints, names: Sequence[str] | None, options: BoxOptions
) -> BoxSet:
    """Ultralytics' JSON with YOLO's numbers for its classes. It starts them at 0 or at 1, by its version."""
    ids = list(map(str, found.classes.ids))
    if found.format != "COCO" or found.classes.names or not all(map(str.isdecimal, ids)):
        return found
    is_truth_numbered = isinstance(truth.classes.ids, range)
    if is_truth_numbered:
        names = truth.classes.names
    elif options.first_class is None and (not names or _has_true_ids(truth, found, image)):
        return found
    elif not names:
        raise InputError(f"{option('first_class')} counts YOLO's classes. Name them with {_name_classes()}.")
    numbers, count = [int(number[:20]) for number in ids], len(names or truth.classes.ids)
    starts = [start for start in (0, 1) if start <= min(numbers) and max(numbers) < start + count]
    cause = f"{found.place}: Its classes run from {min(numbers)} to {max(numbers)}"
    if not starts and truth.format in HAVE_IDS and options.first_class is None:
        return found
    if not starts:
        raise (InputError if names else OrganiserError)(
            f"{cause}, so they are not the data set's from 0 or from 1. On COCO, Ultralytics writes COCO's "
            f"own ids: give the COCO file as the truth. Otherwise list all classes with {_name_classes()}."
        )
    # Runs of two versions may be ranked together, so the option is for those that do not show their start.
    first = starts[0] if 0 in numbers or (names and count in numbers) else options.first_class
    if first is None:
        answers = [Answer({"first_class": start}, f"its class {start} is the first") for start in starts]
        raise OrganiserError(f"{cause}. Ultralytics starts them at 0 or at 1, by its version.", *answers)
    if first not in starts:
        raise InputError(
            f"{cause}, which is beyond the truth's if they start at {first}. "
            f"List all classes with {_name_classes()}."
        )
    class_ = (np.array(numbers) - first)[found.class_]
    return replace(found, classes=Catalogue(range(count), names), class_=class_)


def _has_true_ids(truth: BoxSet, found: BoxSet, image: Ints) -> bool:
    """Results that number the images otherwise were not made from this truth, so nor are its classes' ids."""
    if truth.format != "COCO":
        return truth.format == "arrays"
    return np.array_equal(truth.images.places(found.images.ids)[found.image], image)


def _class_keys(truth: BoxSet, found: BoxSet) -> tuple[Sequence[str], Sequence[str]]:
    """What the truth and the method call their classes: names if both give them, or ids of the same kind."""
    wanted, offered = truth.classes, found.classes
    true_ids, ids = list(map(str, wanted.ids)), list(map(str, offered.ids))
    is_same_kind = (
        (truth.format == found.format == "COCO" and not isinstance(offered.ids, range))
        or "arrays" in (truth.format, found.format)
        or (isinstance(wanted.ids, range) and isinstance(offered.ids, range))
    )
    are_words = not any(map(str.isdigit, ids)) and not set(ids) <= set(true_ids)
    # Roboflow lists an unused parent first, which may share its name with a class. The later one wins.
    are_distinct = len(set(wanted.shown())) == len(true_ids)
    if wanted.names and (offered.names or are_words) and (are_distinct or not is_same_kind):
        return wanted.names, offered.shown()
    if is_same_kind:
        return true_ids, ids
    if len(set(wanted.shown())) == 1 == len(ids):
        return true_ids, true_ids[-1:]
    raise InputError(
        f"{found.place}: Its classes cannot be shown to be those of {truth.place}, since one gives numbers "
        f"of its own. Name YOLO's classes with {_name_classes()}."
    )


def _name_classes() -> str:
    return option("class_names", "data.yaml")
