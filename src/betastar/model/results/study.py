"""What is found about many leaderboards together."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from betastar.model.counts.table import CountTable, Key
from betastar.model.groups import Skipped
from betastar.model.results.base import RankingResult
from betastar.model.results.verdict import Verdict

NEAR_F1 = 0.5, 2.0


@dataclass(frozen=True)
class Summary:
    """Over the groups that have a contested pair. Correlations are Pearson's, between logarithms."""

    groups_with_beta: int
    near_f1: int = 0
    beta_min: float | None = None
    beta_max: float | None = None
    pooled_beta: float | None = None
    mean_optimality_pooled: float | None = None
    mean_optimality: Mapping[str, float] = field(default_factory=dict)
    """For the label of each audit."""
    heuristic_correlation: float | None = None
    class_ratio_correlation: float | None = None

    @property
    def mean_optimality_f1(self) -> float | None:
        return self.mean_optimality.get("F1")


@dataclass(frozen=True)
class MeanRank:
    method: str
    mean_rank: float
    """Methods that tie in a group share the mean of their places there: 1, 2.5, 2.5, 4."""
    first_places: int
    """Shared ones too."""


@dataclass(frozen=True)
class RankTest:
    """What the mean ranks show, if the groups are taken as a sample of all such groups."""

    p_value: float
    """Whether the mean ranks differ at all, by a permutation test after Friedman's."""
    confidence: float
    could_be_first: tuple[str, ...]
    """The methods that the groups cannot rule out as having the best mean rank, best first."""


@dataclass(frozen=True, eq=False, repr=False)
class Study(RankingResult):
    """A verdict for each group, and what they show together."""

    groups: tuple[tuple[Key, Verdict], ...]
    skipped: tuple[Skipped, ...]
    summary: Summary
    mean_ranks: tuple[MeanRank, ...]
    """Best first, over the `complete_groups`: those that every method entered."""
    complete_groups: int
    source: str = ""
    notes: tuple[str, ...] = ()
    tally: CountTable | None = None
    """What was counted, if not only totals. `betastar.rank` can rank it again in other ways."""
    rank_test: RankTest | None = None
    """None unless the user named one column for the groups, and two methods entered two of them."""

    @property
    def verdicts(self) -> list[Verdict]:
        return [verdict for _, verdict in self.groups]

    def __repr__(self) -> str:
        return f"Study({len(self.groups)} groups, {len(self.skipped)} skipped, {self.summary})"


def verdicts_of(ranking: Verdict | Study | None) -> tuple[tuple[Key, Verdict], ...]:
    """Each with its group. A lone verdict has the empty key."""
    if ranking is None:
        return ()
    return ranking.groups if isinstance(ranking, Study) else (({}, ranking),)
