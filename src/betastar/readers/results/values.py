"""The counts or rates in a table's columns, on one scale, or the cell that is wrong."""

import re
from collections.abc import Callable, Mapping

import numpy as np

from betastar.core.arrays import Bools, Floats
from betastar.errors import InputError
from betastar.readers.cells import Cells
from betastar.readers.headings import RATES, says_percent
from betastar.readers.results.notes import Notes, shown
from betastar.readers.results.numerals import from_percent, read_numbers
from betastar.readers.table import Table
from betastar.words import quoted

ABSENT = re.compile(r"[-–—?/.*\s]*|n\.?/?[ad]\.?|<na>|nan%?|none|null|undefined|#\S+", re.IGNORECASE)
DOTTED = r"[1-9]\d{0,2}\.\d{3}"
FILL_IN = "Fill it in, or leave the row out."

Place = Callable[[int], str]
"""What a message calls a row."""


class Values:
    """The numbers in some columns of a table. Only the rows that are asked for need be right."""

    def __init__(self, table: Table, columns: Mapping[str, int]) -> None:
        self._table = table
        self._cells = {role: table.columns[index] for role, index in columns.items()}
        self._headings = {role: table.header[index] for role, index in columns.items()}
        self._numbers, self._percent_cells = read_numbers(self._cells, counts="tp" in columns)

    def empty(self) -> Bools:
        """Rows with no result: blank ones, failed runs, units, and remarks that span the table."""
        empty: Bools = np.logical_and.reduce([np.isnan(numbers) for numbers in self._numbers.values()])
        rows = zip(*(cells.take(empty).text for cells in self._cells.values()), strict=True)
        empty[empty] = [
            not re.search("[1-9]", "".join(row)) or (len({*row}) == 1 and re.search(r"[^\W\d]{2}", row[0]))
            for row in rows
        ]
        return empty

    def footer(self, rows: Bools, unnamed: Bools) -> Bools:
        """The last of these rows, if it alone has no name and is the sum or the mean of the others."""
        found = rows & unnamed
        if found.sum() != 1 or rows.sum() < 3 or not found[rows][-1]:
            return np.zeros_like(rows)
        numbers = np.array([own[rows] for own in self._numbers.values()])
        last, total = numbers[:, -1], numbers[:, :-1].sum(axis=1)
        return found & any(np.allclose(last, total / parts, rtol=2e-3) for parts in (1, rows.sum() - 1))

    def as_scores(self, rows: Bools, place: Place) -> dict[str, Floats]:
        self._check_written(rows, place)
        for role, numbers in self._numbers.items():
            self._refuse(rows & np.isnan(numbers), role, place, FILL_IN)
        return self._numbers

    def as_results(self, rows: Bools, place: Place, notes: Notes) -> dict[str, Floats]:
        """Counts, or rates between 0 and 1."""
        self._check_written(rows, place)
        numbers, counts = self._numbers, "tp" in self._numbers
        nothing = numbers["tp"] == 0 if counts else (numbers["precision"] == 0) | (numbers["recall"] == 0)
        for role, own in numbers.items():
            notes.read(role, self._headings[role])
            self._refuse(rows & (own < 0), role, place, "It cannot be negative: correct it.")
            if role != "tn":
                self._refuse(rows & np.isnan(own) & ~nothing, role, place, FILL_IN)
        results = self._counts(rows, place, notes) if counts else self._rates(rows, place, notes)
        # The leaderboard allows for the noise of single precision, if it can tell.
        if all(str(cells.values.dtype) == "float32" for cells in self._cells.values()):
            return {role: own.astype(np.float32) for role, own in results.items()}
        return results

    def _counts(self, rows: Bools, place: Place, notes: Notes) -> dict[str, Floats]:
        self._check_points(rows, place)
        self._check_whole(rows)
        unknown = np.flatnonzero(rows & (np.isnan(self._numbers["fp"]) | np.isnan(self._numbers["fn"])))
        notes.add("Empty counts beside TP = 0 were read as 0: {}.", map(place, unknown.tolist()))
        return self._numbers | {role: np.nan_to_num(self._numbers[role]) for role in ("fp", "fn")}

    def _rates(self, rows: Bools, place: Place, notes: Notes) -> dict[str, Floats]:
        if self._table.kind == "sheet":
            self._scale_typed_percentages()
        percent = self._in_percent()
        for role, own in self._numbers.items():
            if role in percent:
                self._refuse(rows & (own > 100), role, place, "A percentage is at most 100: correct it.")
            else:
                remedy = "A rate lies between 0 and 1: correct it, or add % to the heading."
                self._refuse(rows & (own > 1), role, place, remedy)
        if percent:
            larger = np.fmax(self._numbers["precision"], self._numbers["recall"])
            small = np.flatnonzero(rows & (larger > 0) & (larger <= 1))
            notes.add("Read as percentages: {}.", (self._headings[role] for role in RATES if role in percent))
            notes.add("That leaves at most 1% for {}.", map(place, small.tolist()))
        return {role: from_percent(own) if role in percent else own for role, own in self._numbers.items()}

    def _scale_typed_percentages(self) -> None:
        """Among cells that show 91% and store 0.91, one such as "88%*" is text, and reads as 88."""
        for role in list(self._percent_cells):
            own, typed = self._numbers[role], self._cells[role].written_as(r"[\s\S]*%[\s\S]*")
            if (own[~typed] > 0).any() and not (own[~typed] > 1).any():
                own[typed] = np.where(own[typed] > 100, own[typed], from_percent(own[typed]))
                self._percent_cells.remove(role)

    def _in_percent(self) -> set[str]:
        numbers = self._numbers
        large = {role for role, own in numbers.items() if 2 * (own > 1).sum() > (own > 0).sum()}
        # A spreadsheet that shows 91% stores 0.91, whatever its heading.
        headed = {role for role, heading in self._headings.items() if says_percent(heading)}
        marked = self._percent_cells | (set() if self._table.kind == "sheet" and not large else headed)
        if len(large) == 1 and not marked and all((own > 0).any() for own in numbers.values()):
            first, second = (quoted(self._headings[role]) for role in [*large, *{*RATES} - large])
            raise InputError(
                f"{first} seems to hold percentages, and {second} fractions. "
                "Put both on one scale, or add % to the heading of each that is in percent."
            )
        return large | marked

    def _check_written(self, rows: Bools, place: Place) -> None:
        for role, numbers in self._numbers.items():
            wrong = rows & ~np.isfinite(numbers)
            wrong[wrong] = [not ABSENT.fullmatch(text) for text in self._cells[role].take(wrong).text]
            self._refuse(wrong, role, place, "That is not a number: correct it.")

    def _check_points(self, rows: Bools, place: Place) -> None:
        """Beside a count such as 900, "1.200" may be a mean or twelve hundred."""
        dotted = {role: rows & (own >= 1) & (own < 1000) for role, own in self._numbers.items()}
        for role, own in dotted.items():
            own[own] = self._cells[role].take(own).written_as(DOTTED)
        if not any(own.any() for own in dotted.values()):
            return
        others = Cells.joined([self._cells[role].take(rows & ~dotted[role]) for role in dotted])
        if not others.written_as(r"\d*\.\d*").any() and others.written_as(r"[1-9][\d.,]*").any():
            remedy = "The point may mark decimals or thousands: remove it, or add a 0 after the decimals."
            for role, own in dotted.items():
                self._refuse(own, role, place, remedy)

    def _check_whole(self, rows: Bools) -> None:
        tp, fn = self._numbers["tp"][rows], self._numbers["fn"][rows]
        whole = 100 if "tp" in self._percent_cells or says_percent(self._headings["tp"]) else 1
        if ((tp > 0) & (tp < whole)).any() and (np.abs(tp + fn - whole) < whole / 500).all():
            raise InputError(
                "TP and FN add up to 100% in every row, so they are rates within a class, and precision "
                "does not follow from them. Multiply by the size of each class to give counts."
            )

    def _refuse(self, wrong: Bools, role: str, place: Place, remedy: str) -> None:
        if wrong.any():
            row = int(wrong.argmax())
            text = self._cells[role].at(row)
            cell = f"{shown(role)} is {quoted(text) if text else 'missing'}"
            raise InputError(f"row {self._table.numbers[row]}, {quoted(place(row))}: {cell}. {remedy}")
