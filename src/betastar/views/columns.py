"""Columns that several kinds of table share."""

from collections.abc import Collection, Sequence
from itertools import chain

from betastar.model.groups import Key
from betastar.model.maps import MapScorer
from betastar.model.scores import Scorer
from betastar.views.document import Column


def group_columns(keys: Sequence[Key], taken: Collection[str] = ()) -> list[Column]:
    """One for each thing that sets the groups apart. `taken` are the keys of the table's other columns."""
    return [
        Column(f"group_{name}" if name in taken else name, name, [key.get(name) for key in keys])
        for name in dict.fromkeys(chain.from_iterable(keys))
    ]


def scorer_columns(scorers: Sequence[Scorer | MapScorer], taken: Collection[str] = ()) -> list[Column]:
    """Each scorer's group and name."""
    groups = group_columns([each.group for each in scorers], taken)
    return [*groups, Column("method", "Method", [each.method for each in scorers])]
