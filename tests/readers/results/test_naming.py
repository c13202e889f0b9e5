from datetime import date

import pytest


@pytest.mark.parametrize(
    ("table", "names"),
    [
        ("method,p,r // null,.9,.5 // NA,.8,.7 // 007,.7,.9 // 1e3,.6,.9", ("null", "NA", "007", "1e3")),
        ("id,model,p,r // 1,a,.9,.5 // 2,b,.8,.7", ("a", "b")),
        ("model,run_name,p,r // svm,a,.9,.5 // svm,b,.8,.7", ("a", "b")),
        ("TEAMID,RUNID,p,r // x,a,.9,.5 // x,b,.8,.7", ("a", "b")),
        ("Name,Run ID,p,r // ,a,.9,.5 // ,b,.8,.7", ("a", "b")),
        ("when,f1,recipe,p,r // 2026-01-01,.6,a,.9,.5 // 2026-01-02,.7,b,.8,.7", ("a", "b")),
        ("threshold,p,r,f1 // 0.50,.9,.5,.6 // 0.25,.8,.7,.7", ("0.50", "0.25")),
        ("when,p,r,f1 // 3 Jan 2026,.9,.5,.6 // 4 Jan 2026,.8,.7,.7", ("row 2", "row 3")),
        ("method,p,r // '=1+1,.9,.5 // 'tis,.8,.7", ("=1+1", "'tis")),
        ("method,p,r // Mean Teacher,.9,.5 // Max Planck,.8,.7", ("Mean Teacher", "Max Planck")),
        ("Name,Run ID,model,p,r // a,x1,svm,.9,.5 // b,x2,svm,.8,.7", ("a", "b")),
        ("recipe,venue,p,r // a,x,.9,.5 // b,y,.8,.7", ("a", "b")),
        (",venue,p,r // a,x,.9,.5 // b,y,.8,.7", ("a", "b")),
        ("method,pooling,p,r // a,mean,.9,.5 // b,sum,.8,.7", ("a", "b")),
    ],
)
def test_names(read, table, names):
    assert read(table).names == names


@pytest.mark.parametrize(
    "row",
    [
        "1,Totals",
        "1,**Mean**",
        "1,macro avg",
        "1,OVERALL:",
        "1,Average (all teams)",
        "1,Mean (n=12)",
    ],
)
def test_a_summary_is_no_method(read, row):
    board = read(f"no,method,tp,fp,fn // 1,a,1,2,3 // {row},1,2,3")
    assert board.names == ("a",)
    assert "totals or averages" in board.notes[1]


def test_a_total_stays_one_when_the_rows_that_it_sums_are_left_out(read):
    table = "method,tp,fp,fn // a,9,2,3 // b,8,1,4 // Mean,6,1,6 // c,1,0,11"
    assert read(table, where={"method!": "c"}).names == ("a", "b")


def test_a_group_column_never_names(read, content):
    groups = read("set name,model,p,r // x,a,.9,.5 // y,a,.8,.7 // Average,a,.85,.6", by="Set Name")
    assert content(groups) == {"x": {"a": (0.9, 0.5)}, "y": {"a": (0.8, 0.7)}}


def test_a_serial_number_does_not_beat_a_name_that_is_enough(read):
    groups = read("id,set,model,p,r // 1,x,a,.9,.5 // 2,x,b,.8,.7 // 3,y,a,.9,.5 // 4,y,b,.8,.7", by="set")
    assert [board.names for _, board in groups.boards] == [("a", "b")] * 2


def test_several_columns_may_make_a_name(read, refusal):
    table = "model,backbone,p,r // a,big,.9,.5 // a,small,.8,.7 // b,big,.7,.9"
    assert "--column method=model+backbone" in refusal(table)
    assert read(table, columns={"method": "model+backbone"}).names == ("a big", "a small", "b big")


def test_a_total_does_not_take_the_name_above(readings):
    table = "no,team,tp,fp,fn // 1,a,5,1,5 // 2,b,7,4,3 // Total,,12,5,8 // * late,,,,"
    assert readings(table, repeats="sum")["where"].counts.tp.tolist() == [5, 7]


def test_an_empty_part_of_a_name_is_not_taken_from_the_row_above(read):
    table = "model,extra,p,r // a,crf,.9,.5 // ,tta,.8,.7 // b,,.7,.9"
    assert read(table, columns={"method": "model+extra"}).names == ("a crf", "a tta", "b")


@pytest.mark.parametrize("last", ["18,2,4", "9,1,3"])
def test_a_row_with_no_name_is_asked_about(readings, last):
    found = readings(f"team,tp,fp,fn // a,10,2,1 // b,8,0,3 // ,{last}")
    assert (found["keep"].names, found["where"].names) == (("a", "b", "row 4"), ("a", "b"))


def test_names_that_repeat_do_not_give_way_to_another_column(readings):
    assert next(iter(readings("model,team,p,r // svm,a,.9,.5 // svm,b,.8,.7"))) == "columns"


def test_a_pair_can_be_left_out(read):
    table = "team,x P,x R,y P,y R,Overall P,Overall R // a,.9,.5,.7,.7,.8,.6"
    assert len(read(table, where={"pair!": "Overall"}).boards) == 2
    assert len(read(table, where={"pair": ["x", "y"]}).boards) == 2


def test_another_column_is_offered_where_names_are_missing(read, readings):
    table = "topic,kind,p,r,id // a,x,.9,.5, // b,x,.8,.7, // c,y,.6,.6,late"
    assert readings(table)["columns"].names == ("a", "b", "c")


def test_a_row_that_cannot_be_read_may_be_left_out(readings, refusal):
    table = "model,p,r // a,.9,.5 // b and c,.8 .7,.7 .6 // d,see .6,.6"
    assert readings(table)["where"].names == ("a",)
    assert "--where" not in refusal("model,p,r // a,.9 .8,.5")


def test_a_leading_number_that_comes_again_is_offered_as_groups(refusal):
    table = "line,model,p,r // 3,a,.9,.5 // 4,a,.8,.5 // 5,a,.7,.5 // 3,b,.6,.5"
    assert "--by line" in refusal(table)


@pytest.mark.parametrize("cells", [([64, 32], [64]), (date(2024, 1, 1), date(2024, 1, 2))])
def test_lists_and_dates_name_no_methods(read_any, cells):
    rows = [{"x": cell, "recipe": name, "p": 0.9, "r": 0.5} for cell, name in zip(cells, "ab", strict=True)]
    assert read_any(rows).names == ("a", "b")
