"""The methods that a board's figures draw, how they are told apart, and which of them are framed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from betastar.analysis.featured import notable, ranked_rows, sample
from betastar.analysis.path import evenly
from betastar.analysis.planes import Range
from betastar.core.arrays import Array, Bools, Floats, Ints
from betastar.model.leaderboard import Leaderboard
from betastar.model.results.verdict import Verdict
from betastar.views.figures.axes import fitted
from betastar.views.figures.figure import Dots, KeyEntry, Label, Line, Mark, Panel
from betastar.views.figures.labels import in_margin
from betastar.views.figures.registry import Palette
from betastar.views.figures.theme import Colour
from betastar.views.results.sentences import score_name
from betastar.views.writers.cells import printable
from betastar.words import counted, some

DRAWN, SELECTABLE = 100, 300
PODIUM, WINNERS = 3, 8
LEADERS, CROWDED = (10, 5), 1 / 3
"""The first ten are framed, and then the first five, if they would take less than this share of an axis."""


def ranks_note(verdict: Verdict) -> str:
    return f"Numbers are ranks by {score_name(verdict.board, verdict.beta)}."


def sample_note(board: Leaderboard, rows: Ints) -> str:
    if len(rows) == board.found_something.sum():
        return ""
    return f"From {len(rows)} of {len(board):,} methods: the leaders, and a sample spaced evenly by rank."


def winning_rows(verdict: Verdict) -> Ints:
    """A method for each range of β in which another is first. Of very many, evenly spaced ones."""
    names = list({winner.high: winner.method for winner in reversed(verdict.winners)}.values())
    return np.array([verdict.board.names.index(names[at]) for at in evenly(len(names), WINNERS)], dtype=int)


class DrawnMethods:
    """`named` go by their rank, best first. `rows` are all that can be drawn, with the named last."""

    def __init__(self, verdict: Verdict, palette: Palette) -> None:
        self.verdict, self.board, self.palette = verdict, verdict.board, palette
        ranked = ranked_rows(verdict)
        self.named = self._named(ranked)
        self.shown = np.union1d(sample(verdict, DRAWN), self.named)
        others = np.setdiff1d(np.append(self.shown, ranked[:SELECTABLE]), self.named)
        self.rows = np.append(others, self.named[::-1])
        self.is_shown = np.isin(self.rows, self.shown)

    def _named(self, ranked: Ints) -> Ints:
        """Those that have a colour, and those that are notable on this board and lie under none of them."""
        names, performances = self.board.names, self.board.performance_of_row
        coloured = [row for row in ranked.tolist() if names[row] in self.palette]
        wanted = np.append(notable(self.verdict, PODIUM), winning_rows(self.verdict))
        uncovered = wanted[~np.isin(performances[wanted], performances[coloured])]
        return ranked[np.isin(ranked, [*coloured, *uncovered])]

    def colour(self, row: int) -> Colour:
        return self.palette.get(self.board.names[row], "ink" if row in self.named else "grey")

    def key(self, rows: Ints) -> list[KeyEntry]:
        """Each row's rank and name, with those of the methods that have the same results and no entry."""
        board, entries = self.board, []
        unlisted = np.isin(np.arange(len(board)), rows, invert=True)
        for row in rows:
            twins = np.flatnonzero(unlisted & (board.performance_of_row == board.performance_of_row[row]))
            unlisted[twins] = False
            names = some([printable(board.names[alike]) for alike in (row, *twins)], 2)
            text = f"{self.verdict.ranking.ranks[row]}. {names}"
            entries.append(KeyEntry(text, self.colour(row), method=board.names[row]))
        return entries

    def note(self) -> str:
        missing = len(self.board) - int(self.board.found_something.sum())
        absent = f"Not drawn: {counted(missing, 'method')} with no true positive." if missing else ""
        return f"{ranks_note(self.verdict)} {sample_note(self.board, self.shown) or absent}".strip()

    def lines(
        self, xs: Array | Sequence[Array], ys: Array | Sequence[Array], *, steps: bool = False
    ) -> list[Mark]:
        """A line for each of `rows`."""
        thin = 0.9 if len(self.shown) < 40 else 0.6
        return [
            Line(
                x,
                y,
                self.colour(row),
                1.8 if row in self.named else thin,
                shape="steps" if steps else "straight",
                method=self.board.names[row],
                on_selection=not is_shown,
            )
            for row, is_shown, x, y in zip(self.rows, self.is_shown, xs, ys, strict=True)
        ]

    def dots(self, xs: ArrayLike, ys: ArrayLike) -> list[Mark]:
        """A dot for each of `rows`."""
        return [
            Dots(
                [x],
                [y],
                self.colour(row),
                3.4 if row in self.named else 2.2,
                self.board.names[row],
                on_selection=not is_shown,
            )
            for row, is_shown, x, y in zip(self.rows, self.is_shown, np.ravel(xs), np.ravel(ys), strict=True)
        ]

    def numerals(self, xs: Floats, ys: Floats) -> list[Label]:
        """The rank of each named method, given a point for each of `rows`."""
        return [
            Label(x, y, str(self.verdict.ranking.ranks[row]), entry.colour, style="bold", in_full=entry.text)
            for row, entry, x, y in zip(self.named, self.key(self.named), xs[::-1], ys[::-1], strict=False)
        ]

    def at_line_ends(self, panel: Panel, ends: Floats) -> list[Mark]:
        """The numerals in the right margin, given the height at which each of `rows` ends, or NaN."""
        numerals = self.numerals(np.ones(len(ends)), ends)
        return in_margin(panel, [numeral for numeral in numerals if not np.isnan(numeral.y)])


class Frame(NamedTuple):
    spans: list[Range]
    inside: Bools
    """Which of the rows lie wholly in it."""
    note: str
    """Empty if none is cut."""


def framed(drawn: DrawnMethods, *rates: Floats) -> Frame:
    """A range for each axis, given the rates that it holds for each of `drawn.rows`."""
    ranks = drawn.verdict.ranking.ranks[drawn.rows]
    tables = [of_axis.reshape(len(ranks), -1) for of_axis in rates]
    spans = [_span(values, ranks, drawn.is_shown) for values in tables]
    inside = np.ones(len(ranks), dtype=bool)
    for (low, high), values in zip(spans, tables, strict=True):
        inside &= ((low <= values) & (values <= high)).all(axis=1)
    cut = int((drawn.is_shown & ~inside).sum())
    note = f"Framed on the leaders, with {counted(cut, 'method')} cut or outside." if cut else ""
    return Frame(spans, inside, note)


def _span(values: Floats, ranks: Ints, is_shown: Bools) -> Range:
    whole = span = fitted(values[is_shown])
    for places in LEADERS:
        leading = fitted(values[ranks <= places])
        if np.ptp(leading) < CROWDED * np.ptp(span):
            span = leading
    # An end that would cut off only a little stays where it was.
    little = CROWDED * np.ptp(span)
    low, high = (far if abs(far - near) < little else near for far, near in zip(whole, span, strict=True))
    return low, high
