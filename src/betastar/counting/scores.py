"""From scores to areas, operating points, and the leaderboard at those points."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack, cast

import numpy as np

from betastar.analysis.study import analyse
from betastar.analysis.verdict import RankOptions, check_options
from betastar.core.arrays import Array, Bools, Ints
from betastar.core.binomial import positives_needed
from betastar.core.sweep import Sweep, mirror
from betastar.counting.draws import LabelCases, ScoreCases
from betastar.counting.labels import NO_POSITIVES, Entry, assemble, board_of, class_key
from betastar.errors import InputError
from betastar.model.counts import Counts
from betastar.model.groups import Key
from betastar.model.scores import (
    Comparison,
    Curve,
    HardCase,
    OperatingPoint,
    Scorer,
    ScoreRanking,
    check_share,
)
from betastar.readers.cases import read_cases
from betastar.readers.cases.choice import not_scores
from betastar.readers.cases.numbers import scores_of
from betastar.readers.cases.per_class import scores_by_class
from betastar.readers.cases.table import CaseOptions, CaseTable


class ScoreOptions(CaseOptions, RankOptions, total=False):
    """Those of reading, and those of ranking."""


def rank_scores(
    y_true: Any,
    y_score: Any,
    *,
    min_recall: float | None = None,
    threshold: float | None = None,
    max_fpr: float = 0.3,
    lower_is_positive: bool = False,
    hardest: int = 5,
    wanted_bounds: Sequence[float] = (),
    **options: Unpack[ScoreOptions],
) -> ScoreRanking:
    """Find each method's areas and operating point, and rank the methods at those points.

    The truth and the scores come as they do for `count_labels`.

    Args:
        min_recall: Each method flags at the threshold that reaches this recall (1) most cheaply.
        threshold: Or all flag at this one.
        max_fpr: Where the partial AUROC ends.
        lower_is_positive: Flag the scores at or below a threshold, not at or above it.
        hardest: How many of the hardest positives to list.
        wanted_bounds: Say how many positives it takes to show these recalls (0.95, 0.99, 0.999).

    >>> found = rank_scores([1, 1, 1, 1, 0, 0, 0, 0, 0], [0.3, 0.6, 0.8, 0.9, 0.1, 0.2, 0.3, 0.5, 0.7])
    >>> found.scorers[0].operating_point
    OperatingPoint(threshold=0.3, comparison='>=', tp=4, fp=3, fn=0, tn=2)
    """
    rule = _Rule(min_recall, threshold, max_fpr, "<=" if lower_is_positive else ">=", hardest)
    given = dict(options)
    ranking = cast(
        RankOptions, {name: given.pop(name) for name in RankOptions.__optional_keys__ & given.keys()}
    )
    check_options(ranking)
    for bound in wanted_bounds:
        positives_needed(bound)
    table = read_cases(y_true, y_score, not_scores, cast(CaseOptions, given))
    scorers: list[Scorer] = []
    entries: list[Entry] = []
    for key, truth, scores, name_case in _tasks(table):
        if not (scores and truth.any()):
            entries.append((key, NO_POSITIVES if scores else "No column holds scores for this class."))
            continue
        own, entry = _judge(key, truth, scores, name_case, rule)
        scorers += own
        entries.append(entry)
    board = analyse(assemble(table, entries), **ranking)
    aim = (min_recall or 1.0) if threshold is None else None
    bounds = tuple(wanted_bounds) or (0.95, 0.99, 0.999)
    return ScoreRanking(
        tuple(scorers), board, aim, max_fpr, tuple(ranking.get("betas", ())), bounds, table.source
    )


@dataclass(frozen=True)
class _Rule:
    min_recall: float | None
    threshold: float | None
    max_fpr: float
    comparison: Comparison
    hardest: int

    def __post_init__(self) -> None:
        if self.threshold is not None and self.min_recall is not None:
            raise InputError("--threshold and --min-recall both set the threshold. Give one of them.")
        if self.threshold is not None and math.isnan(self.threshold):
            raise InputError("--threshold is NaN. Give a number.")
        if self.hardest < 0:
            raise InputError(f"--hardest is {self.hardest}. Give a whole number from 0 up.")
        check_share("--max-fpr", self.max_fpr)
        check_share("--min-recall", 1 if self.min_recall is None else self.min_recall)

    def flags(self, scores: Array) -> Bools:
        """The threshold is read in the scores' own precision, as NumPy reads `scores >= 0.7`."""
        with np.errstate(over="ignore"):
            return np.asarray(
                scores >= self.threshold if self.comparison == ">=" else scores <= self.threshold
            )


_Namer = Callable[[int], str]


def _tasks(table: CaseTable) -> Iterator[tuple[Key, Bools, dict[str, Array], _Namer]]:
    """Each group's truth and scores, and what its cases are called."""
    classes = table.classes
    if classes.positive is None:
        codes = classes.codes(table.truth)
        tasks = [(name, code, own) for code, (name, own) in enumerate(scores_by_class(table).items())]
    else:
        codes = classes.flags(table.truth)
        tasks = [("", True, {method.name: scores_of(method) for method in table.methods})]
    for key, rows in table.groups():
        truth = table.truth if isinstance(rows, slice) else table.truth.take(cast(Ints, rows))
        for name, code, scores in tasks:
            own = {method: values[rows] for method, values in scores.items()}
            yield class_key(key, name) if name else key, codes[rows] == code, own, truth.case


def _judge(
    key: Key, truth: Bools, scores: Mapping[str, Array], name_case: _Namer, rule: _Rule
) -> tuple[list[Scorer], Entry]:
    positives, scorers, kept = np.flatnonzero(truth), [], []
    for method, values in scores.items():
        rising = values if rule.comparison == ">=" else mirror(values)
        sweep = Sweep.of(truth, rising)
        curve = Curve(sweep, rule.comparison)
        if rule.threshold is None:
            point = curve.at_recall(rule.min_recall or 1)
            kept.append(rising)
        else:
            kept.append(flagged := rule.flags(values))
            tp = int(np.count_nonzero(flagged[positives]))
            fp = int(np.count_nonzero(flagged)) - tp
            point = OperatingPoint(
                rule.threshold, rule.comparison, tp, fp, len(positives) - tp, sweep.negatives - fp
            )
        auroc, precision, partial = (
            (sweep.auroc(), sweep.average_precision(), sweep.auroc(rule.max_fpr))
            if sweep.negatives
            else (None,) * 3
        )
        hardest = _hardest(
            curve, rising[positives], lambda place: name_case(int(positives[place])), rule.hardest
        )
        scorers.append(Scorer(method, key, auroc, precision, partial, point, tuple(hardest), curve))
    points = [each.operating_point for each in scorers]
    counts = Counts(*np.array([(each.tp, each.fp, each.fn, each.tn) for each in points]).T)
    cases = (
        ScoreCases(truth, kept, rule.min_recall or 1) if rule.threshold is None else LabelCases(truth, kept)
    )
    return scorers, (key, board_of(list(scores), counts, cases))


def _hardest(curve: Curve, scores: Array, name_case: _Namer, count: int) -> Iterator[HardCase]:
    """`scores` are those of the positives, as they were swept."""
    sweep = curve.sweep
    lowest = sweep.thresholds[::-1][: max(count, 1)]
    places = np.flatnonzero(scores <= lowest[-1])
    for place in places[scores[places].argsort(kind="stable")[:count]]:
        step = len(sweep.tp) - 1 - int(lowest.searchsorted(scores[place]))
        without = curve.at_step(step - 1) if step else None
        left = without.fp if without else 0
        yield HardCase(
            name_case(place),
            curve.at_step(step).threshold,
            misses=without.fn if without else len(scores),
            false_alarms_saved=int(sweep.fp[-1]) - left,
            false_alarms_left=left,
            threshold=without.threshold if without else None,
        )
