"""Labels and sets of labels, however they are spelled. All spellings of a label share one key."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from itertools import chain

import numpy as np

from betastar.core.arrays import Bools, Ints, ranges
from betastar.core.grouping import Coder
from betastar.errors import InputError
from betastar.model.arguments import several
from betastar.readers.cases.columns import COLLECTIONS, CaseColumn
from betastar.readers.cases.options import CaseOptions, Spelling
from betastar.readers.cells import Cells, as_text
from betastar.spelling import option

MISSING = frozenset(["", "nan", "na", "n/a", "#n/a", "<na>", "null", "?"])
WORDS = {"true": "1", "false": "0"}
FLAGS = {"1": 1, "yes": 1, "0": 0, "no": 0}
ZERO_AND_ONE = frozenset(["0", "1"])
NUMBER = re.compile(r"[-+]?(\d{1,40}([.,]\d{0,40})?|[.,]\d{1,40})(e[-+]?\d{1,2})?")
_LIST = re.compile(r"""[\[{(]\s*(['"].*['"],?|[\d\s,]*)\s*[\]})]|set\(\)""", re.DOTALL)


@lru_cache(2**16)
def key(label: str) -> str:
    """What all spellings of a label share. A single letter keeps its case, since "a" and "A" may be classes.

    >>> [key(label) for label in ("TRUE", "1,0", "−1", "Scratch", "A", "NaN")]
    ['1', '1', '-1', 'scratch', 'A', '']
    """
    folded = unicodedata.normalize("NFKC", label).casefold().replace("−", "-")
    folded = folded.replace("\N{ZERO WIDTH SPACE}", "")
    folded = re.sub(r"^label_(?=\d+$)", "", folded)  # What Hugging Face calls a class that has no name.
    if NUMBER.fullmatch(folded):
        return f"{(Decimal(folded.replace(',', '.')) + 0).normalize():f}"
    if folded in MISSING:
        return ""
    return WORDS.get(folded, folded) if len(label) > 1 else label


def keys_of(column: CaseColumn) -> set[str]:
    return set(map(key, column.texts))


def key_for(spelling: Spelling | None) -> Callable[[str], str]:
    return str if spelling == "exact" else key


def by_key(given: object, spelling: Spelling | None) -> dict[str, str]:
    """The labels of an option."""
    return {key_for(spelling)(text): text for text in map(as_text, several(given))}


def is_fraction(text: str) -> bool:
    return bool(re.fullmatch(r"-?\d+\.\d+", key(text)))


def differences(one: CaseColumn, other: CaseColumn) -> Bools:
    """Where two columns have other labels."""
    coder = Coder[str]()
    first, second = (coder(list(map(key, side.texts))).take(side.codes) for side in (one, other))
    return np.asarray(first != second)


def holds_lists(column: CaseColumn) -> bool:
    """Whether its cells are lists, or lists as Python and JSON write them."""
    if column.cells.is_typed:
        return False
    cells = column.sample.cells
    is_written = any(cells.text) and all(map(_LIST.fullmatch, filter(None, cells.text)))
    return is_written or any(isinstance(cell, COLLECTIONS) for cell in cells.values)


def members(column: CaseColumn, options: CaseOptions) -> tuple[Ints, CaseColumn]:
    """The case of each label in a column of sets, and those labels as one long column."""
    values = column.cells.values
    has_collections = any(isinstance(cell, COLLECTIONS) for cell in column.sample.cells.values)
    if isinstance(values, np.ndarray) and has_collections:
        codes, cells = np.arange(len(column)), values.tolist()
    else:
        codes, cells = column.codes, column.texts
    sets = [_parts(cell, options.label_separator) for cell in cells]
    if not options.label_separator:
        _check_no_flags(sets, column)
    key_of = key_for(options.spelling)
    sets = [list({key_of(label): label for label in labels if key_of(label)}.values()) for labels in sets]
    set_sizes = np.array(list(map(len, sets)))
    sizes, starts = set_sizes.take(codes), (set_sizes.cumsum() - set_sizes).take(codes)
    rows = np.arange(len(column)).repeat(sizes)
    labels = Cells.of(chain.from_iterable(sets)).take(ranges(starts, sizes))
    # Its own cells are dropped first, so that only where each case stands is repeated.
    places = replace(column, cells=Cells.constant("", len(column))).take(rows)
    return rows, replace(places, cells=labels)


def _check_no_flags(sets: Sequence[Sequence[str]], column: CaseColumn) -> None:
    widths = set(map(len, sets))
    if len(widths) == 1 and widths != {1} and set(chain.from_iterable(sets)) == ZERO_AND_ONE:
        raise InputError(
            f"{column.place}: Its lists may be a 0 or 1 for each class, as in [1, 0, 0]. Give each class a "
            f"column. Only if 0 and 1 are themselves the labels, give {option('label_separator', ',')}."
        )


def _parts(cell: object, separator: str | None) -> list[str]:
    if isinstance(cell, COLLECTIONS):
        return list(map(as_text, cell))
    if _LIST.fullmatch(text := as_text(cell)):
        return list(map("".join, re.findall(r"""'([^']*)'|"([^"]*)"|(\d+)""", text)))
    return [part.strip() for part in text.split(separator)] if separator else [text]


def joined_labels(texts: Sequence[str]) -> tuple[str, str] | None:
    """A text that seems to join labels which other texts hold too, and the mark between them.

    >>> joined_labels(["joy", "joy;love"]), joined_labels(["good", "very good", "very bad"])
    (('joy;love', ';'), None)
    """
    known, everything = set(texts), "".join(texts)
    for mark in filter(everything.__contains__, ";|,+ "):
        sets = {text: {part.strip() for part in text.split(mark)} for text in texts}
        times = Counter(part for parts in sets.values() for part in parts)
        for text, parts in sets.items():
            if mark not in text or re.fullmatch(r"-?\d+,0+", text):
                continue
            # The later marks also stand within a label, so they take more evidence.
            if mark in ";|":
                is_joined = any(times[part] > 1 for part in parts)
            elif mark == ",":
                is_joined = not known.isdisjoint(parts)
            else:
                is_joined = parts <= known
            if is_joined:
                return text, mark
    return None
