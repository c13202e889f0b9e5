"""A result's parts as one page."""

from base64 import b64encode
from importlib.metadata import version

import vl_convert
from jinja2 import Environment, PackageLoader, StrictUndefined

from betastar.model.study import Study
from betastar.model.verdict import Verdict
from betastar.views.document import describe
from betastar.views.figures.registry import specs
from betastar.views.report.parts import Figures, parts
from betastar.views.writers.markup import html

_TEMPLATES = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
_TEMPLATES.globals |= {
    "specs": specs,
    "html": html,
    "kind": lambda part: type(part).__name__,
    "whole": lambda result: [*describe(result), Figures(result)],
    "base64": lambda content: b64encode(content).decode(),
}


def page(result: object) -> str:
    return _TEMPLATES.get_template("page.html").render(
        parts=[result] if isinstance(result, Verdict | Study) else parts(result),
        vega=vl_convert.javascript_bundle(),
        version=version("betastar"),
    )
