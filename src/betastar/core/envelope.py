"""Which line is lowest at each weight, and how far a line's rank can move."""

from fractions import Fraction
from math import inf

import numpy as np

from betastar.core.arrays import Ints
from betastar.core.lines import FEW, Lines, Weight
from betastar.core.listing import Listing, crossing
from betastar.core.ratios import sort_keys
from betastar.core.sorting import by_item


def lower_envelope(lines: Lines) -> list[tuple[int, Weight, Weight]]:
    """Each line that is lowest over some range of q, with the ends of that range, from 0 to infinity."""
    final = by_item(lines.last_order)
    unbeaten = (final == np.minimum.accumulate(final)).nonzero()[0]
    # A line that is overtaken before it overtakes is never lowest. Drop those in bulk while that pays.
    while len(unbeaten) > FEW:
        swaps = sort_keys(*lines.exact_swaps(unbeaten[:-1], unbeaten[1:]))
        hidden = (swaps[:-1] >= swaps[1:]).nonzero()[0] + 1
        unbeaten = np.delete(unbeaten, hidden)
        if len(hidden) < len(unbeaten) / 4:
            break
    exact = list(zip(*(part.tolist() for part in lines.exact(unbeaten)), strict=True))
    kept: list[int] = []
    starts: list[Weight] = []
    for index, line in enumerate(exact):
        start = Fraction(0)
        while kept and (start := crossing(exact[kept[-1]], line)) <= starts[-1]:
            del kept[-1], starts[-1]
        kept.append(index)
        starts.append(start)
    return list(zip(unbeaten[kept].tolist(), starts, [*starts[1:], inf], strict=False))


def rank_ranges(lines: Lines, chosen: Ints) -> Ints:
    """The best and the worst rank of each chosen line, over the ranges of q between swaps."""
    # A line can meet every other, so on a large board they go one at a time.
    parts = np.array_split(chosen, 1 + min(len(chosen), len(lines) // 10_000))
    return np.hstack([_rank_ranges(lines, part) for part in parts])


def _rank_ranges(lines: Lines, chosen: Ints) -> Ints:
    final, everyone = by_item(lines.last_order), np.arange(len(lines))
    row, rival = ((everyone > chosen[:, None]) != (final > final[chosen, None])).nonzero()
    own = chosen[row]
    listing = Listing(lines, np.minimum(own, rival), np.maximum(own, rival))
    _, order = listing.around(0, inf)
    moves = np.where(own < rival, 1, -1) * lines.copies[rival]
    events = listing.origins[order.items]
    # One line after another, each in order of q. Swaps at one q are a single step.
    by_row = row[events].argsort(kind="stable")
    events, levels = events[by_row], order.levels()[by_row]
    row = row[events]
    totals = np.concatenate([[0], moves[events].cumsum()])
    moved = totals[1:] - totals[row.searchsorted(row)]
    ends_step = np.ones(len(row), dtype=bool)
    ends_step[:-1] = (row[1:] != row[:-1]) | (levels[1:] != levels[:-1])
    best, worst = np.zeros((2, len(chosen)), dtype=np.int64)
    np.minimum.at(best, row[ends_step], moved[ends_step])
    np.maximum.at(worst, row[ends_step], moved[ends_step])
    start = (lines.copies.cumsum() - lines.copies + 1)[chosen]
    return np.array([start + best, start + worst])
