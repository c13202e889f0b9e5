"""A result's parts as one page."""

import gzip
import json
from base64 import b64encode
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

import vl_convert
from jinja2 import Environment, PackageLoader, StrictUndefined

from betastar.views.figures.registry import specs
from betastar.views.render import write
from betastar.views.report.parts import Figures, parts
from betastar.views.writers.cells import printable
from betastar.words import typed

TABLE_ROWS = 5_000


def page(result: object) -> str:
    drawn: dict[int, dict[str, Any]] = {}

    def chosen(figures: Figures) -> list[dict[str, Any]]:
        """A result is drawn once, however many parts show its figures."""
        key = id(figures.result)
        if key not in drawn:
            drawn[key] = specs(figures.result)
        return [spec for name, spec in drawn[key].items() if figures.names is None or name in figures.names]

    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters.update(
        kind=lambda part: type(part).__name__,
        html=lambda block: write([block], "html", top=TABLE_ROWS),
        parts=parts,
        chosen=chosen,
        base64=_base64,
        packed=_packed,
        printable=printable,
        typed=typed,
    )
    return templates.get_template("page.html").render(
        result=result,
        source=getattr(result, "source", "") or getattr(getattr(result, "board", None), "source", ""),
        version=version("betastar"),
        vega=vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed"),
    )


def _base64(content: bytes) -> str:
    return b64encode(content).decode()


def _packed(pages: Iterable[str]) -> str:
    """Groups' pages are so alike that together they shrink about eightfold."""
    return _base64(gzip.compress(json.dumps(list(pages)).encode(), compresslevel=5, mtime=0))
