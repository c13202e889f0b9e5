"""Rank classifiers and detectors fairly between precision and recall."""

from importlib import import_module
from typing import TYPE_CHECKING

from betastar.analysis.audit import audit
from betastar.analysis.optimum import optimal_beta
from betastar.analysis.study import study
from betastar.analysis.theory import theory, theory_beta, theory_sample
from betastar.analysis.tile import tile_winners
from betastar.analysis.verdict import rank
from betastar.errors import InputError
from betastar.model.groups import Groups
from betastar.model.leaderboard import Leaderboard
from betastar.model.optimum import Audit, Optimum, Theory
from betastar.model.result import Result
from betastar.model.study import Study
from betastar.model.verdict import Verdict
from betastar.readers.results import read_groups, read_leaderboard
from betastar.views.render import render, to_frame

# These load on first use, so that ranking a table starts quickly.
_LATER = {
    "core.binomial": ["positives_needed"],
    "counting.labels": ["count_labels"],
    "counting.maps": ["rank_maps"],
    "counting.masks": ["rank_masks"],
    "counting.scores": ["rank_scores"],
    "counting.search": ["FairSearch"],
    "views.figures": ["charts", "isolines", "save_figures"],
    "views.report": ["save_report"],
}

if TYPE_CHECKING:
    from betastar.core.binomial import positives_needed
    from betastar.counting.labels import count_labels
    from betastar.counting.maps import rank_maps
    from betastar.counting.masks import rank_masks
    from betastar.counting.scores import rank_scores
    from betastar.counting.search import FairSearch
    from betastar.views.figures import charts, isolines, save_figures
    from betastar.views.report import save_report
else:

    def __getattr__(name):
        for module, names in _LATER.items():
            if name in names:
                return getattr(import_module(f"betastar.{module}"), name)
        raise AttributeError(f"module 'betastar' has no attribute {name!r}")

    def __dir__():
        return __all__


Result.renderer = render

__all__ = [
    "Audit",
    "FairSearch",
    "Groups",
    "InputError",
    "Leaderboard",
    "Optimum",
    "Study",
    "Theory",
    "Verdict",
    "audit",
    "charts",
    "count_labels",
    "isolines",
    "optimal_beta",
    "positives_needed",
    "rank",
    "rank_maps",
    "rank_masks",
    "rank_scores",
    "read_groups",
    "read_leaderboard",
    "render",
    "save_figures",
    "save_report",
    "study",
    "theory",
    "theory_beta",
    "theory_sample",
    "tile_winners",
    "to_frame",
]
