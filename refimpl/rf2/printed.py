"""Eq. 3 as the paper prints it. Kept for study: a chain on these ratios has the wrong law.

The arrays are those of `refimpl.rf2.posterior`, with every p_ij below 1.
"""

import numpy as np

from refimpl.arrays import Bools, Floats, Ints


def printed_log_proposal_ratios(pair: Floats, labels: Ints, cluster: Bools) -> Floats:
    """log Π_{Cut_B} (1 - p_ij^B) / Π_{Cut_A} (1 - p_ij^A) for each new label, (K,).

    The paper ties i and j with probability p_ij(y, y). That depends on their label y, so the ties
    inside the cluster are not equally likely in A and in B, and this ratio leaves them out.
    """
    inside, outside = cluster.nonzero()[0], (~cluster).nonzero()[0]
    y = labels[outside]
    untied = np.log1p(-np.exp(pair[inside[:, None], outside, y, y])).sum(0)
    cut = np.bincount(y, untied, minlength=pair.shape[-1])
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
