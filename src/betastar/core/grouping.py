"""Values as numbers, and the rows that share a number."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import count
from typing import Generic, TypeVar

import numpy as np

from betastar.core.arrays import Array, Ints

Item = TypeVar("Item")
Name = TypeVar("Name", bound=Hashable)


class Coder(Generic[Name]):
    """Numbers names in the order met, however many batches they come in."""

    def __init__(self) -> None:
        self._known: dict[Name, int] = defaultdict(count().__next__)

    def __call__(self, names: Sequence[Name]) -> Ints:
        return np.fromiter(map(self._known.__getitem__, names), np.int64, len(names))

    @property
    def distinct(self) -> list[Name]:
        return list(self._known)


def coded(names: Sequence[Name]) -> tuple[list[Name], Ints]:
    """The distinct names in the order met, and the position of each name among them.

    >>> coded("bab")
    (['b', 'a'], array([0, 1, 0]))
    """
    coder = Coder[Name]()
    codes = coder(names)
    return coder.distinct, codes


def distinct_values(values: Array) -> Array:
    """In order. Unless counts are asked for, NumPy hashes integers, which for many takes 60 times as long."""
    return np.unique(values, return_counts=True)[0]


def in_order_met(values: Array) -> tuple[Ints, Ints]:
    """A number for each value, from 0 in the order met, and the first row that has each number.

    >>> in_order_met(np.array([7, 3, 7, 5]))
    (array([0, 1, 0, 2]), array([0, 1, 3]))
    """
    values = coded(values.tolist())[1] if values.dtype == object else values
    _, firsts, codes = np.unique(values, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[codes], np.sort(firsts)


def stable_order(codes: Ints) -> Ints:
    """For numbers from 0. NumPy sorts those of up to two bytes by radix."""
    return codes.astype(np.min_scalar_type(codes.max(initial=0)), copy=False).argsort(kind="stable")


def rows_by_code(codes: Ints, count: int = 0) -> list[Ints]:
    """The rows that have each code, for `count` codes at least.

    >>> rows_by_code(np.array([1, 0, 1]), 3)
    [array([1]), array([0, 2]), array([], dtype=int64)]
    """
    return np.split(stable_order(codes), np.bincount(codes, minlength=count).cumsum()[:-1])


def group_by(items: Iterable[Item], key: Callable[[Item], Name]) -> dict[Name, list[Item]]:
    """The items that have each key, in the order met."""
    found: dict[Name, list[Item]] = {}
    for item in items:
        found.setdefault(key(item), []).append(item)
    return found


def grouped(keys: Sequence[Mapping[str, str]]) -> tuple[tuple[Mapping[str, str], Ints], ...]:
    """The cases of each group, from each case's key. Empty keys make no groups."""
    distinct, codes = coded([tuple(key.items()) for key in keys])
    return tuple((dict(key), cases) for key, cases in zip(distinct, rows_by_code(codes), strict=False) if key)


def distinct_keys(keys: Sequence[Ints], possible: int) -> tuple[Ints, Iterable[Ints]]:
    """Those in any of the arrays, in order, and each key's place among them. All are below `possible`."""
    # A table of all possible keys saves a sort, where it is not much larger than the keys.
    if possible > 4 * sum(map(len, keys)):
        listed = distinct_values(np.concatenate(keys))
        return listed, map(listed.searchsorted, keys)
    is_listed = np.zeros(possible, np.bool_)
    for some_keys in keys:
        is_listed[some_keys] = True
    listed, place = np.flatnonzero(is_listed), np.empty(possible, np.intp)
    place[listed] = np.arange(len(listed))
    return listed, map(place.take, keys)


def positions(names: Iterable[Name]) -> dict[Name, int]:
    return {name: position for position, name in enumerate(names)}
