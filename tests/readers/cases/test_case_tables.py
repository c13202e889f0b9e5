"""Tables of cases, as people save and type them."""

import pandas as pd
import pytest

from betastar import InputError, count_labels, rank_scores
from betastar.readers.cases import CaseOptions, read_scores

TRUTH = "id,label\na,1\nb,0\nc,1\nd,0\n"


def counts(board):
    found = board.counts
    return {name: each for name, *each in zip(board.names, found.tp, found.fp, found.fn, strict=True)}


@pytest.mark.parametrize(
    "text",
    [
        "truth,m\n1,1\n1,0\n0,1\n0,1\n",
        "Run of May\n\nTRUTH;m\nTRUE;1,0\ntrue;0,0\n\n;\nFalse;1,0\n0;1\n",
        "truth , m\n +1 , 1.0\n1,−1\n-1, 1\n-1,1\n\nExported by the line\n",
        ",id,fold,site,truth,m,\n0,7,0,x,1,1,\n1,8,1,y,1,0,\n2,9,0,x,0,1,\n3,5,1,y,0,1,\n",
        "part,truth,m\na,1,1\nb,1,0\npart,truth,m\nc,0,1\nd,0,1\nTotal,2,3\n",
        "author_id,truth,m\nx,1,1\ny,1,0\nx,0,1\ny,0,1\n",
        "Predictions,May\nid,truth,m\na,1,1\nb,1,0\nc,0,1\nd,0,1\nMean,0.5,0.75\n",
    ],
)
def test_labels_however_they_are_written(save, text):
    assert counts(count_labels(None, save(text))) == {"m": [1, 2, 1]}


@pytest.mark.parametrize(
    ("cells", "threshold"),
    [
        ("0,5;0,25;1,125", 0.5),
        ("1.234,5;987,5;2.000,25", 1234.5),
        ("1,234.5;987.5;2,000", 1234.5),
        ("91.2%;0.5;100 %", 0.912),
        (" −0.5 ;-inf;1E3", -0.5),
        (f"{2**60 + 1};{2**60};{2**60 + 2}", 2**60 + 1),
        ("TRUE;false;True", 1),
    ],
)
def test_scores_however_they_are_written(save, cells, threshold):
    rows = [f"{truth};{cell}" for truth, cell in zip("101", cells.split(";"), strict=True)]
    point = rank_scores("truth", save("\n".join(["truth;m", *rows]))).scorers[0].operating_point
    assert (point.threshold, point.fp) == (threshold, 0)


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ("0.5;NaN;0.7", 'column "m", row 3 .case "b".: The score is NaN'),
        ("0.5;;0.7", "row 3 .*The score is missing"),
        ("NaN;NaN;NaN", "row 2 .*The score is NaN"),
        ("0.5;0.6;failed", 'row 4 .*"failed" is not a number'),
        ("0.5;1,234;0.7", "row 3 .*decimals or thousands"),
        ("0,5;1.234;0,7", "row 3 .*decimals or thousands"),
    ],
)
def test_what_is_no_score_is_located(save, cells, words):
    rows = [f"{id};1;0.5;{cell}" for id, cell in zip("abc", cells.split(";"), strict=True)]
    with pytest.raises(InputError, match=f"^t.csv, .*{words}"):
        rank_scores("truth", save("\n".join(["id;truth;other;m", *rows])))


@pytest.mark.parametrize("heading", ["id", "caseID", "Unnamed: 0", "image_name", "fold"])
def test_an_id_is_no_method(save, heading):
    found = rank_scores("truth", save(f"{heading},truth,m\n12,1,9\n7,0,3\n31,1,4\n"))
    assert [each.method for each in found.scorers] == ["m"]


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("id,truth,m\na,1,1\nb,0,0.4\n", {}, 'column "m", row 3 .case "b".: 0.4 is a score'),
        ("truth,m,n\n1,1,2\n0,0,1\n", {}, '"2" is none of the task'),
        ("truth,m\nNG,NG\nOK,NG\n", {}, "The labels are"),
        ("truth,m\nNG,NG\nOK,NG\n", {"pos_label": "bad"}, 'No case has the label "bad"'),
        ("id,truth,m\na,1,1\nb,0,1\na,1,1\n", {}, 'row 4: The case "a" is repeated from row 2'),
        ("id,site,truth,m\n1,x,1,1\n1,y,1,0\n1,z,1,0\n", {}, "repeated from row 2"),
        ("id,truth,m\na,1,1\nb,,1\n", {}, 'column "truth", row 3 .*missing'),
        ("truth,m,m\n1,1,0\n", {}, 'Several methods are called "m"'),
        ("id,truth\na,1\n", {}, "No column holds predicted labels"),
        ("real,m\n1,1\n", {}, "may be the header"),
        ("target,label,m\n1,1,1\n", {}, "Several columns are headed as the truth"),
        ("truth,m\n", {}, "no rows"),
        ("truth,m\n1,1\n", {"methods": ["n"]}, "is the truth, a group or no column"),
        ("truth,m,site\n1,1,x\n0,1,\n", {"by": "site"}, "row 3: The group is missing"),
    ],
)
def test_refusals_name_the_file_and_the_cause(save, text, options, words):
    with pytest.raises(InputError, match=f"^t.csv.*{words}"):
        count_labels(None, save(text), **options)


def test_cases_that_share_an_id_need_not_be_named(save):
    path = save("patient_id,truth,m\na,1,1\nb,0,1\na,1,0\n")
    assert counts(count_labels("truth", path, id="none")) == {"m": [1, 1, 1]}


def test_submissions_in_any_order_and_under_any_heading(save):
    files = [
        save("label;ID\n0;d\n1;c\n1;b\n0;a\n", "same.csv"),
        save("id,label,guess\nb,0,0\na,1,1\nd,0,0\nc,1,0\n", "copy.csv"),
        save("id,x,z\na,1,1\nb,1,0\nc,1,1\nd,1,0\n", "two.csv"),
    ]
    expected = {"same": [1, 1, 1], "copy": [1, 0, 1], "two x": [2, 2, 0], "two z": [2, 0, 0]}
    assert counts(count_labels("label", files, truth_file=save(TRUTH))) == expected


def test_row_numbers_never_stand_in_for_an_id(save):
    truth = save(",Teil,label\n0,007,1\n1,008,0\n")
    assert counts(count_labels("label", save(",Teil,m\n0,8.0,0\n1,7.0,1\n", "s.csv"), truth_file=truth)) == {
        "s": [1, 0, 0]
    }
    truth = save("index,Teil,label\n0,x,1\n1,y,0\n")
    with pytest.raises(InputError, match="another order") as stop:
        count_labels("label", save("index,Teil,m\n0,y,0\n1,x,1\n", "s.csv"), truth_file=truth)
    assert stop.value.answers == [{"id": ["Teil"]}]
    with pytest.raises(InputError, match="lacks the ids"):
        count_labels(None, save(",m\n0,0\n1,1\n", "s.csv"), truth_file=save("id,label\n1,0\n0,1\n"))


def test_each_group_may_have_the_same_ids(save):
    truth = save("id,site,label\n1,x,1\n2,x,0\n1,y,0\n2,y,1\n")
    groups = count_labels(
        "label", save("site,id,m\ny,2,1\ny,1,1\nx,2,0\nx,1,1\n", "s.csv"), truth_file=truth, by="site"
    )
    assert [counts(board)["s"] for _, board in groups.boards] == [[1, 0, 0], [1, 1, 0]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("id,m\na,1\nb,1\nd,1\n", 'no row for "c"'),
        ("id,m\na,1\nb,1\nc,1\nd,1\ne,1\n", 'row 6: The truth has no case "e"'),
        ("id,m\na,1\nb,1\nc,1\nd,1\nb,0\n", 'row 6: The case "b" is repeated from row 3'),
        ("id,m\nd,1\nc,1\nb,1\na,7\n", 'row 5 .case "a".: "7" is none'),
        ("m,label\n1,1\n1,0\n1,1\n1,0\n", "has no case"),
    ],
)
def test_a_submission_that_does_not_fit(save, text, words):
    with pytest.raises(InputError, match=words):
        count_labels("label", save(text, "s.csv"), truth_file=save(TRUTH))


def test_files_that_each_hold_the_truth_must_agree_on_it(save):
    first = save("id,truth,m\na,1,1\nb,0,1\n", "first.csv")
    assert counts(count_labels("truth", [first, save("id,truth,m\nb,0,0\na,1,0\n")]))["t"] == [0, 0, 1]
    with pytest.raises(InputError, match=r'case "a".*The truth differs'):
        count_labels("truth", [first, save("id,truth,m\nb,0,0\na,0,0\n")])


def test_a_workbook_and_json():
    frame = pd.DataFrame({"id": [1, 2, 3], "truth": [True, False, True], "m": [0.3, 0.4, 0.9]})
    frame.to_excel("t.xlsx", startrow=2)
    frame.to_json("t.json", orient="records")
    for source in ("t.xlsx", "t.json", frame):
        (scorer,) = rank_scores("truth", source).scorers
        assert (scorer.auroc, scorer.hardest[0].id) == (0.5, "1")


def test_ids_that_repeat(save, cli):
    call = "labels", save("id,site,truth,m / 1,x,1,1 / 2,x,0,1 / 1,y,1,1 / 2,y,0,0")
    assert list(map(" ".join, cli.answers(*call))) == [
        "--id id --id site",
        "--method site",
        "--by site",
        "--id none",
        "--cluster id",
    ]
    assert "repeated from row 2" in cli.refusal(*call)


@pytest.mark.parametrize("name", ["Total", "mean", "Average (all)"])
def test_a_last_row_that_holds_a_label_may_be_a_case(save, ways, name):
    found = ways("labels", save(f"id,truth,m / a,1,1 / b,0,0 / {name},1,0"))
    assert found == {f"--keep {name}": {"m": (1, 0, 1)}}


def test_a_label_that_is_called_like_a_summary_is_a_label(save, counted):
    path = save("truth,m / average,good / good,good / average,average")
    assert counted("labels", path, "--positive", "average") == {"m": (1, 0, 1)}


def test_a_rare_label_that_is_called_like_a_summary_is_asked_about(save, cli):
    assert cli.answers("labels", save("truth,m / a,a / b,a / best,best"), "--each-class") == [
        ["--keep", "best"]
    ]


def test_the_header_can_be_named(save, cli, counted):
    path = save("made,today / wahr,m / 1,1 / 0,1 / 1,0")
    assert counted("labels", path, "--header", 2, "--truth", "wahr") == {"m": (1, 1, 1)}
    path = save("a,target,target / b,nontarget,target / c,target,nontarget")
    assert ["--header", "none"] in cli.answers("labels", path)
    assert counted("labels", path, "--header", "none", "--truth", 2, "--positive", "target") == {
        "3": (1, 1, 1)
    }


def test_the_answers_offer_the_likeliest_truth_first(save, cli):
    path = save("id,has_a,lang,fake,predicted_fake,width / a,1,en,1,1,0.5 / b,0,en,0,0,0.7")
    assert [name for _, name in cli.answers("labels", path)] == ["fake", "has_a", "lang"]


def test_a_submission_may_give_its_confidence_beside_its_labels(save):
    file = save("id,label,score\nd,1,0.6\nc,1,0.9\nb,0,0.2\na,0,0.4\n", "mine.csv")
    assert counts(count_labels(None, file, truth_file=save(TRUTH))) == {"mine": [1, 1, 1]}


def test_row_numbers_do_not_join_files_whose_ids_are_headed_differently(save):
    file = save(",image_id,label\n0,b,0\n1,a,1\n", "mine.csv")
    board = count_labels(None, file, truth_file=save(",id,label\n0,a,1\n1,b,0\n"))
    assert counts(board) == {"mine": [1, 0, 0]}
    with pytest.raises(InputError, match="has no case"):
        count_labels(None, file, truth_file=save(",id,label\n0,a.png,1\n1,b.png,0\n"))


def test_only_the_first_scores_of_a_series_may_be_missing(save):
    options = CaseOptions(warm_up=True)
    (task,) = read_scores(None, save("truth,m / 0, / 0,NaN / 1,0.5"), options).tasks()
    assert task.scores["m"].tolist() == pytest.approx([float("nan"), float("nan"), 0.5], nan_ok=True)
    with pytest.raises(InputError, match="row 4: The score is missing"):
        read_scores(None, save("truth,m / 0, / 1,0.5 / 0, / 1,0.5"), options)


@pytest.mark.parametrize("runs", [2, 5])
def test_the_same_cases_again_are_not_pooled(save, cli, counted, runs):
    rows = [f"run{run},{case}" for run in range(runs) for case in ("a,1,1", "b,0,1", "c,1,0")]
    path = save("\n".join(["config,post_id,label,pred", *rows]))
    assert ["--method", "config"] in cli.answers("labels", path)
    assert set(counted("labels", path, "--method", "config").values()) == {(1, 1, 1)}


def test_files_that_go_by_position_agree_on_the_ids_that_cases_share(save, cli, counted):
    first = save("author_id,label,pred / x,1,1 / y,1,0 / x,0,0 / y,0,0", "ash.csv")
    same = save("author_id,label,pred / x,1,1 / y,1,1 / x,0,0 / y,0,0", "elm.csv")
    other = save("author_id,label,pred / y,1,1 / x,1,1 / x,0,0 / y,0,0", "ivy.csv")
    assert counted("labels", first, same) == {"ash": (1, 0, 1), "elm": (2, 0, 0)}
    assert cli.answers("labels", first, other) == [["--id", "none"]]


@pytest.mark.parametrize(
    ("truth", "sent"),
    [
        ("idx,doc_id,label / 0,x,1 / 1,x,1 / 2,y,0", "idx,doc_id,pred / 0,y,0 / 1,x,1 / 2,x,1"),
        ("idx,doc_id,label / 0,x,1 / 1,x,1 / 2,y,0", "idx,doc_id,pred / 0,z,0 / 1,x,1 / 2,x,1"),
        ("no,doc_id,label / 0,x,1 / 1,x,1 / 2,y,0", "no,doc_id,pred / 0,y,0 / 1,x,1 / 2,x,1"),
        ("idx,post_id,label / 0,b,1 / 1,a,0", "idx,tweet_id,pred / 0,a,0 / 1,b,1"),
    ],
)
def test_all_the_ids_of_a_submission_must_agree(save, cli, truth, sent):
    said = cli.refusal("labels", save(sent, "s.csv"), "--truth-file", save(truth))
    assert "it differs from" in said or "another order" in said


@pytest.mark.parametrize(
    ("truth", "sent"),
    [
        ("id,path,label / 1,/a/1,1 / 2,/a/2,0", "id,path,pred / 2,/b/2,0 / 1,/b/1,1"),
        ("id,request_id,label / 1,p,1 / 2,q,0", "id,request_id,pred / 1,r,1 / 2,s,0"),
        ("id,index,label / a,7,1 / b,3,0", "id,index,pred / a,0,1 / b,1,0"),
        ("index,id,label / 0,a,1 / 1,b,0", "index,id,pred / 0,b,0 / 1,a,1"),
        ("idx,id,label / 0,1,1 / 1,0,0", "ImageId,pred / 0,0 / 1,1"),
    ],
)
def test_files_that_an_id_joins_may_differ_in_paths_and_row_numbers(save, counted, truth, sent):
    assert counted("labels", save(sent, "s.csv"), "--truth-file", save(truth)) == {"s": (1, 0, 0)}


def test_row_numbers_do_not_join_other_cases(save, cli):
    truth, sent = save("idx,post_id,label / 0,a,1 / 1,b,0"), save("idx,post_id,pred / 0,c,1 / 1,d,0", "s.csv")
    assert 'no case "c"' in cli.refusal("labels", sent, "--truth-file", truth)


def test_each_row_of_a_long_table_may_have_an_id_of_its_own(save, counted):
    path = save("id,response_id,model,label,pred / 1,p,a,1,1 / 2,q,a,0,0 / 1,r,b,1,1 / 2,s,b,0,1")
    assert counted("labels", path) == {"a": (1, 0, 0), "b": (1, 1, 0)}


@pytest.mark.parametrize(("heading", "names"), [("species_name", "aaabbb"), ("patient_id", "aaabbc")])
def test_an_id_of_a_class_or_of_unequal_numbers_of_cases_names_no_case(save, counted, heading, names):
    rows = map(",".join, zip(names, "111000", "110100", strict=True))
    assert counted("labels", save(" / ".join([f"{heading},label,pred", *rows]))) == {"pred": (2, 1, 1)}


def test_ids_that_agree_need_no_option(save, counted):
    truth = save("run_id,id,doc_id,label / gold,a,007,1 / gold,b,007,0 / gold,c,008,1")
    sent = save("run_id,id,doc_id,pred / mine,c,8,0 / mine,b,7,1 / mine,a,7,1", "s.csv")
    assert counted("labels", sent, "--truth-file", truth) == {"s": (1, 1, 1)}
