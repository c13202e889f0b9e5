import numpy as np
import pandas as pd
import polars as pl
import pytest

from betastar import InputError, Leaderboard, optimal_beta

COUNTS = {"tp": [9, 8, 7], "fp": [1, 2, 5], "fn": [9, 2, 3]}


@pytest.mark.parametrize("kind", [np.array, np.uint8, np.float32, tuple, pd.Series, pl.Series])
def test_any_kind_of_column_goes_in(kind):
    board = Leaderboard.from_counts(**{role: kind(values) for role, values in COUNTS.items()})
    assert board.counts.tp.dtype == np.int64
    assert optimal_beta(board) == optimal_beta(Leaderboard.from_counts(**COUNTS))


def test_a_board_does_not_change_with_the_arrays_that_made_it():
    precision = np.array([0.5, 0.6])
    board = Leaderboard.from_precision_recall(precision, [0.4, 0.3])
    precision[0] = 0.9
    assert board.precision[0] == 0.5


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (-3, "negative"),
        ("many", "not a usable number"),
        (None, "missing"),
        (2**53, "below 2"),
        (np.inf, "below 2"),
        (10**400, "usable"),
    ],
)
def test_a_bad_count_is_named(cell, cause):
    with pytest.raises(InputError, match=f'"second": FP is .*{cause}'):
        Leaderboard.from_counts(tp=[5, 4], fp=[1, cell], fn=[2, 3], names=["first", "second"])


@pytest.mark.parametrize(
    ("precision", "recall", "words"),
    [
        ([0.5, 91], [0.5, 0.5], "Method 2: precision is 91"),
        ([0.5], [np.nan], "recall is missing"),
        ([0.5, 0.6], [0.5], "lengths differ"),
        ([], [], "no methods"),
        (0.5, 0.5, "flat list"),
        ([1e-200], [0.5], "round it"),
    ],
)
def test_bad_rates_are_refused(precision, recall, words):
    with pytest.raises(ValueError, match=words):
        Leaderboard.from_precision_recall(precision, recall)


def test_undefined_precision_is_fine_for_a_method_that_found_nothing():
    assert Leaderboard.from_precision_recall([np.nan, 0.5], [0, 0.5]).found_something.tolist() == [
        False,
        True,
    ]


def test_no_positive_case():
    with pytest.raises(InputError, match="no positive case"):
        Leaderboard.from_counts(tp=[0, 0], fp=[1, 2], fn=[0, 0])


def test_a_frame_in_place_of_a_board_says_how_to_read_it():
    with pytest.raises(TypeError, match="read_leaderboard"):
        optimal_beta(pd.DataFrame(COUNTS))
