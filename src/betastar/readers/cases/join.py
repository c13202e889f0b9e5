"""Put the rows of a file in the order of the truth, by their ids."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Bools, Ints
from betastar.core.grouping import distinct_values
from betastar.errors import Answer, InputError
from betastar.readers.cases.columns import CaseColumn, Ids, tell_apart
from betastar.readers.cases.headings import Role, counts_rows
from betastar.readers.cases.plan import Plan, ids_of
from betastar.readers.cases.sheet import Sheet
from betastar.readers.cases.spellings import NUMBER
from betastar.spelling import option
from betastar.words import counted, listed, quoted

BY_ROW = Answer({"id": "none"}, "all files list the cases in one order")


class Join(NamedTuple):
    sheet: Sheet
    ids: dict[CaseColumn, CaseColumn]
    """The truth's ids, each with the sheet's column for it. With none, rows go by position."""
    cases: Ints | None
    """The truth's row of each case, if some rows are ignored."""
    rows: Ints | None
    """The sheet's row of each case. None stands for all rows, in their order."""


def join(plan: Plan, sheet: Sheet, cases: Ints | None) -> Join:
    ids = _paired_ids(plan, sheet)
    if not ids and len(sheet) != len(plan.sheet):
        raise InputError(
            f"{sheet.place}: It has {counted(len(sheet), 'case')}, and {plan.sheet.place} has "
            f"{len(plan.sheet):,}. Give a row for each. A heading that is a number counts as one, and a "
            f"blank line does not, unless {option('invalid')} says how."
        )
    if all(_is_same(column, true) for true, column in ids.items()):
        return Join(sheet, ids, cases, cases)
    return Join(sheet, ids, cases, _rows_by_ids(plan, list(ids.values()), list(ids), cases))


def fewest_ids(ids: Sequence[CaseColumn]) -> list[CaseColumn]:
    """One id that tells the cases apart is enough to join by. The number of a row is the last resort."""
    in_order = sorted(ids, key=lambda column: counts_rows(column.name))
    return next(([column] for column in in_order if column.is_unique), list(ids))


def by_id(column: CaseColumn) -> Answer:
    return Answer({"id": [column.name]}, "match by it")


def _is_same(one: CaseColumn, other: CaseColumn) -> bool:
    return len(one) == len(other) and one.cells.at(0) == other.cells.at(0) and one.series.equals(other.series)


def id_differences(ids: CaseColumn, true_ids: CaseColumn) -> Bools:
    differs = np.asarray((ids.series != true_ids.series).to_numpy())
    if differs.any() and _are_numbers(true_ids):
        return np.asarray(ids.cells.floats != true_ids.cells.floats)
    return differs


def repeated_case(ids: Sequence[CaseColumn], numbers: Ints) -> InputError:
    """`numbers` are the same on rows with the same ids."""
    _, firsts, inverse = np.unique(numbers, return_index=True, return_inverse=True)
    row = int((firsts[inverse] != np.arange(len(numbers))).argmax())
    name = quoted(", ".join(column.cells.at(row) for column in ids))
    where = ids[0].where(firsts[inverse[row]])
    return ids[0].error(row, f"The case {name} is repeated from {where}. Keep one row for each case.")


def _paired_ids(plan: Plan, sheet: Sheet) -> dict[CaseColumn, CaseColumn]:
    """Ids pair by their headings; or in a file with no header by their places; or else the first of each."""
    truth = plan.sheet
    pairs = sheet.namesakes(plan.ids, truth)
    if not pairs and not sheet.has_header and len(sheet.columns) > len(plan.ids):
        pairs = dict(zip(plan.ids, sheet.columns, strict=False))
    if not pairs:
        other_ids = [column for column in truth.columns if column.role is Role.ID]
        taken = sheet.namesakes([*plan.truth, *plan.others, *other_ids], truth).values()
        ids = ids_of(sheet, [column for column in sheet.columns if column not in taken], must_be_joined=True)
        if ids and plan.ids and not _only_counts_rows(ids[0], first := fewest_ids(plan.ids)[0]):
            pairs = {first: ids[0]}
    pairs = {true: pairs[true] for true in fewest_ids(list(pairs))}
    if pairs and not tell_apart(list(pairs)):
        pairs |= sheet.namesakes(plan.by, truth)
    if plan.ids and not tell_apart(list(pairs)):
        may_go_by_row = len(sheet) == len(truth) and not plan.options.names_ids
        raise InputError(
            f"{sheet.place}: It lacks the ids of {truth.place}, {listed(true.name for true in plan.ids)}. "
            "Add them, or leave out what is no submission.",
            *([BY_ROW] if may_go_by_row else []),
        )
    return pairs


def _only_counts_rows(column: CaseColumn, true: CaseColumn) -> bool:
    """Row numbers would match ids that are numbers, whatever the order of the cases."""
    is_index = counts_rows(column.name) and bool((np.diff(column.cells.floats) == 1).all())
    return is_index and not _is_same(column, true)


def _rows_by_ids(
    plan: Plan, ids: Sequence[CaseColumn], true_ids: Sequence[CaseColumn], cases: Ints | None
) -> Ints:
    """A file may lack the rows that are ignored."""
    true_rows, size = _true_rows(ids, true_ids), len(plan.sheet)
    if len(unknown := np.flatnonzero(true_rows < 0)):
        answers = []
        if not plan.options.names_ids:
            answers = [by_id(true) for true in plan.ids if true not in true_ids and true.is_unique]
            if len(unknown) == len(true_rows) == size:
                answers.append(BY_ROW)
        cause = (
            f"The truth has no case {_names(ids, unknown)}. Use its ids, and drop the rows of other cases."
        )
        raise ids[0].error(int(unknown[0]), cause, *answers)
    if np.bincount(true_rows).max() > 1:
        raise repeated_case(ids, true_rows)
    rows = np.full(size, -1)
    rows[true_rows] = np.arange(len(true_rows))
    cases = np.arange(size) if cases is None else cases
    rows = rows[cases]
    if len(absent := cases[rows < 0]):
        raise InputError(f"{ids[0].place}: There is no row for {_names(true_ids, absent)}. Add one for each.")
    return rows


def _true_rows(ids: Sequence[CaseColumn], true_ids: Sequence[CaseColumn]) -> Ints:
    """For each row, the truth's row with the same ids, or −1."""
    import polars as pl

    as_numbers = list(map(_are_numbers, true_ids))

    def frame(columns: Sequence[CaseColumn]) -> pl.DataFrame:
        pairs = zip(columns, as_numbers, strict=True)
        keys = [column.cells.floats if as_number else column.series for column, as_number in pairs]
        return pl.DataFrame({str(number): key for number, key in enumerate(keys)})

    truth = frame(true_ids)
    joined = frame(ids).with_row_index("row").join(truth.with_row_index("true row"), on=truth.columns)
    true_rows = np.full(len(ids[0]), -1)
    true_rows[joined["row"].to_numpy()] = joined["true row"].to_numpy()
    return true_rows


def _are_numbers(ids: CaseColumn) -> bool:
    """Then they are compared as such: a spreadsheet turns 007 into 7, and a data frame turns 7 into 7.0."""
    if not NUMBER.fullmatch(ids.cells.at(0)):
        return False
    numbers = ids.cells.floats
    return bool((np.abs(numbers) < 2**53).all()) and len(distinct_values(numbers)) == ids.distinct


def _names(ids: Sequence[CaseColumn], rows: Ints) -> str:
    return listed(Ids([column.cells for column in ids], rows))
