"""Stop at spans that can be read, but seem to be meant otherwise.

What only the places of the true spans show is an `OrganiserError`, which no entrant sees.
"""

from collections import Counter
from itertools import islice
from typing import NamedTuple, Self

from betastar.errors import Answer, InputError
from betastar.readers.spans.offsets import Documents, OffsetSpans
from betastar.readers.spans.options import SpanOptions
from betastar.readers.spans.plan import SpanFile, column_name, span_columns
from betastar.readers.spans.tags import TagSpans
from betastar.readers.submissions import OrganiserError
from betastar.spelling import option
from betastar.words import listed

SpanSet = TagSpans | OffsetSpans

_STEADY = 5
"""So many spans show a habit, and not a slip."""
_SAMPLE = 1000
_SHIFTS = {
    (0, 1): "each end were 1 higher",
    (0, -1): "each end were 1 lower",
    (1, 0): "each start were 1 higher",
    (-1, 0): "each start were 1 lower",
    (1, 1): "each start and end were 1 higher",
    (-1, -1): "each start and end were 1 lower",
}
"""Tools count from 0 or from 1, and end a span on its last character or after it."""


class Truth(NamedTuple):
    file: SpanFile
    column: str
    spans: SpanSet

    @classmethod
    def of(cls, file: SpanFile, column: str) -> Self:
        if isinstance(file, Documents):
            file.take_as_truth()
        return cls(file, column, file.spans(column))


def in_true_terms(truth: SpanSet, method: SpanSet, options: SpanOptions) -> SpanSet:
    """A type that the truth has only in another letter case is that type."""
    if options.spelling != "exact":
        known, spellings = set(truth.types), {name.casefold(): name for name in truth.types}
        names = {name: spellings.get(name.casefold(), name) for name in method.types if name not in known}
        if any(name != spelled for name, spelled in names.items()):
            method = method.renamed(names)
    if options.spelling is None:
        _check_types(truth, method)
    if isinstance(truth, OffsetSpans) and isinstance(method, OffsetSpans) and not options.as_written:
        _check_offsets(truth, method)
    return method


def check_no_copy(truth: Truth, file: SpanFile, column: str, method: SpanSet) -> None:
    """A perfect column beside one that the truth's file lacks may only be a copy of the truth."""
    others = [name for name in reversed(span_columns(file)) if name != column]
    has_more = others and len(others) >= len(span_columns(truth.file))
    if has_more and method.as_set() == truth.spans.as_set():
        raise OrganiserError(
            f"{file.place}: It may hold a copy of the truth, in {column_name(file, column)}.",
            *(Answer({"methods": [name]}, f"rank {column_name(file, name)}") for name in [*others, column]),
        )


def check_same_truth(first: SpanSet, other: SpanSet) -> None:
    if differing := first.as_set() ^ other.as_set():
        (where, *_), _ = min(differing)
        raise OrganiserError(
            f"{other.locate(where)}: The truth differs from that at {first.locate(where)}. Give all files "
            f"the same truth, or name the one truth with {option('truth_file')}."
        )


def _check_offsets(truth: OffsetSpans, method: OffsetSpans) -> None:
    """Stop where far more spans would fit if all were moved by one."""
    documents = (pair for pair in zip(truth.spans, method.spans, strict=True) if all(pair))
    fits: Counter[tuple[int, int]] = Counter()
    size = 0
    for true, given in islice(documents, _SAMPLE):
        places = {span[:2] for span in true}
        for start, end, _ in given[: _SAMPLE - size]:
            for start_shift, end_shift in [(0, 0), *_SHIFTS]:
                if (start + start_shift, end + end_shift) in places:
                    fits[start_shift, end_shift] += 1
            size += 1
    best = max(_SHIFTS, key=fits.__getitem__)
    if fits[best] >= max(3 * fits[0, 0] + _STEADY, size / 10):
        raise OrganiserError(
            f"{method.place}: Of {size:,} spans, {fits[0, 0]:,} have the ends of a true one, and "
            f"{fits[best]:,} would if {_SHIFTS[best]}. Count offsets as {truth.place} does.",
            Answer({"as_written": True}, "take them as they are"),
        )


def _check_types(truth: SpanSet, method: SpanSet) -> None:
    """A type that the truth lacks gives false alarms, unless it is the truth's under another name."""
    strangers, unused = set(method.types) - set(truth.types), set(truth.types) - set(method.types)
    if not (strangers and unused):
        return
    as_it_is = Answer({"spelling": "loose"}, "count such spans as false alarms")
    given, true_types = method.as_set(), dict(sorted(truth.as_set()))
    sizes = Counter(name for _, name in given)
    pairs = Counter((name, true_types.get(where)) for where, name in given if name in strangers)
    renamed = {
        name
        for (name, true), count in pairs.items()
        if true in unused and count >= max(_STEADY, sizes[name] / 2)
    }
    if renamed:
        raise OrganiserError(
            f"{method.place}: The truth has no type {listed(sorted(renamed))}, but seems to have it under "
            "another name. Name the types as the truth does.",
            as_it_is,
        )
    if strangers == set(method.types) and min(len(truth), len(method)) >= _STEADY:
        raise InputError(
            f"{method.place}: The truth has none of its types, {listed(method.types)}. Give predictions for "
            "the same task.",
            as_it_is,
        )
