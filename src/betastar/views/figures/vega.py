"""A figure in Vega-Lite, from which come its files and its Altair chart."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from betastar.views.figures.figure import Area, Axis, Dots, Figure, KeyEntry, Label, Line, Mark, Panel
from betastar.views.figures.theme import COLOURS, FONT, FONT_SIZE, WIDTH, Colour, fold, text_width
from betastar.views.writers.cells import printable

Spec = dict[str, object]


def _hex(colour: Colour) -> str:
    return COLOURS[colour].light


_TEXT = {"labelFontSize": FONT_SIZE, "titleFontSize": FONT_SIZE, "titleFontWeight": "normal"}
_CONFIG = {
    "font": FONT,
    "background": "white",
    "padding": 4,
    # A label on every mark would swamp a screen reader, which has the description.
    "aria": False,
    "view": {"stroke": None},
    "axis": _TEXT | {"domainColor": _hex("muted"), "tickColor": _hex("muted"), "gridColor": _hex("faint")},
    "legend": _TEXT | {"orient": "bottom", "title": None, "labelLimit": 0, "offset": 8, "rowPadding": 2},
    "title": {"fontSize": FONT_SIZE, "fontWeight": "bold"},
    "line": {"strokeJoin": "round"},
}


def vega_lite(figure: Figure) -> Spec:
    *others, last = figure.panels
    panels = [*map(_panel, others), _panel(last, figure.key)]
    spec: Spec = {
        "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
        "description": f"{figure.title}. {figure.caption}",
        "config": _CONFIG,
        "concat": panels,
        "columns": figure.columns,
        "spacing": {"row": 10, "column": 16},
    }
    if figure.note:
        look = {"orient": "bottom", "anchor": "start", "color": _hex("muted"), "fontWeight": "normal"}
        spec["title"] = {"text": textwrap.wrap(figure.note, 60), "offset": 8, **look}
    return spec


def _panel(panel: Panel, key: Sequence[KeyEntry] = ()) -> Spec:
    marks = [mark for mark in panel.marks if not (isinstance(mark, Line | Dots) and mark.on_selection)]
    looks = groupby(marks, lambda mark: _look(mark, panel.cropped))
    layers = [layer for look, alike in looks for layer in _layers(look, list(alike))]
    if key:
        layers.append(_key(key))
    spec: Spec = {
        "width": panel.size[0],
        "height": panel.size[1],
        "encoding": {"x": _channel("x", panel.x), "y": _channel("y", panel.y)},
        "layer": layers,
    }
    if panel.title:
        spec["title"] = fold(panel.title, panel.size[0])
    return spec


def _channel(field: str, axis: Axis) -> Spec:
    ticks = sorted(map(float, axis.ticks))
    labels = [axis.ticks[tick].split("\n") for tick in ticks]
    position = f"indexof({json.dumps(ticks)}, datum.value)"
    look: Spec = {
        "title": axis.title or None,
        "values": ticks,
        "tickCount": len(ticks),
        "labelExpr": f"{json.dumps(labels)}[{position}]",
        "labelOverlap": False,
        "labelLimit": 0,
        "labelLineHeight": FONT_SIZE + 1,
        "grid": axis.grid,
        "tickSize": 4,
        "titlePadding": 6,
    }
    if field == "y":
        # A label of several lines hangs from its first, unless it is raised.
        look["labelOffset"] = {"expr": f"-6 * ({list(map(len, labels))}[{position}] - 1)"}
    elif len(labels) > 2 and len(labels[0]) > len(labels[1]):
        # The title fits between the second lines of the two ends.
        look["titlePadding"] = -8
    scale = {"type": "log" if axis.log else "linear", "domain": list(map(float, axis.span)), "nice": False}
    return {"field": field, "type": "quantitative", "scale": scale, "axis": look}


def _look(mark: Mark, cropped: bool) -> Spec:
    """All but its place and its colour. Marks that follow each other and look alike share a layer."""
    clip = cropped and not isinstance(mark, Label) and mark.method is not None
    line: Spec = {"type": "line", "order": False, "clip": clip}
    match mark:
        case Line():
            shape = "step-after" if mark.shape == "steps" else "linear"
            return line | {"interpolate": shape, "strokeWidth": mark.width, "strokeDash": list(mark.dash)}
        case Area():
            border = {"stroke": "white", "strokeWidth": 0.8}
            return (
                line | border | {"interpolate": "linear-closed", "filled": True, "fillOpacity": mark.opacity}
            )
        case Dots():
            border = {"stroke": "white", "strokeWidth": 0.6} if mark.radius > 3 else {}
            return {"type": "circle", "size": float(4 * mark.radius**2), "opacity": 1, "clip": clip} | border
        case Label():
            return {
                "type": "text",
                "align": mark.align,
                "fontSize": mark.size,
                "fontWeight": "bold" if mark.style == "bold" else "normal",
                "fontStyle": "italic" if mark.style == "italic" else "normal",
                "dx": {"expr": "datum.dx"},
                "dy": {"expr": "datum.dy"},
            } | ({"stroke": "white", "strokeWidth": 3, "strokeJoin": "round"} if mark.halo else {})


def _layers(look: Spec, marks: Sequence[Mark]) -> Iterator[Spec]:
    encoding: Spec = {"color": {"field": "colour", "type": "nominal", "scale": None}}
    rows = [_row(mark) | {"part": part} for part, mark in enumerate(marks)]
    # As one string, Altair neither copies nor validates the data.
    layer: Spec = {"data": {"values": json.dumps(rows, allow_nan=False), "format": {"type": "json"}}}
    if look["type"] == "text":
        encoding["text"] = {"field": "text", "type": "nominal"}
        if "stroke" in look:
            yield layer | {"mark": look, "encoding": encoding}
        look = {name: value for name, value in look.items() if not name.startswith("stroke")}
    else:
        layer["transform"] = [{"flatten": ["x", "y"]}]
        encoding["detail"] = {"field": "part", "type": "nominal"}
        encoding["tooltip"] = {"field": "name", "type": "nominal"}
    yield layer | {"mark": look, "encoding": encoding}


def _row(mark: Mark) -> Spec:
    row: Spec = {"x": np.asarray(mark.x, float).tolist(), "y": np.asarray(mark.y, float).tolist()}
    row["colour"] = _hex(mark.colour)
    if isinstance(mark, Label):
        return row | {"text": mark.text, "dx": float(mark.dx), "dy": float(mark.dy)}
    group = mark.group if isinstance(mark, Dots) else None
    return row | {"name": printable(mark.method or group or "")}


def _key(entries: Sequence[KeyEntry]) -> Spec:
    """A layer that draws nothing but its legend. Long names are folded."""
    folded = [fold(entry.text, WIDTH - 20) for entry in entries]
    widths = [max(map(text_width, lines)) + 28 for lines in folded]
    counts = range(1, len(entries) + 1)
    fitting = (count for count in counts if sum(max(widths[at::count]) for at in range(count)) <= WIDTH + 14)
    legend = {"columns": max(fitting, default=1), "labelExpr": f"{json.dumps(folded)}[datum.value]"}

    def channel(values: Sequence[object]) -> Spec:
        scale = {"domain": list(range(len(entries))), "range": values}
        return {"field": "entry", "type": "nominal", "scale": scale, "legend": legend}

    encoding = {
        "stroke": channel([_hex(entry.colour) for entry in entries]),
        "strokeDash": channel([list(entry.dash) or [1, 0] for entry in entries]),
    }
    return {"data": {"values": []}, "mark": {"type": "line", "strokeWidth": 2.5}, "encoding": encoding}
