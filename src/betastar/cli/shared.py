"""The options that commands share. Each decorator hands its command one argument that holds them."""

from collections.abc import Callable
from functools import reduce, wraps
from pathlib import Path
from typing import Any, cast

import click

from betastar.analysis.scores import BUILT_IN
from betastar.analysis.verdict import RankOptions, check_options
from betastar.cli.output import Output

Command = Callable[..., None]
Decorator = Callable[[Command], Command]


def bundle(argument: str, build: Callable[..., object], **options: tuple[str, dict[str, Any]]) -> Decorator:
    """Add options to a command, and pass what `build` makes of them as one argument."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def bundled(**given: Any) -> None:
            built = build(**{name: given.pop(name) for name in options})
            command(**given, **{argument: built})

        decorated: Command = bundled
        for name, (flag, settings) in reversed(options.items()):
            decorated = click.option(flag, name, **settings)(decorated)
        return decorated

    return decorate


def together(*decorators: Decorator) -> Decorator:
    """One decorator that adds all of these, in this order."""
    return lambda command: reduce(lambda inner, decorate: decorate(inner), reversed(decorators), command)


def option(flag: str, metavar: str | None, help: str, **settings: Any) -> tuple[str, dict[str, Any]]:
    return flag, {"metavar": metavar, "help": help, "show_default": "default" in settings, **settings}


def one_of(*choices: str) -> click.Choice[str]:
    return click.Choice(choices, case_sensitive=False)


def number(text: str) -> float:
    """A whole number stays one, since a float would round it beyond 2⁵³."""
    return int(text) if text.removeprefix("-").isdigit() and len(text) < 21 else float(text)


def _ranking(**options: Any) -> RankOptions:
    check_options(chosen := cast(RankOptions, options))
    return chosen


BETAS = option("--beta", "B", "Audit this β too; inf is recall. Repeatable.", type=float, multiple=True)

ranking_options = bundle(
    "ranking",
    _ranking,
    betas=BETAS,
    recall_share=option(
        "--recall-share", "S", "Audit the β that sides with recall in this share of pairs.", type=float
    ),
    scores=option(
        "--score", "NAME", f"Audit {', '.join(BUILT_IN)}. Repeatable.", type=one_of(*BUILT_IN), multiple=True
    ),
    at=option("--at", "B", "Rank at this β, fixed beforehand, not at the optimal one.", type=float),
    roc=option("--roc", None, "Also weigh sensitivity fairly against specificity.", is_flag=True),
    resamples=option("--resamples", "N", "Run a paired bootstrap over the cases.", type=int),
    seed=option("--seed", "S", "The bootstrap's seed.", default=0),
    confidence=option("--confidence", "C", "The level of the bootstrap's intervals.", default=0.95),
)

output_options = bundle(
    "output",
    Output,
    format=option(
        "--format",
        None,
        "What to print.",
        type=one_of("table", "json", "csv", "markdown", "latex"),
        default="table",
    ),
    table=option("--table", "WORDS", "Print only the table with these words in its title."),
    top=option("--top", "N", "Print the first N rows of each table.", type=click.IntRange(min=1)),
    report=option(
        "--report", "FILE.html", "Write a page that works offline.", type=click.Path(path_type=Path)
    ),
    figures=option("--figures", "FOLDER", "Write the figures here.", type=click.Path(path_type=Path)),
    figure_format=option(
        "--figure-format", None, "The figures' format.", type=one_of("svg", "pdf", "png"), default="svg"
    ),
)

threshold_options = together(
    click.option("--min-recall", metavar="R", type=float, help="The recall to reach.  [default: 1]"),
    click.option("--threshold", metavar="T", type=number, help="Flag at this score instead."),
    click.option("--max-fpr", metavar="F", default=0.3, show_default=True, help="Where a partial area ends."),
    click.option("--lower-is-positive", is_flag=True, help="Flag low scores."),
)

by_option = click.option(
    "--by", metavar="COLUMN", multiple=True, help="One leaderboard for each value. Repeatable."
)
encoding_option = click.option(
    "--encoding", metavar="NAME", default="utf-8-sig", help="That of text files, if not UTF-8."
)
sheet_option = click.option("--sheet", metavar="NAME", help="The sheet to read from a workbook.")
