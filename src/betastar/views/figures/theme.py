"""The look that all figures share. Their text is 8 pt when they are set at one column's width (85 mm)."""

import json
import textwrap
from collections.abc import Sequence
from math import ceil
from typing import Any
from unicodedata import east_asian_width

import altair as alt
import numpy as np

from betastar.views.writers.cells import printable

Chart = alt.Chart | alt.LayerChart | alt.ConcatChart | alt.HConcatChart | alt.VConcatChart | alt.FacetChart

WIDTH, HEIGHT, FONT_SIZE = 280, 200, 11
INK, MUTED, GREY, FAINT = "#1a1a1a", "#595959", "#b3b3b3", "#ebebeb"
COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
"""Okabe and Ito's, which colour-blind readers can tell apart. Further methods are `GREY`."""

X, Y = alt.X("x:Q"), alt.Y("y:Q")
"""Altair takes milliseconds to make a channel from a bare string, so pass it channels such as these."""

_SLIDER = alt.VariableParameter(name="slider", value=-1)
_TEXT = {"labelFontSize": FONT_SIZE, "titleFontSize": FONT_SIZE, "titleFontWeight": "normal"}
_CONFIG: Any = {
    "font": "Helvetica, Arial, sans-serif",
    "background": "white",
    "padding": 4,
    # A label on every mark would swamp a screen reader, which has the caption and the tables.
    "aria": False,
    "view": {"stroke": None, "continuousWidth": WIDTH, "continuousHeight": HEIGHT},
    "axis": _TEXT
    | {
        "grid": False,
        "domainColor": MUTED,
        "tickColor": MUTED,
        "tickSize": 4,
        "tickCount": 5,
        "titlePadding": 6,
    },
    "legend": _TEXT | {"orient": "bottom", "title": None, "labelLimit": 0, "offset": 8, "rowPadding": 2},
    "title": {"fontSize": FONT_SIZE, "fontWeight": "normal"},
    "text": {"fontSize": FONT_SIZE, "color": INK},
    "line": {"strokeWidth": 1.6, "strokeJoin": "round"},
    "range": {"category": COLOURS},
}


def finish(chart: Any, caption: str, note: str = "") -> Chart:
    """Apply the theme, in place. The report shows `caption`, whose first sentence is its title.

    `note` is drawn in the figure itself, for what must travel with it, such as that it shows a sample.
    """
    chart.config, chart.description = _CONFIG, caption
    chart.params = [_SLIDER]
    if note:
        lines = textwrap.wrap(note, 60)
        chart.title = alt.Title(lines, orient="bottom", anchor="start", color=MUTED, offset=8)
    finished: Chart = chart
    return finished


def stack(*layers: Any, **properties: Any) -> alt.LayerChart:
    """As `alt.layer`, without its deep copies, which take most of the time that a figure needs."""
    chart = alt.LayerChart(**properties)
    chart.layer = list(layers)
    return chart


def source(**columns: Any) -> alt.Chart:
    """A chart of these columns. Rows with a `method` light up in the report when that name is pointed at.

    The data is one string, which Altair neither copies, validates nor limits to 5,000 rows.
    """
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*map(_plain, columns.values()), strict=True)]
    text = json.dumps(rows, separators=(",", ":"))
    return alt.Chart(alt.InlineData(values=text, format={"type": "json"}))


def _plain(values: Any) -> Any:
    """Lists for JSON, with doubles cut to what a drawing can show."""
    if isinstance(values, np.ndarray) and values.dtype.kind == "f":
        scale = 10.0 ** (7 - np.floor(np.log10(np.abs(values).clip(1e-15, 1e5))))
        values = np.where(np.isfinite(values), (values * scale).round() / scale, np.array(None))
    if isinstance(values, np.ndarray):
        return values.tolist()
    return [_plain(each) if isinstance(each, np.ndarray) else each for each in values]


def colour_by(field: str, names: Sequence[str], colours: Sequence[str] = COLOURS, **look: Any) -> alt.Color:
    """A colour for each of these values, and a key below the figure. Long names are folded."""
    folded = [fold(name, WIDTH - 20) for name in names]
    widest = max((text_width(line) for lines in folded for line in lines), default=0)
    rows = ceil(len(names) / max((WIDTH + 20) // (widest + 28), 1))
    legend = alt.Legend(
        columns=ceil(len(names) / rows) if rows else 1,
        labelExpr=f"{json.dumps(folded)}[datum.index]",
        symbolOpacity=1,
        **look,
    )
    return alt.Color(field, type="nominal", scale=alt.Scale(domain=names, range=colours), legend=legend)


def text_width(text: str) -> float:
    """In pixels, erring on the wide side."""
    ems = (1 if east_asian_width(mark) in "WF" else 0.72 if mark.isupper() else 0.56 for mark in text)
    return FONT_SIZE * sum(ems)


def fold(name: str, width: float) -> list[str]:
    """A name as lines of about this width. Only past four lines is it cut."""
    name = printable(name)
    letters = max(int(len(name) * width / max(text_width(name), 1)), 4)
    return textwrap.wrap(name, letters, max_lines=4, placeholder="…") or [""]
