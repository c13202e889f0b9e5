"""Which columns are whose predictions: by the options, or else by the headings and the kinds of columns."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, NamedTuple, TypeVar

from betastar.core.grouping import group_by
from betastar.errors import Answer, InputError
from betastar.model.arguments import several
from betastar.readers.cases.columns import CaseColumn
from betastar.readers.cases.headings import (
    MARKED,
    Role,
    answers_to,
    class_name,
    hints_at_truth,
    role_of,
    splits,
    stem,
)
from betastar.readers.cases.plan import role
from betastar.readers.cases.spellings import differences
from betastar.readers.cases.truth import Note, Truth
from betastar.readers.submissions import OrganiserError
from betastar.readers.table import plain
from betastar.spelling import command, option
from betastar.words import listed, phrase, quoted

Prediction = TypeVar("Prediction")
Reasons = dict[CaseColumn, str]
"""Why each of some columns is no method."""

_OTHER_USES = (Role.ROW_NUMBER, Role.ID, Role.GROUP, Role.SETTING)


class Method(NamedTuple):
    name: str
    columns: Sequence[CaseColumn]
    classes: Sequence[str] = ()
    """That of each column, if it has one for each class."""
    labels: CaseColumn | None = None
    """Beside its scores, the labels that it predicts."""

    @property
    def role(self) -> Role:
        return role_of(self.name) if self.classes else role(self.columns[0])

    def columns_of(self, classes: Sequence[str], noun: str) -> list[CaseColumn]:
        if absent := [name for name in classes if name not in self.classes]:
            cause = f"{quoted(self.name)} has no {noun} for {listed(absent)}"
            raise InputError(f"{self.columns[0].place}: {cause}. Add them, or count fewer classes.")
        return [self.columns[self.classes.index(name)] for name in classes]


@dataclass(frozen=True, eq=False)
class Offer:
    """The columns of one file or frame that have no other use, with a row for each of the truth's cases."""

    place: str
    columns: Sequence[CaseColumn]
    has_header: bool = True
    is_submission: bool = False
    namesakes: Sequence[CaseColumn] = ()
    """In a submission, those that are headed like the truth."""
    beside_truth: Sequence[str] = ()
    """The other headings in the truth's file."""
    first: CaseColumn | None = None
    """The file's first column, if no other names its cases."""

    def stem(self, column: CaseColumn) -> str:
        return stem(column.name) if self.has_header and column not in self.namesakes else ""


class Reader(ABC, Generic[Prediction]):
    """What one command takes for a prediction. Making one checks the truth."""

    holds: ClassVar[str]

    def __init__(self, truth: Truth) -> None:
        self.truth = truth

    @abstractmethod
    def unfit(self, columns: Sequence[CaseColumn], offer: Offer) -> Reasons:
        """Those that are of another kind, or only accompany a method's column."""

    @abstractmethod
    def read(self, method: Method) -> tuple[Prediction, Sequence[Note]]: ...

    def overview(self) -> str:
        """What the truth's labels count as."""
        return self.truth.classes.overview()

    def class_of(self, text: str) -> str | None:
        """The class that part of a heading names."""
        names = [true.name for true in self.truth.columns]
        return next(
            (class_name(name) for name in names if plain(text) in (plain(name), plain(class_name(name)))),
            None,
        )

    @property
    def goes_by_class(self) -> bool:
        """Whether a method has a column for each class."""
        return len(self.truth.columns) > 1

    def methods(self, columns: Sequence[CaseColumn], offer: Offer) -> list[Method]:
        return self.by_class(columns) if self.goes_by_class else [Method(col.name, [col]) for col in columns]

    def by_class(self, columns: Sequence[CaseColumn]) -> list[Method]:
        """The methods whose headings each name a class, as "svm_cat" and "svm_dog" do."""
        found: dict[str, dict[str, CaseColumn]] = {}
        for column in columns:
            for method, text in splits(column.name):
                if (name := self.class_of(text)) is not None:
                    found.setdefault(method, {}).setdefault(name, column)
                    break
        return [Method(name or "method", [*parts.values()], [*parts]) for name, parts in found.items()]


def choose_methods(reader: Reader[Prediction], offer: Offer) -> tuple[list[Method], list[Note]]:
    """A file that has none of the methods that are named goes by its headings."""
    if named := _named(reader, offer):
        return named, _left_out(dict.fromkeys(offer.columns, "not named"), named)
    reasons = {column: use for column in offer.columns if (use := _other_use(column, offer, reader.truth))}
    free = [column for column in offer.columns if column not in reasons]
    unfit = reader.unfit(free, offer)
    if reader.goes_by_class:
        unfit = {
            col: 'not headed by a class, as in "svm_cat"' for col in free if not reader.by_class([col])
        } | unfit
    fit = [column for column in free if column not in unfit]
    # To read the one column that can be meant says best what is wrong with it.
    meant = [column for column in free if column in offer.namesakes or role(column) in MARKED] or free
    methods = reader.methods(fit or (meant if len(meant) == 1 else []), offer)
    if not methods:
        raise _no_method(reader, offer, reasons | unfit)
    taken = _submitted(methods, offer) if offer.is_submission else methods
    _check_headings(taken, offer)
    _check_no_copy(taken, methods, offer, reader.truth)
    return taken, _left_out(dict.fromkeys(offer.columns, "not the prediction") | reasons | unfit, taken)


def ranking(methods: Sequence[Method], effect: str) -> Answer:
    return Answer({"methods": [column.name for method in methods for column in method.columns]}, effect)


def is_called(method: Method, name: object) -> bool:
    headings = [method.name, *(column.name for column in method.columns)]
    return plain(str(name)) in map(plain, headings)


def _named(reader: Reader[Prediction], offer: Offer) -> list[Method]:
    """By their headings; or where a method has a column for each class, by what those share."""
    shared = reader.by_class(offer.columns) if reader.goes_by_class else []
    columns: list[CaseColumn] = []
    for name in map(str, several(reader.truth.options.methods)):
        found = [column for column in offer.columns if column.name == name]
        found = found or [column for column in offer.columns if plain(column.name) == plain(name) != ""]
        columns += found or [column for method in shared if method.name == name for column in method.columns]
    return reader.methods(list(dict.fromkeys(columns)), offer)


def _other_use(column: CaseColumn, offer: Offer, truth: Truth) -> str | None:
    if column in offer.namesakes or not offer.has_header:
        return None
    if (found := role(column)) in _OTHER_USES:
        return found.value
    if found not in MARKED:
        is_copied = offer.is_submission and column.name in offer.beside_truth
        return "the truth's file has it too" if is_copied else None
    # Where "toxic_pred" answers the truth "toxic", "rude_pred" answers a column "rude".
    task, *several_tasks = (true.name for true in truth.columns)
    if several_tasks or answers_to(column.name, task):
        return None
    tasks = [heading for heading in offer.beside_truth if answers_to(column.name, heading)]
    is_answered = tasks and any(answers_to(other.name, task) for other in offer.columns)
    return f"it predicts {quoted(tasks[0])}" if is_answered else None


def _submitted(methods: list[Method], offer: Offer) -> list[Method]:
    """Its columns that are headed as predictions, or else the one that is headed like the truth."""
    alike = [method for method in methods if method.columns[0] in offer.namesakes]
    marked = [method for method in methods if method.role in MARKED]
    # Whole numbers beside a fraction may be its labels, or the scores themselves.
    kinds = {method.columns[0].kind == "fractions" for method in methods}
    if not marked and (len(kinds) > 1 or not offer.has_header) and len(methods) > 1:
        answers = [ranking([method], "this is the prediction") for method in methods]
        raise InputError(f"{offer.place}: Several columns may be the prediction. Keep one.", *answers)
    return marked or alike or methods


def _check_no_copy(taken: list[Method], methods: list[Method], offer: Offer, truth: Truth) -> None:
    """A column that is headed like the truth and equals it may be perfect, or have been copied along."""
    for method in taken if len(methods) > 1 else ():
        is_alike = (
            method.columns[0] in offer.namesakes
            or method.role is Role.TRUTH
            or (method.role not in MARKED and hints_at_truth(method.name))
        )
        true = {class_name(column.name): column for column in truth.columns}
        pairs = zip(
            method.columns,
            [true[name] for name in method.classes if name in true] or truth.columns,
            strict=False,
        )
        if is_alike and not any(differences(column, true).any() for column, true in pairs):
            others = [other for other in methods if other is not method]
            raise OrganiserError(
                f"{offer.place}: {quoted(method.columns[0].name)} may be perfect, or a copy of the truth.",
                ranking(taken, "it is a prediction"),
                ranking(others, "it is a copy"),
            )


def _check_headings(methods: list[Method], offer: Offer) -> None:
    """Stop at a column that may describe the case: a measurement, or one unlike the predictions beside it."""
    is_any_marked = any(method.role in MARKED for method in methods)

    def is_doubtful(method: Method) -> bool:
        column = method.columns[0]
        if method.role in MARKED or column in offer.namesakes:
            return False
        may_be_ids = column is offer.first and column.kind == "whole" and len(column) > 2 and column.is_unique
        if is_any_marked or method.role is Role.MEASUREMENT:
            return True
        return len(methods) > 1 and (may_be_ids or plain(method.name) == "class")

    if doubtful := list(filter(is_doubtful, methods)):
        sure = [method for method in methods if not is_doubtful(method)]
        names = listed(method.name for method in doubtful)
        raise InputError(
            f"{offer.place}: {names} may describe the case rather than predict it.",
            *([ranking(sure, "rank the rest")] if sure else []),
            ranking(methods, "rank all"),
        )


def _no_method(reader: Reader[Prediction], offer: Offer, reasons: Reasons) -> InputError:
    has = f" It has {_explained(reasons)}." if reasons else ""
    other = "scores" if reader.holds == "labels" else "labels"
    headed = [column for column in offer.columns if column.name and not reader.unfit([column], offer)]
    return InputError(
        f"{offer.place}: No column holds predicted {reader.holds}.{has} For {other}, use {command(other)}."
        + ("" if offer.is_submission else f" A file of the truth alone goes in {option('truth_file')}."),
        *(
            ranking([Method(column.name, [column])], "rank it")
            for column in headed
            if not reader.goes_by_class
        ),
    )


def _left_out(reasons: Reasons, methods: Sequence[Method]) -> list[Note]:
    used = {column for method in methods for column in method.columns}
    rest = {column: reason for column, reason in reasons.items() if column not in used}
    return [Note("left out", f"Left out {_explained(rest)}.")] if rest else []


def _explained(reasons: Reasons) -> str:
    alike = group_by(reasons, reasons.__getitem__).items()
    return phrase([f"{listed((column.name for column in some), 20)} ({reason})" for reason, some in alike])
