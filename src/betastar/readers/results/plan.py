"""The second step: what each column of a table is for. Options decide that, and failing those, headings."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from betastar.errors import Answer, InputError
from betastar.readers.headings import RUN_NAMES, name_rank
from betastar.readers.results.columns import (
    SETTING,
    ResultColumns,
    is_data_set,
    is_label,
    is_text,
    quantities,
    result_columns,
)
from betastar.readers.results.load import Loaded
from betastar.readers.results.load.tools import OURS, PARTS, Tool, our_groups
from betastar.readers.results.notes import Note, Notes
from betastar.readers.results.options import Part, TableOptions
from betastar.readers.table import Table, plain

HELD_OUT = re.compile(r"(?<![a-z])(val|valid|validation|test|testing|dev|eval|holdout|oof)(?![a-z])")
MOST_LABELS = 30
"""How many columns are looked at for what tells rows apart."""


@dataclass(frozen=True)
class Plan:
    loaded: Loaded
    results: Mapping[str, ResultColumns]
    """Each set of results, by the label that the column `pair` gives it."""
    pair: str
    names: str
    """A heading, or several joined by +. With none, a row goes by its number."""
    groups: Sequence[str]
    parts: Mapping[Part, str]
    others: Sequence[str]
    """The remaining columns of labels, which may tell repeats apart or name a total."""


def plan_for(loaded: Loaded, options: TableOptions, notes: Notes) -> Plan:
    table, pair = loaded.table, loaded.table.free_heading("pair")
    written = table.select(range(len(loaded.headings)))
    found = quantities(written)
    if loaded.tool in OURS:  # Groups may be called anything, and they stand left of the methods.
        found = {at: named for at, named in found.items() if at > table.index("method") and not named.label}
    results = result_columns(written, found, options, notes)
    # The plain set stands alone, unless it is the training set of a log.
    if "" in results and not options.mentions(pair) and not HELD_OUT.search(" ".join(results).casefold()):
        notes.add(Note.OTHER_PAIRS, filter(None, results))
        results = {"": results[""]}

    given = set(map(plain, options.labels))
    unasked = _unasked_groups(loaded, results, pair, options)
    groups = [*options.by, *(heading for heading in unasked if plain(heading) not in given)]
    parts = {part: heading for part, heading in PARTS.get(loaded.tool, {}).items() if heading not in given}
    parts |= options.parts

    taken = given | {*map(plain, [*groups, *parts.values(), *options.roles.values()])}
    free = [text for at, text in enumerate(loaded.headings) if at not in found and plain(text) not in taken]
    names = options.method or _names(loaded, free, options)
    others = [
        text for at, text in enumerate(free) if text != names and _may_tell_apart(at, text, names, table)
    ]
    origins = {loaded.file_column: loaded.among_files, loaded.title_column: loaded.among_tables}
    others += [text for text in origins if origins[text] and text != names and plain(text) not in taken]
    return Plan(loaded, results, pair, names, groups, parts, others)


def _is_one_methods_report(loaded: Loaded, options: TableOptions) -> bool:
    """Reports on the same classes are those of several methods, unless options say what they are."""
    lists_classes = loaded.headings[0] == "key" or name_rank(loaded.headings[0]) is None
    return loaded.among_reports and lists_classes and not (options.labels or options.repeats)


def _unasked_groups(loaded: Loaded, sets: Collection[str], pair: str, options: TableOptions) -> list[str]:
    if _is_one_methods_report(loaded, options):
        return [loaded.headings[0], pair] if len(sets) > 1 else [loaded.headings[0]]
    groups = [loaded.title_column] if loaded.stands_apart else []
    if not options.repeats:
        groups += our_groups(loaded.table, loaded.tool)
    if loaded.tool is Tool.OUR_COUNTS:
        groups.append("unit")
    if len(sets) > 1 or ("" not in sets and loaded.among_tables):
        groups.append(pair)
    return groups


def _names(loaded: Loaded, free: Sequence[str], options: TableOptions) -> str:
    table, file, title = loaded.table, loaded.file_column, loaded.title_column
    is_report = _is_one_methods_report(loaded, options)
    if loaded.tool in OURS:
        return "method"
    if is_report and loaded.stands_apart:
        names = f"{file}+{title}" if loaded.among_files else title
    elif is_report or loaded.tool in (Tool.NNUNET, Tool.CDNET):
        names = file
    else:
        names = _headed_as_names(loaded, free, options) or _unheaded_names(loaded, free, options)
    if table.form == "blocks" and len(table) > 1 and (names == file or table[names].blank().any()):
        raise InputError(
            f'It has {len(table)} blocks of results, and not all open with a line such as "Model: svm". '
            "Add one to each block, or save each in a file of its own."
        )
    return names


def _may_tell_apart(place: int, heading: str, names: str, table: Table) -> bool:
    """A data set; or among the first columns, a label or a setting that comes again."""
    if is_data_set(heading):
        return not (table[heading].floats % 1 > 0).any()  # A split of 0.2 is a setting.
    if place >= MOST_LABELS:
        return False
    top = table[heading].take(slice(200))
    # Keys stand first, as "year" before "model".
    leads = names in table.header[table.header.index(heading) : -2]
    comes_again = top.distinct < len(top) if leads else 2 * top.distinct <= len(top)
    return comes_again or is_label(heading, table[heading])


def _headed_as_names(loaded: Loaded, free: Sequence[str], options: TableOptions) -> str:
    table = loaded.table
    ranks = {heading: rank for heading in free if (rank := name_rank(heading)) is not None}
    if table.find("run id") or table.find("runtime"):  # In a list of runs, "Name" is the run's.
        ranks |= {heading: 0 for heading in ranks if plain(heading) == "name"}
    order = sorted(ranks, key=ranks.__getitem__)
    if options.runs or options.folds or options.repeats == "sum":  # A method is then more than one run.
        order.sort(key=lambda heading: ranks[heading] < len(RUN_NAMES))
    heading = next((text for text in order if table[text].at(0) or any(table[text].text)), "")
    if table.header[:2] == ["column 1", heading] and (table[heading].floats % 1 > 0).all():
        raise InputError(
            "The heading of its names stands over numbers, so another heading may be missing.",
            Answer({"columns": {"method": "column 1"}}, "if the others are in their places"),
        )
    return heading


def _unheaded_names(loaded: Loaded, free: Sequence[str], options: TableOptions) -> str:
    """The first column of text, if need be one of data sets; the file; or a setting such as the epoch."""
    table = loaded.table
    is_one_of_several = table.form == "records" and len(table) == 1 and loaded.among_files
    if table.form in ("object", "blocks") or is_one_of_several:
        return loaded.file_column  # A word in a lone record is a setting.
    texts = [text for text in free if text != "section" and is_text(text, table[text])]
    among_files = loaded.among_files and not options.mentions(loaded.file_column)
    if texts and (len(texts) == 1 or texts[0] in ("column 1", "Unnamed: 0") or not among_files):
        return min(texts, key=is_data_set)
    if among_files:
        return loaded.file_column
    is_one_method = len(table) == 1 or options.parts or any(map(table.find, options.by))
    return next(filter(SETTING.fullmatch, free), loaded.file_column if is_one_method else "")
