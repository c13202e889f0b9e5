"""Methods that were tested on different data sets are not ranked together unasked."""

from collections.abc import Iterator

import numpy as np

from betastar.core.arrays import Ints
from betastar.errors import Answer, InputError
from betastar.readers.cells import Cells
from betastar.readers.results.kinds import is_data_set
from betastar.readers.results.notes import Note, Notes
from betastar.readers.results.options import TableOptions
from betastar.readers.results.rows import Label, Rows
from betastar.words import listed, quoted


def check_data_sets(rows: Rows, options: TableOptions, notes: Notes) -> None:
    """A section may be a data set too, but more often it is a family of methods, so it is only noted."""
    if options.repeats:
        return
    for (kind, heading), cells in rows.labels.items():
        if kind != "other" or not (is_data_set(heading) or heading == "section") or cells.distinct == 1:
            continue
        labelled = rows.where(~cells.blank())
        cells = labelled.labels[Label(kind, heading)]
        groups = labelled.numbered(list(labelled.groups.values()))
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
    # An option can only name a column that every table has.
    is_everywhere = all(plan.loaded.table.find(heading) for plan in rows.plans.values())
    if is_everywhere:
        yield Answer({"by": [heading]}, f"rank each {heading} apart")
    if not rows.parts:
        yield Answer({"repeats": "keep"}, "rank them together")
    elif is_everywhere and not options.method:
        yield Answer({"columns": {"method": f"{rows.plan(0).names}+{heading}"}}, "rank them together")
