"""When a defect counts as found, and a blob as a false alarm."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from betastar.core.arrays import Array, Bools, Ints
from betastar.core.images.regions import Regions
from betastar.core.matching.bipartite import matched
from betastar.core.matching.cover import false_alarms
from betastar.counting.images.image import Truth
from betastar.errors import Answer, InputError
from betastar.spelling import option
from betastar.words import counted, quoted, typed

MatchRule = Literal["iou", "touch", "cover"]


class Comparison(NamedTuple):
    """One method's blobs on one image. All but `found` are by blob."""

    found: Ints
    """The defects that are found. One may be listed twice, and some may be excused."""
    hit_pixels: Array
    false_pixels: Array
    false_alarms: Array


@dataclass(frozen=True)
class Matching:
    """The rule, and the area below which a defect need not be found."""

    rule: MatchRule = "iou"
    min_iou: float = 0.1
    min_area: float = 0
    alarm_size: float | None = None
    """Under `cover`, so many false pixels make one false alarm. None stands for the median defect."""

    def __post_init__(self) -> None:
        if self.rule not in get_args(MatchRule):
            raise InputError(
                f"There is no matching rule {quoted(str(self.rule))}. Choose iou, touch or cover."
            )
        if not 0 <= self.min_iou <= 1:
            raise InputError(f"{option('min_iou')} is {self.min_iou:g}. Give a share between 0 and 1.")
        if not self.min_area >= 0:
            raise InputError(
                f"{option('min_area')} is {self.min_area:g}. Give a number of pixels, 0 or more."
            )
        if self.alarm_size is not None and not 1 <= self.alarm_size < math.inf:
            raise InputError(
                f"{option('alarm_size')} is {self.alarm_size:g}. Give a number of pixels, 1 or more."
            )
        for keyword, rule in (("min_iou", "iou"), ("alarm_size", "cover")):
            if self.rule != rule and getattr(self, keyword) != getattr(Matching, keyword):
                cause = f"{option(keyword)} does not apply to {option('match', self.rule)}."
                if self.rule == Matching.rule:
                    raise InputError(cause, Answer({"match": rule}, "charge false alarms by size"))
                raise InputError(f"{cause} Leave it out, or give {option('match', rule)}.")

    def requires(self, defects: Regions) -> Bools:
        """Which of them must be found."""
        return defects.areas >= self.min_area

    def compare(self, truth: Truth, blobs: Regions) -> Comparison:
        areas = blobs.areas_outside(truth.ignored)
        defect, blob, shared = truth.defects.overlaps(blobs)
        hit = np.bincount(blob, shared, len(blobs))
        outside = areas - hit
        if self.rule == "cover":
            return Comparison(defect, hit, outside, false_alarms(outside, hit > 0, self.alarm_size or 1))
        if self.rule == "iou":
            iou = shared / (truth.defects.areas[defect] + areas[blob] - shared)
            reaches = iou >= self.min_iou
            eligible = reaches & self.requires(truth.defects)[defect]
            defect, blob = matched(defect[eligible], blob[eligible], iou[eligible]), blob[reaches]
        is_false = areas > 0
        is_false[blob] = False
        return Comparison(defect, hit, outside, is_false)

    def in_words(self, excused: int) -> str:
        words = "A defect is found if any of its pixels is flagged."
        if self.rule == "iou":
            words = f"A defect is found by a blob of its own with an IoU of {self.min_iou:g} or more."
        elif self.rule == "touch":
            words += " Flagging everything wins at that, so mind the false-alarm area."
        else:
            size = typed(self.alarm_size or 1)
            words += f" False alarms are charged by size: one for every {size} false pixels of a blob."
        if self.min_area:
            small = f"{counted(excused, 'further defect')} of under {counted(self.min_area, 'pixel')}"
            words += f" {small} did not have to be found."
        return words
