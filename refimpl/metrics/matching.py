"""Match predicted boundary pixels to true ones: the most pairs, and then the least distance.

The solver's time is quadratic in the pixels that it is given. Pixels that no chain of possible
pairs links cannot affect each other, so each linked cluster is a problem of its own, and a cluster
that has not changed since the last threshold keeps its answer.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components, min_weight_full_bipartite_matching
from scipy.spatial import KDTree

from refimpl.arrays import Bools, Floats, Ints
from refimpl.errors import InputError

MAX_PAIRS = 50_000_000
_BATCH = 200  # small clusters share a call of the solver, up to about this many rows


def match(points: KDTree, present: Sequence[Bools], truth: Ints, radius: float) -> Iterator[Bools]:
    """For each subset of N predicted points, which are matched to the (M, 2) true points.

    Each item of `present`, and of the result, has shape (N,).

    >>> points = KDTree([[0, 0], [0, 1], [0, 3]])
    >>> next(match(points, [np.ones(3, bool)], np.array([[0, 1], [0, 2]]), radius=1.5))
    array([False,  True,  True])
    """
    costs = _pair_costs(points, KDTree(truth), radius)
    has_partner = np.diff(costs.indptr) > 0
    unmatched_cost = np.ceil(100 * 100 * radius)
    before, matched = np.zeros(points.n, bool), np.zeros(points.n, bool)
    for subset in present:
        now = subset & has_partner
        matched = matched & now
        if len(changed := np.flatnonzero(now != before)):
            rows = np.flatnonzero(now)
            redone, chosen = _rematch(costs[rows], costs[changed].indices, unmatched_cost)
            matched[rows[redone]] = chosen[redone]
        before = now
        yield matched


def _pair_costs(points: KDTree, truth: KDTree, radius: float) -> csr_matrix:
    """(N, M) distances in hundredths of a pixel, plus 1, because the solver reads 0 as no pair."""
    may_be_large = truth.n * (2 * radius + 1) ** 2 > MAX_PAIRS
    if may_be_large and points.count_neighbors(truth, radius) > MAX_PAIRS:
        raise InputError(
            f"the boundaries give more than the limit of {MAX_PAIRS:,} pairs of pixels to match; "
            "score smaller images"
        )
    pairs = points.sparse_distance_matrix(truth, radius, output_type="ndarray")
    costs = np.rint(100 * pairs["v"]) + 1
    return csr_matrix((costs, (pairs["i"], pairs["j"])), shape=(points.n, truth.n))


def _rematch(costs: csr_matrix, disturbed: Ints, unmatched_cost: float) -> tuple[Bools, Bools]:
    """Solve the clusters that hold a `disturbed` column. Returns their rows, and the matched rows.

    Rows and columns become the nodes of one graph, the rows first.
    """
    n, m = costs.shape
    predicted, true = np.repeat(np.arange(n), np.diff(costs.indptr)), costs.indices + n
    graph = csr_matrix((costs.data, true, np.pad(costs.indptr, (0, m), "edge")), (n + m, n + m))
    count, cluster = connected_components(graph, directed=False)
    redo = np.bincount(cluster[disturbed + n], minlength=count) > 0

    # The solver places its rows one by one, so each cluster gives it the smaller side as rows.
    n_predicted, n_true = np.bincount(cluster[:n], minlength=count), np.bincount(cluster[n:])
    cluster_of_pair = cluster[true]
    swap = (n_predicted > n_true)[cluster_of_pair]
    rows, columns = np.where(swap, true, predicted), np.where(swap, predicted, true)

    sizes = redo * np.minimum(n_predicted, n_true)
    batch = np.cumsum(sizes) // _BATCH
    batch_of_pair = np.where(redo, batch, -1)[cluster_of_pair]
    matched = np.zeros(n + m, bool)
    for number in np.unique(batch[sizes > 0]):
        pairs = np.flatnonzero(batch_of_pair == number)
        matched[_solve(rows[pairs], columns[pairs], costs.data[pairs], unmatched_cost)] = True
    return redo[cluster[:n]], matched[:n]


def _solve(rows: Ints, columns: Ints, costs: Floats, unmatched_cost: float) -> Ints:
    """The nodes that the cheapest matching pairs up, given the two ends of each possible pair."""
    (row_nodes, rows), (column_nodes, columns) = _renumber(rows), _renumber(columns)
    n = len(row_nodes)
    spare = np.arange(n)  # the first n columns stand for "unmatched", one for each row
    weights = np.concatenate([np.full(n, unmatched_cost), costs])
    ends = np.concatenate([spare, rows]), np.concatenate([spare, columns + n])
    rows, columns = min_weight_full_bipartite_matching(csr_matrix((weights, ends)))
    paired = columns >= n
    return np.concatenate([row_nodes[rows[paired]], column_nodes[columns[paired] - n]])


def _renumber(nodes: Ints) -> tuple[Ints, Ints]:
    """`np.unique(nodes, return_inverse=True)`, without its sort."""
    used = np.bincount(nodes) > 0
    return np.flatnonzero(used), (np.cumsum(used) - 1)[nodes]
