"""The same predictions judged by image, by pixel and by defect."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from betastar.core.arrays import Bools, Floats, Ints
from betastar.model.counts import Counts
from betastar.model.groups import Key
from betastar.model.result import Result
from betastar.model.study import Study
from betastar.model.verdict import Verdict

Unit = Literal["image", "pixel", "defect"]
UNITS: tuple[Unit, ...] = ("image", "pixel", "defect")


@dataclass(frozen=True)
class Matching:
    """When a defect counts as found, and the area below which it need not be."""

    rule: Literal["iou", "touch"] = "iou"
    min_iou: float = 0.1
    min_area: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class Defects:
    """The defects that had to be found, one a row."""

    image: Ints
    """The position of its image in `Tally.images`."""
    area: Ints
    box: Ints
    """Shape (defects, 2, 3): its first and its last (slice, row, column), counted from 0."""
    found: Bools
    """Shape (defects, methods)."""

    def __len__(self) -> int:
        return len(self.area)

    @property
    def missed_by_all(self) -> Ints:
        """The rows of the defects that no method found, the largest first."""
        rows = np.flatnonzero(~self.found.any(axis=1))
        return rows[np.argsort(-self.area[rows], kind="stable")]

    def by_size(self) -> list["SizeBand"]:
        """Recall in bands of area, each four times as high as the last. Empty bands are left out."""
        bands = (np.frexp(self.area)[1] - 1) // 2
        return [
            SizeBand(
                4**band, 4 ** (band + 1) - 1, len(found := self.found[bands == band]), found.mean(axis=0)
            )
            for band in np.unique(bands).tolist()
        ]


@dataclass(frozen=True, eq=False)
class SizeBand:
    """The defects whose area lies from `low` to `high`, and each method's recall of them."""

    low: int
    high: int
    defects: int
    recall: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Tally:
    """What was counted on each image."""

    methods: tuple[str, ...]
    images: Sequence[str]
    groups: Sequence[Key]
    """Each image's group, which is empty where all are ranked together."""
    counts: Mapping[Unit, Counts]
    """Arrays of shape (images, methods)."""
    defects: Defects
    excused: int
    """How many defects were below the least area."""
    volumes: bool


@dataclass(frozen=True, eq=False, repr=False)
class Closeup:
    """The surroundings of a missed defect, in the truth and as each method marked them."""

    defect: int
    """Its row in `Tally.defects`."""
    truth: Bools
    predictions: tuple[Bools, ...]


@dataclass(frozen=True, eq=False, repr=False)
class MaskRanking(Result):
    """A ranking for each unit, or None where the unit has no positive."""

    units: Mapping[Unit, Verdict | Study | None]
    tally: Tally
    matching: Matching
    worst_misses: Callable[[], list[Closeup]]
    """Reads the images of the worst misses again."""
    source: str = ""
    notes: tuple[str, ...] = ()

    def ranks(self, unit: Unit) -> Sequence[float] | None:
        """Each method's rank in the order of `tally.methods`; with groups, its mean rank."""
        found = self.units[unit]
        if isinstance(found, Study):
            means = {each.method: each.mean_rank for each in found.mean_ranks}
            return [means[method] for method in self.tally.methods]
        return None if found is None else found.ranking.ranks.tolist()

    def first(self, unit: Unit) -> list[str]:
        """The methods that share the best rank."""
        ranks = self.ranks(unit) or ()
        return [self.tally.methods[method] for method, rank in enumerate(ranks) if rank == min(ranks)]

    def __repr__(self) -> str:
        return f"MaskRanking({len(self.tally.methods)} methods, {len(self.tally.images)} images)"
