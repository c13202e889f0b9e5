"""From scores to areas, operating points, and the leaderboard at those points."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Unpack, cast

import numpy as np

from betastar.analysis.study import analyse
from betastar.analysis.verdict import RankOptions, split_options
from betastar.core.arrays import Array, Bools, Ints
from betastar.core.binomial import positives_needed
from betastar.core.sweep import Sweep
from betastar.core.threads import mapped
from betastar.counting.draws import LabelCases, ScoreCases
from betastar.counting.labels import NO_POSITIVES, Entry, assemble, board_of, class_key, confusion
from betastar.counting.rule import Rule
from betastar.errors import InputError
from betastar.model.counts import Cases, Counts
from betastar.model.groups import Key
from betastar.model.leaderboard import Leaderboard
from betastar.model.scores import (
    Curve,
    HardCase,
    OperatingPoint,
    Scorer,
    ScoreRanking,
)
from betastar.readers.cases import read_cases
from betastar.readers.cases.choice import not_scores
from betastar.readers.cases.columns import Column
from betastar.readers.cases.numbers import scores_of
from betastar.readers.cases.per_class import columns_by_class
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
    rule = Rule(min_recall, threshold, max_fpr, "<=" if lower_is_positive else ">=")
    if hardest < 0:
        raise InputError(f"--hardest is {hardest}. Give a whole number from 0 up.")
    ranking, reading = split_options(options, CaseOptions.__optional_keys__)
    for bound in wanted_bounds:
        positives_needed(bound)
    table = read_cases(y_true, y_score, not_scores, reading)
    scorers: list[Scorer] = []
    entries: list[Entry] = []
    for key, truth, scores, cases in _tasks(table):
        if not (scores and truth.any()):
            entries.append((key, NO_POSITIVES if scores else "No column holds scores for this class."))
            continue
        own = mapped(partial(_scorer, key, truth, cases, rule, hardest), list(scores.items()), len(truth))
        scorers += own
        entries.append((key, _board(own, truth, scores.values(), rule)))
    board = analyse(assemble(table, entries), **ranking)
    aim = (min_recall or 1.0) if threshold is None else None
    bounds = tuple(wanted_bounds) or (0.95, 0.99, 0.999)
    return ScoreRanking(
        tuple(scorers), board, aim, max_fpr, tuple(ranking.get("betas", ())), bounds, table.source
    )


def _tasks(table: CaseTable) -> Iterator[tuple[Key, Bools, dict[str, Array], Column]]:
    """Each group's truth and scores, and a column that names its cases."""
    classes, tasks = table.classes, []
    scores = mapped(scores_of, table.methods, len(table.truth))
    if classes.positive is None:
        codes = classes.codes(table.truth)
        for code, (name, places) in enumerate(columns_by_class(table).items()):
            tasks.append((name, code, {method: scores[place] for method, place in places.items()}))
    else:
        codes = classes.flags(table.truth)
        tasks.append(("", True, {each.name: own for each, own in zip(table.methods, scores, strict=True)}))
    for key, rows in table.groups():
        cases = table.truth if isinstance(rows, slice) else table.truth.take(cast(Ints, rows))
        for name, code, named in tasks:
            own = {method: values[rows] for method, values in named.items()}
            yield class_key(key, name) if name else key, codes[rows] == code, own, cases


def _scorer(
    key: Key, truth: Bools, cases: Column, rule: Rule, listed: int, item: tuple[str, Array]
) -> Scorer:
    method, scores = item
    rising = rule.rising(scores)
    sweep = Sweep.of(truth, rising)
    curve = Curve(sweep, rule.comparison)
    if rule.threshold is None:
        point = curve.at_recall(rule.min_recall or 1)
    else:
        counts = confusion(truth, [rule.flags(scores)]).columns().values()
        point = OperatingPoint(rule.threshold, rule.comparison, *(int(each[0]) for each in counts))
    hardest = tuple(_hardest(curve, truth, rising, cases, listed))
    if not sweep.negatives:
        return Scorer(method, key, None, None, None, point, hardest, curve)
    areas = sweep.auroc(), sweep.average_precision(), sweep.auroc(rule.max_fpr)
    return Scorer(method, key, *areas, point, hardest, curve)


def _board(scorers: Sequence[Scorer], truth: Bools, scores: Iterable[Array], rule: Rule) -> Leaderboard | str:
    points = [each.operating_point for each in scorers]
    counts = Counts(*np.array([(each.tp, each.fp, each.fn, each.tn) for each in points]).T)
    cases: Cases
    if rule.threshold is None:
        cases = ScoreCases(truth, list(map(rule.rising, scores)), rule.min_recall or 1)
    else:
        cases = LabelCases(truth, list(map(rule.flags, scores)))
    return board_of([each.method for each in scorers], counts, cases)


def _hardest(curve: Curve, truth: Bools, rising: Array, cases: Column, count: int) -> Iterator[HardCase]:
    sweep = curve.sweep
    lowest = sweep.thresholds[::-1][: max(count, 1)]
    rows = np.flatnonzero(truth & (rising <= lowest[-1]))
    for row in rows[rising[rows].argsort(kind="stable")[:count]].tolist():
        step = len(sweep.tp) - 1 - int(lowest.searchsorted(rising[row]))
        without = curve.at_step(step - 1) if step else None
        left = without.fp if without else 0
        yield HardCase(
            cases.case(row),
            curve.at_step(step).threshold,
            misses=without.fn if without else int(sweep.positives),
            false_alarms_saved=int(sweep.fp[-1]) - left,
            false_alarms_left=left,
            threshold=without.threshold if without else None,
        )
