"""Load CoNLL columns: a token on each line, and an empty line between sentences."""

import re
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from betastar.core.arrays import Array, Bools, Ints, ranges
from betastar.core.grouping import coded
from betastar.errors import InputError
from betastar.readers.spans.options import COLUMN_LIMIT
from betastar.readers.spans.tags import OUTSIDE, PREFIXES, TagSpans, is_tag
from betastar.words import counted

_DOCUMENT_MARK = "-DOCSTART-"
_TYPED_TAG = re.compile(rb"\s[BIS][-_]\S")


def _byte_set(characters: str) -> Bools:
    return np.isin(np.arange(256), list(characters.encode()))


_IS_OUTSIDE, _IS_PREFIX, _IS_JOINT = _byte_set("".join(OUTSIDE)), _byte_set(PREFIXES), _byte_set("-_")


class _Kind(NamedTuple):
    """What a column holds, to judge by the first bytes of its cells."""

    has_tags: bool
    has_only_tags: bool
    marks_any: bool


class Conll:
    """A field is a run of bytes between spaces. A column goes by its heading, or else by its number.

    Only tags are decoded, so the words may be in any encoding that keeps ASCII as it is.
    """

    def __init__(self, data: bytes, place: str, header: int | Literal["none"] | None) -> None:
        self.place = place
        self._data = b"".join([b"\n", data if b"\n" in data else data.replace(b"\r", b"\n"), b"\n"])
        self._bytes = np.frombuffer(self._data, np.uint8)
        is_space = self._bytes <= ord(" ")
        edges = np.flatnonzero(is_space[1:] != is_space[:-1])
        edges += 1
        self._starts, self._stops = edges[::2], edges[1::2]
        self._newlines = np.flatnonzero(self._bytes == ord("\n"))
        # The fields of line k + 1 are those from bounds[k] up to bounds[k + 1].
        self._bounds = edges.searchsorted(self._newlines, side="right") >> 1
        is_token, is_break, document_marks = self._sort_lines()
        self.header = self._take_header(is_token, header)
        self._lines = np.flatnonzero(is_token)
        if not len(self._lines):
            raise InputError(f"{place}: It has no tokens. Give a token and its tags on each line.")
        starts = np.flatnonzero(np.diff(is_break.cumsum(dtype=np.int32)[self._lines], prepend=-1))
        self.sentences = np.append(starts, len(self._lines))
        self.documents = np.unique(document_marks.searchsorted(self._lines[starts]), return_inverse=True)[1]
        # The first field of each token's line, and the one after its last.
        self._first, self._end = self._bounds[self._lines], self._bounds[self._lines + 1]
        initials = self._bytes[self._starts[self._first]]
        is_numbered = ((initials - ord("0") < 10) & (self._end - self._first > 2)).all()
        self._word_column = 1 if is_numbered else 0
        self._tabs: Ints | None = None
        """Where they are, if it takes them to tell the columns apart."""
        self._shifts: Ints = np.zeros(len(self._lines), np.int8)
        """By how many fields the word of each line moves the rest of it."""
        self.headings = self._find_columns()
        self._kinds: dict[str, _Kind] = {}

    def locate(self, token: int) -> str:
        return f"{self.place}, line {self._lines[min(token, len(self._lines) - 1)] + 1:,}"

    def may_hold_spans(self, column: str) -> bool:
        """Whether a column holds tags, perhaps among faults."""
        return self._first_cell(column) == "O" or self._kind(column).has_tags

    def holds_spans(self, column: str) -> bool:
        """Whether it holds nothing else."""
        return is_tag(self._first_cell(column)) and self._kind(column).has_only_tags

    def marks_any(self, column: str) -> bool:
        """Whether not all of its tags are O."""
        return self._kind(column).marks_any

    def spans(self, column: str) -> TagSpans:
        starts, stops = self._cells(column)
        if (is_absent := starts == stops).any():
            raise InputError(
                f"{self.locate(int(is_absent.argmax()))}: It has nothing in column {column} of "
                f"{len(self.headings)}. Give every token all its tags."
            )
        inside = np.flatnonzero(~_IS_OUTSIDE[self._bytes[starts]] | (stops - starts > 1))
        tags, codes = coded(self._slices(starts[inside], stops[inside]))
        names = [tag.decode(errors="replace") for tag in tags]
        if self._tabs is not None and (spaced := [code for code, name in enumerate(names) if " " in name]):
            token = inside[(codes == spaced[0]).argmax()]
            raise InputError(f"{self.locate(token)}: Its tag holds a space. Put a tab between all columns.")
        return TagSpans.of(self.place, inside, names, codes, self.sentences, self.locate)

    def has_words(self) -> bool:
        return not self.holds_spans(self.headings[self._word_column])

    def words(self) -> list[str]:
        """Up to the first space in each."""
        return self._texts(self._first + self._word_column)

    @cached_property
    def running_text(self) -> Array:
        """The bytes of the words, each with a space after it."""
        fields = self._first + self._word_column
        starts = self._starts[fields]
        return np.maximum(self._bytes[ranges(starts, self._stops[fields] - starts + 1)], ord(" "))

    def _kind(self, column: str) -> _Kind:
        if column not in self._kinds:
            starts, stops = self._cells(column)
            initial, is_single = self._bytes[starts], stops - starts == 1
            has_prefix, is_o = _IS_PREFIX[initial], is_single & (initial == ord("O"))
            is_typed = has_prefix & (stops - starts > 2) & _IS_JOINT[self._bytes[starts + 1]]
            is_inside = is_typed | (is_single & has_prefix)
            # "_" also fills columns that are not in use, and "I" is also a word.
            is_pure = (is_inside | (is_single & _IS_OUTSIDE[initial])).all() and (is_inside | is_o).any()
            has_tags = is_pure or (is_typed | is_o).any()
            self._kinds[column] = _Kind(bool(has_tags), bool(is_pure), bool(is_inside.any()))
        return self._kinds[column]

    def _first_cell(self, column: str) -> str:
        """It often spares a look at the rest."""
        return self._slices(*self._cells(column, slice(1)))[0].decode(errors="replace")

    def _cells(self, column: str, tokens: slice = slice(None)) -> tuple[Ints, Ints]:
        """Where each token's cell starts and stops, which is the same place if its line lacks it."""
        index, lines = self.headings.index(column), self._lines[tokens]
        if self._tabs is None:
            first = last = self._first[tokens] + index + self._shifts[tokens]
            is_there = (first >= self._first[tokens]) & (first < self._end[tokens])
        else:
            line_start, line_stop = self._newlines[lines], self._newlines[lines + 1]
            tab = self._tabs.searchsorted(line_start) + index
            left = self._tabs.take(tab - 1, mode="clip") if index else line_start
            right = np.minimum(self._tabs.take(tab, mode="clip"), line_stop)
            first, last = self._starts.searchsorted(left), self._starts.searchsorted(right) - 1
            is_there = first <= last
        if is_there.all():
            return self._starts[first], self._stops[last]
        starts, stops = self._starts.take(first, mode="clip"), self._stops.take(last, mode="clip")
        return np.where(is_there, starts, 0), np.where(is_there, stops, 0)

    def _find_columns(self) -> list[str]:
        """Where lines differ in their number of fields, tabs show the columns, or else the first tag does."""
        widths = self._end - self._first
        if widths.min() < max(widths.max(), len(self.header)):
            tabs = np.append(np.flatnonzero(self._bytes == ord("\t")), len(self._bytes))
            before, after = (tabs.searchsorted(self._newlines[self._lines + step]) for step in (0, 1))
            if (after > before).all():
                self._tabs, widths = tabs, tabs.searchsorted(self._starts[self._end - 1]) - before + 1
            else:
                self._shifts = self._word_shifts(widths)
                widths = widths - self._shifts
        width, most = int(widths.max()), len(self.header) or COLUMN_LIMIT
        if width > most:
            limit = f"the header has {most}" if self.header else f"the limit is {most:,}"
            raise InputError(
                f"{self.locate(int(widths.argmax()))}: It has {counted(width, 'column')}, and {limit}. "
                "Give a token on each line, and a heading for every column or for none."
            )
        return self.header or [str(number + 1) for number in range(width)]

    def _word_shifts(self, widths: Ints) -> Ints:
        """A word may hold spaces, or be one."""
        is_indented = self._bytes[self._starts[self._first] - 1] != ord("\n")
        narrowest = int(np.where(is_indented, widths + widths.max(), widths).argmin())
        has_types = bool(_TYPED_TAG.search(self._data))

        def first_tag(token: int, start: int) -> int:
            fields = self._fields(self._lines[token])
            for index in range(start, len(fields)):
                if is_tag(fields[index]) and not (has_types and fields[index] in PREFIXES):
                    return index
            return start

        usual = first_tag(narrowest, 1 + self._word_column)
        shifts = np.where(widths < widths[narrowest], -1, 0)
        wider = np.flatnonzero(widths > widths[narrowest])
        # Most wider lines have an O where the narrowest has its first tag, and need no closer look.
        fields = np.minimum(self._first[wider] + usual, self._end[wider] - 1)
        starts = self._starts[fields]
        is_plain = (self._bytes[starts] == ord("O")) & (self._stops[fields] == starts + 1)
        for token in wider[~is_plain].tolist():
            shifts[token] = first_tag(token, usual) - usual
        return shifts

    def _slices(self, starts: Ints, stops: Ints) -> list[bytes]:
        data = self._data
        return [data[start:stop] for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)]

    def _texts(self, fields: Ints | slice) -> list[str]:
        return [
            text.decode(errors="replace") for text in self._slices(self._starts[fields], self._stops[fields])
        ]

    def _fields(self, line: int) -> list[str]:
        return self._texts(slice(self._bounds[line], self._bounds[line + 1]))

    def _sort_lines(self) -> tuple[Bools, Bools, Ints]:
        """Which lines are tokens, which end a sentence, and those that start a document."""
        is_break = self._bounds[1:] == self._bounds[:-1]
        is_token = ~is_break
        lines = np.flatnonzero(is_token)
        starts = self._starts[self._bounds[lines]]
        initial, second = self._bytes[starts], self._bytes[starts + 1]
        marks = lines[(initial == ord("-")) & (second == ord("D"))]
        marks = marks[[text == _DOCUMENT_MARK for text in self._texts(self._bounds[marks])]]
        is_token[marks], is_break[marks] = False, True
        for line in lines[initial == ord("#")].tolist():
            fields = self._fields(line)
            # "#" and "#hashtag" are tokens too, where tags follow them.
            may_be_comment = fields[0] == "#" or not (line and is_token[line - 1])
            if may_be_comment and (fields[2:3] == ["="] or not any(map(is_tag, fields[1:]))):
                is_token[line] = False
        return is_token, is_break, marks

    def _take_header(self, is_token: Bools, header: int | Literal["none"] | None) -> list[str]:
        if header == "none":
            return []
        line = self._header_line(is_token) if header is None else header - 1
        if line is None or line >= len(is_token):
            return []
        text = self._data[self._newlines[line] : self._newlines[line + 1]].decode(errors="replace").strip()
        cells = text.split("\t" if "\t" in text else None)
        headings = [cell.strip() for cell in cells if cell.strip()]
        if len(set(headings)) < len(headings):
            raise InputError(
                f"{self.place}, line {line + 1}: It has no tag, and is no header, since its words repeat. "
                "Give each column a heading of its own, or each token tags such as O and B-PER."
            )
        is_token[: line + 1] = False
        return headings

    def _header_line(self, is_token: Bools) -> int | None:
        """A first line with no tag heads the columns. A heading such as "B" only looks like a tag."""
        lines = np.flatnonzero(is_token)[:2].tolist()
        if len(lines) < 2:
            return None
        first, second = map(self._fields, lines)
        has_tag = any(is_tag(field) and field not in PREFIXES for field in first)
        above_tags = [field for field, below in zip(first[::-1], second[::-1], strict=False) if is_tag(below)]
        return None if has_tag or all(map(is_tag, above_tags[:2])) else int(lines[0])
