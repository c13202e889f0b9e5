"""Read a set of items for each case, from the same tables and submissions as labels."""

import ast
import json
import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np

from betastar.errors import Answer, InputError
from betastar.readers.cases import CaseOptions, Cases, read_cases
from betastar.readers.cases.columns import COLLECTIONS, CaseColumn
from betastar.readers.cases.headings import PREDICTING
from betastar.readers.cases.methods import Candidates, Method, Reader, Reasons
from betastar.readers.cases.options import Spelling
from betastar.readers.cases.spellings import key, key_for
from betastar.readers.cases.truth import Note, Truth
from betastar.readers.cells import as_text
from betastar.spelling import option
from betastar.words import listed, quoted

Sets = Sequence[Collection[Any]]
"""The items of each case, fit for a set. Where they have classes, each is a pair of its class and itself."""

MARKS = ";|,\t "
_WRITTEN_LIST = re.compile(r"\[.*|[{(].*[})]|set\(\)", re.DOTALL)
_STRING = re.compile(r"""('(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?)(\s+(?=['"]))?""")


def read_sets(
    y_true: object, y_pred: object, options: CaseOptions, class_key: str | int | None
) -> tuple[Sets, Cases[Sets]]:
    """The truth's items and the methods'. `class_key` is a key, or a position from 1, of an item's class."""
    if isinstance(y_true, Mapping):
        options = replace(options, id=list(map(str, y_true)))
        y_pred = _in_order(y_true, y_pred)
        y_true = list(y_true.values())
    make_reader = partial(ItemReader, class_key=class_key, spelling=options.spelling)
    options = replace(options, spelling=options.spelling or "exact", has_items=True)
    cases = read_cases(y_true, y_pred, make_reader, options)
    return cases.true, cases


class ItemReader(Reader[Sets]):
    holds = "sets"

    def __init__(self, truth: Truth, class_key: str | int | None, spelling: Spelling | None) -> None:
        super().__init__(truth)
        self.class_key, self.spelling, self.separator = class_key, spelling, truth.options.label_separator
        self._spelled = key_for(spelling or "exact")
        if len(truth.columns) > 1:
            raise InputError(
                f"The truth is {len(truth.columns)} columns. Give one, with the items of each case."
            )
        self.has_lists = _has_lists(truth.columns[0])
        self._given = self._lists(truth.columns[0])
        self.true = self._sets(self._given, truth.columns[0])

    def overview(self) -> str:
        return "Items are compared " + ("as labels are." if self.spelling == "loose" else "exactly.")

    def unfit(self, columns: Sequence[CaseColumn], candidates: Candidates) -> Reasons:
        with_lists = set(filter(_has_lists, columns))
        others = [col for col in columns if col not in with_lists and col not in candidates.like_truth]
        if self.separator or not with_lists:
            others = [column for column in others if not self._may_hold_items(column)]
        return dict.fromkeys(others, "not sets")

    def methods(self, columns: Sequence[CaseColumn], candidates: Candidates) -> list[Method]:
        # JSON gives the keys of an object columns of their own, and leaves the cell blank.
        for column in candidates.columns:
            if any(column.name.startswith(f"{taken.name}.") for taken in columns):
                raise column.error(
                    int(column.cells.blank().argmin()), "It is an object, not a list. Put it in [ ]."
                )
        return super().methods(columns, candidates)

    def read(self, method: Method) -> tuple[Sets, Sequence[Note]]:
        column = method.columns[0]
        lists = self._lists(column)
        self._check_forms(lists, column)
        return self._sets(lists, column), ()

    def _may_hold_items(self, column: CaseColumn) -> bool:
        """Text is a method's if it is headed so, or has any item of the truth."""
        if column.role in PREDICTING:
            return column.kind != "fractions" or self.truth.columns[0].kind == "fractions"
        parts = (part for text in column.texts for part in self._cut(text))
        return not self._true_texts.isdisjoint(map(self._spelled, parts))

    @cached_property
    def _true_texts(self) -> set[str]:
        return {self._spelled(as_text(item)) for items in self._given for item in items}

    def _cut(self, text: str) -> list[str]:
        parts = text.split(self.separator) if self.separator else [text]
        return [part for part in map(str.strip, parts) if part]

    def _lists(self, column: CaseColumn) -> Sets:
        """The items of each cell, as they are given."""
        values = column.cells.values
        cells = values.tolist() if isinstance(values, np.ndarray) else values.to_list()
        if set(map(type, cells)) <= {list, tuple, set, frozenset}:
            return list(cells)
        return [self._items(cell, column, row) for row, cell in enumerate(cells)]

    def _items(self, cell: object, column: CaseColumn, row: int) -> Collection[object]:
        if isinstance(cell, COLLECTIONS):
            return cell.tolist() if isinstance(cell, np.ndarray) else cell
        text = as_text(cell)
        if _WRITTEN_LIST.fullmatch(text) and (items := _parsed(text)) is not None:
            return items
        if self.separator or not text:
            return self._cut(text)
        marks = [mark for mark in MARKS if mark in text]
        if not (marks or self.has_lists):
            return [text if isinstance(cell, str) else cell]
        answers = [Answer({"label_separator": mark}, "cut the cells there") for mark in marks[:1]]
        unused = [mark for mark in MARKS if not any(mark in other for other in column.texts)]
        answers += [Answer({"label_separator": mark}, "each such cell is one item") for mark in unused[:1]]
        raise column.error(row, f'{quoted(text)} is no list. Write its items as in ["a", "b"].', *answers)

    def _sets(self, lists: Sets, column: CaseColumn) -> Sets:
        is_loose = self.spelling == "loose"
        needs_work = is_loose or self.class_key is not None
        if not needs_work and set(map(type, chain.from_iterable(lists))) <= {str, int}:
            return lists
        frozen = _loosely if is_loose else _exactly
        sets: list[Collection[object]] = []
        for row, items in enumerate(lists):
            try:
                found = list(map(frozen, items))
                if self.class_key is not None:
                    found = list(zip(map(self._class_of, items), found, strict=True))
            except InputError as error:
                raise column.error(row, error.cause) from None
            except RecursionError:
                raise column.error(row, "An item is nested too deeply. Flatten it.") from None
            # As among labels, NA and the like are then no item.
            sets.append([item for item in found if item != ""] if is_loose else found)
        return sets

    def _class_of(self, item: object) -> str:
        where = str(self.class_key)
        if isinstance(item, dict) and where in item:
            found = item[where]
        elif isinstance(item, list | tuple) and where.isdecimal() and 1 <= int(where) <= len(item):
            found = item[int(where) - 1]
        else:
            raise InputError(
                f"An item has no {quoted(where)}, to hold its class. {option('class_column')} is a key of "
                "every object, or a position in every list, counted from 1."
            )
        return self._spelled(as_text(found))

    def _check_forms(self, lists: Sets, column: CaseColumn) -> None:
        """Stop at a method none of whose items could ever be right, as lists cannot among objects."""
        if self.spelling or not any(lists) or not any(self._given):
            return
        if _form(next(chain.from_iterable(lists))) == _form(next(chain.from_iterable(self._given))):
            return
        forms, true = ({*map(_form, chain.from_iterable(side))} for side in (lists, self._given))
        if forms.isdisjoint(true):
            answers = [Answer({"spelling": "exact"}, "count them all as wrong")]
            if forms | true == {"text", "numbers"}:
                answers.insert(0, Answer({"spelling": "loose"}, 'read "1" as 1'))
            # Keys that differ from item to item may be the answers themselves.
            wanted = min(true) if len(true) == 1 else "the task has them"
            raise InputError(f"{column.place}: Its items are {min(forms)}. Give them as {wanted}.", *answers)


def _in_order(truth: Mapping[object, object], methods: object) -> dict[object, list[object]]:
    """Each method's sets by their cases, as the truth has them."""
    if not isinstance(methods, Mapping) or not all(isinstance(sets, Mapping) for sets in methods.values()):
        raise InputError("The truth is a dict of cases. Give each method as one too, by the method's name.")
    for name, sets in methods.items():
        if odd := sets.keys() ^ truth.keys():
            cases = listed(sorted(map(str, odd)))
            raise InputError(
                f"Only one of {quoted(str(name))} and y_true has {cases}. Give both the same cases."
            )
    return {name: [sets[case] for case in truth] for name, sets in methods.items()}


def _has_lists(column: CaseColumn) -> bool:
    cells = column.sample.cells
    written = (text for text in cells.text if _WRITTEN_LIST.fullmatch(text))
    return any(isinstance(cell, COLLECTIONS) for cell in cells.values) or any(
        _parsed(text) is not None for text in written
    )


def _parsed(text: str) -> Collection[object] | None:
    """A list as JSON, Python or NumPy writes it. NumPy leaves out the commas."""
    try:
        try:
            value = json.loads(text)
        except ValueError:
            value = ast.literal_eval(_STRING.sub(lambda found: found[1] + ("," if found[2] else ""), text))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    return value if isinstance(value, list | tuple | set) else None


def _exactly(item: object) -> Hashable:
    """The keys of an object may come in any order, and the parts of a list may not."""
    if isinstance(item, bool):
        return bool, item  # Python takes true for 1.
    if isinstance(item, str | int | float):
        return item
    if isinstance(item, dict):
        return frozenset(zip(item, map(_exactly, item.values()), strict=True))
    if isinstance(item, set | frozenset):
        return frozenset(item)
    return tuple(map(_exactly, item)) if isinstance(item, Iterable) else item


def _loosely(item: object) -> Hashable:
    if isinstance(item, dict):
        return frozenset(zip(item, map(_loosely, item.values()), strict=True))
    if isinstance(item, set | frozenset):
        return frozenset(map(_loosely, item))
    return tuple(map(_loosely, item)) if isinstance(item, COLLECTIONS) else key(as_text(item))


def _form(item: object) -> str:
    if isinstance(item, dict):
        return f"objects with the keys {listed(sorted(map(str, item)), most=20)}"
    if isinstance(item, COLLECTIONS):
        return f"lists of {len(item)}"
    return "text" if isinstance(item, str) else "numbers"
