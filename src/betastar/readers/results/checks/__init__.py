"""The fourth step: the rows of all tables are held against each other, which can only stop the run or report.

`summaries` finds the rows that are worked out from others, and `repeats` the names that come twice.
"""

import numpy as np

from betastar.core.arrays import Ints
from betastar.errors import Answer, InputError
from betastar.readers.cells import Cells
from betastar.readers.numbers import ABSENT
from betastar.readers.results.checks.repeats import without_repeats
from betastar.readers.results.checks.summaries import Summaries
from betastar.readers.results.columns import is_data_set
from betastar.readers.results.notes import Note, Notes
from betastar.readers.results.options import TableOptions
from betastar.readers.results.read.rows import Rows
from betastar.readers.table import plain
from betastar.words import listed, quoted


def checked(rows: Rows, options: TableOptions, notes: Notes) -> Rows:
    """The rows that are methods, each once."""
    summaries = Summaries(rows, options, notes)
    # The mean of each section is in doubt only until the sections are groups, so repeats come first.
    rows = without_repeats(summaries.other_rows(), options, notes)
    if summaries.doubt:
        raise summaries.doubt
    for (kind, heading), cells in rows.labels.items():
        if kind != "other" or options.repeats:
            continue
        # These may be data sets too, but as often they are families of methods, or sets of features.
        is_doubtful = plain(heading) in ("section", "set", "subset")
        if (is_doubtful or is_data_set(heading)) and cells.distinct > 1:
            _check_data_sets(rows, heading, cells, options, notes)
    return rows


def _check_data_sets(rows: Rows, heading: str, cells: Cells, options: TableOptions, notes: Notes) -> None:
    """Methods that were tested on different data sets are not ranked together unasked."""
    is_given = ~cells.blank() & ~cells.written_as(ABSENT.pattern)
    labelled, cells = rows.where(is_given), cells.take(is_given)
    groups = labelled.group_numbers
    in_group = _distinct_within(groups, cells)
    lacking = _distinct_within(labelled.numbered([Cells(groups), labelled.names]), cells) < in_group
    if lacking.any() and is_data_set(heading) and not options.mentions(heading):
        is_everywhere = rows.is_in_every_table(heading)
        answers = [Answer({"by": [heading]}, f"rank each {heading} apart")] if is_everywhere else []
        if not rows.parts:
            answers.append(Answer({"repeats": "keep"}, "rank them together"))
        elif is_everywhere and not options.method:
            names = f"{rows.plan(0).names}+{heading}"
            answers.append(Answer({"columns": {"method": names}}, "rank them together"))
        data_sets = listed(cells.take(groups == groups[lacking.argmax()]).text)
        cause = f"The methods differ in {quoted(heading)} ({data_sets})"
        raise InputError(f"{cause}, so they may not have been tested on the same data.", *answers)
    if (in_group > 1).any():
        notes.add(Note.MIXED, [heading])


def _distinct_within(sets: Ints, cells: Cells) -> Ints:
    """For each row, how many distinct cells the rows of its set have, whatever their case and punctuation."""
    codes, texts = cells.coded
    spellings = Cells.of(map(plain, texts)).coded[0]
    pairs = np.unique(sets * len(texts) + spellings[codes])
    return np.bincount(pairs // len(texts))[sets]
