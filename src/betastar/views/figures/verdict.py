"""The figures of one leaderboard."""

from collections.abc import Iterable

import numpy as np

from betastar.analysis.featured import notable, sample
from betastar.analysis.path import rank_ranges
from betastar.analysis.scores import has_tn
from betastar.core.arrays import Floats
from betastar.model.results.verdict import Verdict
from betastar.views.figures import along
from betastar.views.figures.axes import fitted, linear, named_rows
from betastar.views.figures.figure import Area, Dots, Figure, Line
from betastar.views.figures.methods import PODIUM, SELECTABLE, DrawnMethods, winning_rows
from betastar.views.figures.path import ranking_path
from betastar.views.figures.plane import methods_among_isolines
from betastar.views.figures.registry import Palette, contenders, own_figures
from betastar.views.figures.tile import tile
from betastar.views.results.sentences import score_name
from betastar.words import exact_percent

COLOURED_PLACES = 6
FEWEST_BARS, MOST_BARS, RULED_OUT = 12, 30, 3
"""The intervals to draw, and how many to keep after the last that could be first."""


@contenders.register
def contenders_in_verdict(verdict: Verdict) -> Iterable[str]:
    """The podium, those that win at some β, and then other notable ones."""
    if not verdict.winners:
        return []
    rows = [*notable(verdict, PODIUM), *winning_rows(verdict), *notable(verdict, COLOURED_PLACES)]
    return [verdict.board.names[row] for row in rows]


@own_figures.register
def figures_of_verdict(verdict: Verdict, palette: Palette) -> dict[str, Figure]:
    """Only those that have something to show."""
    if not verdict.winners:
        return {}
    drawn, contested = DrawnMethods(verdict, palette), verdict.optimum.contested_pairs
    figures = {
        "correlations": along.correlations(verdict) if contested else None,
        "path": ranking_path(verdict) if contested else None,
        "isolines": methods_among_isolines(drawn) if verdict.board.parts is None else None,
        "tile": tile(drawn) if has_tn(verdict.board) else None,
        "roc-family": along.roc_family(drawn, verdict.roc) if verdict.roc else None,
    }
    return _leading(drawn) | {name: figure for name, figure in figures.items() if figure}


def leading_figures(verdict: Verdict, palette: Palette) -> dict[str, Figure]:
    """Those that are worth their room in a report of many groups."""
    return _leading(DrawnMethods(verdict, palette)) if verdict.winners else {}


def depends_on_beta(verdict: Verdict) -> bool:
    """Two means of F-scores can change places twice, although precision and recall agree on them."""
    board = verdict.board
    if verdict.optimum.contested_pairs or board.parts is None:
        return bool(verdict.optimum.contested_pairs)
    return bool(np.ptp(rank_ranges(board, sample(verdict, SELECTABLE)), axis=0).any())


def _leading(drawn: DrawnMethods) -> dict[str, Figure]:
    verdict = drawn.verdict
    figures = {"scores": along.scores(drawn)}
    if depends_on_beta(verdict):
        figures["ranks"] = along.ranks(drawn)
    if verdict.leads and len(verdict.board) > 1:
        figures["intervals"] = _intervals(verdict, drawn.palette)
    return figures


def _intervals(verdict: Verdict, palette: Palette) -> Figure:
    """The scores with their intervals, and the group that could be first."""
    leads, board, ranking = verdict.leads, verdict.board, verdict.ranking
    assert leads is not None
    is_in_group = leads.could_be_first[ranking.order]
    up_to_last_in_group = is_in_group.nonzero()[0].max(initial=0) + 1
    rows = ranking.order[: np.clip(up_to_last_in_group + RULED_OUT, FEWEST_BARS, MOST_BARS)]
    ends, caption, bars = _bars(verdict)
    ends = ends[rows]
    x = linear(fitted(np.append(ends, ranking.scores[rows])), score_name(board, verdict.beta), 5)
    panel = named_rows(x, [f"{ranking.ranks[row]}. {board.names[row]}" for row in rows])
    for first, last in _stretches(is_in_group[: len(rows)].tolist()):
        panel.marks.append(
            Area([*x.span, *x.span[::-1]], [first + 0.5] * 2 + [last + 1.5] * 2, "accent", 0.13)
        )
    for place, (row, interval) in enumerate(zip(rows, ends, strict=True), 1):
        name = board.names[row]
        colour = palette.get(name, "muted")
        panel.marks.append(Line(interval, [place, place], colour, 2, method=name))
        panel.marks.append(Dots([ranking.scores[row]], [place], colour, 3.6, name))
    note = f"Bars: {bars}. Shaded: could be first ({is_in_group.sum():,} of {len(board):,})."
    if len(rows) < len(board):
        note += f" Drawn: the first {len(rows)} of {len(board):,}."
    return Figure("Who could be first", caption, [panel], note=note)


def _bars(verdict: Verdict) -> tuple[Floats, str, str]:
    """Each method's two ends, the figure's caption, and what the bars are."""
    shaded = "The shaded methods cannot be told from the best."
    if bootstrap := verdict.bootstrap:
        caption = (
            f"Each score with the range that other cases like these might give. {shaded} Methods are "
            "compared case by case, so two bars may overlap and still be told apart."
        )
        level = exact_percent(bootstrap.confidence)
        return np.column_stack([bootstrap.score_low, bootstrap.score_high]), caption, f"{level} intervals"
    assert verdict.runs is not None and verdict.board.runs is not None
    scores, kind = verdict.runs.scores, verdict.board.runs.kind
    ends = np.column_stack([np.nanmin(scores, axis=0), np.nanmax(scores, axis=0)])
    caption = f"Each mean with the range of its {kind}. {shaded}"
    return ends, caption, f"from the worst {kind[:-1]} to the best"


def _stretches(flags: list[bool]) -> list[tuple[int, int]]:
    """The first and the last place of each stretch of true ones."""
    edges = np.flatnonzero(np.diff([False, *flags, False])).tolist()
    return [(start, stop - 1) for start, stop in zip(edges[::2], edges[1::2], strict=True)]
