"""(RF)², eqs. 1 to 6 and the bounds. Products of many probabilities are sums of logarithms.

`node[i, y]` is log p_i, `pair[i, j, y, z]` is log p_ij, and `bonds[i, j]` is the chance that i and
j are tied if they have one label. `cluster[i]` says whether node i is in the paper's CC.
"""

import math

import numpy as np


def log_posterior(node, pair, labels):
    """Eq. 1: p(Y | G) ∝ Π_i p_i · Π_ij p_ij, with each pair of nodes counted once."""
    total = 0.0
    for i in range(len(labels)):
        total += node[i, labels[i]]
        for j in range(i + 1, len(labels)):
            total += pair[i, j, labels[i], labels[j]]
    return total


def acceptance(log_proposal_ratio, log_posterior_ratio):
    """Eq. 2 for each of N jumps: α = min(1, q(B → A) / q(A → B) · p(B | G) / p(A | G))."""
    return [math.exp(min(0, q + p)) for q, p in zip(log_proposal_ratio, log_posterior_ratio)]


def relabelled(labels, cluster, y):
    """The state in which the cluster has the label y."""
    return [y if inside else label for label, inside in zip(labels, cluster)]


def log_cut(bonds, labels, cluster):
    """Π_Cut (1 - bond): the chance that the cluster is tied to no other node of its label."""
    total = 0.0
    for i in range(len(labels)):
        for j in range(len(labels)):
            if cluster[i] and not cluster[j] and labels[i] == labels[j]:
                total += math.log(1 - bonds[i, j])
    return total


def log_proposal_ratios(bonds, labels, cluster, classes):
    """Eq. 3, left: the cut in B over the cut in A, for each label that B may give the cluster."""
    states = [relabelled(labels, cluster, y) for y in range(classes)]
    return [log_cut(bonds, B, cluster) - log_cut(bonds, labels, cluster) for B in states]


def log_posterior_ratios(node, pair, labels, cluster):
    """Eq. 3, right, for each label: only the terms that touch the cluster change."""
    A, ratios = labels, []
    for y in range(node.shape[1]):
        B, total = relabelled(A, cluster, y), 0.0
        for i in range(len(A)):
            if cluster[i]:
                total += node[i, B[i]] - node[i, A[i]]
                for j in range(len(A)):
                    if not cluster[j] or j > i:  # as printed, a pair inside counts twice
                        total += pair[i, j, B[i], B[j]] - pair[i, j, A[i], A[j]]
        ratios.append(total)
    return ratios


def pair_histogram(leaves, labels, relations):
    """Ψ of one tree: how many pairs of training examples have each (l, l', y, y', e)."""
    psi = {}
    for i in range(len(labels)):
        for j in range(len(labels)):
            key = leaves[i], leaves[j], labels[i], labels[j], relations[i][j]
            psi[key] = psi.get(key, 0) + 1
    return psi


def log_count_ratio(counts_b, counts_a):
    """Eq. 4: p^B / p^A is the ratio of two counts, each summed over the trees."""
    return [math.log(b / a) for b, a in zip(counts_b, counts_a)]


def pair_probability(pair_counts, node_counts):
    """Eq. 5: p_ij = Σ_t ψ(y_i, y_j, e_ij) / Σ_t ‖Φ_i‖ ‖Φ_j‖."""
    p = np.zeros(pair_counts.shape)
    for i, j, y, z in np.ndindex(p.shape):
        p[i, j, y, z] = pair_counts[i, j, y, z] / sum(
            sum(phi[i]) * sum(phi[j]) for phi in node_counts
        )
    return p


def error_rate(node_ratios, pair_ratios):
    """Eq. 6: the share of the samples in which Π Z_i · Π W_ij ≥ 1."""
    errors = [math.prod(Z) * math.prod(W) >= 1 for Z, W in zip(node_ratios, pair_ratios)]
    return errors.count(True) / len(errors)


def error_probability(node_rate, pair_rate):
    """Theorem 1: P(ε) = λ K₁(λ), with K₁(λ) = ∫ exp(-λ cosh t) cosh t dt from 0 to ∞."""
    lam = 2 * math.sqrt(node_rate * pair_rate)
    if lam == 0:
        return 1.0  # the limit; K₁ has a pole there
    dt = 0.01  # the integrand is so smooth that the trapezoid rule is then exact in float64
    t, height, K1 = 0, math.exp(-lam), math.exp(-lam) * dt / 2
    while height > 0:
        t += dt
        height = math.exp(-lam * math.cosh(t)) * math.cosh(t)
        K1 += height * dt
    return lam * K1


def node_error_bound(leaf_size, trees, margin):
    """Proposition 1: P(ε₁) ≤ exp(-8 C T γ⁴)."""
    return math.exp(-8 * leaf_size * trees * margin**4)


def pair_error_bound(leaf_size, trees, margin, related):
    """Proposition 2: P(ε₂) ≤ exp(-8 C² T π⁴ γ⁸)."""
    return math.exp(-8 * leaf_size**2 * trees * related**4 * margin**8)
