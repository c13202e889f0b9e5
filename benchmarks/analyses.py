"""Theory, the Tile, leave one out and the bootstrap."""

from functools import partial

import numpy as np
from engine import all_pairs, from_rates
from harness import Cost, Row, call, command, python
from sklearn.metrics import precision_recall_fscore_support

import betastar
from betastar.analysis.influence import leave_one_out
from betastar.analysis.ranking import ranking_at


def plain_tile(board):
    tp, fp, fn, tn = board.counts.columns().values()
    a, b = np.linspace(0, 1, 501)[:, None, None], np.linspace(0, 1, 501)[:, None]
    right = (1 - a) * tn + a * tp
    return (right / (right + (1 - b) * fp + b * fn)).argmax(axis=2)


def without_each(precision, recall):
    board = betastar.Leaderboard.from_precision_recall(precision, recall)
    return leave_one_out(board, ranking_at(board, betastar.optimal_beta(board).plateau.beta))


def numpy_loop(truth, flagged, resamples):
    rng = np.random.default_rng()
    for _ in range(resamples):
        drawn = rng.integers(len(truth), size=len(truth))
        is_positive, chosen = truth[drawn], flagged[drawn]
        tp = chosen[is_positive].sum(axis=0)
        all_pairs(tp / chosen.sum(axis=0), tp / is_positive.sum())


def scikit_learn_loop(truth, flagged, resamples):
    for drawn in np.random.default_rng().integers(len(truth), size=(resamples, len(truth))):
        found = [
            precision_recall_fscore_support(truth[drawn], each[drawn], average="binary") for each in flagged.T
        ]
        all_pairs(*np.array([each[:2] for each in found]).T)


def resampled(truth, flagged, resamples):
    return betastar.rank(betastar.count_labels(truth, dict(enumerate(flagged.T))), resamples=resamples)


def measure(folder):
    rng = np.random.default_rng()
    many, one = (
        call(partial(betastar.theory_beta, "near-oracle", priors)) for priors in (rng.random(1000), 0.3)
    )
    yield Row("Theory: β* of 1,000 priors", many, "one prior", one, at_most=50)
    ours, numpy = command("theory", "near-oracle", "--prior", 0.3), python("-c", "import numpy")
    yield Row("`theory`", ours, "`import numpy`", numpy)

    board = betastar.theory_sample("above-no-skill", 74, 0.2)
    ours, theirs = call(partial(betastar.tile_winners, board)), call(partial(plain_tile, board))
    yield Row("Tile of 74 methods, 501 × 501", ours, "all scores, then `argmax`", theirs, at_least=5)

    rates = rng.uniform(0.05, 1, (2, 1000))
    ours, theirs = call(partial(without_each, *rates), 5), call(partial(from_rates, *rates), 20)
    yield Row("Leave one out, 1,000 methods", ours, "one β*", theirs, at_most=50)

    truth = rng.random(10**4) < 0.3
    flagged = rng.normal(1.5 * truth[:, None], size=(10**4, 50)) > rng.uniform(0, 1.5, 50)
    job, ours = "1,000 resamples, 10⁴ cases × 50", call(partial(resampled, truth, flagged, 1000))
    plain = call(partial(numpy_loop, truth, flagged, 1000), memory=False)
    yield Row(job, ours, "a NumPy loop", plain, at_least=8)
    ten = call(partial(scikit_learn_loop, truth, flagged, 10), 1, memory=False)
    yield Row(job, ours, "a scikit-learn loop (10 resamples × 100)", Cost(100 * ten.seconds, 0), at_least=100)
    yield Row(
        "10,000 resamples of them",
        call(partial(resampled, truth, flagged, 10**4), 1),
        "1,000",
        ours,
        at_most=10,
    )
