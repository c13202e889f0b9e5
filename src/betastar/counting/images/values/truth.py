"""The truth's values, held against its legend."""

from collections.abc import Sequence
from dataclasses import dataclass

from betastar.counting.images.legend import CDNET
from betastar.counting.images.values.folder import UPPER_HALVES, FolderValues, upper_half
from betastar.errors import Answer, InputError
from betastar.readers.images.colours import COLOUR, MOST_SPELLED, is_colour
from betastar.spelling import option
from betastar.words import phrase

_VOID, _MOST_FIRST_LABEL = 255, 31
MOST_CHOICES = 4
"""Up to so many values are each offered as an answer."""


@dataclass
class TruthValues(FolderValues):
    other_readings: Sequence[Answer] = ()
    """The options with which this call could read values as classes or as objects."""

    @property
    def _unexplained(self) -> list[float]:
        return [value for value in self.values if value not in self.legend.ignore]

    @property
    def is_ambiguous(self) -> bool:
        return self.legend.values_are == "marks" and not self.legend.positive and len(self._unexplained) > 1

    @property
    def classes(self) -> set[float]:
        positive, ignore = self.legend.positive, self.legend.ignore
        return {value for value in self.held if (value in positive or not positive) and value not in ignore}

    @property
    def other_classes(self) -> set[float]:
        """The classes that are not positive, by value and by colour. The greys of a soft edge are none."""
        legend = self.legend
        if legend.cdnet or not legend.positive or (legend.positive.has_ranges and self._soft_edges):
            return set()
        others = {value for value in self.held - self.classes if value not in legend.ignore}
        return others | {colour for index, colour in self.palette if index in others and is_colour(colour)}

    @property
    def _soft_edges(self) -> str | None:
        """The range that cuts them, if the values shade into white."""
        values = self._unexplained
        return upper_half(values) if max(values, default=0) in UPPER_HALVES else None

    @property
    def _may_have_void(self) -> bool:
        """Beside labels that count up from 1, VOC and Cityscapes give 255 to what is not judged."""
        labels = {index for index, _ in self.palette if index} or self.values.keys()
        return _VOID in labels and _VOID not in self.legend.ignore and min(labels) <= _MOST_FIRST_LABEL

    def close(self) -> list[str]:
        """Refuse values that the options leave unexplained, and say how the others were read."""
        legend, held = self.legend, {0, *self.held}
        are_all_classes = legend.values_are == "classes" and not legend.positive
        if self.is_ambiguous or (are_all_classes and (self._soft_edges or self._may_have_void)):
            raise self._ambiguity()
        if legend.cdnet:
            return []
        self._check_present(held)
        return self._notes(held)

    def _notes(self, held: set[float]) -> list[str]:
        legend, notes = self.legend, []
        for selection in (legend.positive, legend.ignore):
            if absent := selection.absent_from(held):
                notes.append(f"The truth never holds {phrase(absent.words(legend.names))}.")
        if self.one_hot:
            notes.append("One-hot channels are read as labels, with channel 0 as the background.")
        if rest := [value for value in self.held - self.classes if value not in legend.ignore]:
            notes.append(f"In the truth, the background includes {self._summary(rest)}.")
        named = self.classes & self.marks.keys() & legend.names.keys()
        if legend.values_are != "classes" and not legend.positive and len(named) > 1:
            notes.append(f"The truth's classes count as one: {legend.spell(named)}.")
        return notes

    def _ambiguity(self) -> InputError:
        values, answers = self._unexplained, []
        cause = self._several("the truth holds", values)
        if 170 in values and all(value in CDNET for value in values):
            answers.append(Answer({"convention": "cdnet"}, "read them as CDnet does"))
        if half := self._soft_edges:
            cause += " They may be soft edges."
            answers.append(Answer({"positive": [half]}, "cut them in the middle"))
        elif self._may_have_void:
            cause += f" {_VOID} may stand for pixels that are not judged."
            answers.append(Answer({"ignore": [_VOID]}, "leave those out"))
        if self.is_ambiguous and not half:
            answers += self.other_readings
        every = self._all_of(values)
        if len(every) <= MOST_SPELLED:
            answers.append(Answer({"positive": every}, "count them all"))
        advice = f"{option('positive')} names the marks, and {option('ignore')} what is not counted."
        return InputError(f"{cause} {advice}", *answers)

    def _check_present(self, held: set[float]) -> None:
        legend, absent = self.legend, self.legend.ignore.absent_from(held)
        kind = "palette's indices" if self.palette and legend.reads_indices else "values"
        holds = f"Its {kind} are {legend.spell(held)}."
        if legend.positive and not any(value in legend.positive for value in held):
            choices = [] if legend.is_explicit or len(self.held) > MOST_CHOICES else legend.words(self.held)
            raise InputError(
                f"The truth never holds {legend.positives_in_words}. {holds} "
                f"Give {option('positive')} one of those.",
                *(legend.answer([choice], f"take {choice} for the truth's mark") for choice in choices),
            )
        # An ignored value may be absent. But not if it was plainly meant for one that is there.
        is_colour_for_grey = any(is_colour(low) for low, _ in absent.spans) and max(held) < COLOUR
        is_grey_for_index = any(colour in absent for _, colour in self.palette)
        if (is_colour_for_grey and not self.palette) or is_grey_for_index:
            raise InputError(
                f"The truth never holds {phrase(absent.words())}. {holds} "
                f"Choose among those, and repeat {option('ignore')} for each."
            )
