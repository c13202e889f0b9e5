"""The values in each folder of masks, held against its legend. They can only stop the run, or add a note.

`folder` gathers them as the images are counted. At the end, `truth` and `method` judge them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

from betastar.counting.images.legend import Contents, Legend
from betastar.counting.images.values.method import MethodValues
from betastar.counting.images.values.truth import TruthValues
from betastar.errors import Answer, InputError
from betastar.model.arguments import several
from betastar.readers.images.imageset import Pair
from betastar.words import listed


@dataclass(frozen=True)
class ValuesMet:
    """One mask cannot show that its values are misread, so those of every folder are judged together."""

    truth: TruthValues
    methods: list[MethodValues]

    @classmethod
    def of(cls, legends: Sequence[Legend], other_readings: Sequence[Answer]) -> Self:
        truth = TruthValues(legends[0], other_readings=other_readings)
        return cls(truth, [MethodValues(legend, truth=truth) for legend in legends[1:]])

    def add(self, contents: Sequence[Contents], pair: Pair) -> None:
        folders, sources = (self.truth, *self.methods), (pair.truth, *pair.predictions)
        for folder, held, source in zip(folders, contents, sources, strict=True):
            folder.add(held, source)

    @property
    def is_ambiguous(self) -> bool:
        return self.truth.is_ambiguous or any(method.is_ambiguous for method in self.methods)

    def close(self) -> list[str]:
        """The notes. Ambiguous folders are refused first, since they may have cut the reading short."""
        if any(value % 1 for folder in (self.truth, *self.methods) for value in folder.values):
            self.truth.other_readings = ()  # Fractions are neither classes nor objects.
        if not self.truth.is_ambiguous:
            _refuse([method for method in self.methods if method.is_ambiguous])
        notes = self.truth.close()
        _refuse(self.methods)
        return [*notes, *filter(None, (method.note() for method in self.methods))]


def _refuse(methods: Sequence[MethodValues]) -> None:
    """Raise the first doubt, with answers that also settle the methods that have the same."""
    doubts: dict[str, InputError] = {}
    for method in methods:
        if doubt := method.doubt():
            doubts[method.legend.folder] = doubt
    if not doubts:
        return
    first = next(iter(doubts.values()))
    alike = {name: doubt for name, doubt in doubts.items() if _effects(doubt) == _effects(first)}
    answers = []
    for position, answer in enumerate(first.offered):
        if "positive" in answer.keywords:
            positives = chain(*(several(doubt.answers[position]["positive"]) for doubt in alike.values()))
            answer = answer._replace(keywords={"positive": list(dict.fromkeys(positives))})
        answers.append(answer)
    _, *others = alike
    cause = f"{first.cause} The same holds for {listed(others)}." if others else first.cause
    raise InputError(cause, *answers)


def _effects(doubt: InputError) -> list[str]:
    return [answer.effect for answer in doubt.offered]
