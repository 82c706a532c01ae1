"""Large inputs for the SW-cut sampler."""

import numpy as np
from numpy.random import RandomState

from refimpl.oracle.frequency import enumerated_posterior
from refimpl.oracle.large.cases import SHORT, pushed
from refimpl.oracle.large.fields import (
    crowded_labels,
    evened,
    labels_and_cluster,
    path_bonds,
    potentials,
    random_bonds,
    symmetric,
)
from refimpl.oracle.large.rf2 import MOST_LABELS
from refimpl.oracle.large.values import fractions
from refimpl.rf2 import swcut

FIELDS = {
    "a field of real size": {"N": 101, "K": 33},
    "a field at the end of annealing": {"N": 101, "K": 5, "coldness": 10},
    "a temperature at which float32 overflows": {"N": 21, "K": 13, "coldness": 128},
    "a temperature at which float64 overflows": {"N": 21, "K": 13, "coldness": 2048},
}
NEAR = 0.1  # a draw lies within this share of the value at which the step would change


@pushed({"more than 1,024 nodes": {"N": 1031}}, styles=3, N=SHORT, K=SHORT)
def clusters(rng: RandomState, N: int = 41, K: int = 2, style: int = 0) -> tuple:
    """Clusters of all sizes, a long path, or labels that all but agree and many bonds."""
    labels, draws = crowded_labels(rng, N, K), symmetric(fractions(rng, (N, N)))
    if style == 1:
        return path_bonds(rng, np.arange(N), N), np.full(N, K - 1), draws / 2
    if style == 2:  # these differ in one bit, the highest that K allows
        labels = rng.choice([0, 2 ** (max(K - 1, 1).bit_length() - 1)], N)
    return random_bonds(rng, N, dense=style == 2), labels, draws


@pushed(FIELDS, styles=2, N=SHORT, K=MOST_LABELS)
def jump_probabilities(
    rng: RandomState, N: int = 3, K: int = 3, coldness: int = 1, style: int = 0
) -> tuple:
    """`coldness` is 1 / temperature."""
    node, pair = potentials(rng, N, K)
    bonds = random_bonds(rng, N, dense=True)
    labels, cluster = labels_and_cluster(rng, N, K, large=style == 0)
    node = evened(rng, (node, pair, bonds), labels, cluster, 1 / coldness, stay=style == 1)
    return node, pair, bonds, labels, cluster, 1 / coldness


@pushed(FIELDS, styles=3, N=SHORT, K=MOST_LABELS)
def swcut_step(
    rng: RandomState, N: int = 3, K: int = 3, coldness: int = 1, style: int = 0
) -> tuple:
    """A dense cluster or a long path that is just accepted, or a loose one that is just refused."""
    node, pair = potentials(rng, N, K)
    labels, bond_draws = crowded_labels(rng, N, K), symmetric(fractions(rng, (N, N)))
    bonds = random_bonds(rng, N, dense=style == 0)
    if style == 1:
        path = path_bonds(rng, np.flatnonzero(labels == labels[-1]), N)
        bonds, bond_draws = np.maximum(bonds, path), np.where(path > 0, 0, bonds)
    cluster = swcut.grow_cluster(bonds, labels, N - 1, bond_draws)
    node = evened(rng, (node, pair, bonds), labels, cluster, 1 / coldness, stay=style == 2)

    jumps = swcut.jumps(node, pair, bonds, labels, cluster, 1 / coldness)
    likely = np.flatnonzero(jumps.proposal >= 0.1 / K)
    label = likely[-1] if style == 0 else rng.choice(likely)
    into_its_share = 1 - NEAR if style else NEAR
    label_draw = jumps.proposal[:label].sum() + into_its_share * jumps.proposal[label]
    accept_draw = jumps.acceptance[label] * (1 + NEAR if style == 2 else 1 - NEAR)
    draws = (N - 0.5) / N, label_draw, np.clip(accept_draw, 2**-10, 1 - 2**-10)
    return node, pair, bonds, labels, bond_draws, draws, 1 / coldness


@pushed(
    {
        "18 nodes": {"N": 18, "R": 301, "steps": 9},
        "more than 100 nodes": {"N": 102, "R": 101, "steps": 65},
        "more than 32 labels": {"K": 37, "R": 1501},
        "a long chain": {"R": 9, "steps": 261},
    }
)
def run_chains(rng: RandomState, N: int = 2, K: int = 2, R: int = 9, steps: int = 2) -> tuple:
    """Copies of a field of two nodes, which can be enumerated. Bonds make a row of them."""
    copies = max(N // 2, 1)
    node, pair = (
        np.rint(rng.uniform(-4, 0, (2, K))) / 8,
        symmetric(np.tile(np.eye(K), (2, 2, 1, 1))),
    )
    node[:, -1] += np.rint(np.log(K / 2))  # the last label is a likely one
    states, law = enumerated_posterior(node, pair)
    starts = states[rng.choice(len(states), (R, copies), p=law)].reshape(R, -1)
    all_pairs = np.kron(np.eye(copies)[..., None, None], pair)
    bonds = symmetric(np.eye(2 * copies, k=1) * np.tile([0.25, 0.75], copies))
    return np.tile(node, (copies, 1)), all_pairs, bonds, starts, steps
