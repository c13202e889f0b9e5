"""Where the false alarms lie. Counting keeps only their number, so a report reads their images again."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Array
from betastar.counting.images.image import Job
from betastar.counting.images.legend import Legend
from betastar.counting.images.matching import Matching
from betastar.counting.images.workers import Workers
from betastar.model.counts.false_alarms import MOST_LISTED, FalseAlarm
from betastar.model.counts.table import CountTable


class FalseBlobs:
    """Of each method's images, it keeps those that hold its first false alarms."""

    def __init__(
        self,
        legend: Legend,
        matching: Matching,
        labels: Array | None,
        defects: CountTable,
        jobs: Iterable[Job],
    ) -> None:
        """`labels` has the value of each class in the masks, if they are read by class."""
        alarms, room = defects.outcomes.by_case().fp, MOST_LISTED // len(defects.methods)
        is_wanted = (alarms > 0) & (alarms.cumsum(axis=0) - alarms < room)
        self._work = partial(_false_alarms, legend, matching, labels, room)
        self._searches = [
            _Search(case, job, np.flatnonzero(is_wanted[case]).tolist())
            for case, job in enumerate(jobs)
            if is_wanted[case].any()
        ]

    def listed(self, workers: Workers) -> list[FalseAlarm]:
        with workers:
            by_image = workers.map(self._work, self._searches, len(self._searches), "Listing")
            return [alarm for alarms in by_image for alarm in alarms]


class _Search(NamedTuple):
    case: int
    job: Job
    methods: list[int]


def _false_alarms(
    legend: Legend, matching: Matching, labels: Array | None, room: int, search: _Search
) -> list[FalseAlarm]:
    truth, marks = search.job.open(legend)
    alarms = []
    for method in search.methods:
        blobs = legend.regions(truth.cut(marks[method].runs))
        compared, boxes = matching.compare(truth, blobs), blobs.boxes()
        is_false, classes = compared.false_alarms > 0, np.zeros(len(blobs), np.intp)
        if labels is not None and blobs.values is not None:
            # A class that the truth never shows is background.
            is_false &= np.isin(blobs.values, labels)
            classes = labels.searchsorted(blobs.values)
        for blob in np.flatnonzero(is_false)[:room]:
            size, counts_as = int(compared.false_pixels[blob]), int(compared.false_alarms[blob])
            first, last = boxes[blob].tolist()
            alarms.append(FalseAlarm(method, search.case, int(classes[blob]), size, counts_as, first, last))
    return alarms
