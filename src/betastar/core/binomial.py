"""What a number of positives can show about recall: the one-sided Clopper–Pearson bound."""

from bisect import bisect_left

from betastar.errors import InputError


def recall_lower_bound(tp: int, fn: int, confidence: float = 0.95) -> float:
    """The recall below which finding so many positives would be a fluke.

    >>> round(recall_lower_bound(59, 0), 4)
    0.9505
    """
    if not tp:
        return 0.0
    if not fn:
        return float((1 - confidence) ** (1 / tp))
    from scipy.special import betaincinv

    return float(betaincinv(tp, fn + 1, 1 - confidence))


def positives_needed(recall: float, *, misses: int = 0, confidence: float = 0.95) -> int:
    """The fewest positives that a test set must hold to show this recall, if it misses so many of them.

    >>> [positives_needed(recall) for recall in (0.95, 0.99, 0.999)], positives_needed(0.95, misses=1)
    ([59, 299, 2995], 93)
    """
    for name, share in (("recall to show", recall), ("confidence level", confidence)):
        if not 0 < share < 1:
            raise InputError(f"The {name} is {share:g}. Give a share above 0 and below 1, such as 0.95.")
    if misses < 0:
        raise InputError(f"The number of misses is {misses}. Give a whole number from 0 up.")
    found = bisect_left(range(2**62), recall, key=lambda tp: recall_lower_bound(tp, misses, confidence))
    return found + misses
