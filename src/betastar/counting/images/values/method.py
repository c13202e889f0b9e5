"""A method's values, held against its legend and against the truth's values."""

from collections import Counter
from dataclasses import dataclass

from betastar.counting.images.legend import MOST_VALUES, TRUTH, YES
from betastar.counting.images.values.folder import FolderValues, upper_half
from betastar.counting.images.values.truth import MOST_CHOICES, TruthValues
from betastar.errors import Answer, InputError
from betastar.readers.images.colours import MOST_SPELLED, UNNUMBERED, is_colour, word
from betastar.spelling import command, option
from betastar.words import quoted


@dataclass(kw_only=True)
class MethodValues(FolderValues):
    truth: TruthValues

    @property
    def is_ambiguous(self) -> bool:
        return self.legend.values_are == "marks" and not self.legend.positive and len(self.values) > 1

    @property
    def _whose(self) -> str:
        return f"the masks of {quoted(self.legend.folder)}"

    def doubt(self) -> InputError | None:
        legend = self.legend
        if legend.values_are == "instances" or not self.held:
            return None
        if self.is_ambiguous:
            return self._ambiguity()
        if mismatch := self._palette_mismatch():
            return mismatch
        if legend.is_explicit:
            return None
        if legend.values_are == "classes":
            return self._respelled_class() or self._doubt_about_classes()
        return self._doubt_about_marks() if legend.positive and self.values else None

    def note(self) -> str | None:
        """How its values were read, if that is not plain."""
        legend, whose = self.legend, self._whose
        if legend.values_are == "instances":
            if len(self.values) == 1 and len(self.truth.values) > 1 and not legend.names:
                return f"In {whose} there is only {legend.spell(self.values)}, so each is one object."
            return None
        if legend.values_are == "classes":
            if not self._unknown:
                return None
            unknown = self._summary(self._unknown)
            return f"In {whose}, the background includes {unknown}, which the truth never holds."
        rest = [value for value in self.values if value not in legend.positive]
        if not legend.positive or not rest or legend.inverted:
            return None
        if legend.is_yes_or_no(self.values):
            return f"In {whose} there is only {legend.spell(rest)}, which is read as a mark."
        if len(rest) == len(self.held) and 0 not in legend.positive:
            return f"{quoted(legend.folder)} flags nothing: its masks hold only {self._summary(rest)}."
        return f"In {whose}, the background includes {self._summary(rest)}."

    @property
    def _unknown(self) -> set[float]:
        """The values that the truth never holds, as far as all of the truth's are known."""
        if max(len(self.truth.values), len(self.truth.marks)) >= MOST_VALUES:
            return set()
        known = self.truth.held | self.truth.other_classes
        return {value for value in self.held - known if value not in self.legend.ignore}

    def _as_given(self, effect: str) -> Answer:
        """The answer that keeps the present reading, by giving it for this folder by name."""
        legend = self.legend
        return legend.answer(legend.positive.words(legend.names) or legend.words(self.truth.classes), effect)

    def _ambiguity(self) -> InputError:
        legend, values = self.legend, list(self.values)
        cause, answers = self._several(f"{self._whose} hold", values), []
        if half := upper_half(values):
            answers.append(legend.answer([half], "cut them in the middle"))
        elif self.truth.classes and self._lacks_numbers:
            cause += f" If they are the truth's classes, say which is which with {option('class_names')}."
        elif self.truth.classes and not legend.positive:
            answers += self.truth.other_readings
        every, shared = self._all_of(values), self.truth.classes & self.held
        if len(every) <= MOST_SPELLED:
            answers.append(legend.answer(every, "count them all"))
        if legend.positive:
            answers.append(self._as_given("count only the positives that were given"))
        elif not half and shared != self.held and 0 < len(shared) <= MOST_SPELLED:
            answers.append(legend.answer(legend.words(shared), "count only what the truth marks"))
        if not self.values.keys() <= legend.names.keys():
            cause += f" If these are scores, use {command('maps')}."
        return InputError(f"{cause} {option('positive')} names the marks.", *answers)

    @property
    def _lacks_numbers(self) -> bool:
        """Only one side knows its classes by name alone, so they cannot be paired."""
        return (min(self.truth.classes) >= UNNUMBERED) != (min(self.held) >= UNNUMBERED)

    def _doubt_about_marks(self) -> InputError | None:
        legend, values, positive = self.legend, set(self.values), self.legend.positive
        flagged = {value for value in values if value in positive}
        if not flagged and 0 not in positive:
            return self._doubt_without_positives()
        if flagged == values and 0 in positive and positive.has_ranges:
            return InputError(
                f"{self._first_place}: {legend.positives_in_words} takes in every value of {self._whose}.",
                legend.answer(["0"], "take 0 for the mark"),
                legend.answer(self._all_of(values), "take the others for marks"),
            )
        has_two_marks = values == YES and bool(self._unknown - flagged)
        parts_the_scores = 0 in positive or (max(values) in flagged and min(values) not in flagged)
        is_uncut = self._are_scores and not (positive.has_ranges and parts_the_scores)
        return self._ambiguity() if has_two_marks or is_uncut else None

    def _doubt_without_positives(self) -> InputError | None:
        """Its values may be its own marks, or classes that are not the positive one."""
        legend, values, others = self.legend, set(self.values), self.truth.other_classes
        if legend.is_yes_or_no(values) and not values <= others:
            return None
        if len(values) > 1 and others and not self._unknown:
            return None  # It has the truth's classes, and just never finds the positive one.
        if upper_half(values):
            return self._ambiguity()
        marks = self._all_of(values) if len(values) > 1 else legend.words(values)
        return InputError(
            f"{self._first_place}: {self._whose} hold {legend.spell(values)}, "
            f"but never {legend.positives_in_words}.",
            legend.answer(marks, "take what they hold for marks"),
            self._as_given("count only the positives that were given"),
        )

    @property
    def _first_place(self) -> str:
        return next(iter((self.marks | self.values).values()))

    @property
    def _are_scores(self) -> bool:
        """They shade from dark to light, and most are no class of the truth."""
        return upper_half(self.values) is not None and len(self._unknown) > len(self.values) / 2

    def _respelled_class(self) -> InputError | None:
        """A class that the truth lacks is background, but "Dent" beside "dent" is hardly meant so."""
        legend = self.legend
        true_names = {name.casefold(): name for name in legend.words(self.truth.classes)}
        for name in legend.words(self._unknown):
            if true_name := true_names.get(name.casefold()):
                return InputError(
                    f"{self._first_place}: {self._whose} hold {quoted(name)}, where the truth has "
                    f"{quoted(true_name)}. If they are one class, spell them alike.",
                    self._as_given("take it for background"),
                )
        return None

    def _doubt_about_classes(self) -> InputError | None:
        legend, classes, met = self.legend, self.truth.classes, self.held
        has_class = any(value not in legend.ignore for value in met - self._unknown)
        if not classes or (has_class and not self.marks and not self._are_scores):
            return None
        if self._lacks_numbers:
            advice = f"Say which value each class has with {option('class_names')}."
        elif is_colour(max(met)):
            advice = f"Save each class with the truth's value, or name each colour with {option('positive')}."
        else:
            advice = "Save each class with the truth's value."
        answers = []
        if len(met) == 1 and not self.truth.legend.is_explicit:
            # With a single class, the one mark means that class.
            prefix = f"{TRUTH}=" if self.truth.legend.positive else ""
            choices = legend.words(classes)[:MOST_CHOICES]
            answers += [
                Answer({"positive": [prefix + name]}, f"rank only the class {name}") for name in choices
            ]
        if not (self.marks or self._lacks_numbers) and len(classes) <= MOST_SPELLED:
            effect = "take the other values for background" if has_class else "count it as finding nothing"
            answers.append(self._as_given(effect))
        held = "only yes or no" if self.marks else legend.spell(met)
        return InputError(
            f"{self._first_place}: {self._whose} hold {held}, but the truth's classes are "
            f"{legend.spell(classes)}. {advice}",
            *answers,
        )

    def _palette_mismatch(self) -> InputError | None:
        """Indices are no labels if two palettes give the same colours to different ones."""
        if not self.legend.reads_indices or self.legend.is_explicit:
            return None
        entries = self.palette | self.truth.palette
        colours_of = Counter(index for index, _ in entries)
        indices_of = Counter(colour for _, colour in entries)
        for (index, colour), place in entries.items():
            is_unfilled = colour == 0 and index != 0
            if colours_of[index] > 1 and indices_of[colour] > 1 and not is_unfilled:
                return InputError(
                    f"{place}: its palette shows {index} as {word(colour)}, which another mask's palette "
                    f"gives to another index. Name only colours in {option('positive')} and "
                    f"{option('ignore')}, or save all masks with one palette.",
                    *self._by_colours_or_indices(),
                )
        return None

    def _by_colours_or_indices(self) -> list[Answer]:
        legend, answers = self.legend, []
        marks = {colour for index, colour in self.truth.palette if index in self.truth.classes}
        if marks and legend.values_are == "marks":
            answers.append(legend.answer(legend.words(marks), "go by the colours"))
        if legend.positive or self.truth.classes:
            answers.append(self._as_given("go by the indices"))
        return answers
