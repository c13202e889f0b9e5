import io
import json
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import betastar
from betastar.readers.formats import bulk

AB = {"a": (0.9, 0.5), "b c": (0.8, 0.7)}
FRAME = pd.DataFrame({"model": list(AB), "precision": [0.9, 0.8], "recall": [0.5, 0.7]})
RECORDS = FRAME.to_dict("records")
KEYED = FRAME.set_index("model").to_dict("index")

TEXTS = {
    **{f"separator {own!r}": FRAME.to_csv(sep=own, index=False) for own in ",;\t| "},
    **{f"line end {own!r}": FRAME.to_csv(lineterminator=own) for own in ["\r\n", "\r"]},
    **{f"json {own}": FRAME.to_json(orient=own) for own in ["records", "columns", "index", "split", "table"]},
    "european": "\ufeffsep=;\nmodel;Precision, %;Recall, %\na;90,0;50,0\nb c;80,0;70,0",
    "spaces after commas": 'model, precision, recall\n"a", 0.9, 0.5\n "b c", 0.8, 0.7,,\n   \n',
    "cell of two lines": 'model,"precision\n(test)","recall\n(test)"\na,0.9,0.5\nb c,0.8,0.7',
    "printed": FRAME.set_index("model").rename_axis(None).to_string(),
    "printed with an index": FRAME.to_string(),
    "pasted": "Model P R\na 0.9 0.5\nb c 0.8 0.7",
    "pasted with spreads": "Table 2\nModel P (%) R (%)\na 90 ± 1 50±1\nb c 80.0 ±1.1 70 (1.2)",
    "pasted with no heading for names": "P R\na 0.9 0.5\nb c 0.8 0.7",
    "markdown with a row indented": "|model|p|r|\n|-|-|-|\n     |a|.9|.5|\n|b c|.8|.7|",
    "html with no tr": "<table><th>model<th>p<th>r</tr><td>a<td>.9<td>.5</tr><td>b c<td>.8<td>.7</table>",
    "pasted with sizes": "Model name Size P R F1 score\na 110M .9 .5 .64\nb c 7B .8 .7 .75",
    "blocks with times": "\n".join(
        f"2026-01-01 10:00:00,123 INFO {key}: {value}" for row in RECORDS for key, value in row.items()
    ),
    "log with times": "10:00:01 INFO a p=0.9 r=0.5\n[2026-01-01 10:00:02,5] b c p=0.8 r=0.7",
    "last remark left off": "model,p,r,note\na,.9,.5,new\nb c,.8,.7",
    "markdown with a gap": "|model|p|r|\n|-|-|-|\n|a|.9|.5|\n\n|b c|.8|.7|\n\n|flag|use|\n|-|-|\n|v|talk|",
    "from R": '"model" "precision" "recall"\n"1" "a" 0.9 0.5\n"2" "b c" 0.8 0.7',
    "boxed": "+--+--+--+\n| model | p | r |\n+==+==+==+\n| a | .9 | .5 |\n| b c | .8 | .7 |\n+--+--+--+",
    "fenced": f"```csv\n{FRAME.to_csv(index=False)}```",
    "json lines": FRAME.to_json(orient="records", lines=True),
    "json keyed": json.dumps(KEYED | {"failed": None}),
    "json wrapped": json.dumps({"name": "cup", "meta": {"year": 1}, "results": RECORDS}),
    "json keyed and wrapped": json.dumps({"results": KEYED}),
    "json nested": json.dumps({name: {"metrics": own, "params": {"k": 1}} for name, own in KEYED.items()}),
    "json lists": json.dumps(FRAME.to_dict("list")),
    "json rows": json.dumps([list(FRAME), *FRAME.to_numpy().tolist()]),
    "json long": FRAME.melt("model").to_json(orient="records"),
    "markdown": "# Cup\n\nmodel|P|R\n---|--:|:-:\n[a](x.md) | **.9** | .5<sup>1</sup>\n`b c` | .8 | _.7_",
    "labelled values": "Results:\na   precision=0.9 ± 0.1  recall=0.5 ± 0.1\nb c   precision=0.8  recall=0.7",
    "log lines": "a: P: 0.9, R: 0.5, F1: 0.6\nstarting b\nb c: P: 0.8, R: 0.7, F1: 0.7",
    "html": FRAME.to_html(),
    "latex": FRAME.to_latex(index=False),
    "latex by hand": "\\begin{tabular}{l|cc}\\hline\nModel & P (\\%) & R (\\%) \\\\ \\hline % best\n"
    "a~\\cite{x} & \\textbf{90} & $50 \\pm 1$ \\\\\n\\emph{b c} & 80 & 70\n\\end{tabular}",
}


@pytest.mark.parametrize("kind", TEXTS)
def test_text_is_known_by_its_content(read, content, kind):
    assert content(read(TEXTS[kind], "results.txt")) == AB


@pytest.mark.parametrize(
    "kind", [kind for kind in TEXTS if kind.split()[0] not in ("json", "html", "latex", "blocks")]
)
def test_a_large_file_is_read_as_a_small_one(read, monkeypatch, kind):
    small = read(TEXTS[kind], "results.txt")
    monkeypatch.setattr(bulk, "LARGE", 0)
    large = read(TEXTS[kind], "results.txt")
    assert (large.names, large.recall.tolist(), large.notes) == (
        small.names,
        small.recall.tolist(),
        small.notes,
    )


@pytest.mark.parametrize("large", [0, bulk.LARGE])
@pytest.mark.parametrize("row", ["b,.8,.7,.7", "b,0,7,0,8,0,7,0,7"])
def test_a_row_that_does_not_fit_its_header_is_refused(refusal, monkeypatch, large, row):
    monkeypatch.setattr(bulk, "LARGE", large)
    assert 'Row 3 ("b") has' in refusal(f"model,f1,p,r,acc // a,.6,.9,.5,.7 // {row}")


def test_half_a_record_is_an_error(refusal):
    assert '"b": recall is missing' in refusal('{"a": {"p": 0.9, "r": 0.5}, "b": {"p": 0.8}}', "results.json")


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_workbooks(read_any, tmp_path, content, suffix):
    path = tmp_path / f"results.{suffix}"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Our cup"]}).to_excel(book, sheet_name="Notes")
        FRAME.to_excel(book, sheet_name="Day", startrow=2, startcol=1)
        FRAME.assign(model=[7, 8]).to_excel(book, sheet_name="Night", index=False)
    assert content(read_any(path)) == {"Day": AB, "Night": {"7": AB["a"], "8": AB["b c"]}}
    assert content(read_any(path, sheet="day")) == AB
    with pytest.raises(betastar.InputError, match='"Notes", "Day" and "Night"'):
        read_any(path, sheet="Dusk")


def test_a_workbook_means_what_it_shows(read_any, tmp_path, content):
    book = openpyxl.Workbook()
    for row in [["Set", "Model", "P (%)", "R (%)"], ["x", "a", 0.9, 0.5], [None, "b c", 0.8, 0.7]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.copy_worksheet(book.active).sheet_state = "hidden"
    book.save(tmp_path / "results.xlsx")
    assert content(read_any(tmp_path / "results.xlsx", by="set")) == {"x": AB}


def test_cells_that_span(read, content):
    page = """<table><tr><th rowspan=2>Set<th rowspan=2>Model<th colspan=2>day<th colspan=2>night
        <tr><th>P<th>R<th>P<th>R <tr><td rowspan=2>x<td>a<td>.9<td>.5<td colspan=2>ran 24 h
        <tr><td>b<br>c<td>.8<sub>0.1</sub><td>.7<td>.1<td>.2</table>"""
    assert content(read(page, "page.html", by="set")) == {"x, day": AB, "x, night": {"b c": (0.1, 0.2)}}


def test_the_tables_of_a_page_are_groups_under_their_titles(read, content):
    table = "|model|p|r|\n|-|-|-|\n|a|.9|.5|\n|b c|.8|.7|"
    page = f"## Day\n{table}\n\n## Night\nIn rain:\n\n{table}\n\nIn fog:\n\n{table}\n\n|flag|\n|-|\n|v|"
    assert content(read(page, "README.md")) == {"Day": AB, "In rain": AB, "In fog": AB}
    assert content(read(page, "README.md", where={"table": "day"})) == AB


def test_json_of_two_levels_asks_which_are_the_groups(read, refusal, content):
    nested = json.dumps({"x": KEYED, "y": KEYED | {"a": {"precision": 0.1, "recall": 0.2}}})
    assert "--by" in refusal(nested, "results.json")
    assert content(read(nested, "results.json", by="key"))["x"] == AB
    assert content(read(json.dumps({"x": RECORDS, "y": RECORDS}), "results.json", by="group"))["y"] == AB


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.set_index("model").rename_axis(None),
        FRAME.set_index("model").T,
        FRAME.convert_dtypes().reindex([0, 5, 1]),
        FRAME.astype({"model": "category", "precision": "float32", "recall": "float32"}),
        pd.DataFrame([["Cup", None, None], list(FRAME), *FRAME.to_numpy().tolist()]),
        pl.DataFrame(RECORDS),
        pl.LazyFrame(RECORDS).cast({"model": pl.Categorical, "recall": pl.Decimal(3, 2)}),
        pl.DataFrame(RECORDS).select("model", metrics=pl.struct("precision", "recall")),
        RECORDS,
        KEYED,
        {"model": np.array(list(AB)), "p": np.array([0.9, 0.8]), "r": FRAME["recall"]},
    ],
)
def test_frames_and_records(read_any, content, frame):
    assert content(read_any(frame)) == AB


def test_a_frame_s_upper_headings_are_groups(read_any, content):
    frame = pd.concat(dict.fromkeys("xy", FRAME.set_index("model")), axis=1)
    assert content(read_any(frame)) == {"x": AB, "y": AB}


def test_parquet_and_standard_input(read_any, tmp_path, monkeypatch, content):
    pl.DataFrame(RECORDS).write_parquet(path := tmp_path / "results.parquet")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert content(read_any(path)) == content(read_any("-")) == AB


@pytest.mark.parametrize("form", ["csv", "json", "markdown", "latex"])
def test_a_ranking_reads_back(read, content, form):
    board = betastar.Leaderboard.from_precision_recall([0.9, 0.8], [0.5, 0.7], names=["=a", "b_c & 5%"])
    assert content(read(betastar.render(betastar.rank(board), form), "ranking.txt")) == content(board)


def test_a_small_file_needs_no_heavy_library(tmp_path):
    FRAME.to_csv(path := tmp_path / "results.csv")
    code = "import sys, betastar; betastar.read_leaderboard(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, check=True)
    assert not {"polars", "narwhals", "selectolax", "python_calamine"} & set(loaded.stdout.split())


def test_scikit_learns_printed_report(read, content):
    from sklearn.metrics import classification_report

    text = classification_report([0, 0, 1, 1], [0, 1, 1, 1], target_names=["cat", "big dog"])
    assert content(read(text, "report.txt")) == {"cat": (1, 0.5), "big dog": (0.67, 1)}


def test_a_schema_beside_the_records_gives_no_names(read):
    text = '{"schema": {"primaryKey": ["index"]}, "data": [{"index": "a", "p": 1, "r": 1}, '
    assert read(text + '{"index": "b", "p": 1, "r": 1}]}', "table.json").names == ("a", "b")


def test_a_footnote_letter_is_no_part_of_a_number(read, content):
    text = "|model|P|R| // |-|-|-| // |v2<sub>b</sub>|90<sup>a</sup>|50|"
    assert content(read(text, "README.md")) == {"v2b": (0.9, 0.5)}


def test_the_row_that_pandas_gives_to_the_name_of_its_index(read):
    board = read(",precision,precision,recall,recall // ,mean,std,mean,std // model,,,, // a,.9,.1,.5,.1")
    assert board.notes == (
        'Read names from "model", precision from "precision (mean)" and recall from "recall (mean)".',
    )


def test_latex_names_keep_their_macros_and_numbers_lose_their_padding(read, content):
    rows = r"Model & P & R \\ $\alpha$-net & {\color{blue} 80} & \phantom{1}7.5 \\ \ours & 90 & 50 \\"
    text = rf"\begin{{tabular}}{{lcc}} {rows} \end{{tabular}}"
    assert content(read(text, "paper.tex")) == {
        "\N{GREEK SMALL LETTER ALPHA}-net": (0.8, 0.075),
        "ours": (0.9, 0.5),
    }


def test_a_typed_percentage_does_not_rescale_the_cells_around_it(read_any, tmp_path, content):
    FRAME.assign(precision=[0.9, "80%*"]).to_excel(tmp_path / "results.xlsx")
    assert content(read_any(tmp_path / "results.xlsx")) == AB


def test_a_pasted_name_may_hold_numbers_but_not_a_lost_spread(read, refusal):
    assert read("Model P R // GPT 3.5 90 50 // Llama 2 (7B, chat) 80 70 // c 70 70").names == (
        "GPT 3.5",
        "Llama 2 (7B, chat)",
        "c",
    )
    assert 'Row 3 ("c 80 70")' in refusal("Model P R F1 // a b 90 50 64 // c 80 70")
    assert "may be missing" in refusal("Model P R // a .9 .5 .6 // b .8 .7 .7")
    assert "Row 2" in refusal("Model P R // a 90.1 0.3 50.2 0.4 // b 80.1 0.2 70.3 0.1")


def test_a_blank_in_json_takes_no_label_from_above(read, content):
    records = [{"set": "x", **RECORDS[0]}, {"set": None, **RECORDS[1]}]
    assert content(read(json.dumps(records), "t.json", by="set")) == {
        "x": {"a": AB["a"]},
        "": {"b c": AB["b c"]},
    }


def test_a_list_takes_no_name_from_the_key_before_it(readings):
    text = json.dumps({"mine": KEYED["a"], "data": {"rows": 9}, "others": list(KEYED.values())})
    assert {board.names for board in readings(text, "t.json").values()} == {
        ("mine",),
        ("mine", "row 3", "row 4"),
    }


@pytest.mark.parametrize("between", ["b", "WINNER: a", ""])
def test_blocks_of_a_log_need_a_line_that_names_them(refusal, between):
    log = f"a // Precision: 0.9 // Recall: 0.5 // {between} // Precision: 0.8 // Recall: 0.7 // Best model: b"
    assert "Model: svm" in refusal(log, "t.log")


def test_a_name_after_its_block_names_no_other(refusal):
    assert "Model: svm" in refusal("P: 0.9 // R: 0.5 // Model: a // P: 0.8 // R: 0.7 // Model: b", "t.log")


def test_the_header_may_be_named(read, refusal, content):
    assert content(read("precision,recall,notes // model,r,p // a,.5,.9 // b c,.7,.8", header=2)) == AB
    columns = {"precision": "column 2", "recall": "column 3"}
    assert content(read("a,.9,.5 // b c,.8,.7", header="none", columns=columns)) == AB
    assert "no row 9" in refusal(TEXTS["pasted"], header=9)
    assert "--header" in refusal(TEXTS["pasted"], header="first")


def test_a_glossary_is_no_results_table(read, content):
    page = "|a|b|c| // |-|-|-| // |x|SEN|P(f)| //  // |model|p|r| // |-|-|-| // |a|.9|.5| // |b c|.8|.7|"
    assert content(read(page, "README.md")) == AB


def test_statistics_as_json_keys_make_no_groups(read, content):
    scores = {
        name: {rate: {"std": 0.1, "mean": mean} for rate, mean in rates.items()}
        for name, rates in KEYED.items()
    }
    assert content(read(json.dumps(scores), "t.json")) == AB


BEST = {"best_model": "a", "precision": 0.6, "recall": 0.4}


@pytest.mark.parametrize(
    "others",
    [
        {"models": KEYED},
        {"runs": RECORDS},
        {"per_model": KEYED},
        {"per_prompt": KEYED},
        {"all": RECORDS},
        {"comparison": FRAME.to_dict("list")},
        {"results": {name: {"metrics": rates} for name, rates in KEYED.items()}},
    ],
)
@pytest.mark.parametrize(
    "wrapped", [lambda record: record, lambda record: [record], lambda record: {"x": record}]
)
def test_results_within_a_record_that_has_its_own_are_asked_about(read, refusal, content, others, wrapped):
    text = json.dumps(wrapped(BEST | {"best_model": "z"} | others))
    assert "--where table=nested" in refusal(text, "t.json")
    assert content(read(text, "t.json", where={"table": "nested"})) == AB
    assert list(content(read(text, "t.json", where={"table!": "nested"})).values()) == [(0.6, 0.4)]
    assert len(read(text, "t.json", keep="nested")) == 3


def test_keys_are_methods_if_one_is_the_best_model(read, refusal, content):
    text = json.dumps(BEST | KEYED)
    assert "--where table=nested" in refusal(text, "t.json")
    assert content(read(text, "t.json", where={"table": "nested"})) == AB


@pytest.mark.parametrize(
    ("others", "names"),
    [
        ({"baselines": KEYED}, {*AB}),
        ({"baselines": RECORDS}, {*AB}),
        ({"baseline": KEYED["a"]}, {"baseline"}),
    ],
)
def test_baselines_beside_wrapped_results_are_asked_about(readings, others, names):
    text = json.dumps([{"model": "z", "metrics": {"precision": 0.6, "recall": 0.4}, **others}])
    assert set(readings(text, "t.json")["keep"].names) == {"z", *names}


def test_nested_results_keep_the_data_set_of_their_record(read, content):
    text = json.dumps([{"dataset": name, **BEST, "models": RECORDS} for name in "xy"])
    assert content(read(text, "t.json", where={"table": "nested"}, by="dataset")) == {"x": AB, "y": AB}


@pytest.mark.parametrize(
    "parts",
    [
        {"per_class": KEYED},
        {"per_language": KEYED},
        {"folds": [BEST | {"fold": fold} for fold in (1, 2)]},
        {"results": [KEYED["a"] | {"id": case} for case in (1, 2)]},
        {"details": {"files": [KEYED["a"]]}},
        {"config": {"r": 8, "p": 0.1}},
        {"targets": KEYED["a"]},
        {"strict": KEYED["a"], "partial": KEYED["b c"]},
        {"results": {"precision": [0.9, 0.8], "recall": [0.5, 0.7], "cut": [0.5]}},
        {"precision_per_class": [0.9, 0.8], "recall_per_class": [0.5, 0.7]},
        {"sweep": {"precision": [0.9, 0.8], "recall": [0.5, 0.7], "cut": [0.5]}},
    ],
)
def test_a_breakdown_of_a_record_is_named_and_not_asked_about(read, content, parts):
    board = read(json.dumps(BEST | parts), "t.json")
    assert content(board) == {"a": (0.6, 0.4)}
    assert next(iter(parts)) in board.notes[1]


def test_a_file_with_no_nested_results_is_ranked_beside_one_with_them(cli, tmp_path):
    for name, record in {"x": KEYED["a"], "y": KEYED["b c"] | {"baseline": KEYED["a"]}}.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(record))
    found = cli.readings("rank", *sorted(tmp_path.iterdir()), questions=1)
    names = [{row["method"] for row in verdict["ranking"]} for verdict in found]
    assert names == [{"baseline"}, {"x", "y"}, {"baseline", "x", "y"}]


def test_remarks_after_the_results_of_a_log_are_no_blocks(read, content):
    log = "precision: 0.9 // recall: 0.5 // COUNTER: reads // hits: 17 // COUNTER: writes // hits: 3"
    assert content(read(log, "a.log")) == {"a": AB["a"]}


def test_keyed_records_with_no_known_heading_have_their_columns_listed(refusal):
    assert '"key" and "hits"' in refusal('{"a": {"hits": 3}, "b": {"hits": 4}}', "t.json")


def test_inner_keys_are_offered_as_names(refusal):
    assert "--column method=subkey" in refusal(json.dumps({"best": KEYED["a"], "models": KEYED}), "t.json")
