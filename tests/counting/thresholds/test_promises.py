"""Bounds on recall, thresholds that can be promised, and what a thresholds file holds a proof to."""

import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy.stats import beta

from betastar import InputError, rank_boxes, rank_events, rank_maps, rank_scores, render, save_thresholds
from betastar.analysis.resampling.resampler import Resampler
from betastar.core.thresholds.fingerprint import comes_again, sample_of


def scores(seed, **options):
    rng, truth = np.random.default_rng(seed), np.arange(240) % 2
    given = {name: rng.normal(2 * truth).round(2) for name in ("ash", "elm")}
    return rank_scores(truth, given, **options)


def clustered_scores(seed, **options):
    return scores(seed, cluster=np.arange(240) // 6, **options)


def boxes(seed, **options):
    rng, places = (
        np.random.default_rng(seed),
        np.array([[20 * at, 0, 20 * at + 10, 10] for at in range(5)], float),
    )
    truth = [{"boxes": places[:count], "labels": [1] * count} for count in np.arange(60) % 5]

    def found(count):
        kept, shifted = rng.random(5) < 0.97, np.add(places, [2, 0, 2, 0])
        confidence = 1 / (1 + np.exp(-rng.normal(2 * (np.arange(5) < count) + rng.normal())))
        return {"boxes": shifted[kept], "labels": [1] * kept.sum(), "scores": confidence[kept]}

    return rank_boxes(
        truth, {name: [found(count) for count in np.arange(60) % 5] for name in ("ash", "elm")}, **options
    )


def maps(seed, **options):
    rng, truth = np.random.default_rng(seed), np.zeros((60, 3, 12), bool)
    for image in range(60):
        truth[image, :2, : 3 * (image % 5) : 3] = True
    given = {
        name: np.float32(rng.normal(3 * truth + rng.normal(size=(60, 1, 1)) / 2)) for name in ("ash", "elm")
    }
    return rank_maps(truth, given, **options)


def events(seed, **options):
    rng, truth = np.random.default_rng(seed), np.arange(1600) % 20 < 3
    given = {name: rng.normal(2 * truth).round(2) for name in ("ash", "elm")}
    return rank_events(truth, given, series=np.arange(1600) // 200, **options)


SOURCES = scores, clustered_scores, boxes, maps, events


def bounds(found):
    return [scorer.operating_point.recall_lower_bound for scorer in found.scorers]


@pytest.mark.parametrize("rule", [{}, {"threshold": 0.7}, {"confidence": 0.8}])
@pytest.mark.parametrize("source", SOURCES)
def test_an_outcome_has_the_bound_of_its_operating_point(source, rule):
    found = source(0, require_recall=0.7, **rule)
    assert [outcome.recall_lower_bound for outcome in found.requirement.outcomes] == approx(bounds(found))


@pytest.mark.parametrize(
    ("source", "options"),
    [*((source, {}) for source in SOURCES), (maps, {"recall_of": "image"}), (maps, {"recall_of": "pixel"})],
)
def test_a_promised_threshold_passes_and_the_next_does_not(source, options):
    found = source(1, require_recall=0.75, **options)
    assert found.requirement.passed
    stricter = {scorer.method: scorer.threshold + 1e-6 for scorer in found.scorers}
    outcomes = source(1, require_recall=0.75, threshold=stricter, **options).requirement.outcomes
    assert {outcome.outcome for outcome in outcomes} == {"not shown"}


def test_where_nothing_can_be_promised_the_laxest_threshold_is_taken():
    found = rank_scores([1, 1, 1, 0], [3, 2, 1, 0], require_recall=0.9)
    assert (found.scorers[0].threshold, found.requirement.outcomes[0].outcome) == (1, "not shown")


def test_a_group_without_positives_does_not_pass_unseen():
    found = rank_scores([1] * 60 + [0], [1] * 61, by=["x"] * 60 + ["y"], threshold=1, require_recall=0.9)
    assert [outcome.outcome for outcome in found.requirement.outcomes] == ["pass", "not shown"]


def test_maps_are_judged_at_one_threshold():
    chosen = maps(0)
    assert all(scorer.image_threshold != scorer.threshold for scorer in chosen.scorers)
    found = maps(1, thresholds=chosen, require_recall=0.5, require_false_alarm_rate=0.5)
    for scorer, outcome in zip(found.scorers, found.requirement.outcomes, strict=True):
        assert (outcome.found, outcome.flagged) == (
            scorer.counts["defect"]["tp"],
            scorer.counts["image"]["fp"],
        )


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        (scores, {"require_recall": 0.9, "min_recall": 0.95}, "min_recall chooses on these cases"),
        (boxes, {"require_recall": 0.9, "choose": "best-f"}, "choose chooses on these cases"),
        (scores, {"require_false_alarm_rate": 0.1}, "alone cannot choose"),
        (maps, {"require_recall": 0.9, "min_iou": 0.2}, "IoU can come and go"),
        (events, {"require_false_alarm_rate": 0.1, "threshold": 1}, "no false-alarm rate"),
    ],
)
def test_requirements_that_cannot_be_judged(source, options, cause):
    with pytest.raises(InputError, match=cause):
        source(0, **options)


@pytest.mark.parametrize("rule", [{"choose": "best-f"}, {"min_recall": 0.8}, {"require_recall": 0.7}])
@pytest.mark.parametrize("source", [scores, boxes, maps, events])
def test_the_cases_that_chose_keep_their_bound_and_prove_nothing(source, rule, tmp_path):
    save_thresholds(chosen := source(0, **rule), path := tmp_path / "saved.json")
    again = source(0, thresholds=path)
    assert (again.chosen_here, bounds(again)) == (("ash", "elm"), approx(bounds(chosen)))
    with pytest.raises(InputError, match="very cases"):
        source(0, thresholds=path, require_recall=0.5)
    assert not source(1, thresholds=path, require_recall=0.5).chosen_here


def some_of(source, cases, **options):
    """Those cases of one fixed set, each with one positive and one negative."""
    hit, alarm = np.random.default_rng(0).normal([[2], [0]], size=(2, 300))[:, cases]
    if source == "boxes":
        places = [[0, 0, 9, 9], [20, 0, 29, 9]]
        found = [{"boxes": places, "scores": pair} for pair in zip(hit, alarm, strict=True)]
        return rank_boxes([{"boxes": places[:1]}] * len(hit), {"ash": found}, **options)
    truth, given = np.tile([1, 0, 0], len(hit)), np.c_[hit, alarm - 9, alarm].ravel()
    if source == "maps":
        return rank_maps(truth.reshape(-1, 1, 3), {"ash": given.reshape(-1, 1, 3)}, **options)
    return {"scores": rank_scores, "events": rank_events}[source](truth, {"ash": given}, **options)


@pytest.mark.parametrize("cases", [slice(1, 100), slice(300), slice(50, 150)])
@pytest.mark.parametrize("source", ["scores", "boxes", "maps", "events"])
def test_a_set_that_overlaps_the_one_that_chose_proves_nothing(source, cases, tmp_path):
    save_thresholds(some_of(source, slice(100), min_recall=0.9), path := tmp_path / "saved.json")
    with pytest.raises(InputError, match="some of these cases chose"):
        some_of(source, cases, thresholds=path, require_recall=0.5)
    assert some_of(source, slice(100, 300), thresholds=path, require_recall=0.5).requirement.passed


@pytest.mark.parametrize("options", [{}, {"lower_is_positive": True}])
def test_a_set_that_overlaps_gets_the_bound_that_holds_at_every_threshold(options):
    chosen = some_of("scores", slice(100), min_recall=0.9, **options)
    found = some_of("scores", slice(120), thresholds=chosen, resamples=20)
    point = found.scorers[0].operating_point
    assert point.recall_lower_bound == approx(beta.ppf(0.05 / 120, point.tp, point.fn + 1))
    assert "Some of these cases chose" in said(found)
    assert json.loads(render(found, "json"))["thresholds_chosen_here"]


@pytest.mark.parametrize("decimals", [1, 2, 3, 4])
def test_rounded_scores_that_meet_by_chance_are_no_overlap(decimals):
    rng = np.random.default_rng(decimals)
    for sets in product(product((2, 20), (8, 60, 2000)), repeat=2):
        before, now = (rng.beta(sureness, 1, size).round(decimals) for sureness, size in sets)
        assert not comes_again(sample_of(before), now)


@pytest.mark.parametrize("separation", [0.5, 2, 5])
def test_ranks_that_meet_by_chance_are_no_overlap(separation):
    rng, truth = np.random.default_rng(0), np.arange(1000) % 10 == 0
    before, now = (rng.normal(separation * truth).argsort().argsort() / 1000 for _ in range(2))
    assert not rank_scores(truth, now, thresholds=rank_scores(truth, before)).partly_chosen_here


def test_a_file_without_sampled_scores_opens(tmp_path):
    save_thresholds(scores(0), path := tmp_path / "saved.json")
    saved = json.loads(path.read_text())
    del saved["sampled_scores"]
    path.write_text(json.dumps(saved))
    assert scores(0, thresholds=path).chosen_here == ("ash", "elm")


def test_events_that_chose_are_known_when_groups_cut_their_series():
    rng, truth = np.random.default_rng(0), np.arange(400) % 20 < 3
    given, halves = rng.normal(2 * truth), np.arange(400) // 200
    saved = rank_events(truth, given)
    with pytest.raises(InputError, match="these very cases"):
        rank_events(truth, given, series=halves, by=halves, thresholds=saved, require_recall=0.5)


@pytest.mark.parametrize("rule", [{"min_recall": 0.9}, {"require_recall": 0.8}])
def test_a_group_of_the_cases_that_chose_gets_the_bound_that_holds_at_every_threshold(rule):
    for scorer in scores(0, by=np.arange(240) // 120, thresholds=scores(0, **rule)).scorers:
        point = scorer.operating_point
        assert point.recall_lower_bound == approx(beta.ppf(0.05 / 2 / 60, point.tp, point.fn + 1))


def test_the_same_cases_are_known_in_any_order_and_precision():
    truth, given = np.array([1, 0, 1, 0]), np.array([0.7, 0.3, 0.2, 0.1])
    chosen = rank_scores(truth, given)
    assert rank_scores(truth[::-1], np.float32(given[::-1]), thresholds=chosen).chosen_here
    assert not rank_scores(truth[::-1], given, thresholds=chosen).chosen_here


def test_a_recall_is_bounded_by_the_hits_that_were_asked_for():
    found = rank_scores([1] * 40 + [0], [1] * 40 + [0], min_recall=0.9, confidence=0.9)
    assert bounds(found) == approx([beta.ppf(0.1, 36, 5)])


@pytest.mark.parametrize(
    ("source", "options", "other"),
    [
        (boxes, {"min_iou": 0.9}, {"min_iou": 0.5}),
        (maps, {"min_iou": 0.6}, {"match": "cover"}),
        (maps, {"match": "touch", "min_iou": 0.1}, {"match": "cover"}),
        (scores, {"lower_is_positive": 1, "each_class": 0}, {"pos_label": 0}),
        (maps, {"min_area": 3}, {"min_area": 0}),
        (maps, {"lower_is_positive": True, "alarm_size": 3}, {"alarm_size": 4}),
        (scores, {"pos_label": 0}, {"pos_label": 1}),
        (scores, {}, {"lower_is_positive": True}),
        (events, {"alarm_size": 1}, {"alarm_size": 2}),
    ],
)
def test_the_file_brings_its_rules_of_counting(source, options, other, tmp_path):
    save_thresholds(chosen := source(0, **options), path := tmp_path / "saved.json")
    for given in ({}, options):
        again = source(0, thresholds=path, **given)
        assert [one.counts for one in again.scorers] == [one.counts for one in chosen.scorers]
    with pytest.raises(InputError, match=f"do not hold with {next(iter(other))}"):
        source(0, thresholds=path, **other)


def test_version_1_opens_and_takes_the_options_of_the_call(tmp_path):
    entries = [
        {"method": name, "threshold": 0.5, "counts": {"tp": 1, "fp": 0, "fn": 0}} for name in ("ash", "elm")
    ]
    head = {"format": "betastar thresholds", "version": 1, "command": "boxes", "comparison": ">="}
    rule = {"choose": "best-f", "beta": 1.0, "unit": "object"}
    (path := tmp_path / "old.json").write_text(json.dumps(head | {"rule": rule, "thresholds": entries}))
    found = boxes(0, thresholds=path, min_iou=0.9)
    assert not found.scorers[0].operating_point.tp
    assert "version 1" in str(found) and "version 1" in " ".join(json.loads(render(found, "json"))["notes"])
    save_thresholds(found, tmp_path / "copy.json")
    assert boxes(0, thresholds=tmp_path / "copy.json", min_iou=0.9).thresholds == found.thresholds


@pytest.mark.parametrize(
    ("second", "outcome"), [([3, 2, 0], "is reached."), ([3, 1, 0], "is not reached by m.")]
)
def test_applied_thresholds_say_first_whether_their_recall_was_reached(second, outcome):
    chosen = rank_scores([1, 1, 0], {"m": [4, 2, 1]})
    words = " ".join(str(rank_scores([1, 1, 0], {"m": second}, thresholds=chosen)).split())
    assert words.startswith(f"The recall of 100% that the threshold was chosen for {outcome}")


@pytest.mark.parametrize(("unit", "key"), [("image", "image_threshold"), ("defect", "threshold")])
def test_a_proof_states_the_one_of_two_saved_thresholds_at_which_it_counted(unit, key):
    saved = maps(0).thresholds
    assert all(entry.threshold != entry.image_threshold for entry in saved.entries)
    judged = {entry.method: getattr(entry, key) for entry in saved.entries}
    proved = maps(1, thresholds=saved, require_recall=0.5, recall_of=unit)
    by_hand = maps(1, threshold=judged, require_recall=0.5, recall_of=unit)
    assert {scorer.method: scorer.threshold for scorer in proved.scorers} == judged
    assert proved.requirement.outcomes == by_hand.requirement.outcomes
    assert f'holds for the saved "{key}"' in " ".join(str(proved).split())


def test_a_recall_of_images_says_how_many_images_are_found():
    found = maps(0, min_recall=1, recall_of="image")
    assert "finds 48 of 48 images and " in " ".join(str(found).split())


def test_one_group_of_the_cases_that_chose_the_thresholds_is_doubted_as_a_proof():
    truth, line = np.arange(240) % 2, np.arange(240) // 120
    given, other = np.random.default_rng(0).normal(2 * truth, size=(2, 240)).round(1)  # Too coarse to sample.
    saved = rank_scores(truth, given, by=line, min_recall=0.9).thresholds
    same, new = (
        rank_scores(truth[:120], cases[:120], by=line[:120], thresholds=saved, require_recall=0.7)
        for cases in (given, other)
    )
    assert "The counts are exactly those" in str(same)
    assert "The counts are exactly those" not in str(new)


def test_thresholds_of_classes_do_not_serve_an_average():
    with pytest.raises(InputError, match="same by and each_class"):
        boxes(1, thresholds=boxes(0, each_class=True).thresholds, average="macro")


def test_a_group_with_no_threshold_shows_no_false_alarm_rate():
    truth, line = np.r_[np.arange(200) % 2, np.zeros(100, int)], np.repeat(["mixed", "good"], [200, 100])
    given = np.random.default_rng(0).normal(4 * truth)
    promised = rank_scores(truth, given, by=line, require_recall=0.8, require_false_alarm_rate=0.2)
    mixed, good = promised.requirement.outcomes
    assert (mixed.outcome, good.outcome, good.false_alarm_rate_upper_bound) == ("pass", "not shown", None)
    assert "over 1 group," in " ".join(str(promised).split())
    fixed = rank_scores(truth, given, by=line, threshold=2, require_false_alarm_rate=0.2)
    assert fixed.requirement.passed
    assert fixed.requirement.outcomes[1].flagged == (given[200:] >= 2).sum()


def test_the_rate_of_pooled_classes_is_not_taken_for_that_of_cases():
    found = rank_scores([[1, 0], [0, 1], [0, 0]], [[0.9, 0.8], [0.1, 0.7], [0.2, 0.3]], average="micro")
    assert "1 false alarm among 4 negative labels" in " ".join(str(found).split())
    assert "Rate by label" in str(found)


@pytest.mark.parametrize("source", SOURCES)
def test_resamples_choose_a_promised_threshold_anew(source):
    assert "chosen anew" in " ".join(render(source(1, require_recall=0.75, resamples=50), "markdown").split())


@pytest.mark.parametrize("clusters", [None, np.arange(240) // 6])
def test_a_resample_is_to_reach_the_recall_that_the_promise_took(clusters):
    rng, truth = np.random.default_rng(3), np.arange(240) % 2
    given = dict(enumerate(rng.normal(2 * truth) + rng.normal(size=(3, 40)).repeat(6, axis=1)))
    found = rank_scores(truth, given, require_recall=0.75, cluster=clusters)
    choice, members = found.board.board.table.choice, np.arange(240) if clusters is None else clusters
    for method, scorer in enumerate(found.scorers):
        recall = choice.recall_to_reach(choice.steps(method), members, 3)
        assert recall == scorer.operating_point.tp / 120 > 0.8


def test_equal_methods_are_seldom_told_apart_at_promised_thresholds():
    rng, truth, both_left = np.random.default_rng(0), np.arange(300) % 3 == 0, []
    for _ in range(200):
        given = dict(enumerate(rng.normal(rng.normal(2.5 * truth, 0.7), 0.7, (2, 300))))
        found = rank_scores(truth, given, require_recall=0.8, resamples=99, seed=rng, hardest=0)
        both_left.append(len(found.board.could_be_first) == 2)
    assert np.mean(both_left) >= 0.94


@pytest.mark.parametrize(
    ("source", "options"), [*((source, {}) for source in SOURCES), (maps, {"recall_of": "image"})]
)
def test_a_resample_that_is_the_test_set_takes_its_promised_thresholds(source, options):
    verdict = source(1, require_recall=0.6, **options).board
    recount = Resampler(1, 0, 0.95).recount(verdict.board, verdict.beta, 0)
    drawn = recount.drawn(recount.patterns.sizes[:, None])
    assert drawn.scores(verdict.beta)[:, 0] == approx(verdict.ranking.scores)


def said(found):
    return " ".join(str(found).split())


@pytest.mark.parametrize("source", [scores, boxes, maps, events])
def test_resamples_own_up_to_holding_fixed_what_these_cases_chose(source):
    chosen, warning = source(0, choose="best-f", resamples=20), "does not allow for that choice"
    again = source(0, thresholds=chosen, resamples=20)
    assert warning in said(again) and warning in json.loads(render(again, "json"))["notes"][-1]
    for sound in (chosen, source(0, thresholds=chosen), source(1, thresholds=chosen, resamples=20)):
        assert warning not in said(sound)


@pytest.mark.parametrize("rule", [{"min_recall": 1}, {"min_recall": 0.9}, {"require_recall": 0.75}])
@pytest.mark.parametrize("source", SOURCES)
def test_thresholds_saved_for_a_recall_are_chosen_anew_on_the_cases_that_chose_them(source, rule):
    chosen = source(0, resamples=50, **rule)
    again = source(0, thresholds=chosen, resamples=50)
    for unit, verdict in chosen.units.items():
        if verdict:
            assert again.units[unit].bootstrap.score_low == approx(verdict.bootstrap.score_low)
            assert again.units[unit].bootstrap.p_value == approx(verdict.bootstrap.p_value, nan_ok=True)
    assert "does not allow" not in said(again)
    assert "chosen anew" not in render(source(1, thresholds=chosen, resamples=50), "markdown")


def test_whole_images_own_up_to_the_thresholds_of_their_classes():
    assert "The resamples by image hold fixed" in said(boxes(0, each_class=True, resamples=20))


def test_resamples_of_groups_show_without_details():
    assert "† could be first" in said(scores(0, by=np.arange(240) // 120, min_recall=0.9, resamples=50))
    truth, given = np.arange(520) % 2, np.random.default_rng(0).random(520)
    many = rank_scores(truth, {"ash": truth, "elm": given}, by=np.arange(520) // 40, resamples=200)
    alone = sum(verdict.could_be_first == ["ash"] for verdict in many.board.verdicts)
    assert alone and f"there is a clear winner in {alone} of 13 groups." in said(many)
    in_units = events(0, by=np.arange(1600) // 800, resamples=20)
    assert "in none of 2 groups by event and in none of 2 groups by point." in said(in_units)


@pytest.mark.parametrize(
    ("source", "cut"), [(scores, {"by": np.arange(240) // 120}), (boxes, {"each_class": True})]
)
def test_thresholds_without_fingerprints_are_doubted_on_the_parts_of_their_own_cases(source, cut):
    old = replace(source(0, min_recall=0.9).thresholds, counting=None, fingerprints={}, sampled_scores={})
    same, new = (said(source(seed, thresholds=old, require_recall=0.5, **cut)) for seed in (0, 1))
    assert "The counts are exactly those" in same and "The counts are exactly those" not in new
