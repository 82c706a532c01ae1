"""Small random fields, and exact enumeration of chains on them."""

import itertools

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax

from refimpl.rf2.chain import Field
from specs.ports import loops


def symmetric_field(node, pair, bonds):
    """A field from potentials (not logarithms), of which the part with i < j is used."""
    upper = np.triu(np.ones(bonds.shape), 1)
    pair, bonds = np.log(pair) * upper[..., None, None], bonds * upper
    return Field(np.log(node), pair + pair.transpose(1, 0, 3, 2), bonds + bonds.T)


@st.composite
def fields(draw):
    n, k = draw(st.sampled_from([(3, 2), (4, 3), (3, 3), (4, 2), (2, 3), (2, 2), (1, 2)]))

    def values(shape, low):
        return draw(arrays(float, shape, elements=st.floats(low, 0.99), fill=st.nothing()))

    return symmetric_field(values((n, k), 0.01), values((n, n, k, k), 0.01), values((n, n), 0))


def random_field(n, k, seed=0):
    rng = np.random.default_rng(seed)
    return symmetric_field(*(rng.uniform(0.05, 0.95, s) for s in ((n, k), (n, n, k, k), (n, n))))


def states(field):
    n, k = field.node.shape
    return np.array(list(itertools.product(range(k), repeat=n)))


def exact_posterior(field, temperature=1):
    """The probability of each of the `states`, by the loops."""
    logs = [loops.log_posterior(field.node, field.pair, y) for y in states(field)]
    return softmax(np.array(logs) / temperature)


def ties(bonds, labels):
    """Every way to tie the pairs that share a label: a symmetric (N, N), and its probability."""
    pairs = [
        (i, j) for i, j in itertools.combinations(range(len(labels)), 2) if labels[i] == labels[j]
    ]
    for choice in itertools.product([False, True], repeat=len(pairs)):
        tied, probability = np.zeros(bonds.shape, bool), 1.0
        for (i, j), on in zip(pairs, choice):
            tied[i, j] = tied[j, i] = on
            probability *= bonds[i, j] if on else 1 - bonds[i, j]
        yield tied, probability


def components(tied):
    count, component = connected_components(tied)
    return [component == c for c in range(count)]


def transition_matrix(field, clusters, jumps):
    """`clusters(labels)` yields (cluster, probability); `jumps` gives proposals and acceptances."""
    every = states(field)
    n, k = field.node.shape
    matrix, place = np.zeros((len(every), len(every))), k ** np.arange(n)[::-1]
    for a, labels in enumerate(every):
        chances = {}
        for cluster, probability in clusters(labels):
            chances[tuple(cluster)] = chances.get(tuple(cluster), 0) + probability
        for cluster, probability in chances.items():
            proposal, alpha = jumps(labels, np.array(cluster))[:2]
            for y in range(k):
                b = np.where(cluster, y, labels) @ place
                matrix[a, b] += probability * proposal[y] * alpha[y]
                matrix[a, a] += probability * proposal[y] * (1 - alpha[y])
    return matrix


def stationary_law(matrix):
    equations = np.vstack([matrix.T - np.eye(len(matrix)), np.ones(len(matrix))])
    return np.linalg.lstsq(equations, np.eye(len(matrix) + 1)[-1], rcond=None)[0]
