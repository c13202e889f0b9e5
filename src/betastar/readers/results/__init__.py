"""Read results tables into a leaderboard, or into one for each group."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack

from betastar.errors import InputError
from betastar.model.checks import several
from betastar.model.groups import Groups, label
from betastar.model.leaderboard import Leaderboard
from betastar.readers.files import located
from betastar.readers.headings import ROLES
from betastar.readers.results.boards import assemble
from betastar.readers.results.entries import Request, read_all
from betastar.readers.results.notes import Notes
from betastar.readers.results.repeats import Repeats
from betastar.readers.results.selection import Selection, Where
from betastar.readers.results.sources import describe_all, gather, listed_sources
from betastar.words import listed, quoted


class TableOptions(TypedDict, total=False):
    """The options of `read_results`."""

    columns: Mapping[str, str] | None
    where: Where
    by: str | Sequence[str]
    repeats: Repeats | None
    scores: Sequence[str]
    encoding: str
    sheet: str | None


def read_results(
    source: Any,
    *,
    columns: Mapping[str, str] | None = None,
    where: Where = (),
    by: str | Sequence[str] = (),
    repeats: Repeats | None = None,
    scores: Sequence[str] = (),
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
) -> Leaderboard | Groups:
    """Read a path, "-" for standard input, several paths, a data frame or a list of records.

    Args:
        columns: The heading of any role that is not recognised: method, tp, fp, fn, tn, precision, recall.
        where: Keep the rows with these values. Two values for one column mean either.
        by: The columns that set groups apart.
        repeats: Whether to "sum" or "keep" the rows of a name that comes with different results.
        scores: Other numeric columns to audit.
        encoding: That of text files.
        sheet: The one sheet to read from a workbook.

    >>> read_results([{"model": "svm", "Prec.": "91%", "Recall": "0,85"}]).notes[0]
    'Read names from "model", precision from "Prec." and recall from "Recall".'
    """
    chosen = {role.strip().lower(): heading for role, heading in (columns or {}).items()}
    if unknown := chosen.keys() - ROLES:
        raise InputError(f"{listed(sorted(unknown))} is not a role. Choose among {', '.join(ROLES)}.")
    if repeats not in (None, "sum", "keep"):
        raise InputError(f'repeats is {quoted(str(repeats))}. Choose "sum" or "keep".')
    request = Request(chosen, Selection(where), several(by), repeats == "sum", several(scores))
    sources, notes = listed_sources(source), Notes()
    tables = list(gather(sources, request, notes, encoding=encoding, sheet=sheet))
    entries, notes = read_all(tables, request, notes)
    with located(describe_all(sources)):
        request.where.check_all_met()
        if request.where.columns:
            notes.say(f"Kept only the rows where {request.where}.")
        return assemble(entries, bool(request.by), repeats, describe_all(sources, folders=False), notes)


def read_leaderboard(source: Any, **options: Unpack[TableOptions]) -> Leaderboard:
    """Read one leaderboard. The options are those of `read_results`."""
    found = read_results(source, **options)
    if isinstance(found, Groups):
        keys = [key for key, _ in found.boards] + [skipped.group for skipped in found.skipped]
        raise InputError(
            f"{found.source}: It holds a leaderboard for each of {listed(map(label, keys))}. "
            f"Read them all with read_groups, or one with where={dict(keys[0])}."
        )
    return found


def read_groups(source: Any, **options: Unpack[TableOptions]) -> Groups:
    """Read one leaderboard for each group. The options are those of `read_results`."""
    found = read_results(source, **options)
    if isinstance(found, Leaderboard):
        raise InputError(f"{found.source}: It holds one leaderboard. Name the groups' column with by=.")
    return found
