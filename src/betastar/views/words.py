"""Numbers and names inside sentences."""

from collections.abc import Sequence
from math import inf

import numpy as np

from betastar.analysis.audit import typed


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


def f_name(beta: float) -> str:
    return {0: "precision", inf: "recall"}.get(beta) or f"F{typed(beta)}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(names: Sequence[str], most: int = 3) -> str:
    """A, B and C; or A, B and 7 others."""
    parts = [*names] if len(names) <= most else [*names[: most - 1], counted(len(names) - most + 1, "other")]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
