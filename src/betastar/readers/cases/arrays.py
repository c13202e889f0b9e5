"""Read predictions that a caller holds as arrays, lists or frames of any library: hence `Any`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from betastar.core.arrays import Array
from betastar.core.threads import mapped
from betastar.errors import Answer, InputError
from betastar.model.arguments import is_path
from betastar.readers.cases.checks import check_once
from betastar.readers.cases.columns import COLLECTIONS, CaseColumn
from betastar.readers.cases.headings import class_name
from betastar.readers.cases.methods import Candidates, MakeReader, Method, Prediction, Reader
from betastar.readers.cases.options import CaseOptions
from betastar.readers.cases.read import Cases, check_named, read_methods
from betastar.readers.cases.scores import ScoreReader
from betastar.readers.cases.spellings import differences
from betastar.readers.cases.truth import Truth
from betastar.readers.cells import Cells
from betastar.readers.formats.frames import read_frame
from betastar.words import listed, quoted


def from_arrays(
    y_true: object, predictions: object, make_reader: MakeReader[Prediction], options: CaseOptions
) -> Cases[Prediction]:
    """Cases are matched by position, as in scikit-learn."""
    if is_path(predictions) or options.has_truth_file:
        raise InputError("The truth is an array, which a file cannot be joined to. Give its heading instead.")
    arrays = _Arrays(y_true, options.has_items)
    ids, by = arrays.named(options.id, "id"), arrays.named(options.by, "group")
    cluster = next(iter(arrays.named(options.cluster, "cluster")), None)
    check_once(ids, by)
    truth = Truth(arrays.truth, options, by, cluster).named_by(ids).without_ignored()
    reader = make_reader(truth)
    if hasattr(predictions, "columns"):
        columns = [column.take(truth.rows) for column in arrays.columns(predictions, "The frame")]
        entry = read_methods(reader, Candidates("The frame", _without_truth(columns, truth)))
        check_named(options, [entry], "The frame")
        return Cases(truth, reader.true, entry.predictions, (*entry.notes, *truth.notes))
    methods = _methods(_by_name(predictions, "method"), arrays, reader)
    results = mapped(reader.read, methods, len(truth))
    read = {method.name: prediction for method, (prediction, _) in zip(methods, results, strict=True)}
    return Cases(truth, reader.true, read, truth.notes)


def _methods(given: Mapping[str, object], arrays: "_Arrays", reader: Reader[Prediction]) -> list[Method]:
    chosen, rows = reader.truth.options.method_names, reader.truth.rows
    if absent := [name for name in chosen if name not in given]:
        raise InputError(f"There is no method {listed(absent)}. Choose among {listed(given, most=30)}.")
    if not given:
        raise InputError("There are no predictions. Give at least one method.")
    methods = [arrays.method(given[name], name, reader) for name in dict.fromkeys(chosen or given)]
    methods = [method._replace(columns=[col.take(rows) for col in method.columns]) for method in methods]
    if not reader.goes_by_class or all(method.classes for method in methods):
        return methods
    columns = [method.columns[0] for method in methods]
    if absent := [column.name for column in columns if not reader.by_class([column])]:
        raise InputError(f'{listed(absent)} names no class. Give scores for each, named like "svm_cat".')
    return reader.by_class(columns)


def _without_truth(columns: list[CaseColumn], truth: Truth) -> list[CaseColumn]:
    """The truth may have been taken from the frame, as in `frame.label`."""
    true = truth.columns[0]
    others = [column for column in columns if column.name != true.name]
    if len(truth.columns) > 1 or len(others) in (0, len(columns)) or truth.options.method_names:
        return columns
    if any(differences(column, true).any() for column in columns if column not in others):
        raise InputError(
            f"The frame: {quoted(true.name)} is headed like y_true, and differs from it. Name the methods.",
            Answer({"methods": [true.name]}, "it is the prediction"),
        )
    return others


class _Arrays:
    """Makes columns of arrays, and holds each to the truth's length, form and index."""

    def __init__(self, y_true: object, has_items: bool) -> None:
        self.index: Any = None
        """That of the first object of pandas."""
        self.length = 0
        self.has_items, self.as_sets = has_items, has_items or _holds_sets(y_true)
        name = "" if hasattr(y_true, "columns") else str(getattr(y_true, "name", None) or "y_true")
        self.truth = self.columns(y_true, "y_true", name, self.as_sets)

    def named(self, given: object, noun: str) -> list[CaseColumn]:
        if given is None or (isinstance(given, tuple | str) and given in ((), "none")):
            return []
        if hasattr(given, "columns"):
            return self.columns(given, noun)
        return [self.columns(part, quoted(name), name)[0] for name, part in _by_name(given, noun).items()]

    def method(self, values: object, name: str, reader: Reader[Prediction]) -> Method:
        truth, place = self.truth, quoted(name)
        columns = self.columns(values, place, name, self.as_sets)
        if len(truth) == 1 and len(columns) > 1 and isinstance(reader, ScoreReader):
            return reader.of_matrix(name, columns)
        if len(columns) != len(truth):
            raise InputError(
                f"{place} has the shape {self.length, len(columns)}, and y_true {self.length, len(truth)}. "
                "Give the truth's shape, and several methods as a dict."
            )
        if len(truth) == 1:
            return Method(name, columns)
        by_name = {column.name: column for column in columns}
        if all(true.name in by_name for true in truth):
            columns = [by_name[true.name] for true in truth]
        elif "0" not in (columns[0].name, truth[0].name):
            raise InputError(f"{place} has other headings than y_true. Head it alike, or pass .to_numpy().")
        return Method(name, columns, [class_name(true.name) for true in truth])

    def columns(self, values: Any, place: str, name: str = "", as_sets: bool = False) -> list[CaseColumn]:
        self._check_index(values, place)
        if hasattr(values, "columns"):
            frame = read_frame(values.reset_index(drop=True) if hasattr(values, "reset_index") else values)
            names, parts = frame.header, frame.columns
        elif hasattr(values, "to_physical"):  # A polars Series of text is read without leaving polars.
            names, parts = [name], read_frame(values.to_frame()).columns
        elif self.has_items and as_sets and isinstance(values, list | tuple | np.ndarray):
            names, parts = [name], [Cells.of(values)]
        else:
            parts = list(map(Cells, _by_column(values, place, as_sets)))
            names = list(map(str, range(len(parts)))) if len(parts) > 1 else [name]
        length = len(parts[0]) if parts else 0
        self.length = self.length or length
        if length != self.length or not length:
            raise InputError(
                f"{place} has {length:,} values and y_true has {self.length:,}. Give one a case."
            )
        places = [f"{place}, column {quoted(heading)}" for heading in names] if len(parts) > 1 else [place]
        return list(map(CaseColumn, names, parts, places))

    def _check_index(self, values: object, place: str) -> None:
        """pandas would match such objects by their index, and scikit-learn by position."""
        index: Any = getattr(values, "index", None)
        if not hasattr(index, "equals"):
            return
        self.index = index if self.index is None else self.index
        is_other = len(index) == len(self.index) and not index.equals(self.index)
        if is_other and index.isin(self.index).all() and self.index.isin(index).all():
            raise InputError(
                f"The index of {place} has the same cases as the others, in another order. Match them by "
                "index with .reindex(y_true.index), or by position with .to_numpy()."
            )


def _by_name(given: object, noun: str) -> dict[str, object]:
    if isinstance(given, Mapping):
        return {str(name): values for name, values in given.items()}
    return {str(getattr(given, "name", None) or noun): given}


def _holds_sets(rows: object) -> bool:
    """Nested lists do, unless they are one column or a matrix of 0 and 1. A sparse matrix is read as sets."""
    if not (isinstance(rows, list | tuple) and rows and isinstance(rows[0], list | tuple | np.ndarray)):
        return hasattr(rows, "tolil")
    widths = set(map(len, rows))
    return len(widths) > 1 or not (widths == {1} or {cell for row in rows for cell in row} <= {0, 1})


def _by_column(values: Any, place: str, as_sets: bool) -> Sequence[Array]:
    first = values[0] if isinstance(values, list | tuple) and values else None
    if isinstance(first, str | set | frozenset) or (as_sets and isinstance(first, COLLECTIONS)):
        return [Cells.of(values).values]
    if as_sets and len(getattr(values, "shape", ())) == 2:
        from scipy.sparse import csr_array

        return [(csr_array(values) != 0).tolil().rows]
    try:
        array = values.toarray() if hasattr(values, "tolil") else np.asarray(values)
    except ValueError:
        array = np.empty(())
    if np.ma.is_masked(values):
        array = np.array(values.tolist(), object)
    if array.ndim not in (1, 2) or not array.size or array.dtype.kind in "cmMV":
        raise InputError(
            f"{place} has the shape {array.shape} and the type {array.dtype}. Give one label or score for "
            "each case, and several methods as a dict of such arrays."
        )
    array = array.astype(str) if array.dtype.kind == "S" else array
    return [array] if array.ndim == 1 else list(np.ascontiguousarray(array.T))
