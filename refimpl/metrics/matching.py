"""Match predicted boundary pixels to true ones: the most pairs, then the least distance."""

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.spatial import KDTree

from refimpl.arrays import Bools, Ints


def match(predicted: Bools, truth: Bools, radius: float) -> Ints:
    """Flat indices of the predicted pixels that are matched."""
    pairs = KDTree(np.argwhere(predicted)).sparse_distance_matrix(
        KDTree(np.argwhere(truth)), radius, output_type="ndarray"
    )
    if not len(pairs):
        return np.zeros(0, int)
    used, rows = np.unique(pairs["i"], return_inverse=True)
    _, columns = np.unique(pairs["j"], return_inverse=True)
    swap = rows.max() > columns.max()
    if swap:
        rows, columns = columns, rows
    n, m = rows.max() + 1, columns.max() + 1
    costs = np.r_[np.rint(100 * pairs["v"]) + 1, np.full(n, np.ceil(1e4 * radius))]
    graph = csr_matrix((costs, (np.r_[rows, :n], np.r_[columns, m : m + n])))
    rows, columns = min_weight_full_bipartite_matching(graph)
    return np.flatnonzero(predicted)[used[(columns if swap else rows)[columns < m]]]
