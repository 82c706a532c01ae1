"""Visual words for shape: which way the edges run in each of 3 × 3 blocks, at two scales."""

from collections.abc import Sequence

import numpy as np

from refimpl.arrays import Array, Floats, Shape
from refimpl.base.codebooks import learn_codebooks
from refimpl.base.workers import Workers
from refimpl.extensions.context.layout import CELLS_IN_A_SCENE
from refimpl.imaging.colour import as_floats, lab, lightness
from refimpl.imaging.filters import box_mean, gradient
from refimpl.imaging.resizing import resize, shape_within
from refimpl.imaging.textons import Codebook

WORDS = 300  # about as many as (RF)² has textons
BEAM = 0.6  # a gradient counts for the directions whose cosine to it is above this
FLAT = 0.03  # added to a pattern's sum, so that noise on a flat area is not magnified
SAMPLED_CELLS = 25_000  # in all, for k-means
DIRECTIONS = np.linspace(0, 2 * np.pi, 8, endpoint=False, dtype=np.float32)


def learn_words(images: Sequence[Array], seed: int, workers: Workers) -> list[Codebook]:
    """One codebook for each scale of `edge_patterns`."""
    return learn_codebooks(images, edge_patterns, [WORDS, WORDS], SAMPLED_CELLS, seed, workers)


def edge_patterns(image: Array) -> Floats:
    """A fine and a coarse pattern at each cell of a grid over the image: (2, rows, columns, 72)."""
    plane, grid = lightness(lab(as_floats(image))), shape_within(image.shape, CELLS_IN_A_SCENE)
    halved = resize(plane, shape_within(plane.shape, plane.size / 4))
    fine, coarse = _edges(plane, grid), box_mean(_edges(halved, grid), 3)
    return np.array([_blocks(fine, spacing=1), _blocks(coarse, spacing=3)])


def _edges(plane: Floats, grid: Shape) -> Floats:
    """How much gradient points roughly in each direction, by cell."""
    down, across = gradient(plane)
    floor = BEAM * np.hypot(down, across)
    along = (np.cos(angle) * across + np.sin(angle) * down for angle in DIRECTIONS)
    return np.dstack([resize(np.maximum(slope - floor, 0), grid) for slope in along])


def _blocks(edges: Floats, spacing: int) -> Floats:
    rows, columns, _ = edges.shape
    padded = np.pad(edges.clip(min=0), [(spacing, spacing), (spacing, spacing), (0, 0)], "edge")
    starts = spacing * np.array(list(np.ndindex(3, 3)))
    pattern = np.dstack([padded[y : y + rows, x : x + columns] for y, x in starts])
    return np.sqrt(pattern / (pattern.sum(axis=2, keepdims=True) + FLAT))
