from math import inf

import mpmath
import numpy as np
import pytest
from pytest import approx

from betastar import InputError, audit, optimal_beta, theory, theory_beta, theory_sample

WITH_PRIOR = ["fixed-prior", "above-no-skill", "near-oracle"]


def precise_share(name, q, p):
    """The integrals and the closed form of docs/theory.md, as they stand."""
    pivot, cuts = q * p / (1 - p), [0, *(mpmath.mpf(10) ** power for power in range(-8, 1, 2))]
    if name == "fixed-prior":
        return 2 * pivot - 2 * pivot**2 * mpmath.log(1 + 1 / pivot)
    if name == "above-no-skill":
        return 1 - 4 * mpmath.quad(lambda u: u**2 * (1 - u**2) / (u + pivot), cuts)

    def tau(a, c):
        if c < a:
            return 1 - tau(c, a)
        top = (1 - a**2) * (1 - c**2) / 2 - 2 * a * (1 - c) ** 2 + (c**2 - a**2) * mpmath.log(c)
        return top / ((1 - a) * (1 - c)) ** 2

    return (tau(p, q / (q + 1 - p)) - tau(p, 0)) / (1 - tau(p, 0))


@pytest.mark.parametrize("name", WITH_PRIOR)
@pytest.mark.parametrize("prior", [1e-6, 1e-3, 0.3, 0.999, 1 - 1e-6])
def test_against_mpmath_at_extreme_priors(name, prior):
    found = theory(name, prior, betas=[1e-3, 500])
    with mpmath.workdps(60 if name != "above-no-skill" else 20):
        for beta, share in [(found.beta, 0.5), *((row.beta, row.recall_share) for row in found.audits)]:
            assert share == approx(
                float(precise_share(name, mpmath.mpf(beta) ** 2, mpmath.mpf(prior))), abs=1e-12
            )


@pytest.mark.parametrize("beta", [1e-3, 0.5, 1 - 1e-9, 2, 300])
def test_the_uniform_share_against_mpmath(beta):
    q = mpmath.mpf(beta) ** 2
    expected = mpmath.quad(lambda u: 6 * u * (1 - u) * q * u / (q * u + 1 - u), [0, 1e-4, 0.5, 1 - 1e-4, 1])
    assert theory("uniform", betas=[beta]).audits[-1 if beta != 0.5 else 1].recall_share == approx(
        expected, abs=1e-12
    )


@pytest.mark.parametrize(
    ("name", "prior"), [("uniform", None), ("fixed-tn", None), *((name, 0.2) for name in WITH_PRIOR)]
)
def test_the_engine_agrees_on_a_sample(name, prior):
    expected, board = theory(name, prior), theory_sample(name, 60_000, prior, rng=0)
    found = optimal_beta(board)
    assert found.beta == approx(expected.beta, rel=0.02)
    assert found.tau_precision_recall == approx(expected.tau_precision_recall, abs=0.01)
    for in_theory in expected.audits:
        sampled = vars(audit(board, in_theory.beta)) | {"label": in_theory.label}
        assert sampled == approx(vars(in_theory), abs=0.01)


def test_the_papers_priors_for_f1():
    found = [theory(name, 0.5).f1_optimal_prior for name in WITH_PRIOR]
    assert found == [approx(0.3811305677, abs=1e-10), approx(0.3245172412, abs=1e-10), None]


def test_many_priors_at_once():
    priors = np.linspace(0.01, 0.99, 7)
    assert theory_beta("near-oracle", priors) == approx(
        [theory("near-oracle", prior).beta for prior in priors]
    )


def test_the_ends_of_the_path():
    audits = theory("near-oracle", 0.3, betas=[0, 1e200, inf]).audits[3:6]
    assert [row.recall_share for row in audits] == [0, 1, 1]


@pytest.mark.parametrize(
    ("name", "prior", "words"),
    [
        ("fixed-prior", 1, "prior is 1"),
        ("fixed-prior", np.nan, "nan"),
        ("near-oracle", None, "prior=0.1"),
        ("uniform", 0.3, "Leave out"),
        ("normal", None, "Choose from"),
    ],
)
def test_bad_requests(name, prior, words):
    with pytest.raises(InputError, match=words):
        theory(name, prior)
