"""The tabular environments of a LaTeX file."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import zip_longest
from typing import TYPE_CHECKING

from betastar.errors import InputError
from betastar.readers.formats.typeset import BREAK, EDGE, Level, Piece, cell_text
from betastar.readers.table import Table, check_size

if TYPE_CHECKING:
    from pylatexenc.latex2text import LatexNodes2Text
    from pylatexenc.latexwalker import LatexNode
    from pylatexenc.macrospec import LatexContextDb

BEGIN = re.compile(r"\\begin\{(tabular[xy*]?|longtable|tblr|NiceTabular)\}")
LIMIT = 2**20

# The arguments of macros that show nothing, or only their last: { is needed, [ optional, and * a star.
UNSEEN = {
    **dict.fromkeys(["toprule", "midrule", "bottomrule", "addlinespace", "footnotemark", "hdashline"], "["),
    **dict.fromkeys(
        ["cite", "citep", "citet", "caption", "footnote", "tablefootnote", "label", "ref"], "*[[{"
    ),
    **dict.fromkeys(["color", "cellcolor", "rowcolor", "cline", "hhline", "noalign", "sout"], "[{"),
    **dict.fromkeys(["phantom", "hphantom", "vphantom", "hspace", "vspace"], "*{"),
    **{"rule": "[{{", "specialrule": "{{{"},
}
SHOWS_LAST = {
    **dict.fromkeys(["textcolor", "colorbox", "rotatebox", "raisebox", "scalebox", "href", "parbox"], "[{{"),
    **dict.fromkeys(["makecell", "shortstack", "thead", "num", "tnote", "footref", "makebox"], "[{"),
    **{"multicolumn": "{{{", "multirow": "[{[{[{", "textsuperscript": "{", "textsubscript": "{"},
}
LEVELS: dict[str, Level] = dict.fromkeys(["^", "textsuperscript", "tnote", "footref"], "raised")
LEVELS |= {"_": "lowered", "textsubscript": "lowered"}
STYLE = re.compile(
    r"..|tiny|small|large|centering|ragged\w+|boldmath"
    r"|\w*(size|series|shape|family|[hc]line|dashline|rule|strut|head|foot|skip)"
)


def read(text: str) -> list[Table]:
    from pylatexenc.latexwalker import LatexWalker, LatexWalkerError

    text = text.replace("(%)", r"(\%)")  # pandas does not escape its headings.
    text = re.sub(r"(?<!\\)((?:\\\\)*)%.*", r"\1", text)
    text = re.sub(r"(?s)\\iffalse\b.*?(\\(fi|else)\b|$)|\\begin\{comment\}.*?(\\end\{comment\}|$)", "", text)
    text = re.sub(r"\\cmidrule\s*(\[.*?\])?(\(.*?\))?", r"\\cline", text)
    _check_sizes(text)
    tables, end = [], 0
    while found := BEGIN.search(text, end):
        try:
            walker = LatexWalker(text, latex_context=_context(), tolerant_parsing=True)
            node, start, length = walker.get_latex_environment(found.start())
            tables.append(Table.of_rows(_rows(node.nodelist)))
        except (LatexWalkerError, RecursionError, AttributeError):
            raise InputError(
                f"{_place(found)} cannot be read as LaTeX. Close its braces, or save it as CSV."
            ) from None
        end = start + length
    return tables


def _check_sizes(text: str) -> None:
    """Before any table is parsed, since that is slow."""
    total = 0
    for found in BEGIN.finditer(text):
        if (size := text.find(rf"\end{{{found[1]}}}", found.end()) - found.end()) < 0:
            raise InputError(
                f"{_place(found)} has no end, so the file may be cut off. Save or copy it again."
            )
        if (total := total + size) > LIMIT:
            raise InputError(f"Its tables are larger than the limit for LaTeX, {LIMIT >> 20} MB. Use CSV.")


def _place(found: re.Match[str]) -> str:
    return f"The table at line {found.string.count(chr(10), 0, found.start()) + 1}"


@cache
def _context() -> "LatexContextDb":
    from pylatexenc.latexwalker import get_default_latex_context_db
    from pylatexenc.macrospec import EnvironmentSpec, MacroSpec

    macros = [MacroSpec(*macro) for macro in (UNSEEN | SHOWS_LAST).items()]
    tables = [EnvironmentSpec(name, "[{") for name in ("tabular", "longtable", "tblr", "NiceTabular")]
    tables += [EnvironmentSpec(f"tabular{end}", "{[{") for end in "xy*"]
    context = get_default_latex_context_db()
    context.add_context_category("tables", macros=macros, environments=tables, prepend=True)
    return context


@cache
def _symbols() -> "LatexNodes2Text":
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()


def _rows(nodes: Sequence["LatexNode"]) -> list[list[str]]:
    """A cell that spans rows or columns stands in each of them."""
    lines: list[list[list[LatexNode]]] = [[[]]]
    for node in nodes:
        if _name(node) in ("\\", "tabularnewline"):
            lines.append([[]])
        elif getattr(node, "specials_chars", "") == "&":
            lines[-1].append([])
        else:
            lines[-1][-1].append(node)
    rows: list[list[str]] = []
    tall = []
    for line in lines:
        row: list[str] = []
        for cell in line:
            text = cell_text(_pieces(cell, "line"))
            source = "".join(node.latex_verbatim() for node in cell)
            if re.search(r"\\\\.*(?<!\\)&", source, re.DOTALL) and "\\begin" not in source:
                raise InputError(f"In row {len(rows) + 1} of a table, a brace or a $ is left open. Close it.")
            tall.append((len(rows), len(row), _span(source, "multirow")))
            row += [text] * max(_span(source, "multicolumn"), 1)
            check_size(len(lines), len(row))
        rows.append(row)
    for index, column, span in tall:
        spanned = slice(index + 1, index + span) if span > 0 else slice(max(index + span + 1, 0), index)
        for row in rows[spanned]:
            if row[column : column + 1] == [""]:
                row[column] = rows[index][column]
    return rows


def _pieces(nodes: Sequence["LatexNode"], outer: Level) -> Iterator[Piece]:
    pending = ""  # A ^ or _ that ended the text before, and so applies to this node.
    for node, following in zip_longest(nodes, nodes[1:]):
        name, level = _name(node), LEVELS.get(pending, outer)
        pending = ""
        arguments = list(filter(None, getattr(getattr(node, "nodeargd", None), "argnlist", None) or []))
        shows_argument = name in SHOWS_LAST or (arguments and len(name) > 2 and name not in UNSEEN)
        if hasattr(node, "chars"):
            first, *rest = re.split(r"([_^])" if node.parsing_state.in_math_mode else r"(\^)", node.chars)
            yield first, level
            for mark, text in zip(rest[::2], rest[1::2], strict=True):
                yield from [(text[:1], LEVELS[mark]), (text[1:], outer)]
                pending = "" if text else mark
        elif name in ("\\", "newline"):
            yield BREAK, level
        elif hasattr(node, "nodelist") or shows_argument:
            inner = _pieces(getattr(node, "nodelist", arguments[-1:]), LEVELS.get(name, level))
            yield from [(EDGE, level), *inner, (EDGE, level)]
        elif name not in UNSEEN:
            yield _bare_macro(node, following, level)


def _bare_macro(node: "LatexNode", following: "LatexNode | None", level: Level) -> Piece:
    """An author's own macro is a name, as \\ours is, unless it takes an argument, as \\best{91} does."""
    if symbol := _symbols().node_to_text(node):
        return symbol, level
    name = _name(node)
    if name.isalpha() and not STYLE.fullmatch(name) and not getattr(following, "nodelist", None):
        return name, "lowered"  # Off the line, so that it is no part of a number.
    return EDGE, level


def _name(node: "LatexNode") -> str:
    return str(getattr(node, "macroname", ""))


def _span(source: str, macro: str) -> int:
    found = re.search(rf"\\{macro}\s*(?:\[\w\])?\{{ *(-?\d{{1,6}})", source)
    return int(found[1]) if found else 1
