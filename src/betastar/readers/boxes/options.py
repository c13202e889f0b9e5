"""What the user says about the files, and about what to count in them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from betastar.errors import Answer, InputError
from betastar.model.arguments import check_share
from betastar.spelling import option
from betastar.words import phrase

BoxFormat = Literal["xyxy", "xywh", "cxcywh"]
PixelFormat = Literal["xyxy", "xywh", "xyxy-class", "xywh-class"]
Task = Literal["detect", "segment", "pose"]

AS_WRITTEN = Answer({"as_written": True}, "take them as they are")
_CHOICES = {
    "box_format": ("xyxy", "xywh", "cxcywh"),
    "shape": ("box", "mask"),
    "yolo": ("detect", "segment", "pose", None),
    "first_class": (0, 1, None),
    "pixel_boxes": (*get_args(PixelFormat), None),
    "image_id": ("id", "name", None),
}


@dataclass(frozen=True, eq=False)
class BoxOptions:
    """The keywords of `rank_boxes`, which describes them."""

    class_names: str | Path | Sequence[str] | Mapping[int, str] | None = None
    box_format: BoxFormat = "xyxy"
    shape: Literal["box", "mask"] = "box"
    images: str | Path | None = None
    split: str | None = None
    yolo: Task | None = None
    first_class: int | None = None
    pixel_boxes: PixelFormat | None = None
    image_id: Literal["id", "name"] | None = None
    as_written: bool = False
    keep_going: bool = False
    encoding: str = "utf-8-sig"
    min_iou: float = 0.5
    pos_label: object = ()
    by: str | Sequence[str] = ()
    cluster: str | None = None
    average: str | None = None

    def __post_init__(self) -> None:
        check_share(option("min_iou"), self.min_iou)
        for keyword, choices in _CHOICES.items():
            if (given := getattr(self, keyword)) not in choices:
                among = phrase([repr(choice) for choice in choices if choice is not None])
                raise InputError(f"{option(keyword)} is {given!r}. Choose among {among}.")
