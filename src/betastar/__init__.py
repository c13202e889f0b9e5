"""Rank classifiers and detectors fairly between precision and recall."""

from betastar.analysis.audit import audit
from betastar.analysis.optimum import optimal_beta
from betastar.analysis.study import study
from betastar.analysis.theory import theory, theory_beta, theory_sample
from betastar.analysis.tile import tile_winners
from betastar.analysis.verdict import rank
from betastar.counting.maps import rank_maps
from betastar.counting.masks import rank_masks
from betastar.errors import InputError
from betastar.model.groups import Groups
from betastar.model.leaderboard import Leaderboard
from betastar.model.optimum import Audit, Optimum, Theory
from betastar.model.result import Result
from betastar.model.study import Study
from betastar.model.verdict import Verdict
from betastar.readers.results import read_groups, read_leaderboard
from betastar.views.render import render, to_frame

Result.renderer = render

__all__ = [
    "Audit",
    "Groups",
    "InputError",
    "Leaderboard",
    "Optimum",
    "Study",
    "Theory",
    "Verdict",
    "audit",
    "optimal_beta",
    "rank",
    "rank_maps",
    "rank_masks",
    "read_groups",
    "read_leaderboard",
    "render",
    "study",
    "theory",
    "theory_beta",
    "theory_sample",
    "tile_winners",
    "to_frame",
]
