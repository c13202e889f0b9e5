"""Tests, intervals and win shares, beside SciPy and plain loops."""

import json
from dataclasses import replace
from fractions import Fraction
from math import inf

import naive
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import betastar
from betastar import Counts, CountTable, InputError, Leaderboard, rank, rank_labels
from betastar.analysis.resampling import draws, significance
from betastar.analysis.resampling.comparisons import Comparisons
from betastar.analysis.resampling.patterns import Patterns
from betastar.model.counts.outcomes import CaseLabels, CellCounts
from betastar.views.document import record


def labels_of(cases, skills, seed=0):
    rng = np.random.default_rng(seed)
    truth = np.arange(cases) % 3 == 0
    return truth, {f"m{row}": rng.normal(skill * (truth - 0.5)) > 0 for row, skill in enumerate(skills)}


def table_of(truth, guesses, **more):
    return CountTable(tuple(guesses), CaseLabels(truth, list(guesses.values())), **more)


def arrays(verdict):
    return np.array([value for value in vars(verdict.bootstrap).values() if isinstance(value, np.ndarray)])


@pytest.mark.parametrize("at", [None, 0.5, inf])
@pytest.mark.parametrize(("cases", "methods", "scale"), [(5, 4, 1), (24, 7, 1), (24, 7, 10**9), (9, 1, 1)])
def test_the_bootstrap_against_a_plain_loop(cases, methods, scale, at):
    rng = np.random.default_rng(cases)
    truth = np.arange(cases)[:, None] % 4 == 0
    flagged = rng.normal(truth, size=(cases, methods)) > rng.uniform(0, 1.5, methods)
    by_case = scale * np.int64([truth & flagged, ~truth & flagged, truth & ~flagged])
    table = CountTable(tuple(map(str, range(methods))), CellCounts.dense(Counts(*by_case)))
    verdict = rank(table, resamples=60, seed=3, confidence=0.8, at=at)
    found, q = verdict.bootstrap, inf if at == inf else Fraction(str(verdict.beta)) ** 2
    betas, tables = [], []
    for weights in next(draws.Draws(np.ones(cases, int), 60, 3).with_replacement(60))[
        Patterns.of(table).of_case
    ].T:
        assert weights.sum() == cases
        if (rows := (weights @ by_case).T)[:, [0, 2]].any():
            betas += filter(None, [naive.beta(rows)])
            tables.append(naive.ranks(rows, q))
    assert found.without_beta == 60 - len(betas)
    ends = [*np.quantile(betas, [0.1, 0.9]), *filter(None, [verdict.optimum.beta])] if betas else []
    assert [found.beta_low, found.beta_high] == approx([min(ends, default=None), max(ends, default=None)])
    assert found.win_share == approx(
        np.mean([np.equal(table, 1) / table.count(1) for table in tables], axis=0)
    )


@pytest.mark.parametrize("seed", range(3))
def test_p_values_are_those_of_the_exact_permutation_test(seed):
    truth, guesses = labels_of(11, [2.5, 0.5, 0], seed)
    verdict = rank_labels(truth, guesses, at=2, resamples=2**11)

    def lead(one, other, axis):
        return np.subtract(
            *(5 * (flags @ truth) / (flags.sum(axis) + 4 * truth.sum()) for flags in (one, other))
        )

    first, *others = (list(guesses.values())[row] * 1 for row in verdict.ranking.order)
    tests = [stats.permutation_test((first, rival), lead, permutation_type="samples") for rival in others]
    expected = [np.nan, *(test.pvalue for test in tests)]
    assert verdict.bootstrap.p_value[verdict.ranking.order] == approx(expected, nan_ok=True)


@pytest.mark.parametrize(("only_a", "only_b"), [(5, 0), (7, 0), (14, 8), (60, 35)])
def test_for_recall_it_is_mcnemars_test(only_a, only_b):
    a, b = np.repeat([[1, 0, 1, 0], [0, 1, 1, 0]], [only_a, only_b, 900, 50], axis=1)
    verdict = rank_labels(np.ones(len(a), int), {"a": a, "b": b}, at=inf, resamples=100_000)
    exact = stats.binomtest(only_a, only_a + only_b).pvalue
    assert verdict.bootstrap.p_value[1] == approx(exact, rel=0.15)
    assert verdict.could_be_first == (["a"] if exact < 0.05 else ["a", "b"])


@pytest.mark.parametrize(("found", "positives"), [(40, 40), (37, 40), (0, 25), (300, 500)])
def test_the_interval_for_a_recall_is_near_clopper_and_pearsons(found, positives):
    alone = rank_labels(
        np.ones(positives, int), np.arange(positives) < found, at=inf, resamples=4000
    ).bootstrap
    assert (alone.score_low[0], alone.score_high[0]) == approx(
        tuple(stats.binomtest(found, positives).proportion_ci()), abs=0.015
    )


def test_the_interval_for_a_mean_lead_is_near_students():
    rng = np.random.default_rng(0)
    tp = rng.binomial(1000, rng.uniform(0.5, 0.8, (200, 1)) + rng.normal([0.03, 0], 0.04, (200, 2)))
    table = CountTable(("a", "b"), CellCounts.dense(Counts(tp, 1000 - tp, 1000 - tp)))
    found = rank(table, average="samples", resamples=4000).bootstrap
    expected = stats.ttest_rel(*tp.T / 1000).confidence_interval()
    assert (found.difference_low[1], found.difference_high[1]) == approx(tuple(expected), abs=0.0005)


@pytest.mark.parametrize("seed", range(12))
def test_the_statements_agree_with_one_another(seed):
    rng = np.random.default_rng(seed)
    truth, guesses = labels_of(rng.choice([4, 40, 400]), rng.uniform(0, 3, rng.choice([1, 2, 9, 120])), seed)
    verdict = rank_labels(truth, guesses | {"copy": guesses["m0"]}, resamples=int(rng.choice([5, 200])))
    found, ranks, scores = verdict.bootstrap, verdict.ranking.ranks, verdict.ranking.scores
    assert ((found.rank_low <= ranks) & (ranks <= found.rank_high)).all()
    assert ((found.score_low >= 0) & (found.score_low <= scores) & (scores <= found.score_high + 1e-15)).all()
    assert (found.could_be_first == (found.rank_low == 1)).all()
    assert (found.rank_high == 1).sum() == (len(verdict.could_be_first) == 1)
    assert not (found.difference_low[found.could_be_first] > 0).any()
    assert len(verdict.could_be_first) > 1 or not (found.difference_low < 0).any()
    assert verdict.could_be_first[: len(verdict.first)] == verdict.first
    assert found.could_be_first[0] == found.could_be_first[-1]
    with pytest.raises(ValueError, match="read-only"):
        found.p_value[0] = 0


@pytest.mark.parametrize("methods", [2, 6, 30, 150])
def test_equal_methods_are_told_apart_only_past_tukeys_range(methods):
    noise = np.random.default_rng(0).normal(size=(methods, 4000))
    tukey = stats.studentized_range.ppf(0.95, methods, 10**6)
    for share, left in [(0.95, methods), (1.1, methods - 1)]:
        scores = np.concatenate([[0], np.full(methods - 2, -tukey / 2), [-share * tukey]])
        assert Comparisons(scores, noise[0] - noise, 0.95).could_be_first().sum() == left


def test_methods_far_behind_do_not_shield_the_runner_up():
    noise = np.random.default_rng(0).normal(size=(30, 2000))
    comparisons = Comparisons(np.array([0, -3.2, *[-20] * 28]), noise[0] - noise, 0.95)
    low, high = comparisons.rank_intervals(comparisons.could_be_first())
    assert (low[:3].tolist(), high[:3].tolist()) == ([1, 2, 3], [1, 2, 30])


def test_copies_within_a_cluster_add_nothing():
    truth, guesses = labels_of(24, [2.5, 1.5])
    copies = table_of(truth.repeat(40), {name: guess.repeat(40) for name, guess in guesses.items()})
    once, clustered = table_of(truth, guesses), replace(copies, clusters=np.arange(24).repeat(40))
    verdicts = [rank(table, at=1, resamples=5000) for table in (once, clustered, copies)]
    assert verdicts[0].bootstrap.p_value == approx(verdicts[1].bootstrap.p_value, abs=0.03, nan_ok=True)
    assert [len(verdict.could_be_first) for verdict in verdicts] == [2, 2, 1]
    assert "960 cases in 24 whole clusters" in betastar.render(verdicts[1], "markdown")


@pytest.mark.parametrize("clusters", [1, 5])
def test_a_few_clusters_tell_nothing_apart(clusters):
    verdict = rank(table_of(*labels_of(500, [5, 0]), clusters=np.arange(500) % clusters), resamples=2000)
    assert len(verdict.could_be_first) == 2
    assert f"more than {clusters} cluster" in " ".join(str(verdict).split())
    assert clusters > 1 or (verdict.bootstrap.score_high - verdict.bootstrap.score_low).min() > 0.9


@pytest.mark.parametrize("cases", [50, 5000])
def test_a_result_depends_on_the_counts_and_the_seed_alone(cases, monkeypatch):
    table = table_of(*labels_of(cases, [2, 1.9, 1]))
    expected = arrays(rank(table, resamples=300, seed=5))
    assert not np.allclose(arrays(rank(table, resamples=300, seed=6)), expected, equal_nan=True)
    monkeypatch.setattr(draws, "KEPT_CELLS", 0)
    monkeypatch.setattr(draws, "REUSED_CELLS", 0)
    monkeypatch.setattr("betastar.analysis.resampling.recount.BATCH_CELLS", 8)
    found = rank(replace(table, outcomes=table.outcomes.as_cells()), resamples=300, seed=5)
    assert arrays(found) == approx(expected, nan_ok=True)


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize(
    ("cases", "source", "options"),
    [
        (60, rank_labels, {"average": "macro"}),
        (60, rank_labels, {"average": "macro-samples", "empty": "flagged"}),
        (9000, rank_labels, {"average": "weighted"}),
        (80, betastar.rank_scores, {"min_recall": 0.9}),
    ],
)
def test_no_order_of_rows_or_methods_changes_a_result(cases, source, options, clustered):
    rng = np.random.default_rng(cases)
    truth = rng.integers(3, size=cases)
    guesses = [
        np.where(rng.random(cases) < right, truth, rng.integers(3, size=cases)) for right in (0.8, 0.7, 0.7)
    ]
    if source is betastar.rank_scores:
        truth, guesses = truth == 1, rng.normal(2 * (truth == 1), size=(3, cases))
    columns = {"id": [f"c{case}" for case in range(cases)], "site": np.arange(cases) % 13, "truth": truth}
    columns |= dict(zip(["ash", "elm", "oak", "twin"], [*guesses, guesses[0]], strict=True))

    def found(rows, methods):
        table = pd.DataFrame(columns).iloc[rows]
        given = {"cluster": table.site} if clustered else {}
        result = source(table.truth, table[methods], id=table.id, resamples=200, **given, **options)
        return betastar.to_frame(
            getattr(result, "board", result) if source is not rank_labels else result, "pandas"
        )

    one = found(np.arange(cases), ["ash", "elm", "oak", "twin"])
    other = found(rng.permutation(cases), ["twin", "oak", "elm", "ash"])
    pd.testing.assert_frame_equal(
        *(frame.set_index("method").sort_index() for frame in (one, other)), rtol=1e-6
    )


def test_the_first_methods_interval_allows_for_its_luck():
    rng, truth, held = np.random.default_rng(0), np.arange(400) % 2 == 0, []
    for _ in range(150):
        guesses = truth ^ (rng.random((20, 400)) < 0.2)
        verdict = rank_labels(truth, dict(enumerate(guesses)), at=inf, resamples=100)
        held.append(verdict.bootstrap.score_low[verdict.ranking.order[0]] <= 0.8)
    assert np.mean(held) > 0.93


def test_a_generator_gives_a_seed_that_repeats_the_run():
    table = table_of(*labels_of(50, [2, 1]))
    verdict = rank(table, resamples=50, seed=np.random.default_rng(1))
    assert arrays(rank(table, resamples=50, seed=verdict.bootstrap.seed)) == approx(
        arrays(verdict), nan_ok=True
    )


def test_p_values_count_the_draws_that_are_not_kept(monkeypatch):
    monkeypatch.setattr(significance, "KEPT_DRAWS", (100, 100))
    assert rank_labels(*labels_of(300, [5, 0]), resamples=4999).bootstrap.p_value[1] == 1 / 5000


def test_classes_share_their_draws(monkeypatch):
    truth, *guesses = np.random.default_rng(0).integers(5, size=(3, 80))
    alone = rank_labels(truth == 3, {row: guess == 3 for row, guess in enumerate(guesses)}, resamples=4999)
    calls, heads = [], draws._heads
    monkeypatch.setattr(draws, "_heads", lambda *given: calls.append(1) or heads(*given))
    study = rank_labels(truth, dict(enumerate(guesses)), each_class=True, resamples=4999)
    assert len(calls) == 1
    assert arrays(study.groups[3][1]) == approx(arrays(alone), abs=0.04, nan_ok=True)
    assert study.rank_test is None


def test_what_is_said_and_recorded():
    verdict = rank_labels(*labels_of(300, [3, 2.9, 0.5]), at=1, resamples=999)
    first, second = verdict.could_be_first
    words, rows = " ".join(str(verdict).split()), json.loads(betastar.render(verdict, "json"))["ranking"]
    assert f"{first} cannot be told apart from {second}: either could be the best" in words
    assert f"{second}†" in words and "m2†" not in words
    assert record(verdict)["could_be_first"] == [first, second]
    assert [rows[0]["p_value"], rows[2]["p_value"], rows[2]["rank_low"]] == [None, 0.001, 3]
    assert rank_labels(*labels_of(30, [3, 2])).could_be_first is None


def study_of(precisions):
    boards = (Leaderboard.from_precision_recall(row, row, names="abcd") for row in precisions)
    return betastar.study(dict(enumerate(boards)))


def test_whether_mean_ranks_differ():
    precisions = np.random.default_rng(0).uniform(0.3, 0.6, (40, 4))
    expected = stats.friedmanchisquare(*precisions.T).pvalue
    assert study_of(precisions).rank_test.p_value == approx(expected, abs=0.1)
    assert len(study_of(precisions).rank_test.could_be_first) == 4
    study = study_of(precisions + np.array([0, 0.2, 0.2, 0]))
    assert (study.rank_test.p_value, sorted(study.rank_test.could_be_first)) == (0.001, ["b", "c"])
    assert "the mean ranks differ by more than chance" in " ".join(str(study).split())
    assert study_of(precisions[:1]).rank_test is None


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"resamples": 0}, "resamples is 0"),
        ({"resamples": 2.5}, "whole number"),
        ({"confidence": 95}, "is 95"),
        ({"seed": -1}, "seed"),
        ({"resamples": 9}, "totals"),
    ],
)
def test_bad_resampling(cada, options, words):
    with pytest.raises(InputError, match=words):
        rank(cada, **options)


@pytest.mark.parametrize("chosen", [False, True])
def test_equal_methods_are_seldom_told_apart(chosen):
    """A small sample of benchmarks/promises.py."""
    rng, truth, all_left = np.random.default_rng(0), np.arange(150) % 3 == 0, []
    for _ in range(100):
        scores = dict(enumerate(rng.normal(rng.normal(2 * truth, 0.7), 0.7, (6, 150))))
        if chosen:
            verdict = betastar.rank_scores(truth, scores, choose="best-f", resamples=99, seed=rng).board
        else:
            verdict = rank_labels(
                truth, {row: values > 1 for row, values in scores.items()}, resamples=99, seed=rng
            )
        all_left.append(len(verdict.could_be_first) == 6)
    assert np.mean(all_left) >= 0.9


def test_a_lone_method_gets_an_interval_and_no_verdict():
    words = " ".join(str(rank_labels(*labels_of(60, [2]), resamples=50)).split())
    assert "95% interval" in words and "†" not in words and "confidence" not in words


def test_too_many_methods_are_refused(monkeypatch):
    monkeypatch.setattr("betastar.analysis.resampling.resampler.METHOD_LIMIT", 2)
    with pytest.raises(InputError, match="2 can be resampled"):
        rank_labels(*labels_of(9, [1, 1, 1]), resamples=9)


def test_no_interval_for_beta_is_stated_where_most_resamples_have_none():
    verdict = rank_labels(*labels_of(200, [2.6, 1.6]), resamples=500)
    assert 250 < verdict.bootstrap.without_beta < 500
    assert f"In only {500 - verdict.bootstrap.without_beta} resamples" in betastar.render(verdict, "markdown")


def test_a_method_that_is_never_worse_and_often_better_is_surely_first(cli, tmp_path):
    rows = [f"{row % 2},{row % 2},{(row + (row < 12)) % 2}" for row in range(60)]
    (path := tmp_path / "t.csv").write_text("\n".join(["truth,first,second", *rows]))
    board = json.loads(cli.run("labels", path, "--resamples", 500, "--format", "json").stdout)
    assert [(row["rank_low"], row["rank_high"]) for row in board["ranking"]] == [(1, 1), (2, 2)]
