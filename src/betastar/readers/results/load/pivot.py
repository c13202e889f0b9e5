"""Tables with one row a metric, of which a transposed table is the simplest."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from betastar.readers.cells import Cells
from betastar.readers.headings import name_rank, quantity_of
from betastar.readers.numbers import digits_of
from betastar.readers.results.columns import is_label, is_text
from betastar.readers.results.options import TableOptions
from betastar.readers.table import HEADER_DEPTH, IsHeader, Table, check_size, plain

VALUE = re.compile(r"(metric)?(value|score|result|estimate)s?")
SPREAD = re.compile(r"s[de]|std(dev|err)?")
METRIC_LIMIT = 1000
"""A column with more distinct cells than this does not name metrics."""


def pivoted(grid: Table, start: int | None, options: TableOptions, is_header: IsHeader) -> Table | None:
    """With one column a metric. None unless some column's cells would make a header."""
    for at, column in enumerate(grid.columns[:HEADER_DEPTH]):
        if column.distinct <= METRIC_LIMIT and is_header(column.coded[1]):
            table = _headed(grid, at, start)
            keys, values = _keys_and_values(table, at, options)
            if values and len(table):
                return _spread(table, at, keys, values)
    return None


def _headed(grid: Table, at: int, start: int | None) -> Table:
    """The header is the first row that is fuller than a title, unless the metrics start there."""
    top = grid.rows(slice(max(HEADER_DEPTH, (start or 0) + 1)))
    if start is None:
        filled = [sum(map(bool, row)) if len({*row}) > 1 else 0 for row in top]
        full = min(max(filled), max(filled) // 2 + 1)
        start = next(index for index, row in enumerate(top) if quantity_of(row[at]) or filled[index] >= full)
        # "Model, a" is one of a method's values if "Model, b" follows.
        again = [row for row in top[start + 1 :] if row[at] == top[start][at] != ""]
        if quantity_of(top[start][at]) or any(row != top[start] or digits_of(row[-1]) for row in again):
            return replace(grid.take(slice(start, None)), header=[""] * len(grid.columns))
    return replace(grid.take(slice(start + 1, None)), header=top[start])


def _keys_and_values(table: Table, at: int, options: TableOptions) -> tuple[list[int], list[int]]:
    """The columns that say whose result a row is, and those that hold the results."""
    codes, metrics = table.columns[at].coded
    measured = np.array([quantity_of(metric) is not None for metric in metrics], np.bool_)[codes]
    header, columns = table.header, table.take(measured if measured.any() else slice(None)).columns
    others = [
        index for index, cells in enumerate(columns) if index != at and (header[index] or any(cells.text))
    ]
    values = [index for index in others if VALUE.fullmatch(plain(header[index]))]
    if any(SPREAD.fullmatch(plain(heading)) for heading in header):
        values = values or [index for index in others if plain(header[index]) == "mean"]
    keys = [index for index in others if header[index] and options.mentions(header[index])]
    if values:
        keys += [
            index
            for index in others
            if is_label(header[index], columns[index]) or (index < at and header[index])
        ]
        return sorted({*keys} - {*values}), values
    texts = [index for index in others if is_text(header[index], columns[index])]
    # With no heading for the values, they are all columns from the first one of numbers past the metrics.
    numeric = [index for index in others if index not in texts]
    first = next((index for index in numeric if index > at), min(numeric, default=len(header)))
    keys += [index for index in others if index < first and (header[index] or index in texts)]
    return sorted({*keys}), [index for index in others if index >= first and index not in keys]


def _spread(table: Table, at: int, keys: list[int], values: list[int]) -> Table:
    codes, metrics = table.columns[at].coded
    spellings = {plain(metric): metric for metric in reversed(metrics)}
    metrics = [spellings[plain(metric)] if quantity_of(metric) else metric for metric in metrics]
    owners = [table.filled_down(index).text for index in keys]
    seen: Counter[tuple[str, ...]] = Counter()
    records: dict[tuple[object, ...], dict[str, int]] = {}
    for row, (code, *owner) in enumerate(zip(codes.tolist(), *owners, strict=True)):
        if metric := metrics[code]:
            # A metric that comes again for one owner starts another row, so that none is overwritten.
            seen[metric, *owner] += 1
            records.setdefault((*owner, seen[metric, *owner]), {})[metric] = row
    headings = list(dict.fromkeys(filter(None, metrics)))
    check_size(len(records) * len(values), len(headings))
    rows = [
        [*owner, *(cells[found[metric]] if metric in found else "" for metric in headings)]
        for cells in (table.columns[index].text for index in values)
        for (*owner, _), found in records.items()
    ]
    spread = Table.of_rows(rows, [*(table.header[index] for index in keys), *headings])
    former = [table.header[index] for index in values for _ in records]
    if any(former) and (len(values) > 1 or not (keys or VALUE.fullmatch(plain(former[0])))):
        heading = _heading_of_former(spread, spread.header[: len(keys)])
        spread = replace(
            spread, header=[heading, *spread.header], columns=[Cells.of(former), *spread.columns]
        )
    first_rows = [min(found.values()) for found in records.values()] * len(values)
    return replace(
        spread, numbers=table.numbers[first_rows], title=table.title, kind=table.kind, form="records"
    )


def _heading_of_former(spread: Table, keys: Sequence[str]) -> str:
    """For the column of what were the values' headings. They are the methods, unless something else is."""
    if any(name_rank(key) is not None for key in keys):
        return "column"
    return "key" if spread.find("method") or spread.find("support") else "method"
