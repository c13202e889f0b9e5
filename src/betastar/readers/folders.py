"""Folders of images as they come: flat, nested, and laid out as MVTec AD and CDnet are."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from betastar.errors import InputError
from betastar.readers import pairing
from betastar.readers.images import ENDINGS, Picture
from betastar.readers.imageset import Album, ImageSet, Roi, Side, read_roi

Parts = tuple[str, ...]

# A data set keeps its masks in folders of these names, beside the photographs.
_MVTEC, _CDNET = "ground_truth", "groundtruth"
_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx")


@dataclass(frozen=True)
class _Listing:
    path: Path
    files: Sequence[str] = ()

    def side(self) -> Side:
        return Side(f"{self.path}{os.sep}", self.files, f"{self.path.absolute()}{os.sep}")


def method_names(folders: Sequence[Path]) -> dict[str, Path]:
    """Each folder by its name, with as many of its parents as it takes to tell it from the others."""
    paths = [_absolute(folder).parts for folder in folders]
    named = {}
    for folder, parts in zip(folders, paths, strict=True):
        if paths.count(parts) > 1:
            raise InputError(f"{folder} is given twice. Name each method's folder once.")
        others = [other for other in paths if other != parts]
        depth = next(n for n in range(1, len(parts) + 1) if all(other[-n:] != parts[-n:] for other in others))
        named["/".join(parts[-depth:])] = folder
    return named


def read_folders(truth: Path, methods: Mapping[str, Path], rois: tuple[Roi, ...], cdnet: bool) -> ImageSet:
    """List the images and pair them. None is opened, apart from regions of interest."""
    notes: list[str] = []
    truths, sites = _truths(truth, notes)
    offers = [_predictions(folder, truths, truth, notes) for folder in methods.values()]
    goods = {key for offer in offers for key in offer} | _good_folders(truth, sites)
    albums = []
    for key in sorted(truths.keys() | goods):
        listings = [
            offer.get(key, _Listing(root.joinpath(*key)))
            for offer, root in zip(offers, methods.values(), strict=True)
        ]
        wanted = truths.get(key) or _good_parts(truth, key, listings)
        own_rois: tuple[Roi, ...] = ()
        if cdnet:
            beside = _absolute(wanted.path).parent
            own_rois = tuple(
                read_roi(Picture(str(path), str(path))) for path in _beside(beside, "ROI.bmp", notes)
            )
            for path in _beside(beside, "temporalROI.txt", notes):
                wanted, *listings = _of_interest(path, wanted, *listings)
        sides = tuple(
            _Listing(each.path, pairing.pair(wanted.path, wanted.files, each.path, each.files)).side()
            for each in listings
        )
        names = ["/".join((*key, pairing.stem(file))) for file in wanted.files]
        side = wanted.side() if key in truths else None
        albums.append(Album(names, _columns(key, sites, truths), side, sides, rois + own_rois))
    if blank := sum(len(album.names) for album in albums if album.truth is None):
        notes.append(f'Images in "good" folders have no mask, and count as free of defects: {blank:,} here.')
    by = tuple(column for column in albums[0].columns if column != "folder") if len(sites) > 1 else ()
    return ImageSet(tuple(methods), tuple(albums), by, _absolute(truth).name, tuple(dict.fromkeys(notes)))


def _truths(root: Path, notes: list[str]) -> tuple[dict[Parts, _Listing], dict[Parts, str]]:
    """The masks by folder; and the videos or categories, each with the name of its folder of masks."""
    listings = _walk(root, notes, only=(_MVTEC, _CDNET))
    within, sites = {}, {}
    for parts, listing in listings.items():
        for depth in [n for n, part in enumerate(parts) if part.casefold() in (_MVTEC, _CDNET)][:1]:
            sites[parts[:depth]] = parts[depth].casefold()
            within[parts[:depth] + parts[depth + 1 :]] = listing
    if sites:
        notes.append(f'Only the folders named "{next(iter(sites.values()))}" are read as truth.')
    return within or listings, sites


def _predictions(
    root: Path, truths: Mapping[Parts, _Listing], truth: Path, notes: list[str]
) -> dict[Parts, _Listing]:
    """A method's files, by the folder of truths that they answer to."""
    keys = {_plain(key): key for key in truths}
    found: dict[Parts, _Listing] = {}
    for parts, listing in _walk(root, notes).items():
        plain = _plain(parts)
        key = parts if parts in truths else keys.get(plain)
        if key is None and plain[-1:] == ("good",) and "train" not in plain:
            key = next(((*each[:-1], "good") for each in truths if _plain(each[:-1]) == plain[:-1]), None)
        if key is None and plain and plain[1:] in keys:
            raise InputError(
                f"{listing.path} answers to no folder of {truth}. If {root / parts[0]} holds one method's "
                f"predictions, give that folder, or {root / '*'} for all."
            )
        if key is None or key in found:
            raise pairing.unpaired(listing.path, listing.files, "truth", truth)
        found[key] = listing
    return found


def _plain(parts: Parts) -> Parts:
    return tuple(part for part in map(str.casefold, parts) if part not in ("test", _MVTEC, _CDNET))


def _photographs(truth: Path, key: Parts) -> Path:
    """Where MVTec AD keeps the test photographs that go with a folder of predictions."""
    root = _absolute(truth).parent if _absolute(truth).name == _MVTEC else truth
    return root.joinpath(*key[:-1], "test", key[-1])


def _good_folders(truth: Path, sites: Mapping[Parts, str]) -> set[Parts]:
    keys = [("good",)] if _absolute(truth).name == _MVTEC else [(*site, "good") for site in sites]
    return {key for key in keys if _photographs(truth, key).is_dir()}


def _good_parts(truth: Path, key: Parts, listings: Sequence[_Listing]) -> _Listing:
    """The good images that every method must answer: the data set's, or else all that a method has."""
    if (photographs := _photographs(truth, key)).is_dir():
        return _walk(photographs, []).get((), _Listing(photographs))
    return max(listings, key=lambda listing: len(listing.files))


def _columns(key: Parts, sites: Mapping[Parts, str], truths: Mapping[Parts, _Listing]) -> dict[str, str]:
    folder = {"folder": "/".join(key) or "."}
    site = next((site for site in sites if key[: len(site)] == site), ())
    if _CDNET in sites.values():
        category = {"category": "/".join(site[:-1]) or "."} if max(map(len, sites)) > 1 else {}
        return category | {"video": "".join(site[-1:]) or "."} | folder
    if sites or max(map(len, truths)) > 1:
        return {"category": "/".join(site if sites else key[:1]) or "."} | folder
    return folder


def _beside(folder: Path, name: str, notes: list[str]) -> list[Path]:
    found = [path for path in folder.iterdir() if path.name.casefold() == name.casefold()][:1]
    if not found:
        notes.append(f"There is no {name} in {folder.name}, so it leaves nothing out.")
    return found


def _of_interest(path: Path, *listings: _Listing) -> list[_Listing]:
    """Only the frames from the first to the last that a temporalROI.txt gives."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        first, last = map(int, re.findall(r"[^\s,;]+", text))
    except (OSError, ValueError):
        raise InputError(
            f'{path}: it must hold the first and the last frame, as in "470 1700", in UTF-8.'
        ) from None
    kept = []
    for listing in listings:
        numbers = pairing.frames(listing.files) if listing.files else []
        if numbers is None:
            raise InputError(
                f"{listing.path}: the names must differ in a frame number alone, for {path} to apply."
            )
        files = [file for file, number in zip(listing.files, numbers, strict=True) if first <= number <= last]
        kept.append(_Listing(listing.path, files))
    if not kept[0].files:
        raise InputError(f"{path}: {kept[0].path} has no frame from {first} to {last}. Correct the range.")
    return kept


def _walk(root: Path, notes: list[str], only: Parts = ()) -> dict[Parts, _Listing]:
    """The images in each folder under `root`. Of the folders beside one named in `only`, none is entered."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}. Give a folder of images that can be read.")

    found, strays = {}, []
    for place, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        path = Path(place)
        if path.is_symlink() and path != root and path.parent.resolve().is_relative_to(path.resolve()):
            raise InputError(f"{path}: this link leads back to a folder that holds it. Remove it.")
        chosen = [folder for folder in folders if folder.casefold() in only]
        folders[:] = chosen or _visible(folders)
        files = [] if chosen else _visible(files)
        strays += [path / file for file in files if not file.lower().endswith(ENDINGS)]
        # Every method of a video repeats the same few thousand names.
        if images := [sys.intern(file) for file in files if file.lower().endswith(ENDINGS)]:
            found[path.relative_to(root).parts] = _Listing(path, images)
    if not found:
        raise InputError(f"{root} holds no image. The kinds that can be read are: {', '.join(ENDINGS)}.")
    if strays:
        others = f", as are {len(strays) - 1:,} more" if len(strays) > 1 else ""
        notes.append(f"{strays[0].relative_to(root.parent)} is no kind of image, and is left out{others}.")
    return found


def _visible(names: Sequence[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith(".") and name.casefold() not in _CLUTTER)


def _absolute(path: Path) -> Path:
    """Without following links, whose own names are the ones that the user chose."""
    return Path(os.path.normpath(path.absolute()))
