"""How alike the forest finds two pixels (eq. 12), and the spectral clustering of Fig. 3."""

import numpy as np
from scipy import sparse
from scipy.cluster.vq import kmeans, vq
from scipy.sparse.linalg import eigsh

from refimpl.arrays import Floats, Ints

FLOOR = 1e-12  # keeps a pixel with no links from dividing by zero
KMEANS_SAMPLE = 2000  # pixels enough to place the centres


def lca_depth(first: Ints, second: Ints) -> Ints:
    """Depth of the last node that two paths (..., D + 1) share. The root has depth 0.

    A path that ends early repeats its leaf, and the repeats do not count.
    """
    descends = first[..., 1:] != first[..., :-1]
    return (descends & (first[..., 1:] == second[..., 1:])).sum(axis=-1)


def affinity(first: Ints, second: Ints) -> Floats:
    """The affinity of two pixels, from their paths (..., T, D + 1) in T trees [SCRF eq. 12].

        A(p1, p2) = 1 - 1/T Σ_t 2^(-depth of their last common ancestor in tree t)

    >>> affinity(np.array([[0, 1, 3], [0, 1, 1]]), np.array([[0, 1, 5], [0, 2, 3]])).item()
    0.25
    """
    return 1 - (0.5 ** lca_depth(first, second)).mean(axis=-1)


def spectral_clusters(paths: Ints, count: int, partners: int, rng: np.random.Generator) -> Ints:
    """Cluster N pixels with paths (N, T, D + 1) into at most `count` groups.

    Each pixel is linked to `partners` others, drawn from the leaves that it reached.
    """
    size, trees, _ = paths.shape
    mates = np.array([_leaf_mates(paths[:, tree % trees, -1], rng) for tree in range(partners)])
    weights = np.concatenate([affinity(paths, paths[mate]) for mate in mates])
    pixels = np.tile(np.arange(size), partners)
    links = sparse.csr_array((weights, (pixels, mates.ravel())), shape=(size, size))
    if count == 1 or not weights.any():
        return np.zeros(size, np.intp)

    links = links + links.T
    scale = sparse.diags_array(np.maximum(links.sum(axis=1), FLOOR) ** -0.5)
    normalised, start = scale @ links @ scale, rng.random(size)
    # At full precision, or a repeated eigenvalue, which is what separate parts give, is missed.
    _, vectors = eigsh(normalised, min(count, size - 1), which="LA", v0=start)
    points = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), FLOOR)
    sample = points[rng.integers(size, size=KMEANS_SAMPLE)]
    centres, _ = kmeans(sample, count, seed=rng)
    return vq(points, centres)[0]


def _leaf_mates(leaves: Ints, rng: np.random.Generator) -> Ints:
    """For each pixel, a random pixel of the same leaf."""
    sizes = np.bincount(leaves)
    starts = np.cumsum(sizes) - sizes
    return np.argsort(leaves, kind="stable")[starts[leaves] + rng.integers(sizes[leaves])]
