"""JSON in which a record has results of its own, and more results nested in it.

Most often those break the record's results down, as by class, and a note names them. Where they are those of
other methods, they are a table of their own, and the user is asked which table to rank.
"""

import re
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain

from betastar.errors import Answer, InputError
from betastar.readers.formats import records
from betastar.readers.headings import NAMES, name_rank, quantity_of, words_of
from betastar.readers.results.notes import Note, Notes
from betastar.readers.results.options import TableOptions
from betastar.readers.table import COLUMN_LIMIT, IsHeader, Table
from betastar.words import listed

NESTED = "nested"
"""The title of their table."""
METHOD = re.compile(f"({'|'.join(NAMES[:3])}|architecture|ablation|baseline|candidate|prompt)s?( name)?")
METHODS = re.compile(
    f"(.* )?{METHOD.pattern}( results| metrics| scores)?|all|others|(all )?results|comparison|leaderboard"
)
"""A key under which the names of results are those of methods."""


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
            shapes = set(map(tuple, objects))
            if any(self._name_results(keys) or {"metrics", "baseline"} <= {*keys} for keys in shapes):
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
        keys = [key for key in node if key not in inner]
        if isinstance(inner.get("metrics"), dict) and any(METHODS.fullmatch(_words(key)) for key in inner):
            keys += inner.pop("metrics")  # The record's own results are wrapped.
        if inner and self._name_results(tuple(keys)):
            return self._parted_record(node, inner)
        parts = {key: self.parted(value, depth + 1) for key, value in inner.items()}
        outers = {key: outer for key, (outer, _) in parts.items()}
        return node | outers, {key: nested for key, (_, nested) in parts.items() if nested}

    def _parted_record(self, record: records.Record, inner: records.Record) -> tuple[object, object]:
        are_columns = self._name_results(tuple(inner))
        holders = [
            key for key in inner if any(self.depths(inner[key])) or (are_columns and quantity_of(str(key)))
        ]
        # Where one is called as the record's "best_model", the keys are the names of methods.
        are_methods = any(cell in holders for key, cell in record.items() if name_rank(str(key)) is not None)
        others = {key: inner[key] for key in holders if are_methods or self._holds_methods(key, inner[key])}
        self.moved += map(str, others)
        outer = {key: value for key, value in record.items() if key not in others}
        for key in holders:
            if key in outer and not self._name_results(tuple(records.scalars({key: inner[key]}, 0))):
                self.unread.append(str(key))
                del outer[key]
        return outer, others and records.records_in(others, self._is_header)

    def _holds_methods(self, key: Hashable, value: object) -> bool:
        """Whether a list's results name several methods, or a key says what their names stand for."""
        if isinstance(value, dict) and not METHODS.fullmatch(_words(key)):
            return False
        try:
            rows = records.records_in(value, self._is_header)
        except InputError:  # Lists of several lengths, as a curve has, are no table to choose.
            return False
        fields = {field for row in rows for field in row if field != "id"}
        if METHODS.fullmatch(_words(key)):
            return "baseline" in _words(key) or any(name_rank(str(field)) is not None for field in fields)
        methods = (field for field in fields if METHOD.fullmatch(_words(field)))
        return any(len({str(row.get(field)) for row in rows}) > 1 for field in methods)


@lru_cache(COLUMN_LIMIT)
def _words(key: Hashable) -> str:
    return " ".join(words_of(str(key)))


def _labels(record: object) -> records.Record:
    """What a record says that also holds for those within it, such as its data set."""
    cells = record.items() if isinstance(record, dict) else ()
    texts = {str(key): cell for key, cell in cells if isinstance(cell, str)}
    return {key: text for key, text in texts.items() if name_rank(key) is None and not quantity_of(key)}
