"""The one form that every result takes before it is written: named blocks of words and tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, singledispatch
from typing import Literal, NoReturn, Self

from betastar.core.arrays import Array, Ints
from betastar.model.scored import Best

APART = "apart"
"""The style with as many decimals as tell unequal values apart, and at least three."""
LEADERS_APART = "leaders apart"
"""The same, for the first few values alone."""

Role = Literal["answer", "body", "aside", "hint", "note"]
"""The answer leads. A hint names options, so a page leaves it out. A note is about the input."""
Shown = Literal["always", "in brief", "in full"]
"""A terminal shows a document in brief, unless details are asked for. All else shows it in full."""
Fields = dict[str, object]
"""A JSON object."""


@dataclass(frozen=True)
class TextBlock:
    name: str
    words: str
    role: Role = "body"
    shown: Shown = "always"


@dataclass(frozen=True, eq=False)
class Column:
    """`key` heads a CSV or a data frame, which hold raw values. The rest is for readers.

    `style` is `APART`, or a format specification such as ".3f". Without one, values are written as they are.
    None and NaN stand for what is undefined. A column with no heading is only in CSV and data frames.
    """

    key: str
    heading: str
    values: Sequence[object] | Array
    style: str = ""
    meaning: str = ""
    """What a newcomer could not tell from the heading, as a phrase in lower case."""
    best: Best | None = None
    """Which end a paper sets in bold."""
    spread: Array | None = None
    """A standard deviation to print after each value, or NaN."""
    bold: Array | None = None
    """Which cells every format sets in bold, if it can."""
    daggers: Array | None = None
    """Which cells get a †, which `meaning` explains."""

    @classmethod
    def of(
        cls, rows: Iterable[object], key: str, heading: str = "", style: str = "", meaning: str = ""
    ) -> Self:
        """The attribute `key` of each row."""
        return cls(key, heading, [getattr(row, key) for row in rows], style, meaning)

    def take(self, rows: Ints) -> Self:
        spread, bold, daggers = (
            None if marks is None else marks[rows] for marks in (self.spread, self.bold, self.daggers)
        )
        values = [self.values[row] for row in rows.tolist()]
        return replace(self, values=values, spread=spread, bold=bold, daggers=daggers)


class LazyColumns(Sequence[Column]):
    """For a table that is costly to make and seldom shown. They are made when they are first read."""

    def __init__(self, make: Callable[[], list[Column]]) -> None:
        self._made = cache(make)

    def __getitem__(self, at: int) -> Column:  # type: ignore[override]
        return self._made()[at]

    def __len__(self) -> int:
        return len(self._made())


@dataclass(frozen=True)
class TableBlock:
    """CSV, LaTeX and data frames hold the `main` table, unless another is asked for by name or title."""

    name: str
    title: str
    columns: Sequence[Column]
    main: bool = False
    caption: str = ""
    on_request: bool = False
    shown: Shown = "always"
    for_paper: bool = False
    """LaTeX holds it in place of the main table."""

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def column(self, key: str) -> Column | None:
        return next((column for column in self.columns if column.key == key), None)

    def take(self, rows: Ints) -> Self:
        return replace(self, columns=[column.take(rows) for column in self.columns])

    def head(self, rows: int | None) -> Self:
        return replace(
            self, columns=[replace(column, values=column.values[:rows]) for column in self.columns]
        )


@dataclass(frozen=True)
class ResultBlock:
    """A result inside another, such as a unit's ranking."""

    name: str
    result: object
    document: "Document"
    """All that there is to say of it, which a page shows."""
    blocks: "Document"
    """The part of that which other formats show, as it reads within the outer result."""
    shown: Shown = "always"


Block = TextBlock | TableBlock
Document = list[TextBlock | TableBlock | ResultBlock]


def joined(*sentences: str) -> str:
    """Without those that are empty."""
    return " ".join(filter(None, sentences))


def paragraph(name: str, *sentences: str, role: Role = "body") -> Document:
    """Nothing, if all the sentences are empty."""
    return [TextBlock(name, joined(*sentences), role)] if any(sentences) else []


def details(*blocks: Block | ResultBlock) -> Document:
    """Blocks that a terminal shows only when asked."""
    return [replace(block, shown="in full") for block in blocks]


def brief(*blocks: Block | ResultBlock) -> Document:
    """Blocks that stand in for details, where those are not shown."""
    return [replace(block, shown="in brief") for block in blocks]


def as_shown(document: Document, how: Shown = "in full") -> Document:
    """Without the blocks that belong to the other way of showing it."""
    return [
        replace(block, blocks=as_shown(block.blocks, how)) if isinstance(block, ResultBlock) else block
        for block in document
        if block.shown in ("always", how)
    ]


def is_hint(block: Block | ResultBlock) -> bool:
    return isinstance(block, TextBlock) and block.role == "hint"


def notes(sentences: Sequence[str]) -> Document:
    return [TextBlock("note", sentence, "note") for sentence in sentences]


def flat(document: Document) -> Iterator[Block]:
    for block in document:
        if isinstance(block, ResultBlock):
            yield from flat(block.blocks)
        else:
            yield block


@singledispatch
def describe(result: object) -> Document:
    """What a reader is told, the answer first. See `describe_verdict` and its like, in `results`."""
    _refuse(result)


@singledispatch
def record(result: object) -> Fields:
    """A result's JSON object, in which a table becomes a list of rows. See `record_verdict` and its like."""
    _refuse(result)


def _refuse(result: object) -> NoReturn:
    raise TypeError(f"A {type(result).__name__} is not a result. Pass what betastar.rank returns, say.")
