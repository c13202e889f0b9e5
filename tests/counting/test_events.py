"""Events, held to a plain loop over runs."""

from itertools import groupby
from math import ceil
from statistics import median

import numpy as np
import pytest

import betastar


def counted(truth, scores, series=None, **options):
    found = betastar.rank_events(truth, {"model": scores}, series=series, **options)
    return found.scorers[0], found.tally


def runs(marks, values):
    pairs = groupby(zip(marks, values, strict=True), key=lambda pair: pair[0])
    return [[value for _, value in run] for mark, run in pairs if mark]


def by_loop(truths, flags):
    """TP, FP and FN of each series, and the delays."""
    size = median(len(event) for truth in truths for event in runs(truth, truth))
    counts, delays = [], []
    for truth, flagged in zip(truths.tolist(), flags.tolist(), strict=True):
        events, alarms = runs(truth, flagged), runs(flagged, truth)
        fp = sum(alarm.count(False) // size if any(alarm) else ceil(len(alarm) / size) for alarm in alarms)
        found = [event.index(True) for event in events if any(event)]
        counts.append([len(found), fp, len(events) - len(found)])
        delays += found
    return np.array(counts), delays


def made_up(seed):
    rng = np.random.default_rng(seed)
    truths = (rng.random((4, 20)) < 0.3).repeat(3, axis=1)[:, 1:]
    scores = (rng.normal(size=truths.shape) + truths).round(1)
    return truths, scores, np.arange(4).repeat(truths.shape[1])


def by_series(table, *names):
    counts = table.outcomes.by_case()
    return np.hstack([getattr(counts, name) for name in names]).tolist()


@pytest.mark.parametrize("seed", range(20))
def test_at_a_fixed_threshold(seed):
    truths, scores, series = made_up(seed)
    sign, threshold = (-1) ** seed, [-1, 0.5, 1.5][seed % 3]
    scorer, tables = counted(
        truths.ravel(), sign * scores.ravel(), series, threshold=sign * threshold, lower_is_positive=sign < 0
    )
    flags = scores >= threshold
    counts, delays = by_loop(truths, flags)
    assert by_series(tables["event"], "tp", "fp", "fn") == counts.tolist()
    points = np.column_stack(
        [each.sum(axis=1) for each in (truths & flags, ~truths & flags, truths & ~flags)]
    )
    assert by_series(tables["point"], "tp", "fp", "fn") == points.tolist()
    assert (scorer.median_delay, scorer.max_delay) == (median(delays), max(delays))
    assert scorer.false_alarms_per_1000_rows == pytest.approx(1000 * counts[:, 1].sum() / truths.size)


@pytest.mark.parametrize("seed", range(20))
def test_of_the_best_thresholds_by_event_the_best_by_point_is_taken(seed):
    truths, scores, series = made_up(seed)
    totals = {cut: by_loop(truths, scores >= cut)[0].sum(axis=0).tolist() for cut in set(scores[truths])}

    def by_event(cut):
        tp, fp, fn = totals[cut]
        return 2 * tp / (2 * tp + fp + fn)

    def by_point(cut):
        return 2 * (scores[truths] >= cut).sum() / (truths.sum() + (scores >= cut).sum())

    best = max(totals, key=lambda cut: (by_event(cut), by_point(cut), cut))
    point = counted(truths.ravel(), scores.ravel(), series)[0].operating_point
    assert (point.threshold, [point.tp, point.fp, point.fn]) == (best, totals[best])
    enough = [cut for cut, (tp, _, fn) in totals.items() if tp >= fn]
    cheapest = max(enough, key=lambda cut: (-totals[cut][1], totals[cut][0], by_point(cut), cut))
    assert counted(truths.ravel(), scores.ravel(), series, min_recall=0.5)[0].threshold == cheapest


def test_long_events_give_their_peaks_and_an_even_spread_of_candidates():
    truth = np.tile(np.repeat([0, 1], [50, 400]), 3)
    scores = truth * np.random.default_rng(0).uniform(1, 2, len(truth))
    assert by_series(counted(truth, scores)[1]["point"], "tp", "fp", "fn") == [[1200, 0, 0]]


@pytest.mark.parametrize(("flags", "tp"), [([0, 0, 0, 0, 0, 1, 0, 0], 1), ([0] * 8, 0)])
def test_flags_are_decisions_and_not_scores(flags, tp):
    point = counted([1, 1, 1, 0, 1, 1, 1, 0], flags)[0].operating_point
    assert (point.tp, point.fp, point.fn) == (tp, 0, 2 - tp)


@pytest.mark.parametrize("sign", [1, -1])
def test_rows_before_the_first_score_are_never_flagged(sign):
    scores = sign * np.array([np.nan, np.nan, np.nan, 0.2, 0.7, 0.1])
    scorer, tables = counted([1, 0, 1, 1, 0, 1], scores, choose="recall", lower_is_positive=sign < 0)
    assert (scorer.threshold, scorer.max_recall, scorer.max_delay) == (sign * 0.1, 2 / 3, 1)
    assert by_series(tables["point"], "tp", "fp", "fn") == [[2, 1, 2]]


def test_the_size_of_an_alarm_can_be_given():
    point = counted([1, 0, 0, 0, 0, 0], [1] * 6, alarm_size=2, threshold=1)[0].operating_point
    assert (point.tp, point.fp) == (1, 2)


def test_delays_and_rates_follow_the_times():
    hours = np.datetime64("2024-03-31T00") + np.array([0, 1, 4, 6, 8, 10], "m8[h]")
    scorer, _ = counted([0, 1, 1, 0, 0, 0], [0, 0, 1, 0, 1, 0], time=hours, threshold=1)
    assert (scorer.median_delay, scorer.false_alarms_per_day) == (3 * 3600, 2)


@pytest.mark.parametrize("lower_is_positive", [False, True])
def test_scores_that_run_backwards_are_noted(lower_is_positive):
    truth, scores = [0, 0, 1, 1, 0], {"forest": [1, 1, -1, -1, 1], "lstm": [np.nan, 0.2, 0.9, 0.8, 0.1]}
    words = str(betastar.rank_events(truth, scores, lower_is_positive=lower_is_positive))
    assert f"below chance for {'lstm' if lower_is_positive else 'forest'}. " in words


@pytest.mark.parametrize("seed", range(10))
def test_rows_too_low_to_matter_change_no_choice(seed):
    rng = np.random.default_rng(seed)
    truth = (np.arange(3000) % 500 < 4)[None]
    scores = (rng.normal(size=truth.shape) + 3 * truth).round(1)
    scores[0, 0] = -3
    totals = {cut: by_loop(truth, scores >= cut)[0].sum(axis=0) for cut in set(scores[truth])}
    point = counted(truth[0], scores[0], min_recall=1)[0].operating_point
    assert point.fp == min(fp for _, fp, fn in totals.values() if not fn) == totals[point.threshold][1]


def test_a_miss_is_placed_by_its_step_in_the_file_and_by_its_times():
    truth, days = (
        np.repeat([0, 1, 0], [50, 5, 45]),
        np.datetime64("2024-01-01") + np.arange(100).astype("m8[D]"),
    )
    found = betastar.rank_events(truth, np.arange(100) / 100, time=days, threshold=0.9, convention="nab")
    (miss,) = betastar.to_frame(found, table="misses").to_dicts()
    assert (miss["step"], miss["from"][:10], miss["until"][:10]) == (50, "2024-02-20", "2024-02-24")


@pytest.mark.parametrize("beta", [20, 1e9, np.inf])
def test_the_counts_hold_at_a_beta_that_hardly_minds_false_alarms(beta):
    rng = np.random.default_rng(1)
    truth = np.repeat(rng.random(150) < 0.06, 40)
    scores = rng.normal(2.5 * truth)
    scorer, tally = counted(truth, scores, at=beta)
    again, _ = counted(truth, scores, threshold=scorer.threshold)
    assert scorer.operating_point == again.operating_point
    assert tally["point"].outcomes.by_class().fp.sum() == (scores[~truth] >= scorer.threshold).sum()


@pytest.mark.parametrize("rule", [{}, {"min_recall": 0.8}, {"average": "samples"}])
def test_merging_the_rows_of_long_series_changes_no_resample(monkeypatch, rule):
    rng = np.random.default_rng(0)
    truth = np.repeat(rng.random(600) < 0.04, 50)
    scores = {name: rng.normal(2 * truth) for name in ("ash", "elm")}

    def resampled():
        found = betastar.rank_events(truth, scores, series=np.arange(30_000) // 5000, resamples=100, **rule)
        return betastar.render(found, "json")

    merged = resampled()
    monkeypatch.setattr("betastar.analysis.resampling.thresholds.Gains.merged", lambda gains, _: gains)
    assert merged == resampled()
