"""From spans to their count table: a case is a sentence or a document, and a class is a type."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np

from betastar.core.arrays import Ints
from betastar.core.grouping import coded, positions
from betastar.counting.sets import set_table
from betastar.errors import InputError
from betastar.model.arguments import several
from betastar.model.counts.outcomes import CellCounts, CountEntries
from betastar.model.counts.table import CountTable
from betastar.readers.spans import SpanCases
from betastar.readers.spans.offsets import OffsetSpans
from betastar.readers.spans.tags import TagSpans
from betastar.spelling import option
from betastar.words import counted, listed


def span_table(text: SpanCases, chosen: str | Sequence[str] = (), cluster: object = None) -> CountTable:
    """`chosen` narrows the types."""
    truth, types = text.truth, list(map(str, several(chosen)))
    if absent := [name for name in types if name not in truth.types]:
        raise InputError(
            f"{truth.place} has no span of the type {listed(absent)}. "
            f"Give {option('pos_label')} one of {listed(truth.types, most=20)}."
        )
    if isinstance(truth, TagSpans):
        tags = {name: spans for name, spans in text.methods.items() if isinstance(spans, TagSpans)}
        table = _of_tags(truth, tags, types)
    else:
        offsets = {
            name: spans.spans for name, spans in text.methods.items() if isinstance(spans, OffsetSpans)
        }
        table = set_table(truth.spans, offsets, itemgetter(2), types)
        table = replace(table, case_noun="document", matched="offsets")
    return replace(
        table,
        cases=text.ids,
        clusters=_clusters(text, cluster, table),
        source=text.source,
        notes=tuple(text.notes),
        chosen_classes=table.classes if types and len(table.classes) < len(truth.types) else (),
    )


def _of_tags(truth: TagSpans, methods: Mapping[str, TagSpans], chosen: Sequence[str]) -> CountTable:
    """Tags are matched as arrays, since their spans never overlap. That is faster than as sets."""
    others = sorted({name for method in methods.values() for name in method.types})
    types = tuple(dict.fromkeys(chosen or [*truth.types, *others]))
    entries = [_entries(truth, method, types) for method in methods.values()]
    outcomes = CellCounts.of_entries(entries, len(truth.sentences) - 1, max(len(types), 1))
    return CountTable(tuple(methods), outcomes, types, case_noun="sentence", average="micro", matched="tags")


def _entries(truth: TagSpans, method: TagSpans, types: Sequence[str]) -> CountEntries:
    """One for each true span, and then one for each false alarm."""
    known = positions(types)
    true_type, given_type = (
        np.array([known.get(name, -1) for name in side.types], np.int64)[side.spans.type]
        for side in (truth, method)
    )
    true, given = truth.spans.same_ends(method.spans)
    is_right = true_type[true] == given_type[given]
    wrong = np.delete(np.arange(len(given_type)), given[is_right])
    tp, fp = np.zeros((2, len(true_type) + len(wrong)), np.int8)
    tp[true[is_right]], fp[len(true_type) :] = 1, 1
    sentence = truth.sentence_of(np.concatenate([truth.spans.first, method.spans.first[wrong]]))
    type_ = np.concatenate([true_type, given_type[wrong]])
    return CountEntries(*(column[type_ >= 0] for column in (sentence, type_, tp, fp, 1 - tp - fp)))


def _clusters(text: SpanCases, cluster: object, table: CountTable) -> Ints | None:
    if cluster is None:
        return None
    if not isinstance(cluster, str):
        clusters = several(cluster)
        if len(clusters) != len(table):
            raise InputError(
                f"cluster has {counted(len(clusters), 'value')}. "
                f"Give one for each of {counted(len(table), str(table.case_noun))}."
            )
        return coded(clusters)[1]
    if cluster == table.case_noun:
        return None
    if cluster != "document" or text.documents is None or not text.documents.any():
        raise InputError(
            f"{text.truth.place}: {option('cluster', 'document')} needs a -DOCSTART- line between "
            "documents. Add them, or leave it out to resample sentences."
        )
    return text.documents
