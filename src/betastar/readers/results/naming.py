"""Which column names the methods, and which rows are no method at all."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from betastar.core.arrays import Bools, Ints
from betastar.readers.cells import Cells
from betastar.readers.headings import measure, name_rank
from betastar.readers.results.values import digits_of
from betastar.readers.table import Table

_AVERAGE = r"(?:(?:macro|micro|weighted|samples|overall)[ _-]?)?(?:mean|average|avg)"
TOTAL = r"[\W_]*(?:(?:grand |sub-?)?totals?|sum|overall)[\W_]*"
SUMMARY = rf"{TOTAL}|[\W_]*(?:{_AVERAGE}(?:\W+(?:total|std|sd|macro|micro|weighted))?|std(?:\W*dev)?)[\W_]*"

DATE = re.compile(
    r"\d{4}([-/.])\d\d?\1\d\d?\b|\d\d?([-/.])\d\d?\2\d{2,4}\b|\d\d?:\d\d"
    r"|(\d\d?\W)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W+\d+,?( \d{4})?( \d|$)",
    re.IGNORECASE,
)
DATE_HEADING = re.compile(r"(?<![a-z])(date|time|timestamp|created|updated|year)(?![a-z])", re.IGNORECASE)
SETTING = re.compile(
    r"|index|epoch|step|iter\w*|thr\w*|cut.?off|conf\w*|fold|seed|k|n|no\.?|#|unnamed.*|__index.*"
)


def name_column(table: Table, taken: Collection[int], groups: Ints) -> tuple[int | None, bool]:
    """The column that best tells apart the rows of each group, and whether it is headed like a name."""
    free = [index for index in range(len(table.header)) if index not in taken and len(table)]
    ranks = {index: rank for index in free if (rank := name_rank(table.header[index])) is not None}
    named = [index for index in ranks if table.columns[index].at(0) or any(table.columns[index].text)]
    if len(named) == 1:
        return named[0], True
    if named:
        return min(
            named,
            key=lambda index: (
                -_apart(table.columns[index], groups),
                _numeric(table.columns[index]),
                ranks[index],
            ),
        ), True
    fit = {}
    for index in free:
        heading, cells = table.header[index], table.columns[index]
        numeric = _numeric(cells)
        if numeric and not SETTING.fullmatch(heading.casefold()):
            continue
        if measure(heading) or DATE_HEADING.search(heading) or DATE.match(cells.at(0)):
            continue
        if (apart := _apart(cells, groups)) > len(np.unique(groups)):
            fit[index] = (not numeric, apart, bool(heading) or not numeric)
    return max(fit, key=fit.__getitem__, default=None), False


def summary_rows(table: Table, labels: Sequence[int], unnamed: Bools, summed: bool) -> Bools:
    """`labels` are the columns of names and groups. Elsewhere "mean" may be a setting."""
    found = np.zeros(len(table), np.bool_)
    for index, cells in enumerate(table.columns):
        if index in labels:
            found |= cells.written_as(SUMMARY)
        else:
            found[unnamed] |= cells.take(unnamed).written_as(SUMMARY)
            if summed:
                found |= cells.written_as(f"{TOTAL}|average")
    return found


def unguarded(names: Cells) -> Cells:
    """Remove the apostrophe that keeps a spreadsheet from taking a name for a formula."""
    if not names.written_as(r"'[-=+@][\s\S]*").any():
        return names
    return Cells.of(re.sub("^'(?=[-=+@])", "", name) for name in names.text)


def _apart(cells: Cells, groups: Ints) -> int:
    if not groups.any():
        return cells.distinct
    codes, texts = cells.coded
    return len(np.unique(groups * len(texts) + codes))


def _numeric(cells: Cells) -> bool:
    filled = [text for text in cells.take(slice(20)).text if text]
    return 2 * sum(bool(digits_of(text.partition("/")[0])) for text in filled) > len(filled)
