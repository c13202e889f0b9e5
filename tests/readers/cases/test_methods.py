"""Which columns are methods goes by their headings and their kinds."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from betastar import InputError, count_labels, rank_scores

VALUES = {
    "s": "0.9 0.4 0.5 0.1 0.7 0.2",
    "1-s": "0.1 0.6 0.5 0.9 0.3 0.8",
    "flags": "1 0 1 0 1 0",
    "truth": "1 1 0 0 1 0",
    "ages": "71 64 35 42 64 18",
    "ids": "3 2 0 1 5 4",
    "words": "x x y y x y",
}


def table(save, columns):
    """From headings with the names of their values, such as "svm=s"."""
    pairs = [column.split("=") for column in f"{columns} label=truth".split()]
    return save(pd.DataFrame({name: VALUES[kind].split() for name, kind in pairs}).to_csv(index=False))


def areas(cli, *arguments):
    return {scorer["method"]: scorer["auroc"] for scorer in cli.json("scores", *arguments)["scorers"]}


@pytest.mark.parametrize(
    ("command", "columns", "expected"),
    [
        ("scores", "__index_level_0__=ids ash=s", "ash"),
        ("scores", "caseID=ids fold=flags weight=s threshold=s note=words ash=s", "ash"),
        ("scores", "FaceID=s image=s fold_2=s", "FaceID image fold_2"),
        ("scores", "resnet=s radiologist=ages", "resnet radiologist"),
        ("scores", "ash=flags ash_prob=s elm_prob=s", "ash_prob elm_prob"),
        ("scores", "svm_pred=flags rf_prob=s", "svm_pred rf_prob"),
        ("scores", "y_pred=flags y_prob=s", "y_prob"),
        ("scores", "proba_0=1-s proba_1=s", "proba_1"),
        ("scores", "logit_0=s logit_1=s", "logit_1"),
        ("scores", "predict=flags p0=1-s p1=s", "p1"),
        ("scores", "prob_neg=1-s prob_pos=s", "prob_pos"),
        ("labels", "y_pred=flags pred_correct=flags", "y_pred"),
        ("scores", "Predicted=flags Probability_Malignant=s", "Probability_Malignant"),
        ("scores", "0=1-s 1=s", "1"),
        ("scores", "pred=flags confidence=s p_0=1-s p_1=s", "p_1"),
        ("scores", "score=s svm_pred=flags svm_score=s rf_prob=s", "score svm_score rf_prob"),
        ("scores", "svm_score=s rf_score=s", "svm_score rf_score"),
        ("scores", "m0=s m1=s m2=s", "m0 m1 m2"),
        ("scores", "toxic_score=s label_id=truth", "toxic_score"),
        ("labels", "y_pred=flags y_prob=s", "y_pred"),
        ("labels", "svm_kfold=flags ash=flags kfold=flags site_id=flags", "svm_kfold ash"),
        ("labels", "ash=flags defect_mm=s patient_age=ages ash_correct=flags", "ash"),
        ("labels", "ash=truth elm=flags", "ash elm"),
        ("labels", "V1=s V2=ages prediction=flags predicted_name=words", "prediction"),
    ],
)
def test_what_needs_no_option(save, cli, counted, command, columns, expected):
    path = table(save, columns)
    assert set(counted(command, path)) == set(expected.split())
    said = cli.run(command, path).stderr
    assert all(f'"{column.partition("=")[0]}"' in said for column in columns.split())


@pytest.mark.parametrize(
    ("command", "doubtful", "sure"),
    [
        ("scores", "defect_mm=s", "ash=s"),
        ("scores", "patient_age=ages", "ash=s"),
        ("scores", "prediction_time=s", "score=s"),
        ("scores", "V1=s", "anomaly_score=s"),
        ("scores", "CreditScore=ages", "probability=s"),
        ("scores", "Werkstück=ids", "ash=s"),
        ("labels", "is_defect=truth", "ash=flags"),
        ("labels", "smoker=flags", "y_pred=flags"),
    ],
)
def test_a_column_that_may_describe_the_case(save, ways, command, doubtful, sure):
    without, with_it = ways(command, table(save, f"{doubtful} {sure}")).values()
    assert (set(without), len(with_it)) == ({sure.partition("=")[0]}, 2)


def test_columns_that_end_in_labels_may_be_two_methods(save, ways):
    found = ways("scores", table(save, "model_0=s model_1=s"))
    assert list(map(sorted, found.values())) == [["model_1"], ["model_0", "model_1"]]


def test_the_negative_classs_score_is_not_taken_for_the_positives(save, cli):
    path = save("label,proba_0 / 1,.1 / 0,.8")
    assert [areas(cli, path, *answer)["proba_0"] for answer in cli.answers("scores", path)] == [1, 0]


def test_the_truth_in_another_form_is_asked_about(save, ways):
    assert list(ways("labels", table(save, "label_encoded=truth ash=flags")))[1] == "--method ash"


def test_a_second_column_that_is_headed_as_the_truth(save, cli, ways):
    path = table(save, "target=truth ash=flags")
    assert cli.answers("labels", path) == [["--truth", "target"], ["--truth", "label"]]
    assert list(map(sorted, ways("labels", path, "--truth", "target").values())) == [
        ["ash", "label"],
        ["ash"],
    ]


def test_a_column_that_cannot_be_read_can_be_left_out(save, ways):
    assert list(ways("scores", save("label,ash,elm / 1,.9,failed / 0,.2,.4"))) == ["--method ash"]


def test_labels_do_not_stand_in_for_scores_that_cannot_be_read(save, cli):
    path = save('label,probability,prediction / 1,"[.1,.9]",1 / 0,"[.8,.2]",0')
    assert "is not a number" in cli.refusal("scores", path)


def test_a_method_that_is_named_is_no_id(save, counted):
    assert set(counted("labels", table(save, "FaceID=flags"), "--method", "FaceID")) == {"FaceID"}


def test_the_answer_to_another_task_is_no_method(save, counted):
    truth = save("id,toxic,rude / 1,1,0 / 2,0,1", "truth.csv")
    ash = save("id,toxic_pred,rude_pred / 1,1,0 / 2,1,1", "ash.csv")
    assert counted("labels", ash, "--truth-file", truth, "--truth", "toxic") == {"ash": (1, 1, 0)}


@pytest.mark.parametrize("whole", [1, 100])
@pytest.mark.parametrize(
    "headings",
    ["prediction_label prediction_score", "pred confidence", "predicted_class max_prob", "ash ash_prob"],
)
def test_confidence_in_the_predicted_label_is_asked_about(save, cli, whole, headings):
    rng = np.random.default_rng(0)
    truth = rng.random(200) < 0.4
    chance = 1 / (1 + np.exp(-rng.normal(2 * truth - 1)))
    label, score = headings.split()
    saved = whole * np.maximum(chance, 1 - chance)
    columns = {
        "target": truth,
        label: chance > 0.5,
        score: saved,
        "elm_pred": chance > 0.5,
        "elm_prob": chance,
    }
    path = save(pd.DataFrame(columns).to_csv())
    for named in [], ["--method", score, "--method", "elm_prob"]:
        found = {
            way: areas(cli, path, *named, flag, way) for flag, way in cli.answers("scores", path, *named)
        }
        right = roc_auc_score(truth, chance)
        assert found["predicted"] == pytest.approx({score: right, "elm_prob": right})
        assert found["positive"] == pytest.approx({score: roc_auc_score(truth, saved), "elm_prob": right})


def test_another_methods_labels_never_matter(save, cli):
    path = save("label,rule_pred,net_conf / 1,0,0.9 / 1,0,0.8 / 0,1,0.7 / 0,0,0.6")
    assert areas(cli, path)["net_conf"] == 1
    assert "its own method" in cli.refusal("scores", path, "--score-of", "predicted")


def test_confidence_is_asked_about_where_its_labels_are_ranked_too(save, cli):
    path = save("label,pred,conf / 1,1,.9 / 0,0,.8")
    assert "--score-of" in cli.refusal("scores", path, "--method", "pred", "--method", "conf")


def test_a_prediction_in_other_words_gives_way_to_no_copy_of_the_truth(save, cli):
    sent = save("id,label,svm_pred / a,1,POS / b,0,POS / c,0,NEG", "ash.csv")
    assert '"POS" is none' in cli.refusal("labels", sent, "--truth-file", save("id,label / a,1 / b,0 / c,0"))


def test_confidence_among_three_classes_is_no_score(save, cli):
    path = save("label,pred,score / cat,cat,0.7 / dog,dog,0.9 / fox,dog,0.4 / fox,fox,0.8")
    for given in [], ["--score-of", "predicted"]:
        assert "betastar labels" in cli.refusal("scores", path, "--positive", "cat", *given)


@pytest.mark.parametrize(("labels", "positive"), [([0, 1], None), (["ok", "NG"], "NG"), (["2", "10"], "10")])
def test_the_two_columns_of_predict_proba(labels, positive):
    rng = np.random.default_rng(0)
    flags = rng.integers(2, size=60)
    truth, features = np.take(labels, flags), rng.normal(flags)[:, None]
    chances = LogisticRegression().fit(features, truth).predict_proba(features)
    (scorer,) = rank_scores(truth, chances, pos_label=positive).scorers
    assert scorer.auroc == pytest.approx(roc_auc_score(flags, features))
    with pytest.raises(InputError, match="add up to 1"):
        rank_scores(truth, chances[:, [1, 1]], pos_label=positive)


def test_predict_proba_of_several_classes():
    rng = np.random.default_rng(0)
    truth, chances = rng.integers(3, size=60), rng.dirichlet([1, 1, 1], 60)
    found = [scorer.auroc for scorer in rank_scores(truth, {"m": chances}, each_class=True).scorers]
    assert found == pytest.approx(roc_auc_score(truth, chances, multi_class="ovr", average=None))
    with pytest.raises(InputError, match="one for each label"):
        rank_scores(truth, chances[:, :2], pos_label=1)


def test_a_method_with_a_column_for_each_class_is_named_by_what_they_share(save, cli):
    path = save("label,a_x,a_y,b_x,b_y / x,.9,.1,.2,.8 / y,.3,.7,.4,.6")
    assert areas(cli, path, "--average", "macro", "--method", "a") == {"a": 1}


def test_pandas_objects_in_another_order():
    frame = pd.DataFrame({"defect": [1, 1, 0, 0], "ash": [1, 0, 0, 0]}, index=[7, 3, 5, 1])
    assert count_labels(frame.defect, frame).names == ("ash",)
    assert count_labels(frame.defect, pd.Series([1, 1, 1, 0])).recall == 1
    for y_pred, by in [(frame[::-1], None), ({"ash": frame.ash[::-1]}, None), (frame, frame.ash[::-1])]:
        with pytest.raises(InputError, match=r"another order.*reindex"):
            count_labels(frame.defect, y_pred, by=by)
    with pytest.raises(InputError, match="differs from it"):
        count_labels(frame.defect, frame.assign(defect=[1, 0, 1, 0]))


def test_tags_and_labels_are_sent_to_their_own_commands(save, cli):
    path = save("label,crf / B-PER,B-PER / I-PER,O / O,O")
    assert "betastar spans" in cli.run("labels", path, "--average", "macro").stderr
    path = save("label,ash,elm / cat,cat,dog / dog,dog,dog / cat,cat,cat")
    assert "use betastar labels" in cli.refusal("scores", path, "--positive", "cat")


@pytest.mark.parametrize("names", [["padim"], ["padim", "patchcore"]])
def test_a_long_table_names_its_methods_however_many_they_are(tmp_path, cli, names):
    rows = [f"{name},{case}" for name in names for case in ("a,1,0.9", "b,0,0.2", "c,1,0.6")]
    (path := tmp_path / "long.csv").write_text("\n".join(["method,id,label,score", *rows]))
    assert [scorer["method"] for scorer in cli.json("scores", path)["scorers"]] == names


@pytest.mark.parametrize("heading", ["split", "Subset"])
def test_cases_of_training_are_not_pooled_with_the_test(tmp_path, cli, heading):
    rows = ["train,1,1", "train,1,1", "train,0,0", "test,1,0", "test,1,1", "test,0,0"]
    (path := tmp_path / "t.csv").write_text("\n".join([f"{heading},label,svm", *rows]))
    study, pooled = cli.readings("labels", path)
    assert pooled["ranking"][0]["recall"] == 0.75
    recalls = {board["group"][heading]: board["ranking"][0]["recall"] for board in study["groups"]}
    assert recalls == {"train": 1, "test": 0.5}


@pytest.mark.parametrize("command", ["labels", "scores"])
@pytest.mark.parametrize("heading", ["Survived", "is_alive"])
def test_a_class_beside_another_possible_truth_is_asked_about(save, cli, ways, command, heading):
    path = save(f"{heading},Class,svm / 1,0,1 / 1,1,1 / 0,1,0 / 0,1,1")
    assert cli.answers(command, path)[:2] == [["--truth", "Class"], ["--truth", heading]]
    assert ways(command, path, "--truth", heading)["--method svm"] == {"svm": (2, 1, 0)}


def test_a_label_beside_a_score_may_be_the_prediction(save, cli, counted):
    path = save("churn,Label,Score / 1,1,.9 / 1,0,.8 / 1,0,.7 / 0,0,.6")
    for command in "labels", "scores":
        assert cli.answers(command, path) == [["--truth", "Label"], ["--truth", "churn"]]
    assert counted("labels", path, "--truth", "churn") == {"Label": (1, 0, 2)}
    assert counted("scores", save("category,label,score / nut,1,.9 / nut,0,.2")) == {"score": (1, 0, 0)}


def test_a_class_in_the_truths_file_is_asked_about_too(save, cli):
    truth = save("id,Survived,Class / a,1,0 / b,0,1", "truth.csv")
    call = "labels", save("id,pred / a,1 / b,0"), "--truth-file", truth
    assert cli.answers(*call) == [["--truth", "Class"], ["--truth", "Survived"]]


def test_a_class_is_the_truth_where_nothing_else_can_be(save, counted):
    path = save("id,text,V1,Class,pred / 1,so,0.3,1,1 / 2,it,0.2,0,1 / 3,is,0.1,1,0")
    assert counted("labels", path) == {"pred": (1, 1, 1)}


def beside_confidence(save, labels, scores):
    columns = {"y_true": "1 1 0 0 0", "a_pred": "1 0 0 0 1", "a_conf": ".9 .6 .8 .9 .7"}
    columns |= {"b_pred": labels, "b_prob": scores}
    frame = pd.DataFrame({name: cells.split() for name, cells in columns.items()})
    return save(frame.to_csv(index=False)), "--score-of", "predicted"


@pytest.mark.parametrize(
    ("labels", "scores"),
    [("1 1 0 0 0", ".9 .5 .5 .2 .1"), ("0 0 0 0 0", ".4 .3 .3 .2 .1"), ("1 1 0 0 0", "250 0 0 -3 -9")],
)
def test_a_score_that_its_labels_cut_stays_as_it_is_and_says_so(save, cli, labels, scores):
    call = beside_confidence(save, labels, scores)
    assert areas(cli, *call)["b_prob"] == pytest.approx(5.5 / 6)
    assert 'Read "b_prob" as it is' in cli.run("scores", *call).stderr
    assert "No score can be confidence" in cli.refusal("scores", *call, "--method", "b_prob")


@pytest.mark.parametrize(
    "scores", [".9 .45 .55 .2 .1", "9 6 8 10 7", "-.1 -.5 -.2 -.1 -.3", "900 600 800 950 700"]
)
def test_what_can_be_no_confidence_is_not_turned(save, cli, scores):
    assert "It is no confidence" in cli.refusal("scores", *beside_confidence(save, "1 1 0 0 0", scores))


def test_confidence_may_fall_below_a_half_at_another_threshold(save, cli):
    assert areas(cli, *beside_confidence(save, "1 1 0 0 0", ".9 .4 .7 .8 .95"))["b_prob"] == 1


def test_a_probability_for_each_class_is_headed_as_a_prediction(save, cli):
    assert cli.answers("scores", table(save, "p_0=1-s p_1=s smoker=flags"))[0] == ["--method", "p_1"]


def test_a_true_column_that_a_prediction_answers_is_the_truth(save, cli, counted):
    path = save("true_spam,sender,predicted_spam / 1,x,1 / 0,y,1")
    assert counted("labels", path) == {"predicted_spam": (1, 1, 0)}
    for header in "true_spam,true_ad,predicted_spam", "true_spam,ad,predicted_ad":
        assert "--truth" in cli.refusal("labels", save(f"{header} / 1,1,1 / 0,0,1"))


def test_only_columns_with_the_named_label_are_offered_as_the_truth(save, cli):
    path = save("title,year,review,pred / a,2020,keep,keep / b,2021,drop,keep")
    assert cli.answers("labels", path, "--positive", "keep") == [["--truth", "review"]]


def test_methods_that_use_the_names_of_a_class_leave_it_the_truth(save, cli, counted):
    path = save("class,svm,knn / NG,NG,OK / NG,NG,NG / OK,OK,NG")
    assert counted("labels", path, "--positive", "NG") == {"svm": (2, 0, 0), "knn": (1, 1, 1)}
    path = save("Class,Survived,svm / first,yes,yes / third,no,yes / first,no,no / third,no,no")
    assert ["--truth", "Survived"] in cli.answers("labels", path)


@pytest.mark.parametrize(
    ("heading", "cells"),
    [("Usage", ["Public", "Private"]), ("width", ["640", "640"]), ("is_night", ["1", "0"])],
)
def test_a_class_is_the_truth_beside_what_describes_the_case(save, counted, heading, cells):
    one, other = cells
    rows = f"{one},NG,NG / {other},NG,OK / {one},OK,OK / {other},OK,OK"
    assert counted("labels", save(f"{heading},class,pred / {rows}"), "--positive", "NG") == {
        "pred": (1, 0, 1)
    }


def test_a_class_is_the_truth_beside_the_usage_of_a_kaggle_solution(save, counted):
    truth = save("Id,Class,Usage / 1,1,Public / 2,0,Private / 3,1,Public / 4,0,Public")
    sent = save("Id,Class / 1,1 / 2,1 / 3,0 / 4,0", "s.csv")
    assert counted("labels", sent, "--truth-file", truth) == {"s": (1, 1, 1)}


def test_a_label_is_the_truth_if_it_does_not_follow_from_the_score(save, cli, counted):
    path = save("label,score,decision / 1,.9,1 / 1,.4,0 / 0,.6,1 / 0,.1,0")
    assert counted("scores", path) == {"score": (2, 1, 0)}
    path = save("Label,Score,churn / 1,.9,1 / 0,.4,1 / 1,.6,0 / 0,.1,0")
    assert cli.answers("scores", path) == [["--truth", "Label"], ["--truth", "churn"]]


def test_a_score_beside_a_bare_score_is_a_method(save, counted):
    path = save("label,y_score,baseline_score / 1,.9,.3 / 0,.4,.6 / 0,.1,.2")
    assert counted("scores", path) == {"y_score": (1, 0, 0), "baseline_score": (1, 1, 0)}


@pytest.mark.parametrize("stray", ["**cat**", "<b>cat</b>", "`cat`", "'cat'", "cat?"])
def test_a_true_label_in_stray_markup_is_no_class_unasked(save, cli, stray):
    path = save(f"label,pred / cat,cat / dog,dog / {stray},cat")
    assert ["--ignore", stray] in cli.answers("labels", path, "--average", "macro")


def test_a_space_of_no_width_is_only_another_spelling(save, cli):
    path = save("label,pred / cat,cat / dog,dog / cat\u200b,cat")
    assert ["--spelling", "loose"] in cli.answers("labels", path, "--average", "macro")
