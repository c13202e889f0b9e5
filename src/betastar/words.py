"""Numbers and names inside sentences."""

from collections.abc import Iterable, Sequence
from math import inf

import numpy as np


def typed(number: float) -> str:
    """The shortest text that gives a number back: 2, 0.44, inf."""
    return repr(float(number)).removesuffix(".0")


def rough(number: float) -> str:
    """Three significant digits."""
    if number == inf:
        return "∞"
    if not 1e-5 < abs(number) < 1e7:
        return f"{number:.3g}"
    return np.format_float_positional(number, 3, unique=False, fractional=False, trim="-")


def percent(share: float) -> str:
    """Never rounded to all or none."""
    text = f"{share:.0%}"
    return {"0%": "under 1%", "100%": "over 99%"}.get(text, text) if 0 < share < 1 else text


def exact_percent(share: float) -> str:
    """A share that someone chose, such as 99.9%."""
    return f"{100 * share:.10g}%"


def f_name(beta: float) -> str:
    return {0: "precision", inf: "recall"}.get(beta) or f"F{typed(beta)}"


def counted(number: float, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def phrase(items: Sequence[str], separator: str = ", ") -> str:
    """A, B and C."""
    return " and ".join(filter(None, [separator.join(items[:-1]), *items[-1:]]))


def some(names: Sequence[str], most: int = 3) -> str:
    """A phrase of at most so many parts: A, B and 7 others."""
    rest = counted(len(names) - most + 1, "other")
    return phrase(names if len(names) <= most else [*names[: most - 1], rest])


def quoted(text: str) -> str:
    """A user's text, short enough for a message."""
    return f'"{text}"' if len(text) <= 70 else f'"{text[:67]}..."'


def listed(texts: Iterable[str], most: int = 5) -> str:
    """The first few distinct texts, quoted, as a phrase.

    >>> listed("abcd", most=2)
    '"a", "b" and 2 more'
    """
    distinct = list(dict.fromkeys(texts))
    items = [quoted(text) for text in distinct[:most]]
    if len(distinct) > most:
        items.append(f"{len(distinct) - most:,} more")
    return phrase(items) or "none"


def span(low: int, high: int) -> str:
    return str(low) if low == high else f"{low}–{high}"


def plural(noun: str) -> str:
    return {"series": noun, "class": "classes", "box": "boxes"}.get(noun, f"{noun}s")
