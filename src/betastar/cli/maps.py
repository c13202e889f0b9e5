"""betastar maps"""

from pathlib import Path
from typing import Any

import click

from betastar.analysis.verdict import RankOptions
from betastar.cli.masks import check_outputs, folder_options, save_counts
from betastar.cli.output import Output
from betastar.cli.shared import one_of, threshold_options
from betastar.counting.inspection import ImageOptions
from betastar.counting.maps import rank_maps
from betastar.model.masks import UNITS


@click.command()
@threshold_options
@click.option(
    "--recall-of", type=one_of(*UNITS), default="defect", show_default=True, help="The unit of that recall."
)
@folder_options
def maps(
    truth: str,
    predictions: tuple[str, ...],
    images: ImageOptions,
    counts: Path | None,
    ranking: RankOptions,
    output: Output,
    **rule: Any,
) -> None:
    """Score anomaly maps, and rank them at a threshold.

    TRUTH is a folder of true masks, or the root of MVTec AD. Each PREDICTION is one method's folder of maps.
    """
    check_outputs(output, counts, [truth, *predictions], images)
    found = rank_maps(truth, predictions, **{**rule, **images, **ranking})
    save_counts(found.masks.tally, counts)
    output.show(found)
