"""The counts or rates in a table's columns, on one scale, or the cell that is wrong."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from betastar.core.arrays import Bools, Floats
from betastar.errors import Answer, InputError
from betastar.readers.headings import says_percent
from betastar.readers.numbers import ABSENT, from_percent, read_numbers
from betastar.readers.results.notes import Note, Notes, shown
from betastar.readers.results.options import Scale, TableOptions
from betastar.readers.results.read.rows import Rows
from betastar.spelling import option
from betastar.words import quoted

SCALES = (
    Answer({"scale": "fraction"}, "read values up to 1 as fractions"),
    Answer({"scale": "percent"}, "read them as percentages"),
)


class Values:
    """The numbers in some columns of one table. Only the rows that are asked for need be right."""

    def __init__(self, rows: Rows, columns: Mapping[str, int]) -> None:
        table = rows.first.table
        self._rows, self._is_sheet = rows, table.kind == "sheet"
        self._cells = {role: table.columns[at] for role, at in columns.items()}
        self._headings = {role: table.header[at] for role, at in columns.items()}
        self._headed_as_percent = {role for role, text in self._headings.items() if says_percent(text)}
        read = read_numbers(list(self._cells.values()), "count" if "tp" in columns else "rate")
        self._read = dict(zip(columns, read, strict=True))
        self.numbers = {role: numbers.values for role, numbers in self._read.items()}

    @cached_property
    def filled(self) -> Bools:
        """All rows but blank ones, failed runs, units, and remarks that span the table."""
        empty: Bools = np.logical_and.reduce([np.isnan(values) for values in self.numbers.values()])
        rows = zip(*(cells.take(empty).text for cells in self._cells.values()), strict=True)
        empty[empty] = list(map(_holds_no_result, rows))
        return ~empty

    def results(self, rows: Bools, evidence: Bools, options: TableOptions, notes: Notes) -> dict[str, Floats]:
        """Counts, or rates between 0 and 1; with a prior, recall and FPR. `evidence` shows the scale."""
        nothing = [
            values == 0 for role, values in self.numbers.items() if role in ("tp", "precision", "recall")
        ]
        # A method that found nothing may lack the rest.
        self.check_written(rows, rows & ~np.logical_or.reduce(nothing))
        for role, values in self.numbers.items():
            notes.read(role, self._headings[role])
            self._refuse(rows & (values < 0), role, "It cannot be negative: correct it.")
            lowest = rows & (values == np.fmin.reduce(values, where=rows, initial=np.inf))
            if lowest.any() and re.match(r"[*(]*\+", self._cells[role].at(int(lowest.argmax()))):
                self._refuse(lowest, role, "That is a change from another row: give the value itself.")
        if "tp" in self.numbers:
            results = self._counts(rows, options, notes)
        else:
            results = self._rates(rows, evidence, options.scale, notes)
        if options.prior:
            return _recall_and_fpr(results)
        # The leaderboard allows for the noise of single precision, if it can tell.
        if all(str(cells.values.dtype) == "float32" for cells in self._cells.values()):
            return {role: values.astype(np.float32) for role, values in results.items()}
        return results

    def check_written(self, rows: Bools, needed: Bools) -> None:
        for role, values in self.numbers.items():
            wrong = rows & ~np.isfinite(values)
            wrong[wrong] = [not ABSENT.fullmatch(text) for text in self._cells[role].take(wrong).text]
            self._refuse(wrong, role, "That is not a number: correct it.")
            if role != "tn":
                self._refuse(needed & np.isnan(values), role, "Fill it in, or leave the row out.")

    def _counts(self, rows: Bools, options: TableOptions, notes: Notes) -> dict[str, Floats]:
        remedy = "The point may mark decimals or thousands: remove it, or add a 0 after the decimals."
        for role, numbers in self._read.items():
            self._refuse(rows & numbers.doubtful, role, remedy)
        tp, fp, fn = (self.numbers[role] for role in ("tp", "fp", "fn"))
        whole = 100 if self._read["tp"].percent.any() or "tp" in self._headed_as_percent else 1
        may_be_shares = (rows & (tp > 0) & (tp < whole)).any() and not (options.prior or options.scale)
        if may_be_shares and (np.abs(tp + fn - whole)[rows] < whole / 500).all():
            raise InputError(
                "TP and FN add up to 100% in every row, so they are rates within a class, and precision "
                "does not follow from them. Multiply by the size of each class to give counts, or add TN "
                f"and give the share of positive cases with {option('prior')}. If FP too is a share of "
                f"the positives, add {option('scale', 'fraction')}."
            )
        if not (unknown := rows & (np.isnan(fp) | np.isnan(fn))).any():
            return self.numbers
        notes.add(Note.EMPTY_COUNTS, map(self._rows.described, np.flatnonzero(unknown)))
        return self.numbers | {"fp": np.nan_to_num(fp), "fn": np.nan_to_num(fn)}

    @cached_property
    def _surely_percent(self) -> dict[str, Bools]:
        """The values that have the sign or exceed 1."""
        return {role: numbers.percent | (numbers.values > 1) for role, numbers in self._read.items()}

    def _in_percent(self, evidence: Bools, scale: Scale | None) -> set[str]:
        """The roles whose whole column is in percent."""
        if scale:
            return set(self.numbers) if scale == "percent" else set()
        # A workbook shows 91% and stores 0.91.
        unsigned = (evidence & (read.values > 1) & ~read.percent for read in self._read.values())
        if self._is_sheet and not any(found.any() for found in unsigned):
            return set()
        shown_to_be = {role for role, sure in self._surely_percent.items() if (evidence & sure).any()}
        return self._headed_as_percent | shown_to_be

    def _rates(self, rows: Bools, evidence: Bools, scale: Scale | None, notes: Notes) -> dict[str, Floats]:
        in_percent, rates = self._in_percent(evidence, scale), {}
        for role, values in self.numbers.items():
            self._refuse(rows & (values > 100), role, "A percentage is at most 100: correct it.")
            percent = self._surely_percent[role] | (role in in_percent)
            rates[role] = np.where(percent, from_percent(values), values) if percent.any() else values
            if (rows & evidence & percent).any():
                notes.add(Note.PERCENT, [self._headings[role]])
        if in_percent and not scale:
            # With no % anywhere, one column of percentages casts doubt on the other.
            is_marked = self._headed_as_percent or any(read.percent.any() for read in self._read.values())
            self._check_one_scale(rows & evidence, rates, in_percent if is_marked else set(rates))
        return rates

    def _check_one_scale(self, rows: Bools, rates: dict[str, Floats], roles: set[str]) -> None:
        """Stop at what may be a fraction among percentages, unless its row is last either way."""
        sure = self._surely_percent
        all_small = ~np.logical_or.reduce([*sure.values()])
        if not (rows & ~all_small).any():
            return
        # A heading's % is believed unless a whole row is on the other scale.
        doubts = {
            role: rows & (all_small if role in self._headed_as_percent else ~sure[role])
            for role in rates
            if role in roles
        }
        certain = rows & ~np.logical_or.reduce([*doubts.values()])
        is_last, is_zero = np.full(len(rows), certain.any()), np.zeros_like(rows)
        for role, values in self.numbers.items():
            at_most = np.where(sure[role], rates[role], values)
            is_last &= at_most < np.fmin.reduce(rates[role], where=certain, initial=1)
            is_zero |= values == 0
        large = next(role for role in sure if (rows & sure[role]).any())
        row = int((rows & sure[large]).argmax())
        example = f"{quoted(self._cells[large].at(row))} in {self._rows.place(row)}"
        for role, doubtful in doubts.items():
            remedy = f"That may be a fraction, but {example} can only be a percentage."
            self._refuse(doubtful & ~is_last & ~is_zero, role, remedy, *SCALES)

    def _refuse(self, wrong: Bools, role: str, remedy: str, *answers: Answer) -> None:
        if not wrong.any():
            return
        rows, row = self._rows, int(wrong.argmax())
        text = self._cells[role].at(row)
        cell = f"{shown(role)} is {quoted(text) if text else 'missing'}"
        cause = f"{rows.place(row)}, {quoted(rows.described(row))}: {cell}. {remedy}"
        with_results = rows.where(self.filled | wrong)
        raise InputError(cause, *(answers or with_results.leaving_out(rows.names.take(wrong).text)))


def _holds_no_result(cells: Sequence[str]) -> bool:
    is_remark = len({*cells}) == 1 and re.search(r"^[^\W\d]|[^\W\d]{2}", cells[0])
    return bool(is_remark) or not re.search("[1-9]", "".join(cells))


def _recall_and_fpr(results: dict[str, Floats]) -> dict[str, Floats]:
    if "tp" in results:
        tp, fp, fn, tn = (results[role] for role in ("tp", "fp", "fn", "tn"))
        with np.errstate(invalid="ignore"):
            return {"recall": tp / (tp + fn), "fpr": fp / (fp + tn)}
    if "fpr" in results:
        return results
    return {"recall": results["recall"], "fpr": np.round(1 - results["specificity"], 15)}
