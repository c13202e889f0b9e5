import numpy as np
import pytest
from sklearn.metrics import fbeta_score, multilabel_confusion_matrix, precision_score, recall_score

import betastar
from betastar import CountTable, InputError
from betastar.model.counts.outcomes import CaseLabels

CLASSES = ("a", "b", "c", "d")


@pytest.fixture
def labels():
    rng = np.random.default_rng(0)
    truth = rng.choice(5, 300, p=[0.2, 0.4, 0.25, 0.1, 0.05])
    predicted = [np.where(rng.random(300) < skill, truth, rng.integers(5, size=300)) for skill in (0.3, 0.7)]
    return CaseLabels(truth, predicted, len(CLASSES))


def sets(labels):
    return np.eye(5, dtype=int)[labels][:, 1:]


def in_long_form(labels, **more):
    rows = [
        (f"m{method}", case, CLASSES[class_], true * said, (1 - true) * said, true * (1 - said))
        for method, guess in enumerate(labels.predicted)
        for (case, class_), true in np.ndenumerate(sets(labels.truth))
        if (said := sets(guess[[case]])[0, class_]) or true or not class_
    ]
    columns = dict(zip(["method", "case", "class_", "tp", "fp", "fn"], zip(*rows, strict=True), strict=True))
    return CountTable.from_counts(**columns, **{name: of(columns) for name, of in more.items()})


def test_counts_by_class_are_scikit_learns(labels):
    found = labels.by_class()
    for method, guess in enumerate(labels.predicted):
        expected = multilabel_confusion_matrix(labels.truth, guess, labels=[1, 2, 3, 4]).reshape(4, 4)
        assert (expected == np.array([found.tn, found.fp, found.fn, found.tp])[..., method].T).all()


def test_labels_and_cells_hold_the_same(labels):
    rows = np.array([7, 3, 250, 11])
    for change in (
        lambda outcomes: outcomes,
        lambda outcomes: outcomes.of_cases(rows),
        lambda outcomes: outcomes.of_class(2),
    ):
        one, other = change(labels), change(labels.as_cells())
        for way in ("by_class", "by_case"):
            for name, counts in getattr(other, way)().columns().items():
                assert (counts == getattr(getattr(one, way)(), name)).all()


@pytest.mark.parametrize("average", ["micro", "macro", "weighted", "samples"])
def test_averages_are_scikit_learns(labels, average):
    more = {"zero_division": 1} if average == "samples" else {}
    expected = [
        fbeta_score(sets(labels.truth), sets(guess), beta=0.7, average=average, **more)
        for guess in labels.predicted
    ]
    for table in (CountTable(("m0", "m1"), labels, CLASSES), in_long_form(labels)):
        assert betastar.rank(table, average=average, at=0.7).ranking.scores == pytest.approx(expected)


def test_macro_rates_are_the_mean_precision_and_recall(labels):
    board = betastar.rank(in_long_form(labels), average="macro-rates").board
    for rates, score in ((board.precision, precision_score), (board.recall, recall_score)):
        assert rates == pytest.approx(
            [score(sets(labels.truth), sets(guess), average="macro") for guess in labels.predicted]
        )


def test_groups_and_classes_are_ranked_apart(labels):
    table = in_long_form(labels, group=lambda columns: {"half": np.array(columns["case"]) % 2})
    study = betastar.rank(table, each_class=True)
    counts = {tuple(key.values()): verdict.board.counts for key, verdict in study.groups}
    assert len(counts) == 8
    assert counts["1", "b"].tp[1] == ((labels.truth == 2) & (labels.predicted[1] == 2))[1::2].sum()


def test_empty_cases_score_or_are_skipped():
    table = CountTable.from_counts(
        method=[*"AABB"], case=[*"xyxy"], tp=[3, 0, 4, 0], fp=[1, 0, 0, 5], fn=[1, 0, 0, 0]
    )
    assert betastar.rank(table, average="samples", at=1).ranking.scores == pytest.approx([0.875, 0.5])
    verdict = betastar.rank(table, average="samples", empty="skip", at=1)
    assert verdict.ranking.scores == pytest.approx([0.75, 1])
    assert "1 case with nothing to find" in " ".join(str(verdict).split())


@pytest.mark.parametrize(
    ("columns", "asked", "words"),
    [
        ({"case": [*"xyxz"]}, {}, '"A" has no row for the case "z"'),
        ({"case": [*"xxxx"]}, {}, '"A" has several rows for the case "x"'),
        ({"class_": [*"xyxz"]}, {}, '"A" has no row for the class "z"'),
        ({"case": [*"xyxy"], "cluster": [1, 2, 2, 2]}, {}, '"x" is in several clusters'),
        ({"case": [*"xyx"]}, {}, "one value for each row"),
        ({"case": [*"xyxy"]}, {"average": "macro"}, "no classes.*class_column"),
        ({"class_": [*"xyxy"]}, {"average": "samples"}, "no cases"),
        ({"class_": [*"xyxy"]}, {}, "average='macro'"),
        ({"class_": [*"xyxy"]}, {"average": "mean"}, "no average"),
        ({"class_": [*"xyxy"]}, {"average": "macro", "each_class": True}, "Give one of them"),
        ({"class_": [*"xyxy"]}, {"average": "macro", "resamples": 10}, "totals"),
    ],
)
def test_what_cannot_be_ranked_is_refused(columns, asked, words):
    with pytest.raises(InputError, match=words):
        betastar.rank(
            CountTable.from_counts(method=[*"AABB"], tp=[1] * 4, fp=[1] * 4, fn=[1] * 4, **columns), **asked
        )
