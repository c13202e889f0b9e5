"""The ids of cases, and the rows of a submission in the order of the truth."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from betastar.core.arrays import Ints
from betastar.errors import InputError
from betastar.readers.cases.choice import has_fractions, id_rank
from betastar.readers.cases.columns import Column
from betastar.readers.cases.sheet import Sheet
from betastar.readers.cells import SeriesCells
from betastar.readers.table import plain
from betastar.words import listed, quoted

CASE_IDS = ("id", "caseid", "sampleid", "imageid")
"""Unlike a site's id, these may never repeat."""


def find_id(
    sheet: Sheet, others: Sequence[Sheet], used: Sequence[Column], any_heading: bool
) -> Column | None:
    """The column that tells cases apart, or else one that nearly does, so that its repeats are reported."""
    shared = [each for each in sheet.columns if each not in used and all(each.name in own for own in others)]
    ranks = {each: id_rank(each) for each in shared}
    ids = [each for rank in (0, 1) for each in shared if ranks[each] == rank]
    ids += [each for each in shared if any_heading and ranks[each] is None and not has_fractions(each)]
    groups = math.prod(each.distinct for each in used[1:])
    # Files that have ids of their own, under other headings, may have numbered their rows in any order.
    named = [{0, 1} & set(map(id_rank, own.columns)) for own in [sheet, *others] if any_heading]
    has_own = any(named[:1]) and any(named[1:])
    return next(
        chain(
            (each for each in ids if each.distinct == len(each)),
            (each for each in ids if 2 * groups * each.distinct > len(each) or plain(each.name) in CASE_IDS),
            # Row numbers come last, since they match whatever the order of the cases.
            (each for each in shared if ranks[each] == 2 and not has_own and each.distinct == len(each)),
        ),
        None,
    )


class Index:
    """The truth's cases by their id, and by their group as well where each group has the same ids."""

    def __init__(self, ids: Column, by: Sequence[Column]) -> None:
        self.ids = replace(ids, ids=None)
        self.by = by if ids.distinct < len(ids) else []
        if ids.distinct < len(ids):
            _check_once(
                self.ids,
                self._keys(ids, self.by),
                "Or set groups apart with --by, or name another id with --id (none for no id).",
            )

    def rows_of(self, sheet: Sheet) -> Ints:
        """For each case of the truth, its row in a submission."""
        ids = sheet[self.ids.name]
        if isinstance(ids.cells, SeriesCells) and self._sorted is not None:
            # Large files whose ids are just the truth's need no look at single cells.
            places, ordered = self._sorted
            if ids.cells.values.gather(order := ids.cells.values.arg_sort()).equals(ordered):
                return np.asarray(order.to_numpy()[places])
        keys = self._keys(ids, [sheet[column.name] for column in self.by])
        places = np.array([self._places.get(key, -1) for key in keys])
        extra = np.flatnonzero(places < 0)
        times = np.bincount(places[places >= 0], minlength=len(self.ids))
        if times.max() > 1 or len(extra):
            _check_once(ids, keys)
        if len(extra):
            raise ids.error(
                int(extra[0]),
                f"The truth has no case {listed(ids.cells.take(extra).text)}. Use its ids, such as "
                f"{quoted(self.ids.cells.at(int(times.argmin())))}, and drop the rows of other cases.",
            )
        if not times.all():
            absent = listed(self.ids.cells.take(times == 0).text)
            raise InputError(f"{ids.place}: There is no row for {absent}. Give a prediction for every case.")
        return places.argsort()

    @cached_property
    def _sorted(self) -> tuple[Ints, Any] | None:
        """Each case's place among the sorted ids, and those ids."""
        cells = self.ids.cells
        if self.by or not isinstance(cells, SeriesCells) or cells.blank().any():
            return None
        order = cells.values.arg_sort()
        return order.to_numpy().argsort(), cells.values.gather(order)

    @cached_property
    def _places(self) -> dict[Hashable, int]:
        keys = self._keys(self.ids, self.by)
        if "" in keys:
            _check_once(self.ids, keys)
        return dict(zip(keys, range(len(keys)), strict=True))

    @cached_property
    def _by_number(self) -> bool:
        """A spreadsheet turns 007 into 7, and a data frame turns 7 into 7.0."""
        numbers = self.ids.cells.floats
        return bool((np.abs(numbers) < 2**53).all()) and len(np.unique(numbers)) == self.ids.distinct

    def _keys(self, ids: Column, by: Sequence[Column]) -> Sequence[Hashable]:
        keys = ids.cells.floats.tolist() if self._by_number else ids.cells.text
        return list(zip(keys, *(column.cells.text for column in by), strict=True)) if by else keys


def _check_once(ids: Column, keys: Sequence[Hashable], remedy: str = "") -> None:
    if (blank := ids.cells.blank()).any():
        raise ids.error(int(blank.argmax()), f"The id is missing. Fill it in. {remedy}".strip())
    seen: dict[Hashable, int] = {}
    for row, key in enumerate(keys):
        if seen.setdefault(key, row) != row:
            raise ids.error(
                row,
                f"The case {quoted(ids.cells.at(row))} is repeated from {ids.case(seen[key])}. "
                f"Keep one row for each case. {remedy}".strip(),
            )
