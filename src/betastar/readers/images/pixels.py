"""From an image file, or an array, to a mask, a map of scores or a photograph."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Array, Bools, Ints
from betastar.core.images.runs import RunLengths, Shape
from betastar.core.images.scaling import bilinear, nearest
from betastar.errors import Answer, InputError
from betastar.model.arguments import FilePath
from betastar.readers.images import colours
from betastar.readers.images.rasters import arrays, nifti
from betastar.readers.images.rasters.decoding import decode
from betastar.readers.images.rasters.lossy import Cut, marks_of
from betastar.readers.images.rasters.raster import Raster, size
from betastar.readers.paths import located

_AT_THE_MIDDLE = Cut()
_FASTER_TYPES: dict[type, type] = {np.bool_: np.uint8, np.float16: np.float32}


class ImageSource(NamedTuple):
    """An array, a file's path, a `MaskFolder` or `Shapes`; and what messages call it."""

    place: str
    content: object
    reference: object = None
    """The NIfTI volume to whose axes this one is turned."""
    dimensions: int | None = None
    """2 for an image and 3 for a volume, where an option or its truth says which it is."""
    slices_last: bool = False
    """Its slices lie along the third axis, as NIfTI's do. They are moved to the first."""

    @classmethod
    def of_file(cls, path: FilePath) -> "ImageSource":
        return cls(str(path), str(Path(path).absolute()))

    @property
    def volume(self) -> object:
        """The first NIfTI volume that it stands for, if any."""
        contents = self.content.paths if isinstance(self.content, MaskFolder) else [self.content]
        return next(filter(nifti.is_nifti, contents), None)


class MaskFolder(NamedTuple):
    """Several masks of one image, as MVTec LOCO has them."""

    path: Path
    files: Sequence[str]

    @property
    def paths(self) -> list[str]:
        return [str(self.path / file) for file in self.files]


@dataclass(frozen=True, eq=False)
class Mask:
    coded: RunLengths
    """Its values are numbers, greys, colours as `colours` codes them, or indices into `palette`."""
    palette: Array | None = None
    """The colour that each index shows, where there are colours."""
    binary: bool = False
    """It can only say yes or no, so the value of its mark means nothing."""
    one_hot: bool = False
    files: Ints | None = None
    """In a folder of masks of one image: for each run, the number of the file that it comes from."""
    hidden: tuple[int, ...] = ()
    """The indices in use that the palette shows as black, beside the first that it does."""

    @property
    def shown(self) -> Array:
        return self.coded.values if self.palette is None else self.palette[self.coded.values]

    @property
    def marks(self) -> list[float]:
        """The distinct values that it shows, without 0."""
        return list(np.unique(self.shown[self.shown != 0]).tolist())


def read_mask(source: ImageSource, cut: Cut = _AT_THE_MIDDLE) -> Mask:
    if isinstance(source.content, MaskFolder):
        return _overlaid(source, source.content, cut)
    with located(source.place):
        raster = decode(source.content, source.reference, source.dimensions)
        axis = _channel_axis(raster, source.dimensions)
        if axis is not None:
            labels = _in_order(raster.pixels.argmax(axis).astype(np.uint8), source)
            return Mask(RunLengths.of(labels), one_hot=True)
        pixels = _in_order(raster.pixels, source)
        if raster.lossy:
            return Mask(RunLengths.of(marks_of(pixels, raster.rgba, cut)), binary=True)
        coded = RunLengths.of(pixels)
        if raster.palette is not None:
            return _through_palette(coded, raster.palette)
        if raster.rgba:
            coded = replace(coded, values=colours.shown(coded.values))
        elif coded.values.dtype.kind == "f":
            if np.isnan(coded.values).any():
                raise InputError("the mask holds NaN. Give those pixels a value, and ignore that value.")
            coded = replace(coded, values=colours.rounded(coded.values))
        return Mask(coded, binary=raster.bilevel or raster.pixels.dtype == bool)


def read_map(source: ImageSource, shape: Shape | None = None) -> Array:
    """One score a pixel, in the type in which it was saved; or, scaled bilinearly to `shape`, as floats."""
    with located(source.place):
        raster = decode(source.content, source.reference, source.dimensions)
        scores = _in_order(raster.pixels, source)
        if raster.has_colours:
            scores = _greys(scores, raster.palette)
        if shape is None or len(shape) != scores.ndim:
            return scores
        if scores.shape != shape and np.isinf(scores).any():
            raise InputError("an infinite score cannot be scaled. Give every pixel a finite number.")
        return bilinear(scores, shape)


def read_photograph(source: ImageSource, shape: Shape) -> Array:
    """Bytes of red, green and blue, on a last axis after `shape`. Other depths are stretched to fit."""
    with located(source.place):
        raster = decode(source.content, source.reference, len(shape), is_photograph=True)
        pixels = raster.pixels
        if raster.has_colours:
            rgba = pixels if raster.palette is None else raster.palette[pixels]
            pixels = np.ascontiguousarray(rgba)[..., None].view(np.uint8)
        elif pixels.ndim == len(shape):
            pixels = pixels[..., None].repeat(3, axis=-1)
        elif pixels.shape[-1] not in (3, 4):
            pixels = np.moveaxis(pixels, 0, -1)
        if pixels.ndim != len(shape) + 1 or pixels.shape[-1] not in (3, 4):
            raise InputError(f"its shape is {size(raster.pixels.shape)}. Give a photograph in grey or RGB.")
        if source.slices_last and len(shape) == 3:
            pixels = np.moveaxis(pixels, 2, 0)
        pixels = nearest(pixels[..., :3], shape)
        if pixels.dtype == np.uint8:
            return pixels
        levels = np.nan_to_num(pixels.astype(np.float32), posinf=0, neginf=0)
        stretched: Array = (levels - levels.min()) / (np.ptp(levels) or 1) * 255
        return stretched.round().astype(np.uint8)


def check_size(
    place: str, shape: Shape, other: str, wanted: Shape, remedy: str = "", *answers: Answer
) -> None:
    if shape != wanted:
        raise InputError(
            f"{place}: its size is {size(shape)}, but that of {other} is {size(wanted)}, "
            f"{'slices' if len(wanted) == 3 else 'rows'} first. "
            f"{remedy or 'Nothing is resized: save both at one size.'}",
            *answers,
        )


def _channel_axis(raster: Raster, dimensions: int | None) -> int | None:
    """An axis more than the image or the volume has must hold one-hot channels."""
    pixels = raster.pixels
    if raster.has_colours or pixels.ndim < 3 or pixels.ndim == dimensions:
        return None
    axis = arrays.one_hot_axis(pixels)
    if pixels.ndim > (dimensions or 3):
        if axis is None:
            raise InputError(
                f"its shape is {size(pixels.shape)}, and the axis to spare holds no one-hot channels. "
                "Save one channel, with the label of each pixel as argmax gives it."
            )
        return axis
    as_volumes = Answer({"dimensions": 3}, "read volumes")
    if axis is not None:
        as_channels = Answer({"dimensions": 2}, "read images, with channel 0 as the background")
        raise InputError("it may be one-hot channels, or a volume.", as_channels, as_volumes)
    if arrays.is_nearly_one_hot(pixels):
        raise InputError(
            "it is one-hot at most pixels, but not at all. If these are channels, save the label of each "
            "pixel, as argmax gives it.",
            as_volumes,
        )
    return None


def _in_order(pixels: Array, source: ImageSource) -> Array:
    """Slices first, and row after row in memory."""
    if pixels.ndim > 3:
        raise InputError(f"its shape is {size(pixels.shape)}. Give an image or a volume, in one channel.")
    if source.slices_last and pixels.ndim == 3:
        pixels = np.moveaxis(pixels, 2, 0)
    # NumPy has no fast sort or comparison for booleans, half floats or a foreign byte order.
    native = pixels.dtype.type
    return np.ascontiguousarray(pixels, _FASTER_TYPES.get(native, native))


def _palette_of(indices: Array, packed: Array) -> Array | None:
    """What each index shows. None for a palette that was never filled in, and is opaque black throughout."""
    palette = colours.shown(packed, np.flatnonzero(np.bincount(indices.ravel())))
    return None if not palette.any() and _is_visible(packed).all() else palette


def _is_visible(packed: Array) -> Bools:
    alpha = packed[:, None].view(np.uint8)[:, 3]
    return alpha > 0


def _through_palette(coded: RunLengths, packed: Array) -> Mask:
    palette = _palette_of(coded.values, packed)
    if palette is None:
        return Mask(coded)
    used = np.unique(coded.values)
    black = used[(palette[used] == 0) & _is_visible(packed[used])].tolist()
    if palette.max() >= colours.COLOUR:
        return Mask(coded, palette, hidden=tuple(black[1:]))
    if len(black) > 1:
        raise InputError(
            f"its palette shows the indices {colours.spell(black)} all as black. Save the labels as grey."
        )
    return Mask(replace(coded, values=palette.astype(np.uint8)[coded.values]))


def _greys(pixels: Array, packed: Array | None) -> Array:
    if packed is None:
        shown = colours.shown(pixels.ravel()).reshape(pixels.shape)
    else:
        palette = _palette_of(pixels, packed)
        shown = pixels if palette is None else palette[pixels]
    if shown.max() >= colours.COLOUR:
        raise InputError(
            "this is a picture in colour, not one score a pixel. "
            "Save the scores themselves, as .npy, float TIFF or grey PNG."
        )
    return shown.astype(np.uint8)


def _overlaid(image: ImageSource, folder: MaskFolder, cut: Cut) -> Mask:
    """The masks of a folder, the later over the earlier. One alone may have several classes."""
    sources = [
        image._replace(place=str(Path(image.place, file)), content=path)
        for file, path in zip(folder.files, folder.paths, strict=True)
    ]
    masks = [read_mask(source, cut) for source in sources]
    if len(masks) == 1:
        (only,) = masks
        return only if len(only.marks) > 1 else replace(only, files=(only.shown != 0).astype(np.uint16))
    files, values = np.zeros(masks[0].coded.shape, np.uint16), list[float]([0])
    for number, (source, mask) in enumerate(zip(sources, masks, strict=True), 1):
        check_size(source.place, mask.coded.shape, sources[0].place, files.shape)
        marks = mask.marks
        if len(marks) > 1:
            raise InputError(
                f"{source.place}: it holds {colours.spell(marks)}. Where an image has a folder of "
                "several masks, give each of them one value, and move out the files that are no masks."
            )
        files[mask.coded.where(mask.shown != 0).dense()] = number
        values.append(marks[0] if marks else 0)
    coded = RunLengths.of(files)
    return Mask(replace(coded, values=np.array(values)[coded.values]), files=coded.values)
