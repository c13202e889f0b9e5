"""Scores as a document and as JSON."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from betastar.core.binomial import positives_needed
from betastar.model.scores import OperatingPoint, Scorer, ScoreRanking
from betastar.model.study import Study
from betastar.views.document import APART, Column, Document, Table, Text, describe, record
from betastar.views.words import counted, f_name, some

HARDEST = "Hardest positives"


@describe.register
def _(found: ScoreRanking) -> Document:
    # Methods that all miss nothing are ranked by their false alarms, which the first table shows.
    is_news = (found.min_recall != 1 and len(found.scorers) > 1) or _was_asked_for(found)
    return [*findings(found), *_demoted(describe(found.board), shown=is_news)]


def findings(found: ScoreRanking) -> Document:
    """All but the ranking."""
    scorers = in_order(found)
    undefined = "Without negative cases there can be no false alarm, and the three areas are undefined."
    return [
        Text(answer(found), "answer"),
        *_main_tables(found, scorers),
        *([Text(undefined, "aside")] if any(each.auroc is None for each in scorers) else []),
        Text(proof(found)),
        *_hardest(found, scorers),
        _best_f(found, scorers),
    ]


@record.register
def _(found: ScoreRanking) -> dict[str, Any]:
    def point(each: OperatingPoint) -> dict[str, Any]:
        rates = ("precision", "recall", "false_alarm_rate", "recall_lower_bound")
        return vars(each) | {name: getattr(each, name) for name in rates}

    def scorer(each: Scorer) -> dict[str, Any]:
        fields = {key: value for key, value in vars(each).items() if key != "curve" and value != {}}
        return fields | {
            "operating_point": point(each.operating_point),
            "hardest": [vars(case) for case in each.hardest],
            "best_f": [{"beta": beta} | vars(each.curve.at_best_f(beta)) for beta in found.betas or (1.0,)],
        }

    return {
        "scorers": list(map(scorer, found.scorers)),
        "min_recall": found.min_recall,
        "max_fpr": found.max_fpr,
        "positives_needed": [
            {"recall": each, "positives": positives_needed(each)} for each in found.wanted_bounds
        ],
        "board": record(found.board),
    }


def answer(found: ScoreRanking) -> str:
    if isinstance(found.board, Study):
        return _answer_for_groups(found, found.board)
    best, *others = in_order(found)
    point = best.operating_point
    alarms = f"{counted(point.fp, 'false alarm')} among {counted(point.fp + point.tn, 'negative')}"
    finds = f"finds {point.tp:,} of {counted(point.tp + point.fn, 'positive')}"
    if found.min_recall is None:
        lead = f"ranks first by {f_name(found.board.beta)}: it " if others else ""
        return f"At scores {point.comparison} {point.threshold}, {best.method} {lead}{finds}, with {alarms}."
    equals = [each.method for each in others if each.operating_point.fp == point.fp]
    lead = f"is as cheap as {some(equals)}: it " if equals else "is the cheapest: it " if others else ""
    return (
        f"{_aim(found)}, {best.method} {lead}raises {alarms}. "
        f"It flags scores {point.comparison} {point.threshold}, and {finds}."
    )


def proof(found: ScoreRanking) -> str:
    """What the test set shows of recall, and what it would take to show more."""
    scorers = in_order(found)
    point = scorers[0].operating_point
    if isinstance(found.board, Study):
        shown = "Each bound on recall holds at 95% confidence."
    else:
        shown = (
            f"Finding {point.tp:,} of {point.tp + point.fn:,} shows a recall of at least "
            f"{_floored(point.recall_lower_bound):.1%}, at 95% confidence."
        )
    recalls = some([f"{100 * each:.10g}%" for each in found.wanted_bounds], most=10)
    needed = some([f"{positives_needed(each):,}" for each in found.wanted_bounds], most=10)
    return (
        f"{shown} That does not cover having picked the best of several methods on the same cases. "
        f"To show {recalls} takes {needed} positives with no miss."
    )


def _aim(found: ScoreRanking) -> str:
    return (
        "To miss nothing"
        if found.min_recall == 1
        else f"To reach a recall of {100 * (found.min_recall or 0):.10g}%"
    )


def _answer_for_groups(found: ScoreRanking, study: Study) -> str:
    totals: dict[str, Counter[str]] = {}
    for each in found.scorers:
        point = each.operating_point
        totals.setdefault(each.method, Counter()).update(fp=point.fp, fn=point.fn, groups=1)
    method, total = min(
        totals.items(),
        key=lambda each: (
            -each[1]["groups"],
            each[1]["fp"] if found.min_recall else each[1]["fn"],
            each[1]["fp"],
        ),
    )
    groups, point = counted(total["groups"], "group"), found.scorers[0].operating_point
    alarms = counted(total["fp"], "false alarm")
    if found.min_recall is None:
        return (
            f"At scores {point.comparison} {point.threshold}, over {groups}, {method} misses "
            f"{'the fewest: ' * (len(totals) > 1)}{counted(total['fn'], 'positive')}, with {alarms}."
        )
    return (
        f"{_aim(found)} in each of {groups}, with a threshold for each, {method} raises "
        f"{'the fewest: ' * (len(totals) > 1)}{alarms} in all."
    )


def in_order(found: ScoreRanking) -> list[Scorer]:
    """Group by group: the cheapest first, or at a given threshold the best ranked."""
    verdicts = [each for _, each in found.board.groups] if isinstance(found.board, Study) else [found.board]
    scorers, ordered = iter(found.scorers), []
    for verdict in verdicts:
        own = [next(scorers) for _ in range(len(verdict.board))]
        own = [own[row] for row in verdict.ranking.order]
        ordered += sorted(own, key=lambda each: each.operating_point.fp) if found.min_recall else own
    return ordered


def _was_asked_for(found: ScoreRanking) -> bool:
    verdict = found.board.groups[0][1] if isinstance(found.board, Study) else found.board
    return bool(verdict.bootstrap or verdict.roc or verdict.beta_was_fixed)


def _demoted(ranking: Document, shown: bool) -> Document:
    blocks: Document = []
    for each in ranking:
        if isinstance(each, Table):
            blocks.append(replace(each, main=False, on_request=each.on_request or not shown))
        elif each.role == "answer" and shown:
            blocks.append(Text(f"At these operating points: {each.words}"))
        elif shown or each.role == "note":
            blocks.append(each)
    return blocks


def _names(scorers: Sequence[Scorer]) -> list[Column]:
    groups = [Column(name, name, [each.group[name] for each in scorers]) for name in scorers[0].group]
    return [*groups, Column("method", "Method", [each.method for each in scorers])]


def _columns(rows: Sequence[object], **looks: tuple[str, str]) -> list[Column]:
    return [
        Column(key, heading, [getattr(row, key) for row in rows], style)
        for key, (heading, style) in looks.items()
    ]


def _points(points: Sequence[OperatingPoint]) -> list[Column]:
    return _columns(
        points,
        comparison=("", ""),
        threshold=(f"Flag {points[0].comparison}", ""),
        tp=("", ","),
        fn=("Misses", ","),
        fp=("False alarms", ","),
        tn=("", ","),
        false_alarm_rate=("Rate", ".1%"),
    )


def _main_tables(found: ScoreRanking, scorers: Sequence[Scorer]) -> Document:
    points = [each.operating_point for each in scorers]
    bounds = [each.recall_lower_bound for each in points]
    areas = _columns(
        scorers,
        auroc=("AUROC", APART),
        average_precision=("Average precision", APART),
        partial_auroc=("Partial AUROC", APART),
    )
    at_points = [
        *_names(scorers),
        *_points(points),
        Column("recall_lower_bound", "", bounds),
    ]
    shown_bound = Column("recall_at_least", "Recall at least", list(map(_floored, bounds)), ".1%")
    caption = f"Partial AUROC runs up to a false alarm rate of {found.max_fpr:g}, and is 0.5 by chance."
    return [
        Table("Operating points", [*at_points, shown_bound]),
        Table("Areas under the curves", [*_names(scorers), *areas], caption=caption),
        Table(
            "Thresholds and areas",
            [*at_points[:-1], Column("recall_lower_bound", "Recall bound", bounds, ".4f"), *areas],
            main=True,
            on_request=True,
        ),
    ]


def _hardest(found: ScoreRanking, scorers: Sequence[Scorer]) -> Document:
    """The leading method's are shown, and every method's are there on request."""

    def table(title: str, own: Sequence[Scorer], named: bool) -> Table:
        cases = [case for each in own for case in each.hardest]
        columns = _columns(
            cases,
            id=("Case", ""),
            score=("Score", ""),
            misses=("Misses", ","),
            false_alarms_saved=("Alarms saved", ","),
            false_alarms_left=("Left", ","),
            threshold=(f"Then flag {own[0].operating_point.comparison}", ""),
        )
        names = _names([each for each in own for _ in each.hardest]) if named else []
        caption = "Each row gives up its case and all that are as hard or harder."
        return Table(title, [*names, *columns], caption=caption, on_request=named)

    if not scorers[0].hardest:
        return []
    leading = (
        []
        if scorers[0].group
        else [table(f"What each further miss would save {scorers[0].method}", scorers[:1], False)]
    )
    return [*leading, table(HARDEST, scorers, True)]


def _best_f(found: ScoreRanking, scorers: Sequence[Scorer]) -> Table:
    rows = [(each, beta) for beta in found.betas or (1.0,) for each in scorers]
    columns = [
        *_names([each for each, _ in rows]),
        Column("beta", "β", [beta for _, beta in rows], "g"),
        *_points([each.curve.at_best_f(beta) for each, beta in rows]),
    ]
    return Table("Best thresholds for an F-score", columns, on_request=not found.betas)


def _floored(bound: float) -> float:
    """A lower bound is never rounded up."""
    return math.floor(1000 * bound) / 1000
