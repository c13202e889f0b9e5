"""From an image file, or an array, to a mask or a map of scores. Nothing is resized or rescaled."""

import math
import warnings
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from betastar.core.arrays import Array
from betastar.core.runs import Coded, Shape
from betastar.errors import InputError
from betastar.readers import colours

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

FORMATS = ("PNG", "BMP", "TIFF", "JPEG", "GIF", "PPM", "WEBP")
ENDINGS = (
    ".png",
    ".bmp",
    ".tif",
    ".tiff",
    ".jpg",
    ".jpeg",
    ".gif",
    ".pbm",
    ".pgm",
    ".ppm",
    ".webp",
    ".npy",
    ".nii",
    ".nii.gz",
)

MAX_PIXELS = 170_000_000
"""Of one image or page: a little under what Pillow will open."""
MAX_VOXELS = 1_000_000_000

_PLAIN_MODES = ("L", "I", "F", "I;16", "I;16B", "I;16L", "I;16N")


class Picture(NamedTuple):
    """An array or a file's path, and what messages call it."""

    place: str
    content: Any


class _Decoded(NamedTuple):
    pixels: Array
    rgba: bool = False
    """Each value packs the four bytes of a colour."""
    palette: Array | None = None
    lossy: bool = False


def read_mask(picture: Picture) -> Coded:
    """The values that a mask shows: numbers, greys, and colours as `colours` codes them."""
    pixels, rgba, palette, lossy = _decode(picture)
    if lossy:
        brightest = pixels.view(np.uint8).reshape(*pixels.shape, 4)[..., :3].max(axis=-1) if rgba else pixels
        mask = Coded.of(brightest >= 128)
        return replace(mask, values=mask.values * np.uint8(255))
    mask = Coded.of(pixels)
    if rgba or palette is not None:
        packed = mask.values if palette is None else palette[mask.values]
        return replace(mask, values=colours.shown(packed, picture.place))
    if mask.values.dtype.kind == "f" and np.isnan(mask.values).any():
        raise InputError(f"{picture.place}: the mask holds NaN. Give those pixels a value, and --ignore it.")
    return mask


def read_map(picture: Picture) -> Array:
    """One score a pixel, in the type in which it was saved."""
    pixels, rgba, palette, _ = _decode(picture)
    if not rgba and palette is None:
        return pixels
    shown = colours.shown((pixels if palette is None else palette[pixels]).ravel(), picture.place)
    if shown.max() >= colours.COLOUR:
        raise InputError(
            f"{picture.place}: this is a picture in colour, not one score a pixel. "
            "Save the scores themselves, as .npy, float TIFF or grey PNG."
        )
    return shown.astype(np.uint8).reshape(pixels.shape)


def size(shape: Shape) -> str:
    return " × ".join(map(str, shape))


def _decode(picture: Picture) -> _Decoded:
    place, content = picture
    try:
        if not isinstance(content, str):
            decoded = _Decoded(np.asarray(content))
        elif content.lower().endswith(".npy"):
            decoded = _Decoded(np.asarray(np.lib.format.open_memmap(content, "r")))
        elif content.lower().endswith((".nii", ".nii.gz")):
            decoded = _Decoded(_nifti(content, place))
        else:
            decoded = _pillow(content, place)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Decoders raise errors of many types on a damaged file.
        cause = (getattr(error, "strerror", None) or str(error)).partition("\n")[0].rstrip(".")
        raise InputError(f"{place}: cannot be read as an image ({cause}). Save or copy it again.") from None
    return decoded._replace(pixels=_checked(decoded.pixels, place))


def _checked(pixels: Array, place: str) -> Array:
    """An image or a volume of numbers, without the axes of length 1 that frameworks add."""
    if pixels.dtype.kind not in "biuf" or not pixels.size or not pixels.ndim:
        raise InputError(f"{place}: this is not an array of numbers. Give one number a pixel.")
    _limit(pixels.shape, MAX_VOXELS, place)
    while pixels.ndim > 2 and 1 in pixels.shape:
        pixels = pixels.squeeze(0 if pixels.shape[0] == 1 else -1 - pixels.shape[::-1].index(1))
    if pixels.ndim > 3:
        raise InputError(
            f"{place}: its shape is {size(pixels.shape)}. Give an image or a volume, in one channel."
        )
    # NumPy has no fast sort or comparison for booleans, half floats or a foreign byte order.
    usual = {"?": "B", "e": "f"}.get(pixels.dtype.char, pixels.dtype.char)
    return np.ascontiguousarray(np.atleast_2d(pixels), usual)


def _limit(shape: Shape, limit: int, place: str) -> None:
    if math.prod(shape) > limit:
        raise InputError(f"{place}: {size(shape)} is past the limit of {limit:,} pixels. Cut it into tiles.")


def _nifti(path: str, place: str) -> Array:
    try:
        from nibabel.loadsave import load
    except ImportError:
        raise InputError(f"{place}: NIfTI needs an extra. Run: pip install 'betastar[nifti]'") from None
    volume: Any = load(path)
    _limit(volume.shape, MAX_VOXELS, place)
    return np.asarray(volume.dataobj)


def _pillow(path: str, place: str) -> _Decoded:
    from PIL import Image, UnidentifiedImageError

    try:
        quiet = warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning)
        # Given a path, Pillow maps a raw TIFF into memory, and scrambles it if it is tagged as rotated.
        with quiet, open(path, "rb") as file, Image.open(file, formats=FORMATS) as image:  # noqa: PTH123
            # The further pictures in a camera's JPEG are previews.
            count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
            return _page(image, place) if count == 1 else _pages(image, count, place)
    except Image.DecompressionBombError:
        raise InputError(
            f"{place}: it is past the limit of {MAX_PIXELS:,} pixels. Cut it into tiles."
        ) from None
    except UnidentifiedImageError:
        raise InputError(
            f"{place}: this is damaged, or not a kind of image that can be read. "
            "Save it again as PNG, as TIFF of at most 32 bits, or as .npy."
        ) from None


def _pages(image: "ImageFile", count: int, place: str) -> _Decoded:
    _limit((count, image.height, image.width), MAX_VOXELS, place)
    first, pages = (image.size, image.mode), []
    for number in range(count):
        image.seek(number)
        if (image.size, image.mode) != first:
            raise InputError(
                f"{place}: its pages differ in size or type, so they make no volume. Keep one page."
            )
        page = _page(image, place)
        pages.append(page.pixels if page.palette is None else page.palette[page.pixels])
    return _Decoded(np.stack(pages), page.rgba or page.palette is not None)


def _page(image: "ImageFile", place: str) -> _Decoded:
    from PIL import Image, ImageOps

    _limit((image.height, image.width), MAX_PIXELS, place)
    if image.mode in ("RGB", "RGBA") and any(
        ";16B" in str(t.args) or "RGB;16" in str(t.args) for t in image.tile
    ):
        raise InputError(f"{place}: 16-bit colour would be cut to 8 bits. Save it as one grey channel.")
    lossy = image.format in ("JPEG", "MPO")
    image.load()
    if "exif" in image.info:
        ImageOps.exif_transpose(image, in_place=True)
    if image.mode in _PLAIN_MODES:
        return _Decoded(np.asarray(image), lossy=lossy)
    if image.mode == "1" or (image.mode == "P" and _is_grey(image)):
        return _Decoded(np.asarray(image.convert("L")))
    if image.mode == "P":
        swatches: Image.Image = image.crop((0, 0, 256, 1))
        swatches.frombytes(bytes(range(256)))
        return _Decoded(np.asarray(image), palette=_packed(swatches)[0])
    return _Decoded(_packed(image), rgba=True, lossy=lossy)


def _is_grey(image: "ImageFile") -> bool:
    palette = image.getpalette() or []
    return not image.has_transparency_data and palette[::3] == palette[1::3] == palette[2::3]


def _packed(image: Any) -> Array:
    return np.asarray(image if image.mode == "RGBA" else image.convert("RGBA")).view(np.uint32)[..., 0]
