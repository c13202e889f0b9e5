"""Sets of items, held to Python's own sets."""

import json
import random

import numpy as np
import pandas as pd
import polars as pl
import pytest

from betastar import InputError, rank_sets

WORDS = ["US", "us", "Na", "None", "250.0", "250.00", "it's", "a, b", "Zürich", "1"]


def drawn(seed, cases=12):
    rng = random.Random(seed)
    return [rng.choices(WORDS, k=rng.randrange(4)) for _ in range(cases)]


TRUTH, FOUND = drawn(0), drawn(1)


def expected(truth=TRUTH, found=FOUND):
    pairs = [(set(true), set(given)) for true, given in zip(truth, found, strict=True)]
    return tuple(map(sum, zip(*((len(t & g), len(g - t), len(t - g)) for t, g in pairs), strict=True)))


def counts(*given, **options):
    found = rank_sets(*given, **options).board.counts
    return found.tp[0], found.fp[0], found.fn[0]


@pytest.mark.parametrize("form", [list, pd.Series, pl.Series, lambda sets: list(map(set, sets))])
def test_in_memory(form):
    assert counts(form(TRUTH), {"m": form(FOUND)}) == expected()


def test_rows_of_numbers_are_items_and_no_matrix():
    assert counts([[0, 1], [1, 0]], {"m": np.array([[1, 7], [0, 1]])}) == (3, 1, 1)


def test_dicts_go_by_their_cases():
    truth, found = dict(enumerate(TRUTH)), dict(reversed(list(enumerate(FOUND))))
    assert counts(truth, {"m": found}) == expected()
    with pytest.raises(InputError, match='y_true has "12"'):
        counts(truth, {"m": found | {12: []}})


def frame(sets):
    return pd.DataFrame({"id": [f"d{row}" for row in range(len(sets))], "items": sets})


FILES = {
    "records.jsonl": lambda table: table.to_json(orient="records", lines=True),
    "records.json": lambda table: table.to_json(orient="records"),
    "keyed.json": lambda table: json.dumps(dict(zip(table.id, table["items"], strict=True))),
    "python.csv": lambda table: table.to_csv(index=False),
    "numpy.csv": lambda table: table.assign(items=table["items"].map(np.array)).to_csv(index=False),
    "json.tsv": lambda table: table.assign(items=table["items"].map(json.dumps)).to_csv(
        index=False, sep="\t"
    ),
    "cut.csv": lambda table: table.assign(items=table["items"].map(" | ".join)).to_csv(index=False),
}


@pytest.mark.parametrize("name", FILES)
def test_files(save, counted, name):
    truth, sent = save(FILES[name](frame(TRUTH)), f"gold.{name}"), save(FILES[name](frame(FOUND)[::-1]), name)
    cut = ["--label-separator", "|"] if name == "cut.csv" else []
    assert list(counted("sets", sent, "--truth-file", truth, *cut).values()) == [expected()]


def test_a_list_for_each_case_in_turn(save, ways):
    found = ways(
        "sets", save(json.dumps(FOUND), "m.json"), "--truth-file", save(json.dumps(TRUTH), "gold.json")
    )
    assert found == {"--id none": {"m": expected()}}


def test_a_wide_table(save, counted):
    table = pd.DataFrame({"text": "So it is.", "gold": TRUTH, "ash": FOUND, "elm": TRUTH})
    for path in save(table.to_csv()), save(table.to_json(orient="records"), "t.json"):
        assert counted("sets", path) == {"ash": expected(), "elm": expected(TRUTH, TRUTH)}


def test_text_is_not_cut_unasked(save, ways):
    found = ways("sets", save("gold,m / a;b,a / c,c"))
    assert found == {"--label-separator ;": {"m": (2, 0, 1)}, "--label-separator |": {"m": (1, 1, 1)}}


def test_true_is_no_number():
    assert counts([[1, 2, ["a", 0]]], {"m": [[True, 2.0, ["a", False]]]}) == (1, 2, 2)


def test_loose_spelling():
    truth, found = [["US", "250.0", "NA", ["Ada", 1]]], {"m": [["us", 250, ["ada", "1"]]]}
    assert (counts(truth, found), counts(truth, found, spelling="loose")) == ((0, 3, 4), (3, 0, 0))


@pytest.mark.parametrize(
    ("make", "key"),
    [(lambda *parts: list(parts), 2), (lambda head, kind: {"head": head, "type": kind}, "type")],
)
def test_classes(make, key):
    truth = [[make("Ada", "born"), make("Ada", "wed")], [make("Bo", "wed")]]
    found = {"m": [[make("Ada", "born")], [make("Bo", "wed"), make("Cy", "wed"), make("Cy", "wed")]]}
    assert rank_sets(truth, found, class_column=key, average="macro", at=1).ranking.scores[0] == (1 + 0.5) / 2
    with pytest.raises(InputError, match=r"index 0.*counted from 1"):
        rank_sets(truth, found, class_column=0)


def test_items_that_could_never_be_right_are_asked_about():
    with pytest.raises(InputError, match="lists of 2"):
        counts([[{"head": "Ada", "type": "born"}]], {"m": [[["Ada", "born"]]]})
    with pytest.raises(InputError, match="Give them as numbers") as stop:
        counts([[1, 2]], {"m": [["1"]]})
    assert [counts([[1, 2]], {"m": [["1"]]}, **answer) for answer in stop.value.answers] == [
        (1, 0, 1),
        (0, 1, 2),
    ]


def test_entries_at_fault_are_told_nothing_of_the_truth(save, cli):
    def entry(name, *cases):
        return save("\n".join(json.dumps({"id": id, "items": items}) for id, items in cases), f"{name}.jsonl")

    truth = entry("gold", ("a", ["zebra"]), ("b", ["okapi"]))
    sent = [
        entry("good", ("b", ["okapi"]), ("a", None)),
        entry("short", ("a", ["horse"])),
        entry("prose", ("a", "I cannot say"), ("b", [])),
        entry("bare", ("a", {"name": "horse"}), ("b", [])),
        entry("objects", ("a", [{"name": "horse"}]), ("b", [])),
    ]
    found = cli.json("sets", *sent, "--truth-file", truth, "--keep-going")
    assert [entry["method"] for entry in found["rejected"]] == ["short", "prose", "bare", "objects"]
    assert "zebra" not in str(found) and "okapi" not in str(found)


def test_cases_that_are_called_like_headings_make_no_columns(save, counted):
    truth = save('{"gold": ["a", "b"], "target": ["c", "d"], "image": ["e", "f"]}', "truth.json")
    sent = save('{"target": ["c", "x"], "gold": ["a", "b"], "image": ["y", "z"]}', "ash.json")
    assert counted("sets", sent, "--truth-file", truth) == {"ash": (3, 3, 3)}
    columns = save('{"id": ["image", "gold", "target"], "pred": [["e"], [], ["x"]]}', "elm.json")
    assert counted("sets", columns, "--truth-file", truth) == {"elm": (1, 1, 5)}
