import json
import subprocess
import sys
from itertools import combinations
from math import inf
from xml.etree import ElementTree

import numpy as np
import pytest
import vl_convert
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import macro_verdict, marked_images, noisy_scores, small_counts

import betastar
from betastar import Leaderboard
from betastar.views.figures.figure import Area, Axis, Dots, Label, Line, Panel
from betastar.views.figures.labels import Placer, spread
from betastar.views.figures.registry import figures
from betastar.views.figures.theme import FONT_SIZE, text_width
from betastar.views.figures.vega import vega_lite

NAMES = ["</script><b>", "日本語の手法", 'a.b[0] "q" \\', "__proto__", "bell\a"]


def words(spec):
    """The text that is drawn. Parsing also shows that the SVG is well formed."""
    svg = ElementTree.fromstring(vl_convert.vegalite_to_svg(spec))
    return [" ".join(text.itertext()) for text in svg.iterfind(".//{*}text")]


def specs(result):
    return {name: vega_lite(figure) for name, figure in figures(result).items()}


def marks(panel, kind):
    return [mark for mark in panel.marks if isinstance(mark, kind)]


def assert_apart(panel, labels):
    spots = [panel.pixels(label.x, label.y)[0] + [label.dx, label.dy] for label in labels]
    for (one, here), (other, there) in combinations(zip(labels, spots, strict=True), 2):
        assert (abs(here - there) >= [text_width(one.text + other.text) / 2, FONT_SIZE - 1e-6]).any()


def odd_board(shift=0):
    tp = np.array([9, 8, 15, 17, 12])
    fp = np.array([1, 2, 6, 30, 3]) + shift
    return Leaderboard.from_counts(tp=tp, fp=fp, fn=18 - tp, tn=60 - fp, names=NAMES)


def test_a_board_has_the_papers_figures_and_they_fit_the_schema(cada):
    charts = betastar.charts(betastar.rank(cada, roc=True))
    assert list(charts) == ["scores", "ranks", "correlations", "path", "isolines", "tile", "roc-family"]
    drawn = {name: words(chart.to_dict(validate=True)) for name, chart in charts.items()}
    for name in ("scores", "ranks", "correlations", "isolines", "tile"):
        assert {"β* = 0.426", "F1"} <= set(drawn[name])
    assert {"precision", "recall", "optimum, F0.44", "F1", "SIVF"} <= set(drawn["path"])
    assert {"False positive rate", "1. 014074c9", "8. 297b7b2e and e9996aa6"} <= set(drawn["isolines"])
    assert "w* = 0.303" in drawn["roc-family"]


def test_the_tiles_regions_hold_the_points_that_their_methods_win(cada):
    areas = {}
    for region in marks(figures(betastar.rank(cada))["tile"].panels[0], Area):
        area = abs(np.dot(region.x, np.roll(region.y, 1)) - np.dot(region.y, np.roll(region.x, 1))) / 2
        areas[region.method] = areas.get(region.method, 0) + area
    rows, points = np.unique(betastar.tile_winners(cada), return_counts=True)
    expected = {cada.names[row]: count / points.sum() for row, count in zip(rows, points, strict=True)}
    assert {name: areas.get(name, 0) for name in expected} == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("board", [small_counts(25, 12), macro_verdict()[2].board])
def test_ranks_step_at_the_swaps(board):
    (panel,) = figures(betastar.rank(board))["ranks"].panels
    lines = [line for line in marks(panel, Line) if line.method]
    assert {line.shape for line in lines} == {"steps"}
    for beta in np.exp(np.random.default_rng(0).normal(size=30)):
        ranks, place = betastar.rank(board, at=beta).ranking.ranks, panel.along_beta.place(beta)
        drawn = {line.method: line.y[np.searchsorted(line.x, place) - 1] for line in lines}
        assert drawn == {name: ranks[board.names.index(name)] for name in drawn}


def test_every_winner_is_named_although_it_ranks_low():
    turns = np.linspace(0.15, 1.4, 6)
    middling = np.linspace(0.65, 0.66, 30)
    board = Leaderboard.from_precision_recall([*np.cos(turns), *middling], [*np.sin(turns), *middling[::-1]])
    verdict = betastar.rank(board)
    for figure in map(figures(verdict).get, ("scores", "ranks", "isolines")):
        assert {entry.method for entry in verdict.winners} <= {entry.method for entry in figure.key}


def test_a_crowded_board_is_framed_on_its_leaders():
    rng = np.random.default_rng(0)
    rates = np.hstack([rng.uniform(0.997, 0.999, (2, 12)), rng.uniform(0.4, 0.99, (2, 40))])
    verdict = betastar.rank(Leaderboard.from_precision_recall(*rates))
    first_ten = [verdict.board.names[row] for row in verdict.ranking.order[:10]]
    drawn = figures(verdict)
    for name, kind in (("scores", Line), ("isolines", Dots)):
        panel = drawn[name].panels[0]
        heights = panel.y.places([mark.y for mark in marks(panel, kind) if mark.method in first_ten[:5]])
        assert 0 <= heights.min() < heights.max() <= 1
        assert np.ptp(heights) > 0.25
        assert "Framed on the leaders" in drawn[name].note
    assert "Framed" not in figures(betastar.rank(small_counts(30, 100)))["scores"].note


@pytest.mark.parametrize("methods", [9, 20, 50])
def test_the_tiles_numerals_do_not_collide(methods):
    turns = np.linspace(0.1, 1.4, methods)
    tpr, fpr = np.sin(turns), 1 - np.cos(turns)
    board = Leaderboard.from_counts(tp=tpr / 50, fp=fpr, fn=(1 - tpr) / 50, tn=1 - fpr)
    figure = figures(betastar.rank(board))["tile"]
    inside = [label for label in marks(figure.panels[0], Label) if label.x <= 1]
    assert len(inside) == 3 + len(figure.key)
    assert_apart(figure.panels[0], inside)


@pytest.mark.parametrize("prior", [1e-6, 0.001, 0.02, 0.5, 0.999])
def test_isolines_fill_their_panels_at_any_prior(prior):
    for panel in figures(betastar.theory("fixed-prior", prior))["isolines"].panels:
        middles = np.array([[np.mean(line.x), np.mean(line.y)] for line in marks(panel, Line)])
        assert np.count_nonzero((abs(middles - 0.5) < 0.45).all(axis=1)) >= 4


def test_intervals_shade_the_group_that_could_be_first():
    truth, scores = noisy_scores(12)
    verdict = betastar.rank_labels(
        truth, {name: values > 1 for name, values in scores.items()}, resamples=200
    )
    chart = betastar.charts(verdict)["intervals"].to_dict(validate=True)
    assert f"1. {verdict.first[0]}" in words(chart)
    (panel,), found = figures(verdict)["intervals"].panels, verdict.bootstrap
    bars = {line.method: line for line in marks(panel, Line)}
    assert [list(bars[name].x) for name in verdict.board.names] == np.transpose(
        [found.score_low, found.score_high]
    ).tolist()
    shaded = [
        name
        for name, bar in bars.items()
        if any(min(band.y) < bar.y[0] < max(band.y) for band in marks(panel, Area))
    ]
    assert shaded == verdict.could_be_first != list(bars)


def test_an_average_has_no_isolines_and_no_tile():
    assert list(figures(macro_verdict()[2])) == ["scores", "ranks", "correlations", "path"]


def test_scorers_and_units_have_their_figures():
    truth, masks = marked_images(3)
    maps = {name: mask + np.random.default_rng(0).random(truth.shape) for name, mask in masks.items()}
    expected = {
        "misses roc precision-recall scores": betastar.rank_scores(*noisy_scores()),
        "ranks-by-unit recall-by-size pixel-scores": betastar.rank_masks(truth, masks),
        "misses pro-curve ranks-by-unit": betastar.rank_maps(truth, maps),
    }
    for names, result in expected.items():
        charts = betastar.charts(result)
        for name in names.split():
            assert any(text.endswith("m1") for text in words(charts[name].to_dict(validate=True)))


def test_names_are_drawn_as_typed():
    drawn = words(specs(betastar.rank(odd_board()))["scores"])
    assert {text.partition(". ")[2] for text in drawn} >= {*NAMES[:4], "bell\\x07"}


def test_a_studys_figures_name_its_groups():
    charts = betastar.charts(betastar.study({name: odd_board(7 * at) for at, name in enumerate(NAMES[:4])}))
    drawn = {name: words(chart.to_dict(validate=True)) for name, chart in charts.items()}
    assert list(drawn) == ["beta-by-group", "f1-by-group", "heuristic"]
    assert set(NAMES[:4]) <= set(drawn["beta-by-group"]) & set(drawn["f1-by-group"])


@pytest.mark.parametrize(("distribution", "prior"), [("uniform", None), ("near-oracle", 1e-6)])
def test_theory_is_drawn_against_the_prior(distribution, prior):
    charts = betastar.charts(betastar.theory(distribution, prior))
    for name in ("beta-by-prior", "f1-by-prior"):
        assert {distribution, "fixed-prior"} <= set(words(charts[name].to_dict(validate=True)))
    assert ("isolines" in charts) == bool(prior)


def test_isolines_need_no_board():
    assert {"F2", "False positive rate", "The prior is 0.1."} <= set(
        words(betastar.isolines(2, 0.1).to_dict())
    )
    assert {"Precision", "F0.5", "Recall"} <= set(words(betastar.isolines([0, 0.5, inf]).to_dict()))
    for beta, prior in [(-1, 0.5), (1, 0), (1, 1), ([], 0.5)]:
        with pytest.raises(betastar.InputError):
            betastar.isolines(beta, prior)


def test_a_large_board_states_its_sample():
    drawn = specs(betastar.rank(betastar.theory_sample("fixed-prior", 6000, 0.2, rng=0)))
    for name in ("scores", "ranks", "path", "isolines"):
        assert "of 6,000 methods" in " ".join(drawn[name]["title"]["text"])
    assert len(json.dumps(drawn)) < 1_500_000


@pytest.mark.parametrize("methods", [20, 400])
def test_a_tile_with_many_winners_names_a_few_or_is_left_out(methods):
    turns = np.linspace(0.1, 1.4, methods)
    tpr, fpr = np.sin(turns), 1 - np.cos(turns)
    drawn = specs(betastar.rank(Leaderboard.from_counts(tp=tpr, fp=fpr, fn=1 - tpr, tn=1 - fpr)))
    assert "12 of 20 winners" in " ".join(words(drawn["tile"])) if methods == 20 else "tile" not in drawn


cells = st.sampled_from([0, 0, 1, 2, 3, 7, 10**6, 10**12])


@settings(max_examples=10)
@given(
    st.lists(st.tuples(cells, cells, cells, cells), min_size=1, max_size=6),
    st.sampled_from([None, 0, 1, inf]),
)
def test_any_board_can_be_drawn(rows, at):
    tp, fp, fn, tn = np.transpose(rows)
    board = Leaderboard.from_counts(tp=tp, fp=fp, fn=fn + (tp == 0), tn=tn)
    drawn = specs(betastar.rank(board, at=at))
    assert bool(drawn) == tp.any()
    json.dumps(drawn, allow_nan=False)


@pytest.mark.parametrize(("kind", "mark"), [("svg", b"<svg"), ("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_figures_are_saved_in_each_format(tmp_path, kind, mark):
    paths = betastar.save_figures(betastar.theory("uniform"), tmp_path / "new" / "folder", kind)
    assert sorted(paths) == sorted((tmp_path / "new" / "folder").iterdir())
    assert [path.read_bytes()[:4] for path in paths] == [mark, mark]


def test_the_path_does_not_run_through_its_labels():
    board = Leaderboard.from_precision_recall([0.840, 0.782, 0.896], [0.867, 0.975, 0.788])
    (panel,) = figures(betastar.rank(board))["path"].panels
    line = marks(panel, Line)[0]
    corners = panel.pixels(line.x, line.y)
    along = np.linspace(corners[:-1], corners[1:], 200).reshape(-1, 2)
    for label in marks(panel, Label):
        centre = panel.pixels(label.x, label.y)[0] + [label.dx, label.dy]
        assert (abs(along - centre) > [text_width(label.text) / 2, FONT_SIZE / 3]).any(axis=1).all()


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(betastar.InputError, match="svg, pdf or png"):
        betastar.save_figures(betastar.theory("uniform"), tmp_path, "eps")


@given(st.lists(st.floats(0, 200), min_size=1, max_size=8))
def test_spread_labels_keep_their_order_and_do_not_overlap(wanted):
    centres = spread(wanted, 11, 200)[np.argsort(wanted, kind="stable")]
    assert (np.diff(centres) > 11 - 1e-9).all()
    assert 0 <= centres[0] <= centres[-1] <= 200


@pytest.mark.parametrize("point", [(0, 0), (65, 65), (130, 60)])
def test_labels_of_one_point_do_not_overlap(point):
    panel = Panel(Axis((0, 130)), Axis((0, 130)), size=(130, 130))
    placer = Placer(panel, panel.pixels(*point))
    for text in ["1", "2", "3", "4", "57", "180"]:
        placer.beside(Label(*point, text))
    assert_apart(panel, marks(panel, Label))


def test_what_draws_nothing_imports_no_plotting_library(cada_file):
    script = "import sys, betastar.cli.commands as c; c.betastar(standalone_mode=False); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, "rank", cada_file], capture_output=True, check=True)
    assert b"betastar.views" in done.stdout.split()
    assert not {b"altair", b"jinja2", b"vl_convert"} & set(done.stdout.split())


def test_a_report_needs_neither_altair_nor_vega(cada_file, tmp_path):
    script = "import sys, betastar as b; b.save_report(b.rank(sys.argv[1]), sys.argv[2]); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, cada_file, tmp_path / "a.html"], capture_output=True, check=True
    )
    assert not {b"altair", b"vl_convert"} & set(done.stdout.split())


def test_no_thread_strikes_through_a_label(cada):
    (panel,) = figures(betastar.rank(cada, at=0.7))["path"].panels
    threads = [panel.pixels(line.x, line.y) for line in marks(panel, Line) if len(line.x) == 2]
    points = np.vstack([np.linspace(*thread, 30)[:-1] for thread in threads])
    for label in marks(panel, Label):
        centre = panel.pixels(label.x, label.y) + np.array([label.dx, label.dy])
        assert not (abs(points - centre) < [text_width(label.text) / 2, FONT_SIZE / 2 - 1]).all(axis=1).any()
