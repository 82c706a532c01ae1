"""From the histograms in the leaves to the probabilities that the sampler needs: eqs. 4 and 5.

N regions have reached one leaf in each of T trees, and there are K labels.
"""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from refimpl.arrays import Counts, Floats


def node_votes(phi: Counts) -> Counts:
    """The examples of each class in all of a region's leaves, (N, K) [RF2 eq. 4].

        Σ_t φ_l(y),   where l is the leaf of region i in tree t

    `phi` (T, N, K) holds the histograms of those leaves.

    >>> node_votes(np.array([[[1, 19]], [[15, 5]]]))
    array([[16, 24]])
    """
    return phi.sum(axis=0)


def pair_votes(psi: Iterable[sparse.coo_array], regions: int, classes: int) -> Counts:
    """The pairs of examples in all of two regions' leaves, (N, N, K, K) [RF2 eq. 4].

        Σ_t ψ_ll'(y, y', e),   where l and l' are the leaves of regions i and j in tree t

    `psi` has a matrix for each tree, for one relation e, with that count at (i K + y, j K + y').

    >>> one_tree = sparse.coo_array([[3, 1], [1, 0]])
    >>> pair_votes([one_tree, one_tree], regions=1, classes=2)[0, 0].tolist()
    [[6.0, 2.0], [2.0, 0.0]]
    """
    total = np.zeros((regions * classes, regions * classes), np.float32)
    for one_tree in psi:
        total[one_tree.row, one_tree.col] += one_tree.data
    return total.reshape(regions, classes, regions, classes).swapaxes(1, 2)


def log_count_ratio(counts_b: Counts, counts_a: Counts) -> Floats:
    """The logarithm of p^B / p^A, for a node or for a pair [RF2 eq. 4].

        p_i^B / p_i^A = Σ_t φ(y_i^B) / Σ_t φ(y_i^A)
        p_ij^B / p_ij^A = Σ_t ψ(y_i^B, y_j^B, e_ij) / Σ_t ψ(y_i^A, y_j^A, e_ij)

    The arguments are `node_votes` or `pair_votes`. They broadcast, and must be smoothed above 0.

    >>> np.exp(log_count_ratio(np.array([10, 30]), np.array(10)))
    array([1., 3.])
    """
    return np.log(counts_b / counts_a)


def pair_probability(pair_counts: Counts, node_counts: Counts) -> Floats:
    """p_ij(y, y') for each two regions, (N, N, K, K) [RF2 eq. 5].

        p_ij = Σ_t ψ(y_i, y_j, e_ij) / Σ_t ‖Φ_i‖ ‖Φ_j‖

    `pair_counts` (N, N, K, K) is the numerator, and `node_counts` (T, N, K) holds each Φ_i.

    >>> pair_probability(np.array([[[[3, 1], [1, 0]]]]), np.array([[[4, 1]]]))
    array([[[[0.12, 0.04], [0.04, 0.  ]]]])
    """
    sizes = node_counts.sum(-1, dtype=np.result_type(pair_counts, np.float32))
    return pair_counts / (sizes.T @ sizes)[..., None, None]
