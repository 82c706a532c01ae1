"""Whole trees: routing, contours, the choice of a split, and growth.

T trees of M nodes are six arrays, with the fields of `Tree` and `SplitTests`: `children`
(T, M, 2), `kind` (T, M), the probes `first` and `second` (T, M, 3), `bias` and `threshold` (T, M).
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from refimpl.arrays import Array, Bools, Floats, Ints
from refimpl.forest.canvas import Canvas
from refimpl.forest.gains import log_det_gain
from refimpl.forest.grower import Nodes, grow
from refimpl.forest.histograms import label_gain
from refimpl.forest.splits import VALUE, SplitTests, goes_right
from refimpl.forest.tree import Tree
from refimpl.scrf.coherency import coherency, split_score
from refimpl.scrf.edges import forest_edges


def route(image: Floats, *forest: Array) -> Ints:
    """The node at which each pixel of an image (H, W, C) ends in each tree, (T, H, W).

    A probe beyond the border reads the nearest pixel.
    """
    return np.array(
        [np.flatnonzero(tree.is_leaf)[leaves] for tree, leaves in _routed(image, *forest)]
    )


def contour_map(image: Floats, depth: int, *forest: Array) -> Floats:
    """The contours (H, W) that trees no deeper than D = `depth` draw on an image."""
    paths = [node_paths(tree, leaves, depth) for tree, leaves in _routed(image, *forest)]
    return forest_edges(np.array(paths))


def split_scores(
    layer: Floats, node: Bools, rights: Bools, window: int, weight: float, ridge: float
) -> Floats:
    """SCRF's score (C,) of the splits `rights` (C, H, W) of a node, with the gain on one layer."""
    gains = np.array([log_det_gain(layer[node, None], right[node], ridge) for right in rights])
    return split_score(gains, coherency(node, rights, window)[:, node], weight)


def best_split(
    layer: Floats, node: Bools, rights: Bools, window: int, weight: float, ridge: float
) -> Ints:
    """The index of the split with the highest score."""
    return np.asarray(split_scores(layer, node, rights, window, weight, ridge).argmax())


def candidate_sides(image: Floats, *fields: Array) -> Bools:
    """Where C tests send each pixel of an image, (C, H, W)."""
    tests = SplitTests(*fields)
    canvas = _canvas(image, tests)
    tests = tests.addressed(canvas)[:, None]
    right = goes_right(tests.respond(canvas, slice(None)), tests.threshold)
    return right.reshape(-1, *image.shape[:2])


def candidate_scores(
    image: Floats, node: Bools, window: int, weight: float, ridge: float, *tests: Array
) -> Floats:
    """SCRF's score (C,) of each test at a node, with the gain on the layer that it probes."""
    rights, layers = candidate_sides(image, *tests), SplitTests(*tests).first[:, 2]
    gains = log_det_gain(image[node].T[layers, :, None], rights[:, node], ridge)
    return split_score(gains, coherency(node, rights, window)[:, node], weight)


def grow_tree(features: Floats, labels: Ints, depth: int, min_leaf: int) -> Ints:
    """Grow by information gain, trying every threshold on every column of `features` (N, F).

    Returns each sample's node at depths 0 to D, (N, D + 1). A path repeats its leaf.
    """
    column, threshold = np.unique([np.indices(features.shape)[1].ravel(), features.ravel()], axis=1)
    probes = np.outer(column, [0, 0, 1])
    tests = SplitTests.from_probes(np.full(len(column), VALUE), probes, probes)
    tests = replace(tests, threshold=threshold)
    sides = goes_right(features[:, column.astype(int)], threshold)

    def objective(nodes: Nodes) -> tuple[SplitTests, Floats]:
        present = nodes.present[..., None]
        right = sides[nodes.samples] & present
        allowed = np.minimum(right.sum(axis=1), (present & ~right).sum(axis=1)) >= min_leaf
        gains = label_gain(labels[nodes.samples], nodes.present, right.astype(float))
        return SplitTests.join([tests] * len(right), np.stack), np.where(allowed, gains, -np.inf)

    source, samples = Canvas.of_table(features), np.arange(len(labels))
    grown = grow(source, samples, objective, max_depth=depth, min_leaf=min_leaf, labels=labels)
    return node_paths(*grown, depth).T


def node_paths(tree: Tree, leaves: Ints, depth: int) -> Ints:
    """From each sample's leaf (...), its node at depths 0 to D, (D + 1, ...)."""
    by_depth = tree.paths().T
    return by_depth.take(range(depth + 1), axis=0, mode="clip")[:, leaves]


def _canvas(image: Floats, tests: SplitTests) -> Canvas:
    offsets = np.array([tests.first, tests.second])[..., :2]
    return Canvas.of_image(image, margin=int(np.abs(offsets).max()))


def _routed(image: Floats, children: Ints, *fields: Array) -> Iterator[tuple[Tree, Ints]]:
    """Each tree, with the number of the leaf (H, W) that each pixel reaches."""
    tests = SplitTests(*fields)
    canvas = _canvas(image, tests)
    for t in range(len(children)):
        tree = Tree(tests[t], children[t])
        yield tree, tree.leaves(canvas, np.arange(len(canvas.origins))).reshape(image.shape[:2])
