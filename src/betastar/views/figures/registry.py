"""Which figures a result has."""

from collections.abc import Callable
from functools import singledispatch
from typing import Any

from altair.utils.schemapi import debug_mode

from betastar.views.document import describe
from betastar.views.figures.theme import Chart


@singledispatch
def charts(result: object) -> dict[str, Chart]:
    """A result's figures as Altair charts, by the stems of their file names."""
    describe(result)  # Refuses what is not a result.
    return {}


def specs(result: Any, draw: Callable[[Any], dict[str, Chart]] = charts) -> dict[str, dict[str, Any]]:
    """The same in Vega-Lite. Validation would take most of the time, so the tests do it instead."""
    with debug_mode(False):
        return {name: chart.to_dict(validate=False) for name, chart in draw(result).items()}
