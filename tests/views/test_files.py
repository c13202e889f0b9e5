import os
import shutil
import sys
from xml.etree import ElementTree

import pytest
from PIL import Image

import betastar
from betastar import InputError, Leaderboard, save_figures, save_report
from betastar.views import figures, files


def verdict(*names):
    return betastar.rank(Leaderboard.from_counts(tp=[9, 6], fp=[5, 1], fn=[1, 4], names=names))


@pytest.fixture
def one_figure(monkeypatch):
    """Drawing is slow, and one figure shows as much as all."""
    every = figures.figures
    monkeypatch.setattr(figures, "figures", lambda result: dict([every(result).popitem()]))


def test_a_report_replaces_a_report_and_no_other_page(tmp_path):
    (page := tmp_path / "index.html").write_text(mine := "<!doctype html><title>On betastar</title>")
    with pytest.raises(InputError, match="would be overwritten"):
        save_report(verdict("a", "b"), page)
    assert page.read_text() == mine
    for name in ("ash", "elm"):
        save_report(verdict(name, "b"), tmp_path / "report.html")
    assert "elm" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "is_ours"),
    [
        ("unit,image,method,tp,fp,fn,tn\nimage,a,keen,1,0,0,0\n", True),
        ("unit,image,method,tp,fp,fn,tn\r\n", True),
        ("unit,image,notes,method,tp,fp,fn,tn\nimage,a,seen twice,keen,1,0,0,0\n", False),
        ("", True),
        ("unit,image,method,tp,fp,fn,tn\nward 3,a,keen,1,0,0,0\n", False),
        ("method,tp,fp,fn,tn\nkeen,1,0,0,0\n", False),
        ("unit,image,method,tp,fp,fn,tn,my remarks\n", False),
    ],
)
def test_counts_replace_only_counts(tmp_path, text, is_ours):
    (path := tmp_path / "counts.csv").write_text(text)
    new = b"unit,image,method,tp,fp,fn,tn\nimage,b,new,0,0,0,1\n"
    if is_ours:
        files.COUNTS.write(path, new.decode())
    else:
        with pytest.raises(InputError, match="would be overwritten"):
            files.COUNTS.write(path, new.decode())
    assert (path.read_bytes() == new) == is_ours


@pytest.mark.skipif(sys.platform == "win32", reason="needs modes")
def test_permissions_are_kept(tmp_path):
    (path := tmp_path / "private.csv").touch(0o600)
    files.COUNTS.write(path, "new")
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_folder_that_refuses_is_tried_once(tmp_path, monkeypatch):
    tries = []

    def refuse(*arguments, **options):
        tries.append(arguments)
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "open", refuse)
    with pytest.raises(PermissionError):
        files.try_writing_in(tmp_path)
    assert len(tries) == 1


def test_a_folder_holds_the_figures_of_one_result(tmp_path, one_figure):
    svg, png, pdf = (save_figures(verdict("ash", "elm"), tmp_path, each)[0] for each in ("svg", "png", "pdf"))
    assert ElementTree.parse(svg).getroot().tag.endswith("svg")
    Image.open(png).verify()
    assert pdf.read_bytes().endswith(b"%%EOF")
    kept = shutil.copy(svg, tmp_path / "final.svg")
    new = save_figures(betastar.theory("uniform"), tmp_path)
    assert set(tmp_path.iterdir()) == {kept, *new}


def test_an_edited_figure_is_the_users(tmp_path, one_figure):
    (path,) = save_figures(verdict("ash", "elm"), tmp_path)
    save_figures(verdict("ash", "oak"), tmp_path)
    path.write_bytes(edited := path.read_bytes().replace(b"white", b"ivory"))
    with pytest.raises(InputError, match="Write somewhere else"):
        save_figures(verdict("ash", "elm"), tmp_path)
    assert path.read_bytes() == edited


def test_csv_holds_no_terminal_escape():
    text = betastar.render(verdict("\x1b[2Jash", "e\x9blm\rx"), "csv")
    assert r"\x1b[2Jash" in text and text.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("option", "name", "advised"), [("--report", "r.pdf", "r.html"), ("--counts", "c.xlsx", "c.csv")]
)
def test_text_is_not_saved_under_the_name_of_another_format(tmp_path, cli, option, name, advised):
    (table := tmp_path / "t.csv").write_text("label,svm\n1,1\n0,1\n")
    assert cli.refusal("labels", table, option, tmp_path / name).endswith(f"{advised}.")
    assert not (tmp_path / name).exists()


def test_all_outputs_are_written_or_none(tmp_path, cli, one_figure):
    (table := tmp_path / "t.csv").write_text("label,svm,tree\n1,0.9,0.4\n0,0.3,0.6\n1,0.5,0.7\n")
    (counts := tmp_path / "counts.csv").write_text(
        "unit,patient,notes,method,tp,fp,fn,tn\ncase,p,seen,a,1,2,3,4\n"
    )
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    outputs = "--report", tmp_path / "r.html", "--save-thresholds", tmp_path / "t.json"
    outputs += "--figures", tmp_path / "paper" / "figures", "--counts", counts
    assert "other columns" in cli.refusal("scores", table, *outputs)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    counts.unlink()
    for _ in range(2):
        cli.output("scores", table, *outputs)
    assert {path.name for path in tmp_path.iterdir()} == {"t.csv", "counts.csv", "r.html", "t.json", "paper"}
