"""The path of rankings from precision to recall, laid in a plane."""

from fractions import Fraction
from math import inf

import altair as alt
import numpy as np

from betastar.analysis import path
from betastar.analysis.featured import sample
from betastar.analysis.ranking import ranking_at, ranks_at
from betastar.analysis.scores import built_in_score
from betastar.core.arrays import Ints
from betastar.model.leaderboard import Leaderboard
from betastar.model.verdict import Verdict
from betastar.views.figures.axes import SLIDER_COLOUR, at_slider, linear, pixels
from betastar.views.figures.cast import sampled
from betastar.views.figures.labels import Placer
from betastar.views.figures.theme import COLOURS, GREY, INK, MUTED, WIDTH, Chart, finish, source, stack
from betastar.words import f_name

METHODS, RANKINGS = 300, 150


def ranking_path(verdict: Verdict) -> Chart | None:
    """None if the methods that it would draw never swap."""
    rows = sample(verdict, METHODS)
    board = Leaderboard(verdict.board.precision[rows], verdict.board.recall[rows])
    swaps, _ = path.swap_points(verdict.board, rows)
    if not len(swaps):
        return None
    starts, inside = path.plateaus(swaps, RANKINGS)
    rankings = np.array([ranks_at(board, Fraction(beta) ** 2) for beta in inside])
    marks = {"precision": rankings[0], "recall": rankings[-1], **_marks(verdict, board, rows)}
    points, marked, shares = path.principal_plane(rankings, list(marks.values()))

    # One scale on both axes, so that distances can be compared.
    everything = np.vstack([points, marked])
    unit = max(*np.ptp(everything, axis=0)) / (WIDTH - 50)
    size = np.array([WIDTH, round(max(np.ptp(everything[:, 1]) / unit + 60, 150))])
    middle = (everything.min(axis=0) + everything.max(axis=0)) / 2
    across, up = np.transpose([middle - size * unit / 2, middle + size * unit / 2]).tolist()
    on_page = np.column_stack(
        [pixels(everything[:, 0], across, size[0]), pixels(everything[:, 1], up[::-1], size[1])]
    )

    x = alt.X("x:Q", scale=linear(across), title=f"First principal component ({shares[0]:.0%} of variance)")
    y = alt.Y("y:Q", scale=linear(up), title=f"Second component ({shares[1]:.0%})")
    steps = source(x=points[:, 0], y=points[:, 1], start=starts, end=np.append(starts[1:], inf)).encode(
        x=x, y=y
    )
    current = at_slider(steps).transform_filter("datum.start <= slider && (slider < datum.end || !datum.end)")
    colours = [COLOURS[1] if name.startswith("optimum") else INK for name in marks]
    dots = source(x=marked[:, 0], y=marked[:, 1], colour=colours).mark_circle(
        size=55, opacity=1, stroke="white"
    )
    chart = stack(
        current.mark_circle(color=SLIDER_COLOUR, size=260, opacity=0.4),
        steps.mark_line(color=GREY).encode(order=alt.Order("start:Q")),
        steps.mark_circle(color=MUTED, size=10 if len(points) < 60 else 4, opacity=1),
        dots.encode(x=x, y=y, color=alt.Color("colour:N", scale=None)),
        *Placer(tuple(size), on_page).beside(list(marks), on_page[len(points) :]),
        height=size[1],
    )
    return finish(
        chart,
        "The path of rankings. Each dot is a ranking that some β gives, placed by principal components of "
        "the methods’ ranks. The optimum is halfway along it, counted in swaps.",
        sampled(verdict.board, rows).strip(),
    )


def _marks(verdict: Verdict, board: Leaderboard, rows: Ints) -> dict[str, Ints]:
    assert verdict.optimum.plateau
    best = verdict.optimum.plateau.beta
    betas = {1.0: "F1", verdict.beta: f_name(verdict.beta), best: f"optimum, {f_name(best)}"}
    marks = {name: ranking_at(board, beta).ranks for beta, name in betas.items()}
    if verdict.audit("SIVF"):
        costs = -built_in_score(verdict.board, "sivf")[rows].round(14)
        marks["SIVF"] = np.sort(costs).searchsorted(costs) + 1
    return marks
