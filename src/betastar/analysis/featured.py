"""Which methods to show, when a figure or a page cannot show them all."""

import numpy as np

from betastar.analysis.path import evenly
from betastar.core.arrays import Floats, Ints
from betastar.model.leaderboard import Leaderboard
from betastar.model.results.verdict import Verdict


def ranked_rows(verdict: Verdict) -> Ints:
    """Those that found something, best first."""
    return verdict.ranking.order[: np.count_nonzero(verdict.board.found_something)]


def notable(verdict: Verdict, most: int) -> Ints:
    """The podium, F1's choice and the winners at both ends, and then the next in rank: best first.

    One row stands for each distinct performance. Methods that found nothing are left out.
    """
    board = verdict.board
    rows = ranked_rows(verdict)
    performances = board.performance_of_row[rows]
    distinct = np.sort(np.unique(performances, return_index=True)[1])
    ends = (levels[performances].argmin() for levels in board.family.levels_at_ends)
    wanted = dict.fromkeys([*distinct[:3], verdict.f1_ranks[rows].argmin(), *ends, *distinct[3:most]])
    return rows[sorted(list(wanted)[:most])]


def sample(verdict: Verdict, most: int) -> Ints:
    """The rows that found something, or `most` of them: a fifth from the top, and the rest evenly spaced."""
    rows = ranked_rows(verdict)
    leading, rest = rows[: most // 5], rows[most // 5 :]
    return np.append(leading, rest[evenly(len(rest), most - len(leading))])


def near_top(board: Leaderboard, betas: Floats, places: int) -> Ints:
    """Rows that fill the first places at each of these β, so that their ranks there need no other row."""
    kept = np.zeros(len(board), dtype=bool)
    for beta in betas:
        scores = board.family.scores_at(np.array([beta]), slice(None))[:, 0]
        kept[np.argpartition(-scores, places)[:places]] = True
    return kept.nonzero()[0]
