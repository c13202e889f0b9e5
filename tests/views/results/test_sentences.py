"""The verdict's words, for a reader who does not know the paper."""

from dataclasses import replace

import pytest

import betastar
from betastar import Leaderboard, Mismatch, rank, render


def words(result, format="table", details=True):
    return " ".join(render(result, format, details=details).split())


def board(precision, recall):
    return Leaderboard.from_precision_recall(precision, recall, names="ABCDEFG"[: len(recall)])


def test_the_winner_and_the_ranking_come_first(cada):
    text = words(rank(cada, betas=[3]))
    assert text.startswith("014074c9 is first of 29 methods")
    assert text.index("Ranking by") < text.index("opposite orders") < text.index("Audit")


def test_terms_are_explained_or_kept_for_those_who_ask(cada):
    plain, asked = words(rank(cada)), words(rank(cada, scores="mcc"))
    assert not any(term in plain for term in ("SIVF", "heuristic", "Recall share", "τ(Pr"))
    assert plain.index("opposite orders") < plain.index("contested")
    assert all(term in asked for term in ("skew-insensitive", "rule of thumb", "Recall share: ", "τ(Pr;·): "))


@pytest.mark.parametrize("at", [None, 1])
def test_one_contested_pair_has_no_fair_score(at):
    text = words(rank(board([0.9, 0.8], [0.5, 0.8]), at=at))
    assert (
        "No ranking without ties is even-handed" in text
        and "F1 is as near as any, and sides with recall" in text
    )
    assert "fair to both" not in text and "fairest" not in text


def test_the_sentence_to_publish_carries_its_caveat():
    for format in ("json", "latex"):
        text = words(rank(board([0.9, 0.8, 0.6], [0.5, 0.8, 0.7])), format)
        assert "disagree on 2 pairs" in text and "rests on only 2 contested pairs" in text


def test_first_at_every_beta_is_not_called_sure():
    assert "another test set might" in words(rank(board([0.95, 0.9, 0.8], [0.95, 0.5, 0.8])))


def test_rates_have_the_digits_that_tell_the_leaders_apart():
    text = words(rank(board([0.99991, 0.99993, 0.5], [0.99, 0.98, 0.5])))
    assert "0.99991 0.990" in text and "0.99993 0.980" in text


def test_one_method_gets_its_scores_and_no_ranking():
    assert words(rank(board([0.9], [0.6]))).startswith(
        "A is the only method. It has precision 0.900, recall 0.600 and F1 0.720."
    )
    text = words(betastar.rank_masks([[1, 1, 0, 0]], {"mine": [[1, 0, 0, 0]]}))
    assert "pixel 1.000 0.500 0.667" in text and "ank" not in text


def test_a_study_opens_with_its_winner():
    groups = {"x": board([0.9, 0.5], [0.9, 0.5]), "y": board([0.9, 0.5], [0.9, 0.5])}
    assert words(betastar.study(groups)).startswith("A has the best mean rank, 1, over 2 groups")


@pytest.mark.parametrize(
    ("average", "name"),
    [
        ("macro", "macro-F2"),
        ("micro", "micro-F2"),
        ("weighted", "weighted F2"),
    ],
)
def test_an_average_is_named_with_the_call_that_gives_it(average, name):
    verdict = betastar.rank_labels(
        [*"aabbcc"], {"ash": [*"aabbca"], "elm": [*"abbbcb"]}, average=average, at=2
    )
    assert f"ranked by {name} (" in words(verdict) and f'fbeta_score(beta=2, average="{average}"' in words(
        verdict
    )


@pytest.mark.parametrize("format", ["table", "markdown", "latex", "json"])
def test_an_averaged_column_is_named_in_every_format(cada, format):
    averaged = replace(cada, averaged_column="Macro-F1")
    for result in (rank(averaged), betastar.study({"x": averaged})):
        assert "Macro-F1" in words(result, format) and "not by that column" in words(result, format)


def test_a_mismatch_is_in_the_verdict(cada):
    wrong = replace(cada, mismatches=(Mismatch("Ours", "F1", 0.812, 0.77372),))
    for result in (rank(wrong), betastar.study({"x": wrong})):
        assert 'Ours has "F1" 0.812, where its other columns give 0.7737' in words(result)


def test_the_answer_for_units_says_who_cannot_be_told_apart():
    truth = [[[1, 1, 1, 1, 0]]] * 30
    found = betastar.rank_masks(truth, {"whole": truth, "half": [[[1, 1, 0, 0, 0]]] * 30}, resamples=200)
    assert "whole is best by pixel; half and whole cannot be told apart by defect, though" in words(found)


@pytest.mark.parametrize(
    ("size", "misses", "share"), [(100, 4, 1 - 0.05 ** (1 / 30)), (100, 0, None), (1, 1, None)]
)
@pytest.mark.parametrize("average", ["binary", "samples"])
def test_ruling_out_on_few_large_cases_says_what_could_go_unseen(average, size, misses, share):
    table = betastar.CountTable.from_counts(
        method=["A"] * 30 + ["B"] * 30,
        case=[*range(30)] * 2,
        tp=[size] * 30 + [size - misses] * 30,
        fp=[0] * 60,
        fn=[0] * 30 + [misses] * 30,
    )
    verdict = rank(table, average=average, at=1, resamples=500)
    assert verdict.bootstrap.unseen_share == pytest.approx(share)
    claim = "A is better than the other, though a failure in up to 10% of cases could go unseen among 30."
    assert (claim in words(verdict, details=False)) == bool(share)


def test_the_brief_verdict_keeps_what_could_change_ones_mind(cada):
    assert len(render(rank(cada), top=5).splitlines()) <= 24
    assert "To publish" not in words(rank(cada), details=False) and "To publish" in words(rank(cada))
    text = words(rank(board([0.9, 0.8, 0.6], [0.5, 0.8, 0.7])), details=False)
    assert "disagree on 2 pairs" in text and "With so few pairs, other methods could give" in text


@pytest.mark.parametrize(
    ("at", "judged"), [(0.45, "is fair"), (2, "leans to recall"), (0.1, "leans to precision")]
)
def test_a_given_beta_is_judged_first(cada, at, judged):
    assert words(rank(cada, at=at)).startswith(f"Ranked as asked by F{at}, which {judged} here, ")
    text = words(betastar.study({"x": cada, "y": cada}, at=at))
    assert f"F{at} optimality" in text and "F1 optimality" not in text


def test_all_tied_winners_are_named():
    assert words(rank(board([0.9] * 5 + [0.1], [0.9] * 5 + [0.1]))).startswith(
        "A, B, C, D and E share first place"
    )


def test_one_win_is_not_called_most_often():
    def pair(names):
        return Leaderboard.from_precision_recall([0.9, 0.5], [0.9, 0.5], names=names)

    assert "most often" not in words(betastar.study({"x": pair("AB"), "y": pair("CD")}))
    twice = betastar.study(dict(enumerate(map(pair, ["AB", "AC", "DB", "DC"]))))
    assert words(twice).startswith("A and D are each first most often, in 2 of 4 groups.")


def test_scikit_learn_is_cited_only_where_it_gives_the_score():
    counts = {
        "method": [*"AABB"],
        "class_": [*"xyxy"],
        "tp": [3, 1, 2, 2],
        "fp": [1, 0, 2, 1],
        "fn": [1, 3, 2, 2],
    }
    found, decided = (betastar.CountTable.from_counts(**counts, tn=tn) for tn in (None, [5, 6, 4, 5]))
    assert "fbeta_score" in words(rank(decided, average="macro"))
    assert "fbeta_score" not in words(rank(found, average="macro"))
    assert "seqeval" in words(rank(replace(found, matched="tags"), average="micro"))
    assert "seqeval" not in words(rank(replace(found, matched="tags"), average="macro"))
