"""How many positives it takes to show a recall."""

from betastar.core.thresholds.bounds import Evidence, fewest
from betastar.errors import InputError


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
