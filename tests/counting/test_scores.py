import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics

from betastar import InputError, rank_scores, render
from betastar.core import threads

TIED = st.lists(st.tuples(st.booleans(), st.integers(0, 6)), max_size=25).map(
    lambda cases: tuple(map(np.array, zip((True, 3), (False, 3), *cases, strict=True)))
)
RECALLS = st.sampled_from([0.1, 0.5, 0.7, 0.9, 1])


def scorer(truth, scores, **options):
    return rank_scores(truth, scores, **options).scorers[0]


@given(TIED, st.sampled_from([np.uint8, np.int64, np.float32]), st.booleans())
def test_areas_are_scikit_learns_in_either_direction(cases, dtype, lower):
    truth, scores = cases
    found = scorer(
        truth, (6 - scores if lower else scores).astype(dtype), lower_is_positive=lower, max_fpr=0.2
    )
    assert found.auroc == approx(metrics.roc_auc_score(truth, scores))
    assert found.partial_auroc == approx(metrics.roc_auc_score(truth, scores, max_fpr=0.2))
    assert found.average_precision == approx(metrics.average_precision_score(truth, scores))


@given(TIED, RECALLS, st.sampled_from([np.float16, np.float32, np.float64]), st.booleans())
def test_a_threshold_fed_back_gives_the_same_counts(cases, recall, dtype, lower):
    truth, scores = cases[0], (cases[1] / 7).astype(dtype)
    point = scorer(truth, scores, min_recall=recall, lower_is_positive=lower).operating_point
    flagged = scores <= point.threshold if lower else scores >= point.threshold
    assert [point.tn, point.fp, point.fn, point.tp] == metrics.confusion_matrix(
        truth, flagged
    ).ravel().tolist()
    assert scorer(truth, scores, threshold=point.threshold, lower_is_positive=lower).operating_point == point


@given(TIED)
def test_giving_up_a_positive_saves_what_it_says(cases):
    truth, scores = cases
    found = scorer(truth, scores, id=range(len(truth)), hardest=4)
    assert [case.score for case in found.hardest] == sorted(scores[truth])[:4]
    for case in found.hardest:
        assert truth[int(case.id)] and scores[int(case.id)] == case.score
        threshold = min(scores[truth & (scores > case.score)], default=None)
        flagged = scores >= (np.inf if threshold is None else threshold)
        assert (case.threshold, case.misses) == (threshold, (truth & ~flagged).sum())
        assert case.false_alarms_left == (flagged & ~truth).sum()
        assert case.false_alarms_saved == found.operating_point.fp - case.false_alarms_left


def test_the_best_threshold_for_an_f_score():
    rng = np.random.default_rng(0)
    scores = rng.normal(truth := rng.random(200) < 0.3).round(1)
    point = scorer(truth, scores).curve.at_best_f(2)
    every = {cut: metrics.fbeta_score(truth, scores >= cut, beta=2) for cut in np.unique(scores)}
    assert point.threshold == max(every, key=every.get)


def test_groups_name_their_hardest_cases_as_the_whole_set_does():
    found = rank_scores([0, 0, 1, 1, 0], [1, 5, 3, 4, 2], by=list("ababc"))
    assert [(scorer.group["group"], scorer.auroc, scorer.hardest[0].id) for scorer in found.scorers] == [
        ("a", 1, "index 2"),
        ("b", 0, "index 3"),
    ]
    assert found.board.skipped[0].group == {"group": "c"}


def test_each_class_has_its_own_column():
    rng = np.random.default_rng(0)
    truth = rng.choice(["cat", "wild cat", "dog"], 60)
    scores = {
        f"{model}_{name}": rng.normal(truth == name) for model in ("a", "b_2") for name in ("cat", "wild cat")
    }
    found = rank_scores(truth, scores, each_class=True)
    assert (len(found.scorers), found.board.skipped[0].group) == (4, {"class": "dog"})
    for scorer in found.scorers:
        name = scorer.group["class"]
        assert scorer.auroc == approx(metrics.roc_auc_score(truth == name, scores[f"{scorer.method}_{name}"]))


def test_threads_keep_the_order(monkeypatch):
    monkeypatch.setattr(threads, "WORTH_THREADS", 1)
    found = rank_scores([1, 0], {"right": [2, 1], "even": [1, 1], "wrong": [1, 2]})
    assert [(scorer.method, scorer.auroc) for scorer in found.scorers] == [
        ("right", 1),
        ("even", 0.5),
        ("wrong", 0),
    ]


def test_without_negatives_the_areas_are_undefined():
    found = rank_scores([1, 1], [0.2, 0.4])
    assert (found.scorers[0].auroc, found.scorers[0].operating_point.tp) == (None, 2)
    assert "undefined" in render(found, details=True)


def test_extreme_scores_are_ordinary():
    assert scorer([1, 0, 1, 0], [np.inf, -np.inf, -1e308, -1.7e308]).operating_point.threshold == -1e308


@pytest.mark.parametrize(
    "options",
    [
        {"min_recall": 0},
        {"min_recall": 95},
        {"max_fpr": 0},
        {"threshold": np.nan},
        {"threshold": 1, "min_recall": 1},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        rank_scores([0, 1], [0.1, 0.2], **options)


def test_scores_that_run_the_other_way_are_pointed_out():
    truth, scores = [1, 1, 0, 0], {"quality": [1, 2, 3, 4], "risk": [4, 3, 2, 1]}
    assert "below chance for quality. " in str(rank_scores(truth, scores))
    assert "below chance for risk. " in str(rank_scores(truth, scores, lower_is_positive=True))


def test_one_wanted_bound_needs_no_list():
    assert rank_scores([1, 0], [0.9, 0.1], wanted_bounds=0.9).wanted_bounds == (0.9,)


def test_without_positives_nothing_can_be_ranked():
    with pytest.raises(InputError, match="No case is positive"):
        rank_scores([0, 0], [0.1, 0.2])
