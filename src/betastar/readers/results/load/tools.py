"""Files whose makers are known by their headings or keys, so that nothing about them need be asked."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from enum import Enum, auto
from typing import Any

import numpy as np

from betastar.errors import InputError
from betastar.readers.cells import Cells
from betastar.readers.formats.logs import CDNET_HEADER
from betastar.readers.results.notes import Note, Notes
from betastar.readers.results.options import Part, TableOptions
from betastar.readers.table import Table, check_size, plain

Written = Mapping[str, Any]
"""JSON as its program writes it. `tabulate` refuses any other shape."""


class Tool(Enum):
    OUR_RANKING = auto()
    OUR_COUNTS = auto()
    REPORT = auto()
    """The classification report of scikit-learn or Weka, with a row for each class."""
    SEARCH = auto()
    """scikit-learn's `cv_results_`."""
    NNUNET = auto()
    CDNET = auto()


OURS = Tool.OUR_RANKING, Tool.OUR_COUNTS
PARTS: Mapping[Tool | None, Mapping[Part, str]] = {
    Tool.SEARCH: {"folds": "fold"},
    Tool.NNUNET: {"case": "case", "class_column": "class"},
}
RANKINGS = ("rank", "f1_rank", "method"), ("method", "comparison", "threshold")
"""How our tables of methods begin, after the columns of their groups."""
UNITS = "case|total|sentence|document|series|image|pixel|defect|object|box|event|point"
COUNTS_START = rf"unit,(.*,)?method,tp,fp,fn(,tn)? ({UNITS})"
"""The header of what --counts writes, and its first cell."""
NNUNET = "case", "class", "TP", "FP", "FN", "TN"
WEKA = "TP Rate", "FP Rate", "Precision", "Recall", "F-Measure"
REPORT_FOOTER = r"(?:.* )?(?:accuracy|(?:micro|macro|weighted|samples)[ _]?(?:avg|average)|avg ?/ ?total)"
SPLIT = re.compile(r"split(\d+)_test_(.+)")


def tabulate(value: object, notes: Notes) -> Table | None:
    """The JSON of a known tool holds results in several places, of which one is meant."""
    if not isinstance(value, Mapping):
        return None
    if any(SPLIT.fullmatch(str(key)) for key in value) and isinstance(value.get("params"), list):
        columns = {str(key): Cells.of(column) for key, column in value.items() if np.ndim(column) == 1}
        if len({*map(len, columns.values())}) == 1:
            return Table.of_columns(list(columns), list(columns.values()))
    try:
        if value.keys() >= {"metric_per_case", "foreground_mean"}:
            return Table.of_records(list(_nnunet_records(value["metric_per_case"], notes)))
        if rankings := list(_our_rankings(value, {})):
            return Table.of_records(rankings)
    except (AttributeError, KeyError, TypeError):
        raise InputError(
            "Its records lack keys that the program which wrote it gives. Write it again."
        ) from None
    return None


def recognised(table: Table, options: TableOptions, notes: Notes) -> tuple[Table, Tool | None]:
    header = tuple(table.header)
    if _ranking_start(table) is not None:
        return _unguarded(table), Tool.OUR_RANKING
    if re.fullmatch(COUNTS_START, f"{','.join(header)} {table.columns[0].at(0)}", re.DOTALL):
        return _unguarded(table), Tool.OUR_COUNTS
    if header == NNUNET:
        return table, Tool.NNUNET
    if header == CDNET_HEADER:
        return table, Tool.CDNET
    if header[1:6] == WEKA and header[-1] == "Class":
        return _classes_first(table), Tool.REPORT
    if any(map(SPLIT.fullmatch, header)) and not (options.mentions("pair") or options.result_roles):
        return _by_fold(table, notes), Tool.SEARCH
    return table, Tool.REPORT if "support" in map(plain, header) else None


def our_groups(table: Table, tool: Tool | None) -> list[str]:
    """The columns of the groups, in a file of ours."""
    if tool is Tool.OUR_RANKING:
        return list(table.header[: _ranking_start(table)])
    if tool is not Tool.OUR_COUNTS:
        return []
    labels = list(table.header[1 : table.index("method")])
    for last in ("class", UNITS, "cluster"):
        if labels and re.fullmatch(last, labels[-1]):
            labels.pop()
    return [heading for heading in labels if heading not in ("class", "cluster")]


def _ranking_start(table: Table) -> int | None:
    starts = range(min(len(table.header), 100))
    return next((start for start in starts if tuple(table.header[start : start + 3]) in RANKINGS), None)


def unguarded(cells: Cells) -> Cells:
    """Without the apostrophe that keeps a spreadsheet from taking a text for a formula."""
    if not cells.contains("'"):
        return cells
    return Cells.of(re.sub("^'(?='*[-=+@])", "", text) for text in cells.text)


def _unguarded(table: Table) -> Table:
    if table.form != "grid":
        return table
    labels = table.index("method") + 1
    columns = [*map(unguarded, table.columns[:labels]), *table.columns[labels:]]
    # Every label is written in full, so a blank one is blank.
    return replace(table, header=unguarded(Cells.of(table.header)).text, columns=columns, form="records")


def _our_rankings(result: Written, group: Mapping[str, str]) -> Iterator[Mapping[str, object]]:
    if "to_publish" in result and "ranking" in result:
        for row in result["ranking"]:
            yield {f"group_{name}" if name in row else name: text for name, text in group.items()} | row
    elif "groups" in result and "mean_ranks" in result:
        for board in result["groups"]:
            yield from _our_rankings(board, {**group, **board["group"]})
    elif "units" in result and "first" in result:
        for unit, board in result["units"].items():
            yield from _our_rankings(board or {}, {"unit": unit})
    elif "scorers" in result and "board" in result:
        yield from _our_rankings(result["board"] or {}, group)


def _nnunet_records(cases: list[Written], notes: Notes) -> Iterator[dict[str, object]]:
    for case in cases:
        path = case["reference_file"]
        for label, metrics in case["metrics"].items():
            if str(label) == "0":
                notes.add(Note.BACKGROUND, ["0"])
            else:
                cells = re.split(r"[/\\]", path)[-1], label, *(metrics[key] for key in NNUNET[2:])
                yield dict(zip(NNUNET, cells, strict=True))


def _classes_first(table: Table) -> Table:
    """Weka names each class last, and its footer first."""
    classes = Cells.of(name or "weighted avg" for name in table.columns[-1].text)
    return replace(table, header=["Class", *table.header[1:-1]], columns=[classes, *table.columns[1:-1]])


def _by_fold(table: Table, notes: Notes) -> Table:
    """A row for each candidate and fold, without the means, spreads and ranks that follow from those."""
    folds: dict[str, dict[str, Cells]] = defaultdict(dict)
    settings = {}
    for heading, cells in zip(table.header, table.columns, strict=True):
        if split := SPLIT.fullmatch(heading):
            folds[split[1]][split[2]] = cells
        elif not re.match(r"(split\d+|mean|std|rank)_", heading):
            settings[heading] = cells
    metrics = list(next(iter(folds.values())))
    if any(re.fullmatch(r".+_tp_.+", metric) for metric in metrics):
        raise InputError(
            "It has counts for each class, as FairSearch keeps them. Use FairSearch.leaderboard."
        )
    texts = settings["params"].text if "params" in settings else [f"{{{row}}}" for row in range(len(table))]
    texts = [re.sub(r"np\.\w+\(([^()]*)\)", r"\1", text) for text in texts]  # As in np.float64(0.5).
    names = Cells.of(re.sub(r"'(\w+)': ", r"\1=", text[1:-1]) or "default" for text in texts)
    # Where one fit failed, the candidate has no mean.
    failed = np.any(
        [np.isnan([cells.floats for cells in fold.values()]).all(axis=0) for fold in folds.values()], axis=0
    )
    notes.add(Note.NO_RESULTS, names.take(failed).text)
    check_size(len(table) * len(folds), len(settings) + len(metrics))
    fitted, blank = np.flatnonzero(~failed), Cells.constant("", len(table))
    rows = np.tile(fitted, len(folds))
    columns = {heading: cells.take(rows) for heading, cells in ({"method": names} | settings).items()}
    columns["fold"] = Cells(np.array(list(folds), object).repeat(len(fitted)))
    for metric in metrics:
        columns[metric] = Cells(
            np.concatenate([fold.get(metric, blank).floats[fitted] for fold in folds.values()])
        )
    return Table(
        list(columns), list(columns.values()), table.numbers[rows], table.title, table.kind, "records"
    )
