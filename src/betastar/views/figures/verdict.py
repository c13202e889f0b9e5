"""The figures of one leaderboard."""

from betastar.analysis.scores import has_tn
from betastar.model.verdict import Verdict
from betastar.views.figures import along
from betastar.views.figures.cast import Cast
from betastar.views.figures.path import ranking_path
from betastar.views.figures.plane import methods_in_plane
from betastar.views.figures.registry import charts
from betastar.views.figures.theme import Chart
from betastar.views.figures.tile import tile


@charts.register
def _(verdict: Verdict) -> dict[str, Chart]:
    """Only those that have something to show."""
    if not verdict.winners:
        return {}
    cast, contested = Cast(verdict), verdict.optimum.contested_pairs
    found = {
        "correlations": along.correlations(verdict) if contested else None,
        "path": ranking_path(verdict) if contested else None,
        "isolines": methods_in_plane(cast),
        "tile": tile(cast) if has_tn(verdict.board) else None,
        "roc-family": along.roc_family(cast, verdict.roc) if verdict.roc else None,
    }
    return leading_charts(verdict) | {name: chart for name, chart in found.items() if chart is not None}


def leading_charts(verdict: Verdict) -> dict[str, Chart]:
    """Those that stand beside the ranking in a report."""
    if not verdict.winners:
        return {}
    cast = Cast(verdict)
    return {"scores": along.scores(cast)} | ({"ranks": along.ranks(cast)} if verdict.optimum.plateau else {})
