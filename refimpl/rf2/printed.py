"""Eqs. 1 and 3, and the SW-cut step, as the paper prints them.

A chain of these steps converges to the wrong distribution. The arrays are those of
`refimpl.rf2.posterior`, and `label_bonds` (N, N, K) is eq. 5's p_ij(y, y), kept below 1.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from refimpl.arrays import Bools, Floats, Ints
from refimpl.rf2.posterior import acceptance
from refimpl.rf2.swcut import StepResult


def printed_log_posterior(node: Floats, pair: Floats, labels: Ints) -> Floats:
    """log Π_i p_i · Π_{(i, j) in V × V} p_ij of `labels` (..., N). Each pair counts twice."""
    nodes = np.arange(len(node))
    pairs = pair[nodes[:, None], nodes, labels[..., :, None], labels[..., None, :]]
    return node[nodes, labels].sum(-1) + pairs.sum((-2, -1))


def printed_log_proposal_ratios(label_bonds: Floats, labels: Ints, cluster: Bools) -> Floats:
    """log Π_{Cut_B} (1 - p_ij^B) / Π_{Cut_A} (1 - p_ij^A) for each new label, (K,).

    The paper ties i and j with probability p_ij(y, y). That depends on their label y, so the ties
    inside the cluster are not equally likely in A and in B, and this ratio leaves them out.
    """
    inside, outside = cluster.nonzero()[0], (~cluster).nonzero()[0]
    y = labels[outside]
    untied = np.log1p(-label_bonds[inside[:, None], outside, y]).sum(0)
    cut = np.bincount(y, untied, minlength=label_bonds.shape[-1])
    return cut - cut[labels[inside[0]]]


def printed_log_posterior_ratios(
    node: Floats, pair: Floats, labels: Ints, cluster: Bools
) -> Floats:
    """log Π_{i in CC} (p_i^B / p_i^A · Π_{j in N(i)} p_ij^B / p_ij^A) for each new label, (K,).

    A pair inside the cluster is met from both of its ends, and so counts twice.
    """
    inside, outside = cluster.nonzero()[0], (~cluster).nonzero()[0]
    across = pair[outside, inside[:, None], labels[outside]]
    within = pair.diagonal(axis1=2, axis2=3)[inside[:, None], inside]
    terms = node[inside].sum(0) + across.sum((0, 1)) + within.sum((0, 1))
    return terms - terms[labels[inside[0]]]


def printed_step(
    node: Floats,
    pair: Floats,
    label_bonds: Floats,
    labels: Ints,
    bond_draws: Floats,
    draws: Floats,
    temperature: float = 1,
) -> StepResult:
    """One jump of section 3, given uniform draws in [0, 1).

    `bond_draws` (N, N) sample every edge with i < j. The three `draws` choose a component, choose
    any label for it, and accept that label if the last is below eq. 2's α.
    """
    component_draw, label_draw, accept_draw = draws
    bonds = label_bonds[np.arange(len(labels)), :, labels] * (labels[:, None] == labels)
    count, component = connected_components(csr_array(np.triu(bond_draws < bonds, 1)), False)
    cluster = component == int(component_draw * count)
    alpha = acceptance(
        printed_log_proposal_ratios(label_bonds, labels, cluster),
        printed_log_posterior_ratios(node, pair, labels, cluster) / temperature,
    )
    label = int(label_draw * len(alpha))
    after = np.where(cluster, label, labels) if accept_draw < alpha[label] else labels
    return StepResult(after, int(cluster.sum()))
