"""What the functions that need a threshold share.

Before it reads, each gets its options `completed` from saved thresholds, and makes its `threshold_rule`.
Then `rank_source` sets the thresholds and ranks there.
"""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike

from betastar.analysis.analyse import analyse_boards, analyse_units
from betastar.analysis.options import RankOptions
from betastar.analysis.requirement import is_judged, judge
from betastar.counting.thresholds.detections import DetectionSource
from betastar.counting.thresholds.scorers import count_scorers
from betastar.errors import InputError
from betastar.model.arguments import FilePath, several
from betastar.model.counts.table import CountTables
from betastar.model.detections import DetectionSet
from betastar.model.results.scorer_ranking import ScoreRanking
from betastar.model.results.study import Study
from betastar.model.results.units import UnitRanking
from betastar.model.results.verdict import Verdict
from betastar.model.scored import Source
from betastar.model.thresholds import ByHand, Choose, Counting, Setting, ThresholdRule, Thresholds
from betastar.readers.cells import as_text
from betastar.spelling import option
from betastar.words import listed, quoted

Saved = Thresholds | ScoreRanking | FilePath | None


def _loaded(thresholds: Saved) -> Thresholds | None:
    if isinstance(thresholds, str | PathLike):
        from betastar.readers.thresholds import read_thresholds

        return read_thresholds(thresholds)
    if isinstance(thresholds, ScoreRanking):
        return thresholds.thresholds
    if thresholds is None or isinstance(thresholds, Thresholds):
        return thresholds
    raise InputError(
        f"thresholds takes those of a result, or their file. Give numbers to {option('threshold')} instead."
    )


def as_texts(labels: object) -> tuple[str, ...]:
    """One label or several, as a thresholds file holds them."""
    texts = (label if isinstance(label, str) else as_text(label) for label in several(labels))
    return tuple(dict.fromkeys(texts))


def completed(asked: Counting, thresholds: Saved, command: str) -> tuple[Counting, Thresholds | None]:
    """Saved thresholds bring the options that they were set with. One that differs from theirs is refused."""
    saved = _loaded(thresholds)
    if saved is None or saved.counting is None or saved.command != command:
        return asked, saved
    counting = saved.counting
    if asked.average or asked.each_class:
        # Classes may be combined in another way than they were: one threshold for all holds for each, say.
        counting = replace(counting, average=asked.average, each_class=asked.each_class)
    then = counting.keywords()
    for keyword, now in asked.keywords().items():
        if _unordered(now) != _unordered(then.get(keyword)):
            before = f"without {option(keyword)}"
            if keyword in then:
                before = f"with {option(keyword, then[keyword])}"
            raise InputError(
                f"{saved.place}: they were set {before}, so they do not hold with {option(keyword, now)}. "
                "Leave that out, to count by the same rules, or choose them again with it."
            )
    return counting, saved


def threshold_rule(
    command: str,
    counting: Counting,
    ranking: RankOptions,
    choose: Choose | None,
    min_recall: float | None,
    threshold: ByHand,
    saved: Thresholds | None,
) -> ThresholdRule:
    return ThresholdRule.of(
        command,
        choose=choose,
        min_recall=min_recall,
        threshold=_as_typed(threshold) if isinstance(threshold, tuple | list) else threshold,
        thresholds=saved,
        counting=counting,
        at=ranking.at,
        average=ranking.average,
        empty=ranking.empty,
        confidence=ranking.confidence,
        require_recall=ranking.require_recall,
        require_false_alarm_rate=ranking.require_false_alarm_rate,
    )


def rank_source(source: Source, rule: ThresholdRule, options: RankOptions, name: str) -> ScoreRanking:
    """Set each method's threshold, rank the methods there, and hold them against any requirement."""
    chosen_here, terms = _chosen_here(source, rule), source.terms
    scorers, tally, partly = count_scorers(source, rule, options.hardest, chosen_here)
    if rule.saved and is_judged(options):
        _check_new_cases(rule.saved, chosen_here, partly)
    ranking: Verdict | Study | UnitRanking
    if isinstance(tally, CountTables):
        ranking = analyse_units(tally, options)
        size = tally.targets.matching.get("alarm_size") if tally.targets else None
        if isinstance(size, int | float):
            # Other cases have another median size, so the thresholds must carry this one.
            rule = replace(rule, counting=replace(rule.counting, alarm_size=size))
    else:
        ranking = analyse_boards(tally, options)
    found = ScoreRanking(
        scorers, rule, terms, ranking, name, source.cases, chosen_here, partly, source.fingerprints
    )
    if not is_judged(options):
        return found
    unit = terms.deciding_unit
    tables = found.tally if isinstance(found.tally, CountTables) else {unit: found.tally}
    requirement = judge(tables[unit], options, unit, tables.get("image"), name, is_promised=bool(rule.aim))
    return replace(found, requirement=requirement)


def rank_detections(
    found: DetectionSet, rule: ThresholdRule, ranking: RankOptions, name: str = ""
) -> ScoreRanking:
    source = DetectionSource(found, rule, ranking.each_class)
    return rank_source(source, rule, ranking, name or found.source)


def _chosen_here(source: Source, rule: ThresholdRule) -> tuple[str, ...]:
    """The methods whose thresholds come from these cases."""
    if rule.saved and rule.saved.aim and rule.saved.fingerprints:
        before = rule.saved.fingerprints
        return tuple(method for method, mark in source.fingerprints().items() if before.get(method) == mark)
    if rule.aim:
        return tuple(dict.fromkeys(unit.method for unit in source.units))
    return ()


def _check_new_cases(saved: Thresholds, chosen_here: Sequence[str], partly: Sequence[str]) -> None:
    if chosen_here:
        cause = f"these very cases chose the threshold of {listed(chosen_here)}"
    elif partly:
        cause = f"some of these cases chose the threshold of {listed(partly)}, as their equal scores show"
    else:
        return
    raise InputError(
        f"{saved.place}: {cause}, so they cannot prove it. Test on other cases. Or leave out "
        f"{option('thresholds')}, and {option('require_recall')} chooses a threshold that these can promise."
    )


def _unordered(setting: Setting | None) -> object:
    """The order of labels does not matter."""
    return set(setting) if isinstance(setting, list) else setting


def _as_typed(texts: Sequence[object]) -> ByHand:
    """One T, or NAME=T for each method."""
    numbers: dict[str, float] = {}
    for text in map(str, texts):
        name, _, value = text.rpartition("=")
        try:
            # A whole number stays one, since a float would round it beyond 2⁵³.
            number = int(value) if value.removeprefix("-").isdigit() and len(value) < 21 else float(value)
        except ValueError:
            raise InputError(
                f"{option('threshold')} is {quoted(text)}. Give a number, or NAME=NUMBER for each method."
            ) from None
        if name in numbers and numbers[name] != number:
            whose = f" for {quoted(name)}" if name else ""
            raise InputError(
                f"{option('threshold')} is given two values{whose}. "
                "Give one number, or NAME=NUMBER for each method."
            )
        numbers.setdefault(name, number)
    if "" in numbers and len(numbers) > 1:
        raise InputError(
            f"{option('threshold')} is given with and without a name. Name every method, or none."
        )
    return numbers.get("", numbers)
