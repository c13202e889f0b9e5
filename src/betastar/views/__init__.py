"""From a result to words, tables, JSON, figures and the report."""

# Each of these registers how its results are described.
from betastar.views import maps, masks, scores, study, theory, verdict

__all__ = ["maps", "masks", "scores", "study", "theory", "verdict"]
