"""Which figures a result has, and which of its methods have a colour in them."""

from collections.abc import Iterable, Iterator, Mapping
from functools import singledispatch

from betastar.views.document import describe
from betastar.views.figures.figure import Figure, KeyEntry
from betastar.views.figures.theme import METHOD_COLOURS, Colour
from betastar.views.writers.cells import printable

Palette = Mapping[str, Colour]
"""The methods that have a colour. One palette serves all the figures of a result and of its parts."""


@singledispatch
def contenders(result: object) -> Iterable[str]:
    """A result's methods, with those first that most need to be told apart. They may repeat."""
    return ()


def palette_of(result: object) -> Palette:
    return dict(zip(dict.fromkeys(contenders(result)), METHOD_COLOURS, strict=False))


def colour_key(methods: Iterable[str], palette: Palette) -> list[KeyEntry]:
    """For those of the methods that have a colour."""
    return [KeyEntry(printable(name), palette[name], method=name) for name in methods if name in palette]


@singledispatch
def own_figures(result: object, palette: Palette) -> dict[str, Figure]:
    """A result's figures, without those of its units and groups, by the stems of their file names."""
    describe(result)  # Refuses what is not a result.
    return {}


@singledispatch
def parts(result: object) -> Mapping[str, object]:
    """The results inside it whose figures are saved with its own, by the prefixes of their file names."""
    return {}


def with_parts(result: object) -> Iterator[object]:
    yield result
    for part in parts(result).values():
        yield from with_parts(part)


def figures(result: object, palette: Palette | None = None) -> dict[str, Figure]:
    """A result's own figures, and then those of its parts."""
    palette = palette_of(result) if palette is None else palette
    named = own_figures(result, palette)
    for prefix, part in parts(result).items():
        for name, figure in figures(part, palette).items():
            named[f"{prefix}-{name}" if prefix else name] = figure
    return named
