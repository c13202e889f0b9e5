"""COCO files and LabelMe folders in place of masks."""

import json

import numpy as np
import pytest
from naive_masks import defect_counts, drawn, save, totals
from pycocotools import mask as rle
from pycocotools.coco import COCO
from pycocotools.mask import encode

from betastar import InputError, rank_maps, rank_masks
from betastar.readers.images.shapes import HOLE, VOID, Shapes

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

SIZE = 30, 40
CATEGORIES = {3: "dent", 5: "scratch", 8: "stain"}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def coco(path, seed, categories=CATEGORIES):
    """Triangles that often overlap. The last of six images has none."""
    rng = np.random.default_rng(seed)
    images = [{"id": n, "file_name": f"photos/part{n}.jpg", "height": 30, "width": 40} for n in range(6)]
    annotations = [
        {"id": n, "image_id": n % 5, "category_id": list(categories)[rng.integers(3)], "iscrowd": 0}
        | {"segmentation": [rng.uniform(0, 35, 6).round(1).tolist()]}
        for n in range(30)
    ]
    listed = [{"id": number, "name": name} for number, name in categories.items()]
    return write(path, {"images": images, "annotations": annotations, "categories": listed})


def layers(path):
    """As pycocotools draws them: (class, image, row, column)."""
    data, found = COCO(path), np.zeros((3, 6, *SIZE), bool)
    for shape in data.anns.values():
        class_ = sorted(CATEGORIES.values()).index(data.cats[shape["category_id"]]["name"])
        found[class_, shape["image_id"]] |= data.annToMask(shape) > 0
    return found


def labelme(path, *rectangles):
    """Each is a label, and the first column and the one after the last, on an image of one row."""
    shapes = [
        {"label": label, "shape_type": "rectangle", "points": [[left, 0], [right, 1]]}
        for label, left, right in rectangles
    ]
    return write(path, {"shapes": shapes, "imageHeight": 1, "imageWidth": 8}).parent


def by_class(found, unit):
    counts = found.tally[unit].outcomes.by_class()
    return np.hstack([counts.tp, counts.fp, counts.fn]).tolist()


@pytest.mark.parametrize("ids", [CATEGORIES, {2: "stain", 0: "dent", 1: "scratch"}])
@pytest.mark.parametrize("with_roi", [False, True])
def test_classes_that_overlap_are_each_counted_whole(tmp_path, ids, with_roi):
    truth, mine = coco(tmp_path / "truth.json", 0), coco(tmp_path / "mine.json", 1, ids)
    roi = np.random.default_rng(0).random(SIZE) < (0.9 if with_roi else 1)
    found = rank_masks(truth, mine, each_class=True, roi=roi)
    marked, flagged = layers(truth) & roi, layers(mine) & roi
    assert (marked.sum(axis=0) > 1).any()
    assert (found.methods, found.tally.shared.classes) == (("mine",), ("dent", "scratch", "stain"))
    pairs = list(zip(marked, flagged, strict=True))
    assert by_class(found, "pixel") == [[(a & b).sum(), (~a & b).sum(), (a & ~b).sum()] for a, b in pairs]
    expected = [[defect_counts(*image, roi, "iou", 0) for image in zip(*pair, strict=True)] for pair in pairs]
    assert by_class(found, "defect") == np.sum(expected, axis=1).tolist()
    assert {closeup.class_name for closeup in found.targets.closeups()} == set(CATEGORIES.values())


def test_masks_and_maps_against_all_classes_or_one(tmp_path):
    marked = layers(truth := coco(tmp_path / "truth.json", 0))
    mine = save(
        tmp_path / "mine", {f"part{n}.png": np.uint8(mask) for n, mask in enumerate(marked.any(axis=0))}
    )
    found = rank_masks(truth, mine)
    assert totals(found, "pixel")[:3] == (marked.any(axis=0).sum(), 0, 0)
    assert totals(found, "image") == (5, 0, 0, 1)
    assert "The truth's classes count as one: dent, scratch and stain." in found.notes
    for positive in ("dent", 3):
        assert totals(rank_masks(truth, mine, positive=positive), "pixel")[0] == marked[0].sum()
    only_stains = totals(rank_masks(truth, mine, ignore=["dent", "scratch"]), "pixel")
    assert only_stains[:3] == (marked[2].sum(), 0, 0)
    assert rank_maps(truth, mine).scorers[0].pixel_auroc == 1


def test_cocos_ids_are_the_values_of_label_images(cli, tmp_path):
    marked = layers(shapes := coco(tmp_path / "shapes.json", 0))
    labels = (marked * np.uint8(list(CATEGORIES))[:, None, None, None]).max(axis=0)
    folder = save(tmp_path / "labels", {f"part{n}.png": image for n, image in enumerate(labels)})
    visible = [(labels == value).sum() for value in CATEGORIES]
    for truth, mine in ((shapes, folder), (folder, shapes)):
        assert [row[0] for row in by_class(rank_masks(truth, mine, average="macro"), "pixel")] == visible
        assert "--each-class" in cli.refusal("masks", truth, mine)


def test_another_methods_names_do_not_change_a_methods_ids(tmp_path):
    marked = layers(mine := coco(tmp_path / "mine.json", 0))
    truth = save(tmp_path / "truth", {f"part{n}.png": np.uint8(3) * mask for n, mask in enumerate(marked[0])})
    other = coco(tmp_path / "other.json", 1, dict(enumerate(CATEGORIES.values())))
    found = rank_masks(truth, [other, mine], positive=[3, "other=dent"])
    assert totals(found, "pixel", 1)[:3] == (marked[0].sum(), 0, 0)


def test_a_category_0_is_never_matched_with_a_value(tmp_path):
    truth = coco(tmp_path / "truth.json", 0, dict(enumerate(CATEGORIES.values())))
    labels = (layers(truth) * np.uint8([1, 2, 3])[:, None, None, None]).max(axis=0)
    mine = save(tmp_path / "mine", {f"part{n}.png": image for n, image in enumerate(labels)})
    with pytest.raises(InputError, match="which value each class has with class_names"):
        rank_masks(truth, mine, average="macro")
    found = rank_masks(truth, mine, average="macro", class_names=["ground", *CATEGORIES.values()])
    assert totals(found, "pixel")[:2] == (np.count_nonzero(labels), 0)
    with pytest.raises(InputError, match='gives no value to "dent"'):
        rank_masks(truth, mine, class_names=list(CATEGORIES.values()))


def test_results_without_scores_answer_by_id(cli, tmp_path):
    marked = layers(truth := coco(tmp_path / "truth.json", 0))
    runs = {"size": SIZE, "counts": rle.encode(np.asfortranarray(marked[1, 2]))["counts"].decode()}
    result = {"image_id": 2, "category_id": 5, "segmentation": runs}
    found = rank_masks(truth, write(tmp_path / "mine.json", [result]), each_class=True)
    assert [row[:2] for row in by_class(found, "pixel")] == [[0, 0], [marked[1, 2].sum(), 0], [0, 0]]
    scored = write(tmp_path / "scored.json", [result | {"score": 0.9}])
    assert "--shape mask" in cli.refusal("masks", truth, scored)


def test_labelme_rubs_out_holes_and_what_is_not_judged(tmp_path):
    shapes = ("dent", 0, 6), ("_background_", 1, 2), ("__ignore__", 4, 8), ("dent", 7, 8)
    truth = labelme(tmp_path / "truth/a.json", *shapes)
    found = rank_masks(truth, save(tmp_path / "mine", {"a.png": "##...##."}))
    assert totals(found, "pixel") == (1, 1, 3, 0)


def test_labelme_folders_agree_on_classes_by_name(tmp_path):
    truth = labelme(tmp_path / "truth/x/a.b.json", ("stain", 0, 2), ("dent", 4, 7)).parent
    mine = labelme(tmp_path / "mine/x/a.b.json", ("burr", 2, 3), ("dent", 4, 6), ("stain", 6, 8)).parent
    found = rank_masks(truth, mine, each_class=True)
    assert (found.tally.shared.classes, list(found.tally.shared.case_names())) == (
        ("dent", "stain"),
        ["x/a.b"],
    )
    assert by_class(found, "pixel") == [[2, 0, 1], [0, 2, 2]]
    assert any("burr, which the truth never holds" in note for note in found.notes)


def test_objects_that_overlap_stay_apart(tmp_path):
    truth = labelme(tmp_path / "truth/a.json", ("dent", 1, 3), ("dent", 0, 6), ("dent", 6, 8))
    found = rank_masks(truth, save(tmp_path / "mine", {"a.png": "12211133"}), instances=True, min_iou=1)
    assert (totals(found, "defect"), totals(found, "pixel")) == ((3, 0, 0), (8, 0, 0, 0))


def test_a_photograph_without_a_file_has_nothing_on_it(tmp_path):
    truth = labelme(tmp_path / "truth/a.json", ("dent", 0, 2))
    save(truth, {"a.jpg": "12345678", "b.jpg": "12345678"})
    mine = save(tmp_path / "mine", {"a.png": "#.......", "b.png": "#......."})
    assert totals(rank_masks(truth, mine, images=truth), "image") == (1, 1, 0, 0)


def test_masks_beside_a_labelme_file_are_not_taken_for_photographs(tmp_path):
    truth = save(tmp_path / "truth", {"a.png": "##......", "b.png": "##......"})
    write(truth / "dataset.json", {"labels": {"background": 0}})
    assert totals(rank_masks(truth, {"mine": truth}), "pixel")[0] == 4
    labelme(truth / "a.json", ("dent", 0, 2))
    with pytest.raises(InputError, match=r"b\.png: this seems to be a mask"):
        rank_masks(truth, {"mine": truth})


def test_one_labelme_file_is_one_image(tmp_path):
    labelme(truth := tmp_path / "gold.json", ("dent", 0, 2))
    labelme(tmp_path / "other.json", ("dent", 1, 2))
    save(tmp_path, {"mine.png": drawn("###.....")})
    assert totals(rank_masks(truth, tmp_path / "mine.png"), "pixel")[:3] == (2, 1, 0)
    assert totals(rank_masks(truth, tmp_path / "other.json"), "pixel")[:3] == (1, 0, 1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"width": 20_000, "height": 10_000}, r"part5\.jpg: 10000 × 20000 is past the limit"),
        ({"file_name": "photos/part4.png"}, "stand for the same image"),
        ({"file_name": "photos/extra.jpg"}, r"extra\.jpg: there is no prediction"),
    ],
)
def test_a_bad_image_is_named(tmp_path, change, cause):
    content = json.loads((mine := coco(tmp_path / "mine.json", 0)).read_text())
    content["images"][5] |= change
    with pytest.raises(InputError, match=cause):
        rank_masks(write(tmp_path / "truth.json", content), mine)


def test_drawn_classes_are_asked_about_and_not_taken_for_scores(tmp_path):
    truth, mine = coco(tmp_path / "truth.json", 0), coco(tmp_path / "mine.json", 1)
    marked, flagged = layers(truth).any(axis=0), layers(mine).any(axis=0)
    expected = (marked & flagged).sum(), (~marked & flagged).sum(), (marked & ~flagged).sum()
    with pytest.raises(InputError) as stop:
        rank_masks(truth, mine)
    assert "scores" not in stop.value.cause.replace(str(tmp_path), "")
    assert totals(rank_masks(truth, mine, **stop.value.answers[-1]), "pixel")[:3] == expected


def test_labels_beside_label_images_ask_for_their_values_before_any_ranking_of_classes(tmp_path):
    truth = labelme(tmp_path / "truth" / "a.json", ("dent", 0, 2), ("stain", 4, 6))
    save(tmp_path, {"mine/a.png": "11..22.."})
    with pytest.raises(InputError, match="class_names") as stop:
        rank_masks(truth, tmp_path / "mine")
    assert stop.value.answers == [{"positive": ["mine=1-255"]}]


def test_a_class_in_another_letter_case_is_not_taken_for_background(tmp_path, cli):
    truth, ours = coco(tmp_path / "truth.json", 0), coco(tmp_path / "ours.json", 0, CATEGORIES | {3: "Dent"})
    assert '"Dent", where the truth has "dent"' in cli.refusal("masks", truth, ours, "--average", "macro")


@pytest.mark.parametrize("seed", range(10))
def test_a_pixel_goes_to_the_smallest_object_that_no_later_hole_rubs_out(seed):
    rng = np.random.default_rng(seed)
    masks = rng.random((6, 5, 7)) < rng.random((6, 1, 1))
    values = rng.choice([VOID, HOLE, 1, 1, 2], len(masks))
    expected = np.zeros((5, 7), int)
    for number in np.argsort(-masks.sum(axis=(1, 2)), kind="stable"):
        if values[number] > 0:
            rubbed_out = masks[number:][values[number:] <= 0].any(axis=0)
            expected[masks[number] & ~rubbed_out] = number + 1
    objects = [encode(np.asfortranarray(mask, np.uint8)) for mask in masks]
    runs, found = Shapes((5, 7), objects, values).by_object(values > 0), np.zeros(35, int)
    found[runs.positions()] = runs.values.repeat(runs.lengths)
    assert found.tolist() == expected.ravel().tolist()
