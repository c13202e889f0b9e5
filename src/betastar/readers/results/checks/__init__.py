"""The fourth step: the rows of all tables are held against each other, which can only stop the run or report.

`summaries` finds the rows that are worked out from others, and `repeats` the names that come twice.
"""

from collections.abc import Iterator

import numpy as np

from betastar.core.arrays import Ints
from betastar.errors import Answer, InputError
from betastar.readers.cells import Cells
from betastar.readers.results.checks.repeats import without_repeats
from betastar.readers.results.checks.summaries import Summaries
from betastar.readers.results.columns import is_data_set
from betastar.readers.results.notes import Note, Notes
from betastar.readers.results.options import TableOptions
from betastar.readers.results.read.rows import Label, Rows
from betastar.words import listed, quoted


def checked(rows: Rows, options: TableOptions, notes: Notes) -> Rows:
    """The rows that are methods, each once."""
    summaries = Summaries(rows, options, notes)
    # The mean of each section is in doubt only until the sections are groups, so repeats come first.
    rows = without_repeats(summaries.other_rows(), options, notes)
    summaries.check_no_doubt()
    if not options.repeats:
        _check_data_sets(rows, options, notes)
    return rows


def _check_data_sets(rows: Rows, options: TableOptions, notes: Notes) -> None:
    """Methods that were tested on different data sets are not ranked together unasked.

    A section may be a data set too, but more often it is a family of methods, so it is only noted.
    """
    for (kind, heading), cells in rows.labels.items():
        if kind != "other" or not (is_data_set(heading) or heading == "section") or cells.distinct == 1:
            continue
        labelled = rows.where(~cells.blank())
        cells = labelled.labels[Label(kind, heading)]
        groups = labelled.group_numbers
        methods = labelled.numbered([Cells(groups), labelled.names])
        in_group = _distinct_within(groups, cells)
        if heading != "section" and (lacking := _distinct_within(methods, cells) < in_group).any():
            data_sets = cells.take(groups == groups[lacking.argmax()]).text
            raise InputError(
                f"The methods differ in {quoted(heading)} ({listed(data_sets)}), "
                "so they may not have been tested on the same data.",
                *_answers(rows, heading, options),
            )
        if (in_group > 1).any():
            notes.add(Note.MIXED, [heading])


def _distinct_within(sets: Ints, cells: Cells) -> Ints:
    """For each row, how many distinct cells the rows of its set have, whatever their letter case."""
    codes, texts = cells.coded
    folded = Cells.of(text.casefold() for text in texts).coded[0]
    pairs = np.unique(sets * len(texts) + folded[codes])
    return np.bincount(pairs // len(texts))[sets]


def _answers(rows: Rows, heading: str, options: TableOptions) -> Iterator[Answer]:
    is_everywhere = rows.is_in_every_table(heading)
    if is_everywhere:
        yield Answer({"by": [heading]}, f"rank each {heading} apart")
    if not rows.parts:
        yield Answer({"repeats": "keep"}, "rank them together")
    elif is_everywhere and not options.method:
        yield Answer({"columns": {"method": f"{rows.plan(0).names}+{heading}"}}, "rank them together")
