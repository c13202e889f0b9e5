import json
from contextlib import nullcontext
from contextvars import ContextVar
from threading import Barrier
from types import SimpleNamespace
from unittest.mock import Mock

import naive_masks
import numpy as np
import pytest
from naive_masks import drawn, save, totals
from PIL import Image
from pytest import approx
from sklearn.metrics import average_precision_score, f1_score, fbeta_score, roc_auc_score

from betastar import InputError, rank_maps, render
from betastar.core import threads
from betastar.core.thresholds.choosing import best_steps, strictest
from betastar.counting.maps import sweeps
from betastar.readers.images.rasters import pillow


def made(dtype, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.random((8, 7, 9)) < 0.12
    truth[::3] = False
    return truth, (rng.uniform(0, 30, truth.shape) + 9 * truth * rng.random(truth.shape)).astype(dtype)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float16", "float32", "float64"])
@pytest.mark.parametrize(("max_fpr", "min_area", "chunk"), [(0.3, 0, 1 << 24), (0.05, 2, 130), (1, 0, 1)])
def test_areas_agree_with_naive_ones(monkeypatch, dtype, max_fpr, min_area, chunk):
    monkeypatch.setattr(sweeps, "_chunk", lambda positives: chunk)
    truth, scores = made(dtype)
    (found,) = rank_maps(truth, {"mine": scores}, max_fpr=max_fpr, min_area=min_area).scorers
    assert found.pixel_auroc == approx(roc_auc_score(truth.ravel(), scores.ravel()), abs=1e-12)
    precision = average_precision_score(truth.ravel(), scores.ravel().astype(float))
    assert found.pixel_average_precision == approx(precision, abs=1e-12)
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
    again = run(threshold=cost.threshold).ranking
    assert totals(again, unit)[2] == 0
    assert totals(again, "image")[1::2] == (cost.false_images, cost.good_images - cost.false_images)
    assert totals(again, "pixel")[1::2] == (cost.false_pixels, cost.good_pixels - cost.false_pixels)
    assert totals(again, "defect")[2] == cost.missed_defects
    assert totals(run(threshold=cost.threshold + (-1e-4 if lower else 1e-4)).ranking, unit)[2] > 0
    assert totals(run(recall_of=unit).ranking, "pixel") == totals(again, "pixel")


def test_a_lower_recall_takes_the_fewest_false_alarms_and_then_the_most_recall():
    found = rank_maps(drawn("#.#.#.#"), {"mine": drawn("9180732") / 10}, min_recall=0.5)
    assert (found.scorers[0].threshold, totals(found.ranking, "pixel")) == (0.7, (3, 0, 1, 3))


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
    assert "undefined" in render(found, details=True)


def test_each_group_has_its_own_threshold(tmp_path):
    save(tmp_path / "truth", {"x/a.png": "#..", "y/a.png": "#..", "z/a.png": "..."})
    save(tmp_path / "mine", {"x/a.png": "312", "y/a.png": "789", "z/a.png": "123"})
    found = rank_maps(tmp_path / "truth", tmp_path / "mine", by="folder")
    assert [(each.threshold, each.pixel_auroc) for each in found.scorers] == [(3, 1), (7, 0), (None, None)]
    assert [each.group for each in found.ranking.units["pixel"].skipped] == [{"folder": "z"}]


@pytest.mark.parametrize(
    ("second", "options", "cause"),
    [
        (np.uint16([[1, 2]]), {}, "scales may differ"),
        (np.uint8([[1, 2, 3]]), {}, "size"),
        (np.uint8([[1, 2]]), {"average": "macro"}, "maps have none"),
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


@pytest.mark.parametrize("at", [None, 3])
@pytest.mark.parametrize("sign", [1, -1])
def test_pixels_and_images_are_each_flagged_at_their_best_f(at, sign):
    truth, scores = made("int16")
    found = rank_maps(truth, {"mine": sign * scores}, at=at, lower_is_positive=sign < 0)
    (scorer,) = found.scorers
    for unit, threshold, true, own in [
        ("pixel", scorer.threshold, truth.ravel(), scores.ravel()),
        ("image", scorer.image_threshold, truth.any((1, 2)), scores.max((1, 2))),
    ]:
        best = max(np.unique(own), key=lambda cut: (fbeta_score(true, own >= cut, beta=at or 1), cut))
        assert sign * threshold == best
        assert totals(found.ranking, unit)[:2] == ((own[true] >= best).sum(), (own[~true] >= best).sum())
        assert scorer.measures[f"{unit}_f1"] == approx(f1_score(true, own >= best))
    point = scorer.operating_point
    assert (point.tp, point.fp, point.fn) == totals(found.ranking, "defect")[:3]


def test_a_speck_sets_the_cost_of_missing_nothing_but_not_the_ranking():
    truth = drawn("####..#..##....")
    found = rank_maps(truth, {"good": drawn("999911011552111"), "bad": drawn("333399399339999")})
    assert found.first("pixel") == ["good"]
    cost = found.scorers[0].no_missed_defect
    assert (cost.set_by, cost.set_by_area, cost.false_pixels) == ("0 (row 0, column 6)", 1, 8)
    assert [step.min_area for step in cost.without_small] == [2, 3]
    for step in cost.without_small:
        again = rank_maps(truth, {"good": drawn("999911011552111")}, min_area=step.min_area).scorers[0]
        assert (again.no_missed_defect.threshold, again.no_missed_defect.false_pixels) == (
            step.threshold,
            step.false_pixels,
        )
    assert "min_area=2 would excuse 1 defect" in " ".join(render(found, details=True).split())


def test_each_group_weighs_the_same_in_a_mean(tmp_path):
    save(tmp_path / "truth", {"x/a.png": "#..", "x/b.png": "#..", "y/a.png": "#.."})
    save(tmp_path / "mine", {"x/a.png": "312", "x/b.png": "312", "y/a.png": "789"})
    (mean,) = json.loads(render(rank_maps(tmp_path / "truth", tmp_path / "mine", by="folder"), "json"))[
        "means"
    ]
    assert (mean["pixel_auroc"], mean["pixel_average_precision"]) == (0.5, approx((1 + 1 / 3) / 2))


@pytest.mark.parametrize("lower", [False, True])
def test_a_blank_map_has_no_scale(lower):
    truth, scores = [drawn("#."), drawn("..")], np.float32([[-0.5, 0.25]]) * (1 if lower else -1)
    found = rank_maps(truth, {"mine": [scores, np.zeros((1, 2), np.uint8)]}, lower_is_positive=lower)
    assert (found.scorers[0].pixel_auroc, abs(found.scorers[0].threshold)) == (1, 0.5)


def test_good_images_are_scaled_like_the_others(tmp_path):
    save(tmp_path / "truth" / "ground_truth", {"crack/0_mask.png": "##.. ##.. .... ...."})
    save(tmp_path / "truth" / "test", {"crack/0.png": "1", "good/0.png": "1"})
    save(tmp_path / "mine", {"crack/0.png": "90 00", "good/0.png": "00 01"})
    with pytest.raises(InputError, match="resize"):
        rank_maps(tmp_path / "truth", tmp_path / "mine")
    (found,) = rank_maps(tmp_path / "truth", tmp_path / "mine", resize=True).scorers
    assert (found.pixel_auroc, found.no_missed_defect.good_pixels) == (1, 28)


def in_a_draw(steps, weights, threshold):
    kept = weights[steps.case] * (steps.score >= threshold)
    return kept @ steps.tp, kept @ steps.fp, weights @ steps.positives - kept @ steps.tp


@pytest.mark.parametrize("match", ["iou", "cover"])
@pytest.mark.parametrize("options", [{}, {"min_recall": 0.8}, {"recall_of": "image"}, {"min_area": 2}])
def test_the_steps_of_a_resample_add_up_to_the_counts(match, options):
    truth, scores = made("float32")
    found = rank_maps(truth, {"mine": scores}, match=match, **options)
    for unit, table in found.tally.items():
        threshold = found.scorers[0].image_threshold if unit == "image" else found.scorers[0].threshold
        assert in_a_draw(table.choice.steps(0), np.ones(8, int), threshold) == totals(found.ranking, unit)[:3]


@pytest.mark.parametrize("options", [{}, {"min_recall": 0.8}])
@pytest.mark.parametrize("seed", range(4))
def test_a_resample_chooses_as_a_run_on_its_images_would(options, seed):
    truth, scores = made("uint8")
    weights = np.random.default_rng(seed).multinomial(8, [1 / 8] * 8)
    choice = rank_maps(truth, {"mine": scores}, **options).tally["pixel"].choice
    deciding = (choice.deciding or choice.steps)(0)
    levels = np.unique(deciding.score[deciding.tp > 0])[::-1]
    tp, fp, fn = np.transpose([in_a_draw(deciding, weights, level) for level in levels])
    chosen = levels[strictest(best_steps(tp, fp, tp[0] + fn[0], choice.min_recall, choice.beta))]
    again = rank_maps(truth.repeat(weights, 0), {"mine": scores.repeat(weights, 0)}, **options)
    assert in_a_draw(choice.steps(0), weights, chosen) == totals(again.ranking, "pixel")[:3]


@pytest.mark.parametrize("separation", [0, 1, 4])
def test_threads_share_a_sweep_of_scores_of_both_signs(monkeypatch, separation):
    monkeypatch.setattr(sweeps, "CHUNK", 10_000)
    monkeypatch.setattr("betastar.core.threads.WORTH_THREADS", 1000)
    rng = np.random.default_rng(0)
    truth = np.zeros((9, 120, 120), bool)
    truth[1:, 30:50, 40:65] = True
    scores = np.float32(rng.normal(separation * truth)).round(3)
    (found,) = rank_maps(truth, {"mine": scores}).scorers
    assert found.pixel_auroc == approx(roc_auc_score(truth.ravel(), scores.ravel()), abs=1e-12)
    # Given single precision, scikit-learn works in it.
    precision = average_precision_score(truth.ravel(), scores.ravel().astype(float))
    assert found.pixel_average_precision == approx(precision, abs=1e-12)
    assert found.no_missed_image.false_pixels == (scores[~truth] >= scores[1:].max((1, 2)).min()).sum()
    assert found.measures == rank_maps(truth, {"mine": scores}, jobs=1).scorers[0].measures


def test_other_good_images_do_not_make_the_same_defects_a_proof():
    truth, scores = made("float32")
    chosen = rank_maps(truth, {"mine": scores}, min_recall=0.9)
    with pytest.raises(InputError, match="very cases"):
        rank_maps(truth[1:], {"mine": scores[1:]}, thresholds=chosen, require_recall=0.5)


@pytest.mark.filterwarnings("error")
def test_damaged_metadata_is_passed_over_in_every_thread(monkeypatch, tmp_path):
    # As when another thread has just put the filters back.
    monkeypatch.setattr(pillow, "warnings", SimpleNamespace(catch_warnings=lambda action: nullcontext()))
    truth, scores = made("uint8")
    Image.fromarray(scores[1]).save(tmp_path / "map.png", exif=b"Exif\0\0II*\0\x08\0\0\0\x05\0\x01")
    (found,) = rank_maps([truth[1]], {"mine": [tmp_path / "map.png"]}).scorers
    assert found.pixel_auroc == approx(roc_auc_score(truth[1].ravel(), scores[1].ravel()))


@pytest.fixture
def use_threads(monkeypatch):
    monkeypatch.setattr(threads, "WORTH_THREADS", 1)
    return lambda count: monkeypatch.setattr(threads, "_threads", ContextVar("threads", default=count))


def test_more_threads_hold_no_more_maps(use_threads, monkeypatch):
    truth, scores = (np.tile(images, (4, 1, 1)) for images in made("float32"))
    monkeypatch.setattr(sweeps, "_chunk", lambda positives: 4 * truth[0].size)
    counting = Mock(wraps=sweeps._count_good_pixels)
    monkeypatch.setattr(sweeps, "_count_good_pixels", counting)
    for count in (2, 4):
        use_threads(count)
        rank_maps(truth, {"mine": scores})
        assert count * len(counting.call_args.args[1]) == 8


def test_an_interruption_does_not_wait_for_the_maps_of_other_threads(use_threads, monkeypatch):
    use_threads(2)
    truth, scores = made("float32")
    rising, both_read, read = sweeps.MapReader.rising, Barrier(2, timeout=10), []

    def interrupted(reader, source, image):
        read.append(source.place)
        if len(read) <= 2:
            both_read.wait()
        if source.place == "mine[0]":
            raise KeyboardInterrupt
        threads._is_given_up.get().wait(10)
        return rising(reader, source, image)

    monkeypatch.setattr(sweeps.MapReader, "rising", interrupted)
    with pytest.raises(KeyboardInterrupt):
        rank_maps(truth, {"mine": scores})
    assert sorted(read) == ["mine[0]", "mine[1]"]
