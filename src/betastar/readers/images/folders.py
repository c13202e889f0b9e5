"""A test set on disk: the truth's folder or file, and one like it for each method."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from betastar.core.grouping import group_by
from betastar.errors import InputError
from betastar.readers.images import pairing
from betastar.readers.images.imageset import ImageBatch, ImageList, ImageSet, Roi
from betastar.readers.images.layouts import Truths, cdnet_frames, cdnet_rois, mask_folders, plain
from betastar.readers.images.listing import Listing, Parts, is_image, no_image, walk
from betastar.readers.images.shapes import ShapeReader, is_labelme
from betastar.readers.paths import absolute
from betastar.words import counted, listed

Listings = dict[Parts, Listing]


class _Masks(NamedTuple):
    """The truth's or one method's."""

    root: Path
    listings: Listings

    @property
    def size(self) -> int:
        return sum(len(listing.files) for listing in self.listings.values())


def read_folders(
    truth: Path,
    methods: Mapping[str, Path],
    rois: Path | None,
    photographs: Path | None,
    cdnet: bool,
    class_names: Sequence[str],
) -> ImageSet:
    """List the images and pair them. None is opened, apart from what CDnet's regions of interest need."""
    notes: list[str] = []
    shapes = ShapeReader(class_names)
    truths = Truths.of(truth, _masks(truth, shapes, notes, is_truth=True), notes)
    predictions = [_Masks(root, _masks(root, shapes, notes, is_truth=False)) for root in methods.values()]
    extras = _Extras(rois, "region of interest"), _Extras(photographs, "photograph")
    if _is_single_image([_Masks(truth, truths.listings), *predictions]):
        batches = [_single_image(truths, predictions, extras)]
    else:
        batches = _batches(truths.answered_by(predictions[0].listings), predictions, extras, cdnet, notes)
    by = tuple(level for level in batches[0].columns if level != "folder") if len(truths.sites) > 1 else ()
    if good := [batch for batch in batches if batch.truth is None]:
        names = listed(batch.columns["folder"].rpartition("/")[2] for batch in good)
        count = sum(len(batch.names) for batch in good)
        notes.append(f"Images in {names} folders have no mask, and count as free of defects: {count:,} here.")
    return ImageSet(
        tuple(methods), tuple(batches), by, absolute(truth).name, tuple(dict.fromkeys(notes)), shapes.names
    )


def _masks(root: Path, shapes: ShapeReader, notes: list[str], is_truth: bool) -> Listings:
    """Those of a folder of images, a single image, a COCO file or LabelMe's files."""
    if root.suffix.lower() == ".json" and root.is_file():
        return shapes.read(root, notes, is_truth)
    tree = walk(root, mask_folders if is_truth else None)
    if is_labelme(tree):
        return shapes.read(root, notes, is_truth)
    listings, strays = tree
    if not listings:
        raise no_image(root)
    if strays:
        others = f", as are {len(strays) - 1:,} more" if len(strays) > 1 else ""
        notes.append(f"{strays[0].relative_to(root.parent)} is no kind of image, and is left out{others}.")
    return listings


class _Extras:
    """A folder that has a file for each image, and may have others too."""

    def __init__(self, root: Path | None, noun: str) -> None:
        self._root, self._noun = root, noun
        self._listings = walk(root, _all_but_masks).listings if root else {}
        if root and not self._listings:
            raise no_image(root)
        self._alike = group_by(self._listings, plain)

    def beside(self, key: Parts, wanted: Listing) -> ImageList | None:
        if self._root is None:
            return None
        if self._root.is_file() and len(wanted.files) == 1:
            return self._listings[()].images()
        alike = [key] if key in self._listings else self._alike.get(plain(key), [key])
        listing, *others = (
            self._listings.get(parts, Listing(self._root.joinpath(*parts))) for parts in alike
        )
        if others:
            raise InputError(
                f"A {self._noun} may be in {listing.path} or in {others[0].path}. Give one of them."
            )
        return _paired(wanted, listing, self._noun)


def _all_but_masks(folders: list[str]) -> list[str]:
    masks = mask_folders(folders)
    return [folder for folder in folders if folder not in masks] if masks else []


def _is_single_image(inputs: Sequence[_Masks]) -> bool:
    if not any(is_image(masks.root.name) and masks.root.is_file() for masks in inputs):
        return all(masks.root.is_file() and masks.size == 1 for masks in inputs)
    for masks in inputs:
        if masks.size > 1:
            raise InputError(
                f"{masks.root} holds {counted(masks.size, 'image')}, but a single one is given beside it. "
                "Give a folder for the truth and for each method, or one image for each."
            )
    return True


def _single_image(
    truths: Truths, predictions: Sequence[_Masks], extras: tuple[_Extras, _Extras]
) -> ImageBatch:
    """Its files pair whatever their names."""
    ((key, truth),) = truths.listings.items()
    masks = tuple(listing.images() for _, listings in predictions for listing in listings.values())
    beside = (extra.beside(key, truth) for extra in extras)
    return ImageBatch([pairing.stem(truth.files[0])], {}, truth.images(), masks, (), *beside)


def _batches(
    truths: Truths,
    predictions: Sequence[_Masks],
    extras: tuple[_Extras, _Extras],
    cdnet: bool,
    notes: list[str],
) -> list[ImageBatch]:
    offers = [_Masks(root, _by_truth(root, listings, truths)) for root, listings in predictions]
    required = truths.good_photographs() | truths.listings
    batches, passed_over = [], 0
    for key in sorted(set(required).union(*(offer for _, offer in offers))):
        listings = [offer.get(key, Listing(root.joinpath(*key))) for root, offer in offers]
        # Where the data set does not list its good parts, all methods must answer the same ones.
        wanted = required.get(key) or max(listings, key=lambda listing: len(listing.files))
        shared_rois: tuple[Roi, ...] = ()
        if cdnet:
            shared_rois, frames = cdnet_rois(wanted, notes), len(wanted.files)
            wanted, *listings = cdnet_frames(wanted, listings, notes)
            passed_over += frames - len(wanted.files)
        batches.append(
            ImageBatch(
                ["/".join((*key, pairing.stem(file))) for file in wanted.files],
                truths.columns(key),
                wanted.images() if key in truths.listings else None,
                tuple(_paired(wanted, listing) for listing in listings),
                shared_rois,
                *(extra.beside(key, wanted) for extra in extras),
            )
        )
    if passed_over:
        notes.append(f"temporalROI.txt leaves out {counted(passed_over, 'frame')}.")
    return batches


def _paired(wanted: Listing, offered: Listing, extra: str = "") -> ImageList:
    files = pairing.pair(wanted.path, wanted.files, offered.path, offered.files, extra)
    return replace(offered, files=files).images()


def _by_truth(root: Path, listings: Listings, truths: Truths) -> Listings:
    """A method's files, by the folder of truths that they answer to."""
    keys = {plain(key): key for key in truths.listings}
    found: Listings = {}
    for parts, listing in listings.items():
        key: Parts | None = parts
        if parts not in truths.listings:
            key = keys.get(plain(parts), truths.good_key(parts))
        if key is None and plain(parts) and plain(parts)[1:] in keys:
            raise InputError(
                f"{listing.path} answers to no folder of {truths.root}. If {root / parts[0]} holds one "
                f"method's predictions, give that folder, or {root / '*'} for all."
            )
        if key is None or key in found:
            raise pairing.unpaired(listing.path, listing.files, "truth", truths.root)
        found[key] = listing
    return found
