"""The figures of a distribution: how the optimum depends on the prior."""

from collections.abc import Sequence
from math import inf

import numpy as np

from betastar.analysis.distributions import DISTRIBUTIONS
from betastar.analysis.optimum import optimality
from betastar.analysis.planes import Plane
from betastar.analysis.theory import recall_share, theory_beta
from betastar.core.arrays import Floats
from betastar.model.results.optimum import Theory
from betastar.views.figures.axes import linear, logarithmic
from betastar.views.figures.figure import Axis, Dots, Figure, KeyEntry, Line, Panel
from betastar.views.figures.plane import bare_isolines
from betastar.views.figures.registry import Palette, own_figures
from betastar.views.figures.study import OPTIMALITY_OF_F1
from betastar.views.figures.theme import METHOD_COLOURS
from betastar.words import rough

_DASHES = (), (6, 2), (2, 2), (6, 2, 2, 2)


@own_figures.register
def figures_of_theory(theory: Theory, palette: Palette) -> dict[str, Figure]:
    """The chosen distribution, beside those others that depend on the prior."""
    others = (name for name, distribution in DISTRIBUTIONS.items() if distribution.needs_prior)
    names = list(dict.fromkeys([theory.distribution, *others]))
    key = list(map(KeyEntry, names, METHOD_COLOURS, _DASHES))
    priors = np.unique([*np.linspace(0.005, 0.995, 199), theory.prior or 0.5, theory.f1_optimal_prior or 0.5])
    given = {name: priors if DISTRIBUTIONS[name].needs_prior else None for name in names}
    betas = [np.broadcast_to(theory_beta(name, given[name]), priors.shape) for name in names]
    shares = [np.broadcast_to(recall_share(name, 1, given[name]), priors.shape) for name in names]

    def against_prior(curves: Sequence[Floats], y: Axis, ours: float) -> Panel:
        panel = Panel(linear((0, 1), "Prior: the share of positive cases"), y)
        for curve, entry in zip(curves, key, strict=True):
            panel.marks.append(Line(priors, curve, entry.colour, dash=entry.dash))
        if theory.prior:
            panel.marks.append(Dots([theory.prior], [ours], radius=3.8))
        return panel

    of_beta = against_prior(betas, logarithmic(betas, "Optimal β"), theory.beta)
    of_beta.marks.insert(0, Line([0, 1], [1, 1], "grey", 1))
    of_f1 = against_prior(
        np.vectorize(optimality)(shares),
        linear((0.5, 1), "Optimality of F1", percent=True),
        theory.audits[0].optimality,
    )
    note = f"Dot: {theory.distribution} at a prior of {rough(theory.prior)}." if theory.prior else ""
    curves = " ".join(
        f"For {name}, methods are drawn from {DISTRIBUTIONS[name].description}." for name in names
    )
    figures = {
        "beta-by-prior": Figure(
            "The optimal β against the prior",
            f"F1 is optimal where a curve meets the grey line. {curves}",
            [of_beta],
            key,
            note,
        ),
        "f1-by-prior": Figure("F1’s optimality against the prior", OPTIMALITY_OF_F1, [of_f1], key, note),
    }
    if theory.prior:
        marks = {"precision": 0, "F1": 1, f"β* = {rough(theory.beta)}": theory.beta, "recall": inf}
        figures["isolines"] = bare_isolines(Plane(theory.prior), marks)
    return figures
