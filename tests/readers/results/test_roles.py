import pytest

AB = {"a": (0.9, 0.5), "b": (0.8, 0.7)}


@pytest.mark.parametrize(
    "table",
    [
        "method,precision,recall,average_precision,recall_std // a,.9,.5,.1,.1 // b,.8,.7,.1,.1",
        "method,P,N,Precision,Recall,Sensitivity // a,10,20,.9,.5,.5 // b,10,20,.8,.7,.7",
        "method,tp,tp,fp,fn,precision,recall // a,1,2,3,4,.9,.5 // b,1,2,3,4,.8,.7",
        "method,truth.tp,query.tp,query.fp,truth.fn,precision,recall // a,1,2,3,4,.9,.5 // b,1,2,3,4,.8,.7",
        "method,TP Rate,FP Rate,Precision // a,.5,.1,.9 // b,.7,.1,.8",
        "method,cat_precision,cat_recall,precision,recall // a,.1,.1,.9,.5 // b,.1,.1,.8,.7",
    ],
)
def test_the_one_clear_pair_is_read(read, content, table):
    assert content(read(table)) == AB


def test_counts_are_preferred_to_rates(read, content):
    board = read("method,precision,recall,fn,fp,tp // a,.33,.25,3,2,1")
    assert content(board) == {"a": (1, 2, 3)}
    assert board.notes[0] == 'Read names from "method", TP from "tp", FP from "fp" and FN from "fn".'


def test_several_pairs_are_groups(read, content):
    table = "method,cat_p,cat_r,Recall (dog),Precision (dog) // a,.9,.5,.1,.2 // b,.8,.7,,"
    assert content(read(table)) == {"cat": AB, "dog": {"a": (0.2, 0.1)}}
    assert content(read(table, where={"pair": "cat"})) == AB


def test_each_pair_keeps_the_columns_that_are_asked_for(read):
    table = "auc,size,x_p,x_r,x_f,y_p,y_r,y_f,who // .6,1,.9,.5,0,.4,.3,0,a // .7,2,.8,.7,0,.2,.6,0,b"
    [_, (key, board)] = read(
        table, by="size", where={"size": "2"}, score_columns=["auc"], columns={"method": "who"}
    ).boards
    assert (key, board.names, board.recall[0], board.own_scores[0][1][0]) == (
        {"size": "2", "pair": "y"},
        ("b",),
        0.6,
        0.7,
    )


def test_a_plain_pair_does_not_stand_alone_in_a_training_log(read, content):
    table = "epoch,loss,precision,recall,{0}_precision,{0}_recall // 1,.5,.9,.5,.4,.3 // 2,.4,.8,.7,.3,.4"
    assert list(content(read(table.format("val")))) == ["plain", "val"]
    assert '"cat"' in read(table.format("cat")).notes[1]
    assert list(content(read(table.format("cat"), by="pair"))) == ["plain", "cat"]


def test_chosen_columns_override(read, content):
    table = "Results // who,id,Genauigkeit,Trefferquote,tp,fp,fn // a,1,.9,.5,1,1,1 // b,2,.8,.7,1,1,1"
    columns = {"method": "WHO", "precision": "genauigkeit", "Recall": "Trefferquote"}
    assert content(read(table, columns=columns)) == AB


def test_a_chosen_column_brings_its_partner(read, content):
    table = "method,val_precision,val_recall,precision,recall // a,.9,.5,.1,.1 // b,.8,.7,.1,.1"
    assert content(read(table, columns={"precision": "val_precision"})) == AB


@pytest.mark.parametrize(
    ("header", "columns", "words"),
    [
        ("method,accuracy,f1,auc,loss", {}, "--column precision=NAME"),
        ("method,Average Precision,recall,auc,loss", {}, "--column precision=auc"),
        ("method,precision,precision,recall,loss", {}, "'precision=column 3'"),
        ("method,a_tp,b_tp,fp,fn", {}, "--column tp=a_tp"),
        ("method,train_precision,test_recall,auc,loss", {}, "--column"),
        ("method,tp,fp,fn,tn", {"tp": "hits"}, 'no column "hits"'),
        ("method,a,b,c,d", {"precision": "a", "recall": "z"}, 'no column "z"'),
        ("method,tp,fp,fn,tn", {"hits": "tp"}, "not a role"),
        ("method,tp,fp,fn,recall", {"tp": "tp", "recall": "recall"}, "either counts or rates"),
    ],
)
def test_unclear_columns_are_refused(refusal, header, columns, words):
    assert words in refusal(f"{header} // a,1,1,1,1", columns=columns)


@pytest.mark.parametrize(
    "table",
    [
        "id;PPV (95% CI);Sensitivity (95 % CI);p // a;.9 (.8-1);.5 (.4-.6);.01",
        "id;PPV, % [95% CI];Sensitivity, % [95% CI] // a;90 [80, 95];50 [40, 60]",
        "id;Precision (mean ± std);Recall (mean ± std) // a;.9 ± .1;.5 ± .1",
        "id;Precision, mean (SD);Recall, mean (SD) // a;.9 (.1);.5 (.1)",
        "id;Precision (mean);Precision (95% CI);Recall (mean);Recall (95% CI) // a;.9;.1;.5;.1",
        "id;Precision (IoU>50%);Recall (IoU>50%) // a;.9;.5",
        "id;TP;FP/image;FN;Precision;Recall // a;9;0.02;9;.9;.5",
    ],
)
def test_spreads_and_units_in_headings(read, content, table):
    assert content(read(table)) == {"a": (0.9, 0.5)}


def test_false_alarms_for_each_scan_are_not_a_count(refusal):
    assert "the same cases" in refusal("id,TP,FPs/scan,FN // a,9,0.02,9")


@pytest.mark.parametrize("side", ["TP.baseline", "TP-call"])
def test_two_kinds_of_true_positives_give_no_one_count(read, refusal, content, side):
    table = f"caller,TP,{side},FP,FN,precision,recall // a,95,90,5,10,.95,.9"
    assert content(read(table)) == {"a": (0.95, 0.9)}
    assert f"tp={side}" in refusal(f"caller,TP,{side},FP,FN // a,95,90,5,10")
