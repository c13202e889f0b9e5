"""Which β is right before any leaderboard exists?"""

from collections.abc import Callable, Sequence
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike

from betastar.analysis.distributions import DISTRIBUTIONS, Distribution
from betastar.analysis.optimum import optimality
from betastar.analysis.verdict import USUAL_BETAS
from betastar.core.arrays import Array, Floats
from betastar.errors import InputError
from betastar.model.arguments import check_beta
from betastar.model.leaderboard import Leaderboard
from betastar.model.results.optimum import Audit, Theory
from betastar.spelling import option
from betastar.words import typed

SMALLEST_PRIOR = 1e-30


def theory_of(distribution: str, prior: float | None, betas: Sequence[float]) -> Theory:
    chosen, priors = _choose(distribution, prior)
    tau = float(chosen.tau(priors))

    def audit(label: str, beta: float) -> Audit:
        share = float(recall_share(distribution, beta, prior))
        return Audit(label, beta, share, optimality(share), 1 - (1 - tau) * share, tau + (1 - tau) * share)

    audits = [audit(f"F{typed(beta)}", check_beta(beta)) for beta in dict.fromkeys([*USUAL_BETAS, *betas])]
    if prior is not None:
        audits.append(audit("SIVF", sqrt((1 - prior) / prior)))
    beta = float(theory_beta(distribution, prior))
    return Theory(distribution, prior, beta, tau, _f1_optimal_prior(chosen), tuple(audits))


def theory_beta(distribution: str, prior: ArrayLike | None = None) -> Floats:
    """β* alone, for any number of priors at once.

    Args:
        distribution: Its name, as for `theory`.
        prior: The share of positive cases, or an array of them, if the distribution needs it.
    """
    chosen, priors = _choose(distribution, prior)
    if not chosen.needs_prior:
        # Exchanging FP and FN leaves these distributions as they are.
        return np.ones_like(priors)
    solved = np.array(0.5) if chosen.follows_odds else priors
    q = np.exp(_halfway(lambda log_q: chosen.share(np.exp(log_q), solved), solved.shape, 80))
    return np.sqrt(q * (1 - priors) / priors if chosen.follows_odds else q)


def theory_sample(
    distribution: str,
    methods: int,
    prior: float | None = None,
    *,
    rng: "int | np.random.Generator | None" = None,
) -> Leaderboard:
    """A leaderboard of methods drawn from a distribution.

    Args:
        distribution: Its name, as for `theory`.
        methods: How many to draw.
        prior: The share of positive cases, if the distribution needs it.
        rng: A seed or a NumPy generator.
    """
    chosen, priors = _choose(distribution, prior)
    tp, fp, fn, tn = chosen.sample(np.random.default_rng(rng), methods, float(priors))
    return Leaderboard.from_counts(tp=tp, fp=fp, fn=fn, tn=tn)


def recall_share(distribution: str, beta: float, prior: ArrayLike | None = None) -> Floats:
    chosen, priors = _choose(distribution, prior)
    if not 1e-100 < beta < 1e100:
        return np.ones_like(priors) if beta > 1 else np.zeros_like(priors)
    return chosen.share(np.full_like(priors, beta**2), priors).clip(0, 1)


def _f1_optimal_prior(chosen: Distribution) -> float | None:
    def share(log_odds: Array) -> Array:
        return chosen.share(np.ones(()), 1 / (1 + np.exp(-log_odds)))

    if not chosen.needs_prior or not share(np.array(-20.0)) < 0.5 < share(np.array(20.0)):
        return None
    return float(1 / (1 + np.exp(-_halfway(share, (), 20))))


def _halfway(rising: Callable[[Array], Array], shape: tuple[int, ...], reach: float) -> Array:
    """Where a function reaches ½ between −reach and reach, by bisection."""
    point = np.zeros(shape)
    while reach > 2e-14:
        reach /= 2
        point = point + np.where(rising(point) < 0.5, reach, -reach)
    return point


def _choose(name: str, prior: ArrayLike | None) -> tuple[Distribution, Floats]:
    if name not in DISTRIBUTIONS:
        raise InputError(f'There is no distribution "{name}". Choose from {", ".join(DISTRIBUTIONS)}.')
    chosen = DISTRIBUTIONS[name]
    if chosen.needs_prior and prior is None:
        raise InputError(
            f"{name} depends on the share of positive cases. Give it, as with {option('prior', 0.1)}."
        )
    if not chosen.needs_prior and prior is not None:
        raise InputError(f"{name} has no fixed prior. Leave out {option('prior')}, or choose fixed-prior.")
    priors = np.asarray(0.5 if prior is None else prior, dtype=float)
    wrong = priors[~((priors >= SMALLEST_PRIOR) & (priors < 1))]
    if wrong.size:
        raise InputError(
            f"The prior is {wrong[0]:g}. Give the share of positive cases: from 1e-30 to below 1."
        )
    return chosen, priors
