"""The methods that a board's figures draw, and how they are told apart."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np

from betastar.analysis.featured import notable, sample
from betastar.core.arrays import Array, Floats, Ints
from betastar.model.leaderboard import Leaderboard
from betastar.model.verdict import Verdict
from betastar.views.figures.labels import in_margin
from betastar.views.figures.theme import COLOURS, GREY, HEIGHT, WIDTH, X, Y, colour_by, source
from betastar.views.writers.cells import printable
from betastar.words import counted, f_name

DRAWN = 100


def ranked_by(verdict: Verdict) -> str:
    return f"Numbers are ranks by {f_name(verdict.beta)}."


def sampled(board: Leaderboard, rows: Ints) -> str:
    if len(rows) == board.found_something.sum():
        return ""
    return f" From {len(rows)} of {len(board):,} methods: the leaders, and a sample spaced evenly by rank."


class Cast:
    """`leaders` have a colour and go by their rank. `rows` are all that are drawn, with the leaders last."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict, self.board = verdict, verdict.board
        self.leaders, rows = notable(verdict, len(COLOURS)), sample(verdict, DRAWN)
        self.rows = np.append(rows[~np.isin(rows, self.leaders)], self.leaders[::-1])
        self.numerals = [str(rank) for rank in verdict.ranking.ranks[self.leaders]]

    def of_leaders(self, values: Floats) -> Floats:
        """Of values that follow `rows`, the leaders', best first."""
        return values[::-1][: len(self.leaders)]

    def names(self, rows: Ints) -> list[str]:
        return [printable(self.board.names[row]) for row in rows]

    def keys(self, rows: Ints) -> list[str]:
        """Each row's entry in the key: its rank, its name, and how many others have the same results."""
        board = self.board
        keys = []
        for row, name in zip(rows, self.names(rows), strict=True):
            twins = np.count_nonzero(
                (board.precision == board.precision[row]) & (board.recall == board.recall[row])
            )
            keys.append(
                f"{self.verdict.ranking.ranks[row]}. {name}" + (f" (+{twins - 1:,})" if twins > 1 else "")
            )
        return keys

    def note(self) -> str:
        missing = len(self.board) - len(self.rows)
        words = ranked_by(self.verdict) + sampled(self.board, self.rows)
        if missing and len(self.rows) == self.board.found_something.sum():
            words += f" Not drawn: {counted(missing, 'method')} with no true positive."
        return words

    def sources(self, **columns: Array | Sequence[Any]) -> tuple[alt.Chart, alt.Chart]:
        """Columns that follow `rows`, split into the grey methods and the leaders, who get their colours."""
        cut, keys = len(self.rows) - len(self.leaders), self.keys(self.leaders)
        everyone: dict[str, Any] = {"method": self.names(self.rows), "row": self.rows, **columns}
        others = source(**{name: values[:cut] for name, values in everyone.items()})
        leaders = source(key=keys[::-1], **{name: values[cut:] for name, values in everyone.items()})
        return others.encode(tooltip=alt.Tooltip("method:N")), leaders.encode(
            tooltip=alt.Tooltip("method:N"), color=colour_by("key", keys)
        )

    def lines(self, xs: Array | Sequence[Array], ys: Array | Sequence[Array], **look: Any) -> list[alt.Chart]:
        """A line for each of `rows`."""
        others, leaders = (each.transform_flatten(["x", "y"]) for each in self.sources(x=xs, y=ys))
        thin = 0.9 if len(self.rows) < 40 else 0.5
        return [
            others.mark_line(color=GREY, strokeWidth=thin, **look).encode(
                x=X, y=Y, detail=alt.Detail("row:N")
            ),
            leaders.mark_line(**look).encode(x=X, y=Y),
        ]

    def at_line_ends(self, heights: Floats) -> list[alt.Chart]:
        """The leaders' numerals at the right of the panel, given where each of `rows` ends, in pixels."""
        return in_margin(self.numerals, self.of_leaders(heights), (WIDTH, HEIGHT))
