import json
import pickle
from datetime import date
from importlib.metadata import version

import numpy as np
import pytest
from naive_masks import save
from pytest import approx
from scipy.stats import beta, norm

from betastar import InputError, rank, rank_maps, rank_scores, read_thresholds, save_thresholds

FIRST = "truth,line,ash,elm\n1,x,0.9,70\n1,y,0.6,55\n0,x,0.7,20\n0,y,0.1,30\n"
SECOND = "truth,line,elm,ash\n1,x,54,0.6\n1,y,80,0.8\n0,x,55,0.59\n0,y,10,0.2\n"


@pytest.fixture
def files(tmp_path, cli):
    first, second, saved = (tmp_path / name for name in ("first.csv", "second.csv", "saved.json"))
    first.write_text(FIRST)
    second.write_text(SECOND)
    cli.output("scores", first, "--save-thresholds", saved)
    return first, second, saved


def points(found):
    return {
        scorer["method"]: tuple(scorer["operating_point"][key] for key in ("threshold", "tp", "fp", "fn"))
        for scorer in found["scorers"]
    }


def test_thresholds_travel_by_file_or_by_hand(cli, files):
    _, second, saved = files
    for options in [("--thresholds", saved), ("--threshold", "ash=0.6", "--threshold", "elm=55")]:
        found = cli.json("scores", second, *options)
        assert points(found) == {"ash": (0.6, 2, 0, 0), "elm": (55, 1, 1, 1)}
        assert not found["thresholds_chosen_here"]


def test_version_2_of_the_file(files):
    saved = json.loads(files[2].read_text())
    assert saved.pop("fingerprints").keys() == {"ash", "elm"}
    assert abs(date.fromisoformat(saved.pop("date")) - date.today()).days <= 1
    assert saved == {
        "format": "betastar thresholds",
        "version": 2,
        "command": "scores",
        "comparison": ">=",
        "rule": {"choose": "recall", "min_recall": 1.0, "unit": "positive"},
        "source": f"{files[0].parent.name}/first.csv",
        "cases": 4,
        "betastar": version("betastar"),
        "options": {},
        "sampled_scores": {"ash": [0.6, 0.9], "elm": [55, 70]},
        "thresholds": [
            {"method": "ash", "threshold": 0.6, "counts": {"tp": 2, "fp": 1, "fn": 0, "tn": 1}},
            {"method": "elm", "threshold": 55, "counts": {"tp": 2, "fp": 0, "fn": 0, "tn": 2}},
        ],
    }


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("}\n}", "", "damaged"),
        ('"version": 2', '"version": 3', "later betastar"),
        ('"version": 2', '"version": "2"', "no valid version"),
        ("betastar thresholds", "other", "not a thresholds file"),
        ('">="', '"<="', "other direction"),
        ('"scores"', '"boxes"', "set by betastar boxes"),
        ('"elm"', '"oak"', '"elm" has no threshold'),
        ('"elm"', '"ash"', "two thresholds"),
        ("0.6", '"0,6"', "thresholds[0].threshold"),
        ('"options": {}', '"options": {"margin": 3}', "margin"),
        ('"options": {}', '"options": {"spelling": 3}', "options.spelling"),
        ('"options": {},', "", "lacks its options"),
        ("0.6", "NaN", "damaged"),
        ("0.6", "true", "damaged"),
        ('"threshold": 0.6', '"treshold": 0.6', "treshold"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(cli, files, old, new, cause):
    _, second, saved = files
    saved.write_text(saved.read_text().replace(old, new))
    assert cause in (refusal := cli.refusal("scores", second, "--thresholds", saved))
    assert saved.name in refusal


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--threshold", "ash=1"), 'not for the method "elm"'),
        (("--threshold", "ash=1", "--threshold", "ash=2"), "two values"),
        (("--threshold", "1", "--threshold", "2"), "two values"),
        (("--threshold", "1", "--threshold", "elm=2"), "with and without a name"),
        (("--threshold", "high"), "Give a number"),
        (("--threshold", "1", "--choose", "best-f"), "both set the threshold"),
        (("--min-recall", "0.5", "--choose", "best-f"), "both set the threshold"),
    ],
)
def test_options_that_do_not_fit(cli, files, options, cause):
    assert cause in cli.refusal("scores", files[1], *options)


def test_a_file_that_is_missing_is_named(cli, files):
    assert cli.refusal("scores", files[0], "--thresholds", "lost.json").startswith("lost.json: ")


def test_each_group_keeps_its_own(cli, files):
    first, second, saved = files
    cli.output("scores", first, "--by", "line", "--save-thresholds", saved)
    found = cli.json("scores", second, "--thresholds", saved, "--by", "line", "--method", "elm")
    assert [scorer["threshold"] for scorer in found["scorers"]] == [70, 55]
    assert "the whole set" in cli.refusal("scores", second, "--thresholds", saved)


def test_the_threshold_of_the_whole_set_is_proved_in_each_group(cli, files):
    first, second, saved = files
    proof = "--thresholds", saved, "--by", "line", "--require-recall", 0.01, "--format", "json"
    done = cli.run("scores", second, *proof)
    outcomes = json.loads(done.stdout)["requirement"]["outcomes"]
    assert {(row["group"]["line"], row["method"]): row["outcome"] for row in outcomes} == {
        ("x", "ash"): "pass",
        ("x", "elm"): "fail",
        ("y", "ash"): "pass",
        ("y", "elm"): "pass",
    }
    assert done.exit_code == 1
    assert "these very cases" in cli.refusal("scores", first, *proof)


def test_a_threshold_holds_within_its_group_and_in_no_other():
    truth, scores = [1, 1, 1, 1, 0], [0.2, 0.4, 0.6, 0.8, 0.1]
    line, shift = [*"xxyyy"], [*"dndnn"]
    saved = rank_scores(truth, scores, by={"line": line})
    finer = rank_scores(truth, scores, by={"shift": shift, "line": line}, thresholds=saved)
    assert [scorer.threshold for scorer in finer.scorers] == [0.2, 0.2, 0.6, 0.6]
    for other in ({"shift": shift}, {"line": [*"xxzzz"], "shift": shift}):
        with pytest.raises(InputError, match="has no threshold for"):
            rank_scores(truth, scores, by=other, thresholds=saved)


@pytest.mark.parametrize("column", ["line", "class"])
def test_the_thresholds_of_classes_hold_in_each_group(column):
    truth, scores = [*"aabb"], {"mine": np.array([[0.9, 0.1], [0.7, 0.3], [0.4, 0.6], [0.2, 0.8]])}
    saved = rank_scores(truth, scores, each_class=True)
    found = rank_scores(truth, scores, by={column: [*"abab"]}, thresholds=saved)
    assert [scorer.threshold for scorer in found.scorers] == [0.7, 0.6, 0.7, 0.6]


def test_only_a_thresholds_file_that_is_not_in_use_is_replaced(cli, files, tmp_path):
    _, second, saved = files
    assert "is an input" in cli.refusal("scores", second, "--thresholds", saved, "--save-thresholds", saved)
    (mine := tmp_path / "config.json").write_text("{}")
    assert "would be overwritten" in cli.refusal("scores", second, "--save-thresholds", mine)


def test_the_same_cases_prove_nothing(cli, files):
    first, second, saved = files
    assert "proves nothing" in " ".join(cli.output("scores", first, "--thresholds", saved).split())
    assert "proves nothing" not in " ".join(cli.output("scores", second, "--thresholds", saved).split())


@pytest.mark.parametrize(
    "scores", [[np.inf, 0], [-np.inf, -np.inf], [2**62 + 1, 2**62], np.float32([0.7, 0.1])]
)
def test_a_threshold_is_stored_exactly(tmp_path, scores):
    found = rank_scores([1, 0], scores, choose="best-f", at=np.inf)
    save_thresholds(found, tmp_path / "saved.json")
    assert read_thresholds(tmp_path / "saved.json") == found.thresholds
    for thresholds in (found, found.thresholds, tmp_path / "saved.json"):
        again = rank_scores([1, 0], scores, thresholds=thresholds)
        assert again.scorers[0].operating_point == found.scorers[0].operating_point


def test_a_result_can_be_pickled():
    found = pickle.loads(pickle.dumps(rank_scores([1, 0], [0.4, 0.2])))
    assert (found.scorers[0].auroc, found.thresholds.entries[0].threshold) == (1, 0.4)


def test_the_counts_of_scores_read_back(cli, files, tmp_path):
    found = cli.json("scores", files[0], "--by", "line", "--counts", tmp_path / "counts.csv")
    again = cli.json("rank", tmp_path / "counts.csv", "--by", "line", "--case", "case")
    assert [board["ranking"] for board in again["groups"]] == [
        board["ranking"] for board in found["board"]["groups"]
    ]
    assert rank(rank_scores("truth", files[0], methods=["ash", "elm"]).tally).first == ["elm"]


def test_maps_keep_both_thresholds_of_each_group(tmp_path):
    save(tmp_path / "truth", {"x/a.png": "##.", "x/b.png": "...", "z/a.png": "..."})
    save(tmp_path / "mine", {"x/a.png": "931", "x/b.png": "512", "z/a.png": "123"})
    folders, saved = (tmp_path / "truth", tmp_path / "mine"), tmp_path / "saved.json"
    save_thresholds(found := rank_maps(*folders, by="folder"), saved)
    again = rank_maps(*folders, by="folder", thresholds=saved)
    assert [(scorer.threshold, scorer.image_threshold) for scorer in again.scorers] == [(3, 9), (None, None)]
    assert [scorer.counts for scorer in again.scorers] == [scorer.counts for scorer in found.scorers]
    save(tmp_path / "truth", {"z/a.png": "..#"})
    with pytest.raises(InputError, match="nothing to find"):
        rank_maps(*folders, by="folder", thresholds=saved)


def test_a_bound_is_for_the_threshold_in_use():
    found = rank_maps([[[1, 0]]] * 40, {"mine": [[[9, 0]], [[4, 0]]] * 20}, threshold=5)
    assert found.scorers[0].operating_point.recall_lower_bound == approx(beta.ppf(0.05, 20, 21))
    assert "92.7%" not in str(found)


@pytest.mark.parametrize("options", [{"min_recall": 0.95}, {"choose": "best-f"}])
def test_a_bound_keeps_its_confidence_at_a_chosen_threshold(options):
    rng, truth = np.random.default_rng(1), np.repeat([1, 0], [80, 100])
    found = rank_scores(truth, {str(number): rng.normal(3.5 * truth) for number in range(1500)}, **options)
    held = [
        norm.sf(scorer.threshold - 3.5) >= scorer.operating_point.recall_lower_bound
        for scorer in found.scorers
    ]
    assert np.mean(held) > 0.94


def test_ten_photographs_of_one_crack_are_one_crack():
    found = rank_scores([1] * 30 + [0], [1] * 30 + [0], threshold=1, cluster=np.arange(31) // 10)
    assert found.scorers[0].operating_point.recall_lower_bound == approx(0.05 ** (1 / 3))


def test_a_mask_of_nan_is_refused_for_what_it_holds():
    with pytest.raises(InputError, match="the mask holds NaN"):
        rank_maps(np.array([[[1, 0, np.nan]]]), {"mine": [[[0.9, 0.1, 0.8]]]}, ignore=np.nan)


def test_a_label_that_is_no_text_is_saved_as_it_was_read():
    truth, scores = [1.0, 2.0, 2.0], [0.1, 0.6, 0.9]
    found = rank_scores(truth, scores, pos_label=2.0, spelling="exact")
    assert rank_scores(truth, scores, thresholds=found).scorers[0].counts == found.scorers[0].counts
    masks, maps = np.array([[[True, False]]]), {"mine": [[[0.9, 0.1]]]}
    found = rank_maps(masks, maps, positive=True)
    assert rank_maps(masks, maps, thresholds=found).scorers[0].counts == found.scorers[0].counts
