"""NIfTI volumes, which are compared in space: each is turned to the axes of its truth."""

import gzip
import math
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from betastar.core.arrays import Array, Floats
from betastar.errors import InputError
from betastar.readers.images.rasters.raster import MAX_VOXELS, Raster, check_limit

_Volume = Any
"""An image of nibabel, which is mostly untyped."""

TOLERANCE = 0.1
"""Of a voxel. Headers round their positions, but by far less."""
_BEST_GZIP = 1032
"""No data shrink by more."""


def is_nifti(content: object) -> bool:
    """A path, or an image that nibabel has loaded."""
    if isinstance(content, str):
        return content.lower().endswith((".nii", ".nii.gz"))
    return hasattr(content, "dataobj") and hasattr(content, "affine")


def read(content: object, reference: object = None) -> Raster:
    volume = _opened(content)
    check_limit(volume.shape, MAX_VOXELS)
    path = content if isinstance(content, str) else ""
    is_packed = path.lower().endswith(".gz")
    if path:
        # nibabel fills all the memory that a header asks for before it reads.
        promised = math.prod(volume.shape) * volume.get_data_dtype().itemsize
        if promised > Path(path).stat().st_size * (_BEST_GZIP if is_packed else 1):
            raise ValueError("it is too short for the voxels that its header promises")
    if is_packed:
        with gzip.open(path) as file:
            voxels = _voxels(type(volume).from_stream(file))
            while file.read(1 << 20):  # The checksum comes last, and nibabel stops short of it.
                pass
    else:
        voxels = _voxels(volume)
    target = None if reference is None or reference is content else _opened(reference)
    if target is not None and _has_position(volume) and _has_position(target):
        voxels = _aligned(voxels, volume.affine, target)
    return Raster(voxels)


def _opened(content: object) -> _Volume:
    try:
        from nibabel.loadsave import load
    except ImportError:
        raise InputError("NIfTI needs an extra. Run: pip install 'betastar[nifti]'") from None
    return load(content) if isinstance(content, str) else content


def _voxels(volume: _Volume) -> Array:
    """Labels that were floats in memory may be stored as scaled integers, which miss them by half a step."""
    voxels, step = np.asarray(volume.dataobj), abs(getattr(volume.dataobj, "slope", 1))
    if step < 0.1 and volume.get_data_dtype().kind in "iu":
        whole: Array = voxels.round()
        return whole if np.abs(voxels - whole).max() <= 0.51 * step else voxels
    return voxels


def _has_position(volume: _Volume) -> bool:
    """Without either code, the affine is nibabel's guess."""
    return volume.affine is not None and any(volume.header.get(f"{form}form_code", 1) for form in "sq")


def _aligned(voxels: Array, affine: Floats, target: _Volume) -> Array:
    from nibabel import orientations

    turns: Any = orientations
    voxels = voxels.reshape(voxels.shape + (1,) * (3 - voxels.ndim))
    to_target = np.linalg.solve(target.affine, affine)
    turn = turns.io_orientation(to_target)
    turned: Array = turns.apply_orientation(voxels, turn)
    to_target = to_target @ turns.inv_ornt_aff(turn, voxels.shape)
    corners = _corners(turned.shape) @ to_target[:3, :3].T + to_target[:3, 3]
    apart = np.abs(corners - _corners(target.shape)).max()
    if apart > TOLERANCE:
        raise InputError(
            f"it lies on another grid than its truth: their corners are up to {apart:.3g} voxels apart. "
            "Resample it to the truth's grid or, if the voxels correspond, save it with the truth's affine."
        )
    return turned


def _corners(shape: tuple[int, ...]) -> Floats:
    return np.array(list(product(*((-0.5, length - 0.5) for length in (*shape, 1, 1)[:3]))))
