"""The structured-label forest: one forest, several label spaces, and a product of predictors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from refimpl.arrays import Array, Floats
from refimpl.base.parameters import parameter
from refimpl.base.report import TrainingReport
from refimpl.base.training_set import TrainingSet
from refimpl.base.workers import Workers
from refimpl.errors import InputError
from refimpl.forest.canvas import Canvas
from refimpl.forest.classifier import PIXELS_SCORED, TESTS_PER_PLACE, pixel_tree
from refimpl.forest.splits import (
    ABSOLUTE_DIFFERENCE,
    DIFFERENCE,
    SUM,
    VALUE,
    square,
)
from refimpl.forest.tree import Tree
from refimpl.structured.features import feature_channels
from refimpl.structured.label_spaces import (
    StructuredLabels,
    sample_grid,
)
from refimpl.structured.leaves import LeafTables, StructuredTrees
from refimpl.structured.objectives import label_space_gain
from refimpl.structured.predictors import PREDICTORS, ForestResponse
from refimpl.structured.product import ProductSegmenter
from refimpl.structured.storage import STORAGE

TEST_KINDS = VALUE, SUM, DIFFERENCE, ABSOLUTE_DIFFERENCE
MIN_SPLIT = 5  # the paper's S_min: a node with fewer samples is a leaf

AS_PRINTED: dict[str, Any] = {
    "exhaustive": True,
    "share_offsets": False,
    "min_leaf": 1,
    "min_class": 0,
    "regression_odds": 1,
    "select_objects": False,
    "balance_patches": False,
    "balance_global": False,
    "balance_peaks": False,
    "unify_patches": True,
    "balance_fusion": False,
    "small_base": True,
}


def _check_predictors(names: Sequence[str]) -> None:
    if not {"local", "small"} & set(names):
        raise InputError("predictors has only priors; add 'local' or 'small' for them to weigh")


@dataclass(kw_only=True, eq=False)
class StructuredForest(ProductSegmenter[StructuredTrees]):
    """Pixel labels from the product of `predictors`. The default ones are the paper's best row."""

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

    # The departures from the paper, besides `min_leaf`.
    exhaustive: bool = parameter(False, "score every candidate exactly, as the paper does")
    share_offsets: bool = parameter(True, "a node's candidates probe a few of the patch's offsets")
    min_class: int = parameter(500, "a class with fewer samples on the grid gets more")
    regression_odds: float = parameter(0.2, "odds of a split by eq. 5 against one by eq. 4", high=1)
    select_objects: bool = parameter(True, "backdrops, and classes of most images, do not vote")
    balance_patches: bool = parameter(True, "a leaf's patch is centred on its likeliest class")
    balance_global: bool = parameter(True, "re-balance the global labels in the leaves")
    balance_peaks: bool = parameter(True, "rare classes weigh more in the Hough space")
    unify_patches: bool = parameter(False, "fuse the trees' most representative patch, not all")
    balance_fusion: bool = parameter(True, "give thin classes back the votes that they lose")
    small_base: bool = parameter(False, "build the large-scale priors on 'small', if that is used")

    @classmethod
    def as_printed(cls, **parameters: Any) -> Self:
        """The paper's own formulas and settings, but for `parameters`."""
        return cls(**AS_PRINTED | parameters)

    @property
    def spaces(self) -> list[str]:
        """The label spaces that the predictors need. Only these are trained."""
        return sorted({space for name in self.predictors for space in PREDICTORS[name].spaces})

    @property
    def report(self) -> TrainingReport:
        """Also says whether any class was left to cast Hough votes."""
        report = super().report
        if "hough" in self.spaces:
            report.choices["votes"] = bool(self.learned.tables[0].vote_weights.any())
        return report

    def _learn(self, data: TrainingSet, workers: Workers) -> StructuredTrees:
        sampling, *seeds = np.random.SeedSequence(self.seed).spawn(1 + self.trees)
        sampled = sample_grid(data, self.grid, self.min_class, np.random.default_rng(sampling))
        channels = workers.stream(feature_channels, data.images, "features")
        canvas = Canvas.of_images(channels, sampled, self.patch // 2)
        labels = StructuredLabels.of(data, sampled, self.label_patch, self.select_objects)
        trees, tables = zip(*workers.map(partial(self._tree, canvas, labels), seeds, "trees"))
        return StructuredTrees(list(trees), list(tables))

    def _tree(
        self, canvas: Canvas, labels: StructuredLabels, seed: np.random.SeedSequence
    ) -> tuple[Tree, LeafTables]:
        rng = np.random.default_rng(seed)
        tree, leaves = pixel_tree(
            canvas,
            labels.local,
            label_space_gain(labels, self.spaces, self.regression_odds, rng),
            rng,
            kinds=TEST_KINDS,
            places=square(self.patch),
            candidates=self.candidates,
            max_depth=self.depth,
            min_leaf=self.min_leaf,
            min_split=MIN_SPLIT,
            scored=None if self.exhaustive else PIXELS_SCORED,
            tests_per_place=TESTS_PER_PLACE if self.share_offsets else None,
        )
        return tree, LeafTables.of(
            labels,
            leaves,
            self.spaces,
            balance_patches=self.balance_patches,
            balance_global=self.balance_global,
        )

    def evidence(self, image: Array) -> ForestResponse:
        """Drop every pixel of an image down every tree."""
        return self._evidence(self.working_image(image))

    def _evidence(self, image: Array) -> ForestResponse:
        canvas = Canvas.of_image(feature_channels(image), self.patch // 2)
        pixels = np.arange(len(canvas.origins))
        leaves = np.array([tree.leaves(canvas, pixels) for tree in self.learned.trees])
        return ForestResponse(
            tables=self.learned.tables,
            leaves=leaves.reshape(-1, *image.shape[:2]),
            window=self.label_patch,
            peaks=self.peaks,
            small_base=self.small_base and "small" in self.predictors,
            unify_patches=self.unify_patches,
            balance_fusion=self.balance_fusion,
            balance_peaks=self.balance_peaks,
        )

    def _priors(self, image: Array) -> dict[str, Floats]:
        evidence = self._evidence(image)
        return {name: PREDICTORS[name].compute(evidence) for name in self.predictors}
