"""One Swendsen-Wang cut: grow a cluster, propose a label for it, accept or refuse.

Nothing here is random: the uniform draws are arguments. The arrays are those of
`refimpl.rf2.posterior`. At temperature τ the step keeps p(Y | G)^(1/τ) in detailed balance.
"""

from typing import NamedTuple

import numpy as np

from refimpl.arrays import Bools, Floats, Ints
from refimpl.rf2.posterior import acceptance, log_posterior_ratios, log_proposal_ratios


class Jumps(NamedTuple):
    """What may happen to a cluster. Each is (K,), with an entry for each new label."""

    proposal: Floats
    acceptance: Floats


class StepResult(NamedTuple):
    """The state after a step, (N,), and the size of the cluster that it tried to relabel."""

    labels: Ints
    size: int


def grow_cluster(bonds: Floats, labels: Ints, seed: int, draws: Floats) -> Bools:
    """The nodes that ties connect to the node `seed`, (N,).

    Node i of the cluster ties j to it if they share a label and `draws[i, j] < bonds[i, j]`. A
    pair is only ever tried from the end that joins first, so it is tied with probability
    `bonds[i, j]`, just as if every edge of the graph had been sampled beforehand.
    """
    alike = labels == labels[seed]
    waiting, joined = alike.copy(), np.array([seed])
    while joined.size:
        waiting[joined] = False
        joined = (waiting & (draws[joined] < bonds[joined]).any(0)).nonzero()[0]
    return alike & ~waiting


def jumps(
    node: Floats, pair: Floats, bonds: Floats, labels: Ints, cluster: Bools, temperature: float = 1
) -> Jumps:
    """The probabilities of proposing each other label for the cluster, and of then accepting it.

    A label is proposed in proportion to the product of eq. 3's two ratios, its weight. A uniform
    choice would be as correct, but among many labels it is nearly always refused. Needs K ≥ 2.
    The choice of label is part of the proposal, so eq. 2 gets

        q(B → A) / q(A → B) = eq. 3's ratio of cuts · choice(b → a) / choice(a → b)
    """
    classes, current = node.shape[1], labels[cluster.argmax()]
    cut_ratio = log_proposal_ratios(bonds, labels, cluster, classes)
    posterior_ratio = log_posterior_ratios(node, pair, labels, cluster) / temperature
    weight = cut_ratio + posterior_ratio
    # choice[a, b] is the log probability of proposing b when the cluster has label a.
    choice = np.where(np.eye(classes, dtype=bool), -np.inf, weight)
    choice -= np.logaddexp.reduce(choice, axis=1, keepdims=True)
    proposal = np.exp(choice[current])
    choice[current, current] = 0  # never proposed; this only avoids ∞ - ∞ below
    proposal_ratio = cut_ratio + choice[:, current] - choice[current]
    return Jumps(proposal, acceptance(proposal_ratio, posterior_ratio))


def step(
    node: Floats,
    pair: Floats,
    bonds: Floats,
    labels: Ints,
    bond_draws: Floats,
    draws: Floats,
    temperature: float = 1,
) -> StepResult:
    """One jump from `labels`, given uniform draws in [0, 1).

    `bond_draws` (N, N) grow the cluster. The three `draws` choose its first node, choose its new
    label, and accept that label if the last is below eq. 2's α.
    """
    seed_draw, label_draw, accept_draw = draws
    cluster = grow_cluster(bonds, labels, int(seed_draw * len(node)), bond_draws)
    size = int(cluster.sum())
    if node.shape[1] > 1:
        proposal, alpha = jumps(node, pair, bonds, labels, cluster, temperature)
        label = choose(proposal, label_draw)
        if accept_draw < alpha[label]:
            return StepResult(np.where(cluster, label, labels), size)
    return StepResult(labels, size)


def choose(weights: Floats, draw: float) -> int:
    """The index in whose share of [0, 1) the draw falls.

    >>> choose(np.array([1.0, 0.0, 3.0]), 0.25)
    2
    """
    cumulative = weights.cumsum()
    return int(cumulative.searchsorted(draw * cumulative[-1], side="right"))
