"""What a report is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import singledispatch

from betastar.model.study import Study
from betastar.model.verdict import Verdict
from betastar.views.document import Table, Text, describe


@dataclass(frozen=True)
class Figures:
    """A result's charts: all of them, or those with these names."""

    result: object
    names: Sequence[str] | None = None


@dataclass(frozen=True)
class Picture:
    png: bytes
    caption: str


@dataclass(frozen=True)
class Gallery:
    pictures: Sequence[Picture]


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence["Part"]


@dataclass(frozen=True)
class Beside:
    """Parts side by side, where there is room."""

    parts: Sequence["Part"]


Part = Text | Table | Figures | Gallery | Section | Beside | Verdict | Study
"""A `Verdict` or a `Study` stands for its whole report, with its slider and figures."""


@singledispatch
def parts(result: object) -> list[Part]:
    """A result's report, from top to bottom."""
    return [*describe(result), Figures(result)]
