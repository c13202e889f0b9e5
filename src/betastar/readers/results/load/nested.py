"""JSON in which a record has results of its own, and more results nested in it.

Those may break the record's results down, as by class, or be the results of other methods. Unless their
key says the first, they are a table of their own, and the user is asked which table to rank.
"""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, compress, repeat
from typing import NamedTuple

from betastar.errors import Answer, InputError
from betastar.readers.formats import records
from betastar.readers.headings import name_rank, quantity_of, words_of
from betastar.readers.results.notes import Note, Notes
from betastar.readers.results.options import TableOptions
from betastar.readers.summaries import statistic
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


class Parted(NamedTuple):
    outer: object
    nested: object = None
    """Lists of flat records, under the keys that led to them. Empty if there are none."""


def tabulate(value: object, is_header: IsHeader, options: TableOptions, notes: Notes) -> list[Table]:
    if options.mentions("pair") or options.result_roles:  # These choose among columns such as "svm.recall".
        return [records.tabulate(value, is_header)]
    parting = _Parting(is_header)
    outer, nested = parting.parted(value, 0) if parting.may_part(value) else Parted(value)
    notes.add(Note.OTHER_TABLES, parting.unread)
    table = records.tabulate(outer, is_header)
    if not nested:
        return [table]
    tables = [replace(table, title="outer"), replace(records.tabulate(nested, is_header), title=NESTED)]
    outer_column, nested_column = (table.free_heading(table.kind) for table in tables)
    if not (NESTED in options.kept or options.mentions(outer_column) or options.mentions(nested_column)):
        raise InputError(
            f"A record has results of its own, and others under {listed(parting.moved)}.",
            Answer({"where": {nested_column: [NESTED]}}, "rank those others"),
            Answer({"where": {f"{nested_column}!": [NESTED]}}, "leave them out"),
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

    def may_part(self, value: object) -> bool:
        """A quick look, a level at a time: whether results are named at two depths, or beside a list."""
        level, has_results = [value], False
        for _ in range(records.DEPTH_LIMIT):
            objects = [node for node in level if isinstance(node, dict)]
            values = list(chain.from_iterable(map(dict.values, objects)))
            kinds = set(map(type, values))
            if any(map(self._name_results, set(map(tuple, objects)))):
                if has_results or list in kinds:
                    return True
                has_results = True
            lists = (
                []
                if len(objects) == len(level)
                else [node for node in level if isinstance(node, (list, tuple))]
            )
            level = list(chain.from_iterable(lists))
            if not kinds.isdisjoint([dict, list]):
                level += compress(values, map(isinstance, values, repeat((dict, list))))
        return False

    def parted(self, node: object, depth: int) -> Parted:
        if depth > records.DEPTH_LIMIT:
            return Parted(node)
        if isinstance(node, list | tuple):
            return self._parted_list(node, depth)
        if not isinstance(node, Mapping):
            return Parted(node)
        inner = {key: value for key, value in node.items() if _is_container(value)}
        if not inner:
            return Parted(node)
        if self._name_results(tuple(key for key in node if key not in inner)):
            return self._parted_record(node, inner, depth)
        parts = {key: self.parted(value, depth + 1) for key, value in inner.items()}
        outer = {**node, **{key: part.outer for key, part in parts.items()}}
        return Parted(outer, {key: part.nested for key, part in parts.items() if part.nested})

    def _parted_list(self, items: Sequence[object], depth: int) -> Parted:
        parts = [self.parted(item, depth + 1) for item in items]
        nested = [
            {**_labels(part.outer), **record}
            for part in parts
            if isinstance(part.outer, dict) and part.nested
            for record in records.records_in(part.nested, self._is_header)
        ]
        return Parted([part.outer for part in parts], nested)

    def _parted_record(
        self, record: Mapping[Hashable, object], inner: Mapping[Hashable, object], depth: int
    ) -> Parted:
        are_columns = self._name_results(tuple(inner))
        holders = {
            key: value
            for key, value in inner.items()
            if self._has_results(value, depth) or (are_columns and quantity_of(str(key)))
        }
        # "overall_precision" says that what stands beside it are its parts, as seqeval's entities are.
        own = filter(None, (quantity_of(str(key)) for key in record if key not in inner))
        sums_up = {statistic(named.label) for named in own} == {"total"}
        others = {
            key: value
            for key, value in holders.items()
            if not _is_breakdown(str(key), sums_up and isinstance(value, Mapping))
        }
        try:
            nested = records.records_in(others, self._is_header)
        except InputError:  # Lists of several lengths, as a curve has, are no table to choose.
            nested = []
        outer = dict(record)
        for key, value in holders.items():
            if nested and key in others:
                self.moved.append(str(key))
                del outer[key]
            elif key in others or records.is_list(value):
                self.unread.append(str(key))
                del outer[key]
        return Parted(outer, nested)

    def _has_results(self, node: object, depth: int) -> bool:
        if depth > records.DEPTH_LIMIT:
            return False
        if isinstance(node, Mapping):
            return self._name_results(tuple(node)) or self._has_results(list(node.values()), depth)
        return isinstance(node, list) and any(self._has_results(item, depth + 1) for item in node)


def _is_container(value: object) -> bool:
    return isinstance(value, Mapping) or records.is_list(value)


def _is_breakdown(key: str, is_summed_up: bool = False) -> bool:
    """
    >>> _is_breakdown("ents_per_type"), _is_breakdown("per_model"), _is_breakdown("svm")
    (True, False, False)
    """
    words = words_of(key)
    is_part = is_summed_up or any(map(BREAKDOWN.fullmatch, words))
    return is_part and all(name_rank(word) is None for word in words)


def _labels(record: Mapping[Hashable, object]) -> dict[Hashable, object]:
    """What a record says that also holds for those within it, such as its data set."""
    texts = {key: value for key, value in record.items() if isinstance(value, str)}
    return {
        key: text for key, text in texts.items() if name_rank(str(key)) is None and not quantity_of(str(key))
    }
