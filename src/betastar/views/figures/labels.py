"""Where to put labels so that they do not collide. All lengths are in pixels."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
from numpy.typing import ArrayLike

from betastar.core.arrays import Floats
from betastar.views.figures.theme import FONT_SIZE, MUTED, source, text_width

_TURNS = np.radians([0, 180, 90, -90, 45, 135, -45, -135, *range(22, 360, 45)])
_DIRECTIONS = np.column_stack([np.cos(_TURNS), -np.sin(_TURNS)])


def spread(wanted: ArrayLike, sizes: ArrayLike, length: float) -> Floats:
    """Centres along a line, in the same order and near the wanted ones, at which no two labels overlap."""
    wanted = np.asarray(wanted, dtype=float)
    order = wanted.argsort(kind="stable")
    sizes = np.broadcast_to(sizes, wanted.shape)[order]
    packed = sizes.cumsum() - sizes / 2
    slack = wanted[order] - packed
    # Halfway between pushing every label forwards and pushing every label back.
    slack = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    centres: Floats = packed + slack.clip(-FONT_SIZE / 2, length - sizes.sum() + FONT_SIZE / 2)
    return centres[order.argsort()]


class Placer:
    """Places labels in a panel one by one, each clear of the points and of the labels before it."""

    def __init__(self, size: tuple[float, float], points: Floats, radius: float = 4) -> None:
        self._size, self._points = np.array(size), len(points)
        self._centres, self._halves = points, np.full(points.shape, radius)

    def best(self, text: str, spots: Floats) -> Floats:
        """Take the first of these centres that is clear, or failing that the least crowded."""
        spot: Floats = spots[self._crowding(text, spots).argmin()]
        self._centres = np.vstack([self._centres, spot])
        self._halves = np.vstack([self._halves, _half_size(text)])
        return spot

    def clear(self, text: str, spots: Floats) -> Floats | None:
        """The same, for a label that is better left out than crowded."""
        return None if self._crowding(text, spots).all() else self.best(text, spots)

    def _crowding(self, text: str, spots: Floats) -> Floats:
        """To cover a point is far better than to cover a label or to leave the panel."""
        half = _half_size(text)
        overlaps = (half + self._halves - np.abs(spots[:, None] - self._centres)).clip(0).prod(axis=2)
        overlaps[:, self._points :] *= 100
        outside = (np.abs(spots - self._size / 2) + half - self._size / 2).clip(0)
        crowding: Floats = overlaps.sum(axis=1) + 1000 * outside.sum(axis=1)
        return crowding

    def beside(self, texts: Sequence[str], points: Floats, **look: Any) -> list[alt.Chart]:
        """A label for each point, with a thread to it where it had to move away."""
        spots, ends = np.zeros((2, *points.shape))
        for place, (text, point) in enumerate(zip(texts, points, strict=True)):
            half = _half_size(text)
            edges = point + half * _DIRECTIONS.round()
            rings = np.vstack([edges + gap * _DIRECTIONS for gap in (4.5, 11, 18, 28, 40)])
            spots[place] = self.best(text, rings)
            ends[place] = point.clip(spots[place] - half, spots[place] + half)
        far = np.hypot(*(ends - points).T) > 8
        return [threads(points[far], ends[far]), written(texts, spots, **look)]


def _half_size(text: str) -> Floats:
    return np.array([text_width(text) / 2 + 1, FONT_SIZE / 2])


def _in_pixels(chart: alt.Chart) -> alt.Chart:
    return chart.encode(x=alt.X("x:Q", scale=None, axis=None), y=alt.Y("y:Q", scale=None, axis=None))


def written(texts: Sequence[str], spots: ArrayLike, colours: Sequence[str] = (), **look: Any) -> alt.Chart:
    x, y = np.reshape(spots, (-1, 2)).astype(float).T
    if colours:
        look["color"] = alt.ExprRef(f"{list(colours)}[datum.place]")
    labels = source(x=x, y=y, text=texts, place=range(len(texts)))
    return _in_pixels(labels.mark_text(**look).encode(text=alt.Text("text:N")))


def threads(starts: ArrayLike, ends: ArrayLike) -> alt.Chart:
    x, y, x2, y2 = np.column_stack([starts, ends]).astype(float).T
    rules = source(x=x, y=y, x2=x2, y2=y2).mark_rule(color=MUTED, strokeWidth=0.6)
    return _in_pixels(rules.encode(x2=alt.X2("x2:Q"), y2=alt.Y2("y2:Q")))


def in_margin(
    texts: Sequence[str], heights: Floats, size: tuple[float, float], **look: Any
) -> list[alt.Chart]:
    """Labels to the right of a panel, each with a thread from its height."""
    centres, edge = spread(heights, FONT_SIZE, size[1]), np.full(len(texts), size[0])
    return [
        threads(np.column_stack([edge + 1, heights]), np.column_stack([edge + 7, centres])),
        written(texts, np.column_stack([edge + 9, centres]), align="left", **look),
    ]
