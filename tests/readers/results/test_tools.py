"""Tables as common tools and journals write them."""

# ruff: noqa: E501

import openpyxl
import pandas as pd
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from sklearn.metrics import classification_report

AB = {"a": (0.9, 0.5), "b": (0.8, 0.7)}
ABC = "method,precision,recall // a,0.9,0.5 // b,0.8,0.7 // c,0.6,0.9"
WRITTEN = {
    "a block for each model": "Model: a // Precision: 0.9 // Recall: 0.5 //  // Model: b // Precision: 0.8 // Recall: 0.7",
    "a remark after each block": "Model: a // Precision: 0.9 // Recall: 0.5 // Best model: a // Model: b // Precision: 0.8 // Recall: 0.7 // WINNER: b",
    "the same remark again": "Model: a // Precision: 0.9 // Recall: 0.5 // Best: a // Model: b // Precision: 0.8 // Recall: 0.7 // Best: a",
    "YAML": "a: //   precision: 0.9 //   recall: 0.5 // b: //   precision: 0.8 //   recall: 0.7",
    "a title over each line": "== a == // precision=0.9 recall=0.5 // == b == // precision=0.8 recall=0.7",
    "spans": "<table><tr><th>m<th>P<th>R<tr><td>a<td><span>9</span><span>0</span><td>50<tr><td>b<td>80<td>70</table>",
    "logging": "10:00:00 INFO model=a precision=0.9 recall=0.5 // 10:00:01 INFO model=b precision=0.8 recall=0.7",
    "dictionaries": "a {'precision': 0.9, 'recall': 0.5} // b {'precision': np.float64(0.8), 'recall': 0.7}",
    "savetxt": "# model precision recall // a 0.9 0.5 // b 0.8 0.7",
    "tabs that line up": "Model\t\tPrecision\tRecall // a\t\t0.9\t\t0.5 // b\t0.8\t\t0.7",
    "tibble": "  model precision recall //   <chr>     <dbl>  <dbl> // 1 a           0.9    0.5 // 2 b           0.8    0.7",
    "polars": "│ model ┆ precision ┆ recall │ // │ str   ┆ f64       ┆ f64    │ // │ a     ┆ 0.9       ┆ 0.5    │ // │ b     ┆ 0.8       ┆ 0.7    │",
    "tidymodels": "id,.metric,mean,n,std_err // a,precision,.9,5,.01 // a,recall,.5,5,.02 // b,precision,.8,5,.03 // b,recall,.7,5,.04",
    "a number format": "Model,Precision,P,R // a,fp16,0.9,0.5 // b,bfloat16,0.8,0.7",
    "P beside p": "Model,P,R,F1,p // a,0.9,0.5,0.643,0.001 // b,0.8,0.7,0.747,0.4",
    "n (%)": "Model,Sensitivity n (%),PPV n (%) // a,45 (50.0),45 (90.0) // b,56/80 (70),56/70 (80)",
    "a count and its rate": "Model,Sensitivity,PPV // a,45 (50.0%),45 (90.0%) // b,56 (70%),56 (80%)",
    "raised points": "Model,Sensitivity,PPV // a,50·0% (40·1–60·2),90·0% // b,70·0%,80·0%",
    "marks in Markdown": "|m|P|R| // |-|-|-| // |a|$0.9^{1}$|0.5^2^| // |b|0.8$^*$|0.7$^3$|",
}  # fmt: skip


@pytest.mark.parametrize("name", WRITTEN)
def test_each_gives_the_same_two_methods(read, content, name):
    assert content(read(WRITTEN[name], "results.txt")) == AB


def test_a_long_name_may_touch_its_first_value(read, content):
    text = "model  precision  recall // a      0.9        0.5 // a long name 0.8        0.7"
    assert content(read(text, "t.txt")) == {"a": AB["a"], "a long name": AB["b"]}


@pytest.mark.parametrize("kind", ["latex", "html", "string"])
def test_the_headings_of_an_index(read, content, kind):
    frame = pd.DataFrame([(data, name, *AB[name]) for data in "xy" for name in AB])
    frame.columns = ["data", "model", "precision", "recall"]
    text = getattr(frame.set_index(["data", "model"]), f"to_{kind}")()
    assert content(read(text, "t.txt", by="data")) == {"x": AB, "y": AB}


def test_zeros_that_pandas_adds_are_no_precision(read):
    rows = "m,P,R,F1 // a,0.776000,0.410000,0.537000 // b,0.559000,0.880000,0.688000"
    assert [each.method for each in read(rows).mismatches] == ["b"]


@pytest.mark.parametrize("show", [repr, pd.DataFrame._repr_html_])
def test_a_frame_that_is_shown_in_part(refusal, show):
    frame = pd.DataFrame({"model": [f"m{number}" for number in range(99)], "precision": 0.9, "recall": 0.5})
    assert "not shown" in refusal(show(frame), "t.txt")


def test_what_describe_adds_is_no_method(read):
    frame = pd.DataFrame({"precision": [0.776, 0.559, 0.424], "recall": [0.41, 0.88, 0.939]}, [*"abc"])
    assert read(pd.concat([frame, frame.describe()]).to_csv()).names == tuple("abc")


def test_a_heading_of_two_words_over_names_of_two(read):
    text = "Method name  precision  recall // ResNet 50    0.9        0.5 // copper elm   0.8        0.7"
    assert read(text, "t.txt").names == ("ResNet 50", "copper elm")


def test_a_p_value_before_the_recall(refusal):
    assert "--prior" in refusal("Model,p,Recall,Specificity // a,0.001,0.9,0.9 // b,0.4,0.6,0.6")


def test_rows_are_checked_before_they_are_added_up(read):
    rows = "m,TP,FP,FN,Precision // a,45,2,5,0.957 // a,45,3,5,0.5 // b,40,10,10,0.8 // b,40,10,10,0.8"
    assert [(each.method, each.stated) for each in read(rows, repeats="sum").mismatches] == [("a", 0.5)]


def test_a_change_is_no_rate(refusal):
    assert "change from another row" in refusal("Model,P,R // a,80.0,50.0 // b,85.0,51.0 // c,+2.1,+3.0")


def test_each_classification_report_is_a_method(read, content):
    truth, answers = [0, 0, 1, 1], {"svm": [0, 0, 1, 0], "forest": [0, 1, 1, 1]}
    reports = (
        f"{name}\nAccuracy: 0.75\nReport:\n{classification_report(truth, own)}"
        for name, own in answers.items()
    )
    found = content(read("\n".join(reports), "t.log"))
    assert found["1"] == {"svm": (1, 0.5), "forest": (0.67, 1)}


def test_a_readme_with_a_report_a_comparison_and_its_latex(read, content):
    report = "# Best // |Class|P|R|Support| // |-|-|-|-| // |cat|.9|.5|9| // |dog|.8|.7|8|"
    table = "# All // |Model|P|R| // |-|-|-| // |a|.9|.5| // |b|.8|.7|"
    latex = r"```latex // \begin{tabular}{l} x \end{tabular} // ```"
    found = content(read(" //  // ".join([report, table, latex]), "README.md"))
    assert found == {"Best": {"cat": AB["a"], "dog": AB["b"]}, "All": AB}


def test_a_raised_digit_in_a_workbook(read_any, tmp_path, content):
    book = openpyxl.Workbook()
    book.active.append(["Method", "TP", "FP", "FN"])
    book.active.append(["a", 90, CellRichText("5", TextBlock(InlineFont(vertAlign="superscript"), "1")), 10])
    book.save(tmp_path / "t.xlsx")
    assert content(read_any(tmp_path / "t.xlsx")) == {"a": (90, 5, 10)}


def test_a_unit_with_no_classes(read, refusal):
    rows = "unit,image,class,method,tp,fp,fn // box,x,cat,a,1,0,1 // box,x,dog,a,2,0,0 // image,x,,a,1,0,0"
    tables = read(rows, case="image", class_column="class")
    assert (tables["box"].classes, tables["image"].classes) == (("cat", "dog"), ())
    assert "--case image" in refusal("image,method,tp,fp,fn // x,a,1,0,1 // y,a,2,0,0")


@pytest.mark.parametrize("turn", [pd.DataFrame, lambda report: pd.DataFrame(report).T, dict])
def test_a_report_s_footer_is_known_in_any_format(read_any, content, turn):
    reports = [
        classification_report([0, 0, 1, 1, 1], [0, 1, 1, 1, last], output_dict=True) for last in (0, 1)
    ]
    assert read_any(turn(reports[0])).names == ("0", "1")
    assert list(content(read_any(dict(zip("ab", reports, strict=True)), by="subkey"))) == ["0", "1"]


def test_three_levels_as_pandas_writes_them(read, content):
    frame = pd.DataFrame(
        [(name, data, *AB[name]) for data in "xxyy" for name in AB], columns=["model", "data", "P", "R"]
    )
    assert content(read(frame.groupby(["model", "data"]).agg(["mean", "max"]).unstack().to_csv())) == {
        "x": AB,
        "y": AB,
    }


def test_each_report_of_weka_is_a_method(read_any, tmp_path, content):
    report = """=== Detailed Accuracy By Class ===

                 TP Rate  FP Rate  Precision  Recall   F-Measure  MCC      ROC Area  PRC Area  Class
                 0.500    0.100    0.{0}00      0.500    0.643      0.400    0.800     0.700     cat
                 0.700    0.500    0.800      0.700    0.747      0.400    0.800     0.700     dog
Weighted Avg.    0.650    0.400    0.825      0.650    0.721      0.400    0.800     0.700

=== Confusion Matrix ===

  a  b   <-- classified as
  9  9 |  a = cat
"""
    for name, digit in {"tree": 9, "bayes": 6}.items():
        (tmp_path / f"{name}.txt").write_text(report.format(digit))
    assert content(read_any(sorted(tmp_path.iterdir()))) == {
        "cat": {"tree": (0.9, 0.5), "bayes": (0.6, 0.5)},
        "dog": {"tree": (0.8, 0.7), "bayes": (0.8, 0.7)},
    }
