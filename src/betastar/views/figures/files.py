"""A folder of figures holds those of one run, beside whatever the user keeps there.

Each figure ends with a stamp. It holds a checksum of the file's name and content, so a figure that was
renamed or edited is the user's, and one of the chart, which the same figure in another format shares.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from betastar.views.files import FileKind, NewFile, write_together

_STAMP = re.compile(rb"Made by betastar: file (\w{8}), chart (\w{8})")
_TAIL_BYTES = 200


class Drawing(NamedTuple):
    content: bytes
    chart: str
    """What was drawn, which is the same in every format."""


def write_figures(
    folder: Path, format: str, figures: Mapping[str, Drawing], others: Sequence[NewFile] = ()
) -> list[Path]:
    """Write the figures, and clear those of other charts.

    The `others` are written with them, all or none.
    """
    charts = {name: _checksum(chart.encode(errors="replace")) for name, (_, chart) in figures.items()}
    paths = {name: folder / f"{name}.{format}" for name in figures}
    files = [
        NewFile(path, _stamped(path, figures[name].content, charts[name]), FIGURE)
        for name, path in paths.items()
    ]
    new_folders = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        write_together([*files, *others])
    except BaseException:
        for path in new_folders:
            with suppress(OSError):
                path.rmdir()
        raise
    for path in list(folder.iterdir()):
        if (chart := _chart_of(path)) and chart != charts.get(path.stem):
            path.unlink()
    return list(paths.values())


def _stamped(path: Path, content: bytes, chart: bytes) -> bytes:
    blank = b"Made by betastar: file 00000000, chart " + chart
    before, after = _around_stamp(path, content, len(blank))
    stamp = blank.replace(b"00000000", _file_checksum(path, before), 1)
    chunk_checksum = crc32(b"tEXtSoftware\0" + stamp).to_bytes(4) if path.suffix == ".png" else b""
    return before + stamp + chunk_checksum + after


def _around_stamp(path: Path, content: bytes, length: int) -> tuple[bytes, bytes]:
    """Each format has a place near its end for text that is not drawn."""
    if path.suffix == ".png":
        return content[:-12] + (length + 9).to_bytes(4) + b"tEXtSoftware\0", content[-12:]
    if path.suffix == ".pdf":
        end = content.rindex(b"trailer")
        return content[:end] + b"trailer\n% ", content[end + len(b"trailer") :]
    return content + b"<!-- ", b" -->"


def _chart_of(path: Path) -> bytes | None:
    """The checksum of the chart, if this is a figure just as betastar wrote it."""
    if path.suffix not in (".svg", ".pdf", ".png") or not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            start = file.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
            if not (stamp := _STAMP.search(file.read())):
                return None
            file.seek(0)
            return stamp[2] if stamp[1] == _file_checksum(path, file.read(start + stamp.start())) else None
    except PermissionError:
        return None


def _file_checksum(path: Path, content: bytes) -> bytes:
    return _checksum(path.name.encode(errors="replace") + content)


def _checksum(content: bytes) -> bytes:
    return b"%08x" % crc32(content)


FIGURE = FileKind("an unchanged figure", lambda path: _chart_of(path) is not None)
