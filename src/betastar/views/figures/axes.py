"""Axes: one that holds every β from 0 to infinity, logarithmic and linear ones, and one of named rows."""

from collections.abc import Sequence
from dataclasses import replace
from math import log, sqrt

import numpy as np
from numpy.typing import ArrayLike

from betastar.analysis.planes import Range
from betastar.core.arrays import Floats
from betastar.model.results.verdict import Verdict
from betastar.views.figures.figure import Axis, BetaScale, Panel
from betastar.views.figures.theme import WIDTH, fold, text_width
from betastar.words import exact_percent, rough

NAME_WIDTH = 140


def beta_scale(verdict: Verdict) -> BetaScale:
    """F1 and β* lie on either side of its middle."""
    centre = sqrt(verdict.optimum.beta or 1)
    return BetaScale(centre, 1 / max(1, abs(log(centre))))


def beta_axis(scale: BetaScale) -> Axis:
    ticks = {0.0: "0\nprecision", 1.0: "∞\nrecall"}
    decades = sorted(range(-12, 13), key=abs)
    for beta in (digit * 10.0**decade for digit in (1, 5, 2) for decade in decades):
        place = round(float(scale.place(beta)), 5)
        if min(abs(place - other) for other in ticks) * WIDTH > max(text_width(rough(beta)) + 8, 24):
            ticks[place] = rough(beta)
    return Axis((0, 1), "β", ticks)


def linear(span: Range, title: str, most: int = 6, *, percent: bool = False, whole: bool = False) -> Axis:
    """With round ticks, in at most so many steps."""
    low, high = sorted(span)
    steps = round_steps(low, max(high, low + most) if whole else high, most).tolist()
    slack = (high - low) * 1e-6
    ticks = [tick + 0.0 for tick in steps if low - slack <= tick <= high + slack]
    labels = (exact_percent(tick) if percent else f"{tick:,.10g}".replace("-", "−") for tick in ticks)
    return Axis(span, title, dict(zip(ticks, labels, strict=True)))


def logarithmic(values: ArrayLike, title: str, margin: float = 1.25) -> Axis:
    """One that holds these values."""
    low, high = float(np.min(values)) / margin, float(np.max(values)) * margin
    return Axis((low, high), title, {tick: rough(tick) for tick in round_powers(low, high)}, log=True)


def rank_axis(last: float, title: str = "Rank") -> Axis:
    """First place is at the top. On a long board the first places get more room."""
    if last > 30:
        ticks = {tick: f"{tick:,.0f}" for tick in round_powers(1, last)}
        return Axis((last * 1.05, 0.88), title, ticks, log=True)
    ticks = {tick: f"{tick:.0f}" for tick in [1, *round_steps(0, max(last, 6), 6).tolist()[1:]]}
    return Axis((last + 0.5, 0.5), title, {tick: label for tick, label in ticks.items() if tick <= last})


def named_steps(labels: Sequence[str], title: str = "") -> Axis:
    """Step i is at i."""
    return Axis((-0.4, len(labels) - 0.6), title, dict(enumerate(labels)))


def named_rows(x: Axis, names: Sequence[str]) -> Panel:
    """A panel with a row for each name, at 1, 2 and so on from the top."""
    folded = [fold(name, NAME_WIDTH) for name in names]
    width = WIDTH + 30 - max(text_width(line) for lines in folded for line in lines)
    height = max(len(names) * (4 + 12 * max(map(len, folded))), 40)
    y = Axis((len(names) + 0.6, 0.4), ticks=dict(enumerate(map("\n".join, folded), 1)), grid=True)
    return Panel(x, y, size=(min(round(width), WIDTH), height))


def unlabelled(axis: Axis) -> Axis:
    return replace(axis, title="", ticks=dict.fromkeys(axis.ticks, ""))


def round_powers(low: float, high: float) -> list[float]:
    """At most nine ticks for a logarithmic axis."""
    if high < 6 * low:
        return [tick for tick in round_steps(low, high, 6).tolist() if low <= tick <= high]
    decades = range(int(np.log10(low)) - 1, int(np.log10(high)) + 1)
    digits = (1, 2, 5) if high < 400 * low else (1,)
    powers = (float(f"{digit}e{decade}") for decade in decades for digit in digits)
    ticks = [tick for tick in powers if low <= tick <= high]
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
