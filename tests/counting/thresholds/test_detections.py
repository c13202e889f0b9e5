from fractions import Fraction

import numpy as np
import pytest

from betastar.analysis.options import RankOptions
from betastar.api.thresholds import rank_detections
from betastar.model.detections import Detections, DetectionSet, Items
from betastar.model.thresholds import ThresholdRule

CASES = 6


def count_detections(found, rule):
    ranked = rank_detections(found, rule, RankOptions())
    return ranked.scorers, ranked.tally


def detections(rng, case):
    alarms = Items(rng.integers(0, 9, 20), rng.integers(0, CASES, 20), weight=rng.integers(1, 3, 20))
    # Each merger undoes an alarm of a higher score, so that no count falls below 0.
    merged = Items(
        np.r_[alarms.score, alarms.score[:5] - 2],
        np.r_[alarms.case, alarms.case[:5]],
        weight=np.r_[alarms.weight, -alarms.weight[:5]],
    )
    return Detections(Items(rng.integers(0, 9, len(case)), case), merged, rng.random(len(case)) < 0.8)


def drawn(seed, groups=()):
    rng = np.random.default_rng(seed)
    case = rng.integers(0, CASES, 12)
    units = {"event": [detections(rng, case) for _ in "ab"], "point": [detections(rng, case) for _ in "ab"]}
    return DetectionSet(("a", "b"), units, list("uvwxyz"), "series", groups=groups)


def counts(method, threshold, rows):
    inside, raised = np.isin(method.positives.case, rows), np.isin(method.alarms.case, rows)
    tp = (inside & method.findable & (method.positives.score >= threshold)).sum()
    return tp, method.alarms.weight[raised & (method.alarms.score >= threshold)].sum(), inside.sum() - tp


def naive_choice(method, rows, min_recall):
    candidates = set(method.positives.score[method.findable & np.isin(method.positives.case, rows)])
    at = {threshold: counts(method, threshold, rows) for threshold in candidates}
    if min_recall is None:
        return max(at, key=lambda t: (Fraction(2 * at[t][0], at[t][0] + sum(at[t])), t), default=None)
    reaching = [t for t, (tp, _, fn) in at.items() if tp / (tp + fn) >= min_recall or t == min(at)]
    return min(reaching, key=lambda t: (at[t][1], t), default=None)


@pytest.mark.parametrize("min_recall", [None, 0.5, 1])
@pytest.mark.parametrize("seed", range(15))
def test_each_group_and_unit_is_counted_at_the_threshold_of_the_first_unit(seed, min_recall):
    groups = (({"g": "even"}, np.array([0, 2, 4])), ({"g": "odd"}, np.array([1, 3, 5])))
    found = drawn(seed, groups)
    scorers, tables = count_detections(found, ThresholdRule.of("events", min_recall=min_recall))
    for index, scorer in enumerate(scorers):
        rows, method = groups[index // 2][1], index % 2
        assert scorer.threshold == naive_choice(found.units["event"][method], rows, min_recall)
        threshold = np.inf if scorer.threshold is None else scorer.threshold
        for unit, table in tables.items():
            total = table.outcomes.of_cases(rows).by_class()
            expected = counts(found.units[unit][method], threshold, rows)
            assert (total.tp[0, method], total.fp[0, method], total.fn[0, method]) == expected
            steps = table.choice.of_cases(rows).steps(method)
            flagged = steps.score >= threshold
            assert (steps.tp[flagged].sum(), steps.fp[flagged].sum()) == expected[:2]


def test_fixed_thresholds_are_not_chosen_anew():
    found = drawn(0)
    scorers, tables = count_detections(found, ThresholdRule.of("events", threshold={"a": 2.5, "b": 6}))
    for scorer, method in zip(scorers, found.units["event"], strict=True):
        point = scorer.operating_point
        assert (point.tp, point.fp, point.fn) == counts(method, scorer.threshold, range(CASES))
    assert tables["event"].choice is None


def test_what_is_never_found_is_the_hardest():
    positives = Items(np.array([0.9, 0.0, 0.4]), np.arange(3))
    method = Detections(positives, Items(np.array([0.5]), np.array([0])), np.array([True, False, True]))
    found = DetectionSet(("a",), {"object": [method]}, list("xyz"), "image")
    (scorer,), _ = count_detections(found, ThresholdRule.of("boxes", choose="recall"))
    assert (scorer.threshold, scorer.max_recall) == (0.4, 2 / 3)
    assert scorer.hardest_positives(2) == [("y", None, ""), ("z", 0.4, "")]
    assert (scorer.hardest[0].misses, scorer.hardest[0].false_alarms_saved) == (2, 1)
    ranked = rank_detections(found, ThresholdRule.of("boxes", min_recall=0.9), RankOptions())
    assert str(ranked).startswith("No threshold brings a to a recall of 90%")
