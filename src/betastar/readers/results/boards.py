"""The last step: from rows to one leaderboard, to one for each group, or to a table of counts or runs."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from betastar.core.arrays import Floats, Ints
from betastar.errors import Answer, InputError
from betastar.model.counts.long_form import LackingCasesError
from betastar.model.counts.table import CountTable, CountTables
from betastar.model.groups import Groups, Skipped, label
from betastar.model.leaderboard import Leaderboard, NoPositivesError
from betastar.model.runs import RunRows, RunTable
from betastar.readers.headings import COUNTS
from betastar.readers.results.load.tools import OURS, Tool
from betastar.readers.results.notes import Note, Notes
from betastar.readers.results.options import TableOptions
from betastar.readers.results.read.crosscheck import OUR_SCORE, averaged, is_f_score, mismatches
from betastar.readers.results.read.rows import NAMES, Label, Rows
from betastar.spelling import option
from betastar.words import exact_percent, listed, quoted

Results = Leaderboard | Groups | CountTable | CountTables | RunTable

UNIT = Label("group", "unit")


def build(rows: Rows, options: TableOptions, source: str, notes: Notes) -> Results:
    if options.prior:
        notes.add(Note.PRIOR, [exact_percent(options.prior)])
        rows = replace(rows, results=_counts_at(options.prior, rows.results))
    has_units = rows.first.tool is Tool.OUR_COUNTS and UNIT in rows.labels and "unit" not in options.by
    if has_units and rows.labels[UNIT].distinct == 1:
        rows, has_units = rows.without(UNIT), False
    if not rows.parts:
        return _leaderboards(_with_whole_tn(rows, notes), options, source, notes)
    if skipped := notes.skipped(rows.keys(slice(None))):
        notes.add(Note.GROUPS_LEFT_OUT, (label(found.group) for found in skipped))
    if "runs" in rows.parts or "folds" in rows.parts:
        return _run_table(rows, options, source, notes)
    if not has_units:
        return _count_table(rows, options, source, notes)
    codes, units = rows.labels[UNIT].coded
    lots = {unit: rows.without(UNIT).take(codes == code) for code, unit in enumerate(units)}
    return CountTables({unit: _count_table(some, options, source, notes) for unit, some in lots.items()})


def _counts_at(prior: float, rates: Mapping[str, Floats]) -> dict[str, Floats]:
    """Those of a test set with that share of positives, as proportions."""
    recall, fpr = rates["recall"].astype(np.float64), rates["fpr"].astype(np.float64)
    # Rounding keeps 1 − 0.99 at 0.01, and ties tied.
    return {
        "tp": prior * recall,
        "fp": (1 - prior) * fpr,
        "fn": prior * np.round(1 - recall, 15),
        "tn": (1 - prior) * np.round(1 - fpr, 15),
    }


def _uneven(positives: Floats, sets: Ints) -> list[int]:
    """The sets whose members differ in their number of positives."""
    most = np.zeros(sets.max() + 1)
    np.maximum.at(most, sets, positives)
    return np.flatnonzero(np.bincount(sets[positives < (most * (1 - 1e-9))[sets]])).tolist()


def _are_named(rows: Rows, options: TableOptions) -> bool:
    """Whether the groups are just those of columns that the user named, and not of a layout."""
    return len(rows.groups) == len(options.by) and "pair" not in options.by


def _leaderboards(rows: Rows, options: TableOptions, source: str, notes: Notes) -> Leaderboard | Groups:
    groups = rows.group_numbers
    keys = list(rows.keys(np.unique(groups, return_index=True)[1])) if rows.groups else [{}]
    uneven = _uneven(rows.results["tp"] + rows.results["fn"], groups) if rows.has_counts else []
    if len(keys) == 1 and not options.by:
        notes.add(Note.UNEVEN, map(str, uneven))
        notes.add(Note.GROUPS_LEFT_OUT, (label(found.group) for found in notes.skipped(keys)))
        return replace(_board(rows, slice(None)), source=source, notes=notes.sentences())
    notes.add(Note.UNEVEN_GROUPS, (label(keys[group]) for group in uneven))
    in_order = replace(rows, labels={NAMES: rows.names}).take(np.argsort(groups, kind="stable"))
    stops = np.cumsum(np.bincount(groups)).tolist()
    boards, skipped = [], []
    for key, start, stop in zip(keys, [0, *stops], stops, strict=False):
        try:
            boards.append((key, _board(in_order, slice(start, stop))))
        except NoPositivesError:
            skipped.append(Skipped(key, "There is no positive case (TP + FN = 0), so recall is undefined."))
    skipped += notes.skipped(keys)
    return Groups(
        tuple(boards), tuple(skipped), source, notes.sentences(), are_named=_are_named(rows, options)
    )


def _board(rows: Rows, some: slice) -> Leaderboard:
    build = Leaderboard.from_counts if rows.has_counts else Leaderboard.from_precision_recall
    results = {role: values[some] for role, values in rows.results.items()}
    board = build(**results, names=rows.names.text[some])
    if not (rows.scores or rows.comparisons):
        return board
    comparisons = [found[some] for found in rows.comparisons.values()]
    means = dict(averaged(comparisons))
    audited = {heading: values[some] for heading, values in rows.scores.items()}
    ours = audited.pop(OUR_SCORE, None)
    if ours is not None and not is_f_score(ours, board.precision, board.recall):
        means["score"] = ours
    scores = {heading: values for heading, values in means.items() if np.isfinite(values).all()} | audited
    return replace(
        board,
        own_scores=tuple(scores.items()),
        mismatches=tuple(mismatch for _, mismatch in mismatches(comparisons, board.names)),
        averaged_column=next(iter(means), None),
    )


def _run_table(rows: Rows, options: TableOptions, source: str, notes: Notes) -> RunTable:
    if "case" in rows.parts:
        raise InputError(f"It has cases, which do not go with runs. Rank each apart, with {option('by')}.")
    parts = {part: cells.text for part, cells in rows.parts.items()}
    columns = RunRows(
        rows.names.text,
        rows.results,
        run=parts.get("runs"),
        fold=parts.get("folds"),
        class_=parts.get("class_column"),
        group={heading: cells.text for heading, cells in rows.groups.items()},
        scores={heading: values for heading, values in rows.scores.items() if heading != OUR_SCORE},
        mismatches=list(mismatches(rows.comparisons.values(), rows.names.text)),
        averaged_column=next((heading for heading, _ in averaged(rows.comparisons.values())), None),
        place=rows.place,
        headings={"method": rows.plan(0).names, "fold": rows.plan(0).parts.get("folds", "")},
    )
    is_testable, are_named = rows.first.tool is not Tool.SEARCH, _are_named(rows, options)
    return RunTable(columns, source, notes.sentences(), is_testable=is_testable, groups_are_named=are_named)


def _count_table(rows: Rows, options: TableOptions, source: str, notes: Notes) -> CountTable:
    columns = {"method": np.array(rows.names.text, object)}
    for (part, heading), cells in rows.labels.items():
        # A unit may have no classes.
        if part in rows.parts and not (blank := cells.blank()).all():
            if blank.any():
                cause = f"{rows.place(int(blank.argmax()))} has nothing under {quoted(heading)}."
                raise InputError(cause, Answer({"where": {f"{heading}!": [""]}}, "leave such rows out"))
            columns["class_" if part == "class_column" else part] = np.array(cells.text, object)
    groups = {heading: np.array(cells.text, object) for heading, cells in rows.groups.items()}
    try:
        table = CountTable.from_counts(**columns, **_with_whole_tn(rows, notes).results, group=groups)
    except LackingCasesError as error:
        raise InputError(error.cause, *rows.leaving_out(error.methods)) from None
    if rows.first.tool not in OURS:
        _check_positives(rows, notes)
    if rows.first.tool is Tool.NNUNET and table.classes and table.case_noun:
        table = replace(table, average="macro-samples", empty="flagged")
    return replace(table, source=source, notes=notes.sentences(), groups_are_named=_are_named(rows, options))


def _check_positives(rows: Rows, notes: Notes) -> None:
    """A class with no row counts 0, which it cannot where another method shows that it has positives."""
    positives = rows.results["tp"] + rows.results["fn"]
    groups = rows.group_numbers
    methods = rows.numbered([rows.names, *rows.groups.values()])
    group_of_method = np.zeros(methods.max() + 1, np.intp)
    group_of_method[methods] = groups
    if not _uneven(np.bincount(methods, positives).astype(np.float64), group_of_method):
        return
    notes.add(Note.UNEVEN, ["in all"])
    parts = rows.numbered(list(rows.without(NAMES).owners.values()))
    is_lacked = (np.bincount(parts)[parts] < np.bincount(group_of_method)[groups]) & (positives > 0)
    if is_lacked.any():
        row = int(is_lacked.argmax())
        present = set(rows.names.take(parts == parts[row]).text)
        lacking = [name for name in rows.names.take(groups == groups[row]).coded[1] if name not in present]
        raise InputError(
            f"{rows.place(row)}, {quoted(rows.described(row))}, has positives, but there is no such row for "
            f"{listed(lacking)}. Give every method a row wherever there are positives.",
            *rows.leaving_out(lacking),
        )


def _with_whole_tn(rows: Rows, notes: Notes) -> Rows:
    if "tn" not in rows.results or not (missing := np.isnan(rows.results["tn"])).any():
        return rows
    if not missing.all():
        notes.add(Note.NO_TN, rows.names.take(missing).text)
    return replace(rows, results={role: rows.results[role] for role in COUNTS})
