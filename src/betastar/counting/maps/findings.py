"""What one method's maps find at their threshold, and what it would cost them to miss nothing."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from betastar.core.arrays import Array, Ints, read_only
from betastar.core.thresholds.bounds import Evidence
from betastar.counting.maps.method import MethodMaps
from betastar.model.counts.table import CountTable, CountTables
from betastar.model.counts.targets import Targets
from betastar.model.results.no_miss import NoMiss, WithoutSmall
from betastar.model.scored import Findings, Items, Measure, Terms
from betastar.words import counted

MEASURES = (
    Measure(
        "image_auroc",
        "Image AUROC",
        needs="Image AUROC is undefined unless there are both good and defective images.",
    ),
    Measure("pixel_auroc", "Pixel AUROC"),
    Measure("aupro", "AUPRO", needs="AUPRO is undefined unless there are both defects and good pixels."),
    Measure("pixel_average_precision", "Pixel AP"),
    Measure("pixel_f1", "Pixel F1", ".3f"),
    Measure("image_f1", "Image F1", ".3f"),
)
LEAST_AREAS = 5


def terms(unit: str, max_fpr: float) -> Terms:
    return Terms(
        unit="defect",
        deciding_unit=unit,
        measures=MEASURES,
        title="Areas under the curve, and F1",
        caption=f"AUPRO runs up to FPR {max_fpr:g}. AP is average precision. F1 is at the thresholds in use.",
        alarm="false pixel",
        negative="good image",
    )


def findings(maps: MethodMaps, tables: CountTables) -> Findings:
    targets, names = tables.targets, tables.shared.case_names()
    summary, peaks, curves = maps.summary, maps.summary.peaks, maps.summary.curves()
    assert targets is not None
    method, rows = tables.shared.methods.index(maps.method), np.flatnonzero(np.isin(targets.case, maps.rows))
    counts = {unit: _totals(table, maps.rows, method) for unit, table in tables.items()}
    defects = Items(
        peaks.defects,
        targets.case[rows],
        name=partial(_defect_name, names, targets, rows),
        place=partial(_defect_size, targets.area[rows]),
    )
    images = Items(peaks.images, maps.rows, name=list(map(str, names[maps.rows])).__getitem__)
    defective, good = (images.take(np.flatnonzero(kind)) for kind in (peaks.is_defective, peaks.is_good))
    found = Findings(
        sweep=summary.sweeps["defect"],
        swept_alarms=counts["pixel"]["fp"],
        counts=counts,
        measures={**curves.areas, "pixel_f1": _f1(counts["pixel"]), "image_f1": _f1(counts["image"])},
        positives=partial(copy, defects),
        alarms=partial(copy, good),
        negatives=counts["pixel"]["fp"] + counts["pixel"]["tn"],
        matched=targets.found[rows, method] if maps.counter.matching.rule == "iou" else None,
        auroc=curves.areas["pixel_auroc"],
        drawn={name: (read_only(x), read_only(y)) for name, (x, y) in curves.drawn.items()},
    )
    if not len(rows):
        return found
    rule, sweep, areas = maps.reader.rule, found.sweep, targets.area[rows]
    risk = rule.risk(len(tables.shared.methods))

    def cost(positives: Items, setter: int, false_pixels: int) -> NoMiss:
        """That of the threshold which the lowest of these, the `setter`, just reaches."""
        assert positives.name
        lowest, sizes = positives.score[setter], np.bincount(maps.clusters[positives.case])
        return NoMiss(
            rule.rising(lowest).item(),
            false_images=int(np.count_nonzero(good.score >= lowest)),
            good_images=len(good),
            false_pixels=false_pixels,
            good_pixels=sweep.negatives,
            missed_defects=int(np.count_nonzero(peaks.defects < lowest)),
            recall_lower_bound=Evidence.of_clusters(sizes, sizes, risk).lower_bound,
            set_by=positives.name(setter),
        )

    # Of the defects that share the lowest score, the largest is the last that a least area would excuse.
    setter = int(np.lexsort((-areas, peaks.defects))[0])
    return replace(
        found,
        no_missed_image=cost(defective, int(defective.score.argmin()), summary.false_pixels_for_all_images),
        no_missed_defect=replace(
            cost(defects, setter, int(sweep.fp[-1])),
            set_by_area=int(areas[setter]),
            without_small=tuple(islice(_without_small(maps, areas, good.score), LEAST_AREAS)),
        ),
    )


def _defect_name(names: Array, targets: Targets, rows: Ints, index: int) -> str:
    return f"{names[targets.case[rows[index]]]} ({targets.start_in_words(rows[index])})"


def _defect_size(areas: Ints, index: int) -> str:
    return counted(areas[index], "pixel")


def _totals(table: CountTable, rows: Ints, method: int) -> dict[str, int]:
    by_class = table.outcomes.of_cases(rows).by_class()
    return {key: int(totals[:, method].sum()) for key, totals in by_class.columns().items()}


def _f1(counts: Mapping[str, int]) -> float | None:
    tp, fp, fn = counts["tp"], counts["fp"], counts["fn"]
    return 2 * tp / (2 * tp + fp + fn) if tp + fn else None


def _without_small(maps: MethodMaps, areas: Ints, good: Array) -> Iterator[WithoutSmall]:
    """Each least area excuses the defects that set the threshold under the one before."""
    scores, sweep, kept = maps.summary.peaks.defects, maps.summary.sweeps["defect"], np.ones(len(areas), bool)
    while True:
        min_area = int(areas[scores == scores[kept].min()].max()) + 1
        kept = areas >= min_area
        if not kept.any():
            return
        lowest = scores[kept].min()
        threshold, false_pixels = maps.reader.rule.rising(lowest).item(), sweep.fp[sweep.thresholds == lowest]
        yield WithoutSmall(
            min_area, int((~kept).sum()), threshold, int((good >= lowest).sum()), false_pixels.item()
        )
