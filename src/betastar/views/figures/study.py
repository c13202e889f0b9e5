"""The figures of a study: how β* varies between its groups."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf

import numpy as np

from betastar.core.arrays import Floats
from betastar.model.counts.table import Key
from betastar.model.groups import label
from betastar.model.results.study import NEAR_F1, Study
from betastar.views.figures.axes import linear, logarithmic, named_rows
from betastar.views.figures.figure import Area, Axis, Dots, Figure, Line, Mark, Panel
from betastar.views.figures.registry import Palette, contenders, own_figures
from betastar.views.figures.theme import WIDTH
from betastar.views.results.sentences import group_title
from betastar.words import counted, percent, rough

NAMED = 25
OPTIMALITY_OF_F1 = "At 100% F1 ranks midway between precision and recall; at 50%, by one of them alone."


@contenders.register
def contenders_in_study(study: Study) -> Iterable[str]:
    """The best by mean rank, those that win a group, and then the rest."""
    by_mean_rank = [mean.method for mean in study.mean_ranks]
    firsts = [verdict.first[0] for verdict in study.verdicts]
    most_wins = sorted(dict.fromkeys(firsts), key=firsts.count, reverse=True)
    leaders = (name for verdict in study.verdicts[:1] for name in contenders(verdict))
    return [*by_mean_rank[:3], *most_wins, *by_mean_rank, *leaders]


@own_figures.register
def figures_of_study(study: Study, palette: Palette) -> dict[str, Figure]:
    summary = study.summary
    if summary.pooled_beta is None or summary.mean_optimality_f1 is None:
        return {}
    groups = [(key, verdict) for key, verdict in study.groups if verdict.optimum.beta]
    groups.sort(key=lambda group: group[1].optimum.beta or 0)
    keys = [key for key, _ in groups]
    betas = np.array([verdict.optimum.beta for _, verdict in groups])
    f1 = np.array([audit.optimality for _, verdict in groups if (audit := verdict.audit("F1"))])
    guesses = (verdict.audit("heuristic") for _, verdict in groups)
    heuristics = np.array([audit.beta if audit else None for audit in guesses], dtype=float)
    left_out = len(study.groups) - len(groups)
    note = f" Not drawn: {counted(left_out, 'group')} with no contested pair." if left_out else ""

    low, high = NEAR_F1
    of_beta = _by_group(keys, betas, logarithmic([*betas, *NEAR_F1], "Optimal β"), summary.pooled_beta)
    of_beta.marks.insert(0, Area([low, low, high, high], [*of_beta.y.span, *of_beta.y.span[::-1]]))
    f1_axis = linear((0.48, 1.02), "Optimality of F1", percent=True)
    figures = {
        "beta-by-group": Figure(
            "The optimal β of each group",
            "In the grey band it lies near F1. The pooled β ranks midway over all the groups together.",
            [of_beta],
            note=f"Band: {low:g} to {high:g}. Line: the pooled β, {rough(summary.pooled_beta)}.{note}",
        ),
        "f1-by-group": Figure(
            "F1’s optimality in each group",
            OPTIMALITY_OF_F1,
            [_by_group(keys, f1, f1_axis, summary.mean_optimality_f1)],
            note=f"Line: the mean, {percent(summary.mean_optimality_f1)}.{note}",
        ),
    }
    if len(known := np.flatnonzero((heuristics > 0) & (heuristics < inf))):
        figures["heuristic"] = _heuristic([keys[at] for at in known], betas[known], heuristics[known], study)
    return {name: replace(figure, is_trivial=len(groups) == 1) for name, figure in figures.items()}


def _by_group(keys: Sequence[Key], values: Floats, x: Axis, centre: float) -> Panel:
    """A row for each group, which is named if there are few."""
    if len(keys) <= NAMED:
        panel = named_rows(replace(x, ticks=_thinned(x)), list(map(group_title, keys)))
    else:
        panel = Panel(x, linear((len(keys) + 0.7, 0.3), "Groups, in order of optimal β", whole=True))
    panel.marks.append(Line([centre, centre], panel.y.span, width=0.8))
    panel.marks += _dots(keys, values, np.arange(1.0, len(keys) + 1))
    return panel


def _thinned(axis: Axis) -> dict[float, str]:
    """Long names leave room for few ticks."""
    return dict(list(axis.ticks.items())[:: 1 + len(axis.ticks) // 6])


def _heuristic(keys: Sequence[Key], betas: Floats, heuristics: Floats, study: Study) -> Figure:
    both = np.concatenate([betas, heuristics])
    x, y = logarithmic(both, "Heuristic β: √(mean FP / mean FN)"), logarithmic(both, "Optimal β")
    marks = [Line(x.span, y.span, "grey", 1), *_dots(keys, heuristics, betas)]
    note = f"{counted(len(keys), 'group')}."
    if (correlation := study.summary.heuristic_correlation) is not None:
        note += f" Between logarithms, r = {correlation:.2f}."
    return Figure(
        "The heuristic against the optimum",
        "The heuristic guesses β from the methods’ mean counts of false alarms and misses. Each dot is a "
        "group, and on the diagonal the guess is exact.",
        [Panel(x, y, marks, (WIDTH, WIDTH - 30))],
        note=note,
    )


def _dots(keys: Sequence[Key], xs: Floats, ys: Floats) -> list[Mark]:
    radius = np.sqrt(np.clip(380 / len(keys), 2, 13))
    return [Dots([x], [y], "ink", radius, group=label(key)) for key, x, y in zip(keys, xs, ys, strict=True)]
