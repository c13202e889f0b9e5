"""From the entries of all tables to one leaderboard, or to one for each group."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from betastar.core.arrays import Floats
from betastar.errors import InputError
from betastar.model.groups import Groups, Skipped, label
from betastar.model.leaderboard import Leaderboard, NoPositivesError
from betastar.readers.cells import Cells, numbered
from betastar.readers.headings import SUMMARY
from betastar.readers.results.entries import Entries
from betastar.readers.results.notes import Notes
from betastar.readers.results.repeats import Field, Repeats, settled
from betastar.readers.table import plain


def assemble(
    entries: Sequence[Entries], grouped: bool, repeats: Repeats | None, source: str, notes: Notes
) -> Leaderboard | Groups:
    failed = [key for own in entries for key in own.failed]
    entries = [own for own in entries if len(own.names)]
    if not entries:
        raise InputError(" ".join(["No row holds results.", *notes.remarks(), "Give one row a method."]))
    keys = _keys(entries)
    names = Cells.joined([own.names for own in entries])
    groups = numbered(list(keys.values()), len(names))
    scores = {
        heading: np.concatenate([own.scores[heading] for own in entries]) for heading in entries[0].scores
    }
    field = Field(groups, names, _results(entries, names, notes), scores)
    field = settled(field, repeats, entries, notes)
    uneven = _uneven_positives(field)
    if not grouped and not groups.any():
        if uneven:
            notes.say("The methods have different numbers of positives (TP + FN).")
        return replace(_board(field, slice(None)), source=source, notes=notes.sentences())
    first = np.unique(groups, return_index=True)[1]
    values = zip(*(cells.take(first).text for cells in keys.values()), strict=True)
    labelled = [dict(zip(keys, own, strict=True)) for own in values]
    notes.add(
        "The methods have different numbers of positives (TP + FN) in {}.",
        (label(labelled[group]) for group in uneven),
    )
    notes.add(
        "{} counts as a group. If it sums up the others, choose those with --where.",
        (own for key in labelled for own in key.values() if re.fullmatch(SUMMARY, own, re.IGNORECASE)),
    )
    field = field.take(np.argsort(field.groups, kind="stable"))
    stops = np.cumsum(np.bincount(field.groups)).tolist()
    boards, skipped = [], []
    for key, start, stop in zip(labelled, [0, *stops], stops, strict=False):
        try:
            boards.append((key, _board(field, slice(start, stop))))
        except NoPositivesError:
            skipped.append(Skipped(key, "There is no positive case (TP + FN = 0), so recall is undefined."))
    ranked = set(map(label, labelled))
    vacant = {label(key): key for key in failed if label(key) not in ranked}
    skipped += [Skipped(key, "No method has results.") for key in vacant.values()]
    return Groups(tuple(boards), tuple(skipped), source, notes.sentences())


def _keys(entries: Sequence[Entries]) -> dict[str, Cells]:
    """Files may spell a heading differently, or lack it."""
    headings = {plain(heading): heading for own in reversed(entries) for heading in own.keys}
    own_keys = [{plain(heading): cells for heading, cells in own.keys.items()} for own in entries]
    return {
        heading: Cells.joined(
            [
                keys[key] if key in keys else Cells.constant("", len(own.names))
                for own, keys in zip(entries, own_keys, strict=True)
            ]
        )
        for key, heading in headings.items()
    }


def _results(entries: Sequence[Entries], names: Cells, notes: Notes) -> dict[str, Floats]:
    """Counts if every table has them, and else rates."""
    parts = [own.results for own in entries]
    if len({"tp" in part for part in parts}) > 1:
        notes.say("Some tables have no counts, so all are compared by precision and recall.")
        parts = [_rates(part) if "tp" in part else part for part in parts]
    results = {
        role: np.concatenate(
            [
                part.get(role, np.full(len(own.names), np.nan))
                for part, own in zip(parts, entries, strict=True)
            ]
        )
        for role in {role: None for part in parts for role in part}
    }
    if "tn" in results and (missing := np.isnan(results["tn"])).any():
        notes.add("TN is not used, since it is missing for {}.", names.take(missing).text)
        del results["tn"]
    return results


def _rates(counts: dict[str, Floats]) -> dict[str, Floats]:
    tp = counts["tp"]
    with np.errstate(invalid="ignore"):
        return {"precision": tp / (tp + counts["fp"]), "recall": np.nan_to_num(tp / (tp + counts["fn"]))}


def _uneven_positives(field: Field) -> list[int]:
    if "tp" not in field.results:
        return []
    positives = field.results["tp"] + field.results["fn"]
    most = np.zeros(field.groups.max() + 1)
    np.maximum.at(most, field.groups, positives)
    fewer = positives < most[field.groups] * (1 - 1e-9)
    return np.flatnonzero(np.bincount(field.groups[fewer])).tolist()


def _board(field: Field, rows: slice) -> Leaderboard:
    build = Leaderboard.from_counts if "tp" in field.results else Leaderboard.from_precision_recall
    board = build(**{role: own[rows] for role, own in field.results.items()}, names=field.names.text[rows])
    scores = tuple((heading, own[rows]) for heading, own in field.scores.items())
    return replace(board, own_scores=scores) if scores else board
