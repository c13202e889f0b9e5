"""What a column's heading says that it holds."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from betastar.readers.table import COLUMN_LIMIT

COUNTS = ("tp", "fp", "fn")
RATES = ("precision", "recall")
WITH_PRIOR = (("recall", "specificity"), ("recall", "fpr"), (*COUNTS, "tn"))
"""The sets of columns that give precision, once the share of positive cases is known."""
ROLES = ("method", *COUNTS, "tn", *RATES, "specificity", "fpr")

# Where two headings claim one role, the one whose spelling is listed first has it.
# A space stands for any punctuation, or none.
WORDS = (
    ("precision", r"pr[eé]cisi[oó]n|精确率|查准率"),
    ("recall", r"recall|rappel|召回率|查全率"),
    ("precision", r"prec|prcn|ppv|pos(itive)? pred(ictive)? val(ue)?"),
    ("recall", r"sensitivity|sens|rec|rcll"),
    ("recall", r"tpr|(tp|true pos(itives?)?) rate"),
    ("specificity", r"specificity|spec|tnr|(tn|true neg(atives?)?) rate"),
    ("fpr", r"fpr|(fp|false pos(itives?)?) rate|fall out"),
    ("tp", r"(tps?|true pos(itives?)?)(?! rate)"),
    ("fp", r"(fp|(?-i:FPs)|false pos(itives?)?)(?! rate)"),  # FPS is a speed.
    ("fn", r"fns?|false neg(atives?)?"),
    ("tn", r"(tns?|true neg(atives?)?)(?! rate)"),
)
LETTERS = (
    ("f", r"f (b )?(\d([.,]\d+)? )?(measure|score)?|h mean"),
    ("specificity", r"sp"),
    ("recall", r"se|sen|sn"),
    ("precision", r"pre?"),
    ("recall", r"re"),
    ("precision", r"(?-i:P)(?! \d)"),
    ("recall", r"(?-i:R)(?! \d)"),
    ("precision", r"(?-i:p)(?! \d)"),
    ("recall", r"(?-i:r)(?! \d)"),
)
"""These count only in a heading with none of the words, since they may be part of a name: P-Stance."""

OTHER_MEASURES = (
    r"(?<!macro.)(?<!micro.)(?<!weighted.)(average|avg|ave) pr(ec(ision)?)?|mixed precision|r precision"
    r"|(at|top) (k|n|[1-9]\d*(?![.\d]))|(fp|fn|tn|false \w+|true neg\w*) (ratio|per)s?"
    r"|(fn|false neg\w*) rates?"
    r"|std|stdd?ev|sd|sem(?!\u2063)|stderr|deviation|var|variance|err|error|ci\d*|interval|lower|upper"
    r"|rank|auc|curve|tau|τ|delta|diff|gain|below|above|share|p val(ue)?|squared"
)
SPREAD = re.compile(
    r"(±|\+/-) ?(\d+ ?% ?)?[\w.]*|(?<=mean) ?\(s[a-z.]+\)|[(\[]\W*(\d+ ?% ?)?ci[)\]]", re.IGNORECASE
)
"""What a heading says of the spread that follows each value."""
DECORATION = r"num|number|nb|n|of|counts?|total|proba|metrics?|scores?|value|pct|percent(age)?|in"
NAMES = (
    "m[eé]thode?|algo(rithm)?|approach|technique",
    "mod[eè]le?|system|detector|classifier|estimator|learner|pipeline|tool|caller|tracker",
    "team|participant|submission|entry",
    "architecture|network|package|variant|config(uration)?",
    "run|experiment|trial",
)
RUN_NAMES = "(run|file) ?name", "run ?(uu)?id"
NAME_ORDER = (
    *RUN_NAMES,
    *(f"({noun}){ending}" for noun in NAMES for ending in ("s?( ?name)?", " ?id")),
    *(f"(?!(n|nb|num|number|total) ).* ({noun})( name)?" for noun in NAMES),
    "names?",
    "key",
    "id",
)
_SEAM = "\N{INVISIBLE SEPARATOR}"


class Quantity(NamedTuple):
    role: str
    spelling: int
    """Its place among the words, and then the letters."""
    word: str
    """How it spells its role, in small letters."""
    labels: tuple[str, ...]
    """What sets it apart from others of its role, such as "test": a text for each level of its heading."""
    with_spread: bool = False

    @property
    def label(self) -> str:
        return " ".join(dict.fromkeys(filter(None, self.labels)))

    @property
    def qualifier(self) -> frozenset[str]:
        """The label's words, which may come in any order and case."""
        return frozenset(re.findall(r"[^\W_]+", self.label.casefold()))

    @property
    def is_clear(self) -> bool:
        """Whether it is more than a letter or two among other words."""
        return self.spelling < len(WORDS) or not self.label


class _Spelled(NamedTuple):
    role: str
    spelling: int
    match: re.Match[str]


@lru_cache(COLUMN_LIMIT)
def quantity_of(heading: str) -> Quantity | None:
    """The count or rate that a heading names.

    >>> found = quantity_of("metrics.val_precision (%)")
    >>> found.role, found.label
    ('precision', 'val')
    """
    if len(heading) > 200 or heading.count(" ") > 12 or not re.search(r"[^\W\d]", heading):
        return None
    spaced, spreads = SPREAD.subn(" ", _spaced(heading).replace("@", " at "))
    # A formula explains the heading, and names other roles in doing so.
    text = re.sub(r"[(=].*\+.*", "", spaced)
    found = _spellings(re.split(r"[(\[]", text)[0]) or _spellings(text)
    if len({spelled.role for spelled in found}) != 1:
        return None
    role, spelling, match = found[0]
    rest = f"{text[: match.start()]} {text[match.end() :]}".strip()
    if rest and _words(OTHER_MEASURES).search(spaced):
        return None
    if rest and role in RATES and _words(r"count|size|(?<=[_.])n$").search(rest):
        return None
    return Quantity(role, spelling, match[0].casefold(), (_label(rest, role) if rest else "",), spreads > 0)


def quantity_in(levels: Sequence[str]) -> Quantity | None:
    """The lowest level that names a role gives it. The others are labels, whatever they spell.

    >>> found = quantity_in(["P-Stance", "R"])
    >>> found.role, found.label
    ('recall', 'P-Stance')
    """
    named = [(level, found) for level, text in enumerate(levels) if (found := quantity_of(text))]
    if not named:
        return None
    level, found = max(named, key=lambda pair: (pair[1].is_clear, pair[0]))
    others = (re.sub(r"\W*(in )?%\W*$", "", text) for text in [*levels[:level], *levels[level + 1 :]])
    return found._replace(labels=(*others, *found.labels))


def beta_of(heading: str) -> float:
    """That of an F-score, which is 1 unless its heading says otherwise.

    >>> beta_of("F_0.5"), beta_of("macro F2"), beta_of("F-measure")
    (0.5, 2.0, 1.0)
    """
    found = _words(r"f (b )?(\d([.,]\d+)?) (measure|score)?").search(_spaced(heading))
    return float(found[2].replace(",", ".")) if found else 1.0


def says_percent(heading: str) -> bool:
    """A % after a number is that number's, as in "95% CI" and "IoU > 50%"."""
    return bool(re.search(r"(?<!\d)%(?! ?ci\b)", heading, re.IGNORECASE))


def words_of(heading: str) -> list[str]:
    """In small letters, however they are joined.

    >>> words_of("tags.runName")
    ['tags', 'run', 'name']
    """
    return re.findall(r"[^\W_]+", _spaced(heading).casefold())


@lru_cache(COLUMN_LIMIT)
def name_rank(heading: str) -> int | None:
    """A heading's place in the order in which columns name the methods. None if it is not one of those.

    >>> sorted(["ID", "Base model", "Team", "Model", "Run ID", "tags.runName"], key=name_rank)
    ['tags.runName', 'Run ID', 'Model', 'Team', 'Base model', 'ID']
    """
    words = " ".join(words_of(re.sub(r"\(.*\)|^.*\.(?=\w)", "", heading)))
    return next((rank for rank, pattern in enumerate(NAME_ORDER) if re.fullmatch(pattern, words)), None)


def packed(heading: str) -> list[str]:
    """The headings of the values that one column packs together.

    >>> packed("Test P/R/F1")
    ['Test P', 'Test R', 'Test F1']
    """
    start = heading[:200]
    if "/" in start and (found := re.fullmatch(r"(.*?)((?:[\w.-]+ ?/ ?)+[\w.-]+)(.*)", start)):
        parts = found[2].split("/")
        if len({quantity.role for quantity in map(quantity_of, parts) if quantity}) > 1:
            return [f"{found[1]}{part.strip()}{found[3]}" for part in parts]
    return [heading]


def _spellings(text: str) -> list[_Spelled]:
    """The words that name a role. Failing those, the last letter that is not the start of a compound."""
    if words := _matches(text, WORDS, 0):
        return sorted(words, key=lambda spelled: spelled.spelling)
    letters = _matches(text, LETTERS, len(WORDS))
    letters.sort(key=lambda spelled: not text.startswith("-", spelled.match.end()))
    return letters[-1:]


def _matches(text: str, spellings: Sequence[tuple[str, str]], first: int) -> list[_Spelled]:
    pattern = _words("|".join(f"(?P<_{at}>{words})" for at, (_, words) in enumerate(spellings)))
    places = ((int(str(match.lastgroup)[1:]), match) for match in pattern.finditer(text))
    return [_Spelled(spellings[at][0], first + at, match) for at, match in places]


def _label(rest: str, role: str) -> str:
    """What is left of a heading without its role's other spellings, as in "Precision (PPV)"."""
    rest = _words(DECORATION).sub(" ", rest)
    for other, _, match in _spellings(rest):
        if other == role and not re.search(r"[^\W_]", rest.replace(match[0], "")):
            return ""
    label = " ".join(re.sub(r"[()\[\]]|[_.]* [_. ]*", " ", rest.replace(_SEAM, "")).split())
    return re.sub(r"^[\W_]+|[\W_]+$", "", label)


def _spaced(heading: str) -> str:
    """Mark where words meet in "testRecall" and "recall1", and drop a footnote's mark, which R^2 is not."""
    text = unicodedata.normalize("NFKC", heading if "R^2" in heading else re.sub(r"\^[\w,]+$", "", heading))
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z]{4})(?=\d)", _SEAM, text)


@lru_cache
def _words(pattern: str) -> re.Pattern[str]:
    loose = pattern.replace(" ", r"[\W_]*")
    return re.compile(rf"(?<![^\W_])(?:{loose})(?![^\W_])", re.IGNORECASE)
