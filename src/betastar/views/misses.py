"""The defects that were missed, and the counts on each image, as tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from betastar.core.arrays import Array, Ints
from betastar.model.masks import UNITS, SizeBand, Tally
from betastar.views.document import Column, Document, Table, describe
from betastar.words import counted


@describe.register
def _(tally: Tally) -> Document:
    """A row for each unit, image and method, which `betastar rank` reads."""
    unit, image, method = np.indices((len(UNITS), len(tally.images), len(tally.methods))).reshape(3, -1)
    columns = [
        Column("unit", "Unit", _take(UNITS, unit)),
        *_places(tally, image),
        Column("method", "Method", _take(tally.methods, method)),
    ]
    blank = np.full(len(tally.images) * len(tally.methods), None)
    for name in ("tp", "fp", "fn", "tn"):
        parts = [np.ravel(tally.counts[each].columns().get(name, blank)) for each in UNITS]
        columns.append(Column(name, name.upper(), np.concatenate(parts), ","))
    return [Table("Counts on each image", columns, main=True)]


def misses_table(tally: Tally) -> Table:
    """Method by method, the largest first."""
    largest_first = np.argsort(-tally.defects.area, kind="stable")
    method, place = np.nonzero(~tally.defects.found[largest_first].T)
    columns = [
        Column("method", "Method", _take(tally.methods, method)),
        *_defects(tally, largest_first[place]),
    ]
    return Table("Misses", columns, on_request=True)


def missed_by_all_table(tally: Tally) -> Table:
    return Table("Missed by every method", _defects(tally, tally.defects.missed_by_all), on_request=True)


def sizes_table(tally: Tally) -> Table:
    bands = tally.defects.by_size()
    columns = [
        Column("method", "Method", tally.methods),
        *(Column(f"recall_{band.low}_{band.high}", band_name(band), band.recall, ".0%") for band in bands),
    ]
    caption = "; ".join(f"{band_name(band)}: {counted(band.defects, 'defect')}" for band in bands)
    return Table("Recall by defect size, in pixels", columns, caption=caption, on_request=not bands)


def sizes_record(tally: Tally) -> list[dict[str, Any]]:
    bands = tally.defects.by_size()
    return [
        vars(band) | {"method": name, "recall": float(band.recall[method])}
        for method, name in enumerate(tally.methods)
        for band in bands
    ]


def band_name(band: SizeBand) -> str:
    return (
        f"{band.low}–{band.high}"
        if band.low < 1024
        else f"{short_area(band.low)}–{short_area(band.high + 1)}"
    )


def summary(tally: Tally) -> str:
    if not len(rows := tally.defects.missed_by_all):
        return "Every defect was found by at least one method."
    share = f"{len(rows):,} of {counted(len(tally.defects), 'defect')}"
    return f"{share} escaped every method. The largest has {where(tally, rows[0])}."


def where(tally: Tally, defect: int) -> str:
    depth, row, column = tally.defects.box[defect, 0]
    place = f"{f'slice {depth}, ' * tally.volumes}row {row}, column {column}"
    image = tally.images[tally.defects.image[defect]]
    return f'{counted(tally.defects.area[defect], "pixel")} in "{image}", from {place}'


def _defects(tally: Tally, rows: Ints) -> list[Column]:
    first, last = tally.defects.box[rows].transpose(1, 2, 0)
    axes = (0, 1, 2) if tally.volumes else (1, 2)
    starts, extents = ("slice", "row", "column"), ("depth", "height", "width")
    return [
        *_places(tally, tally.defects.image[rows]),
        Column("area", "Area", tally.defects.area[rows], ","),
        *(Column(starts[axis], starts[axis].title(), first[axis]) for axis in axes),
        *(Column(extents[axis], extents[axis].title(), last[axis] - first[axis] + 1) for axis in axes),
    ]


def _places(tally: Tally, images: Ints) -> list[Column]:
    groups = [
        Column(name, "", _take([key[name] for key in tally.groups], images)) for name in tally.groups[0]
    ]
    return [*groups, Column("image", "Image", _take(tally.images, images))]


def _take(names: Sequence[str], index: Ints) -> Array:
    return np.array(names, dtype=object)[index]


def short_area(area: int) -> str:
    return f"{area >> 20}M" if area >> 20 else f"{area >> 10}k" if area >> 10 else str(area)
