"""Arguments that many functions take: what users may pass, and the checks of a β or a share."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Protocol, TypeGuard

import numpy as np

from betastar.errors import InputError


class Frame(Protocol):
    """A data frame of pandas, polars, Arrow or the like."""

    @property
    def columns(self) -> object: ...


class Series(Protocol):
    """One of pandas, whose values go by their names."""

    def items(self) -> Iterable[tuple[object, object]]: ...


class Picture(Protocol):
    """An image of Pillow."""

    def getbands(self) -> object: ...


class Volume(Protocol):
    """An image of NiBabel."""

    @property
    def dataobj(self) -> object: ...


FilePath = str | PathLike[str]
Values = Iterable[object]
"""A list, an array, a Series or a tensor."""
Column = str | Values | Frame
"""The heading of a column, or several; or else its values, one for each case."""
Table = FilePath | Frame | Values
"""A file, a frame, a list of records or of rows, or a dict of columns."""
Tables = Table | Iterable[Table]
ByMethod = Mapping[str, Table] | Tables
"""Each method's values or table by its name; or tables that name the methods; or one method's values."""
Images = FilePath | Values | Picture | Volume
"""A folder, one image or volume, or a list or a stack of them."""


def several(given: Any) -> list[Any]:
    """An argument that may be one value, many or none, as a list."""
    if given is None:
        return []
    return [given] if np.isscalar(given) or isinstance(given, PathLike) else list(given)


def is_path(given: object) -> TypeGuard[FilePath]:
    return isinstance(given, str | PathLike)


def whole_seed(seed: "int | np.random.Generator") -> int:
    """A result names its seed, with which the run can be repeated. So a generator draws one."""
    return seed if isinstance(seed, int | np.integer) else int(np.random.default_rng(seed).integers(2**32))


def check_beta(beta: float) -> float:
    if not beta >= 0:
        raise InputError(f"β is {beta:g}. Give a number from 0 (precision) to inf (recall).")
    return float(beta)


def check_share(name: str, share: float) -> float:
    if not 0 < share <= 1:
        raise InputError(f"{name} is {share:g}. Give a share above 0 and at most 1, such as 0.95.")
    return share
