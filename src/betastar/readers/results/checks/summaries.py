"""Rows that are worked out from other rows. A label proposes that, and the numbers can only object."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from betastar.core.arrays import Bools, Floats, Ints
from betastar.core.grouping import rows_by_code
from betastar.errors import Answer, InputError
from betastar.readers.cells import Cells
from betastar.readers.headings import COUNTS
from betastar.readers.results.columns import named_like_summary, unless_kept
from betastar.readers.results.load.tools import OURS
from betastar.readers.results.notes import Note, Notes
from betastar.readers.results.options import TableOptions
from betastar.readers.results.read.rows import NAMES, Label, Rows
from betastar.readers.summaries import statistic
from betastar.words import listed

NOUNS = {"names": "method", "class_column": "class", "runs": "run", "folds": "fold", "other": "result"}
QUANTILES = {"min": [0.0], "max": [1.0], "median": [0.5], "quartile": [0.25, 0.75]}
NAMED = "{labels} may be a {noun}, or a summary of the other rows."
ADDS_UP = "The counts of {labels} are the sums of the other rows, so it may be a total."
UNNAMED = "Other rows name their {noun}, and these do not: {rows}."
UNNUMBERED = "Among {noun}s that are numbered, {labels} may stand for them all."


class Summaries:
    """Takes out the rows that are summaries, and those in doubt. What we wrote ourselves holds neither."""

    def __init__(self, rows: Rows, options: TableOptions, notes: Notes) -> None:
        self._rows, self._options, self._notes = rows, options, notes
        self._left = np.ones(len(rows), np.bool_)
        self.doubt: InputError | None = None
        """The stop for the first rows that are in doubt."""
        ours = [number for number, plan in rows.plans.items() if plan.loaded.tool in OURS]
        self._is_theirs = ~np.isin(rows.table, ours)
        # Where rows are added up, a total may hide under any of their labels.
        labels = list(rows.labels if options.repeats == "sum" else rows.owners)[::-1]
        for label in labels:
            self._take_out_named(label)
        for label in rows.owners:
            self._doubt_odd_labels(label)
        if rows.has_counts and "case" not in rows.parts:
            for label in labels:
                if label.kind not in ("group", "other"):
                    self._doubt_sums(label)

    def other_rows(self) -> Rows:
        if not (kept := self._left & self._rows.chosen).any():
            raise self.doubt or InputError("Every row is a total or an average. Give one row a method.")
        return self._rows.where(kept)

    def _question(self, cause: str, label: Label, places: Ints) -> InputError:
        """One answer settles all rows with the same doubt."""
        rows = self._rows
        texts = rows.labels[label].take(places).text
        headings = (label.heading or rows.plan(row).names for row in places)
        where = defaultdict(list)
        for heading, text in dict.fromkeys(zip(headings, texts, strict=True)):
            where[f"{heading}!"].append(text)
        labels, noun = list(dict.fromkeys(texts)), NOUNS.get(label.kind, label.kind)
        them = "it" if len(labels) == 1 else "them"
        return InputError(
            cause.format(labels=listed(labels), noun=noun, rows=rows.places(places)),
            Answer({"keep": labels}, f"{'rank' if noun in ('method', 'group') else 'count'} {them}"),
            Answer({"where": dict(where)}, f"leave {them} out"),
            *(self._other_names(places) if (cause, label) == (UNNAMED, NAMES) else ()),
        )

    def _other_names(self, unnamed: Ints) -> Iterator[Answer]:
        """The columns that name all these rows, and most of them differently."""
        rows = self._rows
        for (kind, heading), cells in rows.labels.items():
            if kind != "other" or self._options.method or not rows.is_in_every_table(heading):
                continue
            names = cells.take(unnamed)
            if 2 * names.distinct > len(names) and not names.blank().any():
                yield Answer({"columns": {"method": heading}}, f"name the methods by {heading}")

    def _take_out_named(self, label: Label) -> None:
        rows, cells = self._rows, self._rows.labels[label]
        named = named_like_summary(cells, self._options) & self._left & self._is_theirs
        if not named.any():
            return
        found, has_peers = np.zeros((2, len(rows)), np.bool_)
        # A group sums up several: "macro" beside "weighted", or "ALL" beside "PASS", is a group like it.
        least = 2 if label.kind == "group" else 1
        for scope in self._scopes(label):
            members = rows_by_code(scope)
            for row in np.flatnonzero(named & rows.chosen & ~found).tolist():
                peers = members[scope[row]]
                peers = peers[self._left[peers] & ~named[peers]]
                has_peers[row] |= len(peers) >= least
                name = statistic(cells.at(row)) or ""
                of_all, of_chosen = peers, peers[rows.chosen[peers]]
                found[row] = any(_is_summary(name, rows.results, row, some) for some in (of_all, of_chosen))
        # A label that never stands beside other rows sums up none.
        codes = cells.coded[0]
        named &= np.isin(codes, codes[has_peers])
        found &= named
        described = cells.at if label.kind == "other" else rows.described
        self._notes.add(Note.SUMMARIES, map(described, np.flatnonzero(found).tolist()))
        self._notes.skip(rows.keys(found), "It sums up the other groups.")
        self._left &= ~found
        self._doubt(NAMED, label, named)

    def _doubt_odd_labels(self, label: Label) -> None:
        """A blank among names or among groups that were laid out, and a word among numbered runs."""
        cells, options = self._rows.labels[label], self._options
        is_laid_out = label.kind == "group" and self._rows.first.table.form == "grid"
        if label == NAMES or (is_laid_out and options.mentions(label.heading) and cells.distinct > 1):
            self._doubt(UNNAMED, label, unless_kept(cells.blank(), cells, options))
        if label.kind in ("runs", "folds") and (is_numbered := cells.written_as(r".*\d.*")).any():
            self._doubt(UNNUMBERED, label, unless_kept(~is_numbered & ~cells.blank(), cells, options))

    def _doubt_sums(self, label: Label) -> None:
        rows, cells = self._rows, self._rows.labels[label]
        for scope in self._scopes(label):
            if (found := _totals(rows.results, self._left & rows.chosen, scope)).any():
                # A label that other rows have too is a method's or a class's.
                alike = rows.numbered([Cells(scope), cells])
                found &= np.bincount(alike, self._left & rows.chosen)[alike] == 1
                self._doubt(ADDS_UP, label, unless_kept(found, cells, self._options))

    def _scopes(self, label: Label) -> Iterator[Ints]:
        """A row's peers share its file and its other labels. A last row may lack those, and sum up all."""
        rows = self._rows
        others = [cells for other, cells in rows.owners.items() if other != label]
        files = []
        if len(rows.plans) > 1:
            file_of = {number: plan.loaded.file for number, plan in rows.plans.items()}
            files = [Cells(np.array([file_of.get(at, 0) for at in range(max(file_of) + 1)])[rows.table])]
        yield rows.numbered([*files, *others])
        if label == NAMES and (others or len(rows.plans) > 1):
            yield rows.table

    def _doubt(self, cause: str, label: Label, found: Bools) -> None:
        found = found & self._left & self._is_theirs
        if not self.doubt and (found & self._rows.chosen).any():
            self.doubt = self._question(cause, label, np.flatnonzero(found & self._rows.chosen))
        self._left &= ~found


def _is_summary(name: str, results: Mapping[str, Floats], row: int, peers: Ints) -> bool:
    """Whether one formula gives all of a row's numbers, within rounding."""
    columns = [values for role, values in results.items() if role != "tn"]
    stated = np.array([values[row] for values in columns], np.float64)
    others = np.array([values[peers] for values in columns], np.float64).T
    others = others[~np.isnan(others).any(axis=1)]
    if not others.size:
        return False
    are_counts = "tp" in results
    slack = _rounding(stated, are_counts)
    their_slack = 0 if are_counts and not (others % 1).any() else _rounding(others, are_counts)
    formulas = _formulas(name, others, are_counts)
    return any((np.abs(values - stated) <= slack + times * their_slack).all() for values, times in formulas)


def _formulas(name: str, others: Floats, are_counts: bool) -> Iterator[tuple[Floats | float, int]]:
    """What a summary of that name may be, each with how many of the others' roundings can add up in it."""
    if name in ("total", "mean"):
        yield others.mean(axis=0), 1
        if are_counts:
            yield others.sum(axis=0), len(others)
    elif name in QUANTILES:
        roundings = 0 if name in ("min", "max") else 1
        yield from ((np.quantile(others, share, axis=0), roundings) for share in QUANTILES[name])
    elif name == "spread":
        yield from ((others.std(axis=0, ddof=ddof), 1) for ddof in range(min(len(others), 2)))
    else:  # Their number, which among rates was read as a percentage.
        yield len(others) / (1 if are_counts else 100), 0


def _rounding(values: Floats, are_counts: bool) -> float:
    """Half a unit of the last decimal. A rate has at least two, since programs drop a last 0."""
    for decimals in range(0 if are_counts else 2, 6):
        if np.allclose(values, values.round(decimals), rtol=2e-7, atol=0):
            return 0.5000001 * 10.0**-decimals
    return 1e-6


def _totals(results: Mapping[str, Floats], rows: Bools, scope: Ints) -> Bools:
    """The rows that have positives, and whose counts are the sums of three or more others."""
    totals = rows.copy()
    for role in COUNTS:
        counts = results[role] if rows.all() else np.where(rows, results[role], 0)
        halves = (np.bincount(scope, counts)[scope] if scope.any() else counts.sum(dtype=np.float64)) / 2
        totals &= (counts >= halves * (1 - 1e-12)) & (counts <= halves * (1 + 1e-12))
        if not totals.any():
            return totals
    totals &= (np.bincount(scope, rows)[scope] > 3) & (results["tp"] + results["fn"] > 0)
    return totals
