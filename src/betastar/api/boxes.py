"""Rank object detectors by their boxes or outlines."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from betastar.analysis.options import RankOptions
from betastar.api.parameters import Parameter, documented
from betastar.api.thresholds import Saved, as_texts, completed, rank_detections, threshold_rule
from betastar.counting.boxes import box_detections
from betastar.model.arguments import FilePath, Values, several, whole_seed
from betastar.model.counts.table import Average, Empty
from betastar.model.results.scorer_ranking import ScoreRanking
from betastar.model.thresholds import ByHand, Choose, Counting
from betastar.readers.boxes.options import BoxFormat, BoxOptions, PixelFormat
from betastar.readers.paths import name_of_set

Boxes = FilePath | Mapping[str, object] | Values
"""A file or a folder, or several; COCO's dict or list; or a dict of arrays for each image."""
_FIELD = "a field of the truth's images, or folder."


@documented(
    truth="COCO JSON, a folder of YOLO text, VOC XML or LabelMe JSON, a COCO dict, or arrays for each image.",
    predictions="A path or several; or each method's path, COCO results or arrays, by its name.",
    class_names=Parameter(
        "The names of YOLO's classes: data.yaml, or one on each line.", "FILE", in_python="Or a list."
    ),
    box_format=Parameter("How arrays hold a box: xyxy for two corners, xywh, or cxcywh."),
    shape=Parameter(
        "Match objects by their boxes, which is the default, or by their outlines.",
        kind=("box", "mask"),
        topic="Matching",
    ),
    images=Parameter("The photographs, which show what images there are, and their sizes.", "FOLDER"),
    split=Parameter("The part of a VOC or YOLO data set to count, such as val.", "NAME"),
    yolo=Parameter("What the rows of YOLO text hold.", kind=("detect", "segment", "pose")),
    image_id=Parameter(
        "What a result's image_id is: the truth's id, or the name of the file.", kind=("id", "name")
    ),
    as_written=Parameter(
        "Take boxes and classes as they are, though they seem to be meant otherwise.", kind=bool
    ),
    first_class=Parameter("The number of the first class in Ultralytics' predictions.json.", "0|1", int),
    pixel_boxes=Parameter(
        "Text files hold boxes in pixels, in this form. The class comes first, or with -class last.",
        kind=get_args(PixelFormat),
    ),
    min_iou="The least overlap of a match, if not 0.5.",
    pos_label=Parameter("Count only this class.", "CLASS", repeats=True),
    by=Parameter(f"One ranking for each value of {_FIELD}", "FIELD", repeats=True),
    cluster=Parameter(f"Resample by whole videos, say: {_FIELD}", "FIELD", topic="Evidence"),
)
def rank_boxes(
    truth: Boxes,
    predictions: Mapping[str, Boxes] | Boxes,
    *,
    class_names: str | Path | Sequence[str] | Mapping[int, str] | None = None,
    box_format: BoxFormat = "xyxy",
    pos_label: object = (),
    by: str | Sequence[str] = (),
    shape: Literal["box", "mask"] | None = None,
    images: str | Path | None = None,
    split: str | None = None,
    yolo: Literal["detect", "segment", "pose"] | None = None,
    first_class: int | None = None,
    pixel_boxes: PixelFormat | None = None,
    image_id: Literal["id", "name"] | None = None,
    as_written: bool = False,
    keep_going: bool = False,
    encoding: str = "utf-8-sig",
    min_iou: float | None = None,
    choose: Choose | None = None,
    min_recall: float | None = None,
    threshold: ByHand = None,
    thresholds: Saved = None,
    hardest: int = 5,
    average: Average | None = None,
    empty: Empty = "score",
    each_class: bool = False,
    require_recall: float | None = None,
    require_false_alarm_rate: float | None = None,
    at: float | None = None,
    resamples: int | None = None,
    cluster: str | None = None,
    seed: int | np.random.Generator = 0,
    confidence: float = 0.95,
    betas: float | Iterable[float] = (),
    recall_share: float | None = None,
    scores: str | Sequence[str] = (),
    roc: bool = False,
) -> ScoreRanking:
    """Match boxes as pycocotools does, find each method's threshold, and rank by object and by image.

    An image's arrays are "boxes" or "masks", "labels" and, in predictions, "scores".

    >>> truth = [{"boxes": [[0, 0, 9, 9], [20, 20, 29, 29]]}]
    >>> rank_boxes(truth, [{"boxes": [[1, 0, 9, 9]], "scores": [0.8]}]).scorers[0].max_recall
    0.5
    """
    asked = Counting(
        pos_label=as_texts(pos_label), shape=shape, min_iou=min_iou, average=average, each_class=each_class
    )
    counting, saved = completed(asked, thresholds, "boxes")
    reading = BoxOptions(
        class_names=class_names,
        box_format=box_format,
        pos_label=counting.pos_label,
        by=by,
        shape=counting.shape or "box",
        images=images,
        split=split,
        yolo=yolo,
        first_class=first_class,
        pixel_boxes=pixel_boxes,
        image_id=image_id,
        as_written=as_written,
        keep_going=keep_going,
        encoding=encoding,
        min_iou=0.5 if counting.min_iou is None else counting.min_iou,
        average=average,
        cluster=cluster,
    )
    ranking = RankOptions(
        average=average,
        empty=empty,
        each_class=counting.each_class,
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
        hardest=hardest,
    )
    # The thresholds keep the defaults too. An average changes nothing that is counted.
    counting = replace(counting, shape=reading.shape, min_iou=reading.min_iou, average=None)
    rule = threshold_rule("boxes", counting, ranking, choose, min_recall, threshold, saved)
    found, rejected = box_detections(truth, predictions, reading)
    return replace(rank_detections(found, rule, ranking, name_of_set(truth)), rejected=rejected)
