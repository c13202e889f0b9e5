"""A test set: each image's truth beside every method's prediction, from files or from arrays."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from betastar.core.runs import Runs
from betastar.errors import InputError
from betastar.model.groups import Key
from betastar.readers.colours import spell
from betastar.readers.images import Picture, read_mask


class Roi(NamedTuple):
    """A region of interest: only the pixels inside it exist."""

    place: str
    inside: Runs


class Pair(NamedTuple):
    """One image. A good part may have no truth, which stands for a blank one."""

    name: str
    truth: Picture | None
    predictions: tuple[Picture, ...]
    rois: tuple[Roi, ...]


@dataclass(frozen=True, eq=False)
class Side:
    """The truths, or one method's predictions: the names of files that follow `prefix`, or else arrays."""

    prefix: str
    items: Sequence[Any]
    absolute_prefix: str = ""
    """For workers, whose current folder may be another."""

    def __getitem__(self, index: int) -> Picture:
        item = self.items[index]
        if self.absolute_prefix:
            return Picture(self.prefix + item, self.absolute_prefix + item)
        return Picture(f"{self.prefix}[{index}]", np.asarray(item) if isinstance(item, str) else item)


@dataclass(frozen=True, eq=False)
class Album:
    """Images that are kept together, such as the frames of a video. `columns` is what `by` can take."""

    names: Sequence[str]
    columns: Key
    truth: Side | None
    predictions: tuple[Side, ...]
    rois: tuple[Roi, ...] = ()


@dataclass(frozen=True, eq=False)
class ImageSet:
    methods: tuple[str, ...]
    albums: tuple[Album, ...]
    usual_by: tuple[str, ...] = ()
    source: str = ""
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return sum(len(album.names) for album in self.albums)

    def __iter__(self) -> Iterator[Pair]:
        for album in self.albums:
            for index, name in enumerate(album.names):
                truth = album.truth[index] if album.truth else None
                yield Pair(name, truth, tuple(side[index] for side in album.predictions), album.rois)

    def groups(self, by: Sequence[str]) -> list[Key]:
        """Each image's group, which is empty where all are ranked together."""
        columns = [column.casefold() for column in by] or self.usual_by
        known = [*self.albums[0].columns, "none"]
        if unknown := [column for column in columns if column not in known]:
            raise InputError(
                f'These images cannot be grouped by "{unknown[0]}". --by takes: {", ".join(known)}.'
            )
        keys = [{each: album.columns[each] for each in columns if each != "none"} for album in self.albums]
        return [key for key, album in zip(keys, self.albums, strict=True) for _ in album.names]


def from_arrays(truth: Any, predictions: Mapping[str, Any], rois: tuple[Roi, ...]) -> ImageSet:
    """From a list or a stack of images for the truth and for each method. A 2-D array is one image."""
    truths = _side("truth", truth)
    sides = tuple(_side(str(method), images) for method, images in predictions.items())
    for side in sides:
        if len(side.items) != len(truths.items):
            raise InputError(
                f"{side.prefix} has {len(side.items):,} images and the truth has {len(truths.items):,}. "
                "Give one prediction for each image."
            )
    album = Album(list(map(str, range(len(truths.items)))), {}, truths, sides, rois)
    return ImageSet(tuple(side.prefix for side in sides), (album,))


def read_roi(picture: Picture) -> Roi:
    mask = read_mask(picture)
    values = np.unique(mask.values[mask.values != 0]).tolist()
    if len(values) != 1:
        found = f"the non-zero values {spell(values)}" if values else "nothing but 0"
        raise InputError(
            f"{picture.place}: this region of interest holds {found}. Draw it in white on black."
        )
    return Roi(picture.place, mask.where(mask.values != 0))


def _side(name: str, images: Any) -> Side:
    if isinstance(images, Iterator):
        images = list(images)
    if isinstance(images, str | Mapping) or not hasattr(images, "__len__") or not len(images):
        raise InputError(
            f"{name}: give a list or a stack of arrays, or else a folder for it and all the others."
        )
    return Side(name, [images] if np.ndim(images[0]) == 1 else images)
