"""The channels that the structured forest probes."""

import numpy as np
import pytest
from hypothesis import strategies as st

from refimpl.structured.features import ENERGY_SCALE, feature_channels, orientation_energy
from specs.ports import loops
from tests.drawn import given_few, rngs


@given_few(rngs, st.integers(3, 11))
def test_orientation_energy_equals_the_loop(rng, height):
    plane = rng.random((height, 6))
    np.testing.assert_allclose(
        orientation_energy(plane), loops.orientation_energy(plane), atol=1e-6
    )


@pytest.mark.parametrize("degrees", range(0, 360, 40))
def test_a_ramp_has_all_its_energy_in_the_bin_of_its_unsigned_direction(degrees):
    rows, columns = np.indices((11, 11))
    ramp = rows * np.sin(np.radians(degrees)) + columns * np.cos(np.radians(degrees))
    expected = 2 * np.eye(9)[degrees % 180 // 20]  # the differences span two pixels
    assert orientation_energy(ramp)[5, 5] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("lowest", [0, 220])
def test_the_channels_are_lab_and_the_root_of_the_energy_as_bytes(lowest):
    image = np.random.default_rng(0).integers(lowest, 256, (6, 7, 3), dtype=np.uint8)
    image[:, 3:5] = lowest  # a stripe, whose energy can overflow a byte
    image[:, :3] |= 240
    colours = loops.lab(image / 255)
    energy = ENERGY_SCALE * np.sqrt(loops.orientation_energy(colours[..., 0]))
    expected = np.dstack([255 * (colours + [0, 0.5, 0.5]), energy]).clip(0, 255)
    found = feature_channels(image)
    assert found.dtype == np.uint8 and np.abs(found - expected).max() < 1.01
