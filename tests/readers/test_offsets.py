"""Spans by their offsets, as models and labelling tools write them."""

import json

import numpy as np
import pandas as pd
import pytest
from nervaluate import Evaluator

import betastar
from betastar.errors import InputError

TEXTS = "Bank of Oslo", "It rained", "Ann left"
TRUTH = [[0, 12, "ORG"], [8, 12, "LOC"]], [], [[0, 3, "PER"]]
FOUND = [[8, 12, "LOC"], [8, 12, "LOC"], [0, 4, "ORG"]], [[0, 2, "PER"]], [[0, 3, "PER"]]
COUNTS = 2, 2, 1


def objects(spans, keys=("start", "end", "label"), **more):
    return [dict(zip(keys, span, strict=True)) | more for span in spans]


def records(documents, key="entities", shape=list, **more):
    return [
        {"id": index, "text": text, key: shape(spans)} | more
        for index, (text, spans) in enumerate(zip(TEXTS, documents, strict=True))
    ]


def without(key, documents):
    return [{name: value for name, value in record.items() if name != key} for record in documents]


def lines(documents):
    return "".join(json.dumps(record) + "\n" for record in documents)


@pytest.fixture
def call(tmp_path):
    def call(found, truth=None):
        for name, value in {"a": found, "gold": truth or records(TRUTH)}.items():
            (tmp_path / name).write_text(value if isinstance(value, str) else lines(value))
        return "spans", tmp_path / "a", "--truth-file", tmp_path / "gold"

    return call


def counts(result):
    return [(row["tp"], row["fp"], row["fn"]) for row in result["ranking"]]


def as_pipeline(spans):
    return objects(spans, ("start", "end", "entity_group"), score=float("nan"), word="x")


SHAPES = {
    "lists, in another order": lambda documents: records(documents)[::-1],
    "one JSON array": lambda documents: "\ufeff" + json.dumps(records(documents), indent=2),
    "by id": lambda documents: json.dumps({str(n): objects(documents[n]) for n in (2, 0, 1)}),
    "Hugging Face": lambda documents: [as_pipeline(spans) for spans in documents],
    "spaCy": lambda documents: [
        record | {"spans": {}, "tokens": [{"id": 0, "start": 0, "end": 2}]}
        for record in without("id", records(documents, "ents", objects))
    ],
    "Prodigy": lambda documents: [
        {"text": text, "_view_id": "ner"} | ({"spans": objects(spans)} if spans else {})
        for text, spans in zip(TEXTS, documents, strict=True)
    ],
    "all as text": lambda documents: records(documents, shape=lambda spans: [[*map(str, s)] for s in spans]),
    "types with spaces": lambda documents: records(
        documents, shape=lambda spans: [[start, end, f"{name} "] for start, end, name in spans]
    ),
    "doccano": lambda documents: records(documents, "label"),
    "doccano with relations": lambda documents: records(
        documents, shape=lambda spans: objects(spans, ("start_offset", "end_offset", "label")), relations=[]
    ),
    "through a data frame": lambda documents: [
        {
            "doc_id": float(n),
            "label": "news",
            "spans": [[float(a), float(b), name] for a, b, name in spans] or None,
        }
        for n, spans in enumerate(documents)
    ],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_files_as_tools_write_them(cli, call, shape):
    assert counts(cli.json(*call(SHAPES[shape](FOUND)))) == [COUNTS]
    if "order" not in shape and "by id" not in shape:
        assert counts(cli.json(*call(records(FOUND), SHAPES[shape](TRUTH)))) == [COUNTS]


def test_a_single_document(cli, call):
    assert counts(cli.json(*call(records(FOUND)[:1], records(TRUTH)[:1]))) == [(1, 1, 1)]


def test_one_file_with_the_truth_and_two_methods(cli, call):
    both = [
        record | {"mine": spans, "predicted": [], "words": ["a"]}
        for record, spans in zip(records(TRUTH, "gold"), FOUND, strict=True)
    ]
    result = cli.json(*call(both)[:2])
    assert [row["method"] for row in result["ranking"]] == ["mine", "predicted"]
    assert counts(result) == [COUNTS, (0, 0, 3)]


def beside_truth(key):
    return [record | {key: spans} for record, spans in zip(records(TRUTH), FOUND, strict=True)]


def test_a_key_that_says_predicted_comes_before_a_copy_of_the_truth(cli, call):
    assert counts(cli.json(*call(beside_truth("pred_entities")))) == [COUNTS]


@pytest.mark.parametrize(
    ("found", "truth", "answer"),
    [
        (beside_truth("mine"), None, "--method mine"),
        (records(FOUND, "ner"), None, "--method ner"),
        (records(FOUND, "ner"), records(TRUTH, "ner"), "--truth ner"),
        (records(FOUND), records(TRUTH, ents=[]), "--truth entities"),
        (records(FOUND, shape=lambda spans: objects(spans, ("start", "end", "tag"))), None, "--class tag"),
        (records(FOUND, shape=lambda spans: objects(spans, type="labels")), None, "--class label"),
        ([r | {"id": r["id"] + 1} for r in records(FOUND)], None, "--id none"),
        (records(FOUND), records(TRUTH, id=7), "--id none"),
        (without("id", records(FOUND))[::-1], None, "--id text"),
        ([r | {"id": 2 - r["id"]} for r in records(FOUND)], None, "--id text"),
    ],
)
def test_the_first_answer_gives_the_right_counts(cli, call, found, truth, answer):
    arguments = call(found, truth)
    cli.refusal(*arguments)
    assert cli.answers(*arguments)[0] == answer.split()
    assert counts(cli.json(*arguments, *answer.split())) == [COUNTS]


def with_span(span):
    return records([[], [], [span]])


@pytest.mark.parametrize(
    ("found", "words"),
    [
        (records(FOUND)[:2], 'There is no record for "2"'),
        ([*records(FOUND), {"id": "x", "entities": []}], 'document 4: The truth has no document "x"'),
        (records(FOUND) * 2, 'document 4: The id "0" is repeated from document 1'),
        ([*records(FOUND), {"entities": []}], 'document 4: It has no "id"'),
        (without("id", records(FOUND))[:2], "It has 2 documents, and"),
        (with_span([3, 0, "PER"]), "document 3: A span runs from 3 to 0"),
        (with_span([0, 3.5, "PER"]), "whole number"),
        (with_span([0, float("inf"), "PER"]), "whole number"),
        (with_span(["PER", 0, 3]), "whole number"),
        (with_span({"start": None, "end": None, "entity_group": "PER"}), "whole number"),
        (with_span([0, 3]), "no span"),
        (with_span([0, 3, 4, 8, "wed"]), "no span"),
        (with_span([0, 3, None]), "The type of a span"),
        (with_span("Ann"), "betastar sets"),
        ([*records(FOUND)[:2], {"id": 2, "entities": "[]"}], '"entities" is no list'),
        ("[]", "no documents"),
        ([{f"doc{number}": []} for number in range(1001)], "1,001 different keys, and the limit is 1,000"),
        ('{"0": [], "1": [], "2": [], "1": []}', '"1" appears twice'),
        ('{"a": 1}\n' + "[" * 100_000, "nested"),
        (lines(records(FOUND))[:-9], "not valid JSON"),
        ("Ann B-PER\n", "Give offsets in JSON"),
    ],
)
def test_a_bad_submission_gets_a_reason_that_can_be_sent_on(cli, call, tmp_path, found, words):
    arguments = call(found, lines(records(TRUTH)).replace("PER", "SECRET"))
    assert words in cli.refusal(*arguments)
    (good := tmp_path / "b").write_text(lines(records(FOUND)))
    result = cli.json(*arguments, good, "--keep-going")
    (entry,) = result["rejected"]
    assert (entry["method"], len(result["ranking"])) == ("a", 1)
    assert words in entry["reason"] and "SECRET" not in entry["reason"]


@pytest.mark.parametrize(
    ("shift", "words"),
    [((0, -1), "each end were 1 higher"), ((0, 1), "each end were 1 lower"), ((1, 1), "start and end")],
)
def test_offsets_that_are_off_by_one_are_the_organisers_question(cli, call, tmp_path, shift, words):
    truth = [[[start, start + 4, "PER"]] for start in range(700, 800, 10)]
    moved = [[[start + shift[0], end + shift[1], name]] for [(start, end, name)] in truth]
    (good := tmp_path / "b").write_text(lines(truth))
    arguments = *call(truth[:1] + moved[1:], truth), good, "--keep-going"
    assert words in (message := cli.refusal(*arguments)) and "Of 10 spans, 1 have" in message
    assert counts(cli.json(*arguments, "--as-written")) == [(10, 0, 0), (1, 9, 9)]
    assert counts(cli.json(*call(truth[:3] + moved[3:], truth))) == [(3, 7, 7)]


def answered(documents, *answers):
    return [
        record | {"_task_hash": 7, "answer": answer}
        for record, answer in zip(documents, answers, strict=True)
    ]


@pytest.mark.parametrize("answer", ["reject", "ignore"])
@pytest.mark.parametrize("skipped", [0, 1])
@pytest.mark.parametrize("key", ["id", "text"])
def test_a_document_that_prodigy_did_not_accept_is_left_out(cli, call, answer, skipped, key):
    truth = answered(without(key, records(TRUTH)), answer, "accept", "accept")
    result = cli.json(*call(without(key, records(FOUND))[skipped:], truth))
    assert counts(result) == [(1, 1, 0)]
    assert 'Left out 1 document whose "answer" is "reject" or "ignore".' in result["notes"]


def test_only_prodigy_rejects_documents(cli, call):
    assert counts(cli.json(*call(records(FOUND), records(TRUTH, answer="reject")))) == [COUNTS]


def test_files_that_hold_the_truth_must_accept_the_same_documents(cli, call):
    files = (answered(beside_truth("pred"), first, "accept", "accept") for first in ("reject", "accept"))
    _, rejecting, _, accepting = call(*files)
    assert '"answer"' in cli.refusal("spans", rejecting, accepting)
    assert '"answer"' in cli.refusal("spans", accepting, rejecting)


def test_a_fault_in_the_truth_is_not_set_aside(cli, call):
    assert "gold, document 3" in cli.refusal(*call(records(FOUND), with_span([3, 0, "PER"])), "--keep-going")


@pytest.mark.parametrize(
    "shape",
    [
        lambda documents: documents,
        lambda documents: ({tuple(span) for span in spans} for spans in documents),
        lambda documents: pd.Series([np.array(objects(spans)) for spans in documents]),
        lambda documents: [
            [(np.int32(a), np.int64(b), np.str_(name)) for a, b, name in spans] for spans in documents
        ],
        records,
    ],
)
def test_lists_in_memory(shape):
    found = betastar.rank_spans(shape(TRUTH), {"a": shape(FOUND)}, cluster="document").board
    assert (found.counts.tp[0], found.counts.fp[0], found.counts.fn[0]) == COUNTS
    assert found.table.case_noun == "document"


def test_tags_are_no_offsets():
    with pytest.raises(InputError, match="No record has a list of spans"):
        betastar.rank_spans(TRUTH, {"a": [["O"], ["O"], ["B-PER"]]})


@pytest.mark.parametrize("seed", range(5))
def test_counts_are_those_of_nervaluate_where_no_spans_overlap(seed):
    rng = np.random.default_rng(seed)

    def document():
        starts = 10 * np.flatnonzero(rng.random(6) < 0.7)
        return objects((int(at), int(at + rng.integers(1, 3)), str(rng.choice(["A", "B"]))) for at in starts)

    truth, found = ([document() for _ in range(30)] for _ in range(2))
    strict = Evaluator(truth, found, ["A", "B"], loader="dict").evaluate()["overall"]["strict"]
    board = betastar.rank_spans(truth, found).board
    assert (board.precision[0], board.recall[0]) == pytest.approx((strict.precision, strict.recall))
