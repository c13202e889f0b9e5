"""Series as one long row of time steps, with their events."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from betastar.core.arrays import Array, Floats, Ints, end_to_end
from betastar.model.scored import Items
from betastar.readers.series.series import Series


@dataclass(frozen=True, eq=False)
class Timeline:
    """All series end to end."""

    series: Sequence[Series]

    @cached_property
    def starts(self) -> Ints:
        """The first row of each series, and then the number of rows."""
        return np.cumsum([0, *(len(series.truth) for series in self.series)])

    @cached_property
    def truth(self) -> Array:
        return end_to_end([series.truth for series in self.series])

    @cached_property
    def positives(self) -> Ints:
        return np.flatnonzero(self.truth)

    @cached_property
    def events(self) -> Ints:
        """Where each starts among the `positives`."""
        return np.flatnonzero(np.diff(self.positives + self.series_of(self.positives), prepend=-2) > 1)

    @cached_property
    def lengths(self) -> Ints:
        """That of each event."""
        return np.diff(self.events, append=len(self.positives))

    @cached_property
    def times(self) -> Floats:
        """Those of the `positives`. Without times, rows are counted."""
        if self.series[0].times is None:
            return self.positives.astype(np.float64)
        return np.concatenate([series.times.values[series.truth] for series in self.series if series.times])

    @cached_property
    def durations(self) -> Floats:
        """That of each series, whose last row lasts as long as a row does on average."""
        rows = np.diff(self.starts)
        spans = [series.times.values[-1] - series.times.values[0] for series in self.series if series.times]
        if not spans:
            return rows.astype(np.float64)
        return np.asarray(np.multiply(spans, rows) / (rows - 1).clip(1))

    def scores(self, method: str) -> Array:
        return end_to_end([series.scores[method] for series in self.series])

    def series_of(self, rows: Ints) -> Ints:
        """For rows in order."""
        return np.arange(len(self.series), dtype=np.int32).repeat(np.diff(rows.searchsorted(self.starts)))

    def items(self, rows: Ints, scores: Array, weight: Ints | None = None) -> Items:
        case = self.series_of(rows)
        return Items(scores, case, weight=weight, name=partial(self._name, rows, case))

    def _name(self, rows: Ints, case: Ints, index: int) -> str:
        series = self.series[case[index]]
        return f"{series.name}, {series.moment(int(rows[index] - self.starts[case[index]]))}"

    def moments(self, event: int) -> tuple[str, str]:
        """Its first and its last."""
        first = self.positives[self.events[event]]
        at = int(self.starts.searchsorted(first, "right")) - 1
        series, row = self.series[at], int(first - self.starts[at])
        return series.moment(row), series.moment(row + int(self.lengths[event]) - 1)

    def extent(self, event: int) -> str:
        return f"until {self.moments(event)[1]}"
