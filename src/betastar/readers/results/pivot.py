"""Tables with one row a metric, of which a transposed table is the simplest."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from betastar.readers.cells import Cells
from betastar.readers.headings import measure, name_rank
from betastar.readers.results.numerals import is_numeric
from betastar.readers.table import HEADER_DEPTH, IsHeader, Table, check_size, plain

VALUE = re.compile(r"(metric)?(value|score|result|estimate|mean)s?")
METRIC_LIMIT = 1000


def pivoted(grid: Table, is_header: IsHeader) -> Table | None:
    """With one column a metric. None unless some column's cells would make a header."""
    naming = (
        index
        for index, column in enumerate(grid.columns[:HEADER_DEPTH])
        if is_header(column.take(slice(METRIC_LIMIT)).coded[1])
        or (column.distinct <= METRIC_LIMIT and is_header(column.coded[1]))
    )
    at = next(naming, None)
    if at is None:
        return None
    table = _headed(grid, at)
    metrics = table.columns[at].text
    measured = np.array([measure(metric) is not None for metric in metrics], np.bool_)
    sample = table.take(measured if measured.any() else slice(None))
    others = [index for index, column in enumerate(sample.columns) if index != at and any(column.text)]
    values = [index for index in others if VALUE.fullmatch(plain(table.header[index]))][:1]
    values = values or [index for index in others if index > at and is_numeric(sample.columns[index])]
    if not values:
        return None
    keys = [index for index in others if index not in values and _shared(sample, at, index)]
    return _spread(table, at, keys, values)


def _headed(grid: Table, at: int) -> Table:
    """The header is the first row that reaches beyond a title, unless the metrics start there."""
    top = grid.rows(slice(HEADER_DEPTH))
    filled = [len({*row} - {""}) for row in top]
    start = next(
        index
        for index, row in enumerate(top)
        if measure(row[at]) or filled[index] >= max(filled) - 1 > 0 or filled[index] == max(filled)
    )
    if measure(top[start][at]):
        return replace(grid.take(slice(start, None)), header=[""] * len(grid.columns))
    return replace(grid.take(slice(start + 1, None)), header=top[start])


def _shared(table: Table, at: int, index: int) -> bool:
    """Whether a column says whose result a row is, unlike a deviation or a unit that goes with its metric."""
    pairs = set(zip(table.columns[index].filled_down().text, table.columns[at].text, strict=True))
    metrics = Counter(cell for cell, _ in pairs)
    return 2 * sum(times > 1 for times in metrics.values()) > len(metrics)


def _spread(table: Table, at: int, keys: list[int], values: list[int]) -> Table:
    metrics = table.columns[at].text
    owners = [table.columns[index].filled_down().text for index in keys]
    seen: Counter[tuple[str, ...]] = Counter()
    records: dict[tuple[object, ...], dict[str, int]] = {}
    for row, (metric, *owner) in enumerate(zip(metrics, *owners, strict=True)):
        if metric:
            # A metric that comes again for one owner starts another row, so that none is overwritten.
            seen[metric, *owner] += 1
            records.setdefault((*owner, seen[metric, *owner]), {})[metric] = row
    headings = list(dict.fromkeys(filter(None, metrics)))
    check_size(len(records) * len(values), len(headings))
    header = [*(table.header[index] for index in keys), *headings]
    rows, numbers = [], []
    for index in values:
        cells = table.columns[index].text
        for (*owner, _), found in records.items():
            rows.append([*owner, *(cells[found[metric]] if metric in found else "" for metric in headings)])
            numbers.append(table.numbers[min(found.values())])
    spread = Table.of_rows(rows, header)
    if len(values) > 1:
        named = any(name_rank(heading) is not None for heading in header[: len(keys)])
        heading = "column" if named else "key" if spread.find("method") else "method"
        former = Cells.of(table.header[index] for index in values for _ in records)
        spread = replace(spread, header=[heading, *header], columns=[former, *spread.columns])
    return replace(spread, numbers=np.array(numbers), title=table.title, kind=table.kind)
