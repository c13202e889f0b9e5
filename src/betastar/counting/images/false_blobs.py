"""Where the false alarms lie. Counting keeps only their number, so a report reads their images again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from betastar.core.arrays import Array
from betastar.counting.images.image import Job
from betastar.counting.images.legend import Legend
from betastar.counting.images.matching import Matching
from betastar.counting.images.workers import Workers
from betastar.model.counts.false_alarms import MOST_LISTED, FalseAlarm
from betastar.model.counts.table import CountTable


class _Search(NamedTuple):
    case: int
    job: Job
    methods: list[int]
    room: int
    """For each method."""


@dataclass(frozen=True, eq=False)
class FalseBlobs:
    legend: Legend
    matching: Matching
    labels: Array | None
    """The value of each class in the masks, if they are read by class."""
    workers: Workers
    searches: Sequence[_Search]

    @classmethod
    def of(
        cls,
        legend: Legend,
        matching: Matching,
        labels: Array | None,
        workers: Workers,
        defects: CountTable,
        jobs: Iterable[Job],
    ) -> Self:
        """Of each method's images, those that hold its first false alarms."""
        alarms, room = defects.outcomes.by_case().fp, MOST_LISTED // len(defects.methods)
        is_wanted = (alarms > 0) & (alarms.cumsum(axis=0) - alarms < room)
        searches = [
            _Search(case, job, np.flatnonzero(is_wanted[case]).tolist(), room)
            for case, job in enumerate(jobs)
            if is_wanted[case].any()
        ]
        return cls(legend, matching, labels, workers, searches)

    def listed(self) -> list[FalseAlarm]:
        search = partial(_false_alarms, self.legend, self.matching, self.labels)
        with self.workers:
            by_image = self.workers.map(search, self.searches, len(self.searches), "Listing")
            return [alarm for alarms in by_image for alarm in alarms]


def _false_alarms(
    legend: Legend, matching: Matching, labels: Array | None, search: _Search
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
        for blob in np.flatnonzero(is_false)[: search.room]:
            size, counts_as = int(compared.false_pixels[blob]), int(compared.false_alarms[blob])
            first, last = boxes[blob].tolist()
            alarms.append(FalseAlarm(method, search.case, int(classes[blob]), size, counts_as, first, last))
    return alarms
