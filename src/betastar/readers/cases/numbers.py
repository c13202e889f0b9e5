"""Scores as exact numbers, however they are written."""

from contextlib import suppress

import numpy as np

from betastar.core.arrays import Array, Floats
from betastar.errors import InputError
from betastar.readers.cases.classes import WORDS, key
from betastar.readers.cases.columns import Column
from betastar.readers.cells import Cells
from betastar.readers.results.numerals import COMMA_THOUSANDS, POINT_THOUSANDS, digits_of
from betastar.words import quoted

_DECIMAL_COMMA = r"-?\d*,\d+(e[-+]?\d+)?"


def scores_of(column: Column) -> Array:
    """Numbers keep their type. Text becomes float64, or int64 where that alone is exact."""
    scores: Array = column.cells.values if column.is_typed else _parsed(column)
    if np.isnan(scores.min()):
        row = int(np.isnan(scores).argmax())
        text = column.cells.at(row)
        cause = f"{quoted(text)} is not a number" if key(text) else f"The score is {text or 'missing'}"
        raise column.error(row, f"{cause}. Give every case a score, or leave the method out with --method.")
    if not column.is_typed and max(scores.max(), -scores.min()) >= 2**53:
        with suppress(ValueError, OverflowError):
            return np.array(list(map(int, column.cells.text)), np.int64)
    return scores.view(np.uint8) if scores.dtype == np.bool_ else scores


def holds_numbers(column: Column) -> bool:
    """Whether most of what a column holds is numbers. One that holds NaN alone is a failed method."""
    cells = column.sample.cells
    others = cells.take(np.isnan(cells.floats)).text
    words = sum(bool(key(text) and not digits_of(text)) for text in others)
    filled = len(cells) - others.count("")
    return filled > 0 and 2 * words <= filled


def _parsed(column: Column) -> Floats:
    """All at once where the cells are plain, and then each distinct text of those that are not."""
    commas = _has_decimal_commas(column.sample.cells)
    if commas and (pointed := column.sample.cells.written_as(r"-?[1-9]\d{0,2}\.\d{3}")).any():
        raise _ambiguous(column.sample, int(pointed.argmax()))
    # Not `floats`: before Python 3.12 a cached property lets only one thread work at a time.
    scores = (column.cells.replaced(",", ".") if commas else column.cells).parse_floats()
    rows = np.flatnonzero(np.isnan(scores))
    if not len(rows):
        return scores
    scores, (codes, texts) = scores.copy(), column.cells.take(rows).coded
    thousands = not commas and _commas_mark_thousands(column, texts, len(rows))
    scores[rows] = Cells.of(_plain(text, thousands) for text in texts).floats[codes]
    return scores


def _has_decimal_commas(cells: Cells) -> bool:
    """Whether some cell, such as 0,5, cannot be read in any other way."""
    return bool((cells.written_as(_DECIMAL_COMMA) & ~cells.written_as(COMMA_THOUSANDS.pattern)).any())


def _commas_mark_thousands(column: Column, texts: list[str], rows: int) -> bool:
    """Whether 1,234 is over a thousand. If every cell is like that, their order is the same anyway."""
    grouped = list(filter(COMMA_THOUSANDS.fullmatch, texts))
    if any("." in text or text.count(",") > 1 for text in grouped):
        return True
    if grouped and rows < len(column) and not _has_decimal_commas(Cells.of(texts)):
        raise _ambiguous(column, column.first(grouped[0]))
    return False


def _ambiguous(column: Column, row: int) -> InputError:
    return column.error(
        row,
        f"The mark in {column.cells.at(row)} may set off decimals or thousands. "
        "Save the scores with decimal points, and no other marks.",
    )


def _plain(text: str, thousands: bool) -> str:
    digits = digits_of(text) or WORDS.get(text.casefold(), text.replace("−", "-").replace("∞", "inf"))
    if (thousands or "." in digits) and COMMA_THOUSANDS.fullmatch(digits):
        digits = digits.replace(",", "")
    elif POINT_THOUSANDS.fullmatch(digits):
        digits = digits.replace(".", "")
    return digits.replace(",", ".").replace("%", "e-2")
