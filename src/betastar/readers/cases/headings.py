"""What a heading says of its column: its role, its method and its class. No cell is looked at here."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache

from betastar.readers.headings import words_of
from betastar.readers.table import COLUMN_LIMIT


class Role(Enum):
    """Each value is what a note calls such a column."""

    ROW_NUMBER = "the row's number"
    ID = "an id"
    TRUTH = "headed as the truth"
    PREDICTION = "a prediction"
    SCORE = "a score"
    METHOD_NAME = "a method's name"
    GROUP = "a group, whose cases are pooled"
    SETTING = "not a prediction"
    MEASUREMENT = "a measurement"
    UNKNOWN = "unknown"


PREDICTING = (Role.PREDICTION, Role.SCORE)

_TRUTH = "(ground ?)?truth|gt|gold|true|actual"
_PREDICTION = "preds?|predict(ed|ions?)?|guess|y ?hat|y ?pred"
_SCORE = "scores?|prob[as]?|probabilit(y|ies)|conf(idence)?|logits?|likelihood|certainty"
_FORM = "y|p|labels?|class|name|id|index|idx|numeric|int|bin(ary)?|encoded|code|str|answer|output|decision"
_FORM += "|max|top1?"
_MEASUREMENT = (
    "age|sex|gender|bmi|area|width|height|len(gth)?|size|count|weight|duration|temperature|pressure|price"
    "|amount|severity|[mckuµμ]m[23]?|px|pixels|kg"
)
_ROLES = (
    (Role.ROW_NUMBER, r"unnamed( \d+)+|(index )?level \d|"),
    (Role.TRUTH, f"({_TRUTH})( ?(labels?|class))?|y( ?(true|test))?|target|labels?|class"),
    (Role.SETTING, r"(sample )?weights?|date|time|timestamp|(\w+ )?threshold|(.* )?correct"),
    (Role.MEASUREMENT, ".* (time|ms|secs?|seconds)|(.* )?latency"),
    (Role.SCORE, rf"(.* )?({_SCORE})\d*( .*)?"),
    (Role.PREDICTION, rf"(.* )?({_PREDICTION})\d*( .*)?"),
    (Role.METHOD_NAME, "(model|method|system|classifier|clf|algo(rithm)?|detector|team)( (name|id))?"),
    (Role.SETTING, "is (train|test|valid)|(is )?(match|error|wrong|misclassified)"),
    (
        Role.GROUP,
        "((cv|test|val|data) )?(k?fold|split|group|batch|lot|shift|station|site|year|seed|epoch|run)"
        "( (id|idx|index|no|name))?|(.* )?(label|class|category|target) (id|idx|index|name)",
    ),
    (
        Role.ID,
        "(.* )?(id|uid|uuid|guid|idx|index|name|filename|path|filepath|serial|barcode|number|no|nr)"
        "|(case|image|img|sample|patient|part|row|item|subject)id|file|image|img|case|sample|part|key|row",
    ),
    (Role.MEASUREMENT, rf"(.* )?({_MEASUREMENT})|(n|num|is|has) .*|feat(ure)? ?\d+"),
)
_SEAMS = " _-.:/=()[]"


@lru_cache(COLUMN_LIMIT)
def role_of(heading: str) -> Role:
    """The first role that fits.

    >>> [role_of(heading).name for heading in ("caseID", "svm_prob", "defect_mm", "svm")]
    ['ID', 'SCORE', 'MEASUREMENT', 'UNKNOWN']
    """
    words = " ".join(words_of(heading[:200]))
    return next((role for role, pattern in _ROLES if re.fullmatch(pattern, words)), Role.UNKNOWN)


def is_known(heading: str) -> bool:
    """Whether it shows its row to be a header. Any short text may end in "name" or "number"."""
    role = role_of(heading)
    if role is Role.ID and not heading.casefold().endswith("id"):
        return " " not in heading
    return role in (Role.TRUTH, Role.ID, *PREDICTING) and heading.count(" ") <= 2


def counts_rows(heading: str) -> bool:
    """Whether it may head the numbers of a file's rows, which another file counts anew."""
    return role_of(heading) is Role.ROW_NUMBER or heading.casefold() in ("index", "idx", "row")


def hints_at_truth(heading: str) -> bool:
    return any(re.fullmatch(f"{_TRUTH}|labels?|class|target", word) for word in words_of(heading))


def may_be_a_rating(heading: str) -> bool:
    """Whether it names a score and nothing else of a prediction, as a feature such as "credit_score" does."""
    words = words_of(heading)
    return "score" in words and 0 < len(stem(heading).split()) == len(words) - 1


@lru_cache(COLUMN_LIMIT)
def stem(heading: str) -> str:
    """What a method's columns have in common.

    >>> stem("svm_pred"), stem("SVM score"), stem("y_prob")
    ('svm', 'svm', '')
    """
    return " ".join(
        word for word in words_of(heading) if not re.fullmatch(f"{_PREDICTION}|{_SCORE}|{_FORM}", word)
    )


def answers_to(heading: str, truth: str) -> bool:
    """Whether a prediction is headed by a column's name, as "pred_5c_svm" is by "true_5c"."""
    task = stem(class_name(truth))
    is_prediction = role_of(heading) in PREDICTING and role_of(truth) not in PREDICTING
    return is_prediction and bool(task) and f" {task} " in f" {stem(heading)} "


def class_name(heading: str) -> str:
    """The class of one of several columns of truth, such as "true_cat"."""
    return re.sub(rf"(?i)^(y[\W_])?({_TRUTH}|label|y)[\W_]+(?=.)|(?<=.)[\W_]+({_TRUTH}|label)$", "", heading)


def splits(heading: str) -> Iterator[tuple[str, str]]:
    """Each way to part a heading into a method and a class: the longest class first, and at the end first.

    >>> list(splits("svm_cat"))
    [('', 'svm_cat'), ('svm', 'cat'), ('cat', 'svm')]
    """
    cuts = re.finditer(rf"[{re.escape(_SEAMS)}]|(?<=[a-z])(?=\d$)", heading)
    parts = [(heading[: cut.start()], heading[cut.end() :]) for cut in cuts]
    for method, name in [("", heading), *parts, *((end, start) for start, end in reversed(parts))]:
        yield method.strip(_SEAMS), name.strip(" ()[]")
