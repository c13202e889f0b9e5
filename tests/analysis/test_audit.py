from fractions import Fraction
from itertools import combinations
from math import inf, nan
from statistics import mean

import naive
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics

from betastar import InputError, Leaderboard, audit, rank
from betastar.analysis.scores import built_in_score


def test_the_published_audits_of_cada(cada):
    verdict = rank(cada, recall_share=0.8)
    expected = {"F1": 53 / 86, "F2": 0.5, "F0.5": 0.895349, "SIVF": 0.523256, "heuristic": 0.802326}
    assert {label: verdict.audit(label).optimality for label in expected} == approx(expected, abs=1e-6)
    assert (verdict.audit("F1").tau_precision, verdict.audit("F1").tau_recall) == approx((11 / 30, 11 / 12))
    assert (verdict.audit("target").beta ** 2, verdict.audit("heuristic").beta ** 2) == approx(
        (9 / 11, 88 / 219)
    )


@given(naive.any_boards, st.sampled_from(["0", "1e-200", "0.1", "0.5", "1", "2", "1e200", "inf"]))
def test_shares_and_ranks_at_any_beta(rows, beta):
    q = inf if beta == "inf" else Fraction(beta) ** 2
    verdict = rank(naive.board_of(rows), at=float(beta))
    assert verdict.published.recall_share == naive.recall_share(rows, q)
    assert verdict.ranking.ranks.tolist() == naive.ranks(rows, q)
    assert verdict.ranking.scores == approx([float(naive.score(naive.rates(row), q)) for row in rows])


@given(naive.small_boards, st.randoms())
def test_any_score_is_placed_as_by_looking_at_each_pair(rows, random):
    values = [random.randint(-2, 3) for _ in rows]
    performances = list(map(naive.rates, rows))
    by_performance = {
        performance: mean(v for v, other in zip(values, performances, strict=True) if other == performance)
        for performance in performances
    }
    votes = [
        (by_performance[two] > by_performance[one]) + (by_performance[two] == by_performance[one]) / 2
        for one, two in naive.contested(rows)
    ]
    agreed = [(low, high) for low, high in combinations(sorted(by_performance), 2) if low[1] <= high[1]]
    found = audit(naive.board_of(rows), score=values)
    assert found.recall_share == (approx(mean(votes)) if votes else None)
    assert found.reversed_pairs == sum(by_performance[low] > by_performance[high] for low, high in agreed)


def test_iou_ranks_as_f1(cada):
    assert vars(audit(cada, score="IoU")) == vars(audit(cada, 1)) | {"label": "IoU", "beta": None}


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("accuracy", metrics.accuracy_score),
        ("balanced accuracy", metrics.balanced_accuracy_score),
        ("mcc", metrics.matthews_corrcoef),
        ("kappa", metrics.cohen_kappa_score),
        ("iou", metrics.jaccard_score),
    ],
)
def test_built_in_scores_are_scikit_learns(cada, name, theirs):
    rows = zip(*cada.counts.columns().values(), strict=True)
    expected = [theirs([1, 0, 1, 0], [1, 1, 0, 0], sample_weight=row) for row in rows]
    assert built_in_score(cada, name) == approx(expected)


def test_sivf_is_no_f_beta_across_test_sets():
    board = Leaderboard.from_counts(tp=[9, 8], fp=[1, 4], fn=[9, 2], tn=[10, 90])
    assert (rank(board).audit("SIVF").beta, rank(board).audit("SIVF").recall_share) == (None, 1)


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"beta": -1}, "β is -1"),
        ({"beta": nan}, "β is nan"),
        ({"recall_share": 80}, "from 0 to 1"),
        ({}, "just one"),
        ({"score": "mcc"}, "true negatives"),
        ({"score": "luck"}, "no built-in"),
        ({"score": [1]}, "each of the 2"),
        ({"score": [1, nan]}, "missing"),
    ],
)
def test_bad_requests(asked, words):
    with pytest.raises(InputError, match=words):
        audit(naive.board_of([(9, 1, 9), (8, 2, 2)]), **asked)
