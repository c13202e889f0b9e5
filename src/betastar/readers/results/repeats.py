"""What becomes of a name that appears twice in one group."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from betastar.core.arrays import Floats, Ints
from betastar.errors import InputError
from betastar.readers.cells import Cells, numbered
from betastar.readers.headings import NAMES, measure, name_rank
from betastar.readers.results.entries import Entries
from betastar.readers.results.notes import Notes
from betastar.readers.results.numerals import is_numeric
from betastar.readers.table import Table
from betastar.words import phrase, quoted

Repeats = Literal["sum", "keep"]


@dataclass(frozen=True, eq=False)
class Field:
    """The rows of all tables together. Groups are numbered in the order met."""

    groups: Ints
    names: Cells
    results: dict[str, Floats]
    scores: dict[str, Floats]

    def take(self, rows: Ints) -> "Field":
        results, scores = (
            {key: own[rows] for key, own in part.items()} for part in (self.results, self.scores)
        )
        return Field(self.groups[rows], self.names.take(rows), results, scores)


def settled(field: Field, repeats: Repeats | None, entries: Sequence[Entries], notes: Notes) -> Field:
    """With each name once in its group. `entries` hold the same rows, and suggest what sets them apart."""
    if field.names.distinct == len(field.names):
        return field
    codes, names = field.names.coded
    _, first, entry = np.unique(field.groups * len(names) + codes, return_index=True, return_inverse=True)
    if len(first) == len(entry):
        return field
    if repeats == "sum":
        return _summed(field, first, entry, notes)
    again = np.flatnonzero(first[entry] != np.arange(len(entry)))
    if repeats == "keep":
        notes.add(
            "Kept {rows} with a name already seen, and numbered them: {}.", field.names.take(again).text
        )
        return Field(field.groups, _numbered(field.names, entry), field.results, field.scores)
    for values in [*field.results.values(), *field.scores.values()]:
        earlier = values[first[entry]]
        differs = (values != earlier) & ~(np.isnan(values) & np.isnan(earlier))
        if differs.any():
            raise _ambiguous(field, np.flatnonzero(entry == entry[differs.argmax()]), entries)
    notes.add("Left out {rows} that repeated another exactly: {}.", field.names.take(again).text)
    return field.take(np.sort(first))


def _summed(field: Field, first: Ints, entry: Ints, notes: Notes) -> Field:
    if "tp" not in field.results or field.scores:
        raise InputError(
            "Only counts add up, not rates or scores. Give TP, FP and FN, or use --by or --repeats keep."
        )
    sizes = np.bincount(entry)
    once = field.take(first)
    most = np.zeros(field.groups.max() + 1, np.intp)
    np.maximum.at(most, once.groups, sizes)
    notes.add("Added up the rows of each method: {}.", once.names.take(sizes > 1).text)
    notes.add(
        "These have fewer rows than others, so they were not tested on the same data: {}.",
        once.names.take(sizes < most[once.groups]).text,
    )
    sums = {role: np.bincount(entry, values).astype(np.float64) for role, values in field.results.items()}
    return Field(once.groups, once.names, sums, {}).take(np.argsort(first))


def _numbered(names: Cells, entry: Ints) -> Cells:
    seen: Counter[int] = Counter()
    numbered = []
    for name, own in zip(names.text, entry.tolist(), strict=True):
        seen[own] += 1
        numbered.append(name if seen[own] == 1 else f"{name} ({seen[own]})")
    return Cells.of(numbered)


def _ambiguous(field: Field, rows: Ints, entries: Sequence[Entries]) -> InputError:
    headings = _telling_apart(rows, [own.table for own in entries])
    remedies = ["Group the rows with --by COLUMN"]
    if headings:
        named_by = entries[0].named_by
        # Beside "model", a column of names such as "dataset_name" more likely holds the groups.
        by = sorted([named_by, *headings], key=_name_order)[1:] if name_rank(named_by) else headings
        options = " ".join(f"--by {shlex.quote(heading)}" for heading in by)
        longer = shlex.quote("+".join(filter(None, [named_by, *headings])))
        remedies = [
            f"Rank each {phrase(by)} with {options}",
            f"lengthen the names with --column method={longer}",
        ]
    if "tp" in field.results:
        remedies.append("add the rows up with --repeats sum")
    return InputError(
        f"{quoted(field.names.at(int(rows[0])))} appears {len(rows):,} times with different results. "
        f"{', '.join(remedies)}, or list them all with --repeats keep."
    )


def _name_order(heading: str) -> int:
    rank = name_rank(heading)
    return len(NAMES) if rank is None else rank


def _telling_apart(rows: Ints, tables: Sequence[Table]) -> list[str]:
    """A few columns that set these rows apart: those with the fewest values in all, as groups have."""
    columns = {}
    for heading in filter(None, tables[0].header):
        if not measure(heading) and all(len(table.find(heading)) == 1 for table in tables):
            cells = Cells.joined([table[heading] for table in tables])
            # Numbers that never come again are other results.
            if not is_numeric(cells) or cells.distinct < len(cells) or cells.written_as(r"\d+").all():
                columns[heading] = cells
    worth = {heading: cells.take(rows).distinct / cells.distinct for heading, cells in columns.items()}
    chosen: list[str] = []
    apart = 0
    for heading in sorted(columns, key=lambda heading: (-worth[heading], -columns[heading].distinct)):
        more = numbered([columns[own].take(rows) for own in [*chosen, heading]], len(rows)).max()
        if more > apart and len(chosen) < 4:
            chosen, apart = [*chosen, heading], more
    return chosen
