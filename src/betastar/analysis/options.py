"""What can be asked of a ranking, whatever was counted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from betastar.analysis.audit import check_recall_share
from betastar.errors import InputError
from betastar.model.arguments import check_beta, several
from betastar.model.averaging import check_average
from betastar.model.counts.table import Average, Empty
from betastar.spelling import option

if TYPE_CHECKING:
    from betastar.analysis.resampling.resampler import Resampler

RESAMPLE_LIMIT = 1_000_000


@dataclass
class RankOptions:
    """Checked when made, so that a long count is not wasted. `api.parameters` explains each."""

    average: Average | None = None
    empty: Empty | None = None
    each_class: bool = False
    at: float | None = None
    betas: Sequence[float] = ()
    recall_share: float | None = None
    scores: Sequence[str] = ()
    roc: bool = False
    resamples: int | None = None
    seed: int = 0
    confidence: float = 0.95
    require_recall: float | None = None
    require_false_alarm_rate: float | None = None
    hardest: int = 5
    resampler: "Resampler | None" = None
    """Made of `resamples`, `seed` and `confidence`. Copies of the options share it, and so its draws."""

    def __post_init__(self) -> None:
        self.scores = several(self.scores)
        for beta in [*self.betas, self.at or 0]:
            check_beta(beta)
        check_recall_share(self.recall_share or 0)
        check_average(self.average, self.empty, self.each_class)
        _check_resampling(self.resamples, self.seed, self.confidence)
        _check_required("require_recall", self.require_recall, 0.97)
        _check_required("require_false_alarm_rate", self.require_false_alarm_rate, 0.02)
        if self.hardest < 0:
            raise InputError(f"{option('hardest')} is {self.hardest}. Give a whole number from 0 up.")
        if self.resamples is not None and self.resampler is None:
            from betastar.analysis.resampling.resampler import Resampler

            self.resampler = Resampler(int(self.resamples), int(self.seed), self.confidence)


def _check_resampling(resamples: int | None, seed: int, confidence: float) -> None:
    is_usable = isinstance(resamples, int | np.integer) and 1 <= resamples <= RESAMPLE_LIMIT
    if resamples is not None and not is_usable:
        raise InputError(
            f"The number of resamples is {resamples}. "
            f"Give a whole number from 1 to {RESAMPLE_LIMIT:,}, such as 1000."
        )
    if not 0 < confidence < 1:
        raise InputError(f"The confidence level is {confidence:g}. Give one between 0 and 1, such as 0.95.")
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give a whole number from 0 up.")


def _check_required(keyword: str, share: float | None, example: float) -> None:
    if share is not None and not 0 < share < 1:
        raise InputError(
            f"{option(keyword)} is {share:g}. Give a share above 0 and below 1, such as {example} for "
            f"{example:.0%}. No test set can show that nothing will ever go wrong."
        )
