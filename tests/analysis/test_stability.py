"""Winners, rank ranges and leave one out, each beside a naive version."""

from fractions import Fraction
from itertools import groupby
from math import log, sqrt

import naive
import numpy as np
import pytest
from hypothesis import example, given
from pytest import approx

from betastar import Leaderboard, optimal_beta, rank, render


@given(naive.any_boards.map(lambda rows: rows[:12]).filter(lambda rows: any(tp for tp, *_ in rows)))
def test_winners_and_rank_ranges(rows):
    verdict = rank(naive.board_of(rows))
    tables = [(low, high, naive.ranks(rows, inside)) for low, high, inside in naive.plateaus(rows)]
    expected = []
    for firsts, run in groupby(
        tables, lambda table: [row for row, place in enumerate(table[2]) if place == 1]
    ):
        spans = list(run)
        expected += [(str(row + 1), sqrt(spans[0][0]), sqrt(spans[-1][1])) for row in firsts]
    assert [(winner.method, winner.low, winner.high) for winner in verdict.winners] == expected
    assert verdict.leaders
    for leader in verdict.leaders:
        places = [ranks[int(leader.method) - 1] for *_, ranks in tables]
        assert (leader.best_rank, leader.worst_rank) == (min(places), max(places))


@pytest.mark.parametrize("curve", [0, 1])
def test_winners_and_leaders_of_a_long_front(curve):
    rng, steps = np.random.default_rng(0), np.arange(1, 10_500)
    fp, fn = 10**5 * steps, curve * 10**9 // steps + 10**5 * (steps[::-1] + rng.integers(0, 2, len(steps)))
    verdict = rank(Leaderboard.from_counts(tp=np.full(len(steps), 10**9), fp=fp, fn=fn))
    ends = np.array([winner.low for winner in verdict.winners]) ** 2
    inside = np.append((ends[1:] + ends[:-1]) / 2, 2 * ends[-1])
    assert [winner.method for winner in verdict.winners] == [str(1 + (fp + q * fn).argmin()) for q in inside]
    row = int(verdict.leaders[0].method) - 1
    rise, run = fp - fp[row], fn[row] - fn
    swaps = np.unique(rise[rise * 1.0 * run > 0] / run[rise * 1.0 * run > 0])
    between = [swaps[0] / 2, *(swaps[1:] + swaps[:-1]) / 2, 2 * swaps[-1]]
    ranks = [1 + np.count_nonzero(rise < q * run) for q in between]
    assert (verdict.leaders[0].best_rank, verdict.leaders[0].worst_rank) == (min(ranks), max(ranks))


@given(naive.small_boards.map(lambda rows: rows[:14]).filter(naive.swaps))
@example([(900, 30 * step, 500 - 11 * step - step**2 % 7) for step in range(16)])
@example([(900, 30 * step + step**3 % 5, 500 - 13 * step - step**2 % 11) for step in range(18)])
def test_leave_one_out(rows):
    verdict, performances = rank(naive.board_of(rows)), list(map(naive.rates, rows))
    winner = performances[verdict.ranking.order[0]]
    betas, unseating = {}, set()
    for gone in dict.fromkeys(performances):
        rest, name = [row for row in rows if naive.rates(row) != gone], str(performances.index(gone) + 1)
        if beta := naive.beta(rest):
            betas[name] = beta
        first = naive.ranks(rest, Fraction(str(naive.published(rest))) ** 2).index(1)
        if winner not in (gone, naive.rates(rest[first])):
            unseating.add(name)
    found = verdict.leave_one_out
    assert [found.beta_low, found.beta_high] == approx(
        [pick(betas.values(), default=None) for pick in (min, max)]
    )
    assert set(found.changes_first_place) == unseating
    moves = {name: abs(log(beta / verdict.optimum.beta)) for name, beta in betas.items()}
    assert moves.get(found.most_influential, 0) == approx(max(moves.values(), default=0), abs=1e-12)


def test_leave_one_out_on_hundreds_of_tied_methods():
    counts = np.random.default_rng(0).integers(1, 12, (260, 3))
    rows = np.unique(counts // np.gcd.reduce(counts, axis=1)[:, None], axis=0)
    betas = [optimal_beta(naive.board_of(np.delete(rows, row, 0))).beta for row in range(len(rows))]
    found = rank(naive.board_of(rows)).leave_one_out
    assert (found.beta_low, found.beta_high) == approx((min(betas), max(betas)))


def test_leave_one_out_says_when_it_is_skipped():
    verdict = rank(Leaderboard.from_precision_recall(*np.random.default_rng(0).random((2, 2001))))
    assert verdict.leave_one_out is None
    assert "skipped" in render(verdict, details=True)


def test_the_verdict_names_an_entry_that_it_rests_on():
    rows = [(90 - step, step, 10 + step) for step in range(12)] + [(100, 9900, 0)]
    assert rank(naive.board_of(rows)).rests_on == ("13", 12)


def test_the_verdict_says_when_a_tie_decided_first_place(cada):
    assert rank(naive.board_of([(9, 1, 9), (8, 2, 2)])).tie_decided_first
    assert not rank(cada).tie_decided_first
