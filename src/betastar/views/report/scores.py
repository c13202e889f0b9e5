"""The report of scores: the operating points and their curves, and then the ranking at those points."""

from dataclasses import replace

from betastar.model.scores import ScoreRanking
from betastar.views.document import Table
from betastar.views.figures.curves import NAMES
from betastar.views.report.parts import Figures, Part, Section, parts
from betastar.views.scores import HARDEST, findings


@parts.register
def _(found: ScoreRanking) -> list[Part]:
    # A page has room for every method's hardest positives.
    blocks = [
        replace(each, on_request=False) if isinstance(each, Table) and each.title == HARDEST else each
        for each in findings(found)
    ]
    return [
        *blocks[:2],
        Figures(found, NAMES),
        *blocks[2:],
        Section("At the operating points", [found.board]),
    ]
