"""The scores of cases as a source of thresholds.

The reader gives a `Task` of two classes for each group or class. `ScoreSource` sweeps each method's scores in
each, and once `thresholds/scorers` has set the thresholds, `count` makes a leaderboard of each task.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from betastar.core.arrays import Bools, Ints, end_to_end
from betastar.core.grouping import group_by
from betastar.core.threads import mapped
from betastar.core.thresholds.fingerprint import fingerprint
from betastar.core.thresholds.sweep import Sweep
from betastar.model.averaging import GroupBoard, assemble
from betastar.model.counts.choice import ThresholdSteps
from betastar.model.counts.outcomes import CaseLabels, CellCounts, Outcomes
from betastar.model.counts.table import CountTable
from betastar.model.groups import Groups
from betastar.model.leaderboard import Leaderboard
from betastar.model.scored import Findings, Items, Measure, ScoredUnit, Tally, Terms
from betastar.model.thresholds import Aim, Threshold, ThresholdRule
from betastar.readers.cases.scores import ScoredCases, Task

BoardsOf = Callable[[CountTable], Iterator[GroupBoard]]
_NEEDS = "Without negative cases there can be no false alarm, and the three areas are undefined."
MEASURES = (
    Measure("auroc", "AUROC", needs=_NEEDS),
    Measure("average_precision", "Average precision"),
    Measure("partial_auroc", "Partial AUROC"),
)


class ScoreSource:
    """With `keeps_all`, a group without positives is counted too, since it must get an outcome."""

    def __init__(
        self, cases: ScoredCases, rule: ThresholdRule, max_fpr: float, boards: BoardsOf, keeps_all: bool
    ) -> None:
        self.rule, self.max_fpr, self.boards = rule, max_fpr, boards
        self.source, self.notes, self.by_class = cases.source, cases.notes, rule.counting.each_class
        self.tasks = list(cases.tasks())
        self.counted = [task for task in self.tasks if task.scores and (keeps_all or task.truth.any())]
        self.rows = [(task, method) for task in self.counted for method in task.scores]
        self.cases = len(cases.truth)
        self.units = mapped(self._scored, self.rows, self.cases)
        caption = f"Partial AUROC runs up to a false alarm rate of {max_fpr:g}, and is 0.5 by chance."
        self.terms = Terms(
            "positive", "positive", MEASURES, "Areas under the curves", caption, negative="negative"
        )
        if self.tasks[0].classes:
            # A requirement's rate is that of whole cases, which this must not be taken for.
            self.terms = replace(self.terms, negative="negative label", rate="Rate by label")

    def count(self, thresholds: Sequence[Threshold], aim: Aim | None) -> tuple[Tally, Sequence[Findings]]:
        flags = [
            self.rule.flags(task.scores[method], entry.threshold)
            for (task, method), entry in zip(self.rows, thresholds, strict=True)
        ]
        remaining = iter(flags)
        by_task = {id(task): list(islice(remaining, len(task.scores))) for task in self.counted}

        def findings(index: int) -> Findings:
            return self._findings(*self.rows[index], self.units[index].sweep, flags[index])

        boards = ((task.key, self._board(task, by_task.get(id(task), []), aim)) for task in self.tasks)
        tally = assemble(boards, self.source, self.notes)
        has_same_methods = len({tuple(task.scores) for task in self.counted}) == 1
        if isinstance(tally, Groups) and has_same_methods:
            tally = replace(tally, table=self._table(self.counted, list(by_task.values()), aim))
        return tally, mapped(findings, range(len(self.rows)), self.cases)

    def fingerprints(self) -> Mapping[str, str]:
        rows = group_by(((task, method) for task in self.tasks for method in task.scores), lambda row: row[1])
        return {
            method: fingerprint(
                np.concatenate([task.scores[method][task.truth] for task, _ in tasks]),
                np.concatenate([task.scores[method][~task.truth] for task, _ in tasks]),
            )
            for method, tasks in rows.items()
        }

    def _scored(self, row: tuple[Task, str]) -> ScoredUnit:
        task, method = row
        clusters = task.clusters
        if clusters is None and task.classes:
            clusters = np.arange(_cases(task))  # The labels of one case are not independent.
        sweep = Sweep.of(task.truth, self.rule.rising(task.scores[method]))
        return ScoredUnit(method, task.key, sweep, partial(_steps, [task], self.rule, method), clusters)

    def _board(self, task: Task, flags: Sequence[Bools], aim: Aim | None) -> Leaderboard | str:
        if not task.scores:
            return "No column holds scores for this class."
        if not task.truth.any():
            return "No case is positive, so recall is undefined."
        table = replace(self._table([task], [flags], aim), groups=())
        # As the board of a class, it tells a study that the other classes share its cases.
        return next(self.boards(replace(table, classes=("positive",)) if self.by_class else table))[1]

    def _findings(self, task: Task, method: str, sweep: Sweep, flags: Bools) -> Findings:
        tp, positives = int(np.count_nonzero(flags & task.truth)), int(sweep.positives)
        fp, negatives = int(np.count_nonzero(flags)) - tp, len(flags) - positives
        areas: Sequence[float | None] = [None] * len(MEASURES)
        if positives and negatives:
            areas = sweep.auroc(), sweep.average_precision(), sweep.auroc(self.max_fpr)
        return Findings(
            sweep=sweep,
            swept_alarms=fp,
            counts={"positive": {"tp": tp, "fp": fp, "fn": positives - tp, "tn": negatives - fp}},
            measures={measure.key: area for measure, area in zip(MEASURES, areas, strict=True)},
            positives=partial(_items, task, self.rule, method, are_positive=True),
            alarms=partial(_items, task, self.rule, method, are_positive=False),
            negatives=negatives,
            auroc=areas[0],
        )

    def _table(self, tasks: Sequence[Task], flags: Sequence[Sequence[Bools]], aim: Aim | None) -> CountTable:
        """Some groups end to end, given what each method flags in each."""
        methods, classes = tuple(tasks[0].scores), tasks[0].classes
        predicted = list(map(end_to_end, zip(*flags, strict=True)))
        outcomes: Outcomes = CaseLabels(end_to_end([task.truth for task in tasks]), predicted)
        if classes:
            by_row = outcomes.as_cells().counts
            outcomes = CellCounts.dense(by_row.map(lambda rows: rows.reshape(-1, len(classes), len(methods))))
        starts = np.cumsum([0, *map(_cases, tasks)])
        clusters = [task.clusters for task in tasks if task.clusters is not None]
        return CountTable(
            methods,
            outcomes,
            classes,
            _CaseNames(tasks, starts),
            clusters=end_to_end(clusters) if clusters else None,
            groups=tuple(
                (task.key, np.arange(*starts[at : at + 2])) for at, task in enumerate(tasks) if task.key
            ),
            choice=self.rule.choice(aim, partial(_steps_by_place, tasks, self.rule)),
            source=self.source,
            best_f=self.rule.best_f,
        )


@dataclass(frozen=True, eq=False)
class _CaseNames(Sequence[str]):
    """They are looked up only when they are written."""

    tasks: Sequence[Task]
    starts: Ints

    def __getitem__(self, index):  # type: ignore[no-untyped-def]
        if index >= len(self):
            raise IndexError(index)
        task = bisect_right(self.starts, index) - 1
        return self.tasks[task].case(int(index - self.starts[task]))

    def __len__(self) -> int:
        return int(self.starts[-1])


def _cases(task: Task) -> int:
    return len(task.truth) // (len(task.classes) or 1)


def _items(task: Task, rule: ThresholdRule, method: str, are_positive: bool) -> Items:
    rows, width = np.flatnonzero(task.truth if are_positive else ~task.truth), len(task.classes)

    def name(index: int) -> str:
        case, class_ = divmod(int(rows[index]), width or 1)
        return f"{task.case(case)} ({task.classes[class_]})" if width else task.case(case)

    return Items(rule.rising(task.scores[method][rows]), rows // width if width else rows, name=name)


def _steps(tasks: Sequence[Task], rule: ThresholdRule, method: str) -> ThresholdSteps:
    truth, width = end_to_end([task.truth for task in tasks]), len(tasks[0].classes)
    scores = rule.rising(end_to_end([task.scores[method] for task in tasks]))
    case, class_ = np.divmod(np.arange(len(truth)), width or 1)
    positives = truth.reshape(-1, width or 1).sum(axis=1)
    return ThresholdSteps(case, class_, scores, truth, ~truth, positives, class_[truth] if width else None)


def _steps_by_place(tasks: Sequence[Task], rule: ThresholdRule, method: int) -> ThresholdSteps:
    return _steps(tasks, rule, list(tasks[0].scores)[method])
