"""Which prediction belongs to which truth, from the names of the files in two folders."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import product
from pathlib import Path

from betastar.errors import InputError

_WORD = (
    r"(?:masks?|gt|ground_?truth|truth|labels?|seg(?:mentation)?|pred(?:iction|icted)?|(?:heat)?maps?|scores?"
    r"|anomaly|out(?:put)?|result|png|jpe?g|bmp|tiff?)"
)
_AFFIXES = re.compile(rf"^{_WORD}[-_. ]+(?=.)|(?<=.)(?:[-_. ]+{_WORD})+$")
_SEPARATOR = re.compile(r"(?<=[^-_. ])[-_. ]+(?=[^-_. ])")
_MOST_WORDS = 6

Keys = Sequence[Hashable]


def stem(file: str) -> str:
    return (file[:-3] if file.lower().endswith(".gz") else file).rpartition(".")[0]


def frames(files: Sequence[str]) -> list[int] | None:
    """Each file's frame number, if the names differ in that number alone.

    >>> frames(["cam2_009_v1.png", "cam2_010_v1.png"]), frames(["left_1.png", "right_2.png"])
    ([9, 10], None)
    """
    pieces = [re.split(r"(\d+)", stem(file).casefold()) for file in files]
    if len({tuple(split[::2]) for split in pieces}) != 1 or len(pieces[0]) == 1:
        return None
    columns = list(zip(*(split[1::2] for split in pieces), strict=True))
    varying = [column for column in columns if len(set(column)) > 1]
    if len(varying) > 1:
        return None
    numbers = varying[0] if varying else max(reversed(columns), key=lambda column: len(column[0]))
    return list(map(int, numbers))


def pair(
    truth: Path, truths: Sequence[str], folder: Path, files: Sequence[str], extra: str = ""
) -> list[str]:
    """The `files` of `folder`, in the order of their partners among the `truths`.

    They are predictions, or else `extra` says what they are, and some may then be left over.
    """
    for place, names in ((truth, truths), (folder, files)):
        _refuse_twins(place, names)
    most_paired = -1
    closest: tuple[Keys, Keys] = (), ()
    for wanted, offered in _readings(truths, files):
        by_key = dict(zip(offered, files, strict=True))
        if len(by_key) < len(files) or len(set(wanted)) < len(truths):
            continue
        paired = len(by_key.keys() & wanted)
        if paired == len(truths) and (extra or paired == len(files)):
            return [by_key[key] for key in wanted]
        if paired > most_paired:
            most_paired, closest = paired, (wanted, offered)
    wanted, offered = closest
    if lone := _without(truths, wanted, offered):
        raise unpaired(truth, lone, extra or "prediction", folder)
    raise unpaired(folder, _without(files, offered, wanted), "truth", truth)


def unpaired(folder: Path, files: Sequence[str], partner: str, where: Path) -> InputError:
    others = f" (nor for {len(files) - 1:,} more in that folder)" if len(files) > 1 else ""
    is_mask = partner in ("truth", "prediction")
    blank = " A blank mask stands for an image with nothing on it." if is_mask else ""
    return InputError(
        f"{folder / files[0]}: there is no {partner} for it in {where}{others}. Add a file with the same "
        f"relative path and stem, or frame number.{blank}"
    )


def _readings(truths: Sequence[str], files: Sequence[str]) -> Iterator[tuple[Keys, Keys]]:
    """Ways to key both sides, the strictest first."""
    stems = [[stem(file) for file in side] for side in (truths, files)]
    yield stems[0], stems[1]
    yield from product(_bare(stems[0]), _bare(stems[1]))
    if len(truths) == len(files) == 1:
        # One name may be the other and more.
        short, long = sorted((_AFFIXES.sub("", side[0].casefold()) for side in stems), key=len)
        yield [short], [long[: len(short)] if _SEPARATOR.match(long, len(short)) else long]
    wanted, offered = frames(truths), frames(files)
    if wanted and offered:
        yield wanted, offered


def _bare(stems: Sequence[str]) -> list[Keys]:
    """In lower case; then without words such as `_mask`; then without words that all end or begin with."""
    stems = [name.casefold() for name in stems]
    ends = [0, *_shared_ends(stems)]
    starts = [0, *_shared_ends([name[::-1] for name in stems])]
    cut = [[name[start : len(name) - end] for name in stems] for start, end in product(starts, ends)]
    # A name that is alone shares all its words with itself. A number is what shows which part to keep.
    trusted = [keys for keys in cut[1:] if len(stems) > 1 or _is_numbered(keys, stems)]
    return [stems, [_AFFIXES.sub("", name) for name in stems], *trusted]


def _shared_ends(stems: Sequence[str]) -> list[int]:
    """The lengths of the last word, the last two words and so on, for as long as all stems end in them."""
    ends = [stems[0][cut.start() :] for cut in _SEPARATOR.finditer(stems[0])][::-1] if stems else []
    return [len(end) for end in ends[:_MOST_WORDS] if all(name.endswith(end) for name in stems)]


def _is_numbered(keys: Sequence[str], stems: Sequence[str]) -> bool:
    """Whether the key holds a number, and no word that was cut off is a number or a single letter."""
    dropped = Counter(_SEPARATOR.split(stems[0])) - Counter(_SEPARATOR.split(keys[0]))
    return any(map(str.isdigit, keys[0])) and all(len(word) > 1 and not word.isdigit() for word in dropped)


def _without(files: Sequence[str], keys: Keys, others: Keys) -> list[str]:
    present = set(others)
    return [file for file, key in zip(files, keys, strict=True) if key not in present]


def _refuse_twins(folder: Path, files: Sequence[str]) -> None:
    for twin, count in Counter(map(stem, files)).most_common(1):
        if count > 1:
            names = " and ".join(file for file in files if stem(file) == twin)
            raise InputError(f"{folder}: {names} stand for the same image. Keep one of them.")
