"""The whole verdict through the library, and each output format."""

from functools import partial

import numpy as np
from harness import Row, call

import betastar


def measure(folder):
    rng = np.random.default_rng()
    for size, name in ((10**3, "10³"), (10**5, "10⁵")):
        tp, fp = rng.integers(1, 3000, (2, size))
        board = partial(betastar.Leaderboard.from_counts, tp=tp, fp=fp, fn=3000 - tp, tn=3000 - fp)
        beta = call(lambda board=board: betastar.optimal_beta(board()))
        yield Row(
            f"Whole verdict, {name} methods",
            call(lambda board=board: betastar.rank(board())),
            "β* alone",
            beta,
        )
    verdict = betastar.rank(board())
    frame = betastar.to_frame(verdict, "pandas")
    peers = {
        "csv": frame.to_csv,
        "json": partial(frame.to_json, orient="records"),
        "markdown": frame.to_string,
        "latex": partial(frame.head(10**4).to_latex, escape=True),
    }
    for kind, peer in peers.items():
        top, rows = (10**4, "10⁴") if kind == "latex" else (None, name)
        ours, theirs = call(partial(betastar.render, verdict, kind, top=top), 2), call(peer, 1, memory=False)
        baseline = "pandas `to_string`" if kind == "markdown" else f"pandas `to_{kind}`"
        yield Row(f"Writing {rows} rows as {kind}", ours, baseline, theirs)
