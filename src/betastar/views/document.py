"""The one form that every result takes before it is written: sentences and tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import singledispatch
from typing import Any, Literal

from betastar.core.arrays import Array

APART = "apart"
"""The style with as many decimals as tell unequal values apart, and at least three."""


@dataclass(frozen=True)
class Text:
    """A paragraph. The answer leads. A note is about the input, and commands send it to standard error."""

    words: str
    role: Literal["answer", "body", "aside", "note"] = "body"


@dataclass(frozen=True, eq=False)
class Column:
    """`key` heads a CSV or a data frame, which hold raw values. `heading` and `style` are for readers.

    `style` is `APART`, or a format specification such as ".3f". Without one, values are written as they are.
    None and NaN stand for what is undefined. A column with no heading is only in CSV and data frames.
    """

    key: str
    heading: str
    values: Sequence[Any] | Array
    style: str = ""


@dataclass(frozen=True)
class Table:
    """CSV, LaTeX and data frames hold the `main` table, unless another is asked for by its title."""

    title: str
    columns: Sequence[Column]
    main: bool = False
    caption: str = ""
    on_request: bool = False

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def head(self, rows: int | None) -> "Table":
        return replace(self, columns=[replace(each, values=each.values[:rows]) for each in self.columns])


Document = list[Text | Table]


def paragraph(*sentences: str) -> list[Text]:
    """Nothing, if all the sentences are empty."""
    return [Text(" ".join(filter(None, sentences)))] if any(sentences) else []


def notes(sentences: Sequence[str]) -> list[Text]:
    return [Text(sentence, "note") for sentence in sentences]


@singledispatch
def describe(result: object) -> Document:
    """What a reader is told of a result, the answer first. Each kind of result registers its own."""
    raise TypeError(f"A {type(result).__name__} is not a result. Pass what betastar.rank returns, say.")


@singledispatch
def record(result: object) -> dict[str, Any]:
    """A result's JSON object. A `Table` in it becomes a list of rows; NaN and infinity become null."""
    raise TypeError(f"A {type(result).__name__} is not a result. Pass what betastar.rank returns, say.")
