"""betastar rank"""

from typing import Any

import click

from betastar.analysis.study import analyse
from betastar.analysis.verdict import RankOptions
from betastar.cli.output import Output
from betastar.cli.shared import (
    by_option,
    encoding_option,
    one_of,
    output_options,
    ranking_options,
    sheet_option,
)
from betastar.readers.results import read_results


def _pairs(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[tuple[str, str]]:
    for value in values:
        if "=" not in value:
            raise click.BadParameter(f'"{value}" has no "=". Write it as {option.metavar}.')
    return [(value.partition("=")[0], value.partition("=")[2]) for value in values]


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--column",
    metavar="ROLE=NAME",
    multiple=True,
    callback=_pairs,
    help="The column for a role: method, tp, fp, fn, tn, precision or recall. Repeatable.",
)
@click.option(
    "--where", metavar="COLUMN=VALUE", multiple=True, callback=_pairs, help="Keep these rows. Repeatable."
)
@by_option
@click.option(
    "--repeats", type=one_of("sum", "keep"), help="What to do with a name that has several results."
)
@click.option(
    "--score-column", metavar="COLUMN", multiple=True, help="Audit this column; higher is better. Repeatable."
)
@encoding_option
@sheet_option
@ranking_options
@output_options
def rank(
    files: tuple[str, ...],
    column: list[tuple[str, str]],
    score_column: tuple[str, ...],
    ranking: RankOptions,
    output: Output,
    **reading: Any,
) -> None:
    """Rank the methods in results tables.

    A table has a row for each method, with its counts or its precision and recall. It may be CSV, JSON, a
    workbook, Parquet, Markdown or HTML. - is standard input.
    """
    output.check(files)
    source = read_results(files, columns=dict(column), scores=score_column, **reading)
    output.show(analyse(source, **ranking))
