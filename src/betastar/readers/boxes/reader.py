"""The way in: which format a source is, and the truth that each method is joined to."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeGuard

from betastar.errors import Answer, InputError
from betastar.model.arguments import is_path
from betastar.readers.boxes import arrays, coco, folders, labelme, names, voc
from betastar.readers.boxes.boxset import BoxSet
from betastar.readers.boxes.join import join
from betastar.readers.boxes.misreadings import refuse_corners
from betastar.readers.boxes.options import BoxOptions
from betastar.readers.boxes.text import TextReader
from betastar.readers.paths import listed_sources, place_of, short_names, visible_files
from betastar.spelling import option
from betastar.words import quoted


class BoxReader:
    """A method's reading depends on the options and the truth, and never on another method."""

    def __init__(self, source: object, options: BoxOptions) -> None:
        self._root, self._options = _as_folder(source), options
        self._names, split = None, None
        if options.class_names is not None:
            self._names = names.class_names(options.class_names, options.encoding)
        if self._root:
            split = folders.choose_split(self._root, options.split, options.encoding)
        elif options.split:
            raise InputError(f"{option('split')} is for a folder of YOLO or VOC files. Leave it out.")
        pose_width = names.pose_width(split and split.folder, options)
        self._text = TextReader(options, options.yolo or ("pose" if pose_width else None), pose_width)
        photographs = folders.given_photographs(Path(options.images), options.split) if options.images else {}
        if split:
            truth = self._true_folder(split, photographs)
        else:
            truth = folders.with_photographs(self._records(source, "the truth", is_truth=True), photographs)
        self._check(truth)
        if options.shape == "mask":
            truth = truth.drawn()
            assert truth.masks is not None
            truth = replace(truth, boxes=truth.masks.boxes())
        elif not options.as_written:
            refuse_corners(truth)
        self.truth = truth

    def predictions(self, source: object, method: str) -> BoxSet:
        """In the truth's terms. Images and classes that only this method names come after the truth's."""
        folder = _as_folder(source)
        found = self._run(folder) if folder else self._records(source, method, is_truth=False)
        self._check(found)
        try:
            return join(self.truth, found, self._names, self._options)
        except InputError as error:
            if self._root and (split := self._options.split):
                images, encoding = found.images.shown(), self._options.encoding
                if answers := folders.better_splits(self._root, split, images, encoding):
                    raise type(error)(error.cause, *answers) from None
            raise

    def _check(self, boxes: BoxSet) -> None:
        boxes.check()
        if self._options.shape == "mask" and len(boxes) and not boxes.has_outlines:
            raise InputError(
                f"{boxes.place} has boxes, but no outlines.", Answer({"shape": "box"}, "match boxes")
            )

    def _records(self, source: object, name: str, *, is_truth: bool) -> BoxSet:
        read = coco.read_truth if is_truth else coco.read_predictions
        needs_boxes, encoding = self._options.shape == "box", self._options.encoding
        if is_path(source):
            if is_truth:
                return read(coco.read_file(source, encoding), place_of(source), needs_boxes=needs_boxes)
            return coco.stream_predictions(source, encoding, needs_boxes=needs_boxes)
        if _is_coco(source):
            return read(coco.to_json(source, name), name, needs_boxes=needs_boxes)
        if not isinstance(source, Iterable):
            raise InputError(f"{name}: Give a path, COCO's records, or a dict of arrays for each image.")
        return arrays.read_images(source, name, self._options, is_truth=is_truth)

    def _true_folder(self, split: folders.Split, photographs: Mapping[str, Path]) -> BoxSet:
        folder, listed = split
        kind, files = _label_files(folder)
        if listed is not None:
            files, blank = folders.in_list(files, listed)
            if not files:
                raise InputError(
                    f"{folder} has no file for any image of the split {quoted(str(self._options.split))}."
                )
        if photographs:
            folders.check_photographs(files, photographs, self._options.images)
        if kind == ".xml":
            truth = voc.read_folder(folder, files, self._options.encoding)
        elif kind == ".json":
            truth = labelme.read_folder(folder, files, self._options.encoding, labelme.NO_OBJECTS)
        else:
            truth = self._text.read(folder, files, self._names_in(folder), is_truth=True)
        if listed is not None:
            truth = folders.with_all_images(truth, blank)
        elif photographs:
            truth = folders.with_all_images(truth, photographs)
        if not photographs and kind != ".xml":
            photographs = folders.photographs_beside(folder)
        return folders.with_photographs(truth, photographs)

    def _run(self, root: Path) -> BoxSet:
        folder = folders.labels_in(root)
        if self._options.split and (folder / self._options.split).is_dir():
            folder = folders.labels_in(folder / self._options.split)
        files = folders.by_stem(folder, visible_files(folder), [".txt"])
        if not files and (root / "predictions.json").is_file():
            return self._records(root / "predictions.json", "", is_truth=False)
        if not files and any(folder.glob("[!.]*")):
            raise InputError(
                f"{folder} holds no YOLO text. Give a folder of such files, or a file of COCO JSON."
            )
        return self._text.read(folder, files, self._names_in(folder), is_truth=False)

    def _names_in(self, folder: Path) -> list[str] | None:
        places = [folder, folder.parent] if folder.parent.name == "labels" else [folder]
        for place in places:
            if not self._names and (place / "classes.txt").is_file():
                return names.class_names(place / "classes.txt", self._options.encoding)
        return self._names


def _label_files(folder: Path) -> tuple[str, dict[str, Path]]:
    """Their ending, and the files. LabelMe's JSON gives way to text that all of it was converted to."""
    found = visible_files(folder)
    xml, json, text = (folders.by_stem(folder, found, [ending]) for ending in (".xml", ".json", ".txt"))
    if xml:
        return ".xml", xml
    if any(labelme.has_shapes(file) for stem, file in json.items() if stem not in text):
        return ".json", json
    if text:
        return ".txt", text
    raise InputError(
        f"{folder} holds no YOLO text, Pascal VOC XML or LabelMe JSON. "
        "Give a folder of such files, or a file of COCO JSON."
    )


def named_methods(given: object) -> dict[str, object]:
    """Each method's predictions by its name: from paths, from a dict of them, or from one method's boxes."""
    if _is_coco(given):
        return {"method": given}
    if isinstance(given, Mapping):
        if not given:
            raise InputError("There are no predictions. Give at least one method.")
        if any(isinstance(entry, Mapping) and entry.keys() & {"boxes", "masks"} for entry in given.values()):
            return {"method": given}
        return {str(name): source for name, source in given.items()}
    sources = listed_sources(given)
    if not all(map(is_path, sources)):
        return {"method": given}
    # Every run of Ultralytics calls its folder of boxes "labels".
    paths = [Path(source).absolute() for source in sources]
    paths = [path.parent if path.name == "labels" else path for path in paths]
    stems = [path.name if path.is_dir() else path.stem for path in paths]
    return dict(zip(stems if len(set(stems)) == len(stems) else short_names(sources), sources, strict=True))


def _as_folder(source: object) -> Path | None:
    return Path(source) if is_path(source) and Path(source).is_dir() else None


def _is_coco(given: object) -> TypeGuard[coco.InMemory]:
    if isinstance(given, Mapping):
        return "annotations" in given
    if not isinstance(given, list):
        return False
    return not given or (isinstance(given[0], Mapping) and bool(given[0].keys() & {"bbox", "category_id"}))
