"""The rows that --where keeps."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from betastar.core.arrays import Bools
from betastar.errors import InputError
from betastar.readers.cells import Cells, as_text
from betastar.readers.results.notes import Notes
from betastar.readers.table import Table, plain
from betastar.words import listed, quoted

Where = Mapping[str, str | list[str]] | Iterable[tuple[str, str]]


class Selection:
    """A row is kept if each column named has one of the values given for it."""

    def __init__(self, where: Where) -> None:
        self.columns: dict[str, list[str]] = defaultdict(list)
        for heading, value in where.items() if isinstance(where, Mapping) else where:
            same = next((own for own in self.columns if plain(own) == plain(heading)), heading)
            self.columns[same] += map(as_text, value if isinstance(value, list | tuple) else [value])
        self._met: dict[str, dict[str, None]] = defaultdict(dict)

    def rows(self, table: Table, notes: Notes, later: str = "") -> Bools:
        """`later` is a column that the table does not have yet."""
        kept = np.ones(len(table), np.bool_)
        # A table that one column rules out need not have the others.
        for heading in sorted(self.columns, key=lambda heading: not table.find(heading)):
            if (table.find(heading) or kept.any()) and not (later and plain(heading) == plain(later)):
                codes, texts = notes.filled_down(table[heading], heading).coded
                self._met[heading] |= dict.fromkeys(texts)
                kept &= np.any([_equal(texts, value) for value in self.columns[heading]], axis=0)[codes]
        return kept

    def check_all_met(self) -> None:
        for heading, met in self._met.items():
            for value in self.columns[heading]:
                if not _equal(list(met), value).any():
                    raise InputError(
                        f"No row has {quoted(value)} in {quoted(heading)}. "
                        f"Give --where one of {listed(filter(None, met), most=12)}."
                    )

    def __str__(self) -> str:
        return " and ".join(
            f"{heading} is {' or '.join(map(quoted, own))}" for heading, own in self.columns.items()
        )


def _equal(texts: list[str], value: str) -> Bools:
    """Exactly if any text is, and else in another case or as the same number."""
    if value in texts:
        return np.array([text == value for text in texts], np.bool_)
    alike: Bools = Cells.of(texts).floats == Cells.of([value]).floats
    return alike | np.array([text.casefold() == value.casefold() for text in texts], np.bool_)
