"""The reader of labels: a method's, or the truth's, as numbered classes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Array, Bools, Ints
from betastar.errors import Answer
from betastar.readers.cases.classes import AS_INVALID, INVALID
from betastar.readers.cases.columns import CaseColumn
from betastar.readers.cases.headings import Role
from betastar.readers.cases.methods import Candidates, Method, Reader, Reasons
from betastar.readers.cases.options import Invalid
from betastar.readers.cases.spellings import FLAGS, is_fraction, key, members
from betastar.readers.cases.truth import Note, Truth
from betastar.words import quoted


class Labels(NamedTuple):
    classes: Array
    """Numbered as in `Classes`."""
    cases: Ints | None = None
    """The case of each class, where a case may have any number of them."""
    invalid: int = 0
    """How many were no label."""
    written: CaseColumn | None = None
    """The labels that the classes stand for, unless there is a column for each class."""

    def flags(self, class_: int, count: int) -> Bools:
        """Where a case has a class."""
        if self.cases is None:
            return self.classes if self.classes.dtype == np.bool_ else np.asarray(self.classes == class_)
        return np.bincount(self.cases[self.classes == class_], minlength=count) > 0


class LabelReader(Reader[Labels]):
    holds = "labels"

    def __init__(self, truth: Truth) -> None:
        super().__init__(truth)
        self.true = true_labels(truth)

    def unfit(self, columns: Sequence[CaseColumn], candidates: Candidates) -> Reasons:
        if self.goes_by_class:
            return {}
        fit = [column for column in columns if column in candidates.like_truth or self._has_labels(column)]
        # A prediction in other words is read, and stops the run, or another column would be ranked for it.
        if not any(column.role is Role.PREDICTION for column in fit):
            headed = [col for col in columns if col.role is Role.PREDICTION and col.may_hold_labels]
            fit += [column for column in headed if candidates.is_submission or not candidates.stem(column)]
        stems = {candidates.stem(column) for column in fit if column.role is not Role.SCORE}
        scores = [column for column in fit if column.role is Role.SCORE and candidates.stem(column) in stems]
        return dict.fromkeys(scores, "a score") | {
            column: "scores, not labels" if column.kind == "fractions" else "not the truth's labels"
            for column in columns
            if column not in fit
        }

    def read(self, method: Method) -> tuple[Labels, Sequence[Note]]:
        columns = method.columns
        if self.goes_by_class:
            columns = method.columns_of(self.truth.classes.truth.cells.text, self.holds)
        return _labels(self.truth, columns, self.true), ()

    def _has_labels(self, column: CaseColumn) -> bool:
        """One label is enough, so that a method's faults are reported, and it never drops out for them."""
        truth = self.truth
        if truth.holds_sets:
            labels = truth.labels_in(column)
            return not len(labels) or truth.classes.occur_in(labels)
        if column.kind == "fractions" and truth.columns[0].kind != "fractions":
            return False
        return truth.classes.occur_in(column)


def true_labels(truth: Truth) -> Labels:
    return _labels(truth, truth.columns, None)


def _labels(truth: Truth, columns: Sequence[CaseColumn], true: Labels | None) -> Labels:
    """Without `true`, the columns are the truth's own."""
    options = truth.options
    if len(columns) > 1:
        return _of_flags(truth, columns, is_truth=true is None)
    rows, labels = members(columns[0], options) if truth.holds_sets else (None, columns[0])
    classes = truth.classes.of(labels)
    if true is None or not options.invalid or classes.dtype == np.bool_:
        return Labels(classes, rows, 0, labels)
    invalid = classes == INVALID
    if options.invalid == "negative":
        classes[invalid] = 0
    elif options.is_binary:  # The wrong answer is the opposite of the truth.
        cases = invalid if rows is None else rows[invalid]
        classes[invalid] = ~true.flags(1, len(truth))[cases]
    else:
        classes[invalid] = truth.classes.other
    return Labels(classes, rows, int(invalid.sum()), labels)


def _of_flags(truth: Truth, columns: Sequence[CaseColumn], is_truth: bool) -> Labels:
    """From one column of 0 and 1 for each class."""
    cases, invalid = [], 0
    for column, true in zip(columns, truth.columns, strict=True):
        flags = _flags(column, is_truth, truth.options.invalid)
        unread = flags == INVALID
        invalid += int(np.count_nonzero(unread))
        if truth.options.invalid == "wrong":
            flags[unread] = _flags(true, is_truth=True, invalid=None)[unread] == 0
        cases.append(np.flatnonzero(flags == 1))
    classes = truth.classes.of(truth.classes.truth).repeat(list(map(len, cases)))
    return Labels(classes, np.concatenate(cases), invalid)


def _flags(column: CaseColumn, is_truth: bool, invalid: Invalid | None) -> Array:
    # Scores are refused on the sample, before a million of them are told apart.
    for part in column.sample, column:
        lookup = [FLAGS.get(key(text), INVALID) for text in part.texts]
        if INVALID not in lookup:
            continue
        text = part.texts[lookup.index(INVALID)]
        row, cause = part.first(text), f"{quoted(text)} is neither 0 nor 1. Correct it."
        if any(map(is_fraction, part.texts)):
            raise part.error(row, cause)
        if is_truth:
            raise part.error(row, cause, Answer({"ignore": [text]}, "leave such cases out"))
        if not invalid:
            raise part.error(row, cause, *AS_INVALID)
    return np.array(lookup, np.int8).take(column.codes)
