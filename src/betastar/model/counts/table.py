"""The count table: where every source ends, and where pooling, averaging and resampling start."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from betastar.core.arrays import Array, Floats, Ints, read_only
from betastar.model import checks
from betastar.model.counts.choice import ThresholdChoice
from betastar.model.counts.confusion import Counts
from betastar.model.counts.long_form import LongForm
from betastar.model.counts.outcomes import Outcomes
from betastar.model.counts.targets import Targets
from betastar.model.results.base import ReadOnly

Average = Literal["binary", "micro", "macro", "weighted", "samples", "macro-samples", "macro-rates"]
Empty = Literal["score", "skip", "flagged"]
Key = Mapping[str, str]
"""The value of each column that sets a group apart, such as {"video": "highway"}."""


@dataclass(frozen=True, eq=False, repr=False)
class CountTable(ReadOnly):
    """TP, FP and FN, and TN where it exists, for each method, case and class.

    A case is what could have been drawn otherwise: a row, an image, a sentence. Give the table to
    `betastar.rank` as often as you like. Build one with `from_counts`, or take it from a result.
    """

    methods: tuple[str, ...]
    outcomes: Outcomes
    classes: tuple[str, ...] = ()
    """Their names. There are none if the table only tells positive from negative."""
    cases: Sequence[str] | Array | None = None
    """Their names. Without any, the cases are numbered from 1."""
    case_noun: str | None = "case"
    """What a case is called. None if the table holds the totals of a test set, as if they were one case."""
    clusters: Ints | None = None
    """Each case's cluster, as a number. Cases are drawn by whole clusters."""
    groups: tuple[tuple[Key, Ints], ...] = ()
    """The cases of each group. Groups are ranked apart."""
    choice: ThresholdChoice | None = None
    average: Average = "binary"
    """The one to rank by, unless another is asked for."""
    own_scores: Sequence[Mapping[str, Floats]] = ()
    """For each group, or for the whole, other scores to audit: one value a method."""
    source: str = ""
    notes: tuple[str, ...] = ()
    chosen_classes: tuple[str, ...] = ()
    """If the truth has others too, which count as negative."""
    empty: Empty = "score"
    """What its own `average` does with a case that has nothing to find."""
    groups_are_named: bool = True
    """Whether the user asked for the groups, and they were not read off a header or a tree of folders."""
    best_f: float | None = None
    """The β for whose best F-score its thresholds were chosen, if they were."""
    matched: Literal["tags", "offsets", "sets"] | None = None
    """What was matched whole, if not labels: spans given as tags or by their offsets, or items of sets."""

    @classmethod
    def from_counts(
        cls,
        *,
        method: ArrayLike,
        tp: ArrayLike,
        fp: ArrayLike,
        fn: ArrayLike,
        tn: ArrayLike | None = None,
        case: ArrayLike | None = None,
        class_: ArrayLike | None = None,
        cluster: ArrayLike | None = None,
        group: ArrayLike | Mapping[str, ArrayLike] | None = None,
    ) -> Self:
        """From columns of one length, with a row for each method, case and class.

        Args:
            method: The name of each row's method.
            tp: Its true positives.
            fp: Its false positives.
            fn: Its false negatives.
            tn: Its true negatives, if there are such things.
            case: Its case. Every method needs every case. Without this, the rows are totals.
            class_: Its class. Within a case, a class that has no row counts 0.
            cluster: Its cluster, such as a patient.
            group: Its group, or a dict of such columns.

        >>> CountTable.from_counts(
        ...     method=[*"AABB"], case=[1, 2, 1, 2], tp=[3, 0, 4, 1], fp=[1, 0, 0, 5], fn=[1, 1, 0, 0]
        ... )
        CountTable(2 methods, 2 cases)
        """
        if not isinstance(group, Mapping):
            group = {} if group is None else {"group": group}
        names = checks.names(np.asarray(method, dtype=object).ravel()) or ()
        rows = LongForm(checks.counts(tp, fp, fn, tn, names), names, case, class_, cluster, group)
        return cls(
            rows.methods,
            rows.cells(),
            rows.classes,
            rows.cases,
            case_noun=None if case is None else "case",
            clusters=rows.clusters(),
            groups=rows.groups(),
        )

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self)["groups"] = tuple((key, read_only(rows)) for key, rows in self.groups)

    def __len__(self) -> int:
        """The number of cases."""
        return len(self.outcomes)

    def case_names(self) -> Array:
        return np.arange(1, len(self) + 1) if self.cases is None else np.asarray(self.cases, dtype=object)

    def split(self) -> Iterator[tuple[Key, Self]]:
        """Each group as a table of its own. A table without groups is its one group, with an empty key."""
        if not self.groups:
            yield {}, self
        for index, (key, rows) in enumerate(self.groups):
            table = replace(
                self,
                outcomes=self.outcomes.of_cases(rows),
                cases=rows + 1 if self.cases is None else _SomeNames(self.cases, rows),
                clusters=None if self.clusters is None else self.clusters[rows],
                groups=(),
                choice=self.choice and self.choice.of_cases(rows),
                own_scores=self.own_scores[index : index + 1],
                notes=(),
            )
            yield key, table

    def __repr__(self) -> str:
        sizes = {"methods": len(self.methods), "cases": len(self)}
        sizes |= {"classes": len(self.classes), "groups": len(self.groups)}
        return f"CountTable({', '.join(f'{size:,} {name}' for name, size in sizes.items() if size)})"


@dataclass(frozen=True, eq=False)
class Origin:
    """How a leaderboard was made of a count table, so that a resample can be made alike."""

    table: CountTable
    """That of its group. The boards of its classes share it."""
    average: Average
    empty: Empty
    totals: Counts
    """As (classes, methods): for all the table's classes, or for the only one."""
    only_class: int | None = None
    empty_cases: int = 0
    """In a mean of cases, how many had nothing to find: with classes, in one of them at least."""


class CountTables(Mapping[str, CountTable]):
    """The same methods and cases counted in several units, such as image, pixel and defect."""

    def __init__(
        self, tables: Mapping[str, CountTable], targets: Targets | None = None, notes: Sequence[str] = ()
    ) -> None:
        self._tables, self.targets, self.notes = dict(tables), targets, tuple(notes)

    def __getitem__(self, unit: str) -> CountTable:
        return self._tables[unit]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    @property
    def shared(self) -> CountTable:
        """One of the tables, for what they have in common: methods, cases, groups and source."""
        return next(iter(self._tables.values()))

    def __repr__(self) -> str:
        return f"CountTables({self._tables})"


@dataclass(frozen=True, eq=False)
class _SomeNames(Sequence[str]):
    """Some of the names of cases, which are looked up only when they are written."""

    names: Sequence[str] | Array
    rows: Ints

    def __getitem__(self, index):  # type: ignore[no-untyped-def]
        return self.names[self.rows[index]]

    def __len__(self) -> int:
        return len(self.rows)
