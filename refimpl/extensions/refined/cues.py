"""Evidence for a boundary at each pixel. Layers come first here: arrays are (C, H, W)."""

import numpy as np
from scipy import ndimage

from refimpl.arrays import Floats, Ints, Shape
from refimpl.forest.histograms import leaf_histograms
from refimpl.imaging.resizing import resize

BLUR = 0.8  # in cells of the grid at hand; about the least that makes a slope isotropic
RARE = 0.01  # added to each share of a histogram, so that a few stray pixels are no contrast
THRESHOLD_SPREAD = 0.5  # in deviations; without it, all trees on a grey image would be the same


def random_tree(layers: Floats, depth: int, rng: np.random.Generator) -> Ints:
    """The leaf (H, W) of each pixel, from 0 to 2^depth - 1.

    Each level projects the layers on a random direction, and each node splits near its own mean.
    So leaves are of like size, and tell values apart most finely where the image has many of them.
    """
    values = layers.reshape(len(layers), -1)
    node = np.zeros(values.shape[1], np.intp)
    for _ in range(depth):
        response = np.einsum("c,cn->n", rng.standard_normal(len(layers), np.float32), values)
        sizes = np.maximum(np.bincount(node), 1)
        centred = response - (np.bincount(node, response) / sizes)[node]
        deviations = np.sqrt(np.bincount(node, centred**2) / sizes)
        thresholds = THRESHOLD_SPREAD * deviations * rng.uniform(-1, 1, len(sizes))
        node = 2 * node + (centred > thresholds[node])
    return node.reshape(layers.shape[1:])


def leaf_shares(leaves: Ints, grid: Shape) -> Floats:
    """The share of each leaf in each cell of a grid no finer than `leaves`: (B, *grid).

    >>> leaf_shares(np.array([[0, 0, 0, 1]]), (1, 2))[:, 0]
    array([[1. , 0.5],
           [0. , 0.5]], dtype=float32)
    """
    rows, columns = (np.arange(old) * new // old for old, new in zip(leaves.shape, grid))
    cell, cells = rows[:, None] * grid[1] + columns, grid[0] * grid[1]
    counts = leaf_histograms(leaves.ravel(), cell.ravel(), leaves.max() + 1, cells)
    histograms = counts.reshape(-1, *grid).astype(np.float32)
    return histograms / histograms.sum(axis=0)


def leaf_contrast(histograms: Floats) -> Floats:
    """How fast the mix of leaves changes: ‖√g - √h‖, for the histograms on a cell's two sides.

    That is Hellinger's distance, but for a factor. Unlike χ², it is a plain gradient.
    """
    return gradient_norm(np.sqrt(blurred(histograms) + RARE))


def gradient_norm(layers: Floats) -> Floats:
    """The length (H, W) of the central differences, down and across, of all the layers."""
    padded = np.pad(layers, [(0, 0), (1, 1), (1, 1)], mode="edge")
    down = padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1]
    across = padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2]
    return np.sqrt(np.einsum("chw,chw->hw", down, down) + np.einsum("chw,chw->hw", across, across))


def texture_energy(plane: Floats, grid: Shape) -> Floats:
    """The local strength of slopes and of lines, level and upright: (H, W) to (4, *grid)."""
    orders = (0, 1), (1, 0), (0, 2), (2, 0)
    responses = (ndimage.gaussian_filter(plane, BLUR, order) for order in orders)
    return blurred(np.array([resize(np.sqrt(np.abs(response)), grid) for response in responses]))


def blurred(layers: Floats, deviation: float = BLUR) -> Floats:
    """A Gaussian blur of (..., H, W)."""
    return ndimage.gaussian_filter(layers, deviation, truncate=3, axes=(-2, -1))


def resized(layers: Floats, grid: Shape) -> Floats:
    """(C, H, W) to (C, *grid)."""
    return np.array([resize(layer, grid) for layer in layers])
