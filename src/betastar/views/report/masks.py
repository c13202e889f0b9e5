"""The reports of masks and maps: the units side by side, the worst misses, and then each unit in full."""

import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PIL import Image

from betastar.core.arrays import Bools
from betastar.model.maps import MapRanking
from betastar.model.masks import MaskRanking
from betastar.views import maps, masks, misses
from betastar.views.document import Text, notes
from betastar.views.report.parts import Beside, Figures, Gallery, Part, Picture, Section, parts
from betastar.words import some

PICTURES_A_DEFECT = 2
KEY = (
    "The truth lies over the prediction: orange is missed, white is hit, and blue is flagged in error. "
    "A white defect was missed because its blob is too large, or is matched with another defect."
)
_PALETTE = [*(26, 26, 26), *(86, 180, 233), *(230, 120, 0), *(255, 255, 255)]


@parts.register
def _(found: MaskRanking) -> list[Part]:
    return _report(found, found)


@parts.register
def _(found: MapRanking) -> list[Part]:
    rankings = _report(found.masks, found)
    opening = Text(f"{maps.threshold_rule(found)} {masks.answer(found.masks)}")
    return [
        *maps.areas(found),
        Figures(found, ["pro-curve"]),
        Section("At a threshold", [opening]),
        *rankings[1:],
    ]


def _report(found: MaskRanking, drawn: object) -> list[Part]:
    """`drawn` is the result that holds the figures."""
    report: list[Part] = [*masks.overview(found), Figures(drawn, ["ranks-by-unit", "recall-by-size"])]
    if pictures := list(_pictures(found)):
        tables = [misses.missed_by_all_table(found.tally), misses.misses_table(found.tally)]
        shown = [replace(table, on_request=not len(table)) for table in tables]
        lead = Text(
            f"{misses.summary(found.tally)} Shown are the largest that the most methods missed. {KEY}"
        )
        report.append(
            Section(
                "The worst misses", [lead, Gallery(pictures), misses.sizes_table(found.tally), Beside(shown)]
            )
        )
    report += [
        Section(f"By {unit}", [ranking or masks.undefined(unit)]) for unit, ranking in found.units.items()
    ]
    return [*report, *notes(found.notes)]


def _pictures(found: MaskRanking) -> Iterator[Picture]:
    tally = found.tally
    for closeup in found.worst_misses():
        alike = defaultdict(list)
        for method in np.flatnonzero(~tally.defects.found[closeup.defect]):
            alike[_overlay(closeup.truth, closeup.predictions[method])].append(tally.methods[method])
        for png, methods in list(alike.items())[:PICTURES_A_DEFECT]:
            who = "All" if len(methods) == len(tally.methods) > 1 else some(methods)
            yield Picture(png, f"{who} missed a defect of {misses.where(tally, closeup.defect)}.")


def _overlay(truth: Bools, predicted: Bools) -> bytes:
    image, written = Image.fromarray((2 * truth + predicted).astype(np.uint8)), io.BytesIO()
    image.putpalette(_PALETTE)
    image.save(written, "PNG")
    return written.getvalue()
