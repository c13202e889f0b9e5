"""Read the spans in one column of tags, in BIO, IOB1, BIOES or BILOU."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self

import numpy as np

from betastar.core.arrays import Ints
from betastar.core.grouping import coded, positions
from betastar.core.matching.spans import Spans, spans_of
from betastar.errors import InputError
from betastar.words import quoted

OUTSIDE = "O", "_"
PREFIXES = "BIESLUM"
"""M is the I of BMES."""
UNTYPED = "span"
# A second tag after a comma or a bar belongs to a nested span.
_TAG = re.compile(rf"([{PREFIXES}])(?:[-_]((?!.*[,|][BI]-).+))?")


def is_tag(text: str) -> bool:
    return text in OUTSIDE or bool(_TAG.fullmatch(text))


@dataclass(frozen=True, eq=False)
class TagSpans:
    """The spans that the truth or a method marks in a text."""

    place: str
    types: Sequence[str]
    spans: Spans
    sentences: Ints
    """The first token of each sentence, and then the number of tokens."""
    locate: Callable[[int], str]
    """The file and the line of a token."""

    @classmethod
    def of(
        cls,
        place: str,
        inside: Ints,
        tags: Sequence[str],
        codes: Ints,
        sentences: Ints,
        locate: Callable[[int], str],
    ) -> Self:
        """`inside` has the tokens whose tag is not O, and `codes` the position of each one's among `tags`."""
        prefixes, names = [], []
        for code, tag in enumerate(tags):
            if not (part := _TAG.fullmatch(tag)):
                raise InputError(
                    f"{locate(int(inside[(codes == code).argmax()]))}: {quoted(tag)} is not a tag. Give each "
                    "token O, or one tag such as B-PER or I-PER, in BIO, IOB1, BIOES or BILOU."
                )
            prefixes.append(part[1])
            names.append(part[2] or UNTYPED)
        types = positions(sorted(set(names)))
        type_ = np.array([types[name] for name in names], np.int64)[codes]
        opens = np.array([prefix in "BSU" for prefix in prefixes], bool)[codes]
        closes = np.array([prefix in "ELSU" for prefix in prefixes], bool)[codes]
        spans = spans_of(inside, type_, opens | np.isin(inside, sentences), closes)
        return cls(place, list(types), spans, sentences, locate)

    @classmethod
    def of_lists(cls, sentences: Any, place: str) -> Self:
        """From a list of tags for each sentence, as seqeval takes them."""
        try:
            sentences = list(sentences)
            if any(isinstance(sentence, str) for sentence in sentences):
                raise TypeError
            starts = np.cumsum([0, *map(len, sentences)])
            tags, codes = coded(list(chain.from_iterable(sentences)))
        except TypeError:
            raise InputError(
                f'{place}: Give a list of tags for each sentence, such as [["B-PER", "O"]].'
            ) from None

        def locate(token: int) -> str:
            sentence = min(int(starts.searchsorted(token, side="right")), len(sentences)) - 1
            return f"{place}, sentence {sentence + 1:,}, token {token - starts[sentence] + 1:,}"

        is_inside = np.array([tag not in OUTSIDE for tag in tags], bool)
        inside = np.flatnonzero(is_inside[codes])
        names = [str(tag) for tag in tags if tag not in OUTSIDE]
        return cls.of(place, inside, names, (is_inside.cumsum() - 1)[codes[inside]], starts, locate)

    def __len__(self) -> int:
        """The number of spans."""
        return len(self.spans.type)

    def as_set(self) -> set[tuple[tuple[int, ...], str]]:
        """Where each span is, and its type."""
        first, last, codes = (column.tolist() for column in self.spans)
        return set(zip(zip(first, last, strict=True), map(self.types.__getitem__, codes), strict=True))

    def renamed(self, names: Mapping[str, str]) -> Self:
        return replace(self, types=[names.get(name, name) for name in self.types])

    def sentence_of(self, tokens: Ints) -> Ints:
        return self.sentences.searchsorted(tokens, side="right") - 1
