"""Rankings in several units, as a document and as JSON."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from betastar.core.arrays import Array, Floats, Ints
from betastar.core.grouping import group_by
from betastar.model.counts.table import CountTable
from betastar.model.results.study import Study, verdicts_of
from betastar.model.results.units import UnitRanking
from betastar.model.results.verdict import Verdict
from betastar.views.document import (
    APART,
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
    flat,
    joined,
    notes,
    paragraph,
    record,
)
from betastar.views.results import misses, sentences, significance
from betastar.views.results.columns import area_column, group_columns, method_column
from betastar.views.writers.cells import cells
from betastar.words import counted, exact_percent, f_name, phrase, plural, some

SAID_OF_EACH_UNIT = "empty-cases", "resampling", "skipped"
"""Besides its answer. The rest of a unit's words are on the page and in the JSON."""
SAID_IN_BRIEF = "roc", "audit"
"""These were asked for."""


@describe.register
def describe_units(result: UnitRanking) -> Document:
    table, targets = result.tally.shared, result.targets
    basis = f"Counted on {counted(len(table), table.case_noun or 'case')}"
    basis += "." if targets is None else f" with {counted(len(targets), targets.noun)}. {targets.rule}"
    ranks = _ranks(result)
    if len(result.methods) > 1:
        tables = [*details(ranks), *brief(_ranks_in_brief(result, ranks))]
    else:
        tables = [replace(ranks, on_request=True)]
        if any(result.units.values()):
            tables.append(_scores_alone(result))
    units: Document = [_unit(unit, ranking, len(result.methods)) for unit, ranking in result.units.items()]
    studies = {unit: ranking for unit, ranking in _telling(result).items() if isinstance(ranking, Study)}
    words = _answer(result), _rivals(result), _rivals_over_groups(studies), _by_group(result)
    return [
        *paragraph("answer", *words, role="answer"),
        *tables,
        *brief(*paragraph("resampling", significance.within_groups(studies))),
        TextBlock("basis", basis),
        *brief(*paragraph("beta", *_betas(result))),
        *brief(*_skipped(units)),
        *units,
        *details(*([] if targets is None else misses.blocks(targets, table))),
        *notes(result.notes),
    ]


@record.register
def record_units(result: UnitRanking) -> Fields:
    table = result.tally.shared
    return {
        "units": {unit: ranking and record(ranking) for unit, ranking in result.units.items()},
        "first": {unit: result.first(unit) for unit in result.units},
        "ranks": _ranks(result),
        plural(table.case_noun or "case"): len(table),
        **({} if result.targets is None else misses.fields(result.targets, table)),
        "source": result.source,
        "notes": result.notes,
    }


def all_verdicts(result: UnitRanking) -> list[Verdict]:
    """Those of every unit and group."""
    return [verdict for ranking in result.units.values() for _, verdict in verdicts_of(ranking)]


def best_first(result: UnitRanking) -> Ints:
    """The methods in order of their summed ranks."""
    level = [0] * len(result.methods)
    return np.argsort(np.sum([result.ranks(unit) or level for unit in result.units], axis=0), kind="stable")


def _answer(result: UnitRanking) -> str:
    if not any(result.units.values()):
        return "Nothing can be ranked: the truth holds nothing to find, so recall is undefined in every unit."
    if len(result.methods) == 1:
        return f"{result.methods[0]} is the only method, so here are its scores."
    firsts = {unit: result.first(unit) for unit in _telling(result)}
    places = _by_units(firsts, "is first", "tie for first")
    if len(firsts) == 1:
        return f"{places}." if _verdicts(result) else f"{places}, on mean rank."
    words = "the unit does not change the winner"
    if _changes(list(firsts.values())):
        words = "the winner changes with the unit"
    if not _verdicts(result):
        words = f"on mean rank, {words}"
    return f"{sentences.capitalised(words)}: {places}."


def _telling(result: UnitRanking) -> dict[str, Verdict | Study]:
    """The units that are ranked, without one in which all tie for lack of anything to get wrong.

    Where every image has a defect, say, whatever flags each of them is perfect by image.
    """
    ranked = {unit: ranking for unit, ranking in result.units.items() if ranking}

    def tells(unit: str) -> bool:
        if len(result.first(unit)) < len(result.methods):
            return True
        tables = (verdict.tally for _, verdict in verdicts_of(ranked[unit]))
        totals = (table.outcomes.by_class() for table in tables if table is not None)
        return any(counts.tn is None or (counts.fp + counts.tn).any() for counts in totals)

    return {unit: ranking for unit, ranking in ranked.items() if tells(unit)} or ranked


def _verdicts(result: UnitRanking) -> dict[str, Verdict]:
    return {unit: ranking for unit, ranking in _telling(result).items() if isinstance(ranking, Verdict)}


def _rivals(result: UnitRanking) -> str:
    """Who cannot be told from the first in each unit, if the cases were resampled."""
    tested = {unit: verdict for unit, verdict in _verdicts(result).items() if verdict.bootstrap}
    if not tested or len(result.methods) == 1:
        return ""
    best = {unit: verdict.could_be_first or [] for unit, verdict in tested.items()}
    confidence = next(verdict.bootstrap.confidence for verdict in tested.values() if verdict.bootstrap)
    unseen = next(filter(None, map(significance.unseen_failures, tested.values())), "")
    places = _by_units(best, "is best", "cannot be told apart")
    if unseen and all(len(names) > 1 for names in best.values()):
        places += ", and the rest are ruled out"
    return f"At {exact_percent(confidence)} confidence, {places}{unseen}."


def _rivals_over_groups(studies: Mapping[str, Study]) -> str:
    """The same, by the test of the mean ranks."""
    tests = {unit: study.rank_test for unit, study in studies.items() if study.rank_test}
    if not tests:
        return ""
    if all(significance.too_few_groups(studies[unit]) for unit in tests):
        return significance.too_few_groups(studies[next(iter(tests))])
    level = exact_percent(next(iter(tests.values())).confidence)
    best = {unit: test.could_be_first for unit, test in tests.items()}
    places = _by_units(best, "is best", "cannot be told apart")
    return f"Taking the groups as independent tasks, at {level} confidence, {places}."


def _betas(result: UnitRanking) -> Iterator[str]:
    """Why each unit has its β, and where that is fragile."""
    verdicts = [verdict for ranking in _telling(result).values() for _, verdict in verdicts_of(ranking)]
    if len(result.methods) == 1 or not verdicts or any(verdict.is_at_best_f for verdict in verdicts):
        return
    subject = "the midpoint"
    if not any(verdict.beta_was_fixed for verdict in verdicts):
        subject, whose = "it", "unit and group" if result.is_grouped else "unit"
        yield f"Each {whose} has its own β, midway between its rankings by precision and by recall."
    fragile = [
        f"by {unit}"
        for unit, ranking in _telling(result).items()
        if any(sentences.caveat(verdict) for _, verdict in verdicts_of(ranking))
    ]
    if fragile:
        where = f"{phrase(fragile)}, in some groups," if result.is_grouped else phrase(fragile)
        yield (
            f"{sentences.capitalised(where)} {subject} rests on {sentences.FRAGILE_BASIS}, so other methods "
            "could give a very different one."
        )


def _skipped(units: Document) -> Document:
    """The groups that were not ranked, said once for all the units that skip the same."""
    texts = (block for block in flat(units) if isinstance(block, TextBlock))
    said = dict.fromkeys(text.words for text in texts if text.name.endswith("-skipped"))
    return paragraph("skipped", *said)


def _by_units(names: Mapping[str, Sequence[str]], of_one: str, of_several: str) -> str:
    """Such as "A is first by image and by pixel; B and C tie for first by defect"."""
    places = []
    for methods, units in group_by(names, lambda unit: frozenset(names[unit])).items():
        verb = of_several if len(methods) > 1 else of_one
        places.append(f"{sentences.tied(names[units[0]])} {verb} {phrase([f'by {unit}' for unit in units])}")
    return "; ".join(places)


def _changes(firsts: list[list[str]]) -> bool:
    """Whether no method is first in all units."""
    return not set(firsts[0]).intersection(*firsts)


def _by_group(result: UnitRanking) -> str:
    """Where the winner changes with the unit within a group."""
    firsts = defaultdict(list)
    for ranking in result.units.values():
        for key, verdict in verdicts_of(ranking):
            firsts[sentences.group_title(key)].append(verdict.first)
    firsts.pop("", None)
    changed = [group for group, names in firsts.items() if _changes(names)]
    if not changed:
        return ""
    if len(changed) == len(firsts):
        return "In each group, the winner changes with the unit."
    share = f"{len(changed):,} of {counted(len(firsts), 'group')}: {some(changed, 12)}"
    return f"Group by group, the winner changes with the unit in {share}."


def _ranks(result: UnitRanking) -> TableBlock:
    order, style = best_first(result), ".2f" if result.is_grouped else "d"

    def in_order(values: Sequence[float] | Array | None) -> Sequence[object] | Array:
        return [None] * len(order) if values is None else np.array(values, object)[order]

    columns = [method_column(result.methods, order)]
    for unit, ranking in result.units.items():
        heading = unit.title()
        if isinstance(ranking, Verdict):
            heading += f" ({f_name(ranking.beta)})"
        elif ranking and _verdicts(result):
            heading += " (mean rank)"
        columns.append(Column(f"{unit}_rank", heading, in_order(result.ranks(unit)), style, best="low"))
    if result.targets is not None and (finest := result.targets.size_noun) in result.units:
        meaning = f"the share of the good {plural(finest)} that it flags"
        area = false_alarm_rates(result.tally[finest])
        columns.append(replace(area_column(in_order(area)), meaning=meaning, best="low"))
    for unit, table in result.tally.items():
        totals = table.outcomes.by_class().columns()
        columns += [
            Column(f"{unit}_{key}", "", in_order(counts.sum(axis=0))) for key, counts in totals.items()
        ]
    title = "Mean ranks by unit" if result.is_grouped else "Ranks by unit"
    return TableBlock("ranks", title, columns, main=True, caption=_caption(result))


def _ranks_in_brief(result: UnitRanking, ranks: TableBlock) -> TableBlock:
    """With each score beside its rank, since the units' own tables are not shown."""
    order, verdicts = best_first(result), _verdicts(result)
    columns = {column.key: column for column in ranks.columns}
    for unit in result.units.keys() - _telling(result):
        del columns[f"{unit}_rank"]
    for unit, verdict in verdicts.items():
        scores, column = Column("", "", verdict.ranking.scores[order], APART), columns[f"{unit}_rank"]
        both = [f"{score} ({rank})" for score, rank in zip(cells(scores), column.values, strict=True)]
        heading = f"{unit.title()} {sentences.score_name(verdict.board, verdict.beta)}"
        columns[column.key] = Column(column.key, heading, both, "s")
    title = "Scores by unit, with their ranks" if verdicts else ranks.title
    return replace(ranks, title=title, columns=list(columns.values()))


def _caption(result: UnitRanking) -> str:
    names = dict.fromkeys(_telling(result), "mean rank")
    names |= {unit: sentences.ranked_by(verdict) for unit, verdict in _verdicts(result).items()}
    scores = phrase([f"{name} by {unit}" for unit, name in names.items()])
    ranked_by = f"Methods are ranked by their {scores}." if _verdicts(result) else ""
    return joined(ranked_by, _answer(result), _rivals(result))


def false_alarm_rates(table: CountTable) -> Floats | None:
    totals = table.outcomes.by_class()
    if totals.tn is None:
        return None
    false, good = totals.fp.sum(axis=0), (totals.fp + totals.tn).sum(axis=0)
    return false / good if good.all() else None


def _scores_alone(result: UnitRanking) -> TableBlock:
    rows = [
        (unit, key, verdict)
        for unit, ranking in result.units.items()
        for key, verdict in verdicts_of(ranking)
    ]
    verdicts = [verdict for _, _, verdict in rows]
    score = sentences.score_name(verdicts[0].board, verdicts[0].beta)
    columns = [
        Column("unit", "Unit", [unit for unit, _, _ in rows]),
        *group_columns([key for _, key, _ in rows], ("unit", "precision", "recall", "score")),
        Column("precision", "Prec.", [verdict.board.precision[0] for verdict in verdicts], ".3f"),
        Column("recall", "Recall", [verdict.board.recall[0] for verdict in verdicts], ".3f"),
        Column("score", score, [verdict.ranking.scores[0] for verdict in verdicts], ".3f"),
    ]
    return TableBlock("scores", f"Scores of {result.methods[0]}", columns)


def _unit(unit: str, ranking: Verdict | Study | None, methods: int) -> TextBlock | ResultBlock:
    """A unit's answer and the tables that it would show alone. With one method, all are on request."""
    if ranking is None:
        words = f"There is no positive {unit}, so the ranking by {unit} is undefined."
        return TextBlock(unit, words, "aside")
    document = describe(ranking)
    blocks: Document = []
    for block in flat(as_shown(document)):
        name = f"{unit}-{block.name}"
        if isinstance(block, TableBlock):
            shown = block.shown if block.name in SAID_IN_BRIEF else "in full"
            title = f"{unit.title()} {block.title[0].lower()}{block.title[1:]}"
            table = replace(block, name=name, title=title, main=False, for_paper=False, shown=shown)
            blocks.append(replace(table, on_request=block.on_request or methods == 1))
        elif block.name == "answer" and methods > 1:
            caveat = sentences.caveat(ranking) if isinstance(ranking, Verdict) else ""
            blocks += details(*paragraph(name, f"By {unit}: {block.words}", caveat))
        elif block.name in SAID_IN_BRIEF:
            blocks.append(replace(block, name=name, words=f"By {unit}: {block.words}"))
        elif block.name in SAID_OF_EACH_UNIT and block.role != "hint":
            blocks += details(replace(block, name=name))
    return ResultBlock(unit, ranking, document, blocks)
