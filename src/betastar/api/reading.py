"""Read results tables without ranking them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal

from betastar.api.parameters import PARAMETERS, documented
from betastar.errors import InputError
from betastar.model.arguments import Tables
from betastar.model.averaging import leaderboards
from betastar.model.counts.table import CountTable, CountTables
from betastar.model.groups import Groups, label
from betastar.model.leaderboard import Leaderboard
from betastar.model.runs import RunTable
from betastar.readers.results import read_results
from betastar.readers.results.options import Repeats, Scale, TableOptions, Where
from betastar.words import listed

SOURCE = 'A path, "-" for standard input, several paths, a data frame or a list of records.'


@documented(source=SOURCE, scores=PARAMETERS["score_columns"])
def read_leaderboard(
    source: Tables,
    *,
    columns: Mapping[str, str] | None = None,
    where: Where = (),
    by: str | Sequence[str] = (),
    repeats: Repeats | None = None,
    scores: str | Sequence[str] = (),
    runs: str | None = None,
    folds: str | None = None,
    prior: float | None = None,
    header: int | Literal["none"] | None = None,
    keep: str | Sequence[str] = (),
    scale: Scale | None = None,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
) -> Leaderboard:
    """Read one leaderboard from tables that have a row for each method."""
    reading = TableOptions(
        columns=columns,
        where=where,
        by=by,
        repeats=repeats,
        runs=runs,
        folds=folds,
        prior=prior,
        header=header,
        keep=keep,
        scale=scale,
        encoding=encoding,
        sheet=sheet,
        score_columns=scores,
    )
    found = _read(source, reading)
    if isinstance(found, Groups):
        keys = [key for key, _ in found.boards] + [skipped.group for skipped in found.skipped]
        raise InputError(
            f"{found.source}: It holds a leaderboard for each of {listed(map(label, keys))}. "
            f"Read them all with read_groups, or one with where={dict(keys[0])}."
        )
    return found


@documented(source=SOURCE, scores=PARAMETERS["score_columns"])
def read_groups(
    source: Tables,
    *,
    columns: Mapping[str, str] | None = None,
    where: Where = (),
    by: str | Sequence[str] = (),
    repeats: Repeats | None = None,
    scores: str | Sequence[str] = (),
    runs: str | None = None,
    folds: str | None = None,
    prior: float | None = None,
    header: int | Literal["none"] | None = None,
    keep: str | Sequence[str] = (),
    scale: Scale | None = None,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
) -> Groups:
    """Read a leaderboard for each value of `by`, or for each table or pair of columns."""
    reading = TableOptions(
        columns=columns,
        where=where,
        by=by,
        repeats=repeats,
        runs=runs,
        folds=folds,
        prior=prior,
        header=header,
        keep=keep,
        scale=scale,
        encoding=encoding,
        sheet=sheet,
        score_columns=scores,
    )
    found = _read(source, reading)
    if isinstance(found, Leaderboard):
        raise InputError(f"{found.source}: It holds one leaderboard. Name the groups' column with by=.")
    return found


def _read(source: Tables, reading: TableOptions) -> Leaderboard | Groups:
    found = read_results(source, reading)
    if isinstance(found, CountTables):
        found = found.shared
    if isinstance(found, CountTable):
        return leaderboards(found)
    return found.leaderboards() if isinstance(found, RunTable) else found
