"""The misses and the false alarms one by one, with their places."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from betastar.core.arrays import Ints
from betastar.model.counts.table import CountTable, CountTables
from betastar.model.counts.targets import SizeBand, Targets
from betastar.spelling import in_shell, option
from betastar.views.document import Column, Document, Fields, LazyColumns, TableBlock, paragraph
from betastar.views.results.columns import case_columns, method_column
from betastar.words import counted, plural, rough


def blocks(targets: Targets, table: CountTable) -> Document:
    tables: Document = [
        _sizes_table(targets, table),
        _misses_table(targets, table),
        _missed_by_all_table(targets, table),
    ]
    if targets.found.all():
        return tables
    by_all = targets.missed_by_all
    which = f"those with {option('table', 'every')}, and all" if len(by_all) else "the"
    hint = f"List {which} misses with {option('table', 'misses')}"
    hint += "." if in_shell() else " in render or to_frame."
    return [
        *tables,
        *paragraph("misses-summary", _summary(targets, table, by_all)),
        *paragraph("misses-hint", hint, role="hint"),
    ]


def fields(targets: Targets, table: CountTable) -> Fields:
    nouns, bands = plural(targets.noun), targets.by_size()
    return {
        nouns: len(targets),
        "excused": targets.excused,
        "matching": dict(targets.matching),
        "misses": _misses_table(targets, table),
        "missed_by_all": _missed_by_all_table(targets, table),
        "recall_by_size": [
            {
                "method": name,
                "low": targets.shown(np.array(band.low), 2).item(),
                "high": targets.shown(np.array(band.high), 2).item(),
                nouns: band.targets,
                "recall": band.recall[at],
            }
            for at, name in enumerate(table.methods)
            for band in bands
        ],
    }


def _misses_table(targets: Targets, table: CountTable) -> TableBlock:
    """Method by method, the largest first."""

    def columns() -> list[Column]:
        largest_first = np.argsort(-targets.area, kind="stable")
        method, place = np.nonzero(~targets.found[largest_first].T)
        return [method_column(table.methods, method), *_target_columns(targets, table, largest_first[place])]

    return TableBlock("misses", "Misses", LazyColumns(columns), on_request=True)


def every_miss(unit: str, tally: CountTable | CountTables) -> TableBlock:
    """With its place if it has one, and else by its case."""
    table, title = tally[unit] if isinstance(tally, CountTables) else tally, f"Every missed {unit}"
    if isinstance(tally, CountTables) and tally.targets is not None and tally.targets.noun == unit:
        return replace(_misses_table(tally.targets, table), title=title)
    cells = table.outcomes.as_cells()
    method, cell = np.nonzero(cells.counts.fn.T)
    missed = cells.counts.fn[cell, method]
    columns = [
        method_column(table.methods, method),
        *case_columns(table, cells.case[cell], cells.class_[cell]),
    ]
    if missed.max(initial=0) > 1:
        columns.append(Column("fn", f"{plural(unit).capitalize()} missed", missed, ","))
    return TableBlock("misses", title, columns, on_request=True)


def false_alarms_table(tally: CountTables) -> TableBlock | None:
    """Method by method, the largest first. Finding them reads the images again, so only a page lists them."""
    targets = tally.targets
    if targets is None or not (alarms := targets.false_alarms()):
        return None
    table = tally[targets.noun]
    alarms.sort(key=lambda alarm: (alarm.method, -alarm.size))
    methods, cases, classes = np.array([(alarm.method, alarm.case, alarm.class_) for alarm in alarms]).T
    columns = [
        method_column(table.methods, methods),
        *case_columns(table, cases, classes),
        Column.of(alarms, "size", f"False {plural(targets.size_noun)}", ","),
    ]
    if any(alarm.counts_as > 1 for alarm in alarms):
        meaning = (
            f"the false alarms charged for its size, rounded up, or down if it touches a true {targets.noun}"
        )
        columns.append(Column.of(alarms, "counts_as", "Counts as", ",", meaning))
    columns += _box_columns(targets, np.array([(alarm.first, alarm.last) for alarm in alarms]))
    if moments := [alarm.moments for alarm in alarms if alarm.moments]:
        columns += _moment_columns(moments)
    listed, total = sum(alarm.counts_as for alarm in alarms), int(table.outcomes.by_case().fp.sum())
    caption = ""
    if listed != total:
        caption = f"These are {listed:,} of {counted(total, 'false alarm')}: the first of each method."
    return TableBlock("false-alarms", "False alarms", columns, caption=caption)


def _missed_by_all_table(targets: Targets, table: CountTable) -> TableBlock:
    columns = LazyColumns(lambda: _target_columns(targets, table, targets.missed_by_all))
    return TableBlock("missed-by-all", "Missed by every method", columns, on_request=True)


def _sizes_table(targets: Targets, table: CountTable) -> TableBlock:
    columns, sizes = [Column("method", "Method", table.methods)], []
    for band in targets.by_size():
        name = _band_name(targets, band)
        columns.append(Column(f"recall_{band.low}_{band.high}", name, band.recall, ".0%", best="high"))
        sizes.append(f"{name}: {counted(band.targets, targets.noun)}")
    title = f"Recall by {targets.noun} size, in {size_unit(targets)}"
    return TableBlock("sizes", title, columns, caption=f"{title}. {'; '.join(sizes)}.", on_request=not sizes)


def size_unit(targets: Targets) -> str:
    return "shares of the image" if targets.side else plural(targets.size_noun)


def _band_name(targets: Targets, band: SizeBand) -> str:
    if band.low < 1024 and not targets.side:
        return f"{band.low}–{band.high}"
    return f"{short_area(targets, band.low)}–{short_area(targets, band.high + 1)}"


def short_area(targets: Targets, area: int) -> str:
    if targets.side:
        return f"{rough(100 * area / targets.side**2)}%"
    if area >= 1024**2:
        return f"{area // 1024**2}M"
    return f"{area // 1024}k" if area >= 1024 else str(area)


def _summary(targets: Targets, table: CountTable, rows: Ints) -> str:
    if not len(rows):
        return f"Every {targets.noun} was found by at least one method."
    share = f"{len(rows):,} of {counted(len(targets), targets.noun)}"
    outcome = "escaped every method" if len(table.methods) > 1 else "escaped it"
    which = "The largest" if len(rows) > 1 else f"That {targets.noun}"
    return f"{share} {outcome}. {which} has {_where(targets, table, rows[0])}."


def _where(targets: Targets, table: CountTable, row: int) -> str:
    case = table.case_names()[targets.case[row]]
    area = int(targets.area[row])
    size = f"{short_area(targets, area)} of the area" if targets.side else counted(area, targets.size_noun)
    start = targets.moments(row)[0] if targets.moments else targets.start_in_words(row)
    return f'{size} in "{case}", from {start}'


def _target_columns(targets: Targets, table: CountTable, rows: Ints) -> list[Column]:
    classes = None if targets.class_ is None else targets.class_[rows]
    area, heading = targets.shown(targets.area[rows], 2), "Area" if len(targets.axes) > 1 else ""
    columns = [
        *case_columns(table, targets.case[rows], classes, show_groups=False),
        Column("area", heading, area, ".3%" if targets.side else ","),
        *_box_columns(targets, targets.box[rows]),
    ]
    if targets.moments:
        columns += _moment_columns(list(map(targets.moments, rows.tolist())))
    return columns


def _box_columns(targets: Targets, boxes: Ints) -> list[Column]:
    """The starts and then the extents, of boxes laid out as the targets' are."""
    first, last = boxes[:, :, -len(targets.axes) :].transpose(1, 2, 0)
    starts, extents = zip(*targets.axes, strict=True)
    places = targets.shown(np.vstack([first, last - first + 1]))
    return [
        Column(name, name.title(), values, ".4f" if targets.side else "")
        for name, values in zip(starts + extents, places, strict=True)
    ]


def _moment_columns(moments: Sequence[tuple[str, str]]) -> list[Column]:
    return [
        Column("from", "From", [start for start, _ in moments]),
        Column("until", "Until", [end for _, end in moments]),
    ]
