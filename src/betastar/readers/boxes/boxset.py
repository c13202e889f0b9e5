"""The objects of one file or folder, whatever its format."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from betastar.core.arrays import Bools, Floats, Ints
from betastar.core.grouping import positions
from betastar.core.matching.outlines import Masks
from betastar.errors import Answer, InputError
from betastar.readers.boxes.options import BoxFormat
from betastar.readers.boxes.outlines import Outline, draw
from betastar.readers.submissions import OrganiserError
from betastar.spelling import option
from betastar.words import listed, quoted

Format = Literal["COCO", "YOLO", "text in pixels", "VOC", "LabelMe", "arrays"]

HAVE_IDS: tuple[Format, ...] = "COCO", "arrays"
"""The others know an image by its name alone."""
UNLABELLED = "object"
"""The class of boxes that are given without any."""
NUMBER_LIMIT = 10**9
ORDERS: dict[Format, str] = {
    "COCO": "A bbox must be [left, top, width, height], in pixels.",
    "YOLO": "A line must be class, centre x, centre y, width and height, as shares of the image, "
    "and then a prediction's confidence.",
    "text in pixels": "A line must be a class, a prediction's confidence, and then two corners (xyxy) "
    "or the top left corner and a size (xywh). For the box first and the class last, add -class to either.",
    "VOC": "xmin and ymin must be the top left corner, in pixels.",
    "LabelMe": "Points must be in pixels.",
    "arrays": 'Say how the boxes are laid out with box_format: "xyxy", "xywh" or "cxcywh".',
}


class Catalogue(NamedTuple):
    """Images or classes, as one file knows them."""

    ids: Sequence[int | str]
    names: Sequence[str] | None = None
    is_complete: bool = True
    """Otherwise there may be more, on which or of which there is no object."""

    def shown(self) -> list[str]:
        return list(self.names or map(str, self.ids))

    def places(self, ids: Sequence[int | str]) -> Ints:
        """Where each of some ids stands, or −1. 7 and "7" are one id."""
        return places_among(map(str, self.ids), map(str, ids))

    def with_unknown(self, given: Sequence[str], places: Ints) -> tuple[Self, Ints]:
        """With those of the given added that have no place yet, and the places of all."""
        new, places = np.flatnonzero(places < 0), places.copy()
        places[new] = len(self.ids) + np.arange(len(new))
        return self.extended([given[at] for at in new.tolist()]), places

    def extended(self, added: Sequence[str]) -> Self:
        return self._replace(ids=[*self.ids, *added], names=self.names and [*self.names, *added])


class Checked(NamedTuple):
    """What LVIS says beside its objects, as rows of an image and a class."""

    absent: Ints
    """It was looked for, and is not there."""
    partly_marked: Ints


@dataclass(frozen=True, eq=False)
class BoxSet:
    place: str
    format: Format
    images: Catalogue
    classes: Catalogue
    image: Ints
    """The position of each box's image in `images`."""
    class_: Ints
    boxes: Floats
    """Left, top, width and height: in pixels, or for YOLO as shares of the image."""
    confidence: Floats
    """The truth has none, and holds ones."""
    locate: Callable[[int], str]
    """The file and the line of a box."""
    sizes: Floats | None = None
    """Each image's width and height, with NaN where they are not given."""
    crowd: Bools | None = None
    ignored: Bools | None = None
    difficult: Bools | None = None
    checked: Checked | None = None
    has_outlines: bool = False
    outline: Callable[[int], Outline] = field(default=lambda _: [])
    """That of an object, in the units of its box. A reader may leave it out unless masks are matched."""
    masks: Masks | None = None
    """The outlines, once they are drawn. All is then in pixels."""
    fields: Callable[[], Sequence[Mapping[str, object]]] | None = None
    """Reads all that the source says of each image."""
    box_format: BoxFormat = "xywh"
    """How the source laid its boxes out."""
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.image)

    @property
    def in_shares(self) -> bool:
        return self.format == "YOLO" and self.masks is None

    @property
    def shapes(self) -> Floats | Masks:
        """What is matched."""
        return self.boxes if self.masks is None else self.masks

    def excused(self) -> dict[str, Bools]:
        """The objects that need not be found, by what they are called."""
        kinds = {"crowd": self.crowd, "ignored object": self.ignored, "difficult object": self.difficult}
        return {noun: marks for noun, marks in kinds.items() if marks is not None and marks.any()}

    def image_sizes(self) -> Floats:
        sizes = np.full((len(self.images.ids), 2), np.nan)
        if self.sizes is not None:
            sizes[: len(self.sizes)] = self.sizes
        return sizes

    def check(self) -> None:
        lowest, highest = self.boxes.min(initial=0), self.boxes.max(initial=0)
        if not (lowest > -NUMBER_LIMIT and highest < NUMBER_LIMIT and np.isfinite(self.confidence).all()):
            self.refuse(
                ~((np.abs(self.boxes) < NUMBER_LIMIT).all(axis=1) & np.isfinite(self.confidence)),
                f"A number of this box is NaN, or beyond {NUMBER_LIMIT:,}. Correct it, or remove the box.",
            )
        self.refuse(
            np.minimum(self.boxes[:, 2], self.boxes[:, 3]) < 0,
            f"This box has a negative width or height. {ORDERS[self.format]}",
        )

    def need_sizes(self, sizes: Floats, purpose: str) -> None:
        """Stop at the first box whose row of `sizes` is not known."""
        if (is_unknown := np.isnan(sizes).any(axis=1)).any():
            row = int(is_unknown.argmax())
            name = quoted(self.images.shown()[self.image[row]])
            raise OrganiserError(
                f"{self.locate(row)}: {purpose} takes the size of the image {name}, and its photograph is "
                f"missing or cannot be read. Give the folder of photographs with {option('images')}."
            )

    def drawn(self) -> Self:
        """With masks. An image of unknown size takes that of the run lengths on it."""
        sizes = self.image_sizes()
        if self.format == "YOLO":
            self.need_sizes(sizes[self.image], "Drawing this outline")
        masks = draw(self.outline, sizes[self.image], self.locate, in_shares=self.in_shares)
        sizes[self.image] = masks.sizes
        self.refuse(
            (sizes[self.image] != masks.sizes).any(axis=1),
            "This mask has another size than a later one on its image. Save all at the size of the image.",
        )
        return replace(self, sizes=sizes, masks=masks)

    def image_field(self, name: str) -> list[str]:
        """Each image's value of a field, such as its video. "folder" is the one in its file's name."""
        records = self.fields() if self.fields else [{}] * len(self.images.ids)
        if name == "folder" and not any(name in record for record in records):
            return [path.replace("\\", "/").rpartition("/")[0] or "." for path in self.images.shown()]
        for image, record in zip(self.images.shown(), records, strict=True):
            if record.get(name) is None:
                raise InputError(
                    f"{self.place}: The image {quoted(image)} has no {quoted(name)}. Images can be grouped "
                    f"by {listed(['folder', *record], most=12)}."
                )
        return [str(record[name]) for record in records]

    def refuse(self, faulty: Bools | np.bool_, message: str, *answers: Answer) -> None:
        """Raise at the first faulty box, if there is one."""
        if faulty.any():
            raise InputError(f"{self.locate(int(faulty.argmax()))}: {message}", *answers)


def places_among(known: Iterable[str], given: Iterable[str]) -> Ints:
    """Where each of the given is among the known, or −1."""
    place = positions(known)
    return np.array([place.get(key, -1) for key in given], np.int64)


def known_sizes(sizes: ArrayLike | Sequence[Sequence[float | None]]) -> Floats:
    """Widths and heights of images, with NaN for any that no image has, such as 0."""
    numbers = np.array(sizes, float).reshape(-1, 2)
    return np.where((numbers >= 1) & (numbers < NUMBER_LIMIT), numbers, np.nan)


@np.errstate(invalid="ignore", over="ignore")  # BoxSet.check refuses such numbers, and says where they are.
def as_xywh(boxes: Floats, box_format: BoxFormat) -> Floats:
    first, second = boxes[:, :2], boxes[:, 2:]
    if box_format == "xyxy":
        return np.hstack([first, second - first])
    return np.hstack([first - second / 2, second]) if box_format == "cxcywh" else boxes
