"""Carry out the plan of a wide table, a long one, or a file for each method, and gather the predictions."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, NamedTuple

from betastar.core.grouping import rows_by_code
from betastar.core.threads import mapped
from betastar.errors import Answer, InputError
from betastar.model.results.base import Rejected
from betastar.readers.cases.checks import check_ids, check_join, check_one_split, check_truth_heading
from betastar.readers.cases.columns import CaseColumn
from betastar.readers.cases.join import fewest_ids, join
from betastar.readers.cases.methods import (
    Candidates,
    MakeReader,
    Method,
    Prediction,
    Reader,
    choose_methods,
    naming,
)
from betastar.readers.cases.options import CaseOptions
from betastar.readers.cases.plan import Plan, column_of_methods, plan_of
from betastar.readers.cases.sheet import Sheet, load
from betastar.readers.cases.truth import Note, Truth
from betastar.readers.paths import place_of_all
from betastar.readers.submissions import OrganiserError, named_sources, read_entries
from betastar.readers.table import COLUMN_LIMIT, plain
from betastar.words import counted, listed, quoted


@dataclass(frozen=True, eq=False)
class Cases(Generic[Prediction]):
    truth: Truth
    true: Prediction
    methods: Mapping[str, Prediction]
    remarks: Sequence[Note]
    source: str = ""
    rejected: tuple[Rejected, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(note.text for note in self.remarks))


class Entry(NamedTuple, Generic[Prediction]):
    """What one file or frame gives."""

    predictions: dict[str, Prediction]
    notes: list[Note]
    named: list[str]
    """Those of the option's methods that it holds."""


def from_files(
    source: object, make_reader: MakeReader[Prediction], options: CaseOptions
) -> Cases[Prediction]:
    """Without a file of its own, the truth is in each file. The first that loads then gives the plan."""
    paths = named_sources(source, options.truth_file)
    if options.has_truth_file:
        plan = plan_of(load(options.truth_file, options), options)
        check_truth_heading(plan)
        return _carry_out(plan, make_reader, paths)
    sheets, unloaded = read_entries(paths, lambda _, path: load(path, options), options.keep_going)
    plan = plan_of(next(iter(sheets.values())), options)
    check_truth_heading(plan)
    if len(paths) == 1:
        whose = column_of_methods(plan)
        plan, sheets = _split_by_method(plan, whose) if whose else (plan, {"": plan.sheet})
    cases = _carry_out(plan, make_reader, sheets)
    return replace(cases, rejected=(*unloaded, *cases.rejected))


def _carry_out(
    plan: Plan, make_reader: MakeReader[Prediction], sources: Mapping[str, object]
) -> Cases[Prediction]:
    """Read the truth, and then the methods of each sheet. Submissions are loaded one at a time."""
    options = plan.options
    check_ids(plan)
    check_one_split(plan)
    truth = Truth(plan.truth, options, plan.by, plan.cluster, plan.extra)
    truth = truth.named_by(fewest_ids(plan.ids)).without_ignored()
    reader, places = make_reader(truth), {}

    def read_sheet(name: str, source: object) -> Entry[Prediction]:
        sheet = source if isinstance(source, Sheet) else load(source, options, plan.sheet)
        entry = read_methods(reader, _candidates(plan, sheet, truth))
        places[name] = sheet.place
        return entry._replace(notes=[*_footer_notes(sheet), *entry.notes])

    entries, rejected = read_entries(sources, read_sheet, options.keep_going)
    place = place_of_all(list(dict.fromkeys(places.values())), folders=False)
    check_named(options, entries.values(), place)
    methods = _by_name(entries, place)
    notes = [*_overview(plan, reader, methods), *_footer_notes(plan.sheet)]
    notes += [note for entry in entries.values() for note in entry.notes]
    return Cases(truth, reader.true, methods, (*notes, *truth.notes), place, rejected)


def read_methods(reader: Reader[Prediction], candidates: Candidates) -> Entry[Prediction]:
    options = reader.truth.options
    methods, notes = choose_methods(reader, candidates)
    _check_distinct((method.name for method in methods), candidates.place)
    if options.keep_going and candidates.is_submission and len(methods) > 1:
        names = listed(method.name for method in methods)
        raise InputError(f"{candidates.place}: It holds several predictions, {names}. Send one.")
    named = [name for name in options.method_names if any(method.is_called(name) for method in methods)]
    try:
        results = mapped(reader.read, methods, len(reader.truth))
    except InputError as error:
        sound = [] if named else [method for method in methods if _is_sound(reader, method)]
        if not sound:
            raise
        raise type(error)(error.cause, *error.offered, naming(sound, "rank the others")) from None
    predictions = {method.name: prediction for method, (prediction, _) in zip(methods, results, strict=True)}
    return Entry(predictions, [*notes, *(note for _, remarks in results for note in remarks)], named)


def _is_sound(reader: Reader[Prediction], method: Method) -> bool:
    try:
        reader.read(method)
    except InputError:
        return False
    return True


def check_named(options: CaseOptions, entries: Iterable[Entry[Prediction]], place: str) -> None:
    """Each method that the option names is in some file."""
    found = {name for entry in entries for name in entry.named}
    if absent := [name for name in options.method_names if name not in found]:
        raise InputError(
            f"{place}: {listed(absent)} is the truth, a group or no column. Name another method."
        )


def _candidates(plan: Plan, sheet: Sheet, truth: Truth) -> Candidates:
    """A sheet's free columns, with their rows in the order of the truth."""
    is_submission, rows = plan.options.has_truth_file, truth.rows
    ids = plan.ids if plan.options.names_ids else fewest_ids(plan.ids)
    taken = list(sheet.namesakes([*ids, *plan.others], plan.sheet).values())
    last = sheet.columns[-1]
    if is_submission and not last.name and not (blank := last.cells.blank()).all():
        raise last.error(
            int(blank.argmin()),
            "It has more cells than the header. Put quotes around a cell that holds the separator.",
        )
    if sheet is not plan.sheet:
        try:
            joined = join(plan, sheet, truth.rows)
            check_join(plan, joined, truth)
        except InputError as error:
            raise (_no_long_table(error.cause, plan.whose) if plan.whose else error) from None
        rows = joined.rows
        taken += joined.ids.values()
    like_truth = sheet.namesakes(plan.truth, plan.sheet).values()
    if not is_submission:
        taken += like_truth
    free = {
        column: replace(column.take(rows), ids=truth.columns[0].ids)
        for column in sheet.columns
        if column not in taken
    }
    return Candidates(
        sheet.place,
        list(free.values()),
        sheet.has_header,
        is_submission,
        like_truth=[free[column] for column in like_truth if column in free],
        beside_truth=[column.name for column in plan.sheet.columns if column not in plan.truth],
        first=None if ids else free.get(sheet.columns[0]),
    )


def _split_by_method(plan: Plan, whose: CaseColumn) -> tuple[Plan, dict[str, Sheet]]:
    """A long table as a sheet for each method, with the plan of the first."""
    sheet = plan.sheet
    if "" in whose.texts or len(whose.texts) > COLUMN_LIMIT:
        raise _no_long_table(f"{whose.place}: It has a blank, or over {COLUMN_LIMIT:,} values.", whose)
    others = sheet.table.select([index for index, column in enumerate(sheet.columns) if column is not whose])
    parts = zip(whose.texts, rows_by_code(whose.codes.astype(int)), strict=True)
    sheets = {name: replace(sheet, table=others.take(rows)) for name, rows in parts}
    methods = [name for name in plan.options.method_names if plain(name) != plain(whose.name)]
    plan = plan_of(sheets[whose.texts[0]], replace(plan.options, methods=methods))
    return replace(plan, whose=whose), sheets


def _no_long_table(cause: str, whose: CaseColumn) -> InputError:
    return OrganiserError(
        f"{cause} {quoted(whose.name)} is taken to name the methods, so each needs the same cases.",
        Answer({"by": [whose.name]}, "rank each of its values apart"),
        Answer({"cluster": whose.name}, "it describes the cases of one table"),
    )


def _by_name(entries: Mapping[str, Entry[Prediction]], place: str) -> dict[str, Prediction]:
    """A file names its method, and sets several apart by their headings. A lone table has no name."""
    methods = []
    for file, entry in entries.items():
        for heading, prediction in entry.predictions.items():
            name = f"{file} {heading}" if len(entry.predictions) > 1 else file
            methods.append((name if file else heading, prediction))
    _check_distinct((name for name, _ in methods), place)
    return dict(methods)


def _check_distinct(names: Iterable[str], place: str) -> None:
    if twice := [name for name, times in Counter(names).items() if times > 1]:
        raise InputError(f"{place}: Several methods are called {listed(twice)}. Rename them.")


def _overview(plan: Plan, reader: Reader[Prediction], methods: Iterable[str]) -> list[Note]:
    cases = counted(len(reader.truth), "case")
    if plan.ids:
        cases += f", named by {listed(column.name for column in fewest_ids(plan.ids))}"
    truth = listed(column.name for column in plan.truth)
    if not plan.sheet.has_header:
        truth = f"column {truth}"
    return [
        Note("overview", f"Read {cases}. The truth is {truth}. {reader.overview()}"),
        Note("overview", f"The methods are {listed(methods, most=100)}."),
    ]


def _footer_notes(sheet: Sheet) -> list[Note]:
    file = Path(sheet.place).name
    return [Note("left out", f"{file}: Left out the row {quoted(name)}.") for name in sheet.footer]
