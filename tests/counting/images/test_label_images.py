"""Classes, instances, cover, regions of interest for each image, and clusters."""

import math

import numpy as np
import pytest
from naive_masks import best_matchings, drawn, regions, save, totals
from sklearn.metrics import fbeta_score

from betastar import InputError, rank_masks
from betastar.counting.images.counts import MOST_DENSE


@pytest.fixture(params=[(7, 9), (3, 4, 5)])
def labels(request):
    """The truth, a method, and a region of interest. The truth's 9 is to be ignored, and it has no 4."""
    rng = np.random.default_rng(0)
    truth = rng.choice([0, 0, 0, 1, 2, 3, 9], (140, *request.param))
    truth[::4] *= truth[::4] == 2
    truth[::7] = 0
    mine = np.where(rng.random(truth.shape) < 0.8, truth % 9, rng.choice([0, 0, 1, 2, 3, 4], truth.shape))
    mine[::14] = 0
    return truth, mine, rng.random(truth.shape) < 0.9


def by_class(found, unit):
    return np.column_stack(list(found.tally[unit].outcomes.by_class().columns().values())).tolist()


@pytest.mark.parametrize("rule", [{"match": "iou", "min_area": 2}, {"match": "cover", "alarm_size": 2}])
def test_each_class_is_counted_as_if_it_were_the_only_positive(labels, rule):
    truth, mine, roi = labels
    found = rank_masks(truth, {"mine": mine}, each_class=True, ignore=9, roi=roi, **rule)
    alone = [rank_masks(truth, {"mine": mine == k}, positive=k, ignore=9, roi=roi, **rule) for k in (1, 2, 3)]
    for unit, study in found.units.items():
        assert [key["class"] for key, _ in study.groups] == ["1", "2", "3"]
        assert by_class(found, unit) == [list(totals(each, unit)) for each in alone]
    assert np.bincount(found.targets.class_).tolist() == [len(each.targets) for each in alone]


@pytest.mark.parametrize("most_dense", [0, MOST_DENSE])
@pytest.mark.parametrize("average", ["micro", "macro", "weighted"])
@pytest.mark.parametrize("positive", [(), (1, 3)])
def test_averages_are_those_of_scikit_learn(labels, monkeypatch, most_dense, average, positive):
    monkeypatch.setattr("betastar.counting.images.counts.MOST_DENSE", most_dense)
    truth, mine, _ = labels
    found = rank_masks(truth, {"mine": mine}, average=average, positive=positive, ignore=9, at=2)
    kept = truth != 9
    expected = fbeta_score(truth[kept], mine[kept], beta=2, average=average, labels=positive or [1, 2, 3])
    assert found.units["pixel"].ranking.scores[0] == pytest.approx(expected)


def test_the_mean_of_images_takes_the_classes_of_each_together():
    truth, mine = [drawn("112."), drawn("2...")], [drawn("122."), drawn("....")]
    found = rank_masks(truth, {"mine": mine}, average="samples", at=1, progress=True)
    assert found.units["pixel"].ranking.scores[0] == pytest.approx((2 / 3 + 0) / 2)


def test_any_mark_means_the_only_class():
    found = rank_masks(drawn("##.."), {"mine": drawn("1.1.") > 0}, each_class=True)
    assert (found.tally.shared.classes, totals(found, "pixel")) == (("255",), (1, 1, 1, 1))


def test_another_label_is_not_taken_for_the_only_class():
    with pytest.raises(InputError, match="hold 4, but never 1"):
        rank_masks(drawn("11.."), {"mine": drawn("4.4.")}, average="macro")


def test_255_beside_labels_is_no_class_unasked():
    truth, mine = drawn("12#"), {"mine": drawn("122")}
    with pytest.raises(InputError, match="not judged") as stop:
        rank_masks(truth, mine, average="macro")
    found = [rank_masks(truth, mine, average="macro", **answer) for answer in stop.value.answers]
    assert [result.tally.shared.classes for result in found] == [("1", "2"), ("1", "2", "255")]
    assert len(rank_masks([[128, 255]], {"mine": [[128, 255]]}, average="macro").tally.shared.classes) == 2


def test_many_classes_are_no_soft_edges():
    truth = np.arange(200).reshape(10, 20)
    assert len(rank_masks(truth, {"mine": truth + 1}, average="macro").tally.shared.classes) == 199


@pytest.mark.parametrize(
    ("truth", "mine", "options", "cause"),
    [
        ("12.", drawn("##.") > 0, {}, "only yes or no"),
        ("12.", drawn("##."), {}, "the truth's classes are 1 and 2"),
        ("12.", drawn("##."), {"ignore": 255}, "the truth's classes are 1 and 2"),
        ("12.", [[0.2, 0.9, 0]], {}, "whole numbers"),
        ("...", drawn("..."), {}, "no class"),
        ("12.", drawn("12."), {"instances": True}, "cannot be a class too"),
        ("12.", drawn("12."), {"invert": "mine"}, "cannot be inverted"),
        ("12.", drawn("12."), {"invert": "yours"}, 'not "yours"'),
        ("12.", drawn("12."), {"alarm_size": 3}, "does not apply"),
        ("12.", drawn("12."), {"alarm_size": 0, "match": "cover"}, "1 or more"),
        ("12.", drawn("12."), {"cluster": "video"}, "one label an image"),
        ("12.", drawn("12."), {"cluster": [1, 2]}, "2 labels"),
    ],
)
def test_bad_input(truth, mine, options, cause):
    with pytest.raises(InputError, match=cause):
        rank_masks(drawn(truth), {"mine": mine}, each_class=True, **options)


def test_instances_are_matched_whatever_their_numbers(labels):
    truth, mine, roi = labels
    found = rank_masks(truth, {"mine": mine * 7 % 11}, instances=True, ignore=9, roi=roi, min_iou=0.5)
    expected = np.zeros(3, int)
    for true, own, inside in zip(truth, mine, roi & (truth != 9), strict=True):
        objects, blobs = ([each[inside] == k for k in set(each[inside]) - {0}] for each in (true, own))
        iou = {
            (i, j): (a & b).sum() / (a | b).sum() for i, a in enumerate(objects) for j, b in enumerate(blobs)
        }
        edges = {edge: each for edge, each in iou.items() if each >= 0.5}
        hits = len(best_matchings(edges).pop())
        expected += hits, len(blobs) - len({j for _, j in edges}), len(objects) - hits
    assert totals(found, "defect") == tuple(expected)


def test_a_boolean_mask_has_no_instances_but_its_regions():
    assert totals(rank_masks(drawn("11.22"), {"a": drawn("11.22") > 0}, instances=True), "defect") == (
        2,
        0,
        0,
    )


def test_cover_charges_by_the_median_of_all_defects(labels):
    truth, mine, _ = labels
    marked, flagged = truth == 2, mine > 1
    found = rank_masks(marked, {"mine": flagged}, match="cover")
    size = np.median([each.sum() for image in marked for each in regions(image)])
    pairs = list(zip(marked, flagged, strict=True))
    hits = [own[each].any() for true, own in pairs for each in regions(true)]
    alarms = sum(
        (math.floor if true[blob].any() else math.ceil)((blob & ~true).sum() / size)
        for true, own in pairs
        for blob in regions(own)
    )
    assert totals(found, "defect") == (sum(hits), alarms, len(hits) - sum(hits))
    assert (
        rank_masks(drawn("#.####"), {"a": drawn("######")}, match="cover").targets.matching["alarm_size"]
        == 2.5
    )


@pytest.fixture
def videos(tmp_path):
    for video in ("x/1", "x/2", "y/1"):
        for frame, roi in enumerate(("##..", "....")):
            files = {"truth": "12..", "mine": "1.22", "other": "11..", "roi": roi, "photos": "1234"}
            save(tmp_path, {f"{side}/{video}/{frame}_{side}.png": each for side, each in files.items()})
    save(tmp_path, {"roi/x/1/7_roi.png": "####"})
    return [tmp_path / side for side in ("truth", "mine", "other")]


def test_a_region_of_interest_and_a_photograph_for_each_image(videos, tmp_path):
    options = {"positive": "1-2", "roi": tmp_path / "roi", "images": tmp_path / "photos"}
    found = rank_masks(videos[0], videos[1], **options)
    assert (totals(found, "pixel"), totals(found, "image")) == ((3, 0, 3, 0), (3, 0, 0, 0))
    for side, noun in (("photos", "photograph"), ("roi", "region of interest")):
        (tmp_path / side / f"y/1/1_{side}.png").unlink()
        with pytest.raises(InputError, match=rf"1_truth\.png: there is no {noun}"):
            rank_masks(videos[0], videos[1:], **options)
        options.pop("images", None)


@pytest.mark.parametrize(
    ("cluster", "expected"),
    [("folder", [0, 0, 1, 1, 2, 2]), ("category", [0, 0, 0, 0, 1, 1]), ([*"ababab"], [0, 1] * 3)],
)
def test_clusters(videos, cluster, expected):
    found = rank_masks(videos[0], videos[1:], average="macro", cluster=cluster)
    assert [table.clusters.tolist() for table in found.tally.values()] == [expected] * 3


def test_the_misses_and_the_counts_name_their_class(cli, videos, tmp_path):
    found = cli.json("masks", *videos, "--each-class", "--counts", tmp_path / "counts.csv")
    assert {(miss["method"], miss["class"]) for miss in found["misses"]} == {("mine", "2"), ("other", "2")}
    assert (tmp_path / "counts.csv").read_text().split()[0] == "unit,image,class,method,tp,fp,fn,tn"


@pytest.mark.parametrize("classes", [[1], [1, 2, 3]])
@pytest.mark.parametrize("seed", range(4))
def test_mean_dice_is_that_of_nnunet(seed, classes):
    """It passes over a case that neither holds nor is given the class, whose Dice is undefined."""
    rng = np.random.default_rng(seed)

    def volumes(labels):
        kept = rng.random((12, 5)) < 0.6
        drawn = rng.choice([0, *labels], (12, 3, 4, 5))
        return drawn * np.array([keeps[volume] for keeps, volume in zip(kept, drawn, strict=True)])

    def dice(truth, mine):
        return 2 * (truth & mine).sum() / total if (total := truth.sum() + mine.sum()) else np.nan

    truth, methods = volumes(classes), {name: volumes([*classes, 4]) for name in "abc"}
    expected = [
        np.mean([np.nanmean(list(map(dice, truth == label, mine == label))) for label in classes])
        for mine in methods.values()
    ]
    found = rank_masks(truth, methods, average="macro-samples", empty="flagged", at=1)
    assert found.units["pixel"].ranking.scores == pytest.approx(expected)
    assert sum("includes 4, which the truth" in note or "includes 4." in note for note in found.notes) == 3
