"""Masks that are the wrong way round: dark marks on a light ground."""

import numpy as np

from betastar.core.arrays import Bools, Floats
from betastar.counting.images.legend import TRUTH
from betastar.counting.images.values import ValuesMet
from betastar.counting.images.values.method import MethodValues
from betastar.errors import Answer, InputError
from betastar.model.counts.confusion import Counts
from betastar.spelling import option
from betastar.words import percent, quoted

_STANDARD_ERRORS = 5
"""A handful of pixels can disagree by chance."""


def polarity_notes(pixels: Counts, values_met: ValuesMet) -> list[str]:
    """Refuses masks that flag the background and spare the marks, unless their values were spelled out."""
    assert pixels.tn is not None
    tp, fp, fn, tn = (count[0].astype(float) for count in (pixels.tp, pixels.fp, pixels.fn, pixels.tn))
    truth = values_met.truth.legend
    may_be_dark = tp[0] + fn[0] > fp[0] + tn[0] and not truth.inverted
    if values_met.truth.one_hot and may_be_dark and not truth.positive:
        raise InputError(
            "The truth is in one-hot channels, and channel 0 holds the smaller part.",
            *(Answer({"positive": [channel]}, f"take channel {channel} for the marks") for channel in (0, 1)),
        )
    opposite = np.flatnonzero(_is_opposite(tp, fp, fn, tn)).tolist()
    if doubtful := [index for index in opposite if not _is_spelled_out(values_met.methods[index])]:
        first, methods = doubtful[0], [values_met.methods[index] for index in doubtful]
        answers = [
            Answer({"invert": [met.legend.folder for met in methods]}, "take the dark pixels for marks")
        ]
        if may_be_dark:
            answers.insert(0, Answer({"invert": [TRUTH]}, "take the truth's dark pixels for marks"))
        as_read = [f"{met.legend.folder}={mark}" for met in methods for mark in _marks_as_read(met)]
        of_ground, of_marks = fp[first] / (fp + tn)[first], tp[first] / (tp + fn)[first]
        raise InputError(
            f"{quoted(methods[0].legend.folder)} flags {percent(of_ground)} of the background and "
            f"{percent(of_marks)} of the marks, so it and the truth seem to mark in opposite colours.",
            *answers,
            Answer({"positive": as_read}, "count them as they are"),
        )
    if may_be_dark and not truth.positive:
        return [f"The truth marks most pixels. {option('positive', 0)} would take the dark ones for marks."]
    return []


def _is_opposite(tp: Floats, fp: Floats, fn: Floats, tn: Floats) -> Bools:
    """Far worse than chance; or clearly worse, with marks where the truth has ground by area too."""
    marked, good, flagged = tp + fn, fp + tn, tp + fp
    if not marked[0] or not good[0]:
        return np.zeros(len(tp), dtype=bool)
    gap, share = fp / good - tp / marked, flagged / (marked + good)
    is_clear = gap > _STANDARD_ERRORS * np.sqrt(share * (1 - share) * (1 / marked + 1 / good))
    is_swapped = (share > 0.5) != (marked > good)
    opposite: Bools = is_clear & (gap > np.where(is_swapped, 0.1, 0.5))
    return opposite


def _is_spelled_out(met: MethodValues) -> bool:
    legend = met.legend
    is_named = any(map(legend.positive.names, met.held))
    has_classes = len(met.values) > 1 and not legend.positive.has_ranges
    return legend.is_explicit or legend.inverted or is_named or has_classes


def _marks_as_read(met: MethodValues) -> list[str]:
    legend = met.legend
    if legend.positive and not legend.is_yes_or_no(met.values):
        return legend.positive.words(legend.names)
    return legend.words(met.held)
