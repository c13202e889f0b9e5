"""From predicted labels to a count table.

Single labels are kept as they are, in `CaseLabels`, whose `by_class` counts TP, FP and FN on demand.
"""

from collections.abc import Sequence

import numpy as np

from betastar.core.arrays import Ints
from betastar.core.grouping import distinct_keys
from betastar.model.counts.confusion import Counts
from betastar.model.counts.outcomes import CaseLabels, CellCounts, Outcomes
from betastar.model.counts.table import CountTable
from betastar.readers.cases import CaseOptions, Cases, read_labels
from betastar.readers.cases.labels import Labels
from betastar.words import counted, phrase, quoted

NO_CLASS = "(no class)"
"""Holds the answers that name none of the classes. It has no positives, so only pooled counts feel it."""


def label_table(y_true: object, y_pred: object, options: CaseOptions) -> CountTable:
    return table_of(read_labels(y_true, y_pred, options))


def table_of(cases: Cases[Labels]) -> CountTable:
    truth, classes, options = cases.truth, cases.truth.classes, cases.truth.options
    true, predicted = cases.true, list(cases.methods.values())
    names = () if options.is_binary else classes.names
    outcomes: Outcomes
    if options.is_binary:
        true_flags, *flags = (labels.flags(1, len(truth)) for labels in (true, *predicted))
        outcomes = CaseLabels(true_flags, flags)
    else:
        if any(labels.classes.max(initial=0) > len(names) for labels in predicted):
            names += (NO_CLASS,)
        if true.cases is None:
            outcomes = CaseLabels(true.classes, [labels.classes for labels in predicted], len(names))
        else:
            outcomes = _of_sets(true, predicted, len(truth), len(names))
    notes = cases.notes
    if invalid := {name: labels.invalid for name, labels in cases.methods.items() if labels.invalid}:
        answers = [f"{counted(times, 'answer')} of {quoted(name)}" for name, times in invalid.items()]
        notes += (f"Counted as {options.invalid}, being no label: {phrase(answers)}.",)
    return CountTable(
        tuple(cases.methods),
        outcomes,
        names,
        cases=truth.names(),
        clusters=truth.clusters(),
        groups=truth.groups(),
        average=options.average or "binary",
        source=cases.source,
        chosen_classes=classes.names if len(classes.names) < len(classes.labels) else (),
        notes=notes,
    )


def _pairs(labels: Labels, classes: int) -> Ints:
    """One number for each case and each of its classes."""
    assert labels.cases is not None
    return (labels.cases * classes + labels.classes - 1)[labels.classes > 0]


def _of_sets(truth: Labels, predicted: Sequence[Labels], cases: int, classes: int) -> CellCounts:
    """Only the pairs of a case and a class that the truth or some method has are listed."""
    pairs = [_pairs(labels, classes) for labels in (truth, *predicted)]
    listed, places = distinct_keys(pairs, cases * classes)
    times = np.zeros((len(pairs), len(listed)), np.int8)
    for row, place in zip(times, places, strict=True):
        np.add.at(row, place, np.int8(1))  # Only answers of no class can come twice.
    true, flagged = times[:1].T, times[1:].T
    tp = true * flagged
    tn = ((true == 0) & (flagged == 0)).view(np.int8)
    return CellCounts(*np.divmod(listed, classes), Counts(tp, flagged - tp, true - tp, tn), cases, classes, 1)
