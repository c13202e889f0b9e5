"""The figures of a distribution: how the optimum depends on the prior."""

from math import inf
from typing import Any

import altair as alt
import numpy as np

from betastar.analysis.distributions import DISTRIBUTIONS
from betastar.analysis.optimum import optimality
from betastar.analysis.planes import Plane
from betastar.analysis.theory import recall_share, theory_beta
from betastar.model.optimum import Theory
from betastar.views.figures.axes import linear, logarithmic
from betastar.views.figures.plane import panels
from betastar.views.figures.registry import charts
from betastar.views.figures.theme import GREY, INK, Chart, Y, colour_by, finish, source, stack
from betastar.words import rough


@charts.register
def _(theory: Theory) -> dict[str, Chart]:
    """The chosen distribution, beside those others that depend on the prior."""
    names = list(
        dict.fromkeys(
            [theory.distribution, *(name for name, each in DISTRIBUTIONS.items() if each.needs_prior)]
        )
    )
    priors = np.unique([*np.linspace(0.005, 0.995, 199), theory.prior or 0.5, theory.f1_optimal_prior or 0.5])
    given = {name: priors if DISTRIBUTIONS[name].needs_prior else None for name in names}
    betas = [np.broadcast_to(theory_beta(name, given[name]), priors.shape) for name in names]
    shares = [np.broadcast_to(recall_share(name, 1, given[name]), priors.shape) for name in names]

    def against_prior(values: Any, y: alt.Y, ours: float, *behind: alt.Chart) -> Any:
        x = alt.X("x:Q", scale=linear((0, 1)), title="Prior: the share of positive cases")
        dashes = alt.StrokeDash(
            "name:N", scale=alt.Scale(domain=names, range=[[1, 0], [6, 2], [2, 2], [6, 2, 2, 2]])
        )
        lines = (
            source(name=names, x=[priors] * len(names), y=values).transform_flatten(["x", "y"]).mark_line()
        )
        dot = source(x=[theory.prior], y=[ours]).mark_circle(color=INK, size=45, opacity=1).encode(x=x, y=y)
        return stack(
            *behind,
            lines.encode(x=x, y=y, color=colour_by("name", names), strokeDash=dashes),
            *[dot] * bool(theory.prior),
        )

    note = f"Dot: {theory.distribution} at a prior of {rough(theory.prior)}." if theory.prior else ""
    f1 = source(y=[1]).mark_rule(color=GREY).encode(y=Y)
    optimality_axis = alt.Y(
        "y:Q", scale=linear((0.5, 1)), axis=alt.Axis(title="Optimality of F1", format=".0%")
    )
    found = {
        "beta-by-prior": finish(
            against_prior(betas, alt.Y("y:Q", **logarithmic(betas, "Optimal β")), theory.beta, f1),
            "The optimal β against the prior. F1 is optimal where a curve meets the grey line.",
            note,
        ),
        "f1-by-prior": finish(
            against_prior(np.vectorize(optimality)(shares), optimality_axis, theory.audits[0].optimality),
            "F1’s optimality against the prior. At 100% it ranks midway; at 50%, by one rate alone.",
            note,
        ),
    }
    if theory.prior:
        marks = {"precision": 0, "F1": 1, f"β* = {rough(theory.beta)}": theory.beta, "recall": inf}
        found["isolines"] = panels(Plane(theory.prior), marks)
    return found
