"""Predicted masks, ranked by image, by pixel and by defect."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any, Unpack

from betastar.counting.image import Job
from betastar.counting.inspection import ImageOptions, Inspection, Predictions
from betastar.model.masks import MaskRanking, Tally
from betastar.words import listed


def rank_masks(truth: Any, predictions: Predictions, **options: Unpack[ImageOptions]) -> MaskRanking:
    """Rank the methods three times, each at its own β: by image, by pixel and by defect.

    Give a folder of true masks and a folder for each method, or arrays: a list or a stack of images (or of
    volumes) for the truth, and the same for each method by name.

    >>> truth = [[1, 1, 1, 1, 0, 1, 0, 1]]
    >>> methods = {"broad": [[1, 1, 1, 1, 0, 0, 0, 0]], "keen": [[1, 0, 0, 0, 0, 1, 0, 1]]}
    >>> found = rank_masks(truth, methods)
    >>> found.first("pixel"), found.first("defect")
    (['broad'], ['keen'])
    """
    inspection = Inspection.of(truth, predictions, options)
    legend, ledgers = inspection.legend, inspection.ledgers()

    def jobs() -> Iterator[Job]:
        # The first listing comes before any value is known. The gallery's comes after, and reads alike.
        readers = [partial(legend.prediction, by_value=legend.picks_from(each.first)) for each in ledgers[1:]]
        return (Job(pair, readers) for pair in inspection.images)

    with inspection.workers:
        found = inspection.rank(jobs, ledgers)
    return found if legend.positive else replace(found, notes=(*found.notes, *_inverted(found.tally)))


def _inverted(tally: Tally) -> Iterator[str]:
    """Dark marks on a light ground are read the wrong way round, unless the user says so."""
    tp, fp, fn, tn = (each.sum(axis=0) for each in tally.counts["pixel"].columns().values())
    if tp[0] + fn[0] > fp[0] + tn[0]:
        yield "The truth marks most pixels. If its marks are the dark ones, give --positive 0."
    elif names := list(compress(tally.methods, tp + fp > fn + tn)):
        yield f"Most pixels are flagged by {listed(names)}. Any value but 0 is read as a mark."
