"""LabelMe's layout: a JSON file of shapes for each image."""

import re
from collections.abc import Mapping, Sequence
from math import dist
from pathlib import Path

import msgspec
import numpy as np

from betastar.core.arrays import Floats
from betastar.core.grouping import coded
from betastar.errors import InputError
from betastar.readers.boxes.boxset import NUMBER_LIMIT, BoxSet, Catalogue, known_sizes
from betastar.readers.boxes.folders import read_text
from betastar.readers.boxes.outlines import box_around
from betastar.readers.paths import located
from betastar.readers.raw import read_bytes
from betastar.words import counted, listed, quoted

NO_OBJECTS = NOT_JUDGED, HOLE = "__ignore__", "_background_"
"""The labels that LabelMe reserves."""
_ANGLES = np.radians(np.arange(360))
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


class _Shape(msgspec.Struct, gc=False):
    label: str | int
    points: list[tuple[float, float]]
    shape_type: str | None = None
    group_id: int | str | None = None


class _File(msgspec.Struct, rename="camel"):
    shapes: list[_Shape]
    image_width: float | None = None
    image_height: float | None = None


def read_folder(
    folder: Path, files: Mapping[str, Path], encoding: str, unwanted: Sequence[str] = ()
) -> BoxSet:
    """An image is known by its JSON file's name, since the imagePath within is often out of date."""
    sizes, image, labels, places, outlines, boxes = [], [], [], [], [], []
    left_out = []
    for number, file in enumerate(files.values()):
        content = _parse(file, encoding)
        sizes.append((content.image_width, content.image_height))
        for place, label, polygons in _objects(file, content.shapes):
            if label in unwanted:
                left_out.append(label)
                continue
            image.append(number)
            labels.append(label)
            places.append(place)
            outlines.append(polygons)
            with located(place):
                boxes.append(box_around(polygons))
    classes, class_ = coded(labels)
    return BoxSet(
        str(folder),
        "LabelMe",
        Catalogue(list(files), list(files), is_complete=False),
        Catalogue(classes, classes, is_complete=False),
        np.array(image, np.int64),
        class_,
        np.array(boxes, float).reshape(-1, 4),
        np.ones(len(image)),
        places.__getitem__,
        known_sizes(sizes),
        has_outlines=True,
        outline=outlines.__getitem__,
        notes=(f"Left out {counted(len(left_out), 'shape')} labelled {listed(left_out)}.",)
        if left_out
        else (),
    )


def has_shapes(file: Path) -> bool:
    with located(str(file)):
        # UTF-16 has a zero beside each of these letters.
        return bool(re.search(rb'"shapes"\s*:', read_bytes(file).replace(b"\0", b"")))


def _parse(file: Path, encoding: str) -> _File:
    try:
        return msgspec.json.decode(read_text(file, encoding), type=_File, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            f'{file}: {error}. In a folder, each JSON file must be LabelMe\'s, with "shapes" that have a '
            '"label" and "points". Give a COCO data set as its file.'
        ) from None


def _objects(file: Path, shapes: Sequence[_Shape]) -> list[tuple[str, str, list[Floats]]]:
    """Shapes with one label and one group are the parts of one object."""
    objects: dict[object, tuple[str, str, list[Floats]]] = {}
    for number, shape in enumerate(shapes, 1):
        place, label = f"{file}, shape {number:,}", str(shape.label).strip()
        key = number if shape.group_id is None else (label, shape.group_id)
        with located(place):
            objects.setdefault(key, (place, label, []))[2].append(_polygon(shape).ravel())
    return list(objects.values())


def _polygon(shape: _Shape) -> Floats:
    kind = shape.shape_type or "polygon"
    match kind, shape.points:
        case ("polygon", [_, _, _, *_]) | ("rectangle" | "oriented_rectangle", [_, _, _, _]):
            return np.array(shape.points)
        case "rectangle", [(left, top), (right, bottom)]:
            return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        case "circle", [centre, edge]:
            return np.asarray(min(dist(centre, edge), NUMBER_LIMIT) * _CIRCLE + centre)
        case "polygon" | "rectangle" | "oriented_rectangle" | "circle", points:
            raise InputError(f"No {kind} has {counted(len(points), 'point')}. Draw it again, or remove it.")
    raise InputError(
        f"A shape of the type {quoted(kind)} cannot be read. Draw it as a polygon, a rectangle or a circle, "
        "or remove it."
    )
