"""Simulated test sets, each ranked and resampled through the public functions.

A method's score for a case is its skill, if the case is positive, plus Gaussian noise, half of which all
methods share. Its lean sets it apart in another way: it is bolder or shyer, or less even on the positives.
"""

import numpy as np

import betastar
from betastar.model.counts.outcomes import CaseLabels
from betastar.model.runs import RunRows, RunTable

PRIOR = 0.3


def noise(rng, methods, *shape):
    shared = rng.standard_normal(shape, np.float32)
    return (shared + rng.standard_normal((methods, *shape), np.float32)) / 2**0.5


def truth_of(rng, cases, prior=PRIOR):
    while (truth := rng.random(cases) < prior).sum() in (0, cases):
        pass
    return truth


def clustered_noise(rng, methods, truth, clusters):
    """With each case's cluster. Clusters are of uneven size, and each is easy or hard for each method."""
    errors = noise(rng, methods, len(truth))
    if not clusters:
        return errors, None
    sizes = rng.lognormal(0, 0.7, clusters)
    member = rng.choice(clusters, len(truth), p=sizes / sizes.sum())
    return 0.8 * errors + 0.6 * noise(rng, methods, clusters)[:, member] * (1 - 2 * truth), member


def labels(rng, cases, skills, leans, *, clusters=None, prior=PRIOR, **options):
    truth = truth_of(rng, cases, prior)
    errors, options["cluster"] = clustered_noise(rng, len(skills), truth, clusters)
    flags = np.outer(skills, truth - 0.5) + errors > 0.2 + leans[:, None]
    return betastar.rank_labels(truth, dict(enumerate(flags)), **options)


def classes(rng, cases, skills, leans, *, shares, average="macro", **options):
    """A method that leans further favours the common classes more."""
    shares, methods = shares / shares.sum(), len(skills)
    truth = rng.choice(len(shares), cases, p=shares)
    votes = (
        noise(rng, methods, cases, len(shares)) + np.float32(np.outer(0.4 + leans, np.log(shares)))[:, None]
    )
    votes[:, np.arange(cases), truth] += skills[:, None]
    outcomes = CaseLabels(truth + 1, list(votes.argmax(axis=2) + 1), len(shares))
    table = betastar.CountTable(
        tuple(map(str, range(methods))), outcomes, tuple(map(str, range(len(shares))))
    )
    return betastar.rank(table, average=average, **options)


def images(rng, cases, skills, leans, *, average="samples", shares=(0.9,), **options):
    """Counts of pixels. Sizes vary widely, each class is in a share of the images, and 5% are missed."""
    shape = len(skills), cases * len(shares)
    sizes = np.ceil(rng.lognormal(5, 1.2, shape[1])).astype(int)
    sizes[rng.random(shape[1]) >= np.tile(shares, cases)] = 0
    recall = 1 / (1 + np.exp((leans - skills)[:, None] - 0.7 * noise(rng, *shape)))
    tp = rng.binomial(sizes, recall) * (rng.random(shape) > 0.05)
    fp = rng.poisson(
        0.1 * sizes * rng.lognormal(-leans[:, None], 0.7, shape) + 20 * (rng.random(shape) < 0.1)
    )
    method, case, class_ = np.indices((len(skills), cases, len(shares))).reshape(3, -1)
    table = betastar.CountTable.from_counts(
        method=method, case=case, class_=class_, tp=tp.ravel(), fp=fp.ravel(), fn=(sizes - tp).ravel()
    )
    return betastar.rank(table, average=average, **options)


def scores(rng, cases, skills, leans, *, clusters=None, **options):
    truth = truth_of(rng, cases)
    errors, options["cluster"] = clustered_noise(rng, len(skills), truth, clusters)
    spread = np.where(truth, np.exp(leans[:, None] / 2), 1)
    values = np.outer(skills, truth) + errors * spread
    return betastar.rank_scores(truth, dict(enumerate(values)), hardest=0, **options).board


def rare_failures(rng, cases, **options):
    """Two methods with a mean Dice of 0.85. One is a little better on most images, and misses 5% outright."""
    dice = rng.normal([[0.85 / 0.95], [0.85]], 0.03, (2, cases)).clip(0, 1)
    dice[0] *= rng.random(cases) > 0.05
    return _of_dice(dice, 1000, average="samples", **options)


def heavy_tails(rng, cases, **options):
    """Two methods with a pooled Dice of 0.85. One is a little better, but for the few largest objects."""
    sizes = np.ceil(rng.lognormal(5, 1.5, cases))
    # The largest 3% of the objects hold 35.2% of the pixels.
    is_large = sizes > np.exp(5 + 1.5 * 1.881)
    means = np.where(is_large, 0.85 - 0.03 * (1 - 0.352) / 0.352, 0.88), np.full(cases, 0.85)
    return _of_dice(rng.normal(means, 0.03), sizes, **options)


def failing_sites(rng, sites, **options):
    """Two methods, each right in 85% of cases. One is mostly better, but fails at one site in seven."""
    right = np.where(rng.random(sites) < 1 / 7, 0.55, 0.9), np.full(sites, 0.85)
    truth = np.arange(200 * sites) % 2 == 0
    guesses = truth == (rng.random((2, len(truth))) < np.repeat(right, 200, axis=1))
    return betastar.rank_labels(
        truth, dict(enumerate(guesses)), cluster=np.arange(sites).repeat(200), **options
    )


def _of_dice(dice, sizes, **options):
    tp, (method, case) = (sizes * dice.clip(0, 1)).round(), np.indices(dice.shape).reshape(2, -1)
    errors = (sizes - tp).ravel()
    table = betastar.CountTable.from_counts(method=method, case=case, tp=tp.ravel(), fp=errors, fn=errors)
    return betastar.rank(table, **options)


def uneven_groups(rng, groups, methods, decimals=15):
    """The scores of equal methods, some of which vary far more from group to group than others."""
    return (0.5 + rng.uniform(-1, 1, (groups, methods)) * np.resize([0.1, 0.4], methods)).round(decimals)


def copied_groups(rng, groups, methods):
    """Two equal methods, one of which was entered many times."""
    return rng.uniform(0.1, 0.9, (groups, 2)).repeat([methods - 1, 1], axis=1)


def skewed_groups(rng, groups, methods):
    """Methods of equal mean rank, one of which is mostly second and at times last."""
    others = rng.permuted(np.tile(np.arange(1, methods), (groups, 1)), axis=1)
    is_last = rng.random(groups) < (methods - 3) / (2 * methods - 4)
    return 1 - np.column_stack([np.where(is_last, methods, 1.5), others]) / (methods + 1)


def seeds(rng, runs, drops, spreads):
    """Normal scores. `runs` and `spreads` go round the methods."""
    method = np.arange(len(drops)).repeat(np.resize(runs, len(drops)))
    rates = rng.normal(0.7 - drops[method], np.resize(spreads, len(drops))[method])
    run = list(map(str, range(len(method))))
    return RunTable(RunRows(list(map(str, method)), {"precision": rates, "recall": rates}, run=run))


def folds(rng, count, repeats, drops, cases=200):
    """A real cross-validation. Each method takes the nearest class mean, on ten features of its own."""
    truth = np.arange(cases) % 2 == 0
    features = noise(rng, len(drops), cases, 10) + np.outer(0.5 - drops, truth)[..., None]
    rows = []
    for repeat in range(repeats):
        fold_of = (rng.permutation(cases // 2) % count).repeat(2)
        for fold in range(count):
            is_test = fold_of == fold
            positive, negative = (features[:, ~is_test & (truth == side)].mean(axis=1) for side in (1, 0))
            centred = features[:, is_test] - (positive + negative)[:, None] / 2
            flags, true = np.einsum("mcf,mf->mc", centred, positive - negative) > 0, truth[is_test]
            for method, flagged in enumerate(flags):
                tp = (flagged & true).sum()
                rows.append((str(method), str(repeat), str(fold), tp, flagged.sum() - tp, true.sum() - tp))
    method, run, fold, tp, fp, fn = zip(*rows, strict=True)
    return RunTable(RunRows(method, {"tp": tp, "fp": fp, "fn": fn}, run=run, fold=fold))
