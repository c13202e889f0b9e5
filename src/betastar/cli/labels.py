"""betastar labels"""

from typing import Any

import click

from betastar.analysis.study import analyse
from betastar.analysis.verdict import RankOptions
from betastar.cli.output import Output
from betastar.cli.shared import (
    by_option,
    encoding_option,
    output_options,
    ranking_options,
    sheet_option,
    together,
)
from betastar.counting.labels import count_labels

case_options = together(
    click.argument("files", metavar="FILE...", nargs=-1, required=True),
    click.option("--truth", metavar="COLUMN", help="The true labels, if not headed truth, y_true or so."),
    click.option("--truth-file", metavar="FILE", help="The file with the truth, joined to the others by id."),
    click.option("--id", metavar="COLUMN", help="The column that names each case, or none."),
    click.option(
        "--method", "methods", metavar="COLUMN", multiple=True, help="Take this column. Repeatable."
    ),
    click.option("--positive", "pos_label", metavar="VALUE", help="The positive label, if not 1 or true."),
    click.option("--each-class", is_flag=True, help="One leaderboard for each class against the rest."),
    by_option,
    encoding_option,
    sheet_option,
    ranking_options,
    output_options,
)


@click.command()
@case_options
def labels(
    files: tuple[str, ...], truth: str | None, ranking: RankOptions, output: Output, **reading: Any
) -> None:
    """Rank methods by their predicted labels.

    A table has a row for each case, with its true label and a column of predicted ones for each method. Or
    each FILE is one method's submission, and --truth-file holds the truth. - is standard input.
    """
    output.check([*files, reading["truth_file"]])
    output.show(analyse(count_labels(truth, files, **reading), **ranking))
