import re
from dataclasses import asdict
from fractions import Fraction
from itertools import combinations
from math import inf, sqrt

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import fbeta_score

from betastar import Leaderboard, audit, optimal_beta, rank
from betastar.core.engine.pooled.publishing import published_beta
from betastar.core.engine.pooled.swaps import Swaps


def test_the_published_figures_for_cada(cada):
    optimum = optimal_beta(cada)
    assert (optimum.methods, optimum.distinct, optimum.pairs, optimum.contested_pairs) == (29, 16, 120, 43)
    assert (optimum.beta**2, optimum.tau_precision_recall) == approx((2 / 11, 17 / 60))
    assert (optimum.precision_below, optimum.recall_above) == approx((0.134840, 1.507557), abs=1e-6)
    assert (optimum.plateau.beta, optimum.plateau.optimality) == (0.44, approx(85 / 86))
    assert audit(cada, optimum.beta).recall_share == approx(20.5 / 43)


@given(naive.any_boards)
def test_the_optimum_and_its_ranking_are_the_naive_ones(rows):
    verdict = rank(naive.board_of(rows))
    assert verdict.optimum.beta == (naive.beta(rows) and approx(naive.beta(rows), rel=1e-14))
    low, high, _ = naive.middle_plateau(rows)
    if high > low * (1 + Fraction(1, 10**14)):
        q = Fraction(str(verdict.beta)) ** 2
        assert verdict.beta == naive.published(rows)
        assert verdict.ranking.ranks.tolist() == naive.ranks(rows, q)
        low, high, _ = next(span for span in naive.plateaus(rows) if span[0] < q < span[1])
    if plateau := verdict.optimum.plateau:
        assert (plateau.low, plateau.high) == (sqrt(low), sqrt(high))


@pytest.mark.parametrize(("methods", "largest"), [(30, 9), (30, 500), (60, 6), (60, 30), (60, 500)])
@pytest.mark.parametrize("list_up_to", [None, 5])
def test_the_beta_to_publish_is_the_shortest_that_is_good_enough(methods, largest, list_up_to):
    for seed in range(6):
        rows = np.random.default_rng(seed).integers(1, largest, (methods, 3)) * [1, 1 + seed, 3]
        beta, span = published_beta(Swaps(naive.board_of(rows).family.swaps.lines, list_up_to=list_up_to))
        assert beta == naive.published(rows)
        assert (span.low, span.high) in [
            span[:2] for span in naive.plateaus(rows) if span[0] < beta**2 < span[1]
        ]


@pytest.mark.parametrize(
    ("rows", "published"),
    [
        ([(100, 9900, 0), (90, 1, 10)], 1),
        ([(1, 0, 1), (1, 1, 0)], 2),
        ([(10, 0, 90), (10, 10, 0)], 1),
    ],
)
def test_a_draw_between_plateaus_goes_towards_one(rows, published):
    assert optimal_beta(naive.board_of(rows)).plateau.beta == published


def test_a_plateau_too_narrow_for_doubles_publishes_the_optimum():
    big = 2**52
    optimum = optimal_beta(
        naive.board_of([(big, 0, big), (big, big - 2, 2 * big // 5 - 9), (big, big - 1, 2 * big // 5 - 9)])
    )
    assert optimum.plateau.high - optimum.plateau.low < 3e-16
    assert optimum.plateau.beta == optimum.beta


@given(naive.small_boards, st.sampled_from([0.1, 0.5, 1, 3]))
def test_the_path_is_a_shortest_one(rows, beta):
    rows = list({naive.rates(row): row for row in rows}.values())
    if not any(tp for tp, *_ in rows):
        return
    start, here, end = (rank(naive.board_of(rows), at=at).ranking.ranks for at in (0, beta * 1.0001, inf))

    def distance(one, two):
        return sum((one[i] - one[j]) * (two[i] - two[j]) < 0 for i, j in combinations(range(len(rows)), 2))

    assert distance(start, here) + distance(here, end) == distance(start, end)


@given(naive.small_boards, st.randoms())
def test_order_copies_and_scale_change_nothing(rows, random):
    changed = [
        tuple(scale * count for count in row) for row in rows * 2 for scale in [random.randint(1, 10**9)]
    ]
    random.shuffle(changed)
    before, after = (asdict(optimal_beta(naive.board_of(counts))) for counts in (rows, changed))
    assert before | {"methods": 0} == after | {"methods": 0}


@given(naive.any_boards.filter(lambda rows: any(tp for tp, *_ in rows)))
def test_exchanging_precision_and_recall_mirrors_every_swap(rows):
    swaps, mirrored = (
        naive.board_of(rows).family.swaps,
        naive.board_of([(tp, fn, fp) for tp, fp, fn in rows]).family.swaps,
    )
    assert [1 / swaps.at(place) for place in reversed(range(swaps.total))] == list(
        map(mirrored.at, range(mirrored.total))
    )


@pytest.mark.parametrize(
    ("size", "largest", "kind"),
    [(40, 8, np.float32), (40, 8, float), (3000, 30, float), (3000, 10**4, float)],
)
def test_rates_and_proportions_give_the_result_of_their_counts(size, largest, kind):
    tp, fp, fn = counts = np.random.default_rng(size).integers(1, largest, (3, size))
    expected = optimal_beta(naive.board_of(counts.T))
    precision, recall = (100 * tp / (tp + fp) / 100).astype(kind), (1 / (1 + fn / tp)).astype(kind)
    assert optimal_beta(Leaderboard.from_precision_recall(precision, recall)) == expected
    assert optimal_beta(naive.board_of((counts / counts.sum(axis=0)).astype(kind).T)) == expected


def test_scikit_learn_reproduces_the_scores(cada):
    verdict = rank(cada)
    for *weights, score in zip(
        cada.counts.tp, cada.counts.fp, cada.counts.fn, verdict.ranking.scores, strict=True
    ):
        assert score == approx(
            fbeta_score([1, 0, 1], [1, 1, 0], sample_weight=weights, beta=0.44, zero_division=0)
        )


@pytest.mark.parametrize("rows", [[(3, 1, 1)], [(0, 1, 1), (0, 0, 4)], [(3, 1, 1), (2, 2, 2), (0, 0, 4)]])
def test_no_contested_pair_is_a_result(rows):
    verdict = rank(naive.board_of(rows), recall_share=0.3)
    assert (verdict.optimum.beta, verdict.beta) == (None, 1)
    assert {(audited.recall_share, audited.optimality) for audited in verdict.audits} == {(None, 1)}
    assert re.search("only method|every β", " ".join(str(verdict).split()))
