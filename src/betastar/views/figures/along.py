"""A board's figures against β: scores, ranks and correlations. And the same scores for the ROC family."""

import numpy as np

from betastar.analysis import path
from betastar.analysis.scores import all_counts
from betastar.core.arrays import Floats, Ints
from betastar.model.results.verdict import RocBalance, Verdict
from betastar.views.figures.axes import (
    beta_axis,
    beta_scale,
    fitted,
    linear,
    logarithmic,
    rank_axis,
    unlabelled,
)
from betastar.views.figures.figure import Axis, BetaScale, Dots, Figure, KeyEntry, Line, Panel
from betastar.views.figures.labels import uprights
from betastar.views.figures.methods import DrawnMethods, framed
from betastar.views.figures.theme import WIDTH
from betastar.words import f_name, rough

STEPS_ON_LONG_BOARDS = 560
SMOOTH_UP_TO = 700
"""With more distinct performances than this, correlations are drawn from fewer β."""


def scores(drawn: DrawnMethods) -> Figure:
    scale, places = beta_scale(drawn.verdict), np.linspace(0, 1, 49)
    values = drawn.board.family.scores_at(scale.beta(places), drawn.rows)
    frame = framed(drawn, values)
    title = "Fβ" if drawn.board.parts is None else "Mean Fβ"
    y = linear(frame.spans[0], title)
    if values.max(axis=0).min() < values.max() / 10:
        # One rate is so far below the other that its end would be a single line.
        y = logarithmic(values[frame.inside], f"{title} (logarithmic)", margin=1.1)
    panel = _against_beta(drawn.verdict, y)
    panel.cropped = bool(frame.note)
    panel.marks += drawn.lines([places] * len(values), values)
    betas, heights = path.swap_points(drawn.board, drawn.shown)
    in_view = np.abs(y.places(heights) - 0.5) <= 0.5
    radius = np.sqrt(np.clip(250 / (in_view.sum() + 1), 0.4, 3.6))
    panel.marks.append(Dots(scale.place(betas[in_view]), heights[in_view], "ink", radius))
    is_seen = (np.abs(y.places(values) - 0.5) <= 0.5).any(axis=1)
    panel.marks += drawn.at_line_ends(panel, np.where(is_seen, values[:, -1], np.nan))
    caption = (
        "Each line is a method’s score as β goes from 0, where only precision counts, to ∞, where only "
        "recall does."
    )
    if len(betas):
        caption += " A dot marks each swap of two methods, and β* is at the middle swap."
    return Figure(
        "Scores from precision to recall",
        caption,
        [panel],
        drawn.key(drawn.named),
        f"{drawn.note()} {frame.note}".strip(),
    )


def ranks(drawn: DrawnMethods) -> Figure:
    scale = beta_scale(drawn.verdict)
    steps = _rank_steps(drawn, scale)
    xs = [np.append(places, 1) for places, _ in steps]
    ys = [np.append(heights, heights[-1]) for _, heights in steps]
    panel = _against_beta(drawn.verdict, rank_axis(max(int(heights.max()) for heights in ys)))
    panel.marks += drawn.lines(xs, ys, steps=True)
    panel.marks += drawn.at_line_ends(panel, np.array([heights[-1] for heights in ys]))
    return Figure(
        "Ranks from precision to recall",
        "Each line is a method’s rank, which steps wherever it swaps places with another. Only precision "
        "counts at the left end, and only recall at the right.",
        [panel],
        drawn.key(drawn.named),
        drawn.note(),
    )


def _rank_steps(drawn: DrawnMethods, scale: BetaScale) -> list[tuple[Floats, Ints]]:
    """Where each row's rank changes, and to what. On a long board, to the nearest half pixel."""
    if len(drawn.board) <= STEPS_ON_LONG_BOARDS:
        return [(scale.place(betas), taken) for betas, taken in path.rank_steps(drawn.board, drawn.rows)]
    starts = np.arange(STEPS_ON_LONG_BOARDS) / STEPS_ON_LONG_BOARDS
    sampled = path.ranks_along(drawn.board, drawn.rows, scale.beta(starts + starts[1] / 2))
    return [
        (starts[changes], taken[changes])
        for taken, changes in zip(sampled, np.diff(sampled, prepend=0) != 0, strict=True)
    ]


def correlations(verdict: Verdict) -> Figure:
    scale, is_small = beta_scale(verdict), verdict.optimum.distinct <= SMOOTH_UP_TO
    places = np.union1d(np.linspace(0, 1, 281 if is_small else 25), scale.place(verdict.optimum.beta or 1))
    *taus, variance = path.correlations_along(verdict.board, scale.beta(places))
    key = [KeyEntry("τ(Pr;Fβ), with precision", "ink"), KeyEntry("τ(Fβ;Re), with recall", "muted", (2, 2))]
    upper = _against_beta(verdict, linear(_around(np.array(taus)), "Kendall’s τ", 4), height=125)
    upper.x = unlabelled(upper.x)
    upper.marks += [
        Line(places, tau, entry.colour, dash=entry.dash) for tau, entry in zip(taus, key, strict=True)
    ]
    lower = _against_beta(verdict, linear(_around(variance), "Fréchet variance", 4), height=80, named=False)
    lower.marks.append(Line(places, variance))
    return Figure(
        "Agreement with precision and with recall",
        "Kendall’s τ is 1 where two rankings agree on every pair of methods, and −1 where they agree on "
        "none. The two curves cross at β*. There the Fréchet variance, the sum of the squared distances to "
        "the two rankings, is least.",
        [upper, lower],
        key,
    )


def roc_family(drawn: DrawnMethods, roc: RocBalance) -> Figure:
    _, fp, _, tn = (counts[drawn.rows] for counts in all_counts(drawn.board, "the ROC family"))
    values = np.column_stack([tn / (tn + fp), drawn.board.recall[drawn.rows]])
    ticks = {tenths / 10: f"{tenths / 10:g}" for tenths in range(0, 11, 2)}
    ticks |= {0: "0\nspecificity", 1: "1\nsensitivity"}
    panel = Panel(Axis((0, 1), "Weight w of sensitivity", ticks), linear(fitted(values), "Weighted accuracy"))
    weight = roc.sensitivity_weight
    fair = {} if weight is None else {f"w* = {rough(weight)}": weight}
    panel.marks += uprights(panel, fair | {"balanced accuracy": 0.5})
    panel.marks += drawn.lines(np.broadcast_to([0, 1], values.shape), values)
    panel.marks += drawn.at_line_ends(panel, values[:, -1])
    return Figure(
        "The ROC family",
        "Each line is a method’s (1 − w)·specificity + w·sensitivity, and w* ranks midway between the two.",
        [panel],
        drawn.key(drawn.named),
        drawn.note(),
    )


def landmarks(verdict: Verdict) -> dict[str, float]:
    """The β to mark, by their labels, with the optimum first."""
    optimum = verdict.optimum.beta
    marked = {f"β* = {rough(optimum)}": optimum} if optimum else {}
    marked["F1"] = 1.0
    if verdict.beta_was_fixed:
        marked[f_name(verdict.beta)] = verdict.beta
    return marked


def _against_beta(verdict: Verdict, y: Axis, *, height: float | None = None, named: bool = True) -> Panel:
    scale = beta_scale(verdict)
    panel = Panel(beta_axis(scale), y, along_beta=scale)
    panel.size = WIDTH, height or panel.size[1]
    places = {name: float(scale.place(beta)) for name, beta in landmarks(verdict).items()}
    panel.marks += uprights(panel, places, named=named)
    return panel


def _around(values: Floats) -> tuple[float, float]:
    margin = 0.05 * float(np.ptp(values)) or 0.05
    return float(values.min()) - margin, float(values.max()) + margin
