"""Users cache results, and send them between processes."""

import copy
import pickle

import numpy as np
import pytest

import betastar
from betastar.core import threads

RNG = np.random.default_rng(0)
TRUTH = np.arange(240) % 8 < 2
SCORES = {name: RNG.normal(2 * TRUTH) for name in ("ash", "elm")}
HALVES = np.arange(240) // 120
BOXES = np.array([[0, 0, 9, 9], [20, 0, 29, 9], [40, 0, 49, 9]])


def maps():
    given = {name: scores.reshape(10, 3, 8) for name, scores in SCORES.items()}
    return betastar.rank_maps(TRUTH.reshape(10, 3, 8), given)


def boxes():
    found = {
        name: [{"boxes": BOXES, "labels": [1, 2, 1], "scores": RNG.random(3)} for _ in range(8)]
        for name in SCORES
    }
    return betastar.rank_boxes([{"boxes": BOXES[:2], "labels": [1, 2]}] * 8, found, each_class=True)


def events():
    return betastar.rank_events(TRUTH, SCORES, series=np.arange(240) // 24, by=HALVES)


def scores():
    return betastar.rank_scores(TRUTH, SCORES, by=HALVES, resamples=10)


@pytest.mark.parametrize("way", [copy.deepcopy, lambda result: pickle.loads(pickle.dumps(result))])
@pytest.mark.parametrize("source", [maps, boxes, events, scores])
def test_a_copy_says_and_does_all_that_the_result_does(source, way, monkeypatch):
    monkeypatch.setattr(threads, "WORTH_THREADS", 0)
    found = source()
    copied = way(found)
    assert betastar.render(copied, "json") == betastar.render(found, "json")
    assert copied.thresholds == found.thresholds
    assert copied.scorers[0].worst_alarms(3) == found.scorers[0].worst_alarms(3)
    assert copied.scorers[0].hardest_positives(3) == found.scorers[0].hardest_positives(3)
    again = [
        betastar.rank(result.tally, each_class=source is boxes, resamples=10) for result in (found, copied)
    ]
    assert betastar.render(way(again[1]), "json") == betastar.render(again[0], "json")
