"""Predictions in a wide table, in a long one, or in one file for each method."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from betastar.core.grouping import rows_by_code
from betastar.errors import Answer, InputError
from betastar.model.arguments import several
from betastar.model.results.base import Rejected
from betastar.readers.cases.columns import CaseColumn
from betastar.readers.cases.entries import Cases, Entry, check_distinct, check_named, read_offer
from betastar.readers.cases.headings import names_truth
from betastar.readers.cases.join import (
    check_ids,
    check_order,
    check_other_ids,
    fewest_ids,
    paired_ids,
    rows_of,
)
from betastar.readers.cases.methods import Offer, Prediction, Reader
from betastar.readers.cases.options import CaseOptions
from betastar.readers.cases.plan import Plan, method_names, plan_of
from betastar.readers.cases.sheet import Sheet, is_remark, load
from betastar.readers.cases.spellings import differences, key
from betastar.readers.cases.truth import Note, Truth
from betastar.readers.paths import place_of_all
from betastar.readers.submissions import OrganiserError, named_sources, read_entries
from betastar.readers.summaries import statistic
from betastar.readers.table import COLUMN_LIMIT, plain
from betastar.spelling import option
from betastar.words import counted, listed, quoted

SPLITS = "split", "data split", "subset", "set", "partition", "phase"


def from_files(
    truth_names: Sequence[str],
    source: Any,
    make_reader: Callable[[Truth], Reader[Prediction]],
    options: CaseOptions,
) -> Cases[Prediction]:
    """Without a file of its own, the truth is in each file, and all must agree on it."""
    paths = named_sources(source, options.truth_file)
    sources, unread = paths, tuple[Rejected, ...]()
    if options.has_truth_file:
        first = _sheet(options.truth_file, truth_names, options)
    else:
        sources, unread = read_entries(
            paths, lambda _, path: _sheet(path, truth_names, options), options.keep_going
        )
        first = next(iter(sources.values()))
    plan = plan_of(first, truth_names, options)
    is_one_table = len(paths) == 1 and not options.has_truth_file
    if names := method_names(plan, options) if is_one_table else None:
        others = [name for name in several(options.methods) if plain(name) != plain(names.name)]
        sources, options = _parts(first, names), replace(options, methods=others)
        plan = plan_of(next(iter(sources.values())), truth_names, options)
    check_ids(plan, options)
    _check_one_split(plan, options)
    truth = Truth.of(plan.truth, fewest_ids(plan.ids), plan.by, plan.cluster, plan.extra, options)
    reader = make_reader(truth)

    def read(_: str, source: Any) -> Entry[Prediction]:
        sheet = _sheet(source, truth_names, options, first) if options.has_truth_file else source
        try:
            offer = _offer(plan, sheet, truth)
        except InputError as error:
            raise (_no_long_table(error.cause, names) if names else error) from None
        entry = read_offer(reader, offer)
        return entry._replace(notes=[*_footer_notes(sheet), *entry.notes])

    entries, rejected = read_entries(sources, read, options.keep_going)
    place = place_of_all([path for name, path in paths.items() if names or name in entries], folders=False)
    check_named(options, entries.values(), place)
    methods = _by_name(entries, place, by_heading=is_one_table and not names)
    notes = [*_overview(plan, reader, methods), *_footer_notes(first)]
    notes += [note for entry in entries.values() for note in entry.notes]
    return Cases(reader, methods, (*notes, *truth.notes), place, (*unread, *rejected))


def _check_one_split(plan: Plan, options: CaseOptions) -> None:
    """Pooled with the cases that a method was trained on, its test says nothing."""
    for column in plan.sheet.columns:
        if plain(column.name) not in SPLITS or column in (*plan.others, *plan.truth, *plan.ids):
            continue
        training = [text for text in column.texts if text.casefold() in ("train", "training")]
        if len(column.texts) > 1 and not {*training} <= {*several(options.keep)}:
            raise InputError(
                f"{column.place}: It holds {listed(column.texts)}, so training would count as a test.",
                Answer({"by": [column.name]}, "rank each split apart"),
                Answer({"keep": training}, "pool them all the same"),
            )


def _by_name(entries: dict[str, Entry[Prediction]], place: str, by_heading: bool) -> dict[str, Prediction]:
    """A file gives its name to its method, and sets several apart by their headings."""
    methods = [
        (heading if by_heading else f"{name} {heading}" if len(entry.predictions) > 1 else name, found)
        for name, entry in entries.items()
        for heading, found in entry.predictions.items()
    ]
    check_distinct((name for name, _ in methods), place)
    return dict(methods)


def _overview(plan: Plan, reader: Reader[Prediction], methods: Iterable[str]) -> list[Note]:
    named = f", named by {listed(column.name for column in fewest_ids(plan.ids))}" if plan.ids else ""
    true = ("" if plan.sheet.has_header else "column ") + listed(column.name for column in plan.truth)
    cases = f"Read {counted(len(reader.truth), 'case')}{named}. The truth is {true}. {reader.overview()}"
    return [Note("overview", cases), Note("overview", f"The methods are {listed(methods, most=100)}.")]


def _footer_notes(sheet: Sheet) -> list[Note]:
    return [
        Note("left out", f"{Path(sheet.place).name}: Left out the row {quoted(name)}.")
        for name in sheet.footer
    ]


def _offer(plan: Plan, sheet: Sheet, truth: Truth) -> Offer:
    """A sheet's free columns, with their rows in the order of the truth."""
    is_submission, rows = truth.options.has_truth_file, truth.rows
    ids = plan.ids if plan.are_ids_named else fewest_ids(plan.ids)
    taken = [sheet.namesake(column, plan.sheet) for column in (*ids, *plan.others)]
    last = sheet.columns[-1]
    if is_submission and not last.name and not last.blank().all():
        raise last.error(
            int(last.blank().argmin()),
            "It has more cells than the header. Put quotes around a cell that holds the separator.",
        )
    if sheet is not plan.sheet:
        pairs = paired_ids(plan, sheet)
        rows, taken = rows_of(plan, sheet, pairs, truth.rows), [*taken, *pairs.values()]
        check_order(plan, sheet, pairs, rows, truth.rows)
        check_other_ids(plan, sheet, pairs, rows, truth.rows)
        for true in () if is_submission else truth.columns:
            _check_same_truth(replace(sheet[true.name].take(rows), ids=true.ids), true)
    namesakes = [sheet.namesake(column, plan.sheet) for column in plan.truth]
    free = {
        column: replace(column.take(rows), ids=truth.columns[0].ids)
        for column in sheet.columns
        if column not in taken and (is_submission or column not in namesakes)
    }
    return Offer(
        sheet.place,
        list(free.values()),
        sheet.has_header,
        is_submission,
        [free[column] for column in namesakes if column in free],
        [column.name for column in plan.sheet.columns if column not in plan.truth],
        None if ids else free.get(sheet.columns[0]),
    )


def _check_same_truth(column: CaseColumn, true: CaseColumn) -> None:
    if (differs := differences(column, true)).any():
        remedy = f"Give files of the same cases, or name the one truth with {option('truth_file')}."
        error = column.error(int(differs.argmax()), f"The truth differs from that in {true.place}. {remedy}")
        raise OrganiserError(error.cause)


def _parts(sheet: Sheet, names: CaseColumn) -> dict[str, Any]:
    """A sheet for each method of a long table."""
    if "" in names.texts or len(names.texts) > COLUMN_LIMIT:
        raise _no_long_table(f"{names.place}: It has a blank, or over {COLUMN_LIMIT:,} values.", names)
    others = sheet.table.select([index for index, column in enumerate(sheet.columns) if column is not names])
    parts = zip(names.texts, rows_by_code(names.coded[0].astype(int)), strict=True)
    return {name: replace(sheet, table=others.take(rows)) for name, rows in parts}


def _no_long_table(cause: str, names: CaseColumn) -> InputError:
    return OrganiserError(
        f"{cause} {quoted(names.name)} is taken to name the methods, so each needs the same cases.",
        Answer({"by": [names.name]}, "rank each of its values apart"),
        Answer({"cluster": names.name}, "it describes the cases of one table"),
    )


def _sheet(
    source: Any, truth_names: Sequence[str], options: CaseOptions, truth: Sheet | None = None
) -> Sheet:
    """Without the last rows that are remarks, or are called "Total" or the like and hold no label."""
    sheet = load(source, truth_names, options, truth)
    kept = {str(name).casefold() for name in several(options.keep)}
    while len(sheet) > 1:
        [row], above = sheet.table.rows(slice(-1, None)), sheet.take(slice(len(sheet) - 1))
        place, name = next(((place, cell) for place, cell in enumerate(row) if cell), (0, ""))
        # Cases may be called q1 and q3, which are also quartiles.
        is_summary = not name[-1:].isdigit() and statistic(name)
        if name.casefold() in kept or not (is_summary or is_remark(row)):
            break
        if any(
            name in column.cells.text for column in (above.columns[place], *(truth.columns if truth else ()))
        ):
            break
        headed = [col for col in above.columns if col.name in truth_names or names_truth(col.name)]
        true = (headed or above.columns)[-1]
        # A name in the truth's own column may be a rare label, which the methods answer.
        is_true = true is above.columns[place]
        cells = row[place + 1 :] if is_true else [row[above.columns.index(true)]]
        if not ({*map(key, true.texts), key(name)} - {""}).isdisjoint(map(key, cells)):
            cause = (
                f"{quoted(name)} may be a case, or a summary of the others. If it is that, delete its row."
            )
            raise sheet.columns[place].error(len(above), cause, Answer({"keep": [name]}, "it is a case"))
        sheet = replace(above, footer=(name, *sheet.footer))
    return sheet
