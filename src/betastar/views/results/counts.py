"""Count tables in long form, which `betastar rank` reads back."""

from dataclasses import replace

import numpy as np

from betastar.core.arrays import Array
from betastar.model.counts.outcomes import CellCounts
from betastar.model.counts.table import CountTable, CountTables
from betastar.views.document import Column, Document, TableBlock, describe
from betastar.views.results.columns import group_values

COUNTS = "tp", "fp", "fn", "tn"


@describe.register
def describe_count_tables(tables: CountTables) -> Document:
    """A row for each unit, case, class and method."""
    parts = [_long_form(table) for table in tables.values()]
    sizes = [len(part["method"]) for part in parts]
    keys = dict.fromkeys([key for part in parts for key in part if key not in ("method", *COUNTS)])
    columns = {"unit": np.array(list(tables), dtype=object).repeat(sizes)}
    for key in (*keys, "method", *COUNTS):
        filled = [part.get(key, np.full(size, None)) for part, size in zip(parts, sizes, strict=True)]
        columns[key] = np.concatenate(filled)
    shown = [
        Column(key, key.upper(), values, ",") if key in COUNTS else Column(key, key.capitalize(), values)
        for key, values in columns.items()
    ]
    return [TableBlock("counts", f"Counts on each {tables.shared.case_noun or 'test set'}", shown, main=True)]


@describe.register
def describe_count_table(table: CountTable) -> Document:
    return describe(CountTables({table.case_noun or "total": table}))


def _long_form(table: CountTable) -> dict[str, Array]:
    cells, methods = _with_every_case(table.outcomes.as_cells()), len(table.methods)
    case = cells.case.repeat(methods)
    columns, taken = {}, {"unit", "cluster", table.case_noun, "class", "method", *COUNTS}
    groups = group_values(table)
    for name, values in groups.items():
        key = name
        while key in taken or (key != name and key in groups):
            key = f"group_{key}"
        columns[key] = values[case]
    if table.clusters is not None:
        columns["cluster"] = table.clusters[case]
    if table.case_noun:
        columns[table.case_noun] = table.case_names()[case]
    if table.classes:
        columns["class"] = np.array(table.classes, dtype=object)[cells.class_.repeat(methods)]
    columns["method"] = np.tile(np.array(table.methods, dtype=object), len(cells.case))
    return columns | cells.counts.map(np.ravel).columns()


def _with_every_case(cells: CellCounts) -> CellCounts:
    """A case with nothing in it still counts in a mean and in a draw, so it gets a row of zeros."""
    blank = np.flatnonzero(np.bincount(cells.case, minlength=cells.cases) == 0)
    if not len(blank):
        return cells
    places = cells.case.searchsorted(blank)
    counts = cells.counts.map(lambda values: np.insert(values, places, 0, axis=0))
    if cells.counts.tn is not None:
        counts = replace(counts, tn=np.insert(cells.counts.tn, places, cells.unlisted_tn, axis=0))
    case, class_ = np.insert(cells.case, places, blank), np.insert(cells.class_, places, 0)
    return replace(cells, case=case, class_=class_, counts=counts)
