"""From results tables to leaderboards, in five steps.

`load` gives each table one header. `plan` says what each column is, from options and headings. `read` carries
that out, and decides nothing. `checks` look at the values, and can only stop the run or report. `boards`
builds the result. All share the `options`, what headings say of `columns`, and the `notes` for the user.
"""

from betastar.errors import InputError
from betastar.readers.paths import listed_sources, located, place_of_all
from betastar.readers.results import boards
from betastar.readers.results.checks import checked
from betastar.readers.results.load import load
from betastar.readers.results.notes import Notes
from betastar.readers.results.options import Selection, TableOptions
from betastar.readers.results.plan import plan_for
from betastar.readers.results.read import read
from betastar.readers.results.read.rows import Rows, joined


def read_results(source: object, options: TableOptions) -> boards.Results:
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
        rows = checked(joined(lots, notes), options, notes)
        return boards.build(rows, options, place_of_all(files, folders=False), notes)
