"""A document for the terminal. Widths are in its cells, of which a Japanese letter takes two."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from operator import sub
from unicodedata import category, east_asian_width

from betastar.spelling import option
from betastar.views.document import Block, Column, TextBlock, is_hint
from betastar.views.writers.cells import is_grid, is_numeric, marked_cells, panels, printable, shown

ROWS = 60
GAP = "  "
NARROWEST_TEXT = 10
_STYLES = {
    "answer": "\x1b[1m",
    "title": "\x1b[1m",
    "note": "\x1b[2m",
    "aside": "\x1b[2m",
    "hint": "\x1b[2m",
    "heading": "\x1b[4m",
}


def terminal(document: list[Block], top: int | None = None, *, width: int = 80, colour: bool = False) -> str:
    """A blank line parts the blocks, except one hint from the next."""
    lines = []
    for at, block in enumerate(document):
        if at and not (is_hint(block) and is_hint(document[at - 1])):
            lines.append("")
        for role, line in _lines(block, top or ROWS, width, colour):
            lines.append(f"{_STYLES[role]}{line}\x1b[0m" if colour and role in _STYLES else line)
    return "\n".join(lines)


def _lines(block: Block, top: int, width: int, colour: bool) -> Iterator[tuple[str, str]]:
    """Each line with its role."""
    if isinstance(block, TextBlock):
        yield from ((block.role, line) for line in _folded(printable(block.words), width))
        return
    yield from (("title", line) for line in _folded(printable(block.title), width))
    columns = shown(block.head(top))
    parts = [columns]
    if is_grid(block):
        # A long name can fold, and takes a third of the room at most.
        widths = [min(_widest(column), width // 3) + len(GAP) for column in columns]
        parts = [[columns[0], *(columns[at] for at in panel)] for panel in panels(widths, width + len(GAP))]
    for number, part in enumerate(parts):
        if number:
            yield "body", ""
        yield from _table(part, width, colour)
    if len(block) > top:
        yield "body", f"… and {len(block) - top:,} more. See them with {option('top', len(block))}."


def _table(columns: Sequence[Column], width: int, colour: bool) -> Iterator[tuple[str, str]]:
    headings, texts = list(map(_heading, columns)), list(map(_texts, columns))
    numeric = list(map(is_numeric, columns))
    widths = _widths(headings, texts, numeric, width)
    folded = [
        [part for line in lines for part in _folded(line, room)]
        for lines, room in zip(headings, widths, strict=True)
    ]
    for line in zip_longest(*folded, fillvalue=""):
        yield "heading", GAP.join(map(_padded, line, widths, numeric)).rstrip()
    for number, row in enumerate(zip(*texts, strict=True)):
        for line in zip_longest(*map(_folded, row, widths), fillvalue=""):
            padded = list(map(_padded, line, widths, numeric))
            for at, column in enumerate(columns):
                if colour and column.bold is not None and column.bold[number]:
                    padded[at] = f"{_STYLES['title']}{padded[at]}\x1b[0m"
            yield "body", GAP.join(padded).rstrip()


def _heading(column: Column) -> list[str]:
    return list(map(printable, column.heading.split("\n")))


def _texts(column: Column) -> list[str]:
    """Marks are padded, so that the values stand under one another."""
    cells = marked_cells(column)
    room = max((len(cell.marks) for cell in cells), default=0)
    return [printable(cell.value) + cell.marks.ljust(room) for cell in cells]


def _widest(column: Column) -> int:
    return max(map(_width, [*_heading(column), *_texts(column)]))


def _widths(headings: list[list[str]], texts: list[list[str]], numeric: list[bool], width: int) -> list[int]:
    """Words are cut only if folding between them is not enough. A number never is, lest half be copied."""
    widths, whole, least = [], [], []
    for heading, column, is_number in zip(headings, texts, numeric, strict=True):
        widths.append(max(map(_width, [*heading, *column])))
        unbroken = [*" ".join(heading).split(), *(column if is_number else " ".join(column).split())]
        narrowest = 0 if is_number else min(widths[-1], NARROWEST_TEXT)
        whole.append(max([narrowest, *map(_width, unbroken)]))
        least.append(whole[-1] if is_number else narrowest)
    room = max(width - len(GAP) * (len(texts) - 1), sum(least))
    widths = [min(wanted, room) for wanted in widths]
    for floors in (whole, least):
        while sum(widths) > room:
            spare = list(map(sub, widths, floors))
            if max(spare) <= 0:
                break
            widths[spare.index(max(spare))] -= 1
    return widths


def _folded(text: str, width: int) -> list[str]:
    if _width(text) <= width:
        return [text]
    lines: list[str] = []
    for word in text.split():
        if lines and _width(lines[-1]) + 1 + _width(word) <= width:
            lines[-1] += f" {word}"
        else:
            lines += _chopped(word, width)
    return lines


def _chopped(word: str, width: int) -> list[str]:
    """After a mark that joins the parts of a name, where one is in reach."""
    pieces = [""]
    for part in re.split("(?<=[-_/])", word):
        for bit in [part] if _width(part) <= width else part:
            if pieces[-1] and _width(pieces[-1] + bit) > width:
                pieces.append("")
            pieces[-1] += bit
    return pieces


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> int:
    if east_asian_width(letter) in "WF":
        return 2
    return 0 if category(letter) in ("Mn", "Me") else 1


def _padded(text: str, width: int, to_the_right: bool) -> str:
    spaces = " " * (width - _width(text))
    return spaces + text if to_the_right else text + spaces
