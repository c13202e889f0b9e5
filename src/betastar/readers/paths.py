"""Finding sources, and what messages and results call them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from betastar.errors import InputError
from betastar.model.arguments import is_path
from betastar.words import phrase, some


def is_visible(name: str) -> bool:
    """Whether a file or a folder is neither hidden nor left there by a file manager."""
    return not name.startswith(".") and name.casefold() not in ("thumbs.db", "desktop.ini", "__macosx")


def visible_files(folder: Path) -> list[Path]:
    """At any depth, in no order."""
    found: list[Path] = []
    for place, folders, files in os.walk(folder):
        folders[:] = filter(is_visible, folders)
        found += map(Path(place).joinpath, filter(is_visible, files))
    return found


def place_of(source: object) -> str:
    """What messages call a source."""
    if not isinstance(source, str | os.PathLike):
        return "the table"
    return "standard input" if str(source) == "-" else os.fspath(source)


def listed_sources(source: object) -> list[Any]:
    """A list of paths or frames is several sources. A list of records or rows is one."""
    if isinstance(source, Iterator) and not hasattr(source, "read"):
        source = list(source)
    if not isinstance(source, list | tuple) or (source and isinstance(source[0], Mapping | list | tuple)):
        return [source]
    if not source:
        raise InputError("No table was given. Give at least one file.")
    return list({place_of(item) if is_path(item) else id(item): item for item in source}.values())


def place_of_all(sources: Sequence[object], *, folders: bool = True) -> str:
    """Results name their files without the folders, since reports and JSON are passed on to others."""
    places = [place if folders else Path(place).name for place in map(place_of, sources)]
    return phrase(places if len(places) < 3 else [places[0], f"{len(places) - 1:,} other files"])


def short_names(sources: Sequence[object]) -> list[str]:
    """The stem of each file, or else its folder's name, or else the parts of its path that set it apart."""
    paths = [
        Path(source if isinstance(source, str | os.PathLike) else f"table {number}").absolute()
        for number, source in enumerate(sources, 1)
    ]
    shared = set.intersection(*({*path.parts} for path in paths))
    for names in (
        [path.stem for path in paths],
        [path.parent.name for path in paths],
        [f"{path.parent.name}/{path.name}" for path in paths],
        ["/".join(part for part in path.parts if part not in shared) for path in paths],
    ):
        if len(set(names)) == len(paths) and all(names):
            return names
    return list(map(place_of, sources))


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put the place in front of any message raised within."""
    try:
        yield
    except InputError as error:
        raise error.at(place) from None


def name_of_set(*sources: object) -> str:
    """That of the first paths among some arguments, with their folder: "inspection/truth", not "truth"."""
    for source in sources:
        items = source if isinstance(source, list | tuple) else [source]
        if paths := [Path(item) for item in items if isinstance(item, str | os.PathLike)]:
            return some(list(map(_with_folder, paths)), most=2)
    return ""


def _with_folder(path: Path) -> str:
    return "standard input" if str(path) == "-" else "/".join(path.resolve().parts[1:][-2:])


def method_names(folders: Sequence[Path]) -> dict[str, Path]:
    """Each folder by its name, with as many of its parents as it takes to tell it from the others."""
    paths = [absolute(folder).parts for folder in folders]
    named = {}
    for folder, parts in zip(folders, paths, strict=True):
        if paths.count(parts) > 1:
            raise InputError(f"{folder} is given twice. Name each method's folder once.")
        others = [other for other in paths if other != parts]
        depth = next(n for n in range(1, len(parts) + 1) if all(other[-n:] != parts[-n:] for other in others))
        named["/".join(parts[-depth:])] = folder
    return named


def absolute(path: Path) -> Path:
    """Without following links, whose own names are the ones that the user chose."""
    return Path(os.path.normpath(path.absolute()))
