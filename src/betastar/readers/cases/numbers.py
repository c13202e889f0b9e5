"""Scores as exact numbers, however they are written."""

import re
from contextlib import suppress

import numpy as np

from betastar.core.arrays import Array, Floats
from betastar.readers.cases.classes import WORDS, key
from betastar.readers.cases.columns import Column
from betastar.readers.cells import Cells, SeriesCells
from betastar.readers.results.numerals import COMMA_THOUSANDS, POINT_THOUSANDS, digits_of
from betastar.readers.table import quoted

_DECIMAL_COMMA = r"-?\d*,\d+(e[-+]?\d+)?"


def scores_of(column: Column) -> Array:
    """Numbers keep their type. Text becomes float64, or int64 where that alone is exact."""
    values = column.cells.values
    is_typed = isinstance(values, np.ndarray) and values.dtype.kind in "biuf"
    scores: Array = values if is_typed else _parsed(column)
    if np.isnan(scores.min()):
        row = int(np.isnan(scores).argmax())
        text = column.cells.at(row)
        cause = f"{quoted(text)} is not a number" if key(text) else f"The score is {text or 'missing'}"
        raise column.error(row, f"{cause}. Give every case a score, or leave the method out with --method.")
    if not is_typed and max(scores.max(), -scores.min()) >= 2**53:
        with suppress(ValueError, OverflowError):
            return np.array(list(map(int, column.cells.text)), np.int64)
    return scores.view(np.uint8) if scores.dtype == np.bool_ else scores


def holds_numbers(column: Column) -> bool:
    """Whether most of what a column holds is numbers. One that holds NaN alone is a failed method."""
    texts = [text for text in column.sample.cells.text if text]
    known = [text for text in texts if key(text)]
    numbers = sum(bool(digits_of(text)) or "inf" in text.lower()[:4] for text in known)
    return bool(texts) and 2 * numbers >= len(known)


def _parsed(column: Column) -> Floats:
    scores = column.cells.floats
    rows = np.flatnonzero(np.isnan(scores))
    if not len(rows):
        return scores
    scores, rest = scores.copy(), column.cells.take(rows)
    thousands = _commas_mark_thousands(column, rest)
    if not thousands:
        scores[rows] = _with_points(rest).floats
        rows = np.flatnonzero(np.isnan(scores))
    codes, texts = column.cells.take(rows).coded
    scores[rows] = Cells.of(_plain(text, thousands) for text in texts).floats[codes]
    return scores


def _commas_mark_thousands(column: Column, rest: Cells) -> bool:
    """Whether 1,234 is a thousand and more. If every cell is like that, their order is the same anyway."""
    grouped = rest.written_as(COMMA_THOUSANDS.pattern)
    if not grouped.any() or (rest.written_as(_DECIMAL_COMMA) & ~grouped).any():
        return False
    if column.cells.written_as(r".*(\.|,\d{3},).*").any():
        return True
    if len(rest) < len(column):
        text = rest.at(int(grouped.argmax()))
        raise column.error(
            column.first(text),
            f"The comma in {text} may mark decimals or thousands. Save the scores with decimal points only.",
        )
    return False


def _with_points(cells: Cells) -> Cells:
    if isinstance(cells, SeriesCells):
        return SeriesCells(cells.values.str.replace(",", ".", literal=True))
    return Cells.of(text.replace(",", ".") for text in cells.text)


def _plain(text: str, thousands: bool) -> str:
    digits = digits_of(text) or WORDS.get(text.casefold(), text.replace("−", "-").replace("∞", "inf"))
    if thousands or re.search(r",.*\.", digits):
        digits = digits.replace(",", "") if COMMA_THOUSANDS.fullmatch(digits) else digits
    elif POINT_THOUSANDS.fullmatch(digits):
        digits = digits.replace(".", "")
    return digits.replace(",", ".").replace("%", "e-2")
