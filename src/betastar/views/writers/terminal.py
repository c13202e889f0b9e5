"""A document for the terminal."""

import io

from betastar.views.document import Document, Table, Text
from betastar.views.writers.cells import is_numeric, printable, rows, shown

ROWS = 60


def terminal(document: Document, top: int | None = None, *, width: int = 80, colour: bool = False) -> str:
    from rich.console import Console
    from rich.table import Table as Grid

    written = io.StringIO()
    # With markup and emoji off, "[bold]" and ":smile:" in a name are only text.
    console = Console(
        file=written,
        width=width,
        force_terminal=colour,
        force_jupyter=False,
        markup=False,
        emoji=False,
        highlight=False,
    )
    for block in document:
        if isinstance(block, Text):
            console.print(printable(block.words), style={"answer": "bold", "note": "dim"}.get(block.role))
        else:
            head: Table = block.head(top or ROWS)
            grid = Grid(box=None, pad_edge=False, header_style="underline")
            for column in shown(head):
                numeric = is_numeric(column)
                grid.add_column(
                    printable(column.heading), justify="right" if numeric else "left", overflow="fold"
                )
            for row in rows(head):
                grid.add_row(*map(printable, row))
            console.print(printable(block.title), style="bold")
            console.print(grid)
            if len(head) < len(block):
                console.print(
                    f"… and {len(block) - len(head):,} more. See them with --top N or --format csv."
                )
        console.line()
    return "\n".join(line.rstrip() for line in written.getvalue().rstrip().split("\n"))
