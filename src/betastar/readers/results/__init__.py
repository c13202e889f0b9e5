"""Read results tables: load their cells, plan from the headings, read by the plan, and check the values."""

from typing import Any

from betastar.errors import InputError
from betastar.readers.paths import listed_sources, located, place_of_all
from betastar.readers.results import boards
from betastar.readers.results.data_sets import check_data_sets
from betastar.readers.results.load import load
from betastar.readers.results.notes import Notes
from betastar.readers.results.options import Selection, TableOptions
from betastar.readers.results.plan import plan_for
from betastar.readers.results.read import read
from betastar.readers.results.repeats import without_repeats
from betastar.readers.results.rows import Rows, joined
from betastar.readers.results.summaries import Summaries


def read_results(source: Any, options: TableOptions) -> boards.Results:
    """From a path, "-" for standard input, several paths, a data frame or a list of records.

    >>> read_results([{"model": "svm", "Prec.": "91%", "Recall": "0,85"}], TableOptions()).notes[0]
    'Read names from "model", precision from "Prec." and recall from "Recall".'
    """
    files, notes, selection = listed_sources(source), Notes(), Selection(options.where)
    tables = load(files, options, notes)
    lots: list[Rows] = []
    for loaded in tables:
        with located(loaded.place):
            # A table that is ruled out need not make sense.
            if selection.may_keep(loaded.table):
                lots += read(plan_for(loaded, options, notes), options, selection, notes)
    with located(place_of_all(files)):
        selection.finish(tables[0].table, notes)
        if not any(rows.chosen.any() for rows in lots):
            raise InputError(" ".join(["No row holds results.", *notes.remarks(), "Give one row a method."]))
        summaries = Summaries(joined(lots, notes), options, notes)
        # The mean of each section is in doubt only until the sections are groups, so repeats come first.
        rows = without_repeats(summaries.other_rows(), options, notes)
        summaries.check_no_doubt()
        check_data_sets(rows, options, notes)
        return boards.build(rows, options, place_of_all(files, folders=False), notes)
