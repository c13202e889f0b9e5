"""The look that all figures share. Their text is 8 pt when they are set at one column's width (85 mm)."""

import textwrap
from typing import NamedTuple
from unicodedata import east_asian_width

from betastar.views.writers.cells import printable

WIDTH, HEIGHT, FONT_SIZE = 280, 200, 11
FONT = "Helvetica, Arial, sans-serif"


class Shades(NamedTuple):
    light: str
    dark: str


Colour = str
"""A key of `COLOURS`."""

_OF_METHODS = {
    "blue": Shades("#0072b2", "#4aa3e8"),
    "red": Shades("#d55e00", "#f4803c"),
    "green": Shades("#009e73", "#2fc79b"),
    "pink": Shades("#cc79a7", "#e79bc5"),
    "amber": Shades("#e69f00", "#f2c744"),
    "sky": Shades("#56b4e9", "#a5e3f5"),
    "wine": Shades("#882255", "#d9506f"),
    "olive": Shades("#7d7d1f", "#a9b83e"),
}
METHOD_COLOURS = tuple(_OF_METHODS)
"""Six of Okabe and Ito's and two after Tol's, which colour-blind readers can tell apart."""

COLOURS = _OF_METHODS | {
    "paper": Shades("#ffffff", "#1b1e25"),
    "ink": Shades("#1a1d24", "#e9ebf0"),
    "muted": Shades("#596070", "#a2a9b8"),
    "grey": Shades("#b4b8c1", "#596070"),
    "faint": Shades("#eceef2", "#2a2e38"),
    "accent": Shades("#5b3fd1", "#a995ff"),
}


def text_width(text: str) -> float:
    """In pixels, erring on the wide side."""
    return FONT_SIZE * sum(map(_ems, text))


def _ems(letter: str) -> float:
    if east_asian_width(letter) in "WF":
        return 1
    return 0.72 if letter.isupper() else 0.56


def fold(name: str, width: float) -> list[str]:
    """A name as lines of about this width. Only past four lines is it cut."""
    name = printable(name)
    letters = max(int(len(name) * width / max(text_width(name), 1)), 4)
    return textwrap.wrap(name, letters, max_lines=4, placeholder="…") or [""]
