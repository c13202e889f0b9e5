import io
import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_mask

import betastar
from betastar.errors import InputError
from betastar.readers.boxes import coco
from betastar.readers.boxes.misreadings import refuse_misreading
from betastar.readers.boxes.names import class_names
from betastar.readers.boxes.options import BoxOptions
from betastar.readers.boxes.reader import BoxReader

WIDTH, HEIGHT = 400, 200
CLASSES = ["cat", "dog", "no"]
# The image's name, the class, and left, top, width and height.
OBJECTS = [(f"{n // 2:03}", n % 3, [40 + 25 * n, 10 + 9 * n, 30 + n, 60 - 2 * n]) for n in range(12)]
IMAGES = sorted({name for name, _, _ in OBJECTS})


def image_id(name):
    return 100 + int(name)


def records(objects=OBJECTS, **more):
    return [
        {"image_id": image_id(name), "category_id": kind + 1, "bbox": box} | more
        for name, kind, box in objects
    ]


def data_set(annotations):
    return {
        "images": [
            {"id": image_id(n), "file_name": f"val/{n}.jpg", "width": WIDTH, "height": HEIGHT} for n in IMAGES
        ],
        "categories": [{"id": kind + 1, "name": name} for kind, name in enumerate(CLASSES)],
        "annotations": annotations,
    }


def results(change=lambda record: {}):
    return [record | change(record) for record in records(score=0.5)]


def yolo(line="{kind} {x} {y} {w} {h}"):
    files = dict.fromkeys((f"{name}.txt" for name in IMAGES), "")
    for name, kind, (x, y, w, h) in OBJECTS:
        shares = {"x": (x + w / 2) / WIDTH, "y": (y + h / 2) / HEIGHT, "w": w / WIDTH, "h": h / HEIGHT}
        files[f"{name}.txt"] += line.format(kind=kind, **shares) + "\n"
    return files


def voc():
    files = dict.fromkeys(IMAGES, f"<size><width>{WIDTH}</width><height>{HEIGHT}</height></size>")
    for name, kind, (x, y, w, h) in OBJECTS:
        box = f"<xmin>{x}</xmin><ymin>{y}</ymin><xmax>{x + w}</xmax><ymax>{y + h}</ymax>"
        part = "<part><name>head</name><bndbox><xmin>1</xmin></bndbox></part>"
        files[name] += f"\n<object>{part}<name>{CLASSES[kind]}</name><bndbox>{box}</bndbox></object>"
    return {f"{name}.xml": f"<annotation>{text}</annotation>" for name, text in files.items()}


COCO, YOLO = data_set(records()), yolo("{kind} {x} {y} {w} {h} 0.5")
NAMED = YOLO | {"classes.txt": "\n".join(CLASSES)}


def photographs(folder="images", size=(WIDTH, HEIGHT), names=IMAGES):
    return {f"{folder}/{name}.jpg": size for name in names}


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def labelme():
    files = {f"{name}.json": {"imageWidth": WIDTH, "imageHeight": HEIGHT, "shapes": []} for name in IMAGES}
    for name, kind, (x, y, w, h) in OBJECTS:
        shape = {"label": CLASSES[kind], "shape_type": "rectangle", "points": [[x + w, y], [x, y + h]]}
        files[f"{name}.json"]["shapes"].append(shape)
    return files


def in_pixels(line):
    files = dict.fromkeys((f"{name}.txt" for name in IMAGES), "")
    for name, kind, (x, y, w, h) in OBJECTS:
        numbers = {"x": x, "y": y, "w": w, "h": h, "right": x + w, "bottom": y + h}
        files[f"{name}.txt"] += line.format(kind=kind, word=CLASSES[kind], **numbers) + "\n"
    return files


def ultralytics(first, classes=range(3)):
    return [
        {"image_id": int(name), "category_id": kind + first, "bbox": box, "score": 0.5}
        for name, kind, box in OBJECTS
        if kind in classes
    ]


PHOTOGRAPHED = under("labels", yolo()) | photographs()


def save(path, content):
    """A dict by names of files is a folder, and a size is a photograph."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict) and all("." in key for key in content):
        path.mkdir()
        for name, inner in content.items():
            save(path / name, inner)
    elif isinstance(content, tuple):
        Image.new("L", content).save(path)
    else:
        lines = content if isinstance(content, str) else json.dumps(content).replace("}, {", "},\n{")
        path.write_text(lines, encoding="utf-8")
    return path


def joined(truth, found, **options):
    reader = BoxReader(truth, BoxOptions(**options))
    return reader.truth, reader.predictions(found, "model")


@pytest.fixture
def saved(tmp_path):
    return lambda truth, found: (save(tmp_path / "truth", truth), save(tmp_path / "model", found))


@pytest.fixture
def read(saved):
    return lambda truth, found, **options: joined(*saved(truth, found), **options)


def counts(truth, found, **options):
    point = betastar.rank_boxes(truth, found, threshold=0, **options).scorers[0].operating_point
    return point.tp, point.fp, point.fn


def readings(truth, found, **options):
    """The counts; or, if the run stops, those that each of its answers leads to."""
    try:
        return [counts(truth, found, **options)]
    except InputError as error:
        assert error.answers, error
        return [result for answer in error.answers for result in readings(truth, found, **options | answer)]


def answers(*sources, **options):
    with pytest.raises(InputError) as stop:
        counts(*sources, **options)
    assert readings(*sources, **options)
    return stop.value.answers


PERFECT = len(OBJECTS), 0, 0


def assert_same_boxes(truth, found):
    assert len(found) == len(OBJECTS)
    assert (found.image.tolist(), found.class_.tolist()) == (truth.image.tolist(), truth.class_.tolist())
    assert found.boxes == pytest.approx(truth.boxes)


def own_numbering():
    reordered = data_set(results(lambda record: {"category_id": 4 - record["category_id"]}))
    return reordered | {"categories": [{"id": 3 - kind, "name": name} for kind, name in enumerate(CLASSES)]}


@pytest.mark.parametrize(
    ("truth", "found"),
    [
        (COCO, results()),
        (COCO, "\ufeff" + json.dumps(results(), indent=2)),
        (COCO, results(lambda record: {"image_id": str(record["image_id"]), "score": "0.5"})),
        (COCO, results(lambda record: {"image_id": record["image_id"] - 100})),
        (
            COCO,
            results(
                lambda record: {
                    "image_id": 205 - record["image_id"],
                    "file_name": f"00{record['image_id'] - 100}.jpg",
                }
            ),
        ),
        (COCO, own_numbering()),
        (COCO, NAMED),
        (voc(), NAMED),
        (voc(), own_numbering()),
        (yolo(), YOLO),
        (yolo(), {f"labels/{name}": "\ufeff" + text.replace("\n", "\r\n\n") for name, text in YOLO.items()}),
        (yolo() | {"classes.txt": NAMED["classes.txt"]}, own_numbering()),
        (labelme() | {"labels.txt": "cat", "notes.txt": "Drawn in May."}, NAMED),
        (labelme() | yolo(), YOLO),
        (under("valid/labels", yolo()) | {"README.roboflow.txt": "Exported today"}, YOLO),
        (PHOTOGRAPHED, ultralytics(0)),
        (PHOTOGRAPHED | {"labels/classes.txt": NAMED["classes.txt"]}, {"predictions.json": ultralytics(1)}),
    ],
)
def test_formats_meet_by_ids_or_names(read, truth, found):
    assert_same_boxes(*read(truth, found))


@pytest.mark.parametrize("size", [5, 7, 50, 200])
def test_results_are_the_same_in_pieces_whatever_their_records_hold(read, monkeypatch, size):
    monkeypatch.setattr(coco, "PIECE_BYTES", size)
    pieces = list(map(json.loads, coco._pieces(io.BytesIO(json.dumps(results()).encode()))))
    assert len(pieces) > 1 and [record for piece in pieces for record in piece] == results()
    assert_same_boxes(coco.read_truth(json.dumps(COCO).encode(), "truth"), read(COCO, results())[1])
    nested = json.dumps(results(lambda _: {"note": "}, {", "parts": [{}, {}]})).encode()
    assert coco.read_predictions(nested, "model").boxes.tolist() == [box for _, _, box in OBJECTS]


def test_an_outline_in_the_truth_is_its_box(read):
    truth, _ = read({"a.txt": "0 0.1 0.2 0.5 0.2 0.3 0.8\n0 0.5 0.5 1 1"}, {})
    assert truth.boxes == pytest.approx(np.array([[0.1, 0.2, 0.4, 0.6], [0, 0, 1, 1]]))


def test_an_image_with_no_file_has_nothing_on_it(read):
    _, found = read(yolo(), YOLO | {"blank.txt": "0 0.5 0.5 0.1 0.1 0.9"})
    assert found.images.shown()[found.image[-1]] == "blank"


def test_photographs_say_which_images_there_are(read):
    truth = {f"labels/{name}": text for name, text in yolo().items()}
    truth |= {f"images/{name}.jpg": "" for name in [*IMAGES, "blank"]}
    with pytest.raises(InputError, match=r'stray.txt, line 1: The image "stray" is not in'):
        read(truth, YOLO | dict.fromkeys(["blank.txt", "stray.txt"], "0 0.5 0.5 0.1 0.1 0.9"))


@pytest.mark.parametrize("text", ["names: [cat, dog, no]", "nc: 3\nnames:\n  1: dog\n  0: cat\n  2: no\n"])
def test_class_names_in_yaml(tmp_path, text):
    (tmp_path / "data.yaml").write_text(text)
    assert class_names(tmp_path / "data.yaml", "utf-8") == CLASSES


def boxes_as(layout):
    return results(lambda record: {"bbox": layout(*record["bbox"])})


def third(**change):
    return [record | (change if index == 2 else {}) for index, record in enumerate(results())]


@pytest.mark.parametrize(
    ("truth", "found", "words"),
    [
        (COCO, third(image_id=77), 'model, line 3, object 3: The image "77" is not in'),
        (COCO, third(category_id=0), 'model, line 3, object 3: The class "0" is not in'),
        (COCO, third(bbox=[5, 5, -1, 5]), "model, line 3, object 3: .* negative width"),
        (COCO, third(bbox=[5, 5, 5]), "model, line 3, object 3: .* a bbox is four numbers"),
        (COCO, third(bbox=[5, 5, 5, 5, 30]), "model, line 3, object 3: .* a bbox is four numbers"),
        (data_set(boxes_as(lambda *box: [*box, 30])), [], "truth, line .* object 1: .* four numbers"),
        (COCO, third(score=float("nan")), "model, line 3: .* no NaN"),
        (COCO, records(), "model, line 1, object 1: .*score"),
        (COCO, json.dumps(results())[:-40], "model, line 1: .*truncated"),
        (results(), COCO, "Give the truth first"),
        (COCO | {"images": COCO["images"][1:]}, [], 'truth, line .*: The id "100" is not among the "images"'),
        (COCO | {"images": [*COCO["images"], {"id": 100}]}, [], "have the id 100"),
        (COCO, boxes_as(lambda x, y, w, h: [x, y, x + w, y + h]), "model: .* two corners"),
        (COCO, boxes_as(lambda x, y, w, h: [x + w / 2, y + h / 2, w, h]), "a centre and a size"),
        (COCO, boxes_as(lambda x, y, w, h: [y, x, h, w]), "y comes before x"),
        (
            COCO,
            boxes_as(lambda *box: [record / WIDTH for record in box]),
            "model: .* shares of the image, and .* in pixels",
        ),
        (COCO, boxes_as(lambda *box: [record * 4 for record in box]), "outside their images"),
        (data_set(boxes_as(lambda x, y, w, h: [x, y, x + w, y + h])), [], "truth, line .* two corners"),
        (COCO, results(lambda record: {"category_id": record["category_id"] % 3 + 1}), "numbered otherwise"),
        (COCO, YOLO, "cannot be shown .* class_names"),
        (
            yolo(),
            results(lambda record: {"image_id": record["image_id"] - 100}),
            "from 1 to 3. Ultralytics starts",
        ),
        (
            yolo(),
            ultralytics(0),
            'model, line 1, object 1: .* the image "000", and its photograph is missing',
        ),
        (PHOTOGRAPHED | {"images/001.jpg": ""}, ultralytics(0), 'object 3: .* "001", .* cannot be read'),
        (PHOTOGRAPHED, ultralytics(88), "give the COCO file as the truth"),
        (yolo(), yolo("{kind} {x} {y} {w} {h} 0.5 17"), "000.txt, line 1: .* id of a track"),
        (yolo(), YOLO | {"0.txt": YOLO["000.txt"]}, "fits several images"),
        ({"a.txt": "0 .1 .1 .5 .1 .3 .6\n0 .1 .1 .5 .1 .3 .6 .7"}, {}, "a.txt, line 2: .* an x without a y"),
        ({"a.json": COCO}, [], "or a file of COCO JSON"),
        (yolo(), yolo(), "000.txt, line 1: .* save_conf"),
        (YOLO, YOLO, "000.txt, line 1: .* Give the truth first"),
        (yolo(), yolo("{kind} 0.5 {x} {y} {w} {h}"), "confidence comes before"),
        (yolo(), yolo("{x} {y} {w} {h} 0.5 {kind}"), "000.txt, line 1: Its class is not a whole number"),
        (yolo(), {"001.txt": "0 .5 .5 .1 .1 .9\n\n0 50 50 10 10 .9"}, "001.txt, line 3: .* in pixels"),
        (yolo(), {"001.txt": "0 .5 .5 .1 nan .9"}, "001.txt, line 1: .* NaN"),
        (yolo(), {"001.txt": "cat .5 .5 .1 .1 .9"}, "001.txt, line 1: Its class is not a whole number"),
        (yolo(), {"001.txt": "0 .5 .5 .1 x .9"}, "001.txt, line 1: .* where a number belongs"),
        ({"a.txt": "0 .5 .5 .1 .1 .5 .5 2 0 0 0"}, {}, "line 1: This is no outline"),
        (yolo(), {"001.txt": "3 .5 .5 .1 .1 .9"}, '001.txt, line 1: The class "3" .* class_names'),
        (yolo(), {f"x{name}": text for name, text in YOLO.items()}, 'None of its images, such as "x000"'),
        ({"train/a.txt": "", "val/b.txt": ""}, YOLO, "divided into splits"),
        (yolo(), {"000.jpg": ""}, "holds no YOLO text"),
        (
            voc() | {"001.xml": "<annotation>\n<object/></annotation>"},
            NAMED,
            "001.xml, line 2: .* incomplete",
        ),
        (voc() | {"001.xml": "<annotation>"}, NAMED, "001.xml: It is not well-formed"),
        (voc(), YOLO | {"classes.txt": "Cat\ndog\nno"}, 'The class "Cat" is not in'),
    ],
)
def test_bad_input_and_every_answer_to_it(saved, truth, found, words):
    sources = saved(truth, found)
    with pytest.raises(InputError, match=words) as stop:
        joined(*sources)
    for answer in stop.value.answers:
        if "split" not in answer and "first_class" not in answer:
            joined(*sources, **answer)


@pytest.mark.parametrize("shift", [205, 206])
def test_ids_that_are_also_the_names_of_other_images(saved, shift):
    images = [image | {"file_name": f"{shift - image['id']}.jpg"} for image in COCO["images"]]
    sources = saved(COCO | {"images": images}, results(lambda box: {"image_id": shift - box["image_id"]}))
    assert answers(*sources)[0] == {"image_id": "name"}
    assert counts(*sources, image_id="name") == PERFECT


def test_an_image_of_the_same_name_in_another_folder_is_another_image(saved):
    box = "0 .5 .5 .2 .2"
    truth = {"left/a.txt": box, "right/b.txt": box}
    assert counts(*saved(truth, dict.fromkeys(["left/a.txt", "left/b.txt"], f"{box} .9"))) == (1, 1, 1)


def test_the_only_class_with_objects_is_not_taken_for_a_methods_only_class(read):
    dogs = data_set(records([box for box in OBJECTS if box[1] == 1]))
    with pytest.raises(InputError, match="cannot be shown"):
        read(dogs, yolo("0 {x} {y} {w} {h} 0.5"))


@pytest.mark.parametrize("first", [0, 1])
def test_where_ultralytics_starts_its_classes(saved, first):
    sources = saved(PHOTOGRAPHED, ultralytics(first, classes=[1]))
    assert answers(*sources, class_names=CLASSES) == [{"first_class": 0}, {"first_class": 1}]
    assert counts(*sources, first_class=first) == (4, 0, 8)


def test_a_first_class_that_cannot_be(read):
    with pytest.raises(InputError, match="beyond the truth's if they start at 0"):
        read(PHOTOGRAPHED, ultralytics(1), first_class=0)


def test_runs_of_two_versions_of_ultralytics_are_ranked_together(tmp_path):
    truth, runs = save(tmp_path / "truth", PHOTOGRAPHED), {"old": ultralytics(0), "new": ultralytics(1, [1])}
    ranking = betastar.rank_boxes(truth, runs, class_names=CLASSES, first_class=1, threshold=0)
    assert {scorer.method: scorer.operating_point.tp for scorer in ranking.scorers} == {"old": 12, "new": 4}


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("parent", [[], [{"id": 0, "name": "cat"}]])
def test_class_names_name_ultralytics_classes_beside_a_coco_truth(saved, first, parent):
    found = [box | {"category_id": 2 + 2 * first - box["category_id"]} for box in ultralytics(first)]
    sources = saved(COCO | {"categories": parent + COCO["categories"]}, found)
    assert counts(*sources, class_names=CLASSES[::-1]) == PERFECT


def test_class_names_leave_results_with_the_truths_ids_alone(saved):
    assert counts(*saved(COCO, results()), class_names=CLASSES[::-1]) == PERFECT


@pytest.mark.parametrize("ending", ["jpg", "png", "webp", "tif"])
def test_photographs_are_turned_as_their_exif_says(saved, tmp_path, ending):
    sources, exif = saved(yolo(), ultralytics(0)), Image.Exif()
    exif[0x0112] = 6
    (tmp_path / "shots").mkdir()
    for name in IMAGES:
        Image.new("L", (HEIGHT, WIDTH)).save(tmp_path / f"shots/{name}.{ending}", exif=exif)
    assert counts(*sources, images=tmp_path / "shots") == PERFECT
    (tmp_path / f"shots/003.{ending}").unlink()
    with pytest.raises(InputError, match=r'003.txt: Its photograph "003" is not in'):
        counts(*sources, images=tmp_path / "shots")


OTHER = {"900.txt": "0 .5 .5 .2 .2"}
LISTS = {"train.txt": "900", "val.txt": "\n".join(IMAGES), "cat_val.txt": "000 1"}


@pytest.mark.parametrize(
    "root",
    [
        under("labels/train", OTHER) | under("labels/val", yolo()),
        under("train/labels", OTHER) | under("val/labels", yolo()),
        under("labels", OTHER | yolo())
        | photographs(names=["900", "901", *IMAGES])
        | {"train.txt": "images/900.jpg", "val.txt": "".join(f"./images/{name}.jpg\n" for name in IMAGES)},
        under("Annotations", voc() | {"900.xml": voc()["000.xml"]}) | under("ImageSets/Main", LISTS),
    ],
)
def test_a_root_with_splits_asks_which(saved, root):
    sources = saved(root, NAMED)
    assert answers(*sources) == [{"split": "train"}, {"split": "val"}]
    assert answers(*sources, split="train") == [{"split": "val"}]
    truth, found = joined(*sources, split="val")
    assert truth.images.ids == IMAGES
    assert_same_boxes(truth, found)


@pytest.mark.parametrize(
    ("points", "tasks"),
    [("{x} {y} 2 0 0 0", ["pose"]), ("{x} {y} 1", ["pose"]), ("{x} {y} 0 0 {x} {y}", ["pose", "segment"])],
)
def test_keypoints_are_asked_about_unless_the_data_set_shows_them(saved, tmp_path, points, tasks):
    line = "{kind} {x} {y} {w} {h} " + points
    sources = saved(under("labels", yolo(line)), yolo(f"{line} 0.5"))
    assert answers(*sources) == [{"yolo": task} for task in tasks]
    assert_same_boxes(*joined(*sources, yolo="pose"))
    save(tmp_path / "truth/data.yaml", f"kpt_shape: [1, {len(points.split())}]")
    assert joined(*sources)[1].boxes == pytest.approx(
        np.array([box for *_, box in OBJECTS]) / [400, 200, 400, 200]
    )


def test_a_list_tells_frames_of_one_name_apart_by_their_folders(saved):
    root = under("labels/left", yolo()) | under("labels/right", yolo() | OTHER)
    root |= {"val.txt": "".join(f"./images/left/{name}.jpg\n" for name in [*IMAGES, "900"])}
    found = under("left", YOLO | {"900.txt": "0 .5 .5 .2 .2 .9"})
    assert counts(*saved(root, found), split="val") == (12, 1, 0)


def test_the_split_that_holds_numeric_stems_is_offered(saved):
    root = under("Annotations", voc() | {"900.xml": voc()["000.xml"]}) | under("ImageSets/Main", LISTS)
    assert answers(*saved(root, ultralytics(0)), split="train", class_names=CLASSES) == [{"split": "val"}]


OUTLINES = ["0 .1 .1 .4 .1 .2 .5", "0 .6 .6 .9 .6 .9 .9 .6 .9"]
POSES = ["0 .25 .3 .3 .4 .2 .2 .3 .3", "0 .75 .75 .3 .3 .7 .7 .8 .8"]


@pytest.mark.parametrize(
    ("true", "predicted", "options", "words"),
    [
        (OUTLINES, POSES, {}, "may be outlines, or boxes"),
        (POSES, OUTLINES, {"yolo": "pose"}, "may be an outline"),
        (POSES, OUTLINES[:1], {"yolo": "pose"}, "may be an outline"),
    ],
)
def test_a_methods_rows_need_not_be_of_the_truths_kind(read, true, predicted, options, words):
    with pytest.raises(InputError, match=f"model.* {words}"):
        read({"a.txt": "\n".join(true)}, {"a.txt": "".join(f"{row} .9\n" for row in predicted)}, **options)


@pytest.mark.parametrize("shape", ["box", "mask"])
@pytest.mark.parametrize("points", ["", ".5 .5", ".5 .5 .503 .504", ".5 .5 .5 .6"])
def test_an_outline_of_under_three_points_is_a_false_alarm(saved, points, shape):
    # As a box, the last two would fit the second object.
    truth = {"labels/a.txt": f"{OUTLINES[0]}\n0 .25 .25 .75 .25 .75 .75 .25 .75", "images/a.png": (200, 200)}
    sources = saved(truth, {"a.txt": f"{OUTLINES[0]} .9\n0 {points} .3"})
    with pytest.raises(InputError, match="line 2") as stop:
        counts(*sources, shape=shape)
    assert stop.value.answers[0] == {"yolo": "segment"}
    assert counts(*sources, shape=shape, yolo="segment") == (1, 1, 1)


def test_a_box_among_outlines_is_a_box(saved):
    rows = [OUTLINES[0], "0 .7 .7 .2 .1"]
    sources = saved({"a.txt": "\n".join(rows)}, {"a.txt": "".join(f"{row} .9\n" for row in rows)})
    assert counts(*sources) == counts(*sources, yolo="segment") == (2, 0, 0)


def test_a_box_like_two_points_is_taken_as_written(saved):
    rows = [OUTLINES[0], "0 .5 .5 .5 .6"]
    sources = saved({"a.txt": "\n".join(rows)}, {"a.txt": "".join(f"{row} .9\n" for row in rows)})
    assert readings(*sources) == [(1, 1, 1), (2, 0, 0)]


def test_a_keypoint_is_not_taken_for_a_missing_confidence(read):
    poses = yolo("{kind} {x} {y} {w} {h} {x} {y} 0.9 {x} {y} 0.8")
    with pytest.raises(InputError, match="save_conf"):
        read(poses, poses, yolo="pose")


def test_labelmes_void_is_no_object(read):
    files = labelme()
    files["000.json"]["shapes"].append({"label": "__ignore__", "points": [[0, 0], [9, 0], [0, 9]]})
    truth, found = read(files, NAMED)
    assert_same_boxes(truth, found)
    assert truth.notes == ('Left out 1 shape labelled "__ignore__".',)


def test_a_photograph_may_be_called_like_a_text_for_people(read):
    truth, _ = read({"license.txt": "0 .5 .5 .2 .2", "README.txt": "Plates, 2024"}, {})
    assert truth.images.ids == ["license"]


POINTS = [[40, 20], [360, 20], [200, 60], [200, 180]]
DRAWN = coco_mask.frPyObjects([np.ravel(POINTS).tolist()], HEIGHT, WIDTH)[0]
IN_SHARES = "0 0.1 0.1 0.9 0.1 0.5 0.3 0.5 0.9"
RUNS = {
    "image_id": 7,
    "category_id": 0,
    "segmentation": DRAWN | {"counts": DRAWN["counts"].decode()},
    "score": 1,
}


@pytest.mark.parametrize("found", [{"007.txt": f"{IN_SHARES} 0.5"}, [RUNS]])
@pytest.mark.parametrize(
    "labels", [{"007.txt": IN_SHARES}, {"007.json": {"shapes": [{"label": "cat", "points": POINTS}]}}]
)
def test_outlines_of_any_format_are_drawn_at_the_size_of_the_photograph(saved, labels, found):
    sources, options = saved(labels, found), {"shape": "mask", "class_names": CLASSES}
    with pytest.raises(InputError, match=r"007\..* photographs with images"):
        joined(*sources, **options)
    save(sources[0] / "007.png", (WIDTH, HEIGHT))
    assert [side.masks.rles() for side in joined(*sources, **options)] == [[DRAWN]] * 2
    assert counts(*sources, **options, min_iou=1) == (1, 0, 0)


def test_xml_in_an_encoding_that_it_cannot_be_parsed_in(tmp_path):
    text = '<?xml version="1.0" encoding="gbk"?>' + voc()["000.xml"].replace("cat", "猫")
    (tmp_path / "a.xml").write_text(text, encoding="gbk")
    with pytest.raises(InputError, match="its encoding"):
        BoxReader(tmp_path, BoxOptions())
    assert BoxReader(tmp_path, BoxOptions(encoding="gbk")).truth.classes.names == ["猫", "dog"]


def test_whole_confidences_may_be_tracks(saved):
    sources = saved(yolo(), yolo("{kind} {x} {y} {w} {h} 7"))
    assert (answers(*sources), readings(*sources)) == ([{"yolo": "detect"}], [PERFECT])


def test_a_repeated_row_counts_once_in_the_truth_only(read):
    line = "0 0.5 0.5 0.2 0.2"
    truth, found = read(
        {"a.txt": f"{line}\n0 .50 .5 .2 .2\n1{line[1:]}", "b.txt": line}, {"a.txt": f"{line} .9\n" * 2}
    )
    assert (len(truth), len(found)) == (3, 2)
    assert "1 repeated row" in truth.notes[0]


@pytest.mark.parametrize(
    ("label", "numbers", "layout"),
    [("{word}", "{x} {y} {right} {bottom}", "xyxy"), ("{kind}", "{x} {y} {w} {h}", "xywh")],
)
def test_text_in_pixels(saved, label, numbers, layout):
    sources = saved(in_pixels(f"{label} {numbers}"), in_pixels(f"{label} 0.5 {numbers}"))
    assert {"pixel_boxes": layout} in answers(*sources)
    truth, found = joined(*sources, pixel_boxes=layout)
    assert truth.boxes.tolist() == [box for *_, box in OBJECTS]
    assert_same_boxes(truth, found)


@pytest.mark.parametrize(
    ("truth", "found", "words"),
    [
        (voc(), in_pixels("{word} {x} {y} {w} {h} 0.5"), "whole numbers"),
        (voc(), in_pixels("{word} {x}.5 {y} {w} {h} 0.5"), "confidence comes last"),
        (voc(), in_pixels("{word} {x} {y} {w} {h}"), "000.txt, line 1: "),
        (in_pixels("{word} 0.5 {x} {y} {w} {h}"), {}, "000.txt, line 1: This is not a class and 4 numbers"),
        (yolo(), in_pixels("{kind} 0.5 {x} {y} {w} {h}"), "truth: .* in shares"),
    ],
)
def test_bad_text_in_pixels(read, truth, found, words):
    with pytest.raises(InputError, match=words):
        read(truth, found, pixel_boxes="xywh")


@pytest.mark.parametrize("options", [{}, {"pixel_boxes": "xywh"}, {"pixel_boxes": "xyxy"}])
def test_a_class_after_the_box_is_not_taken_for_a_side(read, options):
    with pytest.raises(InputError, match=r"line 1: .* the class seems to come last"):
        read(in_pixels("{x} {y} {right} {bottom} {kind}"), {}, **options)


@pytest.mark.parametrize("label", ["{kind}", "{word}"])
@pytest.mark.parametrize(
    ("numbers", "layout"), [("{x} {y} {right} {bottom}", "xyxy-class"), ("{x} {y} {w} {h}", "xywh-class")]
)
def test_text_whose_class_comes_last(saved, label, numbers, layout):
    sources = saved(in_pixels(f"{numbers} {label}"), in_pixels(f"{numbers} 0.25 {label}"))
    assert {"pixel_boxes": layout} in answers(*sources)
    truth, found = joined(*sources, pixel_boxes=layout)
    assert truth.boxes.tolist() == [box for *_, box in OBJECTS]
    classes = [label.format(kind=kind, word=CLASSES[kind]) for _, kind, _ in OBJECTS]
    assert [truth.classes.shown()[class_] for class_ in truth.class_] == classes
    assert set(found.confidence) == {0.25}
    assert_same_boxes(truth, found)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("0.5 {x} {y} {w} {h}.5 {kind}", "confidence comes first"),
        ("{kind} 0.5 {x} {y} {w} {h}", "line 1: "),
        ("{word} 0.5 {x} {y} {w} {h}", "line 1: It has a word"),
        ("{x} {y} {w} {h} {kind} 0.5", "line 1: "),
    ],
)
def test_predictions_in_another_order_than_class_last(read, line, words):
    with pytest.raises(InputError, match=words):
        read(in_pixels("{x} {y} {w} {h} {kind}"), in_pixels(line), pixel_boxes="xywh-class")


def test_shares_with_the_class_last_are_not_offered_as_pixels(read):
    with pytest.raises(InputError, match="the class seems to come last") as stop:
        read(yolo(line="{x} {y} {w} {h} {kind}"), {})
    assert list(stop.value.answers) == [{"as_written": True}]


@pytest.mark.parametrize(("size", "options"), [("20 20", {}), ("{w} 20", {"as_written": True})])
def test_boxes_of_one_height_keep_their_classes(read, size, options):
    truth, _ = read(in_pixels("{kind} {x} {y} " + size), {}, pixel_boxes="xywh", **options)
    assert truth.class_.tolist() == [kind for _, kind, _ in OBJECTS]


def test_records_in_memory_may_hold_numpy_values():
    found = results(lambda record: {"bbox": np.array(record["bbox"]), "score": np.float32(0.5)})
    assert_same_boxes(*joined(COCO, found))


@pytest.mark.parametrize(
    ("found", "words"),
    [
        ([{"boxes": [[0, 0, 5, 5]]}], 'model, image 0: .* "scores"'),
        ([{"boxes": [[0, 0, 5, 5]], "scores": [1, 1]}], "model, image 0"),
        ([{"boxes": [[9, 9, 5, 5]], "scores": [1]}], "model, image 0, box 0: .* box_format"),
        ([{"boxes": [[0, 0, 5, 5]], "scores": [1], "labels": [3]}], 'The class "3" is not in the truth'),
        ([{"boxes": []}] * 2, "model has 2 images, and the truth has 1"),
    ],
)
def test_bad_arrays(found, words):
    with pytest.raises(InputError, match=words):
        joined([{"boxes": [[0, 0, 5, 5]]}], found)


def test_copies_in_hidden_folders_are_no_images(tmp_path):
    for name in ("a.txt", ".ipynb_checkpoints/a-checkpoint.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("0 0.5 0.5 0.2 0.2\n")
    assert BoxReader(tmp_path, BoxOptions()).truth.images.ids == ["a"]


@pytest.mark.filterwarnings("error")
def test_a_huge_confidence_does_not_overflow_when_it_is_tried_as_a_side():
    truth = coco.read_truth(json.dumps(COCO).encode(), "truth")
    far_off, huge = np.full((len(truth), 4), 0.9), np.full(len(truth), 1e308)
    found = replace(truth, format="YOLO", box_format="cxcywh", boxes=far_off, confidence=huge)
    assert refuse_misreading(truth, found, np.full((len(truth), 4), 100.0), None) is None
