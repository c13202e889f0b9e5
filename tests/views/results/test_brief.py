"""By default a terminal gets a screenful, which holds all that could change the reader's mind."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from samples import marked_images, noisy_scores, small_counts

import betastar
from betastar import Mismatch, render
from betastar.spelling import for_shell
from betastar.views.results import misses


def lines(result, details=False):
    with for_shell():
        return render(result, details=details).splitlines()


def words(result, details=False):
    return " ".join(" ".join(lines(result, details)).split())


def five_labellers(**options):
    truth, scores = noisy_scores(5)
    labels = {name: values > 1.5 - at / 4 for at, (name, values) in enumerate(scores.items())}
    return betastar.rank_labels(truth, labels, **options)


def scores_in(groups, **options):
    truth, scores = noisy_scores(3, cases=40 * groups)
    return betastar.rank_scores(truth, scores, by=np.arange(len(truth)) % groups, **options)


def study_of(groups):
    return betastar.study({f"g{seed}": small_counts(5, 90, seed) for seed in range(groups)})


SITES = np.array(["north", "south", "west"] * 100)
FIVE_METHODS = {
    "resamples": lambda: five_labellers(resamples=200),
    "groups": lambda: five_labellers(by=SITES),
    "both": lambda: five_labellers(by=SITES, resamples=200),
    "52 groups": lambda: study_of(52),
}


@pytest.mark.parametrize("kind", FIVE_METHODS)
def test_five_methods_fit_a_screen_with_their_test(kind):
    result = FIVE_METHODS[kind]()
    assert len(lines(result)) <= 24
    too_few = "The groups are taken as independent tasks. It takes more than 3 groups"
    expected = {"resamples": "At 95% confidence", "52 groups": "permutation test"}.get(kind, too_few)
    assert expected in words(result)
    assert lines(result)[-1] == "For all the evidence, use --details."


def test_hints_close_the_verdict():
    *_, blank, hint, _ = lines(five_labellers())
    assert not blank and hint.endswith("add --resamples 1000.")


def test_many_groups_are_among_the_details():
    study = study_of(52)
    assert "Mean ranks over 52 groups" in words(study)
    assert "g51" not in words(study) and "g51" in words(study, details=True)


def test_without_mean_ranks_the_groups_are_listed():
    pair = partial(betastar.Leaderboard.from_precision_recall, [0.9, 0.5], [0.6, 0.8])
    pairs = {f"g{at}": pair(names=[f"a{at}", f"b{at}"]) for at in range(20)}
    assert "g19" in words(betastar.study(pairs))


def test_a_mismatch_is_named_and_the_rest_are_counted():
    wrong = replace(small_counts(5, 90), mismatches=(Mismatch("m0", "f1", 0.9, 0.5),))
    text = words(betastar.study(dict.fromkeys("abc", wrong)))
    assert text.count("disagrees with itself") == 1 and "So it does in 2 more groups" in text


@pytest.mark.parametrize(("groups", "rows"), [(2, 6), (6, 6), (20, 0)])
def test_operating_points_of_many_groups_give_way_to_the_means(groups, rows):
    result = scores_in(groups, min_recall=0.9)

    def points(details):
        text = "\n".join(lines(result, details)).partition("Operating points")[2].partition("\n\n")[0]
        return [line.split()[1] for line in text.splitlines()[2:]]

    assert len(points(details=False)) == rows and len(points(details=True)) == 3 * groups
    assert f"Means over {groups} groups" in words(result)
    if groups == 6:
        (leader,) = set(points(details=False))
        assert f"{leader} is the cheapest" in words(result)


def test_mean_ranks_at_a_best_f_are_tested_aloud():
    assert "permutation test" in words(scores_in(6, choose="best-f"))


def test_the_test_is_said_once_where_none_misses():
    text = words(betastar.rank_scores(*noisy_scores(3), resamples=100))
    assert text.count("At 95% confidence") == 1 and "give --cluster" in text
    assert "Ranking by" not in text
    assert "Ranking by F2" in words(betastar.rank_scores(*noisy_scores(3), at=2))


def test_units_in_groups_give_their_test_and_a_fragile_beta():
    masks = betastar.rank_masks(*marked_images(3, images=42)).tally
    groups = tuple(({"lot": f"L{at}"}, np.arange(at, 42, 7)) for at in range(7))
    tables = {unit: replace(table, groups=groups, groups_are_named=True) for unit, table in masks.items()}
    text = words(betastar.rank(type(masks)(tables)))
    assert "Taking the groups as independent tasks, at 95% confidence" in text
    assert "rests on fewer than 10 contested pairs" in text


def test_an_audit_is_shown_only_if_it_was_asked_for():
    tally = five_labellers().tally
    tally = replace(tally, own_scores=[{"average precision": np.linspace(0.5, 0.9, 5)}])
    assert "Audit" not in words(betastar.rank(tally)) and "Audit" in words(betastar.rank(tally), details=True)
    assert "Audit" in words(betastar.rank(tally, betas=[3]))


def test_the_misses_are_listed_only_for_those_who_ask(monkeypatch):
    result = betastar.rank_masks(*marked_images(3))
    monkeypatch.setattr(misses, "_target_columns", None)
    assert "Recall by defect size" in words(result, details=True)
    with pytest.raises(TypeError):
        render(result, table="misses")
