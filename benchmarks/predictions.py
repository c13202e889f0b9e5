"""Labels and scores, beside scikit-learn."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from harness import Row, call, command, python
from sklearn.metrics import confusion_matrix, roc_auc_score

import betastar

CASES = 10**7
SCRIPT = """
import sys, pandas
from sklearn.metrics import average_precision_score, roc_auc_score
table = pandas.read_csv(sys.argv[1])
for method in table.columns[2:]:
    print(roc_auc_score(table.truth, table[method]), average_precision_score(table.truth, table[method]))
"""


def measure(folder):
    rng = np.random.default_rng(0)
    yield from _labels(rng)
    yield from _scores(rng)
    yield from _files(rng)
    yield _recount(rng)


def _labels(rng):
    for dtype, prior, aim in [("bool", 0.05, 50), ("bool", 0.5, None), ("int64", 0.05, None)]:
        truth = rng.random(CASES) < prior
        pair = truth.astype(dtype), (truth ^ (rng.random(CASES) < 0.05)).astype(dtype)
        yield Row(
            f"Counts of 10⁷ {dtype} labels, {prior:.0%} positive",
            call(lambda pair=pair: betastar.count_labels(*pair)),
            "`confusion_matrix`",
            call(lambda pair=pair: confusion_matrix(*pair), 2, memory=False),
            at_least=aim or 2,
        )


def _scores(rng):
    kinds = [("float64", 0.05, 10), ("float64", 0.5, None), ("float32", 0.05, None), ("uint8", 0.05, None)]
    for dtype, prior, aim in kinds:
        truth = rng.random(CASES) < prior
        pair = truth, rng.normal(100 + 20 * truth, 10).astype(dtype)
        yield Row(
            f"Areas and operating point of 10⁷ {dtype} scores, {prior:.0%} positive",
            call(lambda pair=pair: betastar.rank_scores(*pair)),
            "`roc_auc_score` alone",
            call(lambda pair=pair: roc_auc_score(*pair), 1, memory=False),
            at_least=aim or 2,
        )


def _files(rng):
    truth = rng.random(10**6) < 0.05
    scores = {f"method{number}": rng.normal(truth * (1 + number / 10)) for number in range(20)}
    table = pl.DataFrame({"id": np.arange(len(truth)), "truth": truth.astype(int), **scores})
    for decimals, words in [(6, "6 decimals"), (None, "all digits")]:
        with tempfile.TemporaryDirectory() as folder:
            table.write_csv(path := Path(folder, "scores.csv"), float_precision=decimals)
            yield Row(
                f"`betastar scores`, 10⁶ cases of 20 methods, {words}",
                command("scores", path, "--truth", "truth"),
                "pandas and scikit-learn",
                python("-c", SCRIPT, path, repeats=1),
                at_least=5,
            )


def _recount(rng):
    truth = rng.random(10**4) < 0.05
    flags = truth ^ (rng.random((50, len(truth))) < 0.1)
    cases = betastar.count_labels(truth, dict(enumerate(flags))).cases
    weights, matrix = (
        rng.poisson(size=(1000, len(truth))).astype(float),
        np.vstack([flags, flags & truth]).T * 1.0,
    )
    return Row(
        "Recounting 1,000 draws of 10⁴ labels of 50 methods",
        call(lambda: [cases.recount(batch) for batch in np.split(weights, 20)]),
        "one product of matrices",
        call(lambda: weights @ matrix, memory=False),
    )
