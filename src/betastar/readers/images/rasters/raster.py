"""Decoded pixels, before they are taken for a mask or a map."""

import math
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Array
from betastar.core.images.runs import Shape
from betastar.errors import InputError

MAX_PIXELS = 170_000_000
"""Of one image or page: a little under what Pillow will open."""
MAX_VOXELS = 1_000_000_000
MAX_BYTES = 2 * 2**30
"""Of a picture's file, which may be read whole before its size in pixels is known."""


class Raster(NamedTuple):
    pixels: Array
    rgba: bool = False
    """Each value packs the four bytes of a colour."""
    palette: Array | None = None
    """The packed colour of each index."""
    lossy: bool = False
    deep_colour: bool = False
    """The last axis holds channels of over 8 bits, which no single value can stand for."""
    bilevel: bool = False
    """The file can hold nothing but black and white."""

    @property
    def has_colours(self) -> bool:
        return self.rgba or self.palette is not None


def size(shape: Shape) -> str:
    return " × ".join(map(str, shape))


def check_limit(shape: Shape, limit: int) -> None:
    if math.prod(shape) > limit:
        raise InputError(f"{size(shape)} is past the limit of {limit:,} pixels. Cut it into tiles.")


def packed(channels: Array) -> Array:
    """One RGBA value from the bytes on the last axis: grey or RGB, each with or without alpha."""
    has_alpha = channels.shape[-1] % 2 == 0
    rgba = np.full((*channels.shape[:-1], 4), 255, np.uint8)
    rgba[..., :3] = channels[..., :-1] if has_alpha else channels
    if has_alpha:
        rgba[..., 3] = channels[..., -1]
    return rgba.view(np.uint32)[..., 0]


def from_channels(channels: Array) -> Raster:
    """A picture with its channels last. One value a pixel, wherever that loses nothing."""
    if channels.dtype == np.uint8:
        return Raster(packed(channels), rgba=True)
    has_alpha = channels.shape[-1] % 2 == 0
    colour = channels[..., :-1] if has_alpha else channels
    if not has_alpha or 0 < channels[..., -1].min() == channels[..., -1].max():
        if (colour == colour[..., :1]).all():
            return Raster(colour[..., 0])
        for scale in (1, 257):  # Bytes that were stored in 16 bits, as they are or stretched.
            narrow = (colour // scale).clip(0, 255)
            if np.array_equal(narrow * scale, colour):
                return from_channels(narrow.astype(np.uint8))
    return Raster(channels, deep_colour=True)
