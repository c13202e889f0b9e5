"""The figures of a study: how β* varies between its groups."""

from collections.abc import Sequence
from math import inf
from typing import Any

import altair as alt
import numpy as np

from betastar.model.groups import label
from betastar.model.study import NEAR_F1, Study
from betastar.views.figures.axes import labelled, linear, logarithmic
from betastar.views.figures.registry import charts
from betastar.views.figures.theme import (
    COLOURS,
    FAINT,
    GREY,
    HEIGHT,
    INK,
    WIDTH,
    Chart,
    X,
    finish,
    fold,
    source,
    stack,
    text_width,
)
from betastar.words import counted, percent, rough

NAMED, NAME_WIDTH = 25, 130


@charts.register
def _(study: Study) -> dict[str, Chart]:
    summary = study.summary
    if summary.pooled_beta is None or summary.mean_optimality_f1 is None:
        return {}
    groups = [(label(key), verdict) for key, verdict in study.groups if verdict.optimum.beta]
    groups.sort(key=lambda group: group[1].optimum.beta or 0)
    names = [name for name, _ in groups]
    betas = np.array([verdict.optimum.beta for _, verdict in groups])
    f1 = np.array([audit.optimality for _, verdict in groups if (audit := verdict.audit("F1"))])
    heuristics = np.array(
        [(audit := verdict.audit("heuristic")) and audit.beta for _, verdict in groups], dtype=float
    )
    left_out = len(study.groups) - len(groups)
    note = f" Not drawn: {counted(left_out, 'group')} with no contested pair." * bool(left_out)

    low, high = NEAR_F1
    band = source(x=[low], x2=[high]).mark_rect(color=FAINT).encode(x=X, x2=alt.X2("x2:Q"))
    beta_axis = alt.X("x:Q", **logarithmic([*betas, *NEAR_F1], "Optimal β"))
    f1_axis = alt.X(
        "x:Q",
        scale=linear((0.48, 1.02)),
        axis=alt.Axis(title="Optimality of F1", format=".0%", tickCount=3 if len(names) <= NAMED else 5),
    )
    found = {
        "beta-by-group": finish(
            _by_group(names, betas, beta_axis, summary.pooled_beta, band),
            "The optimal β of each group. The grey band is where it lies near F1.",
            f"Band: {low:g} to {high:g}. Line: the pooled β, {rough(summary.pooled_beta)}.{note}",
        ),
        "f1-by-group": finish(
            _by_group(names, f1, f1_axis, summary.mean_optimality_f1),
            "F1’s optimality in each group. At 100% it ranks midway; at 50%, by one rate alone.",
            f"Line: the mean, {percent(summary.mean_optimality_f1)}.{note}",
        ),
    }
    known = (heuristics > 0) & (heuristics < inf)
    if known.any():
        found["heuristic"] = _heuristic(
            np.array(names, dtype=object)[known], betas[known], heuristics[known], study
        )
    return found


def _by_group(names: Sequence[str], values: Any, x: alt.X, centre: float, *behind: alt.Chart) -> Any:
    """A row for each group, which is named if there are few."""
    if len(names) <= NAMED:
        folded = [fold(name, NAME_WIDTH) for name in names]
        width = WIDTH + 30 - max(text_width(line) for lines in folded for line in lines)
        height = max(len(names) * (4 + 12 * max(map(len, folded))), 40)
        # A label of several lines hangs from its first, unless it is raised.
        raised = alt.ExprRef(f"-6 * ({list(map(len, folded))}[datum.value - 1] - 1)")
        axis = labelled(
            dict(enumerate(folded, 1)),
            title=None,
            labelLimit=0,
            labelOffset=raised,
            labelLineHeight=12,
            grid=True,
            gridColor=FAINT,
            ticks=False,
            labelPadding=5,
        )
    else:
        width, height, axis = WIDTH, HEIGHT, alt.Axis(title="Groups, in order of optimal β", format=",d")
    y = alt.Y("y:Q", scale=linear((len(names) + 0.7, 0.3)), axis=axis)
    dots = _dots(names, x=values, y=range(1, len(names) + 1)).encode(x=x, y=y)
    line = source(x=[centre]).mark_rule(color=INK, strokeWidth=0.8).encode(x=X)
    return stack(*behind, line, dots, width=min(round(width), WIDTH), height=height)


def _heuristic(names: Any, betas: Any, heuristics: Any, study: Study) -> Chart:
    both = np.concatenate([betas, heuristics])
    ends = np.array([both.min() / 1.25, both.max() * 1.25])
    x = alt.X("x:Q", **logarithmic(both, "Heuristic β: √(mean FP / mean FN)"))
    y = alt.Y("y:Q", **logarithmic(both, "Optimal β"))
    diagonal = source(x=ends, y=ends).mark_line(color=GREY, strokeWidth=1).encode(x=x, y=y)
    correlation = study.summary.heuristic_correlation
    return finish(
        stack(diagonal, _dots(names, x=heuristics, y=betas).encode(x=x, y=y), width=WIDTH, height=WIDTH - 30),
        "The heuristic against the optimum. Each dot is a group, and on the diagonal the heuristic is exact.",
        f"{counted(len(names), 'group')}."
        + ("" if correlation is None else f" Between logarithms, r = {correlation:.2f}."),
    )


def _dots(names: Sequence[str], **columns: Any) -> Any:
    size = np.clip(1200 / len(names), 6, 40)
    return (
        source(group=names, **columns)
        .mark_circle(color=COLOURS[0], size=size, opacity=0.85)
        .encode(tooltip=alt.Tooltip("group:N"))
    )
