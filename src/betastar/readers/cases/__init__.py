"""Read predictions that have one row a case: labels or scores, in arrays, frames or files."""

from typing import Any

from betastar.readers.cases.arrays import from_arrays
from betastar.readers.cases.choice import Objection
from betastar.readers.cases.files import from_files
from betastar.readers.cases.table import CaseOptions, CaseTable


def read_cases(y_true: Any, predictions: Any, objection: Objection, options: CaseOptions) -> CaseTable:
    """`y_true` is an array, or the heading of the truth's column. None looks for a usual heading."""
    if unknown := options.keys() - CaseOptions.__optional_keys__:
        raise TypeError(f"Unknown option {min(unknown)}.")
    read = from_files if y_true is None or isinstance(y_true, str) else from_arrays
    return read(y_true, predictions, objection, options)
