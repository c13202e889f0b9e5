"""Put a file in the order of the truth, whose text it must have. No message quotes the truth's spans."""

from collections.abc import Sequence
from itertools import pairwise, zip_longest

import numpy as np

from betastar.core.arrays import Ints
from betastar.errors import Answer, InputError
from betastar.model.arguments import several
from betastar.readers.spans.conll import Conll
from betastar.readers.spans.offsets import Documents
from betastar.readers.spans.options import BY_POSITION, SpanOptions
from betastar.readers.spans.plan import SpanFile
from betastar.readers.spans.tags import TagSpans
from betastar.readers.submissions import OrganiserError
from betastar.words import counted, listed, quoted

_REMEDY = "Give the same tokens in the same order, with the same empty lines."
_ZEROS = str.maketrans("123456789", "0" * 9)
_RESPELLED = 0.1
"""If more than this share of the words differs, it is another text."""


def join(truth: SpanFile, other: SpanFile, options: SpanOptions) -> list[str]:
    """Give `other` the truth's sentences or its order of documents. The result is the notes on that."""
    if isinstance(truth, Conll) and isinstance(other, Conll):
        return _join_tokens(truth, other, options)
    if isinstance(truth, Documents) and isinstance(other, Documents):
        return _join_documents(truth, other, options)
    wanted = "a token and its tag on each line" if isinstance(truth, Conll) else "offsets in JSON"
    raise InputError(f"{other.place}: It is not in the format of {truth.place}. Give {wanted}.")


def join_to_first(first: SpanFile, other: SpanFile, options: SpanOptions) -> list[str]:
    """Where two files that both hold the truth disagree, nothing shows which is at fault."""
    try:
        notes = join(first, other, options)
    except InputError as error:
        raise OrganiserError(error.cause, *error.offered) from None
    if isinstance(other, Documents) and other.accepted() != sorted(other.order):
        raise OrganiserError(f'{other.place}: Give each document the "answer" that it has in {first.place}.')
    return notes


def check_sentences(truth: Conll | TagSpans, other: Conll | TagSpans) -> None:
    if np.array_equal(truth.sentences, other.sentences):
        return
    lengths = zip_longest(np.diff(truth.sentences).tolist(), np.diff(other.sentences).tolist())
    starts = zip(truth.sentences.tolist(), lengths, strict=False)
    start, wanted, given = next((start, true, given) for start, (true, given) in starts if true != given)
    if wanted is None or given is None:
        raise InputError(
            f"{other.locate(start)}: It has {counted(len(other.sentences) - 1, 'sentence')}, and "
            f"{truth.place} has {len(truth.sentences) - 1:,}. {_REMEDY}"
        )
    raise InputError(
        f"{other.locate(start)}: The sentence that starts here has {counted(given, 'token')}, and that at "
        f"{truth.locate(start)} has {wanted:,}. {_REMEDY}"
    )


def _join_tokens(truth: Conll, other: Conll, options: SpanOptions) -> list[str]:
    """Taggers respell a few words, which is noted. Words that have moved, or another text, are refused."""
    if other.sentences.tolist() == [0, truth.sentences[-1]]:
        other.sentences = truth.sentences  # A file with no empty line at all leaves them to the truth.
    is_unchecked = several(options.id) == ["none"] or not (truth.has_words() and other.has_words())
    if is_unchecked or np.array_equal(truth.running_text, other.running_text):
        check_sentences(truth, other)
        return []
    wanted, given = truth.words(), other.words()
    pairs = enumerate(zip(wanted, given, strict=False))
    differing = [
        token for token, (word, spelled) in pairs if word != spelled and not _is_normal(word, spelled)
    ]
    moved = _first_moved(wanted, given, differing, truth.sentences)
    if moved is not None or len(differing) > _RESPELLED * len(wanted):
        token = differing[0] if moved is None else moved
        raise InputError(
            f"{other.locate(token)}: The token {quoted(given[token])} is not that at {truth.locate(token)}. "
            f"{_REMEDY}",
            *([BY_POSITION] if np.array_equal(truth.sentences, other.sentences) else []),
        )
    check_sentences(truth, other)
    if not differing:
        return []
    return [f"It spells {counted(len(differing), 'token')} otherwise, such as {quoted(given[differing[0]])}."]


def _is_normal(word: str, given: str) -> bool:
    """As a tagger's vocabulary has it: in lower case, with zeros for digits, or unknown."""
    word, given = (text.casefold().translate(_ZEROS) for text in (word, given))
    return word == given or given.strip("<>[]_") == "unk"


def _first_moved(wanted: list[str], given: list[str], differing: list[int], sentences: Ints) -> int | None:
    """The first differing token that holds its neighbour's word, or is part of another of the sentences."""
    true_sentences = {tuple(wanted[start:stop]) for start, stop in pairwise(sentences.tolist())}
    is_differing, checked = set(differing), 0
    for token, after in zip(differing, sentences.searchsorted(differing, side="right").tolist(), strict=True):
        if any(given[token] == wanted[near] for near in is_differing & {token - 1, token + 1}):
            return token
        if after != checked and tuple(given[sentences[after - 1] : sentences[after]]) in true_sentences:
            return token
        checked = after
    return None


def _join_documents(truth: Documents, other: Documents, options: SpanOptions) -> list[str]:
    """A submission may have or lack the documents that the truth leaves out."""
    notes = []
    if truth.id_keys and other.id_keys:
        other.order = _order_by_ids(truth, other, options)
    else:
        other.order = _order_by_position(truth, other)
        if truth.id_keys:
            notes.append("It has no ids, so its documents are taken in the truth's order.")
    if not options.id and "text" in other.keys:
        _check_texts(truth, other)
    return notes


def _order_by_position(truth: Documents, other: Documents) -> Sequence[int]:
    if len(other.records) == len(truth.records):
        return truth.order
    if len(other.records) == len(truth.order):
        return other.order
    raise InputError(
        f"{other.place}: It has {counted(len(other.records), 'document')}, and {truth.place} has "
        f"{len(truth.records):,}. Give a record for each, in the same order."
    )


def _order_by_ids(truth: Documents, other: Documents, options: SpanOptions) -> Sequence[int]:
    rows = other.rows_by_id(truth.id_keys if set(truth.id_keys) <= set(other.keys) else other.id_keys)
    if rows.keys() != truth.rows.keys():
        known = set(truth.texts(*truth.id_keys))
        if strangers := [name for name in rows if name not in known]:
            raise InputError(
                f"{other.locate(rows[strangers[0]])}: The truth has no document {listed(strangers)}. Use its "
                f"ids, such as {quoted(next(iter(truth.rows)))}, and drop the other documents.",
                *([BY_POSITION] if len(rows) == len(known) and not options.id else []),
            )
        if absent := [name for name in truth.rows if name not in rows]:
            raise InputError(
                f"{other.place}: There is no record for {listed(absent)}. Give one for every document, with "
                "an empty list where nothing was found."
            )
    return [rows[name] for name in truth.rows]


def _check_texts(truth: Documents, other: Documents) -> None:
    wanted, given = truth.texts("text"), other.texts("text")
    texts = set(wanted)
    for true_row, row in zip(truth.order, other.order, strict=True):
        if given[row] and given[row] != wanted[true_row] and given[row] in texts:
            is_key = len(texts) == len(wanted) and texts == set(given)
            raise InputError(
                f"{other.locate(row)}: Its text is that of another document of {truth.place}. Give the "
                "documents the truth's ids and order.",
                *([Answer({"id": "text"}, "join the files by their texts")] if is_key else []),
                BY_POSITION,
            )
