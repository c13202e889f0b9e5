"""Which columns are the truth, the ids and the groups: by the options, or else by the headings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from betastar.errors import Answer, InputError
from betastar.model.arguments import several
from betastar.readers.cases.classes import CLASS_LIMIT
from betastar.readers.cases.columns import CaseColumn, count_distinct
from betastar.readers.cases.headings import PREDICTING, Role, answers_to, class_name, hints_at_truth, stem
from betastar.readers.cases.options import CaseOptions, Heading
from betastar.readers.cases.sheet import Sheet
from betastar.readers.cases.spellings import ZERO_AND_ONE, by_key, keys_of
from betastar.readers.cells import numbered
from betastar.readers.table import plain
from betastar.spelling import option


@dataclass(frozen=True, eq=False)
class Plan:
    """The parts of the sheet that holds the truth."""

    sheet: Sheet
    options: CaseOptions
    truth: list[CaseColumn]
    ids: list[CaseColumn]
    """Together they tell the cases of a group apart."""
    by: list[CaseColumn]
    cluster: CaseColumn | None
    extra: dict[Heading, CaseColumn]
    whose: CaseColumn | None = None
    """The column of methods, where the sheet is one method's part of a long table."""

    @property
    def others(self) -> list[CaseColumn]:
        """The columns that an option has put to a use of their own."""
        return [*self.by, *self.extra.values(), *filter(None, [self.cluster])]


def plan_of(sheet: Sheet, options: CaseOptions) -> Plan:
    by = [sheet[name] for name in dict.fromkeys(several(options.by))]
    cluster = None if options.cluster is None else sheet[options.cluster]
    extra = {name: column for name in options.extra if (column := _extra(sheet, name))}
    ids = [sheet[name] for name in options.id_headings]
    taken = [*by, *extra.values(), *ids]
    methods = named_methods(sheet, options)
    # In the truth's own file, the cluster may be one of several columns that join the cases.
    if cluster and not options.has_truth_file:
        taken.append(cluster)
    free = [column for column in sheet.columns if column not in (*taken, *methods)]
    if options.truth_headings:
        truth = [sheet[name] for name in dict.fromkeys(options.truth_headings)]
    else:
        truth = [_truth(sheet, [column for column in free if column is not cluster], options)]
    if not options.names_ids:
        ids = ids_of(sheet, [column for column in free if column not in truth], options.has_truth_file)
        if not options.has_truth_file and all(_names_no_case(column, by, truth) for column in ids):
            ids = []
    return Plan(sheet, options, truth, ids, by, cluster, extra)


def named_methods(sheet: Sheet, options: CaseOptions) -> list[CaseColumn]:
    """The columns that the option names in the sheet of the truth. A file of the truth alone has none."""
    return [] if options.has_truth_file else [sheet[name] for name in options.method_names if name in sheet]


def ids_of(sheet: Sheet, free: Sequence[CaseColumn], must_be_joined: bool) -> list[CaseColumn]:
    """The columns headed as ids. Or else the first of several, if there is no header or a join needs ids."""
    if headed := [column for column in free if column.role is Role.ID]:
        return headed
    if sheet.has_header and not must_be_joined:
        return []
    # pandas puts the rows' numbers in front, which are the ids only if nothing else is.
    firsts = [column for column in sheet.columns[:-1] if column.role is not Role.ROW_NUMBER][:1]
    if sheet.columns[0].role is Role.ROW_NUMBER:
        firsts.append(sheet.columns[0])
    return [column for column in firsts if column in free and column.may_name_cases][:1]


def column_of_methods(plan: Plan) -> CaseColumn | None:
    """In a long table, the column that says whose prediction each row is. A method's own labels never do."""
    has_prediction = any(column.role in PREDICTING for column in plan.sheet.columns)
    named = named_methods(plan.sheet, plan.options)
    for column in plan.sheet.columns:
        if column in (*plan.ids, *plan.others):
            continue
        if column in named and column.role is not Role.METHOD_NAME:
            # It is itself a method, unless another column can be or the cases repeat.
            may_name_methods = has_prediction or not all(ids.is_unique for ids in plan.ids)
            is_proposed = may_name_methods and column.role not in PREDICTING
        else:
            is_proposed = column.role is Role.METHOD_NAME
        if not is_proposed:
            continue
        if column.kind == "text" and keys_of(column).isdisjoint(keys_of(plan.truth[0])):
            return column
        may_number_methods = column.kind == "whole" and has_prediction and column not in named
        if may_number_methods and not keys_of(column) <= keys_of(plan.truth[0]):
            return column
    return None


def _extra(sheet: Sheet, name: Heading) -> CaseColumn | None:
    if isinstance(name, str):
        return sheet[name]
    return next((column for column in sheet.columns if name.fullmatch(plain(column.name))), None)


def _names_no_case(ids: CaseColumn, by: Sequence[CaseColumn], truth: Sequence[CaseColumn]) -> bool:
    """Whether many rows share an id, and do not look like the same cases again, as under several runs."""
    if plain(ids.name) in ("id", "caseid", "sampleid", "imageid"):
        return False
    named = count_distinct([ids, *by])
    if 2 * named > len(ids):
        return False
    # A case has one truth, which other cases share, and most cases are in every run.
    if count_distinct([ids, *by, *truth]) > named or count_distinct([*by, *truth]) == named:
        return True
    times = np.bincount(numbered([column.cells for column in (ids, *by)], len(ids)))
    return bool(np.median(times) < times.max())


def _truth(sheet: Sheet, free: Sequence[CaseColumn], options: CaseOptions) -> CaseColumn:
    """The one column that is headed as the truth, or the only one of a truth's file beside its ids."""
    headed = [column for column in free if column.role is Role.TRUTH]
    if len(headed) == 1:
        return headed[0]
    if headed:
        cause = f"Several columns are headed as the truth. Name it with {option('y_true')}."
        raise InputError(f"{sheet.place}: {cause}", *map(as_truth, headed))
    rest = [column for column in free if column.role not in (Role.ID, Role.ROW_NUMBER)]
    # "true_genre" is headed as the truth too, if there is a "predicted_genre".
    tasks = [col for col in rest if col.role not in PREDICTING and class_name(col.name) != col.name]
    if len(tasks) == 1 and any(answers_to(column.name, tasks[0].name) for column in rest):
        return tasks[0]
    if options.has_truth_file:
        if not sheet.has_header and len(rest) == len(sheet.columns) > 1:
            rest = rest[1:]  # The first holds the ids.
        if len(rest) == 1:
            return rest[0]
    cause = f"No column is headed as the truth. Name it with {option('y_true')}."
    raise InputError(f"{sheet.place}: {cause}", *_possible_truths(rest or free, options))


def _possible_truths(columns: Sequence[CaseColumn], options: CaseOptions) -> list[Answer]:
    """Those with a label that the options name, if any. The likeliest headings come first.

    Such is "fake" beside "predicted_fake".
    """
    predicted = {stem(column.name) for column in columns if column.role in PREDICTING}
    possible = [column for column in columns if column.role not in PREDICTING and column.may_hold_labels]
    named = by_key(options.named_labels, None)
    if named:
        few = (column for column in possible if column.distinct <= CLASS_LIMIT)
        possible = [column for column in few if not keys_of(column).isdisjoint(named)] or possible
    possible.sort(key=lambda column: not (hints_at_truth(column.name) or stem(column.name) in predicted))
    answers = list(map(as_truth, possible))
    flags = [column.name for column in possible if column.distinct == 2 and keys_of(column) == ZERO_AND_ONE]
    if any(map(hints_at_truth, flags)) or not options.has_truth_file:
        flags = list(filter(hints_at_truth, flags))
    if len(flags) > 1:
        answers.append(Answer({"y_true": flags}, "each is the truth of one class"))
    return answers


def as_truth(column: CaseColumn) -> Answer:
    return Answer({"y_true": column.name}, "this is the truth")
