"""What the values in one folder's masks mean. The options say so, and `values` checks them."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from betastar.core.arrays import Array, Bools
from betastar.core.images.regions import Regions
from betastar.core.images.runs import Runs
from betastar.errors import Answer, InputError
from betastar.readers.images.colours import Names, Value, ValueSelection, spell, word
from betastar.readers.images.pixels import ImageSource, Mask, MaskFolder, read_mask
from betastar.readers.images.rasters.lossy import Cut
from betastar.readers.images.shapes import VOID, Shapes
from betastar.spelling import option
from betastar.words import listed, phrase

ValueRole = Literal["marks", "classes", "instances"]

TRUTH = "truth"
"""What options call the truth's folder."""
CDNET = ValueSelection.of(["0-50", 85, 170, 255])
_CDNET_POSITIVE, _CDNET_IGNORED = ValueSelection.of([255]), ValueSelection.of([85, 170])
YES = {1, 255}
"""The marks with which masks of yes and no are saved."""
MOST_VALUES = 300
"""Past this many, no further value is worth remembering."""


class Contents(NamedTuple):
    """What one mask holds."""

    values: frozenset[float] = frozenset()
    """Those that are not 0."""
    palette: frozenset[tuple[int, int]] = frozenset()
    """The indices in use, each with its colour."""
    only_marks: bool = False
    """Whatever is not 0 is a mark: the file can hold nothing else, or it holds objects."""
    one_hot: bool = False


class Marks(NamedTuple):
    """What a prediction flags."""

    runs: Runs
    contents: Contents = Contents()
    presumed: bool = False
    """Its one value is not listed as positive, so it is a mark only if its folder holds no other."""


class TrueMarks(NamedTuple):
    marked: Runs
    ignored: Runs
    contents: Contents


@dataclass(frozen=True)
class Legend:
    """Reads one folder's masks: the truth's with `truth`, and a method's with `prediction`."""

    folder: str = TRUTH
    positive: ValueSelection = field(default_factory=ValueSelection)
    ignore: ValueSelection = field(default_factory=ValueSelection)
    is_explicit: bool = False
    """The positives were given for this folder by name, so nothing is presumed and no check objects."""
    inverted: bool = False
    cdnet: bool = False
    values_are: ValueRole = "marks"
    """What tells one positive value from another: nothing, its class or its object."""
    names: Names = field(default_factory=dict)

    def truth(self, source: ImageSource) -> TrueMarks:
        if isinstance(source.content, Shapes):
            return self._drawn_truth(source.content)
        mask, contents = self._read(source)
        if self.cdnet:
            self._check_cdnet_values(source, contents)
        coded = mask.coded
        ignored = self.ignore.holds(coded.values)
        marked = (self._is_positive(coded.values) != self.inverted) & ~ignored
        if mask.files is not None:
            if self.values_are == "instances":
                coded = replace(coded, values=mask.files)
            elif self.values_are == "classes":
                _check_files_are_classes(source, mask.files, contents)
            elif not self.positive:
                contents = contents._replace(only_marks=True)  # Each file is one defect, whatever its value.
        return TrueMarks(coded.where(marked, self._keeps_values(mask)), coded.where(ignored), contents)

    def prediction(self, source: ImageSource, has_several_values: bool = False) -> Marks:
        """`has_several_values` says that other masks have shown its folder to be no yes-or-no one."""
        if isinstance(shapes := source.content, Shapes):
            contents = Contents(frozenset(shapes.values[shapes.values > 0].tolist()))
            chosen, presumed = self._flagged(shapes.values, contents, has_several_values)
            return Marks(self._drawn(shapes, chosen & (shapes.values > 0)), contents, presumed)
        mask, contents = self._read(source)
        chosen, presumed = self._flagged(mask.coded.values, contents, has_several_values)
        return Marks(mask.coded.where(chosen != self.inverted, self._keeps_values(mask)), contents, presumed)

    def regions(self, runs: Runs) -> Regions:
        return Regions.of_instances(runs) if self.values_are == "instances" else Regions.of(runs)

    def is_yes_or_no(self, values: Collection[float]) -> bool:
        """Whether a method with only these values and 0 flags with them, whatever the positives are."""
        if self.values_are != "marks" or self.is_explicit or self.inverted or 0 in self.positive:
            return False
        return len(values) == 1 and min(values) in YES

    @property
    def reads_indices(self) -> bool:
        """Whether a colour palette stands for its indices, and not for its colours."""
        if self.cdnet and not self.is_explicit:
            return False
        if self.is_explicit and not self.positive.has_numbers:
            return False
        has_numbers = self.positive.has_numbers or self.ignore.has_numbers
        return has_numbers or (self.values_are != "marks" and not self.positive)

    def answer(self, positives: Iterable[str], effect: str) -> Answer:
        """One that gives the positives of this folder alone."""
        return Answer({"positive": [f"{self.folder}={positive}" for positive in positives]}, effect)

    def words(self, values: Iterable[float]) -> list[str]:
        return [word(value, self.names) for value in sorted(values)]

    @property
    def positives_in_words(self) -> str:
        return phrase(self.positive.words(self.names))

    def spell(self, values: Iterable[float]) -> str:
        return spell(values, self.names)

    def _flagged(self, values: Array, contents: Contents, has_several_values: bool) -> tuple[Bools, bool]:
        """Which of these values are marks, and whether that is only presumed."""
        if not self.positive or (self.values_are == "instances" and not self.is_explicit):
            return values != 0, False
        if contents.only_marks:
            return (values == 0 if 0 in self.positive else values != 0), False
        is_yes_or_no = not has_several_values and self.is_yes_or_no(contents.values)
        if is_yes_or_no and min(contents.values) not in self.positive:
            return values != 0, True
        return self.positive.holds(values), False

    def _is_positive(self, values: Array) -> Bools:
        return self.positive.holds(values) if self.positive else values != 0

    def _keeps_values(self, mask: Mask) -> bool:
        return self.values_are == "classes" or (self.values_are == "instances" and not mask.binary)

    def _drawn_truth(self, shapes: Shapes) -> TrueMarks:
        is_object, is_ignored = shapes.values > 0, self.ignore.holds(shapes.values) | (shapes.values == VOID)
        chosen = self._is_positive(shapes.values) & is_object & ~is_ignored
        ignored = Runs.none(shapes.shape)
        if is_ignored.any():
            ignored = Runs.of(shapes.covered(is_ignored) & ~shapes.covered(chosen))
        contents = Contents(frozenset(shapes.values[is_object].tolist()), only_marks=True)
        return TrueMarks(self._drawn(shapes, chosen), ignored, contents)

    def _drawn(self, shapes: Shapes, chosen: Bools) -> Runs:
        if self.inverted:
            raise InputError(f"Shapes cannot be inverted. Leave out {option('invert', self.folder)}.")
        if self.values_are == "classes":
            return shapes.by_class(chosen)
        return shapes.by_object(chosen) if self.values_are == "instances" else Runs.of(shapes.covered(chosen))

    @property
    def _cut(self) -> Cut:
        """A range that runs up to white, or up from black, parts the levels of a lossy mask."""
        for low, high in self.positive.spans:
            # For all folders, 1-255 says no more than "any mark".
            is_any_mark = low <= 1 and not self.is_explicit
            if 0 < low < 255 <= high and not is_any_mark:
                return Cut(low)
            if low <= 0 < high < 255:
                return Cut(high + 1)
        return Cut(folder=self.folder)

    def _read(self, source: ImageSource) -> tuple[Mask, Contents]:
        """The mask, with its values as the options name them; and which those are."""
        mask, entries = read_mask(source, self._cut), frozenset[tuple[int, int]]()
        palette = mask.palette
        if palette is not None:
            # A program that reduces a picture to black and one colour numbers them as it likes.
            is_reduced = palette[0] != 0 and len(np.unique(palette)) == 2 and not palette.all()
            if not is_reduced:
                used = np.unique(mask.coded.values)
                entries = frozenset(zip(used.tolist(), palette[used].tolist(), strict=True))
                if self.reads_indices:
                    is_named = np.isin(palette, list(self.positive.colours | self.ignore.colours))
                    palette = np.where(is_named, palette, np.arange(len(palette)))
                elif mask.hidden and not self.positive.colours:
                    raise self._hidden_indices(source, mask)
            mask = replace(mask, coded=replace(mask.coded, values=palette[mask.coded.values]), palette=None)
        return mask, Contents(_distinct(mask.coded.values), entries, mask.binary, mask.one_hot)

    def _check_cdnet_values(self, source: ImageSource, contents: Contents) -> None:
        if odd := [value for value in contents.values if value not in CDNET | self.ignore]:
            raise InputError(
                f"{source.place}: CDnet gives no meaning to {spell(odd)}.",
                Answer({"ignore": self.words(odd)}, "leave those pixels out"),
            )

    def _hidden_indices(self, source: ImageSource, mask: Mask) -> InputError:
        answers = [self.answer(["1-255"], "take every index but 0 for a mark")]
        if mask.marks:
            answers.append(self.answer(self.words(mask.marks), "take only the colours that show"))
        return InputError(f"{source.place}: its palette shows {spell(mask.hidden)} as black too.", *answers)


def legends(
    methods: Sequence[str],
    positive: Sequence[Value],
    ignore: Sequence[Value],
    inverted: Sequence[str],
    shared: Legend,
) -> list[Legend]:
    """The truth's, and then each method's. `shared` has what does not differ between them."""
    folders = (TRUTH, *methods)
    given: dict[str, list[Value]] = {}
    for value in positive:
        folder, rest = _for_folder(value, folders, shared.names)
        given.setdefault(folder, []).append(rest)
    if unknown := [name for name in inverted if name not in folders]:
        raise InputError(
            f"{option('invert')} takes {TRUTH} or one of {listed(methods, 20)}, not {listed(unknown)}."
        )
    truth, *others = (
        replace(
            shared,
            folder=folder,
            positive=ValueSelection.of(given.get(folder) or given.get("", []), shared.names),
            ignore=ValueSelection.of(ignore, shared.names),
            is_explicit=folder in given,
            inverted=folder in inverted,
        )
        for folder in folders
    )
    if both := [low for low, _ in truth.ignore.spans if truth.positive.names(low)]:
        raise InputError(f"{truth.spell(both)} cannot be both positive and ignored. Give it to one option.")
    if truth.cdnet:
        truth = replace(truth, positive=_CDNET_POSITIVE, ignore=truth.ignore | _CDNET_IGNORED)
    return [truth, *others]


def _for_folder(value: Value, folders: Sequence[str], names: Names) -> tuple[str, Value]:
    """The folder that a positive is given for, or "" for all, and the value itself."""
    if not isinstance(value, str) or "=" not in value or value in names.values():
        return "", value
    if named := [name for name in folders if name and value.startswith(f"{name}=")]:
        folder = max(named, key=len)
        return folder, value.removeprefix(f"{folder}=")
    raise InputError(
        f'{option("positive", value)} names no folder. Before the "=", give {TRUTH} or one of '
        f"{listed(folders[1:], 20)}."
    )


def _check_files_are_classes(source: ImageSource, files: Array, contents: Contents) -> None:
    """Numbered files are objects, which may be of one class. Named ones are classes, and would merge."""
    assert isinstance(source.content, MaskFolder)
    names = source.content.files
    are_numbered = all(re.search(r"\d\.", name) for name in names)
    if len(np.unique(files[files != 0])) > len(contents.values) and not are_numbered:
        raise InputError(
            f"{source.place}: {listed(names)} share a value, so they would be one class. "
            "Give each class a value of its own, as in one label image."
        )


def _distinct(values: Array) -> frozenset[float]:
    """Those that are not 0. Of very many, an even sample from the lowest to the highest."""
    highest = values.max()
    if highest and np.count_nonzero(values == highest) == np.count_nonzero(values):
        return frozenset([highest.item()])
    distinct = np.flatnonzero(np.bincount(values)) if values.dtype == np.uint8 else np.unique(values)
    if len(distinct) > MOST_VALUES:
        distinct = distinct[np.linspace(0, len(distinct) - 1, MOST_VALUES).astype(int)]
    return frozenset(distinct.tolist()) - {0}
