"""Boxes, held to pycocotools."""

import contextlib
import copy
import io
import tracemalloc

import numpy as np
import pytest
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import betastar
from betastar.core.matching import boxes as core
from betastar.errors import InputError


def counted(truth, found, min_iou=0.5, chosen=(), **rule):
    ranked = betastar.rank_boxes(truth, {"model": found}, min_iou=min_iou, pos_label=chosen, **rule)
    return ranked.scorers[0], ranked.tally


def scene(seed):
    """On a coarse grid, so that confidences and overlaps tie, and overlaps fall on the limit."""
    rng = np.random.default_rng(seed)
    images, classes = rng.permutation(50)[: rng.integers(1, 6)].tolist(), [3, 1, 7][: rng.integers(1, 4)]

    def box():
        return {
            "image_id": int(rng.choice(images)),
            "category_id": int(rng.choice(classes)),
            "bbox": [*rng.integers(0, 4, 2).tolist(), *rng.integers(2, 9, 2).tolist()],
        }

    objects = [
        box() | {"id": index + 1, "iscrowd": int(index > 0 and rng.random() < 0.15), "area": 1}
        for index in range(rng.integers(1, 40))
    ]
    near = [{key: record[key] for key in ("image_id", "category_id", "bbox")} for record in objects]
    boxes = near + [box() for _ in range(rng.choice([3, 30, 400]))]
    found = [boxes[index] | {"score": int(rng.integers(1, 8)) / 8} for index in rng.permutation(len(boxes))]
    listed = {"images": [{"id": image} for image in images], "categories": [{"id": kind} for kind in classes]}
    return {"info": {}, "annotations": objects, **listed}, found


def outlined(truth, found, seed):
    """Each box gives way to a triangle or two in it: as polygons in the truth, and as runs in the results."""
    rng = np.random.default_rng(seed)

    def polygons(record):
        x, y, width, height = record["bbox"]
        corners = np.array([[x, y], [x + width, y], [x + width, y + height], [x, y + height]])
        return [np.delete(corners, rng.integers(4), 0).ravel().tolist() for _ in range(rng.integers(1, 3))]

    for image in truth["images"]:
        image |= {"width": 12, "height": 10}
    for record in truth["annotations"]:
        record["segmentation"] = polygons(record)
    for record in found:
        record["segmentation"] = coco_mask.merge(coco_mask.frPyObjects(polygons(record), 10, 12))
        del record["bbox"]
    return truth, found


def by_pycocotools(truth, found, min_iou, cap, shape):
    with contextlib.redirect_stdout(io.StringIO()):
        known = COCO()
        known.dataset = copy.deepcopy(truth)
        known.createIndex()
        judge = COCOeval(known, known.loadRes(copy.deepcopy(found)), {"box": "bbox", "mask": "segm"}[shape])
        judge.params.iouThrs, judge.params.maxDets = np.array([min_iou]), [cap]
        judge.params.areaRng, judge.params.areaRngLbl = [[0, 1e10]], ["all"]
        judge.evaluate()
        judge.accumulate()
    return judge


@pytest.mark.parametrize("shape", ["box", "mask"])
@pytest.mark.parametrize("seed", range(48))
def test_counts_by_image_and_class_and_the_area_are_those_of_pycocotools(seed, shape, monkeypatch):
    monkeypatch.setattr(core, "PAIRS_AT_ONCE", [7, 2**17][seed % 2])
    truth, found = outlined(*scene(seed), seed) if shape == "mask" or seed % 5 == 0 else scene(seed)
    min_iou, threshold = [0.5, 0.25, 0.75, 1][seed % 4], [0, 0.5, 0.75][seed % 3]
    scorer, tables = counted(truth, found, min_iou, threshold=threshold, shape=shape)

    precision = by_pycocotools(truth, found, min_iou, 100, shape).eval["precision"]
    assert scorer.average_precision == pytest.approx(precision[precision > -1].mean(), abs=1e-12)
    expected = {}
    for judged in filter(None, by_pycocotools(truth, found, min_iou, 10**6, shape).evalImgs):
        counts = (np.array(judged["dtScores"]) >= threshold) & ~judged["dtIgnore"][0].astype(bool)
        tp = (counts & (judged["dtMatches"][0] > 0)).sum()
        cell = tp, counts.sum() - tp, (judged["gtIgnore"] == 0).sum() - tp
        if any(cell):
            expected[str(judged["image_id"]), str(judged["category_id"])] = cell
    table = tables["object"]
    entries = zip(*table.outcomes.entries(0), strict=True)
    assert {
        (table.cases[case], table.classes[class_]): tuple(cell) for case, class_, *cell in entries
    } == expected


def image(*boxes, **columns):
    return {"boxes": np.array(boxes, float).reshape(-1, 4), **columns}


def test_a_difficult_object_is_neither_hit_nor_miss_and_is_no_crowd():
    truth = [image([0, 0, 10, 10], [20, 20, 40, 40], difficult=[0, 1])]
    found = [image([20, 20, 40, 40], [20, 20, 40, 39], [21, 21, 24, 24], scores=[0.9, 0.8, 0.7])]
    point = counted(truth, found, threshold=0.5)[0].operating_point
    assert (point.tp, point.fp, point.fn) == (0, 1, 1)


def test_an_image_is_flagged_by_any_box():
    square = [0, 0, 10, 10]
    truth = [image(square), image(square), image(), image()]
    found = [
        image([50, 50, 60, 60], scores=[0.9]),
        image(),
        image(square, square, scores=[0.9, 0.8]),
        image(),
    ]
    counts = counted(truth, found, threshold=0.5)[1]["image"].outcomes.by_class()
    assert [count.item() for count in (counts.tp, counts.fp, counts.fn, counts.tn)] == [1, 1, 1, 1]


def test_a_threshold_is_read_in_the_precision_of_the_scores():
    found = [image([0, 0, 10, 10], scores=np.float32([0.7]))]
    tables = counted([image([0, 0, 10, 10])], found, threshold=0.7)[1]
    assert [table.outcomes.by_class().tp.item() for table in tables.values()] == [1, 1]


def test_chosen_classes_leave_the_others_out():
    truth = [image([0, 0, 10, 10], [20, 20, 30, 30], labels=["cat", "dog"])]
    found = [image([0, 0, 10, 10], [50, 50, 60, 60], labels=["cat", "dog"], scores=[0.5, 0.9])]
    scorer, _ = counted(truth, found, chosen=["cat"])
    point = scorer.operating_point
    assert (point.tp, point.fp, point.fn, scorer.average_precision) == (1, 0, 0, 1)


@pytest.mark.parametrize("nothing", [[], [image()]])
def test_a_method_that_found_nothing_is_a_result(nothing):
    scorer, _ = counted([image([0, 0, 10, 10])], nothing)
    point = scorer.operating_point
    assert (point.tp, point.fp, point.fn, scorer.average_precision, scorer.max_recall) == (0, 0, 1, 0, 0)


def test_memory_does_not_grow_with_the_pairs_of_one_image():
    boxes = np.column_stack([np.zeros(3000), np.arange(3000) * 10.0, np.full((3000, 2), 8.0)])
    keys = np.zeros(3000, int)
    tracemalloc.start()
    partners = core.match(boxes, keys, np.arange(3000), boxes, keys, 0.5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert partners.tolist() == list(range(3000))
    assert peak < 3000**2 * 4


def test_the_unit_without_classes_keeps_the_mean_of_cases():
    truth = [image([0, 0, 10, 10]), image([0, 0, 10, 10]), image()]
    found = {"ours": [image([0, 0, 10, 10], scores=[0.9]), image(), image()]}
    units = betastar.rank_boxes(truth, found, each_class=True, average="samples", empty="skip").units
    assert units["image"].ranking.scores.tolist() == [0.5]


def notes(truth, found, **options):
    return " ".join(counted(truth, found, **options)[1].notes)


def box(image_id, category_id, left, **more):
    return {"image_id": image_id, "category_id": category_id, "bbox": [left, 0, 10, 10], **more}


def counts(truth, found, **options):
    point = counted(truth, found, threshold=0, **options)[0].operating_point
    return point.tp, point.fp, point.fn


def test_an_ignored_object_need_not_be_found():
    truth = {
        "images": [{"id": 1}],
        "annotations": [box(1, 1, 0), box(1, 1, 20, ignore=1), box(1, 1, 40, ignore=1)],
    }
    found = [box(1, 1, left, score=0.5) for left in (0, 20, 21, 60)]
    assert counts(truth, found) == (1, 1, 0)
    assert "pycocotools passes over" in notes(truth, found)


@pytest.mark.parametrize(
    ("absent", "partly_marked", "class_", "alarms"),
    [([], [], 1, 1), ([], [1], 1, 0), ([], [], 2, 0), ([2], [1], 2, 1)],
)
def test_lvis_judges_only_the_classes_that_it_checked(absent, partly_marked, class_, alarms):
    truth = {
        "images": [{"id": 1, "neg_category_ids": absent, "not_exhaustive_category_ids": partly_marked}],
        "categories": [{"id": 1}, {"id": 2}],
        "annotations": [box(1, 1, 0)],
    }
    assert counts(truth, [box(1, 1, 0, score=0.5), box(1, class_, 50, score=0.9)]) == (1, alarms, 0)


@pytest.mark.parametrize(
    ("size", "is_lvis", "area"), [(100, False, 1), (150, False, 67 / 101), (150, True, 1)]
)
def test_the_cap_on_average_precision_is_noted_where_it_tells(size, is_lvis, area):
    objects = [box(1, 1, 20 * number) for number in range(size)]
    truth = {"images": [{"id": 1, "neg_category_ids": [] if is_lvis else None}], "annotations": objects}
    found = [record | {"score": 0.5} for record in [*objects, box(1, 1, 0)]]
    assert counted(truth, found)[0].average_precision == pytest.approx(area)
    assert ("AP75 takes at most 100" in notes(truth, found, min_iou=0.75)) == (area < 1)


def test_masks_in_memory_and_the_note_that_offers_them():
    lower = np.tri(8)
    truth = [image([0, 0, 8, 8], masks=lower[None] > 0)]
    found = [image([0, 0, 8, 8], masks=0.1 + 0.8 * lower.T[None, None], scores=[0.9])]
    assert (counts(truth, found), counts(truth, found, shape="mask")) == ((1, 0, 0), (0, 1, 1))
    assert counts(truth, found, shape="mask", min_iou=8 / 64) == (1, 0, 0)
    assert "shape='mask'" in notes(truth, found)
    assert "shape='mask'" not in notes(truth, found, shape="mask")
    with pytest.raises(InputError, match="no outlines") as stop:
        counts(truth, [image([0, 0, 8, 8], scores=[0.9])], shape="mask")
    assert stop.value.answers == [{"shape": "box"}]


def test_each_class_has_its_own_average_precision():
    truth = [image([0, 0, 10, 10], [20, 20, 30, 30], labels=["cat", "dog"])]
    found = [image([0, 0, 10, 10], [50, 50, 60, 60], labels=["cat", "dog"], scores=[0.5, 0.9])]
    scorers = betastar.rank_boxes(truth, found, each_class=True).scorers
    assert [scorer.average_precision for scorer in scorers] == [1, 0]
