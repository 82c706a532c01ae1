"""From pixels to what the trees probe, and from a posterior back to pixels."""

import numpy as np

from refimpl.arrays import Bools, Floats, Ints
from refimpl.forest.histograms import normalise
from refimpl.imaging import colour
from refimpl.imaging.resizing import resized_argmax
from refimpl.imaging.textons import Codebook
from refimpl.rf2.descriptors import COLOURS, TEXTONS, centroids, contour_energy
from refimpl.rf2.graph import RegionGraph


def lab(image: Floats) -> Floats:
    """sRGB (H, W, 3) as Lab divided by 100. Its constants are float32, and so is the result."""
    return colour.lab(image).astype(np.float32)


def nearest_words(values: Floats, centres: Floats, deviation: Floats) -> Ints:
    """The word (H, W) of each pixel's features (H, W, F)."""
    return Codebook(centres, deviation).nearest(values)


def regions_of(finest: Ints, members: Bools) -> RegionGraph:
    """A graph for describing regions, which needs no relations."""
    return RegionGraph(finest, members, np.zeros((0, 0), np.uint8))


def region_descriptor(
    finest: Ints, members: Bools, colours: Ints, textons: Ints, contours: Floats
) -> Floats:
    """The descriptors (N, 410), from the two words and the contour strength of each pixel."""
    graph = regions_of(finest, members)
    counts = graph.histograms(colours, COLOURS), graph.histograms(textons, TEXTONS)
    parts = map(normalise, [*counts, contour_energy(contours, graph.boxes())])
    return np.hstack([*parts, centroids(graph)], dtype=np.float32)


def predict_labels(posterior: Floats, height: int, width: int) -> Ints:
    """The most probable class of each pixel, once the posterior (h, w, K) is enlarged."""
    return resized_argmax(posterior, (height, width))
