"""All that a page shows, as JSON: its sections in order, and what they share."""

import re
from collections.abc import Sequence
from dataclasses import replace

from betastar.model.results.base import RankingResult
from betastar.model.results.optimum import Theory
from betastar.model.results.scorer_ranking import ScoreRanking
from betastar.model.results.study import Study
from betastar.model.results.units import UnitRanking
from betastar.model.results.verdict import Verdict
from betastar.views.document import Document, Fields
from betastar.views.figures.registry import palette_of, with_parts
from betastar.views.figures.theme import COLOURS
from betastar.views.report import signoff, thresholds
from betastar.views.report.gallery import gallery_data
from betastar.views.report.scope import Scope
from betastar.views.report.sections import Sections
from betastar.views.writers.cells import printable
from betastar.words import counted, phrase

MOST_NAMED, LONGEST_NAMES = 5, 60
_NAMES_NO_DATA = re.compile(
    r"((ground.?)?truths?|gt|gold|labels?|masks?|annotations?)(\.\w+)?|.* other files|standard input|",
    re.IGNORECASE,
)


def payload(result: object, document: Document) -> Fields:
    palette, results = palette_of(result), list(with_parts(result))
    scored = result if isinstance(result, ScoreRanking) else None
    scope = Scope(
        has_groups=any(isinstance(part, Study) for part in results),
        has_image_thresholds=scored is not None and scored.has_image_thresholds,
    )
    in_use = replace(scope, thresholds=thresholds.in_use(scored) if scored else "")
    requirement = result.requirement if isinstance(result, RankingResult) else None
    record = requirement and signoff.record_data(requirement, document, in_use)
    builder = Sections(palette, scored, shown_elsewhere=signoff.BLOCKS if record else ())
    sections = list(builder.of(result, document, scope).with_parts())
    if record:
        sections[0].heading = "The evidence in full"
    units = list(dict.fromkeys(section.scope.unit for section in sections if section.scope.unit))
    in_groups = [section.scope for section in sections if section.scope.group]
    groups = {inner.group_name: inner.group_title for inner in in_groups}
    by_unit = next((part for part in results if isinstance(part, UnitRanking)), None)
    return {
        "title": _title(results),
        "units": units,
        "groups": list(groups),
        "group_titles": list(groups.values()),
        "first_unit": by_unit and _first_unit(result, by_unit, units),
        "palette": [(printable(name), colour) for name, colour in palette.items()],
        "colours": {name: shades.light for name, shades in COLOURS.items()},
        "record": record,
        "sections": [section.data() for section in sections],
        "gallery": by_unit and gallery_data(by_unit, in_use, groups),
    }


def _first_unit(result: object, by_unit: UnitRanking, units: Sequence[str]) -> str | None:
    """The one to open: that in which thresholds were set, or else the first that does not tie all methods."""
    if isinstance(result, ScoreRanking) and result.deciding_unit in units:
        return result.deciding_unit
    return min(units, key=lambda unit: len(by_unit.first(unit)) == len(by_unit.methods), default=None)


def _title(results: Sequence[object]) -> str:
    """Such as "welds: keen and sharp compared on 60 images, by image and pixel"."""
    if isinstance(results[0], Theory):
        return f"The optimal β in theory: {results[0].distribution}"
    studies = [part for part in results if isinstance(part, Study)]
    boards = [part.board for part in results if isinstance(part, Verdict)]
    grouped = [verdict.board for study in studies for verdict in study.verdicts]
    rankings = [part for part in results if isinstance(part, UnitRanking)]
    methods = set().union(
        *(board.names for board in boards + grouped), *(ranking.methods for ranking in rankings)
    )
    if not methods:
        return "Results"
    title = f"{_named(sorted(methods))} {'compared' if len(methods) > 1 else 'judged'}"
    tables = [*(ranking.tally.shared for ranking in rankings), *(board.table for board in boards)]
    if tables and (table := tables[0]) is not None and table.case_noun:
        title += f" on {counted(len(table), table.case_noun)}"
    title += "".join(f", by {phrase(list(ranking.units))}" for ranking in rankings)
    if studies:
        title += ", group by group"
    source = getattr(results[0], "source", "")
    return title if _NAMES_NO_DATA.fullmatch(source) else f"{source}: {title}"


def _named(methods: Sequence[str]) -> str:
    are_few = len(methods) <= MOST_NAMED and len(phrase(methods)) <= LONGEST_NAMES
    return phrase(methods) if are_few else counted(len(methods), "method")
