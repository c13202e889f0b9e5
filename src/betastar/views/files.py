"""Write files so that none of the user's is lost, and a failed run leaves the earlier ones whole."""

import os
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from betastar.errors import InputError
from betastar.model.thresholds import FORMAT

HEAD_BYTES = 16_384
_NOT_TEXT = ".pdf", ".docx", ".pptx", ".xlsx", ".xls", ".ods", ".parquet", ".png", ".npy", ".zip", ".gz"


@dataclass(frozen=True)
class FileKind:
    """A kind of file that betastar writes, and how to tell one."""

    noun: str
    recognises: Callable[[Path], bool]
    suffix: str = ""
    """That of a kind that is always written in one format of text."""
    keeps_its_start: bool = False
    """Whether it replaces only a CSV with the same header and first cell, for lack of a place for a mark."""

    def check_replaceable(self, path: Path, content: bytes | None = None) -> None:
        """`content` is what is to be written, if that is known yet."""
        if not path.exists():
            if self.suffix and path.suffix.lower() in _NOT_TEXT:
                raise InputError(
                    f"{path} would not open, since {self.noun} is written as {self.suffix[1:].upper()}. "
                    f"Name it {path.with_suffix(self.suffix)}."
                )
            return
        if not path.is_file():
            raise InputError(f"{path} is not a file. Give the name of a file to write.")
        if path.stat().st_size and not self.recognises(path):
            raise InputError(
                f"{path} would be overwritten, and betastar cannot tell that it is {self.noun} of its own. "
                "Write somewhere else, or delete that file if you no longer need it."
            )
        if self.keeps_its_start and content and not _starts_alike(path, content):
            raise InputError(
                f"{path} would be overwritten, and it has other columns or units than this run's. "
                "Write somewhere else, or delete that file if you no longer need it."
            )
        if not os.access(path, os.W_OK):
            raise InputError(f"{path} is read-only. Write somewhere else, or make it writable.")

    def write(self, path: Path, text: str) -> None:
        write_together([NewFile(path, text.encode(errors="backslashreplace"), self)])


class NewFile(NamedTuple):
    path: Path
    content: bytes
    kind: FileKind


def _starts_alike(path: Path, content: bytes) -> bool:
    """As far as the file goes: it may be empty, or hold only the header."""
    header, _, rows = content.partition(b"\n")
    with path.open("rb") as file:
        old_header, old_row = file.readline().rstrip(b"\r\n"), file.readline()
    return old_header in (b"", header) and old_row.partition(b",")[0] in (b"", rows.partition(b",")[0])


def _begins_with(pattern: str) -> Callable[[Path], bool]:
    def recognises(path: Path) -> bool:
        with path.open("rb") as file:
            return re.match(pattern.encode(), file.read(HEAD_BYTES)) is not None

    return recognises


REPORT = FileKind(
    "a report", _begins_with(r"(?s)\s*<!doctype html>.*<title>[^<]* · betastar</title>"), ".html"
)
COUNTS = FileKind(
    "a table of counts", _begins_with(r"unit,(.*,)?method,tp,fp,fn,tn\r?\n"), ".csv", keeps_its_start=True
)
THRESHOLDS = FileKind("a thresholds file", _begins_with(rf'\{{\s*"format": "{FORMAT}"'), ".json")


def write_together(files: Sequence[NewFile]) -> None:
    """Write all or none: each is written beside its place first, and moved in only when all are."""
    for path, content, kind in files:
        kind.check_replaceable(path, content)
    drafts = [_draft(file.path.resolve().parent) for file in files]
    try:
        for (path, content, _), draft in zip(files, drafts, strict=True):
            with draft.open("xb") as opened:
                if path.exists():
                    _copy_permissions(path, draft)
                opened.write(content)
        for (path, _, _), draft in zip(files, drafts, strict=True):
            draft.replace(path.resolve())
    except OSError as error:
        # The name of a draft would mean nothing to the user.
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        for draft in drafts:
            with suppress(OSError):
                draft.unlink()


def try_writing_in(folder: Path) -> None:
    """Raise the error that writing would. `tempfile` would not do: on Windows it retries for ever."""
    draft = _draft(folder)
    draft.touch(exist_ok=False)
    draft.unlink()


def _draft(folder: Path) -> Path:
    return folder / f".betastar-{os.urandom(6).hex()}.part"


def _copy_permissions(path: Path, draft: Path) -> None:
    if hasattr(os, "chown"):
        status = path.stat()
        for owner in (-1, status.st_uid):  # Anyone may keep the group, and only root the owner.
            with suppress(OSError):
                os.chown(draft, owner, status.st_gid)
    shutil.copymode(path, draft)
