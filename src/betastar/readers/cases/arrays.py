"""Predictions that a caller holds as arrays."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from betastar.errors import InputError
from betastar.readers.cases.choice import Objection, methods_among
from betastar.readers.cases.classes import Classes
from betastar.readers.cases.columns import Column
from betastar.readers.cases.join import Index
from betastar.readers.cases.table import CaseOptions, CaseTable
from betastar.readers.cells import Cells
from betastar.readers.files import is_path
from betastar.readers.formats.frames import read_frame
from betastar.words import listed, phrase, quoted


def from_arrays(y_true: Any, predictions: Any, objection: Objection, options: CaseOptions) -> CaseTable:
    """Cases are matched by position, as in scikit-learn."""
    if is_path(predictions) or options.get("truth_file") is not None:
        raise InputError("The truth is an array, which a file cannot be joined to. Give its heading instead.")
    truth = _column("y_true", y_true)
    ids = [] if options.get("id") is None else [_column("id", options["id"])]
    by = [] if options.get("by") is None else _columns(options["by"], "group")
    methods, notes = _columns(predictions, "method"), []
    for column in [*methods, *ids, *by]:
        if len(column) != len(truth):
            raise InputError(
                f"{column.place} has {len(column):,} values and y_true has {len(truth):,}. "
                "Give one for each case."
            )
    if ids:
        Index(ids[0], by)  # Refuses repeats.
    truth, *methods = (replace(column, ids=ids[0].cells if ids else None) for column in [truth, *methods])
    classes = Classes(truth, options.get("pos_label"), options.get("each_class", False))
    if chosen := options.get("methods"):
        known = {column.name: column for column in methods}
        if absent := [name for name in chosen if name not in known]:
            raise InputError(f"There is no method {listed(absent)}. Choose among {listed(known, most=30)}.")
        methods = [known[name] for name in chosen]
    elif hasattr(predictions, "columns"):
        methods, others = methods_among(methods, classes, objection, None)
        notes = [f"Left out {phrase(others)}."] if others else []
    if not methods:
        raise InputError(" ".join(["There are no predictions.", *notes, "Give at least one method."]))
    return CaseTable(classes, methods, by, notes=tuple(notes))


def _columns(given: Any, name: str) -> list[Column]:
    """From a frame, a mapping of names to arrays, or one array."""
    if hasattr(given, "columns"):
        table = read_frame(given)
        given = dict(zip(table.header, table.columns, strict=True))
        if len(given) < len(table.header):
            raise InputError("Some columns of the frame share a heading. Rename them.")
    if not isinstance(given, Mapping):
        given = {getattr(given, "name", None) or name: given}
    return [_column(str(heading), values, quoted(str(heading))) for heading, values in given.items()]


def _column(name: str, values: Any, place: str = "") -> Column:
    place = place or name
    if isinstance(values, Cells):
        return Column(name, values, place)
    try:
        array = np.asarray(values)
    except ValueError:
        array = np.empty(())
    if np.ma.is_masked(values):
        array = np.array(values.tolist(), object)
    if array.shape[1:] not in ((), (1,)) or not array.ndim or not array.size or array.dtype.kind in "cmMV":
        raise InputError(
            f"{place} has the shape {array.shape} and the type {array.dtype}. Give one label or score for "
            "each case, such as predict_proba(X)[:, 1], and several methods as a dict of such arrays."
        )
    return Column(
        name, Cells(array.reshape(-1).astype(str) if array.dtype.kind == "S" else array.reshape(-1)), place
    )
