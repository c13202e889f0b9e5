"""Any result in any format: which of its blocks a format shows, and which writer gets them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal

from betastar.errors import InputError
from betastar.model.results.base import RankingResult, Rejected
from betastar.spelling import in_shell, option
from betastar.views.document import (
    Block,
    Document,
    Fields,
    TableBlock,
    TextBlock,
    as_shown,
    describe,
    flat,
    is_hint,
    record,
)
from betastar.views.results.requirement import sign_off
from betastar.views.writers import data, markup
from betastar.views.writers.cells import key_to, shown, with_daggers
from betastar.views.writers.latex import latex
from betastar.views.writers.terminal import ROWS, terminal

Format = Literal["table", "json", "csv", "markdown", "latex", "html"]


def render(
    result: object,
    format: Format = "table",
    *,
    table: str | None = None,
    top: int | None = None,
    details: bool = False,
) -> str:
    """A result as text.

    Args:
        result: What any of the ranking functions returns, or its `tally`.
        format: table, json, csv, markdown, latex or html. CSV and LaTeX hold one table, the main one.
        table: Only the table with these words in its title.
        top: The first rows of each table. JSON is always whole.
        details: Show all that there is to say in the table format too, which is otherwise brief.
    """
    if format == "json":
        return "".join(data.as_json(whole_record(result)))
    return write(result, format, table, top, details=details)


def to_frame(result: object, backend: data.Backend = "polars", *, table: str | None = None) -> Any:
    """The table that CSV holds, as a data frame.

    Args:
        result: What any of the ranking functions returns, or its `tally`.
        backend: "polars", or if it is installed, "pandas" or "pyarrow".
        table: The table with these words in its title, in place of the main one.
    """
    return data.as_frame(_chosen_table(list(flat(as_shown(whole_document(result)))), table), backend)


def whole_document(result: object) -> Document:
    """A result's own blocks, after its outcome if something was required, and with the rejected entries."""
    document = describe(result)
    if not isinstance(result, RankingResult):
        return document
    after_answer = next((at for at, block in enumerate(document) if block.name != "answer"), len(document))
    document[after_answer:after_answer] = rejected_blocks(result.rejected)
    return [*sign_off(result, result.requirement), *document] if result.requirement else document


def whole_record(result: object) -> Fields:
    fields = record(result)
    if isinstance(result, RankingResult):
        if result.requirement:
            fields = {"requirement": record(result.requirement), **fields}
        fields["rejected"] = [{"method": entry.method, "reason": entry.reason} for entry in result.rejected]
    return fields


def rejected_blocks(rejected: Sequence[Rejected]) -> list[TextBlock]:
    blocks = []
    for entry in rejected:
        remedy = f" To rank it as it is, try {' or '.join(entry.remedies[:4])}." if entry.remedies else ""
        blocks.append(TextBlock("rejected", f"Set aside {entry.method}: {entry.reason}{remedy}"))
    return blocks


def write(
    result: object,
    format: Format,
    table: str | None,
    top: int | None,
    *,
    details: bool = False,
    notes: bool = True,
    width: int = 80,
    colour: bool = False,
) -> str:
    """Any format but JSON. `width` and `colour` are those of the terminal."""
    document = whole_document(result)
    is_brief = format == "table" and not details and not table
    blocks = _in_brief(document) if is_brief else list(flat(as_shown(document)))
    if not notes:
        blocks = [block for block in blocks if not (isinstance(block, TextBlock) and block.role == "note")]
    if format == "csv":
        return data.as_csv(_chosen_table(blocks, table).head(top))
    if format == "latex":
        for_paper = (block.name for block in blocks if isinstance(block, TableBlock) and block.for_paper)
        chosen = _chosen_table(blocks, table or next(for_paper, None))
        return latex(with_daggers(chosen), top, getattr(result, "source", ""))
    if table:
        blocks = [replace(_chosen_table(blocks, table), on_request=False)]
    if format == "table":
        return terminal(_for_readers(blocks), top, width=width, colour=colour)
    if format == "markdown":
        return markup.markdown(_for_readers(blocks), top)
    if format == "html":
        return as_html(blocks, top or ROWS)
    raise InputError(f'There is no format "{format}". Choose table, json, csv, markdown, latex or html.')


def as_html(blocks: Iterable[Block], rows: int) -> str:
    return markup.html(_for_readers(blocks), rows)


def _in_brief(document: Document) -> list[Block]:
    """The hints close it, and the last says how to get the rest, if there is any."""
    blocks = sorted(flat(as_shown(document, "in brief")), key=is_hint)
    kept = {id(block) for block in blocks}
    rest = (block for block in flat(as_shown(document)) if id(block) not in kept)
    if all(isinstance(block, TableBlock) and block.on_request for block in rest):
        return blocks
    how = option("details", True) if in_shell() else "betastar.render(result, details=True)"
    return [*blocks, TextBlock("details", f"For all the evidence, use {how}.", "hint")]


def _for_readers(blocks: Iterable[Block]) -> list[Block]:
    """Without the tables on request. Each other is followed by the meaning of the columns that are new."""
    explained: list[Block] = []
    known = {""}
    for block in blocks:
        if isinstance(block, TextBlock):
            explained.append(block)
        elif not block.on_request:
            table = with_daggers(block)
            explained.append(table)
            if new := [column for column in shown(table) if column.meaning not in known]:
                known |= {column.meaning for column in new}
                explained.append(TextBlock(f"{table.name}-key", key_to(new), "aside"))
    return explained


def _chosen_table(blocks: Sequence[Block], words: str | None) -> TableBlock:
    """The main table; or the one with this name, or else the first with these words in its title."""
    tables = [block for block in blocks if isinstance(block, TableBlock)]
    if words:
        wanted = words.casefold()
        fitting = [table for table in tables if table.name == wanted]
        fitting += [table for table in tables if table.title.casefold().startswith(wanted)]
        fitting += [table for table in tables if wanted in table.title.casefold()]
    else:
        fitting = [table for table in tables if table.main]
    if not fitting:
        titles = ", ".join(f'"{table.title}"' for table in tables) or "none"
        raise InputError(
            f'There is no table "{words or "main"}". Give words from one of these titles: {titles}.'
        )
    return fitting[0]
