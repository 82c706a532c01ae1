import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refimpl.rf2.posterior import acceptance, log_posterior_ratios
from refimpl.rf2.printed import (
    printed_log_posterior,
    printed_log_posterior_ratios,
    printed_log_proposal_ratios,
    printed_step,
)
from refimpl.rf2.swcut import grow_cluster, jumps, step
from tests.rf2.fields import (
    components,
    exact_posterior,
    fields,
    random_field,
    stationary_law,
    symmetric_field,
    ties,
    transition_matrix,
)


def exact_matrix(field, temperature=1):
    def clusters(labels):
        for tied, probability in ties(field.bonds, labels):
            for seed in range(len(labels)):
                draws = np.where(tied, 0, 0.999)
                yield grow_cluster(field.bonds, labels, seed, draws), probability / len(labels)

    return transition_matrix(
        field, clusters, lambda y, c: jumps(field.node, field.pair, field.bonds, y, c, temperature)
    )


def label_bonds(field):
    return np.exp(field.pair).diagonal(axis1=2, axis2=3) * (1 - np.eye(len(field.node)))[..., None]


def printed_matrix(field, posterior_ratios):
    """The paper's chain: ties by p_ij(y, y), any component, any label, its proposal ratio."""
    classes = field.node.shape[1]

    def clusters(labels):
        i, j = np.indices(field.bonds.shape)
        for tied, probability in ties(np.exp(field.pair[i, j, labels[i], labels[j]]), labels):
            parts = components(tied)
            yield from ((cluster, probability / len(parts)) for cluster in parts)

    def printed_jumps(labels, cluster):
        return np.full(classes, 1 / classes), acceptance(
            printed_log_proposal_ratios(label_bonds(field), labels, cluster),
            posterior_ratios(field.node, field.pair, labels, cluster),
        )

    return transition_matrix(field, clusters, printed_jumps)


@given(fields(), st.sampled_from([1, 2.5]))
def test_the_exact_chain_is_in_detailed_balance_with_the_posterior(field, temperature):
    matrix, posterior = exact_matrix(field, temperature), exact_posterior(field, temperature)
    assert matrix.sum(1) == pytest.approx(1, abs=1e-12)
    flow = posterior[:, None] * matrix
    np.testing.assert_allclose(flow, flow.T, rtol=1e-10, atol=1e-300)
    assert stationary_law(matrix) == pytest.approx(posterior, abs=1e-6)


TRIANGLE = symmetric_field(
    np.ones((3, 2)), np.tile([[0.5, 0.1], [0.1, 0.3]], (3, 3, 1, 1)), np.full((3, 3), 0.5)
)
ALL_ZERO = 125 / 176  # 0.5³ / (0.5³ + 3 · 0.5 · 0.1² + 3 · 0.3 · 0.1² + 0.3³) = 0.710


def test_eq_3_as_printed_has_the_wrong_stationary_law():
    assert stationary_law(exact_matrix(TRIANGLE))[0] == pytest.approx(ALL_ZERO)
    printed = stationary_law(printed_matrix(TRIANGLE, printed_log_posterior_ratios))
    assert printed[0] == pytest.approx(0.763, abs=1e-3)


def test_the_printed_proposal_ratio_is_wrong_by_itself():
    printed = stationary_law(printed_matrix(TRIANGLE, log_posterior_ratios))
    assert printed[0] == pytest.approx(0.584, abs=1e-3)


def test_the_printed_posterior_ratio_counts_an_inner_pair_twice():
    jump = (TRIANGLE.node, TRIANGLE.pair, np.ones(3, int), np.ones(3, bool))
    assert np.exp(log_posterior_ratios(*jump)) == pytest.approx([(0.5 / 0.3) ** 3, 1])
    assert np.exp(printed_log_posterior_ratios(*jump)) == pytest.approx([(0.5 / 0.3) ** 6, 1])


def test_eq_1_as_printed_counts_every_pair_twice():
    scores = printed_log_posterior(TRIANGLE.node, TRIANGLE.pair, np.array([[0, 0, 0], [0, 0, 1]]))
    assert np.exp(scores) == pytest.approx([0.5**6, 0.5**2 * 0.1**4])


def test_the_printed_step_follows_its_enumerated_matrix():
    field, rng, labels = random_field(3, 3), np.random.default_rng(0), np.array([0, 0, 1])
    arrays, visits = (field.node, field.pair, label_bonds(field), labels), np.zeros(27)
    for _ in range(2000):
        after, _ = printed_step(*arrays, rng.random((3, 3)), rng.random(3))
        visits[after @ [9, 3, 1]] += 1 / 2000
    assert visits == pytest.approx(
        printed_matrix(field, printed_log_posterior_ratios)[1], abs=0.025
    )


def test_growing_from_a_seed_is_like_sampling_every_edge_first():
    bonds, labels = random_field(4, 2).bonds, np.zeros(4, int)
    sampled, grown = Counter(), Counter()
    for tied, probability in ties(bonds, labels):
        sampled[tuple(components(tied)[0])] += probability
    off_diagonal = ~np.eye(4, dtype=bool)
    for choice in itertools.product([False, True], repeat=12):
        draws = np.ones((4, 4))
        draws[off_diagonal] = np.where(choice, 0, 0.999)
        probability = np.where(choice, bonds[off_diagonal], 1 - bonds[off_diagonal]).prod()
        grown[tuple(grow_cluster(bonds, labels, 0, draws))] += probability
    assert dict(grown) == pytest.approx(dict(sampled))


def test_the_step_follows_the_enumerated_matrix():
    field, rng, labels = random_field(3, 3), np.random.default_rng(0), np.array([0, 0, 1])
    visits = np.zeros(27)
    for _ in range(4000):
        draws = rng.random((3, 3)), rng.random(3)
        after, _ = step(field.node, field.pair, field.bonds, labels, *draws)
        visits[after @ [9, 3, 1]] += 1 / 4000
    assert visits == pytest.approx(exact_matrix(field)[1], abs=0.025)
    assert labels.tolist() == [0, 0, 1]
