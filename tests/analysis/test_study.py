from statistics import mean, median

import naive
import numpy as np
import pytest
from pytest import approx
from scipy.stats import binomtest, friedmanchisquare, pearsonr, rankdata

from betastar import InputError, Leaderboard, study


def test_the_summary_against_naive_groups():
    rng = np.random.default_rng(0)
    groups = [rng.integers(1, [9, 4 * size, 9, 50], (8, 4)) for size in range(1, 7)]
    boards = {
        str(name): Leaderboard.from_counts(**dict(zip(("tp", "fp", "fn", "tn"), rows.T, strict=True)))
        for name, rows in enumerate(groups)
    }
    summary = study(boards | {"agreed": naive.board_of([(2, 1, 1), (1, 2, 2)])}).summary
    triples = [rows[:, :3] for rows in groups]
    betas = list(map(naive.beta, triples))
    pooled = median(swap for rows in triples for swap in naive.swaps(rows))
    assert (summary.groups_with_beta, summary.near_f1) == (6, sum(0.5 <= beta <= 2 for beta in betas))
    assert (summary.beta_min, summary.beta_max, summary.pooled_beta**2) == approx(
        (min(betas), max(betas), pooled)
    )
    for found, q in ((summary.mean_optimality_f1, 1), (summary.mean_optimality_pooled, pooled)):
        assert found == approx(mean(1 - abs(naive.recall_share(rows, q) - 0.5) for rows in triples))
    tp, fp, fn, tn = np.sum(groups, axis=1).T
    assert summary.heuristic_correlation == approx(pearsonr(np.log(betas), np.log(fp / fn))[0])
    assert summary.class_ratio_correlation == approx(
        pearsonr(np.log(betas), np.log((fp + tn) / (tp + fn)))[0]
    )


def test_mean_ranks_use_the_groups_that_everyone_entered():
    def board(names):
        falling = np.linspace(0.9, 0.5, len(names))
        return Leaderboard.from_precision_recall(falling, falling, names=names)

    found = study({"one": board("abc"), "two": board("bca"), "short": board("ca")})
    assert found.complete_groups == 2
    assert [(mean.method, mean.mean_rank) for mean in found.mean_ranks] == [("b", 1.5), ("a", 2), ("c", 2.5)]
    assert found.summary.pooled_beta is None


def study_of_scores(scores):
    """From a row for each group. The methods are named 1, 2 and so on."""
    return study({group: Leaderboard.from_precision_recall(row, row) for group, row in enumerate(scores)})


@pytest.mark.parametrize("seed", range(4))
def test_mean_ranks_with_ties_against_scipy(seed):
    scores = np.random.default_rng(seed).choice([0, 0.5, 0.9], (60, 4))
    found = study_of_scores(scores)
    by_name = sorted(found.mean_ranks, key=lambda method: method.method)
    assert [method.mean_rank for method in by_name] == approx(rankdata(-scores, axis=1).mean(axis=0))
    is_first = scores == scores.max(axis=1, keepdims=True)
    assert [method.first_places for method in by_name] == is_first.sum(axis=0).tolist()
    assert found.rank_test.p_value == approx(friedmanchisquare(*scores.T).pvalue, abs=0.06)


def test_entering_a_method_three_times_gains_it_nothing():
    found = study_of_scores([[0.9, 0.9, 0.9, 0.5], [0.5, 0.5, 0.5, 0.9]] * 20)
    assert [method.mean_rank for method in found.mean_ranks] == [2.5] * 4
    assert (found.rank_test.p_value, len(found.rank_test.could_be_first)) == (1, 4)


def test_an_error_names_its_group():
    with pytest.raises(InputError, match="group night"):
        study({"night": naive.board_of([(1, 1, 1)])}, roc=True)


def test_a_group_without_negatives_only_loses_its_roc_weight(cada):
    found = study({"sick": Leaderboard.from_counts(tp=[3], fp=[0], fn=[1], tn=[0]), "all": cada}, roc=True)
    assert [bool(verdict.roc) for _, verdict in found.groups] == [False, True]
    assert "0.303" in str(found) and '"sick"' in found.notes[-1]


@pytest.mark.parametrize(("groups", "wins"), [(6, 5), (8, 1), (8, 8)])
def test_copies_of_a_method_add_no_evidence(groups, wins):
    """They make it a contest of two, for which the sign test is exact."""
    scores = [[0.9, 0.9, 0.9, 0.5]] * wins + [[0.5, 0.5, 0.5, 0.9]] * (groups - wins)
    assert study_of_scores(scores).rank_test.p_value == approx(binomtest(wins, groups).pvalue)


def test_methods_that_win_by_turns_do_not_differ():
    """All but one tie in each group, which turning groups over would take for a difference."""
    assert study_of_scores(0.5 + 0.4 * np.eye(12)[:8]).rank_test.p_value > 0.5
