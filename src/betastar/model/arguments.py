"""Arguments that many functions take: one value or several, a path, a β, a share."""

from os import PathLike
from typing import Any

import numpy as np

from betastar.errors import InputError


def several(given: Any) -> list[Any]:
    """An argument that may be one value, many or none, as a list."""
    if given is None:
        return []
    return [given] if np.isscalar(given) or isinstance(given, PathLike) else list(given)


def is_path(given: object) -> bool:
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
