"""Which line is lowest at each weight, and how a line's rank moves."""

from fractions import Fraction
from math import inf

import numpy as np

from betastar.core.arrays import Ints
from betastar.core.engine.family import FirstPlace, RankSteps, Weight
from betastar.core.engine.pooled.lines import FEW, Lines
from betastar.core.engine.pooled.swap_list import SwapList, crossing
from betastar.core.engine.ratios import sort_keys
from betastar.core.engine.sorting import by_item


def lower_envelope(lines: Lines) -> list[FirstPlace]:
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
    return list(map(FirstPlace, unbeaten[kept].tolist(), starts, [*starts[1:], inf]))


def rank_steps(lines: Lines, chosen: Ints) -> RankSteps:
    """The rank of each chosen line, over the ranges of q between its swaps."""
    final, everyone = by_item(lines.last_order), np.arange(len(lines))
    row, rival = ((everyone > chosen[:, None]) != (final > final[chosen, None])).nonzero()
    line = chosen[row]
    listing = SwapList(lines, np.minimum(line, rival), np.maximum(line, rival))
    _, order = listing.around(0, inf)
    moves = np.where(line < rival, 1, -1) * lines.copies[rival]
    events = listing.origins[order.items]
    start = (lines.copies.cumsum() - lines.copies + 1)[chosen]
    return RankSteps.of(start, row[events], listing.values, order.levels(), moves[events])
