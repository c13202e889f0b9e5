"""betastar theory"""

import click

from betastar.analysis import theory as analysis
from betastar.cli.output import Output
from betastar.cli.shared import BETAS, output_options


@click.command()
@click.argument("distribution")
@click.option("--prior", metavar="P", type=float, help="The share of positive cases.")
@click.option(BETAS[0], "betas", **BETAS[1])
@output_options
def theory(distribution: str, prior: float | None, betas: tuple[float, ...], output: Output) -> None:
    """Find the optimal β before any leaderboard exists.

    DISTRIBUTION says where methods are drawn from: uniform or fixed-tn, or with --prior, fixed-prior,
    above-no-skill or near-oracle.
    """
    output.check()
    output.show(analysis.theory(distribution.lower().replace("_", "-"), prior, betas=betas))
