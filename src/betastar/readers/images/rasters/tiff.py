"""TIFF, which holds pictures and plain arrays alike, and does not always say which."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from threading import get_ident
from typing import BinaryIO

import imagecodecs
import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from betastar.core.arrays import Array
from betastar.errors import Answer, InputError
from betastar.readers.images.rasters.raster import (
    MAX_PIXELS,
    MAX_VOXELS,
    Raster,
    check_limit,
    from_channels,
    packed,
)

_FAX = (COMPRESSION.CCITTRLE, COMPRESSION.CCITTFAX3, COMPRESSION.CCITTFAX4)
"""Where a scanner's encoding of these is a little off, imagecodecs silently leaves the rest blank."""
_LOSSLESS = (COMPRESSION.LZW, COMPRESSION.PACKBITS, COMPRESSION.ADOBE_DEFLATE)
_GREYS = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
_PLAIN_COLOURS = (*_GREYS, PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE)
_ALPHA = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
_ORIENTATION = 274
_FAINT = 32
"""No picture is darker than this throughout, but the labels of a volume are."""


def read(file: BinaryIO, dimensions: int | None) -> Raster | None:
    """None for the kinds that are left to Pillow."""
    with _raising_logged_errors(), TiffFile(file) as tiff:
        page = tiff.pages.first
        check_limit((page.imagelength, page.imagewidth), MAX_PIXELS)
        if page.tilelength * page.tilewidth > MAX_PIXELS:
            raise ValueError("its tiles are larger than any image")
        if page.compression in _FAX or page.photometric not in _PLAIN_COLOURS:
            return None
        if _is_one_compressed_mask(tiff, page):
            # tifffile steps through the many strips in Python, which takes longer than all the counting.
            file.seek(0)
            pixels = imagecodecs.tiff_decode(file.read())
        else:
            page, pixels = _stacked(tiff)
        # These two write arrays, and choose the tags that say how to show them unasked.
        holds_array = tiff.is_shaped or tiff.is_imagej or page.software.startswith("tifffile")
        if _has_channels(pixels, page, holds_array, dimensions):
            raster = _with_channels(pixels, page)
        else:
            raster = _one_channel(pixels, page, holds_array)
        upright = _upright(raster.pixels, page.tags.valueof(_ORIENTATION, 1))
        return raster._replace(pixels=upright, lossy=page.compression == COMPRESSION.JPEG)


def _is_one_compressed_mask(tiff: TiffFile, page: TiffPage) -> bool:
    is_plain = page.dtype == np.uint8 and page.bitspersample == 8 and page.axes == "YX"
    return is_plain and page.compression in _LOSSLESS and not tiff.pages.is_multipage


def _stacked(tiff: TiffFile) -> tuple[TiffPage, Array]:
    """A page that stands for all, and the pixels of all but thumbnails."""
    series = [pages for pages in tiff.series if not pages.keyframe.is_reduced] or tiff.series
    if len({(pages.shape, pages.dtype) for pages in series}) > 1:
        raise InputError("its pages differ in size or type, so they make no volume. Keep one page.")
    check_limit((len(series), *series[0].shape), MAX_VOXELS)
    slices = [pages.asarray(maxworkers=1) for pages in series]
    return series[0].keyframe, slices[0] if len(slices) == 1 else np.stack(slices)


def _one_channel(pixels: Array, page: TiffPage, holds_array: bool) -> Raster:
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None and page.bitspersample <= 8:
        # The standard has 16 bits a channel, and some writers only 8.
        colours = page.colormap.T >> 8 if page.colormap.max() > 255 else page.colormap.T
        return Raster(pixels.view(np.uint8), palette=packed(colours))
    if holds_array:
        return Raster(pixels)
    if page.photometric == PHOTOMETRIC.MINISWHITE and pixels.dtype.kind in "bu":
        pixels = ~pixels if pixels.dtype == bool else (1 << page.bitspersample) - 1 - pixels
    return Raster(pixels * np.uint8(255), bilevel=True) if pixels.dtype == bool else Raster(pixels)


def _has_channels(pixels: Array, page: TiffPage, holds_array: bool, dimensions: int | None) -> bool:
    """Whether its samples are colour, and not slices: tifffile calls any axis of three or four colour."""
    has_alpha = page.samplesperpixel == 2 and any(sample in _ALPHA for sample in page.extrasamples)
    if page.samplesperpixel == 1 or (page.photometric in _GREYS and not has_alpha):
        return False
    if not holds_array:
        return True
    if page.axes.startswith("S") or pixels.dtype.char not in "BH" or pixels.ndim == dimensions:
        return False
    if dimensions is None and pixels.ndim == 3 and _may_be_slices(pixels):
        raise InputError(
            f"its last axis, of {pixels.shape[-1]}, may be colour or slices.",
            Answer({"dimensions": 2}, "read images in colour"),
            Answer({"dimensions": 3}, "read volumes"),
        )
    return True


def _with_channels(pixels: Array, page: TiffPage) -> Raster:
    channels = np.moveaxis(pixels, -3, -1) if page.axes.startswith("S") else pixels
    if channels.shape[-1] > 4:
        raise InputError(f"it has {channels.shape[-1]} channels. Save it in grey or RGB.")
    return from_channels(channels)


def _may_be_slices(channels: Array) -> bool:
    is_grey = (channels[..., :3] == channels[..., :1]).all()
    is_unseen = channels.shape[-1] == 4 and channels[..., :3].any() and not channels[..., 3].any()
    return bool(is_unseen or (not is_grey and channels.max() < _FAINT))


def _upright(pixels: Array, orientation: int) -> Array:
    """TIFF 6.0 numbers the corners that row 0 and column 0 may meet in; from 5 on, rows are columns."""
    flipped = {2: (-1,), 3: (-2, -1), 4: (-2,), 6: (-1,), 7: (-2, -1), 8: (-2,)}.get(orientation, ())
    return np.flip(pixels.swapaxes(-2, -1) if 5 <= orientation <= 8 else pixels, flipped)


@contextmanager
def _raising_logged_errors() -> Iterator[None]:
    """Where pages are cut off, tifffile logs it and goes on with those that are left."""
    errors, thread = [], get_ident()

    def keep(record: logging.LogRecord) -> bool:
        is_about_pixels = record.levelno >= logging.ERROR and "TiffTag" not in record.getMessage()
        if record.thread == thread and is_about_pixels:
            errors.append(record.getMessage().rpartition("> ")[2])
        return record.thread != thread

    logger = logging.getLogger("tifffile")
    logger.addFilter(keep)
    try:
        yield
    finally:
        logger.removeFilter(keep)
    if errors:
        raise ValueError(errors[0])
