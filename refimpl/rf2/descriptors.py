"""The 410 values that describe a region: colour, texture, contours and place."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy import ndimage

from refimpl.arrays import Array, Floats, Ints, record
from refimpl.base.codebooks import learn_codebooks
from refimpl.base.workers import Workers
from refimpl.forest.histograms import normalise
from refimpl.imaging.colour import as_floats, lab, lightness
from refimpl.imaging.textons import Codebook, filter_responses
from refimpl.rf2.graph import RegionGraph

COLOURS, TEXTONS, GRID, ORIENTATIONS = 30, 250, 4, 8  # the paper's, from its section 5
SAMPLED_PIXELS = 50_000  # in all, which gives k-means 200 for each texton
ORIENTATION_BLUR = 1.5  # in pixels; enough to smooth the staircase of a slanting contour
BANDS = 3  # as many layers as a colour image has, so that more channels cost no more filtering


@record
class Vocabulary:
    """The bins of the two histograms, learned from the training images."""

    colours: Codebook
    textons: Codebook

    @classmethod
    def learn(cls, images: Sequence[Array], seed: int, workers: Workers) -> Self:
        """K-means over pixels drawn from all the images (H, W, C)."""
        sizes = COLOURS, TEXTONS
        return cls(*learn_codebooks(images, _pixel_features, sizes, SAMPLED_PIXELS, seed, workers))


def describe(graph: RegionGraph, image: Array, contours: Floats, vocabulary: Vocabulary) -> Floats:
    """The descriptor x_i of each region, (N, 410), from an image (H, W, C) and its contours."""
    colours, responses = _pixel_features(image)
    parts = [
        normalise(graph.histograms(vocabulary.colours.nearest(colours), COLOURS)),
        normalise(graph.histograms(vocabulary.textons.nearest(responses), TEXTONS)),
        normalise(contour_energy(contours, graph.boxes())),
        centroids(graph),
    ]
    return np.hstack(parts, dtype=np.float32)


def contour_energy(contours: Floats, boxes: Ints) -> Floats:
    """The mean contour strength at 8 orientations in a 4 × 4 grid over each box, (N, 128).

    A box is (top, left, bottom, right), without the last two.
    """
    energy = contours[..., None] * (_orientation(contours)[..., None] == np.arange(ORIENTATIONS))
    table = np.pad(energy.cumsum(0, dtype=float).cumsum(1), [(1, 0), (1, 0), (0, 0)])
    lines = np.linspace(boxes[:, :2], boxes[:, 2:], GRID + 1, axis=-1).round().astype(np.intp)
    rows, columns = lines[:, 0, :, None], lines[:, 1, None, :]
    sums = np.diff(np.diff(table[rows, columns], axis=1), axis=2)
    areas = np.diff(rows, axis=1) * np.diff(columns, axis=2)
    return (sums / np.maximum(areas, 1)[..., None]).reshape(len(boxes), -1)


def centroids(graph: RegionGraph) -> Floats:
    """Each region's mean (row, column) as a share of the image's height and width, (N, 2)."""
    height, width = graph.finest.shape
    rows, columns = np.ogrid[:height, :width]
    y = normalise(graph.histograms(rows, height)) @ (rows + 0.5) / height
    x = normalise(graph.histograms(columns, width)) @ (columns.T + 0.5) / width
    return np.hstack([y, x])


def _orientation(contours: Floats) -> Ints:
    """The direction, 0 to 7, in which the map curves down most: the normal of a contour."""
    orders = (2, 0), (1, 1), (0, 2)
    yy, xy, xx = (ndimage.gaussian_filter(contours, ORIENTATION_BLUR, order) for order in orders)
    turns = np.arctan2(-2 * xy, yy - xx) / (2 * np.pi)
    return np.rint(turns * ORIENTATIONS).astype(np.intp) % ORIENTATIONS


def _pixel_features(image: Array) -> tuple[Floats, Floats]:
    """Lab colours, and filter responses. Other channels than three are filtered in three bands."""
    colours = lab(as_floats(image))
    channels = colours.shape[2]
    bands = [band.mean(axis=2) for band in np.array_split(colours, min(channels, BANDS), axis=2)]
    return colours, filter_responses(lightness(colours), np.dstack(bands))
