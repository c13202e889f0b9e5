"""The report: one HTML file that works offline.

Any result has one, made of its document and its figures. `payload` gathers what the page shows, with one of
`sections` for the result and for each of its units and groups. `page` packs that with the files of `script`,
which build the page from it alone.
"""

from pathlib import Path

from betastar.views.files import REPORT
from betastar.views.report.page import page_of


def save_report(result: object, path: str | Path) -> None:
    """Write a result's report. It replaces an earlier report, and no other file.

    Args:
        result: What `rank`, `study`, `theory` or any of the `rank_` functions gave.
        path: The HTML file to write.
    """
    REPORT.write(Path(path), page_of(result))
