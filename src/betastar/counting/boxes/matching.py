"""Each method's boxes or outlines, matched to the truth's objects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from betastar.core.arrays import Array, Bools, Floats, Ints
from betastar.core.grouping import positions, rows_by_code
from betastar.core.matching.boxes import average_precision, by_confidence, match, overlaps, within_cap
from betastar.core.threads import Started
from betastar.errors import InputError
from betastar.model.arguments import several
from betastar.model.leaderboard import NoPositivesError
from betastar.model.results.base import Rejected
from betastar.readers.boxes.boxset import BoxSet, Catalogue
from betastar.readers.boxes.options import BoxOptions
from betastar.readers.boxes.reader import BoxReader
from betastar.readers.submissions import read_entries
from betastar.spelling import option
from betastar.words import listed

COCO_CAP, LVIS_CAP = 100, 300
"""The most boxes that average precision takes: of one class in an image, or in LVIS of all its classes."""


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

    def average_precisions(self, counts: Bools, true_classes: Ints) -> Floats:
        """That of each class, from the boxes that count. NaN for a class without objects."""
        sizes = np.bincount(true_classes, minlength=len(self.classes.ids))
        areas, is_hit = np.where(sizes, 0.0, np.nan), self.partner >= 0
        for class_, rows in enumerate(self.ranked):
            if sizes[class_]:
                areas[class_] = average_precision(is_hit[rows[counts[rows]]], sizes[class_])
        return areas

    def is_lowered_by_cap(self, true_classes: Ints) -> bool:
        if self.is_within_cap[self.partner >= 0].all():
            return False
        capped = self.average_precisions(self.is_within_cap, true_classes)
        whole = self.average_precisions(np.ones_like(self.is_within_cap), true_classes)
        return bool(np.nanmean(capped) < np.nanmean(whole))


class Matcher:
    """The truth, and the rules by which a method's boxes find its objects."""

    def __init__(self, truth: BoxSet, options: BoxOptions) -> None:
        self.truth, self.min_iou = truth, options.min_iou
        self.wanted = _class_codes(truth, several(options.pos_label))
        is_to_find = self._is_wanted(truth)
        for is_excused in truth.excused().values():
            is_to_find &= ~is_excused
        self.objects = np.flatnonzero(is_to_find)
        if not len(self.objects):
            raise NoPositivesError(
                f"{truth.place} has no object to find, so recall is undefined. Give a truth with some."
            )

    def match(self, found: BoxSet) -> Matched:
        truth, class_count = self.truth, len(found.classes.ids)
        keys, true_keys = (side.image * class_count + side.class_ for side in (found, truth))
        turns = by_confidence(found.confidence, found.image)
        partner = match(
            found.shapes, keys, turns, truth.shapes[self.objects], true_keys[self.objects], self.min_iou
        )
        counts = self._is_wanted(found)
        for is_excused in truth.excused().values():
            left = np.flatnonzero((partner < 0) & np.isin(keys, true_keys[is_excused]))
            sides = found.shapes[left], keys[left], truth.shapes[is_excused], true_keys[is_excused]
            for pairs in overlaps(*sides, self.min_iou, crowds=is_excused is not truth.difficult):
                counts[left[pairs.box]] = False
        if truth.checked is None:
            is_within_cap = within_cap(keys, found.confidence, COCO_CAP)
        else:
            absent, partly_marked = (rows @ [class_count, 1] for rows in truth.checked)
            is_judged = np.isin(keys, np.append(true_keys, absent)) & ~np.isin(keys, partly_marked)
            counts &= (partner >= 0) | is_judged
            is_within_cap = within_cap(found.image, found.confidence, LVIS_CAP)
        return _kept(found, counts, turns, partner, is_within_cap)

    def _is_wanted(self, boxes: BoxSet) -> Bools:
        return np.ones(len(boxes), bool) if self.wanted is None else np.isin(boxes.class_, self.wanted)


def match_all(
    reader: BoxReader, matcher: Matcher, methods: Mapping[str, object], keep_going: bool
) -> tuple[dict[str, Matched], tuple[Rejected, ...]]:
    """Decoding holds the interpreter and NumPy does not, so each method is matched while the next is read."""
    running: list[Started[Matched]] = []

    def read(name: str, given: object) -> Started[Matched]:
        found = reader.predictions(given, name)
        if running:
            running[-1]()  # So that no more than two methods are held whole.
        running.append(Started(lambda: matcher.match(found), found.boxes.size))
        return running[-1]

    matching, rejected = read_entries(methods, read, keep_going)
    import scipy.special  # noqa: F401  # For the bound on recall. It takes as long as the last match.

    return {name: matched() for name, matched in matching.items()}, rejected


def _class_codes(truth: BoxSet, chosen: Sequence[object]) -> list[int] | None:
    known = positions(map(str, truth.classes.ids)) | positions(truth.classes.shown())
    if absent := [str(name) for name in chosen if str(name) not in known]:
        raise InputError(
            f"{truth.place} has no class {listed(absent)}. "
            f"Give {option('pos_label')} one of {listed(truth.classes.shown(), most=20)}."
        )
    return [known[str(name)] for name in chosen] or None


def _kept(found: BoxSet, counts: Bools, turns: Ints, partner: Ints, is_within_cap: Bools) -> Matched:
    """The boxes that count, in narrow numbers, since every method's are held to the end."""
    rows = np.flatnonzero(counts)
    image, class_, partner = (codes.astype(np.int32)[rows] for codes in (found.image, found.class_, partner))
    new_row = counts.cumsum(dtype=np.int32) - 1
    turns = new_row[turns[counts[turns]]]
    return Matched(
        found.images,
        found.classes,
        image,
        class_,
        found.confidence[rows],
        partner,
        is_within_cap[rows],
        [turns[of_class] for of_class in rows_by_code(class_[turns])],
        found.boxes.astype(np.float32).take(rows, axis=0) if found.masks is None else None,
        found.has_outlines,
    )


def _renumbered(codes: Ints, old: Catalogue, new: Catalogue, shared: int) -> Ints:
    if len(old.ids) == shared:
        return codes
    place = positions(new.ids[shared:])
    return np.array([*range(shared), *(shared + place[name] for name in old.ids[shared:])])[codes]
