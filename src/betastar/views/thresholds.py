"""The thresholds file: plain JSON, for a person to read and a production line to load."""

import json
from math import isinf
from os import PathLike
from pathlib import Path

from betastar.errors import InputError
from betastar.model.results.scorer_ranking import ScoreRanking
from betastar.model.thresholds import FORMAT, VERSION, Aim, Threshold, Thresholds
from betastar.views.document import Fields
from betastar.views.files import THRESHOLDS


def save_thresholds(result: object, path: str | PathLike[str]) -> None:
    """Write a result's thresholds as JSON, for `thresholds=` to apply.

    Args:
        result: What `rank_scores`, `rank_maps`, `rank_boxes` or `rank_events` gave, or its `thresholds`.
        path: The file. It replaces an earlier thresholds file, and no other.
    """
    THRESHOLDS.write(Path(path), thresholds_text(result))


def thresholds_text(result: object) -> str:
    thresholds = result.thresholds if isinstance(result, ScoreRanking) else result
    if not isinstance(thresholds, Thresholds):
        raise InputError(f"A {type(result).__name__} has no thresholds. Give what rank_scores returns, say.")
    head: Fields = {
        "format": FORMAT,
        # Those that came from a file of version 1 must not claim that no option was given.
        "version": 1 if thresholds.counting is None else VERSION,
        "command": thresholds.command,
        "comparison": thresholds.comparison,
        "rule": rule_fields(thresholds.aim, thresholds.unit),
        "source": thresholds.source,
    }
    tail: Fields = {}
    if thresholds.counting is not None:
        head |= {
            "cases": thresholds.cases,
            "date": thresholds.date,
            "betastar": thresholds.betastar,
            "options": thresholds.counting.keywords(),
        }
        tail = {"fingerprints": thresholds.fingerprints, "sampled_scores": thresholds.sampled_scores}
    # With one threshold a line, two files can be compared line by line.
    entries = ",\n".join(f"    {_json(_entry(entry, thresholds.command))}" for entry in thresholds.entries)
    members = [*_members(head), f'  "thresholds": [\n{entries}\n  ]', *_members(tail)]
    return "{\n" + ",\n".join(members) + "\n}\n"


def _members(fields: Fields) -> list[str]:
    return [f'  "{key}": {_json(value)}' for key, value in fields.items()]


def rule_fields(aim: Aim | None, unit: str) -> Fields:
    if aim is None:
        return {"choose": None, "unit": unit}
    fields: Fields = {"choose": aim.choose}
    if aim.min_recall is None:
        fields["beta"] = _number(aim.beta)
    else:
        fields["min_recall"] = aim.min_recall
    if aim.is_promised:
        fields["promised"] = True
    if aim.average:
        fields |= {"average": aim.average, "empty": aim.empty}
    return fields | {"unit": unit}


def _entry(entry: Threshold, command: str) -> Fields:
    fields: Fields = {"method": entry.method}
    if entry.group:
        fields["group"] = dict(entry.group)
    fields["threshold"] = _number(entry.threshold)
    if command == "maps":
        fields["image_threshold"] = _number(entry.image_threshold)
    return fields | {"counts": dict(entry.counts)}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _number(value: float | None) -> float | str | None:
    """JSON has no infinite numbers."""
    return str(value) if value is not None and isinf(value) else value
