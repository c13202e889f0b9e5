"""Choosing thresholds and applying them: the rule for either step, and what passes from one to the other."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Literal, Self, SupportsFloat, cast, get_args

import numpy as np

from betastar.core.arrays import Array, Bools
from betastar.core.grouping import group_by
from betastar.core.thresholds.sweep import Sweep, mirror
from betastar.errors import Answer, InputError
from betastar.model.arguments import Series, check_share
from betastar.model.counts.averaged_steps import Mean
from betastar.model.counts.choice import Promise, StepsByMethod, ThresholdChoice
from betastar.model.counts.table import Average, Empty, Key
from betastar.spelling import command as spelled
from betastar.spelling import option
from betastar.words import listed, quoted, some

Comparison = Literal[">=", "<="]
Choose = Literal["recall", "best-f"]
Setting = bool | int | float | str | list[str]
ByHand = SupportsFloat | Mapping[str, float] | Series | None
"""One threshold for all methods, or each one's by its name."""
_Pairs = frozenset[tuple[str, str]]
"""A group's columns with their values, in any order."""
FORMAT, VERSION = "betastar thresholds", 2
"""How a thresholds file begins."""


@dataclass(frozen=True)
class Aim:
    """What thresholds are chosen for: `min_recall` with the fewest false alarms, or else the best F_β."""

    min_recall: float | None = None
    beta: float = 1.0
    average: Average | None = None
    """That of the F_β, if it is not pooled."""
    empty: Empty = "score"
    is_promised: bool = False
    """Whether the bound on recall is to reach `min_recall`, at the strictest threshold that lets it."""

    @property
    def choose(self) -> Choose:
        return "best-f" if self.min_recall is None else "recall"

    @property
    def mean(self) -> Mean | None:
        return None if self.average is None else Mean(self.average, self.empty, self.beta)


@dataclass(frozen=True)
class Counting:
    """The options that decide what is counted, and so travel with thresholds. None stands for not given."""

    pos_label: tuple[str, ...] = ()
    neg_label: tuple[str, ...] = ()
    positive: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    spelling: Literal["exact", "loose"] | None = None
    score_of: Literal["positive", "predicted"] | None = None
    instances: bool = False
    convention: Literal["cdnet", "nab"] | None = None
    shape: Literal["box", "mask"] | None = None
    resize: bool = False
    lower_is_positive: bool = False
    match: Literal["iou", "touch", "cover"] | None = None
    min_iou: float | None = None
    min_area: int | float | None = None
    alarm_size: float | None = None
    average: Average | None = None
    each_class: bool = False

    def keywords(self) -> dict[str, Setting]:
        """Those that are set, as JSON can hold them.

        >>> Counting(pos_label=("NG",), min_area=np.int64(0)).keywords()
        {'pos_label': ['NG'], 'min_area': 0}
        """
        settings: dict[str, Setting] = {}
        for keyword, value in vars(self).items():
            if getattr(Counting, keyword) is False:  # A switch, which may have been given as 1.
                value = bool(value)
            elif isinstance(value, np.generic):
                value = value.item()
            if value is not None and value is not False and value != ():
                settings[keyword] = list(value) if isinstance(value, tuple) else value
        return settings


@dataclass(frozen=True)
class Threshold:
    """That of one method in one group. None flags nothing."""

    method: str
    group: Key
    threshold: float | None
    image_threshold: float | None = None
    """In maps, that of an image's highest score."""
    counts: Mapping[str, int] = field(default_factory=dict)
    """TP, FP and FN on the cases where it was set."""


@dataclass(frozen=True)
class Thresholds:
    """A result's thresholds, to apply to other cases: `rank_scores(..., thresholds=found.thresholds)`."""

    command: str
    comparison: Comparison
    aim: Aim | None
    """None if they were set by hand."""
    unit: str
    """The one in which the aim was met."""
    entries: tuple[Threshold, ...]
    source: str = ""
    """The name of the cases on which they were set."""
    cases: int | None = None
    """How many those were. This and what follows is unknown in a file of version 1."""
    date: str | None = None
    betastar: str | None = None
    """Its version."""
    counting: Counting | None = None
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    """For each method, that of the truth and its scores."""
    sampled_scores: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """For each method, those of some positives, which show these cases among others."""
    place: str = field(default="The thresholds", compare=False)

    def of(self, method: str, group: Key | None = None, each_class: bool = False) -> Threshold:
        """That of a method, in a group such as {"category": "tile"}, whose last key may be its class.

        One that was set for the whole set, or for a larger group, holds for each group and class within it.
        A class that the others were chosen without is never flagged.
        """
        group = group or {}
        if entry := self._by_key.get((method, frozenset(group.items()))):
            return entry
        pairs, class_ = _without_class(group, each_class)
        larger = frozenset((column, value) for column, value in pairs if column in self._columns)
        by_class = self._by_group.get((method, larger), {})
        if None in by_class:
            return by_class[None]
        if by_class and each_class:
            return by_class.get(class_) or Threshold(method, group, None)
        raise self._lacking(method, group)

    def _lacking(self, method: str, group: Key) -> InputError:
        groups = [_named(entry.group) for entry in self.entries if entry.method == method]
        if not groups:
            return InputError(
                f"{self.place}: the method {quoted(method)} has no threshold. There is one for "
                f"{listed(entry.method for entry in self.entries)}. Name it as when they were chosen, "
                "or leave it out."
            )
        same = option("by")
        if self._has_classes:
            same += f" and {option('each_class')}"
        return InputError(
            f"{self.place}: {quoted(method)} has no threshold for {_named(group)}, only for "
            f"{some(groups, most=5)}. Use the same {same} as when they were chosen, or choose them again."
        )

    @property
    def _has_classes(self) -> bool:
        return self.counting is not None and self.counting.each_class

    @cached_property
    def _by_key(self) -> dict[tuple[str, _Pairs], Threshold]:
        return {(entry.method, frozenset(entry.group.items())): entry for entry in self.entries}

    @cached_property
    def _by_group(self) -> dict[tuple[str, _Pairs], dict[str | None, Threshold]]:
        """For each method and group, that of each class, or under None the one for all."""
        found: dict[tuple[str, _Pairs], dict[str | None, Threshold]] = {}
        for entry in self.entries:
            pairs, class_ = _without_class(entry.group, self._has_classes)
            found.setdefault((entry.method, pairs), {})[class_] = entry
        return found

    @cached_property
    def _columns(self) -> set[str]:
        """Those by which the cases were grouped."""
        return {column for _, pairs in self._by_group for column, _ in pairs}


@dataclass(frozen=True)
class ThresholdRule:
    """Either an aim, for which thresholds are chosen on these cases, or thresholds fixed beforehand."""

    command: str
    comparison: Comparison
    aim: Aim | None
    fixed: float | Mapping[str, float] | Thresholds | None = None
    confidence: float = 0.95
    """That of the bounds on recall."""
    counting: Counting = field(default_factory=Counting)

    @classmethod
    def of(
        cls,
        command: str,
        *,
        choose: Choose | None = None,
        min_recall: float | None = None,
        threshold: ByHand = None,
        thresholds: Thresholds | None = None,
        counting: Counting | None = None,
        at: float | None = None,
        average: Average | None = None,
        empty: Empty | None = None,
        confidence: float = 0.95,
        require_recall: float | None = None,
        require_false_alarm_rate: float | None = None,
    ) -> Self:
        """From a command's options. Unless told otherwise, `scores` misses nothing and the others take F."""
        counting = counting or Counting()
        comparison: Comparison = "<=" if counting.lower_is_positive else ">="
        if choose not in (None, *get_args(Choose)):
            raise InputError(f'There is no rule "{choose}" to choose by. Take recall or best-f.')
        given = {"choose": choose, "min_recall": min_recall, "threshold": threshold, "thresholds": thresholds}
        setters = [name for name, value in given.items() if value is not None]
        names_its_recall = choose == "recall" and setters == ["choose", "min_recall"]
        if len(setters) > 1 and not names_its_recall:
            first, second = option(setters[0], choose), option(setters[-1])
            raise InputError(f"{first} and {second} both set the threshold. Give one of them.")
        if thresholds is not None:
            _check_fit(thresholds, command, comparison)
            return cls(command, comparison, None, thresholds, confidence, counting)
        if threshold is not None:
            return cls(command, comparison, None, _by_hand(threshold), confidence, counting)
        if require_recall is not None or require_false_alarm_rate is not None:
            aim = _promise(require_recall, setters)
        elif min_recall is not None:
            aim = Aim(check_share(option("min_recall"), min_recall))
        elif choose == "recall" or (choose is None and command == "scores"):
            aim = Aim(min_recall=1.0)
        else:
            is_pooled = average in ("binary", "micro")
            aim = Aim(None, 1.0 if at is None else at, None if is_pooled else average, empty or "score")
        return cls(command, comparison, aim, None, confidence, counting)

    @property
    def saved(self) -> Thresholds | None:
        return self.fixed if isinstance(self.fixed, Thresholds) else None

    @property
    def chosen_for(self) -> Aim | None:
        """The aim, here or where saved thresholds were chosen."""
        return self.saved.aim if self.saved else self.aim

    @property
    def best_f(self) -> float | None:
        """The β for whose best F-score the thresholds are chosen, if they are."""
        return self.aim.beta if self.aim and self.aim.min_recall is None else None

    def choice(
        self,
        aim: Aim | None,
        steps: StepsByMethod,
        deciding: StepsByMethod | None = None,
        finer: StepsByMethod | None = None,
        by_class: bool = False,
        are_independent: bool = False,
    ) -> ThresholdChoice | None:
        """How a resample is to choose the thresholds anew. With no aim they stay as they are."""
        if aim is None:
            return None
        promise = None
        if aim.is_promised:  # It has one threshold to take, so no finer unit has a say.
            promise, finer = Promise(self.confidence, are_independent), None
        return ThresholdChoice(aim.min_recall, aim.beta, steps, deciding, finer, aim.mean, by_class, promise)

    def given(self, method: str, group: Key, *, has_positives: bool = True) -> Threshold | None:
        """The threshold that was fixed beforehand. None if it is to be chosen."""
        fixed = self.fixed
        if isinstance(fixed, Thresholds):
            entry = fixed.of(method, group, self.counting.each_class)
            had_positives = entry.counts.get("tp") or entry.counts.get("fn")
            is_lacking = entry.threshold is None and has_positives and not had_positives
            if is_lacking and not self.counting.each_class:
                raise InputError(
                    f"{fixed.place}: {quoted(method)} has no threshold for {_named(group)}, where there was "
                    "nothing to find. Choose the thresholds on cases that hold positives."
                )
            return entry
        if isinstance(fixed, Mapping):
            if method not in fixed:
                raise InputError(
                    f"{option('threshold')} is given for {listed(fixed)}, but not for the method "
                    f"{quoted(method)}. Give every method one, or leave that method out."
                )
            fixed = fixed[method]
        return None if fixed is None else Threshold(method, group, fixed, fixed)

    def risk(self, methods: int) -> float:
        """That which one method's bound may take, so that those of all hold at once."""
        return (1 - self.confidence) / methods

    def rising(self, scores: Array) -> Array:
        """Scores that are higher for positives. Doing this twice gives them back."""
        return scores if self.comparison == ">=" else mirror(scores)

    def found_scores(self, sweeps: Iterable[tuple[str, Sweep]]) -> dict[str, Array]:
        """Those of each method's positives, from its sweeps in all groups and classes."""
        return {
            method: np.concatenate([self.rising(sweep.found_scores()) for _, sweep in named])
            for method, named in group_by(sweeps, lambda pair: pair[0]).items()
        }

    def flags(self, scores: Array, threshold: float | None) -> Bools:
        """The threshold is read in the scores' own precision, as NumPy reads `scores >= 0.7`."""
        if threshold is None:
            return np.zeros(scores.shape, bool)
        with np.errstate(over="ignore"):
            return np.asarray(scores >= threshold if self.comparison == ">=" else scores <= threshold)

    def reaches(self, rising: Array, threshold: float | None) -> Bools:
        """`flags`, of scores that were made to rise."""
        return self.flags(self.rising(rising), threshold)


def _promise(recall: float | None, setters: Sequence[str]) -> Aim:
    given = f"{option('threshold')} or {option('thresholds')}"
    if recall is None:
        raise InputError(
            f"{option('require_false_alarm_rate')} alone cannot choose a threshold, since flagging nothing "
            f"would meet it. Give {given}, or add {option('require_recall')}."
        )
    if setters:
        raise InputError(
            f"A threshold that {option(setters[0])} chooses on these cases cannot be proved on them. Leave "
            f"that out, and {option('require_recall')} chooses one that can be promised. Or choose on other "
            f"cases, and give {given}."
        )
    return Aim(recall, is_promised=True)


def _by_hand(threshold: object) -> float | Mapping[str, float]:
    if hasattr(threshold, "items"):  # A pandas Series too.
        return {str(name): _number(value) for name, value in threshold.items()}
    return _number(threshold)


def _number(threshold: object) -> float:
    if not isinstance(threshold, Real) or math.isnan(threshold):
        shown = "NaN" if threshold != threshold else repr(threshold)
        raise InputError(f"{option('threshold')} is {shown}. Give a number, or one for each method.")
    return cast(float, threshold.item() if isinstance(threshold, np.generic) else threshold)


def _check_fit(thresholds: Thresholds, command: str, comparison: Comparison) -> None:
    if thresholds.command != command:
        raise InputError(
            f"{thresholds.place}: they were set by {spelled(thresholds.command)}, so they do not apply to "
            f"{spelled(command)}. Choose them again, or give them with {option('threshold')}."
        )
    if thresholds.comparison != comparison:
        cause = (
            f"{thresholds.place}: they are for the other direction, "
            f"and flag scores {thresholds.comparison} them."
        )
        if comparison == ">=":
            raise InputError(cause, Answer({"lower_is_positive": True}, "flag low scores"))
        raise InputError(f"{cause} Leave out {option('lower_is_positive', True)}.")


def _without_class(group: Key, has_class: bool) -> tuple[_Pairs, str | None]:
    """And the class, which is the last key."""
    pairs = list(group.items())
    if has_class and pairs:
        return frozenset(pairs[:-1]), pairs[-1][1]
    return frozenset(pairs), None


def _named(group: Key) -> str:
    return ", ".join(f"{column} {quoted(value)}" for column, value in group.items()) or "the whole set"
