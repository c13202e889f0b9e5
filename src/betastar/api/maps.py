"""Score anomaly maps, and rank what they flag."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from betastar.analysis.options import RankOptions
from betastar.analysis.requirement import is_judged
from betastar.api.masks import CLASS_NAMES
from betastar.api.parameters import BY_FOLDER, CLUSTER_OF_IMAGES, documented
from betastar.api.thresholds import Saved, as_texts, completed, rank_source, threshold_rule
from betastar.counting.images.counter import UNITS, ImageCounter, ImageOptions
from betastar.counting.images.matching import MatchRule
from betastar.counting.maps import MapSource
from betastar.counting.maps.sweeps import MapReader
from betastar.errors import InputError
from betastar.model.arguments import Column, Images, check_share, several, whole_seed
from betastar.model.averaging import MEANS_OF_CLASSES
from betastar.model.counts.table import Average, Empty
from betastar.model.results.scorer_ranking import ScoreRanking
from betastar.model.thresholds import ByHand, Choose, Counting, ThresholdRule
from betastar.readers.images.colours import Value
from betastar.readers.images.inputs import Predictions
from betastar.readers.paths import name_of_set
from betastar.spelling import option


@documented(
    by=BY_FOLDER,
    class_names=CLASS_NAMES,
    cluster=CLUSTER_OF_IMAGES,
    match="When a defect is found, if not by cover.",
    min_iou="Match by IoU, with this least overlap. It is 0.1 if only the rule is given.",
)
def rank_maps(
    truth: Images,
    predictions: Predictions,
    *,
    positive: Value | Iterable[Value] = (),
    ignore: Value | Iterable[Value] = (),
    instances: bool = False,
    roi: Images | None = None,
    images: Images | None = None,
    convention: Literal["cdnet"] | None = None,
    class_names: str | Path | Sequence[str] | None = None,
    dimensions: Literal[2, 3] | None = None,
    by: str | Sequence[str] = (),
    match: MatchRule | None = None,
    min_iou: float | None = None,
    alarm_size: float | None = None,
    min_area: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    resize: bool = False,
    choose: Choose | None = None,
    min_recall: float | None = None,
    recall_of: str | None = None,
    threshold: ByHand = None,
    thresholds: Saved = None,
    hardest: int = 5,
    max_fpr: float = 0.3,
    lower_is_positive: bool = False,
    average: Average | None = None,
    empty: Empty = "score",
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
) -> ScoreRanking:
    """Score maps by their areas under the curves, and rank what they flag as `rank_masks` does.

    Unless told otherwise, each method flags pixels at its best F1 by pixel, and images at its best by image.
    AUPRO is the mean overlap of the defects, averaged over false positive rates up to `max_fpr`, at every
    distinct threshold.

    >>> found = rank_maps([[1, 0, 0, 0, 1]], {"mine": [[0.9, 0.6, 0.2, 0.1, 0.5]]}, max_fpr=1)
    >>> round(found.scorers[0].aupro, 3), found.scorers[0].threshold
    (0.833, 0.5)
    """
    if min_iou is not None and match is None:
        match = "iou"
    if recall_of is not None and threshold is None and thresholds is None and require_recall is None:
        choose = choose or "recall"
    asked = Counting(
        positive=_value_texts(positive),
        ignore=_value_texts(ignore),
        instances=instances,
        convention=convention,
        resize=resize,
        lower_is_positive=lower_is_positive,
        match=match,
        min_iou=min_iou,
        min_area=min_area,
        alarm_size=alarm_size,
    )
    counting, saved = completed(asked, thresholds, "maps")
    reading = ImageOptions(
        positive=counting.positive,
        ignore=counting.ignore,
        instances=counting.instances,
        roi=roi,
        images=images,
        convention=counting.convention,
        class_names=class_names,
        dimensions=dimensions,
        by=by,
        match=counting.match or "cover",
        min_iou=0.1 if counting.min_iou is None else counting.min_iou,
        alarm_size=counting.alarm_size,
        min_area=counting.min_area or 0,
        jobs=jobs,
        scheduler=scheduler,
        progress=progress,
        cluster=cluster,
    )
    ranking = RankOptions(
        average=average,
        empty=empty,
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
    # The thresholds keep the defaults too.
    overlap = reading.min_iou if reading.match == "iou" else min_iou
    counting = replace(counting, match=reading.match, min_iou=overlap, min_area=reading.min_area)
    rule = threshold_rule("maps", counting, ranking, choose, min_recall, threshold, saved)
    _check(rule, recall_of, average)
    check_share(option("max_fpr"), max_fpr)
    unit = recall_of or _deciding_unit(rule, is_judged(ranking))
    # A recall is counted at one threshold in all units. At a best F, whole images have their own.
    has_image_thresholds = not (recall_of or is_judged(ranking) or _aims_at_recall(rule))
    counter = ImageCounter.of(truth, predictions, reading)
    source = MapSource(counter, MapReader(rule, counting.resize), unit, has_image_thresholds, max_fpr)
    return replace(rank_source(source, rule, ranking, name_of_set(truth)), max_fpr=max_fpr)


def _value_texts(values: Value | Iterable[Value]) -> tuple[str, ...]:
    """As the command takes them: a colour as R,G,B, and True as 1."""
    texts = []
    for value in several(values):
        if isinstance(value, tuple):
            texts.append(",".join(map(str, value)))
        else:
            texts.append(str(int(value) if isinstance(value, bool | np.bool_) else value))
    return as_texts(texts)


def _aims_at_recall(rule: ThresholdRule) -> bool:
    return rule.chosen_for is not None and rule.chosen_for.min_recall is not None


def _deciding_unit(rule: ThresholdRule, has_requirement: bool) -> str:
    if _aims_at_recall(rule):
        return rule.saved.unit if rule.saved else "defect"
    return "defect" if has_requirement else "pixel"


def _check(rule: ThresholdRule, recall_of: str | None, average: Average | None) -> None:
    if recall_of not in (None, *UNITS):
        raise InputError(f'There is no unit "{recall_of}". Choose image, pixel or defect.')
    if recall_of and rule.best_f is not None:
        raise InputError(
            f"{option('recall_of')} does not apply to {option('choose', 'best-f')}. Give one of them."
        )
    if average in (*MEANS_OF_CLASSES, "macro-samples"):
        raise InputError(
            f"{option('average', average)} is over classes, and maps have none. "
            f"Rank each category apart with {option('by')}, which also gives their means."
        )
    if rule.aim and rule.aim.is_promised and rule.counting.match == "iou":
        raise InputError(
            "A match by IoU can come and go as the threshold falls, so no threshold can be promised. "
            f"Match by cover, or choose on other cases and give {option('thresholds')}."
        )
