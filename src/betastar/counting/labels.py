"""From predicted labels to a leaderboard."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from betastar.core.arrays import Array, Bools
from betastar.counting.draws import LabelCases
from betastar.model.counts import Cases, Counts
from betastar.model.groups import Groups, Key, Skipped
from betastar.model.leaderboard import Leaderboard, NoPositivesError
from betastar.readers.cases import read_cases
from betastar.readers.cases.choice import not_labels
from betastar.readers.cases.table import CaseOptions, CaseTable

Entry = tuple[Key, Leaderboard | str]
"""A group with its leaderboard, or with the reason that it has none."""

NO_POSITIVES = "No case is positive, so recall is undefined."


def count_labels(y_true: Any, y_pred: Any, **options: Unpack[CaseOptions]) -> Leaderboard | Groups:
    """Count each method's hits, false alarms and misses. With `by` or `each_class` the result is `Groups`.

    Give the true labels, and a dict or frame of predicted ones. Or give the heading of the truth's
    column, and a frame, a path or several paths.

    >>> count_labels([1, 1, 0, 0], {"bold": [1, 1, 1, 0], "shy": [1, 0, 0, 0]}).recall
    array([1. , 0.5])
    """
    table = read_cases(y_true, y_pred, not_labels, options)
    return assemble(table, _each_class(table) if table.classes.positive is None else _one_class(table))


def confusion(truth: Bools, flagged: Sequence[Bools]) -> Counts:
    tp = np.array([np.count_nonzero(truth & each) for each in flagged])
    return _counts(tp, np.array(list(map(np.count_nonzero, flagged))), np.count_nonzero(truth), len(truth))


def board_of(names: Sequence[str], counts: Counts, cases: Cases) -> Leaderboard | str:
    if not counts.tp[0] + counts.fn[0]:
        return NO_POSITIVES
    return replace(Leaderboard.from_counts(**counts.columns(), names=names), cases=cases)


def class_key(group: Key, name: str) -> Key:
    return {**group, "true class" if "class" in group else "class": name}


def assemble(table: CaseTable, found: Iterable[Entry]) -> Leaderboard | Groups:
    entries = list(found)
    boards = tuple((key, board) for key, board in entries if isinstance(board, Leaderboard))
    if not boards:
        raise NoPositivesError(
            f"{table.truth.place}: No case is positive, so recall and the areas under curves are undefined. "
            "Use a test set that holds positives, or name their label with --positive."
        )
    if not table.is_grouped:
        return replace(boards[0][1], source=table.source, notes=table.notes)
    skipped = tuple(Skipped(key, reason) for key, reason in entries if isinstance(reason, str))
    return Groups(boards, skipped, table.source, table.notes)


def _one_class(table: CaseTable) -> Iterator[Entry]:
    names = [method.name for method in table.methods]
    columns = [table.classes.flags(column) for column in (table.truth, *table.methods)]
    for key, rows in table.groups():
        truth, *flagged = (column[rows] for column in columns)
        yield key, board_of(names, confusion(truth, flagged), LabelCases(truth, flagged))


def _each_class(table: CaseTable) -> Iterator[Entry]:
    names, size = [method.name for method in table.methods], len(table.classes.known)
    columns = [table.classes.codes(column) for column in (table.truth, *table.methods)]
    for key, rows in table.groups():
        truth, *predicted = (column[rows] for column in columns)
        tp = np.array([np.bincount(truth[truth == each], minlength=size) for each in predicted])
        flagged = np.array([np.bincount(each, minlength=size) for each in predicted])
        positives = np.bincount(truth, minlength=size)
        for code, name in enumerate(table.classes.names.values()):
            counts = _counts(tp[:, code], flagged[:, code], positives[code], len(truth))
            yield class_key(key, name), board_of(names, counts, LabelCases(truth, predicted, code))


def _counts(tp: Array, flagged: Array, positives: Any, cases: int) -> Counts:
    return Counts(tp, flagged - tp, positives - tp, cases - positives - flagged + tp)
