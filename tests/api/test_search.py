import pickle

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import fbeta_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from betastar import FairSearch, InputError, rank

FEATURES, CLASSES = make_classification(300, weights=[0.8], flip_y=0.15, random_state=0)
TRUTH = np.where(CLASSES, "NG", "OK")
FAIR = FairSearch(pos_label="NG")


def search(grid, cv=3):
    return GridSearchCV(LogisticRegression(), grid, scoring=FAIR.scoring, refit=FAIR.refit, cv=cv).fit(
        FEATURES, TRUTH
    )


def test_the_winner_has_the_best_f_at_the_candidates_own_beta():
    weights = [{"NG": weight} for weight in (0.3, 1, 2, 4, 12)]
    done = search({"class_weight": weights})
    beta = rank(FAIR.leaderboard(done.cv_results_)).beta
    guesses = [
        cross_val_predict(LogisticRegression(class_weight=weight), FEATURES, TRUTH, cv=3)
        for weight in weights
    ]
    assert done.best_index_ == np.argmax(
        [fbeta_score(TRUTH, guess, beta=beta, pos_label="NG") for guess in guesses]
    )


@pytest.mark.filterwarnings("ignore")
def test_a_candidate_that_fails_is_left_out():
    done = search({"tol": [-1, 1e9, 1e-4]})
    assert done.best_params_ == {"tol": 1e-4}
    assert FAIR.leaderboard(done.cv_results_).names == ("tol=1000000000.0", "tol=0.0001")


def test_a_fold_may_lack_positives():
    folds = [(train, test[TRUTH[test] == "OK"]) for train, test in KFold(2).split(TRUTH)]
    counts = FAIR.leaderboard(
        search({"max_iter": [100]}, [*folds, *KFold(2).split(TRUTH)]).cv_results_
    ).counts
    assert (counts.tp + counts.fn, counts.fp + counts.tn) == (CLASSES.sum(), 2 * (1 - CLASSES).sum())


@pytest.mark.parametrize("average", ["macro", "weighted"])
@pytest.mark.filterwarnings("ignore")
def test_several_classes(average):
    features, truth = make_classification(
        300, n_informative=4, n_classes=3, weights=[0.7, 0.2], random_state=0
    )
    fair, neighbours = FairSearch(average=average), [1, 5, 25, 999]
    grid = GridSearchCV(
        KNeighborsClassifier(), {"n_neighbors": neighbours}, scoring=fair.scoring, refit=fair.refit
    )
    verdict = rank(fair.leaderboard(grid.fit(features, truth).cv_results_))
    guesses = [cross_val_predict(KNeighborsClassifier(count), features, truth) for count in neighbours[:3]]
    expected = [fbeta_score(truth, guess, beta=verdict.beta, average=average) for guess in guesses]
    assert verdict.ranking.scores == pytest.approx(expected) and grid.best_index_ == np.argmax(expected)
    assert grid.score(features, truth) == pytest.approx(
        fbeta_score(truth, grid.predict(features), beta=1, average=average)
    )


def test_a_class_that_the_first_fold_lacks_is_not_lost():
    truth, rows = np.array([*"ababababcc"]), np.arange(10)
    fair, folds = FairSearch(average="macro"), [(rows[:4], rows[4:8]), (rows[:8], rows[8:])]
    grid = GridSearchCV(
        KNeighborsClassifier(), {"n_neighbors": [1]}, scoring=fair.scoring, refit=fair.refit, cv=folds
    )
    with pytest.raises(InputError, match="lacks a class"):
        grid.fit(rows[:, None], truth)


def test_results_of_another_scoring_are_refused():
    with pytest.raises(InputError, match="scoring="):
        FAIR.refit({"mean_test_score": [0.5]})


def test_a_search_scores_by_f1_and_can_be_nested():
    done = search({"C": [0.1, 1]})
    assert done.score(FEATURES, TRUTH) == pytest.approx(
        fbeta_score(TRUTH, done.predict(FEATURES), beta=1, pos_label="NG")
    )
    assert (cross_val_score(done, FEATURES, TRUTH, cv=2) > 0.3).all()
    assert pickle.loads(pickle.dumps(done)).score(FEATURES, TRUTH) == done.score(FEATURES, TRUTH)


def test_a_candidate_that_cannot_predict_is_left_out():
    grid = GridSearchCV(
        KNeighborsClassifier(), {"n_neighbors": [999, 5]}, scoring=FAIR.scoring, refit=FAIR.refit
    )
    with pytest.warns(UserWarning) as warned:
        assert grid.fit(FEATURES, TRUTH).best_params_ == {"n_neighbors": 5}
    assert "failed to predict" in str(warned[0].message)
