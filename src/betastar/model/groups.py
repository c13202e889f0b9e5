"""Many leaderboards, one for each group: a video, a data set, a class."""

from dataclasses import dataclass

from betastar.model.counts.table import CountTable, Key
from betastar.model.leaderboard import Leaderboard

GROUP_LIMIT = 20_000


def label(key: Key) -> str:
    return ", ".join(key.values())


@dataclass(frozen=True)
class Skipped:
    """A group that cannot be ranked."""

    group: Key
    reason: str


@dataclass(frozen=True, eq=False)
class Groups:
    """The leaderboards of a study, in the order in which they were met."""

    boards: tuple[tuple[Key, Leaderboard], ...]
    skipped: tuple[Skipped, ...] = ()
    source: str = ""
    notes: tuple[str, ...] = ()
    table: CountTable | None = None
    """The counts of each case and class in all the groups, where they are known."""
    are_named: bool = True
    """Whether the user asked for these groups. Those that are read off a header may share their cases."""

    @property
    def are_tasks(self) -> bool:
        """Whether they may be taken as independent. The seeds of one data set are not, nor are classes."""
        are_classes = any(board.origin and board.origin.only_class is not None for _, board in self.boards)
        return self.are_named and not are_classes and all(len(key) == 1 for key, _ in self.boards)

    def __repr__(self) -> str:
        return f"Groups({len(self.boards)} leaderboards, {len(self.skipped)} skipped)"
