"""What it would cost maps to miss nothing, as tables and in words."""

from collections.abc import Sequence
from dataclasses import replace

from betastar.model.results.no_miss import NoMiss
from betastar.model.results.scorer import Scorer
from betastar.spelling import option
from betastar.views.document import Column, Document, TableBlock, paragraph
from betastar.views.results.columns import area_column, scorer_columns
from betastar.words import counted

MOST_EXCUSED = 0.1
"""A least area that excuses a larger share of the defects is no advice."""

Costs = Sequence[tuple[Scorer, NoMiss]]


def no_miss_blocks(scorers: Sequence[Scorer], leaders: Sequence[str]) -> Document:
    """Of several groups, the defect that is named is in the one that costs the leaders most."""
    by_image = [(scorer, scorer.no_missed_image) for scorer in scorers if scorer.no_missed_image]
    by_defect = [(scorer, scorer.no_missed_defect) for scorer in scorers if scorer.no_missed_defect]
    if not by_defect:
        return []
    of_leaders = [(scorer, cost) for scorer, cost in by_defect if scorer.group and scorer.method in leaders]
    scorer, cost = max(of_leaders or by_defect[:1], key=lambda row: _share(row[1]) or 0)
    return [
        replace(_table(by_image, "image"), on_request=not any(cost.good_images for _, cost in by_image)),
        _table(by_defect, "defect"),
        *_setter(scorer, cost),
        _without_small(by_defect),
    ]


def _table(rows: Costs, unit: str) -> TableBlock:
    costs = [cost for _, cost in rows]
    images = [cost.false_images if cost.good_images else None for cost in costs]
    flagged = "Good images flagged" if unit == "image" else "Good images with a false pixel"
    columns = [
        *scorer_columns([scorer for scorer, _ in rows]),
        Column.of(costs, "threshold", "Threshold"),
        Column("false_images", flagged if any(cost.good_images for cost in costs) else "", images, ","),
        Column.of(costs, "good_images"),
        Column.of(costs, "false_pixels"),
        area_column(list(map(_share, costs))),
        Column.of(costs, "missed_defects", "Defects missed" if unit == "image" else "", ","),
        Column.of(costs, "recall_lower_bound"),
        Column.of(costs, "set_by"),
        Column.of(costs, "set_by_area", "Set by (pixels)" if unit == "defect" else "", ","),
    ]
    return TableBlock(f"no-missed-{unit}", f"The cost of missing no {unit}", columns)


def _setter(scorer: Scorer, cost: NoMiss) -> Document:
    words = (
        f"For {scorer.method}, that cost is set by a defect of {counted(cost.set_by_area or 0, 'pixel')}: "
        f"{cost.set_by}."
    )
    savings = (
        f"{option('min_area', step.min_area)} would excuse {counted(step.excused, 'defect')}, "
        f"and take the false pixels from {cost.false_pixels:,} to {step.false_pixels:,}."
        for step in cost.without_small[:1]
        if step.excused <= max(MOST_EXCUSED * scorer.curve.positives, 1)
    )
    return [*paragraph("no-miss-setter", words), *paragraph("min-area-saving", *savings, role="hint")]


def _without_small(costs: Costs) -> TableBlock:
    has_good_images = any(cost.good_images for _, cost in costs)
    rows = [(scorer, cost, step) for scorer, cost in costs for step in cost.without_small]
    steps = [step for _, _, step in rows]
    columns = [
        *scorer_columns([scorer for scorer, _, _ in rows]),
        Column.of(steps, "min_area", "Least area", ","),
        Column.of(steps, "excused", "Excused", ","),
        Column.of(steps, "threshold", "Threshold"),
        Column.of(steps, "false_images", "Good images with a false pixel" if has_good_images else "", ","),
        Column.of(steps, "false_pixels", "False pixels", ","),
        Column("false_pixels_before", "Down from", [cost.false_pixels for _, cost, _ in rows], ","),
    ]
    return TableBlock("min-area", "What excusing the small defects would save", columns, on_request=True)


def _share(cost: NoMiss) -> float | None:
    return cost.false_pixels / cost.good_pixels if cost.good_pixels else None
