import os
import shutil
from functools import cache
from pathlib import Path

import pytest
import vl_convert
from playwright.sync_api import sync_playwright

import betastar

BROWSERS = "chromium", "chromium-browser", "google-chrome", "chrome"
bundle = cache(vl_convert.javascript_bundle)


@pytest.fixture(autouse=True)
def bundle_once(monkeypatch):
    monkeypatch.setattr(vl_convert, "javascript_bundle", bundle)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        places = [*map(shutil.which, BROWSERS), playwright.chromium.executable_path]
        found = next((place for place in places if place and Path(place).exists()), None)
        if not found:
            stop = pytest.fail if "CI" in os.environ else pytest.skip
            stop("No Chromium was found to test the report in. Put chromium or google-chrome on PATH.")
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a result's report. Any console message, error or request fails the test."""
    page, file, faults = browser.new_page(offline=True), tmp_path / "report.html", []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda event: faults.append(event))
    page.on("request", lambda request: request.url == file.as_uri() or faults.append(request.url))

    def opened(result):
        betastar.save_report(result, file)
        page.goto(file.as_uri())
        page.wait_for_selector("main[aria-busy=false]")
        return page

    yield opened
    page.close()
    assert faults == []
