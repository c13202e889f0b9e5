"""Read spans: tags in CoNLL columns or offsets in JSON, or either as lists in memory.

The steps are those of a table of cases. `conll` or `offsets` loads a file, and `plan` says which of its
columns hold the truth and the predictions. `join` puts it in the truth's order, its columns are read as
`TagSpans` or `OffsetSpans`, and `checks` holds those against the truth.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from betastar.core.arrays import Ints
from betastar.errors import InputError
from betastar.model.arguments import FilePath, is_path
from betastar.model.results.base import Rejected
from betastar.readers.cases.sheet import is_json
from betastar.readers.formats.records import parse
from betastar.readers.paths import located, place_of, place_of_all
from betastar.readers.raw import decode, read_bytes
from betastar.readers.spans.checks import SpanSet, Truth, check_no_copy, check_same_truth, in_true_terms
from betastar.readers.spans.conll import Conll
from betastar.readers.spans.join import check_sentences, join, join_to_first
from betastar.readers.spans.offsets import Documents, are_offsets
from betastar.readers.spans.options import SpanOptions
from betastar.readers.spans.plan import SpanFile, column_name, columns_beside, submitted_columns, true_column
from betastar.readers.spans.tags import TagSpans
from betastar.readers.submissions import check_no_file, named_sources, read_entries
from betastar.readers.table import header_option
from betastar.words import counted, phrase, quoted, some

_JSON = re.compile(rb'\s*(\{\s*"|\[\s*[\[{\]])')


@dataclass(frozen=True, eq=False)
class SpanCases:
    """All that was read. The truth and the methods are all tags, or all offsets."""

    truth: SpanSet
    methods: Mapping[str, SpanSet]
    rejected: tuple[Rejected, ...] = ()
    notes: Sequence[str] = ()
    source: str = ""
    ids: Sequence[str] | None = None
    """Those of documents that are given by offsets."""
    documents: Ints | None = None
    """That of each sentence of tags."""


class _Entry(NamedTuple):
    """What one file gives, by column."""

    methods: Mapping[str, SpanSet]
    notes: list[str]


def read_spans(y_true: object, y_pred: object, options: SpanOptions) -> SpanCases:
    """`y_true` is the spans or tags themselves, or the heading of their column. None takes the usual one."""
    check_no_file(y_true)
    if y_true is None or isinstance(y_true, str):
        return _from_files(y_true, y_pred, options)
    if is_path(y_pred) or options.truth_file is not None:
        raise InputError(
            "Give the spans all as lists, or all in files: rank_spans(None, paths, truth_file=path)."
        )
    return _from_lists(y_true, y_pred, options)


def _from_files(heading: str | None, source: object, options: SpanOptions) -> SpanCases:
    """Without a file of its own, the truth is that of the first sound file, and all must agree on it."""
    named = named_sources(source, options.truth_file)
    paths = {name: path for name, path in named.items() if is_path(path)}
    if len(paths) < len(named):
        raise InputError("y_pred must be a path or several, since y_true is no list of tags or of spans.")
    truth: Truth | None = None
    if options.truth_file is not None:
        file = _load(options.truth_file, options)
        truth = Truth.of(file, true_column(file, heading, is_apart=True))

    def read(_: str, path: FilePath) -> _Entry:
        nonlocal truth
        file = _load(path, options)
        if truth and options.truth_file is not None:
            return _submission(truth, file, heading, options)
        column = true_column(file, heading, is_apart=False)
        columns = columns_beside(file, column, options)
        if truth:
            notes = join_to_first(truth.file, file, options)
            check_same_truth(truth.spans, file.spans(column))
            return _entry(truth, file, columns, notes, options, column)
        first = Truth.of(file, column)
        entry = _entry(first, file, columns, [], options, column)
        truth = first
        return entry

    entries, rejected = read_entries(paths, read, options.keep_going)
    assert truth
    cases = _gathered(truth, entries, rejected)
    place = place_of_all([paths[name] for name in entries], folders=False)
    return replace(cases, source=place, notes=(_overview(truth), *cases.notes))


def _from_lists(y_true: object, y_pred: object, options: SpanOptions) -> SpanCases:
    given = y_pred if isinstance(y_pred, Mapping) else {"method": y_pred}
    if not given:
        raise InputError("There are no predictions. Give at least one method.")
    methods: dict[str, object] = {str(name): cases for name, cases in given.items()}
    if isinstance(y_true, Iterable) and not isinstance(y_true, Mapping):
        y_true = list(y_true)
    if isinstance(y_true, Mapping) or (isinstance(y_true, list) and are_offsets(y_true)):
        file = Documents(y_true, "y_true", options)
        truth = Truth.of(file, true_column(file, None, is_apart=True))

        def read_offsets(name: str, cases: object) -> _Entry:
            return _submission(truth, Documents(cases, quoted(name), options), None, options)

        return _gathered(truth, *read_entries(methods, read_offsets, options.keep_going))
    true_tags = TagSpans.of_lists(y_true, "y_true")

    def read_tags(name: str, sentences: object) -> SpanSet:
        tags = TagSpans.of_lists(sentences, quoted(name))
        check_sentences(true_tags, tags)
        return in_true_terms(true_tags, tags, options)

    return SpanCases(true_tags, *read_entries(methods, read_tags, options.keep_going))


def _load(path: FilePath, options: SpanOptions) -> SpanFile:
    place, header = place_of(path), header_option(options.header)
    with located(place):
        data = read_bytes(path).removeprefix(BOM_UTF8)
        if options.encoding != "utf-8-sig" or b"\0" in data[:100]:
            data = decode(data, options.encoding).encode()
        has_offsets = is_json(path) or _JSON.match(data)
        value = parse(decode(data, "utf-8")) if has_offsets else None
    return Documents(value, place, options) if has_offsets else Conll(data, place, header)


def _submission(truth: Truth, file: SpanFile, heading: str | None, options: SpanOptions) -> _Entry:
    notes = join(truth.file, file, options)
    columns = submitted_columns(file, truth.file, heading, options)
    entry = _entry(truth, file, columns, notes, options)
    if not options.methods:
        check_no_copy(truth, file, columns[0], entry.methods[columns[0]])
    return entry


def _entry(
    truth: Truth,
    file: SpanFile,
    columns: Sequence[str],
    notes: list[str],
    options: SpanOptions,
    its_truth: str | None = None,
) -> _Entry:
    """Read the columns of predictions. `its_truth` is the column of the truth, if the file holds that too."""
    if options.keep_going and len(columns) > 1:
        raise InputError(f"{file.place}: It holds {len(columns)} methods. Give one in each file.")
    unused = [name for name in file.headings if name not in (*columns, its_truth)]
    if left_out := [column_name(file, name) for name in unused if file.holds_spans(name)]:
        taken = phrase([column_name(file, name) for name in columns])
        notes.append(f"Ranked {taken}, and left out {phrase(left_out)}.")
    if isinstance(file, Documents):
        for column in columns:
            if lacking := file.lacking(column):
                notes.append(f"Nothing is found in {counted(lacking, 'document')} without {quoted(column)}.")
    return _Entry({name: in_true_terms(truth.spans, file.spans(name), options) for name in columns}, notes)


def _gathered(truth: Truth, entries: Mapping[str, _Entry], rejected: tuple[Rejected, ...]) -> SpanCases:
    """A file gives its name to its one method. A note that several files share is given once."""
    methods: dict[str, SpanSet] = {}
    subjects: dict[str, list[str]] = {}
    for name, entry in entries.items():
        for column, spans in entry.methods.items():
            method = name
            if len(entry.methods) > 1:
                method = f"{name} {column}" if len(entries) > 1 else column
            if method in methods:
                raise InputError(f"Two methods are named {quoted(method)}. Rename a file or a column.")
            methods[method] = spans
        for note in entry.notes:
            subjects.setdefault(note, []).append(name)
    notes = [f"{some(names)}: {note}" for note, names in subjects.items()]
    if isinstance(truth.file, Conll):
        return SpanCases(truth.spans, methods, rejected, notes, documents=truth.file.documents)
    if unaccepted := len(truth.file.records) - len(truth.file.order):
        notes.append(f'Left out {counted(unaccepted, "document")} whose "answer" is "reject" or "ignore".')
    return SpanCases(truth.spans, methods, rejected, notes, ids=truth.file.names())


def _overview(truth: Truth) -> str:
    file, spans = truth.file, counted(len(truth.spans), "true span")
    if isinstance(file, Conll):
        size = f"{counted(file.sentences[-1], 'token')} in {counted(len(file.sentences) - 1, 'sentence')}"
    else:
        size = counted(len(file.order), "document")
    overview = f"Read {size}, with {spans} of {counted(len(truth.spans.types), 'type')}."
    if file.header or len(file.headings) > 3:
        overview += f" The truth is {column_name(file, truth.column)}."
    if isinstance(file, Documents) and (lacking := file.lacking(truth.column)):
        overview += f" There is nothing to find in {counted(lacking, 'document')} without it."
    return overview
