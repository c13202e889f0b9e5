"""How often does the 95% bound on recall hold? Run: python benchmarks/recall_coverage.py

An object scores a constant plus Gaussian noise, part of which it shares with the others in its image, so the
true recall at any threshold is known. Beside each bound stands Clopper and Pearson's on the same counts,
which ignores the images, the other methods and how the threshold came about.
"""

from itertools import product

import numpy as np
from scipy.stats import norm

import betastar
from betastar.analysis.options import RankOptions
from betastar.api.thresholds import rank_detections
from betastar.core.thresholds.bounds import Evidence
from betastar.model.detections import Detections, DetectionSet
from betastar.model.scored import Items

SETS, SEPARATION = 1000, 3.0
NINE_IN_TEN = SEPARATION - norm.ppf(0.9)
"""The threshold whose true recall is 0.9."""


def plain(hits, misses):
    return Evidence(hits, misses, 0.05).lower_bound


def at_fixed_thresholds(rng):
    """The lowest coverage over a grid of test sets, from the counts of each image."""
    ours, theirs = [], []
    for images, most, is_even, correlation, recall in product(
        (10, 30, 200), (1, 3, 10), (True, False), (0, 0.5, 0.8), (0.7, 0.9, 0.98)
    ):
        sizes = rng.integers(most if is_even else 1, most + 1, (SETS, images))
        ease = norm.ppf(recall) - np.sqrt(correlation) * rng.normal(size=sizes.shape)
        hits = rng.binomial(sizes, norm.cdf(ease / np.sqrt(1 - correlation)))
        sets = list(zip(hits, sizes, strict=True))
        ours.append(np.mean([Evidence.of_clusters(x, n, 0.05).lower_bound <= recall for x, n in sets]))
        theirs.append(np.mean([plain(x.sum(), (n - x).sum()) <= recall for x, n in sets]))
    return len(ours), min(ours), min(theirs)


def winner(rng, images, most=10, correlation=0.5, methods=1, step=None, **rule):
    """The operating point of the method with the highest bound, and its true recall.

    With a `step`, scores are rounded down to its multiples, so that many tie.
    """
    image = np.arange(images).repeat(rng.integers(1, most + 1, images))

    def detections():
        shared, single = rng.normal(size=images)[image], rng.normal(size=len(image))
        scores = SEPARATION + np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * single
        alarms = rng.normal(size=10 * images)
        if step:
            scores, alarms = scores // step * step, alarms // step * step
        return Detections(Items(scores, image), Items(alarms, np.arange(images).repeat(10)))

    names, cases = tuple(map(str, range(methods))), list(map(str, range(images)))
    objects = DetectionSet(names, {"object": [detections() for _ in names]}, cases, "image")
    found = rank_detections(objects, betastar.ThresholdRule.of("boxes", **rule), RankOptions(hardest=0))
    point = max((scorer.operating_point for scorer in found.scorers), key=lambda at: at.recall_lower_bound)
    return point, norm.sf(point.threshold - SEPARATION)


SETTINGS = {
    "Fixed, the best of 20 methods": {"threshold": NINE_IN_TEN, "methods": 20, "most": 1},
    "Chosen to miss nothing": {"min_recall": 1},
    "Chosen for a recall of 90%": {"min_recall": 0.9},
    "The same, with tied scores": {"min_recall": 0.9, "step": 0.5},
    "The same, at a correlation of 0.8": {"min_recall": 0.9, "correlation": 0.8},
    "The same, the best of 5 methods": {"min_recall": 0.9, "methods": 5},
    "Chosen for the best F1": {"choose": "best-f"},
    "Chosen to promise 70%": {"require_recall": 0.7},
    "The same, one object an image": {"require_recall": 0.7, "most": 1},
    "The same, with tied scores too": {"require_recall": 0.7, "most": 1, "step": 0.5},
}


def main():
    rng, sizes = np.random.default_rng(0), (10, 30, 200)
    print(
        "At a fixed threshold, in the worst of {} settings: {:.1%}; plain {:.1%}\n".format(
            *at_fixed_thresholds(rng)
        )
    )
    print(f"| Threshold | {' | '.join(f'{size} images | plain' for size in sizes)} |")
    print(f"|:--|{'--:|' * 2 * len(sizes)}")
    for name, options in SETTINGS.items():
        cells = []
        for images in sizes:
            trials = [winner(rng, images, **options) for _ in range(SETS)]
            cells.append(np.mean([true >= point.recall_lower_bound for point, true in trials]))
            cells.append(np.mean([true >= plain(point.tp, point.fn) for point, true in trials]))
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in cells)} |", flush=True)


if __name__ == "__main__":
    main()
