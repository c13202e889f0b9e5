"""Reading results tables: a long one, many groups, and each format."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from harness import Row, call, command, python
from lxml import html
from markdown_it import MarkdownIt
from python_calamine import load_workbook

import betastar

METHODS = 57
TO_JSON = "import sys, pandas; pandas.read_csv(sys.argv[1]).to_json(sys.stdout, orient='records')"


def counts(methods: int, groups: int = 1) -> pd.DataFrame:
    rng, rows = np.random.default_rng(0), methods * groups
    tp = rng.integers(1, 100_000, rows)
    names = {"video": np.arange(rows) // methods, "method": np.arange(rows) % methods}
    frame = pd.DataFrame({key: [f"{key} {number}" for number in own] for key, own in names.items()})
    return frame.assign(tp=tp, fp=rng.integers(1, 100_000, rows), fn=100_000 - tp)


def long_tables(folder: Path) -> Iterator[Row]:
    frame = counts(10**6).drop(columns="video")
    rates = frame[["method"]].assign(precision=frame.tp / (frame.tp + frame.fp), recall=frame.tp / 100_000)
    for name, table in [("counts", frame), ("rates", rates)]:
        table.to_csv(path := folder / f"{name}.csv", index=False)
        ours, theirs = command("rank", path, "--format", "json"), python("-c", TO_JSON, path)
        yield Row(
            f"`rank`, CSV of 10⁶ {name} to JSON", ours, "pandas `read_csv`, `to_json`", theirs, at_most=2
        )
    counts(10**7).drop(columns="video").to_csv(path, index=False)
    ours, theirs = (
        command("rank", path, "--format", "json", repeats=1),
        python("-c", TO_JSON, path, repeats=1),
    )
    yield Row("`rank`, CSV of 10⁷ counts to JSON", ours, "pandas `read_csv`, `to_json`", theirs, at_most=2)


def studies(folder: Path) -> Iterator[Row]:
    costs = {}
    for groups in (1, 53, 1000, 10_000):
        counts(METHODS, groups).to_csv(path := folder / "groups.csv", index=False)
        costs[groups] = command("rank", path, "--by", "video", repeats=7 if groups < 1000 else 1)
    yield Row(f"`rank`, 53 groups of {METHODS}", costs[53], "one group", costs[1], at_most=2)
    yield Row(f"`rank`, 10⁴ groups of {METHODS}", costs[10_000], "10³ groups", costs[1000], at_most=10)


def write_markdown(frame: pd.DataFrame, path: Path) -> None:
    header, *rows = frame.to_csv(sep="|", index=False).splitlines()
    path.write_text("\n".join([header, "|".join(["---"] * frame.shape[1]), *rows]))


def load_sheet(path: Path) -> object:
    return load_workbook(path).get_sheet_by_index(0, load_merged_cells=False).to_python()


# The suffix, the number of rows, how to write them, and the least that it takes to load them.
FORMATS = [
    ("csv", 10**6, partial(pd.DataFrame.to_csv, index=False), "polars", pl.read_csv),
    (
        "parquet",
        10**6,
        lambda frame, path: pl.DataFrame(frame.to_dict("list")).write_parquet(path),
        "polars",
        pl.read_parquet,
    ),
    (
        "json",
        10**5,
        partial(pd.DataFrame.to_json, orient="records"),
        "json",
        lambda path: json.loads(path.read_bytes()),
    ),
    (
        "jsonl",
        10**5,
        partial(pd.DataFrame.to_json, orient="records", lines=True),
        "json",
        lambda path: list(map(json.loads, path.read_text().splitlines())),
    ),
    ("xlsx", 30_000, partial(pd.DataFrame.to_excel, index=False), "calamine", load_sheet),
    ("ods", 5000, partial(pd.DataFrame.to_excel, index=False, engine="odf"), "calamine", load_sheet),
    ("html", 10**4, partial(pd.DataFrame.to_html, index=False), "lxml", html.parse),
    (
        "md",
        3000,
        write_markdown,
        "markdown-it",
        lambda path: MarkdownIt().enable("table").parse(path.read_text()),
    ),
]


def formats(folder: Path) -> Iterator[Row]:
    for suffix, rows, write, library, load in FORMATS:
        write(counts(rows).drop(columns="video"), path := folder / f"results.{suffix}")
        ours = call(partial(betastar.read_leaderboard, path))
        theirs = call(partial(load, path), memory=False)
        yield Row(f"Reading {rows:,} rows of .{suffix}", ours, f"loading it with {library}", theirs)


def measure(folder: Path) -> Iterator[Row]:
    for part in (long_tables, studies, formats):
        yield from part(folder)
