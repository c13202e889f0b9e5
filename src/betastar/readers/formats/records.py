"""JSON and JSON Lines, in the shapes that people and libraries save."""

import json
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TypeGuard

from betastar.errors import InputError
from betastar.readers.cells import as_text
from betastar.readers.table import IsHeader, Table, check_size
from betastar.words import quoted

DEPTH_LIMIT = 32
TOO_DEEP = f"It is nested more than {DEPTH_LIMIT} levels deep. Save the table as a list of records."
KEY = re.compile("(sub)*key")
INK = re.compile(r"\S")

Record = Mapping[Hashable, object]


def parse(text: str) -> object:
    """One JSON value, or the list of those that follow one another."""
    decode = json.JSONDecoder(object_pairs_hook=_object).raw_decode
    values, end = [], 0
    try:
        while ink := INK.search(text, end):
            value, end = decode(text, ink.start())
            values.append(value)
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    except InputError:
        raise
    except ValueError as error:
        raise InputError(
            f"It is not valid JSON ({error}). Correct it: JSON has double quotes, "
            "no comments and no comma after a last item."
        ) from None
    return values[0] if len(values) == 1 else values


def tabulate(value: object, is_header: IsHeader) -> Table:
    if _is_list_of_lists(value):
        return _of_rows(value)
    search = _Search(is_header)
    if records := list(search.records(value, {}, 0)):
        return replace(Table.of_records(records), form="records" if search.has_rows else "object")
    if isinstance(value, Mapping):
        if value and all(isinstance(record, Mapping) for record in value.values()):
            return Table.of_records([{"key": key, **_flat(record, 1)} for key, record in value.items()])
        return _of_rows(list(value.items()), ["key", "value"])
    if not is_list(value):
        return Table.of_records([])
    records = _flattened(value, 0)
    return Table.of_records(records) if records else _of_rows([[cell] for cell in value])


def records_in(value: object, is_header: IsHeader) -> list[Record]:
    return list(_Search(is_header).records(value, {}, 0))


def _of_rows(rows: Sequence[Sequence[object]], header: Sequence[str] = ()) -> Table:
    return replace(Table.of_rows(rows, header), form="records")


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found = dict(pairs)
    if len(found) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"The key {quoted(key)} appears twice in one object. Rename or remove one.")
    return found


@dataclass
class _Search:
    is_header: IsHeader
    has_rows: bool = False
    """Whether records were found in a list or under their names, however few."""

    def records(self, node: object, outer: Record, depth: int) -> Iterator[Record]:
        """The records that have a header for keys, each with the values and keys that enclose it."""
        if depth > DEPTH_LIMIT:
            raise InputError(TOO_DEEP)
        if is_list(node):
            yield from self._listed(node, outer, depth)
        elif isinstance(node, Mapping):
            if (rows := _by_rows(node)) is None:
                rows = _by_columns(node, self.is_header)
            if rows is not None:
                yield from self._listed(rows, outer, depth)
            elif _heads(
                [key for key, value in node.items() if not isinstance(value, Mapping)], self.is_header
            ):
                yield {**outer, **scalars(node, depth)}
            else:
                yield from self._keyed(node, outer, depth)

    def _listed(self, items: Sequence[object], outer: Record, depth: int) -> Iterator[Record]:
        records = _flattened(items, depth)
        if _heads(dict.fromkeys(chain.from_iterable(records)), self.is_header):
            self.has_rows = True
            yield from ({**outer, **record} for record in records) if outer else records
        else:
            for item in items:
                for record in self.records(item, outer, depth + 1):
                    self.has_rows = True
                    yield record

    def _keyed(self, node: Record, outer: Record, depth: int) -> Iterator[Record]:
        found = {key: list(self.records(value, {}, depth + 1)) for key, value in node.items()}
        holders = [key for key, records in found.items() if records]
        if len(holders) == 1 and _only_wraps(node, holders[0], depth):
            beside = scalars({key: value for key, value in node.items() if key != holders[0]}, depth)
            yield from ({**outer, **beside, **record} for record in found[holders[0]])
        elif holders:
            self.has_rows = True
            beside = {key: value for key, value in node.items() if isinstance(value, str | int | float)}
            for key, value in node.items():
                # A run that failed is still a row, so that it is named when it is left out.
                failed = [_flat(value or {}, depth)] if value is None or isinstance(value, Mapping) else []
                for record in found[key] or failed:
                    yield {
                        "group" if is_list(value) else "key": key,
                        **outer,
                        **beside,
                        **_one_level_down(record),
                    }


def _one_level_down(record: Record) -> Record:
    """Its "key" becomes "subkey", to make room for the key around it."""
    return {f"sub{field}" if KEY.fullmatch(str(field)) else field: cell for field, cell in record.items()}


def _only_wraps(node: Record, key: Hashable, depth: int) -> bool:
    """Whether the one key that holds results is a word like "results", rather than a method's name."""
    held = node[key]
    if not isinstance(held, Mapping) or any(isinstance(value, Mapping) for value in held.values()):
        return True
    alike = [value for value in node.values() if isinstance(value, Mapping) and value.keys() & held.keys()]
    return len(alike) == 1 and (depth > 0 or len(node) > 1 or key in ("metrics", "results", "scores"))


def _by_rows(node: Record) -> list[Record] | None:
    """The records of an object that holds a header and rows, as pandas writes it."""
    header, rows = node.get("columns", node.get("headers")), node.get("data", node.get("rows"))
    if not (is_list(header) and is_list(rows)):
        return None
    full = [row for row in rows if is_list(row) and len(row) == len(header)]
    if len(full) < len(rows):
        return None
    index = node.get("index")
    keys = index if is_list(index) and len(index) == len(rows) else [None] * len(rows)
    headings = list(map(as_text, header))
    return [
        {"key": key, **dict(zip(headings, row, strict=True))} for key, row in zip(keys, full, strict=True)
    ]


def _by_columns(node: Record, is_header: IsHeader) -> list[Record] | None:
    """The records of an object that holds one list or one object a column."""
    lists = {key: value for key, value in node.items() if is_list(value)}
    first_cells = (cell for column in lists.values() for cell in islice(column, 1))
    if _heads(lists, is_header) and not any(isinstance(cell, Mapping) for cell in first_cells):
        if len(set(map(len, lists.values()))) > 1:
            lengths = [f"{quoted(str(key))} has {len(column)}" for key, column in lists.items()]
            raise InputError(
                f"Its lists differ in length: {', '.join(lengths[:8])}. Give each one value a row."
            )
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    objects = {key: value for key, value in node.items() if isinstance(value, Mapping)}
    inner = dict.fromkeys(chain.from_iterable(objects.values()))
    if _heads(objects, is_header) and not _heads(inner, is_header):
        check_size(len(inner), len(objects))
        return [
            {"key": key, **{heading: column.get(key) for heading, column in objects.items()}} for key in inner
        ]
    return None


def _flattened(items: Sequence[object], depth: int) -> list[Record]:
    records: list[Record] = [item for item in items if type(item) is dict or isinstance(item, Mapping)]
    nested = dict in map(type, chain.from_iterable(record.values() for record in records))
    return [_flat(record, depth) for record in records] if nested else records


def _flat(record: Record, depth: int) -> Record:
    """Objects within a record become columns such as "metrics.recall"."""
    flat: dict[Hashable, object] = {}
    _add_cells(flat, "", record, depth)
    return flat


def _add_cells(flat: dict[Hashable, object], prefix: str, record: Record, depth: int) -> None:
    if depth > DEPTH_LIMIT:
        raise InputError(TOO_DEEP)
    for key, value in record.items():
        if isinstance(value, dict):
            _add_cells(flat, f"{prefix}{key}.", value, depth + 1)
        else:
            flat[f"{prefix}{key}" if prefix else key] = value


def scalars(record: Record, depth: int) -> Record:
    return {key: cell for key, cell in _flat(record, depth).items() if not is_list(cell)}


def _heads(keys: Iterable[Hashable], is_header: IsHeader) -> bool:
    headings = list(map(str, keys))
    return bool(headings) and is_header(headings)


def _is_list_of_lists(value: object) -> TypeGuard[Sequence[Sequence[object]]]:
    return is_list(value) and all(map(is_list, value))


def is_list(value: object) -> TypeGuard[Sequence[object]]:
    """Arrays and series count too, for a caller who passes a dictionary of them."""
    return isinstance(value, list | tuple) or len(getattr(value, "shape", ())) == 1
