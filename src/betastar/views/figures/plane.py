"""Isolines of F_β, in ROC space or in the precision–recall plane."""

from collections.abc import Mapping, Sequence
from functools import partial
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
from betastar.words import f_name, rough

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
    across, up = ("False positive rate", "True positive rate") if plane.prior else ("Precision", "Recall")
    frame = {"width": side, "height": side, "view": alt.ViewBackground(stroke=GREY)}

    def axis(title: str, is_outer: bool) -> alt.Axis:
        return alt.Axis(
            title=title if is_outer else None, labels=is_outer, tickCount=side // 40, format=".9~g"
        )

    charts: list[Any] = []
    for place, (name, beta) in enumerate(sorted(betas.items(), key=lambda each: each[1])):
        x = alt.X("x:Q", scale=linear(plane.across), axis=axis(across, place >= len(betas) - 2))
        y = alt.Y("y:Q", scale=linear(plane.up), axis=axis(up, place % 2 == 0))
        lines, *rest = _panel(plane, beta, side, cast, np.empty((0, 2)) if points is None else points)
        title = written([name.capitalize() if name.isalpha() else name], [side / 2, -9], fontWeight="bold")
        charts.append(stack(lines.encode(x=x, y=y), title, *rest, **frame))
    where = f"ROC space, at a prior of {rough(plane.prior)}" if plane.prior else "the precision–recall plane"
    caption = f"Isolines in {where}. Each grey line joins the points that have one score."
    note = f"The prior is {rough(plane.prior)}. " if plane.prior else ""
    grid = alt.ConcatChart(columns=2, spacing={"row": 10, "column": _GAP})
    grid.concat = charts
    return finish(grid, caption + " The dots are methods." * bool(cast), note + (cast.note() if cast else ""))


def _panel(plane: Plane, beta: float, side: int, cast: Cast | None, points: Floats) -> list[alt.Chart]:
    spots = _on_page(points, plane, side)
    placer, methods = Placer((side, side), spots, radius=3), []
    if cast:
        others, leaders = (each.encode(x=X, y=Y) for each in cast.sources(x=points[:, 0], y=points[:, 1]))
        methods = [
            others.mark_circle(color=MUTED, size=12, opacity=0.55),
            leaders.mark_circle(size=38, opacity=1, stroke="white", strokeWidth=0.6),
            *placer.beside(cast.numerals, cast.of_leaders(spots), colours=COLOURS, fontWeight="bold"),
        ]
    return [*_levels(plane, beta, side, placer), *methods]


def _levels(plane: Plane, beta: float, side: int, placer: Placer) -> list[alt.Chart]:
    """Isolines at round scores, each labelled if there is room."""
    x, y = np.meshgrid(np.linspace(*plane.across, 9), np.linspace(*plane.up, 9))
    in_view = plane.scores(x, y, beta)
    lines, texts, spots = [], [], []
    for level in round_steps(in_view.min(), in_view.max() + 1e-12, side // 13):
        if 0 < level < 1 and len(line := plane.isoline(beta, level)) > 1:
            lines.append(line.T)
            spot = placer.clear(text := f"{level:.10g}", _spots(_on_page(line, plane, side)))
            if spot is not None:
                texts.append(text)
                spots.append(spot)
    curves = source(line=range(len(lines)), x=[x for x, _ in lines], y=[y for _, y in lines])
    curves = curves.transform_flatten(["x", "y"]).encode(detail=alt.Detail("line:N"))
    label = partial(written, texts, spots, fontSize=9, fontStyle="italic")
    halos = label(stroke="white", strokeWidth=4, strokeJoin="round")
    return [curves.mark_line(color=GREY, strokeWidth=0.7, order=False), halos, label(color=MUTED)]


def _on_page(points: Floats, plane: Plane, side: int) -> Floats:
    x, y = points.T
    return np.column_stack([pixels(x, plane.across, side), pixels(y, plane.up[::-1], side)])


def _spots(line: Floats) -> Floats:
    """Places for a label on a line, the middle first."""
    lengths = np.append(0, np.hypot(*np.diff(line, axis=0).T).cumsum())
    return np.column_stack([np.interp(_ALONG * lengths[-1], lengths, part) for part in line.T])
