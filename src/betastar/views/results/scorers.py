"""A result with thresholds, as a document and as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from statistics import fmean

from betastar.core.grouping import group_by
from betastar.core.thresholds.bounds import positives_needed
from betastar.model.results.scorer import OperatingPoint, Scorer
from betastar.model.results.scorer_ranking import ScoreRanking
from betastar.model.results.study import Study, verdicts_of
from betastar.model.results.units import UnitRanking
from betastar.model.scored import Best, Terms
from betastar.spelling import option
from betastar.views.document import (
    Block,
    Column,
    Document,
    Fields,
    ResultBlock,
    TableBlock,
    TextBlock,
    as_shown,
    brief,
    describe,
    details,
    is_hint,
    joined,
    notes,
    paragraph,
    record,
)
from betastar.views.results import operating_points as words
from betastar.views.results import significance
from betastar.views.results.columns import scorer_columns
from betastar.views.results.no_miss import no_miss_blocks
from betastar.views.results.sentences import was_asked_for
from betastar.views.thresholds import rule_fields
from betastar.words import counted, exact_percent, plural, some

USUAL_BOUNDS = 0.95, 0.99, 0.999
MOST_POINTS = 12


@describe.register
def describe_scorers(result: ScoreRanking) -> Document:
    scorers = words.in_order(result)
    undefined = [
        measure.needs
        for measure in result.terms.measures
        if any(scorer.measures[measure.key] is None for scorer in scorers)
    ]
    answer = words.answer(result), words.rivals(result), words.ignored_choice(result)
    ranking = describe(result.ranking)
    evidence = [
        *_measure_tables(result, scorers),
        *details(*paragraph("undefined", *undefined, role="aside")),
        _everything(result, scorers),
        *details(*no_miss_blocks(scorers, result.first(result.deciding_unit))),
        *_hardest_tables(result, scorers),
    ]
    return [
        *paragraph("answer", *answer, role="answer"),
        *_opening(result, scorers),
        *(TextBlock("doubt", caveat, "aside") for caveat in words.caveats(result)),
        *_backwards(scorers),
        *_positives_needed(result),
        *details(*_image_thresholds(result, scorers)),
        *(details(*evidence) if result.requirement else evidence),
        *_best_f(result, scorers),
        ResultBlock("ranking", result.ranking, ranking, _at_thresholds(result, ranking)),
        *notes(result.notes[len(result.ranking.notes) :]),
    ]


@record.register
def record_scorers(result: ScoreRanking) -> Fields:
    rule = result.rule
    fields: Fields = {
        "scorers": [_scorer_fields(result, scorer) for scorer in result.scorers],
        "means": _means_table(result),
        "thresholds_chosen_here": bool(result.chosen_here or result.partly_chosen_here),
        "rule": rule_fields(rule.chosen_for, words.unit_of_aim(result)),
        "min_recall": result.min_recall,
        "confidence": rule.confidence,
    }
    if result.max_fpr is not None:
        fields["max_fpr"] = result.max_fpr
    remarks = [*result.notes, *filter(None, [words.ignored_choice(result)])]
    if isinstance(result.ranking, UnitRanking):
        return fields | record(result.ranking) | {"notes": remarks}
    needed = [{"recall": recall, "positives": count} for recall, count in _needed(result).items()]
    return fields | {"positives_needed": needed, "board": record(result.ranking), "notes": remarks}


def _opening(result: ScoreRanking, scorers: Sequence[Scorer]) -> Document:
    """The operating points and what their bounds rest on."""
    points, origin = _operating_points(result, scorers), words.origin(result)
    basis = TextBlock("threshold-basis", joined(origin, words.bound(result), words.independence(result)))
    few = _scorers_in_brief(result, scorers)
    if not few:
        return [*details(points, basis), *brief(TextBlock("threshold-basis", origin))]
    if len(few) == len(scorers):
        return [points, basis]
    return [*details(points), *brief(_operating_points(result, few)), basis]


def _scorers_in_brief(result: ScoreRanking, scorers: Sequence[Scorer]) -> Sequence[Scorer]:
    """A sign-off lists none, since its outcome has said what was found. Of many, the leader's must do."""
    if result.requirement:
        return []
    listed = [scorer for scorer in scorers if scorer.curve.positives or scorer.threshold is not None]
    if len(listed) <= MOST_POINTS or len(result.methods) == 1 or len(words.by_group(listed)) == 1:
        return listed or scorers
    leader = words.best_over_groups(result)[0]
    listed = [scorer for scorer in listed if scorer.method == leader]
    return listed if len(listed) <= MOST_POINTS else []


def _scorer_fields(result: ScoreRanking, scorer: Scorer) -> Fields:
    fields: Fields = {"method": scorer.method}
    if scorer.group:
        fields["group"] = scorer.group
    fields |= {"threshold": scorer.threshold, "comparison": result.comparison, **scorer.measures}
    if result.rule.command == "maps":
        costs = {"no_missed_image": scorer.no_missed_image, "no_missed_defect": scorer.no_missed_defect}
        fields |= {key: cost and asdict(cost) for key, cost in costs.items()}
        fields |= {"image_threshold": scorer.image_threshold, "counts": scorer.counts}
    fields["operating_point"] = _point_fields(scorer.operating_point)
    fields["hardest"] = list(map(vars, scorer.hardest))
    if result.rule.command == "scores":
        fields["best_f"] = [
            {"beta": beta} | _point_fields(scorer.curve.at_best_f(beta)) for beta in result.betas or (1.0,)
        ]
    return fields


def _point_fields(point: OperatingPoint) -> Fields:
    rates = "precision", "recall", "false_alarm_rate", "recall_lower_bound"
    return {key: getattr(point, key) for key in ("threshold", "comparison", "tp", "fp", "fn", "tn", *rates)}


def _point_columns(points: Sequence[OperatingPoint], terms: Terms) -> list[Column]:
    has_negatives = points[0].tn is not None
    columns = [
        Column.of(points, "comparison"),
        Column.of(points, "threshold", f"Flag {points[0].comparison}"),
        Column.of(points, "tp", "" if has_negatives else "Found", ","),
        Column.of(points, "fn", "Misses", ","),
        Column.of(points, "fp", "False alarms", ","),
    ]
    if has_negatives:
        columns += [Column.of(points, "tn"), Column.of(points, "false_alarm_rate", terms.rate, ".1%")]
    return columns


def _operating_points(result: ScoreRanking, scorers: Sequence[Scorer]) -> TableBlock:
    bounds = [scorer.operating_point.recall_lower_bound for scorer in scorers]
    columns = [
        *scorer_columns(scorers),
        *_point_columns([scorer.operating_point for scorer in scorers], result.terms),
        Column("recall_lower_bound", "", bounds),
        Column("recall_at_least", "Recall at least", list(map(words.floored, bounds)), ".1%"),
    ]
    if any(scorer.image_threshold is not None for scorer in scorers):
        columns.append(Column.of(scorers, "image_threshold"))
    title = f"Operating points by {result.unit}" if len(result.units) > 1 else "Operating points"
    return TableBlock("operating-points", title, columns)


def _image_thresholds(result: ScoreRanking, scorers: Sequence[Scorer]) -> Document:
    if not result.has_image_thresholds:
        return []
    heading = f"Highest score {result.comparison}"
    columns = [*scorer_columns(scorers), Column.of(scorers, "image_threshold", heading)]
    caption = "An image is flagged by its highest score, at a threshold of its own."
    return [TableBlock("image-thresholds", "Thresholds of whole images", columns, caption=caption)]


def _measure_columns(result: ScoreRanking, scorers: Sequence[Scorer]) -> list[Column]:
    measures = result.terms.measures
    columns = [Column.of(scorers, measure.key, measure.heading, measure.style) for measure in measures]
    return _with_best(columns, scorers, {measure.key: measure.best for measure in measures})


def _with_best(columns: list[Column], scorers: Sequence[Scorer], ends: Mapping[str, Best]) -> list[Column]:
    """Rows of different groups are not rivals."""
    return columns if scorers[0].group else [replace(column, best=ends.get(column.key)) for column in columns]


def _measure_tables(result: ScoreRanking, scorers: Sequence[Scorer]) -> Document:
    """With groups, their means stand in for the table in brief."""
    terms, columns = result.terms, _measure_columns(result, scorers)
    if not columns:
        return []
    is_main, caption = result.rule.command == "maps", terms.caption
    if is_main:  # This is the table that papers on maps print.
        thresholds = [Column.of(scorers, "threshold"), Column.of(scorers, "image_threshold")]
        columns[3:3] = [Column("comparison", "", [result.comparison] * len(scorers)), *thresholds]
        caption = f"{terms.title}. {caption}"
    table = TableBlock(
        "measures", terms.title, scorer_columns(scorers) + columns, main=is_main, caption=caption
    )
    means = _means_table(result)
    return [*details(table), means] if means else [table]


def _means_table(result: ScoreRanking) -> TableBlock | None:
    """Each group weighs the same, as the categories of MVTec AD do."""
    groups = len(words.by_group(scorer for scorer in result.scorers if scorer.curve.positives))
    if groups < 2:
        return None
    by_method, noun = group_by(result.scorers, lambda scorer: scorer.method), words.group_noun(result)
    methods = {method: by_method[method] for method in words.best_over_groups(result)}

    def mean(scorers: Sequence[Scorer], key: str) -> float | None:
        values = [value for scorer in scorers if (value := scorer.measures[key]) is not None]
        return fmean(values) if values else None

    sizes = [sum(scorer.curve.positives > 0 for scorer in scorers) for scorers in methods.values()]
    columns = [
        Column("method", "Method", list(methods)),
        Column("groups", plural(noun).title() if min(sizes) < groups else "", sizes, ","),
    ]
    for measure in result.terms.measures:
        means = [mean(scorers, measure.key) for scorers in methods.values()]
        columns.append(Column(measure.key, measure.heading, means, measure.style, best=measure.best))
    caption = f"Each mean is over the {plural(noun)} in which its measure is defined."
    return TableBlock("means", f"Means over {counted(groups, noun)}", columns, caption=caption)


def _everything(result: ScoreRanking, scorers: Sequence[Scorer]) -> TableBlock:
    """One row a scorer, for a spreadsheet."""
    points = [scorer.operating_point for scorer in scorers]
    meaning = f"the least recall, at {exact_percent(result.rule.confidence)} confidence"
    columns = [
        *scorer_columns(scorers),
        *_with_best(_point_columns(points, result.terms), scorers, {"fn": "low", "fp": "low"}),
        Column.of(points, "recall_lower_bound", "Recall bound", ".4f", meaning),
        *_measure_columns(result, scorers),
    ]
    title, caption = "Thresholds and areas", words.answer(result)
    return TableBlock("thresholds", title, columns, main=True, caption=caption, on_request=True)


def _hardest_tables(result: ScoreRanking, scorers: Sequence[Scorer]) -> Document:
    """Those of all methods on request; and the leader's, where misses are what sets the threshold."""
    cases, leader = [case for scorer in scorers for case in scorer.hardest], scorers[0]
    if not cases:
        return []
    alarms = plural(result.terms.alarm.split()[-1]).capitalize()
    columns = [
        Column.of(cases, "id", "Case"),
        Column.of(cases, "score", "Score"),
        Column.of(cases, "misses", "Misses", ","),
        Column.of(cases, "false_alarms_saved", f"{alarms} saved", ","),
        Column.of(cases, "false_alarms_left", "Left", ","),
        Column.of(cases, "threshold", f"Then flag {result.comparison}"),
    ]
    caption = "Each row gives up its case and all that are as hard or harder, against missing the fewest."
    everyone = scorer_columns([scorer for scorer in scorers for _ in scorer.hardest])
    whole = TableBlock(
        "hardest", f"Hardest {plural(result.unit)}", everyone + columns, caption=caption, on_request=True
    )
    is_about_misses = words.is_by_cost(result) or result.rule.command == "scores"
    if leader.group or not leader.hardest or not is_about_misses:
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
            f"{words.flagged(result, laxest)}, which raises {counted(curve.sweep.fp[-1], 'false alarm')}.",
        )
    return blocks if words.is_by_cost(result) else details(*blocks)


def _needed(result: ScoreRanking) -> dict[float, int]:
    """The positives that would show each recall, for as many methods as these."""
    confidence = 1 - result.scorers[0].curve.risk
    return {
        recall: positives_needed(recall, confidence=confidence)
        for recall in result.wanted_bounds or USUAL_BOUNDS
    }


def _positives_needed(result: ScoreRanking) -> Document:
    if result.rule.command != "scores":
        return []
    needed = _needed(result)
    recalls = some(list(map(exact_percent, needed)), most=10)
    counts = some([f"{count:,}" for count in needed.values()], most=10)
    block = TextBlock("positives-needed", f"To show {recalls} takes {counts} positives with no miss.")
    return [block] if result.wanted_bounds else details(block)


def _best_f(result: ScoreRanking, scorers: Sequence[Scorer]) -> Document:
    if result.rule.command != "scores":
        return []
    rows = [(scorer, beta) for beta in result.betas or (1.0,) for scorer in scorers]
    columns = [
        *scorer_columns([scorer for scorer, _ in rows]),
        Column("beta", "β", [beta for _, beta in rows], "g"),
        *_point_columns([scorer.curve.at_best_f(beta) for scorer, beta in rows], result.terms),
    ]
    return [TableBlock("best-f", "Best thresholds for an F-score", columns, on_request=not result.betas)]


def _backwards(scorers: Sequence[Scorer]) -> Document:
    methods = words.methods_of(scorer for scorer in scorers if scorer.runs_backwards)
    if not methods:
        return []
    warning = (
        f"AUROC is well below chance for {some(methods)}. Check the direction of the scores, "
        "and which label is positive."
    )
    hint = f"If low scores mean positive, give {option('lower_is_positive')}."
    return [TextBlock("backwards", warning, "aside"), TextBlock("direction", hint, "hint")]


def _at_thresholds(result: ScoreRanking, document: Document) -> Document:
    """A ranking's blocks as they follow the operating points. One that is no news gives only its notes."""
    is_news = _is_news(result)
    blocks: Document = []
    for block in document:
        if isinstance(block, ResultBlock):
            blocks.append(replace(block, blocks=_at_thresholds(result, block.blocks)))
            continue
        if block.name == "basis" or block.name.endswith(("note", "skipped")):
            blocks.append(block)
            continue
        kept: Document = []
        if isinstance(block, TableBlock):
            kept = [replace(block, main=False, for_paper=False, on_request=block.on_request or not is_news)]
        elif is_news:
            kept = _ranking_answer(result, block) if block.role == "answer" else [block]
        blocks += kept if _is_shown_in_brief(result, block) else details(*as_shown(kept))
    return blocks


def _is_shown_in_brief(result: ScoreRanking, block: Block) -> bool:
    """A sign-off says nothing of the ranking. Where the cost decides, F-scores are only a second opinion."""
    if result.requirement:
        return False
    if not _is_by_cost_alone(result) or is_hint(block):
        return True
    # The headline has the test of a lone ranking, if no method misses.
    return isinstance(block, TextBlock) and not words.rivals(result)


def _is_by_cost_alone(result: ScoreRanking) -> bool:
    """Whether a recall was to be reached in the one unit, and no score or test of groups was asked for."""
    is_asked = any(
        verdict.roc or was_asked_for(verdict) or (group and verdict.bootstrap)
        for group, verdict in verdicts_of(result.board)
    )
    return len(result.units) == 1 and words.is_by_cost(result) and not is_asked


def _ranking_answer(result: ScoreRanking, answer: TextBlock) -> Document:
    if len(result.methods) == 1:
        return []
    block = TextBlock("ranking-answer", f"At these thresholds: {answer.words}", shown=answer.shown)
    if len(result.units) > 1 or words.is_by_cost(result):
        return [block]
    # The headline has said it, but for the test of mean ranks.
    test = significance.study_answer(result.board) if isinstance(result.board, Study) else ""
    return [*details(*as_shown([block])), *brief(*paragraph("ranking-answer", test))]


def _is_news(result: ScoreRanking) -> bool:
    """Methods that all miss nothing are ranked by their false alarms, which the first table shows."""
    if len(result.units) > 1 or (result.min_recall != 1 and len(result.scorers) > 1):
        return True
    verdicts = (verdict for _, verdict in verdicts_of(result.board))
    return any(verdict.bootstrap or verdict.roc or was_asked_for(verdict) for verdict in verdicts)
