"""betastar masks"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import click

from betastar.analysis.verdict import RankOptions
from betastar.cli.output import Output, check_file
from betastar.cli.shared import bundle, one_of, option, output_options, ranking_options, together
from betastar.counting.inspection import ImageOptions
from betastar.counting.masks import rank_masks
from betastar.errors import InputError
from betastar.model.masks import Matching, Tally
from betastar.readers.images import ENDINGS
from betastar.views.files import write_whole
from betastar.views.render import render


def _images(**options: Any) -> ImageOptions:
    return cast(ImageOptions, options | {"progress": sys.stderr.isatty()})


_image_options = bundle(
    "images",
    _images,
    positive=option(
        "--positive", "VALUE", "A value or an R,G,B that marks a defect. Repeatable.", multiple=True
    ),
    ignore=option(
        "--ignore", "VALUE", "A value of the truth that is not counted. Repeatable.", multiple=True
    ),
    roi=option("--roi", "FILE", "Count only where this mask is not 0."),
    convention=option(
        "--convention", None, "Read the truth as this data set means it.", type=one_of("cdnet")
    ),
    match=option(
        "--match", None, "When a defect is found.", type=one_of("iou", "touch"), default=Matching.rule
    ),
    min_iou=option("--min-iou", "IOU", "The least overlap of a match.", default=Matching.min_iou),
    min_area=option("--min-area", "PIXELS", "A smaller defect need not be found.", default=Matching.min_area),
    by=option("--by", "LEVEL", "Rank each folder, category or video apart; or none.", multiple=True),
    jobs=option("--jobs", "N", "The most processes to use.  [default: all cores]", type=int),
    scheduler=option("--scheduler", "ADDRESS", "Work on this Dask cluster, which must see the same files."),
)


folder_options = together(
    click.argument("truth"),
    click.argument("predictions", metavar="PREDICTION...", nargs=-1, required=True),
    _image_options,
    click.option(
        "--counts",
        metavar="FILE.csv",
        type=click.Path(path_type=Path),
        help="Write the counts on each image.",
    ),
    ranking_options,
    output_options,
)
"""The arguments and options that `masks` and `maps` share."""


def check_outputs(output: Output, counts: Path | None, inputs: Sequence[str], images: ImageOptions) -> None:
    for path in (output.report, counts):
        # Links and regions of interest put inputs outside the given folders too, so the name decides.
        if path and path.exists() and path.resolve().name.lower().endswith((*ENDINGS, "temporalroi.txt")):
            raise InputError(f"{path} may be an input, and would be overwritten. Give another name.")
    output.check([*inputs, images["roi"]])
    if counts:
        check_file(
            counts, "--counts", [Path(each) for each in [images["roi"]] if each and Path(each).exists()]
        )
        if output.report and counts.resolve() == output.report.resolve():
            raise InputError(f"--counts and --report are both {counts}. Give each a file of its own.")


def save_counts(tally: Tally, path: Path | None) -> None:
    if path:
        write_whole({path: f"{render(tally, 'csv')}\n".encode(errors="backslashreplace")})


@click.command()
@folder_options
def masks(
    truth: str,
    predictions: tuple[str, ...],
    images: ImageOptions,
    counts: Path | None,
    ranking: RankOptions,
    output: Output,
) -> None:
    """Rank predicted masks by image, by pixel and by defect.

    TRUTH is a folder of true masks, or the root of MVTec AD or CDnet. Each PREDICTION is one method's folder.
    """
    check_outputs(output, counts, [truth, *predictions], images)
    found = rank_masks(truth, predictions, **cast(ImageOptions, {**images, **ranking}))
    save_counts(found.tally, counts)
    output.show(found)
