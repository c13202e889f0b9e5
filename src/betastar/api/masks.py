"""Rank predicted masks by image, by pixel and by defect."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from betastar.analysis.analyse import analyse_units
from betastar.analysis.options import RankOptions
from betastar.analysis.requirement import judge
from betastar.api.parameters import BY_FOLDER, CLUSTER_OF_IMAGES, Parameter, documented
from betastar.counting.images.counter import ImageOptions
from betastar.counting.images.matching import MatchRule
from betastar.counting.masks import mask_tables
from betastar.model.arguments import Column, Images, several, whole_seed
from betastar.model.counts.table import Average, Empty
from betastar.model.results.units import UnitRanking
from betastar.readers.images.colours import Value
from betastar.readers.images.inputs import Predictions
from betastar.readers.paths import name_of_set

CLASS_NAMES = Parameter(
    "The names of the values 0, 1, 2 and so on, one a line.", "FILE", in_python="Or a list."
)


@documented(by=BY_FOLDER, cluster=CLUSTER_OF_IMAGES, class_names=CLASS_NAMES)
def rank_masks(
    truth: Images,
    predictions: Predictions,
    *,
    positive: Value | Iterable[Value] = (),
    ignore: Value | Iterable[Value] = (),
    invert: str | Sequence[str] = (),
    instances: bool = False,
    class_names: str | Path | Sequence[str] | None = None,
    dimensions: Literal[2, 3] | None = None,
    roi: Images | None = None,
    images: Images | None = None,
    convention: Literal["cdnet"] | None = None,
    by: str | Sequence[str] = (),
    match: MatchRule = "iou",
    min_iou: float = 0.1,
    alarm_size: float | None = None,
    min_area: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    average: Average | None = None,
    empty: Empty = "score",
    each_class: bool = False,
    require_recall: float | None = None,
    require_false_alarm_rate: float | None = None,
    at: float | None = None,
    resamples: int | None = None,
    cluster: Column | None = None,
    seed: int | np.random.Generator = 0,
    confidence: float = 0.95,
    betas: float | Iterable[float] = (),
    recall_share: float | None = None,
    scores: str | Sequence[str] = (),
    roc: bool = False,
) -> UnitRanking:
    """Rank the methods three times, each at its own β: by image, by pixel and by defect.

    >>> truth = [[1, 1, 1, 1, 0, 1, 0, 1]]
    >>> methods = {"broad": [[1, 1, 1, 1, 0, 0, 0, 0]], "keen": [[1, 0, 0, 0, 0, 1, 0, 1]]}
    >>> found = rank_masks(truth, methods)
    >>> found.first("pixel"), found.first("defect")
    (['broad'], ['keen'])
    """
    reading = ImageOptions(
        positive=several(positive),
        ignore=several(ignore),
        invert=invert,
        instances=instances,
        class_names=class_names,
        dimensions=dimensions,
        roi=roi,
        images=images,
        convention=convention,
        by=by,
        match=match,
        min_iou=min_iou,
        alarm_size=alarm_size,
        min_area=min_area,
        jobs=jobs,
        scheduler=scheduler,
        progress=progress,
        cluster=cluster,
    )
    ranking = RankOptions(
        average=average,
        empty=empty,
        each_class=each_class,
        require_recall=require_recall,
        require_false_alarm_rate=require_false_alarm_rate,
        at=at,
        resamples=resamples,
        seed=whole_seed(seed),
        confidence=confidence,
        betas=several(betas),
        recall_share=recall_share,
        scores=scores,
        roc=roc,
    )
    tables = mask_tables(truth, predictions, reading, average, each_class)
    requirement = judge(tables["defect"], ranking, "defect", tables["image"], name=name_of_set(truth))
    return replace(analyse_units(tables, ranking), requirement=requirement)
