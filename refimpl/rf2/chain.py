"""Markov chains on any small random field: a trace, marginals, and the MAP state by annealing.

A new kind of move is a `Sampler` here, with its name in `settings.SAMPLERS`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from refimpl.arrays import Floats, Ints, record
from refimpl.errors import InputError
from refimpl.rf2.posterior import log_conditionals, log_posterior
from refimpl.rf2.printed import printed_log_posterior, printed_step
from refimpl.rf2.swcut import StepResult, choose, step

HOT, COLD = 2.0, 0.1  # annealing starts where any label can be left, and ends nearly greedy
BURN_IN = 0.2  # the share of a chain that may still remember its start
STATES_AT_ONCE = 256  # scoring a state gathers N² pair terms, so a long trace goes in parts
SYMMETRY_TOLERANCE = 1e-4  # the rounding of float32 logarithms


@record
class Field:
    """`node` (N, K), `pair` (N, N, K, K) and `bonds` (N, N), as in `refimpl.rf2.posterior`.

    The bonds change how fast a chain mixes, never what it converges to. Make them high between
    nodes that should change their label together. Only the printed sampler reads `label_bonds`.
    """

    node: Floats
    pair: Floats
    bonds: Floats
    label_bonds: Floats | None = None

    def __post_init__(self) -> None:
        node, pair, bonds = self.node, self.pair, self.bonds
        square = node.shape[:1] * 2
        if node.ndim != 2 or (pair.shape, bonds.shape) != (square + node.shape[1:] * 2, square):
            raise InputError("the shapes disagree; give (N, K), (N, N, K, K) and (N, N) arrays")
        if not (np.isfinite(node).all() and np.isfinite(pair).all()):
            raise InputError("a log potential is not finite; smooth the potentials that are 0")
        asymmetry = (pair - pair.transpose(1, 0, 3, 2)).max()
        if pair.diagonal().any() or asymmetry > SYMMETRY_TOLERANCE * max(
            pair.max(), -pair.min(), 1
        ):
            raise InputError("pair is lopsided; make pair[j, i] = pair[i, j].T and pair[i, i] = 0")
        if not (((bonds >= 0) & (bonds < 1)).all() and np.allclose(bonds, bonds.T)):
            raise InputError("the bonds are not valid; give a symmetric array of values in [0, 1)")


class ChainStates(NamedTuple):
    """A chain's start, and the state after each of its S steps."""

    labels: Ints  # (S + 1, N)
    log_posterior: Floats  # (S + 1,)
    sizes: Ints  # (S + 1,): the nodes that the step tried to relabel

    def best(self) -> Ints:
        """The state of the highest posterior, (N,)."""
        return self.labels[self.log_posterior.argmax()]

    def moved_sizes(self) -> Ints:
        """The sizes of those clusters that did change their label."""
        return self.sizes[1:][(self.labels[1:] != self.labels[:-1]).any(1)]


Kernel = Callable[[Field, Ints, float, Generator], StepResult]


def swendsen_wang(field: Field, labels: Ints, temperature: float, rng: Generator) -> StepResult:
    """One SW-cut step."""
    bonds, bond_draws, draws = step_draws(field, rng)
    return step(field.node, field.pair, bonds, labels, bond_draws, draws, temperature)


def step_draws(field: Field, rng: Generator) -> tuple[Floats, Floats, Floats]:
    """A step's bonds, all weakened by a random factor between 1/N² and 1, and its uniform draws.

    So the chain tries single nodes, parts and whole objects. The factor does not depend on the
    state, and a mixture of steps in detailed balance is in detailed balance.
    """
    bonds = field.bonds * field.bonds.size ** -rng.random()  # log-uniform
    return bonds, rng.random(bonds.shape, np.float32), rng.random(3)


def printed_swendsen_wang(
    field: Field, labels: Ints, temperature: float, rng: Generator
) -> StepResult:
    """One SW-cut step as the paper prints it."""
    if field.label_bonds is None:
        raise InputError("the printed sampler ties by label; give the field its label_bonds")
    draws = rng.random(field.bonds.shape, np.float32), rng.random(3)
    return printed_step(field.node, field.pair, field.label_bonds, labels, *draws, temperature)


def gibbs(field: Field, labels: Ints, temperature: float, rng: Generator) -> StepResult:
    """One single-site Gibbs step, for comparison: redraw one node given all the others."""
    i = int(rng.random() * len(labels))
    terms = log_conditionals(field.node, field.pair, labels, i)
    after = labels.copy()
    after[i] = choose(np.exp((terms - terms.max()) / temperature), rng.random())
    return StepResult(after, 1)


class Sampler(NamedTuple):
    """A step, and the form of eq. 1 that scores the states that it visits."""

    kernel: Kernel
    log_posterior: Callable[[Floats, Floats, Ints], Floats]


CORRECTED = Sampler(swendsen_wang, log_posterior)
PRINTED = Sampler(printed_swendsen_wang, printed_log_posterior)
GIBBS = Sampler(gibbs, log_posterior)


def best_by_node_terms(field: Field) -> Ints:
    """The labels that the nodes would take alone, (N,)."""
    return field.node.argmax(1)


def label_zero(field: Field) -> Ints:
    """The paper's start, (N,). Label 0 is its background."""
    return np.zeros(len(field.node), np.intp)


def run_chain(
    field: Field,
    temperatures: Floats,
    rng: Generator,
    sampler: Sampler = CORRECTED,
    start: Ints | None = None,
) -> ChainStates:
    """A step at each temperature, from `start` or else from the best labels of the node terms."""
    moves = [StepResult(best_by_node_terms(field) if start is None else start, 0)]
    for temperature in temperatures.tolist():
        moves.append(sampler.kernel(field, moves[-1].labels, temperature, rng))
    states, sizes = map(np.array, zip(*moves))

    # Most jumps are refused, so only the states that are new are scored.
    is_new = np.diff(states, axis=0, prepend=-1).any(axis=1)
    parts = np.split(states[is_new], range(STATES_AT_ONCE, is_new.sum(), STATES_AT_ONCE))
    scores = np.concatenate([sampler.log_posterior(field.node, field.pair, y) for y in parts])
    return ChainStates(states, scores[is_new.cumsum() - 1], sizes)


def marginals(field: Field, steps: int, rng: Generator) -> Floats:
    """How often each node has each label, (N, K), after the chain's burn-in."""
    states = run_chain(field, np.ones(steps), rng).labels[int(BURN_IN * steps) :]
    return np.array([np.bincount(y, minlength=field.node.shape[1]) for y in states.T]) / len(states)


def cooling(steps: int) -> Floats:
    """Temperatures that fall steadily, so that a chain settles on a state of high posterior."""
    return np.geomspace(HOT, COLD, steps)


def annealed_map(
    field: Field,
    steps: int,
    rng: Generator,
    sampler: Sampler = CORRECTED,
    start: Ints | None = None,
) -> Ints:
    """The best state that annealing finds, (N,). No change of a single node improves it."""
    return greedy_icm(field, run_chain(field, cooling(steps), rng, sampler, start).best())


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


def annealed_beliefs(
    field: Field, steps: int, rng: Generator, sampler: Sampler, start: Ints
) -> Floats:
    """Each node's distribution given the MAP labels of the others, (N, K). It peaks at its own."""
    labels = annealed_map(field, steps, rng, sampler, start)
    return softmax(log_conditionals(field.node, field.pair, labels, np.arange(len(labels))), axis=1)


def sampled_beliefs(
    field: Field, steps: int, rng: Generator, sampler: Sampler, start: Ints
) -> Floats:
    """The best state that the chain visits with no annealing, as certainties (N, K)."""
    labels = run_chain(field, np.ones(steps), rng, sampler, start).best()
    return np.eye(field.node.shape[1])[labels]
