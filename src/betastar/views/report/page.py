"""The payload, the script and the style sheets, packed into one page."""

import gzip
import json
import re
from base64 import b64encode
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from betastar.views.document import as_shown, flat
from betastar.views.figures.theme import COLOURS
from betastar.views.render import as_html, whole_document
from betastar.views.report.payload import payload
from betastar.views.report.terms import terms_in
from betastar.views.writers.cells import printable

STYLE_SHEETS = "base", "layout", "controls", "tables", "gallery", "record", "print"
ROWS_WITHOUT_SCRIPT = 100
_IMPORT = re.compile(r'^import [^;]* from "\./(.+)";\n', re.MULTILINE)


def page_of(result: object) -> str:
    document = as_shown(whole_document(result))
    content = payload(result, document)
    text = json.dumps(content, separators=(",", ":"), allow_nan=False)
    script = "\n".join(_modules("main.js", {}).values())
    templates = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["printable"] = printable
    return templates.get_template("page.html").render(
        title=content["title"],
        source=getattr(result, "source", ""),
        plain=as_html(flat(document), ROWS_WITHOUT_SCRIPT),
        terms=terms_in(text),
        payload=b64encode(gzip.compress(text.encode(), compresslevel=5, mtime=0)).decode(),
        colours=COLOURS,
        style="\n".join(_read(f"style/{name}.css") for name in STYLE_SHEETS),
        script=script,
        script_digest=b64encode(sha256(script.encode()).digest()).decode(),
        version=version("betastar"),
    )


def _modules(name: str, sources: dict[str, str]) -> dict[str, str]:
    """A module after all that it imports, with which it then shares one scope."""
    source = _read(f"script/{name}")
    for imported in _IMPORT.findall(source):
        if imported not in sources:
            _modules(imported, sources)
    sources[name] = re.sub(r"(?m)^export ", "", _IMPORT.sub("", source))
    return sources


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
