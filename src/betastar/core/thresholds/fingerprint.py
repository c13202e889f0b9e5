"""Know the cases that chose a threshold by their scores: all of them together, or some among others.

Single precision counts, so a file's type does not.
"""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from betastar.core.arrays import Array
from betastar.core.grouping import distinct_values

SAMPLE_SIZE = 64
FLUKE = 1e-6
"""The chance below which scores that come again are taken for the same cases."""


def fingerprint(*collections: Array) -> str:
    """Of some collections of numbers, each in any order.

    >>> fingerprint(np.array([1, 2]), np.array([0.7])) == fingerprint(np.array([2.0, 1]), np.float32([0.7]))
    True
    """
    digest = blake2b(digest_size=8)
    for values in collections:
        bag = np.sort(_single(values), axis=None)
        known = bag[~np.isnan(bag)]
        digest.update(f"{len(bag)},{len(known)}:".encode())
        digest.update(known.data)
    return digest.hexdigest()


def sample_of(scores: Array) -> tuple[float, ...]:
    """Some of the distinct scores, evenly spread among them.

    >>> sample_of(np.array([0.7, 0.1, 0.7, np.inf]))
    (0.1, 0.7)
    """
    distinct = distinct_values(_single(scores))
    distinct = distinct[np.isfinite(distinct)]
    places = np.linspace(0, len(distinct) - 1, min(len(distinct), SAMPLE_SIZE)).round().astype(int)
    return tuple(float(str(score)) for score in distinct[places])


def comes_again(sample: Sequence[float], scores: Array) -> bool:
    """Whether more of a sample is among the scores than other cases would bring by chance.

    Rounded scores meet by chance as often as they tie, and ranks as often as they are one step apart. That
    chance is taken generously, as for twice as many scores, so a coarse scale shows nothing.

    >>> scores = np.random.default_rng(0).random(200)
    >>> comes_again(sample_of(scores[:100]), scores[50:]), comes_again(sample_of(scores[:100]), scores[100:])
    (True, False)
    """
    from scipy.special import bdtrc

    distinct, counts = np.unique(_single(scores), return_counts=True)
    gaps = np.diff(distinct.astype(float))
    untied, apart = np.count_nonzero(counts == 1), np.count_nonzero(gaps > 1.5 * gaps.min(initial=np.inf))
    alone = min(untied, apart + 1) / (len(scores) + 2)
    met = np.count_nonzero(np.isin(_single(np.array(sample)), distinct))
    return bool(met and bdtrc(met - 1, len(sample), 1 - alone**2) < FLUKE)


def _single(values: Array) -> Array:
    with np.errstate(over="ignore"):
        # Adding 0 turns −0 into 0.
        return np.asarray(values.astype(np.float32) + np.float32(0), "<f4")
