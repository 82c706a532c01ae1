"""Match predicted boundary pixels to true ones: the most pairs, and then the least distance.

The most pairs are a maximum flow, which starts from the pairs of the last threshold. The benchmark
asks only which predicted pixels are matched, so distance matters only where some are left over.
There, each cluster of pixels that possible pairs link is an assignment problem of its own, and a
cluster that has not changed since the last threshold keeps its answer.

A graph here has the M true pixels as its first nodes, and then the N predicted ones.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csgraph, csr_matrix
from scipy.spatial import KDTree

from refimpl.arrays import Bools, Ints
from refimpl.errors import InputError

MAX_PAIRS = 50_000_000
UNMATCHED = -1
_BATCH = 400  # small clusters share a call of the solver, up to about this many true pixels


def match(
    points: KDTree, present: Sequence[Bools], truth: Ints, radius: float, nearest: bool = True
) -> Iterator[Bools]:
    """For each subset of N predicted points, which are matched to the (M, 2) true points.

    Each item of `present`, and of the result, has shape (N,). Without `nearest` as many points are
    matched, but not the nearest ones. That is quicker, and is enough if they are only counted.

    >>> points = KDTree([[0, 0], [0, 1], [0, 3]])
    >>> next(match(points, [np.ones(3, bool)], np.array([[0, 1], [0, 2]]), radius=1.5))
    array([False,  True,  True])
    """
    all_costs = _pair_costs(points, KDTree(truth), radius)
    in_reach = np.diff(all_costs.indptr) > 0
    partner = np.full(len(truth), UNMATCHED)  # of each true point, among all N
    before = np.zeros(points.n, bool)
    had_choice = np.zeros(len(truth), bool)
    for subset in present:
        now = subset & in_reach
        if (now != before).any():
            chosen = np.flatnonzero(now)
            costs = all_costs[chosen].T.tocsr()
            kept = (partner != UNMATCHED) & now[partner]
            start = np.where(kept, np.searchsorted(chosen, partner), UNMATCHED)
            mate = _most_pairs(costs, start)
            if nearest:
                has_choice = ~_short_of_partners(costs, mate)
                disturbed = ~had_choice | (mate != start)
                disturbed[all_costs[np.flatnonzero(now & ~before)].indices] = True
                mate = _least_distance(costs, mate, has_choice, disturbed)
                had_choice = has_choice
            partner, before = np.append(chosen, UNMATCHED)[mate], now
        matched = np.zeros(points.n, bool)
        matched[partner[partner != UNMATCHED]] = True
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
    costs = np.rint(100 * pairs["v"]).astype(np.int32) + 1
    return csr_matrix((costs, (pairs["i"], pairs["j"])), shape=(points.n, truth.n))


def _residual_graph(costs: csr_matrix, mate: Ints) -> csr_matrix:
    """The ways to change a matching. Two last nodes are added: the source, and then the sink.

    The source leads to the unmatched true pixels, and a true pixel to any that it could pair with.
    A predicted pixel leads back to its mate or, if it has none, to the sink.
    """
    m, n = costs.shape
    matched, sink = mate != UNMATCHED, m + n + 1
    back = np.full(n, sink)
    back[mate[matched]] = np.flatnonzero(matched)
    heads = np.concatenate([costs.indices + m, back, np.flatnonzero(~matched)], dtype=np.int32)
    starts = np.concatenate([costs.indptr, costs.nnz + 1 + np.arange(n), [len(heads)] * 2])
    return csr_matrix((np.ones_like(heads), heads, starts), shape=(sink + 1, sink + 1))


def _most_pairs(costs: csr_matrix, mate: Ints) -> Ints:
    """Grow a matching, given as the column of each row of `costs`, until none is larger."""
    m, n = costs.shape
    flow = csgraph.maximum_flow(_residual_graph(costs, mate), m + n, m + n + 1).flow
    used = np.flatnonzero(flow.data[: flow.indptr[m]] > 0)
    mate = mate.copy()
    mate[np.searchsorted(flow.indptr, used, side="right") - 1] = flow.indices[used] - m
    return mate


def _short_of_partners(costs: csr_matrix, mate: Ints) -> Bools:
    """The true pixels that some largest matching leaves out (Dulmage and Mendelsohn, 1958).

    Every largest matching gives them all the predicted pixels in their reach.
    """
    m, n = costs.shape
    reached = csgraph.breadth_first_order(_residual_graph(costs, mate), m + n)[0]
    return np.bincount(reached)[:m] > 0


def _least_distance(costs: csr_matrix, mate: Ints, has_choice: Bools, disturbed: Bools) -> Ints:
    """Give the true pixels that have a choice their cheapest mates, in each disturbed cluster."""
    rows = np.flatnonzero(has_choice)
    available = np.ones(costs.shape[1], bool)
    available[mate[~has_choice & (mate != UNMATCHED)]] = False
    columns = np.flatnonzero(available)
    choices = costs[rows][:, columns]
    cluster = _clusters(choices)
    redo = np.flatnonzero(np.isin(cluster, cluster[disturbed[rows]]))
    redo = redo[np.argsort(cluster[redo], kind="stable")]
    starts = np.flatnonzero(np.diff(cluster[redo], prepend=-1))
    batch_starts = starts[np.diff(starts // _BATCH, prepend=-1) > 0]
    mate = mate.copy()
    for batch in np.split(redo, batch_starts)[1:]:
        own = np.searchsorted(columns, mate[rows[batch]])
        mate[rows[batch]] = columns[_assign(choices[batch], own)]
    return mate


def _clusters(costs: csr_matrix) -> Ints:
    """A number for each row, which is the same for rows that a chain of possible pairs links."""
    m, n = costs.shape
    starts = np.pad(costs.indptr, (0, n), "edge")
    graph = csr_matrix((costs.data, costs.indices + m, starts), shape=(m + n, m + n))
    return csgraph.connected_components(graph, directed=False)[1][:m]


def _assign(costs: csr_matrix, mate: Ints) -> Ints:
    """The cheapest way to give each row a column, of which `mate` is one way."""
    # SciPy first looks for any full matching. That can take minutes, unless it is the diagonal.
    spare = np.bincount(costs.indices) > 0
    spare[mate] = False
    columns = np.concatenate([mate, np.flatnonzero(spare)])
    place = np.empty(len(spare), np.int32)
    place[columns] = np.arange(len(columns))
    costs = csr_matrix((costs.data, place[costs.indices], costs.indptr))
    costs.sort_indices()
    return columns[csgraph.min_weight_full_bipartite_matching(costs)[1]]
