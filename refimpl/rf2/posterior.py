"""The posterior of a random field, and the ratios that decide a jump: eqs. 1 to 3, in logarithms.

Throughout, a field of N nodes and K labels is given by these arrays:

- `node` (N, K): log p_i(y).
- `pair` (N, N, K, K): log p_ij(y, y'). It is symmetric, `pair[i, j] == pair[j, i].T`, and
  `pair[i, i]` is 0, for no node is its own neighbour.
- `bonds` (N, N): the probability, in [0, 1), that i and j are tied when they have one label.
  It is symmetric too, and the same whatever that label is.
- `labels` (N,): state A. `cluster` (N,) marks the paper's CC, some nodes that share a label.
"""

import numpy as np

from refimpl.arrays import Bools, Floats, Ints


def log_posterior(node: Floats, pair: Floats, labels: Ints) -> Floats:
    """The unnormalised log posterior of `labels` (..., N), shape (...) [RF2 eq. 1].

        p(Y | G) ∝ Π_i p_i · Π_{i<j} p_ij

    >>> agree = np.log([[2, 1], [1, 2]])
    >>> pair = np.array([[0 * agree, agree], [agree, 0 * agree]])
    >>> np.exp(log_posterior(np.log([[3, 1], [1, 1]]), pair, np.array([[0, 0], [0, 1]])))
    array([6., 3.])
    """
    nodes = np.arange(len(node))
    i, j = np.triu_indices(len(node), 1)
    return node[nodes, labels].sum(-1) + pair[i, j, labels[..., i], labels[..., j]].sum(-1)


def acceptance(log_proposal_ratio: Floats, log_posterior_ratio: Floats) -> Floats:
    """The probability that a proposed jump from A to B is made; any shape [RF2 eq. 2].

        α = min(1, q(B → A) / q(A → B) · p(B | G) / p(A | G))

    >>> acceptance(np.log([0.5, 0.5]), np.log([0.5, 3]))
    array([0.25, 1.  ])
    """
    return np.exp(np.minimum(0, log_proposal_ratio + log_posterior_ratio))


def log_proposal_ratios(bonds: Floats, labels: Ints, cluster: Bools, classes: int) -> Floats:
    """How much likelier the cluster is to form in B than in A, (K,) [RF2 eq. 3].

        q(B → A) / q(A → B) = Π_{Cut_B} (1 - bond_ij) / Π_{Cut_A} (1 - bond_ij)

    Entry y is for the state B in which the cluster has label y. A state's cut is the pairs from
    the cluster to the other nodes of the cluster's label.
    """
    untied = np.log1p(-bonds[cluster]).sum(0)
    cut = np.bincount(labels, untied * ~cluster, minlength=classes)
    return cut - cut[labels[cluster.argmax()]]


def log_posterior_ratios(node: Floats, pair: Floats, labels: Ints, cluster: Bools) -> Floats:
    """log p(B | G) / p(A | G) for each label that B may give the cluster, (K,) [RF2 eq. 3].

        Π_{i in CC} p_i^B / p_i^A · Π_{pairs with an end in CC} p_ij^B / p_ij^A

    Each pair counts once, also when both of its ends are in the cluster.
    """
    inside, outside = cluster.nonzero()[0], (~cluster).nonzero()[0]
    across = pair[outside, inside[:, None], labels[outside]]
    within = pair.diagonal(axis1=2, axis2=3)[inside[:, None], inside]
    terms = node[inside].sum(0) + np.einsum("ijy->y", across) + np.einsum("ijy->y", within) / 2
    return terms - terms[labels[inside[0]]]


def log_conditionals(node: Floats, pair: Floats, labels: Ints, nodes: Ints | int) -> Floats:
    """Eq. 1 as a function of one node's label, the others fixed: `nodes` (...) to (..., K)."""
    others = np.arange(len(node))
    return node[nodes] + pair[others, np.asarray(nodes)[..., None], labels].sum(-2)
