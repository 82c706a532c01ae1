"""The structured-label forest: one forest, several label spaces, and a product of predictors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from refimpl.arrays import Array, Floats
from refimpl.base.parameters import parameter
from refimpl.base.training_set import TrainingSet
from refimpl.base.workers import Workers
from refimpl.errors import InputError
from refimpl.forest.canvas import Canvas
from refimpl.forest.classifier import pixel_tree
from refimpl.forest.splits import (
    ABSOLUTE_DIFFERENCE,
    DIFFERENCE,
    SUM,
    VALUE,
    square,
)
from refimpl.forest.tree import Tree
from refimpl.structured.features import feature_channels
from refimpl.structured.label_spaces import StructuredLabels, sample_grid
from refimpl.structured.leaves import LeafTables, StructuredTrees
from refimpl.structured.objectives import label_space_gain
from refimpl.structured.predictors import PREDICTORS, ForestResponse
from refimpl.structured.product import ProductSegmenter
from refimpl.structured.storage import STORAGE

TEST_KINDS = VALUE, SUM, DIFFERENCE, ABSOLUTE_DIFFERENCE


def _check_predictors(names: Sequence[str]) -> None:
    if not {"local", "small"} & set(names):
        raise InputError("predictors has only priors; add 'local' or 'small' for them to weigh")


@dataclass(kw_only=True, eq=False)
class StructuredForest(ProductSegmenter[StructuredTrees]):
    """Pixel labels from the product of `predictors`. The defaults are the paper's best row."""

    method = "structured"
    max_pixels = 1_000_000
    storage = STORAGE

    trees: int = parameter(10, "number of trees T", low=1)
    depth: int = parameter(99, "greatest depth D", low=1)
    min_leaf: int = parameter(5, "fewest samples in a leaf", low=1)
    candidates: int = parameter(200, "split tests tried at a large node", low=1, high=10_000)
    grid: int = parameter(5, "spacing of the training samples, in pixels", low=1)
    patch: int = parameter(21, "side of the patch that a test probes", low=1, high=255, odd=True)
    label_patch: int = parameter(11, "side of the label patch", low=1, high=31, odd=True)
    peaks: int = parameter(10, "object hypotheses taken from the Hough space", low=1)
    predictors: tuple[str, ...] = parameter(
        ("small", "hull", "global"),
        "the factors of eq. 1",
        choices=tuple(PREDICTORS),
        check=_check_predictors,
    )

    @property
    def spaces(self) -> list[str]:
        """The label spaces that the predictors need. Only these are trained."""
        return sorted({space for name in self.predictors for space in PREDICTORS[name].spaces})

    def _learn(self, data: TrainingSet, workers: Workers) -> StructuredTrees:
        sampling, *seeds = np.random.SeedSequence(self.seed).spawn(1 + self.trees)
        sampled = sample_grid(data, self.grid, np.random.default_rng(sampling))
        channels = workers.stream(feature_channels, data.images, "features")
        canvas = Canvas.of_images(channels, sampled, self.patch // 2)
        labels = StructuredLabels.of(data, sampled, self.label_patch)
        trees, tables = zip(*workers.map(partial(self._tree, canvas, labels), seeds, "trees"))
        return StructuredTrees(list(trees), list(tables))

    def _tree(
        self, canvas: Canvas, labels: StructuredLabels, seed: np.random.SeedSequence
    ) -> tuple[Tree, LeafTables]:
        rng = np.random.default_rng(seed)
        tree, leaves = pixel_tree(
            canvas,
            labels.local,
            label_space_gain(labels, self.spaces, rng),
            rng,
            kinds=TEST_KINDS,
            places=square(self.patch),
            candidates=self.candidates,
            max_depth=self.depth,
            min_leaf=self.min_leaf,
        )
        return tree, LeafTables.of(labels, leaves, self.spaces)

    def evidence(self, image: Array) -> ForestResponse:
        """Drop every pixel of an image down every tree."""
        return self._evidence(self.working_image(image))

    def _evidence(self, image: Array) -> ForestResponse:
        canvas = Canvas.of_image(feature_channels(image), self.patch // 2)
        pixels = np.arange(len(canvas.origins))
        leaves = np.array([tree.leaves(canvas, pixels) for tree in self.learned.trees])
        return ForestResponse(
            self.learned.tables, leaves.reshape(-1, *image.shape[:2]), self.label_patch, self.peaks
        )

    def _priors(self, image: Array) -> dict[str, Floats]:
        evidence = self._evidence(image)
        return {name: PREDICTORS[name].compute(evidence) for name in self.predictors}
