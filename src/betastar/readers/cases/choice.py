"""Which columns are the truth, an id, or a method's predictions."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from betastar.readers.cases.classes import BINARY, Classes, is_fraction, key
from betastar.readers.cases.columns import Column
from betastar.readers.cases.numbers import holds_numbers
from betastar.readers.cases.per_class import other_classes
from betastar.readers.table import plain
from betastar.words import quoted

TRUTHS = re.compile("((ground)?truth|gt|gold|true|actual)(label|class)?|y|ytrue|ytest|target|label|class")
# The surest ids come first.
IDS = (
    r"(.* )?(id|uid|uuid|guid)|(case|image|img|sample|patient|part|row|item|subject)id",
    r"(.* )?(name|filename|path|filepath|serial|barcode|number|no|nr)|file|image|img|case|sample|part|key",
    r"item|patient|subject|(row ?)?(index|idx)|row|unnamed( \d+)+|level \d|",
)
MEASURES = r"(sample )?weights?|date|time|timestamp|age"
# With fractions in them, these are scores all the same.
BOOKKEEPING = (
    r"(.* )?(k?fold|split)|(k?fold|split) \d+|year|seed|batch|lot|group|shift|station|site|epoch"
    r"|is (train|test|valid)|(is )?correct"
)
LABEL_WORDS = {"pred", "preds", "prediction", "predicted", "label", "class"}
SCORE_WORDS = {"score", "prob", "proba", "probability", "confidence", "conf", "logit"}

Objection = Callable[[Column, Classes], str | None]
"""Says why a column cannot be a method's predictions."""


def id_rank(column: Column) -> int | None:
    """How surely a column is an id, from 0 for the surest. None if it is not."""
    words = _words(column.name)
    rank = next((rank for rank, pattern in enumerate(IDS) if re.fullmatch(pattern, words)), None)
    # Scores may be headed "image" or "prob_no".
    return None if rank == 1 and has_fractions(column) else rank


def has_fractions(column: Column) -> bool:
    return any(map(is_fraction, column.sample.coded[1]))


def not_labels(column: Column, classes: Classes) -> str | None:
    """A column that is half right is taken, so that its fault is reported and no method drops out unseen."""
    codes, texts = column.sample.coded
    keys = {key(text) for text in texts} - {""}
    if not any(texts):
        return "empty"
    if any(pair >= keys for pair in BINARY) or has_fractions(column):
        return None
    shared = keys & classes.known.keys()
    share = np.array([key(text) in shared for text in texts]).take(codes).mean()
    return None if share > 0.5 or (shared and len(keys - shared) < 2) else "not the truth's labels"


def not_scores(column: Column, classes: Classes) -> str | None:
    return None if column.is_typed or holds_numbers(column) else "not numbers"


def methods_among(
    columns: Sequence[Column], classes: Classes, objection: Objection, leading: Column | None
) -> tuple[list[Column], list[str]]:
    """The columns that can be predictions, and the others with the reason for each.

    `leading` is the table's first column, if that has no other use.
    """
    reasons = {column: _by_heading(column) for column in columns}
    unclaimed = [column for column in columns if not reasons[column]]
    for column in unclaimed:
        reasons[column] = objection(column, classes)
        if not reasons[column] and objection is not_scores and _numbers_rows(column, column is leading):
            reasons[column] = "it seems to number the cases"
    fit = [column for column in columns if not reasons[column]]
    if len(companions := _companions(fit, classes, objection is not_scores)) < len(fit):
        reasons |= companions
    # A lone candidate is surely meant, and reading it says best what is wrong with it.
    taken = [column for column in columns if not reasons[column]] or unclaimed[: len(unclaimed) == 1]
    return taken, [f"{quoted(column.name)} ({reasons[column]})" for column in columns if column not in taken]


def _by_heading(column: Column) -> str | None:
    if id_rank(column) is not None:
        return "an id" if plain(column.name) else "no heading"
    words = _words(column.name)
    is_other = re.fullmatch(MEASURES, words) or (
        re.fullmatch(BOOKKEEPING, words) and not has_fractions(column)
    )
    return "not a prediction" if is_other else None


def _companions(columns: Sequence[Column], classes: Classes, of_scores: bool) -> dict[Column, str]:
    """What is saved beside a method's predictions: the same in another form, or the truth in another."""
    words = {column: set(_words(column.name).split()) for column in columns}
    scores = [each for each in columns if words[each] & SCORE_WORDS and has_fractions(each)]
    labels = [
        each for each in columns if words[each] & LABEL_WORDS and not classes.strangers(each.sample.coded[1])
    ]
    found = dict.fromkeys(other_classes(columns, classes), "another class's probability") if of_scores else {}
    if scores and labels:
        found |= dict.fromkeys(labels, "labels") if of_scores else dict.fromkeys(scores, "scores")
    for column in columns:
        like_truth = TRUTHS.fullmatch(plain(column.name)) or re.fullmatch(r"is \w+", _words(column.name))
        if like_truth and classes.same_in(column):
            found[column] = "the truth again"
    return found


def _numbers_rows(column: Column, is_leading: bool) -> bool:
    """Whole numbers that never repeat, and either lead the table or count up."""
    numbers = column.sample.cells.floats
    if not (np.isfinite(numbers) & (numbers == np.rint(numbers))).all():
        return False
    counts_up = len(numbers) > 4 and (np.diff(numbers) > 0).all()
    return bool(counts_up or (is_leading and len(np.unique(numbers)) == len(numbers)))


def _words(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold()))
