"""The one error that bad input raises, and the answers that get past it."""

from collections.abc import Mapping
from typing import NamedTuple, Self

from betastar.spelling import options


class Answer(NamedTuple):
    """One way to settle a doubt."""

    keywords: Mapping[str, object]
    """What to add to the call, by the public function's keywords."""
    effect: str
    """What that does, in a few words."""


class InputError(ValueError):
    """Input that cannot be used. The message gives the place, the cause and the remedy.

    Where options settle it, `answers` has a dict of keywords for each way, and the message lists them.

    >>> print(InputError('"Mean" may be a method.', Answer({"keep": ["Mean"]}, "rank it")))
    "Mean" may be a method. Add:
      keep=['Mean']  # rank it
    """

    def __init__(self, cause: str, *offered: Answer) -> None:
        super().__init__(cause)
        self.cause, self.offered = cause, offered
        self.answers = [dict(answer.keywords) for answer in offered]
        # Spelled now, as the cause was: for a shell, or for Python.
        self.lines = [cause]
        if offered:
            self.lines = [f"{cause} {'Add' if len(offered) == 1 else 'Add one of'}:"]
            self.lines += [f"  {options(answer.keywords)}  # {answer.effect}" for answer in offered]

    def at(self, place: str) -> Self:
        """The same error, with its place in front."""
        return type(self)(f"{place}: {self.cause}", *self.offered)

    def __str__(self) -> str:
        return "\n".join(self.lines)
