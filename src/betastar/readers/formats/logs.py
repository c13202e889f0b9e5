"""What scripts print: lines such as "svm precision=0.91 recall=0.85", blocks of lines, and CDnet's counts."""

import re
from dataclasses import replace

from betastar.errors import InputError
from betastar.readers.table import IsHeader, Table
from betastar.words import quoted

VALUE = re.compile(
    r"(?<![\w./-])'?([A-Za-z][\w./-]{0,60})'? ?[=:] *(?:np\.float\d+\()?"
    r"(\d*\.?\d+(?:e-\d+)?%?(?![.,]?\d)|(?<==)[A-Za-z][^\s,;|()=]*+(?![(=])|'[^']*')"
)
"""A key with its number, or with a word that follows = or is in quotes."""
STAMP = re.compile(r"^\W*[\d/ T-]*\d\d:\d\d[\d:.,Z]*\W*((INFO|DEBUG)\W*)?")
LINE = re.compile(
    r"(?:[\d\s:.,*#|>=-]|\[[^]]*\])*+(?P<key>[^:=]{1,80})(?::(?:\s+|$|(?=\.?\d))|=\s*)(?P<value>.*)"
)
"""A key and its value, after any time or bullet."""
CDNET_SIGNATURE = re.compile(r"cm\s+video(\s+\S+){2}(\s+\d+){4}")
CDNET_HEADER = "category", "video", "TP", "FP", "FN", "TN"


def is_log(start: str, is_header: IsHeader) -> bool:
    """One such line may be a remark above a table, unless it is all that there is."""
    lines = start.strip().splitlines()
    return sum(is_header([key for key, _ in VALUE.findall(line)]) for line in lines) >= min(2, len(lines))


def read_lines(text: str, is_header: IsHeader) -> Table:
    """A record for each line. It is named by its lead, or else by a title on the line above."""
    records: list[dict[str, str]] = []
    title = ""
    for line in filter(str.strip, text.splitlines()):
        lead, *parts = VALUE.split(STAMP.sub("", line))
        keys, values = parts[::3], [value.strip("'") for value in parts[1::3]]
        if is_header(keys) or (records and set(keys) & set(records[0]) - {""}):
            records.append({"": lead.strip(" \t:-|,{") or title, **dict(zip(keys, values, strict=True))})
        title = "" if keys else line.strip(" \t:#=*-")
    return Table.of_records(records)


def read_blocks(text: str, is_header: IsHeader) -> Table | None:
    """A record for each block of lines such as "Recall: 0.85". None if no block's keys are a header.

    A block ends where one of its keys comes again, or where words follow its results.
    """
    blocks: list[dict[str, str]] = [{}]
    lines = [line for line in text.splitlines() if line.strip()]
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if not (found := LINE.fullmatch(line)):
            continue
        key, value = found["key"].strip(' *"'), found["value"].strip(' *=,"')
        if not value and following.startswith(" ") and not line.startswith(" "):
            key, value = "key", key  # As in YAML, it names the lines that are indented under it.
        is_words = bool(re.match(r"[^\W\d]", value))
        if key in blocks[-1] or (is_words and is_header(list(blocks[-1]))):
            blocks.append({})
        blocks[-1][key] = value
    with_results = [set(block) for block in blocks if is_header(list(block))]
    if not with_results:
        return None
    # A block with none of the keys that all those have is a remark, and any other is a run that failed.
    keys = set.intersection(*with_results)
    blocks = [block for block in blocks if not keys.isdisjoint(block) or is_header(list(block))]
    if len(blocks) == 1:
        blocks[0].pop("key", "")
    return replace(Table.of_records(blocks), form="blocks")


def read_cdnet(text: str) -> Table:
    """The statistics that CDnet's scoring tool writes for one method, without its shadow errors (SE)."""
    rows = [line.split() for line in re.findall(r"cm[^\S\n]+video[^\S\n]+([^\r\n]*)", text)]
    for row in rows:
        if len(row) != len(CDNET_HEADER) + 1:
            line = quoted(" ".join(["cm video", *row]))
            raise InputError(
                f'The line {line} does not read "cm video {" ".join(CDNET_HEADER)} SE". Correct it.'
            )
    return Table.of_rows([row[:-1] for row in rows], CDNET_HEADER)
