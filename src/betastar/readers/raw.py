"""A file or standard input as bytes, and bytes as text."""

import io
import os
import sys
from pathlib import Path
from typing import BinaryIO

from betastar.errors import InputError
from betastar.spelling import option
from betastar.words import quoted

FILE_LIMIT = 2 * 2**30
_PIECE = 2**20
NO_TEXT = {
    b"%PDF": "It is a PDF. Copy its table, paste that into a text file, and give that.",
    b"\x1f\x8b": "It is compressed with gzip. Unpack it, or pipe it in: gzip -dc FILE | betastar … -",
    b"PK\x03\x04": "It is a zip archive or a workbook. Unpack it, or save it as text.",
}


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    try:
        if os.fspath(path) == "-":
            data = _from_pipe(sys.stdin.buffer)
        else:
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123
                data = _from_file(file)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"It cannot be read ({cause}). Give the path of a file.") from None
    if data is None:
        raise InputError(f"It is larger than the limit of {FILE_LIMIT >> 20:,} MB. Keep only what is needed.")
    return data


def can_stream(path: Path, encoding: str, least: int = 1) -> bool:
    """Whether it is a file in UTF-8, of so many bytes or more, that can be read again if need be."""
    # Unlike Path.is_file, this takes a name that is too long for no file.
    is_file = str(path) != "-" and os.path.isfile(path)  # noqa: PTH113
    return encoding == "utf-8-sig" and is_file and least <= path.stat().st_size <= FILE_LIMIT


def _from_file(file: BinaryIO) -> bytes | None:
    """None past the limit. A named pipe has no size."""
    size = os.fstat(file.fileno()).st_size
    if size > FILE_LIMIT:
        return None
    return file.read() if size else _from_pipe(file)


def _from_pipe(pipe: BinaryIO) -> bytes | None:
    data = io.BytesIO()
    while piece := pipe.read(_PIECE):
        data.write(piece)
        if data.tell() > FILE_LIMIT:
            return None
    return data.getvalue()


def decode(data: bytes, encoding: str) -> str:
    for signature, refusal in NO_TEXT.items():
        if data.startswith(signature):
            raise InputError(refusal)
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
        if "\0" in text[:2]:  # UTF-16 without its mark is valid UTF-8, with a zero beside each letter.
            raise UnicodeError
        return text
    except LookupError:
        raise InputError(
            f"{quoted(encoding)} is not an encoding. Try {option('encoding', 'cp1252')} or utf-16."
        ) from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"Line {line} is not {encoding.removesuffix('-sig')} text. Save it in UTF-8, "
            f"or name its encoding, such as {option('encoding', 'cp1252')} or {option('encoding', 'utf-16')}."
        ) from None
