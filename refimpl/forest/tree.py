"""A decision tree as flat arrays, and the average of a forest's leaves."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from refimpl.arrays import Bools, Floats, Ints, record
from refimpl.errors import InputError
from refimpl.forest.canvas import Canvas
from refimpl.forest.splits import VALUE, SplitTests, goes_right

STEPS_BETWEEN_CHECKS = 3  # setting finished samples aside costs about as much as a step


@record
class Tree:
    """Node 0 is the root, and children come after their parents. A leaf is its own child."""

    tests: SplitTests  # (nodes,); a leaf's test is ignored
    children: Ints  # (nodes, 2): left, right

    def __post_init__(self) -> None:
        inner = np.flatnonzero(~self.is_leaf)
        children = self.children[inner]
        if (children <= inner[:, None]).any() or (children >= len(self.children)).any():
            raise InputError("a tree's children must be nodes that come after their parents")

    @cached_property
    def is_leaf(self) -> Bools:
        return self.children[:, 0] == np.arange(len(self.children))

    @property
    def leaf_count(self) -> int:
        return int(self.is_leaf.sum())

    @cached_property
    def leaf_numbers(self) -> Ints:
        """Each leaf's number, by node. Leaves count from 0, in the order of their nodes."""
        return np.cumsum(self.is_leaf) - 1

    def leaves(self, canvas: Canvas, samples: Ints) -> Ints:
        """The number of the leaf that each sample reaches."""
        tests = self.tests.addressed(canvas)
        step = self._step_on_values if (tests.kind == VALUE).all() else self._step
        reached = np.zeros(len(samples), np.intp)
        moving, node, origins = np.arange(len(samples)), reached, canvas.origins[samples]
        while len(moving):
            for _ in range(STEPS_BETWEEN_CHECKS):
                node = step(tests, Canvas(canvas.values, origins), node)
            reached[moving] = node
            going_on = np.flatnonzero(~self.is_leaf.take(node))
            moving, node, origins = (each.take(going_on) for each in (moving, node, origins))
        return self.leaf_numbers.take(reached)

    def _step(self, tests: SplitTests, canvas: Canvas, node: Ints) -> Ints:
        """Move each of a canvas's samples from its node to a child."""
        # Nodes are in range already, and "wrap" is the mode that checks that fastest.
        test = tests.apply(lambda field: field.take(node, mode="wrap"))
        right = goes_right(test.respond(canvas, slice(None)), test.threshold)
        return self.children.take(2 * node + right, mode="wrap").astype(np.intp)

    def _step_on_values(self, tests: SplitTests, canvas: Canvas, node: Ints) -> Ints:
        """The same for a tree whose every response is its first probe, at half the cost."""
        response = canvas.read(slice(None), tests.first.take(node, mode="wrap"))
        right = goes_right(response, tests.threshold.take(node, mode="wrap"))
        return self.children.take(2 * node + right, mode="wrap").astype(np.intp)

    def paths(self) -> Ints:
        """Row l holds the nodes from the root to leaf l, repeating the leaf to fill the row."""
        inner = np.flatnonzero(~self.is_leaf)
        parent = np.zeros(len(self.children), np.intp)
        parent[self.children[inner]] = inner[:, None]
        upward = [np.flatnonzero(self.is_leaf)]
        while upward[-1].any():
            upward.append(parent[upward[-1]])
        depth = np.count_nonzero(upward, axis=0)
        steps_up = np.maximum(depth[:, None] - np.arange(len(upward)), 0)
        return np.take_along_axis(np.transpose(upward), steps_up, axis=1)


def forest_average(tables: Sequence[Floats] | Floats, leaves: Sequence[Ints] | Ints) -> Floats:
    """The mean, over T trees, of what the reached leaves hold [SCRF eq. 1].

        P(c | L) = 1/T Σ_t P(c | l_t)

    `tables[t]` is (leaves of tree t, K), `leaves[t]` is (...), and the result is (..., K).

    >>> forest_average([np.eye(2), np.full((1, 2), 0.5)], [np.array(1), np.array(0)])
    array([0.25, 0.75])
    """
    held = (table.take(leaf, axis=0) for table, leaf in zip(tables, leaves))
    return sum(held, np.zeros(1, np.float32)) / len(leaves)
