"""Isolines of F_β, in ROC space or in the precision–recall plane."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf
from operator import itemgetter

import numpy as np

from betastar.analysis.planes import Plane, roc_points
from betastar.core.arrays import Floats
from betastar.errors import InputError
from betastar.model.arguments import check_beta
from betastar.views.figures.along import landmarks
from betastar.views.figures.axes import linear, round_steps, unlabelled
from betastar.views.figures.figure import Figure, Label, Line, Panel
from betastar.views.figures.labels import Placer
from betastar.views.figures.methods import DrawnMethods, framed
from betastar.views.figures.theme import WIDTH
from betastar.words import f_name, rough

_GAP = 20
_ALONG = np.array([0.5, 0.65, 0.35, 0.8, 0.2, 0.9, 0.1])


def asked_isolines(beta: float | Sequence[float], prior: float | None) -> Figure:
    if prior is not None and not 0 < prior < 1:
        raise InputError(f"The prior is {prior:g}. Give the share of positive cases: above 0 and below 1.")
    betas = {f_name(checked): checked for checked in map(check_beta, np.atleast_1d(beta).tolist())}
    if not betas:
        raise InputError("There is no β to draw. Give at least one.")
    return bare_isolines(Plane(prior), betas)


def bare_isolines(plane: Plane, betas: Mapping[str, float]) -> Figure:
    panels = _panels(plane, betas)
    for beta, panel in panels:
        _add_isolines(panel, plane, beta, Placer(panel, np.empty((0, 2))))
    return _figure(plane, [panel for _, panel in panels])


def methods_among_isolines(drawn: DrawnMethods) -> Figure:
    across, prior = roc_points(drawn.board) or (drawn.board.precision, None)
    x, y = across[drawn.rows], drawn.board.recall[drawn.rows]
    frame = framed(drawn, x, y)
    plane = Plane(prior, *frame.spans)
    first_two = dict(list(landmarks(drawn.verdict).items())[:2])
    panels = _panels(plane, {"precision": 0.0, "recall": inf} | first_two)
    for beta, panel in panels:
        panel.cropped = bool(frame.note)
        panel.marks += drawn.dots(x, y)
        placer = Placer(panel, panel.pixels(x, y)[frame.inside & drawn.is_shown], radius=3)
        for numeral, is_inside in zip(drawn.numerals(x, y), frame.inside[::-1], strict=False):
            if is_inside:
                placer.beside(replace(numeral, in_full="", halo=True))
        _add_isolines(panel, plane, beta, placer)
    bare = _figure(plane, [panel for _, panel in panels])
    return replace(
        bare,
        caption=f"{bare.caption} The dots are methods, and the best is the one on the highest line.",
        key=drawn.key(drawn.named),
        is_trivial=not drawn.verdict.optimum.contested_pairs,
        note=f"{bare.note} {drawn.note()} {frame.note}".strip(),
    )


def _figure(plane: Plane, panels: Sequence[Panel]) -> Figure:
    return Figure(
        f"Isolines in {'ROC space' if plane.prior else 'the precision–recall plane'}",
        "Each grey line joins the points that have one score, so its tilt shows what that score favours.",
        panels,
        note=f"The prior is {rough(plane.prior)}." if plane.prior else "",
        columns=min(len(panels), 2),
    )


def _panels(plane: Plane, betas: Mapping[str, float]) -> list[tuple[float, Panel]]:
    """An empty panel for each β, in rising order. Only the outer ones label their axes."""
    side = (WIDTH - _GAP) // 2 if len(betas) > 1 else WIDTH - 40
    across, up = ("False positive rate", "True positive rate") if plane.prior else ("Precision", "Recall")
    x, y = linear(plane.across, across, side // 40), linear(plane.up, up, side // 26)
    panels = []
    for place, (name, beta) in enumerate(sorted(betas.items(), key=itemgetter(1))):
        is_at_bottom, is_at_left = place >= len(betas) - 2, place % 2 == 0
        panel = Panel(
            x if is_at_bottom else unlabelled(x),
            y if is_at_left else unlabelled(y),
            size=(side, side),
            title=name.capitalize() if name.isalpha() else name,
            keeps_shape=True,
        )
        panels.append((beta, panel))
    return panels


def _add_isolines(panel: Panel, plane: Plane, beta: float, placer: Placer) -> None:
    """They go behind the other marks, and each is labelled if there is room."""
    for level in _levels(plane, beta, int(panel.size[0]) // 13):
        if 0 < level < 1 and len(line := plane.isoline(beta, level)) > 1:
            panel.marks.insert(0, Line(line[:, 0], line[:, 1], "grey", 0.7))
            label = Label(0, 0, f"{level:.10g}", "muted", style="italic", size=9, halo=True)
            placer.if_clear(label, _spots(panel.pixels(*line.T)))


def _levels(plane: Plane, beta: float, most: int) -> list[float]:
    """Evenly spaced scores, unless their lines would huddle in a corner, as at a small prior they do."""
    rising = np.linspace(0, 1, most + 1)
    across = np.interp(1 - rising if plane.prior else rising, [0, 1], plane.across)
    on_diagonal = np.sort(plane.scores(across, np.interp(rising, [0, 1], plane.up), beta))
    even = round_steps(on_diagonal[0], on_diagonal[-1] + 1e-12, most)
    inner = even[(even > on_diagonal[0]) & (even < on_diagonal[-1])]
    if len(np.unique(on_diagonal.searchsorted(inner))) > min(3, len(inner) - 1):
        return list(map(float, even))
    return [_shortest_between(low, high) for low, high in pairwise(on_diagonal[1:-1].tolist())]


def _shortest_between(low: float, high: float) -> float:
    middle = (low + high) / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 11))
    return next((level for level in rounded if abs(level - middle) <= (high - low) / 3), middle)


def _spots(line: Floats) -> Floats:
    """Places for a label on a line, the middle first."""
    lengths = np.append(0, np.hypot(*np.diff(line, axis=0).T).cumsum())
    return np.column_stack([np.interp(_ALONG * lengths[-1], lengths, part) for part in line.T])
