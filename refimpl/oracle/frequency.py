"""The frequency test, for a sampler whose draws cannot be passed in.

Chains start from independent draws of the enumerated posterior. A right sampler keeps that law,
however slowly it mixes, so the number of chains that end in each state is exactly binomial.
"""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import bdtr, bdtrc, softmax

from refimpl.arrays import Floats, Ints
from refimpl.oracle.compare import Mismatch
from refimpl.rf2.posterior import log_posterior

FALSE_ALARM = 1e-8  # at most this often, one test rejects a right sampler
CROWDED = 200  # chains; a state that should hold this many must be entered by some
MOST_STATES = 10_000  # that are enumerated
NODES_TOGETHER, TURNS = 8, 50  # of so many nodes, each with so many steps, one must move


def enumerated_posterior(node: Floats, pair: Floats) -> tuple[Ints, Floats]:
    """All states (K^N, N) of a small field, and their probabilities."""
    count, classes = node.shape
    states = np.indices([classes] * count).reshape(count, -1).T
    return states, softmax(log_posterior(node, pair, states))


def draw_starts(node: Floats, pair: Floats, chains: int, seed: int) -> Ints:
    """Independent states (chains, N) from the posterior."""
    states, law = enumerated_posterior(node, pair)
    return np.random.default_rng(seed).choice(states, chains, p=law)


def independent_copies(node: Floats, pair: Floats) -> Ints:
    """The nodes (copies, n) of equal fields, small enough to enumerate, that make up this one."""
    if node.shape[1] ** len(node) <= MOST_STATES:
        return np.arange(len(node))[None]
    count, part = connected_components(pair.any((2, 3)))
    copies = np.array([np.flatnonzero(part == each) for each in range(count)])
    nodes, pairs = node[copies], pair[copies[:, :, None], copies[:, None]]
    equal = (nodes == nodes[0]).all() and (pairs == pairs[0]).all()
    if not equal or node.shape[1] ** copies.shape[1] > MOST_STATES:
        raise ValueError("the field has too many states to enumerate")
    return copies


def verify_chains(
    node: Floats, pair: Floats, copies: Ints, starts: Ints, steps: int, ends: Ints
) -> None:
    """The frequency test, with each of the `independent_copies` as one more chain."""
    first, size = copies[0], copies.shape[1]
    pooled = (labels[:, copies].reshape(-1, size) for labels in (starts, ends))
    verify_frequencies(node[first], pair[np.ix_(first, first)], *pooled)
    if len(copies) > 1 and len(starts) * steps >= TURNS * len(node):
        moved = (ends != starts).any(axis=0)
        for start in np.flatnonzero(np.convolve(moved, np.ones(NODES_TOGETHER), "valid") == 0)[:1]:
            raise Mismatch(f"no chain changes the nodes {start} to {start + NODES_TOGETHER - 1}")


def verify_frequencies(node: Floats, pair: Floats, starts: Ints, ends: Ints) -> None:
    """Raise `Mismatch` unless chains from `draw_starts` moved, and still follow the posterior."""
    states, law = enumerated_posterior(node, pair)
    ended = (ends[:, None] == states).all(axis=-1)
    if not ended.any(axis=1).all():
        raise Mismatch(f"a chain ends in {ends[ended.any(axis=1).argmin()]}, which is no state")
    found, chains = ended.sum(axis=0), len(ends)
    tail = np.minimum(bdtr(found, chains, law), bdtrc(found - 1, chains, law))
    if tail[worst := tail.argmin()] < FALSE_ALARM / (2 * len(states)):
        raise Mismatch(
            f"{found[worst]} of {chains} chains end in state {states[worst]}, expected about "
            f"{chains * law[worst]:.0f}; the chance of that is {tail[worst]:.0e}"
        )
    # Standing still keeps the law too.
    entered = ended[(ends != starts).any(axis=1)].any(axis=0)
    for state in states[~entered & (chains * law >= CROWDED)][:1]:
        raise Mismatch(f"no chain moves into state {state}")
