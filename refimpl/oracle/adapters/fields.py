"""The SW-cut sampler, on the arrays that `refimpl.rf2.posterior` describes."""

import numpy as np

from refimpl.arrays import Bools, Floats, Ints
from refimpl.rf2 import swcut


def clusters(bonds: Floats, labels: Ints, bond_draws: Floats) -> Ints:
    """A number for each node's cluster, (N,), given symmetric `bond_draws` (N, N)."""
    numbers = np.full(len(labels), -1)
    for node in range(len(labels)):
        if numbers[node] < 0:
            numbers[swcut.grow_cluster(bonds, labels, node, bond_draws)] = node
    return numbers


def jump_probabilities(
    node: Floats, pair: Floats, bonds: Floats, labels: Ints, cluster: Bools, temperature: float
) -> Floats:
    """The chance (K,) that each other label is proposed for the cluster and then accepted."""
    jumps = swcut.jumps(node, pair, bonds, labels, cluster, temperature)
    return jumps.proposal * jumps.acceptance


def swcut_step(
    node: Floats,
    pair: Floats,
    bonds: Floats,
    labels: Ints,
    bond_draws: Floats,
    draws: Floats,
    temperature: float,
) -> Ints:
    """The labels (N,) after one step with the given uniform draws."""
    return swcut.step(node, pair, bonds, labels, bond_draws, draws, temperature).labels


def run_chains(node: Floats, pair: Floats, bonds: Floats, starts: Ints, steps: int) -> Ints:
    """Where R independent chains stand, (R, N), some steps after `starts` (R, N).

    This is the one operation that brings its own random generator.
    """
    rng, states = np.random.default_rng(0), starts.copy()
    for labels in states:
        for _ in range(steps):
            labels[:] = swcut_step(
                node, pair, bonds, labels, rng.random(bonds.shape), rng.random(3), 1
            )
    return states
