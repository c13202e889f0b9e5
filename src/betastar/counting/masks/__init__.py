"""Predicted masks, counted by image, by pixel and by defect.

This settles whether values are marks or classes. `counting/images` counts, and `polarity` checks the counts.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from betastar.counting.images.counter import ImageCounter, ImageOptions
from betastar.counting.images.image import Job
from betastar.counting.masks.polarity import polarity_notes
from betastar.errors import Answer, InputError
from betastar.model.averaging import OVER_CLASSES
from betastar.model.counts.table import Average, CountTables
from betastar.readers.images.inputs import Predictions
from betastar.spelling import option


def mask_tables(
    truth: object, predictions: Predictions, options: ImageOptions, average: Average | None, each_class: bool
) -> CountTables:
    by_class = each_class or average in OVER_CLASSES
    if by_class and options.instances:
        raise InputError(
            f"With {option('instances', True)} a value is an object, so it cannot be a class too. Leave that "
            f"out, or {option('each_class')} and any {option('average')} over classes."
        )
    counter = ImageCounter.of(truth, predictions, options, None if by_class else _as_classes(average))
    if by_class:
        counter = counter.with_classes()
        classes = counter.survey_truth(until=lambda met: len(met.classes) > 1).classes
        if len(classes) == 1:
            counter = counter.with_only_class(*classes)
    elif average == "samples" and not (options.instances or counter.legend.positive):
        # The mean of images takes several values for classes. Most truths have one, and are read only once.
        with suppress(InputError):
            return _count(replace(counter, look_ahead=1))
        if counter.survey_truth(until=lambda met: met.is_ambiguous).is_ambiguous:
            counter = counter.with_classes()
    return _count(counter)


def _as_classes(average: Average | None) -> Sequence[Answer]:
    apart = Answer({"each_class": True}, "rank each class apart")
    return [apart] if average else [apart, Answer({"average": "macro"}, "rank by the mean of the classes")]


def _count(counter: ImageCounter) -> CountTables:
    are_marks, methods = counter.legend.values_are == "marks", counter.values_met.methods
    if not are_marks and any(legend.inverted for legend in counter.legends):
        raise InputError(f"Labels of classes or objects cannot be inverted. Leave out {option('invert')}.")

    def jobs() -> Iterator[Job]:
        # The first listing comes before any value is known. The gallery's comes after, and reads alike.
        readers = [
            partial(legend.prediction, has_several_values=len(met.values) > 1)
            for legend, met in zip(counter.legends[1:], methods, strict=True)
        ]
        return (Job(pair, readers) for pair in counter.images)

    with counter.workers:
        tables = counter.count(jobs, counter.settled_matching(jobs()))
    if not are_marks:
        return tables
    notes = polarity_notes(tables["pixel"].outcomes.by_class(), counter.values_met)
    return CountTables(tables, tables.targets, [*tables.notes, *notes])
