"""The report and the figures, as whole commands."""

from pathlib import Path

import numpy as np
from harness import Row, command, python

CADA = Path(__file__).parent.parent / "examples" / "cada-rre.csv"
ONE_CHART = """
import sys, altair as alt
rows = alt.Data(values=[{"x": x, "y": x * x} for x in range(30)])
alt.Chart(rows).mark_line().encode(x="x:Q", y="y:Q").save(sys.argv[1], inline=sys.argv[1].endswith("html"))
"""


def write_boards(path, groups, methods):
    tp, fp = np.random.default_rng(0).integers(1, 10_000, (2, groups * methods))
    group, method = np.divmod(np.arange(groups * methods), methods)
    rows = np.column_stack([group, method, tp, fp, 10_000 - tp, 50_000 - fp])
    np.savetxt(path, rows, "%d", ",", header="video,method,tp,fp,fn,tn", comments="")
    return path


def measure(folder):
    page = folder / "report.html"
    one_page = python("-c", ONE_CHART, folder / "chart.html")
    jobs = [
        ("CADA-RRE", [CADA], 1.5),
        ("10⁵ methods", [write_boards(folder / "large.csv", 1, 100_000)], None),
        ("1,000 groups of 57", [write_boards(folder / "groups.csv", 1000, 57), "--by", "video"], None),
    ]
    for name, arguments, aim in jobs:
        cost = command("rank", *arguments, "--report", page)
        job = f"Report of {name} ({page.stat().st_size / 1e6:.1f} MB)"
        yield Row(job, cost, "one Altair chart, inline", one_page, at_most=aim)
    yield Row(
        "Six PDF figures of CADA-RRE",
        command("rank", CADA, "--figures", folder, "--figure-format", "pdf"),
        "one Altair chart as PDF",
        python("-c", ONE_CHART, folder / "chart.pdf"),
    )
