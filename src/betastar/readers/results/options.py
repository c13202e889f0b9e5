"""What the user asked for: the rows to keep, and what some columns are."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from betastar.core.arrays import Bools
from betastar.errors import InputError
from betastar.model.arguments import several
from betastar.readers.cells import Cells, as_text
from betastar.readers.headings import ROLES
from betastar.readers.results.notes import Note, Notes
from betastar.readers.table import Table, check_choice, header_option, plain
from betastar.spelling import option
from betastar.words import listed, quoted

Where = Mapping[str, object] | Iterable[tuple[str, object]]
Repeats = Literal["sum", "keep"]
Scale = Literal["percent", "fraction"]
Part = Literal["case", "class_column", "cluster", "runs", "folds"]
"""What tells one method's rows apart within a group, by the keyword that names its column."""


@dataclass(frozen=True)
class TableOptions:
    """As the public functions take them. Those that may be one value or several become lists."""

    columns: Mapping[str, str] | None = None
    where: Where = ()
    by: Sequence[str] = ()
    repeats: Repeats | None = None
    score_columns: Sequence[str] = ()
    prior: float | None = None
    case: str | None = None
    class_column: str | None = None
    cluster: str | None = None
    runs: str | None = None
    folds: str | None = None
    header: int | str | None = None
    keep: Sequence[str] = ()
    scale: Scale | None = None
    encoding: str = "utf-8-sig"
    sheet: str | None = None

    def __post_init__(self) -> None:
        vars(self).update(
            where=list(self.where.items() if isinstance(self.where, Mapping) else self.where),
            by=list(dict.fromkeys(several(self.by))),
            score_columns=several(self.score_columns),
            keep=list(map(as_text, several(self.keep))),
            header=header_option(self.header),
        )
        if unknown := self.roles.keys() - ROLES:
            raise InputError(f"{listed(sorted(unknown))} is not a role. Choose among {', '.join(ROLES)}.")
        check_choice("repeats", self.repeats, Repeats)
        check_choice("scale", self.scale, Scale)
        if self.prior is not None and not 0 < self.prior < 1:
            raise InputError(
                f"{option('prior')} is the share of cases that are positive, and {self.prior:g} is not "
                f"between 0 and 1. For 5%, give {option('prior', 0.05)}."
            )
        self._check_together()

    def _check_together(self) -> None:
        if self.prior and self.repeats == "sum":
            raise InputError(
                f"Rates at a {option('prior')} do not add up. Drop it, or {option('repeats', 'sum')}."
            )
        if self.cluster and not self.case:
            raise InputError(f"Clusters are made of cases. Name those too, with {option('case')}.")
        has_runs = self.runs or self.folds
        if has_runs and self.case:
            raise InputError(
                f"{option('runs' if self.runs else 'folds')} does not go with {option('case')}. "
                f"To add up the cases of each run, use {option('repeats', 'sum')} in its place."
            )
        for part in self.parts:
            if keyword := self._needing_one_row(part):
                raise InputError(f"{option(keyword)} needs one row a method. Drop it, or {option(part)}.")
        named = [*self.by, *self.parts.values()]
        if has_runs and len(set(map(plain, named))) < len(named):
            raise InputError(
                "A column holds runs, folds, classes or groups, and not two of those. Name it once."
            )

    def _needing_one_row(self, part: Part) -> str | None:
        """The option, if any, that does not go with a row for each of these parts."""
        if self.repeats == "keep":
            return "repeats"
        if self.score_columns and not (self.runs or self.folds):
            return "score_columns"
        return "prior" if self.prior and part not in ("runs", "folds") else None

    @cached_property
    def roles(self) -> dict[str, str]:
        return {role.strip().lower(): heading for role, heading in (self.columns or {}).items()}

    @property
    def method(self) -> str:
        return self.roles.get("method", "")

    @property
    def result_roles(self) -> dict[str, str]:
        return {role: heading for role, heading in self.roles.items() if role != "method"}

    @cached_property
    def parts(self) -> dict[Part, str]:
        return {part: heading for part in get_args(Part) if (heading := getattr(self, part))}

    @cached_property
    def labels(self) -> list[str]:
        """The columns that were given as names, groups or parts."""
        return [*filter(None, [self.method, *self.method.split("+")]), *self.by, *self.parts.values()]

    @cached_property
    def headings(self) -> list[str]:
        """The columns that any option names, other than for results."""
        return [*self.labels, *self.score_columns, *Selection(self.where).headings]

    @cached_property
    def kept(self) -> set[str]:
        """The labels that are no summaries, since the user asked for them, in small letters."""
        asked = [value for values in Selection(self.where).wanted.values() for value in values]
        return {label.casefold() for label in [*self.keep, *asked]}

    def mentions(self, heading: str) -> bool:
        return plain(heading) in map(plain, self.headings)


class Selection:
    """A row is kept if each column named has one of its values, or none of them for a name that ends in !."""

    def __init__(self, where: Where) -> None:
        self.wanted: dict[str, list[str]] = defaultdict(list)
        self.unwanted: dict[str, list[str]] = defaultdict(list)
        spellings: dict[str, str] = {}
        for name, value in where.items() if isinstance(where, Mapping) else where:
            heading = spellings.setdefault(plain(name), name.removesuffix("!"))
            conditions = self.unwanted if name.endswith("!") else self.wanted
            conditions[heading] += map(as_text, value if isinstance(value, list | tuple) else [value])
        self.headings = list(spellings.values())
        self._met: dict[str, dict[str, None]] = defaultdict(dict)

    def may_keep(self, table: Table) -> bool:
        """By the columns that the table has so far, in which a blank may yet take a label."""
        kept = ~self.dropped(table)
        for heading in filter(table.find, self.wanted):
            kept &= self._matches(table, heading, self.wanted[heading]) | table[heading].blank()
        return bool(kept.any())

    def asked(self, table: Table) -> Bools:
        kept = np.ones(len(table), np.bool_)
        for heading, values in self.wanted.items():
            kept &= self._matches(table, heading, values)
        return kept

    def dropped(self, table: Table) -> Bools:
        """A table that lacks a column has none of its values."""
        dropped = np.zeros(len(table), np.bool_)
        for heading in filter(table.find, self.unwanted):
            dropped |= self._matches(table, heading, self.unwanted[heading])
        return dropped

    def finish(self, table: Table, notes: Notes) -> None:
        """Say what was kept, and refuse a column or a value that no table has."""
        for note, conditions in {Note.KEPT_ONLY: self.wanted, Note.DROPPED: self.unwanted}.items():
            for heading, values in conditions.items():
                met = list(self._met[heading])
                if not met and note is Note.DROPPED:
                    table.index(heading)
                for value in values:
                    if met and not _equal(met, value).any():
                        raise InputError(
                            f"No row has {quoted(value)} in {quoted(heading)}. "
                            f"Give {option('where')} one of {listed(filter(None, met), most=12)}."
                        )
                notes.add(note, [f"{heading} is {' or '.join(map(quoted, values))}"])

    def _matches(self, table: Table, heading: str, values: Sequence[str]) -> Bools:
        codes, texts = table[heading].coded
        self._met[heading] |= dict.fromkeys(texts)
        matches = np.zeros(len(texts), np.bool_)
        for value in values:
            matches |= _equal(texts, value)
        return matches[codes]


def _equal(texts: list[str], value: str) -> Bools:
    """Exactly if any text is, and else in another case or as the same number."""
    if value in texts:
        return np.array([text == value for text in texts], np.bool_)
    alike: Bools = Cells.of(texts).floats == Cells.of([value]).floats
    return alike | np.array([text.casefold() == value.casefold() for text in texts], np.bool_)
