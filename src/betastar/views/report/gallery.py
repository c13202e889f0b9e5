"""Closeups as pictures with their words."""

import io
from base64 import b64encode
from collections.abc import Collection

from PIL import Image

from betastar.core.arrays import Array
from betastar.model.averaging import class_key
from betastar.model.counts.closeups import Closeup, PixelOutcome
from betastar.model.counts.targets import Targets
from betastar.model.results.units import UnitRanking
from betastar.views.document import Fields
from betastar.views.report.scope import Scope
from betastar.views.writers.cells import printable
from betastar.words import counted, percent

_KEY = {
    PixelOutcome.MISSED: ("Missed", "#f07c00"),
    PixelOutcome.HIT: ("Hit", "#ffffff"),
    PixelOutcome.FALSE_ALARM: ("Flagged in error", "#38a8f0"),
}
_KINDS = {
    "miss": ("Missed {}", "Missed"),
    "alarm": ("False alarm", "Raised"),
    "spill": ("Spill-over", "It touches what is to be found, so it is no false alarm. Flagged"),
}
"""The title of each, and what the methods did."""
_PALETTE = b"".join(
    bytes.fromhex(_KEY[outcome][1][1:]) if outcome in _KEY else bytes(3) for outcome in PixelOutcome
)


def gallery_data(result: UnitRanking, scope: Scope, groups: Collection[str]) -> Fields | None:
    targets = result.targets
    if targets is None or not (closeups := targets.closeups()):
        return None
    return {
        "caption": (
            f"The largest {targets.noun}s that the most methods missed, and each method’s own worst errors. "
            "A dashed box marks the one that is meant, and the small map shows where it lies in its image. "
            "Press a name to see that method’s marks."
        ),
        "key": list(_KEY.values()),
        "closeups": [
            _closeup(result, targets, closeup, f"closeup-{at}", _scope_of(result, closeup, scope, groups))
            for at, closeup in enumerate(closeups, 1)
        ],
    }


def _scope_of(result: UnitRanking, closeup: Closeup, scope: Scope, groups: Collection[str]) -> Scope:
    """Its class is part of its group where the classes are ranked apart."""
    key = next((key for key, cases in result.tally.shared.groups if closeup.case in cases), {})
    of_class = scope.in_group(class_key(key, closeup.class_name or ""))
    return of_class if closeup.class_name and of_class.group_name in groups else scope.in_group(key)


def _closeup(result: UnitRanking, targets: Targets, closeup: Closeup, id: str, scope: Scope) -> Fields:
    window, ((_, top, left), (_, bottom, right)) = closeup.window, closeup.box.tolist()
    is_miss, count = closeup.kind == "miss", len(closeup.views)
    title, verb = _KINDS[closeup.kind]
    name = result.tally.shared.case_names()[closeup.case]
    depth = f"slice {closeup.slice}, " if len(targets.axes) > 2 else ""
    size = counted(closeup.area, targets.size_noun)
    of_class = "" if closeup.class_name is None else f"class {closeup.class_name}, "
    who = counted(count, "method")
    if count == len(result.methods) > 1:
        who = "both methods" if count == 2 else f"all {who}"
    return {
        "kind": closeup.kind,
        "id": id,
        "group": scope.group_name,
        "scope": scope.words(),
        "title": title.format(targets.noun),
        "place": printable(f'of {of_class}{size} in "{name}", from {depth}row {top}, column {left}.'),
        "verb": f"{verb} by {who}:" if len(result.methods) > 1 else f"{verb} by:",
        "image": closeup.image,
        "window": window,
        "box": [left - window.left - 1, top - window.top - 1, right - left + 3, bottom - top + 3],
        "photograph": None if closeup.photograph is None else _photograph(closeup.photograph),
        "views": [
            {
                "method": printable(result.methods[method]),
                "marks": _marks(view.outcomes),
                "words": _outcome(printable(result.methods[method]), view.flagged) if is_miss else "",
            }
            for method, view in closeup.views.items()
        ],
    }


def _outcome(method: str, flagged: float) -> str:
    if not flagged:
        return f"{method} flagged none of it."
    return f"{method} flagged {percent(flagged)} of it, with no blob that counts as a match."


def _marks(outcomes: Array) -> str:
    image = Image.fromarray(outcomes)
    image.putpalette(_PALETTE)
    return _address(image, "png", transparency=int(PixelOutcome.NOTHING))


def _photograph(pixels: Array) -> str:
    return _address(Image.fromarray(pixels), "jpeg", quality=80)


def _address(image: Image.Image, format: str, **settings: int) -> str:
    written = io.BytesIO()
    image.save(written, format, **settings)
    return f"data:image/{format};base64,{b64encode(written.getvalue()).decode()}"
