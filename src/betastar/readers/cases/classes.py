"""Labels, however they are spelled, as the classes of the truth."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

import numpy as np

from betastar.core.arrays import Array, Bools
from betastar.errors import InputError
from betastar.readers.cases.columns import Column
from betastar.readers.cells import as_text
from betastar.words import listed, quoted

CLASS_LIMIT = 20_000
BEYOND_CHANCE = 50
"""In fewer cases, a column may well agree with the truth by luck."""
MISSING = frozenset(["", "nan", "na", "n/a", "#n/a", "<na>", "null", "?"])
WORDS = {"true": "1", "false": "0"}
BINARY = ({"0", "1"}, {"-1", "1"})
_NUMBER = re.compile(r"[-+]?(\d{1,40}([.,]\d{0,40})?|[.,]\d{1,40})(e[-+]?\d{1,2})?")


def key(label: str) -> str:
    """What all spellings of a label share. A single letter keeps its case, since "a" and "A" may be classes.

    >>> [key(label) for label in ("TRUE", "1,0", "−1", "Scratch", "A", "NaN")]
    ['1', '1', '-1', 'scratch', 'A', '']
    """
    folded = unicodedata.normalize("NFKC", label).casefold().replace("−", "-")
    if _NUMBER.fullmatch(folded):
        return f"{(Decimal(folded.replace(',', '.')) + 0).normalize():f}"
    return "" if folded in MISSING else WORDS.get(folded, folded if len(label) > 1 else label)


class Classes:
    """The labels that the truth uses, and which of them is positive."""

    def __init__(self, truth: Column, positive: object, each_class: bool) -> None:
        if each_class and positive is not None:
            raise InputError("--each-class makes each class positive in turn. Drop it, or --positive.")
        self.truth, texts = truth, truth.coded[1]
        if len(texts) > CLASS_LIMIT:
            raise InputError(
                f"{truth.place}: It holds {len(texts):,} labels, and the limit is {CLASS_LIMIT:,}. "
                "Give --truth the column of true classes."
            )
        spellings = {key(text): text for text in reversed(texts)}
        if "" in spellings:
            raise truth.error(
                truth.first(spellings[""]), "The label is missing. Fill it in, or drop the case."
            )
        self.names = {own: spellings[own] for own in sorted(spellings, key=_in_order)}
        """The first spelling of each class, by its key."""
        self.positive = None if each_class else self._positive(positive)
        # A sample may hold one class alone, and a method can still predict the other.
        pairs = [pair for pair in BINARY if pair >= spellings.keys()]
        known = [*self.names, *filter(None, [self.positive]), *(own for pair in pairs for own in pair)]
        self.known = {own: code for code, own in enumerate(dict.fromkeys(known))}

    def _positive(self, given: object) -> str:
        labels = listed(self.names.values(), most=8)
        if given is None:
            if any(pair >= self.names.keys() for pair in BINARY):
                return "1"
            raise InputError(
                f"{self.truth.place}: The labels are {labels}. Say which is positive with --positive "
                f"(pos_label= in Python){', or rank each with --each-class' * (len(self.names) > 2)}."
            )
        if key(text := as_text(given)) not in self.names and (len(self.names) > 1 or not key(text)):
            raise InputError(
                f"{self.truth.place}: No case has the label {quoted(text)}. Give --positive one of {labels}."
            )
        return key(text)

    def note(self) -> str:
        merged = [text for text in self.truth.coded[1] if self.names[key(text)] != text]
        alike = f" Read {listed(merged)} as other spellings of its labels." if merged else ""
        if self.positive is None:
            return f"Each of its {len(self.names):,} classes is positive in turn.{alike}"
        others = [name for own, name in self.names.items() if own != self.positive]
        positive = self.names.get(self.positive, self.positive)
        return f"Positive: {quoted(positive)}. Negative: {listed(others)}.{alike}"

    def codes(self, column: Column) -> Array:
        """Each case's class, as its place in `names`."""
        lookup = np.array(self._lookup(column), np.min_scalar_type(len(self.known)))
        return lookup.take(column.coded[0])

    def flags(self, column: Column) -> Bools:
        """Where a column has the positive label."""
        flagged = np.equal(self._lookup(column), self.known[str(self.positive)])
        codes = column.coded[0]
        if codes.dtype == np.bool_ and flagged[0] != flagged[1]:
            return np.asarray(codes if flagged[1] else ~codes)
        return np.asarray(flagged.take(codes))

    def _lookup(self, column: Column) -> list[int]:
        # A column of scores is refused on a sample, before a million of them are told apart.
        if column.sample is not column:
            self._lookup(column.sample)
        texts = column.coded[1]
        if strangers := self.strangers(texts):
            row, text = min((column.first(text), text) for text in strangers[:20])
            raise column.error(row, self._unknown(text))
        return [self.known[key(text)] for text in texts]

    def same_in(self, column: Column) -> bool:
        """Whether the truth can be read off a column of as many labels, in whatever words."""
        truth = self.truth
        if not (
            BEYOND_CHANCE <= len(column) == len(truth) and 1 < truth.sample.distinct == column.sample.distinct
        ):
            return False
        return _decides(column.sample, truth.sample) and _decides(column, truth)

    def strangers(self, texts: Iterable[str]) -> list[str]:
        return [text for text in texts if key(text) not in self.known]

    def _unknown(self, text: str) -> str:
        if not key(text):
            return "The label is missing. Fill it in, or leave the method out with --method."
        if is_fraction(text):
            return (
                f"{text} is a score, not a label. Rank scores with betastar scores (rank_scores in Python), "
                "or name the columns of labels with --method."
            )
        return (
            f"The truth never uses the label {quoted(text)}, only {listed(self.names.values(), most=8)}. "
            "Use its labels, or name the columns of predictions with --method."
        )


def is_fraction(text: str) -> bool:
    return bool(re.fullmatch(r"-?\d+\.\d+", key(text)))


def _decides(column: Column, truth: Column) -> bool:
    codes, meanings = column.coded[0].astype(np.intp), np.zeros(len(column.coded[1]), np.intp)
    meanings[codes] = truth.coded[0]
    return np.array_equal(meanings[codes], truth.coded[0])


def _in_order(label: str) -> tuple[bool, float, str]:
    is_number = bool(_NUMBER.fullmatch(label))
    return not is_number, float(label) if is_number else 0, label
