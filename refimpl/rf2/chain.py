"""Markov chains on any small random field: a trace, marginals, and the MAP state by annealing."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from refimpl.arrays import Floats, Ints, record
from refimpl.errors import InputError
from refimpl.rf2.posterior import log_conditionals, log_posterior
from refimpl.rf2.swcut import Move, choose, step

HOT, COLD = 2.0, 0.1
"""The first and last temperature of annealing."""


@record
class Field:
    """`node` (N, K), `pair` (N, N, K, K) and `bonds` (N, N), as in `refimpl.rf2.posterior`.

    The bonds change how fast a chain mixes, never what it converges to. Make them high between
    nodes that should change their label together.
    """

    node: Floats
    pair: Floats
    bonds: Floats

    def __post_init__(self) -> None:
        node, pair, bonds = self.node, self.pair, self.bonds
        square = node.shape[:1] * 2
        if node.ndim != 2 or (pair.shape, bonds.shape) != (square + node.shape[1:] * 2, square):
            raise InputError("the shapes disagree; give (N, K), (N, N, K, K) and (N, N) arrays")
        if not (np.isfinite(node).all() and np.isfinite(pair).all()):
            raise InputError("a log potential is not finite; smooth the potentials that are 0")
        if pair.diagonal().any() or not np.allclose(pair, pair.transpose(1, 0, 3, 2), atol=1e-5):
            raise InputError("pair is lopsided; make pair[j, i] = pair[i, j].T and pair[i, i] = 0")
        if not (((bonds >= 0) & (bonds < 1)).all() and np.allclose(bonds, bonds.T)):
            raise InputError("the bonds are not valid; give a symmetric array of values in [0, 1)")


class Trace(NamedTuple):
    """A chain's start, and the state after each of its S steps."""

    labels: Ints  # (S + 1, N)
    log_posterior: Floats  # (S + 1,)
    sizes: Ints  # (S + 1,): the nodes that the step tried to relabel

    def moved_sizes(self) -> Ints:
        """The sizes of those clusters that did change their label."""
        return self.sizes[1:][(self.labels[1:] != self.labels[:-1]).any(1)]


Kernel = Callable[[Field, Ints, float, Generator], Move]


def swendsen_wang(field: Field, labels: Ints, temperature: float, rng: Generator) -> Move:
    """One SW-cut step, with all bonds weakened by a random factor between 1/N² and 1.

    So the chain tries single nodes, parts and whole objects. The factor does not depend on the
    state, and a mixture of steps in detailed balance is in detailed balance.
    """
    bonds = field.bonds * field.bonds.size ** -rng.random()  # log-uniform
    bond_draws = rng.random(bonds.shape, np.float32)
    return step(field.node, field.pair, bonds, labels, bond_draws, rng.random(3), temperature)


def gibbs(field: Field, labels: Ints, temperature: float, rng: Generator) -> Move:
    """One single-site Gibbs step, for comparison: redraw one node given all the others."""
    i = int(rng.random() * len(labels))
    terms = log_conditionals(field.node, field.pair, labels, i)
    after = labels.copy()
    after[i] = choose(np.exp((terms - terms.max()) / temperature), rng.random())
    return Move(after, float(terms[after[i]] - terms[labels[i]]), 1)


def run_chain(
    field: Field,
    temperatures: Floats,
    rng: Generator,
    kernel: Kernel = swendsen_wang,
    start: Ints | None = None,
) -> Trace:
    """A step at each temperature, from `start` or else from the best labels of the node terms."""
    labels = field.node.argmax(1) if start is None else start
    moves = [Move(labels, float(log_posterior(field.node, field.pair, labels)), 0)]
    for temperature in temperatures.tolist():
        moves.append(kernel(field, moves[-1].labels, temperature, rng))
    states, gains, sizes = map(np.array, zip(*moves))
    return Trace(states, gains.cumsum(), sizes)


def marginals(field: Field, steps: int, rng: Generator) -> Floats:
    """How often each node has each label, (N, K), after the first fifth of the chain."""
    states = run_chain(field, np.ones(steps), rng).labels[steps // 5 :]
    return np.array([np.bincount(y, minlength=field.node.shape[1]) for y in states.T]) / len(states)


def cooling(steps: int) -> Floats:
    """Temperatures that fall steadily, so that a chain settles on a state of high posterior."""
    return np.geomspace(HOT, COLD, steps)


def annealed_map(field: Field, steps: int, rng: Generator) -> Ints:
    """The best state that annealing finds, (N,). No change of a single node improves it."""
    trace = run_chain(field, cooling(steps), rng)
    return greedy_icm(field, trace.labels[trace.log_posterior.argmax()])


def greedy_icm(field: Field, labels: Ints) -> Ints:
    """Make the best change of a single node, again and again, until none raises the posterior."""
    labels, nodes = labels.copy(), np.arange(len(labels))
    for _ in range(field.node.size):  # bounded, because rounding could make a tie go round
        terms = log_conditionals(field.node, field.pair, labels, nodes)
        gains = terms.max(1) - terms[nodes, labels]
        if not gains.any():
            break
        labels[gains.argmax()] = terms[gains.argmax()].argmax()
    return labels


def map_beliefs(field: Field, steps: int, rng: Generator) -> Floats:
    """Each node's distribution given the MAP labels of the others, (N, K). It peaks at its own."""
    labels = annealed_map(field, steps, rng)
    return softmax(log_conditionals(field.node, field.pair, labels, np.arange(len(labels))), axis=1)
