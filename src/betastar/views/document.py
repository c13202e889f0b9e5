"""The one form that every result takes before it is written: sentences and tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import singledispatch
from typing import Any, Literal

from betastar.core.arrays import Array


@dataclass(frozen=True)
class Text:
    """A paragraph. The answer leads; an aside is a caveat or a note on the input."""

    words: str
    role: Literal["answer", "body", "aside"] = "body"


@dataclass(frozen=True, eq=False)
class Column:
    """`key` heads a CSV or a data frame, which hold raw values. `heading` and `style` are for readers.

    `style` is a format specification such as ".3f" or ".0%". Without one, values are written as they are.
    None and NaN stand for what is undefined. A column with no heading is only in CSV and data frames.
    """

    key: str
    heading: str
    values: Sequence[Any] | Array
    style: str = ""


@dataclass(frozen=True)
class Table:
    """A document's `main` table is the one that CSV, LaTeX and data frames hold."""

    title: str
    columns: Sequence[Column]
    main: bool = False
    caption: str = ""

    def __len__(self) -> int:
        return len(self.columns[0].values)


Document = list[Text | Table]


@singledispatch
def describe(result: object) -> Document:
    """What a reader is told of a result, the answer first. Each kind of result registers its own."""
    raise TypeError(f"A {type(result).__name__} is not a result. Pass what betastar.rank returns, say.")


@singledispatch
def record(result: object) -> dict[str, Any]:
    """A result's JSON object. A `Table` in it becomes a list of rows; NaN and infinity become null."""
    raise TypeError(f"A {type(result).__name__} is not a result. Pass what betastar.rank returns, say.")
