"""The Spatially Coherent Random Forest: grow trees on one image, and read off its contours."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from refimpl.arrays import Array, Floats, Ints
from refimpl.base.parameters import Estimator, parameter
from refimpl.base.validation import checked_image
from refimpl.base.workers import Progress, Workers
from refimpl.errors import InputError
from refimpl.forest.canvas import Canvas
from refimpl.forest.grower import grow
from refimpl.forest.tree import Tree
from refimpl.imaging.colour import as_floats, is_grey, lab
from refimpl.imaging.filters import bilateral, without_hot_pixels
from refimpl.imaging.resizing import resize, resize_labels, shape_within
from refimpl.scrf.affinity import spectral_clusters
from refimpl.scrf.edges import forest_edges
from refimpl.scrf.search import UNIT, Search

WEIGHT_MEAN, WEIGHT_DEVIATION = 8, 4  # λ ~ N(8, 4)
LEAF_SHARE = 1000 / (481 * 321)  # the paper's 1,000 pixels, as a share of its images
BILATERAL_PIXELS, BILATERAL_SHARE = 3, 0.1
PARTNERS = 24  # the paper leaves its N open


@dataclass(kw_only=True, eq=False)
class ContourForest(Estimator):
    """Contours of one image, with no training. The paper's settings, with a faster search.

    >>> image = np.zeros((20, 30)); image[:, 15:] = 1
    >>> edges = ContourForest().contours(image)
    >>> np.flatnonzero(edges.any(axis=0))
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
    exhaustive: bool = parameter(False, "score every candidate exactly, as the paper does")
    despeckle: bool = parameter(True, "clip hot and dead pixels, which would dim the contours")
    max_pixels: int = parameter(500_000, "larger images are worked on at this size", low=1)

    def contours(
        self,
        image: Array,
        *,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> Floats:
        """Contour strength (H, W) in [0, 1]."""
        edges = self._edges(self.layers(image), Workers(jobs, executor, progress))
        return resize(edges.astype(np.float32), np.shape(image))

    def segmentations(self, image: Array) -> Ints:
        """Each tree's segmentation, (T, H, W): the node number of the leaf of each pixel."""
        leaves = self.paths(self.layers(image))[:, -1]
        return np.array([resize_labels(tree, np.shape(image)) for tree in leaves])

    def clusters(self, image: Array, count: int) -> Ints:
        """One segmentation (H, W) into at most `count` clusters, by eq. 12, as in Fig. 3(e)."""
        if count not in range(1, 257):
            raise InputError(f"count is {count!r}; ask for 1 to 256 clusters")
        paths = self.paths(self.layers(image))
        by_pixel = np.ascontiguousarray(paths.reshape(*paths.shape[:2], -1).transpose(2, 0, 1))
        labels = spectral_clusters(by_pixel, int(count), PARTNERS, np.random.default_rng(self.seed))
        return resize_labels(labels.reshape(paths.shape[2:]), np.shape(image))

    def layers(self, image: Array) -> Floats:
        """The paper's six layers: Lab, and Lab under a bilateral filter.

        A grey or many-channel image gives its channels instead of Lab. All are stretched alike,
        so that the widest spans [0, 1], and a dim image has the contours of a bright one.
        """
        values = as_floats(checked_image(image, self.rgba))
        values = values[..., :1] if is_grey(values) else values
        if self.despeckle:
            values = without_hot_pixels(values)
        if values.dtype != np.float32:  # measurements, and not colours in [0, 1]
            values = values - values.min(axis=(0, 1))
            values = (values / (values.max() or 1)).astype(np.float32)
        plain = lab(resize(values, shape_within(values.shape, self.max_pixels)))
        plain -= plain.min(axis=(0, 1))
        plain /= plain.max() or 1
        return np.dstack([plain, bilateral(plain, BILATERAL_PIXELS, BILATERAL_SHARE)])

    def paths(self, layers: Floats, workers: Workers | None = None) -> Ints:
        """Grow the forest: the node of each pixel at each depth of each tree, (T, D + 1, H, W)."""
        seeds = np.random.SeedSequence(self.seed).spawn(self.trees)
        return np.array((workers or Workers()).map(partial(self._tree, layers), seeds, "trees"))

    def search(self, layers: Floats, rng: np.random.Generator) -> Search:
        """The objective that one tree is grown by."""

        def draw_weight() -> float:
            drawn = max(rng.normal(WEIGHT_MEAN, WEIGHT_DEVIATION), 0)
            return drawn if self.coherency is None else self.coherency

        return Search(
            canvas=Canvas.of_image(np.rint(layers * UNIT).astype(np.int16), self.patch // 2),
            shape=layers.shape,
            candidates=self.candidates,
            patch=self.patch,
            window=self.window,
            min_leaf=self.min_leaf or max(round(LEAF_SHARE * layers[..., 0].size), 1),
            exhaustive=self.exhaustive,
            draw_weight=draw_weight,
            rng=rng,
        )

    def _edges(self, layers: Floats, workers: Workers) -> Floats:
        return forest_edges(self.paths(layers, workers))

    def _tree(self, layers: Floats, seed: np.random.SeedSequence) -> Ints:
        search = self.search(layers, np.random.default_rng(seed))
        pixels = np.arange(layers[..., 0].size)
        tree, leaves = grow(
            search.canvas, pixels, search, max_depth=self.depth, min_leaf=search.min_leaf
        )
        return pixel_paths(tree, leaves.reshape(layers.shape[:2]), self.depth)


def pixel_paths(tree: Tree, leaves: Ints, depth: int) -> Ints:
    """From each pixel's leaf (H, W), its node at depths 0 to D, (D + 1, H, W)."""
    by_leaf = tree.paths().astype(np.int16)
    by_leaf = np.pad(by_leaf, [(0, 0), (0, depth + 1 - by_leaf.shape[1])], mode="edge")
    return by_leaf.T.take(leaves, axis=1)
