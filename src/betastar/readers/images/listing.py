"""The image files under a folder."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from betastar.errors import InputError
from betastar.readers.images.imageset import ImageList
from betastar.readers.images.pixels import ImageSource
from betastar.readers.images.rasters.decoding import ENDINGS
from betastar.readers.paths import is_visible

Parts = tuple[str, ...]
Choice = Callable[[list[str]], list[str]]
"""From the names of a folder's subfolders, the only ones to enter; or none, to read it all."""


@dataclass(frozen=True)
class Listing:
    """The images in one folder."""

    path: Path
    files: Sequence[str] = ()
    sources: Mapping[str, ImageSource] = field(default_factory=dict)
    """What each name stands for, if they are not those of image files."""

    def images(self) -> ImageList:
        if self.sources:
            return [self.sources[file] for file in self.files]
        return _Files(self.files, f"{self.path}{os.sep}", f"{self.path.absolute()}{os.sep}")


@dataclass(frozen=True)
class _Files:
    names: Sequence[str]
    prefix: str
    absolute_prefix: str
    """For workers, whose current folder may be another."""

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, index: int) -> ImageSource:
        return ImageSource(self.prefix + self.names[index], self.absolute_prefix + self.names[index])


class Tree(NamedTuple):
    listings: dict[Parts, Listing]
    """By the relative path of each folder that holds images."""
    strays: list[Path]
    """The files that are no images."""


def is_image(name: str) -> bool:
    return name.lower().endswith(ENDINGS)


def walk(root: Path, choose: Choice | None = None) -> Tree:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}. Give images that can be read.")

    if is_image(root.name) and root.is_file():
        return Tree({(): Listing(root.parent, [root.name])}, [])
    if root.is_file():
        raise no_image(root)
    tree = Tree({}, [])
    for place, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        path = Path(place)
        if path.is_symlink() and path != root and path.parent.resolve().is_relative_to(path.resolve()):
            raise InputError(f"{path}: this link leads back to a folder that holds it. Remove it.")
        chosen = choose(folders) if choose else []
        folders[:] = chosen or _visible(folders)
        files = [] if chosen else _visible(files)
        tree.strays.extend(path / file for file in files if not is_image(file))
        # Every method of a video repeats the same few thousand names.
        if images := [sys.intern(file) for file in files if is_image(file)]:
            tree.listings[path.relative_to(root).parts] = Listing(path, images)
    return tree


def no_image(root: Path) -> InputError:
    return InputError(f"{root} holds no image. The kinds that can be read are: {', '.join(ENDINGS)}.")


def _visible(names: Sequence[str]) -> list[str]:
    return sorted(filter(is_visible, names))
