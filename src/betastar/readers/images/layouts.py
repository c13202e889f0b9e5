"""Where data sets keep their masks and their good parts: MVTec AD, AD 2 and LOCO, VisA, BTAD and CDnet."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from betastar.core.grouping import group_by
from betastar.errors import InputError
from betastar.readers.images import pairing
from betastar.readers.images.imageset import Roi
from betastar.readers.images.listing import Listing, Parts, walk
from betastar.readers.images.pixels import ImageSource, MaskFolder, read_mask
from betastar.readers.images.rasters.raster import size
from betastar.readers.paths import absolute

_MVTEC, _CDNET = "ground_truth", "groundtruth"
_MASKS = (_MVTEC, _CDNET, "masks")
_WRAPPERS = ("test_public", "data")
"""Folders between a category and its masks."""
_UNTELLING = (_MVTEC, _CDNET, *_WRAPPERS, "test", "images", "masks", "input")
_GOOD = ("good", "normal", "ok")


def plain(parts: Parts) -> Parts:
    """A relative path as it is the same for truths, predictions and photographs."""
    return tuple(part for part in map(str.casefold, parts) if part not in _UNTELLING)


def mask_folders(folders: Sequence[str]) -> list[str]:
    """Among the folders in one place, those that a data set keeps its masks in."""
    has_photographs = "images" in map(str.casefold, folders)
    names = _MASKS if has_photographs else (_MVTEC, _CDNET)
    return [folder for folder in folders if folder.casefold() in names]


def _folders_in(parent: Path) -> list[str]:
    return [path.name for path in parent.iterdir() if path.is_dir()]


def _home(root: Path, parts: Parts) -> Parts:
    """The data set's folder of masks that a folder lies in, if any."""
    for depth, part in enumerate(parts):
        parent = root.joinpath(*parts[:depth])
        if part.casefold() in _MASKS and parent.is_dir() and part in mask_folders(_folders_in(parent)):
            return parts[: depth + 1]
    return ()


@dataclass(frozen=True)
class Truths:
    """The true masks of a test set."""

    root: Path
    listings: dict[Parts, Listing]
    """The masks by folder, without the folders that only a data set's layout adds."""
    sites: dict[Parts, Path]
    """Each video or category of a data set, with its folder of masks."""

    @classmethod
    def of(cls, root: Path, listings: dict[Parts, Listing], notes: list[str]) -> Self:
        """If there are folders named as data sets name those of their masks, only they are the truth."""
        within: dict[Parts, Listing] = {}
        sites: dict[Parts, Path] = {}
        for parts, listing in listings.items():
            if home := _home(root, parts):
                is_wrapped = len(home) > 1 and home[-2].casefold() in _WRAPPERS
                site = home[:-2] if is_wrapped else home[:-1]
                masks = root.joinpath(*home)
                if sites.setdefault(site, masks) != masks:
                    raise InputError(f"{sites[site]} and {masks} may each be the truth. Give one of them.")
                within[site + parts[len(home) :]] = listing
        if sites:
            notes.append(f'Only the folders named "{next(iter(sites.values())).name}" are read as truth.')
        return cls(root, within or listings, sites)

    def answered_by(self, predicted: Collection[Parts]) -> Self:
        """Where a method has files in place of the truth's folders, each folder holds one image's masks."""
        answered = set(map(plain, predicted))
        answered_apart = {key[:-1] for key in self.listings if plain(key) in answered}
        merged = {
            parent: [self.listings[key] for key in keys]
            for parent, keys in group_by(self.listings, lambda key: key[:-1]).items()
            if plain(parent) in answered and parent not in answered_apart and parent not in self.listings
        }
        kept = {key: listing for key, listing in self.listings.items() if key[:-1] not in merged}
        for parent, listings in merged.items():
            # A folder is paired as a file of its name would be.
            sources = {
                f"{masks.path.name}.*": ImageSource(
                    str(masks.path), MaskFolder(masks.path.absolute(), masks.files)
                )
                for masks in listings
            }
            kept[parent] = Listing(listings[0].path.parent, list(sources), sources)
        return replace(self, listings=kept)

    def good_key(self, parts: Parts) -> Parts | None:
        """The key of a method's folder of good parts, which need no masks, if it is one."""
        *parent, name = plain(parts) or ("",)
        if name not in _GOOD or "train" in parent:
            return None
        return next(((*key[:-1], name) for key in self.listings if plain(key[:-1]) == tuple(parent)), None)

    def good_photographs(self) -> dict[Parts, Listing]:
        """The data set's own good test parts, which every method must answer."""
        sites = {(): absolute(self.root)} if absolute(self.root).name == _MVTEC else self.sites
        found = {}
        for site, masks in sites.items():
            test = masks.parent if masks.parent.name in ("test", "test_public") else masks.parent / "test"
            for name in _GOOD:
                if (test / name).is_dir():
                    found[(*site, name)] = walk(test / name).listings.get((), Listing(test / name))
        return found

    def columns(self, key: Parts) -> dict[str, str]:
        """The levels that a folder can be grouped by, the widest first."""
        site = next((site for site in self.sites if key[: len(site)] == site), ())
        levels: dict[str, Parts] = {}
        if any(masks.name.casefold() == _CDNET for masks in self.sites.values()):
            if max(map(len, self.sites)) > 1:
                levels["category"] = site[:-1]
            levels["video"] = site[-1:]
        elif self.sites:
            levels["category"] = site
        elif max(map(len, self.listings)) > 1:
            levels["category"] = key[:1]
        levels["folder"] = key
        return {level: "/".join(parts) or "." for level, parts in levels.items()}


def cdnet_rois(truths: Listing, notes: list[str]) -> tuple[Roi, ...]:
    path = _beside(truths, "ROI.bmp", notes)
    if path is None:
        return ()
    roi = Roi.for_all(ImageSource.of_file(path))
    frame = read_mask(truths.images()[0]).coded.shape
    if roi.inside.shape == frame:
        return (roi,)
    notes.append(
        f"The ROI.bmp of {path.parent.name} is {size(roi.inside.shape)} and its frames are {size(frame)}, "
        "so only the truth's value 85 marks what is outside it."
    )
    return ()


def cdnet_frames(truths: Listing, others: Sequence[Listing], notes: list[str]) -> list[Listing]:
    """All these listings, with only the frames from the first to the last that temporalROI.txt gives."""
    path = _beside(truths, "temporalROI.txt", notes)
    if path is None:
        return [truths, *others]
    try:
        first, last = map(int, re.findall(r"[^\s,;]+", path.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError):
        raise InputError(
            f'{path}: it must hold the first and the last frame, as in "470 1700", in UTF-8.'
        ) from None
    kept = []
    for listing in (truths, *others):
        numbers = pairing.frames(listing.files) if listing.files else []
        if numbers is None:
            raise InputError(
                f"{listing.path}: the names must differ in a frame number alone, for {path} to apply."
            )
        files = [file for file, number in zip(listing.files, numbers, strict=True) if first <= number <= last]
        kept.append(replace(listing, files=files))
    if not kept[0].files:
        raise InputError(f"{path}: {truths.path} has no frame from {first} to {last}. Correct the range.")
    return kept


def _beside(truths: Listing, name: str, notes: list[str]) -> Path | None:
    folder = absolute(truths.path).parent
    found = next((path for path in folder.iterdir() if path.name.casefold() == name.casefold()), None)
    if found is None:
        notes.append(f"There is no {name} in {folder.name}, so it leaves nothing out.")
    return found
