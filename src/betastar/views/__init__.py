"""The last step, from a result to what is read.

`results` turns each kind of result into a `document`, and `writers` that into a format; `render` joins the
two. `figures` turns a result into figures, and `report` puts those and the document on one page.
"""

# Each of these registers how its results are described.
from betastar.views.results import counts, optimum, requirement, scorers, study, units, verdict

__all__ = ["counts", "optimum", "requirement", "scorers", "study", "units", "verdict"]
