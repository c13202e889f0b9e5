"""Whether a column can label rows. A date, a duration, a size or a score cannot."""

import re

import numpy as np

from betastar.readers.cells import Cells
from betastar.readers.headings import name_rank, words_of
from betastar.readers.numbers import ABSENT
from betastar.readers.results.options import Part

SETTING = re.compile(r"epoch|step|iter\w*|thr\w*|cut.?off|conf\w*|fold|seed|k|number|index", re.IGNORECASE)
"""The headings under which numbers are labels."""
PARTS: dict[Part, str] = {
    "runs": r"(\w+ )?seed|run|random state|rep(eat|etition|licate)?|trial",
    "folds": r"(cv |k ?)?fold",
    "case": "case|file ?name|image|scan|sample|patient|video|document|sentence|series",
    "class_column": "class",
}
DATA_SET = re.compile(
    r"((test|testing|eval|evaluation|val|validation) )?(data ?sets?|sets?|subset|split|task|corpus|benchmark)"
    r"( name| id)?|testset|(test|eval|evaluation) data"
)
TIME_WORDS = frozenset(["date", "time", "timestamp", "created", "updated", "duration", "runtime", "elapsed"])
FRACTION = r"\W*\d*[.,]\d+(?:[^\w.].*)?"
MEASURE = (
    r"\d{4}-\d\d-|\d\d? \w{3} \d{4}|\w{3} \d\d?, \d{4}|\W*[\d.]+ ?(?:days?|h|min|[mµ]?s|sec|[kmg]b?|x)\b"
)


def part_of(heading: str) -> Part | None:
    """What a heading such as "seed" or "image_id" suggests."""
    words = re.sub(r" (id|idx|index|no|num(ber)?)$", "", " ".join(words_of(heading.rpartition(".")[2])))
    return next((part for part, pattern in PARTS.items() if re.fullmatch(pattern, words)), None)


def is_data_set(heading: str) -> bool:
    """Whether a column is headed as what the methods were tested on.

    >>> is_data_set("params.dataset_name"), is_data_set("Training set")
    (True, False)
    """
    return bool(DATA_SET.fullmatch(" ".join(words_of(heading.rpartition(".")[2]))))


def is_label(heading: str, cells: Cells) -> bool:
    is_headed = SETTING.fullmatch(heading) or part_of(heading) or name_rank(heading) is not None
    return bool(is_headed) or is_text(heading, cells)


def is_text(heading: str, cells: Cells) -> bool:
    """Whether some cell is a word, and none a fraction."""
    if cells.is_typed or TIME_WORDS.intersection(words_of(heading)) or (cells.floats % 1 > 0).any():
        return False
    if (unread := cells.take(np.isnan(cells.floats))).written_as(FRACTION).any():
        return False
    words = unread.take(~unread.blank() & ~unread.written_as(rf"{ABSENT.pattern}|[\W\d]*|(?:{MEASURE}).*"))
    return len(words) > 0
