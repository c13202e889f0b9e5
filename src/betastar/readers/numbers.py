"""Numbers as people write them: 91%, 0,91, 1,234, **0.91** and 0.91 ± 0.02."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from betastar.core.arrays import Bools, Floats
from betastar.readers.cells import Cells

NUMBER = re.compile(
    r"(?:[*_`$~≈{\s]|\\[a-z]+\{|<\w+>)*"
    r"(?P<digits>[-+]?(?:\d{1,3}(?:[ '’]\d{3})+(?!\d)(?:[.,]\d+)?|[.,]?\d+(?:[.,]\d+)*\.?)(?:e[-+]?\d+)?)"
    r"(?P<marks>(?:[*_`$}%†‡§↑↓\s\\]|</\w+>)*)"
    r"(?:(?:±|\+/?-|pm)(?P<spread>[^(\[]*))?(?:[(\[].*)?",
    re.IGNORECASE | re.DOTALL,
)
MARKS = re.compile(
    "[¹²³⁰⁴-⁹\u1d43-\u1d5b\u25a0-\u27bf\u2b00-\u2bff\ufe0f\U0001f300-\U0001faff]"
    r"|(?<!\b10)\^(?:\{[^}]*\}|\\?[\w*†‡]+[$^]|\[[^]]*\])"
)
"""Raised digits and letters, also as Markdown writes them, and stars, ticks and medals."""
ABSENT = re.compile(r"[-–—?/.*\s]*|n\.?/?[ad]\.?|<na>|nan%?|none|null|undefined|#\S+", re.IGNORECASE)
"""What people and programs write where there is no number."""

_GROUPED = r"[-+]?[1-9]\d{0,2}(?:%s\d{3})"
_COMMA_EITHER, _POINT_EITHER = _GROUPED % ",", _GROUPED % r"\."
"""1,234 and 1.234, whose mark may set off either thousands or decimals."""
_COMMA_THOUSANDS = re.compile(_COMMA_EITHER + r"(?:(?:,\d{3})+(?:\.\d*)?|\.\d*)")
_POINT_THOUSANDS = re.compile(_POINT_EITHER + r"(?:(?:\.\d{3})+(?:,\d*)?|,\d*)")
_SAMPLE = 1000
TWO_DECIMALS = 0.005001
"""The rounding of 0.8 among values like 0.85, since programs drop a last 0."""

Kind = Literal["count", "rate", "score"]


class Numbers(NamedTuple):
    values: Floats
    """As written, so 91% is 91. NaN where a cell holds no number. Not to be written to."""
    percent: Bools
    """Where a cell has a % sign."""
    doubtful: Bools
    """Where the mark in 1,234 or 1.234 may set off decimals or thousands, and no other cell says which."""


def read_numbers(columns: Sequence[Cells], kind: Kind) -> list[Numbers]:
    """The numbers of columns that one hand wrote, so that the cells of all decide what a comma is.

    >>> [found.values.tolist() for found in read_numbers([Cells.of(["1,234"]), Cells.of(["2,5"])], "count")]
    [[1.234], [2.5]]
    """
    samples = (
        cells.take(slice(0, None, 1 + len(cells) // _SAMPLE)) for cells in columns if not cells.is_typed
    )
    commas = kind == "rate" or any(_has_decimal_comma(_unread_digits(sample)) for sample in samples)
    return [_read(cells, kind, commas, columns) for cells in columns]


def digits_of(text: str) -> str | None:
    """The number in a cell, with its % sign but without what else decorates it.

    >>> digits_of("**91,2** ± 0,3 %")
    '91,2%'
    """
    text = unicodedata.normalize("NFKC", MARKS.sub("", text[:200]).replace("−", "-").replace("·", "."))
    # Clinical papers give a rate as "45/50 (90%)".
    found = NUMBER.fullmatch(re.sub(r"^\d+ ?/ ?\d+ \(([\d.,]+ ?%)\)$", r"\1", text))
    if not found:
        return None
    digits = re.sub("[ '’]", "", found["digits"])
    return f"{digits}%" if "%" in found["marks"] + (found["spread"] or "") else digits


def rounding(cells: Cells, values: Floats) -> Floats:
    """How far each of a column's values may be from the truth: half a unit of its last decimal."""
    written = (digits_of(text) or "" for text in cells.take(slice(50)).text)
    decimals = [re.sub(r"^[^.,]*[.,]?|%", "", digits) for digits in written if digits]
    # pandas fills rounded values up with zeros, so a column of such as 0.537000 has three decimals.
    if all(len(tail) > 3 and tail.endswith("00") for tail in decimals):
        places = {max([2, *(len(tail.rstrip("0")) for tail in decimals)])}
    else:
        places = set(map(len, decimals))
    # Where the cells differ in length, each value is taken to have as few decimals as it shows.
    slack = np.full(len(values), 5e-7)
    for place in sorted(places if len(places) == 1 else range(7), reverse=True):
        slack[np.isclose(values, values.round(place), rtol=2e-7, atol=0)] = 0.5000001 * 10.0 ** -min(place, 6)
    return slack


def from_percent(values: Floats) -> Floats:
    """91.2 becomes the double nearest to 0.912, which a division alone may miss by a hair."""
    rates = values / 100
    short = np.round(rates, 12)
    with np.errstate(invalid="ignore"):  # A row that is left out may hold inf.
        return np.where(np.abs(short - rates) <= np.abs(np.spacing(short)), short, rates)


def _read(cells: Cells, kind: Kind, decimal_commas: bool, fellows: Sequence[Cells]) -> Numbers:
    """All at once where the cells are plain, and then each distinct text of those that are not."""
    values = cells.floats
    percent, doubtful = np.zeros((2, len(cells)), np.bool_)
    if cells.is_typed:
        return Numbers(values, percent, doubtful)
    if kind == "count" or (decimal_commas and kind == "score"):
        doubtful = _may_be_thousands(cells, values, decimal_commas, fellows)
    rows = np.flatnonzero(np.isnan(values))
    if not len(rows):
        return Numbers(values, percent, doubtful)
    values = values.copy()
    if decimal_commas:
        values[rows] = cells.take(rows).replaced(",", ".").floats
        rows = rows[np.isnan(values[rows])]
    codes, texts = cells.take(rows).coded
    written = [digits_of(text) or text.replace("−", "-").replace("∞", "inf") for text in texts]
    decimal_commas = decimal_commas or _has_decimal_comma(written)
    if kind == "score" and not decimal_commas and not any(map(_COMMA_THOUSANDS.fullmatch, written)):
        either = np.array([bool(re.fullmatch(_COMMA_EITHER, text)) for text in written], np.bool_)[codes]
        if either.sum() == len(cells):  # If every score is like 1,234, their order is the same either way.
            decimal_commas = True
        else:
            doubtful[rows] = either
    values[rows] = Cells.of(_plain(digits, decimal_commas) for digits in written).floats[codes]
    percent[rows] = np.array([digits.endswith("%") for digits in written], np.bool_)[codes]
    return Numbers(values, percent, doubtful)


def _may_be_thousands(cells: Cells, values: Floats, decimal_commas: bool, fellows: Sequence[Cells]) -> Bools:
    """Where 1.200 may be twelve hundred: beside decimal commas, or beside counts that have no decimals."""
    found: Bools = (np.abs(values) >= 1) & (np.abs(values) < 1000)
    found[found] = cells.take(found).written_as(_POINT_EITHER)
    if decimal_commas or not found.any():
        return found
    others = Cells.joined([fellow.take(~fellow.written_as(_POINT_EITHER)) for fellow in fellows])
    are_whole = others.written_as(r"[1-9][\d.,]*").any() and not others.written_as(r"\d*\.\d*").any()
    return found if are_whole else np.zeros_like(found)


def _unread_digits(cells: Cells) -> list[str]:
    return [digits_of(text) or "" for text in cells.take(np.isnan(cells.floats)).coded[1]]


def _has_decimal_comma(written: Sequence[str]) -> bool:
    """Whether some number, such as 0,5, cannot be read in any other way."""
    bare = (digits.removesuffix("%") for digits in written if "," in digits and digits_of(digits))
    return any(not (re.fullmatch(_COMMA_EITHER, text) or _COMMA_THOUSANDS.fullmatch(text)) for text in bare)


def _plain(digits: str, decimal_commas: bool) -> str:
    digits = digits.removesuffix("%")
    if _COMMA_THOUSANDS.fullmatch(digits) or (not decimal_commas and re.fullmatch(_COMMA_EITHER, digits)):
        return digits.replace(",", "")
    if _POINT_THOUSANDS.fullmatch(digits):
        digits = digits.replace(".", "")
    return digits.replace(",", ".")
