"""A leaderboard counted again under new weights, with every threshold chosen anew."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from betastar.analysis.resampling.boards import Boards
from betastar.analysis.resampling.depths import Gains, RunningCounts, Scale
from betastar.analysis.resampling.patterns import Patterns
from betastar.analysis.resampling.recount import Halved, Recount
from betastar.analysis.resampling.sums import Sums, Terms
from betastar.core.arrays import Array, Floats, Ints
from betastar.core.thresholds.choosing import best_means, candidates, f_merit, strictest
from betastar.errors import InputError
from betastar.model.counts.choice import ThresholdSteps
from betastar.model.counts.table import Origin
from betastar.spelling import option

NEAR = 32
"""So many thresholds on each side of the chosen one are all tried. Further off, ever fewer are."""
GROWTH = 1 / 16
KEPT_CELLS = 2**20
"""So many counts of cases are kept for each method, at the thresholds that draws chose last."""

Value = TypeVar("Value")
Other = TypeVar("Other")


@dataclass(frozen=True, eq=False)
class Roles(Generic[Value]):
    """A value for each unit that a draw has to count."""

    deciding: Value
    """The unit on which the threshold is chosen."""
    finer: Value | None = None
    """One that decides among thresholds that are equally good."""
    scored: Value | None = None
    """What the board is scored on, unless that is the deciding unit as it stands."""

    def map(self, change: Callable[[Value], Other]) -> "Roles[Other]":
        finer, scored = (None if value is None else change(value) for value in (self.finer, self.scored))
        return Roles(change(self.deciding), finer, scored)


@dataclass(frozen=True, eq=False)
class RankedMethod:
    """One method, with depths in place of its scores."""

    gains: Roles[Gains]
    min_recall: float | None
    candidates: Floats
    """The depths that a draw may choose."""
    cases_at: Callable[[float], Floats] | None
    """In a mean of cases, the TP and FP of each part at a depth. No draw changes them."""


class Curves:
    """One or two methods, at the candidates of both."""

    def __init__(self, methods: Sequence[RankedMethod], sizes: Ints) -> None:
        self.methods = methods
        self.depths = np.unique(np.concatenate([method.candidates for method in methods]))
        gains = [method.gains for method in methods]
        together = Roles(
            [roles.deciding for roles in gains],
            [roles.finer for roles in gains if roles.finer] or None,
            [roles.scored for roles in gains if roles.scored] or None,
        )
        self.counts = together.map(lambda of_methods: RunningCounts(of_methods, self.depths, sizes))


class Sizes(NamedTuple):
    """Of the test sets of some draws."""

    positives: Roles[Floats]
    """As (classes, 1, draws)."""
    cases: Array | int


class ChosenAnew(Recount):
    """Each draw chooses its thresholds as the test set did, and is then scored by the board's average."""

    def __init__(self, origin: Origin, patterns: Patterns, beta: float, first: int) -> None:
        super().__init__(origin, patterns, beta, first)
        assert origin.table.choice
        self._choice = choice = origin.table.choice
        if choice.by_class and origin.only_class is None:
            raise InputError(
                f"Each class has its own threshold, so resample with {option('each_class', True)}."
            )
        deciding = self._deciding(first)
        # The board may be of one class, at a threshold that was chosen for all.
        self._shares_threshold = origin.only_class is not None and not choice.by_class
        self._cases_in_pattern = np.bincount(patterns.of_case)
        self._scored_positives = Sums([self.positives()], self.parts, patterns.sizes)
        units = Roles(self._summable(deciding), choice.finer(first) if choice.finer else None)
        self._positives = units.map(self._positives_by_class)

        methods = list(map(self._ranked, range(self.methods)))
        if choice.min_recall is not None:
            highest = max(method.min_recall or 0 for method in methods)
            self.misses_allowed = int(deciding.positives.sum() * (1 - highest) + 1e-9)
        tried = np.unique(np.concatenate([method.candidates for method in methods]))
        self._ranked_methods = [
            replace(method, gains=method.gains.map(lambda gains: gains.merged(tried))) for method in methods
        ]

    @property
    def cells(self) -> int:
        gains = self._ranked_methods[0].gains
        parts = max(unit.parts for unit in (gains.deciding, gains.finer, gains.scored) if unit)
        depths = max(len(method.candidates) for method in self._ranked_methods)
        return max(self.parts * self.methods, parts * depths)

    def drawn(self, weights: Array) -> Boards:
        found, sizes = [], self._sizes(weights)
        for curves in self._alone:
            running = curves.counts.map(lambda counts: counts.drawn(weights))
            found.append(self._at_chosen(curves, running, sizes, [weights]))
        return self._boards(found, weights)

    def halved(self, heads: Array) -> Halved:
        whole, tails, none = np.ones((len(self.patterns), 1)), 1 - heads, np.zeros_like(heads)
        of_half, of_whole = self._sizes(heads), self._sizes(whole)
        on_half, ours, theirs = [], [], []
        for pair in self._with_first:
            running = pair.counts.map(lambda counts: counts.halved(heads))
            half, first, rival = (running.map(itemgetter(side)) for side in range(3))
            on_half.append(self._at_chosen(pair, half, of_half, [none, heads]))
            ours.append(self._at_chosen(pair, first, of_whole, [tails, heads]))
            theirs.append(self._at_chosen(pair, rival, of_whole, [heads, tails]))
        leads = self._boards(ours, whole).scores(self.beta) - self._boards(theirs, whole).scores(self.beta)
        return Halved(self._boards(on_half, heads).scores(self.beta), leads)

    @cached_property
    def _alone(self) -> list[Curves]:
        return [Curves([method], self.patterns.sizes) for method in self._ranked_methods]

    @cached_property
    def _with_first(self) -> list[Curves]:
        first = self._ranked_methods[self.first]
        return [Curves([first, rival], self.patterns.sizes) for rival in self._ranked_methods]

    def _sizes(self, weights: Array) -> Sizes:
        # Only a mean needs the number of cases.
        cases = self._cases_in_pattern @ weights if self._choice.mean else 0
        return Sizes(self._positives.map(lambda sums: sums(weights)), cases)

    def _at_chosen(
        self, curves: Curves, running: Roles[Floats], sizes: Sizes, weights: Sequence[Array]
    ) -> Floats:
        """TP and FP at each draw's own threshold, as (draws, parts, 2).

        `weights` says, for each method of the curves, how often its result on each pattern counts.
        In a pair, both sides are to reach the rival's recall, so that a swap favours neither.
        """
        levels = self._chosen_levels(running, sizes, curves.methods[-1].min_recall)
        if not self.by_case:
            scored = running.deciding if running.scored is None else running.scored
            return scored[levels, :, :, np.arange(len(levels))]
        found = np.zeros((len(levels), self.parts, 2))
        for method, times in zip(curves.methods, weights, strict=True):
            assert method.cases_at
            counts = np.array([method.cases_at(depth) for depth in curves.depths[levels]])
            found += counts * times[self.pattern_of_part].T[..., None]
        return found

    def _chosen_levels(self, running: Roles[Floats], sizes: Sizes, min_recall: float | None) -> Ints:
        """For each draw, the place of its threshold among the depths."""
        choice, positives = self._choice, sizes.positives
        tp, fp = running.deciding.transpose(2, 1, 0, 3)
        if choice.mean:
            is_best = best_means(choice.mean.of_sums([(tp, fp, positives.deciding)], sizes.cases))
        else:
            is_best = choice.best(tp[0], fp[0], positives.deciding[0], min_recall)
        if running.finer is None or positives.finer is None:
            return strictest(is_best)
        tp, fp = running.finer.transpose(2, 1, 0, 3)
        return strictest(is_best, f_merit(tp[0], fp[0], positives.finer[0], choice.beta))

    def _boards(self, found: Sequence[Floats], weights: Array) -> Boards:
        tp, fp = np.stack(found).transpose(3, 2, 0, 1)
        drawn = weights[self.patterns.of_case] if self.by_case else 1
        return Boards.of(self.origin, tp, fp, self._scored_positives(weights) - tp, drawn)

    def _deciding(self, method: int) -> ThresholdSteps:
        choice, only_class = self._choice, self.origin.only_class
        steps = (choice.deciding or choice.steps)(method)
        if choice.by_class and only_class is not None:
            return steps.of_class(only_class)
        return steps if choice.mean else steps.pooled()

    def _summable(self, deciding: ThresholdSteps) -> ThresholdSteps:
        return self._choice.mean.summable(deciding) if self._choice.mean else deciding

    def _positives_by_class(self, steps: ThresholdSteps) -> Sums:
        case, class_, count = steps.true()
        terms = Terms.nonzero(self.patterns.of_case[case], class_, count)
        return Sums([terms], int(class_.max(initial=0)) + 1, self.patterns.sizes)

    def _ranked(self, method: int) -> RankedMethod:
        deciding = self._deciding(method)
        finer = self._choice.finer(method) if self._choice.finer else None
        scale = Scale.of(deciding, finer)
        gains = Roles(
            self._by_class(self._summable(deciding), scale.deciding, scale, self._positives.deciding)
        )
        min_recall = self._choice.recall_to_reach(deciding, self.patterns.of_case, self.methods)
        thresholds = self._candidates(deciding, scale, min_recall)
        if finer and self._positives.finer:
            gains = replace(gains, finer=self._by_class(finer, scale.finer, scale, self._positives.finer))
            thresholds = candidates(thresholds, finer.score[finer.tp > 0])
        # At depth 0 nothing is flagged, which is the choice of a draw in which nothing can be found.
        depths = np.append(0, scale.depths[scale.steps_of(thresholds)])
        if self.by_case:
            cases = self._scored(method, deciding, finer, scale)
            return RankedMethod(gains, min_recall, depths, lru_cache(KEPT_CELLS // self.parts)(cases.down_to))
        if self._choice.deciding or self._choice.mean or self.parts > 1 or self._shares_threshold:
            gains = replace(gains, scored=self._scored(method, deciding, finer, scale))
        return RankedMethod(gains, min_recall, depths, None)

    def _by_class(self, entries: ThresholdSteps, step: Ints, scale: Scale, positives: Sums) -> Gains:
        """Of a unit that chooses. A class past the last that has positives is in no mean."""
        pattern, classes = self.patterns.of_case[entries.case], len(positives.total)
        gains = Gains(pattern, entries.class_, step, entries.tp, entries.fp, scale.depths, classes)
        return gains.only(entries.class_ < classes)

    def _scored(
        self, method: int, deciding: ThresholdSteps, finer: ThresholdSteps | None, scale: Scale
    ) -> Gains:
        """Of the board's own unit, by its parts."""
        entries = deciding if self._choice.by_class else self._choice.steps(method)
        # The steps of the units that choose are known, which saves a search.
        if not self._choice.deciding:
            step = scale.deciding
        elif finer and np.array_equal(entries.score, finer.score):
            step = scale.finer
        else:
            step = scale.steps_of(entries.score)
        pattern, part = self.patterns.of_case[entries.case], self.part_of(entries.case, entries.class_)
        gains = Gains(pattern, part, step, entries.tp, entries.fp, scale.depths, self.parts)
        return gains.only(entries.class_ == self.origin.only_class) if self._shares_threshold else gains

    def _candidates(self, deciding: ThresholdSteps, scale: Scale, min_recall: float | None) -> Array:
        """Of the scores at which something is found, those near the chosen one and some others."""
        choice = self._choice
        tp, fp = (
            np.bincount(scale.deciding - 1, gain, len(scale.scores))[::-1]
            for gain in (deciding.tp, deciding.fp)
        )
        finds = tp > 0
        thresholds, tp, fp = scale.scores[::-1][finds], tp.cumsum()[finds], fp.cumsum()[finds]
        if len(thresholds) <= NEAR:
            return thresholds
        if choice.mean:
            is_best = best_means(choice.mean.at(deciding, thresholds)[1:])
        else:
            is_best = choice.best(tp, fp, deciding.positives.sum(), min_recall)
        return thresholds.take(_around(int(strictest(is_best)), len(thresholds)))


def _around(chosen: int, count: int) -> Ints:
    """Places among `count`, both ends included, that lie ever further apart away from the chosen one."""
    far = NEAR * (1 + GROWTH) ** np.arange(np.log(count / NEAR) / np.log1p(GROWTH) + 1)
    offsets = np.concatenate([np.arange(NEAR), np.ceil(far).astype(int)])
    return np.unique(np.concatenate([chosen - offsets, chosen + offsets]).clip(0, count - 1))
