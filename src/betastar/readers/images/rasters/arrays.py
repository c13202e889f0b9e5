"""Images in memory: arrays, tensors, nested lists and Pillow's images."""

from typing import TypeVar

import numpy as np

from betastar.core.arrays import Array
from betastar.readers.images.rasters.raster import Raster

Given = TypeVar("Given")

MOST_CHANNELS = 255
LEAST_PROOF = 64
"""Slices of fewer pixels may complement each other by chance."""

_GRID, _NEARLY_ALL = 8, 0.8


def read(content: object) -> Raster:
    if hasattr(content, "getbands"):
        from PIL import Image

        from betastar.readers.images.rasters.pillow import from_image

        if isinstance(content, Image.Image):
            return from_image(content)
    pixels = np.asarray(untracked(content))
    # JAX and TensorFlow add their own floats to NumPy, which does not know them for numbers.
    is_foreign_float = pixels.dtype.type.__name__.startswith(("bfloat", "float8"))
    return Raster(pixels.astype(np.float32) if is_foreign_float else pixels)


def untracked(content: Given) -> Given:
    """A PyTorch tensor as NumPy can take it: without gradients, on the CPU, and not in bfloat16."""
    if not hasattr(content, "detach"):
        return content
    tensor = content.detach().cpu()
    plain: Given = tensor.float() if "bfloat16" in str(tensor.dtype) else tensor
    return plain


def one_hot_axis(pixels: Array) -> int | None:
    """The first or the last axis, if at every pixel it holds a single 1, or 255, among zeros."""
    return next((axis for axis in (0, -1) if _one_hot_share(pixels, axis) == 1), None)


def is_nearly_one_hot(pixels: Array) -> bool:
    """As the channels of a softmax are, once each is cut at a threshold."""
    return any(
        pixels.size // pixels.shape[axis] >= LEAST_PROOF and _one_hot_share(pixels, axis) > _NEARLY_ALL
        for axis in (0, -1)
    )


def _one_hot_share(pixels: Array, axis: int) -> float:
    if not 1 < pixels.shape[axis] <= MOST_CHANNELS:
        return 0
    by_pixel = np.moveaxis(pixels, axis, 0)
    # A coarse grid rules most volumes out, without a pass over them.
    grid = by_pixel[:, *(slice(None, None, length // _GRID + 1) for length in by_pixel.shape[1:])]
    if _share_of_single_marks(grid) < 0.5:
        return 0
    return _share_of_single_marks(by_pixel)


def _share_of_single_marks(by_pixel: Array) -> float:
    is_single = np.count_nonzero(by_pixel, axis=0) == 1
    return float(np.mean(is_single & np.isin(by_pixel.max(axis=0), (1, 255))))
