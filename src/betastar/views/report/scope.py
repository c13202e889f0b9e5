"""Which unit, group and thresholds a part of the page is about."""

from dataclasses import dataclass, field, replace
from typing import Self

from betastar.model.counts.table import Key
from betastar.model.groups import label
from betastar.views.document import Fields, TableBlock
from betastar.views.figures.figure import Figure
from betastar.views.report.encoding import figure_data, table_data
from betastar.views.results.sentences import capitalised, group_title
from betastar.views.writers.cells import printable, typeset

BLANK = "(blank)"


@dataclass(frozen=True)
class Scope:
    """
    >>> scope = Scope("pixel", {"fold": "2"}, "at scores >= 0.5")
    >>> scope.id("ranks"), scope.words()
    ('ranks.pixel.2', 'By pixel, in fold 2, at scores ≥ 0.5')
    """

    unit: str = ""
    group: Key = field(default_factory=dict)
    thresholds: str = ""
    has_groups: bool = False
    """If it has, a scope without a group is about them all."""
    has_image_thresholds: bool = False
    """Whether whole images are flagged at other thresholds than pixels are."""

    def in_group(self, key: Key) -> Self:
        return replace(self, group=key)

    @property
    def group_name(self) -> str:
        return (printable(label(self.group)) or BLANK) if self.group else ""

    @property
    def group_title(self) -> str:
        return printable(group_title({column: value or BLANK for column, value in self.group.items()}))

    def id(self, name: str) -> str:
        """What the page's address calls the thing of this name here."""
        return ".".join(filter(None, [name, self.unit, self.group_name]))

    def heading(self) -> str:
        return replace(self, thresholds="", has_groups=False).words()

    def words(self, *more: str) -> str:
        unit = self.unit and f"by {self.unit}"
        words = ", ".join(filter(None, [unit, self.where(), *map(typeset, [self.thresholds, *more])]))
        return printable(capitalised(words))

    def where(self) -> str:
        if not self.group:
            return "in all groups" if self.has_groups else ""
        return f"in {self.group_title}"

    def card(self, data: Fields, *more: str) -> Fields:
        """A table, a figure or a finding that says what it is about, wherever it is taken."""
        return data | {"id": self.id(str(data["name"])), "scope": self.words(*more)}

    def table(self, table: TableBlock, *more: str) -> Fields:
        return self.card(table_data(table), *more)

    def figure(self, name: str, figure: Figure, *more: str) -> Fields:
        return self.card(figure_data(name, figure), *more)
