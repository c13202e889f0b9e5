"""The rankings by image, by pixel and by defect, as a document and as JSON."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from betastar.core.arrays import Floats, Ints
from betastar.model.masks import UNITS, MaskRanking, Unit
from betastar.model.study import Study
from betastar.model.verdict import Verdict
from betastar.views import misses, sentences, study
from betastar.views.document import Column, Document, Table, Text, describe, notes, record
from betastar.words import counted, f_name, some

USUAL_AUDITS = "F1", "F0.5", "F2", "heuristic", "SIVF"


@describe.register
def _(found: MaskRanking) -> Document:
    tally, document = found.tally, overview(found)
    for unit, ranking in found.units.items():
        document += [undefined(unit)] if ranking is None else _unit(unit, ranking)
    document += [misses.sizes_table(tally), misses.misses_table(tally), misses.missed_by_all_table(tally)]
    if not tally.defects.found.all():
        hint = " List those with --table every, and all" if len(tally.defects.missed_by_all) else " List the"
        document.append(Text(f"{misses.summary(tally)}{hint} misses with --table misses."))
    return [*document, *notes(found.notes)]


@record.register
def _(found: MaskRanking) -> dict[str, Any]:
    tally = found.tally
    return {
        "units": {unit: ranking and record(ranking) for unit, ranking in found.units.items()},
        "first": {unit: found.first(unit) for unit in UNITS},
        "ranks": _ranks(found),
        "images": len(tally.images),
        "defects": len(tally.defects),
        "excused": tally.excused,
        "matching": vars(found.matching),
        "misses": misses.misses_table(tally),
        "missed_by_all": misses.missed_by_all_table(tally),
        "recall_by_size": misses.sizes_record(tally),
        "source": found.source,
        "notes": found.notes,
    }


def overview(found: MaskRanking) -> Document:
    tally = found.tally
    size = counted(len(tally.images), "volume" if tally.volumes else "image")
    basis = f"Counted on {size} with {counted(len(tally.defects), 'defect')}. {_rules(found)}"
    return [Text(answer(found), "answer"), *_by_group(found), _ranks(found), Text(basis)]


def undefined(unit: Unit) -> Text:
    return Text(f"There is no positive {unit}, so recall and the ranking by {unit} are undefined.", "aside")


def best_first(found: MaskRanking) -> Ints:
    """The methods in order of their summed ranks."""
    level = [0] * len(found.tally.methods)
    return np.argsort(np.sum([found.ranks(unit) or level for unit in UNITS], axis=0), kind="stable")


def answer(found: MaskRanking) -> str:
    firsts = {unit: found.first(unit) for unit, ranking in found.units.items() if ranking}
    if not firsts:
        return "Nothing can be ranked: the truth marks no pixel, so recall is undefined in every unit."
    if len(found.tally.methods) == 1:
        return f"There is one method, {found.tally.methods[0]}. Add others to rank it against."
    units = defaultdict(list)
    for unit, names in firsts.items():
        units[tuple(names)].append(f"by {unit}")
    places = "; ".join(
        f"{some(names)} {'is first' if len(names) == 1 else 'tie for first'} {some(each)}"
        for names, each in units.items()
    )
    changes = _changes(list(firsts.values()))
    lead = "The winner changes with the unit" if changes else "The unit does not change the winner"
    return f"{lead}: {places}{', on mean rank' if found.tally.groups[0] else ''}."


def _changes(firsts: list[list[str]]) -> bool:
    """Whether no method is first in all units."""
    return not set(firsts[0]).intersection(*firsts)


def _by_group(found: MaskRanking) -> Document:
    firsts = defaultdict(list)
    for ranking in found.units.values():
        for key, verdict in ranking.groups if isinstance(ranking, Study) else ():
            firsts["/".join(key.values())].append(list(verdict.first))
    if not firsts or len(found.tally.methods) == 1:
        return []
    changed = [group for group, names in firsts.items() if _changes(names)]
    share = (
        f"{len(changed):,} of {counted(len(firsts), 'group')}: {some(changed, 12)}" if changed else "no group"
    )
    return [Text(f"Group by group, the winner changes with the unit in {share}.")]


def _ranks(found: MaskRanking) -> Table:
    tally, grouped, order = found.tally, bool(found.tally.groups[0]), best_first(found)

    def column(key: str, heading: str, values: Any, style: str = "") -> Column:
        return Column(
            key, heading, [None] * len(order) if values is None else np.array(values, object)[order], style
        )

    columns = [column("method", "Method", tally.methods)]
    for unit, ranking in found.units.items():
        at = f" ({f_name(ranking.beta)})" if isinstance(ranking, Verdict) else ""
        columns.append(
            column(f"{unit}_rank", f"{unit.title()}{at}", found.ranks(unit), ".2f" if grouped else "d")
        )
    columns.append(column("false_alarm_area", "False-alarm area", _false_alarm_area(found), ".2%"))
    for unit in UNITS:
        columns += [
            column(f"{unit}_{key}", "", each.sum(axis=0))
            for key, each in tally.counts[unit].columns().items()
        ]
    return Table(
        "Mean ranks by unit" if grouped else "Ranks by unit", columns, main=True, caption=answer(found)
    )


def _false_alarm_area(found: MaskRanking) -> Floats | None:
    """The share of the good pixels that each method flags."""
    pixels = found.tally.counts["pixel"].columns()
    false, good = pixels["fp"].sum(axis=0), (pixels["fp"] + pixels["tn"]).sum(axis=0)
    return false / good if good.all() else None


def _rules(found: MaskRanking) -> str:
    matching = found.matching
    words = f"A defect is found by a blob of its own with an IoU of {matching.min_iou:g} or more."
    if matching.rule == "touch":
        words = "A defect is found if any of its pixels is flagged."
        words += " Flagging everything wins at that, so mind the false-alarm area."
    if matching.min_area:
        excused = counted(found.tally.excused, "further defect")
        words += f" {excused} of under {counted(matching.min_area, 'pixel')} did not have to be found."
    return words


def _unit(unit: Unit, ranking: Verdict | Study) -> Document:
    """The unit's answer and main table, and its audit if one was asked for. Other tables are on request."""
    if isinstance(ranking, Study):
        words, audited = [study.answer(ranking)], False
    else:
        paragraphs = sentences.answer, sentences.caveat, sentences.bootstrap, sentences.roc
        words = [paragraph(ranking) for paragraph in paragraphs]
        audited = any(audit.label not in USUAL_AUDITS for audit in ranking.audits)
    document: Document = [Text(" ".join(filter(None, [f"By {unit}:", *words])))]
    for block in describe(ranking):
        if isinstance(block, Table):
            title = f"{unit.title()} {block.title[0].lower()}{block.title[1:]}"
            document.append(replace(block, title=title, main=False, on_request=not (block.main or audited)))
        elif block.role == "aside":
            document.append(block)
    return document
