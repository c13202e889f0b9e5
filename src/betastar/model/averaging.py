"""From a count table to leaderboards: pooled or averaged, for each group and class."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from operator import itemgetter
from typing import get_args

import numpy as np

from betastar.core.arrays import Array, Bools
from betastar.errors import Answer, InputError
from betastar.model.counts.confusion import Counts
from betastar.model.counts.outcomes import CellCounts
from betastar.model.counts.table import Average, CountTable, Empty, Key, Origin
from betastar.model.groups import GROUP_LIMIT, Groups, Skipped
from betastar.model.leaderboard import Leaderboard, NoPositivesError
from betastar.spelling import option
from betastar.words import listed, quoted

AVERAGES: tuple[Average, ...] = get_args(Average)
MEANS_OF_CLASSES = "macro", "weighted", "macro-rates"
MEANS_OF_CASES = "samples", "macro-samples"
OVER_CLASSES = "micro", "macro-samples", *MEANS_OF_CLASSES
NOTHING_TO_FIND = "There is nothing to find, so recall is undefined."

GroupBoard = tuple[Key, Leaderboard | str]
"""A group with its leaderboard, or with the reason that it has none."""


def leaderboards(
    table: CountTable, average: Average | None = None, empty: Empty | None = None, each_class: bool = False
) -> Leaderboard | Groups:
    """The table's leaderboard, or one for each of its groups, and with `each_class` for each class."""
    ranked = assemble(group_boards(table, average, empty, each_class), table.source, table.notes)
    if _asked_or_usual(table, average, each_class) == "macro-samples":
        ranked = replace(ranked, notes=table.notes + _classes_left_out(table))
    if isinstance(ranked, Groups):
        return replace(ranked, table=table, are_named=table.groups_are_named)
    return ranked


def check_average(average: Average | None, empty: Empty | None, each_class: bool) -> None:
    if average not in (None, *AVERAGES):
        raise InputError(f"There is no average {quoted(str(average))}. Choose among {', '.join(AVERAGES)}.")
    if empty not in (None, *get_args(Empty)):
        raise InputError(f"{option('empty')} is {quoted(str(empty))}. Choose score, skip or flagged.")
    if empty in ("skip", "flagged") and average not in MEANS_OF_CASES:
        cause = f"{option('empty', empty)} is about a mean of cases: the averages samples and macro-samples."
        if average is None:
            raise InputError(cause, Answer({"average": "samples"}, "the mean of the cases' scores"))
        raise InputError(f"{cause} Choose one of those, or leave it out.")
    if each_class and average in OVER_CLASSES:
        raise InputError(
            f"{option('each_class')} ranks the classes apart, and {option('average', average)} together. "
            "Give one of them."
        )


def group_boards(
    table: CountTable, average: Average | None, empty: Empty | None, each_class: bool
) -> Iterator[GroupBoard]:
    check_average(average, empty, each_class)
    empty = empty or (table.empty if average is None else "score")
    average = _asked_or_usual(table, average, each_class)
    check_parts(average, each_class, table.classes, bool(table.case_noun), len(table.groups), table.source)
    for key, part in table.split():
        totals = part.outcomes.by_class()
        if not each_class:
            yield key, _board_or_reason(Origin(part, average, empty, totals))
            continue
        for index, name in enumerate(table.classes):
            origin = Origin(part, average, empty, totals.map(itemgetter([index])), only_class=index)
            yield class_key(key, name), _board_or_reason(origin)


def _asked_or_usual(table: CountTable, average: Average | None, each_class: bool) -> Average:
    if average is not None:
        return average
    if not each_class:
        return table.average
    return "samples" if table.average in MEANS_OF_CASES else "binary"


def assemble(
    groups: Iterable[GroupBoard], source: str = "", notes: tuple[str, ...] = ()
) -> Leaderboard | Groups:
    """The one leaderboard of a table without groups, or else all of them with those that were skipped."""
    groups = list(groups)
    boards = tuple((key, board) for key, board in groups if isinstance(board, Leaderboard))
    if not boards:
        error = NoPositivesError(
            "No case is positive, so recall is undefined and nothing can be ranked. "
            "Use a test set that holds positives."
        )
        raise error.at(source) if source else error
    first_key, first_board = boards[0]
    if not first_key:
        return replace(first_board, source=source, notes=notes)
    skipped = tuple(Skipped(key, reason) for key, reason in groups if isinstance(reason, str))
    return Groups(boards, skipped, source, notes)


def class_key(group: Key, name: str) -> Key:
    return {**group, "true class" if "class" in group else "class": name}


def check_parts(
    average: Average, each_class: bool, classes: tuple[str, ...], has_cases: bool, groups: int, source: str
) -> None:
    if average in MEANS_OF_CASES and not has_cases:
        raise no_parts("samples", source)
    if not classes and (each_class or average in (*MEANS_OF_CLASSES, "macro-samples")):
        raise no_parts("each_class" if each_class else average, source)
    if average == "binary" and len(classes) > 1 and not each_class:
        raise InputError(
            f"The classes are {listed(classes)}. Say how to combine them.",
            Answer({"average": "macro"}, "the mean of their scores"),
            Answer({"average": "micro"}, "pool their counts"),
            Answer({"each_class": True}, "rank them apart"),
        )
    boards = max(groups, 1) * len(classes) if each_class else groups
    if boards > GROUP_LIMIT:
        raise InputError(f"That makes {boards:,} groups, and the limit is {GROUP_LIMIT:,}. Ask for fewer.")


def no_parts(asked: str, source: str) -> InputError:
    """For an average, or "each_class", that is asked of counts which lack its parts."""
    parts, keyword = ("cases", "case") if asked == "samples" else ("classes", "class_column")
    wanted = option(asked) if asked == "each_class" else option("average", asked)
    return InputError(
        f"{source or 'The table'} has no {parts}, which {wanted} needs. Give counts for each of them, and "
        f"name their column with {option(keyword)}."
    )


def _board_or_reason(origin: Origin) -> Leaderboard | str:
    table, totals = origin.table, origin.totals
    positives = (totals.tp + totals.fn).max(axis=1)
    if not positives.any():
        return NOTHING_TO_FIND
    in_truth = totals.map(itemgetter(positives > 0))
    match origin.average:
        case "binary" | "micro":
            # Summed over classes, a true negative would count once for each.
            pooled = totals if len(positives) == 1 else replace(totals, tn=None)
            columns = pooled.map(lambda column: column.sum(axis=0)).columns()
            board = Leaderboard.from_counts(**columns, names=table.methods)
        case "macro-rates":
            precision, recall = (
                (in_truth.tp / np.where(in_truth.tp > 0, in_truth.tp + errors, 1)).mean(axis=0)
                for errors in (in_truth.fp, in_truth.fn)
            )
            board = Leaderboard.from_precision_recall(precision, recall, names=table.methods)
        case "macro" | "weighted":
            weights = positives[positives > 0] if origin.average == "weighted" else None
            board = Leaderboard.from_parts(
                tp=in_truth.tp, fp=in_truth.fp, fn=in_truth.fn, weights=weights, names=table.methods
            )
        case "samples":
            board, origin = _mean_of_cases(origin)
        case "macro-samples":
            board, origin = _mean_of_classes_cases(origin, positives > 0)
    own_scores = table.own_scores[0] if table.own_scores and origin.only_class is None else {}
    return replace(board, average=origin.average, origin=origin, own_scores=tuple(own_scores.items()))


def _mean_of_cases(origin: Origin) -> tuple[Leaderboard, Origin]:
    outcomes = origin.table.outcomes
    cases = (outcomes if origin.only_class is None else outcomes.of_class(origin.only_class)).by_case()
    is_empty, weights = ~_has_positives(cases), None
    if origin.empty != "score":
        is_counted = counted_cases(cases, origin.empty)
        kept = is_counted.any(axis=1)
        cases, weights = cases.map(itemgetter(kept)), is_counted[kept]
    names = origin.table.methods
    board = Leaderboard.from_parts(tp=cases.tp, fp=cases.fp, fn=cases.fn, weights=weights, names=names)
    return board, replace(origin, empty_cases=int(is_empty.sum()))


def _mean_of_classes_cases(origin: Origin, is_in_truth: Bools) -> tuple[Leaderboard, Origin]:
    cells = origin.table.outcomes.as_cells()
    class_, counts, weights = cases_by_class(cells, origin.empty)
    kept = is_in_truth[class_] & weights.any(axis=1)
    tp, fp, fn = (column[kept] for column in (counts.tp, counts.fp, counts.fn))
    board = Leaderboard.from_parts(tp=tp, fp=fp, fn=fn, weights=weights[kept], names=origin.table.methods)
    classes_held = np.bincount(cells.case[_has_positives(cells.counts)], minlength=cells.cases)
    return board, replace(origin, empty_cases=int(np.count_nonzero(classes_held < is_in_truth.sum())))


def cases_by_class(cells: CellCounts, empty: Empty) -> tuple[Array, Counts, Array]:
    """The parts of each class's mean over the cases: their classes, counts, and weights that add up to 1."""
    # One more part for each class stands for all the cases in which nothing is true or flagged.
    unlisted = cells.cases - np.bincount(cells.class_, minlength=cells.classes)
    class_ = np.append(cells.class_, np.arange(cells.classes))
    counts = replace(cells.counts, tn=None).map(lambda column: np.pad(column, [(0, cells.classes), (0, 0)]))
    weights = counted_cases(counts, empty) * np.append(np.ones(len(cells.class_)), unlisted)[:, None]
    sizes = np.column_stack([np.bincount(class_, column) for column in weights.T])
    return class_, counts, weights / sizes.clip(1)[class_]


def counted_cases(cases: Counts, empty: Empty) -> Bools:
    """Which cases are in each method's mean. Both are (cases, methods)."""
    if empty == "score":
        return np.ones(cases.tp.shape, bool)
    is_counted = np.broadcast_to(_has_positives(cases)[:, None], cases.tp.shape)
    return is_counted | (cases.fp > 0) if empty == "flagged" else is_counted


def _has_positives(cases: Counts) -> Bools:
    return np.asarray(cases.tp.any(axis=1) | cases.fn.any(axis=1))


def _classes_left_out(table: CountTable) -> tuple[str, ...]:
    is_absent = ~_has_positives(table.outcomes.by_class())
    if not is_absent.any():
        return ()
    absent = listed(table.classes[index] for index in np.flatnonzero(is_absent))
    return (f"The mean over classes leaves out {absent}, which the truth never holds.",)
