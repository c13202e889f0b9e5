"""Load a file or a frame as columns under their headings, without the rows that are no cases."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from betastar.core.arrays import Ints
from betastar.errors import Answer, InputError
from betastar.model.arguments import FilePath, is_path, several
from betastar.readers.cases.columns import CaseColumn
from betastar.readers.cases.headings import Role, is_known, role_of
from betastar.readers.cases.options import CaseOptions
from betastar.readers.cases.spellings import NUMBER, key, keys_of
from betastar.readers.cells import Cells, as_text
from betastar.readers.files import read_tables
from betastar.readers.formats import records
from betastar.readers.paths import located, place_of
from betastar.readers.raw import decode, read_bytes
from betastar.readers.summaries import statistic
from betastar.readers.table import HEADER_DEPTH, Table, header_option, plain
from betastar.words import quoted

Row = Sequence[str]


@dataclass(frozen=True, eq=False)
class Sheet:
    place: str
    table: Table
    has_header: bool
    """Without one, the columns are headed 1, 2, 3 and so on."""
    footer: tuple[str, ...] = ()
    """What the last rows were called that are no cases."""

    @cached_property
    def columns(self) -> list[CaseColumn]:
        return [
            CaseColumn(name, cells, f"{self.place}, column {quoted(name)}", self.table.numbers, unit="row")
            for name, cells in zip(self.table.header, self.table.columns, strict=True)
        ]

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, heading: object) -> CaseColumn:
        with located(self.place):
            return self.columns[self.table.index(str(heading))]

    def __contains__(self, heading: str) -> bool:
        return bool(self.table.find(heading))

    def take(self, rows: Ints | slice) -> Self:
        return replace(self, table=self.table.take(rows))

    def namesakes(self, columns: Iterable[CaseColumn], other: "Sheet") -> dict[CaseColumn, CaseColumn]:
        """For some columns of another sheet, those headed alike, or if neither has a header, placed so."""
        if self.has_header != other.has_header:
            return {}
        if not self.has_header and len(self.columns) != len(other.columns):
            return {}
        return {column: self[column.name] for column in columns if column.name in self}


class _Words:
    """What the options and the truth's file say of the words in a table, before its header is found."""

    def __init__(self, options: CaseOptions, truth: Sheet | None) -> None:
        self.options, self.is_submission = options, truth is not None
        self.true = _plain(options.truth_headings)
        self.named = self.true | _plain(
            [*options.id_headings, *several(options.by), *several(options.cluster), *options.extra]
        )
        self.known = self.named | _plain([*options.method_names, *(truth.table.header if truth else ())])
        # "true" and "no" read like headings.
        self.labels = _plain([*map(as_text, options.named_labels), "true", "no"])

    def is_heading(self, cell: str) -> bool:
        name = plain(cell[:200])
        if not name or name.isdecimal():  # Numbers name the columns of a file that has no header.
            return False
        return name in self.known or (name not in self.labels and is_known(cell))

    def is_header(self, row: Row) -> bool:
        """For a format that has yet to choose its separator, which then leaves no other in the row."""
        is_cut = any(row[1:]) and row[0] != "#" and not re.search("[\t,;]", "".join(row))
        return is_cut and any(map(self.is_heading, row))

    def storage(self, heading: str, cells: Row) -> str:
        """Numbers are lean. Ids stay as they are written, and so do classes, whose spellings must be seen."""
        options, as_numbers = self.options, _storage_as_numbers(cells)
        if options.spelling == "exact" or header_option(options.header) not in (None, 1):
            return "text"
        if plain(heading) in self.true or role_of(heading) is Role.TRUTH:
            are_flags = options.is_binary and as_numbers == "label"
            return as_numbers if are_flags or self.is_submission else "text"
        if role_of(heading) in (Role.ID, Role.ROW_NUMBER) or plain(heading) in self.named:
            return "text"
        return "text" if options.has_truth_file and not self.is_submission else as_numbers


def load(source: object, options: CaseOptions, truth: Sheet | None = None) -> Sheet:
    """`truth` is the sheet that this one is to be joined to."""
    words, place = _Words(options, truth), place_of(source)
    given, has_header = header_option(options.header), True
    with located(place):
        table = _table(source, words, options)
        if not table.header:  # Text may come as a bare grid, in which the header is still a row.
            table, has_header = _below_header(table, given, words)
        # Among single answers, a blank line is a blank answer where the options say how that counts.
        if len(table.columns) > 1 or not (options.invalid or options.label_separator or options.has_items):
            table = _without_filler(table)
        if not len(table):
            raise InputError("It has a header but no rows. Add one row a case.")
        if not has_header and given is None:
            _check_first_case(table, words, truth)
    return _without_footer(Sheet(place, table, has_header), options, truth)


def is_json(path: FilePath) -> bool:
    return Path(path).suffix.lower() in (".json", ".jsonl", ".ndjson")


def _plain(names: Iterable[object]) -> set[str]:
    return {plain(str(name)) for name in names}


def _storage_as_numbers(cells: Row) -> str:
    if all(re.fullmatch(r"-?\d", cell) for cell in cells):
        return "label"
    are_plain = all(re.fullmatch(r"-?[\d.]+([eE][-+]?\d+)?", cell) for cell in cells)
    return "fraction" if are_plain and any("." in cell for cell in cells) else "text"


def _table(source: object, words: _Words, options: CaseOptions) -> Table:
    """The one table of a source."""
    if options.has_items and is_path(source) and is_json(source):
        return _of_items(records.parse(decode(read_bytes(source), options.encoding)), words)
    tables = read_tables(
        source,
        words.is_header,
        encoding=options.encoding,
        sheet=options.sheet,
        storage=words.storage,
        tabulate=lambda value, is_header: [records.tabulate(_without_metadata(value), is_header)],
    )
    headed = [
        table
        for table in tables
        if any(map(words.is_header, [table.header, *table.rows(slice(HEADER_DEPTH))]))
    ]
    found = headed or [table for table in tables if len(table)] or tables[:1]
    if len(found) != 1:
        answers = [Answer({"sheet": table.title}, "read it") for table in found if table.kind == "sheet"]
        raise InputError(f"It holds {len(found)} tables that may be of cases. Keep one.", *answers)
    return found[0]


def _without_metadata(value: object) -> object:
    """Beside a list of records, a flat object that has none of their keys describes the file."""
    if not isinstance(value, dict):
        return value
    firsts = [part[0] for part in value.values() if isinstance(part, list) and part]
    if not (keys := {field for first in firsts if isinstance(first, dict) for field in first}):
        return value
    objects = {name: part for name, part in value.items() if isinstance(part, dict) and keys.isdisjoint(part)}
    metadata = [name for name, part in objects.items() if {dict, list}.isdisjoint(map(type, part.values()))]
    return {name: part for name, part in value.items() if name not in metadata}


def _of_items(value: object, words: _Words) -> Table:
    """In JSON of items, a list is a cell: each case has one in turn, or under its id, or in its record."""
    if isinstance(value, list) and value and all(isinstance(cell, list) for cell in value):
        return Table.of_columns(["items"], [Cells.of(value)])
    if isinstance(value, dict):
        are_lists = [isinstance(cell, list) for cell in value.values()]
        # Cases may be called "gold" or "target", so beside a file of the truth only ids show columns.
        are_columns = words.is_header(list(value)) and (
            not words.options.has_truth_file or any(plain(name) in words.named | {"id"} for name in value)
        )
        if len(value) > 1 and all(are_lists) and not are_columns:
            return Table.of_rows(list(value.items()), ["id", "items"])
        if any(are_lists) and not all(are_lists) and words.is_header(list(value)):
            value = [value]  # It is the record of a single case.
    return records.tabulate(value, words.is_header)


def _below_header(grid: Table, given: int | str | None, words: _Words) -> tuple[Table, bool]:
    """The rows below the header, and whether there is one."""
    top = grid.rows(slice(HEADER_DEPTH))
    filled = [index for index, row in enumerate(top) if any(row) and not _is_remark(row)]
    if not filled or (isinstance(given, int) and given not in grid.numbers):
        raise InputError(f"It has no row {given or 'of cases'}. Give a table with a row for each case.")
    headers = [index for index in filled if any(map(words.is_heading, top[index]))]
    if filled[0] == 0 and not top[0][0]:  # pandas leaves the heading of its index blank.
        headers.insert(0, 0)
    if isinstance(given, int):
        index = int(np.argmax(grid.numbers == given))
    elif headers and given is None:
        # A title may hold a known word too, but it does not reach over all the columns.
        index = max(headers, key=lambda index: _reach(top[index]))
        if words.known.isdisjoint(map(plain, top[index])):
            _check_header(top, filled[0], index, words)
    else:
        numbers = [str(number + 1) for number in range(len(grid.columns))]
        return replace(grid.take(slice(filled[0], None)), header=numbers), False
    [header] = grid.rows(slice(index, index + 1))
    return replace(grid.take(slice(index + 1, None)), header=header), True


def _is_remark(row: Row) -> bool:
    """Words that stand alone in a row of a wider table."""
    return len(row) > 1 and not any(row[1:]) and (" " in row[0] or row[0].startswith(("#", "```")))


def _reach(row: Row) -> int:
    return max((number for number, cell in enumerate(row, 1) if cell), default=0)


def _check_header(top: Sequence[Row], first: int, index: int, words: _Words) -> None:
    """Stop where a row's only known heading may be a case's text: it comes again, or stands among cases."""
    header = top[index]
    headings = {(place, cell) for place, cell in enumerate(header) if words.is_heading(cell)}
    if len({cell for _, cell in headings}) != 1:
        return
    below = (row for row in top[index + 1 :] if row != header or len(row) == 1)
    comes_again = any(not headings.isdisjoint(enumerate(row)) for row in below)
    has_case_above = (
        first < index and _reach(top[first]) >= _reach(header) and not top[first][0].startswith("#")
    )
    if comes_again or has_case_above:
        raise InputError(
            f"Row {index + 1} may be the header, since it holds {quoted(min(headings)[1])}, or else a case.",
            *(Answer({"header": row + 1}, "this row is the header") for row in dict.fromkeys([index, first])),
            Answer({"header": "none"}, "every row is a case"),
        )


def _check_first_case(table: Table, words: _Words, truth: Sheet | None) -> None:
    """Stop where a word in the first row comes nowhere else, above numbers, codes or labels that repeat."""
    first, *others = table.rows(slice(HEADER_DEPTH))
    if not others or (truth and any(first[0] in cells.text for cells in truth.table.columns)):
        return
    for cells, cell, *below in zip(table.columns, first, *others, strict=True):
        if not key(cell) or NUMBER.fullmatch(key(cell)) or plain(cell) in words.labels or cell in below:
            continue
        are_numbers = all(NUMBER.fullmatch(key(text)) for text in below)
        are_codes = not re.search(r"\d", cell) and all(re.search(r"\d", text) for text in below)
        are_labels = 1 < len(set(below)) < len(below)
        if (are_numbers or are_codes or are_labels) and cells.text.count(cell) == 1:
            answers = [Answer({"header": int(table.numbers[0])}, "it is the header")]
            if words.options.has_truth_file and not truth:
                answers.append(Answer({"y_true": first[-1]}, "it heads this file, and that is the truth"))
            if NUMBER.fullmatch(first[-1]) or not NUMBER.fullmatch(others[0][-1]):  # Text is no score.
                answers.append(Answer({"header": "none"}, "it is a case"))
            raise InputError(f"Row {table.numbers[0]} is unlike the rest, and may be the header.", *answers)


def _without_filler(table: Table) -> Table:
    """Without blank rows, and without the header again where files were joined end to end."""
    rows = np.arange(len(table))
    # Columns of numbers are the quickest to rule rows out.
    for index in sorted(range(len(table.columns)), key=lambda index: not table.columns[index].is_typed):
        cells, heading = table.columns[index], table.header[index]
        cells = cells.take(rows) if len(rows) < len(table) else cells
        is_filler = cells.blank()
        if not cells.is_typed and re.search(r"[^\W\d]", heading) and len(table.columns) > 1:
            is_filler = is_filler | cells.written_as("\ufeff?" + re.sub(r"[^A-Za-z0-9]", ".", heading))
        rows = rows[is_filler]
        if not len(rows):
            return table
    return table.take(np.delete(np.arange(len(table)), rows))


def _without_footer(sheet: Sheet, options: CaseOptions, truth: Sheet | None) -> Sheet:
    """Without the last rows that are remarks, or are called "Total" or the like and hold no label."""
    kept = {str(name).casefold() for name in several(options.keep)}
    while len(sheet) > 1:
        [row] = sheet.table.rows(slice(-1, None))
        place, name = next(((place, cell) for place, cell in enumerate(row) if cell), (0, ""))
        # Cases may be called q1 and q3, which are also quartiles.
        is_summary = not name[-1:].isdigit() and statistic(name)
        if name.casefold() in kept or not (is_summary or _is_remark(row)):
            break
        above = sheet.take(slice(len(sheet) - 1))
        if any(name in col.cells.text for col in [above.columns[place], *(truth.columns if truth else ())]):
            break
        if _holds_label(row, place, above, options):
            cause = (
                f"{quoted(name)} may be a case, or a summary of the others. If it is that, delete its row."
            )
            raise sheet.columns[place].error(len(above), cause, Answer({"keep": [name]}, "it is a case"))
        sheet = replace(above, footer=(name, *sheet.footer))
    return sheet


def _holds_label(row: Row, name_place: int, above: Sheet, options: CaseOptions) -> bool:
    headed = [col for col in above.columns if col.name in options.truth_headings or col.role is Role.TRUTH]
    true = (headed or above.columns)[-1]
    true_place = above.columns.index(true)
    # A name in the truth's own column may be a rare label, which the methods answer.
    cells = row[name_place + 1 :] if true_place == name_place else [row[true_place]]
    labels = keys_of(true) | {key(row[name_place])}
    return any(key(cell) and key(cell) in labels for cell in cells)
