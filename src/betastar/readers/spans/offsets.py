"""Load and read spans by their offsets: a record for each document, from JSON or from memory."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from operator import itemgetter
from typing import Any, Self

import numpy as np

from betastar.errors import Answer, InputError
from betastar.model.arguments import several
from betastar.readers.cases.columns import COLLECTIONS
from betastar.readers.cells import as_text
from betastar.readers.spans.options import BY_POSITION, COLUMN_LIMIT, SpanOptions
from betastar.words import quoted

Span = tuple[int, int, str]
"""Its start, its end and its type. There may be millions, and a plain tuple is the quickest to make."""
Record = Mapping[str, Any]
"""A document as the user gave it."""
SPAN_KEYS = "entities", "spans", "ents", "label"
_TYPE_KEYS = "label", "type", "entity_group"
# Prodigy's "_session_id" and the like name no document.
_ID = re.compile(r"_id|(?!_)((?i:(.*[\W_])?(uu?|gu|doc|pm)?id)|.*[a-z](Id|ID))")


@dataclass(frozen=True, eq=False)
class OffsetSpans:
    """The spans that the truth or a method marks in each document."""

    place: str
    types: Sequence[str]
    spans: Sequence[Sequence[Span]]
    locate: Callable[[int], str]
    """The file and the record of a document."""

    def __len__(self) -> int:
        """The number of distinct spans."""
        return sum(map(len, map(set, self.spans)))

    def as_set(self) -> set[tuple[tuple[int, ...], str]]:
        """Where each span is, and its type."""
        return {((index, *span[:2]), span[2]) for index, spans in enumerate(self.spans) for span in spans}

    def renamed(self, names: Mapping[str, str]) -> Self:
        spans = [[(start, end, names.get(name, name)) for start, end, name in spans] for spans in self.spans]
        return replace(self, types=sorted({names.get(name, name) for name in self.types}), spans=spans)


class Documents:
    """A column is a key that holds lists."""

    def __init__(self, value: object, place: str, options: SpanOptions) -> None:
        self.place, self._options = place, options
        self.records = _records(value)
        if not self.records:
            raise InputError(f"{place}: It has no documents. Give a record for each, with a list of spans.")
        self.keys = list(dict.fromkeys(chain.from_iterable(self.records)))
        if len(self.keys) > COLUMN_LIMIT:
            raise InputError(
                f"{place}: Its records have {len(self.keys):,} different keys, and the limit is "
                f'{COLUMN_LIMIT:,}. Give all the same, as in {{"id": "doc1", "entities": [[0, 3, "PER"]]}}.'
            )
        self.order: Sequence[int] = range(len(self.records))
        """The record of each document that counts, in the truth's order."""
        self.header = self.headings = [
            key for key in self.keys if isinstance(key, str) and self._has_lists(key)
        ]
        self.id_keys = self._id_keys()
        self.rows: dict[str, int] = {}
        """In the truth, the record of each id."""

    def accepted(self) -> list[int]:
        """Prodigy also exports the documents that its annotators rejected or skipped, with any spans."""
        refusals = ("reject", "ignore") if "_task_hash" in self.keys else ()
        return [row for row, record in enumerate(self.records) if record.get("answer") not in refusals]

    def take_as_truth(self) -> None:
        self.order = self.accepted()
        if not self.order:
            raise InputError(f'{self.place}: No document has the "answer" "accept". Give some that have.')
        if self.id_keys:
            self.rows = self.rows_by_id(self.id_keys, *([] if self._options.id else [BY_POSITION]))

    def names(self) -> list[str]:
        """The ids of the truth's documents, or else the numbers of their records."""
        return list(self.rows) or [str(row + 1) for row in self.order]

    def texts(self, *keys: str) -> list[str]:
        """What each record has under some keys. As text, 7, 7.0 and "7" are one id."""
        columns = ([as_text(record.get(key)) for record in self.records] for key in keys)
        return list(map(", ".join, zip(*columns, strict=True)))

    def rows_by_id(self, keys: Sequence[str], *answers: Answer) -> dict[str, int]:
        """`answers` get past an id that is missing or repeated."""
        rows: dict[str, int] = {}
        ids = self.texts(*keys)
        for row in self.order:
            for key in keys:
                if self.records[row].get(key) in (None, ""):
                    cause = f"It has no {quoted(key)}. Give every document one."
                    raise InputError(cause, *answers).at(self.locate(row))
            if (first := rows.setdefault(ids[row], row)) != row:
                raise InputError(
                    f"{self.locate(row)}: The id {quoted(ids[row])} is repeated from document {first + 1:,}. "
                    "Keep one record for each document.",
                    *answers,
                )
        return rows

    def _has_lists(self, key: str) -> bool:
        return any(isinstance(record.get(key), COLLECTIONS) for record in self.records)

    def _id_keys(self) -> list[str]:
        if self._options.id:
            return [key for key in several(self._options.id) if key != "none"]
        keys = [key for key in self.keys if _ID.fullmatch(str(key)) and key not in self.headings]
        return ["id"] if "id" in keys else sorted(keys)

    def locate(self, record: int) -> str:
        return f"{self.place}, document {record + 1:,}"

    def holds_spans(self, column: str) -> bool:
        """Whether its first item is a span, which a token with no type is not."""
        try:
            _span(self._first_item(column), self._options.class_column)
        except InputError:
            return False
        return True

    def may_hold_spans(self, column: str) -> bool:
        """Whether it may be meant to: a method may have found nothing, but words and numbers are no spans."""
        return isinstance(self._first_item(column), (Mapping, *COLLECTIONS))

    def _first_item(self, column: str) -> object:
        lists = (record[column] for record in self.records if isinstance(record.get(column), COLLECTIONS))
        return next(chain.from_iterable(lists), ())

    def lacking(self, column: str) -> int:
        """How many records have no list there, as labelling tools write a document without spans."""
        return sum(self.records[row].get(column) is None for row in self.order)

    def spans(self, column: str) -> OffsetSpans:
        found, order, type_key = [], self.order, self._options.class_column
        for row in order:
            items = self.records[row].get(column)
            try:
                if not (items is None or isinstance(items, COLLECTIONS)):
                    raise InputError(
                        f"{quoted(column)} is no list. Give a list of spans, which may be empty."
                    )
                found.append([] if items is None else [_span(item, type_key) for item in items])
            except InputError as error:
                raise error.at(self.locate(row)) from None
        types = sorted(set(map(itemgetter(2), chain.from_iterable(found))))
        marking = OffsetSpans(self.place, types, found, lambda document: self.locate(order[document]))
        # As in a table's cell, the spaces around a type and the encoding of its accents do not count.
        tidied = {name: as_text(name) for name in types if as_text(name) != name}
        return marking.renamed(tidied) if tidied else marking


def are_offsets(cases: Iterable[object]) -> bool:
    """Whether cases in memory hold spans, and not tags."""
    for case in cases:
        if isinstance(case, Mapping):
            return True
        if isinstance(case, COLLECTIONS) and len(case):
            return isinstance(next(iter(case)), (Mapping, *COLLECTIONS))
    return False


def _records(value: object) -> list[Record]:
    """From records, from lists of spans, or from either by their ids."""
    if not isinstance(value, Mapping):
        return list(map(_record, value)) if isinstance(value, Iterable) else []
    is_by_id = all(isinstance(document, (Mapping, *COLLECTIONS)) for document in value.values())
    if is_by_id and not value.keys() & SPAN_KEYS:
        return [{**_record(document), "id": name} for name, document in value.items()]
    return [value]


def _record(document: object) -> Record:
    return document if isinstance(document, Mapping) else {"spans": document}


def _span(item: object, type_key: str | None) -> Span:
    if isinstance(item, dict):
        start, end = item.get("start"), item.get("end")
        if start is None:  # As doccano has them.
            start, end = item.get("start_offset"), item.get("end_offset")
        if type(start) is not int:
            start = _offset(start)  # Before asking for the type of what is no span at all.
        name = item[type_key] if type_key in item else _type(item)
    elif isinstance(item, list | tuple | np.ndarray) and len(item) == 3:
        start, end, name = item
    else:
        raise InputError(
            "An item is no span. Give each as [start, end, type], or with the keys start, end and label."
        )
    if type(start) is not int or type(end) is not int or type(name) is not str:
        start, end, name = _offset(start), _offset(end), _name(name)
    if not 0 <= start <= end:
        raise InputError(f"A span runs from {start} to {end}. Give a start from 0 up, and then the end.")
    return start, end, name


def _type(item: dict[str, object]) -> object:
    if len(present := item.keys() & _TYPE_KEYS) == 1:
        return item[present.pop()]
    keys = [key for key in _TYPE_KEYS if item.get(key) is not None]
    if keys and all(item[key] == item[keys[0]] for key in keys):
        return item[keys[0]]
    if keys:
        cause = f"The type of a span may be its {' or its '.join(map(quoted, keys))}."
    else:
        cause = f"A span has no {' or '.join(map(quoted, _TYPE_KEYS))} to give its type."
        keys = [key for key, value in item.items() if isinstance(value, str) and key not in ("text", "word")]
    raise InputError(cause, *(Answer({"class_column": key}, "it is the type") for key in keys))


def _offset(value: object) -> int:
    if isinstance(value, str) and re.fullmatch("[0-9]{1,15}", value):
        return int(value)
    if (
        isinstance(value, int | float | np.integer | np.floating)
        and type(value) is not bool
        and value % 1 == 0
    ):
        return int(value)
    raise InputError('A span lacks a whole number as its "start" or its "end". Give it both.')


def _name(value: object) -> str:
    if not isinstance(value, str | int | np.integer):
        raise InputError("The type of a span is neither a word nor a whole number. Give each span one type.")
    return str(value)
