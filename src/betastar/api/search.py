"""A fair choice among the candidates of a scikit-learn search."""

import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, ClassVar, cast

import numpy as np

from betastar.analysis.ranking import ranking_at
from betastar.api.rank import rank
from betastar.core.arrays import Floats
from betastar.counting.labels import label_table
from betastar.errors import InputError
from betastar.model.averaging import MEANS_OF_CLASSES, leaderboards
from betastar.model.counts.confusion import Counts
from betastar.model.counts.outcomes import CellCounts
from betastar.model.counts.table import Average, CountTable
from betastar.model.leaderboard import Leaderboard
from betastar.readers.cases import CaseOptions

COUNTS = ("tp", "fp", "fn", "tn")
AVERAGES = "binary", "micro", *MEANS_OF_CLASSES
_OF_A_CLASS = re.compile(rf"mean_test_(?P<average>{'|'.join(AVERAGES)})_tp_(?P<name>.*)", re.DOTALL)


class _Refit(str):
    """scikit-learn calls `refit` to pick the winner, and `search.score()` looks its metric up under it."""

    def __call__(self, cv_results: Mapping[str, Any]) -> int:
        """The index of the winner, or of the first among those that tie."""
        winner = rank(FairSearch.leaderboard(cv_results)).ranking.order[0]
        return int(np.flatnonzero(np.isfinite(cv_results["mean_test_tp"]))[winner])


@dataclass(frozen=True)
class FairSearch:
    """Makes a search pick the candidate that is first at the optimal β of all its candidates.

        fair = FairSearch()
        GridSearchCV(model, grid, scoring=fair.scoring, refit=fair.refit)

    Each candidate's counts are summed over the folds. One that failed in any fold is left out.
    The search's own `score` is F1, under the same average.

    Args:
        pos_label: The positive label, if not 1 or True; or with an average, the classes to take.
        average: For several classes: macro, weighted, micro or macro-rates.
    """

    pos_label: object = None
    average: Average = "binary"
    refit: ClassVar[_Refit] = _Refit("f1")

    def __post_init__(self) -> None:
        if self.average not in AVERAGES:
            raise InputError(f'A search has no average "{self.average}". Choose among {", ".join(AVERAGES)}.')

    def scoring(self, estimator: Any, features: object, y_true: object) -> dict[str, float]:
        """The counts of one candidate on one fold, and its F1."""
        try:
            y_pred = estimator.predict(features)
        except Exception as error:
            # scikit-learn allows for a candidate that fails to fit, but this would end the search.
            warnings.warn(f"{estimator} failed to predict, so it has no score: {error}", stacklevel=2)
            return dict.fromkeys(self._scores(estimator, y_true, y_true), np.nan)
        return self._scores(estimator, y_true, y_pred)

    def _scores(self, estimator: object, y_true: object, y_pred: object) -> dict[str, float]:
        true, predicted = np.asarray(y_true), np.asarray(y_pred)
        cases = np.arange(len(predicted))
        if true.size == len(true):
            # A fold may lack a class that the candidate has learned, so each gets a case that is not counted.
            learned = np.asarray(getattr(estimator, "classes_", np.unique(predicted)))
            true, predicted = np.append(true, learned), np.append(predicted, learned)
        table = label_table(true, predicted, CaseOptions(pos_label=self.pos_label, average=self.average))
        table = replace(table, outcomes=table.outcomes.of_cases(cases), cases=None)
        totals = table.outcomes.by_class()
        scores = {role: float(column.sum()) for role, column in totals.columns().items()}
        if self.average != "binary":
            scores.pop("tn", None)
            for role in ("tp", "fp", "fn"):
                by_class = zip(table.classes, totals.columns()[role][:, 0].tolist(), strict=True)
                scores |= {f"{self.average}_{role}_{name}": count for name, count in by_class}
        has_positives = scores["tp"] + scores["fn"] > 0
        return scores | {"f1": float(ranking_at(_board(table), 1).scores[0]) if has_positives else 0.0}

    @staticmethod
    def leaderboard(cv_results: Mapping[str, Any]) -> Leaderboard:
        """The candidates in a search's `cv_results_`, named by their parameters."""
        is_done = np.isfinite(cv_results.get("mean_test_tp", []))
        if not is_done.any():
            raise InputError(
                "No candidate has counts. Search with scoring=FairSearch().scoring, and with "
                'error_score="raise" to see why a candidate fails.'
            )
        folds = [key.removesuffix("tp") for key in cv_results if re.fullmatch(r"split\d+_test_tp", key)]

        def summed(metric: str) -> Floats:
            return np.asarray(np.sum([cv_results[fold + metric] for fold in folds], axis=0)[is_done])

        names = tuple(
            ", ".join(f"{key}={value}" for key, value in params.items())
            for params in compress(cv_results["params"], is_done)
        )
        of_classes = list(filter(None, map(_OF_A_CLASS.fullmatch, cv_results)))
        if not of_classes:
            return Leaderboard.from_counts(**{role: summed(role) for role in COUNTS}, names=names)
        average = cast(Average, of_classes[0]["average"])
        classes = tuple(metric["name"] for metric in of_classes)

        def by_class(role: str) -> Floats:
            """As (one case, classes, candidates)."""
            return np.array([[summed(f"{average}_{role}_{name}") for name in classes]])

        counts = Counts(by_class("tp"), by_class("fp"), by_class("fn"))
        if ((counts.tp + counts.fn).sum(axis=(0, 1)) != summed("tp") + summed("fn")).any():
            raise InputError("The first fold lacks a class of the others. List all the classes in pos_label.")
        return _board(CountTable(names, CellCounts.dense(counts), classes, case_noun=None, average=average))


def _board(table: CountTable) -> Leaderboard:
    board = leaderboards(table)
    assert isinstance(board, Leaderboard)
    return board
