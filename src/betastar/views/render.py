"""Any result, in any format."""

from typing import Any, Literal

from betastar.errors import InputError
from betastar.views.document import Document, Table, Text, describe, record
from betastar.views.writers import data, markup
from betastar.views.writers.terminal import ROWS, terminal

Format = Literal["table", "json", "csv", "markdown", "latex", "html"]


def render(
    result: object, format: Format = "table", *, table: str | None = None, top: int | None = None
) -> str:
    """A result as text.

    CSV and LaTeX hold one table: the main one, or the one whose title has the words in `table`. `top`
    keeps the first rows of each table. JSON is always whole.
    """
    if format == "json":
        return "".join(data.as_json(record(result)))
    return write(describe(result), format, table=table, top=top)


def to_frame(result: object, backend: Any = "polars", *, table: str | None = None) -> Any:
    """The table that CSV holds, as a data frame of "polars", or if installed, "pandas" or "pyarrow"."""
    return data.as_frame(_choose(describe(result), table), backend)


def write(
    document: Document, format: Format, *, table: str | None = None, top: int | None = None, **look: Any
) -> str:
    """`look` is the terminal's width and colour."""
    if format == "csv":
        return data.as_csv(_choose(document, table).head(top))
    if format == "latex":
        return markup.latex(_choose(document, table).head(top))
    blocks: Document = (
        [_choose(document, table)] if table else [each for each in document if not _is_on_request(each)]
    )
    if format == "table":
        return terminal(blocks, top, **look)
    if format == "markdown":
        return markup.markdown([each.head(top) if isinstance(each, Table) else each for each in blocks])
    if format == "html":
        return markup.html([part for each in blocks for part in _shortened(each, top or ROWS)])
    raise InputError(f'There is no format "{format}". Choose table, json, csv, markdown, latex or html.')


def _is_on_request(block: Text | Table) -> bool:
    return isinstance(block, Table) and block.on_request


def _shortened(block: Text | Table, rows: int) -> Document:
    if isinstance(block, Text) or len(block) <= rows:
        return [block]
    return [block.head(rows), Text(f"… and {len(block) - rows:,} more.", "aside")]


def _choose(document: Document, words: str | None) -> Table:
    tables = [block for block in document if isinstance(block, Table)]
    fitting = [each for each in tables if (words.casefold() in each.title.casefold() if words else each.main)]
    if not fitting:
        titles = ", ".join(f'"{each.title}"' for each in tables) or "none"
        raise InputError(
            f'There is no table "{words or "main"}". Give words from one of these titles: {titles}.'
        )
    return fitting[0]
