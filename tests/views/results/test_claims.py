"""What says nothing is left out, and the sentence to publish is whole."""

import json
import sys
from dataclasses import replace

import numpy as np
import pytest
from samples import marked_images

import betastar
from betastar import InputError, Leaderboard, rank, rank_labels, render, study, to_frame

CASES = ["site", "case", "method", "tp", "fp", "fn"]


def words(result, **options):
    return " ".join(render(result, details=True, **options).split())


def cases(site, count):
    return [
        row
        for case in range(count)
        for row in ([site, f"{site}{case}", "a", 9, 1, 5], [site, f"{site}{case}", "b", 12, 7 + case, 2])
    ]


def board(precision, recall):
    return Leaderboard.from_precision_recall(precision, recall, names="abcdefgh"[: len(recall)])


@pytest.mark.parametrize("count", [1, 2, 5, 6])
def test_resamples_of_too_few_cases_give_no_share_of_wins(count):
    found = rank([CASES, *cases("x", count)], case="case", resamples=200)
    text, is_enough = words(found), count > 5
    assert ("It is first in" in text) == ("for the midpoint β" in text) == is_enough
    assert ("First" in words(found, table="leads")) == is_enough
    assert (f"It takes more than {count} case" not in text) == is_enough


def test_a_group_of_one_case_has_no_interval_for_its_midpoint():
    found = rank([CASES, *cases("x", 1), *cases("y", 8)], case="case", by="site", resamples=100)
    assert to_frame(found)["beta_low"].is_null().to_list() == [True, False]


def test_a_group_with_no_contested_pair_has_no_optimality():
    found = study({"x": board([0.9, 0.5], [0.9, 0.5]), "y": board([0.9, 0.5], [0.5, 0.8])})
    assert to_frame(found)["optimality_F1"].to_list() == [None, 0.5]


def test_a_score_that_takes_one_side_is_not_called_fair():
    one_pair = board([0.9, 0.5], [0.5, 0.8])
    assert "which is as fair as any in 2 of 2 groups" in words(study({"x": one_pair, "y": one_pair}, at=2))


@pytest.mark.parametrize("options", [{"by": "task"}, {"where": {"task": "x"}}])
def test_single_runs_get_no_dagger_and_no_test_is_claimed(options):
    rows = [[task, method, 1, rate, rate] for task in "xy" for method, rate in [("a", 0.9), ("b", 0.5)]]
    found = rank([["task", "method", "seed", "precision", "recall"], *rows], runs="seed", **options)
    text = words(found)
    assert "†" not in text and "Welch" not in text and "There is no test" in text
    assert "dagger" not in render(found, "latex")


def test_the_sentence_to_publish_gives_each_groups_beta():
    apart = study({"x": board([0.9, 0.5], [0.9, 0.5]), "y": board([0.9, 0.6, 0.3], [0.5, 0.52, 0.55])})
    beta = apart.groups[1][1].beta
    assert beta != 1 and f"(1 for x and {beta:g} for y)" in json.loads(render(apart, "json"))["to_publish"]


def test_the_rivals_of_runs_are_all_named_for_a_paper():
    rows = [[name, seed, rate, rate] for name in "abcdefg" for seed, rate in enumerate([0.8, 0.9])]
    rows += [["z", seed, 0.01, 0.01] for seed in range(9)]
    rows += [[name, seed, 0.85, 0.85] for name in "abcdefg" for seed in range(2, 9)]
    found = rank([["method", "seed", "precision", "recall"], *rows], runs="seed")
    assert "from b, c, d, e, f and g:" in json.loads(render(found, "json"))["to_publish"]


def test_headings_fold_before_a_name_is_cut():
    truth = [0, 1] * 30
    guesses = {"a_long_name_of_model": [1] * 30 + truth[30:], "short": [0] * 20 + truth[20:], "c": [1] * 60}
    text = render(rank_labels(truth, guesses, at=2, resamples=100), table="ranking")
    assert "a_long_name_of_model" in text and max(map(len, text.splitlines())) <= 80


def test_a_frame_needs_its_library(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(InputError, match="pandas is not installed"):
        to_frame(rank(board([0.9, 0.5], [0.9, 0.5])), "pandas")


@pytest.mark.parametrize(("truth", "is_cited"), [([0, 1, 2], False), ([[1, 1], [0, 1], [1, 0]], True)])
def test_scikit_learn_is_cited_for_a_mean_of_cases_only_where_it_has_one(truth, is_cited):
    found = rank_labels(
        np.array(truth), {"a": np.array(truth), "b": np.array(truth[::-1])}, average="samples"
    )
    assert "mean F1 per case" in words(found)
    assert ("fbeta_score" in words(found)) == is_cited


def test_a_false_alarm_area_is_not_rounded_to_none():
    truth, scores = np.zeros((2, 400, 400), bool), np.zeros((2, 400, 400))
    truth[0, :9, :9], scores[0, :9, :9], scores[1, 0, 0] = True, 1, 1
    text = betastar.render(betastar.rank_maps(truth, {"A": scores}), table="missing no defect")
    assert "0.0003%" in text


def test_only_units_in_groups_are_said_to_have_a_mean_rank():
    tables = betastar.rank_masks(*marked_images(3, images=16)).tally
    groups = tuple(({"lot": f"L{at}"}, np.arange(at, 16, 2)) for at in range(2))

    def words(*grouped):
        units = {
            unit: replace(table, groups=groups if unit in grouped else ()) for unit, table in tables.items()
        }
        return betastar.render(betastar.rank(type(tables)(units)), "markdown")

    assert words(*tables).startswith("**On mean rank, the ")
    assert "n mean rank" not in words("defect").splitlines()[0]
