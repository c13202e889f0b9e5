"""The objects of a COCO file or a LabelMe folder, as the masks of its images."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

import numpy as np

from betastar.core.arrays import Array, Bools, Ints
from betastar.core.images.runs import RunLengths, Runs, Shape
from betastar.errors import InputError
from betastar.readers.images.colours import COLOUR, UNNUMBERED
from betastar.readers.images.listing import Listing, Parts, Tree, is_image
from betastar.readers.images.pairing import stem
from betastar.readers.images.pixels import ImageSource, read_mask
from betastar.readers.images.rasters.raster import MAX_PIXELS, check_limit
from betastar.readers.paths import located
from betastar.spelling import option
from betastar.words import listed

if TYPE_CHECKING:
    from betastar.core.matching.outlines import Rle
    from betastar.readers.boxes.drawings import Drawings

_LOOKED_AT, _FEW_VALUES = 5, 16
VOID, HOLE = -1, 0
"""The values of LabelMe's labels for what is not judged, and for holes. Both rub out what lies below."""


@dataclass(frozen=True, eq=False)
class Shapes:
    """The objects on one image, in the order in which they were drawn. They may overlap."""

    shape: Shape
    objects: Sequence["Rle"]
    values: Array
    """The value of each object's class."""

    def covered(self, chosen: Bools) -> Bools:
        """The pixels of the chosen objects."""
        from betastar.readers.boxes.drawings import pixels

        covered = np.zeros(self.shape, bool, order="F")
        drawn = np.flatnonzero(chosen | (self.values <= HOLE)).tolist()
        for is_chosen, numbers in groupby(drawn, chosen.item):
            layer = pixels([self.objects[number] for number in numbers])
            covered = covered | layer if is_chosen else covered & ~layer
        return covered

    def by_class(self, chosen: Bools) -> Runs:
        """Each class whole, so that a pixel may have several."""
        labels = np.unique(self.values[chosen])
        layers = [Runs.of(self.covered(self.values == label)) for label in labels]
        return Runs.overlaid(self.shape, layers, labels)

    def by_object(self, chosen: Bools) -> Runs:
        """A pixel of several objects belongs to the smallest, which would otherwise be hidden."""
        from pycocotools.mask import area

        # Both run down the columns, as the pixels of an object are numbered.
        owners, last_rubbed = np.zeros((2, math.prod(self.shape)), np.int32)
        for number, pixels in self._pixels(np.flatnonzero(self.values <= HOLE).tolist()):
            last_rubbed[pixels] = number
        numbers = sorted(np.flatnonzero(chosen).tolist(), key=lambda number: -int(area(self.objects[number])))
        for number, pixels in self._pixels(numbers):
            owners[pixels[last_rubbed[pixels] <= number]] = number + 1
        coded = RunLengths.of(owners.reshape(self.shape, order="F"))
        return coded.where(coded.values > 0, with_values=True)

    def _pixels(self, numbers: Sequence[int]) -> Iterator[tuple[int, Ints]]:
        """Each of these objects, with the positions of its pixels."""
        from betastar.core.matching.outlines import positions

        if numbers:
            yield from zip(numbers, positions([self.objects[number] for number in numbers]), strict=True)


def is_labelme(tree: Tree) -> bool:
    """Whether a folder holds LabelMe's files. Its images are then photographs, and never masks."""
    files = {path for path in tree.strays if path.suffix.lower() == ".json"}
    if not files:
        return False
    from betastar.readers.boxes.labelme import has_shapes

    if not any(map(has_shapes, files)):
        return False
    labelled = {path.with_suffix("") for path in files}
    for listing in tree.listings.values():
        unlabelled = [file for file in listing.files if listing.path / stem(file) not in labelled]
        for file in unlabelled[:_LOOKED_AT]:
            if _looks_like_a_mask(ImageSource.of_file(listing.path / file)):
                raise InputError(
                    f"{listing.path / file}: this seems to be a mask, but among LabelMe's files it would be "
                    "a photograph with nothing on it. Keep the masks and the JSON files in separate folders."
                )
    return True


def _looks_like_a_mask(source: ImageSource) -> bool:
    try:
        mask = read_mask(source)
    except InputError:
        return False
    return not mask.binary and 0 < len(mask.marks) <= _FEW_VALUES and not mask.shown.all()


class ShapeReader:
    """Reads the truth's shapes and then each method's, and gives a class the same value in all of them."""

    def __init__(self, class_names: Sequence[str]) -> None:
        self._listed = bool(class_names)
        self._truth: Drawings | None = None
        self._values = {name: float(value) for value, name in enumerate(class_names) if name}
        self._agreed = dict(self._values)
        """Those that the list or the truth gives, and not some other method."""

    @property
    def names(self) -> dict[float, str]:
        return {value: name for name, value in self._values.items() if value}

    def read(self, root: Path, notes: list[str], is_truth: bool) -> dict[Parts, Listing]:
        from betastar.readers.boxes.drawings import read_drawings

        drawings = read_drawings(root, truth=self._truth)
        if not drawings.images:
            raise InputError(f"{root} lists no image.")
        notes += drawings.notes
        with located(str(root)):
            values = self._class_values(drawings, is_truth)
        if is_truth:
            self._truth, self._agreed = drawings, dict(self._values)
        return _listings(root, drawings, values)

    def _class_values(self, drawings: "Drawings", is_truth: bool) -> dict[int, float]:
        """By the position of each class in use."""
        from betastar.readers.boxes import labelme

        reserved = {labelme.NOT_JUDGED: VOID, labelme.HOLE: HOLE}
        used = sorted({class_ for image in drawings.images for class_, _ in image.objects})
        names = {class_: drawings.classes[class_] for class_ in used}
        new = [class_ for class_, name in names.items() if not (name in reserved or self._agreed.get(name))]
        if new and is_truth and self._listed:
            raise InputError(
                f"{option('class_names')} gives no value to {listed(names[class_] for class_ in new)}. "
                "List the background first, and then every class in the order of their values."
            )
        # COCO's ids serve as values, unless one is the background's 0.
        ids = {class_: str(drawings.class_ids[class_]) for class_ in new}
        has_ids = all(id_.isdecimal() and 0 < int(id_) < COLOUR for id_ in ids.values())
        by_id = {class_: float(id_) for class_, id_ in ids.items()} if has_ids else {}
        if by_id and not is_truth and self._truth is None:
            # Beside label images, each method answers with its own ids.
            known = self._values | reserved
            return {class_: by_id.get(class_) or known[name] for class_, name in names.items()}
        if is_truth:
            self._values |= {names[class_]: value for class_, value in by_id.items()}
        for name in sorted({names[class_] for class_ in new}):
            if not self._values.get(name):
                self._values[name] = float(UNNUMBERED + len(self._values))
        known = self._values | reserved
        return {class_: known[name] for class_, name in names.items()}


def _listings(root: Path, drawings: "Drawings", values: dict[int, float]) -> dict[Parts, Listing]:
    """As if each image were a file. The folders that all of COCO's names begin with say nothing."""
    paths = [PurePosixPath(image.name.replace("\\", "/")) for image in drawings.images]
    levels = zip(*(path.parent.parts for path in paths), strict=False)
    shared = 0 if root.is_dir() else len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    files: dict[Parts, list[str]] = defaultdict(list)
    sources: dict[Parts, dict[str, ImageSource]] = defaultdict(dict)
    for path, image in zip(paths, drawings.images, strict=True):
        file = path.name if is_image(path.name) and not root.is_dir() else f"{path.name}.json"
        folder = path.parent.parts[shared:]
        classes = np.array([values[class_] for class_, _ in image.objects], float)
        shapes = Shapes((image.height, image.width), [rle for _, rle in image.objects], classes)
        source = ImageSource(str(root.joinpath(*folder, file)), shapes)
        with located(source.place):
            check_limit(shapes.shape, MAX_PIXELS)
        files[folder].append(file)  # A name that repeats stays in this list, for pairing to refuse.
        sources[folder][file] = source
    return {
        folder: Listing(root.joinpath(*folder), sorted(files[folder]), sources[folder]) for folder in files
    }
