"""Objects as pycocotools' run lengths, and how they overlap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self, TypedDict

import numpy as np
from pycocotools import mask as coco_mask

from betastar.core.arrays import Array, Bools, Floats, Ints, blocks, ranges

_LONGEST_NUMBER = 6
"""In characters of five bits, one of which is the sign. pycocotools misreads a longer one."""
PIXEL_LIMIT = 2 ** (5 * _LONGEST_NUMBER - 1) - 1


class Rle(TypedDict):
    """Runs of background and object in turn, down each column, as pycocotools takes them."""

    size: list[int]
    """Height and width."""
    counts: bytes


@dataclass(frozen=True, eq=False)
class Masks:
    counts: Array
    """The bytes of each object's runs."""
    sizes: Ints
    """The width and height of each object's image."""

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, rows: Ints | Bools | slice) -> Self:
        return type(self)(self.counts[rows], self.sizes[rows])

    def rles(self) -> list[Rle]:
        sizes = self.sizes[:, ::-1].tolist()
        return [{"size": size, "counts": counts} for size, counts in zip(sizes, self.counts, strict=True)]

    def boxes(self) -> Floats:
        """Left, top, width and height."""
        found = [coco_mask.toBbox(self[rows].rles()) for rows in blocks(len(self), 10_000)]
        return np.concatenate([np.empty((0, 4)), *found])

    def areas(self) -> Ints:
        # pycocotools fails on more than 255 at once.
        found = [coco_mask.area(self[rows].rles()) for rows in blocks(len(self), 255)]
        return np.concatenate([np.empty(0, np.int64), *found])


def mask_ious(masks: Masks, objects: Masks, first: Ints, counts: Ints, crowds: bool) -> Floats:
    """Those of each mask with so many objects from its first, end to end. `first` never falls."""
    rles, true_rles = masks.rles(), objects[first[0] : first[-1] + counts[-1]].rles()
    # Neighbours that meet the same objects share a call.
    starts = np.flatnonzero(np.diff(first, prepend=-1))
    calls = np.c_[starts, np.append(starts[1:], len(rles)), first[starts] - first[0], counts[starts]]
    ious = [
        coco_mask.iou(rles[start:stop], true_rles[at : at + count], [crowds] * count).ravel()
        for start, stop, at, count in calls.tolist()
    ]
    return np.concatenate(ious)


def pixels_covered(texts: Sequence[bytes]) -> Ints:
    """What the runs of each text add up to, or −1 if it is damaged.

    pycocotools checks nothing: runs that fall short give it a wrong overlap, or never let it finish.

    >>> pixels_covered([b"52203", b"52", b"5R", b"5O"]).tolist()
    [16, 7, -1, -1]
    """
    lengths, first, is_damaged = _decoded(texts)
    return np.where(is_damaged, -1, np.add.reduceat(lengths, first))


def positions(rles: Sequence[Rle]) -> Iterator[Ints]:
    """The pixels of each of one object or more, numbered down each column.

    >>> list(positions([{"size": [4, 4], "counts": b"52203"}]))
    [array([ 5,  6,  9, 10])]
    """
    all_lengths, first, _ = _decoded([rle["counts"] for rle in rles])
    for lengths in np.split(all_lengths, first[1:]):
        yield ranges(lengths.cumsum()[:-1:2], lengths[1::2])


def _decoded(texts: Sequence[bytes]) -> tuple[Ints, Ints, Bools]:
    """The lengths of all runs end to end, where those of each text start, and which texts are damaged.

    A number is spelled in characters from "0" on, five bits in each from the lowest, and a sixth bit says
    that more follow. From the fourth on, a number is the change since the run before last.
    """
    # Three zeros after each text keep its faults from the next, and give even an empty one three numbers.
    characters = np.frombuffer(b"000".join([*texts, b""]), np.uint8) - np.uint8(ord("0"))
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    starts = (lengths + 3).cumsum() - lengths - 3
    ends = np.flatnonzero(characters < 32)
    first = ends.searchsorted(starts)

    numbers = ((characters[ends].view(np.int8) ^ 16) - 16).astype(np.int64)
    longer = np.flatnonzero(characters[ends - 1] >= 32)
    for back in range(1, _LONGEST_NUMBER):
        numbers[longer] = numbers[longer] * 32 + (characters[ends[longer] - back] & 31)
        longer = longer[characters[ends[longer] - back - 1] >= 32]

    restarts = (first[:, None] + np.arange(3)).ravel()
    for parity in (0, 1):
        changes, heads = numbers[parity::2], restarts[restarts % 2 == parity] // 2
        changes[heads[1:]] -= np.add.reduceat(changes, heads)[:-1]
        changes.cumsum(out=changes)
    numbers[np.append(first[1:], len(numbers))[:, None] - np.arange(1, 4)] = 0

    is_damaged = characters[starts + lengths - 1] >= 32
    faults = np.flatnonzero(characters >= 64), ends[longer], ends[numbers < 0]
    is_damaged[starts.searchsorted(np.concatenate(faults), "right") - 1] = True
    return numbers, first, is_damaged
