"""The same predictions judged in several units: by image, by pixel and by defect, say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from betastar.model.counts.table import CountTables
from betastar.model.counts.targets import Targets
from betastar.model.results.base import RankingResult
from betastar.model.results.study import Study
from betastar.model.results.verdict import Verdict


@dataclass(frozen=True, eq=False, repr=False)
class UnitRanking(RankingResult):
    """A ranking for each unit, or None where the unit has no positive."""

    units: Mapping[str, Verdict | Study | None]
    tally: CountTables
    """What was counted, which `betastar.rank` can rank again in other ways."""
    notes: tuple[str, ...] = ()

    @property
    def methods(self) -> tuple[str, ...]:
        return self.tally.shared.methods

    @property
    def targets(self) -> Targets | None:
        return self.tally.targets

    @property
    def source(self) -> str:
        return self.tally.shared.source

    @property
    def is_grouped(self) -> bool:
        return any(isinstance(ranking, Study) for ranking in self.units.values())

    def ranks(self, unit: str) -> Sequence[float] | None:
        """Each method's rank in the order of `methods`; with groups, its mean rank."""
        found = self.units[unit]
        if isinstance(found, Study):
            means = {mean.method: mean.mean_rank for mean in found.mean_ranks}
            return [means[method] for method in self.methods]
        return None if found is None else found.ranking.ranks.tolist()

    def first(self, unit: str) -> list[str]:
        """The methods that share the best rank."""
        ranks = self.ranks(unit) or ()
        best = min(ranks, default=None)
        return [self.methods[method] for method, rank in enumerate(ranks) if rank == best]

    def __repr__(self) -> str:
        return f"UnitRanking({len(self.methods)} methods, by {', '.join(self.units)})"
