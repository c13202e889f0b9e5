"""A document for the terminal."""

import io
from typing import Any

from betastar.views.document import Document, Table, Text
from betastar.views.writers.cells import cells, is_numeric, printable, shown

ROWS = 60
GAP = 2
NARROWEST_TEXT = 10


def terminal(document: Document, top: int | None = None, *, width: int = 80, colour: bool = False) -> str:
    from rich.console import Console

    written = io.StringIO()
    # With markup and emoji off, "[bold]" and ":smile:" in a name are only text.
    plain: dict[str, Any] = {"markup": False, "emoji": False, "highlight": False, "force_jupyter": False}
    console = Console(file=written, width=width, force_terminal=colour, **plain)
    for block in document:
        if isinstance(block, Text):
            console.print(printable(block.words), style={"answer": "bold", "note": "dim"}.get(block.role))
        else:
            head = block.head(top or ROWS)
            console.print(printable(block.title), style="bold")
            console.print(_grid(head, width), crop=False)
            if len(head) < len(block):
                console.print(
                    f"… and {len(block) - len(head):,} more. See them with --top N or --format csv."
                )
        console.line()
    return "\n".join(line.rstrip() for line in written.getvalue().rstrip().split("\n"))


def _grid(table: Table, width: int) -> Any:
    """Names and headings fold to fit the width. A number never does, since half of one might be copied."""
    from rich.cells import cell_len
    from rich.table import Table as Grid

    columns = shown(table)
    texts = [list(map(printable, [column.heading, *cells(column)])) for column in columns]
    widths = [max(map(cell_len, text)) for text in texts]
    least = [
        max(map(cell_len, [*text[0].split(), *text[1:]])) if is_numeric(column) else min(own, NARROWEST_TEXT)
        for column, text, own in zip(columns, texts, widths, strict=True)
    ]
    room = max(width - GAP * (len(columns) - 1), sum(least))
    widths = [min(own, room) for own in widths]
    while sum(widths) > room:
        widths[max(range(len(widths)), key=lambda at: widths[at] - least[at])] -= 1
    total = sum(widths) + GAP * (len(columns) - 1)
    grid = Grid(box=None, pad_edge=False, header_style="underline", width=total)
    for column, (heading, *_), own in zip(columns, texts, widths, strict=True):
        grid.add_column(
            heading, justify="right" if is_numeric(column) else "left", overflow="fold", width=own
        )
    for row in list(zip(*texts, strict=True))[1:]:
        grid.add_row(*row)
    return grid
