"""Read predictions that have one row a case: labels or scores, in arrays, frames or files.

A table goes through four steps. Arrays need no headings, and take a shorter way in `arrays`.

1. Load: `sheet` finds the header, and gives `columns`.
2. Plan: `plan` says which are the truth, the ids and the groups, and `methods` which are predictions.
   Both go by the `options`, or else by the `headings`.
3. Read: `read` carries that out. `truth` holds the cases, and `join` puts each file in their order.
   The command's reader, in `labels` or `scores`, makes arrays of the cells, with `classes` and `spellings`.
4. Check: `checks` holds the values against the plan as they are read, and can only stop the run.
"""

import os
from dataclasses import replace

from betastar.errors import InputError
from betastar.model.arguments import is_path, several
from betastar.readers.cases.arrays import from_arrays
from betastar.readers.cases.labels import LabelReader, Labels
from betastar.readers.cases.methods import MakeReader, Prediction
from betastar.readers.cases.options import CaseOptions
from betastar.readers.cases.read import Cases, from_files
from betastar.readers.cases.scores import ScoredCases, ScoreReader
from betastar.readers.submissions import check_no_file
from betastar.spelling import in_shell, option

__all__ = ["CaseOptions", "Cases", "read_cases", "read_labels", "read_scores"]


def read_labels(y_true: object, y_pred: object, options: CaseOptions) -> Cases[Labels]:
    cases = read_cases(y_true, y_pred, LabelReader, options)
    cases.truth.classes.check_use(labels.written for labels in cases.methods.values() if labels.written)
    return cases


def read_scores(y_true: object, y_score: object, options: CaseOptions) -> ScoredCases:
    cases = read_cases(y_true, y_score, ScoreReader, options)
    cases.truth.classes.check_use([])
    if options.score_of == "predicted" and not any(note.topic == "confidence" for note in cases.remarks):
        raise InputError(
            'No score can be confidence in labels of its own method, as "svm_conf" is in "svm_pred". '
            f"Head the two alike, or drop {option('score_of')}."
        )
    return ScoredCases(**vars(cases))


def read_cases(
    y_true: object, predictions: object, make_reader: MakeReader[Prediction], options: CaseOptions
) -> Cases[Prediction]:
    """`y_true` is an array, or the truth's heading, or several. None looks for a usual heading."""
    if not _are_headings(y_true, predictions, options):
        return from_arrays(y_true, predictions, make_reader, options)
    headings = several(y_true)
    for heading in headings:
        check_no_file(heading)
    return from_files(predictions, make_reader, replace(options, truth_headings=headings))


def _are_headings(y_true: object, predictions: object, options: CaseOptions) -> bool:
    """A list of words is labels, unless there are files or a frame that it names columns of."""
    if y_true is None or is_path(y_true):
        return True
    if not (isinstance(y_true, list | tuple) and y_true and isinstance(y_true[0], str)):
        return False
    if options.has_truth_file or is_path(predictions):
        return True
    if hasattr(predictions, "columns"):
        return len(y_true) < len(predictions.columns) and set(y_true) <= set(predictions.columns)
    if not (isinstance(predictions, list | tuple) and predictions):
        return False
    # In Python, a list of words may be paths or predicted labels.
    first = predictions[0]
    return hasattr(first, "columns") or (is_path(first) and (in_shell() or os.path.isfile(first)))  # noqa: PTH113
