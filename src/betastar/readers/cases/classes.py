"""What each label counts as: positive, negative, a class, or no label at all. Cells become classes here."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from betastar.core.arrays import Array
from betastar.core.grouping import group_by
from betastar.errors import Answer, InputError
from betastar.readers.cases.columns import CaseColumn
from betastar.readers.cases.options import CaseOptions
from betastar.readers.cases.spellings import (
    NUMBER,
    ZERO_AND_ONE,
    by_key,
    is_fraction,
    joined_labels,
    key,
    key_for,
)
from betastar.spelling import command, option
from betastar.words import listed, quoted

CLASS_LIMIT = 20_000
UNLABELLED = re.compile(
    r"-(1|9+|100)|unk(nown)?|un(label+ed|sure|certain|clear)|tbd|pending|indeterminate|skip(ped)?|ignored?|-+"
)
_STRAY_MARKS = re.compile(r"""</?\w+>|&nbsp;|[.!?*`"'_\s]|\b-\b""")
_USUAL_NEGATIVES = "0", "-1"
"""Beside either, 1 is positive with no option."""
INVALID = -1
"""The class of an answer that is no label."""
AS_INVALID = (
    Answer({"invalid": "wrong"}, "count every such answer as a mistake"),
    Answer({"invalid": "negative"}, "count it as flagging nothing"),
)


class Classes:
    """The truth's labels, numbered: 0 is negative, and k + 1 is the class `names[k]`, or 1 any positive."""

    def __init__(self, truth: CaseColumn, options: CaseOptions, is_multilabel: bool) -> None:
        self.truth, self.options, self.is_multilabel = truth, options, is_multilabel
        self.key = key_for(options.spelling)
        self.positive = by_key(options.pos_label, options.spelling)
        self.negative = by_key(options.neg_label, options.spelling)
        spellings = {self.key(text): text for text in reversed(truth.texts)}
        self.labels = {label: spellings[label] for label in sorted(spellings, key=_in_order)}
        """A spelling of each of the truth's labels, by its key."""
        self._check_labels()
        if options.is_binary and not (self.positive or self.negative):
            self.positive = self._usual_positive()
        counted = self._counted_labels()
        self.names = tuple(self.labels[label] for label in counted)
        self.other = 1 if options.is_binary else len(counted) + 1
        """The class of an answer that is none of the classes, and yet not negative."""
        self._unnamed = 0 if self.positive else self.other
        """That of a label which no option names."""
        self.known = self._classes_by_key(counted)

    def _counted_labels(self) -> list[str]:
        """Those of the truth that are positive, or classes."""
        rest = [label for label in self.labels if label not in self.negative]
        positive = [label for label in rest if label in self.positive]
        # Where only the predictions use the positive label, the negative one says what the truth's is.
        if not self.positive or (not positive and len(rest) < len(self.labels)):
            return rest
        return positive

    def _classes_by_key(self, counted: Sequence[str]) -> dict[str, int]:
        """Each step overrides those before it."""
        classes: dict[str, int] = {}
        # A sample may hold one class alone, and a method can still predict the other.
        for negative in _USUAL_NEGATIVES:
            if self.labels.keys() <= {"", negative, "1"}:
                classes |= {negative: 0, "1": self._unnamed}
        classes |= dict.fromkeys(self.labels, self._unnamed)
        classes |= dict.fromkeys(self.negative, 0)
        classes |= dict.fromkeys(self.positive, self.other)
        return classes | {label: min(class_, self.other) for class_, label in enumerate(counted, 1)}

    def of(self, column: CaseColumn) -> Array:
        """The class of each cell. In a task of two they are booleans, unless some are INVALID."""
        values = column.cells.values
        if column.cells.is_typed and values.dtype.kind == "i" and not self.options.is_binary:
            low, high = values.min(), values.max()
            if 0 <= low <= high < len(self._of_numbers) and self._of_numbers[low : high + 1].min() >= 0:
                return np.asarray(self._of_numbers.take(values))
        # A column of scores is refused on a sample, before a million of them are told apart.
        if column.sample.kind == "fractions":
            self._lookup(column.sample)
        lookup, places = self._lookup(column), column.codes
        if not self.options.is_binary or INVALID in lookup:
            return np.array(lookup, np.min_scalar_type(-self.other - 1)).take(places)
        if places.dtype == np.bool_ and lookup[0] != lookup[1]:
            return np.asarray(places if lookup[1] else ~places)
        return np.array(lookup, np.bool_).take(places)

    def key_of(self, answer: str) -> str:
        """An answer may come as a sentence or in bold: "Yes." and "**yes**"."""
        label = self.key(answer)
        if label in self.known or is_fraction(answer) or self.options.spelling == "exact":
            return label
        return key(answer.strip(" .!*`\"'")) or label

    def occur_in(self, column: CaseColumn) -> bool:
        """Whether any cell is one of the labels."""
        known = self.known.keys() - {""}
        if not known.isdisjoint(map(self.key_of, column.sample.texts)):
            return True
        # Free text is passed over by its length, rather than spelled out cell by cell.
        longest = max(map(len, known), default=0) + len("LABEL_**")
        short = column.cells
        if not short.is_typed:
            short = short.take(short.written_as(f".{{1,{longest}}}"))
        return not known.isdisjoint(map(self.key_of, short.coded[1]))

    def sorted_labels(self) -> list[str]:
        """As scikit-learn has them in `classes_`."""
        if set(self.labels) < ZERO_AND_ONE:
            return ["0", "1"]
        are_words = isinstance(self.truth.cells.values[0], str)
        return sorted(self.labels.values()) if are_words else list(self.labels.values())

    def check_use(self, predictions: Iterable[CaseColumn]) -> None:
        """Stop at a label that was named and that nobody uses, or at a true one that may be no class."""
        named, is_binary = self.positive | self.negative, self.options.is_binary
        unnamed = [label for label in self.labels if label not in named]
        absent = [label for label in named if label not in self.labels] if len(self.labels) > 1 else []
        doubtful = list(filter(self._may_be_no_class, unnamed)) if len(self.labels) > 2 else []
        pools_labels = is_binary and len(unnamed) > 1
        # Listing the labels of every method takes time, which only these doubts are worth.
        is_needed = absent or doubtful or pools_labels
        predicted = {self.key_of(text) for col in predictions for text in col.texts} if is_needed else set()

        unused = [label for label in absent if label not in predicted]
        if predicted & ZERO_AND_ONE & set(absent):  # Methods that answer in 0 and 1 may use only one.
            unused = [label for label in unused if label not in ZERO_AND_ONE]
        if unused:
            raise InputError(
                f"{self.truth.place}: No case has the label {listed(named[label] for label in unused)}. "
                f"Choose among {listed(self.labels.values(), most=8)}."
            )
        names_both_sides = self.positive.keys() & self.labels and self.negative.keys() & self.labels
        if is_binary and names_both_sides and unnamed:
            raise self._stray(unnamed, "is named neither as positive nor as negative")
        if pools_labels and predicted and len(predicted.intersection(unnamed)) < 2:
            doubtful = unnamed  # The methods take it for a task of two labels.
        strays = [label for label in doubtful if label not in predicted]
        if strays and not self.is_multilabel:
            raise self._stray(strays, "is predicted by no method" if predicted else "may be no class")

    def overview(self) -> str:
        kind = "Positive" if self.options.is_binary else f"Its {len(self.names):,} classes"
        said = [f"{kind}: {listed(self.names or self.positive.values())}."]
        if negative := self._negatives():
            said.append(f"Negative: {listed(negative)}.")
        texts = self.truth.texts
        if merged := [text for text in texts if self.labels[self.key(text)] != text]:
            said.append(f"Read {listed(merged)} as other spellings of its labels.")
        if "O" in texts and any(text.startswith(("B-", "I-")) for text in texts):
            said.append(f"These are tags, counted token by token: {command('spans')} counts whole spans.")
        return " ".join(said)

    def _negatives(self) -> list[str]:
        return [text for label, text in self.labels.items() if not self.known[label]]

    def _check_labels(self) -> None:
        truth, options = self.truth, self.options
        if not self.labels:
            raise InputError(f"{truth.place}: No case has a label. Use a test set that holds positives.")
        if both := [self.positive[label] for label in self.positive.keys() & self.negative.keys()]:
            raise InputError(f"{listed(both)} is named both as positive and as negative. Choose one.")
        if not (self.is_multilabel or options.spelling == "exact") and (joined := joined_labels(truth.texts)):
            text, mark = joined
            raise truth.error(
                truth.first(text),
                f"{quoted(text)} seems to be several labels.",
                Answer({"label_separator": mark}, "cut the cells there"),
                Answer({"spelling": "exact"}, "each cell is one label, as it is written"),
            )
        if "" in self.labels and "" not in self.positive | self.negative:
            text = self.labels[""]
            negative = [text, *(self.labels[label] for label in _USUAL_NEGATIVES if label in self.labels)]
            raise truth.error(
                truth.first(text),
                "The label is missing.",
                Answer({"ignore": [text]}, "leave such cases out"),
                Answer({"neg_label": negative}, "they hold nothing to find"),
                *([Answer({"spelling": "exact"}, "it is a class")] if text and not options.is_binary else []),
            )
        if len(self.labels) > CLASS_LIMIT:
            raise InputError(
                f"{truth.place}: It holds {len(self.labels):,} labels, and the limit is {CLASS_LIMIT:,}. "
                f"Give {option('y_true')} the column of true classes, or use {command('sets')}."
            )
        if len(self.labels) < len(truth.texts) and not options.spelling:
            for label, texts in group_by(truth.texts, key).items():
                # Two ways to write 1 are usual in a task of two, but 1.1 and 1.10 are codes.
                if label and len(texts) > 1 and (not options.is_binary or is_fraction(label)):
                    raise InputError(
                        f"{truth.place}: {listed(texts)} may be one class, or several.",
                        Answer({"spelling": "exact"}, "compare labels as they are written"),
                        Answer({"spelling": "loose"}, "merge them"),
                    )

    def _usual_positive(self) -> dict[str, str]:
        keys = set(map(key, self.labels))
        if not self.is_multilabel and any(keys <= {negative, "1"} for negative in _USUAL_NEGATIVES):
            return {label: text for label, text in self.labels.items() if key(label) == "1"} or {"1": "1"}
        texts = [self.labels[label] for label in self.labels if not UNLABELLED.fullmatch(key(label))]
        answers = [Answer({"pos_label": [text]}, "this is the label to find") for text in texts[:8]]
        if len(self.labels) > 2 or self.is_multilabel:
            answers.append(Answer({"average": "macro"}, "average the classes"))
            answers.append(Answer({"each_class": True}, "rank each class"))
        if texts and (unlabelled := [text for text in self.labels.values() if text not in texts]):
            answers.append(Answer({"ignore": unlabelled}, "leave these cases out"))
        raise InputError(f"{self.truth.place}: The labels are {listed(self.labels.values(), 8)}.", *answers)

    def _may_be_no_class(self, label: str) -> bool:
        """A mark for no label, or another label with stray punctuation or markup."""
        bare = _STRAY_MARKS.sub("", label)
        is_misspelled = bare != label and bare in self.labels and not is_fraction(label)
        return is_misspelled or bool(UNLABELLED.fullmatch(label))

    def _stray(self, strays: list[str], cause: str) -> InputError:
        texts, is_binary = [self.labels[label] for label in strays], self.options.is_binary
        positive = [name for name in self.names if self.key(name) not in self.positive]
        negative = [text for text in self._negatives() if self.key(text) not in self.negative]
        return self.truth.error(
            self.truth.first(texts[0]),
            f"The label {listed(texts)} {cause}.",
            Answer({"ignore": texts}, "leave such cases out"),
            Answer({"neg_label": [*dict.fromkeys([*negative, *texts])]}, "count them as negative"),
            Answer(
                {"pos_label": [*dict.fromkeys([*positive, *texts])]},
                f"count them as {'positive' if is_binary else 'a class'}",
            ),
        )

    @cached_property
    def _of_numbers(self) -> Array:
        """The class of each small whole number, which spares a look at the distinct ones of every method."""
        numbers = {
            int(label): class_
            for label, class_ in self.known.items()
            if re.fullmatch("0|[1-9][0-9]{0,4}", label)
        }
        table = np.full(max(numbers, default=0) + 1, INVALID, np.min_scalar_type(-self.other - 1))
        table[list(numbers)] = list(numbers.values())
        return table

    def _lookup(self, column: CaseColumn) -> list[int]:
        keys = list(map(self.key_of, column.texts))
        lookup = [self.known.get(label, INVALID) for label in keys]
        if INVALID in lookup and self._may_number_other_classes(keys):
            pairs = zip(keys, lookup, strict=True)
            lookup = [
                self._unnamed if class_ == INVALID and label.isdecimal() else class_
                for label, class_ in pairs
            ]
        strangers = [text for text, class_ in zip(column.texts, lookup, strict=True) if class_ == INVALID]
        has_other_words = len(strangers) == len(keys) > 1
        if strangers and (has_other_words or not self.options.invalid):
            row, text = min((column.first(text), text) for text in strangers[:20])
            cause, answers = self._no_label(text, strangers if len(strangers) == len(keys) else [])
            raise column.error(row, cause, *answers)
        return lookup

    def _may_number_other_classes(self, keys: Sequence[str]) -> bool:
        """A method may name numbered classes that the test set lacks. Unless the option says how they count,
        they must be fewer than its own, and not show that it counts from another start."""
        if self.options.is_binary or len(self.labels) < 3 or not all(map(str.isdecimal, self.labels)):
            return False
        numbers, true = (
            {float(label) for label in side if label.isdecimal()} for side in (keys, self.labels)
        )
        if self.options.invalid or not numbers:
            return False
        is_shifted = (min(numbers) - min(true)) * (max(numbers) - max(true)) > 0
        return not is_shifted and len(numbers - true) <= len(true)

    def _no_label(self, text: str, other_words: Sequence[str]) -> tuple[str, Sequence[Answer]]:
        """`other_words` are the labels of a column that has none of the truth's. Those are never quoted."""
        if is_fraction(text):
            return f"{text} is a score, not a label. Rank scores with {command('scores')}.", ()
        cause = "The label is missing. Give one for every case."
        if self.key(text):
            cause = f"{quoted(text)} is none of the task's labels. Correct it."
        are_flags = other_words and ZERO_AND_ONE.issuperset(map(key, other_words))
        if are_flags and self.options.is_binary and ZERO_AND_ONE.isdisjoint(self.known):
            return cause, [Answer({"pos_label": ["1"], "neg_label": ["0"]}, "1 is positive, and 0 negative")]
        if len(other_words) > 1 or self.options.score_of:
            return cause, ()
        if not self.is_multilabel and (joined := joined_labels([text, *self.labels.values()])):
            _, mark = joined
            return cause, [Answer({"label_separator": mark}, "it is several labels"), *AS_INVALID]
        return cause, AS_INVALID


def _in_order(label: str) -> tuple[bool, float, str]:
    is_number = bool(NUMBER.fullmatch(label))
    return not is_number, float(label.replace(",", ".")) if is_number else 0, label
