"""Which decoder takes a file or an array, and what any of them must give."""

import os

import numpy as np

from betastar.core.arrays import Array
from betastar.errors import InputError
from betastar.readers.images.rasters import arrays, netpbm, nifti, png
from betastar.readers.images.rasters.raster import MAX_BYTES, MAX_VOXELS, Raster, check_limit

ENDINGS = (
    *(".png", ".bmp", ".tif", ".tiff", ".jpg", ".jpeg", ".jp2", ".gif", ".webp", ".tga"),
    *(".pbm", ".pgm", ".ppm", ".pnm", ".pfm", ".npy", ".nii", ".nii.gz"),
)

_TIFF_MAGIC = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def decode(content: object, reference: object, dimensions: int | None, is_photograph: bool = False) -> Raster:
    """The first three are those of an `ImageSource`."""
    try:
        if nifti.is_nifti(content):
            raster = nifti.read(content, reference)
        elif isinstance(content, str):
            raster = _decode_file(content, dimensions)
        else:
            raster = arrays.read(content)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Decoders raise errors of many types on a damaged file.
        cause = (getattr(error, "strerror", None) or str(error)).partition("\n")[0].rstrip(".")
        raise InputError(f"cannot be read as an image ({cause}). Save or copy it again.") from None
    pixels = raster.pixels
    if pixels.dtype.kind not in "biuf" or not pixels.size or not pixels.ndim:
        raise InputError("this is not an array of numbers. Give one number a pixel.")
    if raster.deep_colour and not is_photograph:
        raise InputError(
            f"{8 * pixels.itemsize}-bit colour would be cut to 8 bits. Save it as one grey channel."
        )
    check_limit(pixels.shape, MAX_VOXELS)
    return raster._replace(pixels=_squeezed(pixels))


def _decode_file(path: str, dimensions: int | None) -> Raster:
    if path.lower().endswith(".npy"):
        return Raster(np.asarray(np.lib.format.open_memmap(path, "r")))
    with open(path, "rb") as file:  # noqa: PTH123 (making a Path is slow beside decoding a small mask)
        head, raster = file.peek(32)[:32], None
        if not head.startswith(_TIFF_MAGIC) and os.fstat(file.fileno()).st_size > MAX_BYTES:
            raise InputError(f"it is past the limit of {MAX_BYTES >> 30} GB. Cut it into tiles.")
        if head.startswith(png.MAGIC):
            raster = png.read(file.read())
        elif head.startswith(netpbm.MAGIC):
            raster = netpbm.read(file.read())
        elif head.startswith(_TIFF_MAGIC):
            from betastar.readers.images.rasters import tiff

            raster = tiff.read(file, dimensions)
        if raster is not None:
            return raster
        from betastar.readers.images.rasters import pillow

        return pillow.read(file, head)


def _squeezed(pixels: Array) -> Array:
    """Without the axes of length 1 that frameworks add."""
    while pixels.ndim > 2 and 1 in pixels.shape:
        spare = [axis for axis, length in enumerate(pixels.shape) if length == 1]
        pixels = pixels.squeeze(0 if 0 in spare else spare[-1])
    return np.atleast_2d(pixels)
