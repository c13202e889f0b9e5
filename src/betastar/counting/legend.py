"""What the values in a mask mean, and whether a whole folder of masks bears that out."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from betastar.core.arrays import Bools
from betastar.core.runs import Coded, Runs
from betastar.errors import InputError
from betastar.readers.colours import COLOUR, Value, parse, spell
from betastar.readers.images import Picture, read_mask

Values = frozenset[float]

_CDNET_POSITIVE, _CDNET_IGNORED = frozenset({255}), frozenset({85, 170})
_CDNET = _CDNET_POSITIVE | _CDNET_IGNORED | frozenset(range(51))
_MOST_VALUES = 300
"""Past this many, no further value is worth remembering."""


class Marks(NamedTuple):
    """What a prediction flags, and the non-zero values that it holds."""

    runs: Runs
    values: Values = frozenset()
    presumed: bool = False
    """Its one value is not a listed positive, and is a mark only if the whole folder has no other."""


@dataclass(frozen=True)
class Legend:
    positive: Values = frozenset()
    ignore: Values = frozenset()
    cdnet: bool = False

    @classmethod
    def of(cls, positive: Iterable[Value], ignore: Iterable[Value], convention: str | None) -> Self:
        if convention not in (None, "cdnet"):
            raise InputError(f'There is no convention "{convention}". Give "cdnet", or none.')
        legend = cls(frozenset(map(parse, positive)), frozenset(map(parse, ignore)), convention == "cdnet")
        if both := legend.positive & legend.ignore:
            raise InputError(f"{spell(both)} cannot be both positive and ignored. Give it to one option.")
        return legend

    def truth(self, picture: Picture) -> tuple[Runs, Runs, Values]:
        """The marked pixels, the ignored pixels, and the non-zero values."""
        mask, values = _read(picture)
        positive, ignore = self.positive, self.ignore
        if self.cdnet:
            positive, ignore = _CDNET_POSITIVE, ignore | _CDNET_IGNORED
            if odd := values - _CDNET - ignore:
                raise InputError(
                    f"{picture.place}: CDnet gives no meaning to {spell(odd)}. Correct it, or --ignore it."
                )
        ignored = _among(mask, ignore)
        marked = _among(mask, positive) if positive else (mask.values != 0) & ~ignored
        return mask.where(marked), mask.where(ignored), values

    def prediction(self, picture: Picture, by_value: bool = False) -> Marks:
        mask, values = _read(picture)
        by_value = by_value or self.picks_from(values) or not values.isdisjoint(self.positive)
        chosen = _among(mask, self.positive) if by_value else mask.values != 0
        return Marks(mask.where(chosen), values, not by_value)

    def picks_from(self, values: Collection[float]) -> bool:
        """Whether masks with these non-zero values flag only the listed positives."""
        return bool(self.positive) and (len(values) > 1 or 0 in self.positive)


@dataclass
class Ledger:
    """The non-zero values met so far in the truth, or in one method's masks, each with its first file."""

    legend: Legend
    method: str | None = None
    first: dict[float, str] = field(default_factory=dict)

    def add(self, values: Values, picture: Picture | None) -> None:
        if picture and len(self.first) < _MOST_VALUES:
            for value in values:
                self.first.setdefault(value, picture.place)

    @property
    def ambiguous(self) -> bool:
        settled = self.legend.positive or (self.legend.cdnet and self.method is None)
        return not settled and len(self._open) > 1

    @property
    def _open(self) -> list[float]:
        return [value for value in self.first if self.method is not None or value not in self.legend.ignore]

    def close(self) -> list[str]:
        """Refuse values that the options leave unexplained, and say how the others were read."""
        if self.ambiguous:
            raise InputError(f"{self.first[self._open[1]]}: {self._question()}")
        return self._truth_notes() if self.method is None else self._method_notes()

    def _question(self) -> str:
        values = self._open
        whose = "the truth holds" if self.method is None else f'the masks of "{self.method}" hold'
        question = (
            f"{whose} several non-zero values: {spell(values)}. Say which mark a defect with --positive"
        )
        if self.method is not None:
            return f"{question}, or, if these are scores, use betastar maps."
        hint = " For CDnet, use --convention cdnet." if 170 in values and _CDNET.issuperset(values) else ""
        return f"{question}, and which are not to be counted with --ignore.{hint}"

    def _truth_notes(self) -> list[str]:
        positive, ignore = frozenset() if self.legend.cdnet else self.legend.positive, self.legend.ignore
        held = {0, *self.first}
        absent = (positive | ignore) - held
        colour_for_grey = any(value >= COLOUR for value in absent & ignore) and max(held) < COLOUR
        if (positive and absent >= positive) or colour_for_grey:
            raise InputError(
                f"The truth never holds {spell(absent)}. Its values are {spell(held)}. "
                "Choose among those, and repeat --positive or --ignore for each."
            )
        notes = [f"The truth never holds {spell(absent)}."] if absent else []
        if positive and (rest := held - positive - ignore - {0}):
            notes.append(f"In the truth, the background includes {spell(rest)}.")
        return notes

    def _method_notes(self) -> list[str]:
        positive, held = self.legend.positive, set(self.first)
        if not held or not self.legend.picks_from(held):
            plain = positive and held - positive
            return (
                [f'The masks of "{self.method}" hold only {spell(held)}, which is read as a mark.']
                if plain
                else []
            )
        if positive.isdisjoint(held | {0}):
            raise InputError(
                f'{next(iter(self.first.values()))}: the masks of "{self.method}" hold {spell(held)}, but '
                f"never {spell(positive)}. Add their mark to --positive, or use betastar maps for scores."
            )
        rest = held - positive
        return [f'In the masks of "{self.method}", the background includes {spell(rest)}.'] if rest else []


def _read(picture: Picture) -> tuple[Coded, Values]:
    mask = read_mask(picture)
    highest = mask.values.max()
    if highest and np.count_nonzero(mask.values == highest) == np.count_nonzero(mask.values):
        return mask, frozenset([highest.item()])
    return mask, frozenset(np.unique(mask.values)[-_MOST_VALUES:].tolist()) - {0}


def _among(mask: Coded, values: Values) -> Bools:
    chosen = np.zeros(len(mask.values), dtype=bool)
    for value in values:
        chosen |= mask.values == value
    return chosen
