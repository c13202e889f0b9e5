"""JSON in which a record has results of its own, and more results nested in it.

Those may break the record's results down, as by class, or be the results of other methods. Unless their
key says the first, they are a table of their own, and the user is asked which table to rank.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import chain

from betastar.errors import Answer, InputError
from betastar.readers.formats import records
from betastar.readers.headings import name_rank, quantity_of, words_of
from betastar.readers.results.notes import Note, Notes
from betastar.readers.results.options import TableOptions
from betastar.readers.table import IsHeader, Table
from betastar.words import listed

NESTED = "nested"
"""The title of their table."""
BREAKDOWN = re.compile(
    r"class(es|wise)?|(label|type|tag|image|sample|case)s?|(categor|entit)(y|ies)|report|confusion|cm|counts"
    r"|macro|micro|weighted|mean|average|avg|std|ci\d*|bootstrap|thresholds?|curves?|history|epochs?"
    r"|cv|folds?|train(ing)?|val(id(ation)?)?|dev|test"
)
"""The words of a key whose results are those of the record's own method."""


def tabulate(value: object, is_header: IsHeader, options: TableOptions, notes: Notes) -> list[Table]:
    if options.mentions("pair") or options.result_roles:  # These choose among columns such as "svm.recall".
        return [records.tabulate(value, is_header)]
    parting = _Parting(is_header)
    depths = list(parting.depths(value))
    may_nest = len(depths) > 1 or any(list in types for types in depths)
    outer, nested = parting.parted(value, 0) if may_nest else (value, None)
    notes.add(Note.OTHER_TABLES, parting.unread)
    table = records.tabulate(outer, is_header)
    if not nested:
        return [table]
    tables = [replace(table, title="outer"), replace(records.tabulate(nested, is_header), title=NESTED)]
    column = tables[1].free_heading(table.kind)
    if not (NESTED in options.kept or options.mentions(column)):
        raise InputError(
            f"A record has results of its own, and others under {listed(parting.moved)}.",
            Answer({"where": {column: [NESTED]}}, "rank those others"),
            Answer({"where": {f"{column}!": [NESTED]}}, "leave them out"),
            Answer({"keep": [NESTED]}, "rank all together"),
        )
    return tables


def is_nested(table: Table) -> bool:
    return table.title == NESTED and table.form != "grid"


class _Parting:
    def __init__(self, is_header: IsHeader) -> None:
        self._is_header = is_header
        self._name_results = cache(lambda keys: is_header(list(map(str, keys))))
        self.moved: list[str] = []
        """The keys of the nested results."""
        self.unread: list[str] = []
        """The keys of lists of results that are left out, and that no column could hold."""

    def depths(self, node: object) -> Iterator[set[type]]:
        """For each depth at which keys name results, the types of the values there. This is a quick look."""
        level = [node]
        for _ in range(records.DEPTH_LIMIT):
            objects = [node for node in level if isinstance(node, dict)]
            types = set(map(type, chain.from_iterable(map(dict.values, objects))))
            if any(map(self._name_results, set(map(tuple, objects)))):
                yield types
            lists = level if len(objects) < len(level) else []
            level = [item for node in lists if isinstance(node, (list, tuple)) for item in node]
            if types & {dict, list}:
                level += [
                    value for node in objects for value in node.values() if isinstance(value, (dict, list))
                ]
            if not level:
                return

    def parted(self, node: object, depth: int) -> tuple[object, object]:
        """Without its nested results; and those as lists of flat records, under the keys that led to them."""
        if depth > records.DEPTH_LIMIT or not isinstance(node, dict | list | tuple):
            return node, None
        if not isinstance(node, dict):
            items = [self.parted(item, depth + 1) for item in node]
            found = [
                (outer, records.records_in(nested, self._is_header)) for outer, nested in items if nested
            ]
            return [outer for outer, _ in items], [
                {**_labels(outer), **row} for outer, rows in found for row in rows
            ]
        inner = {key: value for key, value in node.items() if isinstance(value, dict | list)}
        if inner and self._name_results(tuple(key for key in node if key not in inner)):
            return self._parted_record(node, inner)
        parts = {key: self.parted(value, depth + 1) for key, value in inner.items()}
        outers = {key: outer for key, (outer, _) in parts.items()}
        return node | outers, {key: nested for key, (_, nested) in parts.items() if nested}

    def _parted_record(self, record: records.Record, inner: records.Record) -> tuple[object, object]:
        are_columns = self._name_results(tuple(inner))
        holders = [
            key for key in inner if any(self.depths(inner[key])) or (are_columns and quantity_of(str(key)))
        ]
        others = {key: inner[key] for key in holders if not _is_breakdown(str(key))}
        try:
            nested = records.records_in(others, self._is_header)
        except InputError:  # Lists of several lengths, as a curve has, are no table to choose.
            nested = []
        outer = dict(record)
        for key in holders:
            if key in others or isinstance(inner[key], list):
                (self.moved if nested and key in others else self.unread).append(str(key))
                del outer[key]
        return outer, nested


def _is_breakdown(key: str) -> bool:
    """
    >>> _is_breakdown("ents_per_type"), _is_breakdown("test_models"), _is_breakdown("svm")
    (True, False, False)
    """
    words = words_of(key)
    return any(map(BREAKDOWN.fullmatch, words)) and all(name_rank(word) is None for word in words)


def _labels(record: object) -> records.Record:
    """What a record says that also holds for those within it, such as its data set."""
    cells = record.items() if isinstance(record, dict) else ()
    texts = {str(key): cell for key, cell in cells if isinstance(cell, str)}
    return {key: text for key, text in texts.items() if name_rank(key) is None and not quantity_of(key)}
