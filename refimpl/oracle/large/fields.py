"""Large random fields, with jumps whose outcome hangs on every term."""

import numpy as np
from numpy.random import RandomState

from refimpl.arrays import Bools, Floats, Ints
from refimpl.oracle.large.values import LEVELS, fractions
from refimpl.rf2.posterior import log_posterior_ratios, log_proposal_ratios

STRONGEST_BOND = 0.875
FINE_STATES, COARSE_LEVELS = 1000, 32  # a larger field has values that are short in JSON
FEW_BONDS = 4  # for each node; with half of them tied, clusters have all sizes


def symmetric(values: Floats) -> Floats:
    """(N, N) or (N, N, K, K) with the part i < j mirrored, and zeros where i = j."""
    upper = (values.T * np.tri(len(values), k=-1, dtype=bool)).T
    return upper + upper.transpose((1, 0, 3, 2)[: values.ndim])


def potentials(rng: RandomState, N: int, K: int) -> tuple[Floats, Floats]:
    """`node` and `pair`."""
    levels = LEVELS if N * K <= FINE_STATES else COARSE_LEVELS
    pair = symmetric(rng.randint(1 - levels, 1, size=(N, N, K, K), dtype=np.int16))
    return -4 * fractions(rng, (N, K)), pair / levels


def crowded_labels(rng: RandomState, N: int, K: int) -> Ints:
    """Most nodes share a label, the last node among them, so that a cluster can be large."""
    labels = rng.randint(K, size=N)
    return np.where(rng.rand(N) < 0.7, labels[-1], labels)


def random_bonds(rng: RandomState, N: int, dense: bool) -> Floats:
    present = dense | (rng.rand(N, N) < FEW_BONDS / N)
    return symmetric(STRONGEST_BOND * fractions(rng, (N, N)) * present)


def path_bonds(rng: RandomState, nodes: Ints, N: int) -> Floats:
    """Bonds along one path, which visits `nodes` in a random order."""
    bonds, order = np.zeros((N, N)), rng.permutation(nodes)
    bonds[order[1:], order[:-1]] = bonds[order[:-1], order[1:]] = STRONGEST_BOND
    return bonds


def labels_and_cluster(rng: RandomState, N: int, K: int, large: bool) -> tuple[Ints, Bools]:
    """The cluster has the last node, and nearly all or only a few of those with its label."""
    labels = crowded_labels(rng, N, K)
    cluster = (labels == labels[-1]) & (rng.rand(N) < (0.9 if large else 3 / N))
    cluster[-1] = True
    return labels, cluster


def evened(
    rng: RandomState, field: tuple, labels: Ints, cluster: Bools, temperature: float, stay: bool
) -> Floats:
    """`node`, changed so that the labels are about equally good for the cluster at temperature 1.

    In a large field one label would otherwise win by so much that no wrong term could matter.
    With `stay`, the cluster's own label is the best, as when annealing has settled; else the worst.
    """
    node, pair, bonds = field
    K = node.shape[1]
    lead = log_posterior_ratios(node, pair, labels, cluster)
    lead += temperature * log_proposal_ratios(bonds, labels, cluster, K)
    wanted = rng.uniform(-1, 1, K)
    wanted[labels[cluster.argmax()]] = 2 if stay else -1
    change = (wanted - lead) / cluster.sum()
    return np.float32(node + cluster[:, None] * change).astype(float)
