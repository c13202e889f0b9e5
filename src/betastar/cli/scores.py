"""betastar scores"""

from typing import Any

import click

from betastar.analysis.verdict import RankOptions
from betastar.cli.labels import case_options
from betastar.cli.output import Output
from betastar.cli.shared import threshold_options
from betastar.counting.scores import rank_scores


@click.command()
@threshold_options
@click.option("--hardest", metavar="N", default=5, show_default=True, help="List this many hard positives.")
@click.option(
    "--wanted-bound",
    "wanted_bounds",
    metavar="R",
    type=float,
    multiple=True,
    help="Say how many positives would show this recall. Repeatable.",
)
@case_options
def scores(
    files: tuple[str, ...], truth: str | None, ranking: RankOptions, output: Output, **options: Any
) -> None:
    """Find what missing nothing costs each method, and rank them.

    A table has a row for each case, with its true label and a column of scores for each method. Or each FILE
    is one method's submission, and --truth-file holds the truth. --beta also finds the threshold with the
    best F-score at that β.
    """
    output.check([*files, options["truth_file"]])
    output.show(rank_scores(truth, files, **{**options, **ranking}))
