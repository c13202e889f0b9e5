"""Submissions as teams send them. In each, the truth of a, b, c, d, e is 1, 0, 1, 0, 1."""

import re

import pytest

import betastar

TRUTHS = [
    "id,label / a1,1 / b1,0 / c1,1 / d1,0 / e1,1",
    "a1,1 / b1,0 / c1,1 / d1,0 / e1,1",
    "# The labels, by id / # / #id\tcorrect answer / a1\t1 / b1\t0 / c1\t1 / # more / d1\t0 / e1\t1",
    "tweet;text;label / a1;so it is;1 / b1;no;0 / c1;my name;1 / d1;the label;0 / e1;true;1",
    '{"a1": 1, "b1": 0, "c1": 1, "d1": 0, "e1": 1}',
    "a1\t1 / b1   0 / c1\t1 / d1\t0 / e1\t1",
    "a1 True / b1 False / c1 True / d1 False / e1 True",
]
SUBMISSIONS = [
    "e1 0 / d1 1 / c1 1 / b1 0 / a1 1",
    "# run 3 of our system / e1\t0 / d1\t1 / c1\t1 / b1\t0 / a1\t1 / ",
    "#id\tanswer / e1\t0 / d1\t1 / c1\t1 / b1\t0 / a1\t1",
    "ImageId,Predicted / e1,0 / d1,1 / c1,1 / b1,0 / a1,1",
    ",key,prediction,confidence / 0,e1,0,0.6 / 1,d1,1,0.7 / 2,c1,1,0.8 / 3,b1,0,0.9 / 4,a1,1,0.55",
    "e1,0,0.6 / d1,1,0.7 / c1,1,0.8 / b1,0,0.9 / a1,1,0.55",
    " / ".join(f'{{"uid": "{id}1", "pred": {own}}}' for id, own in zip("edcba", "01101", strict=True)),
]


@pytest.mark.parametrize("truth", TRUTHS)
@pytest.mark.parametrize("sent", SUBMISSIONS)
def test_any_submission_fits_any_truth(save, counted, truth, sent):
    assert counted("labels", save(sent, "ash.txt"), "--truth-file", save(truth, "gold.txt")) == {
        "ash": (2, 1, 1)
    }


@pytest.mark.parametrize(
    ("truth", "sent"),
    [
        (
            "doc_id,sent_id,label / 1,1,1 / 1,2,0 / 2,1,0 / 2,2,1",
            "sent_id,doc_id,label / 2,2,1 / 1,2,1 / 2,1,0 / 1,1,0",
        ),
        ("doc,line,label / x,1,1 / x,2,0 / y,1,0 / y,2,1", "doc,line,guess / y,2,1 / y,1,1 / x,2,0 / x,1,0"),
        ("text,label / #so,1 / hm,0 / hm,0 / ok,1", "text,label / #so,0 / hm,0 / hm,1 / ok,1"),
        ("id,toxic,witty / 1,1,0 / 2,0,1 / 3,0,1 / 4,1,0", "id,witty,toxic / 1,1,0 / 2,0,0 / 3,0,1 / 4,1,1"),
    ],
)
def test_what_joins_a_case_and_what_predicts_it(save, cli, truth, sent):
    named = ["--truth", "toxic"] if "toxic" in truth else []
    first = cli.readings("labels", save(sent, "ash.csv"), "--truth-file", save(truth), *named)[0]
    assert [first["ranking"][0][count] for count in ("tp", "fp", "fn")] == [1, 1, 1]


def test_columns_go_by_number_where_there_is_no_header(save, counted, cli):
    truth = save("x 1 1 a / x 2 0 a / z 1 0 b / z 2 1 b", "gold.txt")
    call = "labels", save("z 2 1 / z 1 1 / x 2 0 / x 1 0", "ash.txt"), "--truth-file", truth
    assert ["--truth", "3"] in cli.answers(*call)
    assert counted(*call, "--truth", 3, "--id", 1, "--id", 2) == {"ash": (1, 1, 1)}


@pytest.mark.parametrize("words", ["1 0", "target nontarget", "y n", "true false"])
@pytest.mark.parametrize("header", ["", "verdict / "])
def test_rows_are_matched_by_position_only_if_asked(save, counted, cli, words, header):
    yes, no = words.split()
    truth, sent = save(header + " / ".join([yes, no, yes, no]), "gold.txt"), " / ".join([yes, yes, no, no])
    call = "labels", save(sent, "ash.txt"), "--truth-file", truth, "--positive", yes
    call += ("--truth", "verdict") if header else ()
    assert "--id none" in cli.refusal(*call)
    assert counted(*call, "--id", "none") == {"ash": (1, 1, 1)}
    assert "short.txt: It has 5 cases" in cli.refusal(
        *call, "--id", "none", save(f"{sent} / {no}", "short.txt")
    )


def test_a_blank_line_among_answers_is_a_blank_answer(save, counted):
    call = "labels", save("1 /  / 0 / 1", "ash.txt"), "--truth-file", save("1 / 0 / 1 / 0", "gold.txt")
    assert counted(*call, "--id", "none", "--invalid", "wrong") == {"ash": (1, 2, 1)}


def test_ids_in_another_order_are_not_matched_by_row(save, cli):
    files = save("id,label / b,0 / a,1", "ash.csv"), "--truth-file", save("id,label / a,1 / b,0")
    assert "--id id" in cli.refusal("labels", *files, "--id", "none")


def test_a_perfect_submission_is_not_taken_for_a_copy(save, counted, cli):
    truth = "--truth-file", save("id,toxic,witty / 1,1,0 / 2,0,1"), "--truth", "toxic"
    assert counted("labels", save("id,toxic,witty / 1,1,1 / 2,0,1", "a.csv"), *truth) == {"a": (1, 0, 0)}
    assert counted("labels", save("id,gold_label / 1,1 / 2,0", "b.csv"), *truth) == {"b": (1, 0, 0)}
    both = save("id,toxic,ash / 1,1,1 / 2,0,1", "c.csv")
    assert cli.answers("labels", both, *truth) == [["--method", "toxic"], ["--method", "ash"]]
    assert counted("labels", "b.csv", both, *truth, "--method", "ash") == {"b": (1, 0, 0), "c": (1, 1, 0)}


def test_a_submission_need_not_answer_for_ignored_cases(save, counted):
    files = (
        save("id,m / d,1 / a,1 / b,", "ash.csv"),
        "--truth-file",
        save("id,label / a,1 / b,-1 / c,-1 / d,0"),
    )
    assert counted("labels", *files, "--ignore=-1") == {"ash": (1, 1, 0)}


def test_a_long_table_holds_a_submission_for_each_model(save, counted):
    path = save("model,id,y_true,y_pred / svm,a,1,1 / svm,b,0,1 / rf,b,0,0 / rf,a,1,0")
    assert counted("labels", path) == {"svm": (1, 1, 0), "rf": (0, 0, 1)}


def test_texts_without_a_header_are_not_cut_at_their_spaces(save, counted):
    texts = ["so  it is", "my name  is it", '#tag "and" more  of it', "the label  of 2 or 3"]
    truth, sent = (" / ".join(map("\t".join, zip(texts, own, strict=True))) for own in ("1100", "1010"))
    assert counted("labels", save(sent, "a.txt"), "--truth-file", save(truth, "gold.txt")) == {"a": (1, 1, 1)}


@pytest.mark.parametrize(
    ("truth", "sent", "options"),
    [
        ("a,NG / b,OK / c,NG", "c,OK / b,NG / a,NG", []),
        ("a,NG / b,OK / c,NG", "a,NG / b,NG / c,OK", []),
        ("id,label / a,NG / b,OK / c,NG", "b,NG / c,OK / a,NG", []),
        ("post,NG / p1,NG / p2,OK / p3,NG", "post,NG / p3,OK / p2,NG / p1,NG", ["--truth", "NG"]),
        ("id,NG,Usage / 7,NG,x / 3,OK,x / 5,NG,y", "id,NG / 3,NG / 5,OK / 7,NG", ["--truth", "NG"]),
        ("id,label / 7,NG / 3,OK / 5,NG", ",0 / 3,NG / 5,OK / 7,NG", []),
        ("OK / NG / NG", "NG / OK / NG", ["--id", "none"]),
        ("p1,OK / p2,NG / p3,NG", "p1, / p2,OK / p3,NG", ["--invalid", "wrong"]),
        ("p1,OK / p2,NG / p3,NG", "p1,? / p2,OK / p3,NG", ["--invalid", "wrong"]),
    ],
)
def test_a_first_row_is_a_case_unless_it_has_a_known_heading(save, counted, truth, sent, options):
    call = "labels", save(sent, "ash.csv"), "--truth-file", save(truth), "--positive", "NG", *options
    assert counted(*call) == {"ash": (1, 1, 1)}


@pytest.fixture
def sent(save, tmp_path):
    """A folder of submissions, as it is unpacked on a Mac, with the truth among them."""
    (tmp_path / "sent/__MACOSX").mkdir(parents=True)
    files = {"gold.csv": TRUTHS[0], "ash.txt": SUBMISSIONS[0], "elm.csv": TRUTHS[1]}
    for name, text in (files | {".DS_Store": "x", "README.md": "x", "__MACOSX/ash.txt": "x"}).items():
        save(text, f"sent/{name}")
    return "sent", "--truth-file", "sent/gold.csv"


def test_a_folder_stands_for_the_submissions_in_it(sent, counted):
    assert counted("labels", *sent) == {"ash": (2, 1, 1), "elm": (3, 0, 0)}


def test_submissions_may_be_named(sent):
    board = betastar.count_labels(None, {"A": "sent/ash.txt", "E": "sent/elm.csv"}, truth_file=sent[2])
    assert (board.names, board.counts.tp.tolist()) == (("A", "E"), [2, 3])


def test_a_file_that_is_no_submission_is_named(sent, save, cli):
    save("team,country / ash,BE / elm,NL", "sent/teams.csv")
    assert cli.refusal("labels", *sent).startswith("sent/teams.csv")


@pytest.mark.parametrize("command", ["labels", "scores", "spans"])
def test_the_truths_file_is_not_taken_for_a_heading(sent, cli, command):
    assert "--truth-file sent/gold.csv" in cli.refusal(command, "sent/ash.txt", "--truth", "sent/gold.csv")


def test_a_first_row_that_is_unlike_the_others_is_asked_about(save, cli, counted):
    call = "labels", "--truth-file", save("post,mood / p1,joy / p2,fear / p3,joy"), "--positive", "joy"
    call += (save("p3,joy / p2,joy / p1,fear", "ash.csv"),)
    assert cli.answers(*call) == [["--header", "1"], ["--truth", "mood"], ["--header", "none"]]
    assert counted(*call, "--truth", "mood") == {"ash": (1, 1, 1)}


def test_ids_in_another_column_are_not_matched_by_row(save, cli):
    files = save("1,b / 0,a / 1,c", "ash.csv"), "--truth-file", save("a,1 / b,0 / c,1")
    assert "another order" in cli.refusal("labels", *files, "--id", "none")


def test_the_ids_of_a_submission_with_no_header_stand_as_the_truths_do(save, counted):
    truth = save("topic_id,post_id,label / 7,1,1 / 7,2,0 / 7,3,1")
    assert counted("labels", save("7,3,0 / 7,2,1 / 7,1,1", "a.csv"), "--truth-file", truth) == {
        "a": (1, 1, 1)
    }


FAULTS = {
    "short": "id,label / a,zero / b,zero",
    "extra": "id,label / a,zero / b,zero / c,zero / d,zero",
    "twice": "id,label / a,zero / b,zero / c,zero / c,zero",
    "slip": "id,label / a,zero / b,zero / c,horse",
    "blank": "id,label / a,zero / b,zero / c,",
    "words": "id,label / a,x / b,y / c,z",
    "scores": "id,label / a,0.1 / b,0.2 / c,0.3",
    "two": "id,svm,knn / a,zero,zero / b,zero,zero / c,zero,zero",
    "rows": "zero / zero / zero",
    "askew": "id,label / a,zero / b,zero,horse / c,zero",
    "empty": "",
}


@pytest.mark.parametrize("options", [("--average", "macro"), ("--negative", "zero")])
def test_entries_at_fault_are_set_aside_and_told_nothing_of_the_truth(save, cli, options):
    call = "labels", "--truth-file", save("id,label / a,okapi / b,zero / c,zebra"), *options
    good = save("id,label / c,zebra / b,okapi / a,okapi", "good.csv")
    files = [save(text, f"{name}.csv") for name, text in FAULTS.items()]
    found = cli.json(*call, good, *files, "--keep-going")
    assert [row["method"] for row in found["ranking"]] == ["good"]
    assert [entry["method"] for entry in found["rejected"]] == list(FAULTS)
    for file, entry in zip(files, found["rejected"], strict=True):
        said = cli.run(*call, file, "--keep-going")
        assert said.exit_code == 2 and file in entry["reason"]
        assert not {"okapi", "zebra"} & set(re.findall(r"\w+", said.stderr + entry["reason"]))


def test_the_organisers_questions_are_no_reasons(save, cli):
    good, truth = save("id,label / a,1 / b,1", "good.csv"), save("id,label / a,1 / b,0")
    perfect = save("id,label,cached / a,1,0 / b,0,0", "ash.csv")
    assert "copy of the truth" in cli.refusal("labels", good, perfect, "--truth-file", truth, "--keep-going")
    assert "missing" in cli.refusal(
        "labels", good, "--truth-file", save("id,label / a,1 / b,"), "--keep-going"
    )


def test_a_method_may_be_called_none(save, counted):
    table = save("label,none,svm / 1,0,1 / 0,0,0 / 1,0,0")
    assert counted("labels", table, "--id", "none") == {"none": (0, 0, 2), "svm": (1, 0, 1)}


def test_labels_in_a_list(save, counted):
    call = "labels", save("[1, 1, 0]", "a.txt"), "--truth-file", save("1 / 0 / 1", "truth.txt")
    assert counted(*call, "--id", "none") == {"a": (1, 1, 1)}


def test_a_long_table_needs_the_same_cases_for_each_method(save, cli, counted):
    assert counted("scores", save("model,label,score / a,1,.9 / a,0,.2 / b,1,.3 / b,0,.4"))["b"] == (1, 1, 0)
    path = save("id,model,label,pred / 1,Golf,1,1 / 2,Polo,1,0 / 3,Golf,0,0")
    assert "--by model" in cli.refusal("labels", path)
    assert counted("labels", path, "--cluster", "model") == {"pred": (1, 0, 1)}


@pytest.mark.parametrize(("heading", "options"), [("model", []), ("Ansatz", ["--method", "Ansatz"])])
def test_the_column_that_names_the_methods(save, counted, heading, options):
    one, two = ("ash", "elm") if options else "12"
    path = save(f"{heading},label,pred / {one},1,1 / {one},0,1 / {two},1,0 / {two},0,0")
    assert counted("labels", path, *options) == {one: (1, 1, 0), two: (0, 0, 1)}


def test_what_one_entrant_sends_leaves_the_others_as_they_are(save, cli, tmp_path):
    for team in "ash", "elm", "ivy":
        (tmp_path / team).mkdir()
    for name in "ash/answers.csv", "elm/answers.csv":
        save("id,label / a,1 / b,1", name)
    save("print(1)", "elm/run.py")
    found = cli.json(
        "labels", "ash", "elm", "ivy", "--truth-file", save("id,label / a,1 / b,0"), "--keep-going"
    )
    assert [row["method"] for row in found["ranking"]] == ["ash", "elm"]
    assert [entry["method"] for entry in found["rejected"]] == ["run", "ivy"]


def test_the_first_of_files_that_each_hold_the_truth_may_be_at_fault(save, cli):
    found = cli.json(
        "labels", save("", "empty.csv"), save("label,pred / 1,1 / 0,1", "ash.csv"), "--keep-going"
    )
    assert (found["ranking"][0]["method"], found["rejected"][0]["method"]) == ("ash", "empty")


def test_records_with_one_key_under_their_ids(save, counted):
    truth = save('{"a": {"Type": "x", "Label": 1}, "b": {"Type": "y", "Label": 0}}', "gold.json")
    sent = save('{"b": {"Prediction": 1}, "a": {"Prediction": 1}}', "ash.json")
    assert counted("labels", sent, "--truth-file", truth) == {"ash": (1, 1, 0)}


def test_an_object_that_describes_the_file_is_no_case(save, counted):
    cases = '[{"label": 1, "pred": 1}, {"label": 0, "pred": 1}]'
    path = save(f'{{"about": {{"task_name": "spam", "language": "en"}}, "cases": {cases}}}', "t.json")
    assert counted("labels", path) == {"pred": (1, 1, 0)}
