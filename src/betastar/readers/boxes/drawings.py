"""COCO's or LabelMe's shapes as masks: the objects on each image, drawn."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pycocotools import mask as coco_mask

from betastar.core.arrays import Bools, Ints
from betastar.core.grouping import rows_by_code
from betastar.core.matching.outlines import Rle
from betastar.errors import InputError
from betastar.readers.boxes import coco, labelme
from betastar.readers.boxes.boxset import BoxSet, Catalogue, known_sizes
from betastar.readers.boxes.folders import by_stem, photographs_in, with_photographs
from betastar.readers.paths import visible_files
from betastar.spelling import command, option
from betastar.words import quoted


class Drawing(NamedTuple):
    """One image. It is small, and can be sent to a worker."""

    name: str
    """COCO's file_name or else its id; LabelMe's path in its folder, without the ending."""
    id: int | str
    height: int
    width: int
    objects: list[tuple[int, Rle]]
    """The position of each object's class and its runs, in the order of the file. Crowds are among them."""


class Drawings(NamedTuple):
    classes: list[str]
    class_ids: Sequence[int | str]
    """COCO's ids. LabelMe has only the names."""
    images: list[Drawing]
    notes: tuple[str, ...]


def pixels(rles: Sequence[Rle]) -> Bools:
    """Those that one or more objects of an image cover, as (height, width)."""
    covered: Bools = coco_mask.decode(coco_mask.merge(rles)).view(bool)
    return covered


def read_drawings(source: Path, encoding: str = "utf-8-sig", truth: Drawings | None = None) -> Drawings:
    """From COCO's file, or LabelMe's file or folder. Bare results take the images and classes of `truth`."""
    if source.is_dir():
        shapes = labelme.read_folder(source, by_stem(source, visible_files(source), [".json"]), encoding)
        shapes = with_photographs(shapes, photographs_in(source))
    elif labelme.has_shapes(source):
        shapes = labelme.read_folder(source, {source.stem: source}, encoding)
    else:
        shapes = _coco(source, encoding, truth)
    if len(shapes) and not shapes.has_outlines:
        raise InputError(f'{source}: Its objects have no "segmentation". Rank boxes with {command("boxes")}.')
    shapes = shapes.drawn()
    assert shapes.masks is not None
    names, sizes = shapes.images.shown(), shapes.image_sizes()
    if (is_unknown := np.isnan(sizes).any(axis=1)).any():
        name = quoted(names[is_unknown.argmax()])
        raise InputError(f"{source}: The size of the image {name} is not known. Give its width and height.")
    objects = list(zip(shapes.class_.tolist(), shapes.masks.rles(), strict=True))
    on_image = rows_by_code(shapes.image, len(names))
    images = [
        Drawing(name, image_id, int(height), int(width), [objects[row] for row in rows])
        for name, image_id, (width, height), rows in zip(
            names, shapes.images.ids, sizes, on_image, strict=False
        )
    ]
    return Drawings(shapes.classes.shown(), shapes.classes.ids, images, shapes.notes)


def _coco(source: Path, encoding: str, truth: Drawings | None) -> BoxSet:
    data = coco.read_file(source, encoding)
    if coco.has_scores(data):
        raise InputError(
            f"{source}: Its objects have scores, and a mask has none. "
            f"Rank them with {command('boxes')} and {option('shape', 'mask')}."
        )
    shapes = coco.read_unscored(data, str(source), needs_boxes=False)
    if truth is None or shapes.sizes is not None:
        return shapes

    def placed(noun: str, given: Catalogue, codes: Ints, known: Catalogue) -> Ints:
        places = known.places(given.ids)[codes]
        shapes.refuse(places < 0, f"The truth has no {noun} with this id. Give the truth's ids.")
        return places

    images = Catalogue([image.id for image in truth.images], [image.name for image in truth.images])
    classes = Catalogue(truth.class_ids, truth.classes)
    return replace(
        shapes,
        images=images,
        classes=classes,
        image=placed("image", shapes.images, shapes.image, images),
        class_=placed("category", shapes.classes, shapes.class_, classes),
        sizes=known_sizes([(image.width, image.height) for image in truth.images]),
    )
