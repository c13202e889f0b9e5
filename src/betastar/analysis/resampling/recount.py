"""A leaderboard counted again under new weights for its cases.

`Recount` is what the tests and the bootstrap ask for. The two kinds here serve where nothing was chosen on
the cases, and `thresholds.ChosenAnew` where something was.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from betastar.analysis.resampling.boards import SAME_SCORE, Boards
from betastar.analysis.resampling.patterns import Patterns
from betastar.analysis.resampling.sums import Sums, Terms
from betastar.core.arrays import Array, Floats, Ints
from betastar.errors import InputError
from betastar.model.averaging import MEANS_OF_CASES, MEANS_OF_CLASSES, counted_cases
from betastar.model.counts.confusion import Counts
from betastar.model.counts.outcomes import CaseLabels, CountEntries
from betastar.model.counts.table import Origin
from betastar.spelling import option

BATCH_CELLS = 2**18
LEAST_BATCH = 16
CELL_LIMIT = 20_000_000
"""Cases times classes times methods, where each of those has a score."""


class Halved(NamedTuple):
    """What one random half of the cases gives, as (methods, draws)."""

    scores: Floats
    """Each method's score on that half alone."""
    leads: Floats
    """The first method's lead on all cases, once the two have swapped their results on that half."""


class Recount(ABC):
    """The parts of a score are its classes, its cases, or its cases in each class; or else there is one."""

    misses_allowed: int | None = None
    """How many positives a threshold may miss, if it was chosen on these cases for a recall."""
    worst_lapse: Floats | float = 0
    """In a mean of cases, the most that one case or cluster has cost each method against the others' mean."""

    def __init__(self, origin: Origin, patterns: Patterns, beta: float, first: int) -> None:
        self.origin, self.patterns, self.beta, self.first = origin, patterns, beta, first
        self.methods = len(origin.table.methods)
        self.outcomes = patterns.outcomes
        if origin.only_class is not None:
            self.outcomes = patterns.outcomes.of_class(origin.only_class)
        self.by_case = origin.average in MEANS_OF_CASES
        self.by_class = origin.average in (*MEANS_OF_CLASSES, "macro-samples")
        self._cases = len(self.outcomes) if self.by_case else 1
        self.parts = self._cases * (self.outcomes.classes if self.by_class else 1)
        is_dense = origin.empty == "score" or origin.table.choice is not None
        if self.by_case and self.by_class and is_dense and self.parts * self.methods > CELL_LIMIT:
            raise InputError(
                f"Cases, classes and methods make {self.parts * self.methods:,} scores, and {CELL_LIMIT:,} "
                f"can be resampled. Rank fewer methods, or leave out {option('resamples')}."
            )

    @abstractmethod
    def drawn(self, weights: Array) -> Boards:
        """The leaderboards of test sets in which each pattern comes up so often."""

    @abstractmethod
    def halved(self, heads: Array) -> Halved:
        """For halves that hold so many members of each pattern."""

    @property
    def cells(self) -> int:
        """The size of the largest array that one draw needs."""
        return self.parts * self.methods

    @property
    def at_once(self) -> int:
        """So many draws keep the arrays in the processor's cache, or else of a bounded size."""
        cells = max(self.cells, len(self.patterns) // 16)
        in_cache, in_bounds = BATCH_CELLS // cells, LEAST_BATCH * BATCH_CELLS // cells
        return max(in_cache, min(LEAST_BATCH, in_bounds), 1)

    def part_of(self, case: Ints, class_: Ints) -> Ints:
        part = case if self.by_case else np.zeros_like(case)
        return part + class_ * np.int64(self._cases) if self.by_class else part

    @cached_property
    def pattern_of_part(self) -> Ints:
        """In a mean of cases."""
        return np.resize(self.patterns.of_case, self.parts)

    def swapped(
        self, all_sums: Sequence[Sums], halves: Sequence[Floats]
    ) -> tuple[list[Floats], list[Floats]]:
        """The first method's sums and each rival's, once the two have swapped their results on a half."""
        ours, theirs = [], []
        for sums, half in zip(all_sums, halves, strict=True):
            # Sums that all methods share have one column.
            first = [self.first if half.shape[1] > 1 else 0]
            gained = half - half[:, first]
            ours.append(sums.total[:, first] + gained)
            theirs.append(sums.total - gained)
        return ours, theirs

    def terms(self, entries: CountEntries, value: Array) -> Terms:
        case, class_, value = Terms.nonzero(entries.case, entries.class_, value)
        return Terms(self.patterns.of_case.take(case), self.part_of(case, class_), value)

    def positives(self, method: int = 0) -> Terms:
        entries = self.outcomes.entries(method)
        return self.terms(entries, entries.tp + entries.fn)


class ClassTotals(Recount):
    """Pooled counts, and means over classes. Only the errors are added up, since they are the fewer."""

    def __init__(self, origin: Origin, patterns: Patterns, beta: float, first: int) -> None:
        super().__init__(origin, patterns, beta, first)
        fp, fn = [], []
        for entries in map(self.outcomes.entries, range(self.methods)):
            fp.append(self.terms(entries, entries.fp))
            fn.append(self.terms(entries, entries.fn))
        truths = 1 if self._share_one_truth() else self.methods
        positives = [self.positives(method) for method in range(truths)]
        self._sums = [Sums(columns, self.parts, patterns.sizes) for columns in (positives, fp, fn)]
        self._weights = self._boards(*(sums.total for sums in self._sums)).weights

    def drawn(self, weights: Array) -> Boards:
        return self._boards(*(sums(weights) for sums in self._sums))

    def halved(self, heads: Array) -> Halved:
        half = [sums(heads) for sums in self._sums]
        # A swap leaves the classes and their weights as they are, even where methods count positives apart.
        ours, theirs = (
            replace(self._boards(*sums), weights=self._weights).scores(self.beta)
            for sums in self.swapped(self._sums, half)
        )
        return Halved(self._boards(*half).scores(self.beta), ours - theirs)

    def _boards(self, positives: Floats, fp: Floats, fn: Floats) -> Boards:
        tp = positives - fn
        if not self._sums[0].are_whole:
            # Fractions leave a trace where nothing was found.
            tp[tp < positives * SAME_SCORE] = 0
        return Boards.of(self.origin, tp, fp, fn)

    def _share_one_truth(self) -> bool:
        if isinstance(self.outcomes, CaseLabels):
            return True
        positives = self.outcomes.counts.tp + self.outcomes.counts.fn
        return bool((positives == positives[:, :1]).all())


class CaseMeans(Recount):
    """The mean of each case's score, or the mean over classes of that."""

    def __init__(self, origin: Origin, patterns: Patterns, beta: float, first: int) -> None:
        super().__init__(origin, patterns, beta, first)
        part, counts = self._listed_parts()
        class_, case = np.divmod(part, len(self.outcomes))
        _, self._starts, class_ = np.unique(class_, return_index=True, return_inverse=True)
        self.parts, self.pattern_of_part = len(part), patterns.of_case[case]
        self._counts = counts.map(lambda column: column[..., None].astype(float))

        is_counted = counted_cases(counts, origin.empty)
        scores = self.drawn(patterns.sizes[:, None]).part_scores(beta)[..., 0] * is_counted
        # Only flagged cases make the size of the mean differ between methods.
        in_mean = is_counted if origin.empty == "flagged" else is_counted[:, :1]
        # A class is in the mean while one of its cases has something to find.
        needs_positives = self.by_class or origin.empty != "score"
        holds_class = counted_cases(counts, "skip") if needs_positives else is_counted

        def by_class(values: Array) -> Sums:
            columns = [Terms.nonzero(self.pattern_of_part, class_, column) for column in values.T]
            return Sums(columns, len(self._starts), patterns.sizes)

        self._sums = [by_class(scores), by_class(in_mean), by_class(holds_class[:, :1])]
        self.worst_lapse = self._worst_lapse(is_counted - scores, class_)

    @property
    def cells(self) -> int:
        return max(self.parts // 16, len(self._starts) * self.methods)

    def drawn(self, weights: Array) -> Boards:
        counts, drawn = self._counts, weights[self.pattern_of_part]
        return Boards.of_cases(self.origin, counts.tp, counts.fp, counts.fn, drawn, self._starts)

    def halved(self, heads: Array) -> Halved:
        half = [sums(heads) for sums in self._sums]
        ours, theirs = (_mean_of_means(*sums) for sums in self.swapped(self._sums, half))
        return Halved(_mean_of_means(*half), ours - theirs)

    def _worst_lapse(self, shortfalls: Floats, class_: Ints) -> Floats:
        """From how far each part falls short of a perfect score, as (parts, methods)."""
        _, sizes, held = (sums.total[..., 0] for sums in self._sums)
        shares = (held > 0) / sizes.clip(1) / np.count_nonzero(held)
        losses = np.zeros((len(self.patterns), self.methods))
        np.add.at(losses, self.pattern_of_part, shortfalls * shares[class_])
        behind = (self.methods * losses - losses.sum(axis=1, keepdims=True)) / max(self.methods - 1, 1)
        return np.asarray(behind.max(axis=0, initial=0))

    def _listed_parts(self) -> tuple[Ints, Counts]:
        """In order, with their counts. A class that a case neither holds nor is given may not need one."""
        if not self.by_class:
            return np.arange(self.parts), self.outcomes.by_case()
        cells = self.outcomes.as_cells()
        listed = self.part_of(cells.case, cells.class_)
        parts = np.arange(self.parts) if self.origin.empty == "score" else np.sort(listed)
        counts = np.zeros((3, len(parts), self.methods))
        counts[:, parts.searchsorted(listed)] = cells.counts.tp, cells.counts.fp, cells.counts.fn
        return parts, Counts(*counts)


def _mean_of_means(scores: Floats, cases: Floats, holding: Floats) -> Floats:
    """From sums as (classes, methods, draws). A class that no case holds is left out."""
    with np.errstate(invalid="ignore"):
        return np.asarray((scores / cases.clip(1) * (holding > 0)).sum(axis=0) / (holding > 0).sum(axis=0))
