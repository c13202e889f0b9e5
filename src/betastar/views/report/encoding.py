"""Tables and figures as the page's script takes them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from betastar.core.arrays import Ints
from betastar.views.document import Fields, TableBlock
from betastar.views.figures.figure import Axis, Figure, Mark, Panel, Track
from betastar.views.writers.cells import cells, is_numeric, printable, shown, typeset, with_daggers

MOST_ROWS = 100_000


def table_data(table: TableBlock) -> Fields:
    caption = table.caption.removeprefix(f"{table.title}. ")
    if len(table) > MOST_ROWS:
        caption += f" Of {len(table):,} rows the page holds {MOST_ROWS:,}, the first of each method."
        table = table.take(_first_of_each_method(table))
    methods = table.column("method")
    columns = [
        {
            "key": column.key,
            "heading": typeset("\n".join(map(printable, column.heading.split("\n")))),
            "meaning": column.meaning and f"{column.meaning}.",
            "numeric": is_numeric(column),
            "cells": list(map(printable, cells(column))),
            "bold": None if column.bold is None else column.bold.tolist(),
        }
        for column in shown(with_daggers(table))
    ]
    return {
        "name": table.name,
        "title": printable(table.title),
        "caption": printable(caption.strip()),
        "columns": columns,
        "methods": methods and list(map(printable, cells(methods))),
    }


def with_groups_shown(table: TableBlock, names: Collection[str]) -> TableBlock:
    """For a list of cases from all groups. `names` are of the columns that set those apart."""
    columns = [
        replace(column, heading=column.key) if column.key in names else column for column in table.columns
    ]
    return replace(table, columns=columns)


def _first_of_each_method(table: TableBlock) -> Ints:
    if (methods := table.column("method")) is None:
        return np.arange(MOST_ROWS)
    codes = np.unique(np.asarray(methods.values, dtype=str), return_inverse=True)[1]
    by_method = codes.argsort(kind="stable")
    earlier = np.arange(len(codes)) - codes[by_method].searchsorted(codes[by_method])
    return np.sort(by_method[earlier.argsort(kind="stable")[:MOST_ROWS]])


def figure_data(name: str, figure: Figure) -> Fields:
    return vars(figure) | {
        "name": name,
        "panels": list(map(_panel, figure.panels)),
        "key": [_named(vars(entry)) for entry in figure.key],
    }


def _panel(panel: Panel) -> Fields:
    def placed(mark: Mark | Track) -> Fields:
        return _named(vars(mark)) | {"x": _rounded(mark.x, panel.x), "y": _rounded(mark.y, panel.y)}

    return vars(panel) | {
        "x": _axis(panel.x),
        "y": _axis(panel.y),
        "along_beta": panel.along_beta and vars(panel.along_beta),
        "marks": [placed(mark) | {"kind": type(mark).__name__} for mark in panel.marks],
        "tracks": [placed(track) | {"starts": np.asarray(track.starts).tolist()} for track in panel.tracks],
    }


def _axis(axis: Axis) -> Fields:
    return vars(axis) | {"ticks": list(axis.ticks.items())}


def _named(fields: Fields) -> Fields:
    """With names as the tables show them, since the page matches the two."""
    return fields | {key: printable(str(fields[key])) for key in ("method", "group") if fields.get(key)}


def _rounded(values: ArrayLike, axis: Axis) -> Sequence[float] | float:
    """To what a large drawing can show."""
    finest = min(axis.span) if axis.log else abs(axis.span[1] - axis.span[0])
    decimals = 4 - int(np.floor(np.log10(finest)))
    rounded: Sequence[float] | float = np.round(np.asarray(values, dtype=float), decimals).tolist()
    return rounded
