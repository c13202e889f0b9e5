"""Many boards at once give what each gives alone."""

from math import nan

import numpy as np
import pytest
from pytest import approx

from betastar import Leaderboard, optimal_beta
from betastar.analysis.resampling.optima import LISTED_UP_TO, optimal_betas


def alone(tp, fp, fn, weights):
    if len(tp) == 1:
        optimum = optimal_beta(Leaderboard.from_counts(tp=tp[0], fp=fp[0], fn=fn[0]))
    else:
        optimum = optimal_beta(Leaderboard.from_parts(tp=tp, fp=fp, fn=fn, weights=weights))
    return optimum.beta or nan


@pytest.mark.parametrize("largest", [4, 300])
@pytest.mark.parametrize(
    ("boards", "parts", "methods", "is_shared"),
    [
        *((30, 1, methods, False) for methods in (1, 2, 5, 40, 151)),
        (2, 1, LISTED_UP_TO + 1, False),
        *((20, 3, methods, is_shared) for methods in (1, 2, 31) for is_shared in (False, True)),
        (5, 200, 12, False),
        (5, 200, 12, True),
    ],
)
def test_a_batch_against_a_plain_loop(boards, parts, methods, is_shared, largest):
    rng = np.random.default_rng(methods)
    counts = rng.integers(largest, size=(3, 1 if is_shared else boards, parts, methods))
    counts[2, :, 0] += 1
    counts[..., -1] = counts[..., methods // 3]
    weights = rng.integers(3, size=(boards, parts))
    weights[:, 0] += 1
    expected = list(map(alone, *np.broadcast_to(counts, (3, boards, parts, methods)), weights))
    assert optimal_betas(*counts, weights) == approx(np.array(expected), rel=1e-9, nan_ok=True)


@pytest.mark.parametrize("parts", [1, 3])
def test_no_boards_and_empty_ones(parts):
    assert np.shape(optimal_betas(*np.zeros((3, 0, parts, 4)))) == (0,)
    assert np.array_equal(optimal_betas(*np.zeros((3, 1, parts, 4))), [nan], equal_nan=True)


def test_rounding_contests_no_pair():
    fp, fn = np.array([[[0.1 + 0.2, 0.3]]]), np.array([[[1, 2]]])
    assert np.isnan(optimal_betas(np.ones((1, 1, 2)), fp, fn)[0])


def test_boards_whose_pairs_all_tie_in_one_rate():
    rising, level = [1, 2, 3], [1, 1, 1]
    fp, fn = np.array([[rising], [level], [rising]]), np.array([[level], [rising], [[5, 1, 1]]])
    assert optimal_betas(np.ones((3, 1, 3)), fp, fn) == approx([nan, nan, 0.375**0.5], nan_ok=True)
