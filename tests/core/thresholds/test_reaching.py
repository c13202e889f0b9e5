import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from betastar.core.thresholds import reaching

TINY = float(np.finfo(np.float32).smallest_subnormal)
floats = st.sampled_from([-np.inf, -1, -2 * TINY, -TINY, -0.0, 0.0, TINY, 2 * TINY, 1, np.inf]) | st.floats(
    width=32, allow_nan=False
)


@pytest.mark.parametrize("merged_between", [(0, 0), (-1, 100)])
@given(st.lists(floats, max_size=40), st.lists(floats, min_size=1), st.sampled_from([np.float32, np.float64]))
def test_every_way_gives_the_plain_count(merged_between, scores, thresholds, dtype):
    scores, thresholds = np.array(scores, dtype), np.unique(np.array(thresholds, dtype))[::-1]
    room = np.pad(scores, (0, 2 * len(thresholds)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reaching, "MERGED_BETWEEN", merged_between)
        patch.setattr(reaching, "_SEARCH_BLOCK", 3)
        patch.setattr(reaching, "_MERGE_BLOCK", 7)
        at_or_above, above = reaching.reaching_unsorted(room, len(scores), thresholds)
    assert at_or_above.tolist() == [(scores >= threshold).sum() for threshold in thresholds]
    assert above.tolist() == [(scores > threshold).sum() for threshold in thresholds]
