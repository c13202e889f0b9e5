"""Figures. Each is worked out once, as plain data, for files, notebooks and the report alike.

`verdict`, `study`, `units`, `curves` and `theory` each register the figures of one kind of result in
`registry`. The kinds of mark are in `figure`.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from betastar.errors import InputError
from betastar.views.figures import curves, study, theory, units, verdict  # noqa: F401
from betastar.views.figures.figure import Figure
from betastar.views.figures.files import Drawing, write_figures
from betastar.views.figures.plane import asked_isolines
from betastar.views.figures.registry import figures
from betastar.views.figures.vega import Spec, vega_lite

if TYPE_CHECKING:
    import altair as alt


def charts(result: object) -> dict[str, "alt.ConcatChart"]:
    """A result's figures as Altair charts, by the stems of their file names.

    Args:
        result: What `rank`, `study`, `theory` or any of the `rank_` functions gave.
    """
    return {name: _chart(figure) for name, figure in figures(result).items()}


def isolines(beta: float | Sequence[float], prior: float | None = None) -> "alt.ConcatChart":
    """The lines along which F_β is constant, as an Altair chart with a panel for each β.

    Args:
        beta: One β, or several.
        prior: The share of positive cases. With it the lines are in ROC space, and without it in the
            precision–recall plane.
    """
    return _chart(asked_isolines(beta, prior))


def save_figures(result: object, folder: str | Path, format: str = "svg") -> list[Path]:
    """Write each of a result's figures to a folder, and give their paths.

    The figures of an earlier result are cleared from the folder. No other file is replaced or removed.

    Args:
        result: What `rank`, `study`, `theory` or any of the `rank_` functions gave.
        folder: Where to write. It is made if need be.
        format: "svg", "pdf" or "png".
    """
    return write_figures(Path(folder), format, drawn(result, format))


def drawn(result: object, format: str) -> dict[str, Drawing]:
    if format not in ("svg", "pdf", "png"):
        raise InputError(f'There is no figure format "{format}". Choose svg, pdf or png.')
    specs = {name: vega_lite(figure) for name, figure in figures(result).items()}
    return {name: Drawing(_rendered(spec, format), str(spec)) for name, spec in specs.items()}


def _chart(figure: Figure) -> "alt.ConcatChart":
    import altair as alt
    from altair.utils.schemapi import debug_mode

    # Validation would take most of the time, so the tests do it instead.
    with debug_mode(False):
        return alt.ConcatChart.from_dict(vega_lite(figure), validate=False)


def _rendered(spec: Spec, format: str) -> bytes:
    import vl_convert

    if format == "svg":
        return vl_convert.vegalite_to_svg(spec).encode()
    return vl_convert.vegalite_to_pdf(spec) if format == "pdf" else vl_convert.vegalite_to_png(spec, ppi=300)
