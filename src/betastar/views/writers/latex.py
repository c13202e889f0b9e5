"""A table that goes into a paper as it is, whether that has one column or two."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from math import ceil
from typing import NamedTuple
from unicodedata import category, name, normalize

import numpy as np

from betastar.views.document import Column, TableBlock, joined
from betastar.views.writers.cells import (
    Cell,
    is_grid,
    is_numeric,
    key_to,
    marked_cells,
    panels,
    printable,
    shown,
    typeset,
)

_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*`"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "−": "$-$", "∞": r"$\infty$", "²": "$^2$", "±": r"$\pm$"}
    | {
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "≈": r"$\approx$",
        "→": r"$\to$",
        "†": r"$^\dagger$",
        "“": "``",
        "”": "''",
    }
    | {letter: f"$\\{name(letter).split()[-1].lower()}$" for letter in "αβγδεζηθικμνξπρστυφχψω"}
    | {letter: f"$\\{name(letter).split()[-1].title()}$" for letter in "ΓΔΘΞΠΣΥΦΨΩ"}
    | {"λ": r"$\lambda$", "Λ": r"$\Lambda$", "\N{ASTERISK OPERATOR}": "$*$", "★": r"$\star$", "✓": r"$\surd$"}
)

# In points, for the small type of a 10 pt paper. A table a little wider than a column is shrunk to fit it.
CHARACTER, GAP, WIDEST_IN_A_COLUMN = 4.7, 7, 270
WIDEST_ON_A_PAGE, SMALL_CHARACTER = 450, 3.2
"""A wider table of scores goes on below itself. Spreads are set in small characters."""
LINES_ON_A_PAGE = 40
"""A longer table goes on in another float, since a longtable does not compile in two columns."""
CAPTION_LINE, CAPTION_LINES = 48, 3
"""The fewest characters in a line of a caption. What does not fit its lines stands under the table."""
FLOATS_IN_WAITING = 8
"""LaTeX holds back only so many floats, so a very long table lets them out as it goes."""
_SHRUNK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_F_SCORE = r"\bF(\d+(?:\.\d+)?(?:e[-+]\d+)?|∞|β)(?!\w)"


class _Section(NamedTuple):
    """Lines of a table under one header."""

    header: list[str]
    rows: list[str]

    @property
    def height(self) -> int:
        return len(self.header) + len(self.rows)


def latex(table: TableBlock, top: int | None = None, source: str = "") -> str:
    """A booktabs float, which spans the page if it is wide, and goes on in further floats if it is long."""
    columns = shown(table.head(top))
    texts = list(map(marked_cells, columns))
    widths = list(map(_width, columns, texts))
    runs = panels(widths, WIDEST_ON_A_PAGE) if is_grid(table) else [range(1, len(columns))]
    parts = [[0, *run] for run in runs]
    is_narrow = max(sum(widths[at] for at in part) for part in parts) <= WIDEST_IN_A_COLUMN
    kind = "table" if is_narrow else "table*"
    layout = "".join("r" if is_numeric(columns[at]) else "l" for at in max(parts, key=len))
    entries = list(map(_entries, shown(table), texts))
    sections = [
        _Section(
            _header([columns[at] for at in part], is_grid(table)),
            list(map(_row, zip(*(entries[at] for at in part), strict=True))),
        )
        for part in parts
    ]

    names = [cell.value for column in columns if not is_numeric(column) for cell in marked_cells(column)]
    words = joined(table.caption or f"{table.title}.", key_to(columns))
    caption, note = (_prose(part, names) for part in _caption_and_note(words))
    lines = [_packages(sections)]
    for number, page in enumerate(_pages(sections, ceil(len(words) / CAPTION_LINE))):
        if number % FLOATS_IN_WAITING == FLOATS_IN_WAITING - 1:
            lines.append(r"\clearpage")
        lines += [rf"\begin{{{kind}}}[tp]", r"\centering"]
        if number:
            lines.append(r"\addtocounter{table}{-1}\caption[]{Continued.}")
        else:
            lines.append(rf"\caption{{{caption}}}\label{{tab:{_label(source, table.name)}}}")
        lines += _tabular(page, layout)
        if note and not number:
            lines.append(rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {note}}}")
        lines.append(rf"\end{{{kind}}}")
    return "\n".join(lines)


def _packages(sections: Sequence[_Section]) -> str:
    """LaTeX's default font encoding lacks letters such as ą and þ."""
    comment = r"% \usepackage{booktabs,graphicx}"
    if any(re.search("[«»À-ž„]", line) for section in sections for line in section.header + section.rows):
        comment += r" \usepackage[T1]{fontenc}"
    return comment


def _label(source: str, table_name: str) -> str:
    stem = source.rpartition(".")[0] or source
    return "-".join(re.findall("[a-z0-9]+", f"{stem} {table_name}".lower())[-8:])


def _tabular(sections: Sequence[_Section], layout: str) -> list[str]:
    lines = [rf"\smallskip\small\setlength{{\tabcolsep}}{{{GAP / 2}pt}}", _SHRUNK_TO_FIT]
    lines.append(rf"\begin{{tabular}}{{@{{}}{layout}@{{}}}}")
    for section in sections:
        lines += [r"\toprule", *section.header, r"\midrule", *section.rows]
    return [*lines, r"\bottomrule", r"\end{tabular}}"]


def _width(column: Column, cells: Sequence[Cell]) -> float:
    heading = max(map(len, column.heading.split("\n"))) * CHARACTER
    body = (len(cell.value) * CHARACTER + len(cell.marks) * SMALL_CHARACTER for cell in cells)
    return max([heading, *body]) + GAP


def _caption_and_note(words: str) -> tuple[str, str]:
    """The caption takes whole sentences, or else the clauses of the first one."""
    room = CAPTION_LINE * CAPTION_LINES - len("Table 10: ")
    if len(words) <= room:
        return words, ""
    if (stop := words.rfind(". ", 0, room + 1)) > 0:
        return words[: stop + 1], words[stop + 2 :]
    stop = max(words.rfind(", ", 0, room), words.rfind("; ", 0, room))
    return (f"{words[:stop]}.", words) if stop > 0 else (words, "")


def _pages(sections: Sequence[_Section], caption_lines: int) -> Iterator[list[_Section]]:
    """A long section is cut into pieces of about equal height, so that no float holds a last row or two."""
    page: list[_Section] = []
    taken = min(caption_lines, LINES_ON_A_PAGE // 2 - 1)
    for header, rows in sections:
        height = ceil((len(rows) + taken) / ceil((len(rows) + taken) / LINES_ON_A_PAGE))
        for start in range(-taken, max(len(rows), 1 - taken), height):
            piece = _Section(header, rows[max(start, 0) : start + height])
            if page and taken + sum(section.height + 1 for section in [*page, piece]) > LINES_ON_A_PAGE:
                yield page
                page = []
            page.append(piece)
    yield page


def _header(columns: Sequence[Column], are_names: bool) -> list[str]:
    """A group or class that is named F1 is no score."""
    lines = zip_longest(*(column.heading.split("\n") for column in columns), fillvalue="")
    return [_row(list(map(_as_latex if are_names else _prose, line))) for line in lines]


def _row(entries: Sequence[str]) -> str:
    return " & ".join(entries) + r" \\"


def _entries(column: Column, cells: Sequence[Cell]) -> list[str]:
    """The best is that of the whole column, of which `cells` may be only the top."""
    is_best = [cell.is_bold for cell in cells]
    if column.best:
        values = np.array(column.values, dtype=float) * (1 if column.best == "high" else -1)
        at_top = values == np.fmax.reduce(values, initial=-np.inf)
        is_best = (at_top & ~at_top.all())[: len(cells)].tolist()
    written = _prose if column.key == "label" and column.heading == "Score" else _as_latex
    spread = next((cell.spread for cell in cells if cell.spread), "")
    are_numbers, entries = is_numeric(column), []
    for cell, is_bold in zip(cells, is_best, strict=True):
        entry = written(re.sub(r"^-(?=\d)", "−", cell.value) if are_numbers else cell.value)
        entry = rf"\textbf{{{entry}}}" if is_bold else entry
        # Absent marks keep their room, so that the values stand under one another.
        room = ""
        if cell.spread:
            entry += rf"{{\scriptsize$\pm${cell.spread}}}"
        elif spread:
            room += rf"\scriptsize+{re.sub('[1-9]', '0', spread)}"
        if cell.has_dagger:
            entry += r"$^\dagger$"
        elif column.daggers is not None:
            room = f"$^*${room}"
        if room:
            entry += rf"\phantom{{{room}}}"
        entries.append(entry)
    return entries


def _prose(text: str, names: Sequence[str] = ()) -> str:
    """Our own words, with F's subscript and curly quotes. Users' names and quoted headings stay as typed."""
    kept = [re.escape(method) for method in names if re.search(_F_SCORE, method) and method in text]
    pieces, end, text = [], 0, typeset(text)
    for match in re.finditer("|".join([r'"([^"]*)"', *kept, _F_SCORE]), text):
        heading, beta = match.groups()
        pieces.append(_as_latex(text[end : match.start()]))
        if beta:
            pieces.append(rf"F\textsubscript{{{_as_latex(beta)}}}")
        else:
            pieces.append(_as_latex(f"“{heading}”" if heading else match[0]))
        end = match.end()
    return "".join(pieces) + _as_latex(text[end:])


def _as_latex(text: str) -> str:
    text = re.sub("[^ -ÿ€←↑↓]", lambda match: _spelled(match[0]), printable(text))
    return re.sub("-(?=-)", "-{}", text.translate(_LATEX))


def _spelled(mark: str) -> str:
    """pdfLaTeX stops at a symbol that it lacks, so "₂" becomes "2" and an emoji its name."""
    if ord(mark) in _LATEX:
        return mark
    if (simple := normalize("NFKC", mark)).isascii():
        return simple
    if "VARIATION" in name(mark, ""):
        return ""
    return f"[{name(mark, '?').lower()}]" if category(mark)[0] == "S" else mark
