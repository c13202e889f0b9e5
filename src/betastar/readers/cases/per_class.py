"""Scores for several classes, in columns headed like "svm_cat" and "svm_dog"."""

import re

from betastar.errors import InputError
from betastar.readers.cases.classes import key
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


def _splits(heading: str) -> list[tuple[str, str]]:
    """Each way to part a heading into a method and a class: the longest class first, and at the end first."""
    cuts = [mark.start() for mark in re.finditer(f"[{re.escape(_MARKS)}]", heading)]
    parts = [(heading[:cut], heading[cut + 1 :]) for cut in cuts]
    both = [("method", heading), *parts, *((end, start) for start, end in reversed(parts))]
    return [(method.strip(_MARKS), name.strip(" ()[]")) for method, name in both]
