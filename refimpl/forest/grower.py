"""The one grower. It grows a level at a time, and knows nothing of what makes a split good."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Self

import numpy as np

from refimpl.arrays import Bools, Floats, Ints, record
from refimpl.forest.canvas import Canvas
from refimpl.forest.splits import SplitTests, goes_right
from refimpl.forest.tree import Tree

BATCH_SAMPLES = 4096  # small nodes are scored together, this many samples at a time
ROUTED_SAMPLES = 2**15  # at a time, so that temporary arrays stay in the cache and are reused


@record
class Nodes:
    """A batch of n nodes of similar size, each with up to S of its samples."""

    samples: Ints  # (n, S), padded with repeats
    present: Bools  # (n, S), false on the padding

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.samples[index], self.present[index])


Objective = Callable[[Nodes], tuple[SplitTests, Floats]]
"""Gives C candidate tests for each node and their scores, both (n, C). -inf forbids a test."""


@record
class Level:
    """The samples at one depth, sorted by node: node i has the next `sizes[i]` of them."""

    samples: Ints
    sizes: Ints

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes


def grow(
    canvas: Canvas,
    samples: Ints,
    objective: Objective,
    *,
    max_depth: int,
    min_leaf: int,
    min_split: int = 2,
    labels: Ints | None = None,
    scored: int | None = None,
) -> tuple[Tree, Ints]:
    """Split each node by its best candidate, for as long as one is allowed.

    A node is a leaf at `max_depth`, when it has fewer than `min_split` samples or cannot fill two
    leaves of `min_leaf`, or when all its samples have the same one of `labels`. The objective sees
    at most `scored` samples of a node.
    Returns the tree, and the leaf of each of `samples`.
    """
    level = Level(samples, np.array([len(samples)]))
    tests: list[SplitTests] = []
    children = []
    first = 0  # the number of the level's first node
    node_of = np.zeros(samples.max() + 1, np.intp)
    while count := len(level.sizes):
        numbers = first + np.arange(count)
        node_of[level.samples] = np.repeat(numbers, level.sizes)
        splittable = (level.sizes >= max(min_split, 2 * min_leaf)) & (len(tests) < max_depth)
        if labels is not None:
            splittable &= _has_two_labels(level, labels)
        split, best = _best_tests(level, np.flatnonzero(splittable), objective, scored)

        # The next level has all the left children, then all the right ones.
        child = np.column_stack([numbers, numbers])  # a leaf is its own child
        child[split] = first + count + np.arange(2 * len(split)).reshape(2, -1).T
        children.append(child.astype(np.int32))
        tests.append(_scatter(best, split, count))
        level = _next_level(level, split, best, canvas)
        first += count
    tree = Tree(SplitTests.join(tests), np.concatenate(children))
    return tree, tree.leaf_numbers[node_of[samples]]


def evenly_spaced(sizes: Ints, count: int) -> Ints:
    """`count` places (..., count) in lists of `sizes` (..., 1). In a short list they overrun it.

    >>> evenly_spaced(np.array([[9], [2]]), count=3)
    array([[0, 3, 6],
           [0, 1, 2]])
    """
    return np.arange(count) * np.maximum(sizes, count) // count


def _has_two_labels(level: Level, labels: Ints) -> Bools:
    label, starts = labels.take(level.samples), level.starts
    return np.minimum.reduceat(label, starts) < np.maximum.reduceat(label, starts)


def _best_tests(
    level: Level, nodes: Ints, objective: Objective, scored: int | None
) -> tuple[Ints, SplitTests]:
    """Those of `nodes` that have an allowed candidate, in order, and the best one of each."""
    split = [nodes[:0]]
    tests = [SplitTests.from_probes(np.zeros(0), np.zeros((0, 3)), np.zeros((0, 3)))]
    for members, batch in _batches(level, nodes, scored):
        candidates, scores = objective(batch)
        allowed = np.flatnonzero(scores.max(axis=1) > -np.inf)
        split.append(members[allowed])
        tests.append(candidates[allowed, scores[allowed].argmax(axis=1)])
    order = np.argsort(np.concatenate(split))
    return np.concatenate(split)[order], SplitTests.join(tests)[order]


def _batches(level: Level, nodes: Ints, scored: int | None) -> Iterator[tuple[Ints, Nodes]]:
    """Group nodes by size. One with more than `scored` samples shows an evenly spaced few."""
    starts, sizes = level.starts[:, None], level.sizes[:, None]
    shown = np.minimum(level.sizes, scored or len(level.samples))
    nodes = nodes[np.argsort(-shown[nodes], kind="stable")]
    while len(nodes):
        width = shown[nodes[0]]
        members = nodes[: max(BATCH_SAMPLES // width, 1)]
        members = members[2 * shown[members] > width]  # padding is wasted work
        place = evenly_spaced(sizes[members], count=width)
        samples = level.samples[starts[members] + np.minimum(place, sizes[members] - 1)]
        yield members, Nodes(samples, place < sizes[members])
        nodes = nodes[len(members) :]


def _scatter(tests: SplitTests, nodes: Ints, count: int) -> SplitTests:
    """`count` tests: the given ones at `nodes`, and zeros at the leaves."""
    spread = tests.apply(lambda field: np.zeros((count, *field.shape[1:]), field.dtype))
    for target, field in zip(vars(spread).values(), vars(tests).values()):
        target[nodes] = field
    return spread


def _next_level(level: Level, split: Ints, tests: SplitTests, canvas: Canvas) -> Level:
    is_split = np.zeros(len(level.sizes), bool)
    is_split[split] = True
    parents = Level(level.samples[np.repeat(is_split, level.sizes)], level.sizes[split])
    right = _route(parents, tests.addressed(canvas), canvas)
    right_sizes = np.add.reduceat(right, parents.starts, dtype=np.intp)
    return Level(
        np.concatenate([parents.samples.compress(~right), parents.samples.compress(right)]),
        np.concatenate([parents.sizes - right_sizes, right_sizes]),
    )


def _route(level: Level, tests: SplitTests, canvas: Canvas) -> Bools:
    """Whether each sample goes right, by its node's test, which is addressed."""
    right = np.empty(len(level.samples), bool)
    borders = np.append(level.starts, len(right))
    for start in range(0, len(right), ROUTED_SAMPLES):
        block = slice(start, start + ROUTED_SAMPLES)
        sizes_in_block = np.diff(borders.clip(block.start, block.stop))
        test = tests.apply(partial(np.repeat, repeats=sizes_in_block, axis=0))
        right[block] = goes_right(test.respond(canvas, level.samples[block]), test.threshold)
    return right
