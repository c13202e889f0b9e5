"""Columns that several kinds of table share."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from betastar.core.arrays import Array, Ints
from betastar.model.counts.table import CountTable, Key
from betastar.model.results.scorer import Scorer
from betastar.views.document import Column


def group_columns(keys: Sequence[Key], taken: Collection[str] = ()) -> list[Column]:
    """One for each thing that sets the groups apart. `taken` are the keys of the table's other columns."""
    return [
        Column(f"group_{name}" if name in taken else name, name, [key.get(name) for key in keys])
        for name in dict.fromkeys(chain.from_iterable(keys))
    ]


def scorer_columns(scorers: Sequence[Scorer]) -> list[Column]:
    """Each one's group and method."""
    taken = "method", "threshold", "comparison", "id", "score", "beta"
    return [
        *group_columns([scorer.group for scorer in scorers], taken),
        Column.of(scorers, "method", "Method"),
    ]


def method_column(methods: Sequence[str], rows: Ints) -> Column:
    return Column("method", "Method", np.fromiter(methods, object, len(methods))[rows])


def case_columns(
    table: CountTable, cases: Ints, classes: Ints | None, show_groups: bool = True
) -> list[Column]:
    """The group, the name and the class of each of these cases."""
    noun = table.case_noun or "case"
    columns = [
        Column(name, name if show_groups else "", values[cases])
        for name, values in group_values(table).items()
    ]
    columns.append(Column(noun, noun.title(), table.case_names()[cases]))
    if classes is not None and table.classes:
        columns.append(Column("class", "Class", np.array(table.classes, dtype=object)[classes]))
    return columns


def group_values(table: CountTable) -> dict[str, Array]:
    """Each case's value in each column that sets the groups apart."""
    values = {name: np.empty(len(table), object) for key, _ in table.groups[:1] for name in key}
    for key, rows in table.groups:
        for name, value in key.items():
            values[name][rows] = value
    return values


def area_column(shares: Sequence[object] | Array) -> Column:
    """With the decimals that it takes to tell the smallest share from none."""
    known = np.array(shares, dtype=float)
    decimals = int(np.ceil(-np.log10(100 * known[known > 0].min(initial=1e-4))))
    return Column("false_alarm_area", "False-alarm area", shares, f".{decimals}%")


def with_ranks_hidden(columns: Sequence[Column]) -> list[Column]:
    """For a method that has no rival. CSV and data frames keep them."""
    return [replace(column, heading="") if "rank" in column.key else column for column in columns]
