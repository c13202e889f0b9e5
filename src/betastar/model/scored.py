"""What any source of scores offers: its counts at every threshold, and then all that it finds at one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, Protocol, Self

import numpy as np

from betastar.core.arrays import Array, Bools, Ints
from betastar.core.thresholds.sweep import Sweep
from betastar.model.counts.choice import ThresholdSteps
from betastar.model.counts.table import CountTables, Key
from betastar.model.groups import Groups
from betastar.model.leaderboard import Leaderboard
from betastar.model.results.no_miss import NoMiss
from betastar.model.thresholds import Aim, Threshold

Best = Literal["high", "low"]
Measured = Mapping[str, float | None]
Tally = CountTables | Leaderboard | Groups


@dataclass(frozen=True)
class Measure:
    """A number that each scorer has beside its counts. `style` is a format, or "apart" for an area."""

    key: str
    heading: str
    style: str = "apart"
    is_audited: bool = False
    """Whether the ranking that it gives, highest first, is set beside that of the F-score."""
    best: Best = "high"
    needs: str = ""
    """Says why it is undefined, where it is."""


@dataclass(frozen=True)
class Terms:
    """What a source counts and measures, in words."""

    unit: str
    """What an operating point counts, such as "defect"."""
    deciding_unit: str
    """That in which thresholds are chosen."""
    measures: Sequence[Measure] = ()
    title: str = "Other measures"
    caption: str = ""
    alarm: str = "false alarm"
    """What a curve's FP counts."""
    negative: str = "false alarm"
    """What a scorer's `worst_alarms` lists."""
    rate: str = "Rate"
    """The heading of the share of those that is flagged."""


@dataclass(frozen=True, eq=False)
class Items:
    """Things that a threshold flags or not. Their scores rise with suspicion: see `ThresholdRule.rising`."""

    score: Array
    case: Ints
    class_: Ints | None = None
    weight: Ints | None = None
    """What each adds to the count, if not 1. It may be negative, as when two false alarms merge."""
    name: Callable[[int], str] | None = None
    """That of the item at an index. Without this, an item goes by the name of its case."""
    place: Callable[[int], str] | None = None
    """What else helps a reader to find it, such as its box."""

    def __len__(self) -> int:
        return len(self.case)

    def take(self, indices: Ints) -> Self:
        return type(self)(
            self.score[indices],
            self.case[indices],
            None if self.class_ is None else self.class_[indices],
            None if self.weight is None else self.weight[indices],
            self.name and partial(_of_taken, self.name, indices),
            self.place and partial(_of_taken, self.place, indices),
        )

    def classes(self) -> Ints:
        return np.zeros(len(self), np.int64) if self.class_ is None else self.class_

    def weights(self) -> Ints:
        return np.ones(len(self), np.int64) if self.weight is None else self.weight


def _of_taken(words: Callable[[int], str], indices: Ints, index: int) -> str:
    return words(int(indices[index]))


@dataclass(frozen=True, eq=False)
class ScoredUnit:
    """One method in one group, counted in one unit at every threshold that may be chosen."""

    method: str
    group: Key
    sweep: Sweep
    steps: Callable[[], ThresholdSteps]
    """The same counts by case and class, which only an average or a promise needs."""
    clusters: Ints | None = None
    """That of each case, if the positives are not independent."""
    finer: Sweep | None = None
    """Another unit at the same thresholds, whose F-score decides among those that are equally good."""
    image: "ScoredUnit | None" = None
    """Whole images, if they can have a threshold of their own."""


@dataclass(frozen=True, eq=False)
class Findings:
    """What a source says of one method in one group, once it has a threshold."""

    sweep: Sweep
    """Of the unit that the operating point counts."""
    swept_alarms: int
    """Its FP at this threshold. For maps those are pixels."""
    counts: Mapping[str, Mapping[str, int]]
    """TP, FP and FN, and TN where it exists, by unit."""
    measures: Measured
    positives: Callable[[], Items]
    """With their names, as the `alarms` are."""
    alarms: Callable[[], Items]
    negatives: int | None = None
    """What the sweep's FP are out of, where true negatives exist."""
    findable: Bools | None = None
    """Which positives some threshold finds. None if that is all of them, whatever the data."""
    matched: Bools | None = None
    """Which are found, if a match can come and go as the threshold falls, so that the sweep cannot tell."""
    auroc: float | None = None
    """It shows whether the scores run backwards."""
    no_missed_image: NoMiss | None = None
    no_missed_defect: NoMiss | None = None
    drawn: Mapping[str, tuple[Array, Array]] = field(default_factory=dict)


class Source(Protocol):
    """All methods on a test set. Units, thresholds and findings come in one order, group by group."""

    terms: Terms
    cases: int
    units: list[ScoredUnit]

    def count(self, thresholds: Sequence[Threshold], aim: Aim | None) -> tuple[Tally, Sequence[Findings]]:
        """`aim` is that for which these cases chose the thresholds, if they did."""
        ...

    def fingerprints(self) -> Mapping[str, str]:
        """For each method, that of the truth and its scores."""
        ...
