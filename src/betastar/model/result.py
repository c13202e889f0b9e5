"""What all results share: they print well in a terminal and in a notebook."""

from collections.abc import Callable
from typing import Any, ClassVar


class Result:
    """Base of the frozen dataclasses that the library returns."""

    # The package sets this on import, so that the model need not import its views.
    renderer: ClassVar[Callable[..., str]]

    def __str__(self) -> str:
        return Result.renderer(self, "table")

    def _repr_html_(self) -> str:
        return Result.renderer(self, "html")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))
