"""The images of a call, which may come as folders or as arrays."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from betastar.errors import InputError
from betastar.model.arguments import FilePath, Frame, is_path, several
from betastar.readers.images.folders import read_folders
from betastar.readers.images.imageset import ImageBatch, ImageSet, Roi
from betastar.readers.images.pairing import stem
from betastar.readers.images.pixels import ImageSource
from betastar.readers.images.rasters.nifti import is_nifti
from betastar.readers.images.stacks import is_stack_like, read_stacks
from betastar.readers.paths import absolute, method_names
from betastar.spelling import option
from betastar.words import listed

Predictions = FilePath | Iterable[FilePath] | Mapping[str, object] | Frame


@dataclass(frozen=True, eq=False, kw_only=True)
class ReadingOptions:
    """`api.parameters` explains each."""

    roi: object = None
    images: object = None
    convention: str | None = None
    cluster: object = None
    dimensions: Literal[2, 3] | None = None
    class_names: str | Path | Sequence[str] | None = None

    def __post_init__(self) -> None:
        if self.convention not in (None, "cdnet"):
            raise InputError(f'There is no convention "{self.convention}". Give "cdnet", or none.')
        if self.dimensions not in (None, 2, 3):
            raise InputError(
                f"{option('dimensions')} is {self.dimensions}. Give 2 for images, or 3 for volumes."
            )


def read_images(truth: object, predictions: Predictions, options: ReadingOptions) -> ImageSet:
    truth, roi, photographs = map(_repeatable, (truth, options.roi, options.images))
    methods, class_names = _named(predictions), _class_names(options.class_names)
    truth_path, roi_path, photographs_path = _path(truth), _path(roi), _path(photographs)
    roi_folder = roi_path if roi_path and roi_path.is_dir() else None
    paths = {name: Path(given) for name, given in methods.items() if is_path(given)}
    if truth_path and len(paths) == len(methods):
        if photographs is not None and not photographs_path:
            raise InputError(f"The masks are in folders, so give a folder for {option('images')} too.")
        has_roi_for_each, is_cdnet = roi_folder is not None, options.convention == "cdnet"
        images = read_folders(truth_path, paths, roi_folder, photographs_path, is_cdnet, class_names)
    else:
        if roi_folder:
            raise InputError(
                f"{roi}: arrays have no names to pair files with. Give a list of arrays for roi."
            )
        has_roi_for_each = is_stack_like(roi, truth, options.dimensions)
        rois = roi if has_roi_for_each else None
        images = read_stacks(truth, methods, rois, photographs, options.cluster, options.dimensions)
        images = replace(images, class_names={value: name for value, name in enumerate(class_names) if value})
    if roi is not None and not has_roi_for_each:
        images = replace(images, batches=_with_roi(images.batches, roi, options.dimensions))
    return replace(images, dimensions=options.dimensions)


def _path(given: object) -> Path | None:
    return Path(given) if is_path(given) else None


def _named(predictions: Predictions) -> dict[str, object]:
    # A dict, or a pandas frame with a column of images for each method.
    if hasattr(predictions, "items"):
        named = {str(name): _repeatable(images) for name, images in predictions.items()}
    else:
        paths = several(predictions)
        if not all(map(is_path, paths)):
            raise InputError(
                'Give folders for the truth and all predictions, or name the arrays: {"mine": masks}.'
            )
        named = dict(_by_name(list(map(Path, paths))))
    if not named:
        raise InputError("There are no predictions. Give those of one method or more.")
    return named


def _by_name(paths: Sequence[Path]) -> dict[str, Path]:
    """A file is called by its stem, unless only its ending sets it apart."""
    bare = [
        absolute(path.with_name(stem(path.name) or path.name) if path.is_file() else path) for path in paths
    ]
    names = method_names(bare if len(set(bare)) == len(bare) else paths)
    return dict(zip(names, paths, strict=True))


def _class_names(given: str | Path | Sequence[str] | None) -> list[str]:
    if given is None:
        return []
    from betastar.readers.boxes.labelme import NOT_JUDGED
    from betastar.readers.boxes.names import class_names

    # LabelMe's list of labels opens with the one that has the value -1.
    names = [name for name in class_names(given, "utf-8-sig") if name != NOT_JUDGED]
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"{option('class_names')} repeats {listed(repeated)}. Give each value its own name.")
    return names


def _with_roi(batches: tuple[ImageBatch, ...], roi: object, dimensions: int | None) -> tuple[ImageBatch, ...]:
    source = ImageSource.of_file(roi) if is_path(roi) else ImageSource("roi", roi)
    source = source._replace(dimensions=dimensions)
    shared = Roi.for_all(source)
    if len(shared.inside.shape) < 3 and not is_nifti(source.content):
        return tuple(replace(batch, shared_rois=(shared, *batch.shared_rois)) for batch in batches)
    # A volume is turned to each truth's axes, so it is read with each.
    return tuple(replace(batch, rois=[source] * len(batch.names)) for batch in batches)


def _repeatable(images: object) -> object:
    return list(images) if isinstance(images, Iterator) else images
