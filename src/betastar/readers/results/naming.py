"""Which column names the methods, and which rows are no method at all."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from betastar.core.arrays import Bools, Ints
from betastar.readers.cells import Cells
from betastar.readers.headings import SUMMARY, measure, name_rank
from betastar.readers.results.notes import Notes
from betastar.readers.results.numerals import is_numeric
from betastar.readers.table import Table

DATE = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?(?!\d)|\d\d?([-/.])\d\d?\2\d{2,4}\b|\d\d?:\d\d"
    r"|(\d\d?\W)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W+\d+,?( \d{4})?( \d|$)",
    re.IGNORECASE,
)
DATE_HEADING = re.compile(r"(?<![a-z])(date|time|timestamp|created|updated|year)(?![a-z])", re.IGNORECASE)
SETTING = re.compile(
    r"|index|epoch|step|iter\w*|thr\w*|cut.?off|conf\w*|fold|seed|k|no\.?|#|unnamed.*|__index.*"
)
"""The headings under which numbers may stand in for names, as other scores may not."""


@dataclass(frozen=True)
class Origin:
    """Where a table is from."""

    label: str
    """What its file calls a method that the table does not name."""
    width: int
    """How many of its columns are its own. Those that follow say where it is from."""
    keys: Sequence[str]
    """The columns that set it apart from the other tables of its file."""
    shares_file: bool
    among_files: bool
    per_method: bool = False
    """Whether each file has turned out to hold one method."""


def with_joined_name(table: Table, method: str) -> Table:
    """Add the column that "model+backbone" asks for."""
    if "+" not in method or table.find(method):
        return table
    indices = list(map(table.index, method.split("+")))
    # Only the leftmost can label blocks of rows. In the others an empty cell means "none".
    parts = [table.columns[at].filled_down() if at == min(indices) else table.columns[at] for at in indices]
    rows = zip(*(part.text for part in parts), strict=True)
    return table.with_column(method, Cells.of(" ".join(filter(None, row)) for row in rows))


def may_label(heading: str, cells: Cells) -> bool:
    """Whether a column may say what a row is, rather than how well it did."""
    if name_rank(heading) is not None:
        return True
    return not measure(heading) and (bool(SETTING.fullmatch(heading.casefold())) or not is_numeric(cells))


def name_column(
    table: Table, taken: Collection[int], groups: Ints, origin: Origin
) -> tuple[int | None, bool]:
    """The column that best tells apart the rows of each group, and whether its heading left that a guess."""
    free = {index: table.columns[index] for index in range(origin.width) if index not in taken}
    ranks = {index: rank for index in free if (rank := name_rank(table.header[index])) is not None}
    named = [index for index in ranks if free[index].at(0) or not free[index].blank().all()]
    if len(named) > 1:
        named.sort(key=lambda index: (-_apart(free[index], groups), is_numeric(free[index]), ranks[index]))
    if named or origin.per_method:
        return next(iter(named), None), False
    fit = {}
    for index, cells in free.items():
        heading = table.header[index]
        if may_label(heading, cells) and not (DATE_HEADING.search(heading) or DATE.match(cells.at(0))):
            fit[index] = (not is_numeric(cells), _apart(cells, groups), bool(heading))
    telling = [index for index in fit if fit[index][1] > groups.max() + 1]
    return max(telling, key=fit.__getitem__, default=None), bool(telling)


def name_rows(
    table: Table, column: int | None, origin: Origin, filled: Bools, grouped: bool, notes: Notes
) -> tuple[Cells, Bools]:
    """Each row's name, and which rows had to be named by their number."""
    if column is not None:
        notes.read("names", table.header[column] or f"column {column + 1}")
        names = _with_captions(table, column, origin.width)
        # One row with no name may be anything, but several follow a pattern.
        if (names.blank() & filled).sum() > (not grouped):
            names = notes.filled_down(names, table.header[column])
        if names.written_as(r"'[-=+@][\s\S]*").any():
            # The apostrophe keeps a spreadsheet from taking the name for a formula.
            names = Cells.of(re.sub("^'(?=[-=+@])", "", name) for name in names.text)
    elif origin.among_files or grouped or filled.sum() == 1:
        notes.add("With no column of names, methods are named after their files: {}.", [origin.label])
        names = Cells.constant(origin.label, len(table))
    else:
        names = Cells.constant("", len(table))
    unnamed = names.blank()
    if unnamed.any():
        pairs = zip(names.text, table.numbers.tolist(), strict=True)
        names = Cells.of(name or f"row {number}" for name, number in pairs)
    return names, unnamed


def _with_captions(table: Table, column: int, width: int) -> Cells:
    """A "Total" or a footnote that stands left of an empty name is its row's name."""
    if not column or not (blank := table.columns[column].blank()).any():
        return table.columns[column]

    def caption(row: Sequence[str]) -> str:
        lead = next(filter(None, row[:column]), "")
        is_remark = {*row[:width]} == {lead, ""} and not lead.isdigit()
        return lead if is_remark or re.fullmatch(SUMMARY, lead, re.IGNORECASE) else ""

    names = np.array(table.columns[column].text, object)
    names[blank] = list(map(caption, table.rows(blank)))
    return Cells(names)


def summary_rows(
    table: Table, by: Collection[int], column: int | None, names: Cells, unnamed: Bools, summed: bool
) -> Bools:
    """Outside the columns of names and groups, "mean" may be a setting, or the file of a method."""
    found = np.zeros(len(table), np.bool_) if column is None else names.written_as(SUMMARY).copy()
    for index, cells in enumerate(table.columns):
        if index in by:
            found |= cells.written_as(SUMMARY)
        elif summed and (marked := cells.written_as(SUMMARY)).any():
            # A setting is on all the rows of a method, and a total is on one among others.
            found |= marked & np.isin(names.coded[0], names.coded[0][~marked])
        if unnamed.any():
            found[unnamed] |= cells.take(unnamed).written_as(SUMMARY)
    return found


def _apart(cells: Cells, groups: Ints) -> int:
    if not groups.any():
        return cells.distinct
    codes, texts = cells.coded
    return len(np.unique(groups * len(texts) + codes))
