"""A document as Markdown or HTML."""

import re
from collections.abc import Iterable
from html import escape

from betastar.views.document import Block, TableBlock, TextBlock
from betastar.views.writers.cells import Cell, is_numeric, printable, rows, shown


def markdown(document: list[Block], top: int | None) -> str:
    return "\n\n".join(
        _markdown_text(block) if isinstance(block, TextBlock) else _markdown_table(block.head(top))
        for block in document
    )


def _markdown_text(block: TextBlock) -> str:
    words = _as_markdown(block.words)
    if block.role == "answer":
        return f"**{words}**"
    # A name such as "1." at the start must not open a list.
    return re.sub(r"^(\d*)([-+.)])(?= )", r"\1\\\2", words)


def _markdown_table(table: TableBlock) -> str:
    lines = [
        [_as_markdown(column.heading) for column in shown(table)],
        ["--:" if is_numeric(column) else ":--" for column in shown(table)],
        *(map(_markdown_cell, row) for row in rows(table)),
    ]
    return f"### {_as_markdown(table.title)}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _markdown_cell(cell: Cell) -> str:
    value = _as_markdown(cell.value)
    return (f"**{value}**" if cell.is_bold else value) + cell.marks


def _as_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", printable(text))


def html(document: list[Block], top: int) -> str:
    parts = []
    for block in document:
        if isinstance(block, TextBlock):
            parts.append(f'<p class="{block.role}">{_as_html(block.words, block.role == "answer")}</p>')
            continue
        parts.append(_html_table(block.head(top)))
        if len(block) > top:
            parts.append(f'<p class="aside">… and {len(block) - top:,} more.</p>')
    return "\n".join(parts)


def _html_table(table: TableBlock) -> str:
    sides = ["right" if is_numeric(column) else "left" for column in shown(table)]

    def line(tag: str, cells: Iterable[str]) -> str:
        pairs = zip(sides, cells, strict=True)
        inside = (f'<{tag} style="text-align:{side}">{cell}</{tag}>' for side, cell in pairs)
        return f"<tr>{''.join(inside)}</tr>"

    header = line("th", (_as_html(column.heading) for column in shown(table)))
    body = "\n".join(
        line("td", (_as_html(cell.value, cell.is_bold) + cell.marks for cell in row)) for row in rows(table)
    )
    caption = f"<caption>{_as_html(table.title)}</caption>"
    return f"<table>{caption}\n<thead>{header}</thead>\n<tbody>{body}</tbody></table>"


def _as_html(text: str, is_bold: bool = False) -> str:
    escaped = escape(printable(text))
    return f"<strong>{escaped}</strong>" if is_bold else escaped
