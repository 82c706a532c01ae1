import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from refimpl.rf2.posterior import (
    acceptance,
    log_conditionals,
    log_posterior,
    log_posterior_ratios,
    log_proposal_ratios,
)
from tests.rf2.fields import components, exact_posterior, fields, states, ties


@st.composite
def clustered(draw):
    """A field, a state, a cluster in it, and the state after each relabelling of the cluster."""
    field = draw(fields())
    n, k = field.node.shape
    cluster = draw(st.integers(1, 2**n - 1)) >> np.arange(n) & 1 == 1
    labels = np.where(cluster, draw(st.integers(0, k - 1)), draw(st.sampled_from([*states(field)])))
    return field, labels, cluster, np.where(cluster, np.arange(k)[:, None], labels)


@given(fields())
def test_posterior_is_the_product_over_nodes_and_unordered_pairs(field):
    posterior = softmax(log_posterior(field.node, field.pair, states(field)))
    assert posterior == pytest.approx(exact_posterior(field), rel=1e-10)


@given(st.floats(-300, 300), st.floats(-300, 300))
def test_acceptance_balances_a_jump_with_its_reverse(proposal, posterior):
    forth, back = acceptance(proposal, posterior), acceptance(-proposal, -posterior)
    assert max(forth, back) == 1
    assert forth / back == pytest.approx(np.exp(proposal) * np.exp(posterior), rel=1e-10, abs=0)


@given(clustered())
def test_local_ratio_equals_the_ratio_of_full_posteriors(case):
    field, labels, cluster, after = case
    full = [log_posterior(field.node, field.pair, y) for y in (after, labels)]
    local = log_posterior_ratios(field.node, field.pair, labels, cluster)
    assert local == pytest.approx(full[0] - full[1], abs=1e-10)


@given(clustered())
def test_proposal_ratio_is_the_ratio_of_the_chances_that_the_cluster_forms(case):
    field, labels, cluster, after = case
    bonds = np.maximum(field.bonds, 0.01)

    def chance(y):
        formed = lambda tied: any((c == cluster).all() for c in components(tied))  # noqa: E731
        return sum(probability for tied, probability in ties(bonds, y) if formed(tied))

    ratios = np.exp(log_proposal_ratios(bonds, labels, cluster, len(after)))
    assert ratios * chance(labels) == pytest.approx([chance(y) for y in after], rel=1e-10, abs=0)


@given(clustered())
def test_conditionals_are_the_posterior_along_one_node(case):
    field, labels, _, _ = case
    n, k = field.node.shape
    varied = np.where(np.eye(n, dtype=bool)[:, None], np.arange(k)[:, None], labels)
    expected = softmax(log_posterior(field.node, field.pair, varied), axis=1)
    found = softmax(log_conditionals(field.node, field.pair, labels, np.arange(n)), axis=1)
    assert found == pytest.approx(expected)
