"""Isolines of F_β, in ROC space or in the precision–recall plane."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

import altair as alt
import numpy as np

from betastar.analysis.planes import Plane, roc_points
from betastar.analysis.ranking import check_beta
from betastar.core.arrays import Floats
from betastar.errors import InputError
from betastar.views.figures.along import landmarks
from betastar.views.figures.axes import fitted, linear, pixels, round_steps
from betastar.views.figures.cast import Cast
from betastar.views.figures.labels import Placer, written
from betastar.views.figures.theme import COLOURS, GREY, MUTED, WIDTH, Chart, X, Y, finish, source, stack
from betastar.views.words import f_name, rough

_GAP = 20
_ALONG = np.array([0.5, 0.65, 0.35, 0.8, 0.2, 0.9, 0.1])


def isolines(beta: float | Sequence[float], prior: float | None = None) -> Chart:
    """The lines along which F_β is constant, with a panel for each β.

    They are in ROC space at `prior`, the share of positive cases, or else in the precision–recall plane.
    """
    if prior is not None and not 0 < prior < 1:
        raise InputError(f"The prior is {prior:g}. Give the share of positive cases: above 0 and below 1.")
    betas = {f_name(each): each for each in map(check_beta, np.atleast_1d(beta).tolist())}
    if not betas:
        raise InputError("There is no β to draw. Give at least one.")
    return panels(Plane(prior), betas)


def methods_in_plane(cast: Cast) -> Chart:
    board = cast.board
    across, prior = roc_points(board) or (board.precision, None)
    points = np.column_stack([across, board.recall])[cast.rows]
    betas = {"precision": 0.0, "recall": inf} | dict(list(landmarks(cast.verdict).items())[:2])
    return panels(Plane(prior, fitted(points[:, 0]), fitted(points[:, 1])), betas, cast, points)


def panels(
    plane: Plane, betas: Mapping[str, float], cast: Cast | None = None, points: Floats | None = None
) -> Chart:
    side = (WIDTH - _GAP) // 2 if len(betas) > 1 else WIDTH - 40
    charts: list[Any] = []
    for place, (name, beta) in enumerate(sorted(betas.items(), key=lambda each: each[1])):
        left, bottom = place % 2 == 0, place >= len(betas) - 2
        across = "False positive rate" if plane.prior else "Precision"
        up = "True positive rate" if plane.prior else "Recall"
        x = alt.X(
            "x:Q",
            scale=linear(plane.across),
            axis=alt.Axis(
                title=across if bottom else None, labels=bottom, tickCount=side // 40, format=".10~g"
            ),
        )
        y = alt.Y(
            "y:Q",
            scale=linear(plane.up),
            axis=alt.Axis(title=up if left else None, labels=left, tickCount=side // 40, format=".10~g"),
        )
        lines, *rest = _panel(plane, beta, side, cast, np.empty((0, 2)) if points is None else points)
        title = written([name.capitalize() if name.isalpha() else name], [side / 2, -9], fontWeight="bold")
        charts.append(
            stack(
                lines.encode(x=x, y=y),
                title,
                *rest,
                width=side,
                height=side,
                view=alt.ViewBackground(stroke=GREY),
            )
        )
    where = f"ROC space, at a prior of {rough(plane.prior)}" if plane.prior else "the precision–recall plane"
    caption = f"Isolines in {where}. Each grey line joins the points that have one score."
    note = f"The prior is {rough(plane.prior)}. " if plane.prior else ""
    grid = alt.ConcatChart(columns=2, spacing={"row": 10, "column": _GAP})
    grid.concat = charts
    return finish(grid, caption + " The dots are methods." * bool(cast), note + (cast.note() if cast else ""))


def _panel(plane: Plane, beta: float, side: int, cast: Cast | None, points: Floats) -> list[alt.Chart]:
    def on_page(points: Floats) -> Floats:
        return np.column_stack(
            [pixels(points[:, 0], plane.across, side), pixels(points[:, 1], plane.up[::-1], side)]
        )

    placer, methods = Placer((side, side), on_page(points), 3), []
    if cast:
        others, leaders = (each.encode(x=X, y=Y) for each in cast.sources(x=points[:, 0], y=points[:, 1]))
        methods = [
            others.mark_circle(color=MUTED, size=12, opacity=0.55),
            leaders.mark_circle(size=38, opacity=1, stroke="white", strokeWidth=0.6),
            *placer.beside(
                cast.numerals, on_page(points[::-1][: len(cast.leaders)]), colours=COLOURS, fontWeight="bold"
            ),
        ]
    grid = np.meshgrid(np.linspace(*plane.across, 9), np.linspace(*plane.up, 9))
    in_view = plane.scores(grid[0], grid[1], beta)
    levels = round_steps(in_view.min(), in_view.max() + 1e-12, side // 13)
    lines = {
        level: line
        for level in levels[(levels > 0) & (levels < 1)]
        if len(line := plane.isoline(beta, level)) > 1
    }
    spots = {
        f"{level:.10g}": placer.clear(f"{level:.10g}", _spots(on_page(line))) for level, line in lines.items()
    }
    labels = {text: spot for text, spot in spots.items() if spot is not None}
    curves = source(
        level=list(lines),
        x=[line[:, 0] for line in lines.values()],
        y=[line[:, 1] for line in lines.values()],
    )
    look: dict[str, Any] = {
        "texts": list(labels),
        "spots": list(labels.values()),
        "fontSize": 9,
        "fontStyle": "italic",
    }
    return [
        curves.transform_flatten(["x", "y"])
        .mark_line(color=GREY, strokeWidth=0.7, order=False)
        .encode(detail=alt.Detail("level:N")),
        written(**look, stroke="white", strokeWidth=4, strokeJoin="round"),
        written(**look, color=MUTED),
        *methods,
    ]


def _spots(line: Floats) -> Floats:
    """Places for a label on a line, the middle first."""
    lengths = np.append(0, np.hypot(*np.diff(line, axis=0).T).cumsum())
    return np.column_stack([np.interp(_ALONG * lengths[-1], lengths, part) for part in line.T])
