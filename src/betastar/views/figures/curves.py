"""The curves of scorers: false alarms against misses, ROC, precision against recall, and those of maps."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Array, Ints
from betastar.core.grouping import group_by
from betastar.core.thresholds.sweep import Sweep
from betastar.model.groups import label
from betastar.model.results.scorer import Scorer
from betastar.model.results.scorer_ranking import ScoreRanking
from betastar.views.figures.axes import linear
from betastar.views.figures.figure import Axis, Dots, Figure, Line, Panel, Track
from betastar.views.figures.registry import Palette, colour_key, contenders, own_figures, parts
from betastar.views.figures.theme import HEIGHT, WIDTH
from betastar.views.results.operating_points import best_over_groups, in_order
from betastar.views.results.sentences import group_title
from betastar.views.writers.cells import printable
from betastar.words import plural

METHODS, SELECTABLE, GROUPS = 30, 300, 12
STEPS, TRACKED_STEPS = 150, 600
"""The thresholds through which a line is drawn, and those at which the report can ring it."""
ScorersByGroup = Mapping[str, Sequence[Scorer]]
_LINES = "Each line is a method, as its threshold goes from strict to lax."


class SweptCounts(NamedTuple):
    """One scorer's, at one threshold or at several."""

    tp: Array
    fp: Array
    positives: int
    negatives: int


@dataclass(frozen=True)
class CurvePlane:
    title: str
    caption: str
    x: Axis
    y: Axis
    line: Callable[[Scorer], tuple[Array, Array]]
    point: Callable[[SweptCounts], tuple[Array, Array]] | None = None
    """Where a threshold lies, if the plane counts as the scorer's curve does."""


def _planes(result: ScoreRanking, scorers: Sequence[Scorer], small: bool) -> dict[str, CurvePlane]:
    ticks, first = 3 if small else 6, scorers[0]

    def share(title: str, up_to: float = 1) -> Axis:
        return linear((0, up_to), title, ticks)

    planes = {"misses": _misses_plane(result, scorers, ticks)}
    if first.curve.negatives and not first.drawn:
        planes["roc"] = CurvePlane(
            "ROC curves",
            f"{_LINES} The area under it is its AUROC.",
            share("False alarm rate"),
            share("Recall"),
            _roc,
            lambda at: (at.fp / at.negatives, at.tp / at.positives),
        )
    if not first.drawn:
        planes["precision-recall"] = CurvePlane(
            "Precision against recall",
            f"{_LINES} The higher it stays, the better.",
            share("Recall"),
            share("Precision"),
            _precision_recall,
            lambda at: (at.tp / at.positives, at.tp / np.maximum(at.tp + at.fp, 1)),
        )
    if result.max_fpr and "pro" in first.drawn:
        rates = np.linspace(0, 1, STEPS) ** 2 * result.max_fpr
        planes["pro-curve"] = CurvePlane(
            "Overlap against false alarms",
            "How much of a defect each method flags, on average, as its threshold goes from strict to lax. "
            "AUPRO is the mean height of a curve.",
            share("Share of good pixels flagged", result.max_fpr),
            share("Mean overlap of the defects"),
            lambda scorer: (rates, np.interp(rates, *scorer.drawn["pro"])),
        )
    if "pixel_precision_recall" in first.drawn:
        planes["pixel-precision-recall"] = CurvePlane(
            "Precision against recall, by pixel",
            f"{_LINES} The higher it stays, the better.",
            share("Recall"),
            share("Precision"),
            lambda scorer: scorer.drawn["pixel_precision_recall"],
        )
    return planes


def _misses_plane(result: ScoreRanking, scorers: Sequence[Scorer], ticks: int) -> CurvePlane:
    """It runs to twice the misses in use, or a tenth of the positives, and to at least ten."""
    positives = scorers[0].curve.positives
    most = min(max(10, positives // 10, *(2 * scorer.on_curve.fn for scorer in scorers)), positives)

    def line(scorer: Scorer) -> tuple[Array, Array]:
        sweep = scorer.curve.sweep
        steps = useful_steps(sweep, STEPS)
        return np.repeat([*(positives - sweep.tp[steps]), positives], 2)[1:-1], np.repeat(sweep.fp[steps], 2)

    highest = max(max(scorer.curve.sweep.fp[-1], scorer.on_curve.fp) for scorer in scorers)
    alarms = plural(result.terms.alarm).capitalize()
    return CurvePlane(
        f"{alarms} against misses",
        f"Each line is a method, and the lower the better. Where it drops steeply, a few "
        f"{plural(result.unit)} are costly to find.",
        linear((-0.03 * most, 1.03 * most), "Misses", ticks, whole=True),
        linear((-0.03 * max(highest, 1), 1.05 * max(highest, 1)), alarms, ticks, whole=True),
        line,
        lambda at: (at.positives - at.tp, at.fp),
    )


def _drawn_steps(sweep: Sweep) -> Ints:
    """Evenly spaced steps, and more of them at either end, where the curves turn."""
    last = len(sweep.tp) - 1
    ends = np.geomspace(1, last + 1, STEPS // 4).astype(int) - 1
    return np.unique(np.concatenate([np.linspace(0, last, STEPS).astype(int), ends, last - ends]))


def _roc(scorer: Scorer) -> tuple[Array, Array]:
    (fpr, recall), steps = scorer.curve.sweep.roc(), _drawn_steps(scorer.curve.sweep)
    corners = np.unique([0, len(fpr) - 1, *(2 * steps + 1), *(2 * steps + 2)])
    return fpr[corners], recall[corners]


def _precision_recall(scorer: Scorer) -> tuple[Array, Array]:
    """Steps, whose area is the average precision."""
    sweep, steps = scorer.curve.sweep, _drawn_steps(scorer.curve.sweep)
    tp, fp = sweep.tp[steps], sweep.fp[steps]
    return np.repeat([0, *tp], 2)[1:-1] / sweep.positives, np.repeat(tp / (tp + fp), 2)


def useful_steps(sweep: Sweep, most: int) -> Ints:
    """The steps that no other beats in both counts, from the fewest misses up: `most` at most."""
    alarms = sweep.fp[::-1]
    is_better = np.diff(np.minimum.accumulate(alarms), prepend=np.inf) < 0
    steps: Ints = len(alarms) - 1 - np.flatnonzero(is_better)
    if len(steps) <= most:
        return steps
    half = most // 2
    return steps[np.union1d(np.arange(half), np.linspace(half, len(steps) - 1, half).astype(int))]


@parts.register
def parts_of_scorers(result: ScoreRanking) -> Mapping[str, object]:
    return {"": result.ranking}


@contenders.register
def contenders_in_scorers(result: ScoreRanking) -> Iterable[str]:
    methods = [scorer.method for scorer in in_order(result)]
    first = best_over_groups(result)[0] if result.scorers[0].group else methods[0]
    return [first, *contenders(result.ranking), *methods]


@own_figures.register
def figures_of_scorers(result: ScoreRanking, palette: Palette) -> dict[str, Figure]:
    groups = by_group(result)
    return curve_figures(result, groups, palette) if groups else {}


def by_group(result: ScoreRanking) -> ScorersByGroup:
    """The groups in which some method has a curve, each with its best method first."""
    groups = group_by(in_order(result), lambda scorer: label(scorer.group))
    return {name: scorers for name, scorers in groups.items() if any(map(_has_curve, scorers))}


def curve_figures(result: ScoreRanking, groups: ScorersByGroup, palette: Palette) -> dict[str, Figure]:
    """With a panel for each group."""
    drawn = {
        name: list(filter(_has_curve, scorers))[:SELECTABLE]
        for name, scorers in list(groups.items())[:GROUPS]
    }
    planes = {
        name: _planes(result, scorers[:METHODS], small=len(drawn) > 1) for name, scorers in drawn.items()
    }
    notes = [f"Drawn: the first {GROUPS} of {len(groups):,} groups."] if len(groups) > GROUPS else []
    if (most := max(map(len, groups.values()))) > METHODS:
        notes.append(f"Drawn: the best {METHODS} of {most:,} methods.")
    methods = dict.fromkeys(scorer.method for scorers in drawn.values() for scorer in scorers)
    key = colour_key(methods, palette)
    of_any_group = {kind: plane for kinds in planes.values() for kind, plane in kinds.items()}
    figures = {}
    for kind, plane in of_any_group.items():
        panels = [
            _panel(planes[name][kind], scorers, palette, _title(name, scorers), small=len(drawn) > 1)
            for name, scorers in drawn.items()
            if kind in planes[name]
        ]
        note = " ".join(["Dots are the thresholds in use.", *notes] if plane.point else notes)
        figures[kind] = Figure(plane.title, plane.caption, panels, key, note, columns=min(len(panels), 2))
    return figures


def _title(name: str, scorers: Sequence[Scorer]) -> str:
    """The report gives its one group no name, since the card has it."""
    return printable(group_title(scorers[0].group)) if name else ""


def _has_curve(scorer: Scorer) -> bool:
    return len(scorer.curve.sweep.tp) > 0 and scorer.curve.negatives != 0


def _panel(plane: CurvePlane, scorers: Sequence[Scorer], palette: Palette, title: str, small: bool) -> Panel:
    size = ((WIDTH - 50) // 2, HEIGHT // 2) if small else (WIDTH, HEIGHT)
    panel = Panel(plane.x, plane.y, size=size, title=title, cropped=plane.x.span[0] < 0)
    # The best in colour are drawn last, on top of the others.
    for place, scorer in sorted(enumerate(scorers), key=lambda row: (row[1].method in palette, -row[0])):
        name, curve, point = scorer.method, scorer.curve, scorer.on_curve
        colour, is_extra = palette.get(name, "grey"), place >= METHODS and name not in palette
        width = 1.8 if name in palette else 0.8
        panel.marks.append(Line(*plane.line(scorer), colour, width, method=name, on_selection=is_extra))
        if plane.point is None:
            continue
        totals = curve.positives, curve.negatives or 0
        in_use = plane.point(SweptCounts(np.array([point.tp]), np.array([point.fp]), *totals))
        panel.marks.append(Dots(*in_use, colour, 3.8, name, on_selection=is_extra))
        if name in palette:
            steps = useful_steps(curve.sweep, TRACKED_STEPS)
            counts = SweptCounts(curve.sweep.tp[steps], curve.sweep.fp[steps], *totals)
            panel.tracks.append(Track("misses", curve.positives - counts.tp, *plane.point(counts), colour))
    return panel
