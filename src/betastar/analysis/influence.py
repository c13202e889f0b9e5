"""How much β* and first place depend on any one entry."""

import numpy as np

from betastar.analysis.plateau import middle_span, steps_up
from betastar.core.arrays import Bools, Ints
from betastar.core.listing import Listing
from betastar.model.leaderboard import Leaderboard
from betastar.model.verdict import LeaveOneOut, Ranking

LEAVE_ONE_OUT_LIMIT = 2000
"""Distinct performances. Leaving one out lists every swap, which takes quadratic time."""


def rests_on(board: Leaderboard) -> tuple[str, int] | None:
    """An entry that is in most of the contested pairs, and in how many."""
    swaps = board.swaps
    # One line meets fewer than n others, so this is possible only where the swaps are few enough to list.
    # Among three pairs, every entry may be in most.
    if not 3 < swaps.total < 2 * len(swaps.lines):
        return None
    pairs_in = _pairs_in(swaps.listing, len(swaps.lines), swaps.total)
    line = int(pairs_in.argmax())
    return (_name(board, line), int(pairs_in[line])) if 2 * pairs_in[line] > swaps.total else None


def leave_one_out(board: Leaderboard, ranking: Ranking, beta_was_fixed: bool = False) -> LeaveOneOut | None:
    """Remove each distinct performance in turn. None past `LEAVE_ONE_OUT_LIMIT`."""
    swaps, size = board.swaps, len(board.swaps.lines)
    if size > LEAVE_ONE_OUT_LIMIT:
        return None
    if not swaps.total:
        return LeaveOneOut(None, None, None, None, ())
    near = _NearMedian(swaps.listing, size)
    left = swaps.total - _pairs_in(swaps.listing, size, swaps.total)
    lower, upper = (
        (near.through[:, 1:] <= place[:, None]).sum(axis=1) for place in ((left - 1) // 2, left // 2)
    )
    lines = left.nonzero()[0]
    lower, upper, left = lower[lines], upper[lines], left[lines]
    betas = np.sqrt((near.values[lower] + near.values[upper]) / 2)
    beta = float(swaps.median) ** 0.5
    # Removing the entries that found nothing is a removal too, and moves nothing.
    every = betas.tolist() + [beta] * (not board.found_something.all())
    if not len(lines):
        return LeaveOneOut(min(every, default=None), max(every, default=None), None, None, ())
    is_up = steps_up(
        near.through[lines, lower], near.through[lines, lower + 1], left, near.at_most_one[lower]
    )
    winner = int(board.line_of_row[ranking.order[0]])
    unseats = near.unseats(winner, middle_span(swaps).passed, lines, lower + is_up) & (not beta_was_fixed)
    moves = np.abs(np.log(betas / beta))
    most = int(moves.argmax())
    name, without = (_name(board, lines[most]), float(betas[most])) if moves[most] > 1e-14 else (None, None)
    return LeaveOneOut(
        min(every), max(every), name, without, tuple(_name(board, line) for line in lines[unseats])
    )


class _NearMedian:
    """The distinct swaps that one removal can make the median, which are called levels."""

    def __init__(self, listing: Listing, size: int) -> None:
        middle, reach = len(listing) // 2, size // 2 + 2
        ends = listing.values[[max(middle - reach, 0), min(middle + reach, len(listing) - 1)]]
        start, order = listing.around(*ends)
        self._levels = order.levels()
        self._first, self._second = listing.first[order.items], listing.second[order.items]
        rise, run = listing.exact(order.items[np.append(True, ~order.tied)])
        self.values, self.at_most_one = (rise / run).astype(float), rise <= run
        steps = np.concatenate([[start], np.bincount(self._levels)])
        self._all_through = steps.cumsum()
        left = np.tile(steps.astype(np.int32), (size, 1))
        left[:, 0] -= _pairs_in(listing, size, start)
        for end in (self._first, self._second):
            np.subtract.at(left, (end, self._levels + 1), 1)
        self.through = left.cumsum(axis=1, dtype=np.int32)
        """For each removed line, the swaps that remain below each level."""

    def unseats(self, winner: int, passed: int, removed: Ints, levels_passed: Ints) -> Bools:
        """Whether the winner meets a remaining line on the way from its plateau to each new one."""
        now = self._all_through.searchsorted(passed)
        own = (self._first == winner) | (self._second == winner)
        level, rival = self._levels[own], (self._first + self._second - winner)[own]
        on_the_way = (level < now) != (level < levels_passed[:, None])
        unseated: Bools = (on_the_way & (rival != removed[:, None])).any(axis=1) & (removed != winner)
        return unseated


def _pairs_in(listing: Listing, size: int, stop: int) -> Ints:
    """How many of the first swaps each line takes part in."""
    return np.bincount(listing.first[:stop], minlength=size) + np.bincount(
        listing.second[:stop], minlength=size
    )


def _name(board: Leaderboard, line: int) -> str:
    return board.names[int((board.line_of_row == line).argmax())]
