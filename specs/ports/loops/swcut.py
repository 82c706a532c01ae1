"""The Swendsen-Wang cut of (RF)²'s section 3, step by step, with eq. 3 corrected."""

import math
from itertools import accumulate

import numpy as np

from .rf2 import log_cut, log_posterior, relabelled


def clusters(bonds, labels, bond_draws):
    """Graph clustering: sample every edge within a label, and number the connected components."""
    component = list(range(len(labels)))
    for i in range(len(labels)):
        for j in range(i + 1, len(labels)):
            if labels[i] == labels[j] and bond_draws[i, j] < bonds[i, j]:
                component = [component[i] if c == component[j] else c for c in component]
    return component


def jump(node, pair, bonds, A, cluster, temperature):
    """Graph relabelling: for each new label, the chance that it is proposed, and eq. 2's α."""
    a = A[list(cluster).index(True)]
    states = [relabelled(A, cluster, y) for y in range(node.shape[1])]
    log_p = [log_posterior(node, pair, Y) / temperature for Y in states]
    cut = [log_cut(bonds, Y, cluster) for Y in states]
    weights = [p + c for p, c in zip(log_p, cut)]
    proposal, alpha = {}, {}
    for b in range(len(states)):
        if b != a:
            log_q_there = cut[a] + log_choice(weights, a, b)  # q(A → B)
            log_q_back = cut[b] + log_choice(weights, b, a)  # q(B → A)
            proposal[b] = math.exp(log_choice(weights, a, b))
            alpha[b] = math.exp(min(0, log_q_back - log_q_there + log_p[b] - log_p[a]))
    return proposal, alpha


def swcut_step(node, pair, bonds, labels, bond_draws, draws, temperature):
    """One Metropolis-Hastings jump. The three `draws` pick a node, a label and the verdict."""
    component = clusters(bonds, labels, bond_draws)
    chosen = component[int(draws[0] * len(labels))]
    cluster = [c == chosen for c in component]
    proposal, alpha = jump(node, pair, bonds, labels, cluster, temperature)
    for b, cumulative in zip(proposal, accumulate(proposal.values())):
        if draws[1] < cumulative:
            return relabelled(labels, cluster, b) if draws[2] < alpha[b] else list(labels)
    return list(labels)


def log_choice(weights, a, b):
    """The chance of proposing b to a cluster of label a: b's share of the other labels' weights.

    The paper says only "randomly". Any choice is right, if q counts it.
    """
    others = [weight for y, weight in enumerate(weights) if y != a]
    top = max(others)  # taken out, so that no exponential overflows
    return weights[b] - top - math.log(sum(math.exp(weight - top) for weight in others))


def jump_probabilities(node, pair, bonds, labels, cluster, temperature):
    proposal, alpha = jump(node, pair, bonds, labels, cluster, temperature)
    return [proposal[b] * alpha[b] if b in proposal else 0.0 for b in range(node.shape[1])]


def run_chains(node, pair, bonds, starts, steps):
    rng, ends = np.random.default_rng(0), []
    for labels in starts:
        for _ in range(steps):
            bond_draws, draws = rng.random(bonds.shape), rng.random(3)
            labels = swcut_step(node, pair, bonds, labels, bond_draws, draws, temperature=1)
        ends.append(labels)
    return ends
