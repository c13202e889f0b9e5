"""Where a command's result goes."""

import io
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import click

from betastar.errors import InputError
from betastar.model.results.base import RankingResult
from betastar.views.files import COUNTS, REPORT, THRESHOLDS, FileKind, NewFile, try_writing_in, write_together
from betastar.views.render import Format, rejected_blocks, render, whole_record, write
from betastar.views.results.requirement import headline
from betastar.views.thresholds import thresholds_text
from betastar.views.writers.cells import printable
from betastar.views.writers.data import as_json
from betastar.words import counted


class Printout(NamedTuple):
    notes: list[str]
    pieces: Iterable[str]
    is_file: bool
    """A file's format is always UTF-8, and only the terminal's follows its encoding."""

    def show(self) -> None:
        """The notes go to standard error, and the result to standard output."""
        for note in self.notes:
            click.secho(printable(note), dim=True, err=True)
        if self.is_file and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        sys.stdout.writelines(chain(self.pieces, "\n"))
        sys.stdout.flush()


@dataclass(frozen=True)
class Output:
    format: Format = "table"
    table: str | None = None
    top: int | None = None
    details: bool = False
    report: Path | None = None
    figures: Path | None = None
    figure_format: str = "svg"
    counts: Path | None = None
    save_thresholds: Path | None = None

    def check(self, inputs: Iterable[str]) -> None:
        """Refuse, before the work starts, paths that would touch an input or cannot be written."""
        paths = (Path("/dev/stdin" if source == "-" else source) for source in inputs if source)
        given = [path for path in paths if path.exists()]
        files = {
            "--report": (self.report, REPORT),
            "--counts": (self.counts, COUNTS),
            "--save-thresholds": (self.save_thresholds, THRESHOLDS),
        }
        taken: dict[Path, str] = {}
        for option, (path, kind) in files.items():
            if path is None:
                continue
            other = taken.setdefault(path.resolve(), option)
            if other != option:
                raise InputError(f"{option} and {other} are both {path}. Give each a file of its own.")
            _check_file(path, kind, option, given)
        if self.figures:
            _check_figures(self.figures, given)

    def prepare(self, result: object) -> Printout:
        """Write the files, and give what is left to print."""
        pieces = as_json(whole_record(result)) if self.format == "json" else [self._write(result)]
        notes = list(dict.fromkeys(getattr(result, "notes", ())))
        if isinstance(result, RankingResult) and (self.table or self.format in ("csv", "latex")):
            # A lone table has no place for these.
            notes += [block.words for block in rejected_blocks(result.rejected)]
            if result.requirement:
                notes.append(headline(result.requirement))
        return Printout([*notes, *self._save(result)], pieces, is_file=self.format != "table")

    def _write(self, result: object) -> str:
        is_terminal = sys.stdout.isatty()
        width = min(shutil.get_terminal_size().columns, 110) if is_terminal else 80
        return write(
            result,
            self.format,
            self.table,
            self.top,
            details=self.details,
            notes=False,
            width=width,
            colour=is_terminal,
        )

    def _save(self, result: Any) -> list[str]:
        """All the files or none. It gives a sentence for each."""
        files, said = [], []
        if self.counts:
            files.append(NewFile(self.counts, _encoded(f"{render(result.tally, 'csv')}\n"), COUNTS))
            said.append(f"Wrote the counts to {self.counts}.")
        if self.report:
            from betastar.views.report.page import page_of

            files.append(NewFile(self.report, _encoded(page_of(result)), REPORT))
            said.append(f"Wrote the report to {self.report}.")
        if self.save_thresholds:
            files.append(NewFile(self.save_thresholds, _encoded(thresholds_text(result)), THRESHOLDS))
            said.append(f"Wrote the thresholds to {self.save_thresholds}.")
        if not self.figures:
            write_together(files)
            return said
        from betastar.views.figures import drawn
        from betastar.views.figures.files import write_figures

        paths = write_figures(self.figures, self.figure_format, drawn(result, self.figure_format), files)
        return [*said, f"Wrote {counted(len(paths), 'figure')} to {self.figures}."]


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _check_file(path: Path, kind: FileKind, option: str, inputs: Iterable[Path]) -> None:
    if path.exists() and any(path.samefile(source) for source in inputs):
        raise InputError(f"{path} is an input, and would be overwritten. Give {option} another name.")
    kind.check_replaceable(path)
    _check_folder(path.resolve().parent, path, option)


def _check_figures(figures: Path, inputs: Iterable[Path]) -> None:
    """The folder need not exist yet."""
    nearest = next(folder for folder in (figures.resolve(), *figures.resolve().parents) if folder.exists())
    for source in inputs:
        if source.is_dir() and nearest.is_relative_to(source.resolve()):
            raise InputError(f"{figures} is among the inputs, in {source}. Give --figures another folder.")
    _check_folder(nearest, figures, "--figures")


def _check_folder(folder: Path, path: Path, option: str) -> None:
    try:
        try_writing_in(folder)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Give {option} a folder that you can write to."
        ) from None
