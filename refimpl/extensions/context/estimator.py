"""`ContextForest`: the fast segmenter, and the default of `refimpl train`."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from refimpl.arrays import Array, Floats
from refimpl.base.parameters import setting
from refimpl.base.segmenter import Segmenter
from refimpl.base.training_set import TrainingSet
from refimpl.base.workers import Workers
from refimpl.extensions.context.channels import cell_channels, cell_colours
from refimpl.extensions.context.layout import FEWEST_CELLS, Layout
from refimpl.extensions.context.trees import (
    KINDS,
    LEVELS,
    Cells,
    ContextTree,
    TreeSample,
    wide_places,
)
from refimpl.forest.canvas import Canvas
from refimpl.forest.classifier import class_gain, pixel_tree
from refimpl.forest.tree import forest_average
from refimpl.imaging.filters import spread_within_edges
from refimpl.structured.priors import consensus, global_prior, posterior

SAME_COLOUR = 0.35  # as a share of the image's spread of colours
FIRST_TREES = 4
SURE = 0.7  # the chance that two draws from a cell's distribution agree


@dataclass(frozen=True)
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

        spread = cells % (len(cells) // FEWEST_CELLS | 1) == 0  # an odd step, so never 0
        asked = cells[spread | ((local * local).sum(axis=1) < SURE)]
        leaves = [leaf[asked] for leaf in first]
        leaves += [grown.tree.leaves(canvas, asked) for grown in self.trees[FIRST_TREES:]]
        local[asked] = forest_average(likelihoods, leaves) / LEVELS

        histograms = [grown.histogram for grown in self.trees]
        predicted = forest_average(histograms, [leaf[spread[asked]] for leaf in leaves])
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


@dataclass(kw_only=True)
class ContextForest(Segmenter[ContextTrees]):
    """Pixel labels from tests that reach across the image, times the global prior."""

    method = "context"
    max_pixels = 2048 * 2048

    trees: int = setting(16, "number of trees T", low=1)
    depth: int = setting(24, "greatest depth D", low=1)
    min_leaf: int | None = setting(
        None, "fewest samples in a leaf; if unset, it grows with the data", int, low=1
    )
    candidates: int = setting(100, "split tests tried at a large node", low=1, high=10_000)
    samples: int = setting(6000, "cells that each tree learns from, for each class", low=10)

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

    def _posterior(self, image: Array) -> Floats:
        return posterior(list(self._priors(image).values()))
