"""The one ranking step: from what any source counted to its result."""

from dataclasses import replace

from betastar.analysis.options import RankOptions
from betastar.analysis.requirement import judge
from betastar.analysis.study import study_of
from betastar.analysis.verdict import verdict_of
from betastar.model.averaging import OVER_CLASSES, leaderboards, no_parts
from betastar.model.counts.table import CountTable, CountTables
from betastar.model.groups import Groups
from betastar.model.leaderboard import Leaderboard, NoPositivesError
from betastar.model.results.study import Study
from betastar.model.results.units import UnitRanking
from betastar.model.results.verdict import Verdict
from betastar.model.runs import RunTable
from betastar.spelling import option

Source = CountTable | RunTable | Leaderboard | Groups


def analyse(source: Source, options: RankOptions) -> Verdict | Study:
    result = analyse_boards(_averaged_as_asked(source, options), options)
    if isinstance(source, CountTable):
        return replace(result, requirement=judge(source, options))
    return result


def analyse_boards(boards: Leaderboard | Groups, options: RankOptions) -> Verdict | Study:
    """For boards that are already averaged as the options ask."""
    return study_of(boards, options) if isinstance(boards, Groups) else verdict_of(boards, options)


def analyse_units(tables: CountTables, options: RankOptions) -> UnitRanking:
    """Each unit is ranked at its own β."""
    units: dict[str, Verdict | Study | None] = {}
    notes = list(tables.notes)
    asks_for_classes = options.each_class or options.average in OVER_CLASSES
    has_classes = any(table.classes for table in tables.values())
    only_iou = [name for name in options.scores if name.casefold() == "iou"]
    for unit, table in tables.items():
        # A unit that only tells positive from negative stays pooled, beside one that has the classes.
        stays_pooled = asks_for_classes and has_classes and not table.classes
        try:
            boards = _averaged_as_asked(table, _without_classes(options) if stays_pooled else options)
        except NoPositivesError:
            units[unit] = None
            continue
        possible = options
        if not _has_negatives(boards):
            possible = replace(options, roc=False, scores=only_iou)
        if possible != options:
            notes.append(
                f"By {unit}, {option('roc')} and scores that use TN are left out, for lack of negatives."
            )
        units[unit] = analyse_boards(boards, possible)
    return UnitRanking(units, tables, tuple(notes))


def _averaged_as_asked(source: Source, options: RankOptions) -> Leaderboard | Groups:
    """Boards that are asked for in another way are made anew from their table."""
    if isinstance(source, RunTable):
        return source.leaderboards(options.average, options.each_class)
    if isinstance(source, CountTable):
        return leaderboards(source, options.average, options.empty, options.each_class)
    if not (options.average or options.each_class):
        return source
    if source.table is not None:
        return _averaged_as_asked(source.table, options)
    if options.each_class:
        raise no_parts("each_class", source.source)
    if options.average not in ("binary", "micro"):
        raise no_parts(str(options.average), source.source)
    return source


def _has_negatives(boards: Leaderboard | Groups) -> bool:
    if isinstance(boards, Groups):
        return all(_has_negatives(board) for _, board in boards.boards)
    counts = boards.counts
    return counts is not None and counts.tn is not None and bool((counts.fp + counts.tn).all())


def _without_classes(options: RankOptions) -> RankOptions:
    if options.average in OVER_CLASSES:
        return replace(options, average=None, empty=None)
    return replace(options, each_class=False)
