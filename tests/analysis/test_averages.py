"""Means of F_β beside their naive twin, the exact engine and scikit-learn."""

import pickle
from fractions import Fraction
from itertools import groupby
from math import inf, log, nan, sqrt

import naive
import naive_means
import numpy as np
import pytest
from hypothesis import example, given, settings
from naive_means import Twin, board_of
from pytest import approx
from sklearn.metrics import fbeta_score, jaccard_score

from betastar import InputError, Leaderboard, audit, optimal_beta, rank, study, tile_winners
from betastar.analysis import path
from betastar.analysis.ranking import ranking_at
from betastar.analysis.scores import built_in_score

THREE_TIMES = [[(260, 340, 120), (39, 170, 4), (24, 8, 260)], [(190, 14, 240), (17, 300, 5), (7, 36, 1)]]
TWICE = [[(9, 0, 81), (9, 81, 0)], [(1, 1, 1), (1, 2, 2)]]
TOUCHING = [[(1, 0, 2), (1, 2, 0)], [(1, 1, 1), (1, 1, 1)]]
SAME_CURVE = [[(3, 1, 2), (1, 5, 0)], [(1, 5, 0), (3, 1, 2)], [(2, 0, 7), (2, 1, 5)]]


@settings(max_examples=40)
@given(naive_means.boards(most=6))
@example((THREE_TIMES, [1, 1, 1]))
@example((TWICE, [1, 1]))
@example((TOUCHING, [1, 1]))
@example((SAME_CURVE, [1, 1]))
def test_the_verdict_is_the_naive_one(given):
    twin, verdict = Twin(*given), rank(board_of(*given))
    assert (verdict.optimum.pairs, verdict.optimum.contested_pairs) == (
        len(twin.pairs),
        len(twin.contested()),
    )
    assert verdict.optimum.beta == (twin.beta() and approx(twin.beta(), rel=1e-10))
    assert verdict.beta == twin.published()
    q = Fraction(str(verdict.beta)) ** 2
    assert verdict.ranking.ranks.tolist() == twin.ranks(q)
    assert verdict.ranking.scores == approx(
        [naive_means.mean(row, twin.weights, q) for row in twin.rows], abs=1e-14
    )
    if plateau := verdict.optimum.plateau:
        low, high, share = next(span for span in twin.plateaus() if span[0] < q < span[1])
        assert (plateau.low**2, plateau.high**2, plateau.optimality) == approx(
            (low, high, 1 - abs(share - 0.5))
        )
    for audited in verdict.audits:
        q = Fraction(audited.beta) ** 2
        assert (audited.recall_share, audited.reversed_pairs) == (
            approx(twin.share(q)),
            twin.reversed_pairs(q),
        )
    assert_first_places(verdict, twin)
    assert_leave_one_out(verdict, twin)


def assert_first_places(verdict, twin):
    tables = [(low, high, twin.ranks(q)) for low, high, q in twin.spans(twin.pairs)]
    expected = []
    for row in verdict.board.found_something.nonzero()[0]:
        runs = [
            list(run)
            for is_first, run in groupby(tables, lambda table, row=row: table[2][row] == 1)
            if is_first
        ]
        expected += [(row + 1, approx(sqrt(run[0][0])), approx(sqrt(run[-1][1]))) for run in runs]
    assert sorted((int(winner.method), winner.low, winner.high) for winner in verdict.winners) == expected
    for leader in verdict.leaders:
        places = [ranks[int(leader.method) - 1] for *_, ranks in tables]
        assert (leader.best_rank, leader.worst_rank) == (min(places), max(places))


def assert_leave_one_out(verdict, twin):
    if not twin.contested():
        return
    winner, betas, unseating = twin.rows[verdict.ranking.order[0]], {}, set()
    for gone in dict.fromkeys(twin.rows):
        name, q = str(twin.rows.index(gone) + 1), Fraction(str(twin.published(gone))) ** 2
        betas |= {name: beta} if (beta := twin.beta(gone)) else {}
        if gone != winner and any(twin.order((row, winner), q) > 0 for row in twin.rows if row != gone):
            unseating.add(name)
    found = verdict.leave_one_out
    assert [found.beta_low, found.beta_high] == approx(
        [pick(betas.values(), default=None) for pick in (min, max)]
    )
    assert set(found.changes_first_place) == unseating
    moves = {name: abs(log(beta / verdict.optimum.beta)) for name, beta in betas.items()}
    assert moves.get(found.most_influential, 0) == approx(max(moves.values(), default=0), abs=1e-9)


def numbers(result):
    return {name: value for name, value in vars(result).items() if isinstance(value, int | float)}


@given(naive.small_boards.map(lambda rows: [row for row in rows if any(row)]))
def test_one_part_gives_the_result_of_the_exact_engine(rows):
    exact, mean = (
        rank(board, recall_share=0.3) for board in (naive.board_of(rows), board_of([[row] for row in rows]))
    )
    assert numbers(mean.optimum) == approx(numbers(exact.optimum), rel=1e-9)
    assert (mean.beta, mean.ranking.ranks.tolist()) == (exact.beta, exact.ranking.ranks.tolist())
    for ours, theirs in [
        *zip(mean.winners, exact.winners, strict=True),
        *zip(mean.audits, exact.audits, strict=False),
    ]:
        assert numbers(ours) == approx(numbers(theirs), rel=1e-9)
    assert (mean.leaders, mean.tie_decided_first) == (exact.leaders, exact.tie_decided_first)
    assert set(mean.leave_one_out.changes_first_place) == set(exact.leave_one_out.changes_first_place)


def test_hundreds_of_methods_with_one_part():
    rows = np.random.default_rng(0).integers(1, 40, (400, 3))
    exact, mean = rank(naive.board_of(rows)), rank(board_of(rows[:, None]))
    assert vars(mean.optimum.plateau) == approx(vars(exact.optimum.plateau), rel=1e-10)
    assert mean.optimum.beta == approx(exact.optimum.beta, rel=1e-10)
    assert mean.ranking.ranks.tolist() == exact.ranking.ranks.tolist()


def test_pairs_that_cross_more_than_once():
    assert board_of(THREE_TIMES).family.crossings.turns.tolist() == [1, -1, 1]
    verdict = rank(board_of(TWICE))
    assert (verdict.optimum.contested_pairs, [winner.method for winner in verdict.winners]) == (
        0,
        ["1", "2", "1"],
    )
    assert (verdict.audit("F1").reversed_pairs, verdict.audit("F1").tau_recall) == (1, -1)
    assert [winner.method for winner in rank(board_of(TOUCHING)).winners] == ["1"]


@pytest.mark.parametrize("scale", [10**6, 10**8])
def test_entries_that_differ_by_a_few_pixels(scale):
    rng = np.random.default_rng(6)
    methods = (rng.integers(scale // 5, scale, (3, 3)) + rng.integers(9, size=(5, 3, 3))).tolist()
    assert optimal_beta(board_of(methods)).beta == approx(Twin(methods, [1] * 3).beta(), rel=1e-10)


@pytest.mark.parametrize("scale", [10**3, 10**6, 10**9])
def test_two_crossings_are_found_however_close(scale):
    methods = [[(1, 0, 2), (1, 2, 0)], [(scale + 1, scale, scale), (1, 1, 1)]]
    expected = naive_means.crossings(*map(naive_means.rates, methods), [1, 1])
    assert len(expected) == 2
    assert path.swap_points(board_of(methods), np.arange(2))[0] ** 2 == approx(expected, rel=1e-10)


@pytest.mark.parametrize(
    ("average", "shape"), [("macro", (300, 6)), ("weighted", (300, 6)), ("samples", (900, 9))]
)
@pytest.mark.parametrize("beta", [0, 0.3, 1, 4, inf])
def test_scores_are_scikit_learns(average, shape, beta):
    rng, axis = np.random.default_rng(1), int(average == "samples")
    truth = rng.random(shape) < np.linspace(0.02, 0.4, shape[1])
    flagged = [truth ^ (rng.random(shape) < error) for error in (0.02, 0.1, 0.3)]
    tp, fp, fn = np.transpose(
        [[(truth & one), (~truth & one), (truth & ~one)] for one in flagged], (1, 2, 3, 0)
    ).sum(axis=1 + axis)
    board = Leaderboard.from_parts(
        tp=tp, fp=fp, fn=fn, weights=truth.sum(axis=0) if average == "weighted" else None
    )
    # At the two ends we take the limit, where scikit-learn counts 0/0 as 1.
    near = min(max(beta, 1e-9), 1e9)
    theirs = [fbeta_score(truth, one, beta=near, average=average, zero_division=1) for one in flagged]
    assert rank(board, at=beta).ranking.scores == approx(theirs, abs=1e-14)
    overlaps = [jaccard_score(truth, one, average=average, zero_division=1) for one in flagged]
    assert built_in_score(board, "iou") == approx(overlaps)


def test_many_parts_give_the_result_of_their_distinct_ones():
    rng = np.random.default_rng(2)
    counts, times = (10 ** rng.uniform(-0.2, 5, (12, 8, 3))).astype(int), rng.integers(1, 9000, 8)
    counts[5] = 7 * counts[4]
    few, many = rank(board_of(counts, times)), rank(board_of(counts.repeat(times, axis=1)))
    assert (many.optimum.distinct, many.beta) == (11, few.beta)
    assert many.optimum.beta == approx(few.optimum.beta, rel=1e-11)
    assert many.ranking.scores == approx(few.ranking.scores, abs=1e-13)


def test_what_is_drawn_agrees_with_the_verdict():
    board = board_of((10 ** np.random.default_rng(3).uniform(0, 2, (15, 3, 3))).astype(int))
    rows, betas = np.arange(15)[::-1], np.array([0.11, 0.7, 1.3, 9])
    ranks, taus = path.ranks_along(board, rows, betas), path.correlations_along(board, betas)
    for place, beta in enumerate(betas):
        verdict, q = rank(board, at=beta), beta**2
        stepped = [
            ranks_of_row[starts.searchsorted(beta) - 1]
            for starts, ranks_of_row in path.rank_steps(board, rows)
        ]
        assert stepped == ranks[:, place].tolist() == verdict.ranking.ranks[rows].tolist()
        assert (taus[0][place], taus[1][place]) == (
            verdict.published.tau_precision,
            verdict.published.tau_recall,
        )
        curves = path.curves(board, rows)
        scores = [
            curve["start"] + np.dot(curve["heights"], q / np.add(q, curve["centres"])) for curve in curves
        ]
        assert scores == approx(verdict.ranking.scores[rows])
        assert rank(board.take(rows), at=beta).ranking.scores == approx(scores)
    for beta, height in zip(*path.swap_points(board, rows), strict=True):
        assert (
            np.isclose(board.family.scores_at(np.array([beta]), rows), height, rtol=1e-12, atol=0).sum() >= 2
        )


def test_a_study_pools_the_crossings_of_both_families():
    groups = np.random.default_rng(4).integers(1, 50, (3, 9, 3))
    lines = {name: naive.board_of(rows) for name, rows in enumerate(groups)}
    means = {name: board_of(rows[:, None]) for name, rows in enumerate(groups)}
    expected = study(lines).summary
    for boards in (means, means | {0: lines[0]}):
        found = study(boards).summary
        assert found.pooled_beta == approx(expected.pooled_beta, rel=1e-10)
        assert found.mean_optimality_pooled == approx(expected.mean_optimality_pooled)


@pytest.mark.parametrize(
    "call", [tile_winners, lambda board: rank(board, roc=True), lambda board: audit(board, score="mcc")]
)
def test_an_average_has_no_true_negatives(call):
    with pytest.raises(InputError, match="macro average has no true negatives"):
        call(board_of(TWICE))


def test_methods_that_found_nothing():
    verdict = rank(board_of([[(0, 1, 1), (0, 0, 2)], [(0, 0, 1), (0, 3, 2)]]))
    assert (verdict.ranking.ranks.tolist(), verdict.optimum.distinct, verdict.winners) == ([1, 1], 1, ())


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"tp": [1, 2]}, "TP is not a table"),
        ({"tp": [[1, "x"]]}, "TP is not a table"),
        ({"fp": [[1, 2, 3]]}, "shapes differ"),
        ({"fn": [[1, -2]], "names": "AB"}, '"B": FN in part 1 is -2'),
        ({"fn": [[nan, 2]]}, "Method 1: FN in part 1 is missing"),
        ({"tp": np.empty((0, 2))}, "nothing to average"),
        ({"weights": [0]}, "Every weight is 0"),
        ({"weights": [1, 1]}, "each of the 1 parts"),
        ({"names": "ABC"}, "3 names for 2"),
        ({"tp": [[0, 0]], "fn": [[0, 0]]}, "no positive"),
        ({"tp": np.ones((1, 10_001))}, "can rank 10,000"),
    ],
)
def test_bad_parts(changes, words):
    with pytest.raises(InputError, match=words):
        optimal_beta(Leaderboard.from_parts(**{"tp": [[1, 2]], "fp": [[1, 0]], "fn": [[2, 1]]} | changes))


def rivals(seed, parts, methods=32):
    """Close rivals, each with its own balance in each part, so that first place often changes."""
    rng = np.random.default_rng(seed)
    balance = rng.integers(1, 60, (methods, parts, 1)) * [0, 1, -1] + [20, 0, 61]
    return balance + rng.integers(3, size=balance.shape)


@pytest.mark.parametrize("parts", [1, 3])
def test_leaving_one_out_of_a_larger_board(parts):
    unseated = 0
    for seed in range(8):
        counts = np.unique(rivals(seed, parts), axis=0)
        board = naive.board_of(counts[:, 0]) if parts == 1 else board_of(counts)
        verdict, betas, expected = rank(board), [], set()
        for gone in np.unique(board.performance_of_row, return_index=True)[1]:
            rest = board.take(np.flatnonzero(board.performance_of_row != board.performance_of_row[gone]))
            optimum = optimal_beta(rest)
            betas.append(optimum.beta)
            ranks = dict(zip(rest.names, ranking_at(rest, optimum.plateau.beta).ranks, strict=True))
            expected |= {board.names[gone]} if ranks.get(verdict.first[0], 1) > 1 else set()
        found = verdict.leave_one_out
        assert (found.beta_low, found.beta_high) == approx((min(betas), max(betas)), rel=1e-10)
        assert set(found.changes_first_place) == expected
        unseated += len(expected)
    assert unseated


def test_results_of_both_families_can_be_pickled(cada):
    for board in (cada, board_of(THREE_TIMES)):
        for result in (rank(board), optimal_beta(board)):
            assert str(pickle.loads(pickle.dumps(result))) == str(result)
