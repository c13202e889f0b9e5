"""The tables of an HTML page or a Markdown file."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from betastar.errors import InputError
from betastar.readers.formats.typeset import BREAK, EDGE, Level, Piece, cell_text
from betastar.readers.table import CUT_OFF, Table, check_size

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

RULE = re.compile(r"^(?=[ |:-]++\r?$)(?=.*\|)(?=.*-)", re.MULTILINE)
"""The line under the header of a Markdown table."""
GAP = re.compile(r"(?<=\|)[ \t\r]*(?:\n[ \t\r]*){2,}(?=\|)(?!.*\n[ |:]*-[ |:-]*\r?$)", re.MULTILINE)
"""Empty lines within a table, at which Markdown would end it."""
FOOTNOTE = re.compile(r"\[\^[^\]\s]{1,100}\](?!:)")
HTML_LIMIT = 128 * 2**20
MARKDOWN_LIMIT = 8 * 2**20


def read_markdown(text: str, read_code: Callable[[str], list[Table]]) -> list[Table]:
    from markdown_it import MarkdownIt

    _check_length(text, MARKDOWN_LIMIT, "Markdown")
    *_, above, last = ["", "", *text[-10_000:].strip().splitlines()]
    if last.startswith("|") and last.count("|") < above.count("|") and not last.endswith("|"):
        raise InputError(CUT_OFF)
    text = FOOTNOTE.sub("", text)
    # An indented row would be code, and end its table.
    text = re.sub(r"(?m)^[ \t]+(?=\|)", "", GAP.sub("\n", text))
    return read_html(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text), read_code)


def read_html(text: str, read_code: Callable[[str], list[Table]]) -> list[Table]:
    """As a browser parses it. `read_code` finds the tables in a block of preformatted text."""
    from selectolax.lexbor import LexborHTMLParser

    _check_length(text, HTML_LIMIT, "HTML")
    page = LexborHTMLParser(text.encode(errors="replace"))
    page.strip_tags(["script", "style", "del", "s", "annotation"])
    found, heading = [], ""
    try:
        for node in page.css("h1, h2, h3, h4, h5, h6, summary, table, pre"):
            if node.tag == "table":
                found.append((node, heading, Table.of_rows(_rows(node))))
            elif node.tag == "pre":
                found += [(node, heading, table) for table in read_code(node.text())]
            else:
                heading = _text(node)
        times = Counter(heading for _, heading, _ in found)
        tables = [
            replace(table, title=table.title or _title(node, heading, times[heading] > 1))
            for node, heading, table in found
        ]
    except RecursionError:
        raise InputError("Its HTML is nested too deeply. Save the table alone.") from None
    ends = re.findall(r"</?(?i:table|html|body)\b", text)
    if ends and ends[-1].lower() == "<table" and page.css_first("table"):
        raise InputError(CUT_OFF)
    return tables


def _title(table: "LexborNode", heading: str, shared: bool) -> str:
    """The caption, or the heading above; or, where tables share that, a short line that leads in."""
    lines = [node for node in table.iter() if node.tag == "caption"]
    before = table.prev
    while before is not None and before.tag in ("-text", "-comment"):
        before = before.prev
    if shared and before is not None and before.tag == "p":
        lines.append(before)
    text = _text(lines[0]).rstrip(":.") if lines else ""
    return text if 0 < len(text) <= 100 else heading


def _check_length(text: str, limit: int, name: str) -> None:
    if len(text) > limit:
        raise InputError(f"It is larger than the limit for {name}, {limit >> 20} MB. Save the table as CSV.")


def _rows(table: "LexborNode") -> list[list[str]]:
    """A cell that spans rows or columns stands in each of them."""
    lines = [line for section in table.iter() for line in section.iter() if line.tag == "tr"]
    if table.css_first("td *, th *, [colspan], [rowspan]") is None:  # As programs write them, and at length.
        return [[_bare_text(cell) for cell in line.iter() if cell.tag in ("td", "th")] for line in lines]
    rows: list[dict[int, str]] = [{} for _ in lines]
    for index, line in enumerate(lines):
        row, column = rows[index], 0
        for cell in line.iter():
            if cell.tag not in ("td", "th"):
                continue
            while column in row:
                column += 1
            row[column] = text = _text(cell)
            if attributes := cell.attributes:
                across = range(column, column + _span(attributes.get("colspan")))
                check_size(len(rows), across.stop)
                for below in rows[index : index + _span(attributes.get("rowspan"))]:
                    below.update(dict.fromkeys(across, text))
    return [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in rows]


def _span(attribute: str | None) -> int:
    found = re.match(r" *([1-9]\d{0,5})", attribute or "")
    return int(found[1]) if found else 1


def _text(node: "LexborNode") -> str:
    has_markup = next(node.iter(), None) is not None
    return cell_text(_pieces(node, "line")) if has_markup else _bare_text(node)


def _bare_text(node: "LexborNode") -> str:
    return " ".join(node.text().split())


def _pieces(node: "LexborNode", level: Level) -> Iterator[Piece]:
    for child in node.iter(include_text=True):
        if child.tag in ("-text", "-comment"):
            yield child.text_content or "", level
            continue
        attributes = {name: value or "" for name, value in child.attributes.items()}
        if "hidden" in attributes or re.search(r"display: *none", attributes.get("style", "")):
            continue
        edge = _edge(child.tag, attributes)
        yield from [(edge, level), *_pieces(child, _level(child.tag, attributes) or level), (edge, level)]


def _edge(tag: str | None, attributes: dict[str, str]) -> str:
    if tag in ("br", "p", "div"):
        return BREAK
    # Word processors cut text into spans anywhere, also inside a number.
    is_run = tag == "span" and not re.search(r"class|vertical-align|font-size", str(attributes))
    return "" if is_run else EDGE


def _level(tag: str | None, attributes: dict[str, str]) -> Level | None:
    is_note = attributes.get("href", "").startswith("#") or "note" in attributes.get("class", "")
    if is_note or tag == "sup":
        return "raised"
    return "lowered" if tag == "sub" else None
