"""A result with thresholds, as a document and as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from statistics import fmean
from typing import Any

from betastar.core.grouping import group_by
from betastar.core.thresholds.binomial import positives_needed
from betastar.model.results.scorer import OperatingPoint, Scorer
from betastar.model.results.scorer_ranking import ScoreRanking
from betastar.model.results.study import verdicts_of
from betastar.model.results.units import UnitRanking
from betastar.model.scored import Best
from betastar.spelling import option
from betastar.views.document import (
    Block,
    Column,
    Document,
    ResultBlock,
    TableBlock,
    TextBlock,
    brief,
    describe,
    details,
    notes,
    paragraph,
    record,
)
from betastar.views.results import operating_points as words
from betastar.views.results.no_miss import no_miss_blocks
from betastar.views.results.scorer_columns import columns_of, names, point_columns
from betastar.views.results.sentences import was_asked_for
from betastar.views.thresholds import rule_fields
from betastar.words import counted, exact_percent, plural, some

USUAL_BOUNDS = 0.95, 0.99, 0.999


@describe.register
def _(found: ScoreRanking) -> Document:
    scorers = words.in_order(found)
    undefined = [
        measure.needs
        for measure in found.terms.measures
        if any(scorer.measures[measure.key] is None for scorer in scorers)
    ]
    answer = paragraph("answer", words.answer(found), words.rivals(found), role="answer")
    points = _operating_points(found, scorers)
    # The outcome of a requirement has said already what was found, and what that shows.
    opening = [
        points,
        *paragraph("threshold-basis", words.origin(found), words.bound(found), words.independence(found)),
    ]
    if found.requirement:
        opening = [*details(*opening), *brief(TextBlock("threshold-basis", words.origin(found)))]
    evidence = [
        *_measure_tables(found, scorers),
        *details(*paragraph("undefined", *undefined, role="aside")),
        _everything(found, scorers),
        *details(*no_miss_blocks(scorers, found.first(found.deciding_unit))),
        *_hardest_tables(found, scorers),
    ]
    return [
        *answer,
        *opening,
        *(TextBlock("doubt", caveat, "aside") for caveat in words.caveats(found)),
        *_backwards(scorers),
        *_positives_needed(found),
        *details(*_image_thresholds(found, scorers)),
        *(details(*evidence) if found.requirement else evidence),
        *_best_f(found, scorers),
        _ranking(found),
        *notes(found.notes[len(found.ranking.notes) :]),
    ]


@record.register
def _(found: ScoreRanking) -> dict[str, Any]:
    rule = found.rule
    fields = {
        "scorers": [_scorer_fields(found, scorer) for scorer in found.scorers],
        "means": next(iter(_means_table(found)), None),
        "thresholds_chosen_here": bool(found.chosen_here),
        "rule": rule_fields(rule.chosen_for, rule.saved.unit if rule.saved else found.deciding_unit),
        "min_recall": found.min_recall,
        "confidence": rule.confidence,
    }
    if found.max_fpr is not None:
        fields["max_fpr"] = found.max_fpr
    if isinstance(found.ranking, UnitRanking):
        return fields | record(found.ranking) | {"notes": found.notes}
    needed = [{"recall": recall, "positives": count} for recall, count in _needed(found).items()]
    return fields | {"positives_needed": needed, "board": record(found.ranking), "notes": found.notes}


def _scorer_fields(found: ScoreRanking, scorer: Scorer) -> dict[str, object]:
    fields: dict[str, object] = {"method": scorer.method}
    if scorer.group:
        fields["group"] = scorer.group
    fields |= {"threshold": scorer.threshold, "comparison": found.comparison, **scorer.measures}
    if found.rule.command == "maps":
        costs = {"no_missed_image": scorer.no_missed_image, "no_missed_defect": scorer.no_missed_defect}
        fields |= {key: cost and asdict(cost) for key, cost in costs.items()}
        fields |= {"image_threshold": scorer.image_threshold, "counts": scorer.counts}
    fields["operating_point"] = _point_fields(scorer.operating_point)
    fields["hardest"] = list(map(vars, scorer.hardest))
    if found.rule.command == "scores":
        fields["best_f"] = [
            {"beta": beta} | _point_fields(scorer.curve.at_best_f(beta)) for beta in found.betas or (1.0,)
        ]
    return fields


def _point_fields(point: OperatingPoint) -> dict[str, object]:
    rates = "precision", "recall", "false_alarm_rate", "recall_lower_bound"
    return {key: getattr(point, key) for key in ("threshold", "comparison", "tp", "fp", "fn", "tn", *rates)}


def _operating_points(found: ScoreRanking, scorers: Sequence[Scorer]) -> TableBlock:
    bounds = [scorer.operating_point.recall_lower_bound for scorer in scorers]
    columns = [
        *names(scorers),
        *point_columns([scorer.operating_point for scorer in scorers], found.terms),
        Column("recall_lower_bound", "", bounds),
        Column("recall_at_least", "Recall at least", list(map(words.floored, bounds)), ".1%"),
    ]
    if any(scorer.image_threshold is not None for scorer in scorers):
        columns += columns_of(scorers, image_threshold=("", ""))
    title = f"Operating points by {found.unit}" if len(found.units) > 1 else "Operating points"
    return TableBlock("operating-points", title, columns)


def _image_thresholds(found: ScoreRanking, scorers: Sequence[Scorer]) -> Document:
    if all(scorer.image_threshold in (None, scorer.threshold) for scorer in scorers):
        return []
    columns = [
        *names(scorers),
        *columns_of(scorers, image_threshold=(f"Highest score {found.comparison}", "")),
    ]
    caption = "An image is flagged by its highest score, at a threshold of its own."
    return [TableBlock("image-thresholds", "Thresholds of whole images", columns, caption=caption)]


def _measure_columns(found: ScoreRanking, scorers: Sequence[Scorer]) -> list[Column]:
    measures = found.terms.measures
    columns = columns_of(scorers, **{measure.key: (measure.heading, measure.style) for measure in measures})
    return _with_best(columns, scorers, {measure.key: measure.best for measure in measures})


def _with_best(columns: list[Column], scorers: Sequence[Scorer], ends: Mapping[str, Best]) -> list[Column]:
    """Rows of different groups are not rivals."""
    return columns if scorers[0].group else [replace(column, best=ends.get(column.key)) for column in columns]


def _measure_tables(found: ScoreRanking, scorers: Sequence[Scorer]) -> Document:
    """With groups, their means stand in for the table in brief."""
    terms, columns = found.terms, _measure_columns(found, scorers)
    if not columns:
        return []
    table = TableBlock("measures", terms.title, [*names(scorers), *columns], caption=terms.caption)
    if found.rule.command == "maps":
        # This is the table that papers on maps print.
        thresholds = columns_of(scorers, threshold=("", ""), image_threshold=("", ""))
        columns[3:3] = [Column("comparison", "", [found.comparison] * len(scorers)), *thresholds]
        table = replace(
            table, columns=[*names(scorers), *columns], main=True, caption=f"{terms.title}. {terms.caption}"
        )
    means = _means_table(found)
    return [*details(table), *means] if means else [table]


def _means_table(found: ScoreRanking) -> list[TableBlock]:
    """Each group weighs the same, as the categories of MVTec AD do."""
    groups = len({tuple(scorer.group.values()) for scorer in found.scorers if scorer.curve.positives})
    if groups < 2:
        return []
    methods, noun = group_by(words.in_order(found), lambda scorer: scorer.method), words.group_noun(found)

    def mean(scorers: Sequence[Scorer], key: str) -> float | None:
        values = [value for scorer in scorers if (value := scorer.measures[key]) is not None]
        return fmean(values) if values else None

    sizes = [sum(scorer.curve.positives > 0 for scorer in scorers) for scorers in methods.values()]
    columns = [
        Column("method", "Method", list(methods)),
        Column("groups", plural(noun).title() if min(sizes) < groups else "", sizes, ","),
    ]
    for measure in found.terms.measures:
        means = [mean(scorers, measure.key) for scorers in methods.values()]
        columns.append(Column(measure.key, measure.heading, means, measure.style, best=measure.best))
    caption = f"Each mean is over the {plural(noun)} in which its measure is defined."
    return [TableBlock("means", f"Means over {counted(groups, noun)}", columns, caption=caption)]


def _everything(found: ScoreRanking, scorers: Sequence[Scorer]) -> TableBlock:
    """One row a scorer, for a spreadsheet."""
    points = [scorer.operating_point for scorer in scorers]
    meaning = f"the least recall, at {exact_percent(found.rule.confidence)} confidence"
    columns = [
        *names(scorers),
        *_with_best(point_columns(points, found.terms), scorers, {"fn": "low", "fp": "low"}),
        Column(
            "recall_lower_bound",
            "Recall bound",
            [point.recall_lower_bound for point in points],
            ".4f",
            meaning,
        ),
        *_measure_columns(found, scorers),
    ]
    title = "Thresholds and areas"
    return TableBlock("thresholds", title, columns, True, words.answer(found), on_request=True)


def _hardest_tables(found: ScoreRanking, scorers: Sequence[Scorer]) -> Document:
    """Those of all methods on request; and the leader's, where misses are what sets the threshold."""
    cases, leader = [case for scorer in scorers for case in scorer.hardest], scorers[0]
    if not cases:
        return []
    columns = columns_of(
        cases,
        id=("Case", ""),
        score=("Score", ""),
        misses=("Misses", ","),
        false_alarms_saved=(f"{plural(found.terms.alarm.split()[-1]).capitalize()} saved", ","),
        false_alarms_left=("Left", ","),
        threshold=(f"Then flag {found.comparison}", ""),
    )
    caption = "Each row gives up its case and all that are as hard or harder, against missing the fewest."
    everyone = names([scorer for scorer in scorers for _ in scorer.hardest])
    whole = TableBlock(
        "hardest", f"Hardest {plural(found.unit)}", [*everyone, *columns], False, caption, True
    )
    if leader.group or not leader.hardest or not (words.is_by_cost(found) or found.rule.command == "scores"):
        return [whole]
    title, curve = f"What each miss would save {leader.method}", leader.curve
    blocks: Document = [
        whole,
        TableBlock("hardest-of-leader", title, columns, caption=caption).head(len(leader.hardest)),
    ]
    if (laxest := curve.thresholds[-1].item()) != leader.threshold:
        blocks += paragraph(
            "hardest-baseline",
            f"Those savings are against missing {'the fewest' if curve.sweep.unfound else 'nothing'}, at "
            f"scores {found.comparison} {laxest}, which raises {counted(curve.sweep.fp[-1], 'false alarm')}.",
        )
    return blocks if words.is_by_cost(found) else details(*blocks)


def _needed(found: ScoreRanking) -> dict[float, int]:
    """The positives that would show each recall, for as many methods as these."""
    confidence = 1 - found.scorers[0].curve.risk
    return {
        recall: positives_needed(recall, confidence=confidence)
        for recall in found.wanted_bounds or USUAL_BOUNDS
    }


def _positives_needed(found: ScoreRanking) -> Document:
    if found.rule.command != "scores":
        return []
    needed = _needed(found)
    recalls = some(list(map(exact_percent, needed)), most=10)
    counts = some([f"{count:,}" for count in needed.values()], most=10)
    block = TextBlock("positives-needed", f"To show {recalls} takes {counts} positives with no miss.")
    return [block] if found.wanted_bounds else details(block)


def _best_f(found: ScoreRanking, scorers: Sequence[Scorer]) -> Document:
    if found.rule.command != "scores":
        return []
    rows = [(scorer, beta) for beta in found.betas or (1.0,) for scorer in scorers]
    columns = [
        *names([scorer for scorer, _ in rows]),
        Column("beta", "β", [beta for _, beta in rows], "g"),
        *point_columns([scorer.curve.at_best_f(beta) for scorer, beta in rows], found.terms),
    ]
    return [TableBlock("best-f", "Best thresholds for an F-score", columns, on_request=not found.betas)]


def _backwards(scorers: Sequence[Scorer]) -> Document:
    methods = list(dict.fromkeys(scorer.method for scorer in scorers if scorer.runs_backwards))
    if not methods:
        return []
    warning = (
        f"AUROC is well below chance for {some(methods)}. Check the direction of the scores, "
        "and which label is positive."
    )
    hint = f"If low scores mean positive, give {option('lower_is_positive')}."
    return [TextBlock("backwards", warning, "aside"), TextBlock("direction", hint, "hint")]


def _ranking(found: ScoreRanking) -> ResultBlock:
    """Where it is no news, only its notes and the groups that it skipped are shown."""
    is_news, is_alone = _is_news(found), len({scorer.method for scorer in found.scorers}) == 1

    def within(document: Document) -> Iterator[Block | ResultBlock]:
        for block in document:
            if isinstance(block, ResultBlock):
                yield replace(block, blocks=list(within(block.blocks)))
            elif block.name == "basis" or block.name.endswith(("note", "skipped")):
                yield block
            elif found.requirement and block.shown == "in brief":
                continue  # In brief, a sign-off says nothing of the ranking.
            elif isinstance(block, TableBlock):
                table = replace(
                    block, main=False, for_paper=False, on_request=block.on_request or not is_news
                )
                yield from details(table) if found.requirement else [table]
            elif is_news and not (is_alone and block.role == "answer"):
                is_said = block.role == "answer" and len(found.units) == 1 and not words.is_by_cost(found)
                if block.role == "answer":
                    sentence = f"At these thresholds: {block.words}"
                    block = TextBlock("ranking-answer", sentence, shown=block.shown)
                if not (is_said and block.shown == "in brief"):
                    yield from details(block) if found.requirement or is_said else [block]

    document = describe(found.ranking)
    return ResultBlock("ranking", found.ranking, document, list(within(document)))


def _is_news(found: ScoreRanking) -> bool:
    """Methods that all miss nothing are ranked by their false alarms, which the first table shows."""
    if len(found.units) > 1 or (found.min_recall != 1 and len(found.scorers) > 1):
        return True
    return any(
        verdict.bootstrap or verdict.roc or was_asked_for(verdict) for _, verdict in verdicts_of(found.board)
    )
