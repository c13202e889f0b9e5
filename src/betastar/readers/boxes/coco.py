"""COCO JSON: a data set with its annotations, or a list of results."""

import re
import struct
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from io import BytesIO
from math import nan
from os import PathLike
from pathlib import Path
from typing import BinaryIO, ClassVar, Generic, TypeVar

import msgspec
import numpy as np

from betastar.core.arrays import Floats, Ints
from betastar.core.grouping import Coder, positions
from betastar.errors import InputError
from betastar.readers.boxes.boxset import BoxSet, Catalogue, Checked, known_sizes
from betastar.readers.boxes.outlines import Outline, RunLengths, box_around, draw
from betastar.readers.paths import located, place_of
from betastar.readers.raw import can_stream, decode, read_bytes
from betastar.words import quoted

Id = int | str
Fields = Mapping[str, object]
InMemory = Mapping[str, Sequence[Fields]] | Sequence[Fields]
"""A data set, or a list of results."""
Locate = Callable[[int], str]

PIECE_BYTES = 2**17
_BETWEEN_RECORDS = re.compile(rb"\}\s*(,)\s*\{")
_PACKED_BOX = np.dtype([("tag", "u1"), ("sides", [("tag", "u1"), ("number", ">f8")], 4), ("end", "u1")])
_NO_OUTLINE = msgspec.Raw(b"null")
_OUTLINE = msgspec.json.Decoder(list[list[float]] | RunLengths | None, strict=False)


class _Bbox(msgspec.Struct, array_like=True, frozen=True, gc=False):
    left: float = nan
    top: float = nan
    width: float = nan
    height: float = nan
    end: None = None
    """A fifth number fails here, since msgspec would not say which array is too long."""


class _Box(msgspec.Struct, gc=False):
    image_id: Id
    category_id: Id
    bbox: _Bbox = _Bbox()
    segmentation: msgspec.Raw = _NO_OUTLINE
    """Decoded only if it is needed."""


class _Object(_Box, gc=False):
    iscrowd: int | bool | None = 0
    ignore: int | bool | None = 0
    score: ClassVar[float] = 1.0
    file_name: ClassVar[None] = None


class _Result(_Box, gc=False, kw_only=True):
    score: float
    file_name: str | None = None


class _Image(msgspec.Struct):
    id: Id
    file_name: str | None = None
    width: float | None = None
    height: float | None = None
    neg_category_ids: list[Id] | None = None
    not_exhaustive_category_ids: list[Id] = []


class _Category(msgspec.Struct):
    id: Id
    name: str | None = None


Record = TypeVar("Record", _Object, _Result)


class _DataSet(msgspec.Struct, Generic[Record]):
    annotations: list[Record]
    images: list[_Image] = []
    categories: list[_Category] = []


class _Unread(msgspec.Struct):
    annotations: list[msgspec.Raw]
    images: list[dict[str, object]] = []


_RESULTS = msgspec.json.Decoder(list[_Result])
_NO_PLAIN_LIST = msgspec.DecodeError, RecursionError, UnicodeError
"""It is a whole data set, has numbers in quotes, or has a fault that a reading of the whole will name."""


def read_file(path: str | PathLike[str], encoding: str) -> bytes:
    """As UTF-8."""
    with located(place_of(path)):
        data = read_bytes(path)
        return data if encoding == "utf-8-sig" and data.isascii() else decode(data, encoding).encode()


def to_json(given: InMemory, place: str) -> bytes:
    """Records in memory, which may hold NumPy's numbers, tensors, or the bytes of pycocotools' runs."""
    try:
        if isinstance(given, Mapping):
            given = {**given, "annotations": list(map(_with_runs_as_text, given["annotations"]))}
        else:
            given = list(map(_with_runs_as_text, given))
        return msgspec.json.encode(given, enc_hook=lambda value: value.tolist())
    except (AttributeError, TypeError) as error:
        raise InputError(
            f"{place}: It holds what COCO JSON cannot ({error}). Give numbers and text."
        ) from None


def _with_runs_as_text(record: Fields) -> Fields:
    """JSON would have bytes in base64."""
    runs = record.get("segmentation")
    if isinstance(runs, dict) and isinstance(runs.get("counts"), bytes):
        return {**record, "segmentation": runs | {"counts": runs["counts"].decode("latin-1")}}
    return record


def has_scores(data: bytes) -> bool:
    """Whether every record is a result with a score."""
    try:
        return bool(_decode(data, "", _Result).annotations)
    except InputError:
        return False


def read_truth(data: bytes, place: str, *, needs_boxes: bool = True) -> BoxSet:
    truth = read_unscored(data, place, needs_boxes=needs_boxes)
    if truth.sizes is None:
        raise InputError(
            f'{place}: It lists no "images", so it is not a COCO data set. '
            "Give the truth first, and then the predictions."
        )
    return truth


def read_unscored(data: bytes, place: str, *, needs_boxes: bool) -> BoxSet:
    """A data set, or a bare list of objects."""
    content = _decode(data, place, _Object)
    truth = _box_set(content, data, place, needs_boxes)
    crowd = np.array([bool(record.iscrowd) for record in content.annotations], bool)
    ignored = np.array([bool(record.ignore) for record in content.annotations], bool) & ~crowd

    def fields() -> list[dict[str, object]]:
        by_id = {str(image["id"]): image for image in msgspec.json.decode(data, type=_Unread).images}
        return [by_id.get(str(image_id), {}) for image_id in truth.images.ids]

    return replace(
        truth, crowd=crowd, ignored=ignored, checked=_checked(truth, content.images), fields=fields
    )


def read_predictions(data: bytes, place: str, *, needs_boxes: bool = True) -> BoxSet:
    with suppress(*_NO_PLAIN_LIST):
        return _plain_list(BytesIO(data), place, partial(_locate, data, place), needs_boxes)
    return _box_set(_decode(data, place, _Result), data, place, needs_boxes)


def stream_predictions(path: str | PathLike[str], encoding: str, *, needs_boxes: bool) -> BoxSet:
    """The same from a file, which is held whole only if it must be."""
    place = place_of(path)

    def locate(row: int) -> str:
        return _locate(read_file(path, encoding), place, row)

    if can_stream(Path(path), encoding):
        with suppress(OSError, *_NO_PLAIN_LIST), Path(path).open("rb") as file:
            return _plain_list(file, place, locate, needs_boxes)
    return read_predictions(read_file(path, encoding), place, needs_boxes=needs_boxes)


def _plain_list(file: BinaryIO, place: str, locate: Locate, needs_boxes: bool) -> BoxSet:
    columns = _Columns(place, locate, needs_boxes)
    for piece in _pieces(file):
        columns.add(_RESULTS.decode(piece))
    return columns.box_set([], [])


def _pieces(file: BinaryIO) -> Iterator[bytes]:
    """A list of records as shorter lists, so that the decoded records never fill the memory.

    A cut that is not between two of the list's records leaves a piece that cannot be decoded.

    >>> list(_pieces(BytesIO(b'[{"a": 1}, {"a": 2}, {"a": 3}]')))
    [b'[{"a": 1}]', b'[ {"a": 2}, {"a": 3}]']
    """
    uncut: list[bytes] = []
    while block := file.read(PIECE_BYTES):
        if cut := _BETWEEN_RECORDS.search(block):
            yield b"".join([*uncut, block[: cut.start(1)], b"]"])
            uncut, block = [b"["], block[cut.end(1) :]
        uncut.append(block)
    yield b"".join(uncut)


def _box_set(content: _DataSet[Record], data: bytes, place: str, needs_boxes: bool) -> BoxSet:
    columns = _Columns(place, partial(_locate, data, place), needs_boxes)
    columns.add(content.annotations)
    return columns.box_set(content.images, content.categories)


class _Columns:
    """What is kept of a file's records."""

    def __init__(self, place: str, locate: Locate, needs_boxes: bool) -> None:
        self.place, self.locate, self.needs_boxes = place, locate, needs_boxes
        self.image_ids, self.class_ids = Coder[Id](), Coder[Id]()
        # Unlike NumPy's, these arrays grow in place.
        self.image, self.class_, self.boxes, self.confidence = array("q"), array("q"), array("d"), array("d")
        self.file_names: dict[tuple[Id, str | None], None] = {}
        self.segmentations: list[msgspec.Raw] = []

    def add(self, records: Sequence[_Object | _Result]) -> None:
        if self.needs_boxes:
            self.boxes.frombytes(_boxes(records, self.locate, len(self.image)).tobytes())
        self.image.frombytes(self.image_ids([record.image_id for record in records]).tobytes())
        self.class_.frombytes(self.class_ids([record.category_id for record in records]).tobytes())
        self.confidence.frombytes(struct.pack(f"{len(records)}d", *[record.score for record in records]))
        if records and records[0].file_name:
            # Ultralytics names the file, since its ids are not those of the data set.
            self.file_names |= {(record.image_id, record.file_name): None for record in records}
        if not self.needs_boxes:
            self.segmentations += [record.segmentation for record in records]
        elif not self.segmentations:
            # Outlines are then only worth a note, and a few records tell enough.
            self.segmentations += [record.segmentation for record in records[:100]]

    def box_set(self, listed: Sequence[_Image], categories: Sequence[_Category]) -> BoxSet:
        # Equal confidences are taken in the order of the images' ids.
        listed = sorted(listed, key=lambda entry: (isinstance(entry.id, str), entry.id))
        image_names = [(entry.id, entry.file_name) for entry in listed] or list(self.file_names)
        images, image = self._catalogue("images", image_names, self.image_ids, np.asarray(self.image))
        class_names = [(category.id, category.name) for category in categories]
        classes, class_ = self._catalogue("categories", class_names, self.class_ids, np.asarray(self.class_))
        sizes = {entry.id: (entry.width, entry.height) for entry in listed}
        segmentations = self.segmentations
        return BoxSet(
            self.place,
            "COCO",
            images,
            classes,
            image,
            class_,
            np.asarray(self.boxes).reshape(-1, 4) if self.needs_boxes else np.zeros((len(image), 4)),
            np.asarray(self.confidence),
            self.locate,
            known_sizes(list(sizes.values())) if listed else None,
            has_outlines=max(map(len, segmentations), default=0) > len(_NO_OUTLINE),
            outline=lambda row: _outline(segmentations[row]),
        )

    def _catalogue(
        self, key: str, listed: Sequence[tuple[Id, str | None]], used: Coder[Id], codes: Ints
    ) -> tuple[Catalogue, Ints]:
        """The images or categories, as listed or else as used, and the position of each box's among them."""
        if not listed:
            return Catalogue(used.distinct), codes
        entries = list(dict.fromkeys(listed))
        ids, names = [entry_id for entry_id, _ in entries], [name for _, name in entries if name]
        catalogue = Catalogue(ids, names if len(names) == len(ids) else None)
        if (is_repeated := catalogue.places(ids) != np.arange(len(ids))).any():
            twice = ids[is_repeated.argmax()]
            raise InputError(
                f'{self.place}: Two of its "{key}" have the id {twice}. Give each an id of its own.'
            )
        places = catalogue.places(used.distinct)[codes]
        if (is_unknown := places < 0).any():
            row = int(is_unknown.argmax())
            unknown = quoted(str(used.distinct[codes[row]]))
            raise InputError(f'{self.locate(row)}: The id {unknown} is not among the "{key}". Add it there.')
        return catalogue, places


def _boxes(records: Sequence[_Box], locate: Locate, first_row: int) -> Floats:
    """An object without a bbox has the box around its outline."""
    # MessagePack lays floats out at a fixed width, in a third of the time that NumPy takes to collect them.
    packed = msgspec.msgpack.encode([record.bbox for record in records])
    header = len(packed) - len(records) * _PACKED_BOX.itemsize
    boxes = np.frombuffer(packed, _PACKED_BOX, offset=header)["sides"]["number"].astype(float)
    runs = {}
    for row in np.flatnonzero(np.isnan(boxes[:, 3])).tolist():
        try:
            outline = _outline(records[row].segmentation) if np.isnan(boxes[row]).all() else []
            if not outline:
                raise InputError(
                    "In COCO JSON each object has a bbox, and a bbox is four numbers. Give it one."
                )
            if isinstance(outline, RunLengths):
                runs[row] = outline
            else:
                boxes[row] = box_around(outline)
        except InputError as error:
            raise error.at(locate(first_row + row)) from None
    if rows := list(runs):
        no_sizes = np.full((len(rows), 2), nan)
        masks = draw(lambda at: runs[rows[at]], no_sizes, lambda at: locate(first_row + rows[at]))
        boxes[rows] = masks.boxes()
    return boxes


def _outline(segmentation: msgspec.Raw) -> Outline:
    try:
        return _OUTLINE.decode(segmentation) or []
    except msgspec.DecodeError as error:
        raise InputError(
            f'{error}. A segmentation is a list of polygons, as in [[x, y, x, y, x, y]], or has "size" and '
            '"counts". Correct it.'
        ) from None


def _checked(truth: BoxSet, images: Sequence[_Image]) -> Checked | None:
    """LVIS says which classes it looked for in each image."""
    if all(image.neg_category_ids is None for image in images):
        return None
    image_at, class_at = (positions(map(str, listed.ids)) for listed in (truth.images, truth.classes))

    def pairs(classes_of: Callable[[_Image], Sequence[Id]]) -> Ints:
        found = [
            (image_at[str(image.id)], class_at[class_id])
            for image in images
            for class_id in map(str, classes_of(image))
            if class_id in class_at
        ]
        return np.array(found, np.int64).reshape(-1, 2)

    return Checked(
        pairs(lambda image: image.neg_category_ids or ()),
        pairs(lambda image: image.not_exhaustive_category_ids),
    )


def _decode(data: bytes, place: str, kind: type[Record]) -> _DataSet[Record]:
    layouts = list[kind] | _DataSet[kind]  # type: ignore[valid-type]
    try:
        found: list[Record] | _DataSet[Record] = msgspec.json.decode(data, type=layouts, strict=False)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).replace("Expected `null`", "Expected no more").partition(" - at ")
        if record := re.match(r"`\$(?:\.annotations)?\[(\d+)\]", path):
            place = _locate(data, place, int(record[1]))
        needed = (
            "annotations has image_id, category_id and bbox"
            if kind is _Object
            else "results has image_id, category_id, bbox and score"
        )
        raise InputError(
            f"{place}: {cause}{f' at {path}' if path else ''}. In COCO JSON, each of the {needed}, "
            "and a bbox is four numbers."
        ) from None
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        byte = re.search(r"\(byte (\d+)\)", str(error))
        line = data.count(b"\n", 0, int(byte[1]) if byte else len(data.rstrip())) + 1
        raise InputError(
            f"{place}, line {line:,}: {error}. Give a whole file of COCO JSON in UTF-8, with no NaN in it, "
            "or a folder of YOLO, VOC or LabelMe files."
        ) from None
    return _DataSet(found) if isinstance(found, list) else found


def _locate(data: bytes, place: str, index: int) -> str:
    """Lines are counted only once an object has to be named."""
    try:
        found = msgspec.json.decode(data, type=list[msgspec.Raw] | _Unread)
    except (msgspec.DecodeError, RecursionError):
        return f"{place}, object {index + 1:,}"
    start = -1
    for record in (found if isinstance(found, list) else found.annotations)[: index + 1]:
        start = data.index(record, start + 1)
    line = data.count(b"\n", 0, start) + 1
    return f"{place}, line {line:,}, object {index + 1:,}"
