import csv
import io
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from betastar import InputError
from betastar.readers.results import read_results

HEADINGS = [
    "method",
    "name",
    "set",
    "tp",
    "fp",
    "fn",
    "tn",
    "P",
    "R",
    "val_p",
    "val_r",
    "P/R",
    "metric",
    "value",
]
WORDS = [
    *HEADINGS,
    "",
    "",
    "a",
    "b",
    "Total",
    "%",
    "-",
    "{0}",
    "0",
    "1",
    "0.5",
    "90",
    "1,234",
    "1e999",
    "1/2",
    '"',
]
cells = st.sampled_from(WORDS) | st.text(max_size=3)
headers = st.sampled_from(
    [[], ["P", "R"], ["tp", "fp", "fn"], ["set", "P", "R", "P", "R"], ["metric", "value"]]
)
grids = st.builds(
    lambda header, rows: [header, *rows], headers, st.lists(st.lists(cells, max_size=5), max_size=6)
)
trees = st.recursive(
    cells | st.none() | st.floats() | st.integers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(HEADINGS), inner, max_size=4),
)
options = st.fixed_dictionaries(
    {},
    optional={
        "by": st.sampled_from(["set", "pair", "file", "P"]),
        "repeats": st.sampled_from(["sum", "keep"]),
        "where": st.dictionaries(cells, cells, max_size=1),
        "columns": st.dictionaries(st.sampled_from(["method", "tp", "recall"]), cells, max_size=1),
    },
)
LAYOUTS = [
    lambda rows: "\n".join(",".join(row) for row in rows),
    lambda rows: "\n".join("  ".join(row) for row in rows),
    lambda rows: "<table>" + "".join("<tr><td rowspan=2>" + "<td>".join(row) for row in rows),
    lambda rows: "\\begin{tabular}{l}" + "\\\\".join("&".join(row) for row in rows),
    json.dumps,
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "results.txt"


@settings(max_examples=300)
@given(
    st.builds(lambda lay, rows: lay(rows), st.sampled_from(LAYOUTS), grids) | trees.map(json.dumps), options
)
def test_any_text_is_read_or_refused_in_words(path, text, options):
    path.write_bytes(text.encode())
    with suppress(InputError):
        assert read_results(path, **options).notes[0].startswith("Read ")


counts = st.tuples(st.integers(1, 2**53 - 1), st.integers(0, 2000), st.integers(0, 9))
names = st.text('ab ,;|"\t:é', max_size=6).map(lambda middle: f"x{middle}y")


@given(
    st.dictionaries(names, counts, min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.permutations(range(4)),
    st.sampled_from([[], [["Results, by method; final"], []]]),
)
def test_what_the_csv_module_writes_is_read_exactly(path, methods, separator, ending, order, title):
    rows = [["Method", "TP", "FP", "FN"], *([name, *own] for name, own in methods.items())]
    writer = csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=ending)
    writer.writerows([*title, *([row[index] for index in order] for row in rows)])
    path.write_bytes(text.getvalue().encode())
    board = read_results(path)
    found = zip(*(own.tolist() for own in board.counts.columns().values()), strict=True)
    assert dict(zip(board.names, found, strict=True)) == methods
