"""The files that hold predictions, each by the name that it gives to its method."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from betastar.core.grouping import group_by
from betastar.errors import InputError
from betastar.model.arguments import is_path
from betastar.model.results.base import Rejected
from betastar.progress import tracked
from betastar.readers.paths import listed_sources, short_names, visible_files
from betastar.spelling import option, options

Source = TypeVar("Source")
Entry = TypeVar("Entry")


class OrganiserError(InputError):
    """A fault of the truth, or a doubt that comes from comparing an entry with it. No entrant may see it."""


def read_entries(
    sources: Mapping[str, Source], read: Callable[[str, Source], Entry], keep_going: bool
) -> tuple[dict[str, Entry], tuple[Rejected, ...]]:
    """What `read` makes of each named source, and those at fault, which `keep_going` sets aside.

    The truth is checked beforehand. No error of `read` quotes its answers, except an `OrganiserError`.
    """
    entries: dict[str, Entry] = {}
    faults: dict[str, InputError] = {}
    for name, source in tracked(sources.items(), "Reading"):
        try:
            entries[name] = read(name, source)
        except InputError as error:
            if not keep_going or isinstance(error, OrganiserError):
                raise
            faults[name] = error
    if faults and not entries:
        raise next(iter(faults.values()))
    return entries, tuple(
        Rejected(name, error.cause, tuple(map(options, error.answers))) for name, error in faults.items()
    )


def named_sources(source: object, truth_file: object) -> dict[str, Any]:
    """From one source or several, or from paths by their names. A folder stands for the files in it."""
    if isinstance(source, Mapping) and source and all(map(is_path, source.values())):
        return {str(name): path for name, path in source.items()}
    sources = []
    for given in listed_sources(source):
        files = _files_in(Path(given), truth_file) if _is_folder(given) else []
        sources += files or [given]  # An empty folder stands for itself, and fails as one entry.
    if len(sources) == 1 and _is_folder(sources[0]):
        raise InputError(f"{sources[0]} holds no predictions. Give a file for each method, or their folder.")
    if all(map(is_path, sources)):
        sources = listed_sources(sources)  # A file may have been given beside its folder.
    return dict(zip(_names(sources), sources, strict=True))


def _names(sources: list[Any]) -> list[str]:
    """Where no one short name suits all, only files of one stem are told apart, so that few are renamed."""
    names = short_names(sources)
    if not any("/" in name for name in names) or not all(map(is_path, sources)):
        return names
    alike = group_by(sources, lambda path: Path(path).stem).values()
    short = {path: name for paths in alike for path, name in zip(paths, short_names(paths), strict=True)}
    return [short[path] for path in sources] if len(set(short.values())) == len(sources) else names


def check_no_file(y_true: object) -> None:
    """The truth's file is easily given in place of the truth's column."""
    names_file = isinstance(y_true, str) and "." in y_true and os.path.isfile(y_true)  # noqa: PTH113
    if names_file or isinstance(y_true, os.PathLike):
        raise InputError(
            f"{y_true} is a file, and {option('y_true')} names a column. "
            f"Give it as {option('truth_file', str(y_true))} instead."
        )


def _is_folder(source: object) -> bool:
    return is_path(source) and str(source) != "-" and os.path.isdir(source)  # noqa: PTH112


def _files_in(folder: Path, truth_file: object) -> list[Path]:
    """At any depth, since teams often send one folder each. The truth may lie among them."""
    truth = Path(truth_file).resolve() if is_path(truth_file) else None
    return [
        path
        for path in sorted(visible_files(folder))
        if path.is_file()
        and path.resolve() != truth
        and path.stem.casefold() not in ("readme", "license", "licence")
    ]
