"""The figures of rankings in several units: ranks by unit, and recall by size."""

from collections.abc import Iterable, Mapping

import numpy as np

from betastar.core.arrays import Floats
from betastar.model.counts.targets import Targets
from betastar.model.results.units import UnitRanking
from betastar.views.figures.axes import linear, named_steps, rank_axis
from betastar.views.figures.figure import Dots, Figure, KeyEntry, Line, Panel
from betastar.views.figures.registry import Palette, colour_key, contenders, own_figures, parts
from betastar.views.results.misses import short_area, size_unit
from betastar.views.results.sentences import shared_beta
from betastar.views.results.units import all_verdicts, best_first
from betastar.words import f_name, plural


@parts.register
def parts_of_units(result: UnitRanking) -> Mapping[str, object]:
    return {unit: ranking for unit, ranking in result.units.items() if ranking}


@contenders.register
def contenders_in_units(result: UnitRanking) -> Iterable[str]:
    """A winner of each unit, and then the best over all units."""
    winners = [result.first(unit)[0] for unit, ranking in result.units.items() if ranking]
    return [*winners, *(result.methods[row] for row in best_first(result))]


@own_figures.register
def figures_of_units(result: UnitRanking, palette: Palette) -> dict[str, Figure]:
    drawn = {}
    if len(result.methods) > 1 and len(parts(result)) > 1:
        drawn["ranks-by-unit"] = _ranks(result, palette)
    if result.targets:
        drawn["recall-by-size"] = _sizes(result, result.targets, palette)
    return drawn


def _ranks(result: UnitRanking, palette: Palette) -> Figure:
    units = parts(result)
    panel = Panel(
        named_steps([f"By {unit}" for unit in units]),
        rank_axis(len(result.methods), "Mean rank" if result.is_grouped else "Rank"),
    )
    beta = shared_beta(all_verdicts(result))
    note = f"Each unit{' and group' if result.is_grouped else ''} is ranked at its own β."
    return Figure(
        "Ranks by unit",
        "Each line is a method. Where lines cross, what is counted decides the order.",
        [panel],
        _add_lines(panel, result, np.array([result.ranks(unit) for unit in units], dtype=float).T, palette),
        note if beta is None else f"Each unit is ranked by {f_name(beta)}.",
    )


def _sizes(result: UnitRanking, targets: Targets, palette: Palette) -> Figure:
    bands = targets.by_size()
    panel = Panel(
        named_steps(
            [f"{short_area(targets, band.low)}+\n({band.targets:,})" for band in bands],
            f"Size in {size_unit(targets)} (number of {plural(targets.noun)})",
        ),
        linear((-0.03, 1.03), "Recall", percent=True),
    )
    return Figure(
        f"Recall by {targets.noun} size",
        f"The share of the {plural(targets.noun)} that each method found. Each band runs up to four times "
        "its least size.",
        [panel],
        _add_lines(panel, result, np.array([band.recall for band in bands]).T, palette),
        is_trivial=len(bands) == 1,
    )


def _add_lines(panel: Panel, result: UnitRanking, heights: Floats, palette: Palette) -> list[KeyEntry]:
    """A line for each method, set slightly apart so that none hides another. Gives their key."""
    count = len(result.methods)
    names = {row: result.methods[row] for row in best_first(result).tolist()}
    for row in sorted(names, key=lambda row: names[row] in palette):
        x = np.arange(heights.shape[1]) + (row - (count - 1) / 2) * min(0.05, 0.3 / count)
        colour = palette.get(names[row], "grey")
        width, radius = (1.8, 3.2) if names[row] in palette else (0.9, 2)
        panel.marks.append(Line(x, heights[row], colour, width, method=names[row]))
        panel.marks.append(Dots(x, heights[row], colour, radius, names[row]))
    return colour_key(names.values(), palette)
