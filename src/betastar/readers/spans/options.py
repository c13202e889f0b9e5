"""What the caller has said about how spans are read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from betastar.errors import Answer
from betastar.model.arguments import FilePath
from betastar.readers.cases.options import Spelling
from betastar.readers.table import check_choice

COLUMN_LIMIT = 1000
"""The most columns of tags, or keys of records."""
BY_POSITION = Answer({"id": "none"}, "join the files by position")


@dataclass(frozen=True, eq=False)
class SpanOptions:
    """`api.spans` explains each."""

    truth_file: FilePath | None = None
    methods: str | Sequence[str] = ()
    id: str | Sequence[str] = ()
    class_column: str | None = None
    header: int | Literal["none"] | None = None
    spelling: Spelling | None = None
    as_written: bool = False
    keep_going: bool = False
    encoding: str = "utf-8-sig"

    def __post_init__(self) -> None:
        check_choice("spelling", self.spelling, Spelling)
