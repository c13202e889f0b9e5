"""A command made of a public function: its parameters become options, and its result is shown."""

import inspect
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

import click

import betastar
from betastar.api.parameters import Parameter, Topic, under_topic
from betastar.cli.output import Output
from betastar.cli.usage import Usage
from betastar.model.arguments import several
from betastar.model.results.base import RankingResult
from betastar.progress import shown
from betastar.spelling import flag

FORMATS = "table", "json", "csv", "markdown", "latex"
OUTPUT = under_topic(
    "Output",
    format=Parameter("What to print.", kind=FORMATS),
    table=Parameter("Print only the table with these words in its title.", "WORDS"),
    top=Parameter("Print the first N rows of each table.", "N", click.IntRange(1)),
    details=Parameter("Print all the evidence, not just the answer and its table.", kind=bool),
    report=Parameter("Write a page that works offline.", "FILE.html", Path),
    figures=Parameter("Write the figures here.", "FOLDER", Path),
    figure_format=Parameter("The figures' format.", kind=("svg", "pdf", "png")),
    counts=Parameter("Write the counts on each case.", "FILE.csv", Path),
    save_thresholds=Parameter("Write the thresholds, to apply later.", "FILE.json", Path),
)
COMMON = "at", "average", "by", "resamples", "format", "report"
"""These come first in the help."""


class Option(click.Option):
    def __init__(self, keyword: str, parameter: Parameter, default: object) -> None:
        kind = parameter.kind
        self.topic = "Common options" if keyword in COMMON else parameter.topic
        takes_path = (parameter.metavar or "").startswith(("FILE", "FOLDER"))
        self.is_input = takes_path and parameter.topic != "Output"
        words = f"{parameter.words} Repeatable." if parameter.repeats else parameter.words
        settings: dict[str, Any] = {"help": words}
        if kind is bool:
            settings |= {"is_flag": True}
        elif kind in (dict, list):
            settings |= {"callback": lambda context, option, texts: self._pairs(texts, is_dict=kind is dict)}
        elif isinstance(kind, tuple):
            settings |= {"type": click.Choice(kind, case_sensitive=False)}
        else:
            settings |= {"type": kind}
        if isinstance(default, str | int | float) and kind is not bool:
            settings |= {"default": default, "show_default": True}
        super().__init__(
            [flag(keyword), keyword], metavar=parameter.metavar, multiple=parameter.repeats, **settings
        )

    def _pairs(self, texts: Sequence[str], is_dict: bool) -> list[tuple[str, str]] | dict[str, str]:
        pairs: list[tuple[str, str]] = []
        for text in texts:
            name, sign, value = text.partition("=")
            if not sign:
                raise click.BadParameter(f'"{text}" has no "=". Write it as {self.metavar}.')
            if is_dict and dict(pairs).get(name, value) != value:
                raise click.BadParameter(f'"{name}" is given two values. Keep one.')
            pairs.append((name, value))
        return dict(pairs) if is_dict else pairs


class Command(click.Command):
    def __init__(self, name: str, usage: Usage) -> None:
        self._function, self._example = getattr(betastar, usage.function), usage.example
        self._signature = inspect.signature(self._function).parameters
        defaults = {**inspect.signature(Output).parameters, **self._signature}
        is_offered = {"counts": usage.has_counts, "save_thresholds": "thresholds" in self._signature}
        parameters: list[click.Parameter] = [
            click.Argument(
                [keyword], required=True, metavar=metavar, nargs=-1 if metavar.endswith("...") else 1
            )
            for keyword, metavar in usage.arguments.items()
        ]
        for keyword, parameter in (self._function.parameters | OUTPUT).items():
            is_option = (parameter.metavar or parameter.kind) and keyword not in usage.arguments
            if is_option and is_offered.get(keyword, True):
                parameters.append(Option(keyword, parameter, defaults[keyword].default))
        super().__init__(name, params=parameters, help=usage.help, callback=self._run)

    def _run(self, **given: Any) -> None:
        output = Output(**{name: given.pop(name) for name in OUTPUT if name in given})
        paths = [
            path
            for parameter in self.params
            if not isinstance(parameter, Option) or parameter.is_input
            for path in several(given[str(parameter.name)])
        ]
        output.check(paths)
        # What was left out keeps the function's default, and a parameter with no default gets None.
        required = {
            name: None for name, parameter in self._signature.items() if parameter.default is parameter.empty
        }
        chosen = {name: value for name, value in given.items() if value not in (None, (), [], {})}
        is_typing = "-" in paths and sys.stdin.isatty()
        with shown(sys.stderr.isatty() and not is_typing):
            result = self._function(**required | chosen)
            printout = output.prepare(result)
        printout.show()
        if isinstance(result, RankingResult) and result.requirement and not result.requirement.passed:
            raise click.exceptions.Exit(1)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Example"):
            formatter.write(f"  {self._example}\n")
        options = [option for option in self.params if isinstance(option, Option)]
        for topic in ("Common options", *get_args(Topic)):
            records = (option.get_help_record(ctx) for option in options if option.topic == topic)
            if rows := list(filter(None, records)):
                with formatter.section(topic):
                    formatter.write_dl(rows, col_max=24)
