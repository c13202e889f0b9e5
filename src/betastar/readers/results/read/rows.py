"""Rows that each hold a method's results, from one table or from many."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from betastar.core.arrays import Array, Bools, Floats, Ints
from betastar.errors import Answer
from betastar.model.counts.table import Key
from betastar.readers.cells import Cells, numbered
from betastar.readers.results.load import Loaded
from betastar.readers.results.notes import Note, Notes
from betastar.readers.results.options import Part
from betastar.readers.results.plan import Plan
from betastar.readers.results.read.crosscheck import Comparison, rates_of
from betastar.readers.table import plain
from betastar.words import some

Kind = Literal["names", "group", "other"] | Part
Row = int | np.integer
MOST_LEFT_OUT = 20
"""Nobody would type an option that leaves out more methods."""


class Label(NamedTuple):
    kind: Kind
    heading: str = ""


NAMES = Label("names")
"""Their heading may differ from table to table."""


@dataclass(frozen=True, eq=False)
class Rows:
    labels: dict[Label, Cells]
    plans: Mapping[int, Plan]
    table: Ints
    numbers: Ints
    """Each row's table, as a key of `plans`, and its number in that."""
    chosen: Bools
    """The others were not asked for, and are only here since a summary may be theirs too."""
    results: dict[str, Floats] = field(default_factory=dict)
    """Counts, or rates as fractions."""
    scores: dict[str, Floats] = field(default_factory=dict)
    comparisons: dict[str, Comparison] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def first(self) -> Loaded:
        """The table of the first row."""
        return self.plan(0).loaded

    @property
    def has_counts(self) -> bool:
        return "tp" in self.results

    @property
    def names(self) -> Cells:
        return self.labels[NAMES]

    @property
    def groups(self) -> dict[str, Cells]:
        return {label.heading: cells for label, cells in self.labels.items() if label.kind == "group"}

    @property
    def parts(self) -> dict[Kind, Cells]:
        return {
            kind: cells for (kind, _), cells in self.labels.items() if kind not in ("names", "group", "other")
        }

    @property
    def owners(self) -> dict[Label, Cells]:
        """The labels that say whose result a row is."""
        return {
            label: cells for label, cells in self.labels.items() if label.kind not in ("other", "cluster")
        }

    def take(self, rows: Ints | Bools) -> "Rows":
        labels = {label: cells.take(rows) for label, cells in self.labels.items()}
        numbers = (
            {name: values[rows] for name, values in columns.items()}
            for columns in (self.results, self.scores, self.comparisons)
        )
        return Rows(labels, self.plans, self.table[rows], self.numbers[rows], self.chosen[rows], *numbers)

    def where(self, kept: Bools) -> "Rows":
        return self if kept.all() else self.take(kept)

    def without(self, label: Label) -> "Rows":
        return replace(self, labels={other: cells for other, cells in self.labels.items() if other != label})

    def is_in_every_table(self, heading: str) -> bool:
        """Only then can an option name the column."""
        return all(plan.loaded.table.find(heading) for plan in self.plans.values())

    def numbered(self, columns: Sequence[Cells]) -> Ints:
        return numbered(columns, len(self))

    @cached_property
    def group_numbers(self) -> Ints:
        return self.numbered(list(self.groups.values()))

    def keys(self, rows: Ints | Bools | slice) -> Iterator[Key]:
        """The groups of these rows."""
        groups = self.groups
        labels = zip(*(cells.take(rows).text for cells in groups.values()), strict=True)
        return (dict(zip(groups, key, strict=True)) for key in labels)

    def plan(self, row: Row) -> Plan:
        return self.plans[self.table[row]]

    def place(self, row: Row) -> str:
        return f"row {self.numbers[row]}{self._within(row)}"

    def places(self, rows: Ints) -> str:
        """Of the first few, with their table said once if they share it."""
        if (self.table[rows] != self.table[rows[0]]).any():
            return some(list(map(self.place, rows)))
        return some([f"row {number}" for number in self.numbers[rows].tolist()]) + self._within(rows[0])

    def _within(self, row: Row) -> str:
        return f" of {self.plan(row).loaded.place}" if len(self.plans) > 1 else ""

    def leaving_out(self, methods: Iterable[str]) -> list[Answer]:
        """The answer that does so, if they are few, and others are left."""
        methods, heading = list(dict.fromkeys(methods)), self.plan(0).names
        are_written = heading and not any(re.fullmatch(r"row \d+", name) for name in methods)
        others = {*self.names.take(self.chosen).text} - {*methods, ""}
        if not (are_written and others and len(methods) <= MOST_LEFT_OUT):
            return []
        return [Answer({"where": {f"{heading}!": methods}}, f"leave {'them' if methods[1:] else 'it'} out")]

    def described(self, row: Row) -> str:
        texts = (cells.at(int(row)) for cells in self.owners.values())
        return ", ".join(filter(None, texts)) or self.place(row)


def joined(lots: Sequence[Rows], notes: Notes) -> Rows:
    """Files may spell a heading differently, or lack it. They are ranked by counts if all have them."""
    lots = [rows for rows in lots if len(rows)]
    if len(lots) == 1:
        return lots[0]
    if len({rows.has_counts for rows in lots}) > 1:
        notes.add(Note.BY_RATES, (rows.first.place for rows in lots if not rows.has_counts))
        lots = [replace(rows, results=rates_of(rows.results)) if rows.has_counts else rows for rows in lots]
    sizes = list(map(len, lots))
    return Rows(
        _joined_labels(lots),
        {number: plan for rows in lots for number, plan in rows.plans.items()},
        np.concatenate([rows.table for rows in lots]),
        np.concatenate([rows.numbers for rows in lots]),
        np.concatenate([rows.chosen for rows in lots]),
        _joined_numbers([rows.results for rows in lots], sizes),
        _joined_numbers([rows.scores for rows in lots], sizes),
        _joined_numbers([rows.comparisons for rows in lots], sizes),
    )


def _joined_labels(lots: Sequence[Rows]) -> dict[Label, Cells]:
    """Each under its first spelling, and blank where a lot lacks it."""
    blanks = [Cells.constant("", len(rows)) for rows in lots]
    spellings: dict[tuple[Kind, str], Label] = {}
    columns: dict[Label, list[Cells]] = defaultdict(blanks.copy)
    for at, rows in enumerate(lots):
        for label, cells in rows.labels.items():
            columns[spellings.setdefault((label.kind, plain(label.heading)), label)][at] = cells
    return {label: Cells.joined(pieces) for label, pieces in columns.items()}


def _joined_numbers(lots: Sequence[Mapping[str, Array]], sizes: Sequence[int]) -> dict[str, Array]:
    """NaN where a lot lacks a column."""
    types = {name: values.dtype for columns in lots for name, values in columns.items()}
    return {
        name: np.concatenate(
            [
                lot[name] if name in lot else np.full(size, np.nan, dtype)
                for lot, size in zip(lots, sizes, strict=True)
            ]
        )
        for name, dtype in types.items()
    }
