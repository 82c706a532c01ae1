"""The forest on cells. Its tests probe far, and its leaves also say what the image holds."""

import math
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np

from refimpl.arrays import Array, Counts, Floats, Ints, record
from refimpl.base.training_set import TrainingSet
from refimpl.base.workers import Workers
from refimpl.extensions.context.channels import SIDED, cell_channels
from refimpl.extensions.context.layout import CELLS_IN_A_SCENE, Layout
from refimpl.extensions.context.training_pixels import (
    FOLDS,
    TrainingPixels,
    fold_map,
    sampling_rates,
)
from refimpl.forest.canvas import Canvas
from refimpl.forest.classifier import class_gain, pixel_tree
from refimpl.forest.histograms import global_labels, leaf_histograms, normalise
from refimpl.forest.splits import ABSOLUTE_DIFFERENCE, DIFFERENCE, SUM, VALUE
from refimpl.forest.tree import Tree, forest_average
from refimpl.imaging.resizing import resize_labels
from refimpl.structured.priors import global_prior

POOL = 6  # the trees draw from this many times one tree's samples, so that they differ
CANVAS_BYTES = 400e6  # a tree sees as many of the images as fit in this
KINDS = VALUE, VALUE, VALUE, SUM, DIFFERENCE, ABSOLUTE_DIFFERENCE  # plain values win most often
LEVELS = 255  # leaves hold bytes, which keeps models small
FIRST_TREES = 4  # enough to tell an easy cell
SURE = 0.7  # the chance that two draws from an easy cell's distribution agree
CENTRED = 0.6  # the share of probes that read the cell itself


@record
class TrainingCells:
    """The training images as grids of cells, and the labelled pixels that the trees draw from."""

    channels: list[Array]  # (rows, columns, C) for each image
    samples: TrainingPixels  # whose places are cells
    areas: Counts  # (images, K) pixels of each class

    @classmethod
    def draw(
        cls,
        data: TrainingSet,
        layout: Layout,
        size: int,
        tree_count: int,
        rng: np.random.Generator,
        workers: Workers,
    ) -> Self:
        """Draw labelled pixels, and take the cell of each. So no class is too thin to be seen."""
        channels = workers.map(partial(cell_channels, layout=layout), data.images, "features")
        folds = [fold_map(i, len(data.labels), y.shape) for i, y in enumerate(data.labels)]
        areas = data.class_pixels()
        rates = np.append(sampling_rates(areas.sum(axis=0), POOL * size), 0)
        pixels = TrainingPixels.draw(data.labels, folds, rates, rng).with_spare_folds(tree_count)
        cells = []
        for index, (grid, labels) in enumerate(zip(channels, data.labels)):
            numbers = np.arange(grid[..., 0].size, dtype=np.int32).reshape(grid.shape[:2])
            cells.append(resize_labels(numbers, labels.shape).take(pixels.of_image(index).places))
        return cls(channels, replace(pixels, places=np.concatenate(cells)), areas)

    def without_sides(self) -> Self:
        """Drop the channels that tell left from right."""
        return replace(self, channels=[grid[..., :-SIDED] for grid in self.channels])

    def canvas(self, chosen: Ints, layout: Layout, rng: np.random.Generator) -> tuple[Canvas, Ints]:
        """A canvas with half of the images mirrored, and those of `chosen` that fit on it."""
        order = rng.permutation(np.unique(self.samples.images[chosen]))
        margins = 2 * layout.reach, 2 * layout.reach, 0
        sizes = np.cumsum([np.prod(np.add(self.channels[i].shape, margins)) for i in order])
        images = np.sort(order[: max(np.searchsorted(sizes, CANVAS_BYTES), 1)])
        chosen = chosen[np.isin(self.samples.images[chosen], images)]

        ways = rng.choice([1, -1] if layout.mirror else [1], len(images))
        grids = [self.channels[i][:, ::way] for i, way in zip(images, ways)]
        whole = Canvas.of_images(grids, [np.ones(g.shape[:2], bool) for g in grids], layout.reach)
        by_image = np.split(whole.origins, np.cumsum([grid[..., 0].size for grid in grids]))
        samples, origins = self.samples[chosen], []
        for index, way, grid, cells in zip(images, ways, grids, by_image):
            unmirrored = cells.reshape(grid.shape[:2])[:, ::way]
            origins.append(unmirrored.take(samples.of_image(index).places))
        return Canvas(whole.values, np.concatenate(origins)), chosen


@record
class CellTree:
    """A tree whose tests probe cells, with the tables of its leaves."""

    tree: Tree
    likelihood: Ints  # (leaves, K) in units of 1 / LEVELS
    histogram: Ints  # (leaves, K) the mean global label, re-balanced, in the same units

    @classmethod
    def grow(
        cls,
        cells: TrainingCells,
        layout: Layout,
        number: int,
        *,
        seed: int,
        size: int,
        candidates: int,
        max_depth: int,
        min_leaf: int | None,
    ) -> Self:
        """Tree `number` of a forest, on about `size` samples."""
        rng = np.random.default_rng([seed, number])
        canvas, chosen = cells.canvas(cells.samples.for_tree(number, size, rng), layout, rng)
        labels, images = cells.samples.labels[chosen], cells.samples.images[chosen]
        tree, leaves = pixel_tree(
            canvas,
            labels,
            class_gain(labels),
            rng,
            kinds=KINDS,
            places=wide_places(rng, layout.reach),
            candidates=candidates,
            max_depth=max_depth,
            min_leaf=min_leaf or math.ceil(len(labels) ** (1 / 3) / 4),
        )
        counts = leaf_histograms(leaves, labels, tree.leaf_count, cells.areas.shape[1])
        histogram = global_labels(leaves, images, normalise(cells.areas))
        return cls(tree, as_bytes(normalise(counts)), as_bytes(histogram))


def as_bytes(probabilities: Floats) -> Ints:
    return np.rint(LEVELS * probabilities).astype(np.uint8)


def wide_places(rng: np.random.Generator, reach: int, count: int = 10_000) -> Ints:
    """Offsets (count, 2) that are mostly near, and sometimes as far as `reach`."""
    distance = reach ** np.sqrt(rng.random((count, 1))) * (rng.random((count, 1)) > CENTRED)
    return np.rint(distance * rng.uniform(-1, 1, (count, 2))).astype(int)


@record
class CellForest:
    """Cell trees, and the grid that they were grown on."""

    layout: Layout
    trees: list[CellTree]

    def predict(self, channels: Array) -> tuple[Floats, Floats]:
        """The local labels (rows, columns, K), and the global prior (K,) of eq. 13.

        On a fine grid most cells are easy. A few trees see them all, and the others see only
        those left in doubt, and an even spread for the global prior.
        """
        canvas = Canvas.of_image(channels, self.layout.reach)
        cells = np.arange(len(canvas.origins))
        likelihoods = [grown.likelihood for grown in self.trees]
        first = [grown.tree.leaves(canvas, cells) for grown in self.trees[:FIRST_TREES]]
        local = forest_average(likelihoods[:FIRST_TREES], first) / LEVELS

        odd_stride = len(cells) // CELLS_IN_A_SCENE // 2 * 2 + 1
        in_global_sample = cells % odd_stride == 0
        asked = cells[in_global_sample | ((local * local).sum(axis=1) < SURE)]
        leaves = [leaf[asked] for leaf in first]
        if len(self.trees) > FIRST_TREES:
            leaves += [grown.tree.leaves(canvas, asked) for grown in self.trees[FIRST_TREES:]]
            local[asked] = forest_average(likelihoods, leaves) / LEVELS

        histograms = [grown.histogram for grown in self.trees]
        predicted = forest_average(histograms, [leaf[in_global_sample[asked]] for leaf in leaves])
        return local.reshape(*channels.shape[:2], -1), global_prior(predicted)

    def predict_held_out(self, channels: Array, folds: Ints) -> tuple[Floats, Floats]:
        """The same for a training image, each cell by the trees that have not seen its fold."""
        local: Floats = np.zeros(1, np.float32)
        image_wide = local
        present = np.unique(folds)
        for fold in present:
            unseen = CellForest(self.layout, self.trees[fold::FOLDS] or self.trees)
            its_local, its_image_wide = unseen.predict(channels)
            local = np.where((folds == fold)[..., None], its_local, local)
            image_wide = image_wide + its_image_wide / len(present)
        return local, image_wide
