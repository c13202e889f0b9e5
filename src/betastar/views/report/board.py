"""What the page needs to rank a board at any β."""

from dataclasses import replace
from math import inf

import numpy as np

from betastar.analysis import path
from betastar.analysis.featured import near_top
from betastar.analysis.ranking import ranks_at
from betastar.core.arrays import Ints
from betastar.model.results.verdict import Verdict
from betastar.views.document import Column, Fields, TableBlock
from betastar.views.figures.axes import beta_scale
from betastar.views.figures.verdict import depends_on_beta
from betastar.views.report.scope import Scope
from betastar.views.results.sentences import MIDWAY, score_name, spread_in
from betastar.views.results.verdict import ANY_BETA, rank_spans
from betastar.views.writers.cells import printable
from betastar.words import f_name, rough

HELD, PLACES = 2000, 100
"""Of a longer board the page holds the methods that reach the first so many places."""
WINNERS_NAMED = 12
ROUNDING = 1e-14
"""Scores that the page works out are tied if they are this near."""


def board_data(verdict: Verdict, table: TableBlock, scope: Scope, room: int, best_f: float | None) -> Fields:
    """`room` is how many rows the board may take, and `best_f` the β that its thresholds were chosen for."""
    board, order = verdict.board, verdict.ranking.order
    places, caption = len(board), ""
    if len(board) > min(HELD, room):
        places = min(PLACES, max(room // 12, 5))
        # Twice the places leave a margin for a β that is typed between two of these.
        betas = beta_scale(verdict).beta(np.linspace(0, 1, 201))
        kept = np.isin(order, near_top(board, betas, min(2 * places, len(board) - 1)))
        kept[:places] = True
        order, table = order[kept], table.take(kept.nonzero()[0])
        caption = (
            f"These are the first {places} of {len(board):,} methods. The page holds only the "
            f"{len(order):,} that come near them at some β. CSV and JSON hold them all."
        )
    columns = [
        _whole_ranges(verdict, order, column) if column.key == "rank_range" else column
        for column in table.columns
    ]
    stays = None if best_f is None else f"The thresholds stay as they were chosen, for {f_name(best_f)}."
    return {
        "id": scope.id("beta"),
        "table": scope.table(replace(table, columns=columns, caption=caption)),
        "beta": _number(verdict.beta),
        "stays": stays,
        "depends_on_beta": depends_on_beta(verdict),
        "score_name": score_name(board, None).replace("Fβ", "{}"),
        "scale": vars(beta_scale(verdict)),
        "stops": _stops(verdict, order, best_f),
        "curves": path.curves(board, order),
        "runs": _runs(verdict, order, room),
        "tolerance": max(board.family.equal_within, ROUNDING),
        "places": places,
    }


def _runs(verdict: Verdict, rows: Ints, room: int) -> Fields | None:
    """Each run's curve, so that their spread follows β. None if they would take too much room."""
    runs, parts = verdict.board.runs, verdict.board.parts
    if runs is None or parts is None or len(parts) * len(rows) > room:
        return None
    (precision, _), (rises, centres) = parts.rates(), parts.rises()
    starts, heights, centres = (
        values.reshape(len(runs.is_counted), -1, len(verdict.board)).T
        for values in (parts.weights * precision, parts.weights * rises, centres)
    )
    curves = [
        [
            {
                "start": starts[row, :, run].sum(),
                "heights": heights[row, :, run].tolist(),
                "centres": centres[row, :, run].tolist(),
            }
            for run in np.flatnonzero(runs.is_counted[:, row])
        ]
        for row in rows
    ]
    return {"curves": curves, "title": spread_in([verdict])}


def _whole_ranges(verdict: Verdict, rows: Ints, column: Column) -> Column:
    """On a long board the document gives only the leaders'."""
    if all(column.values):
        return column
    return replace(column, values=rank_spans(verdict.board, rows), meaning=ANY_BETA)


def _stops(verdict: Verdict, rows: Ints, best_f: float | None) -> list[Fields]:
    """Every β that the page names. The main ones have a button, and exact ranks."""
    board, optimum = verdict.board, verdict.optimum
    main = {0.0: "Precision", 1.0: "F1", inf: "Recall"}
    if optimum.plateau:
        fair = "Fair" if optimum.plateau.optimality >= MIDWAY else "Fairest"
        main[optimum.plateau.beta] = f"{fair}: {f_name(optimum.plateau.beta)}"
    if best_f is not None:
        main[best_f] = f"In use: {f_name(best_f)}"
    elif verdict.beta_was_fixed:
        main[verdict.beta] = f"As asked: {f_name(verdict.beta)}"
    winners = verdict.winners[:WINNERS_NAMED] if best_f is None else ()
    others = {winner.high: f"{printable(winner.method)} loses first place" for winner in winners}
    others |= {audit.beta: audit.label for audit in verdict.audits if audit.beta is not None}
    if optimum.beta:
        others[optimum.beta] = "β*, the midpoint"
    stops: list[Fields] = [
        {"beta": _number(beta), "label": label, "main": True, "ranks": ranks_at(board, beta)[rows].tolist()}
        for beta, label in sorted(main.items())
    ]
    return stops + [
        {"beta": beta, "label": f"{rough(beta)} · {label}", "main": False}
        for beta, label in sorted(others.items())
        if beta not in main and optimum.contested_pairs
    ]


def _number(beta: float) -> float | str:
    return "Infinity" if beta == inf else beta
