"""Labels, scores and sets, beside rapidstats, and beside scikit-learn where rapidstats has no such score."""

import json

import numpy as np
import polars as pl
from harness import Row, call, command, python, traced
from sklearn.metrics import f1_score

import betastar

RAPIDSTATS = "rapidstats", "pyarrow"
AREAS = """
import sys, polars
from rapidstats.metrics import average_precision, roc_auc
table = polars.read_csv(sys.argv[1])
for method in table.columns[2:]:
    print(roc_auc(table["truth"], table[method]), average_precision(table["truth"], table[method]))
"""
INTERSECTIONS = """
import json, sys
true, given = ({row["id"]: set(row["items"]) for row in map(json.loads, open(path))} for path in sys.argv[1:])
print(sum(len(true[case] & given[case]) for case in true))
"""


def measure(folder):
    rng = np.random.default_rng(0)
    yield from _arrays(rng)
    yield from _classes(rng)
    yield from _files(rng, folder)
    yield from _sets(rng, folder)


def with_rapidstats(names, *arrays):
    import rapidstats.metrics

    return [getattr(rapidstats.metrics, name)(*arrays) for name in names]


def _arrays(rng):
    truth = rng.random(10**7) < 0.05
    scores = rng.normal(2 * truth)
    yield Row(
        "Counts of 10⁷ labels",
        traced(betastar.count_labels, truth, scores > 1),
        "rapidstats' `confusion_matrix`",
        call(with_rapidstats, ["confusion_matrix"], truth, scores > 1),
        at_least=2,
        needs=RAPIDSTATS,
    )
    for share in (0.05, 0.5):
        truth = rng.random(10**7) < share
        scores = rng.normal(2 * truth)
        yield Row(
            f"Areas and operating point of 10⁷ scores, {share:.0%} positive",
            traced(betastar.rank_scores, truth, scores),
            "rapidstats' two areas",
            call(with_rapidstats, ["roc_auc", "average_precision"], truth, scores),
            at_least=8,
            needs=RAPIDSTATS,
        )


def answers(rng, cases, classes, methods):
    """Each method has its own error rate, and errs towards the common classes to its own degree."""
    truth = (classes * rng.random(cases) ** 2).astype(int)
    guesses = ((classes * rng.random(cases) ** rng.uniform(1, 4)).astype(int) for _ in range(methods))
    given = (np.where(rng.random(cases) < rng.uniform(0.2, 0.4), guess, truth) for guess in guesses)
    return truth, dict(enumerate(given))


def _macro(truth, given):
    return traced(betastar.rank_labels, truth, given, average="macro")


def _f1_scores(truth, given):
    return "`f1_score` for each", call(
        lambda: [f1_score(truth, labels, average="macro") for labels in given.values()]
    )


def _by_mean(tp, fp, fn):
    return betastar.rank(betastar.Leaderboard.from_parts(tp=tp, fp=fp, fn=fn))


def _classes(rng):
    given = answers(rng, 10**5, 20, 100)
    yield Row(
        "Macro verdict, 100 methods, 20 classes, 10⁵ cases", _macro(*given), *_f1_scores(*given), at_least=20
    )

    words, (truth, given) = np.array([f"class {number}" for number in range(20)]), answers(rng, 10**6, 20, 5)
    given = words[truth], {name: words[labels] for name, labels in given.items()}
    job = "Macro verdict, 5 methods, 10⁶ labels as text"
    yield Row(job, _macro(*given), *_f1_scores(*given), at_least=20)

    sizes = (10**5, 10**3), (10**6, 10**3), (10**5, 10**4)
    base, more_cases, more_classes = (_macro(*answers(rng, *size, 10)) for size in sizes)
    yield Row("Macro verdict, 10⁶ cases", more_cases, "10⁵ cases", base, at_most=12)
    yield Row("Macro verdict, 10⁴ classes", more_classes, "10³ classes", base, at_most=12)

    few, many = (traced(_by_mean, *rng.integers(100, 1000, (3, 20, methods))) for methods in (500, 5000))
    yield Row("Macro verdict, 5,000 methods", many, "500, with 1% of the pairs", few, at_most=120, tries=1)


def _files(rng, folder):
    truth, path = rng.random(10**6) < 0.05, folder / "cases.csv"
    scores = {f"method{number}": rng.normal(truth * (1 + number / 10)) for number in range(20)}
    table = pl.DataFrame({"id": np.arange(len(truth)), "truth": truth.astype(int), **scores})
    table.write_csv(path, float_precision=6)
    ours, theirs = command("scores", path), python("-c", AREAS, path)
    yield Row(
        "`scores`, CSV of 10⁶ × 20", ours, "polars and rapidstats", theirs, at_least=2, needs=RAPIDSTATS
    )

    table.with_columns((pl.col(*scores) > 1).cast(int)).write_csv(path)
    reading = python("-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", path)
    yield Row("`labels`, CSV of 10⁶ × 20", command("labels", path), "pandas `read_csv`", reading, at_most=2)


def _sets(rng, folder):
    true, others = rng.integers(10**7, size=(2, 10**5, 10))
    given = np.where(rng.random(true.shape) < 0.7, true, others)
    paths = folder / "gold.jsonl", folder / "ash.jsonl"
    for path, items in zip(paths, (true, given), strict=True):
        rows = (
            {"id": f"q{case}", "items": [f"doc{item}" for item in items[case]]}
            for case in rng.permutation(10**5)
        )
        path.write_text("\n".join(map(json.dumps, rows)))
    ours, theirs = command("sets", paths[1], "--truth-file", paths[0]), python("-c", INTERSECTIONS, *paths)
    yield Row("`sets`, 10⁶ items", ours, "`json` and Python's sets", theirs, at_most=3)
