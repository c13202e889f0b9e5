"""What a resample draws: whole clusters, or single cases. Cases with the same counts share a pattern."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from betastar.core.arrays import Array, Ints
from betastar.core.grouping import in_order_met
from betastar.model.counts.outcomes import CaseLabels, Outcomes
from betastar.model.counts.table import CountTable

WORTH_MERGING = 16
"""Drawing how often a pattern comes up costs about as much as drawing so many cases."""
SMALL_KEYS = 2**16


@dataclass(frozen=True, eq=False)
class Patterns:
    """They are numbered by what they hold, so no order of rows, classes or methods changes a draw."""

    outcomes: Outcomes
    """Those of one member of each pattern. A member is a case, or all the cases of a cluster."""
    of_case: Ints
    """The pattern of each case in `outcomes`."""
    sizes: Ints
    """How many members each pattern has."""

    @classmethod
    def of(cls, table: CountTable) -> Self:
        outcomes, sizes = table.outcomes, None
        # Cases with the same counts at one threshold differ at another.
        if table.clusters is None and table.choice is None:
            keys = _label_keys(outcomes) if isinstance(outcomes, CaseLabels) else _hashes(outcomes, table)
            firsts, copies = _distinct(keys)
            if len(copies) * WORTH_MERGING <= len(table):
                outcomes, sizes = outcomes.of_cases(firsts), copies
        member = np.arange(len(outcomes)) if table.clusters is None else in_order_met(table.clusters)[0]
        order = _in_order(outcomes, member, table)
        sizes = np.ones(len(order), int) if sizes is None else sizes[order]
        return cls(outcomes, order.argsort()[member], sizes)

    def __len__(self) -> int:
        return len(self.sizes)


def _in_order(outcomes: Outcomes, member: Ints, table: CountTable) -> Ints:
    """By their counts. Members that share those are alike, unless they have scores. Then ids decide."""
    hashes, keys = _hashes(outcomes, table), np.zeros(member.max() + 1, np.uint64)
    np.add.at(keys, member, hashes ^ (hashes >> 29))
    if table.choice is None or table.cases is None:
        return keys.argsort(kind="stable")
    ids = table.case_names().astype(str)
    by_id = member[np.lexsort((ids, np.char.str_len(ids)))]
    return np.lexsort((np.unique(by_id, return_index=True)[1], keys))


def _distinct(keys: Array) -> tuple[Ints, Ints]:
    """Where each key first appears, in rising order, and how often it does."""
    if keys.dtype != np.uint16:
        keys = np.unique(keys, return_inverse=True)[1]
    sizes = np.bincount(keys)
    firsts = np.full(len(sizes), len(keys))
    # Most tables show all their patterns early.
    for head in (keys[:SMALL_KEYS], keys):
        np.minimum.at(firsts, head, np.arange(len(head)))
        if (firsts < len(keys))[sizes > 0].all():
            break
    order = firsts.argsort()[: np.count_nonzero(sizes)]
    return firsts[order], sizes[order]


def _label_keys(labels: CaseLabels) -> Array:
    """A number that only cases with the same labels share. It is quicker to work out than `_hashes`."""
    columns, base = [labels.truth, *labels.predicted], labels.classes + 1
    is_small = base ** len(columns) <= SMALL_KEYS
    factors = base ** np.arange(len(columns), dtype=np.uint16) if is_small else _odd_numbers(len(columns))
    keys = np.zeros(len(labels), factors.dtype)
    for column, factor in zip(columns, factors, strict=True):
        keys += np.multiply(column, factor, dtype=keys.dtype, casting="unsafe")
    return keys


def _hashes(outcomes: Outcomes, table: CountTable) -> Array:
    """A number that only cases with the same counts share, and that follows names rather than positions."""
    methods = _places_by_name(table.methods)
    classes = _places_by_name(table.classes or [""] * outcomes.classes)
    factors = _odd_numbers(3 * len(methods) + len(classes))
    of_counts, of_class = factors[len(classes) :].reshape(-1, 3)[methods], factors[classes]
    hashes = np.zeros(len(outcomes), np.uint64)
    for method, by_role in enumerate(of_counts):
        case, class_, *counts = outcomes.entries(method)
        of_entry = np.zeros(len(case), np.uint64)
        for column, factor in zip(counts, by_role, strict=True):
            # Whole numbers and fractions alike differ in the high bits of a double.
            bits = column.astype(float).view(np.uint64)
            of_entry += (bits ^ (bits >> 32) ^ (bits >> 52)) * factor
        np.add.at(hashes, case, of_entry * of_class[class_])
    return hashes


def _places_by_name(names: Sequence[str]) -> Ints:
    return np.argsort(names, kind="stable").argsort()


def _odd_numbers(count: int) -> Array:
    return np.random.default_rng(0).integers(2**64, size=count, dtype=np.uint64) | 1
