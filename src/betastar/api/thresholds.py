"""What the functions that need a threshold share: the rule from their options, and the ranking under it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, cast

import numpy as np

from betastar.analysis.analyse import analyse_boards, analyse_units
from betastar.analysis.options import RankOptions
from betastar.analysis.requirement import is_judged, judge
from betastar.counting.thresholds.detections import DetectionSource
from betastar.counting.thresholds.scorers import count_scorers
from betastar.errors import InputError
from betastar.model.arguments import several
from betastar.model.counts.table import CountTables
from betastar.model.detections import DetectionSet
from betastar.model.results.requirement import Requirement
from betastar.model.results.scorer_ranking import ScoreRanking
from betastar.model.results.study import Study
from betastar.model.results.units import UnitRanking
from betastar.model.results.verdict import Verdict
from betastar.model.scored import Source
from betastar.model.thresholds import Setting, ThresholdRule, Thresholds
from betastar.readers.cells import as_text
from betastar.spelling import option
from betastar.words import listed, quoted

ByHand = float | Mapping[str, float] | None
Saved = Thresholds | ScoreRanking | str | PathLike[str] | None
_RULE = (
    *("choose", "min_recall", "lower_is_positive", "at", "average", "empty", "confidence"),
    *("require_recall", "require_false_alarm_rate"),
)
_LISTS = "pos_label", "neg_label", "positive", "ignore"


def threshold_rule(
    command: str, arguments: Mapping[str, Any], counting: Mapping[str, Setting | None]
) -> tuple[ThresholdRule, dict[str, Any]]:
    """The rule that a function's arguments ask for; and those arguments, completed.

    `counting` has the default of each that decides what is counted. One that is not given is taken from
    saved thresholds, and one that differs from theirs is refused.
    """
    if arguments["hardest"] < 0:
        raise InputError(f"{option('hardest')} is {arguments['hardest']}. Give a whole number from 0 up.")
    saved = _loaded(arguments["thresholds"])
    given = dict(arguments)
    options = {}
    for keyword, default in counting.items():
        setting = _setting(keyword, arguments[keyword])
        if saved and saved.options is not None and saved.command == command and _binds(keyword, arguments):
            default = saved.options.get(keyword, default)
            if setting is not None and _spelled(setting) != _spelled(default):
                raise _differs(saved, keyword, default, setting)
        if setting is not None:
            options[keyword] = setting
        elif default is not None:
            options[keyword] = given[keyword] = default
    by_hand = given["threshold"]
    if isinstance(by_hand, tuple | list):
        by_hand = _as_typed(by_hand)
    settings = {keyword: given[keyword] for keyword in _RULE if keyword in given}
    rule = ThresholdRule.of(command, threshold=by_hand, thresholds=saved, **settings)
    return replace(rule, options=options), given


def rank_source(
    source: Source, rule: ThresholdRule, options: RankOptions, hardest: int, name: str
) -> ScoreRanking:
    """Set each method's threshold, rank the methods there, and hold them against any requirement."""
    chosen_here, terms = _chosen_here(source, rule), source.terms
    if rule.saved and chosen_here and is_judged(options):
        raise InputError(
            f"{rule.saved.place}: these very cases chose the threshold of {listed(chosen_here)}, "
            f"so they cannot prove it. Test on other cases. Or leave out {option('thresholds')}, and "
            f"{option('require_recall')} chooses a threshold that these can promise."
        )
    scorers, tally = count_scorers(source, rule, hardest, chosen_here)
    ranking: Verdict | Study | UnitRanking
    if isinstance(tally, CountTables):
        ranking = analyse_units(tally, options)
        if tally.targets and (size := tally.targets.matching.get("alarm_size")):
            # Other cases have another median size, so the thresholds must carry this one.
            rule = replace(rule, options={**rule.options, "alarm_size": cast(float, size)})
    else:
        ranking = analyse_boards(tally, options)
    found = ScoreRanking(scorers, rule, terms, ranking, name, source.cases, chosen_here, source.fingerprints)
    if not is_judged(options):
        return found
    unit = terms.deciding_unit
    tables = found.tally if isinstance(found.tally, CountTables) else {unit: found.tally}
    requirement = judge(tables[unit], options, unit, tables.get("image"), name)
    if requirement and rule.aim:
        requirement = _without_empty_claims(requirement)
    return replace(found, requirement=requirement)


def rank_detections(
    found: DetectionSet, rule: ThresholdRule, ranking: RankOptions, hardest: int = 5, name: str = ""
) -> ScoreRanking:
    return rank_source(
        DetectionSource(found, rule, ranking.each_class), rule, ranking, hardest, name or found.source
    )


def _without_empty_claims(requirement: Requirement) -> Requirement:
    """Where there is nothing to find, no threshold is chosen, so there is none to show a false-alarm rate."""
    outcomes = (
        outcome
        if outcome.positives
        else replace(outcome, false_alarm_rate=None, false_alarm_rate_upper_bound=None, more_negatives=None)
        for outcome in requirement.outcomes
    )
    return replace(requirement, outcomes=tuple(outcomes))


def _chosen_here(source: Source, rule: ThresholdRule) -> tuple[str, ...]:
    """The methods whose thresholds come from these cases."""
    if rule.saved and rule.saved.aim and rule.saved.fingerprints:
        before = rule.saved.fingerprints
        return tuple(method for method, mark in source.fingerprints().items() if before.get(method) == mark)
    return tuple(dict.fromkeys(unit.method for unit in source.units)) if rule.aim else ()


def _binds(keyword: str, arguments: Mapping[str, object]) -> bool:
    """Classes may be combined in another way than they were: one threshold for all holds for each, say."""
    combining = "average", "each_class"
    return keyword not in combining or not any(map(arguments.get, combining))


def _setting(keyword: str, value: object) -> Setting | None:
    """An argument as a thresholds file holds it. None if it was not given."""
    if keyword in _LISTS:
        return list(dict.fromkeys(map(_text, several(value)))) or None
    value = value.item() if isinstance(value, np.generic) else value
    return None if value is False else cast(Setting | None, value)


def _text(label: object) -> str:
    if isinstance(label, tuple):  # A colour.
        return ",".join(map(str, label))
    return label if isinstance(label, str) else as_text(label)


def _spelled(setting: Setting | None) -> object:
    """The order of labels does not matter."""
    return set(setting) if isinstance(setting, list) else setting


def _differs(saved: Thresholds, keyword: str, before: Setting | None, now: Setting) -> InputError:
    then = f"without {option(keyword)}" if before is None else f"with {option(keyword, before)}"
    return InputError(
        f"{saved.place}: they were set {then}, so they do not hold with {option(keyword, now)}. "
        "Leave that out, to count by the same rules, or choose them again with it."
    )


def _loaded(thresholds: object) -> Thresholds | None:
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
