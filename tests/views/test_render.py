import csv
import io
import json

import lxml.html
import numpy as np
import pytest
from markdown_it import MarkdownIt

import betastar
from betastar import Leaderboard, rank, render, study, to_frame
from betastar.views.document import Column, TableBlock
from betastar.views.files import REPORT
from betastar.views.writers.cells import decimals_apart
from betastar.views.writers.terminal import terminal

NAMES = [
    "=1+1",
    r"a_b & 5% \input{x} #$~^",
    "[bold]x[/nothing] :smile:",
    "<b>*c*</b> | `d` &amp;",
    'comma, "quote"',
    "F2-β--net é",
    "007",
    "Ours 🔥 ⭐️ F₁ Σ ✓ ✗ Dąb",
]


@pytest.fixture
def verdict():
    steps = np.linspace(0.1, 0.7, len(NAMES))
    return rank(Leaderboard.from_precision_recall(steps, 0.9 - steps**2, names=NAMES))


def cells_of(page):
    return {cell.text_content() for cell in lxml.html.fromstring(page).iter("td")}


def test_names_stay_text_in_the_terminal_markdown_and_html(verdict):
    assert all(name in str(verdict) for name in NAMES)
    assert cells_of(verdict._repr_html_()) >= set(NAMES)
    assert cells_of(MarkdownIt().enable("table").render(render(verdict, "markdown"))) >= set(NAMES)


def test_control_characters_do_not_reach_the_terminal():
    text = str(rank(Leaderboard.from_precision_recall([0.5], [0.5], names=["a\x1b[2Jb\u202e"])))
    assert r"a\x1b[2Jb\u202e" in text
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize("size", [len(NAMES), 30_001])
def test_small_and_large_tables_are_written_alike(size):
    tp, fp, fn = np.random.default_rng(0).integers(0, 3, (3, size))
    tp[0] = fp[0] = 0
    verdict = rank(Leaderboard.from_counts(tp=tp, fp=fp, fn=fn + 1, names=(NAMES * size)[:size]))
    written = list(csv.DictReader(io.StringIO(render(verdict, "csv"))))
    rows = json.loads(render(verdict, "json"), parse_constant=pytest.fail)["ranking"]
    assert {row["method"] for row in written} == {"'=1+1", *NAMES[1:]}
    assert {row["method"] for row in rows} == set(NAMES)
    assert (
        [row["tp"] for row in rows]
        == [int(row["tp"]) for row in written]
        == tp[verdict.ranking.order].tolist()
    )
    assert [row["precision"] for row in rows] == [
        float(row["precision"]) if row["precision"] else None for row in written
    ]
    assert any(row["precision"] is None for row in rows)


def test_enough_digits_tell_ranks_apart():
    board = Leaderboard.from_precision_recall([0.91234, 0.91231, 0.5], [0.91234, 0.91231, 0.5])
    assert all(score in str(rank(board)) for score in ("0.91234", "0.91231", "0.50000"))


def test_rounding_error_earns_no_digits():
    assert decimals_apart([0.9, 0.1 + 0.2, 0.3]) == 3


@pytest.mark.parametrize("backend", ["pandas", "polars"])
def test_a_data_frame_holds_what_csv_does(cada, backend):
    verdict = rank(cada)
    frame = to_frame(verdict, backend)
    assert list(frame.columns) == render(verdict, "csv").split("\n")[0].split(",")
    assert list(frame["rank"]) == sorted(verdict.ranking.ranks)
    assert len(to_frame(study({"a": cada, "b": cada}), backend, table="rankings")) == 58


@pytest.mark.parametrize("kind", ["table", "json", "csv", "markdown", "latex", "html"])
def test_every_result_in_every_format(cada, kind):
    results = [betastar.optimal_beta(cada), rank(cada, roc=True), study({"a": cada})]
    assert all("0.4" in render(result, kind) for result in results)
    f2 = r"F\textsubscript{2}" if kind == "latex" else "F2"
    assert f2 in render(betastar.audit(cada, 2), kind)
    assert f2 in render(betastar.theory("uniform"), kind)


def test_a_file_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"report\.html'"):
        REPORT.write(tmp_path / "absent" / "report.html", "")


@pytest.mark.parametrize(("numbers", "fits"), [(2, True), (6, False)])
def test_the_terminal_folds_names_and_never_numbers(numbers, fits):
    columns = [Column("name", "Name", ["x" * 200])] + [
        Column("cut", "Flag at", [0.8095023036003113])
    ] * numbers
    text = terminal([TableBlock("thresholds", "Thresholds", columns)])
    assert (text.count("0.8095023036003113"), text.count("x")) == (numbers, 200)
    assert (max(map(len, text.splitlines())) <= 80) == fits


def test_wide_letters_and_accents_line_up():
    columns = [Column("name", "Name", ["検出器", "e\u0301lan", "plain"]), Column("n", "N", [1, 2, 3])]
    lines = terminal([TableBlock("names", "Names", columns)]).splitlines()[2:]
    assert lines == ["検出器  1", "e\u0301lan    2", "plain   3"]
