"""Rank taggers by the spans that they find."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal, cast

import numpy as np

from betastar.analysis.analyse import analyse
from betastar.analysis.options import RankOptions
from betastar.api.parameters import Parameter, documented
from betastar.api.returns import VerdictOrStudy
from betastar.counting.spans import span_table
from betastar.model.arguments import ByMethod, Column, FilePath, several, whole_seed
from betastar.model.counts.table import Average, Empty
from betastar.readers.spans import read_spans
from betastar.readers.spans.options import SpanOptions


@documented(
    y_true=Parameter(
        "The column of true tags, by its heading or else by its number from 1; or the key of true spans.",
        "COLUMN",
        in_python="Or a list of tags for each sentence, or of spans for each document.",
    ),
    y_pred="Paths, a folder, or paths by name. If the truth is a list, each method's list by its name.",
    truth_file="The file with the truth, which the others are joined to by id, or else by position.",
    methods="Take this column or key of predictions, and no other.",
    id=Parameter(
        "The key that names each document; or none, to join by position whatever the ids or words.",
        "KEY",
        repeats=True,
    ),
    class_column=Parameter("The key of a span's type, if not label, type or entity_group.", "KEY"),
    header="The line of a CoNLL file that holds the headings, counted from 1; or none.",
    spelling=(
        "Compare types exactly as written, or in any letter case. Either way, one that the truth lacks then "
        "gives false alarms with no question."
    ),
    as_written=Parameter("Take offsets as they are, though they seem to be off by one.", kind=bool),
    pos_label=Parameter("Count only the spans of this type.", "TYPE", repeats=True),
    cluster=Parameter(
        "Resample by whole documents, which -DOCSTART- lines set apart.",
        kind=("document",),
        topic="Evidence",
        in_python="Or the cluster of each case.",
    ),
)
def rank_spans(
    y_true: Column | None,
    y_pred: ByMethod,
    *,
    truth_file: FilePath | None = None,
    methods: str | Iterable[str] = (),
    id: str | Sequence[str] = (),
    class_column: str | None = None,
    pos_label: str | Sequence[str] = (),
    header: int | Literal["none"] | None = None,
    spelling: Literal["exact", "loose"] | None = None,
    as_written: bool = False,
    keep_going: bool = False,
    encoding: str = "utf-8-sig",
    average: Average | None = None,
    empty: Empty = "score",
    each_class: bool = False,
    at: float | None = None,
    resamples: int | None = None,
    cluster: Column | None = None,
    seed: int | np.random.Generator = 0,
    confidence: float = 0.95,
    betas: float | Iterable[float] = (),
    recall_share: float | None = None,
    scores: str | Sequence[str] = (),
) -> VerdictOrStudy:
    """Rank taggers by spans. One is right if its ends and its type are, as in conlleval and seqeval.

    A case is a sentence of tags or a document of offsets, and a class is a type. The types are pooled unless
    `average` says otherwise.

    >>> truth = [["B-PER", "I-PER", "O", "B-LOC"]]
    >>> rank_spans(truth, {"whole": [["B-PER", "I-PER", "O", "O"]], "half": [["B-PER", "O", "O", "O"]]}).first
    ['whole']
    >>> rank_spans([[(0, 9, "PER")]], {"whole": [[(0, 9, "PER")]], "half": [[(0, 3, "PER")]]}).first
    ['whole']
    """
    reading = SpanOptions(
        truth_file=truth_file,
        methods=several(methods),
        id=id,
        class_column=class_column,
        header=header,
        spelling=spelling,
        as_written=as_written,
        keep_going=keep_going,
        encoding=encoding,
    )
    ranking = RankOptions(
        average=average,
        empty=empty,
        each_class=each_class,
        at=at,
        resamples=resamples,
        seed=whole_seed(seed),
        confidence=confidence,
        betas=several(betas),
        recall_share=recall_share,
        scores=scores,
    )
    text = read_spans(y_true, y_pred, reading)
    table = span_table(text, pos_label, cluster)
    return cast(VerdictOrStudy, replace(analyse(table, ranking), rejected=text.rejected))
