"""The statistics file that CDnet's scoring tool writes for one method."""

import re

from betastar.errors import InputError
from betastar.readers.table import Table
from betastar.words import quoted

LINE = re.compile(r"cm[^\S\n]+video[^\S\n]+([^\r\n]*)")
SIGNATURE = re.compile(r"cm\s+video(\s+\S+){2}(\s+\d+){4}")
HEADER = ("category", "video", "TP", "FP", "FN", "TN", "SE")


def read(text: str) -> Table:
    rows = [line.split() for line in LINE.findall(text)]
    for row in rows:
        if len(row) != len(HEADER):
            line = quoted(" ".join(["cm video", *row]))
            raise InputError(f'The line {line} does not read "cm video {" ".join(HEADER)}". Correct it.')
    return Table.of_rows([row[:-1] for row in rows], HEADER[:-1])
