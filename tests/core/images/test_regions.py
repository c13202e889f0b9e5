from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from naive_masks import best_matchings, regions
from scipy import ndimage

from betastar.core.images.connectivity import MANY_RUNS
from betastar.core.images.regions import Regions
from betastar.core.images.runs import RunLengths, Runs
from betastar.core.matching.bipartite import matched

SHAPES = array_shapes(min_dims=2, max_dims=3, max_side=7)


@given(arrays(np.uint8, SHAPES, elements=st.sampled_from([0, 0, 0, 1, 2]), fill=st.nothing()))
def test_regions_are_those_of_scipy_even_where_values_abut(pixels):
    coded = RunLengths.of(pixels)
    found, expected = Regions.of(coded.where(coded.values > 0)), regions(pixels > 0)
    assert found.areas.tolist() == [each.sum() for each in expected]
    corners = [np.argwhere(each.reshape(-1, *each.shape[-2:])) for each in expected]
    assert found.boxes().tolist() == [[each.min(0).tolist(), each.max(0).tolist()] for each in corners]
    heights = np.arange(pixels.size).reshape(pixels.shape) * 7 % 11
    peaks = found.peaks(heights.ravel()[found.runs.positions()])
    assert peaks.tolist() == [heights[each].max() for each in expected]


def test_large_tangled_regions():
    rng = np.random.default_rng(0)
    for shape, density in (((150, 200), 0.4), ((20, 30, 25), 0.1)):
        mask = rng.random(shape) < density
        assert Regions.of(Runs.of(mask)).areas.tolist() == [each.sum() for each in regions(mask)]


@pytest.mark.parametrize("shape", [(200, 250), (20_000, 2), (1, 40_000), (30, 40, 35)])
@pytest.mark.parametrize("density", [0.1, 0.4, 0.7])
def test_noise_has_the_regions_of_scipy_even_where_values_abut(shape, density):
    pixels = np.random.default_rng(0).choice(3, shape, p=[1 - density, density / 2, density / 2])
    coded = RunLengths.of(pixels)
    found = Regions.of(coded.where(coded.values > 0))
    expected = ndimage.label(pixels, np.ones((3,) * len(shape)))[0]
    assert len(found.runs) > MANY_RUNS
    assert np.array_equal(found.of_run + 1, expected.ravel()[found.runs.start])


@given(SHAPES.flatmap(lambda shape: arrays(bool, (2, *shape), fill=st.nothing())))
def test_runs_intersect_as_pixels_do(masks):
    assert np.array_equal((Runs.of(masks[0]) & Runs.of(masks[1])).dense(), masks[0] & masks[1])


def test_the_matching_is_the_largest_and_then_the_heaviest():
    rng = np.random.default_rng(0)
    for _ in range(300):
        left, right = np.nonzero(rng.random((6, 5)) < rng.uniform(0.1, 0.5))
        tenths = rng.integers(1, 11, len(left))
        edges = {
            edge: Fraction(each, 10)
            for *ends, each in zip(left, right, tenths.tolist(), strict=True)
            for edge in [tuple(ends)]
        }
        assert frozenset(matched(left, right, tenths / 10)) in best_matchings(edges)


def test_three_weak_matches_beat_two_strong_ones():
    found = matched(np.array([0, 1, 1, 2, 2]), np.array([0, 0, 1, 1, 2]), np.array([0.1, 0.8, 0.1, 0.8, 0.1]))
    assert sorted(found) == [0, 1, 2]
