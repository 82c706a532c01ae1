"""The Spatially Coherent Random Forest: grow trees on one image, and read off its contours."""

import sys
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from refimpl.arrays import Array, Floats, Ints
from refimpl.base.detector import ContourDetector
from refimpl.base.parameters import parameter
from refimpl.base.workers import Workers
from refimpl.errors import InputError
from refimpl.forest.grower import grow
from refimpl.forest.tree import Tree
from refimpl.imaging.filters import bilateral
from refimpl.imaging.resizing import resize_labels
from refimpl.scrf.affinity import spectral_clusters
from refimpl.scrf.coherency import printed_split_score, split_score
from refimpl.scrf.edges import forest_edges
from refimpl.scrf.search import (
    QUICK_SCREENS,
    THOROUGH_SCREENS,
    TINY_IMAGE,
    Screens,
    Search,
    canvas_of,
)

WEIGHT_MEAN, WEIGHT_DEVIATION = 8, 4  # λ ~ N(8, 4)
LEAF_SHARE = 1000 / (481 * 321)  # the paper's 1,000 pixels, as a share of its images
BILATERAL_PIXELS, BILATERAL_SHARE = 3, 0.1  # the paper's two deviations: in space, and of the range
PARTNERS = 24  # the N of Fig. 3(e), which the paper leaves open: two pixels for each tree
MOST_CLUSTERS = 256  # each costs an eigenvector of the whole image

AS_PRINTED: dict[str, Any] = {
    "mean_coherency": False,
    "exhaustive": True,
    "ridge": 1e-6,  # the paper has none, but a flat side needs one: this is what 8 bits round by
    "min_leaf": 1000,
    "despeckle": False,
    "max_pixels": sys.maxsize,
}


@dataclass(kw_only=True, eq=False)
class ContourForest(ContourDetector):
    """Contours of one image, with no training. The paper's settings, with a faster search.

    >>> image = np.zeros((20, 30)); image[:, 15:] = 1
    >>> edges = ContourForest().contours(image)
    >>> np.flatnonzero(edges.max(axis=0) > 0.1)
    array([14, 15])
    """

    trees: int = parameter(12, "number of trees T", low=1)
    depth: int = parameter(5, "greatest depth D", low=1, high=14)
    candidates: int = parameter(1000, "split tests tried at each node", low=1, high=100_000)
    coherency: float | None = parameter(None, "λ; drawn from N(8, 4) at each node if unset", float)
    patch: int = parameter(5, "side of the patch that a test probes", low=1, high=99, odd=True)
    window: int = parameter(9, "side r of the coherency window", low=1, high=99, odd=True)
    min_leaf: int | None = parameter(
        None, "fewest pixels in a leaf; if unset, 1000 for each 481 x 321", int, low=1
    )
    mean_coherency: bool = parameter(True, "eq. 8 has the mean coherency, and not the printed sum")
    ridge: float = parameter(3e-3, "added to each variance in eq. 6", low=1e-9, high=1)
    exhaustive: bool = parameter(False, "score every candidate exactly, as the paper does")
    thorough: bool = parameter(False, "screen on more pixels, and compare the finalists exactly")

    @classmethod
    def as_printed(cls, **parameters: Any) -> Self:
        """The paper's own formulas and settings, errata included, but for `parameters`."""
        return cls(**AS_PRINTED | parameters)

    def segmentations(self, image: Array) -> Ints:
        """Each tree's segmentation, (T, H, W): the node number of the leaf of each pixel."""
        leaves = self.paths(self.layers(image))[:, -1]
        return np.array([resize_labels(tree, np.shape(image)) for tree in leaves])

    def clusters(self, image: Array, count: int) -> Ints:
        """One segmentation (H, W) into at most `count` clusters, by eq. 12, as in Fig. 3(e)."""
        if count not in range(1, MOST_CLUSTERS + 1):
            raise InputError(f"count is {count!r}; ask for 1 to {MOST_CLUSTERS} clusters")
        paths = self.paths(self.layers(image))
        by_pixel = np.ascontiguousarray(paths.reshape(*paths.shape[:2], -1).transpose(2, 0, 1))
        labels = spectral_clusters(by_pixel, int(count), PARTNERS, np.random.default_rng(self.seed))
        return resize_labels(labels.reshape(paths.shape[2:]), np.shape(image))

    def layers(self, image: Array) -> Floats:
        """The paper's six layers: Lab, and Lab under a bilateral filter."""
        plain = super().layers(image)
        return np.dstack([plain, bilateral(plain, BILATERAL_PIXELS, BILATERAL_SHARE)])

    def paths(self, layers: Floats, workers: Workers | None = None) -> Ints:
        """Grow the forest: the node of each pixel at each depth of each tree, (T, D + 1, H, W)."""
        paths_in_tree = partial(self._paths_in_tree, self.search(layers))
        return np.array((workers or Workers()).map(paths_in_tree, range(self.trees), "trees"))

    def grow_tree(self, search: Search, index: int) -> tuple[Tree, Ints]:
        """One of the forest's trees, and the leaf of each pixel, (H, W)."""
        seed = np.random.SeedSequence(self.seed).spawn(self.trees)[index]
        search = replace(search, rng=np.random.default_rng(seed))
        pixels = np.arange(len(search.canvas.origins))
        tree, leaves = grow(
            search.canvas, pixels, search, max_depth=self.depth, min_leaf=search.min_leaf
        )
        return tree, leaves.reshape(search.shape[:2])

    def search(self, layers: Floats, rng: np.random.Generator | None = None) -> Search:
        """The objective that a tree is grown by."""
        pixels, candidates = layers[..., 0].size, self.candidates
        if self.exhaustive:
            screens: Screens = ()
        elif self.thorough:
            screens = THOROUGH_SCREENS
        elif pixels < TINY_IMAGE:
            screens, candidates = (), min(candidates, pixels)
        else:
            screens = QUICK_SCREENS
        return Search(
            canvas=canvas_of(layers, self.patch),
            shape=layers.shape,
            candidates=candidates,
            patch=self.patch,
            window=self.window,
            min_leaf=self.min_leaf or max(round(LEAF_SHARE * pixels), 1),
            ridge=self.ridge,
            screens=screens,
            trusts_screens=screens is QUICK_SCREENS,
            split_score=split_score if self.mean_coherency else printed_split_score,
            draw_weight=self._weight,
            rng=rng or np.random.default_rng(self.seed),
        )

    def _weight(self, rng: np.random.Generator) -> float:
        drawn = max(rng.normal(WEIGHT_MEAN, WEIGHT_DEVIATION), 0)
        return drawn if self.coherency is None else self.coherency

    def _edges(self, layers: Floats, workers: Workers) -> Floats:
        return forest_edges(self.paths(layers, workers))

    def _paths_in_tree(self, search: Search, index: int) -> Ints:
        return pixel_paths(*self.grow_tree(search, index), self.depth)


def pixel_paths(tree: Tree, leaves: Ints, depth: int) -> Ints:
    """From each pixel's leaf (H, W), its node at depths 0 to D, (D + 1, H, W)."""
    by_leaf = tree.paths().astype(np.int16)
    by_leaf = np.pad(by_leaf, [(0, 0), (0, depth + 1 - by_leaf.shape[1])], mode="edge")
    return by_leaf.T.take(leaves, axis=1)
