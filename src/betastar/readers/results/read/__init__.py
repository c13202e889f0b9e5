"""The third step: carry out a plan, from a table's cells to `rows` of labels and results.

`values` reads the ranked numbers, and `crosscheck` those that say the same again.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from betastar.core.arrays import Bools, Floats
from betastar.errors import Answer, InputError
from betastar.readers.cells import Cells
from betastar.readers.headings import RATES
from betastar.readers.results.columns import ResultColumns, is_label, named_like_summary
from betastar.readers.results.load import Loaded
from betastar.readers.results.load.tools import REPORT_FOOTER, Tool, unguarded
from betastar.readers.results.notes import Note, Notes
from betastar.readers.results.options import Selection, TableOptions
from betastar.readers.results.plan import MOST_LABELS, Plan
from betastar.readers.results.read.crosscheck import OUR_SCORE, compare
from betastar.readers.results.read.rows import NAMES, Label, Rows
from betastar.readers.results.read.values import Values
from betastar.readers.table import Table
from betastar.spelling import option


def read(plan: Plan, options: TableOptions, selection: Selection, notes: Notes) -> Iterator[Rows]:
    """The rows of each set of results."""
    loaded, labelled = plan.loaded, _labels(plan, options, notes)
    for pair, columns in plan.results.items():
        table = labelled.with_constant(plan.pair, pair or "plain")
        if not table.find(plan.names) and "+" in plan.names:
            parts = zip(*(table[heading].text for heading in plan.names.split("+")), strict=True)
            table = table.with_column(plan.names, Cells.of(" ".join(filter(None, row)) for row in parts))
        dropped = selection.dropped(table)
        if (chosen := selection.asked(table) & ~dropped).any():
            labels = {NAMES: _names(table, plan, options, notes)}
            labels |= {Label("group", table.header[table.index(text)]): table[text] for text in plan.groups}
            labels |= {Label(part, heading): table[heading] for part, heading in plan.parts.items()}
            labels |= {Label("other", heading): table[heading] for heading in plan.others}
            origin = np.broadcast_to(loaded.number, len(table))
            rows = Rows(labels, {loaded.number: plan}, origin, table.numbers, chosen)
            yield _with_results(rows, dropped, columns, options, notes)


def _labels(plan: Plan, options: TableOptions, notes: Notes) -> Table:
    """The columns that say what a row is, with each blank that stands for the label above it filled in."""
    table = plan.loaded.table
    names = table.find(plan.names) or sorted(at for text in plan.names.split("+") for at in table.find(text))
    used = {at for text in [*plan.groups, *plan.parts.values(), *options.headings] for at in table.find(text)}
    labels = {*names, *used, *map(table.index, plan.others)}
    # The first columns come along for the message that lists them, where one is not found.
    columns = dict(enumerate(table.columns[:MOST_LABELS]))
    for at in sorted(labels):
        if at not in names:
            columns[at] = _filled_label(table, at, names, options)
        elif at == names[0]:  # Only the leftmost part of a name can label blocks of rows.
            columns[at] = _filled_names(plan.loaded, at, labels - {at}, options)
        else:
            columns[at] = table.columns[at]
    some_result = table.columns[min(next(iter(plan.results.values())).ranked.values())]
    for at in sorted({*used, *names}):
        written, filled = table.columns[at], columns[at]
        if filled is not written and (written.blank() & ~filled.blank() & ~some_result.blank()).any():
            notes.add(Note.FILLED_DOWN, [table.header[at]])
    return replace(table.select(list(columns)), columns=list(columns.values()))


def _filled_label(table: Table, at: int, names: Sequence[int], options: TableOptions) -> Cells:
    """A blank to the right of "Total" means all the labels above it, so it stays."""
    written, filled = table.columns[at], table.filled_down(at)
    if filled is written or not names or at < names[0]:
        return filled
    return _either(named_like_summary(table.columns[names[0]], options), written, filled)


def _filled_names(loaded: Loaded, at: int, others: Iterable[int], options: TableOptions) -> Cells:
    """A row takes the name above it only if it has another label, which is no summary's."""
    table = loaded.table
    written, filled = table.columns[at], table.filled_down(at)
    if filled is written:
        return written
    has_label = np.zeros(len(table), np.bool_)
    for other in others:
        cells = table.columns[other]
        if other < len(loaded.headings) and is_label(table.header[other], cells):
            has_label |= ~cells.blank() & ~named_like_summary(cells, options)
    return _either(has_label, filled, written)


def _either(condition: Bools, where_true: Cells, otherwise: Cells) -> Cells:
    return Cells.of(np.where(condition, where_true.text, otherwise.text).tolist())


def _names(table: Table, plan: Plan, options: TableOptions, notes: Notes) -> Cells:
    """A row goes by its number if no column names it, or if the user said to keep those left blank."""
    names = table[plan.names] if plan.names else Cells.constant("", len(table))
    if plan.names == plan.loaded.file_column:
        notes.add(Note.NAMED_BY_FILE, [names.at(0)])
    elif plan.names:
        notes.read("names", table.header[table.index(plan.names)])
    if not plan.names or "" in options.kept:
        numbered = [f"row {number}" for number in table.numbers[names.blank()].tolist()]
        notes.add(Note.NUMBERED, numbered)
        spare = iter(numbered)
        names = Cells.of(name or next(spare) for name in names.text)
    return unguarded(names) if table.form == "grid" else names


def _with_results(
    rows: Rows, dropped: Bools, columns: ResultColumns, options: TableOptions, notes: Notes
) -> Rows:
    """Rows that were not asked for come along only where a summary is to be held against them."""
    like_summary = {label: named_like_summary(cells, options) for label, cells in rows.labels.items()}
    values = _ranked_values(rows, columns, like_summary[NAMES], options)
    if "tp" not in values.numbers and (options.case or options.class_column):
        raise InputError(
            "Cases and classes need counts (TP, FP and FN), and it has only rates. "
            f"To rank each apart, name their column with {option('by')}."
        )
    filled = _without_footer(rows, values.filled, options, notes)
    _note_empty(rows, rows.chosen & ~values.filled, notes)
    wanted = rows.chosen & filled
    may_be_summary = np.zeros(len(rows), np.bool_)
    for found in like_summary.values():
        if not found[filled].all():  # What every row is called sums up none.
            may_be_summary |= found
    # A summary, such as a count or a spread, says nothing of the others' scale.
    shows_scale = filled & ~may_be_summary & ~dropped
    rows = replace(rows, results=values.results(wanted, shows_scale, options, notes), chosen=wanted)
    rows = replace(rows, scores=_scores(rows, wanted & ~may_be_summary, options))
    table = rows.first.table
    if options.prior:
        notes.add(Note.UNCHECKED, (table.header[at] for at in columns.f_scores))
    else:
        shows_percent = shows_scale & (options.scale != "fraction")
        rows = replace(rows, comparisons=compare(table, columns, rows.has_counts, shows_percent))
    return rows.where(filled if (may_be_summary & wanted).any() else wanted)


def _ranked_values(rows: Rows, columns: ResultColumns, like_summary: Bools, options: TableOptions) -> Values:
    """Columns of counts are passed over if they are empty, but not for some rows alone."""
    values = Values(rows, columns.ranked)
    has_both = "tp" in columns.ranked and columns.rates.keys() >= {*RATES} and not options.prior
    lacking = rows.chosen & ~values.filled & ~like_summary
    if not (has_both and lacking.any()):
        return values
    rates = Values(rows, {role: columns.rates[role] for role in RATES})
    if not (rows.chosen & values.filled).any():
        return rates
    if (lacking & rates.filled).any():
        headings = {role: rows.first.table.header[columns.rates[role]] for role in RATES}
        raise InputError(
            f"{rows.place((lacking & rates.filled).argmax())} has rates, but lacks the others' counts.",
            Answer({"columns": headings}, "rank all by rates"),
        )
    return values


def _without_footer(rows: Rows, filled: Bools, options: TableOptions, notes: Notes) -> Bools:
    """That of scikit-learn's report is known by name, since its averages have weights."""
    if rows.first.tool is not Tool.REPORT:
        return filled
    footer = np.zeros(len(rows), np.bool_)
    for cells in rows.labels.values():
        footer |= named_like_summary(cells, options, REPORT_FOOTER)
    notes.add(Note.SUMMARIES, map(rows.described, np.flatnonzero(footer & filled & rows.chosen)))
    return filled & ~footer


def _scores(rows: Rows, needed: Bools, options: TableOptions) -> dict[str, Floats]:
    """The table's own scores, whose rankings are held against ours."""
    table = rows.first.table
    columns = {heading: table.index(heading) for heading in options.score_columns}
    if rows.first.tool is Tool.OUR_RANKING and not rows.has_counts and table.find("score"):
        columns[OUR_SCORE] = table.index("score")
    scores = Values(rows, columns)
    scores.check_written(needed, needed)
    return scores.numbers


def _note_empty(rows: Rows, empty: Bools, notes: Notes) -> None:
    if not empty.any():
        return
    loaded = rows.first
    texts = [{*row[: len(loaded.headings)]} - {""} for row in loaded.table.rows(empty)]
    if any(cells and cells <= {"..", "...", "…", "⋮"} for cells in texts):
        raise InputError("A row of dots stands for rows that are not shown. Print or save all of them.")
    places = np.flatnonzero(empty)[[any(map(str.isalnum, "".join(cells))) for cells in texts]]
    notes.add(Note.NO_RESULTS, map(rows.described, places))
    notes.skip(rows.keys(places), "No method has results.")
