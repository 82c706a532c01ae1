"""`ContextForest`: the fast segmenter, and the default of `refimpl train`."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from refimpl.arrays import Array, Floats
from refimpl.extensions.context.channels import cell_channels
from refimpl.extensions.context.layout import Layout
from refimpl.extensions.context.trees import KINDS, Cells, ContextTree, Draw, wide_places
from refimpl.forest.canvas import Canvas
from refimpl.forest.classifier import class_gain, pixel_tree
from refimpl.forest.tree import forest_average
from refimpl.imaging.filters import shrink_labels
from refimpl.segmenter import Segmenter
from refimpl.settings import setting
from refimpl.structured.priors import global_prior, posterior
from refimpl.training import TrainingSet
from refimpl.workers import Workers


@dataclass(frozen=True)
class ContextTrees:
    layout: Layout
    trees: list[ContextTree]


@dataclass(kw_only=True)
class ContextForest(Segmenter[ContextTrees]):
    """Pixel labels from tests that reach across the image, times the global prior."""

    method = "context"
    max_pixels = 2048 * 2048

    trees: int = setting(16, "number of trees T", low=1)
    depth: int = setting(24, "greatest depth D", low=1)
    min_leaf: int = setting(5, "fewest samples in a leaf", low=1)
    candidates: int = setting(100, "split tests tried at a large node", low=1, high=10_000)
    samples: int = setting(100_000, "cells that each tree learns from", low=100)

    def _learn(self, data: TrainingSet, workers: Workers) -> ContextTrees:
        layout = Layout.of(data)
        channels = workers.map(partial(cell_channels, layout=layout), data.images, "features")
        labels = [shrink_labels(y, x.shape[:2]) for x, y in zip(channels, data.labels)]
        cells = Cells(
            channels, labels, TrainingSet(channels, labels, data.class_count).class_pixels()
        )
        seeds = np.random.SeedSequence(self.seed).spawn(self.trees)
        return ContextTrees(layout, workers.map(partial(self._tree, cells, layout), seeds, "trees"))

    def _tree(self, cells: Cells, layout: Layout, seed: np.random.SeedSequence) -> ContextTree:
        rng = np.random.default_rng(seed)
        draw = Draw.of(cells, self.samples, layout.reach, rng)
        tree, leaves = pixel_tree(
            draw.canvas,
            draw.labels,
            class_gain(draw.labels),
            rng,
            kinds=KINDS,
            places=wide_places(rng, layout.reach),
            candidates=self.candidates,
            max_depth=self.depth,
            min_leaf=self.min_leaf,
        )
        return ContextTree.of(tree, leaves, draw, cells.counts)

    def _priors(self, image: Array) -> dict[str, Floats]:
        layout, trees = self.learned.layout, self.learned.trees
        channels = cell_channels(image, layout)
        canvas = Canvas.of_image(channels, layout.reach)
        leaves = [grown.tree.leaves(canvas, np.arange(len(canvas.origins))) for grown in trees]
        local = forest_average([grown.likelihood for grown in trees], leaves)
        histograms = forest_average([grown.histogram for grown in trees], leaves)
        return {
            "local": local.reshape(*channels.shape[:2], -1),
            "global": global_prior(histograms)[None, None],
        }

    def _posterior(self, image: Array) -> Floats:
        return posterior(list(self._priors(image).values()))
