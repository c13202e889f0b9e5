import numpy as np
import pytest
import scipy.special
from pytest import approx
from scipy.stats import beta, binomtest, norm, t

from betastar import InputError, positives_needed
from betastar.core.thresholds.bounds import Evidence, step_to_promise


def textbook_bound(hits, sizes, risk):
    """Korn and Graubard's steps, one by one, on the set with one more cluster that is wholly missed."""
    x, n = np.append(hits, 0), np.append(sizes, np.mean(sizes))
    share, clusters = x.sum() / n.sum(), len(n)
    variance = clusters / (clusters - 1) * np.sum((x - share * n) ** 2) / n.sum() ** 2
    effective = share * (1 - share) / variance * (t.ppf(risk, n.sum() - 1) / t.ppf(risk, clusters - 1)) ** 2
    effect = min(max(n.sum() / effective, 1), np.sum(sizes**2) / sizes.sum())
    return beta.ppf(risk, hits.sum() / effect, (sizes - hits).sum() / effect + 1)


def clustered(rng, shape, most, recall, correlation):
    sizes = rng.integers(1, most + 1, shape)
    ease = (norm.ppf(recall) - np.sqrt(correlation) * rng.normal(size=shape)) / np.sqrt(1 - correlation)
    return rng.binomial(sizes, norm.cdf(ease)), sizes


@pytest.mark.parametrize("seed", range(10))
def test_the_bound_is_korn_and_graubards(seed):
    hits, sizes = clustered(np.random.default_rng(seed), 25, 10, 0.8, 0.4)
    assert Evidence.of_clusters(hits, sizes, 0.01).lower_bound == approx(textbook_bound(hits, sizes, 0.01))


def test_with_one_trial_a_cluster_it_is_clopper_and_pearsons():
    hits, sizes = np.array([1] * 76 + [0] * 9), np.array([1] * 80 + [0] * 5)
    assert Evidence.of_clusters(hits, sizes, 0.05).lower_bound == approx(beta.ppf(0.05, 76, 5))


def test_one_cluster_is_worth_one_trial():
    assert Evidence.of_clusters(np.array([500]), np.array([500]), 0.05).lower_bound == approx(0.05)


@pytest.mark.parametrize(
    ("images", "recall", "correlation"), [(10, 0.7, 0.8), (30, 0.9, 0.5), (200, 0.8, 0.8)]
)
def test_the_bound_holds_where_an_images_objects_are_alike(images, recall, correlation):
    hits, sizes = clustered(np.random.default_rng(0), (1000, images), 10, recall, correlation)
    bounds = np.array(
        [Evidence.of_clusters(*test_set, 0.05).lower_bound for test_set in zip(hits, sizes, strict=True)]
    )
    assert np.mean(bounds <= recall) >= 0.935


@pytest.mark.parametrize("seed", range(10))
def test_the_step_to_promise_is_the_last_before_a_bound_fails(seed):
    rng = np.random.default_rng(seed)
    cluster = rng.integers(0, 60, 200)
    sizes, found_in = np.bincount(cluster), cluster[:197]
    hits = np.append(np.sort(rng.choice(197, 80, replace=False)), 197)
    step = len(hits) - 1
    while step:
        stricter = np.bincount(found_in[: hits[step - 1]], minlength=len(sizes))
        if Evidence.of_clusters(stricter, sizes, 0.05).lower_bound < 0.8:
            break
        step -= 1
    assert step_to_promise(0.8, 0.05, hits, 200, (found_in, sizes)) == step < len(hits) - 1


def test_if_no_step_shows_it_the_laxest_is_taken():
    assert (
        step_to_promise(0.99, 0.05, np.arange(1, 21), 20)
        == step_to_promise(0.9, 0.05, np.arange(20), 50)
        == 19
    )


def test_one_trial_fewer_would_not_show_it():
    more = Evidence(48, 2, 0.05).more_to_show(0.93)
    bounds = [beta.ppf(0.05, 0.96 * trials, 0.04 * trials + 1) for trials in (49 + more, 50 + more)]
    assert bounds[0] < 0.93 <= bounds[1]


def test_what_is_shown_does_not_rest_on_quantiles_of_huge_counts(monkeypatch):
    """SciPy 1.14 gives NaN for them."""
    exact = scipy.special.betaincinv
    monkeypatch.setattr(scipy.special, "betaincinv", lambda a, b, p: exact(a, b, p) if a < 1e11 else np.nan)
    evidence = Evidence(46, 5, 0.05)
    assert evidence.more_to_show(0.75) == 0
    trials = np.arange(51, 1000)
    is_shown = beta.ppf(0.05, trials * 46 / 51, trials * 5 / 51 + 1) >= 0.85
    assert evidence.more_to_show(0.85) == is_shown.argmax() > 0


def exact(tp, fn, confidence=0.95):
    return binomtest(tp, tp + fn, alternative="greater").proportion_ci(confidence).low


@pytest.mark.parametrize(
    ("recall", "misses", "confidence"), [(0.9, 0, 0.95), (0.99, 3, 0.95), (0.5, 1, 0.99)]
)
def test_one_positive_fewer_would_not_do(recall, misses, confidence):
    found = positives_needed(recall, misses=misses, confidence=confidence) - misses
    assert exact(found - 1, misses, confidence) < recall <= exact(found, misses, confidence)


def test_no_sample_shows_a_recall_of_one():
    with pytest.raises(InputError, match="below 1"):
        positives_needed(1)
