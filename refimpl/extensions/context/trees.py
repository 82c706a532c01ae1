"""Growing one wide-context tree, on its own draw of images, mirrorings and cells."""

import math
from functools import partial
from typing import Self

import numpy as np

from refimpl.arrays import Array, Floats, Ints, record
from refimpl.base.training_set import TrainingSet
from refimpl.base.workers import Workers
from refimpl.extensions.context.channels import cell_channels, cell_colours
from refimpl.extensions.context.layout import FEWEST_CELLS, Layout
from refimpl.forest.canvas import Canvas
from refimpl.forest.histograms import global_labels, leaf_histograms, normalise
from refimpl.forest.splits import ABSOLUTE_DIFFERENCE, DIFFERENCE, SUM, VALUE
from refimpl.forest.tree import Tree, forest_average
from refimpl.imaging.filters import spread_within_edges
from refimpl.imaging.resizing import shrink_labels
from refimpl.structured.priors import consensus, global_prior

CANVAS_BYTES = 400e6  # a tree sees as many of the images as fit in this
KINDS = VALUE, VALUE, VALUE, SUM, DIFFERENCE, ABSOLUTE_DIFFERENCE
LEVELS = 255
SAME_COLOUR = 0.35  # as a share of the image's spread of colours
FIRST_TREES = 4
SURE = 0.7  # the chance that two draws from a cell's distribution agree
CENTRED = 0.6  # the share of probes that read the cell itself


@record
class Cells:
    """The training images as grids: channels (rows, columns, C), and labels (rows, columns)."""

    channels: list[Array]
    labels: list[Ints]
    counts: Ints  # (images, K) cells of each class

    @classmethod
    def of(cls, data: TrainingSet, layout: Layout, workers: Workers) -> Self:
        channels = workers.map(partial(cell_channels, layout=layout), data.images, "features")
        labels = [shrink_labels(y, x.shape[:2]) for x, y in zip(channels, data.labels)]
        return cls(channels, labels, TrainingSet(channels, labels, data.class_count).class_pixels())

    def __getitem__(self, images: Ints) -> Self:
        channels, labels = zip(*((self.channels[i], self.labels[i]) for i in images))
        return type(self)(list(channels), list(labels), self.counts[images])


@record
class TreeSample:
    """One tree's samples."""

    canvas: Canvas
    labels: Ints
    images: Ints

    @classmethod
    def of(cls, cells: Cells, size: int, reach: int, rng: np.random.Generator) -> Self:
        """About `size` cells, each class in proportion to the square root of its area."""
        order = rng.permutation(len(cells.labels))
        padded = [
            np.prod(np.add(cells.channels[i].shape, (2 * reach, 2 * reach, 0))) for i in order
        ]
        chosen = order[: max(np.searchsorted(np.cumsum(padded), CANVAS_BYTES), 1)]
        root = np.sqrt(cells.counts[chosen].sum(axis=0))
        rate = np.append(size / root.sum() / np.maximum(root, 1), 0)  # and none of label -1

        channels, sampled, labels = [], [], []
        for index in chosen:
            way = rng.choice([1, -1])
            grid = cells.labels[index][:, ::way]
            channels.append(cells.channels[index][:, ::way])
            sampled.append(rng.random(grid.shape) < rate[grid])
            labels.append(grid[sampled[-1]])
        images = np.repeat(chosen, [len(some) for some in labels])
        return cls(Canvas.of_images(channels, sampled, reach), np.concatenate(labels), images)


@record
class ContextTree:
    """The leaves' distributions are bytes, in units of 1 / LEVELS, which keeps models small."""

    tree: Tree
    likelihood: Ints  # (leaves, K)
    histogram: Ints  # (leaves, K) the mean global label, re-balanced

    @classmethod
    def of(cls, tree: Tree, leaves: Ints, draw: TreeSample, counts: Ints) -> Self:
        likelihood = normalise(
            leaf_histograms(leaves, draw.labels, tree.leaf_count, counts.shape[1])
        )
        histogram = global_labels(leaves, draw.images, normalise(counts))
        return cls(tree, *np.rint(LEVELS * np.array([likelihood, histogram])).astype(np.uint8))


def wide_places(rng: np.random.Generator, reach: int, count: int = 10_000) -> Ints:
    """Offsets (count, 2) that are mostly near, and sometimes as far as `reach`."""
    distance = reach ** np.sqrt(rng.random((count, 1))) * (rng.random((count, 1)) > CENTRED)
    return np.rint(distance * rng.uniform(-1, 1, (count, 2))).astype(int)


@record
class ContextTrees:
    layout: Layout
    trees: list[ContextTree]

    def priors(self, channels: Array) -> dict[str, Floats]:
        """The consensus of the local labels (eq. 14), and the global prior (eq. 13).

        On a fine grid most cells are easy. A few trees see them all, and the others see only
        those left in doubt, and an even spread for the global prior.
        """
        canvas = Canvas.of_image(channels, self.layout.reach)
        cells = np.arange(len(canvas.origins))
        likelihoods = [grown.likelihood for grown in self.trees]
        first = [grown.tree.leaves(canvas, cells) for grown in self.trees[:FIRST_TREES]]
        local = forest_average(likelihoods[:FIRST_TREES], first) / LEVELS

        odd_stride = len(cells) // FEWEST_CELLS // 2 * 2 + 1
        in_global_sample = cells % odd_stride == 0
        asked = cells[in_global_sample | ((local * local).sum(axis=1) < SURE)]
        leaves = [leaf[asked] for leaf in first]
        leaves += [grown.tree.leaves(canvas, asked) for grown in self.trees[FIRST_TREES:]]
        local[asked] = forest_average(likelihoods, leaves) / LEVELS

        histograms = [grown.histogram for grown in self.trees]
        predicted = forest_average(histograms, [leaf[in_global_sample[asked]] for leaf in leaves])
        return {
            "local": self._smooth(local.reshape(*channels.shape[:2], -1), channels),
            "global": global_prior(predicted)[None, None],
        }

    def _smooth(self, local: Floats, channels: Array) -> Floats:
        if not self.layout.scribbled:
            return consensus(local, self.layout.smoothing)
        # Strokes show no borders, so the trees err along them. The image's own edges know better.
        colours = cell_colours(channels, self.layout)
        tonal = SAME_COLOUR * np.sqrt(colours.var(axis=(0, 1)).sum()) + 1e-3
        return spread_within_edges(local, colours, tonal, math.isqrt(self.layout.cells) // 12)
