"""Scores, judged over all thresholds and at one."""

from dataclasses import dataclass, field
from typing import Literal

from betastar.core.binomial import recall_lower_bound
from betastar.core.sweep import Sweep, mirror
from betastar.errors import InputError
from betastar.model.groups import Key
from betastar.model.result import Result
from betastar.model.study import Study
from betastar.model.verdict import Verdict

Comparison = Literal[">=", "<="]


@dataclass(frozen=True)
class OperatingPoint:
    """A case is flagged when `score comparison threshold` holds."""

    threshold: float
    comparison: Comparison
    tp: int
    fp: int
    fn: int
    tn: int

    @property
    def recall(self) -> float:
        return self.tp / (self.tp + self.fn)

    @property
    def precision(self) -> float | None:
        return self.tp / (self.tp + self.fp) if self.tp + self.fp else None

    @property
    def false_alarm_rate(self) -> float | None:
        return self.fp / (self.fp + self.tn) if self.fp + self.tn else None

    @property
    def recall_lower_bound(self) -> float:
        """Clopper and Pearson's, one-sided, at 95%."""
        return recall_lower_bound(self.tp, self.fn)


@dataclass(frozen=True)
class HardCase:
    """A positive, and what follows from giving it up along with those that are as hard or harder."""

    id: str
    score: float
    misses: int
    false_alarms_saved: int
    """Against missing nothing."""
    false_alarms_left: int
    threshold: float | None
    """The one that misses just those. None if no positive is left."""


@dataclass(frozen=True, eq=False)
class Curve:
    """Every operating point of one method. Where low scores are positive, the sweep is of their mirror."""

    sweep: Sweep = field(repr=False)
    comparison: Comparison

    def at_recall(self, min_recall: float = 1) -> OperatingPoint:
        """The point with the fewest false alarms that reaches a recall, and then the most recall."""
        return self.at_step(self.sweep.step_at_recall(check_share("The recall to reach", min_recall)))

    def at_best_f(self, beta: float = 1) -> OperatingPoint:
        """The point with the highest F_β, and then the most recall."""
        if not beta >= 0:
            raise InputError(f"β is {beta:g}. Give a number from 0 up.")
        return self.at_step(self.sweep.step_at_best_f(beta))

    def at_step(self, step: int) -> OperatingPoint:
        sweep = self.sweep
        threshold = sweep.thresholds[step] if self.comparison == ">=" else mirror(sweep.thresholds[step])
        tp, fp = int(sweep.tp[step]), int(sweep.fp[step])
        return OperatingPoint(
            threshold.item(), self.comparison, tp, fp, int(sweep.positives) - tp, sweep.negatives - fp
        )


@dataclass(frozen=True, eq=False)
class Scorer:
    """One method in one group. Without negatives the areas are None."""

    method: str
    group: Key
    auroc: float | None
    average_precision: float | None
    partial_auroc: float | None
    operating_point: OperatingPoint
    hardest: tuple[HardCase, ...] = field(repr=False)
    """The positives that look most like negatives, the worst first."""
    curve: Curve = field(repr=False)


@dataclass(frozen=True, eq=False, repr=False)
class ScoreRanking(Result):
    scorers: tuple[Scorer, ...]
    board: Verdict | Study
    """The ranking of the methods at their operating points."""
    min_recall: float | None
    """The recall that each threshold was chosen for. None if the threshold was given."""
    max_fpr: float
    betas: tuple[float, ...]
    """Those whose best thresholds were asked for."""
    wanted_bounds: tuple[float, ...]
    """The recalls that a test set is to show."""
    source: str = ""

    def __repr__(self) -> str:
        return f"ScoreRanking({len(self.scorers)} scorers)"


def check_share(name: str, share: float) -> float:
    if not 0 < share <= 1:
        raise InputError(f"{name} is {share:g}. Give a share above 0 and at most 1, such as 0.95.")
    return share
