"""`ContextForest`: the fast segmenter, and the default of `refimpl train`."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from refimpl.arrays import Array, Floats
from refimpl.base.parameters import parameter
from refimpl.base.training_set import TrainingSet
from refimpl.base.workers import Workers
from refimpl.extensions.context.channels import cell_channels
from refimpl.extensions.context.layout import Layout
from refimpl.extensions.context.storage import STORAGE
from refimpl.extensions.context.trees import (
    KINDS,
    Cells,
    ContextTree,
    ContextTrees,
    TreeSample,
    wide_places,
)
from refimpl.forest.classifier import class_gain, pixel_tree
from refimpl.structured.product import ProductSegmenter


@dataclass(kw_only=True, eq=False)
class ContextForest(ProductSegmenter[ContextTrees]):
    """Pixel labels from tests that reach across the image, times the global prior."""

    method = "context"
    max_pixels = 2048 * 2048
    storage = STORAGE

    trees: int = parameter(16, "number of trees T", low=1)
    depth: int = parameter(24, "greatest depth D", low=1)
    min_leaf: int | None = parameter(
        None, "fewest samples in a leaf; if unset, it grows with the data", int, low=1
    )
    candidates: int = parameter(100, "split tests tried at a large node", low=1, high=10_000)
    samples: int = parameter(6000, "cells that each tree learns from, for each class", low=10)

    def _learn(self, data: TrainingSet, workers: Workers) -> ContextTrees:
        layout = Layout.of(data)
        return self.grow(Cells.of(data, layout, workers), layout, workers)

    def grow(self, cells: Cells, layout: Layout, workers: Workers) -> ContextTrees:
        seeds = np.random.SeedSequence(self.seed).spawn(self.trees)
        return ContextTrees(layout, workers.map(partial(self._tree, cells, layout), seeds, "trees"))

    def _tree(self, cells: Cells, layout: Layout, seed: np.random.SeedSequence) -> ContextTree:
        rng = np.random.default_rng(seed)
        draw = TreeSample.of(cells, self.samples * cells.counts.shape[1], layout.reach, rng)
        tree, leaves = pixel_tree(
            draw.canvas,
            draw.labels,
            class_gain(draw.labels),
            rng,
            kinds=KINDS,
            places=wide_places(rng, layout.reach),
            candidates=self.candidates,
            max_depth=self.depth,
            min_leaf=self.min_leaf or math.ceil(len(draw.labels) ** (1 / 3) / 4),
        )
        return ContextTree.of(tree, leaves, draw, cells.counts)

    def _priors(self, image: Array) -> dict[str, Floats]:
        return self.learned.priors(cell_channels(image, self.learned.layout))
