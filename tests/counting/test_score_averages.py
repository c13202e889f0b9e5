"""Scores for several classes, at one threshold a method."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, fbeta_score, roc_auc_score

import betastar

CLASSES = ["cat", "dog", "eel"]


@pytest.fixture
def cases():
    rng = np.random.default_rng(0)
    truth = np.eye(3, dtype=int)[rng.choice(3, 120, p=[0.6, 0.3, 0.1])]
    scores = {name: rng.normal(skill * truth).round(2) for name, skill in (("ash", 2), ("elm", 1))}
    frame = pd.DataFrame(
        {
            f"{name}_{kind}": matrix[:, at]
            for name, matrix in scores.items()
            for at, kind in enumerate(CLASSES)
        }
    )
    return truth, scores, frame.assign(label=np.array(CLASSES)[truth.argmax(axis=1)], site=np.arange(120) % 2)


@pytest.mark.parametrize("average", ["micro", "macro", "weighted", "samples"])
def test_averages_are_scikit_learns(cases, average):
    truth, scores, frame = cases
    found = betastar.rank_scores("label", frame.drop(columns="site"), average=average, threshold=0.8, at=2)
    expected = [
        fbeta_score(truth, matrix >= 0.8, beta=2, average=average, zero_division=0)
        for matrix in scores.values()
    ]
    assert found.board.ranking.scores == pytest.approx(expected)
    assert betastar.rank(found.tally, average=average, at=2).ranking.scores == pytest.approx(expected)
    assert found.scorers[0].auroc == pytest.approx(roc_auc_score(truth, scores["ash"], average="micro"))


def test_each_group_chooses_on_all_its_classes(cases):
    truth, scores, frame = cases
    found = betastar.rank_scores(
        "label", frame, by="site", average="macro", choose="best-f", at=1, resamples=100
    )
    truth, matrix = truth[1::2], scores["ash"][1::2]
    best = max(
        np.unique(matrix)[::-1], key=lambda threshold: f1_score(truth, matrix >= threshold, average="micro")
    )
    verdict = found.board.groups[1][1]
    assert found.scorers[2].threshold == best
    assert verdict.ranking.scores[0] == pytest.approx(f1_score(truth, matrix >= best, average="macro"))
    assert verdict.bootstrap.score_low[0] < verdict.ranking.scores[0] < verdict.bootstrap.score_high[0]
    assert len(betastar.to_frame(found.tally)) == 120 * 3 * 2


def test_every_method_needs_every_class(cases):
    with pytest.raises(betastar.InputError, match='"elm" has no scores for "eel"'):
        betastar.rank_scores("label", cases[2].drop(columns=["site", "elm_eel"]), average="macro")
