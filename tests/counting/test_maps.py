import naive_masks
import numpy as np
import pytest
from naive_masks import drawn, save, totals
from pytest import approx
from sklearn.metrics import roc_auc_score

from betastar import InputError, rank_maps
from betastar.counting import sweeps
from betastar.views.render import render


def made(dtype, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.random((8, 7, 9)) < 0.12
    truth[::3] = False
    return truth, (rng.uniform(0, 30, truth.shape) + 9 * truth * rng.random(truth.shape)).astype(dtype)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float16", "float32", "float64"])
@pytest.mark.parametrize(("max_fpr", "min_area", "chunk"), [(0.3, 0, 1 << 24), (0.05, 2, 130), (1, 0, 1)])
def test_areas_agree_with_naive_ones(monkeypatch, dtype, max_fpr, min_area, chunk):
    monkeypatch.setattr(sweeps, "CHUNK", chunk)
    truth, scores = made(dtype)
    (found,) = rank_maps(truth, {"mine": scores}, max_fpr=max_fpr, min_area=min_area).scorers
    assert found.pixel_auroc == approx(roc_auc_score(truth.ravel(), scores.ravel()), abs=1e-12)
    assert found.aupro == approx(naive_masks.aupro(truth, scores, max_fpr, min_area), abs=1e-12)
    if not min_area:
        assert found.image_auroc == approx(roc_auc_score(truth.any((1, 2)), scores.max((1, 2))))


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
@pytest.mark.parametrize("unit", ["image", "defect"])
@pytest.mark.parametrize("lower", [False, True])
def test_a_no_miss_threshold_costs_what_it_says_and_no_stricter_one_will_do(dtype, unit, lower):
    truth, scores = made(dtype)

    def run(**options):
        return rank_maps(truth, {"mine": scores}, match="touch", lower_is_positive=lower, **options)

    cost = getattr(run().scorers[0], f"no_missed_{unit}")
    again = run(threshold=cost.threshold).masks
    assert totals(again, unit)[2] == 0
    assert totals(again, "image")[1::2] == (cost.false_images, cost.good_images - cost.false_images)
    assert totals(again, "pixel")[1::2] == (cost.false_pixels, cost.good_pixels - cost.false_pixels)
    assert totals(again, "defect")[2] == cost.missed_defects
    assert totals(run(threshold=cost.threshold + (-1e-4 if lower else 1e-4)).masks, unit)[2] > 0
    assert totals(run(recall_of=unit).masks, "pixel") == totals(again, "pixel")


def test_a_lower_recall_takes_the_fewest_false_alarms_and_then_the_most_recall():
    found = rank_maps(drawn("#.#.#.#"), {"mine": drawn("9180732") / 10}, min_recall=0.5)
    assert (found.scorers[0].threshold, totals(found.masks, "pixel")) == (0.7, (3, 0, 1, 3))


def test_what_is_not_counted_has_no_score():
    scores = np.array([[0.5, np.nan, 0.1, 9.0], [0.4, 9.0, 0.2, 9.0]])
    found = rank_maps(drawn("#7.. .7.."), {"mine": scores}, ignore=7, roi=drawn("###. ###."))
    assert (found.scorers[0].pixel_auroc, found.scorers[0].no_missed_image.threshold) == (1, 0.5)
    with pytest.raises(InputError, match=r"mine\[0\]: the score at \(0, 1\) is NaN"):
        rank_maps(drawn("#... ...."), {"mine": scores})


@pytest.mark.parametrize(
    ("truth", "options", "defined"),
    [
        ("..", {}, []),
        ("##", {}, []),
        ("#.", {}, ["pixel_auroc", "aupro"]),
        ("#.", {"min_area": 2}, ["pixel_auroc"]),
    ],
)
def test_an_area_without_both_classes_is_undefined(truth, options, defined):
    found = rank_maps(drawn(truth), {"mine": [[0.2, 0.1]]}, **options)
    assert [
        key for key in ("image_auroc", "pixel_auroc", "aupro") if getattr(found.scorers[0], key)
    ] == defined
    assert "undefined" in str(found)


def test_each_group_has_its_own_threshold(tmp_path):
    save(tmp_path / "truth", {"x/a.png": "#..", "y/a.png": "#..", "z/a.png": "..."})
    save(tmp_path / "mine", {"x/a.png": "312", "y/a.png": "789", "z/a.png": "123"})
    found = rank_maps(tmp_path / "truth", tmp_path / "mine", by="folder")
    assert [(each.threshold, each.pixel_auroc) for each in found.scorers] == [(3, 1), (7, 0), (None, None)]
    assert [each.group for each in found.masks.units["pixel"].skipped] == [{"folder": "z"}]


@pytest.mark.parametrize(
    ("second", "options", "cause"),
    [
        (np.uint16([[1, 2]]), {}, "scales may differ"),
        (np.uint8([[1, 2, 3]]), {}, "size"),
        (np.uint8([[1, 2]]), {"max_fpr": 0}, "above 0"),
        (np.uint8([[1, 2]]), {"threshold": 1, "min_recall": 1}, "one of them"),
    ],
)
def test_bad_input(second, options, cause):
    with pytest.raises(InputError, match=cause):
        rank_maps([drawn("#.")] * 2, {"mine": [drawn("12"), second]}, **options)


def test_without_good_images_their_cost_is_undefined():
    found = rank_maps([[1, 0, 0]], {"mine": [[0.1, 0.5, 0.9]]})
    assert render(found, "csv", table="no image").splitlines()[1].startswith("mine,0.9,,0,1,")
    assert "below chance for mine" in str(found)
