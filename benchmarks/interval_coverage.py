"""How often does the bootstrap's 95% interval hold the true β*? Run: python benchmarks/interval_coverage.py

Each method thresholds a noisy score: the label times its skill, plus Gaussian noise that the methods partly
share. Its true precision and recall follow from the normal distribution, and with them the true β*.
"""

import numpy as np
from scipy.stats import norm

import betastar

TRIALS, RESAMPLES, PRIOR = 400, 500, 0.3


def trial(rng, cases, methods):
    skill, threshold = rng.uniform(1, 2.5, methods), rng.uniform(0, 2, methods)
    recall, false_alarms = norm.cdf(skill - threshold), norm.cdf(-threshold)
    population = betastar.Leaderboard.from_counts(
        tp=PRIOR * recall, fp=(1 - PRIOR) * false_alarms, fn=PRIOR * (1 - recall)
    )
    truth = rng.random(cases) < PRIOR
    noise = (rng.normal(size=cases) + rng.normal(size=(methods, cases))) / np.sqrt(2)
    flagged = np.outer(skill, truth) + noise > threshold[:, None]
    found = betastar.rank(
        betastar.count_labels(truth, dict(enumerate(flagged))), resamples=RESAMPLES
    ).bootstrap
    true_beta = betastar.optimal_beta(population).beta
    return true_beta and found.beta_low is not None and found.beta_low <= true_beta <= found.beta_high


def main():
    rng = np.random.default_rng(0)
    print("| Cases | 5 methods | 30 methods |\n|--:|--:|--:|")
    for cases in (30, 300, 3000):
        outcomes = [[trial(rng, cases, methods) for _ in range(TRIALS)] for methods in (5, 30)]
        shares = [np.mean([held for held in each if held is not None]) for each in outcomes]
        print(f"| {cases:,} | {shares[0]:.1%} | {shares[1]:.1%} |", flush=True)


if __name__ == "__main__":
    main()
