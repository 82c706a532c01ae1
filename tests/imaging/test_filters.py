"""The filters that the papers' features are made of."""

import numpy as np
import pytest
from hypothesis import strategies as st
from scipy import ndimage

from refimpl.imaging.colour import lab
from refimpl.imaging.filters import bilateral
from specs.ports import loops
from tests.drawn import given_few, rngs


@given_few(rngs, st.sampled_from([0.75, 1, 3]), st.floats(0.05, 1), st.integers(1, 3))
def test_bilateral_equals_the_loop(rng, spatial, tonal, channels):
    image = rng.random((*rng.integers(2, 7, 2), channels))
    assert bilateral(image, spatial, tonal) == pytest.approx(loops.bilateral(image, spatial, tonal))


def test_bilateral_removes_noise_and_keeps_an_edge_that_a_gaussian_blurs():
    step = np.repeat([[[0.2], [0.8]]] * 20, 10, axis=1)
    noisy = step + np.random.default_rng(0).normal(0, 0.02, step.shape)
    assert np.abs(bilateral(noisy, 3, 0.1) - step).max() < np.abs(noisy - step).max() / 3
    blurred = ndimage.gaussian_filter(step, (3, 3, 0), mode="nearest")
    assert bilateral(step, 3, np.inf) == pytest.approx(blurred, abs=0.03)  # but for the far tail


@given_few(rngs)
def test_lab_equals_the_loop(rng):
    image = rng.random((4, 5, 3)) ** 3  # many dark values, where the curves are straight
    assert lab(image) == pytest.approx(loops.lab(image), abs=1e-5)
