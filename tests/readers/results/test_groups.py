import pytest

from betastar import InputError, read_groups, read_leaderboard

FOLDS = "method,fold,tp,fp,fn // a,1,1,2,3 // b,1,2,2,2 // a,2,1,2,3 // a,3,4,0,0 // a,Total,6,4,6"


def test_a_name_with_different_results_is_ambiguous(refusal):
    message = refusal(FOLDS)
    assert all(words in message for words in ['"a" appears 4 times', "--by fold", "--repeats sum"])


def test_other_labels_are_offered_as_groups(refusal):
    assert "--by set_name " in refusal(
        "model,set_name,p,r // a,x,.9,.5 // a,y,.8,.5 // a,z,.7,.5 // b,x,.6,.5"
    )


def test_a_sum_counts_equal_rows_but_no_totals(read, content):
    board = read(FOLDS, repeats="sum")
    assert content(board) == {"a": (6, 4, 6), "b": (2, 2, 2)}
    assert any("fewer rows" in note and note.endswith('"b".') for note in board.notes)
    assert any("different numbers of positives" in note for note in board.notes)


def test_rates_cannot_be_summed(refusal):
    assert "Only counts" in refusal("method,p,r // a,.9,.5 // a,.8,.7", repeats="sum")


def test_kept_repeats_are_numbered(read):
    assert read("method,p,r // a,.9,.5 // a,.8,.7 // b,.1,.1", repeats="keep").names == ("a", "a (2)", "b")


def test_exact_repeats_are_listed_once(read):
    board = read("method,p,r // b,,0 // a,.9,.5 // b,,0 // a,.90,.5")
    assert board.names == ("b", "a")
    assert "2 rows that repeated" in board.notes[1]


def test_where_takes_either_value_of_one_column_and_all_columns(read, content):
    where = [("fold", "1.0"), ("Fold", "3"), ("method", "A")]
    assert content(read(FOLDS, where=where, by="fold")) == {"1": {"a": (1, 2, 3)}, "3": {"a": (4, 0, 0)}}


def test_where_spares_the_rows_it_leaves_out(read):
    assert read("method,ok,p,r // a,yes,.9,.5 // b,no,what,.7", where={"ok": "yes"}).names == ("a",)


def test_where_and_by_name_what_there_is(refusal):
    assert '"1", "2", "3"' in refusal(FOLDS, where=[("fold", "1"), ("fold", "9")])
    assert '"fold"' in refusal(FOLDS, where={"split": "1"})
    assert '"fold"' in refusal(FOLDS, by="split")


def test_groups_that_cannot_be_ranked_are_skipped(read):
    groups = read("method,set,tp,fp,fn // a,x,0,2,0 // a,y,1,2,3 // a,z,,, // Notes below", by="set")
    assert [key for key, _ in groups.boards] == [{"set": "y"}]
    assert [skipped.group for skipped in groups.skipped] == [{"set": "x"}, {"set": "z"}]


def test_each_reader_gives_its_own_kind():
    records = [{"method": "a", "set": own, "p": 0.9, "r": 0.5} for own in "xy"]
    assert len(read_groups(records, by="set").boards) == 2
    with pytest.raises(InputError, match="read_groups"):
        read_leaderboard(records, by="set")
    with pytest.raises(InputError, match="by="):
        read_groups(records)


def files(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text.replace(" // ", "\n"))
    return [folder / name for name in texts]


def test_files_may_differ_in_format_and_spelling(read_any, tmp_path, content):
    texts = {
        "one.csv": "Model;Recall;Prec. // a;50;90",
        "two.json": '[{"name": "b", "tp": 1, "fp": 1, "fn": 3}]',
    }
    assert content(read_any(files(tmp_path, texts))) == {"a": (0.9, 0.5), "b": (0.5, 0.25)}


@pytest.mark.parametrize("paths", [("a.json", "b.json"), ("a/scores.json", "b/scores.json")])
def test_a_file_names_the_method_that_it_does_not(read_any, tmp_path, paths):
    texts = dict.fromkeys(paths, '{"device": "cpu", "metrics": {"precision": 0.9, "recall": 0.5}}')
    assert read_any(files(tmp_path, texts)).names == ("a", "b")


def test_files_of_other_methods_keep_their_unheaded_names(read_any, tmp_path):
    texts = {"x.csv": ",p,r // a,.9,.5 // b,.8,.7", "y.csv": ",p,r // c,.9,.5 // d,.8,.7"}
    assert read_any(files(tmp_path, texts)).names == ("a", "b", "c", "d")


def test_files_may_be_groups(read_any, tmp_path, content):
    paths = files(tmp_path, {"x.csv": "method,p,r // a,.9,.5", "y.csv": "method,p,r // a,.8,.7"})
    assert content(read_any(paths, by="file")) == {"x": {"a": (0.9, 0.5)}, "y": {"a": (0.8, 0.7)}}
    with pytest.raises(InputError, match=r"by=\['file'\]"):
        read_any(paths)


def test_an_error_names_its_own_file(read_any, tmp_path):
    paths = files(tmp_path, {"x.csv": "method,p,r // a,.9,.5", "y.csv": "method,p,r // b,?,.7"})
    with pytest.raises(InputError, match=r'y\.csv: row 2, "b"'):
        read_any(paths)


def test_cdnet_statistics(read_any, tmp_path, content):
    text = "cm video road day {0} 2 3 4 0 // cm video road night 1 1 1 1 0 // cm category road 9 9 9 9 0"
    paths = files(tmp_path, {"a/stats.txt": text.format(5), "b/stats.txt": text.format(6)})
    assert content(read_any(paths, by="video"))["day"] == {"a": (5, 2, 3, 4), "b": (6, 2, 3, 4)}
    assert content(read_any(paths, repeats="sum")) == {"a": (6, 3, 4, 5), "b": (7, 3, 4, 5)}


def test_a_label_that_is_filled_in_is_noted(read):
    found = read("model,set,tp,fp,fn // a,x,9,1,2 // b,,8,2,2 // a,y,7,1,2", by="set")
    assert any("label above" in note for note in found.notes)


def test_a_row_outside_every_group_is_asked_about(readings):
    found = readings("set,model,p,r // ,a,.9,.5 // x,b,.8,.7 // y,c,.7,.7", by="set")
    assert [len(found[answer].boards) for answer in ("keep", "where")] == [3, 2]


@pytest.mark.parametrize("heading", ["Data set", "params.dataset_name", "Task", "test_set", "Benchmark"])
@pytest.mark.parametrize("between", [0, 40])
def test_methods_of_different_data_sets_are_asked_about(readings, content, heading, between):
    settings, cells = "".join(f"s{number}," for number in range(between)), "1," * between
    found = readings(f"model,{settings}{heading},p,r // a,{cells}1,.9,.5 // b,{cells}2,.8,.7")
    assert content(found["by"]) == {"1": {"a": (0.9, 0.5)}, "2": {"b": (0.8, 0.7)}}
    assert found["repeats"].names == ("a", "b")


@pytest.mark.parametrize(
    "table",
    [
        "model,dataset,p,r // a,Test set,.9,.5 // b,Test Set,.8,.7",
        "model,dataset,p,r // a,CoNLL-03,.9,.5 // b,conll03*,.8,.7",
        "model,dataset,p,r // a,x,.9,.5 // b,-,.8,.7",
        "model,task_id,p,r // a,x,.9,.5 // b,y,.8,.7",
        "model,subset,p,r // a,all features,.9,.5 // b,top 10,.8,.7",
        "model,config.train.split,p,r // a,x,.9,.5 // b,y,.8,.7",
        "model,Training set,p,r // a,x,.9,.5 // b,y,.8,.7",
        "model,split,p,r // a,0.2,.9,.5 // b,0.3,.8,.7",
        "dataset,recipe,p,r // x,a,.9,.5 // x,b,.8,.7",
        "model,p,r // Baselines,, // a,.9,.5 // Ours,, // b,.8,.7",
    ],
)
def test_methods_of_one_data_set_are_ranked(read, table):
    assert read(table).names == ("a", "b")


def test_data_sets_that_were_asked_for_are_ranked_together(read):
    board = read("model,dataset,p,r // a,x,.9,.5 // b,y,.8,.7 // c,z,.7,.8", where={"dataset": ["x", "y"]})
    assert board.names == ("a", "b")
    assert '"dataset"' in board.notes[-1]


def test_data_sets_are_compared_within_each_group(read):
    groups = read("model,line,dataset,p,r // a,1,x,.9,.5 // b,1,x,.8,.7 // a,2,y,.9,.5", by="line")
    assert groups.notes[1:] == ()


def test_runs_may_span_data_sets_if_every_method_has_each(read, refusal):
    table = "model,seed,dataset,p,r // a,1,x,.9,.5 // a,2,y,.8,.7 // b,1,x,.9,.5 // b,2,{},.8,.7"
    assert '"dataset"' in read(table.format("y"), runs="seed").notes[1]
    assert "--by dataset" in refusal(table.format("x"), runs="seed")


def test_tables_with_no_titles_are_offered_as_groups(readings):
    assert len(readings("One,p,r // a,.9,.5 // Two,p,r // a,.8,.7")["by"].boards) == 2


def test_a_total_takes_no_group_from_the_row_above(read):
    found = read("model,set,tp,fp,fn // a,x,9,1,2 // a,y,8,2,2 // Total,,17,3,4", by="set")
    assert found.notes[1:] == ('Left out 1 row of totals or averages: "Total".',)


def test_rows_are_added_up_by_method_and_not_by_run(read, content):
    table = "pipeline,tp,fp,fn,run_id // a,5,1,1,r1 // b,2,0,4,r1 // b,3,0,3,r2"
    assert content(read(table, repeats="sum")) == {"a": (5, 1, 1), "b": (5, 0, 7)}


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("json", '[{{"device": "{}", "p": 0.9, "r": {}}}]'),
        ("log", "Results on {}: precision=0.9 recall={}"),
        ("csv", "split,device,p,r\ntest,{},0.9,{}"),
    ],
)
def test_files_of_one_result_go_by_their_names_and_not_by_a_setting(read_any, tmp_path, suffix, text):
    texts = {f"x.{suffix}": text.format("cpu", 0.5), f"y.{suffix}": text.format("cuda", 0.7)}
    assert read_any(files(tmp_path, texts)).names == ("x", "y")


def test_an_object_goes_by_its_file_whether_or_not_others_come_with_it(read):
    assert read('{"device": "cpu", "precision": 0.9, "recall": 0.5}', "a.json").names == ("a",)


def test_a_method_with_one_group_has_that_as_its_mean(read):
    table = "method,set,p,r // a,x,.9,.5 // a,y,.7,.7 // a,Mean,.8,.6 // b,x,.6,.9 // b,Mean,.6,.9"
    assert [key["set"] for key, _ in read(table, by="set").boards] == ["x", "y"]


def test_a_table_may_be_read_alone_where_only_it_has_what_tells_repeats_apart(refusal):
    tables = "# One // |model|line|p|r| // |-|-|-|-| // |a|x|.9|.5| // |a|y|.8|.7| //  // "
    tables += "# Two // |id|p|r| // |-|-|-| // |a|.9|.5|"
    assert "--where table=One" in refusal(tables, "t.md")
    assert "--by line" in refusal(tables, "t.md", where={"table": "One"})
