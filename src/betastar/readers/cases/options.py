"""What a user can say about a table of cases."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from betastar.errors import InputError
from betastar.model.arguments import several
from betastar.model.counts.table import Average
from betastar.readers.table import check_choice
from betastar.spelling import option

Invalid = Literal["wrong", "negative"]
Spelling = Literal["exact", "loose"]
ScoreOf = Literal["positive", "predicted"]
Heading = str | re.Pattern[str]
"""A column's heading, or a pattern that its `plain` form may match."""


@dataclass(frozen=True, eq=False)
class CaseOptions:
    """Labels and headings may be one or several. Beside arrays, `id`, `by` and `cluster` are arrays too."""

    pos_label: object = None
    neg_label: object = None
    ignore: object = None
    invalid: Invalid | None = None
    average: Average | None = None
    each_class: bool = False
    label_separator: str | None = None
    by: object = None
    cluster: object = None
    id: object = None
    methods: str | Sequence[str] | None = None
    header: int | str | None = None
    keep: str | Sequence[str] = ()
    spelling: Spelling | None = None
    score_of: ScoreOf | None = None
    lower_is_positive: bool = False
    keep_going: bool = False
    truth_file: object = None
    encoding: str = "utf-8-sig"
    sheet: str | None = None

    truth_headings: Sequence[str] = ()
    """`y_true`, where it names columns."""
    extra: Sequence[Heading] = ()
    """Other columns that a reader wants, such as the time. A pattern need not match any."""
    has_items: bool = False
    """Each case has a list of items, so that a list of lists is one column, and never a matrix."""
    warm_up: bool = False
    """Let the scores that are missing before a column's first one through, as NaN."""

    def __post_init__(self) -> None:
        check_choice("invalid", self.invalid, Invalid)
        check_choice("spelling", self.spelling, Spelling)
        check_choice("score_of", self.score_of, ScoreOf)
        if self.label_separator == "":
            raise InputError(f"The separator is empty. Give one, as in {option('label_separator', ';')}.")

    @property
    def method_names(self) -> list[str]:
        return list(map(str, several(self.methods)))

    @property
    def named_labels(self) -> list[object]:
        return [*several(self.pos_label), *several(self.neg_label)]

    @property
    def id_headings(self) -> list[str]:
        return [name for name in dict.fromkeys(several(self.id)) if name != "none"]

    @property
    def names_ids(self) -> bool:
        """It may also say that there are none."""
        return bool(several(self.id))

    @property
    def has_truth_file(self) -> bool:
        return self.truth_file is not None

    @property
    def is_binary(self) -> bool:
        """Whether the labels only tell positive from negative, rather than one class from another."""
        return not self.each_class and self.average in (None, "binary")
