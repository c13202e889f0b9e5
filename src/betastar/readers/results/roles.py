"""Which columns of a table hold its results."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from betastar.errors import InputError
from betastar.readers.headings import COUNTS, RATES, TERSE, Measure, measure, says_percent
from betastar.readers.results.notes import Notes, shown
from betastar.readers.table import Table
from betastar.words import listed

Roles = dict[str, int]
"""The column of each count, or of each rate."""

HELD_OUT = re.compile(r"val|valid|validation|test|testing|dev|eval|holdout|oof")
BASIS = re.compile(rf"train|training|{HELD_OUT.pattern}|image|img|scan|case|patient|frame|volume|hour|h|day")
"""What a number was counted on or divided by. "FP/scan" does not go with a plain "TP"."""


def result_columns(table: Table, chosen: Mapping[str, str]) -> dict[str, Roles]:
    """Each full set of results, by what tells it from the others. The plain one has the label ""."""
    found = {index: own for index, heading in enumerate(table.header) if (own := measure(heading))}
    # Beside "Recall", "Recall (95% CI)" holds only the interval.
    bare = {own.role for own in found.values() if not own.with_spread and own.spelling < TERSE}
    found = {index: own for index, own in found.items() if not (own.with_spread and own.role in bare)}
    fixed = {role: table.index(heading) for role, heading in chosen.items() if role != "method"}
    if fixed:
        return {"": _completed(table, found, fixed)}
    counts, rates = _sets(found, COUNTS), _sets(found, RATES)
    # "TP (%)" may be a share of the positives alone, so a pair beside it is the safer reading.
    shares = any(says_percent(table.header[index]) for roles in counts.values() for index in roles.values())
    sets = rates if rates and (shares or not counts or len(counts) > len(rates) == 1) else counts
    if not sets:
        raise _unclear(table, found, RATES if {own.role for own in found.values()} >= {*RATES} else COUNTS)
    return sets


def main_sets(sets: dict[str, Roles], notes: Notes) -> dict[str, Roles]:
    """The plain set stands alone, unless it is the training set of a log."""
    others = [label for label in sets if label]
    words = re.findall(r"[^\W_]+", " ".join(others).casefold())
    if "" not in sets or any(map(HELD_OUT.fullmatch, words)):
        return sets
    notes.add("Results for {} were not read: --by pair ranks each.", others)
    return {"": sets[""]}


def _sets(found: Mapping[int, Measure], needed: Sequence[str]) -> dict[str, Roles]:
    sets = {}
    by_qualifier: dict[frozenset[str], dict[int, Measure]] = defaultdict(dict)
    for index, own in found.items():
        by_qualifier[own.qualifier][index] = own
    for alike in by_qualifier.values():
        claims = {role: _claims(alike, role) for role in _with_optional(needed)}
        if all(claims[role] for role in needed):
            if any(len(claims[role]) > 1 for role in needed):
                return {}
            label = alike[claims[needed[0]][0]].label
            sets[label] = {role: own[0] for role, own in claims.items() if len(own) == 1}
    if sets:
        return sets
    # Qualifiers need not agree where nothing is left to choose, as in TRUTH.TP and QUERY.FP.
    clear = {index: own for index, own in found.items() if own.spelling < TERSE or not own.qualifier}
    claims = {role: _claims(clear, role) for role in _with_optional(needed)}
    roles = {role: own[0] for role, own in claims.items() if len(own) == 1}
    bases = {frozenset(filter(BASIS.fullmatch, found[index].qualifier)) for index in roles.values()}
    return {"": roles} if roles.keys() >= {*needed} and len(bases) == 1 else {}


def _completed(table: Table, found: Mapping[int, Measure], fixed: Roles) -> Roles:
    """The columns that the user chose, and those that go with them."""
    needed = RATES if fixed.keys() & {*RATES} else COUNTS
    if not fixed.keys() <= {*_with_optional(needed)} or len({*fixed.values()}) < len(fixed):
        raise InputError("With --column, name either counts or rates, and each column once.")
    qualifiers = {found[index].qualifier if index in found else frozenset() for index in fixed.values()}
    free = {index: own for index, own in found.items() if index not in fixed.values()}
    alike = {index: own for index, own in free.items() if own.qualifier in qualifiers}
    roles = {}
    for role in _with_optional(needed):
        claims = [fixed[role]] if role in fixed else _claims(alike, role) or _claims(free, role)
        if len(claims) == 1:
            roles[role] = claims[0]
        elif role in needed:
            raise _unclear(table, free, [role])
    return roles


def _with_optional(needed: Sequence[str]) -> Sequence[str]:
    return (*COUNTS, "tn") if needed == COUNTS else needed


def _claims(found: Mapping[int, Measure], role: str) -> list[int]:
    """The columns that spell a role most plainly."""
    spellings = {index: own.spelling for index, own in found.items() if own.role == role}
    return [index for index, spelling in spellings.items() if spelling == min(spellings.values())]


def _unclear(table: Table, found: Mapping[int, Measure], needed: Sequence[str]) -> InputError:
    rivals = {role: [table.header[index] for index in found if found[index].role == role] for role in needed}
    role = max(rivals, key=lambda role: len(rivals[role]))
    if len({*rivals[role]}) < len(rivals[role]):
        cause = f"Several columns have one heading for {shown(role)}: {listed(rivals[role])}. Rename them."
        return InputError(cause)
    if len(needed) > 1 and all(len(own) == 1 for own in rivals.values()):
        return InputError(
            f"{listed(own for [own] in rivals.values())} do not seem to be measured on the same cases. "
            "If they are, name them with --column ROLE=NAME."
        )
    among = listed(rivals[role] or filter(None, table.header), most=12)
    return InputError(
        f"It is not clear which column holds {shown(role)}, among {among}. Name it with --column {role}=NAME."
    )
