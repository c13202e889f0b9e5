"""The rows of a submission in the order of the truth."""

from collections.abc import Iterator, Sequence

import numpy as np

from betastar.core.arrays import Bools, Ints
from betastar.core.grouping import distinct_values
from betastar.errors import Answer, InputError
from betastar.readers.cases.columns import CaseColumn, count_distinct
from betastar.readers.cases.headings import MARKED, Role
from betastar.readers.cases.options import CaseOptions
from betastar.readers.cases.plan import Plan, ids_of, role
from betastar.readers.cases.sheet import Sheet
from betastar.readers.cases.spellings import NUMBER
from betastar.readers.cells import numbered
from betastar.spelling import option
from betastar.words import counted, listed, quoted

Pairs = dict[CaseColumn, CaseColumn]
"""The truth's ids, each with a sheet's column for it. With none, rows go by position."""
BY_ROW = Answer({"id": "none"}, "all files list the cases in one order")


def paired_ids(plan: Plan, sheet: Sheet) -> Pairs:
    """Ids pair by their headings; or in a file with no header by their places; or else the first of each."""
    truth = plan.sheet
    pairs = {true: found for true in plan.ids if (found := sheet.namesake(true, truth))}
    if not pairs and not sheet.has_header and len(sheet.columns) > len(plan.ids):
        pairs = dict(zip(plan.ids, sheet.columns, strict=False))
    if not pairs:
        other_ids = [column for column in truth.columns if role(column) is Role.ID]
        taken = [sheet.namesake(column, truth) for column in (*plan.truth, *plan.others, *other_ids)]
        found_ids = ids_of(sheet, [column for column in sheet.columns if column not in taken], True)
        firsts = zip(fewest_ids(plan.ids)[:1], found_ids, strict=False)
        pairs = {true: found for true, found in firsts if not _only_counts_rows(found, true)}
    pairs = {true: pairs[true] for true in fewest_ids(list(pairs))}
    if pairs and not _tell_apart(list(pairs)):
        pairs |= {group: found for group in plan.by if (found := sheet.namesake(group, truth))}
    if plan.ids and not _tell_apart(list(pairs)):
        raise InputError(
            f"{sheet.place}: It lacks the ids of {truth.place}, {listed(true.name for true in plan.ids)}. "
            "Add them, or leave out what is no submission.",
            *([BY_ROW] if len(sheet) == len(truth) and not plan.are_ids_named else []),
        )
    return pairs


def rows_of(plan: Plan, sheet: Sheet, pairs: Pairs, cases: Ints | None) -> Ints | None:
    """For each case its row in a sheet, or None if that is its own. A sheet may lack ignored rows."""
    truth, true_ids, ids = plan.sheet, list(pairs), list(pairs.values())
    if not ids and len(sheet) != len(truth):
        raise InputError(
            f"{sheet.place}: It has {counted(len(sheet), 'case')}, and {truth.place} has {len(truth):,}. "
            f"Give a row for each. A heading that is a number counts as one, and a blank line does not, "
            f"unless {option('invalid')} says how."
        )
    if all(map(_is_same, ids, true_ids)):
        return cases
    places = _places(ids, true_ids)
    if len(extra := np.flatnonzero(places < 0)):
        cause = f"The truth has no case {_names(ids, extra)}. Use its ids, and drop the rows of other cases."
        may_go_by_row = len(extra) == len(sheet) == len(truth) and not plan.are_ids_named
        answers = [
            Answer({"id": [true.name]}, "match by it")
            for true in plan.ids
            if true not in pairs and true.is_unique and not plan.are_ids_named
        ]
        if may_go_by_row:
            answers.append(BY_ROW)
        raise ids[0].error(int(extra[0]), cause, *answers)
    if np.bincount(places).max() > 1:
        raise _repeat(ids, places)
    rows = np.full(len(truth), -1)
    rows[places] = np.arange(len(places))
    cases = np.arange(len(truth)) if cases is None else cases
    if len(absent := cases[rows[cases] < 0]):
        raise InputError(f"{ids[0].place}: There is no row for {_names(true_ids, absent)}. Add one for each.")
    return rows[cases]


def check_order(plan: Plan, sheet: Sheet, pairs: Pairs, rows: Ints | None, cases: Ints | None) -> None:
    """Stop where another column that names each case, in both files, shows that the rows do not match."""
    for true in plan.sheet.columns:
        if true in (*pairs, *plan.truth) or (pairs and role(true) is Role.ROW_NUMBER):
            continue
        for other in filter(None, [sheet.namesake(true, plan.sheet)] if sheet.has_header else sheet.columns):
            is_name = (
                true.is_unique and other.is_unique and (true.kind == "text" or len(true) > 2 or not pairs)
            )
            is_astray = is_name and not _is_same(other.take(rows), true.take(cases))
            if is_astray and set(other.cells.text) == set(true.cells.text):
                raise InputError(
                    f"{other.place}: It has the values of {true.place} in another order, so the rows do not "
                    f"match. Put them in one order, or give {option('id', true.name)} alone.",
                    *([] if plan.are_ids_named else [Answer({"id": [true.name]}, "match by it")]),
                )


def check_other_ids(plan: Plan, sheet: Sheet, pairs: Pairs, rows: Ints | None, cases: Ints | None) -> None:
    """The ids that did not join the files must agree with those that did, so that it is the same which do."""
    if plan.are_ids_named or not sheet.has_header:
        return
    answers = [Answer({"id": [true.name for true in pairs] or "none"}, "match them so all the same")]
    namesakes = [sheet.namesake(true, plan.sheet) for true in plan.sheet.columns]
    # An id under another heading than the truth's may stand for any of the truth's.
    renamed = [
        col
        for col in sheet.columns
        if col not in namesakes and (col in pairs.values() or role(col) is Role.ID)
    ]
    for true in (*plan.ids, *plan.shared_ids):
        # What is the same on every row, such as the id of a run, says nothing of the order.
        if true in pairs or true.distinct == 1:
            continue
        namesake = sheet.namesake(true, plan.sheet)
        for other in [namesake] if namesake else renamed:
            differs = _differences(other.take(rows), true.take(cases))
            is_reordered = differs.any() and set(other.cells.text) == set(true.cells.text)
            if is_reordered or (namesake and differs.any()):
                by_it = (
                    [Answer({"id": [true.name]}, "match by it")] if is_reordered and true.is_unique else []
                )
                matched = f"by {listed(column.name for column in pairs)}" if pairs else "by position"
                cause = f"With the rows matched {matched}, it differs from {true.place}."
                raise other.take(rows).error(int(differs.argmax()), cause, *by_it, *answers)


def fewest_ids(ids: Sequence[CaseColumn]) -> list[CaseColumn]:
    """Where one of several ids tells the cases apart by itself, the others add nothing."""
    return next(([column] for column in ids if column.is_unique), list(ids))


def check_ids(plan: Plan, options: CaseOptions) -> None:
    """Each case of the truth has ids that no other has, unless rows go by position."""
    if not plan.ids and options.has_truth_file and not plan.are_ids_named:
        raise InputError(f"{plan.sheet.place}: It has no ids to join the predictions by.", BY_ROW)
    try:
        check_once(fewest_ids(plan.ids), plan.by)
    except InputError as error:
        raise InputError(error.cause, *([] if plan.are_ids_named else _other_ids(plan, options))) from None


def check_once(ids: Sequence[CaseColumn], by: Sequence[CaseColumn]) -> None:
    if ids and (blank := np.all([column.blank() for column in ids], axis=0)).any():
        raise ids[0].error(int(blank.argmax()), "The id is missing. Fill it in.")
    if ids and not _tell_apart(keys := [*ids, *by]):
        raise _repeat(keys, numbered([column.cells for column in keys], len(ids[0])))


def _tell_apart(columns: Sequence[CaseColumn]) -> bool:
    return bool(columns) and count_distinct(columns) == len(columns[0])


def _other_ids(plan: Plan, options: CaseOptions) -> Iterator[Answer]:
    """The ways past ids that repeat."""
    for column in plan.sheet.columns:
        is_free = column not in (*plan.ids, *plan.truth, *plan.others) and role(column) is not Role.ROW_NUMBER
        if (
            is_free
            and role(column) not in MARKED
            and column.kind != "fractions"
            and _tell_apart(ids := [*plan.ids, column])
        ):
            yield Answer({"id": [part.name for part in fewest_ids(ids)]}, "this tells the cases apart")
            if column.kind == "text" and not (column.is_unique or options.has_truth_file):
                yield Answer({"methods": [column.name]}, "it names the method of each row")
            if not column.is_unique:
                yield Answer({"by": [column.name]}, "rank each of its values apart")
    yield BY_ROW if options.has_truth_file else Answer({"id": "none"}, "each row is a case")
    if not (options.has_truth_file or plan.cluster or plan.ids[0].blank().any()):
        yield Answer({"cluster": plan.ids[0].name}, "rows with one id belong together")


def _only_counts_rows(column: CaseColumn, true: CaseColumn) -> bool:
    """Row numbers would match ids that are numbers, whatever the order of the cases."""
    is_index = role(column) is Role.ROW_NUMBER or column.name.casefold() in ("index", "idx", "row")
    return is_index and bool((np.diff(column.cells.floats) == 1).all()) and not _is_same(column, true)


def _places(ids: Sequence[CaseColumn], true_ids: Sequence[CaseColumn]) -> Ints:
    """Each row's place in the truth, or −1."""
    import polars as pl

    def frame(columns: Sequence[CaseColumn]) -> pl.DataFrame:
        pairs = enumerate(zip(columns, as_numbers, strict=True))
        return pl.DataFrame(
            {str(at): col.cells.floats if is_number else col.series for at, (col, is_number) in pairs}
        )

    as_numbers = list(map(_are_numbers, true_ids))
    truth = frame(true_ids)
    joined = frame(ids).with_row_index("row").join(truth.with_row_index("place"), on=truth.columns)
    places = np.full(len(ids[0]), -1)
    places[joined["row"].to_numpy()] = joined["place"].to_numpy()
    return places


def _are_numbers(ids: CaseColumn) -> bool:
    """Then they are compared as such: a spreadsheet turns 007 into 7, and a data frame turns 7 into 7.0."""
    if not NUMBER.fullmatch(ids.cells.at(0)):
        return False
    numbers = ids.cells.floats
    return bool((np.abs(numbers) < 2**53).all()) and len(distinct_values(numbers)) == ids.distinct


def _is_same(one: CaseColumn, other: CaseColumn) -> bool:
    return len(one) == len(other) and one.cells.at(0) == other.cells.at(0) and one.series.equals(other.series)


def _differences(ids: CaseColumn, true_ids: CaseColumn) -> Bools:
    differs = np.asarray((ids.series != true_ids.series).to_numpy())
    if differs.any() and _are_numbers(true_ids):
        return np.asarray(ids.cells.floats != true_ids.cells.floats)
    return differs


def _repeat(ids: Sequence[CaseColumn], numbers: Ints) -> InputError:
    _, firsts, inverse = np.unique(numbers, return_index=True, return_inverse=True)
    row = int((firsts[inverse] != np.arange(len(numbers))).argmax())
    name = quoted(", ".join(column.cells.at(row) for column in ids))
    where = ids[0].where(firsts[inverse[row]])
    return ids[0].error(row, f"The case {name} is repeated from {where}. Keep one row for each case.")


def _names(ids: Sequence[CaseColumn], rows: Ints) -> str:
    return listed(map(", ".join, zip(*(column.cells.take(rows).text for column in ids), strict=True)))
