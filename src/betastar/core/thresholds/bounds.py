"""What a count of hits can show about their true share: one-sided bounds, also where trials come in clusters.

The bound is Clopper and Pearson's. Where the trials of a cluster, such as the defects of one image, tend to
be found or missed together, it is taken on n/d trials, with d the design effect of Korn and Graubard
(Survey Methodology 24, 1998).
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from betastar.core.arrays import Array, Floats, Ints
from betastar.errors import InputError

MOST_TRIALS = 10**12
Sums = Floats | np.float64
"""Of one set of hits, or of several."""


@dataclass(frozen=True)
class Evidence:
    """So many hits and misses, and the risk that a bound on their share may take.

    >>> [round(Evidence(60, 0, risk).lower_bound, 3) for risk in (0.05, 0.05 / 20)]
    [0.951, 0.905]
    """

    hits: float
    misses: float
    risk: float
    design_effect: float = 1.0

    @classmethod
    def of_clusters(cls, hits: Array, sizes: Array, risk: float) -> Self:
        """From the hits and the trials of each cluster.

        >>> sizes, together, apart = np.full(30, 10), np.array([10] * 27 + [0] * 3), np.full(30, 9)
        >>> [round(Evidence.of_clusters(hits, sizes, 0.05).lower_bound, 2) for hits in (together, apart)]
        [0.76, 0.84]
        """
        hits, sizes = hits.astype(float), sizes.astype(float)
        effect = _design_effect(hits.sum(), hits @ hits, hits @ sizes, sizes, risk)
        return cls(hits.sum().item(), (sizes - hits).sum().item(), risk, float(effect))

    @property
    def lower_bound(self) -> float:
        """The share below which so many hits would be a fluke."""
        hits, misses = self.hits / self.design_effect, self.misses / self.design_effect
        if not hits:
            return 0.0
        if not misses:
            return float(self.risk ** (1 / hits))
        from scipy.special import betaincinv

        return float(betaincinv(hits, misses + 1, self.risk))

    def more_to_show(self, share: float) -> int | None:
        """How many more trials like these would bring the bound up to a share. None if no number would.

        >>> Evidence(20, 0, 0.05).more_to_show(0.95), Evidence(19, 1, 0.05).more_to_show(0.95)
        (39, None)
        """
        trials = self.hits + self.misses

        def is_shown(more: int) -> bool:
            growth = 1 + more / trials
            grown = Evidence(self.hits * growth, self.misses * growth, self.risk, self.design_effect)
            return grown.lower_bound >= share

        more = fewest(is_shown, MOST_TRIALS) if trials else MOST_TRIALS
        return more if more < MOST_TRIALS else None


def fewest(is_enough: Callable[[int], bool], limit: int) -> int:
    """The lowest count that is enough, or else the limit.

    It starts with small counts, since SciPy's quantiles can be NaN for huge ones.

    >>> [fewest(lambda count: count >= needed, 100) for needed in (0, 1, 37, 500)]
    [0, 1, 37, 100]
    """
    low = high = 0
    while high < limit and not is_enough(high):
        low, high = high + 1, min(2 * high + 1, limit)
    return bisect_left(range(limit), True, low, high, key=is_enough)


def step_to_promise(
    share: float, risk: float, hits: Ints, trials: int, clusters: tuple[Ints, Array] | None = None
) -> int:
    """The strictest step whose bound reaches a share, as do those of all laxer steps; or else the laxest.

    Testing in that fixed order, until a bound fails, spends no more risk than one test does.

    Args:
        share: The share to show.
        risk: The one that the bound may take.
        hits: Those at each step, from the strictest to the laxest.
        trials: All of them, also those that no step finds.
        clusters: The cluster of each hit, in the order that the steps find them; and each cluster's trials.

    >>> 1 + step_to_promise(0.9, 0.05, np.arange(1, 301), 300)
    279
    """
    from scipy.special import betainc

    first = int(hits.searchsorted(share * trials))  # Before this step, not even the counts reach it.
    effect = _design_effects(*clusters, risk)[hits[first:]] if clusters else 1.0
    found, missed = hits[first:] / effect, (trials - hits[first:]) / effect
    failed = np.flatnonzero(betainc(found, missed + 1, share) > risk)
    step = first + failed[-1] + 1 if len(failed) else first
    return min(int(step), len(hits) - 1)


def _design_effects(found_in: Ints, sizes: Array, risk: float) -> Floats:
    """After no hit, after one, and so on."""
    order = found_in.argsort(kind="stable")
    earlier = np.empty(len(order))
    earlier[order] = np.arange(len(order)) - found_in[order].searchsorted(found_in[order])
    # A cluster's hit after x earlier ones takes its square from x² to (x + 1)².
    gains = np.ones(len(order)), 2 * earlier + 1, sizes[found_in]
    hits, squares, products = (np.append(0.0, gain).cumsum() for gain in gains)
    return _design_effect(hits, squares, products, sizes.astype(float), risk)


def _design_effect(hits: Sums, squares: Sums, products: Sums, sizes: Floats, risk: float) -> Floats:
    """From the sums, over the clusters, of their hits x, of x², and of x times their size."""
    trials, clusters, size_squares = sizes.sum(), np.count_nonzero(sizes), sizes @ sizes
    if trials <= clusters:
        return np.ones(np.shape(hits))
    from scipy.special import stdtrit

    # A set with few misses cannot show how they cluster, so it gains one missed cluster of the mean size.
    size = trials / clusters
    share = hits / (trials + size)
    residuals = squares - 2 * share * products + share**2 * (size_squares + size**2)
    binomial = np.maximum(hits * (1 - share), np.finfo(float).tiny)
    widening = (stdtrit(clusters, risk) / stdtrit(trials + size - 1, risk)) ** 2 if risk < 0.5 else 1
    # At worst a cluster's trials are all found or all missed, which gives Kish's effect.
    effect: Floats = np.clip(
        widening * (clusters + 1) / clusters * residuals / binomial, 1, size_squares / trials
    )
    return effect


def positives_needed(recall: float, *, misses: int = 0, confidence: float = 0.95) -> int:
    """The fewest positives that a test set must hold to show this recall, if it misses so many of them.

    Args:
        recall: The recall to show.
        misses: How many of the positives may be missed.
        confidence: The level of the one-sided bound.

    >>> [positives_needed(recall) for recall in (0.95, 0.99, 0.999)], positives_needed(0.95, misses=1)
    ([59, 299, 2995], 93)
    """
    for name, share in (("recall to show", recall), ("confidence level", confidence)):
        if not 0 < share < 1:
            raise InputError(f"The {name} is {share:g}. Give a share above 0 and below 1, such as 0.95.")
    if misses < 0:
        raise InputError(f"The number of misses is {misses}. Give a whole number from 0 up.")
    found = fewest(lambda tp: Evidence(tp, misses, 1 - confidence).lower_bound >= recall, 2**62)
    return found + misses
