"""What the split tests probe: Lab, and nine HOG-like channels."""

import numpy as np

from refimpl.arrays import Array, Floats
from refimpl.imaging.colour import as_floats, lab, lab_levels, lightness
from refimpl.imaging.filters import box_mean, gradient

ORIENTATIONS = 9  # the paper's number
POOLING = 9  # the side of a cell, in pixels; HOG's usual 8, made odd
ENERGY_SCALE = 600  # the root of a strong edge's pooled energy then reaches 255


def feature_channels(image: Array) -> Array:
    """From uint8 (H, W, C) to uint8 (H, W, C + 9)."""
    colours = lab(as_floats(image))
    # The root spends the 256 levels on the weak gradients, which are most of them.
    energy = np.sqrt(np.maximum(orientation_energy(lightness(colours)), 0)) * ENERGY_SCALE
    return np.dstack([lab_levels(colours), np.minimum(energy, 255).astype(np.uint8)])


def orientation_energy(plane: Floats) -> Floats:
    """Gradient magnitude in nine bins of unsigned orientation, pooled over 9 × 9: (H, W, 9)."""
    down, across = gradient(plane)
    bins = np.rint(np.arctan2(down, across) * (ORIENTATIONS / np.pi)).astype(int) % ORIENTATIONS
    energy = np.zeros((*plane.shape, ORIENTATIONS), np.float32)
    np.put_along_axis(energy, bins[..., None], np.sqrt(down**2 + across**2)[..., None], axis=2)
    return box_mean(energy, POOLING)
