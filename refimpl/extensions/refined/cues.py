"""Evidence for a boundary at each pixel, in each of 8 directions: arrays (8, H, W)."""

import numpy as np
from scipy import ndimage

from refimpl.arrays import Floats, Ints, Shape
from refimpl.imaging.resizing import resize

DIRECTIONS = np.arange(8, dtype=np.float32) * np.pi / 8  # along the boundary; 0 is level
RADIUS = 5  # of the disc, in cells
TEXTURE_BLUR, TEXTURE_POOLING = 0.8, 2  # in pixels: the finest grain, averaged over a few of them


def oriented_gradient(layers: Floats) -> Floats:
    """How fast layers (H, W, C) change across each direction."""
    down, across = (ndimage.gaussian_filter(layers, (1, 1, 0), o) for o in ((1, 0, 0), (0, 1, 0)))
    slopes = (np.cos(angle) * down - np.sin(angle) * across for angle in DIRECTIONS)
    return np.sqrt([np.einsum("hwc,hwc->hw", slope, slope) for slope in slopes])


def half_disc_contrast(bins: Floats) -> Floats:
    """The χ² distance, in [0, 1], between the histograms g and h of two halves of a disc.

        χ² = ½ Σ_b (g_b - h_b)² / (g_b + h_b)

    `bins` (B, H, W) is each cell's own histogram, and sums to 1.
    """
    _, height, width = bins.shape
    padded = np.pad(bins, [(0, 0), (RADIUS, RADIUS), (RADIUS, RADIUS)], mode="symmetric")
    wedges, cells = np.zeros((16, *bins.shape), np.float32), 0
    for row, column in np.ndindex(2 * RADIUS + 1, 2 * RADIUS + 1):
        y, x = row - RADIUS, column - RADIUS
        if 0 < y * y + x * x <= RADIUS**2 + 1:
            wedge = int(np.floor(np.arctan2(y, x) / (np.pi / 8) + 1e-6)) % 16
            wedges[wedge] += padded[:, row : row + height, column : column + width]
            cells += 1
    # The half on one side of direction k is wedges k to k + 7.
    sides = np.where((np.arange(16) - np.arange(8)[:, None]) % 16 < 8, 1, -1).astype(np.float32)
    difference = np.tensordot(sides, wedges, 1)
    return np.einsum("kbhw,bhw->khw", difference**2, 1 / (wedges.sum(axis=0) + 1e-4)) / cells


def leaf_contrast(leaves: Ints, grid: Shape) -> Floats:
    """`half_disc_contrast` on a grid, averaged over T trees whose leaves (T, h, w) are the bins."""
    histograms = (
        [resize((tree == x).astype("f4"), grid) for x in np.unique(tree)] for tree in leaves
    )
    return np.mean([half_disc_contrast(np.array(bins)) for bins in histograms], axis=0)


def texture_energy(plane: Floats) -> Floats:
    """The local strength of slopes and of lines, level and upright: (H, W) to (H, W, 4)."""
    orders = (0, 1), (1, 0), (0, 2), (2, 0)
    responses = np.dstack([ndimage.gaussian_filter(plane, TEXTURE_BLUR, order) for order in orders])
    return ndimage.gaussian_filter(
        np.sqrt(np.abs(responses)), (TEXTURE_POOLING, TEXTURE_POOLING, 0)
    )
