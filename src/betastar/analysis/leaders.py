"""Who is first at each β, and how far the leaders' ranks can move."""

from math import sqrt

import numpy as np

from betastar.core.envelope import lower_envelope, rank_ranges
from betastar.model.leaderboard import Leaderboard
from betastar.model.verdict import Leader, Ranking, Winner

LEADERS = 10


def winners(board: Leaderboard) -> tuple[tuple[Winner, ...], bool]:
    """The winners from β = 0 to infinity, and whether first place changes exactly at β*."""
    swaps = board.swaps
    spans = {line: (low, high) for line, low, high in lower_envelope(swaps.lines)}
    wins = np.zeros(len(swaps.lines) + 1, dtype=bool)
    wins[list(spans)] = True
    rows = wins[board.line_of_row].nonzero()[0]
    found = sorted(zip(board.line_of_row[rows].tolist(), rows.tolist(), strict=True))
    changes_at_optimum = bool(swaps.total) and any(low == swaps.median for low, _ in spans.values())
    return tuple(Winner(board.names[row], *map(sqrt, spans[line])) for line, row in found), changes_at_optimum


def leaders(board: Leaderboard, ranking: Ranking) -> tuple[Leader, ...]:
    """The first few rows of a ranking, each with its best and worst rank over all β."""
    rows = ranking.order[:LEADERS]
    rows = rows[board.found_something[rows]]
    best, worst = rank_ranges(board.swaps.lines, board.line_of_row[rows])
    return tuple(map(Leader, [board.names[row] for row in rows], best.tolist(), worst.tolist()))
