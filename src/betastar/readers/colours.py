"""The values of a mask as numbers: a grey is its level, and a colour gets a code above all levels."""

import re
from collections.abc import Iterable

import numpy as np

from betastar.core.arrays import Array
from betastar.errors import InputError

COLOUR = 1 << 31

Value = float | str | tuple[int, int, int]
"""A number, or a colour as (255, 0, 0), "255,0,0" or "#ff0000"."""


def shown(packed: Array, place: str) -> Array:
    """The value of each packed RGBA pixel, seen against black."""
    red, green, blue, alpha = packed.view(np.uint8).reshape(-1, 4).T.astype(np.uint32)
    if alpha.min() < 255:
        red, green, blue = ((channel * alpha + 254) // 255 for channel in (red, green, blue))
        if alpha.min() < alpha.max() and not (red | green | blue).any():
            raise InputError(
                f"{place}: it is part black and part transparent, so either could be the mark. "
                "Save the marks in white on black."
            )
    return np.where((red == green) & (green == blue), red, COLOUR | red << 16 | green << 8 | blue)


def parse(value: Value) -> float:
    """
    >>> parse("255"), parse("7, 7, 7"), spell([parse("#FF0080")])
    (255.0, 7, '255,0,128')
    """
    text = str(value).strip("()[] ")
    if re.fullmatch(r"#[0-9a-fA-F]{6}", text):
        return _code(*bytes.fromhex(text[1:]))
    if re.fullmatch(r"\d+ *, *\d+ *, *\d+", text) and max(channels := list(map(int, text.split(",")))) < 256:
        return _code(*channels)
    try:
        return float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise InputError(
            f'"{value}" is not a mask value. Give a number such as 255 or a colour such as 255,0,0, '
            "and repeat the option for each value."
        ) from None


def spell(values: Iterable[float], most: int = 12) -> str:
    """Values in the form that `parse` takes."""
    ordered = sorted(values)
    *others, last = [_word(value) for value in ordered[:most]] + ["more"] * (len(ordered) > most)
    separator = "; " if ordered[-1] >= COLOUR else ", "
    return f"{separator.join(others)} and {last}" if others else last


def _code(red: int, green: int, blue: int) -> int:
    return red if red == green == blue else COLOUR | red << 16 | green << 8 | blue


def _word(value: float) -> str:
    if COLOUR <= value < COLOUR + (1 << 24):
        return ",".join(map(str, int(value).to_bytes(4)[1:]))
    return repr(value).removesuffix(".0")
