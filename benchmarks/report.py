"""Writing the report, and redrawing it in a browser."""

import shutil
from functools import partial

from harness import Cost, Row, command, python
from tables import CADA, write_counts

ONE_CHART = """
import sys, altair as alt
rows = alt.Data(values=[{"x": x, "y": x * x} for x in range(30)])
alt.Chart(rows).mark_line().encode(x="x:Q", y="y:Q").save(sys.argv[1], inline=True)
"""
DRAG = """async moves => {
    const slider = document.querySelector("input[type=range]");
    for (let move = 0; move < moves; move++) {
        slider.value = 2 * move;
        slider.dispatchEvent(new Event("input"));
        await new Promise(requestAnimationFrame);
    }
}"""


def redraw(page, moves=100):
    """The processor time of the page's main thread for one move of the slider: script, layout and paint."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1360, "height": 900})
        tab.goto(page.as_uri())
        tab.wait_for_selector("main[aria-busy=false]")
        tab.get_by_role("button", name="Next").first.click()
        tab.locator(".ranking .name").first.click()
        session = tab.context.new_cdp_session(tab)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def spent():
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

        before = spent()
        tab.evaluate(DRAG, moves)
        return Cost((spent() - before) / moves, None)


def measure(folder):
    page = folder / "report.html"
    ours, theirs = command("rank", CADA, "--report", page), python("-c", ONE_CHART, folder / "chart.html")
    ours()
    job = f"Report of CADA-RRE ({page.stat().st_size / 1e6:.1f} MB)"
    yield Row(job, ours, "one Altair chart, inline", theirs, at_least=2, needs=("altair", "vl_convert"))

    command("rank", write_counts(folder / "300.csv", 300), "--report", page)()
    yield Row(
        "One move of β, on 300 methods",
        partial(redraw, page),
        "a frame at 60 Hz",
        lambda: Cost(1 / 60, None),
        at_most=1,
        tries=2,
        needs=("playwright",),
    )
