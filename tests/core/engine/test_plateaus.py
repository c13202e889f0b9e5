"""The rule for β* and the β to publish, where the recall share wanders and short decimals are swaps."""

from fractions import Fraction
from math import inf

import naive
import numpy as np
import pytest

from betastar.core.engine.plateaus import Plateaus


@pytest.mark.parametrize("total", [1, 2, 7, 50, 120])
@pytest.mark.parametrize("digits", [1, 2, 4])
def test_a_share_that_rises_and_falls(total, digits):
    rng, boards, turns = np.random.default_rng(total), 12, [1] * 2 * total + [-1] * total
    betas = np.sort(rng.integers(1, 3 * 10**digits, (boards, len(turns))))
    walks = np.cumsum([[0, *rng.permutation(turns)] for _ in range(boards)], axis=1).clip(0, total)
    plateaus = Plateaus((betas / 10**digits) ** 2, walks, np.full(boards, total), 1e-10)
    for of_board, walk, median, published in zip(
        betas, walks, plateaus.median(), plateaus.published(), strict=True
    ):
        ends = [Fraction(0), *(Fraction(int(beta), 10**digits) ** 2 for beta in of_board), inf]
        every = zip(ends, ends[1:], (Fraction(int(passed), total) for passed in walk), strict=False)
        spans = [(low, high, share) for low, high, share in every if low < high]
        reached = min(low for low, _, share in spans if share >= 0.5)
        assert median == pytest.approx((reached + max(high for _, high, share in spans if share <= 0.5)) / 2)
        assert published == naive.beta_to_publish(spans)
