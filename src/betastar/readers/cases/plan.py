"""Which columns are the truth, the ids and the groups: by the options, or else by the headings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from betastar.errors import Answer, InputError
from betastar.model.arguments import several
from betastar.readers.cases.columns import CaseColumn, count_distinct
from betastar.readers.cases.headings import MARKED, Role, hints_at_truth, role_of, stem
from betastar.readers.cases.options import CaseOptions
from betastar.readers.cases.sheet import Sheet
from betastar.readers.cases.spellings import BINARY, key
from betastar.readers.table import plain
from betastar.spelling import option
from betastar.words import quoted


@dataclass(frozen=True, eq=False)
class Plan:
    """The parts of the sheet that holds the truth."""

    sheet: Sheet
    truth: list[CaseColumn]
    ids: list[CaseColumn]
    """Together they tell the cases of a group apart."""
    are_ids_named: bool
    """By an option, which may also say that there are none."""
    shared_ids: list[CaseColumn]
    """Ids of something else than a case, such as its author."""
    by: list[CaseColumn]
    cluster: CaseColumn | None
    extra: dict[str | re.Pattern[str], CaseColumn]

    @property
    def others(self) -> list[CaseColumn]:
        """The columns that an option has put to a use of their own."""
        return [*self.by, *self.extra.values(), *filter(None, [self.cluster])]


def plan_of(sheet: Sheet, truth_names: Sequence[str], options: CaseOptions) -> Plan:
    by = [sheet[name] for name in dict.fromkeys(several(options.by))]
    cluster = None if options.cluster is None else sheet[options.cluster]
    extra = {name: column for name in options.extra if (column := _extra(sheet, name))}
    ids = [sheet[name] for name in dict.fromkeys(several(options.id)) if name != "none"]
    # In the truth's own file, the cluster may be one of several columns that join the cases.
    methods = [sheet[name] for name in several(options.methods) if name in sheet]
    taken = [*by, *extra.values(), *ids, *([] if options.has_truth_file else [cluster, *methods])]
    free = [column for column in sheet.columns if column not in taken]
    truth = [sheet[name] for name in dict.fromkeys(truth_names)]
    truth = truth or [_truth(sheet, [column for column in free if column is not cluster], options)]
    shared_ids: list[CaseColumn] = []
    if not (are_ids_named := bool(several(options.id))):
        ids = ids_of(sheet, [column for column in free if column not in truth], options.has_truth_file)
        if not options.has_truth_file and all(_names_no_case(column, by, truth) for column in ids):
            ids, shared_ids = [], ids
    return Plan(sheet, truth, ids, are_ids_named, shared_ids, by, cluster, extra)


def role(column: CaseColumn) -> Role:
    """That of its heading, unless its kind rules it out: fractions are no ids or groups."""
    found = role_of(column.name)
    may_be_ruled_out = found in (Role.ID, Role.GROUP) and plain(column.name) != "id"
    return Role.UNKNOWN if may_be_ruled_out and column.kind == "fractions" else found


def ids_of(sheet: Sheet, free: Sequence[CaseColumn], must_be_joined: bool) -> list[CaseColumn]:
    """The columns headed as ids. Or else the first of several, if there is no header or a join needs ids."""
    if headed := [column for column in free if role(column) is Role.ID]:
        return headed
    # pandas puts the rows' numbers in front, which are the ids only if nothing else is.
    firsts = [column for column in sheet.columns[:-1] if role(column) is not Role.ROW_NUMBER][:1]
    firsts += [column for column in sheet.columns[:1] if role(column) is Role.ROW_NUMBER]
    ids = [
        column
        for column in firsts
        if column in free and role(column) not in MARKED and column.kind != "fractions"
    ]
    return ids[:1] if must_be_joined or not sheet.has_header else []


def method_names(plan: Plan, options: CaseOptions) -> CaseColumn | None:
    """In a long table, the column that says whose prediction each row is. A method's own labels never do."""
    sheet = plan.sheet
    has_prediction = any(role(column) in MARKED for column in sheet.columns)
    # A column that the option names is a method, unless another can be or the cases repeat.
    may_be_named = has_prediction or any(not column.is_unique for column in plan.ids)
    named = [sheet[name] for name in several(options.methods) if name in sheet]
    for column in sheet.columns:
        is_named = may_be_named and column in named and role(column) not in MARKED
        is_proposed = is_named or role(column) is Role.METHOD_NAME
        if not is_proposed or column in (*plan.ids, *plan.others):
            continue
        is_numbered = column.kind == "whole" and has_prediction and column not in named
        if is_numbered or column.kind == "text":
            names, labels = ({*map(key, side.texts)} for side in (column, plan.truth[0]))
            if (not names <= labels) if is_numbered else names.isdisjoint(labels):
                return column
    return None


def _names_no_case(ids: CaseColumn, by: Sequence[CaseColumn], truth: Sequence[CaseColumn]) -> bool:
    """A case has one truth, so an id that many rows share under different truths is no case's."""
    if plain(ids.name) in ("id", "caseid", "sampleid", "imageid") or 2 * ids.distinct > len(ids):
        return False
    named = count_distinct([ids, *by])
    return 2 * named <= len(ids) and count_distinct([ids, *by, *truth]) > named


def _extra(sheet: Sheet, name: str | re.Pattern[str]) -> CaseColumn | None:
    if isinstance(name, str):
        return sheet[name]
    return next((column for column in sheet.columns if name.fullmatch(plain(column.name))), None)


def _check_no_rival(sheet: Sheet, truth: CaseColumn, columns: Sequence[CaseColumn]) -> None:
    """Stop where the truth's heading has a second use, and another column could be the truth instead."""
    unknown = (column for column in columns if role(column) in (Role.UNKNOWN, Role.MEASUREMENT))
    rivals = (column for column in unknown if column.kind in ("text", "whole"))
    bare = {role_of(column.name) for column in sheet.columns if not stem(column.name)}
    if plain(truth.name) == "class":  # Such as a passenger's, beside "survived".
        most_labels = max(truth.distinct, len(truth) // 2)  # Free text has more.
        found = [column for column in rivals if column.distinct <= most_labels]
        other_use = "only describe the case"
    elif plain(truth.name) == "label" and Role.SCORE in bare and Role.PREDICTION not in bare:
        # PyCaret and Hugging Face's pipelines head their answers "label" and "score".
        labels = set(map(key, truth.texts))
        few = (column for column in rivals if column.distinct <= len(labels) + 1)
        found = [column for column in few if labels <= set(map(key, column.texts))]
        other_use = "the prediction that goes with the score"
    else:
        return
    if found:
        raise InputError(
            f"{sheet.place}: {quoted(truth.name)} may be the truth, or {other_use}.",
            *(Answer({"y_true": column.name}, "this is the truth") for column in (truth, *found)),
        )


def _truth(sheet: Sheet, free: list[CaseColumn], options: CaseOptions) -> CaseColumn:
    """The one column that is headed as the truth, or the only one of a truth's file beside its ids."""
    headed = [column for column in free if role(column) is Role.TRUTH]
    rest = [column for column in free if role(column) not in (Role.ID, Role.ROW_NUMBER)]
    if options.has_truth_file and not sheet.has_header and len(rest) == len(sheet.columns) > 1:
        rest = rest[1:]
    if len(found := headed or (rest if options.has_truth_file else [])) == 1:
        _check_no_rival(sheet, found[0], rest)
        return found[0]
    predicted = {stem(column.name) for column in free if role(column) in MARKED}
    possible = [col for col in rest or free if role(col) not in MARKED and col.kind in ("text", "whole")]
    # The likeliest headings come first, such as "fake" beside "predicted_fake".
    possible.sort(key=lambda column: not (hints_at_truth(column.name) or stem(column.name) in predicted))
    answers = [Answer({"y_true": column.name}, "this is the truth") for column in headed or possible]
    flags = [
        column.name for column in possible if column.distinct == 2 and {*map(key, column.texts)} == BINARY[0]
    ]
    flags = [name for name in flags if hints_at_truth(name)] or (flags if options.has_truth_file else [])
    if len(flags) > 1 and not headed:
        answers.append(Answer({"y_true": flags}, "each is the truth of one class"))
    cause = "Several columns are headed as the truth" if headed else "No column is headed as the truth"
    raise InputError(f"{sheet.place}: {cause}. Name it with {option('y_true')}.", *answers)
