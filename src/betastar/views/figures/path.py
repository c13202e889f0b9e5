"""The path of rankings from precision to recall, laid in a plane."""

import numpy as np

from betastar.analysis import path
from betastar.analysis.featured import sample
from betastar.analysis.ranking import ranking_at
from betastar.analysis.scores import built_in_score
from betastar.core.arrays import Floats, Ints
from betastar.model.leaderboard import Leaderboard
from betastar.model.results.verdict import Verdict
from betastar.views.figures.axes import linear
from betastar.views.figures.figure import Dots, Figure, Label, Line, Panel, Track
from betastar.views.figures.labels import Placer
from betastar.views.figures.methods import sample_note
from betastar.views.figures.theme import WIDTH
from betastar.words import f_name

METHODS, RANKINGS = 300, 150
RING = 8
"""Labels keep this far from the path, where the report rings the reader's β."""


def ranking_path(verdict: Verdict) -> Figure | None:
    """None if the methods that it would draw never swap."""
    rows = sample(verdict, METHODS)
    swaps, _ = path.swap_points(verdict.board, rows)
    if not len(swaps):
        return None
    starts, inside = path.plateaus(swaps, RANKINGS)
    board = verdict.board.take(rows)
    rankings = path.ranks_along(board, np.arange(len(rows)), inside).T
    marks = {"precision": rankings[0], "recall": rankings[-1], **_marks(verdict, board, rows)}
    points, marked, shares = path.principal_plane(rankings, list(marks.values()))
    everything = np.vstack([points, marked])
    panel = _panel(everything, shares)
    xs, ys = points.T
    panel.tracks.append(Track("beta", starts, xs, ys))
    panel.marks += [Line(xs, ys, "grey"), Dots(xs, ys, "muted", 1.8 if len(points) < 60 else 1.1)]
    along_line = np.linspace(points[:-1], points[1:], 1 + RANKINGS // len(points)).reshape(-1, 2)
    placer = Placer(panel, panel.pixels(*np.vstack([everything, along_line]).T), radius=RING)
    for name, (x, y) in zip(marks, marked, strict=True):
        panel.marks.append(Dots([x], [y], "ink", 4))
        placer.beside(Label(x, y, name, style="bold" if name.startswith("optimum") else "normal"))
    return Figure(
        "The path of rankings",
        "Each dot is a ranking that some β gives, and rankings that are alike lie close (by principal "
        "components of the methods’ ranks). The optimum is halfway along the path, counted in swaps.",
        [panel],
        note=sample_note(verdict.board, rows),
        is_trivial=len(points) < 3,
    )


def _panel(points: Floats, shares: Floats) -> Panel:
    """With one scale on both axes, so that distances can be compared."""
    unit = max(*np.ptp(points, axis=0)) / (WIDTH - 50)
    size = WIDTH, round(max(np.ptp(points[:, 1]) / unit + 60, 230))
    middle, reach = (points.min(axis=0) + points.max(axis=0)) / 2, np.array(size) * unit / 2
    across, up = zip((middle - reach).tolist(), (middle + reach).tolist(), strict=True)
    return Panel(
        linear(across, f"First principal component ({shares[0]:.0%} of variance)"),
        linear(up, f"Second component ({shares[1]:.0%})"),
        size=size,
        keeps_shape=True,
    )


def _marks(verdict: Verdict, board: Leaderboard, rows: Ints) -> dict[str, Ints]:
    assert verdict.optimum.plateau
    best = verdict.optimum.plateau.beta
    names = {1.0: "F1", verdict.beta: f_name(verdict.beta), best: f"optimum, {f_name(best)}"}
    marks = {name: ranking_at(board, beta).ranks for beta, name in names.items()}
    if verdict.audit("SIVF"):
        costs = -built_in_score(verdict.board, "sivf")[rows].round(14)
        marks["SIVF"] = np.sort(costs).searchsorted(costs) + 1
    return marks
