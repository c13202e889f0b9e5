"""What the masks of one folder hold, and how a stop puts that into words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from betastar.counting.images.legend import MOST_VALUES, Contents, Legend
from betastar.readers.images.colours import COLOUR, MOST_SPELLED, word
from betastar.readers.images.pixels import ImageSource

UPPER_HALVES = {1: "0.5-1", 255: "128-255", 65535: "32768-65535"}
"""By the value of white."""


@dataclass
class FolderValues:
    """The values met so far in the masks of one folder, each with its first file."""

    legend: Legend
    values: dict[float, str] = field(default_factory=dict)
    """Without 0, and without the `marks`."""
    marks: dict[float, str] = field(default_factory=dict)
    """Those of masks in which whatever is not 0 is a mark."""
    palette: dict[tuple[int, int], str] = field(default_factory=dict)
    one_hot: bool = False

    def add(self, contents: Contents, source: ImageSource | None) -> None:
        if source is None:
            return
        met = self.marks if contents.only_marks else self.values
        values = sorted(contents.values)
        if len(met) >= MOST_VALUES:
            sought = self.legend.positive.absent_from(met)
            values = [value for value in values if value in sought]
        for value in values:
            met.setdefault(value, source.place)
        if len(self.palette) < 4 * MOST_VALUES:
            for entry in contents.palette:
                self.palette.setdefault(entry, source.place)
        self.one_hot |= contents.one_hot

    @property
    def held(self) -> set[float]:
        return {*self.values, *self.marks}

    def _several(self, who_holds: str, values: Sequence[float]) -> str:
        """Says that there are several, at the file in which the second was met."""
        words = f"{self.values[values[1]]}: {who_holds} several non-zero values: {self.legend.spell(values)}."
        indices = {colour: index for index, colour in sorted(self.palette, reverse=True)}
        known = [f"{word(value)} is {indices[int(value)]}" for value in sorted(values) if value in indices]
        if known and not self.legend.reads_indices:
            words += f" By the palette's index, {'; '.join(known[:MOST_SPELLED])}."
        return words

    def _all_of(self, values: Collection[float]) -> list[str]:
        """Positives for these values. Numbers make a range that also holds those of masks not yet read."""
        numbers = [value for value in values if 0 < value < COLOUR]
        others = self.legend.words(set(values) - set(numbers))
        if not numbers:
            return others
        low = 1 if min(numbers) >= 1 else 1e-30
        high = next((white for white in UPPER_HALVES if white > low and white >= max(numbers)), COLOUR - 1)
        return [f"{word(low)}-{word(high)}", *others]

    def _summary(self, values: Collection[float]) -> str:
        if len(values) > MOST_SPELLED and max(values) < COLOUR:
            return f"values from {word(min(values))} to {word(max(values))}"
        return self.legend.spell(values)


def upper_half(values: Collection[float]) -> str | None:
    """The range that cuts these values in the middle, if they shade from dark to white as soft edges do."""
    white = next((white for white in UPPER_HALVES if max(values, default=0) <= white), 0)
    greys = [value for value in values if 0 < value < white]
    if len(greys) < 3 or min(greys) >= white / 2 or max(greys) <= 0.7 * white:
        return None
    return UPPER_HALVES[white]
