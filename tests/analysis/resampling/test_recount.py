"""A weighted or swapped test set is scored as the same rows, written out, would be."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.stats import rankdata
from sklearn.metrics import fbeta_score, precision_score, recall_score

from betastar import Counts, CountTable, rank_maps
from betastar.analysis.resampling.resampler import Resampler
from betastar.model.averaging import leaderboards
from betastar.model.counts.choice import ThresholdChoice, ThresholdSteps
from betastar.model.counts.outcomes import CaseLabels, CellCounts

BETA, NAMES = 0.7, ("a", "b", "c")


def recount_of(board, first=1):
    return Resampler(1, 0, 0.95).recount(board, BETA, first)


def by_pattern(recount, of_cases):
    return of_cases[recount.patterns.of_case.argsort()]


def by_scikit_learn(truth, guess, average):
    if average == "samples":
        return np.mean(truth == guess)
    if average == "macro-rates":
        given = {"labels": np.unique(truth), "average": "macro", "zero_division": 0}
        precision, recall = precision_score(truth, guess, **given), recall_score(truth, guess, **given)
        return (1 + BETA**2) * precision * recall / (BETA**2 * precision + recall)
    labels = None if average == "micro" else np.unique(truth)
    return fbeta_score(truth, guess, beta=BETA, average=average, labels=labels)


@pytest.mark.parametrize("as_cells", [False, True])
@pytest.mark.parametrize("clusters", [None, 9])
@pytest.mark.parametrize("average", ["micro", "macro", "weighted", "macro-rates", "samples"])
def test_labels(average, clusters, as_cells):
    rng = np.random.default_rng(0)
    truth = rng.geometric(0.4, 60).clip(max=6)
    guesses = np.where(rng.random((3, 60)) < 0.6, truth, rng.integers(1, 8, (3, 60)))
    labels, member = CaseLabels(truth, list(guesses), 7), np.arange(60) % (clusters or 60)
    table = CountTable(NAMES, labels.as_cells() if as_cells else labels, tuple("tuvwxyz"))
    recount = recount_of(leaderboards(replace(table, clusters=clusters and 50 - member), average))
    member = recount.patterns.of_case
    weights, heads = rng.poisson(size=(member.max() + 1, 2)), rng.integers(2, size=(member.max() + 1, 2))
    drawn, halved = recount.drawn(weights).scores(BETA), recount.halved(heads)
    for (method, guess), draw in zip(enumerate(guesses), [0, 1, 1], strict=True):
        rows, half = np.arange(60).repeat(weights[member, draw]), heads[member, draw] > 0
        assert drawn[method, draw] == approx(by_scikit_learn(truth[rows], guess[rows], average))
        assert halved.scores[method, draw] == approx(by_scikit_learn(truth[half], guess[half], average))
        pair = np.where(half, guess, guesses[1]), np.where(half, guesses[1], guess)
        ours, theirs = (by_scikit_learn(truth, swapped, average) for swapped in pair)
        assert halved.leads[method, draw] == approx(ours - theirs)


@pytest.mark.parametrize("scale", [1, 10**9 + 7, 0.1])
def test_counts_that_are_large_or_fractions_or_have_no_one_truth(scale):
    rng = np.random.default_rng(1)
    counts, weights = rng.integers(9, size=(3, 20, 3)) * scale, rng.poisson(size=(20, 4))
    recount = recount_of(leaderboards(CountTable(NAMES, CellCounts.dense(Counts(*counts)))))
    boards = recount.drawn(by_pattern(recount, weights))
    assert np.vstack([boards.tp, boards.fp, boards.fn]) == approx(counts.swapaxes(1, 2) @ weights, rel=1e-13)


@pytest.mark.parametrize(("empty", "expected"), [("score", [0.8, 0.6, 0.6]), ("skip", [0.5, 1.0, 0.0])])
def test_cases_with_nothing_to_find(empty, expected):
    tp, fp, fn = [[1, 2, 0], [0, 0, 0]], [[1, 0, 0], [0, 5, 0]], [[1, 0, 2], [0, 0, 0]]
    table = CountTable(NAMES, CellCounts.dense(Counts(*np.array([tp, fp, fn]))))
    recount = recount_of(leaderboards(table, "samples", empty))
    scores = recount.drawn(by_pattern(recount, np.array([[2], [3]]))).scores(BETA)
    assert scores[:, 0] == approx([expected[0], 0.4 if empty == "score" else 1, expected[2]])


def test_cases_with_the_same_counts_are_one_kind():
    truth, *guesses = np.random.default_rng(2).random((4, 100_000)) < 0.3
    labels = CaseLabels(truth, guesses)
    kinds = [
        recount_of(leaderboards(CountTable(NAMES, outcomes))).patterns
        for outcomes in (labels, labels.as_cells())
    ]
    sizes = np.unique([truth, *guesses], axis=1, return_counts=True)[1]
    assert kinds[0].sizes.tolist() == kinds[1].sizes.tolist()
    assert sorted(kinds[0].sizes) == sorted(sizes)


def flagged_at_chosen(truth, scores, min_recall):
    """By trying every positive's score, the strictest first."""
    flags = [scores >= threshold for threshold in np.unique(scores[truth])[::-1]]
    if min_recall is None:
        return max(flags, key=lambda flagged: (flagged & truth).sum() / (flagged.sum() + truth.sum()))
    enough = [flagged for flagged in flags if flagged[truth].mean() >= min_recall]
    return min(enough, key=lambda flagged: ((flagged & ~truth).sum(), -flagged.sum()))


def table_of_scores(truth, scores, min_recall, class_, decides=None):
    def steps(of):
        return lambda method: ThresholdSteps(
            np.arange(len(truth)), class_, of[method], truth * 1, ~truth * 1, truth * 1
        )

    flags = np.array([flagged_at_chosen(truth, values, min_recall) for values in scores])
    outcomes = CaseLabels(truth * (class_ + 1), list(flags * (class_ + 1)), class_.max() + 1)
    choice = ThresholdChoice(min_recall, 1.0, steps(scores), None if decides is None else steps(decides))
    return CountTable(NAMES, outcomes, tuple("xy"[: class_.max() + 1]), choice=choice)


def score_of(truth, flags, class_, average):
    if average == "samples":
        return np.mean(truth == flags)
    parts = [class_ == label for label in np.unique(class_[truth])] if average == "macro" else [...]
    return np.mean([fbeta_score(truth[rows], flags[rows], beta=BETA) for rows in parts])


@pytest.mark.parametrize("average", ["micro", "macro", "samples"])
@pytest.mark.parametrize("min_recall", [1, 0.8, None])
def test_thresholds_are_chosen_anew_and_ranks_are_swapped(min_recall, average):
    rng = np.random.default_rng(3)
    truth, class_ = rng.random(70) < 0.35, rng.integers(2, size=70)
    # The scales differ, and scores are tied.
    scores = rng.normal(1.5 * truth, size=(3, 70)).round(1) * [[1], [100], [0.01]] + [[0], [5], [-3]]
    recount = recount_of(leaderboards(table_of_scores(truth, scores, min_recall, class_), average))
    weights, heads = rng.poisson(size=(70, 3)), rng.integers(2, size=(70, 3))
    drawn, halved, ranks = (
        recount.drawn(by_pattern(recount, weights)).scores(BETA),
        recount.halved(by_pattern(recount, heads)),
        rankdata(scores, axis=1),
    )

    def score(values, rows=...):
        flags = flagged_at_chosen(truth[rows], values[rows], min_recall)
        return score_of(truth[rows], flags, class_[rows], average)

    for method, draw in np.ndindex(3, 3):
        half = heads[:, draw] > 0
        assert drawn[method, draw] == approx(score(scores[method], np.arange(70).repeat(weights[:, draw])))
        assert halved.scores[method, draw] == approx(score(scores[method], half))
        ours, theirs = np.where(half, ranks[method], ranks[1]), np.where(half, ranks[1], ranks[method])
        assert halved.leads[method, draw] == approx(score(ours) - score(theirs))


def test_a_threshold_that_another_unit_decides():
    rng = np.random.default_rng(4)
    truth, weights = rng.random(50) < 0.4, rng.poisson(size=(50, 1))
    decides, scores = rng.normal(2 * truth, size=(2, 3, 50))
    table = table_of_scores(truth, scores, 0.9, np.zeros(50, int), decides)
    recount = recount_of(leaderboards(table))
    boards, rows = recount.drawn(by_pattern(recount, weights)), np.arange(50).repeat(weights[:, 0])
    for method in range(3):
        deciding = decides[method, rows]
        flags = scores[method, rows] >= deciding[flagged_at_chosen(truth[rows], deciding, 0.9)].min()
        assert [boards.tp[0, method, 0], boards.fp[0, method, 0]] == [
            flags[truth[rows]].sum(),
            flags[~truth[rows]].sum(),
        ]


@pytest.mark.parametrize("min_recall", [1, 0.5, None])
def test_among_many_positives_the_thresholds_that_are_tried_are_near_enough(min_recall):
    rng = np.random.default_rng(5)
    truth, weights = rng.random(3000) < 0.5, rng.poisson(size=(3000, 2))
    scores = rng.normal(2 * truth, size=(3, 3000))
    recount = recount_of(leaderboards(table_of_scores(truth, scores, min_recall, np.zeros(3000, int))))
    assert recount.cells < 300
    for draw, found in enumerate(recount.drawn(by_pattern(recount, weights)).scores(1)[0]):
        rows = np.arange(3000).repeat(weights[:, draw])
        expected = fbeta_score(
            truth[rows], flagged_at_chosen(truth[rows], scores[0, rows], min_recall), beta=1
        )
        assert found == approx(expected, abs=0.001)


@pytest.mark.parametrize("options", [{}, {"min_recall": 0.8}, {"average": "samples"}])
def test_maps_are_recounted_as_they_were_counted(options):
    rng = np.random.default_rng(6)
    truth = (rng.random((8, 4, 4)) < 0.1).repeat(3, axis=1).repeat(3, axis=2)
    maps = {name: list(rng.normal(skill * truth)) for name, skill in zip(NAMES, (4, 3, 2), strict=True)}
    for verdict in rank_maps(list(truth), maps, at=BETA, **options).units.values():
        recount, scores = recount_of(verdict.board), verdict.ranking.scores
        assert recount.drawn(np.ones((8, 1))).scores(BETA)[:, 0] == approx(scores)
        assert recount.halved(np.ones((8, 1))).leads[:, 0] == approx(scores - scores[1])


def test_a_swap_keeps_a_class_that_only_one_method_counts():
    counts = Counts(*np.array([[[0, 2, 0]], [[1, 1, 0]], [[0, 0, 0]]]))
    recount = recount_of(leaderboards(CountTable(NAMES, CellCounts.dense(counts), ("x",)), "macro"))
    lead = fbeta_score([1, 1, 0], [1, 1, 1], beta=BETA)
    assert recount.halved(np.array([[0, 1]])).leads == approx(np.outer([lead, 0, lead], [1, -1]))
