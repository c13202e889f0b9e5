"""A test set as a list, a stack or a Series of images, or of their paths, for the truth and each method."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Protocol, TypeGuard

import numpy as np

from betastar.core.images.runs import Shape
from betastar.errors import InputError
from betastar.model.arguments import is_path
from betastar.readers.images.imageset import ImageBatch, ImageList, ImageSet
from betastar.readers.images.pixels import ImageSource
from betastar.readers.images.rasters.arrays import LEAST_PROOF, one_hot_axis, read, untracked
from betastar.readers.images.rasters.nifti import is_nifti


class _Items(Protocol):
    """A list, an array, a tensor or a Series."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> object: ...

    def __iter__(self) -> Iterator[object]: ...


@dataclass(frozen=True, eq=False)
class _Arrays:
    """Images in memory, which messages call by their place in the stack."""

    name: str
    images: _Items

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: int) -> ImageSource:
        image = self.images[index]
        # Text among arrays is no path.
        return ImageSource(f"{self.name}[{index}]", np.asarray(image) if isinstance(image, str) else image)


def read_stacks(
    truth: object,
    predictions: Mapping[str, object],
    rois: object,
    photographs: object,
    cluster: object,
    dimensions: int | None,
) -> ImageSet:
    """Images pair by position. An array of two axes is one image, and so is one of `dimensions`."""
    others = {"roi": rois, "images": photographs, "cluster": cluster}
    _check_indexes([("truth", truth), *predictions.items(), *others.items()])
    if dimensions != 3:
        _check_not_one_hot(truth)
    truths = _listed("truth", truth, dimensions)

    def beside_truth(name: str, images: object) -> ImageList:
        found = _listed(name, images, dimensions)
        if len(found) != len(truths):
            raise InputError(
                f"{name} has {len(found):,} images and the truth has {len(truths):,}. "
                "Give one for each image."
            )
        return found

    names = _index(truth) if isinstance(truths, _Arrays) else [Path(file.place).name for file in truths]
    batch = ImageBatch(
        list(map(str, names if len(set(names)) == len(truths) else range(len(truths)))),
        {},
        truths,
        tuple(beside_truth(method, images) for method, images in predictions.items()),
        rois=None if rois is None else beside_truth("roi", rois),
        photographs=None if photographs is None else beside_truth("images", photographs),
    )
    return ImageSet(tuple(predictions), (batch,))


def is_stack_like(images: object, truth: object, dimensions: int | None) -> bool:
    """Whether `images` are several of the truth's images, and not a single one."""
    if not _has_items(images) or not _is_stack(images, dimensions):
        return False
    given, wanted = _listed("roi", images, dimensions), _listed("truth", truth, dimensions)
    if isinstance(given, _Arrays) and isinstance(wanted, _Arrays):
        return math.prod(_shape(given.images[0])) == math.prod(_shape(wanted.images[0]))
    return True


def _listed(name: str, images: object, dimensions: int | None) -> _Arrays | list[ImageSource]:
    """The arrays, or the files."""
    is_file = is_path(images) and Path(images).is_file()
    if is_file or is_nifti(images) or hasattr(images, "getbands"):
        images = [images]
    if not _has_items(images):
        raise InputError(
            f"{name}: give a list or a stack of arrays, or else a folder for it and all the others."
        )
    if not hasattr(images, "columns") and all(map(is_path, images)):
        return [ImageSource.of_file(path) for path in filter(is_path, images)]
    if not _is_stack(images, dimensions):
        return _Arrays(name, [untracked(images)])
    if isinstance(images, list | tuple) or _index(images):
        return _Arrays(name, list(map(untracked, images)))
    return _Arrays(name, untracked(images))


def _has_items(images: object) -> TypeGuard[_Items]:
    if isinstance(images, str | Mapping) or getattr(images, "ndim", 1) == 0:
        return False
    return hasattr(images, "__len__") and len(images) > 0


def _is_stack(images: _Items, dimensions: int | None) -> bool:
    """Whether its items are images, and not the rows or the slices of one."""
    if getattr(images, "ndim", 0) == dimensions or hasattr(images, "columns"):
        return False
    first = next(iter(images))
    if isinstance(first, list | tuple):
        return not (first and np.isscalar(first[0]))
    return is_nifti(first) or len(_shape(first)) != 1


def _shape(image: object) -> Shape:
    """Without converting an array or a tensor."""
    return tuple(image.shape if hasattr(image, "shape") else np.asarray(image).shape)


def _index(images: object) -> Sequence[object]:
    """The labels of a pandas Series."""
    is_series = hasattr(images, "iloc") and getattr(images, "ndim", 0) == 1
    return list(images.index) if is_series and hasattr(images, "index") else []


def _check_indexes(named: list[tuple[str, object]]) -> None:
    indexed = [(name, _index(images)) for name, images in named]
    for (name, index), (other, others) in combinations(indexed, 2):
        was_reset = list(range(len(index))) in (index, others) and set(index) != set(others)
        if index != others and not was_reset and not set(index).isdisjoint(others):
            raise InputError(
                f"The indexes of {name} and {other} share labels at other positions. To pair by label, give "
                "series.loc[truth.index]; to pair by position, list(series)."
            )


def _check_not_one_hot(truth: object) -> None:
    if getattr(truth, "ndim", 0) != 3 or math.prod(_shape(truth)[1:]) < LEAST_PROOF:
        return
    with suppress(InputError):
        if one_hot_axis(read(truth).pixels) is None:
            return
    raise InputError(
        "truth: this may be the one-hot channels of one image, or a stack of images. "
        "Give [truth] with dimensions=2 for the first, or list(truth) for the second."
    )
