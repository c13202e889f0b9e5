"""Print the results of Piérard, Deliège and Van Droogenbroeck (arXiv:2511.22442) beside betastar's.

The reference values are from a talk on the paper and from the authors' notebook and data.
"""

from pathlib import Path

import betastar


def comparisons():
    three = betastar.Leaderboard.from_precision_recall([0.9, 0.8, 0.6], [0.5, 0.8, 0.7], names="ABC")
    order = betastar.rank(three).ranking.order
    yield "Midway between ABC and BCA", "BAC", "".join(three.names[row] for row in order)

    cada = betastar.rank(betastar.read_leaderboard(Path(__file__).with_name("cada-rre.csv")))
    yield "CADA-RRE: distinct performances", "16", str(cada.optimum.distinct)
    yield "CADA-RRE: τ(Pr;Re)", "0.283", f"{cada.optimum.tau_precision_recall:.3f}"
    yield "CADA-RRE: optimal β", "0.426", f"{cada.optimum.beta:.3f}"
    yield "CADA-RRE: ranks as recall above β", "1.508", f"{cada.optimum.recall_above:.3f}"
    yield "CADA-RRE: optimality of F1", "61.6%", f"{cada.audit('F1').optimality:.1%}"
    yield "CADA-RRE: optimality of F2", "50.0%", f"{cada.audit('F2').optimality:.1%}"

    for name in ("uniform", "fixed-tn"):
        yield f"{name}: optimal β", "1", f"{betastar.theory(name).beta:g}"
    for name, prior in (("fixed-prior", "0.381"), ("above-no-skill", "0.325")):
        yield f"{name}: F1 is optimal at prior", prior, f"{betastar.theory(name, 0.5).f1_optimal_prior:.3f}"


def main():
    rows = list(comparisons())
    for what, theirs, ours in [("", "Reference", "betastar"), *rows]:
        print(f"{what:42}{theirs:>10}{ours:>10}")
    print(
        "\nThe CDnet 2014 results cannot be reproduced here: they need all 57 methods' counts on each video."
    )
    return any(theirs != ours for _, theirs, ours in rows)


if __name__ == "__main__":
    raise SystemExit(main())
