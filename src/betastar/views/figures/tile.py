"""The Tile: who wins under each score of a two-parameter family."""

import numpy as np

from betastar.analysis.tile import tile_winners
from betastar.core.arrays import Bools, Floats, Ints
from betastar.core.engine.fbeta import weight_on_recall
from betastar.views.figures.along import landmarks
from betastar.views.figures.axes import linear
from betastar.views.figures.figure import Area, Dots, Figure, Label, Panel, Track
from betastar.views.figures.labels import Placer, in_margin
from betastar.views.figures.methods import DrawnMethods, ranks_note

SIDE, STEPS, NAMED, MOST = 230, 401, 12, 60
_LANDMARKS = {"NPV": (16, 9), "specificity": (29, SIDE - 9), "accuracy": (SIDE / 2, SIDE / 2 - 10)}


def tile(drawn: DrawnMethods) -> Figure | None:
    """None if so many methods win along the edge alone that no region could be seen."""
    verdict = drawn.verdict
    if len({winner.high for winner in verdict.winners}) > MOST:
        return None
    # On the border many methods tie, so the row inside it stands in.
    winners = np.pad(tile_winners(drawn.board, STEPS)[1:-1, 1:-1], 1, mode="edge")
    areas = np.bincount(winners.ravel())
    rows = np.argsort(-areas, kind="stable")[: np.count_nonzero(areas)]
    x, y = linear((0, 1), "a: weight of TP against TN"), linear((0, 1), "b: weight of FN against FP")
    panel = Panel(x, y, size=(SIDE, SIDE), keeps_shape=True)
    panel.marks += [
        Area(a, b, drawn.palette.get(drawn.board.names[row], "grey"), 0.55, drawn.board.names[row])
        for row in rows[: 2 * MOST]
        for a, b in _outlines(winners == row)
    ]
    _add_scores(panel, {"precision": 0.0, "recall": np.inf} | landmarks(verdict))
    named = rows[:NAMED]
    _add_numerals(panel, winners, named, verdict.ranking.ranks)
    note = ranks_note(verdict)
    if len(rows) > NAMED:
        note += f" Named: the {NAMED} of {len(rows):,} winners with the most area."
    return Figure(
        "The Tile",
        "Each point is a score, ((1−a)·TN + a·TP) / ((1−a)·TN + (1−b)·FP + b·FN + a·TP), and shows the "
        "method that it puts first. The right edge is Fβ, with b = β²/(1 + β²). NPV is the share of the "
        "cases left unflagged that are negative.",
        [panel],
        drawn.key(named[np.lexsort((named, verdict.ranking.ranks[named]))]),
        note,
        is_trivial=len(rows) == 1,
    )


def _add_scores(panel: Panel, betas: dict[str, float]) -> None:
    """Accuracy in the middle, and these F_β on the right edge."""
    weights = weight_on_recall(list(betas.values()))
    panel.marks.append(Dots([0.5, *[1] * len(betas)], [0.5, *weights], radius=2.6))
    labels = [Label(1, b, name) for name, b in zip(betas, weights, strict=True)]
    panel.marks += in_margin(panel, labels, gap=9)
    steps = np.linspace(0, 1, 101)
    starts = np.append(0, steps[1:] - 0.005)
    panel.tracks.append(Track("beta", np.sqrt(starts / (1 - starts)), np.ones(len(steps)), steps))


def _add_numerals(panel: Panel, winners: Ints, named: Ints, ranks: Ints) -> None:
    """A rank goes deep in its region, or beside it with a thread if there is no room."""
    placer = Placer(panel, np.array([[SIDE / 2, SIDE / 2]]))
    for name, spot in _LANDMARKS.items():
        placer.best(Label(0, 0, name, style="italic"), np.array([spot]))
    for row in named[::-1]:
        spots = _depths(winners == row)
        (x,), (y,) = panel.values(spots[0])
        numeral = Label(x, y, str(ranks[row]), style="bold")
        if not placer.if_clear(numeral, spots):
            panel.marks.append(Dots([x], [y], radius=1.2))
            placer.beside(numeral)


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
    points = np.argwhere(coarse)[np.argsort(-depth[coarse], kind="stable")] * 8 + 4
    if not len(points):
        points = np.argwhere(won)
    spots: Floats = (points * [1, -1] / (STEPS - 1) + [0, 1]) * SIDE
    return spots
