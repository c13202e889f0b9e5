"""How much β* and first place depend on any one entry."""

from collections.abc import Iterator
from fractions import Fraction
from math import inf, sqrt

import numpy as np

from betastar.core.engine.crossings import Crossings
from betastar.core.engine.family import Family, as_weight
from betastar.core.engine.plateaus import SLACK, Plateaus
from betastar.model.leaderboard import Leaderboard
from betastar.model.results.verdict import LeaveOneOut, Ranking

LEAVE_ONE_OUT_LIMIT = 2000
"""Distinct performances. Leaving one out lists every swap, which takes quadratic time."""

BLOCK_CELLS = 2**16


def rests_on(board: Leaderboard) -> tuple[str, int] | None:
    """An entry that is in most of the contested pairs, and in how many."""
    family = board.family
    # One entry meets fewer than n others, so the swaps are then few enough to list.
    # Among three pairs or fewer, every entry can be in most.
    if not 3 < family.contested < 2 * len(family):
        return None
    pairs_in = family.crossings.passed_by_each(len(family))
    most = int(pairs_in.argmax())
    return (_name(board, most), int(pairs_in[most])) if 2 * pairs_in[most] > family.contested else None


def leave_one_out(board: Leaderboard, ranking: Ranking, beta_was_fixed: bool) -> LeaveOneOut | None:
    """Remove each distinct performance in turn. None past `LEAVE_ONE_OUT_LIMIT`."""
    family = board.family
    if len(family) > LEAVE_ONE_OUT_LIMIT:
        return None
    if not family.contested:
        return LeaveOneOut(None, None, None, None, ())
    near = _near_middle(family.crossings, len(family), Fraction(0))
    betas = np.sqrt(np.concatenate([plateaus.median() for plateaus in _without_each(family, near)]))
    beta = sqrt(family.median)
    # Removing the entries that found nothing is a removal too, and moves nothing.
    every = betas[~np.isnan(betas)].tolist()
    if not board.found_something.all():
        every.append(beta)
    moves = np.nan_to_num(np.abs(np.log(betas / beta)))
    # Of removals that move it equally far, the first is named.
    most = int((moves >= moves.max() - family.noise).argmax())
    has_moved = moves[most] > max(family.noise, 1e-14)
    unseating = [] if beta_was_fixed else _unseating(family, int(ranking.order[0]))
    return LeaveOneOut(
        min(every, default=None),
        max(every, default=None),
        _name(board, most) if has_moved else None,
        float(betas[most]) if has_moved else None,
        tuple(_name(board, performance) for performance in unseating),
    )


def _unseating(family: Family, first_row: int) -> list[int]:
    """The performances without which the β to publish puts another ahead of this row."""
    crossings, performance = family.crossings, family.performance_of_row
    near, winner = _near_middle(crossings, len(family), SLACK), performance[first_row]
    # A removal joins plateaus, so they can reach as many swaps further as one performance has.
    reach = int(np.bincount(np.concatenate([crossings.first, crossings.second])).max()) + 1
    near = slice(max(near.start - reach, 0), min(near.stop + reach, len(crossings.values)))
    lowest = float(crossings.values[near.start]) if near.start else 0
    highest = float(crossings.values[near.stop]) if near.stop < len(crossings.values) else inf
    if any(first == winner and low <= lowest and highest <= high for first, low, high in family.envelope):
        return []
    published = np.concatenate([plateaus.published() for plateaus in _without_each(family, near)])
    unseats = np.zeros(len(family), dtype=bool)
    for beta in set(published.tolist()):
        ranks = family.ranks_at(as_weight(beta))
        is_ahead = np.bincount(performance[ranks < ranks[first_row]], minlength=len(family)) > 0
        others_ahead = is_ahead.sum() - is_ahead
        unseats |= (published == beta) & (others_ahead > 0)
    unseats[winner] = False
    return unseats.nonzero()[0].tolist()


def _near_middle(crossings: Crossings, size: int, slack: Fraction) -> slice:
    """The crossings that one removal can bring within this slack of the midpoint, with their equals."""
    off_middle = np.abs(2 * crossings.passed - crossings.total)
    near = (off_middle <= int(2 * slack * crossings.total) + size + 2).nonzero()[0]
    low, high = crossings.values.take([near[0] - 1, near[-1]], mode="clip")
    return slice(*crossings.values.searchsorted([low * (1 - 1e-6), high * (1 + 1e-6)]).tolist())


def _without_each(family: Family, near: slice) -> Iterator[Plateaus]:
    """The plateaus among these crossings when each performance is removed, a few removals at a time."""
    crossings, size = family.crossings, len(family)
    swaps = np.arange(near.start, near.stop)
    values = crossings.refined(swaps) if crossings.refined else crossings.values[near]
    values, level = np.unique(values, return_inverse=True)
    removed = np.concatenate([crossings.first[near], crossings.second[near]])
    order = removed.argsort(kind="stable")
    removed = removed[order]
    its_level, its_turn = np.tile(level, 2)[order], np.tile(crossings.turns[near], 2)[order]
    swaps_on, turns_on = np.bincount(level), np.bincount(level, crossings.turns[near])
    before = crossings.passed[near.start] - crossings.passed_by_each(size, near.start)
    totals = crossings.total - crossings.passed_by_each(size)
    for block in np.array_split(np.arange(size), min(1 + size * len(values) // BLOCK_CELLS, size)):
        in_block = slice(*removed.searchsorted([block[0], block[-1] + 1]))
        row, on = removed[in_block] - block[0], its_level[in_block]
        left = np.tile(swaps_on.astype(np.int32), (len(block), 1))
        np.subtract.at(left, (row, on), np.int32(1))
        turns = np.empty((len(block), len(values) + 1), dtype=np.int32)
        turns[:, 0], turns[:, 1:] = before[block], turns_on
        np.subtract.at(turns, (row, on + 1), its_turn[in_block].astype(np.int32))
        # Where no swap is left, the value before stands in, which makes a plateau of no width.
        remaining = np.maximum.accumulate(np.where(left > 0, values, 0), axis=1)
        yield Plateaus(remaining, turns.cumsum(axis=1, dtype=np.int32), totals[block], crossings.noise)


def _name(board: Leaderboard, performance: int) -> str:
    return board.names[int((board.performance_of_row == performance).argmax())]
