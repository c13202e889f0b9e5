"""The Tile: who wins under each score of a two-parameter family."""

import altair as alt
import numpy as np

from betastar.analysis.path import weight_on_recall
from betastar.analysis.tile import tile_winners
from betastar.core.arrays import Bools, Floats
from betastar.views.figures.along import landmarks
from betastar.views.figures.axes import SLIDER_COLOUR, at_slider, linear
from betastar.views.figures.cast import Cast, ranked_by
from betastar.views.figures.labels import Placer, in_margin, written
from betastar.views.figures.theme import COLOURS, GREY, INK, Chart, X, Y, colour_by, finish, source, stack
from betastar.views.writers.cells import printable

SIDE, STEPS, NAMED = 230, 401, 9


def tile(cast: Cast) -> Chart:
    # On the border many methods tie, so the row inside it stands in.
    winners = np.pad(tile_winners(cast.board, STEPS)[1:-1, 1:-1], 1, mode="edge")
    rows, areas = np.unique(winners, return_counts=True)
    ranks = cast.verdict.ranking.ranks
    named = rows[areas.argsort()[::-1][:NAMED]]
    named = named[np.lexsort((named, ranks[named]))]
    keys = dict(zip(named.tolist(), cast.keys(named), strict=True))
    colours = dict(zip(cast.leaders.tolist(), COLOURS, strict=False))

    outlines = [(row, outline) for row in rows.tolist() for outline in _outlines(winners == row)]
    regions = source(
        method=[printable(cast.board.names[row]) for row, _ in outlines],
        key=[keys.get(row) for row, _ in outlines],
        part=range(len(outlines)),
        x=[outline[0] for _, outline in outlines],
        y=[outline[1] for _, outline in outlines],
    ).transform_flatten(["x", "y"])
    colour = colour_by(
        "key",
        list(keys.values()),
        [colours.get(row, GREY) for row in keys],
        symbolType="square",
        symbolStrokeWidth=0,
    )
    areas_drawn = regions.mark_line(
        interpolate="linear-closed",
        order=False,
        filled=True,
        stroke="white",
        strokeWidth=0.8,
        fillOpacity=0.55,
    ).encode(
        x=alt.X(
            "x:Q",
            scale=linear((0, 1)),
            title="a: weight of TP against TN",
            axis=alt.Axis(format=".1~f"),
        ),
        y=alt.Y(
            "y:Q", scale=linear((0, 1)), title="b: weight of FN against FP", axis=alt.Axis(format=".1~f")
        ),
        color=colour,
        detail=alt.Detail("part:N"),
        tooltip=alt.Tooltip("method:N"),
    )

    marks = {"precision": 0.0, "recall": np.inf} | landmarks(cast.verdict)
    weights = weight_on_recall(list(marks.values()))
    corners = {"NPV": (16, 9), "specificity": (29, SIDE - 9), "accuracy": (SIDE / 2, SIDE / 2 - 10)}
    placer = Placer((SIDE, SIDE), np.array([[SIDE / 2, SIDE / 2]]))
    for name, spot in corners.items():
        placer.best(name, np.array([spot]))
    numerals = [placer.best(str(ranks[row]), _depths(winners == row)) for row in named]
    slider = at_slider(source(x=[1])).transform_calculate(y="1 - 1 / (1 + slider * slider)")
    chart = stack(
        areas_drawn,
        slider.mark_circle(color=SLIDER_COLOUR, size=200, opacity=0.6).encode(x=X, y=Y),
        source(x=[0.5, *[1] * len(marks)], y=[0.5, *weights])
        .mark_circle(color=INK, size=22, opacity=1)
        .encode(x=X, y=Y),
        *in_margin(list(marks), (1 - weights) * SIDE, (SIDE, SIDE)),
        written(list(corners), list(corners.values()), fontStyle="italic"),
        written([str(rank) for rank in ranks[named]], numerals, fontWeight="bold"),
        width=SIDE,
        height=SIDE,
    )
    return finish(
        chart,
        "The Tile. Each point is a score, ((1−a)·TN + a·TP) / ((1−a)·TN + (1−b)·FP + b·FN + a·TP), and shows "
        "the method that it puts first. The right edge is Fβ, with b = β²/(1 + β²).",
        ranked_by(cast.verdict)
        + f" Named: the {NAMED} of {len(rows)} winners with the most area." * (len(rows) > NAMED),
    )


def _outlines(won: Bools) -> list[Floats]:
    """Polygons around where a method wins, as (2, corners). At each a, it wins over one range of b."""
    columns = np.flatnonzero(won.any(axis=1))
    outlines = []
    for run in np.split(columns, (np.diff(columns) > 1).nonzero()[0] + 1):
        a = np.concatenate([[run[0] - 0.5], run, [run[-1] + 0.5]])
        low = np.pad(won[run].argmax(axis=1), 1, mode="edge") - 0.5
        high = STEPS - 0.5 - np.pad(won[run, ::-1].argmax(axis=1), 1, mode="edge")
        around = np.array([np.append(a, a[::-1]), np.append(low, high[::-1])])
        bends = np.append(np.diff(around[1], 2, prepend=-1), 1) != 0
        bends[len(a) - 1 : len(a) + 1] = True
        outlines.append((around[:, bends] / (STEPS - 1)).clip(0, 1))
    return outlines


def _depths(won: Bools) -> Floats:
    """Points of a region in pixels, the deepest inside it first."""
    coarse = won[4::8, 4::8]
    depth, core = np.zeros(coarse.shape), coarse
    while core.any():
        depth += core
        wide = np.pad(core, 1)
        core = core & wide[2:, 1:-1] & wide[:-2, 1:-1] & wide[1:-1, 2:] & wide[1:-1, :-2]
    points = (
        np.argwhere(coarse)[np.argsort(-depth[coarse], kind="stable")] * 8 + 4
        if coarse.any()
        else np.argwhere(won)
    )
    spots: Floats = (points * [1, -1] / (STEPS - 1) + [0, 1]).clip(0.03, 0.97) * SIDE
    return spots
