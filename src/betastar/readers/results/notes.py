"""What a reader is told of the columns that were read and the rows that were not."""

from collections import defaultdict
from collections.abc import Iterable

from betastar.readers.headings import COUNTS
from betastar.readers.table import listed, phrase


class Notes:
    """Gathers one sentence for each kind of remark, however many files and rows it applies to."""

    def __init__(self) -> None:
        self._headings: dict[str, list[str]] = defaultdict(list)
        self._remarks: dict[str, list[str]] = defaultdict(list)

    def read(self, role: str, heading: str) -> None:
        self._headings[role].append(heading)

    def add(self, sentence: str, items: Iterable[str]) -> None:
        """The items, if there are any, take the place of {} in the sentence, and {rows} counts them."""
        self._remarks[sentence] += items

    def say(self, sentence: str) -> None:
        self.add(sentence.replace("{", "{{").replace("}", "}}"), [""])

    def remarks(self) -> list[str]:
        return [
            sentence.format(listed(items), rows=f"{len(items):,} row{'s' * (len(items) > 1)}")
            for sentence, items in self._remarks.items()
            if items
        ]

    def sentences(self) -> tuple[str, ...]:
        sources = [f"{shown(role)} from {listed(own, most=2)}" for role, own in self._headings.items()]
        return (f"Read {phrase(sources)}.", *self.remarks())


def shown(role: str) -> str:
    return role.upper() if role in (*COUNTS, "tn") else role
