"""Scores for several classes, in columns headed like "svm_cat" and "svm_dog"."""

import re
from collections.abc import Sequence

import numpy as np

from betastar.errors import InputError
from betastar.readers.cases.classes import Classes, key
from betastar.readers.cases.columns import Column
from betastar.readers.cases.numbers import scores_of
from betastar.readers.cases.table import CaseTable
from betastar.words import listed, quoted

_MARKS = " _-.:/=()[]"


def columns_by_class(table: CaseTable) -> dict[str, dict[str, int]]:
    """For each class of the truth, the place of each method's scores among the table's `methods`."""
    names = table.classes.names
    found: dict[str, dict[str, int]] = {name: {} for name in names.values()}
    for place, column in enumerate(table.methods):
        fitting = [(method, names[key(end)]) for method, end in _splits(column.name) if key(end) in names]
        if not fitting:
            raise InputError(
                f"{column.place}: Its heading names none of the classes {listed(found)}. With --each-class, "
                f"head the scores for each class like {quoted(f'{column.name}_{next(iter(found))}')}."
            )
        method, name = fitting[0]
        if method in found[name]:
            raise InputError(f"{column.place}: Another column has its method and class. Rename or drop one.")
        found[name][method] = place
    return found


def other_classes(columns: Sequence[Column], classes: Classes) -> list[Column]:
    """The columns that, with the positive class's, make up one method's `predict_proba`."""
    methods: dict[str, dict[str, Column]] = {}
    for column in columns:
        for method, end in _splits(column.name):
            if key(end) in classes.names:
                methods.setdefault(method, {})[key(end)] = column
    # "model_0" and "model_1" may be two methods, but then they do not add up to 1.
    return [
        column
        for own in methods.values()
        if classes.positive in own
        and len(own) > 1
        and np.allclose(sum(scores_of(each.sample) for each in own.values()), 1, atol=0.02)
        for name, column in own.items()
        if name != classes.positive
    ]


def _splits(heading: str) -> list[tuple[str, str]]:
    """Each way to part a heading into a method and a class: the longest class first, and at the end first."""
    cuts = [mark.start() for mark in re.finditer(f"[{re.escape(_MARKS)}]", heading)]
    parts = [(heading[:cut], heading[cut + 1 :]) for cut in cuts]
    both = [("method", heading), *parts, *((end, start) for start, end in reversed(parts))]
    return [(method.strip(_MARKS), name.strip(" ()[]")) for method, name in both]
