"""One image's regions, described by their looks and by what the context forest says of them."""

from collections.abc import Callable
from typing import Self

import numpy as np
from scipy import sparse

from refimpl.arrays import Array, Floats, Ints, Shape, record
from refimpl.extensions.combined.edge_patterns import WORDS, edge_patterns
from refimpl.extensions.context.channels import cell_channels
from refimpl.extensions.context.model import ContextModel
from refimpl.forest.histograms import normalise
from refimpl.imaging.resizing import resize_labels
from refimpl.imaging.textons import Codebook
from refimpl.rf2.descriptors import COLOURS, TEXTONS, Vocabulary, describe
from refimpl.rf2.estimator import BaseRandomForestField
from refimpl.rf2.graph import RegionGraph
from refimpl.structured.priors import posterior


@record
class Scene:
    """One image's regions, with the evidence that is pooled in each."""

    graph: RegionGraph  # N regions, of which the last is the whole image
    local: Floats  # (rows, columns, K) the context forest's local labels
    image_wide: Floats  # (K,) and its global prior
    pooled: Floats  # (N, K) the mean of its local labels in each region
    descriptors: Floats  # (N, 410 + 4 K) for the forest of (RF)²
    features: Floats  # (N, F) for the logistic regression

    @classmethod
    def of(
        cls,
        image: Array,
        field: BaseRandomForestField,
        context: ContextModel,
        vocabulary: Vocabulary,
        words: list[Codebook],
        folds: Callable[[Shape], Ints] | None = None,
    ) -> Self:
        """With the `folds` of a training image, the trees err on it as they will on new ones."""
        graph, contours = field.graph(image)
        channels = cell_channels(image, context.cells.layout)
        if folds is None:
            local, image_wide = context.cells.predict(channels)
        else:
            local, image_wide = context.cells.predict_held_out(channels, folds(channels.shape))
        local = context.smoothed(local, channels)
        pooled = region_means(graph, local)
        holds = np.broadcast_to(image_wide, pooled.shape)
        evidence = [pooled, posterior([pooled, holds]), _of_whole_image(pooled), holds]

        descriptors = describe(graph, image, contours, vocabulary)
        histograms = [descriptors[:, : COLOURS + TEXTONS]]
        for codebook, patterns in zip(words, edge_patterns(image)):
            nearest = resize_labels(codebook.nearest(patterns), image.shape)
            histograms.append(normalise(graph.histograms(nearest, WORDS)))
        # Between square roots, plain distance is a good distance between histograms.
        looks = 2 * np.sqrt(np.hstack(histograms))
        means = region_means(graph, channels) / 255
        features = [looks, _of_whole_image(looks), means, descriptors[:, -2:], *np.sqrt(evidence)]
        return cls(
            graph,
            local,
            image_wide,
            pooled,
            np.hstack([descriptors, *evidence], dtype=np.float32),
            np.hstack(features, dtype=np.float32),
        )


def region_means(graph: RegionGraph, cells: Array) -> Floats:
    """The mean over each region, (N, C), of values on a grid of any size, (rows, columns, C)."""
    rows, columns, depth = cells.shape
    cell = resize_labels(np.arange(rows * columns).reshape(rows, columns), graph.finest.shape)
    overlaps = np.ones(cell.size), (graph.finest.ravel(), cell.ravel())
    shared = sparse.csr_array(overlaps, (graph.members.shape[1], rows * columns))
    sums = graph.members @ (shared @ cells.reshape(-1, depth))
    return sums / (graph.members @ shared.sum(axis=1))[:, None]


def _of_whole_image(values: Floats) -> Floats:
    return np.broadcast_to(values[-1], values.shape)
