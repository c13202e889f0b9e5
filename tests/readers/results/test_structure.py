"""Cells come from the structure of a file: its markup, the positions of its columns, and its end."""

import pytest
from sklearn.metrics import classification_report

AB = {"a": (0.9, 0.5), "b c": (0.8, 0.7)}


def tabular(*rows):
    return "\\begin{tabular}{@{}lrrr@{}}\n" + " \\\\\n".join(rows) + "\n\\end{tabular}"


@pytest.mark.parametrize(
    "cell",
    [
        *[r"5\tnote{1}", r"\tnote{1}5", r"5\footnotemark[1]", r"5\footnote{See 2.}", "5$^1$", "$5^{12}$"],
        *[
            "$^1$5",
            r"5\textsuperscript{1,2}",
            r"5\mark{1}",
            r"5~\cite[p.~3]{x9}",
            r"5 {\tiny 100}",
            "$5_{0.3}$",
        ],
        *[
            r"\cellcolor[gray]{0.9}5",
            r"\textcolor{red!20}{\textbf{5}}",
            r"\multicolumn{1}{c|}{5}",
            r"{\bf 5}",
        ],
        *[
            r"\phantom{0}5",
            r"$\mathbf{5}\pm1$",
            r"5\,{\scriptsize$\pm$1}",
            r"\sout{7}5",
            r"\num{5}",
            r"5$^\dagger$",
        ],
        *[r"\makecell{5\\(1)}", r"\begin{tabular}[c]{@{}c@{}}5\\ (4--6)\end{tabular}", r"5\rule{0pt}{2ex}"],
    ],
)
def test_latex_adds_no_digit(read, content, cell):
    text = tabular(
        r"\toprule Method & TP & FP & FN", rf"\cmidrule(lr){{2-4}} a & 1\,200 & {cell} & 1{{,}}300"
    )
    assert content(read(text, "t.tex")) == {"a": (1200, 5, 1300)}


@pytest.mark.parametrize(
    "cell",
    [
        *["5<sup>1</sup>", "<sup>1</sup>5", '5<a href="#n"><sup>1</sup></a>', '5<a href="notes">1</a>'],
        *[
            "<b>5</b><sup><i>1</i></sup>",
            '5 <span class="note">100</span>',
            "<del>7</del>5",
            "5<sub>0.1</sub>",
        ],
        *['<span style="display: none">0005</span>5', "<math><mn>5</mn><annotation>5</annotation></math>"],
    ],
)
@pytest.mark.parametrize(
    "page",
    [
        "<table><tr><th>Method<th>TP<th>FP<th>FN<tr><td>a<td>9<td>{}<td>1</table>",
        "Id|TP|FP|FN\n-|-|-|-\na|9|{}|1",
    ],
)
def test_html_adds_no_digit(read, content, page, cell):
    assert content(read(page.format(cell), "t.txt")) == {"a": (9, 5, 1)}


def test_two_lines_of_a_cell_are_not_one_number(refusal):
    assert "not a number" in refusal("Id|TP|FP|FN\n-|-|-|-\na|9|5<br>100|1", "t.md")


@pytest.mark.parametrize(
    "rows", [(r"\multirow{2}{*}{x} & a", " & b c"), (" & a", r"\multirow{-2}{*}{x} & b c")]
)
def test_a_latex_cell_spans_rows(read, content, rows):
    text = tabular("Set & Model & P & R", rows[0] + " & .9 & .5", rows[1] + " & .8 & .7")
    assert content(read(text, "t.tex", by="set")) == {"x": AB}


LINED_UP = {
    "gaps": """\
        version   precision    recall
  a               0.9 ± 0.1    0.5 ± 0.1
  b c   Nov 2019  0.8 ± 0.1    0.7 ± 0.1""",
    "to the right": """\
     F1 score  precision  recall
  a      0.64  0.9 (0.1)     0.5
b c      0.75  0.8 (0.1)     0.7""",
    "ruled": """\
====== ========= ======
Model  Precision Recall
====== ========= ======
a      **0.9**   0.5
b c    0.8       0.7
====== ========= ======""",
    "pushed out of line": "Model  Precision  Recall\na      0.9        0.5\nb c          0.8        0.7",
}


@pytest.mark.parametrize("kind", LINED_UP)
@pytest.mark.parametrize(
    ("name", "around"),
    [
        ("t.txt", "{}"),
        (
            "t.log",
            "We give precision and recall\nLoading 2 of 3\n\n{}\n\nDone in 5 s\nsaved 3 files to 2 places",
        ),
        ("t.md", "# Cup\n```python\nprint(precision, recall)\n```\n\n```text\n{}\n```\nThat is all."),
        ("t.html", "<pre>\n{}</pre>"),
    ],
)
def test_columns_are_cut_by_position(read, content, kind, name, around):
    assert content(read(around.format(LINED_UP[kind]), name)) == AB


def test_a_log_of_several_reports(read, content):
    names = ["cat", "big dog"]
    one, other = (
        classification_report([0, 0, 1, 1], own, target_names=names) for own in ([0, 1, 1, 1], [0, 0, 0, 1])
    )
    log = f"Model: svm 2\n{one}\nConfusion matrix:\n[[1 1]\n [0 2]]\n=== forest ===\n{other}"
    assert content(read(log, "run.log", columns={"method": "table"}, by="column 1")) == {
        "cat": {"Model: svm 2": (1, 0.5), "forest": (0.67, 1)},
        "big dog": {"Model: svm 2": (0.67, 1), "forest": (1, 0.5)},
    }


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.html", "<table><tr><th>Id<th>P<th>R<tr><td>a<td>0.9<td>0.5</tr>"),
        ("t.tex", "\\begin{tabular}{lll} Id & P & R \\\\ a & 0.9 & 0.5 \\\\"),
        ("t.md", "|Id|P|R|\n|-|-|-|\n|a|0.9|0.55|\n|b|0.8|0.7"),
    ],
)
def test_a_file_that_is_cut_off(refusal, name, text):
    assert "cut off" in refusal(text, name)


def test_a_short_last_number_is_a_number(read):
    assert read("id,p,r\na,0.900,0.520\nb,0.810,0.7").recall.tolist() == [0.52, 0.7]


def test_marks_on_headings_and_an_author_s_macros(read, content):
    text = tabular(r"Model & P$^a$ & R\tnote{1}", r"\bf\ours+CRF & \best{.9} & .5", r"\small U$^2$ & .8 & .7")
    assert content(read(text, "t.tex")) == {"ours+CRF": (0.9, 0.5), "U^2": (0.8, 0.7)}


def test_labels_over_lined_up_columns(read, content):
    text = "          dev       test\nModel   P    R    P    R\na     0.9  0.5  0.8  0.4"
    assert content(read(text, "t.txt")) == {"dev": {"a": (0.9, 0.5)}, "test": {"a": (0.8, 0.4)}}


def test_an_open_brace_swallows_no_rows(refusal):
    assert "left open" in refusal(
        tabular("Id & P & R & Cost", "a & .9 & .5 & $5", "b & .8 & .7 & 6"), "t.tex"
    )


@pytest.mark.parametrize(
    "hidden", [r"\iffalse x & 1 & 1 \\ \fi", r"\begin{comment} x & 1 & 1 \\ \end{comment}"]
)
def test_latex_that_is_switched_off(read, hidden):
    assert read(tabular("Model & P & R", hidden + r" \baseline{} & .9 & .5"), "t.tex").names == ("baseline",)


@pytest.mark.parametrize("below", ["", "[^1]: note // [^two]: A longer note."])
def test_a_footnote_of_markdown_is_no_part_of_its_cell(read, content, below):
    text = f"|model|P[^two]|R| // |-|-|-| // |a[^1]|0.9[^1]|0.5| // |b c|0.8|0.7[^two]| //  // {below}"
    assert content(read(text, "t.md")) == AB


def test_an_upper_heading_is_no_title(read):
    table = tabular("& x & & y &", "Model & P & R & P & R", "a & .9 & .5 & .8 & .7")
    assert [key["table"] for key, _ in read(table + table, "t.tex").boards] == ["1", "1", "2", "2"]
