"""What the forest knows: the class histograms Φ of its leaves, and Ψ of its pairs of leaves."""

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
from refimpl.rf2.descriptors import Vocabulary
from refimpl.rf2.graph import RELATIONS
from refimpl.rf2.samples import RegionSamples


def pair_histogram(
    leaves: Ints, labels: Ints, related: sparse.csr_array, leaf_count: int, class_count: int
) -> sparse.csr_array:
    """Ψ of one tree and one relation e. Entry (l K + y, l' K + y') is ψ_ll'(y, y', e).

        Ψ = Zᵀ R Z

    Z gives each of M examples its one (leaf, label), and `related` is R, (M, M): 1 where two
    examples stand in the relation. An example whose leaf is -1 is left out.
    """
    kept = np.flatnonzero(leaves >= 0).astype(np.int32)
    cells = leaves[kept] * class_count + labels[kept]
    shape = (leaf_count * class_count, len(leaves))
    z_t = sparse.csr_array((np.ones(len(kept), np.float32), (cells.astype(np.int32), kept)), shape)
    return z_t @ related @ z_t.T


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
        return normalise(np.bincount(self.labels, minlength=self.class_count).clip(min=0.5))

    def route(self, descriptors: Floats) -> Ints:
        """The leaf of each region in each tree: (N, D) to (T, N)."""
        return np.array([_leaves(tree, descriptors) for tree in self.trees])

    def node_counts(self, reached: Ints) -> Counts:
        """φ(y) in each of the reached leaves (T, N): shape (T, N, K)."""
        return np.array([phi[leaf] for phi, leaf in zip(self._phi, reached)])

    def pair_counts(self, reached: Ints, classes: Ints) -> Counts:
        """Σ_t ψ(y, y', e) at the leaves of each two regions, for k classes: (3, N, N, k, k)."""
        n, k = reached.shape[1], len(classes)
        counts = np.zeros((len(RELATIONS), n * k, n * k), np.float32)
        for tree, leaves, leaf in zip(self.trees, self.leaves, reached):
            wanted = np.where(np.isin(leaves, leaf), leaves, -1)
            cells = (leaf[:, None] * self.class_count + classes).ravel()
            for total, related in zip(counts, self._related):
                psi = pair_histogram(
                    wanted, self.labels, related, tree.leaf_count, self.class_count
                )
                found = psi[cells][:, cells].tocoo()
                total[found.row, found.col] += found.data
        return counts.reshape(-1, n, k, n, k).swapaxes(2, 3)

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


def _grow(
    descriptors: Floats, labels: Ints, growth: dict[str, int], seed: np.random.SeedSequence
) -> tuple[Tree, Ints]:
    rng = np.random.default_rng(seed)
    bootstrap = rng.integers(len(labels), size=len(labels))
    tree, _ = descriptor_tree(descriptors, labels, bootstrap, rng, **growth)
    return tree, _leaves(tree, descriptors)


def _leaves(tree: Tree, descriptors: Floats) -> Ints:
    return tree.leaves(Canvas.of_table(descriptors), np.arange(len(descriptors))).astype(np.int32)
