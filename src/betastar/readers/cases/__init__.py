"""Read predictions that have one row a case: labels or scores, in arrays, frames or files."""

import os
from collections.abc import Callable
from typing import Any

from betastar.errors import InputError
from betastar.model.arguments import is_path, several
from betastar.readers.cases.arrays import from_arrays
from betastar.readers.cases.entries import Cases
from betastar.readers.cases.files import from_files
from betastar.readers.cases.labels import Coded, LabelReader
from betastar.readers.cases.methods import Prediction, Reader
from betastar.readers.cases.options import CaseOptions
from betastar.readers.cases.scores import ScoreReader
from betastar.readers.cases.tasks import ScoredCases
from betastar.readers.cases.truth import Truth
from betastar.readers.submissions import check_no_file
from betastar.spelling import in_shell, option

__all__ = ["CaseOptions", "read_cases", "read_labels", "read_scores"]


def read_labels(y_true: Any, y_pred: Any, options: CaseOptions) -> Cases[Coded]:
    cases = read_cases(y_true, y_pred, LabelReader, options)
    cases.truth.classes.check_use(found.written for found in cases.methods.values() if found.written)
    return cases


def read_scores(y_true: Any, y_score: Any, options: CaseOptions) -> ScoredCases:
    cases = read_cases(y_true, y_score, ScoreReader, options)
    cases.truth.classes.check_use([])
    topics = {note.topic for note in cases.remarks}
    if options.score_of == "predicted" and "confidence" not in topics:
        if "score" in topics:
            raise InputError(
                f"No score is confidence: its labels cut each at a threshold. Drop {option('score_of')}."
            )
        raise InputError(
            'No score is confidence in labels of its own method, as "svm_conf" is in "svm_pred". '
            f"Head the two alike, or drop {option('score_of')}."
        )
    return ScoredCases(**vars(cases))


def read_cases(
    y_true: Any, predictions: Any, make_reader: Callable[[Truth], Reader[Prediction]], options: CaseOptions
) -> Cases[Prediction]:
    """`y_true` is an array, or the truth's heading, or several. None looks for a usual heading."""
    if y_true is None or is_path(y_true) or _are_headings(y_true, predictions, options):
        for heading in (headings := several(y_true)):
            check_no_file(heading)
        return from_files(headings, predictions, make_reader, options)
    return from_arrays(y_true, predictions, make_reader, options)


def _are_headings(y_true: Any, predictions: Any, options: CaseOptions) -> bool:
    """A list of words is labels, unless there are files or a frame that it names columns of."""
    if not (isinstance(y_true, list | tuple) and y_true and isinstance(y_true[0], str)):
        return False
    if hasattr(predictions, "columns") and not options.has_truth_file:
        return len(y_true) < len(predictions.columns) and set(y_true) <= set(predictions.columns)
    # In Python, a list of words may be paths or predicted labels.
    first: Any = predictions[0] if isinstance(predictions, list | tuple) and predictions else None
    is_table = hasattr(first, "columns") or (is_path(first) and (in_shell() or os.path.isfile(first)))  # noqa: PTH113
    return options.has_truth_file or is_path(predictions) or is_table
