"""Read a thresholds file. Every field is checked, since a misread one would decide what a line rejects."""

import sys
from os import PathLike
from typing import Annotated, Literal

import msgspec

from betastar.errors import InputError
from betastar.model.counts.table import Average, Empty
from betastar.model.thresholds import (
    FORMAT,
    VERSION,
    Aim,
    Choose,
    Comparison,
    Counting,
    Threshold,
    Thresholds,
)
from betastar.readers.paths import located
from betastar.readers.raw import read_bytes
from betastar.spelling import option
from betastar.words import listed, quoted

_Score = int | float | Literal["inf", "-inf"] | None


class _Head(msgspec.Struct):
    """What tells whether this betastar can read the rest."""

    format: object = None
    version: object = None
    options: object = None


class _Rule(msgspec.Struct, forbid_unknown_fields=True):
    choose: Choose | None
    unit: str
    min_recall: Annotated[float, msgspec.Meta(gt=0, le=1)] | None = None
    beta: float | Literal["inf"] = 1.0
    average: Average | None = None
    empty: Empty = "score"
    promised: bool = False


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    method: str
    threshold: _Score
    group: dict[str, str] = {}
    image_threshold: _Score | msgspec.UnsetType = msgspec.UNSET
    counts: dict[str, int] = {}


class _File(msgspec.Struct):
    command: str
    comparison: Comparison
    rule: _Rule
    thresholds: list[_Entry]
    version: int
    source: str = ""
    cases: int | None = None
    date: str | None = None
    betastar: str | None = None
    options: Counting | None = None
    fingerprints: dict[str, str] | None = None
    sampled_scores: dict[str, tuple[float, ...]] = {}


def read_thresholds(path: str | PathLike[str]) -> Thresholds:
    """The thresholds that `save_thresholds`, or `--save-thresholds`, wrote.

    Args:
        path: The file.
    """
    with located(str(path)):
        content = read_bytes(path)
    try:
        text = content.decode("utf-8-sig")
        _check_head(msgspec.json.decode(text, type=_Head), path)
        return _thresholds(msgspec.json.decode(text, type=_File), str(path))
    except InputError:
        raise
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise InputError(
            f"{path}: this thresholds file is damaged: {str(error).replace('`', '')}. "
            f"Restore it, or write it again with {option('save_thresholds')}."
        ) from None


def _check_head(head: _Head, path: object) -> None:
    if head.format != FORMAT:
        raise InputError(
            f"{path}: this is not a thresholds file. Write one with {option('save_thresholds')}."
        )
    if type(head.version) is not int or head.version < 1:
        raise ValueError("it has no valid version")
    if head.version > VERSION:
        raise InputError(
            f"{path}: this thresholds file is of version {head.version}, from a later betastar. "
            f"This one reads up to version {VERSION}, so upgrade it."
        )
    # An option of a later betastar could change the counts, so it must not be passed over.
    if isinstance(head.options, dict) and (unknown := head.options.keys() - vars(Counting())):
        raise ValueError(f"its options hold {listed(sorted(unknown))}, which this betastar does not know")


def _thresholds(file: _File, place: str) -> Thresholds:
    """A `ValueError` says how the file is damaged."""
    entries, rule, aim = _entries(file), file.rule, None
    if file.version > 1 and (file.options is None or file.fingerprints is None):
        raise ValueError("it lacks its options or its fingerprints")
    if file.options and file.options.lower_is_positive != (file.comparison == "<="):
        raise ValueError("its comparison is for the other direction than its options")
    if file.command == "maps" and rule.unit not in ("image", "pixel", "defect"):
        raise ValueError(f"maps have no unit {quoted(rule.unit)}")
    if rule.choose:
        aim = Aim(rule.min_recall, float(rule.beta), rule.average, rule.empty, rule.promised)
    return Thresholds(
        command=file.command,
        comparison=file.comparison,
        aim=aim,
        unit=rule.unit,
        entries=entries,
        source=file.source,
        cases=file.cases,
        date=file.date,
        betastar=file.betastar,
        counting=file.options,
        fingerprints=file.fingerprints or {},
        sampled_scores=file.sampled_scores,
        place=place,
    )


def _entries(file: _File) -> tuple[Threshold, ...]:
    entries = {}
    for entry in file.thresholds:
        key = entry.method, frozenset(entry.group.items())
        if key in entries:
            raise ValueError(f"{quoted(entry.method)} has two thresholds for the same cases")
        if entry.image_threshold is msgspec.UNSET and file.command == "maps":
            raise ValueError(f"{quoted(entry.method)} has no image_threshold")
        threshold, of_images = _score(entry.threshold), _score(entry.image_threshold)
        entries[key] = Threshold(entry.method, entry.group, threshold, of_images, entry.counts)
    if not entries:
        raise ValueError("it holds no threshold")
    return tuple(entries.values())


def _score(value: _Score | msgspec.UnsetType) -> float | None:
    if isinstance(value, int) and abs(value) > sys.float_info.max:
        raise ValueError("a threshold is larger than any score can be")
    if isinstance(value, str):
        return float(value)
    return None if value is msgspec.UNSET else value
