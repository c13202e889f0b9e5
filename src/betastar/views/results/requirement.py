"""Pass or fail, as a document and as JSON; and a sign-off, which adds all that it rests on and every miss."""

import math
from collections.abc import Iterator

import numpy as np

import betastar
from betastar.core.grouping import group_by
from betastar.model.counts.table import CountTable, CountTables
from betastar.model.results.base import RankingResult
from betastar.model.results.requirement import Judgement, Outcome, Requirement
from betastar.model.results.scorer_ranking import ScoreRanking
from betastar.spelling import for_shell, options
from betastar.views.document import Column, Document, Fields, TableBlock, describe, details, paragraph, record
from betastar.views.results.columns import group_columns
from betastar.views.results.misses import every_miss
from betastar.views.results.operating_points import flagged, goal
from betastar.views.results.sentences import capitalised, confidence_for, method_in
from betastar.views.results.units import false_alarm_rates
from betastar.words import counted, exact_percent, phrase, plural, some

WORST_FIRST: tuple[Judgement, ...] = "fail", "not shown", "pass"
NAMED = 6
THRESHOLDS_LISTED = 6
"""More would push the record off its page. The table of operating points has them all."""


@describe.register
def describe_requirement(requirement: Requirement) -> Document:
    outcomes = requirement.outcomes
    is_alone = len(outcomes) == 1
    unshown = [outcome for outcome in outcomes if outcome.outcome == "not shown"]
    return [
        *paragraph("outcome", headline(requirement), role="answer"),
        *paragraph("claim", *(_findings(requirement, outcomes[0]) if is_alone else ())),
        _outcome_table(requirement, on_request=is_alone),
        *paragraph("more-cases", *(_more_cases(requirement, outcome) for outcome in unshown[:3])),
        *paragraph("bounds", _basis(requirement), role="aside"),
    ]


@record.register
def record_requirement(requirement: Requirement) -> Fields:
    outcomes = [
        {key: value for key, value in vars(outcome).items() if key != "group" or value}
        for outcome in requirement.outcomes
    ]
    return vars(requirement) | {"passed": requirement.passed, "outcomes": outcomes}


def overall(requirement: Requirement) -> Judgement:
    """The worst of the outcomes."""
    return min((outcome.outcome for outcome in requirement.outcomes), key=WORST_FIRST.index)


def _asked(requirement: Requirement, recall: bool = True, rate: bool = True) -> str:
    """Such as "a recall of at least 97% and a false-alarm rate of at most 2%", or one of those."""
    parts = []
    if recall and requirement.recall is not None:
        parts.append(f"a recall of at least {exact_percent(requirement.recall)}")
    if rate and requirement.false_alarm_rate is not None:
        parts.append(f"a false-alarm rate of at most {exact_percent(requirement.false_alarm_rate)}")
    return phrase(parts)


def headline(requirement: Requirement) -> str:
    outcomes = requirement.outcomes
    if requirement.passed:
        methods = list(dict.fromkeys(outcome.method for outcome in outcomes))
        verb = "have" if len(methods) > 1 else "has"
        where = f", for every {phrase(list(outcomes[0].group))}" if outcomes[0].group else ""
        return f"PASS: {some(methods, NAMED)} {verb} {_asked(requirement)}, as required{where}."
    if len(outcomes) == 1:
        return _shortfall(requirement, outcomes[0])
    judged = group_by(outcomes, lambda outcome: outcome.outcome)
    groups = len({tuple(outcome.group.values()) for outcome in outcomes})
    parts = [f"{word.upper()} for {_who(judged[word], groups)}" for word in WORST_FIRST if word in judged]
    return f"{'; '.join(parts)}. The requirement is {_asked(requirement)}."


def _who(outcomes: list[Outcome], groups: int) -> str:
    """Each method once, with its groups unless that is all of them."""
    names = []
    for method, judged in group_by(outcomes, lambda outcome: outcome.method).items():
        if len(judged) == groups:
            names.append(method)
        elif len(judged) > 1:
            names.append(f"{method} in {counted(len(judged), 'group')}")
        else:
            names.append(_name(judged[0]))
    return some(names, NAMED)


def _shortfall(requirement: Requirement, outcome: Outcome) -> str:
    """It names only the part of the requirement that stands in the way."""
    if outcome.outcome == "not shown":
        unshown = _asked(requirement, outcome.more_positives != 0, outcome.more_negatives != 0)
        return f"NOT SHOWN: this test set is too small to show that {_name(outcome)} has {unshown}."
    least, most, faults = requirement.recall, requirement.false_alarm_rate, []
    is_low, is_high = outcome.misses(least, most)
    if is_low and least:
        faults.append(f"a recall below the required {exact_percent(least)}")
    if is_high and most:
        faults.append(f"a false-alarm rate above the allowed {exact_percent(most)}")
    return f"FAIL: {_name(outcome)} has {phrase(faults)}."


def _findings(requirement: Requirement, outcome: Outcome) -> list[str]:
    """What was found, and what may be claimed of it."""
    sentences = []
    if outcome.recall is not None:
        sentences.append(
            f"It finds {outcome.found:,} of {counted(outcome.positives, requirement.unit)} "
            f"({as_counted(outcome.recall, requirement.recall)}), which shows a recall of at least "
            f"{at_least(outcome.recall_lower_bound)}."
        )
    if outcome.false_alarm_rate is not None:
        sentences.append(
            f"It flags {outcome.flagged:,} of {counted(outcome.negatives, requirement.negative)} "
            f"({as_counted(outcome.false_alarm_rate, requirement.false_alarm_rate)}), "
            f"which shows a false-alarm rate of at most {at_most(outcome.false_alarm_rate_upper_bound)}."
        )
    return sentences


def _more_cases(requirement: Requirement, outcome: Outcome) -> str:
    """What it would take to show a requirement that the counts meet."""
    needs = [
        (outcome.more_positives, outcome.positives, requirement.unit),
        (outcome.more_negatives, outcome.negatives, requirement.negative),
    ]
    name = _name(outcome)
    if absent := [plural(noun) for more, present, noun in needs if more is None and not present]:
        return f"For {name} there are no {phrase(absent)} to judge by."
    if any(more is None for more, _, _ in needs):
        return f"{name} is just at the limit, so no number of cases with these rates would show it."
    wanted = [f"{more:,} more {noun if more == 1 else plural(noun)}" for more, _, noun in needs if more]
    return f"At these rates, {name} would pass with {phrase(wanted)}."


def _basis(requirement: Requirement) -> str:
    methods = len({outcome.method for outcome in requirement.outcomes})
    independent = plural(requirement.cluster or requirement.unit)
    return (
        f"Each bound is one-sided, at {confidence_for(requirement.confidence, methods)}. "
        f"It takes the {independent} as independent, and like those to come."
    )


def _outcome_table(requirement: Requirement, on_request: bool = False) -> TableBlock:
    outcomes = sorted(requirement.outcomes, key=lambda outcome: WORST_FIRST.index(outcome.outcome))

    def shown(key: str, heading: str, words: list[str]) -> list[Column]:
        """In words for readers, and in full for CSV."""
        return [Column(f"{key}_shown", heading, words, "s"), Column.of(outcomes, key)]

    columns = [
        *group_columns([outcome.group for outcome in outcomes], vars(outcomes[0])),
        Column.of(outcomes, "method", "Method"),
        Column.of(outcomes, "outcome", "Outcome"),
        *shown("recall", "Found", [f"{row.found:,} of {row.positives:,}" for row in outcomes]),
        *shown(
            "recall_lower_bound", "Recall at least", [at_least(row.recall_lower_bound) for row in outcomes]
        ),
    ]
    if requirement.false_alarm_rate is not None or all(outcome.negatives for outcome in outcomes):
        rates = (as_counted(row.false_alarm_rate, requirement.false_alarm_rate) for row in outcomes)
        flags = [f"{rate} of {row.negatives:,}" for rate, row in zip(rates, outcomes, strict=True)]
        columns += shown("false_alarm_rate", f"{plural(requirement.negative).capitalize()} flagged", flags)
        bounds = [at_most(row.false_alarm_rate_upper_bound) for row in outcomes]
        columns += shown("false_alarm_rate_upper_bound", "Rate at most", bounds)
    return TableBlock("requirement", "Outcomes against the requirement", columns, on_request=on_request)


def as_counted(share: float | None, limit: float | None) -> str:
    """Rounded as usual, but never onto the limit that it is held against, nor to all or none.

    >>> as_counted(83 / 94, 0.85), as_counted(0.9696, 0.97), as_counted(0.97, 0.97), as_counted(1e-4, None)
    ('88.3%', '96.96%', '97.0%', '0.01%')
    """
    if share is None:
        return "–"
    marks = [mark for mark in (0, 1, limit) if mark is not None and mark != share]
    decimals = next((at for at in range(1, 9) if round(share, at + 2) not in marks), 9)
    return f"{share:.{decimals}%}"


def at_least(share: float | None) -> str:
    """Rounded down, so that it claims no more than was shown.

    >>> at_least(0.9699), at_least(0.99968), at_least(0.95), at_most(0.0201), at_most(0.00012)
    ('96.9%', '99.968%', '95.0%', '2.1%', '0.012%')
    """
    return "–" if share is None else _rounded(share, 1 - share, up=False)


def at_most(share: float | None) -> str:
    return "–" if share is None else _rounded(share, share, up=True)


def _rounded(share: float, wrong: float, up: bool) -> str:
    """With more decimals where the share of wrong cases would not show."""
    decimals = max(1, 1 - math.floor(math.log10(100 * wrong))) if 0 < wrong < 0.001 else 1
    scaled = round(100 * share * 10**decimals, 6)  # 0.29 is a hair under 29%.
    return f"{(math.ceil(scaled) if up else math.floor(scaled)) / 10**decimals:.{decimals}f}%"


def _name(outcome: Outcome) -> str:
    return method_in(outcome.method, outcome.group)


def sign_off(result: RankingResult, requirement: Requirement) -> Document:
    tally: CountTable | CountTables = result.tally  # type: ignore[attr-defined]
    table = tally[requirement.unit] if isinstance(tally, CountTables) else tally
    items = dict(_particulars(result, requirement, tally, table))
    columns = [Column("item", "Item", list(items)), Column("value", "Value", list(items.values()))]
    return [
        *describe(requirement),
        *paragraph("more-cases", *_without_good_images(requirement, tally)),
        *details(TableBlock("record", "Record", columns)),
        every_miss(requirement.unit, tally),
    ]


def _without_good_images(requirement: Requirement, tally: CountTable | CountTables) -> Iterator[str]:
    """Flagging everything meets any recall, and only good parts would show what that costs."""
    if not isinstance(tally, CountTables) or "image" not in tally:
        return
    if any(outcome.negatives for outcome in requirement.outcomes):
        return
    yield "No image here is known to be good, so nothing shows how many good parts are rejected."
    if "pixel" in tally and (areas := false_alarm_rates(tally["pixel"])) is not None:
        shares = [f"{tally.shared.methods[at]} {as_counted(areas[at], None)}" for at in np.argsort(-areas)]
        yield f"The share of the good pixels that is flagged: {some(shares, NAMED)}."


def _particulars(
    result: RankingResult, requirement: Requirement, tally: CountTable | CountTables, table: CountTable
) -> Iterator[tuple[str, str]]:
    yield "Requirement", f"{capitalised(_asked(requirement))}."
    if isinstance(result, ScoreRanking):
        yield "Threshold", _thresholds(result)
    if rules := " ".join(_rules(result, tally)):
        yield "Rules", rules
    if isinstance(result, ScoreRanking):
        yield "Chosen on", _origin(result, table.case_noun or "case")
    size = counted(len(table), table.case_noun or "case")
    yield "Tested on", f"{requirement.test_set} ({size})" if requirement.test_set else size
    yield "Date", f"{requirement.date}, with betastar {betastar.__version__}"


def _thresholds(result: ScoreRanking) -> str:
    if len(result.scorers) > THRESHOLDS_LISTED:
        return f"One for each of the {len(result.scorers):,} operating points, which are listed below."
    parts = []
    for scorer in result.scorers:
        threshold = scorer.image_threshold if result.deciding_unit == "image" else scorer.threshold
        parts.append(f"{method_in(scorer.method, scorer.group)} flags {flagged(result, threshold)}")
    return f"{'; '.join(parts)}."


def _rules(result: RankingResult, tally: CountTable | CountTables) -> Iterator[str]:
    if isinstance(tally, CountTables) and tally.targets is not None:
        yield tally.targets.rule
    if isinstance(result, ScoreRanking) and (keywords := result.rule.counting.keywords()):
        with for_shell():
            yield f"Counted with {options(keywords)}."


def _origin(result: ScoreRanking, case_noun: str) -> str:
    saved = result.rule.saved
    if result.rule.aim:
        aim = goal(result, result.rule.aim, result.deciding_unit)
        return f"The test set itself, {aim}. The bound allows for that."
    if saved is None or saved.aim is None:
        return "Not recorded: the threshold was given by hand, and must have been set without the test set."
    name = saved.source or "Other cases"
    if saved.cases:
        name += f" ({counted(saved.cases, case_noun)}, on {saved.date})"
    return f"{name}, {goal(result, saved.aim, saved.unit)}."
