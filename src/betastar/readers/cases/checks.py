"""Hold the values of a table against its plan. A check can stop the run, and never chooses a reading."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from betastar.errors import Answer, InputError
from betastar.model.arguments import several
from betastar.readers.cases.columns import CaseColumn, tell_apart
from betastar.readers.cases.headings import Role, counts_rows, stem
from betastar.readers.cases.join import BY_ROW, Join, by_id, fewest_ids, id_differences, repeated_case
from betastar.readers.cases.plan import Plan, as_truth, named_methods
from betastar.readers.cases.sheet import Sheet
from betastar.readers.cases.spellings import FLAGS, differences, holds_lists, keys_of
from betastar.readers.cases.truth import Truth
from betastar.readers.cells import numbered
from betastar.readers.submissions import OrganiserError
from betastar.readers.table import plain
from betastar.spelling import option
from betastar.words import listed, quoted

_SPLITS = "split", "data split", "subset", "set", "partition", "phase"


def check_truth_heading(plan: Plan) -> None:
    """Stop where the truth's heading has a second use, and another column could be the truth instead."""
    options, truth = plan.options, plan.truth[0]
    if options.truth_headings:
        return
    taken = [*plan.others, *named_methods(plan.sheet, options), *(plan.ids if options.names_ids else [])]
    free = (column for column in plan.sheet.columns if column not in taken)
    labelled = (column for column in free if column.may_hold_labels)
    rivals = (column for column in labelled if column.role in (Role.UNKNOWN, Role.MEASUREMENT))
    if plain(truth.name) == "class" and not _is_predicted_by_name(truth, plan.sheet.columns):
        # Such as a passenger's, beside "survived".
        found = [column for column in rivals if column.distinct == 2 and keys_of(column) <= FLAGS.keys()]
        other_use = "only describe the case"
    elif plain(truth.name) == "label" and _may_go_with_score(truth, plan.sheet):
        few = (column for column in rivals if column.distinct <= truth.distinct + 1)
        found = [column for column in few if keys_of(truth) <= keys_of(column)]
        other_use = "the prediction that goes with the score"
    else:
        return
    if found:
        cause = f"{quoted(truth.name)} may be the truth, or {other_use}."
        raise InputError(f"{plan.sheet.place}: {cause}", *map(as_truth, [truth, *found]))


def _is_predicted_by_name(truth: CaseColumn, columns: Sequence[CaseColumn]) -> bool:
    texts = (column for column in columns if column is not truth and column.role is not Role.ID)
    return truth.kind == "text" and any(keys_of(truth) & keys_of(column.sample) for column in texts)


def _may_go_with_score(labels: CaseColumn, sheet: Sheet) -> bool:
    """Pipelines head an answer "label" and "score". That is confidence in the label, or is cut to give it."""
    bare = {column.role: column for column in sheet.columns if not stem(column.name)}
    if Role.SCORE not in bare or Role.PREDICTION in bare:
        return False
    scores = bare[Role.SCORE].cells.floats
    changes = np.count_nonzero(np.diff(labels.codes[np.argsort(scores)]))
    return changes == 1 or not (scores < 1 / labels.distinct).any()


def check_one_split(plan: Plan) -> None:
    """Pooled with the cases that a method was trained on, its test says nothing."""
    for column in plan.sheet.columns:
        if plain(column.name) not in _SPLITS or column in (*plan.others, *plan.truth, *plan.ids):
            continue
        training = [text for text in column.texts if text.casefold() in ("train", "training")]
        if len(column.texts) > 1 and not set(training) <= set(several(plan.options.keep)):
            raise InputError(
                f"{column.place}: It holds {listed(column.texts)}, so training would count as a test.",
                Answer({"by": [column.name]}, "rank each split apart"),
                Answer({"keep": training}, "pool them all the same"),
            )


def check_ids(plan: Plan) -> None:
    """Each case of the truth has ids that no other has, unless rows go by position."""
    options = plan.options
    if not plan.ids and options.has_truth_file and not options.names_ids:
        raise InputError(f"{plan.sheet.place}: It has no ids to join the predictions by.", BY_ROW)
    try:
        check_once(fewest_ids(plan.ids), plan.by)
    except InputError as error:
        if options.names_ids:
            raise
        raise InputError(error.cause, *_past_repeats(plan)) from None


def check_once(ids: Sequence[CaseColumn], by: Sequence[CaseColumn]) -> None:
    if not ids:
        return
    if (blank := np.all([column.cells.blank() for column in ids], axis=0)).any():
        raise ids[0].error(int(blank.argmax()), "The id is missing. Fill it in.")
    if not tell_apart(keys := [*ids, *by]):
        raise repeated_case(keys, numbered([column.cells for column in keys], len(ids[0])))


def _past_repeats(plan: Plan) -> Iterator[Answer]:
    """The ways past ids that repeat."""
    has_truth_file = plan.options.has_truth_file
    for column in plan.sheet.columns:
        if column in (*plan.ids, *plan.truth, *plan.others) or column.role is Role.ROW_NUMBER:
            continue
        if not (column.may_name_cases and not holds_lists(column) and tell_apart(ids := [*plan.ids, column])):
            continue
        yield Answer({"id": [part.name for part in fewest_ids(ids)]}, "this tells the cases apart")
        if not column.is_unique:
            if column.kind == "text" and not has_truth_file:
                yield Answer({"methods": [column.name]}, "it names the method of each row")
            yield Answer({"by": [column.name]}, "rank each of its values apart")
    if has_truth_file:
        yield BY_ROW
        return
    yield Answer({"id": "none"}, "each row is a case")
    if not plan.cluster and not plan.ids[0].cells.blank().any():
        yield Answer({"cluster": plan.ids[0].name}, "rows with one id belong together")


def check_join(plan: Plan, joined: Join, truth: Truth) -> None:
    """What else two files have in common must agree, now that their rows are matched."""
    methods = named_methods(plan.sheet, plan.options)
    for true in plan.sheet.columns:
        is_row_number = joined.ids and counts_rows(true.name)
        if true not in (*joined.ids, *plan.truth, *methods) and not is_row_number:
            for other in _counterparts(plan, joined, true):
                _check_matched(plan, joined, true, other)
    if not plan.options.has_truth_file:
        for true in truth.columns:
            _check_same_truth(replace(joined.sheet[true.name].take(joined.rows), ids=true.ids), true)


def _counterparts(plan: Plan, joined: Join, true: CaseColumn) -> list[CaseColumn]:
    """The columns of a file that may stand for one of the truth's."""
    if not joined.sheet.has_header:
        return joined.sheet.columns
    namesakes = joined.sheet.namesakes([true], plan.sheet)
    if namesakes or true not in plan.ids or plan.options.names_ids:
        return list(namesakes.values())
    ids = (col for col in joined.sheet.columns if col.role is Role.ID or col in joined.ids.values())
    return [column for column in ids if column.name not in plan.sheet]


def _check_matched(plan: Plan, joined: Join, true: CaseColumn, other: CaseColumn) -> None:
    """Nothing may name the cases in another order, and row numbers match only if the other ids then do."""
    is_namesake = joined.sheet.has_header and other.name in plan.sheet
    is_id = (true in plan.ids or true.role is Role.ID) and not plan.options.names_ids
    is_shared_id = is_id and is_namesake and true.distinct > 1  # The id of a run is the same on every row.
    may_be_labels = joined.ids and len(true) <= 2 and true.kind != "text" and not is_id
    names_cases = true.is_unique and other.is_unique and not may_be_labels
    if not (is_shared_id or names_cases):
        return
    theirs, ours = other.take(joined.rows), true.take(joined.cases)
    if not (differs := id_differences(theirs, ours)).any():
        return
    as_matched = Answer({"id": [ids.name for ids in joined.ids] or "none"}, "match the rows all the same")
    if names_cases and set(other.cells.text) == set(true.cells.text):
        answers = [] if plan.options.names_ids else [by_id(true)]
        if joined.sheet.has_header and not is_namesake:
            answers.append(as_matched)
        raise InputError(
            f"{other.place}: It has the values of {true.place} in another order, so the rows do not match. "
            f"Put them in one order, or give {option('id', true.name)} alone.",
            *answers,
        )
    goes_by_row = all(counts_rows(ids.name) for ids in joined.ids)
    if is_shared_id and (goes_by_row or theirs.series.sort().equals(ours.series.sort())):
        cause = f"With the rows matched, it differs from {true.place}."
        raise theirs.error(int(differs.argmax()), cause, as_matched)


def _check_same_truth(column: CaseColumn, true: CaseColumn) -> None:
    if (differs := differences(column, true)).any():
        remedy = f"Give files of the same cases, or name the one truth with {option('truth_file')}."
        error = column.error(int(differs.argmax()), f"The truth differs from that in {true.place}. {remedy}")
        raise OrganiserError(error.cause)
