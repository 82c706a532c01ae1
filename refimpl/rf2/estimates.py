"""From the histograms in the leaves to the probabilities that the sampler needs: eqs. 4 and 5."""

import numpy as np

from refimpl.arrays import Counts, Floats

STRONGEST_BOND = 0.9


def log_count_ratio(counts_b: Counts, counts_a: Counts) -> Floats:
    """The logarithm of p^B / p^A, for a node or for a pair [RF2 eq. 4].

        p_i^B / p_i^A = Σ_t φ(y_i^B) / Σ_t φ(y_i^A)
        p_ij^B / p_ij^A = Σ_t ψ(y_i^B, y_j^B, e_ij) / Σ_t ψ(y_i^A, y_j^A, e_ij)

    The arguments are those sums over the trees. They broadcast, and must be smoothed above 0.

    >>> np.exp(log_count_ratio(np.array([10, 30]), np.array(10)))
    array([1., 3.])
    """
    return np.log(counts_b / counts_a)


def pair_probability(pair_counts: Counts, node_counts: Counts) -> Floats:
    """p_ij(y, y') for each two of N regions, (N, N, K, K) [RF2 eq. 5].

        p_ij = Σ_t ψ(y_i, y_j, e_ij) / Σ_t ‖Φ_i‖ ‖Φ_j‖

    `pair_counts` (N, N, K, K) is the numerator, and `node_counts` (T, N, K) holds each Φ_i.

    >>> pair_probability(np.array([[[[3, 1], [1, 0]]]]), np.array([[[4, 1]]]))
    array([[[[0.12, 0.04], [0.04, 0.  ]]]])
    """
    sizes = node_counts.sum(-1, dtype=np.result_type(pair_counts, np.float32))
    return pair_counts / (sizes.T @ sizes)[..., None, None]


def bond_probability(pair_probability: Floats) -> Floats:
    """Nine tenths of the chance that two regions agree, whatever on: (..., K, K) to (...).

        0.9 · Σ_y p_ij(y, y) / Σ_y Σ_y' p_ij(y, y')

    Eq. 5 counts pairs within an image but divides by all pairs, so by itself it is close to 0.
    """
    agree, total = np.einsum("...yy->...", pair_probability), pair_probability.sum((-2, -1))
    return STRONGEST_BOND * agree / np.where(total > 0, total, 1)
