"""Which of a result's blocks a page shows, and in what words."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

from betastar.model.results.units import UnitRanking
from betastar.model.results.verdict import Verdict
from betastar.views.document import Block, Document, ResultBlock, TableBlock, TextBlock, as_shown, flat
from betastar.views.writers.cells import is_numeric, printable, shown, typeset

CAPTIONS = "undefined", "no-miss-setter"
"""The paragraphs that are about the table before them."""
EXPLORED = "rankings", "hardest-of-leader", "hardest-baseline"
"""These blocks are left out, since the page's controls show all that they hold."""
MOST_COLUMNS = 100


@dataclass(frozen=True)
class Blocks:
    texts: list[TextBlock]
    tables: list[TableBlock]
    """Those that stand with the answer."""
    lists: list[TableBlock]
    """Those that go at the end of the page."""
    results: list[ResultBlock]
    names: Collection[str]
    """Those in which a full stop ends no sentence."""

    @classmethod
    def of(cls, result: object, document: Document) -> Self:
        document = list(_without_silent_parts(as_shown(document)))
        texts, tables = _texts_and_tables(document)
        names = _names_with_stops([table for table in tables if not table.on_request])
        said = " ".join(text.words for text in texts)
        tables = [replace(table, caption=_unsaid(table.caption, said, names)) for table in tables]
        return cls(
            texts,
            [table for table in tables if _is_shown(result, table)],
            [table for table in tables if _is_listed(result, table)],
            [block for block in document if isinstance(block, ResultBlock)],
            names,
        )

    def sentences(self, text: TextBlock) -> list[str]:
        return _sentences(text.words, self.names)


def _texts_and_tables(document: Document) -> tuple[list[TextBlock], list[TableBlock]]:
    """Without hints, which name options."""
    texts: list[TextBlock] = []
    tables: list[TableBlock] = []
    for block in document:
        if isinstance(block, ResultBlock) or block.name in EXPLORED:
            continue
        if isinstance(block, TableBlock):
            tables.append(block)
        elif block.name in CAPTIONS:
            last = max(at for at, table in enumerate(tables) if not table.on_request)
            tables[last] = replace(tables[last], caption=f"{tables[last].caption} {block.words}")
        elif block.role != "hint":
            texts.append(replace(block, words=typeset(printable(block.words))))
    return texts, tables


def _without_silent_parts(document: Document) -> Iterator[Block | ResultBlock]:
    """A part that shows no table says nothing, as when all recalls are 1. Only its words stay."""
    for block in document:
        inner = list(flat([block]))
        has_table = any(isinstance(part, TableBlock) and not part.on_request for part in inner)
        if has_table or not isinstance(block, ResultBlock):
            yield block
        else:
            yield from (text for text in inner if isinstance(text, TextBlock))


def _is_shown(result: object, table: TableBlock) -> bool:
    is_contested = isinstance(result, Verdict) and result.optimum.contested_pairs > 0
    return not table.on_request or table.name == "leads" or (table.name == "audit" and is_contested)


def _is_listed(result: object, table: TableBlock) -> bool:
    """A main table on request only gathers what others show."""
    if isinstance(result, UnitRanking) and len(result.methods) == 1 and table.name == "missed-by-all":
        return False
    is_readable = len(table) > 0 and len(shown(table)) <= MOST_COLUMNS
    return table.on_request and not table.main and table.name not in ("audit", "leads") and is_readable


def _names_with_stops(tables: Sequence[TableBlock]) -> set[str]:
    """Of methods and groups, those such as "Wang et al." that could seem to end a sentence."""
    columns = (column for table in tables for column in table.columns if not is_numeric(column))
    return {
        printable(name) for column in columns for name in set(map(str, column.values)) if ". " in f"{name} "
    }


def _sentences(words: str, names: Collection[str]) -> list[str]:
    hidden = words
    for name in sorted((name for name in names if name in words), key=len, reverse=True):
        hidden = hidden.replace(name, "_" * len(name))
    starts = [0, *(stop.end() for stop in re.finditer(r"\. ", hidden)), len(words)]
    return [words[start:end].strip() for start, end in pairwise(starts)]


def _unsaid(caption: str, said: str, names: Collection[str]) -> str:
    """Without what it repeats of the paragraphs."""
    return " ".join(sentence for sentence in _sentences(caption, names) if sentence not in said)
