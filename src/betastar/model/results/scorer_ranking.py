"""The result of every source that needs a threshold: scores, maps, boxes and events."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, partial

import betastar
from betastar.core.thresholds.fingerprint import sample_of
from betastar.errors import InputError
from betastar.model.counts.table import CountTable, CountTables
from betastar.model.results.base import RankingResult
from betastar.model.results.scorer import Scorer
from betastar.model.results.study import Study
from betastar.model.results.units import UnitRanking
from betastar.model.results.verdict import Verdict
from betastar.model.scored import Terms
from betastar.model.thresholds import Threshold, ThresholdRule, Thresholds
from betastar.spelling import option

OLD_FILE = "This thresholds file is of version 1, which holds no options, so those given here apply."


@dataclass(frozen=True, eq=False, repr=False)
class ScoreRanking(RankingResult):
    """A scorer for each group and method, the rule that set its threshold, and the ranking at those."""

    scorers: tuple[Scorer, ...]
    rule: ThresholdRule
    terms: Terms
    ranking: Verdict | Study | UnitRanking
    set_name: str
    """A name that tells these cases from others, such as "inspection/truth"."""
    cases: int
    chosen_here: tuple[str, ...]
    """The methods whose thresholds were chosen on these cases, in this run or in one that saved them."""
    partly_chosen_here: tuple[str, ...]
    """Those whose saved thresholds were chosen on a set that shares cases with this one."""
    _fingerprints: Callable[[], Mapping[str, str]]
    max_fpr: float | None = None
    """Where the partial areas end, if there are any."""
    betas: tuple[float, ...] = ()
    """Those whose best thresholds were asked for."""
    wanted_bounds: tuple[float, ...] = ()
    """The recalls that a test set is to show."""
    _date: date = field(default_factory=date.today)

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(scorer.method for scorer in self.scorers))

    @property
    def has_image_thresholds(self) -> bool:
        """Whether whole images are flagged at other thresholds than pixels are."""
        return any(scorer.image_threshold not in (None, scorer.threshold) for scorer in self.scorers)

    @property
    def unit(self) -> str:
        """What an operating point counts, such as "defect"."""
        return self.terms.unit

    @property
    def deciding_unit(self) -> str:
        """The one by which the thresholds were set."""
        return self.terms.deciding_unit

    @property
    def units(self) -> Mapping[str, Verdict | Study | None]:
        """The ranking in each unit, or None where the unit has no positive."""
        return self.ranking.units if isinstance(self.ranking, UnitRanking) else {self.unit: self.ranking}

    @property
    def board(self) -> Verdict | Study | None:
        """The ranking in the unit by which the thresholds were set."""
        return self.units[self.deciding_unit]

    def first(self, unit: str) -> list[str]:
        """The methods that share the best rank; with groups, the best mean rank."""
        ranking = self.units[unit]
        if isinstance(ranking, Study):
            best = min((method.mean_rank for method in ranking.mean_ranks), default=None)
            return [method.method for method in ranking.mean_ranks if method.mean_rank == best]
        return ranking.first if ranking else []

    def ranks(self, unit: str) -> Sequence[float] | None:
        """Each method's rank in one of several units; with groups, its mean rank."""
        return self.ranking.ranks(unit) if isinstance(self.ranking, UnitRanking) else None

    @property
    def tally(self) -> CountTable | CountTables:
        """The counts on each case at the thresholds in use, which `betastar.rank` can rank again."""
        if self.ranking.tally is None:
            raise InputError(
                "Some methods have no scores for some classes, so one table cannot hold the counts. "
                f"Pick the methods with {option('methods')}."
            )
        return self.ranking.tally

    @property
    def source(self) -> str:
        return self.ranking.source

    @property
    def notes(self) -> tuple[str, ...]:
        """What was read, and what was left out."""
        if self.rule.saved and self.rule.saved.counting is None:
            return *self.ranking.notes, OLD_FILE
        return self.ranking.notes

    @property
    def comparison(self) -> str:
        """A score is flagged when it is ">=" the threshold, or "<="."""
        return self.rule.comparison

    @property
    def min_recall(self) -> float | None:
        """The recall that each threshold was chosen for in this run, if it was."""
        return None if self.rule.aim is None else self.rule.aim.min_recall

    @property
    def curves_count_as_ranked(self) -> bool:
        """Whether a curve's misses are the operating point's. Not so for maps that are matched by IoU."""
        return self.rule.counting.match != "iou"

    @cached_property
    def thresholds(self) -> Thresholds:
        """Those in use, to save or to pass to the next call. Applied ones still say how they were chosen."""
        rule, unit = self.rule, self.deciding_unit
        if rule.saved:
            return rule.saved
        entries = (
            Threshold(
                scorer.method, scorer.group, scorer.threshold, scorer.image_threshold, scorer.counts[unit]
            )
            for scorer in self.scorers
        )
        found = rule.found_scores((scorer.method, scorer.curve.sweep) for scorer in self.scorers)
        return Thresholds(
            command=rule.command,
            comparison=rule.comparison,
            aim=rule.aim,
            unit=unit,
            entries=tuple(entries),
            source=self.set_name,
            cases=self.cases,
            date=self._date.isoformat(),
            betastar=betastar.__version__,
            counting=rule.counting,
            fingerprints=self._fingerprints(),
            sampled_scores={method: sample_of(scores) for method, scores in found.items()},
        )

    def __getstate__(self) -> dict[str, object]:
        """A copy takes the fingerprints, and not the whole source that they come from."""
        return vars(self) | {"_fingerprints": partial(dict, self._fingerprints())}

    def __repr__(self) -> str:
        return f"ScoreRanking({len(self.scorers)} scorers)"
