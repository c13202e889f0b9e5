"""The reader of scores: exact numbers, however they are written, and the tasks of two classes they make."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from betastar.core.arrays import Array, Bools, Floats, Ints
from betastar.errors import Answer, InputError
from betastar.model.averaging import class_key
from betastar.model.counts.table import Key
from betastar.readers.cases.columns import CaseColumn
from betastar.readers.cases.headings import Role, role_of, splits, stem
from betastar.readers.cases.labels import true_labels
from betastar.readers.cases.methods import Candidates, Method, Reader, Reasons, naming
from betastar.readers.cases.read import Cases
from betastar.readers.cases.spellings import WORDS, key
from betastar.readers.cases.truth import Note, Truth
from betastar.readers.cells import Cells
from betastar.readers.headings import words_of
from betastar.readers.numbers import from_percent, read_numbers
from betastar.spelling import command, option
from betastar.words import listed, quoted

Scores = Mapping[str, Array]
"""One method's, for each class. The one class of a task of two is called ""."""

_SIDES = {"pos": True, "positive": True, "neg": False, "negative": False}
_AS_IT_IS = Answer({"score_of": "positive"}, "it is the positive class's score")


class Task(NamedTuple):
    """One of two classes: there is one for each group, and for each class where all are asked for."""

    key: Key
    truth: Bools
    scores: Mapping[str, Array]
    """Empty if no column holds scores for the class."""
    case: Callable[[int], str]
    """What the case of a row is called."""
    clusters: Ints | None
    classes: tuple[str, ...] = ()
    """Those to average over. Each case then has a row for each, in `truth` and in `scores`."""


@dataclass(frozen=True, eq=False)
class ScoredCases(Cases[Scores]):
    def tasks(self) -> Iterator[Task]:
        options, all_clusters = self.truth.options, self.truth.clusters()
        for group, rows in self.truth.groups() or [({}, None)]:
            case = self.truth.columns[0].take(rows).case
            some = slice(None) if rows is None else rows
            clusters = None if all_clusters is None else all_clusters[some]
            if options.is_binary or options.each_class:
                for name, flags in self.true.items():
                    scores = {
                        method: given[name][some] for method, given in self.methods.items() if name in given
                    }
                    yield Task(class_key(group, name) if name else group, flags[some], scores, case, clusters)
            else:
                scores = {
                    method: _interleaved(given.values(), some) for method, given in self.methods.items()
                }
                flags = _interleaved(self.true.values(), some)
                yield Task(group, flags, scores, case, clusters, tuple(self.true))


class ScoreReader(Reader[Scores]):
    holds = "scores"

    def __init__(self, truth: Truth) -> None:
        super().__init__(truth)
        if truth.options.is_binary and len(truth.columns) > 1:
            raise InputError(
                "Each column of truth has its own scores.",
                Answer({"each_class": True}, "rank each class"),
                Answer({"average": "macro"}, "average the classes"),
            )
        self._true = true_labels(truth)

    @cached_property
    def true(self) -> Scores:  # type: ignore[override]
        """Late, since with many classes it is as large as a method's scores."""
        names = self.truth.classes.names if self.goes_by_class else [""]
        return {name: self._true.flags(class_, len(self.truth)) for class_, name in enumerate(names, 1)}

    @property
    def goes_by_class(self) -> bool:
        return not self.truth.options.is_binary

    def class_of(self, text: str) -> str | None:
        if len(self.truth.columns) > 1:
            return super().class_of(text)
        classes = self.truth.classes
        if classes.key(text) in classes.labels:
            return classes.labels[classes.key(text)]
        return text if not self.goes_by_class and text.casefold() in _SIDES else None

    def unfit(self, columns: Sequence[CaseColumn], candidates: Candidates) -> Reasons:
        reasons: Reasons = {}
        for column in columns:
            # A bare "probability" is read whatever it holds, or its labels would be ranked in its place.
            is_meant = column.role is Role.SCORE and not candidates.stem(column)
            if column.kind == "empty" or (column.kind == "text" and not is_meant):
                reasons[column] = "not scores"
        if self.goes_by_class:
            return reasons
        numbers = [column for column in columns if column not in reasons]
        stems = {candidates.stem(col) for col in numbers if col.role is Role.SCORE or col.kind == "fractions"}
        for method in self.by_class(numbers):
            if others := self._other_classes(method, candidates):
                reasons |= dict.fromkeys(others, "another class's score")
                shared = "" if method.name == "method" else stem(method.name)
                stems.add(shared)
                numbers = [column for column in numbers if column not in method.columns]
                beside = [col for col in numbers if col.role is Role.SCORE and candidates.stem(col) == shared]
                reasons |= dict.fromkeys(
                    filter(_is_confidence, beside), "its method has a score for each class"
                )
        labels = [column for column in numbers if column.kind == "whole" and column.role is not Role.SCORE]
        # A bare "predicted" names no method, so it belongs with whatever is headed as a score.
        if any(column.role is Role.SCORE for column in columns if column not in reasons):
            stems.add("")
        return reasons | {column: "labels" for column in labels if candidates.stem(column) in stems}

    def methods(self, columns: Sequence[CaseColumn], candidates: Candidates) -> list[Method]:
        if self.goes_by_class:
            return self.by_class(columns)
        labels = {
            candidates.stem(column): column
            for column in candidates.columns
            if self._are_labels(column, candidates)
        }
        of_classes = [method for method in self.by_class(candidates.columns) if len(method.columns) > 1]
        probabilities = [col for method in of_classes if not stem(method.name) for col in method.columns]
        methods = []
        for column in columns:
            beside = labels.get(candidates.stem(column))
            own_labels = None if beside is column else beside
            methods.append(Method(column.name, [column], (), own_labels, column in probabilities))
        return methods

    def read(self, method: Method) -> tuple[Scores, Sequence[Note]]:
        options, names, column = self.truth.options, self.truth.classes.names, method.columns[0]
        if self.goes_by_class:
            wanted = [name for name in names if name in method.classes or not options.each_class]
            return dict(zip(wanted, map(_scores_of, method.columns_of(wanted, self.holds)), strict=True)), ()
        scores = _scores_of(column, options.warm_up)
        if not method.labels or options.score_of == "positive":
            return {"": scores}, ()
        name, labels = quoted(column.name), quoted(method.labels.name)
        if (turned := self._from_confidence(column, scores, method.labels)) is not None:
            return {"": turned}, [Note("confidence", f"Read {name} as confidence in the label {labels}.")]
        if options.score_of == "predicted":
            return {"": scores}, [
                Note("score", f"Read {name} as it is, since {labels} is a threshold on it.")
            ]
        return {"": scores}, ()

    def of_matrix(self, name: str, columns: Sequence[CaseColumn]) -> Method:
        """What `predict_proba` gives: a column for each label, in sorted order unless they are headed."""
        headings = [column.name for column in columns]
        if headings == list(map(str, range(len(columns)))):
            names = self.truth.classes.sorted_labels()
        else:
            names = [self.class_of(heading) or "" for heading in headings]
        if len(names) == len(columns) and all(names):
            if self.goes_by_class:
                return Method(name, columns, names)
            positive = self._positive(Method(name, columns, names))
            if len(positive) == 1 and _add_up(columns):
                return Method(name, positive)
        raise InputError(
            f"{quoted(name)} has {len(columns)} columns, but not one for each label that add up to 1. "
            "Give the positive class's alone, as predict_proba(X)[:, 1] does, and several methods as a dict."
        )

    def _positive(self, method: Method) -> list[CaseColumn]:
        classes, pairs = self.truth.classes, zip(method.classes, method.columns, strict=True)
        return [
            column
            for name, column in pairs
            if classes.known.get(classes.key(name), _SIDES.get(name.casefold()))
        ]

    def _other_classes(self, method: Method, candidates: Candidates) -> list[CaseColumn]:
        """Of columns that end in the truth's labels, all but the positive class's."""
        positive = self._positive(method)
        if not positive and role_of(method.name) is Role.SCORE and not self.truth.options.lower_is_positive:
            column = method.columns[0]
            raise InputError(
                f"{column.place}: It is headed as a negative class's score. Give the positive class's.",
                Answer({"methods": [column.name], "lower_is_positive": True}, "flag its low scores"),
                Answer({"methods": [column.name]}, "flag its high scores"),
            )
        if len(positive) != 1 or len(method.columns) == 1:
            return []
        # "model_0" and "model_1" may be two methods. With a "model_2" that is no class's, they are.
        parts = (part for column in candidates.columns for part in splits(column.name))
        numbered = [end for start, end in parts if start == method.name and end.isdecimal()]
        if len(numbered) > len(method.columns):
            return []
        if role_of(method.name) is not Role.SCORE and not _add_up(method.columns):
            raise InputError(
                f"{candidates.place}: {listed(column.name for column in method.columns)} may be one method's "
                "scores for each class, but they do not add up to 1.",
                naming([Method("", positive)], "it is the positive class's score"),
                naming([method], "each is a method"),
            )
        return [column for column in method.columns if column not in positive]

    def _are_labels(self, column: CaseColumn, candidates: Candidates) -> bool:
        """Whether a column holds the labels that some method predicts."""
        if column.role not in (Role.PREDICTION, Role.TRUTH, Role.UNKNOWN) or not column.may_hold_labels:
            return False
        # A pipeline heads its answer "label", and may give it in words of its own.
        is_headed = (
            column in candidates.like_truth or column.role is Role.PREDICTION or column.name == "label"
        )
        return is_headed or self.truth.classes.occur_in(column)

    def _from_confidence(self, column: CaseColumn, scores: Array, labels: CaseColumn) -> Array | None:
        """The positive class's scores, if these are confidence in the labels."""
        given, classes = self.truth.options.score_of, max(len(self.truth.classes.labels), 2)
        lowest, highest = np.nanmin(scores), np.nanmax(scores)
        certain = 1 if highest <= 1 else 100
        is_high = certain / classes <= lowest and highest <= certain
        if not (given or is_high):
            return None
        doubt = f"{column.place}: It may be confidence in the label {quoted(labels.name)}"
        if classes > 2:
            advice = (
                f"which does not say how likely the positive one is. Save that, or use {command('labels')}."
            )
            raise InputError(f"{doubt}, {advice}", *([] if given else [_AS_IT_IS]))
        if not given:
            as_confidence = Answer({"score_of": "predicted"}, "it is: 0.97 for a negative label means 0.03")
            raise InputError(f"{doubt}, since it never falls below a half.", as_confidence, _AS_IT_IS)
        flagged = self.truth.classes.of(labels)
        if not is_high:
            of_flagged, of_rest = scores[flagged], scores[~flagged]
            # One option serves all methods, and a score that its labels cut in two is no confidence.
            cut = np.nanmin(of_flagged) if len(of_flagged) else certain / 2
            if not (of_rest > cut).any():
                return None
            if lowest < 0 or highest > certain or np.nanmedian(of_rest) < certain / 2:
                raise InputError(
                    f"{column.place}: It is no confidence in the label {quoted(labels.name)}, which would "
                    "lie from 0 to 1 or 100, and mostly above a half. Save the positive class's score for "
                    f"every method, and drop {option('score_of')}."
                )
        # Rounded, so that a threshold of 1 − 0.97 reads 0.03.
        decimals = 15 - len(str(certain))
        return np.where(flagged, scores, np.round(certain - scores.astype(np.float64), decimals))


def _is_confidence(column: CaseColumn) -> bool:
    return not {"conf", "confidence", "max", "top"}.isdisjoint(words_of(column.name))


def _interleaved(columns: Iterable[Array], rows: Ints | slice) -> Array:
    return np.column_stack([column[rows] for column in columns]).ravel()


def _add_up(columns: Sequence[CaseColumn]) -> bool:
    return np.allclose(
        sum(read_numbers([column.cells], "score")[0].values for column in columns), 1, atol=0.02
    )


def _scores_of(column: CaseColumn, warm_up: bool = False) -> Array:
    """Numbers keep their type. Text becomes float64, or int64 where that alone is exact."""
    scores: Array = column.cells.values if column.cells.is_typed else _parsed(column)
    if np.isnan(scores.min()):
        is_missing = np.isnan(scores)
        start = int(is_missing.argmin()) if warm_up else 0
        if is_missing[start:].any():
            row = start + int(is_missing[start:].argmax())
        elif any(map(key, column.cells.take(slice(start)).text)):
            row = 0  # What stands before the first score is text, and not blank.
        else:
            return scores
        text = column.cells.at(row)
        cause = f"{quoted(text)} is not a number" if key(text) else f"The score is {text or 'missing'}"
        advice = f" For labels, use {command('labels')}." if is_missing.all() and key(text) else ""
        raise column.error(row, f"{cause}. Give every case a score.{advice}")
    if not column.cells.is_typed and max(scores.max(), -scores.min()) >= 2**53:
        with suppress(ValueError, OverflowError):
            return np.array(list(map(int, column.cells.text)), np.int64)
    return scores.view(np.uint8) if scores.dtype == np.bool_ else scores


def _parsed(column: CaseColumn) -> Floats:
    values, percent, doubtful = read_numbers([column.cells], "score")[0]
    if doubtful.any():
        row = int(doubtful.argmax())
        raise column.error(
            row,
            f"The mark in {column.cells.at(row)} may set off decimals or thousands. "
            "Save the scores with decimal points, and no other marks.",
        )
    if percent.any():
        if (bare := ~percent & (values > 1)).any():
            raise column.error(
                int(bare.argmax()), "It has no % sign, as other scores do. Give all or none one."
            )
        values = np.where(percent, from_percent(values), values)
    if (unread := np.isnan(values)).any():
        values = values.copy()
        values[unread] = Cells.of(
            WORDS.get(text.casefold()) for text in column.cells.take(unread).text
        ).floats
    return values
