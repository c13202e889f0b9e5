"""The optimal β before any leaderboard exists."""

from __future__ import annotations

from collections.abc import Iterable

from betastar.analysis.theory import theory_of
from betastar.api.parameters import Parameter, documented
from betastar.model.arguments import several
from betastar.model.results.optimum import Theory


@documented(
    distribution="uniform or fixed-tn; or, with a prior, fixed-prior, above-no-skill or near-oracle.",
    prior=Parameter("The share of positive cases.", "P", float),
)
def theory(distribution: str, prior: float | None = None, *, betas: float | Iterable[float] = ()) -> Theory:
    """The optimal β and the audits when methods are drawn from one of the paper's five distributions.

    >>> round(theory("fixed-prior", prior=0.1).beta, 4)
    2.3543
    """
    return theory_of(distribution.lower().replace("_", "-"), prior, several(betas))
