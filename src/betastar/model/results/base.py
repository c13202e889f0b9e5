"""What all results share: they cannot be changed, and print well in a terminal and in a notebook."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

import betastar
from betastar.core.arrays import read_only
from betastar.model.results.requirement import Requirement


class ReadOnly:
    """Base of a frozen dataclass, which freezes the arrays in its fields too."""

    def __post_init__(self) -> None:
        arrays = {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        vars(self).update({name: read_only(value) for name, value in arrays.items()})


class _Printer(Protocol):
    """IPython's."""

    def text(self, text: str, /) -> None: ...


class Result(ReadOnly):
    """Base of the frozen dataclasses that the library returns."""

    # The package finds `render` on first use, so the model need not import its views.
    def __str__(self) -> str:
        return betastar.render(self, "table")

    def _repr_html_(self) -> str:
        return betastar.render(self, "html")

    def _repr_pretty_(self, printer: _Printer, cycle: bool) -> None:
        printer.text(str(self))


@dataclass(frozen=True)
class Rejected:
    """A submission that was set aside, so that the rest could be ranked."""

    method: str
    reason: str
    """It can be sent to the entrant as it is."""
    remedies: tuple[str, ...] = ()
    """Options with which the organiser might have it ranked after all."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RankingResult(Result):
    """Base of what a ranking function returns. Of results within results, only the outermost fills these."""

    requirement: Requirement | None = None
    rejected: tuple[Rejected, ...] = ()
