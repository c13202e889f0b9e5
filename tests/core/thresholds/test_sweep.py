from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics

from betastar.core import threads
from betastar.core.thresholds.choosing import best_steps, strictest
from betastar.core.thresholds.reaching import reaching
from betastar.core.thresholds.sweep import Positives, Sweep, mirror, rising_order

tied = st.lists(st.integers(0, 7), min_size=1, max_size=30)
types = st.sampled_from([np.uint8, np.uint16, np.int64, np.float16, np.float32, np.float64])


def cases(positives, negatives, dtype=float):
    return np.arange(len(positives + negatives)) < len(positives), np.array(positives + negatives, dtype)


def every_cut(positives, negatives):
    cuts = set(positives + negatives)
    return [(cut, sum(p >= cut for p in positives), sum(n >= cut for n in negatives)) for cut in cuts]


def chosen(sweep, min_recall, beta=1):
    return strictest(best_steps(sweep.tp, sweep.fp, sweep.positives, min_recall, beta))


def point(sweep, step):
    return sweep.thresholds[step], sweep.tp[step], sweep.fp[step]


@given(tied, tied, types, st.floats(0.01, 1))
def test_areas_agree_with_scikit_learn(positives, negatives, dtype, max_fpr):
    truth, scores = cases(positives, negatives, dtype)
    sweep = Sweep.of(truth, scores)
    assert sweep.thresholds.dtype == dtype
    scores = scores.astype(float)  # scikit-learn may otherwise work in half precision.
    assert sweep.auroc() == approx(metrics.roc_auc_score(truth, scores))
    assert sweep.auroc(max_fpr) == approx(metrics.roc_auc_score(truth, scores, max_fpr=max_fpr))
    assert sweep.average_precision() == approx(metrics.average_precision_score(truth, scores))
    assert metrics.auc(*sweep.roc()) == approx(sweep.auroc())


@given(tied, tied, st.integers(1, 100))
def test_the_operating_point_is_the_cheapest_cut(positives, negatives, percent):
    sweep = Sweep.of(*cases(positives, negatives))
    enough = [cut for cut in every_cut(positives, negatives) if 100 * cut[1] >= percent * len(positives)]
    cheapest = min(enough, key=lambda cut: (cut[2], -cut[1]))
    assert point(sweep, chosen(sweep, percent / 100)) == cheapest


@given(tied, tied, st.sampled_from([0, 0.5, 1, 2, np.inf]))
def test_the_best_f_is_the_best_of_every_cut(positives, negatives, beta):
    sweep = Sweep.of(*cases(positives, negatives))
    offset = Fraction(min(beta, 1e9)) ** 2 * len(positives)
    best = max(every_cut(positives, negatives), key=lambda cut: (cut[1] / (offset + sum(cut[1:])), cut[0]))
    assert point(sweep, chosen(sweep, None, beta)) == best


@given(tied, st.lists(tied, min_size=1, max_size=4), st.floats(0.01, 1))
def test_weighted_positives_against_negatives_in_chunks(positives, chunks, max_fpr):
    weights, distinct = 1 / np.arange(1, len(positives) + 1), Positives.of(np.array(positives))
    totals = np.array([weights[positives >= score].sum() for score in distinct.scores])
    counts = sum(reaching(np.sort(chunk), distinct.scores) for chunk in chunks)
    negatives = np.concatenate(chunks).tolist()
    all_weights = np.concatenate([weights, np.ones(len(negatives))])
    expected = metrics.roc_auc_score(*cases(positives, negatives), sample_weight=all_weights, max_fpr=max_fpr)
    assert Positives(distinct.scores, totals).sweep(counts, len(negatives)).auroc(max_fpr) == approx(expected)


@pytest.mark.parametrize(("share", "decimals"), [(0.6, 15), (0.6, 4), (0.02, 3)])
def test_a_sweep_in_threads_and_blocks_is_the_same_to_the_last_bit(monkeypatch, share, decimals):
    monkeypatch.setattr(threads, "WORTH_THREADS", 1000)
    rng = np.random.default_rng(0)
    truth = rng.random(300_001) < share
    scores = rng.normal(truth).round(decimals)
    sweep, negatives = Sweep.of(truth, scores), np.sort(scores[~truth])
    assert np.array_equal(sweep.thresholds, np.unique(scores[truth])[::-1])
    assert np.array_equal(sweep.fp, len(negatives) - negatives.searchsorted(sweep.thresholds))
    assert np.array_equal(sweep.fp_above, len(negatives) - negatives.searchsorted(sweep.thresholds, "right"))
    assert sweep.auroc(0.3) == approx(metrics.roc_auc_score(truth, scores, max_fpr=0.3), abs=1e-12)
    assert sweep.average_precision() == approx(metrics.average_precision_score(truth, scores), abs=1e-12)
    with threads.one_thread():
        alone = Sweep.of(truth, scores)
        areas = alone.auroc(), alone.average_precision()
    assert areas == (sweep.auroc(), sweep.average_precision())


@given(st.lists(st.floats(width=32, allow_nan=False), min_size=1))
def test_the_order_of_single_precision_scores(scores):
    order = rising_order(np.array(scores, np.float32))
    assert sorted(order) == list(range(len(scores)))
    assert [scores[at] for at in order] == sorted(scores)


def test_integers_beyond_floats_stay_apart():
    assert Sweep.of(*cases([2**62 + 1], [2**62], np.int64)).auroc() == 1


@pytest.mark.parametrize("scores", [np.uint8([0, 1, 255]), np.int8([-128, 0, 127]), np.float32([-1, 0, 9])])
def test_mirror_reverses_the_order(scores):
    assert mirror(scores).argsort().tolist() == [2, 1, 0]
    assert (mirror(mirror(scores)) == scores).all()
