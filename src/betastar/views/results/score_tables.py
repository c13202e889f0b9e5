"""The paper's table: a row for each method, and a column of scores for each group or class."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from betastar.analysis.classes import class_scores
from betastar.core.arrays import Array, Bools, Floats
from betastar.core.grouping import positions
from betastar.model.counts.table import Key
from betastar.model.groups import label
from betastar.model.results.study import Study
from betastar.model.results.verdict import Verdict
from betastar.views.document import Column, LazyColumns, TableBlock, joined
from betastar.views.results import sentences, significance
from betastar.views.writers.cells import NOISE, decimals_apart
from betastar.words import f_name

MOST_SHOWN = 12
"""A table of more groups or classes is written only on request."""
MOST_COLUMNS, MOST_CELLS = 2_000, 2_000_000

Entrant = tuple[str, int]
"""A method's name, and how many of that name come before it in its group."""


class Scores(NamedTuple):
    """One group or class, with a value for each row of the table. NaN is a method that did not enter."""

    name: str
    scores: Floats
    sd: Floats | None = None
    could_be_first: Bools | None = None
    beta: float | None = None
    """Its own, where the columns do not share one."""
    title: str = ""
    """What readers see, if not the name."""


def scores_by_group(study: Study) -> TableBlock | None:
    """In order of mean rank. There is none for one method, nor past a size that nobody could read."""
    verdicts = study.verdicts
    by_rank = [(method.method, 0) for method in study.mean_ranks]
    entered = (entrant for verdict in verdicts for entrant in _entrants(verdict.board.names))
    rows = positions(dict.fromkeys([*by_rank, *entered]))
    if len(rows) < 2 or not _fits(len(verdicts), len(rows)):
        return None
    beta = sentences.shared_beta(verdicts)
    tested = next(filter(significance.is_tested, verdicts), None)
    groups = [
        _group_scores(key, verdict, rows, with_daggers=tested is not None, with_beta=beta is None)
        for key, verdict in study.groups
    ]
    mean_rank = _mean_rank(study, len(rows), "Mean\nrank" if beta is None else "Mean rank")
    test = study.rank_test or next((verdict.leads for verdict in verdicts if verdict.leads), None)
    columns = _columns([name for name, _ in rows], groups) + mean_rank

    shown = sentences.score_name(verdicts[0].board, beta) + sentences.spread_in(verdicts)
    betas = ", each column at its own β" if beta is None else f" (β = {sentences.exact(beta)})"
    caption = f"{sentences.capitalised(shown)}{betas}. The best is in bold."
    if tested:
        caption += f" In each group, methods are compared by {significance.compared_by(tested)}."
    if mean_rank and mean_rank[0].daggers is not None:
        caption += " Mean ranks are compared by a paired permutation test."
    if mean_rank and study.complete_groups < len(groups):
        caption += f" Mean ranks are over the {study.complete_groups:,} groups that all methods entered."
    return TableBlock(
        "scores",
        f"Scores by group: {shown}",
        _explained(columns, test.confidence if test else None),
        caption=joined(caption, sentences.averaged_columns(verdicts)),
        on_request=len(groups) > MOST_SHOWN,
        for_paper=len(groups) <= MOST_SHOWN,
    )


def _group_scores(
    key: Key, verdict: Verdict, rows: Mapping[Entrant, int], *, with_daggers: bool, with_beta: bool
) -> Scores:
    entered = [rows[entrant] for entrant in _entrants(verdict.board.names)]

    def in_rows(values: Array, absent: float | bool) -> Array:
        column = np.full(len(rows), absent)
        column[entered] = values
        return column

    leads = verdict.leads if with_daggers and len(entered) > 1 else None
    return Scores(
        label(key),
        in_rows(verdict.ranking.scores, np.nan),
        in_rows(verdict.runs.sd, np.nan) if verdict.runs else None,
        in_rows(leads.could_be_first, False) if leads else None,
        verdict.beta if with_beta else None,
        sentences.group_title(key),
    )


def scores_by_class(verdict: Verdict) -> TableBlock | None:
    """Best first, with the average itself in the last column."""
    board, order, runs, leads = verdict.board, verdict.ranking.order, verdict.runs, verdict.leads
    by_class = class_scores(board, verdict.beta)
    if by_class is None or len(by_class.classes) < 2 or not _fits(*by_class.scores.shape):
        return None
    classes = [
        Scores(name, by_class.scores[at, order], None if by_class.sd is None else by_class.sd[at, order])
        for at, name in enumerate(by_class.classes)
    ]
    group = leads.could_be_first[order] if leads and significance.is_tested(verdict) else None
    classes.append(Scores("All", verdict.ranking.scores[order], runs.sd[order] if runs else None, group))
    score = f_name(verdict.beta)
    if board.average == "macro-samples":
        score = f"mean {score} per {sentences.case_noun(board)}"
    shown = f"{'mean ' if runs else ''}{score}{sentences.spread_in([verdict])}"
    average = sentences.score_name(board, verdict.beta)
    caption = f"{sentences.capitalised(shown)} in each class. All is {average}."
    methods = [board.names[row] for row in order]
    return TableBlock(
        "class",
        f"Scores by class: {shown}",
        LazyColumns(lambda: _explained(_columns(methods, classes), leads.confidence if leads else None)),
        caption=f"{caption} The best is in bold.",
        on_request=len(by_class.classes) > MOST_SHOWN,
    )


def _columns(methods: Sequence[str], parts: Sequence[Scores]) -> list[Column]:
    """CSV and data frames hold the spreads and the daggers in columns of their own."""
    columns, taken = [Column("method", "Method", methods)], {"method", "mean_rank", "could_be_first"}
    style = f".{max(map(_decimals, parts))}f"

    def key_for(name: str) -> str:
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    for part in parts:
        heading = part.title or part.name or "–"
        if part.beta is not None:
            heading += f"\nβ = {sentences.exact(part.beta)}"
        is_best = part.scores >= np.fmax.reduce(part.scores) - NOISE
        scores = Column(key_for(part.name), heading, part.scores, style, spread=part.sd)
        columns.append(replace(scores, bold=is_best & (len(methods) > 1), daggers=part.could_be_first))
        raw = {"sd": part.sd, "could_be_first": part.could_be_first}
        raw["beta"] = None if part.beta is None else np.full(len(methods), part.beta)
        columns += [
            Column(key_for(f"{part.name}_{name}"), "", values)
            for name, values in raw.items()
            if values is not None
        ]
    return columns


def _explained(columns: list[Column], confidence: float | None) -> list[Column]:
    """All columns with daggers share one meaning, so that it is said once."""
    if confidence is None:
        return columns
    meaning = significance.dagger(confidence, *map(_best_first, columns))
    return [column if column.daggers is None else replace(column, meaning=meaning) for column in columns]


def _best_first(column: Column) -> Bools:
    """Its daggers, from the best value to the worst."""
    if column.daggers is None:
        return np.zeros(0, bool)
    behind = np.asarray(column.values) * (1 if column.key == "mean_rank" else -1)
    return column.daggers[np.lexsort((~column.daggers, behind))]


def _decimals(part: Scores) -> int:
    """One more than usual if the best would look like the next. A spread says more than that would."""
    leaders = np.sort(part.scores[~np.isnan(part.scores)])[-2:]
    return 3 if part.sd is not None else min(decimals_apart(leaders), 4)


def _mean_rank(study: Study, rows: int, heading: str) -> list[Column]:
    if len(study.mean_ranks) != rows or study.complete_groups < 2:
        return []
    means = np.array([method.mean_rank for method in study.mean_ranks])
    flags = significance.mean_rank_group(study)
    group = None if flags is None else np.array(flags)
    return [Column("mean_rank", heading, means, ".2f", bold=means == means[0], daggers=group)]


def _entrants(names: Sequence[str]) -> list[Entrant]:
    """A name that repeats gets a row for each time."""
    met, entrants = Counter[str](), []
    for name in names:
        entrants.append((name, met[name]))
        met[name] += 1
    return entrants


def _fits(columns: int, rows: int) -> bool:
    return columns <= MOST_COLUMNS and columns * rows <= MOST_CELLS
