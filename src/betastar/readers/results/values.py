"""Numbers as people write them: 91%, 0,91, 1,234, **0.91** and 0.91 ± 0.02."""

import re
import unicodedata
from collections.abc import Callable, Mapping

import numpy as np

from betastar.core.arrays import Bools, Floats
from betastar.errors import InputError
from betastar.readers.cells import Cells
from betastar.readers.headings import RATES
from betastar.readers.results.notes import Notes, shown
from betastar.readers.table import Table, quoted

NUMBER = re.compile(
    r"(?:[*_`$~≈{\s]|\\\w+|<\w+>)*"
    r"(?P<digits>[-+]?(?:\d{1,3}(?:[ '’]\d{3})+(?!\d)(?:[.,]\d+)?|[.,]?\d+(?:[.,]\d+)*\.?)(?:e[-+]?\d+)?)"
    r"(?P<marks>(?:[*_`$}%†‡§↑↓\s\\]|</\w+>)*)"
    r"(?:(?:±|\+/?-|pm|[(\[]).*)?",
    re.IGNORECASE | re.DOTALL,
)
ABSENT = re.compile(r"[-–—?/.*\s]*|n\.?/?[ad]\.?|<na>|nan%?|none|null|undefined|#\S+", re.IGNORECASE)
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
DOTTED = r"[1-9]\d{0,2}\.\d{3}"

Place = Callable[[int], str]
"""What a message calls a row."""


def digits_of(text: str) -> str | None:
    """The number in a cell, without what decorates it."""
    text = re.sub("[¹²³⁰⁴-⁹]", "", text[:400]).replace("−", "-")
    found = NUMBER.fullmatch(unicodedata.normalize("NFKC", text))
    return re.sub("[ '’]", "", found["digits"]) + "%" * ("%" in found["marks"]) if found else None


class Values:
    """The numbers in some columns of a table. NaN stands where a cell holds none."""

    def __init__(self, table: Table, columns: Mapping[str, int], *, counts: bool = False) -> None:
        self._table = table
        self._cells = {role: table.columns[index] for role, index in columns.items()}
        self._headings = {role: table.header[index] for role, index in columns.items()}
        self._marked = {role for role, heading in self._headings.items() if re.search("[%％]", heading)}
        self.numbers = {role: cells.floats.copy() for role, cells in self._cells.items()}
        rows = {role: np.flatnonzero(np.isnan(numbers)) for role, numbers in self.numbers.items()}
        written = {role: _written(cells.take(rows[role])) for role, cells in self._cells.items()}
        commas = [digits for own in written.values() for digits in own.values() if "," in digits]
        grouped = counts and all(map(THOUSANDS.fullmatch, commas))
        for role, own in written.items():
            numbers = {text: _number(digits, grouped) for text, digits in own.items()}
            texts = self._cells[role].take(rows[role]).text
            self.numbers[role][rows[role]] = [numbers.get(text, np.nan) for text in texts]
            if any(digits.endswith("%") for digits in own.values()):
                self._marked.add(role)

    def empty(self) -> Bools:
        """Rows with no result: blank ones, failed runs, units, and remarks that span the table."""
        empty: Bools = np.logical_and.reduce([np.isnan(numbers) for numbers in self.numbers.values()])
        texts = zip(*(cells.take(np.flatnonzero(empty)).text for cells in self._cells.values()), strict=True)
        empty[empty] = [len({*row}) == 1 or not re.search(r"[1-9]", "".join(row)) for row in texts]
        return empty

    def check_written(self, rows: Bools, place: Place) -> None:
        for role, numbers in self.numbers.items():
            wrong = rows & ~np.isfinite(numbers)
            wrong[wrong] = [not ABSENT.fullmatch(text) for text in self._cells[role].take(wrong).text]
            self._refuse(wrong, role, place, "That is not a number: correct it.")

    def as_scores(self, rows: Bools, place: Place) -> dict[str, Floats]:
        self.check_written(rows, place)
        for role, numbers in self.numbers.items():
            self._refuse(rows & np.isnan(numbers), role, place, "Fill it in, or leave the row out.")
        return self.numbers

    def as_results(self, rows: Bools, place: Place, notes: Notes) -> dict[str, Floats]:
        """Counts, or rates between 0 and 1. Only the given rows need be right."""
        self.check_written(rows, place)
        numbers, counts = self.numbers, "tp" in self.numbers
        nothing = numbers["tp"] == 0 if counts else (numbers["precision"] == 0) | (numbers["recall"] == 0)
        for role, own in numbers.items():
            self._refuse(rows & (own < 0), role, place, "It cannot be negative: correct it.")
            if role != "tn":
                self._refuse(
                    rows & np.isnan(own) & ~nothing, role, place, "Fill it in, or leave the row out."
                )
        if not counts:
            return self._rates(rows, place, notes)
        self._check_points(rows, place)
        unknown = rows & np.isnan(numbers["fp"] + numbers["fn"])
        notes.add("Empty counts beside TP = 0 were read as 0: {}.", map(place, np.flatnonzero(unknown)))
        return numbers | {role: np.nan_to_num(numbers[role]) for role in ("fp", "fn")}

    def _rates(self, rows: Bools, place: Place, notes: Notes) -> dict[str, Floats]:
        numbers = self.numbers
        percent = {role for role, own in numbers.items() if 2 * (own > 1).sum() > (own > 0).sum()}
        if len(percent) == 1 and not self._marked and all((own > 0).any() for own in numbers.values()):
            [large], [small] = percent, {*RATES} - percent
            raise InputError(
                f"{quoted(self._headings[large])} seems to hold percentages, and {quoted(self._headings[small])} "
                "fractions. Put both on one scale, or add % to the heading of each that is in percent."
            )
        small_rows = rows & (np.fmax(*numbers.values()) <= 1) & (np.fmax(*numbers.values()) > 0)
        # A spreadsheet shows 91% and stores 0.91.
        if (
            self._table.kind != "sheet"
            or percent
            or any("%" in "".join(c.text) for c in self._cells.values())
        ):
            percent |= self._marked
        for role, own in numbers.items():
            scale = "percentage lies between 0 and 100" if role in percent else "rate lies between 0 and 1"
            remedy = f"A {scale}: correct it" + ("." if role in percent else ", or add % to the heading.")
            self._refuse(rows & (own > (100 if role in percent else 1)), role, place, remedy)
        if percent:
            notes.add("Read as percentages: {}.", (self._headings[role] for role in RATES if role in percent))
            notes.add("So at most 1% was read for {}.", map(place, np.flatnonzero(small_rows)))
        return {role: _from_percent(own) if role in percent else own for role, own in numbers.items()}

    def _check_points(self, rows: Bools, place: Place) -> None:
        """Beside counts such as 900, "1.200" may be a mean or twelve hundred. Nothing else depends on which."""
        dotted = {role: rows & cells.written_as(DOTTED) for role, cells in self._cells.items()}
        if not any(own.any() for own in dotted.values()):
            return
        others = Cells.joined([self._cells[role].take(rows & ~dotted[role]) for role in dotted])
        if not others.written_as(r"\d*\.\d*").any() and others.written_as(r"[1-9][\d.,]*").any():
            remedy = "The point may mark decimals or thousands: remove it, or add a 0 after the decimals."
            for role, own in dotted.items():
                self._refuse(own, role, place, remedy)

    def _refuse(self, wrong: Bools, role: str, place: Place, remedy: str) -> None:
        if wrong.any():
            row = int(wrong.argmax())
            text = self._cells[role].at(row)
            cell = f"{shown(role)} is {quoted(text) if text else 'missing'}"
            raise InputError(f"row {self._table.numbers[row]}, {quoted(place(row))}: {cell}. {remedy}")


def _written(cells: Cells) -> dict[str, str]:
    return {text: digits for text in dict.fromkeys(cells.text) if (digits := digits_of(text))}


def _number(digits: str, grouped: bool) -> float:
    digits = digits.removesuffix("%")
    if grouped and "," in digits:
        digits = digits.replace(",", "")
    elif re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+,\d+|[1-9]\d{0,2}(\.\d{3}){2,}", digits):
        digits = digits.replace(".", "")
    try:
        return float(digits.replace(",", "."))
    except ValueError:
        return np.nan


def _from_percent(values: Floats) -> Floats:
    """91.2 becomes the double nearest to 0.912, which a division alone may miss by a hair."""
    rates = values / 100
    short = np.round(np.clip(rates, 0, 1), 12)
    return np.where(np.abs(short - rates) <= np.spacing(short), short, rates)
