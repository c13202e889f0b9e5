"""Which columns are whose predictions: by the options, or else by the headings and the kinds of columns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, NamedTuple, TypeVar

from betastar.core.grouping import group_by
from betastar.errors import Answer, InputError
from betastar.readers.cases.columns import CaseColumn
from betastar.readers.cases.headings import (
    PREDICTING,
    Role,
    answers_to,
    class_name,
    hints_at_truth,
    may_be_a_rating,
    role_of,
    splits,
    stem,
)
from betastar.readers.cases.spellings import differences
from betastar.readers.cases.truth import Note, Truth
from betastar.readers.submissions import OrganiserError
from betastar.readers.table import plain
from betastar.spelling import command, option
from betastar.words import listed, phrase, quoted

Prediction = TypeVar("Prediction")
Reasons = dict[CaseColumn, str]
"""Why each of some columns is no method."""


class Method(NamedTuple):
    name: str
    columns: Sequence[CaseColumn]
    classes: Sequence[str] = ()
    """That of each column, if it has one for each class."""
    labels: CaseColumn | None = None
    """Beside its scores, the labels that it predicts."""
    is_probability: bool = False
    """Its one column is that of the positive class, among others such as "p_cat" and "p_dog"."""

    @property
    def role(self) -> Role:
        if self.is_probability:
            return Role.SCORE
        return role_of(self.name) if self.classes else self.columns[0].role

    def is_called(self, name: str) -> bool:
        return plain(name) in map(plain, [self.name, *(column.name for column in self.columns)])

    def columns_of(self, classes: Sequence[str], noun: str) -> list[CaseColumn]:
        if absent := [name for name in classes if name not in self.classes]:
            cause = f"{quoted(self.name)} has no {noun} for {listed(absent)}"
            raise InputError(f"{self.columns[0].place}: {cause}. Add them, or count fewer classes.")
        return [self.columns[self.classes.index(name)] for name in classes]


@dataclass(frozen=True, eq=False)
class Candidates:
    """The columns of one file or frame that have no other use, with a row for each of the truth's cases."""

    place: str
    columns: Sequence[CaseColumn]
    has_header: bool = True
    is_submission: bool = False
    like_truth: Sequence[CaseColumn] = ()
    """In a submission, those that are headed like the truth."""
    beside_truth: Sequence[str] = ()
    """The other headings in the truth's file."""
    first: CaseColumn | None = None
    """The file's first column, if no other names its cases."""

    def stem(self, column: CaseColumn) -> str:
        return stem(column.name) if self.has_header and column not in self.like_truth else ""


class Reader(ABC, Generic[Prediction]):
    """What one command takes for a prediction. Making one checks the truth, so no entry is blamed for it."""

    holds: ClassVar[str]
    true: Prediction
    """The truth in the form of a prediction."""

    def __init__(self, truth: Truth) -> None:
        self.truth = truth

    @abstractmethod
    def unfit(self, columns: Sequence[CaseColumn], candidates: Candidates) -> Reasons:
        """Those that are of another kind, or only accompany a method's column."""

    @abstractmethod
    def read(self, method: Method) -> tuple[Prediction, Sequence[Note]]: ...

    def overview(self) -> str:
        """What the truth's labels count as."""
        return self.truth.classes.overview()

    def class_of(self, text: str) -> str | None:
        """The class that part of a heading names."""
        for true in self.truth.columns:
            if plain(text) in (plain(true.name), plain(class_name(true.name))):
                return class_name(true.name)
        return None

    @property
    def goes_by_class(self) -> bool:
        """Whether a method has a column for each class."""
        return len(self.truth.columns) > 1

    def methods(self, columns: Sequence[CaseColumn], candidates: Candidates) -> list[Method]:
        if self.goes_by_class:
            return self.by_class(columns)
        return [Method(column.name, [column]) for column in columns]

    def by_class(self, columns: Sequence[CaseColumn]) -> list[Method]:
        """The methods whose headings each name a class, as "svm_cat" and "svm_dog" do."""
        found: dict[str, dict[str, CaseColumn]] = {}
        for column in columns:
            for method, text in splits(column.name):
                if (name := self.class_of(text)) is not None:
                    found.setdefault(method, {}).setdefault(name, column)
                    break
        return [Method(name or "method", [*parts.values()], [*parts]) for name, parts in found.items()]


MakeReader = Callable[[Truth], Reader[Prediction]]


def choose_methods(reader: Reader[Prediction], candidates: Candidates) -> tuple[list[Method], list[Note]]:
    """A file that has none of the methods that are named goes by its headings."""
    if named := _named(reader, candidates):
        return named, _left_out(dict.fromkeys(candidates.columns, "not named"), named)
    uses = {column: _other_use(column, candidates, reader.truth) for column in candidates.columns}
    reasons = {column: use for column, use in uses.items() if use}
    free = [column for column in candidates.columns if column not in reasons]
    if reader.goes_by_class:
        classless = [column for column in free if not reader.by_class([column])]
        reasons |= dict.fromkeys(classless, 'not headed by a class, as in "svm_cat"')
    reasons |= reader.unfit(free, candidates)
    fit = [column for column in free if column not in reasons]
    if not fit:
        # To read the one column that can be meant says best what is wrong with it.
        meant = [col for col in free if col in candidates.like_truth or col.role in PREDICTING] or free
        fit = meant if len(meant) == 1 else []
    methods = reader.methods(fit, candidates)
    if not methods:
        raise _no_method(reader, candidates, reasons)
    taken = _submitted(methods, candidates) if candidates.is_submission else methods
    _check_headings(taken, candidates)
    if len(methods) > 1:
        _check_no_copy(taken, methods, candidates, reader.truth)
    return taken, _left_out(dict.fromkeys(candidates.columns, "not the prediction") | reasons, taken)


def naming(methods: Sequence[Method], effect: str) -> Answer:
    """The answer that names just these methods."""
    return Answer({"methods": [column.name for method in methods for column in method.columns]}, effect)


def _named(reader: Reader[Prediction], candidates: Candidates) -> list[Method]:
    """By their headings; or where a method has a column for each class, by what those share."""
    by_class = reader.by_class(candidates.columns) if reader.goes_by_class else []
    columns: list[CaseColumn] = []
    for name in reader.truth.options.method_names:
        exact = [column for column in candidates.columns if column.name == name]
        alike = [column for column in candidates.columns if plain(column.name) == plain(name) != ""]
        shared = [column for method in by_class if method.name == name for column in method.columns]
        columns += exact or alike or shared
    return reader.methods(list(dict.fromkeys(columns)), candidates)


def _other_use(column: CaseColumn, candidates: Candidates, truth: Truth) -> str | None:
    if column in candidates.like_truth or not candidates.has_header:
        return None
    if column.role in (Role.ROW_NUMBER, Role.ID, Role.GROUP, Role.SETTING):
        return str(column.role.value)
    if column.role not in PREDICTING:
        is_copied = candidates.is_submission and column.name in candidates.beside_truth
        return "the truth's file has it too" if is_copied else None
    # Where "toxic_pred" answers the truth "toxic", "rude_pred" answers a column "rude".
    task = truth.columns[0].name
    if len(truth.columns) > 1 or answers_to(column.name, task):
        return None
    other_tasks = [heading for heading in candidates.beside_truth if answers_to(column.name, heading)]
    if other_tasks and any(answers_to(other.name, task) for other in candidates.columns):
        return f"it predicts {quoted(other_tasks[0])}"
    return None


def _submitted(methods: list[Method], candidates: Candidates) -> list[Method]:
    """Its columns that are headed as predictions, or else the one that is headed like the truth."""
    if headed := [method for method in methods if method.role in PREDICTING]:
        return headed
    # Whole numbers beside a fraction may be its labels, or the scores themselves.
    is_mixed = len({method.columns[0].kind == "fractions" for method in methods}) > 1
    if len(methods) > 1 and (is_mixed or not candidates.has_header):
        answers = [naming([method], "this is the prediction") for method in methods]
        raise InputError(f"{candidates.place}: Several columns may be the prediction. Keep one.", *answers)
    return [method for method in methods if method.columns[0] in candidates.like_truth] or methods


def _check_headings(methods: list[Method], candidates: Candidates) -> None:
    """Stop at a column that may describe the case: a measurement, or one unlike the predictions beside it."""
    headed = [method for method in methods if method.role in PREDICTING]
    has_nameless = any(not stem(method.name) and "score" not in plain(method.name) for method in headed)

    def is_doubtful(method: Method) -> bool:
        column = method.columns[0]
        if column in candidates.like_truth:
            return False
        if method.role in PREDICTING:
            # A bare "probability" shows a table of one method, where "credit_score" may be what it was given.
            return has_nameless and not method.labels and may_be_a_rating(method.name)
        if headed or method.role is Role.MEASUREMENT:
            return True
        if len(methods) == 1:
            return False
        may_be_ids = column is candidates.first and column.kind == "whole" and len(column) > 2
        return (may_be_ids and column.is_unique) or plain(method.name) == "class"

    if doubtful := list(filter(is_doubtful, methods)):
        sure = [method for method in methods if not is_doubtful(method)]
        names = listed(method.name for method in doubtful)
        raise InputError(
            f"{candidates.place}: {names} may describe the case rather than predict it.",
            *([naming(sure, "rank the rest")] if sure else []),
            naming(methods, "rank all"),
        )


def _check_no_copy(taken: list[Method], methods: list[Method], candidates: Candidates, truth: Truth) -> None:
    """A column that is headed like the truth and equals it may be perfect, or have been copied along."""
    by_class = {class_name(column.name): column for column in truth.columns}
    for method in taken:
        has_hint = method.role not in PREDICTING and hints_at_truth(method.name)
        if not (has_hint or method.role is Role.TRUTH or method.columns[0] in candidates.like_truth):
            continue
        true = [by_class[name] for name in method.classes if name in by_class] or truth.columns
        if not any(differs.any() for differs in map(differences, method.columns, true)):
            name = quoted(method.columns[0].name)
            raise OrganiserError(
                f"{candidates.place}: {name} may be perfect, or a copy of the truth.",
                naming(taken, "it is a prediction"),
                naming([other for other in methods if other is not method], "it is a copy"),
            )


def _no_method(reader: Reader[Prediction], candidates: Candidates, reasons: Reasons) -> InputError:
    sentences = [f"No column holds predicted {reader.holds}."]
    if reasons:
        sentences.append(f"It has {_explained(reasons)}.")
    other = "scores" if reader.holds == "labels" else "labels"
    sentences.append(f"For {other}, use {command(other)}.")
    if not candidates.is_submission:
        sentences.append(f"A file of the truth alone goes in {option('truth_file')}.")
    fit = [column for column in candidates.columns if column.name and not reader.unfit([column], candidates)]
    answers = [] if reader.goes_by_class else [Answer({"methods": [col.name]}, "rank it") for col in fit]
    return InputError(f"{candidates.place}: {' '.join(sentences)}", *answers)


def _left_out(reasons: Reasons, methods: Sequence[Method]) -> list[Note]:
    used = {column for method in methods for column in method.columns}
    rest = {column: reason for column, reason in reasons.items() if column not in used}
    return [Note("left out", f"Left out {_explained(rest)}.")] if rest else []


def _explained(reasons: Reasons) -> str:
    alike = group_by(reasons, reasons.__getitem__).items()
    return phrase([f"{listed((column.name for column in some), 20)} ({reason})" for reason, some in alike])
