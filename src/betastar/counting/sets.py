"""From a set of items for each case to a count table. An item is right if its case's truth holds it."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from betastar.core.arrays import Ints
from betastar.core.grouping import Coder, positions
from betastar.model.counts.outcomes import CellCounts, CountEntries
from betastar.model.counts.table import CountTable

Item = TypeVar("Item", bound=Hashable)


class _Items(NamedTuple):
    case: Ints
    class_: Ints


def set_table(
    truth: Sequence[Collection[Item]],
    methods: Mapping[str, Sequence[Collection[Item]]],
    class_of: Callable[[Item], str] | None = None,
    chosen: Sequence[str] = (),
) -> CountTable:
    """All have the same cases in one order. A repeated item counts once. `chosen` narrows the classes.

    >>> set_table([{"US", "Na"}, set()], {"mine": [["us", "Na", "Na"], ["Rome"]]}).outcomes.by_class().fp
    array([[2]])
    """
    coder = Coder[str]()

    def items_of(sets: Iterable[set[Item]]) -> _Items:
        """Each set is dropped before the next is made, which is much faster than keeping them all."""
        if class_of is None:
            case = np.arange(len(truth)).repeat(np.fromiter(map(len, sets), np.intp))
            return _Items(case, np.zeros_like(case))
        sizes: list[int] = []
        names: list[str] = []
        for items in sets:
            sizes.append(len(items))
            names += map(class_of, items)
        return _Items(np.arange(len(truth)).repeat(sizes), coder(names))

    true, true_classes = items_of(map(set, truth)), sorted(coder.distinct)
    entries = [
        _entries(true, items_of(map(set, given)), items_of(map(set.intersection, map(set, truth), given)))
        for given in methods.values()
    ]
    # A set has no order, so the classes go by name: the truth's, and then those that only a method has.
    classes = tuple(dict.fromkeys(chosen or [*true_classes, *sorted(coder.distinct)]))
    if classes:
        places = positions(classes)
        renumbered = np.array([places.get(name, -1) for name in coder.distinct], np.int64)
        entries = [_with_classes(counts, renumbered) for counts in entries]
    outcomes = CellCounts.of_entries(entries, len(truth), len(classes) or 1)
    return CountTable(tuple(methods), outcomes, classes, average="micro", matched="sets")


def _entries(true: _Items, given: _Items, hits: _Items) -> CountEntries:
    """Each true item is a miss, and each given one a false alarm, until a hit takes back one of both."""
    case, class_ = map(np.concatenate, zip(true, given, hits, strict=True))
    sizes = [len(true.case), len(given.case), len(hits.case)]
    tp, fp, fn = (np.array(steps, np.int8).repeat(sizes) for steps in ([0, 0, 1], [0, 1, -1], [1, 0, -1]))
    return CountEntries(case, class_, tp, fp, fn)


def _with_classes(entries: CountEntries, renumbered: Ints) -> CountEntries:
    """A class that is numbered −1 is left out."""
    class_ = renumbered[entries.class_]
    return CountEntries(*(column[class_ >= 0] for column in entries._replace(class_=class_)))
