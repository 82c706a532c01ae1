"""What the forest knows: the class histograms Φ of its leaves, and Ψ of its pairs of leaves."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Self

import numpy as np
from scipy import sparse

from refimpl.arrays import Counts, Floats, Ints, record
from refimpl.base.workers import Workers
from refimpl.forest.canvas import Canvas
from refimpl.forest.classifier import descriptor_tree
from refimpl.forest.histograms import leaf_histograms, normalise
from refimpl.forest.tree import Tree
from refimpl.rf2.ancestry import LinearDiscriminant, ancestry_features
from refimpl.rf2.descriptors import Vocabulary
from refimpl.rf2.graph import RELATIONS, RegionGraph
from refimpl.rf2.samples import RegionSamples

UNSEEN_COUNT = 0.5  # a class with no example counts as this many, so that its prior can divide


def example_matrix(
    leaves: Ints, labels: Ints, leaf_count: int, class_count: int
) -> sparse.csr_array:
    """Z of one tree: the column of each of M examples has a 1, in row l K + y for its leaf l."""
    rows = (leaves * class_count + labels).astype(np.int32)
    columns, ones = np.arange(len(rows), dtype=np.int32), np.ones(len(rows), np.float32)
    return sparse.csr_array((ones, (rows, columns)), (leaf_count * class_count, len(rows)))


def pair_histogram(z: sparse.csr_array, related: sparse.csr_array) -> sparse.coo_array:
    """Ψ of one tree and one relation e. Entry (l K + y, l' K + y') is ψ_ll'(y, y', e).

        Ψ = Z R Zᵀ

    `related` is R, (M, M): 1 where two examples stand in the relation. Some rows of Z give the
    same rows and columns of Ψ.
    """
    return (z @ related @ z.T).tocoo()


@record
class RegionForest:
    """T trees, and the M training examples that fill their leaves.

    Ψ is kept as its factors, which are far smaller, and multiplied out for the leaves that an
    image reaches.
    """

    trees: list[Tree]
    leaves: Ints  # (T, M)
    labels: Ints  # (M,)
    relations: sparse.csr_array  # (M, M), as in `RegionSamples`
    class_count: int

    @classmethod
    def learn(
        cls, examples: RegionSamples, trees: int, seed: int, workers: Workers, **growth: int
    ) -> Self:
        """Grow each tree on a bootstrap sample, then drop every example through it.

        `growth` is the `candidates`, `max_depth` and `min_leaf` of `descriptor_tree`.
        """
        grow = partial(_grow, examples.descriptors, examples.labels, growth)
        grown, leaves = zip(*workers.map(grow, np.random.SeedSequence(seed).spawn(trees), "trees"))
        return cls(
            list(grown), np.array(leaves), examples.labels, examples.relations, examples.class_count
        )

    @cached_property
    def prior(self) -> Floats:
        """The share of each class among the examples, (K,). It is never 0."""
        counts = np.bincount(self.labels, minlength=self.class_count)
        return normalise(counts.clip(min=UNSEEN_COUNT))

    def route(self, descriptors: Floats) -> Ints:
        """The leaf of each region in each tree: (N, D) to (T, N)."""
        return np.array([_leaves(tree, descriptors) for tree in self.trees])

    def node_counts(self, reached: Ints) -> Counts:
        """φ(y) in each of the reached leaves (T, N): shape (T, N, K)."""
        return np.array([phi[leaf] for phi, leaf in zip(self._phi, reached)])

    def pair_counts(self, reached: Ints, classes: Ints) -> list[Iterator[sparse.coo_array]]:
        """ψ(y, y', e) at each two of the reached leaves (T, N), for k classes.

        For each of `RELATIONS`, each tree gives a matrix (N k, N k), whose row i k + y is for
        region i and `classes[y]`.
        """
        rows = reached[..., None] * self.class_count + classes
        z_rows = [z[wanted.ravel()] for z, wanted in zip(self._z, rows)]
        return [map(partial(pair_histogram, related=r), z_rows) for r in self._related]

    @cached_property
    def _z(self) -> list[sparse.csr_array]:
        return [
            example_matrix(leaves, self.labels, tree.leaf_count, self.class_count)
            for tree, leaves in zip(self.trees, self.leaves)
        ]

    @cached_property
    def _phi(self) -> list[Counts]:
        return [
            leaf_histograms(leaves, self.labels, tree.leaf_count, self.class_count)
            for tree, leaves in zip(self.trees, self.leaves)
        ]

    @cached_property
    def _related(self) -> list[sparse.csr_array]:
        return [(self.relations == relation).astype(np.float32) for relation in RELATIONS]


@record
class RegionModel:
    """All that (RF)² learns: how to describe a region, and the forest over those descriptors."""

    vocabulary: Vocabulary
    forest: RegionForest
    discriminant: LinearDiscriminant | None = None
    background: bool = False  # whether label 0 is one more than the user's classes

    def ancestry(self, graph: RegionGraph, descriptors: Floats) -> Floats | None:
        """The discriminant's log probabilities for the regions, (N, K), if the model has one."""
        if self.discriminant is None:
            return None
        return self.discriminant.log_probabilities(ancestry_features(graph, descriptors))


def _grow(
    descriptors: Floats, labels: Ints, growth: dict[str, int], seed: np.random.SeedSequence
) -> tuple[Tree, Ints]:
    rng = np.random.default_rng(seed)
    bootstrap = rng.integers(len(labels), size=len(labels))
    tree, _ = descriptor_tree(descriptors, labels, bootstrap, rng, **growth)
    return tree, _leaves(tree, descriptors)


def _leaves(tree: Tree, descriptors: Floats) -> Ints:
    return tree.leaves(Canvas.of_table(descriptors), np.arange(len(descriptors))).astype(np.int32)
