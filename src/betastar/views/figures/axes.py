"""Axes: one that holds every β from 0 to infinity, logarithmic ones, and linear ones that fit their data."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log, sqrt
from typing import Any, Self

import altair as alt
import numpy as np
from numpy.typing import ArrayLike

from betastar.analysis.planes import Range
from betastar.core.arrays import Floats
from betastar.model.verdict import Verdict
from betastar.views.figures.labels import spread, written
from betastar.views.figures.theme import INK, WIDTH, X, source, text_width
from betastar.words import rough

SLIDER_COLOUR = "#7b2fbe"


@dataclass(frozen=True)
class BetaAxis:
    """Places from 0 (precision) to 1 (recall), such that F1 and β* lie on either side of the middle."""

    centre: float
    power: float

    @classmethod
    def of(cls, verdict: Verdict) -> Self:
        centre = sqrt(verdict.optimum.beta or 1)
        return cls(centre, 1 / max(1, abs(log(centre))))

    def place(self, betas: ArrayLike) -> Floats:
        places: Floats = 1 - 1 / (1 + (np.asarray(betas) / self.centre) ** self.power)
        return places

    def beta(self, places: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return self.centre * (places / (1 - places)) ** (1 / self.power)

    def x(self, *, named: bool) -> alt.X:
        ticks: dict[float, Any] = {0: ["0", "precision"], 1: ["∞", "recall"]}
        decades = sorted(range(-12, 13), key=abs)
        for beta in (digit * 10.0**decade for digit in (1, 5, 2) for decade in decades):
            place = round(float(self.place(beta)), 5)
            if min(abs(place - other) for other in ticks) * WIDTH > max(text_width(rough(beta)) + 8, 24):
                ticks[place] = rough(beta)
        axis = labelled(ticks, labels=named, title="β" if named else None, titlePadding=-8)
        return alt.X("x:Q", scale=linear((0, 1)), axis=axis)

    def slider(self) -> alt.Chart:
        place = f"1 - 1 / (1 + pow(slider / {self.centre}, {self.power}))"
        rule = at_slider(source(y=[0])).transform_calculate(x=place)
        chart: alt.Chart = rule.mark_rule(color=SLIDER_COLOUR, strokeWidth=4, opacity=0.4).encode(x=X)
        return chart


def at_slider(chart: alt.Chart) -> alt.Chart:
    """Drawn only in the report, which sets the parameter `slider` to a β."""
    return chart.transform_filter("slider >= 0")


def uprights(places: Mapping[str, float]) -> list[alt.Chart]:
    """Lines at places from 0 to 1, named above the panel. The first is solid."""
    x = np.array(list(places.values()))
    dashes = alt.StrokeDash("dashed:N", scale=alt.Scale(domain=[0, 1], range=[[1, 0], [4, 3]]), legend=None)
    rules = source(x=x, dashed=np.arange(len(x)).clip(0, 1)).mark_rule(color=INK, strokeWidth=0.8)
    centres = spread(x * WIDTH, [text_width(name) + 6 for name in places], WIDTH)
    names = written(list(places), [(centre, -9) for centre in centres])
    return [rules.encode(x=X, strokeDash=dashes), names]


def labelled(ticks: Mapping[float, str | Sequence[str]], /, **look: Any) -> alt.Axis:
    """An axis with these ticks. A list of strings is a label of several lines."""
    values = sorted(ticks)
    labels = json.dumps([ticks[value] for value in values])
    return alt.Axis(
        values=values,
        labelExpr=f"{labels}[indexof({values}, datum.value)]",
        tickCount=len(values),
        labelOverlap=False,
        **look,
    )


def logarithmic(values: ArrayLike, title: str, margin: float = 1.25) -> dict[str, Any]:
    """The scale and the axis of a channel that holds these values."""
    low, high = float(np.min(values)) / margin, float(np.max(values)) * margin
    axis = labelled({tick: rough(tick) for tick in round_powers(low, high)}, title=title, labelFlush=False)
    return {"scale": alt.Scale(type="log", domain=[low, high], nice=False), "axis": axis}


def round_powers(low: float, high: float) -> list[float]:
    """At most nine ticks for a logarithmic axis."""
    if high < 6 * low:
        return [tick for tick in round_steps(low, high, 6).tolist() if low <= tick <= high]
    decades = range(int(np.log10(low)) - 1, int(np.log10(high)) + 1)
    digits = (1, 2, 5) if high < 400 * low else (1,)
    ticks = [
        tick for decade in decades for digit in digits if low <= (tick := float(f"{digit}e{decade}")) <= high
    ]
    return ticks[:: 1 + len(ticks) // 10]


def round_steps(low: float, high: float, most: int) -> Floats:
    """Round numbers, evenly spaced, from at most `low` to at least `high`."""
    decade = 10.0 ** np.floor(np.log10((high - low) / most))
    step = decade * next(digit for digit in (1, 2, 5, 10) if digit * decade * most >= (high - low) * 0.999)
    steps: Floats = (np.arange(np.floor(low / step + 1e-9), np.ceil(high / step - 1e-9) + 1) * step).round(15)
    return steps


def fitted(rates: Floats) -> Range:
    """A range within 0 to 1, with round ends, that holds these rates."""
    low, high = float(rates.min()), float(rates.max())
    margin = 0.02 * (high - low) if high - low > 1e-9 else 0.05
    steps = round_steps(max(low - margin, 0), min(high + margin, 1), 10)
    return float(steps[0]), float(steps[-1])


def linear(span: Sequence[float]) -> alt.Scale:
    return alt.Scale(domain=list(span), nice=False, zero=False)


def pixels(values: Floats, span: Range, length: float) -> Floats:
    """For a y-axis, give the span from top to bottom."""
    return (values - span[0]) / (span[1] - span[0]) * length
