"""What a column may be, by its heading and its kind: one of results, or one of labels."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Bools
from betastar.errors import Answer, InputError
from betastar.readers.cells import Cells
from betastar.readers.headings import (
    COUNTS,
    RATES,
    WITH_PRIOR,
    Quantity,
    name_rank,
    packed,
    quantity_in,
    quantity_of,
    says_percent,
    words_of,
)
from betastar.readers.numbers import ABSENT, digits_of
from betastar.readers.results.notes import Note, Notes, shown
from betastar.readers.results.options import Part, TableOptions
from betastar.readers.summaries import SUMMARY
from betastar.readers.table import HEADER_DEPTH, Table, plain
from betastar.spelling import option
from betastar.words import listed

Roles = dict[str, int]
"""The column of each count, or of each rate."""
Quantities = Mapping[int, Quantity]

MEAN = re.compile(r"[\W_]*(?<![^\W_])(mean|avg|average|μ)$", re.IGNORECASE)
OTHER_STATISTIC = re.compile(
    r"(?<![^\W_])(median|min|max|sum|count|size|n|[257][05]|s[de]m?|std\W*(dev|err)?|var|ci\d*|σ)$",
    re.IGNORECASE,
)
PARTNERS = {"p": ("r", "re"), "r": ("p", "pr", "pre"), "se": ("sp", "spec", "specificity", "ppv", "fpr")}
"""P may be a p-value, R a correlation and SE a standard error, so each is a rate only beside a partner."""

SIDES = "baseline", "base", "truth", "call", "comp", "query"
"""Variant callers count TP among the true and among the called. No one TP then gives both rates."""

SETTING = re.compile(r"epoch|step|iter\w*|thr\w*|cut.?off|conf\w*|fold|seed|k|number|index", re.IGNORECASE)
"""The headings under which numbers are labels."""
PARTS: dict[Part, str] = {
    "runs": r"(\w+ )?seed|run|random state|rep(eat|etition|licate)?|trial",
    "folds": r"(cv |k ?)?fold",
    "case": "case|file ?name|image|scan|sample|patient|video|document|sentence|series",
    "class_column": "class",
}
DATA_SET = re.compile(
    r"((test|testing|eval|evaluation|val|validation) ?)?(data ?sets?|split|corpus|benchmark)( name| id)?"
    r"|(test|testing|eval|evaluation|val|validation) ?(sets?|subset|data|task)( name| id)?|task"
)
TIME_WORDS = frozenset(["date", "time", "timestamp", "created", "updated", "duration", "runtime", "elapsed"])
FRACTION = r"\W*\d*[.,]\d+(?:[^\w.].*)?"
MEASURE = (
    r"\d{4}-\d\d-|\d\d? \w{3} \d{4}|\w{3} \d\d?, \d{4}|\W*[\d.]+ ?(?:days?|h|min|[mµ]?s|sec|[kmg]b?|x)\b"
)
"""A date, a duration or a size, which names no method."""


class ResultColumns(NamedTuple):
    ranked: Roles
    counts: Roles
    rates: Roles
    """These two are the ranked columns, or any that say the same again."""
    f_scores: Sequence[int]


def names_results(row: Sequence[str], options: TableOptions) -> bool:
    """Whether a row names all that a leaderboard needs. Letters among other words must share those words."""
    cells = {*row, *map(plain, row)} - {""} if options.roles else set()
    roles = {role for role, heading in options.roles.items() if {heading, plain(heading)} & cells}
    by_label: dict[frozenset[str], set[str]] = defaultdict(set)
    for found in filter(None, (quantity_of(part) for cell in row for part in packed(cell))):
        (roles if found.is_clear else by_label[found.qualifier]).add(found.role)
    together = [roles | letters for letters in by_label.values()] or [roles]
    return any(named.issuperset(needed) for named in together for needed in _choices(options))


def quantities(table: Table) -> Quantities:
    """The columns that are headed as results, without those that give a spread or mean something else."""
    levels = (table.levels.get(heading, [heading]) for heading in table.header)
    found = _means({at: named for at, named in enumerate(map(quantity_in, levels)) if named})
    # Text is no score: beside P, a "Precision" may be a setting such as fp16.
    texts = {at for at in found if table.columns[at].take(slice(9)).written_as(r"[a-z][a-z.]*\d+").all()}
    rivals = {found[at].role for at in found.keys() - texts}
    found = {at: named for at, named in found.items() if not (at in texts and named.role in rivals)}
    words = {named.word for named in found.values()}
    # Beside "Recall", "Recall (95% CI)" holds only the interval.
    bare = {named.word for named in found.values() if not named.with_spread}
    return {
        at: named
        for at, named in found.items()
        if words.intersection(PARTNERS.get(named.word, words))
        and not (named.with_spread and named.word in bare)
    }


def has_results(table: Table, options: TableOptions) -> bool:
    """Whether its headings have every role that is needed, now that each is read beside the others."""
    roles = {named.role for named in quantities(table).values()}
    return bool(options.result_roles) or any(map(roles.issuperset, _choices(options)))


def result_columns(
    table: Table, found: Quantities, options: TableOptions, notes: Notes
) -> dict[str, ResultColumns]:
    """Each full set of results, by what tells it from the others. The plain one has the label ""."""
    by_qualifier: dict[frozenset[str], dict[int, Quantity]] = defaultdict(dict)
    for at, named in found.items():
        by_qualifier[named.qualifier][at] = named

    if options.result_roles:
        ranked = {"": _completed(table, found, options)}
    else:
        ranked = _proposed(table, list(by_qualifier.values()), options)
    if not ranked:
        roles = {named.role for named in found.values()}
        needed = next(filter(roles.issuperset, reversed(_choices(options))), None)
        raise _unclear(table, found, needed) if needed else lacking_columns([table], options)

    results, used = {}, set[int]()
    for label, chosen in ranked.items():
        first = found.get(next(iter(chosen.values())))
        alike = by_qualifier[first.qualifier if first else frozenset()]
        if "tp" in chosen:
            counts = chosen
            rates = {role: at for role in (*RATES, "specificity", "fpr") for at in _claims(alike, role)[:1]}
        else:
            counts = _one_each(found, COUNTS) if len(ranked) == 1 and not options.result_roles else {}
            rates = chosen
        f_scores = [at for at, named in alike.items() if named.role == "f"]
        results[label] = ResultColumns(chosen, counts, rates, f_scores)
        used.update(counts.values(), rates.values())
    unread = (at for at, named in found.items() if at not in used and named.role in (*COUNTS, *RATES))
    notes.add(Note.OTHER_COLUMNS, (table.header[at] for at in unread))
    return results


def _proposed(table: Table, families: Sequence[Quantities], options: TableOptions) -> dict[str, Roles]:
    """The columns to rank, by their label. Those of a family share a qualifier, such as "test"."""

    def sets(needed: Sequence[str]) -> dict[str, Roles]:
        whole = [family for family in families if all(_claims(family, role) for role in needed)]
        chosen = {next(iter(family.values())).label: _one_each(family, needed) for family in whole}
        return chosen if all(chosen.values()) else {}

    if options.prior:
        return next(filter(None, map(sets, WITH_PRIOR)), {})
    counts, rates = sets(COUNTS), sets(RATES)
    for family in families:
        [named, *others] = family.values()
        if named.role == "tp" and not others and named.label.casefold() in SIDES:
            return rates
    if not (counts and rates):
        return counts or rates
    # Counts are exact, unless they are shares ("TP (%)"), or of parts of what one pair of rates covers.
    are_shares = any(says_percent(table.header[roles["tp"]]) for roles in counts.values())
    are_of_parts = len(counts) > len(rates) == 1
    return rates if are_shares or are_of_parts else counts


def lacking_columns(tables: Sequence[Table], options: TableOptions) -> InputError:
    """For tables with no full set of results. Where one rate is there, each column could be the other."""
    tops = [table.take(slice(HEADER_DEPTH)) for table in tables if len(table)]
    turned = [Table.of_rows([cells.text for cells in top.columns[:HEADER_DEPTH]]) for top in tops]
    rows = [
        (top, row) for top in tops + turned for row in [top.header, *top.rows()] if len({*row} - {""}) > 1
    ]
    if not rows:
        depth = (
            f" in its first {HEADER_DEPTH} rows" if any(len(table) > HEADER_DEPTH for table in tables) else ""
        )
        return InputError(f"It holds no table{depth}. Give one with a header and one row a method.")
    headers = (pair for pair in rows if any(map(quantity_of, pair[1])) and not any(map(digits_of, pair[1])))
    table, header = next(headers, rows[0])
    roles = {named.role for named in map(quantity_of, header) if named and named.word not in ("p", "r")}
    columns = f"Its columns seem to be {listed(filter(None, header), most=12)}."
    cells = {plain(cell) for _, row in rows for cell in row}
    if absent := [heading for heading in options.result_roles.values() if plain(heading) not in cells]:
        return InputError(
            f"There is no column {listed(absent)}. {columns} Give {option('columns')} one of those."
        )
    if "split0testscore" in cells:
        return InputError('It has one score for each fold. Search with scoring=["precision", "recall"].')
    if options.prior:
        return InputError(
            f"{option('prior')} needs sensitivity beside specificity or FPR, or counts with TN. "
            f"{columns} Drop it, or name them with {option('columns')}."
        )
    if any(map(roles.issuperset, WITH_PRIOR)):
        return InputError(
            "It gives sensitivity and specificity, but precision also depends on the share of cases that are "
            f"positive. Give that share: for 10%, add {option('prior', 0.1)}."
        )
    cause = f"It needs columns of TP, FP and FN, or of precision and recall, or one such as P/R/F1. {columns}"
    sure = {named.role for named in map(quantity_of, header) if named and named.word not in PARTNERS}
    missing = [role for role in RATES if role not in sure | options.roles.keys()]
    answers = [
        Answer({"columns": {missing[0]: heading}}, f"if that is the {missing[0]}")
        for heading, cells in zip(header, table.columns, strict=True)
        if len(missing) == 1 and _could_hold(missing[0], heading, cells.text) and header.count(heading) == 1
    ]
    advice = f"Name them with {option('columns', dict.fromkeys(missing or RATES, 'NAME'))}."
    return InputError(cause, *answers[:8]) if answers else InputError(f"{cause} {advice}")


def _could_hold(role: str, heading: str, texts: Sequence[str]) -> bool:
    numbers = list(filter(None, map(digits_of, texts)))
    are_rates = numbers and all(re.fullmatch(r"(\d?\d?[.,]\d+|[01]|100)%?", digits) for digits in numbers)
    named = quantity_of(heading)
    return bool(heading and are_rates) and (named is None or named.role == role)


def _choices(options: TableOptions) -> Sequence[Sequence[str]]:
    return WITH_PRIOR if options.prior else (COUNTS, RATES)


def _means(found: Quantities) -> Quantities:
    """A level of statistics, such as mean and std, makes no groups: its means are read."""
    means = {at: named for at, named in found.items() if any(map(MEAN.search, named.labels))}
    others = {at for at, named in found.items() if any(map(OTHER_STATISTIC.search, named.labels))}
    rest = (found[at].role for at in found.keys() - means - others)
    if not (means and others) or any(role != "f" for role in rest):
        return found
    return {
        at: named._replace(labels=tuple(MEAN.sub("", label) for label in named.labels))
        for at, named in means.items()
    }


def _one_each(found: Quantities, needed: Sequence[str]) -> Roles:
    """Empty unless each needed role has one column."""
    roles = {role: claims[0] for role in _with_tn(needed) if len(claims := _claims(found, role)) == 1}
    return roles if roles.keys() >= {*needed} else {}


def _completed(table: Table, found: Quantities, options: TableOptions) -> Roles:
    """The columns that the user chose, and those that go with them."""
    fixed = {role: table.index(heading) for role, heading in options.result_roles.items()}
    fitting = [needed for needed in _choices(options) if fixed.keys() <= {*_with_tn(needed)}]
    if not fitting or len({*fixed.values()}) < len(fixed):
        raise InputError(
            f"With {option('columns')}, name either counts or rates, and each column once. "
            f"Specificity and FPR go with {option('prior')}."
        )
    qualifiers = {found[at].qualifier if at in found else frozenset() for at in fixed.values()}
    free = {at: named for at, named in found.items() if at not in fixed.values()}
    alike = {at: named for at, named in free.items() if named.qualifier in qualifiers}
    needed = max(fitting, key=lambda roles: all(role in fixed or _claims(free, role) for role in roles))
    roles = {}
    for role in _with_tn(needed):
        claims = [fixed[role]] if role in fixed else _claims(alike, role) or _claims(free, role)
        if len(claims) == 1:
            roles[role] = claims[0]
        elif role in needed:
            raise _unclear(table, free, [role]) if claims else lacking_columns([table], options)
    return roles


def _with_tn(needed: Sequence[str]) -> Sequence[str]:
    return (*COUNTS, "tn") if "tp" in needed else needed


def _claims(found: Quantities, role: str) -> list[int]:
    """The columns that spell a role most plainly."""
    spellings = {at: named.spelling for at, named in found.items() if named.role == role}
    plainest = min(spellings.values(), default=0)
    return [at for at, spelling in spellings.items() if spelling == plainest]


def _unclear(table: Table, found: Quantities, needed: Sequence[str]) -> InputError:
    """Each answer takes the first column of every role, or the second, and so on."""
    rivals = {role: [table.header[at] for at in found if found[at].role == role] for role in needed}
    answers = [
        Answer(
            {"columns": {role: text or rivals[role][0] for role, text in zip(needed, texts, strict=True)}},
            "read these",
        )
        for texts in zip_longest(*rivals.values())
    ]
    role = max(needed, key=lambda role: len(rivals[role]))
    cause = f"It is not clear which column holds {shown(role)}, among {listed(rivals[role], most=12)}."
    if len(answers) == 1:
        cause = f"{listed(texts[0] for texts in rivals.values())} may not be measured on the same cases."
    return InputError(cause, *answers[:12])


def part_of(heading: str) -> Part | None:
    """What a heading such as "seed" or "image_id" suggests."""
    words = re.sub(r" (id|idx|index|no|num(ber)?)$", "", _last_words(heading))
    return next((part for part, pattern in PARTS.items() if re.fullmatch(pattern, words)), None)


def is_data_set(heading: str) -> bool:
    """Whether a column is headed as what the methods were tested on.

    >>> is_data_set("params.dataset_name"), is_data_set("train.dataset"), is_data_set("task_id")
    (True, False, False)
    """
    return bool(DATA_SET.fullmatch(_last_words(heading))) and "train" not in heading.casefold()


def _last_words(heading: str) -> str:
    """Those after any prefix such as "params."."""
    return " ".join(words_of(heading.rpartition(".")[2]))


def is_label(heading: str, cells: Cells) -> bool:
    is_headed = SETTING.fullmatch(heading) or part_of(heading) or name_rank(heading) is not None
    return bool(is_headed) or is_text(heading, cells)


def is_text(heading: str, cells: Cells) -> bool:
    """Whether some cell is a word, and none a fraction."""
    if cells.is_typed or TIME_WORDS.intersection(words_of(heading)) or (cells.floats % 1 > 0).any():
        return False
    unread = cells.take(np.isnan(cells.floats))
    if unread.written_as(FRACTION).any():
        return False
    words = unread.take(~unread.written_as(rf"{ABSENT.pattern}|[\W\d]*|(?:{MEASURE}).*"))
    return any(isinstance(cell, str) and cell.strip() for cell in words.values)  # A date or a list is none.


def named_like_summary(labels: Cells, options: TableOptions, pattern: str = SUMMARY) -> Bools:
    return unless_kept(labels.written_as(pattern), labels, options)


def unless_kept(found: Bools, labels: Cells, options: TableOptions) -> Bools:
    """Without the rows whose label the user asked for."""
    found = found.copy()
    found[found] = [text.casefold() not in options.kept for text in labels.take(found).text]
    return found
