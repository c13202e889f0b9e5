from fractions import Fraction
from itertools import combinations
from statistics import median

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from betastar import InputError, Leaderboard, rank, tile_winners

matrices = st.lists(
    st.tuples(*[st.integers(0, 6)] * 4).filter(lambda m: m[0] + m[2] and m[1] + m[3]), min_size=1, max_size=12
)


def board_of(rows):
    return Leaderboard.from_counts(**dict(zip(("tp", "fp", "fn", "tn"), np.transpose(rows), strict=True)))


def test_the_fair_weight_on_cada(cada):
    roc = rank(cada, roc=True).roc
    found = roc.contested_pairs, roc.sensitivity_weight, roc.balanced_accuracy_optimality
    assert found == approx((114, 0.302752, 0.657895), abs=1e-6)


@given(matrices)
def test_the_weight_its_ranking_and_the_distance(rows):
    verdict = rank(board_of(rows), roc=True)
    points = [(Fraction(tn, fp + tn), Fraction(tp, tp + fn)) for tp, fp, fn, tn in rows]
    odds = [
        (a[0] - b[0]) / (b[1] - a[1])
        for a, b in combinations(set(points), 2)
        if (a[0] - b[0]) * (b[1] - a[1]) > 0
    ]
    assert verdict.roc.sensitivity_weight == (approx(median(odds) / (1 + median(odds))) if odds else None)
    weight = Fraction(str(verdict.roc.published_weight))
    scores = [(1 - weight) * specificity + weight * sensitivity for specificity, sensitivity in points]
    ranks = [1 + sum(other > score for other in scores) for score in scores]
    assert verdict.roc.ranking.ranks.tolist() == ranks
    assert len(set(scores)) == len(set(points))
    both = combinations(set(zip(ranks, verdict.ranking.ranks.tolist(), strict=True)), 2)
    opposed = [(a[0] - b[0]) * (a[1] - b[1]) < 0 for a, b in both]
    assert verdict.roc.kendall_distance == (approx(np.mean(opposed)) if opposed else None)


def test_roc_needs_negatives():
    with pytest.raises(InputError, match="true negatives"):
        rank(Leaderboard.from_counts(tp=[1], fp=[1], fn=[1]), roc=True)
    with pytest.raises(InputError, match="no negative case"):
        rank(board_of([(1, 0, 1, 0)]), roc=True)


def assert_wins_everywhere(rows, size):
    tp, fp, fn, tn = np.transpose(rows)
    a, b = np.linspace(0, 1, size)[:, None, None], np.linspace(0, 1, size)[:, None]
    right = (1 - a) * tn + a * tp
    scores = right / np.maximum(right + (1 - b) * fp + b * fn, 1e-300)
    ours = np.take_along_axis(scores, tile_winners(board_of(rows), size)[..., None], axis=2)
    np.testing.assert_allclose(ours[..., 0], scores.max(axis=2))


@given(matrices)
def test_the_tile_holds_a_best_method_at_every_point(rows):
    assert_wins_everywhere(rows, 13)


def test_the_tile_of_a_large_board():
    assert_wins_everywhere(np.random.default_rng(0).dirichlet([3] * 4, 900), 41)
