import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from naive_masks import regions

from betastar.core.images.regions import Regions
from betastar.core.images.runs import Runs
from betastar.core.matching.cover import false_alarms

PAIRS = array_shapes(min_dims=2, max_dims=3, max_side=7).flatmap(
    lambda shape: arrays(bool, (2, *shape), elements=st.sampled_from([False, False, True]), fill=st.nothing())
)


@given(PAIRS, st.sampled_from([1, 1.5, 2, 5]))
def test_cover_is_its_definition_in_images_and_volumes(masks, size):
    truth, flagged = masks
    defects, blobs = (Regions.of(Runs.of(mask)) for mask in masks)
    touched, touching, shared = defects.overlaps(blobs)
    found, inside = np.isin(range(len(defects)), touched), np.bincount(touching, shared, len(blobs))
    assert found.tolist() == [flagged[defect].any() for defect in regions(truth)]
    assert false_alarms(blobs.areas - inside, inside > 0, size).tolist() == [
        (math.floor if truth[blob].any() else math.ceil)((blob & ~truth).sum() / size)
        for blob in regions(flagged)
    ]
