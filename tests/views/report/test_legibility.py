"""Nothing on a page reads as something else, or stands there without a use."""

import numpy as np
import pytest
from samples import noisy_labels, noisy_scores

import betastar
from betastar import Leaderboard

BROKEN = """elements => elements.flatMap(element => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const letters = [];
    while (walker.nextNode())
        for (let at = 0; at < walker.currentNode.length; at++) letters.push([walker.currentNode, at]);
    const top = ([node, at]) => {
        const range = new Range();
        range.setStart(node, at);
        range.setEnd(node, at + 1);
        return range.getBoundingClientRect().top;
    };
    const found = [...element.textContent.matchAll(/\\S [=≥≤]( \\d|$)|\\d–\\d/g)];
    const isBroken = ({0: text, index}) => top(letters[index + text.length - 1]) - top(letters[index]) > 5;
    return found.filter(isBroken).map(([text]) => text);
})"""
IS_BACKED = """overlay => {
    const [label, paper] = ['text', 'rect'].map(tag => overlay.querySelector(tag).getBBox());
    const middle = label.y + label.height / 2;
    return paper.x <= label.x && label.x + label.width <= paper.x + paper.width
        && paper.y < middle - 3 && middle + 3 < paper.y + paper.height;
}"""
RESULTS = {
    "labels": lambda: noisy_labels(resamples=100),
    "scores": lambda: betastar.rank_scores(*noisy_scores(), require_recall=0.5),
}


def board(precision, recall):
    return betastar.rank(Leaderboard.from_precision_recall(precision, recall, names="ABC"))


@pytest.mark.parametrize("kind", RESULTS)
def test_no_line_ends_inside_a_comparison_or_a_range(open_report, kind):
    report = open_report(RESULTS[kind]())
    for width in range(320, 420, 14):
        report.page.set_viewport_size({"width": width, "height": 850})
        assert report.page.eval_on_selector_all(".lead p, .words, .record dd, .scope, th", BROKEN) == []


def test_no_line_runs_through_the_readers_beta(open_report, cada):
    report = open_report(betastar.rank(cada))
    for stop in ("Precision", "F1", "Recall"):
        report.press(stop)
        assert report.page.locator("[data-name=correlations] .overlay").last.evaluate(IS_BACKED)


def test_without_a_slider_no_figure_marks_its_place(open_report):
    report = open_report(board([0.9, 0.8, 0.6], [0.9, 0.7, 0.5]))
    assert report.page.locator("[data-name=scores]").count() == 1
    assert report.page.locator("input[type=range], .cursor").count() == 0


def test_one_contested_pair_has_no_fair_score_and_no_path(open_report):
    report = open_report(board([0.9, 0.8, 0.3], [0.7, 0.9, 0.2]))
    assert [label for label in report.texts(".choices button") if "Fair" in label] == ["Fairest: F1"]
    assert "path" not in report.attributes(".figure", "data-name")


@pytest.mark.parametrize("rule", [{"choose": "best-f"}, {"min_recall": 0.9}])
def test_the_means_start_with_the_method_of_the_headline(open_report, rule):
    """B is the best in the first group alone."""
    truth, group = np.arange(60) % 2, np.arange(60) // 20
    noise = np.linspace(-2, 2, 20).tolist() * 3
    scores = {"B": truth + np.where(group == 0, 0, noise), "A": truth + np.where(group == 0, noise, 0)}
    report = open_report(betastar.rank_scores(truth, scores, by=group, **rule))
    assert "over 3 groups, A " in report.text(".answer")
    assert report.rows("[data-name=operating-points]")[0]["method"] == "B"
    assert [row["method"] for row in report.rows("[data-name=means]")] == ["A", "B"]
