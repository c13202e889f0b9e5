"""A test set: each image's truth beside every method's prediction, from files or from arrays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from betastar.core.arrays import Ints
from betastar.core.grouping import coded, rows_by_code
from betastar.core.images.runs import Runs
from betastar.errors import InputError
from betastar.model.counts.table import Key
from betastar.readers.images.colours import Names, spell
from betastar.readers.images.pixels import ImageSource, read_mask
from betastar.spelling import option


class Roi(NamedTuple):
    """A region of interest: only the pixels inside it exist."""

    place: str
    inside: Runs

    @classmethod
    def read(cls, source: ImageSource) -> "Roi":
        mask = read_mask(source)
        if len(mask.marks) > 1:
            raise InputError(
                f"{source.place}: this region of interest holds the non-zero values {spell(mask.marks)}. "
                "Draw it in white on black."
            )
        return cls(source.place, mask.coded.where(mask.shown != 0))

    @classmethod
    def for_all(cls, source: ImageSource) -> "Roi":
        roi = cls.read(source)
        if not len(roi.inside):
            raise InputError(
                f"{source.place}: this region of interest holds nothing but 0. Draw it in white on black."
            )
        return roi


class Pair(NamedTuple):
    """One image. A good part may have no truth, which stands for a blank one."""

    name: str
    truth: ImageSource | None
    predictions: tuple[ImageSource, ...]
    shared_rois: tuple[Roi, ...] = ()
    roi: ImageSource | None = None
    photograph: ImageSource | None = None


class ImageList(Protocol):
    """The truths, say, or one method's predictions. A long list may make each source only when asked."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> ImageSource: ...


@dataclass(frozen=True, eq=False)
class ImageBatch:
    """The images of one folder, or all the arrays. `columns` holds the levels that they can be grouped by."""

    names: Sequence[str]
    columns: Key
    truth: ImageList | None
    predictions: tuple[ImageList, ...]
    shared_rois: tuple[Roi, ...] = ()
    rois: ImageList | None = None
    photographs: ImageList | None = None

    def pairs(self, dimensions: int | None) -> Iterator[Pair]:
        lists = (self.truth, self.rois, self.photographs, *self.predictions)
        for index, name in enumerate(self.names):
            sources = [images[index] if images else None for images in lists]
            truth, roi, photograph, *predictions = _laid_alike(sources, dimensions)
            yield Pair(name, truth, tuple(filter(None, predictions)), self.shared_rois, roi, photograph)


def _laid_alike(sources: list[ImageSource | None], dimensions: int | None) -> list[ImageSource | None]:
    """The truth comes first, and sets the axes for all. A method never does: it would change the others."""
    truth, roi, *_ = sources
    leader = truth or roi
    reference = leader.volume if leader else None
    # Without a truth, any NIfTI volume shows where the slices lie.
    witnesses = [truth] if truth else filter(None, sources)
    slices_last = any(source.volume is not None for source in witnesses)
    if not (slices_last or dimensions):
        return sources
    return [
        source and ImageSource(source.place, source.content, reference, dimensions, slices_last)
        for source in sources
    ]


@dataclass(frozen=True, eq=False)
class ImageSet:
    methods: tuple[str, ...]
    batches: tuple[ImageBatch, ...]
    usual_by: tuple[str, ...] = ()
    source: str = ""
    notes: tuple[str, ...] = ()
    class_names: Names = field(default_factory=dict)
    dimensions: int | None = None

    def __len__(self) -> int:
        return sum(len(batch.names) for batch in self.batches)

    def __iter__(self) -> Iterator[Pair]:
        for batch in self.batches:
            yield from batch.pairs(self.dimensions)

    @property
    def names(self) -> list[str]:
        return [name for batch in self.batches for name in batch.names]

    def groups(self, by: Sequence[str]) -> tuple[tuple[Key, Ints], ...]:
        """The images of each group. If all are ranked together, the one key is empty."""
        levels = [self._level(level, "by", "none") for level in by] or self.usual_by
        keys, numbers = self._numbered([level for level in levels if level != "none"])
        return tuple(zip(keys, rows_by_code(numbers, len(keys)), strict=True))

    def clusters(self, given: object) -> Ints | None:
        """Each image's cluster, as a number: from a level of the folders, or from one label an image."""
        if given is None:
            return None
        if isinstance(given, str | bytes) or not isinstance(given, Iterable):
            # Two videos of one name in different categories are two clusters.
            levels = list(self.batches[0].columns)
            return self._numbered(levels[: levels.index(self._level(given, "cluster")) + 1])[1]
        labels = list(map(str, given))
        if len(labels) != len(self):
            raise InputError(
                f"cluster has {len(labels):,} labels for {len(self):,} images. Give one for each."
            )
        return np.unique(labels, return_inverse=True)[1]

    def _numbered(self, levels: Sequence[str]) -> tuple[list[Key], Ints]:
        """The distinct keys at these levels, and the position among them of each image's."""
        distinct, by_batch = coded(
            [tuple(batch.columns[level] for level in levels) for batch in self.batches]
        )
        keys: list[Key] = [dict(zip(levels, names, strict=True)) for names in distinct]
        return keys, np.repeat(by_batch, [len(batch.names) for batch in self.batches])

    def _level(self, given: object, keyword: str, *others: str) -> str:
        known = [*self.batches[0].columns, *others]
        level = str(given).casefold()
        if level not in known:
            takes = f"takes: {', '.join(known)}" if known else "needs folders, or one label an image"
            raise InputError(f'These images have no level "{given}". {option(keyword)} {takes}.')
        return level
