"""Predictions in a wide table, or in one file for each method."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from betastar.errors import InputError
from betastar.model.checks import several
from betastar.readers.cases.choice import TRUTHS, Objection, has_fractions, methods_among, not_labels
from betastar.readers.cases.classes import Classes
from betastar.readers.cases.columns import Column
from betastar.readers.cases.join import Index, find_id
from betastar.readers.cases.sheet import Sheet
from betastar.readers.cases.table import CaseOptions, CaseTable
from betastar.readers.results.sources import describe_all, labels, listed_sources
from betastar.readers.table import plain
from betastar.words import listed, phrase, quoted


def from_files(heading: str | None, source: Any, objection: Objection, options: CaseOptions) -> CaseTable:
    """Without a truth file, each file holds the truth, and all must agree on it."""
    sources, apart = listed_sources(source), options.get("truth_file") is not None
    first, *others = _read(heading, [options["truth_file"], *sources] if apart else sources, options)
    truth = first[heading] if heading else _find_truth(first)
    by = [first[name] for name in dict.fromkeys(several(options.get("by")))]
    ids = _ids(first, others, [truth, *by], options)
    index = Index(ids, by) if ids else None
    classes = Classes(
        replace(truth, ids=ids.cells if ids else None),
        options.get("pos_label"),
        options.get("each_class", False),
    )
    sheets, used = others if apart else [first, *others], [*by, *([ids] if ids else [])]
    notes = [note for sheet in [first, *others] for note in sheet.notes]
    methods: list[Column] = []
    for sheet, label in zip(sheets, labels(sources), strict=True):
        own = _methods(sheet, classes, used, objection, options, notes)
        if apart or others:
            own = [replace(each, name=label if len(own) == 1 else f"{label} {each.name}") for each in own]
        if sheet is not first:
            own = _aligned(sheet, own, index, classes, holds_truth=not apart)
        methods += [replace(each, ids=classes.truth.ids) for each in own]
    if copies := [each.name for each in methods if classes.same_in(each)]:
        notes.append(
            f"The truth can be read off {listed(copies)} in every case. Check that this is no copy of it."
        )
    notes[:0] = [
        f"Read {len(truth):,} cases{f', named by {quoted(ids.name)}' if ids else ''}. "
        f"The truth is {quoted(truth.name)}. {classes.note()}",
        f"The methods are {listed((each.name for each in methods), most=100)}.",
    ]
    return CaseTable(classes, methods, by, describe_all(sources, folders=False), tuple(dict.fromkeys(notes)))


def _read(heading: str | None, sources: Sequence[Any], options: CaseOptions) -> list[Sheet]:
    def is_truth(cell: str) -> object:
        return (
            plain(cell) == plain(heading) != "" or cell == heading
            if heading
            else TRUTHS.fullmatch(plain(cell))
        )

    how: Any = {"encoding": options.get("encoding", "utf-8-sig"), "sheet": options.get("sheet")}
    named = f"headed {quoted(heading)}" if heading else "headed like the truth"
    first = Sheet.read(
        sources[0],
        is_truth,
        f"No table has predictions or ids beside a column {named}.",
        "Name the truth with --truth.",
        **how,
    )
    headings = set(map(plain, first.table.header)) - {""}
    lacking = f"It shares no column with {first.place}.", "Give both an id column with the same heading."
    return [
        first,
        *(Sheet.read(each, lambda cell: plain(cell) in headings, *lacking, **how) for each in sources[1:]),
    ]


def _find_truth(sheet: Sheet) -> Column:
    found = [column for column in sheet.columns if TRUTHS.fullmatch(plain(column.name))]
    if len(found) > 1:
        names = listed(column.name for column in found)
        raise InputError(f"{sheet.place}: Each of {names} could be the truth. Name it with --truth.")
    return found[0]


def _ids(
    first: Sheet, others: Sequence[Sheet], used: Sequence[Column], options: CaseOptions
) -> Column | None:
    given, apart = options.get("id"), options.get("truth_file") is not None
    if given is None:
        ids = find_id(first, others, used, any_heading=apart)
    else:
        ids = None if given == "none" and given not in first else first[given]
    if ids is None and apart:
        raise InputError(
            f"{first.place} and the predictions share no column of ids, so their rows cannot be matched. "
            "Give every file one with the same heading, and name it with --id."
        )
    return ids


def _methods(
    sheet: Sheet,
    classes: Classes,
    used: Sequence[Column],
    objection: Objection,
    options: CaseOptions,
    notes: list[str],
) -> list[Column]:
    apart, truth = options.get("truth_file") is not None, classes.truth.name
    namesake = [sheet[truth]] if truth in sheet else []
    taken = [sheet[column.name] for column in used if column.name in sheet]
    if chosen := several(options.get("methods")):
        methods = list(dict.fromkeys(sheet[name] for name in chosen))
        if clash := [each.name for each in methods if each in taken + namesake * (not apart)]:
            raise InputError(
                f"{sheet.place}: {listed(clash)} is the truth, the id or a group. Give --method another."
            )
        return methods
    free = [column for column in sheet.columns if column not in taken + namesake]
    methods, others = methods_among(free, classes, objection, sheet.columns[0])
    # A submission's one column is often headed like the truth. Beside others it may be a copy of the truth.
    unfit = not methods or objection(methods[0], classes)
    if apart and namesake and (unfit or (objection is not_labels and all(map(has_fractions, methods)))):
        others += [quoted(each.name) for each in methods]
        methods = namesake
    elif apart and namesake:
        others.append(f"{quoted(truth)} (headed like the truth)")
    if not methods:
        left_out = f" It has {phrase(others)}." if others else ""
        remedy = "Name them with --method" + ", or give this file as --truth-file" * (not apart)
        raise InputError(f"{sheet.place}: No column holds predictions.{left_out} {remedy}.")
    if others:
        notes.append(f"Left out {phrase(others)}. To choose the columns yourself, use --method.")
    return methods


def _aligned(
    sheet: Sheet, methods: list[Column], index: Index | None, classes: Classes, holds_truth: bool
) -> list[Column]:
    truth = classes.truth
    remedy = "Give files of the same cases, or name the one truth with --truth-file."
    if not index and len(sheet.table) != len(truth):
        raise InputError(f"{sheet.place}: It has {len(sheet.table):,} cases, not {len(truth):,}. {remedy}")
    rows = index.rows_of(sheet) if index else np.arange(len(truth))
    if holds_truth:
        own = replace(sheet[truth.name].take(rows), ids=truth.ids)
        if (differs := classes.codes(own) != classes.codes(truth)).any():
            raise own.error(int(differs.argmax()), f"The truth differs from that in {truth.place}. {remedy}")
    return [method.take(rows) for method in methods]
