"""The leaderboard: one score for each method and β. Every analysis starts from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from betastar.core.arrays import Bools, Floats, Ints, read_only
from betastar.core.engine.averaged.parts import Parts
from betastar.core.engine.family import Family
from betastar.core.engine.fbeta import scores_at
from betastar.core.engine.pooled.family import Pooled
from betastar.errors import InputError
from betastar.model import checks
from betastar.model.counts.confusion import Counts
from betastar.model.counts.table import CountTable, Origin

_NO_POSITIVES = (
    "There is no positive case (TP + FN = 0), so recall is undefined and nothing can be ranked. "
    "Use a test set that holds positives."
)


class NoPositivesError(InputError):
    """No case is positive, so recall is undefined. A study skips such a group."""


@dataclass(frozen=True)
class Mismatch:
    """A value in a results table that its other columns do not give, whatever the rounding."""

    method: str
    column: str
    stated: float
    computed: float


@dataclass(frozen=True, eq=False)
class Runs:
    """The runs or folds that a board is the mean of. Its parts are theirs, one run after another."""

    kind: Literal["runs", "folds"]
    is_counted: Bools
    """As (runs, methods). One method may have fewer runs than another."""
    folds: int | None
    """How many make one cross-validation: 1 for independent runs. None if it is unknown, as is any test."""
    without_positives: int
    """The most runs that were left out of a method's mean, for having nothing to find."""
    classes: tuple[str, ...]
    counts: Counts
    """As (runs, classes, methods)."""

    def scores(self, parts: Parts, beta: float) -> Floats:
        """Each run's score, as (runs, methods), or NaN."""
        weighted = parts.weights * scores_at(*parts.rates(), beta)
        scores = weighted.reshape(len(self.is_counted), -1, weighted.shape[1]).sum(axis=1)
        return np.where(self.is_counted, scores, np.nan)


@dataclass(frozen=True, eq=False, repr=False)
class Leaderboard:
    """The precision and recall of each method, with their counts where those are known.

    Build one with `from_counts`, `from_precision_recall`, `from_parts` or `betastar.read_leaderboard`.
    Precision is NaN for a method that flagged nothing. An average has the means of its parts' rates.
    Its `family` works out the scores and ranks at any β.
    """

    precision: Floats
    recall: Floats
    counts: Counts | None = None
    given_names: tuple[str, ...] | None = None
    origin: Origin | None = None
    """The count table behind it, if there is one."""
    own_scores: tuple[tuple[str, Floats], ...] = ()
    """Other scores to audit, by name: one value a method, where higher is better."""
    mismatches: tuple[Mismatch, ...] = ()
    averaged_column: str | None = None
    """The heading of an F-score that is lower throughout than the rates give, and so is an average."""
    source: str = ""
    notes: tuple[str, ...] = ()
    """What was read, and what was left out."""
    average: str = "binary"
    """How the score combines classes or cases, in scikit-learn's words."""
    parts: Parts | None = None
    """The counts in each class, case or run, if the score is a mean over those."""
    runs: Runs | None = None

    @classmethod
    def from_counts(
        cls,
        *,
        tp: ArrayLike,
        fp: ArrayLike,
        fn: ArrayLike,
        tn: ArrayLike | None = None,
        names: Iterable[object] | None = None,
    ) -> Self:
        """From whole counts below 2⁵³, or from proportions.

        Args:
            tp: Each method's true positives.
            fp: Its false positives.
            fn: Its false negatives.
            tn: Its true negatives, if they are known. Accuracy, MCC, the Tile and the ROC weight need them.
            names: The methods' names. Without them, they are numbered from 1.

        >>> Leaderboard.from_counts(tp=[9, 8], fp=[1, 2], fn=[9, 2]).recall
        array([0.5, 0.8])
        """
        given = checks.names(names)
        counts = checks.counts(tp, fp, fn, tn, given)
        positives = counts.tp + counts.fn
        if not positives.any():
            raise NoPositivesError(_NO_POSITIVES)
        with np.errstate(invalid="ignore"):
            precision, recall = counts.tp / (counts.tp + counts.fp), counts.tp / positives
        return cls(read_only(precision), read_only(recall), counts, given)

    @classmethod
    def from_precision_recall(
        cls, precision: ArrayLike, recall: ArrayLike, *, names: Iterable[object] | None = None
    ) -> Self:
        """From rates between 0 and 1. Where one of the two is 0, the other may be NaN.

        Args:
            precision: Each method's precision.
            recall: Its recall.
            names: The methods' names. Without them, they are numbered from 1.
        """
        given = checks.names(names)
        return cls(*checks.rates(precision, recall, given), given_names=given)

    @classmethod
    def from_parts(
        cls,
        *,
        tp: ArrayLike,
        fp: ArrayLike,
        fn: ArrayLike,
        weights: ArrayLike | None = None,
        names: Iterable[object] | None = None,
        average: str = "macro",
    ) -> Self:
        """To be ranked by the mean of F_β over parts, which are classes or cases.

        A part with nothing to find and nothing flagged scores 1, and any other with no TP scores 0.

        Args:
            tp: The true positives, with a row for each part and a column for each method.
            fp: The false positives, in the same shape.
            fn: The false negatives, in the same shape.
            weights: A number for each part, or for each part and method. By default all count alike.
            names: The methods' names. Without them, they are numbered from 1.
            average: The name that results give to this mean.

        >>> Leaderboard.from_parts(tp=[[3, 4], [0, 0]], fp=[[1, 0], [0, 5]], fn=[[1, 0], [0, 0]]).recall
        array([0.875, 0.5  ])
        """
        given = checks.names(names)
        parts = checks.parts(tp, fp, fn, weights, given)
        if not (parts.tp.any() or parts.fn.any()):
            raise NoPositivesError(_NO_POSITIVES)
        precision, recall = read_only(parts.precision), read_only(parts.recall)
        return cls(precision, recall, given_names=given, average=average, parts=parts)

    @property
    def table(self) -> CountTable | None:
        """The counts of each case and class, where they are known."""
        return self.origin.table if self.origin else None

    @cached_property
    def names(self) -> Sequence[str]:
        """The methods' names. Unnamed methods are numbered from 1."""
        return self.given_names or tuple(map(str, range(1, len(self) + 1)))

    @cached_property
    def family(self) -> Family:
        """The engine: the scores over all β, with their ranks and crossings. Every analysis asks it."""
        if self.parts is not None:
            from betastar.core.engine.averaged.family import Averaged

            return Averaged(self.parts)
        counts = (self.counts.tp, self.counts.fp, self.counts.fn) if self.counts else None
        return Pooled(self.precision, self.recall, counts)

    @property
    def found_something(self) -> Bools:
        """Where the score is above 0. The other entries rank last at every β."""
        return self.family.found_something

    @property
    def performance_of_row(self) -> Ints:
        """A number that entries share if they have the same precision and recall, in every part."""
        return self.family.performance_of_row

    def take(self, rows: Ints) -> "Leaderboard":
        """A board of these entries alone, without the cases behind them."""
        counts = self.counts and self.counts.map(lambda column: column[rows])
        names = tuple(self.names[row] for row in rows)
        parts = None if self.parts is None else self.parts.take(rows)
        precision, recall = read_only(self.precision[rows]), read_only(self.recall[rows])
        return Leaderboard(precision, recall, counts, names, average=self.average, parts=parts)

    def __len__(self) -> int:
        return len(self.recall)

    def __repr__(self) -> str:
        if self.parts is not None:
            return f"Leaderboard({len(self)} methods, {self.average} average of {len(self.parts)} parts)"
        known = self.counts.columns() if self.counts else ("precision", "recall")
        return f"Leaderboard({len(self)} methods, from {', '.join(known)})"


def check_is_board(given: object) -> None:
    if not isinstance(given, Leaderboard):
        raise TypeError(
            f"This needs a Leaderboard, not a {type(given).__name__}. Read a file or a data frame with "
            "betastar.read_leaderboard, and pass groups to betastar.study."
        )
