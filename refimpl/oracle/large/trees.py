"""Random forests of any size, in which pixels do reach the deep nodes and the last ones."""

import numpy as np
from numpy.random import RandomState

from refimpl.arrays import Ints
from refimpl.forest.splits import KINDS, split_response

BYTE_STEP = 0.25  # images and thresholds are bytes times this, for ports that take any float
EARLY_LEAVES = 1 / 16


def image_and_forest(
    rng: RandomState, H: int, W: int, C: int, T: int, M: int, depth: int, reach: int
) -> tuple:
    """An image, and the six arrays of T trees: a trunk of `depth` nodes, then a crown of M."""
    trees = [_tree(rng, depth, M // 2, C, reach) for _ in range(T)]
    return rng.randint(256, size=(H, W, C)) * BYTE_STEP, *map(np.array, zip(*trees))


def random_tests(rng: RandomState, count: int, channels: int, reach: int) -> tuple:
    """`kind`, `first`, `second`, `bias` and `threshold` of tests that part random bytes evenly."""
    kind, bias = rng.randint(len(KINDS), size=count), rng.randint(256, size=count)
    offsets = rng.randint(-reach, reach + 1, size=(2, count, 2))
    first, second = np.concatenate([offsets, rng.randint(channels, size=(2, count, 1))], axis=-1)
    threshold = np.median(_responses(rng, kind, bias, samples=5), axis=0)
    return kind, first, second, bias * BYTE_STEP, threshold * BYTE_STEP


def deepest(children: Ints) -> int:
    """The depth of the deepest leaf of trees (T, M, 2)."""
    depth, trees = 0, np.arange(len(children))
    nodes = np.zeros_like(trees)
    while (inner := children[trees, nodes, 0] != nodes).any():
        trees, nodes = trees[inner].repeat(2), children[trees[inner], nodes[inner]].ravel()
        depth += 1
    return depth


def _tree(rng: RandomState, trunk: int, crown: int, channels: int, reach: int) -> tuple:
    # Split i makes the nodes 2i + 1 and 2i + 2. The trunk goes on from the even one, and the
    # crown then splits its nodes in order, but leaves out a few.
    steps = 1 + (rng.rand(crown) < EARLY_LEAVES)
    parents = np.cumsum([0, *[2] * trunk, *steps])[: trunk + crown]
    count = 2 * len(parents) + 1
    children = np.arange(count).repeat(2).reshape(count, 2)
    children[parents] = np.arange(1, count).reshape(-1, 2)
    swapped = rng.rand(count) < 0.5
    children[swapped] = children[swapped, ::-1]

    # Each node of the trunk sheds about one pixel in `trunk`, so a third of them get through.
    kind, first, second, bias, threshold = random_tests(rng, count, channels, reach)
    if trunk:
        nodes = parents[:trunk]
        seen = _responses(rng, kind[nodes], bias[nodes] / BYTE_STEP, samples=trunk)
        threshold[nodes] = np.where(swapped[nodes], seen.max(0) + 1, seen.min(0)) * BYTE_STEP
    return children, kind, first, second, bias, threshold


def _responses(rng: RandomState, kind: Ints, bias: Ints, samples: int) -> Ints:
    a, b = rng.randint(256, size=(2, samples, len(kind)))
    return split_response(kind, a, b, bias)
