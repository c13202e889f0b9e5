"""What becomes of a name that appears twice in one group."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from betastar.core.arrays import Ints
from betastar.errors import Answer, InputError
from betastar.readers.cells import Cells
from betastar.readers.headings import name_rank
from betastar.readers.results.checks.summaries import NOUNS
from betastar.readers.results.columns import named_like_summary, part_of
from betastar.readers.results.load.tools import OURS
from betastar.readers.results.notes import Note, Notes
from betastar.readers.results.options import Part, TableOptions
from betastar.readers.results.read.rows import NAMES, Label, Rows
from betastar.readers.table import plain
from betastar.spelling import option
from betastar.words import phrase, quoted


def without_repeats(rows: Rows, options: TableOptions, notes: Notes) -> Rows:
    """With each name once in its group and part."""
    if rows.names.distinct == len(rows):
        return rows
    entry = rows.numbered(list(rows.owners.values()))
    if entry[-1] == len(rows) - 1:  # They are numbered in the order met, so each has its own number.
        return rows
    first = np.unique(entry, return_index=True)[1]
    if options.repeats == "sum":
        return _summed(rows, first, entry, notes)
    again = first[entry] != np.arange(len(entry))
    if options.repeats == "keep":
        notes.add(Note.REPEATS_KEPT, rows.names.take(again).text)
        return replace(rows, labels=rows.labels | {NAMES: _numbered(rows.names, entry)})
    conflict = _conflict(rows, entry)
    # We write no row twice, so equal rows of ours are different cases. And a run counts only once.
    if conflict is None and rows.first.tool not in OURS and not (options.runs or options.folds):
        notes.add(Note.REPEATS_DROPPED, rows.names.take(again).text)
        return rows.take(first)
    row, results = (again.argmax(), "equal") if conflict is None else (conflict, "different")
    twins = np.flatnonzero(entry == entry[row])
    owners = rows.without(NAMES).owners.items()
    within = "".join(f" for {heading} {quoted(cells.at(twins[0]))}" for (_, heading), cells in owners)
    cause = (
        f"{quoted(rows.names.at(twins[0]))} appears {len(twins):,} times{within} with "
        f"{results} results, in {rows.places(twins)}."
    )
    answers = list(_answers(rows, entry, options))
    loaded = rows.plan(row).loaded
    if len(answers) < 2 and loaded.stands_apart and not options.mentions(loaded.title_column):
        # Alone, it may be told apart by a column that the other tables lack.
        title = loaded.table[loaded.title_column].at(0)
        answers.append(Answer({"where": {loaded.title_column: [title]}}, "read only that table"))
    raise InputError(cause if answers else f"{cause} Keep one of them.", *answers)


def _conflict(rows: Rows, entry: Ints) -> int | None:
    """A row whose values differ from the first that has its number."""
    first = np.unique(entry, return_index=True)[1][entry]
    for values in [*rows.results.values(), *rows.scores.values()]:
        if (differs := ~np.isclose(values, values[first], rtol=0, atol=0, equal_nan=True)).any():
            return int(differs.argmax())
    return None


def _summed(rows: Rows, first: Ints, entry: Ints, notes: Notes) -> Rows:
    if not rows.has_counts or rows.scores:
        raise InputError(
            "Only counts add up, not rates or scores. "
            f"Give TP, FP and FN, or use {option('by')} or {option('repeats', 'keep')}."
        )
    sizes, once = np.bincount(entry), rows.take(first)
    groups = once.numbered(list(once.without(NAMES).owners.values()))
    most = np.zeros(groups.max() + 1, np.intp)
    np.maximum.at(most, groups, sizes)
    notes.add(Note.ADDED_UP, once.names.take(sizes > 1).text)
    notes.add(Note.FEWER_ROWS, once.names.take(sizes < most[groups]).text)
    sums = {role: np.bincount(entry, values).astype(np.float64) for role, values in rows.results.items()}
    # A row of each entry that disagrees with itself, if any does. It is no average, so it has no sign.
    comparisons = {}
    for kind, comparison in rows.comparisons.items():
        order = np.argsort(~(np.abs(comparison["sign"]) > 0), kind="stable")
        comparisons[kind] = found = comparison[order[np.unique(entry[order], return_index=True)[1]]]
        found["sign"] = np.abs(found["sign"])
    return replace(once, results=sums, comparisons=comparisons)


def _numbered(names: Cells, entry: Ints) -> Cells:
    seen: Counter[int] = Counter()
    texts = []
    for name, number in zip(names.text, entry.tolist(), strict=True):
        seen[number] += 1
        texts.append(name if seen[number] == 1 else f"{name} ({seen[number]})")
    return Cells.of(texts)


def _answers(rows: Rows, entry: Ints, options: TableOptions) -> Iterator[Answer]:
    """Each is one that leaves no name twice."""
    for label in rows.labels:
        if label.kind == "other" and not rows.is_in_every_table(label.heading):
            rows = rows.without(label)
    names = rows.plan(0).names if len({plain(plan.names) for plan in rows.plans.values()}) == 1 else ""
    headings = _telling_apart(rows, entry)
    if headings:
        *as_parts, as_groups = _ways_apart(rows, headings, options)
        renamed = list(_other_names(rows, options)) if names and not options.method else []
        # A column that names every row outright is likelier to hold methods than groups.
        yield from [*as_parts, *sorted([as_groups, *renamed], key=lambda answer: "by" in answer.keywords)]
    # These two would make a method of each one's "mean".
    has_summaries = any(
        named_like_summary(rows.labels[Label("other", text)], options).any() for text in headings
    )
    if headings and names and not (options.method or has_summaries):
        yield Answer({"columns": {"method": "+".join([names, *headings])}}, "lengthen the names")
    if rows.has_counts and not rows.scores:
        yield Answer({"repeats": "sum"}, "add the rows up")
    if not (rows.parts or has_summaries):
        yield Answer({"repeats": "keep"}, "list them all")


def _other_names(rows: Rows, options: TableOptions) -> Iterator[Answer]:
    """The names may be those of classes or runs, and another column that of the methods."""
    plan = rows.plan(0)
    for label, cells in rows.labels.items():
        other = label.heading
        may_name = other in (plan.loaded.file_column, "subkey") or name_rank(other) is not None
        if label.kind != "other" or part_of(other) or not may_name:
            continue
        swapped = {NAMES: cells, Label("other", plan.names): rows.names}
        renamed = replace(rows, labels=rows.without(label).labels | swapped)
        entry = renamed.numbered(list(renamed.owners.values()))
        keywords, effect = {"columns": {"method": other}}, f"name the methods by {other}"
        if entry.max() == len(rows) - 1:
            yield Answer(keywords, effect)
        elif cells.distinct > 1 and (headings := _telling_apart(renamed, entry)):
            way = next(_ways_apart(renamed, headings, options))
            yield Answer({**keywords, **way.keywords}, f"{effect}, and {way.effect}")


def _ways_apart(rows: Rows, headings: Sequence[str], options: TableOptions) -> Iterator[Answer]:
    """As runs, folds, cases and classes, where headings suggest those, and else as groups."""
    parts = {part: text for text in headings if (part := part_of(text)) and part not in rows.parts}
    if not rows.has_counts:
        parts = {part: text for part, text in parts.items() if part in ("runs", "folds")}
    if parts and _go_together(options, parts):
        keywords: dict[str, object] = dict(parts.items())
        if by := [text for text in headings if text not in parts.values()]:
            keywords["by"] = by
        taken = [f"{text} as the {NOUNS.get(part, part)}" for part, text in parts.items()]
        yield Answer(keywords, f"take {phrase(taken)}")
    yield Answer({"by": list(headings)}, f"rank each {phrase(headings)} apart")


def _go_together(options: TableOptions, parts: Mapping[Part, str]) -> bool:
    try:
        replace(options, **parts)  # type: ignore[arg-type]
    except InputError:
        return False
    return True


def _telling_apart(rows: Rows, entry: Ints) -> list[str]:
    """The fewest other labels that set the repeats apart: runs and cases first, then those of few values."""
    columns = {label.heading: cells for label, cells in rows.labels.items() if label.kind == "other"}
    chosen = sorted(columns, key=lambda text: (part_of(text) is None, columns[text].distinct))

    def apart(headings: Sequence[str]) -> Ints:
        return rows.numbered([Cells(entry), *(columns[heading] for heading in headings)])

    finest = apart(chosen)
    for heading in chosen[::-1]:
        rest = [other for other in chosen if other != heading]
        if apart(rest).max() == finest.max():
            chosen = rest
    return chosen if _conflict(rows, finest) is None else []
