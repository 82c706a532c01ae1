import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from refimpl import RandomForestField
from refimpl.base.workers import Workers
from refimpl.rf2.estimates import log_count_ratio, node_votes, pair_probability
from refimpl.rf2.graph import FAR, NESTED, RELATIONS, TOUCHING
from refimpl.rf2.posterior import log_posterior
from refimpl.rf2.potentials import (
    NODE_SMOOTHING,
    PAIR_SMOOTHING,
    LeafCounts,
    agreement_bonds,
    degree_weights,
    node_terms,
    pairs_across_images,
    plausible_classes,
)
from refimpl.rf2.region_forest import RegionForest, example_matrix, pair_histogram
from refimpl.rf2.samples import RegionSamples
from specs.ports import loops
from tests.rf2.test_graph import STRIPES

TREES = 3


@pytest.fixture(scope="module")
def forest():
    """A forest on eight images of five regions, and the descriptors of a new image."""
    rng = np.random.default_rng(0)
    labels = rng.random((8, 5, 3)) < [0.6, 0.3, 0.3]
    examples = RegionSamples.join(
        [RegionSamples.of_image(STRIPES, rng.random((5, 4)), y) for y in labels]
    )
    growth = {"candidates": 5, "max_depth": 3, "min_leaf": 4}
    return RegionForest.learn(examples, TREES, 0, Workers(), **growth), labels, rng.random((5, 4))


def looped_counts(forest, same_relation):
    """Σ_t φ and Σ_t ψ for the new image, by visiting every pair of examples of every image."""
    evidence, has_label, descriptors = forest
    examples = np.argwhere(has_label)
    phi, psi = np.zeros((5, 3)), np.zeros((5, 5, 3, 3))
    for leaves, reached in zip(evidence.leaves, evidence.route(descriptors)):
        for leaf, (image, region, y) in zip(leaves, examples):
            phi[reached == leaf, y] += 1
            for leaf2, (image2, region2, y2) in zip(leaves, examples):
                if image == image2 and region != region2:
                    alike = same_relation(STRIPES.relations, STRIPES.relations[region, region2])
                    psi[np.outer(reached == leaf, reached == leaf2) & alike, y, y2] += 1
    return phi, psi * (1 - np.eye(5))[..., None, None]


@given(st.integers(0, 2**16), st.integers(1, 12))
def test_psi_equals_a_loop_over_pairs_and_is_symmetric(seed, count):
    rng = np.random.default_rng(seed)
    leaves, labels = rng.integers(4, size=count), rng.integers(3, size=count)
    related = np.triu(rng.random((count, count)) < 0.5, 1)
    related = related | related.T
    expected = np.zeros((4, 3, 4, 3))
    for (leaf, other, y, z, e), pairs in loops.pair_histogram(leaves, labels, related).items():
        expected[leaf, y, other, z] += pairs if e else 0
    psi = pair_histogram(
        example_matrix(leaves, labels, 4, 3), sparse.csr_array(related * 1.0)
    ).toarray()
    assert np.array_equal(psi, expected.reshape(12, 12)) and np.array_equal(psi, psi.T)


@pytest.mark.parametrize(
    "variant, same_relation",
    [(1, lambda a, b: True), (2, lambda a, b: (a == FAR) == (b == FAR)), (3, np.equal)],
)
def test_the_plain_field_is_the_product_of_smoothed_leaf_counts(forest, variant, same_relation):
    evidence, _, descriptors = forest
    model = RandomForestField(variant=variant, balance=0, weighted=False)
    field = model.field(STRIPES, LeafCounts.of(evidence, descriptors))
    phi, psi = looped_counts(forest, same_relation)
    phi += NODE_SMOOTHING * TREES * evidence.prior
    psi += PAIR_SMOOTHING * TREES * np.outer(evidence.prior, evidence.prior)

    def product(y):
        pairs = [psi[i, j, y[i], y[j]] for i, j in itertools.combinations(range(5), 2)]
        return phi[range(5), y].prod() * np.prod(pairs)

    a, b = np.random.default_rng(1).integers(3, size=(2, 5))
    ratio = np.exp(np.diff(log_posterior(field.node, field.pair, np.array([a, b]))))
    assert ratio == pytest.approx(product(b) / product(a), rel=1e-4)


def test_eq_4_is_a_ratio_of_sums_over_the_trees():
    phi = np.array([[1, 19], [15, 5]])  # averaging each tree's own ratio would give 9.67
    assert np.exp(log_count_ratio(*node_votes(phi)[::-1])) == pytest.approx(24 / 16)


def test_eq_5_is_the_share_of_all_pairs_of_examples_in_the_two_leaves(forest):
    evidence, _, descriptors = forest
    reached, (_, psi) = evidence.route(descriptors), looped_counts(forest, np.equal)
    found = pair_probability(psi, evidence.node_counts(reached))
    for i, j in np.ndindex(5, 5):
        sizes = [(evidence.leaves == reached[:, [k]]).sum(1) for k in (i, j)]
        assert found[i, j] == pytest.approx(psi[i, j] / (sizes[0] * sizes[1]).sum())


def test_within_images_eq_5_vanishes_as_images_are_added():
    """Each image has two touching regions of class 0, which reach the leaves 0 and 1."""
    for images in (1, 20):
        related = sparse.csr_array(np.kron(np.eye(images), [[0, 1], [1, 0]]))
        z = example_matrix(np.tile([0, 1], images), np.zeros(2 * images, int), 2, 1)
        psi = pair_histogram(z, related).toarray()[..., None, None]
        p = pair_probability(psi, np.full((1, 2, 1), images))
        assert p[0, 1].item() == pytest.approx(1 / images)
        assert agreement_bonds(psi, p[..., 0])[0, 1] == pytest.approx(0.9)


def test_across_images_eq_5_sums_to_one_over_labels_and_relations(forest):
    evidence, has_label, descriptors = forest
    votes, reached = LeafCounts.of(evidence, descriptors), evidence.route(descriptors)
    psi = pairs_across_images(votes)
    assert pair_probability(sum(psi), votes.node_counts).sum((2, 3)) == pytest.approx(1)

    far, examples = np.zeros((3, 3)), np.argwhere(has_label)
    for leaves, (first, *_, last) in zip(evidence.leaves, reached):
        for a, b in itertools.product(examples[leaves == first], examples[leaves == last]):
            far[a[2], b[2]] += a[0] != b[0] or STRIPES.relations[a[1], b[1]] not in (
                NESTED,
                TOUCHING,
            )
    assert np.array_equal(psi[-1][0, -1], far)


def test_the_default_bond_is_eq_5_summed_over_the_labels(forest):
    evidence, _, descriptors = forest
    votes, (_, psi) = LeafCounts.of(evidence, descriptors), looped_counts(forest, np.equal)
    sizes = votes.node_counts.sum(-1)
    expected = np.trace(psi, axis1=2, axis2=3) / (sizes.T @ sizes)
    assert RandomForestField().field(STRIPES, votes).bonds == pytest.approx(expected)


def test_each_relation_weighs_one_for_the_average_node():
    weights = degree_weights(STRIPES.relations)
    for relation in RELATIONS:
        assert (weights * (STRIPES.relations == relation)).sum(1).mean() == pytest.approx(1)
    assert weights[STRIPES.relations == NESTED].max() < weights[STRIPES.relations == TOUCHING].min()


def test_votes_for_some_classes_are_part_of_the_votes_for_all(forest):
    evidence, _, descriptors = forest
    every, some = (
        LeafCounts.of(evidence, descriptors),
        LeafCounts.of(evidence, descriptors, np.array([0, 2])),
    )
    assert np.array_equal(some.pair_counts, np.array(every.pair_counts)[..., ::2, ::2])
    assert np.allclose(node_terms(some, 1, 1), node_terms(every, 1, 1)[:, ::2])


def test_a_field_keeps_only_the_plausible_of_very_many_classes():
    probabilities = np.full((129, 255), 0.001)
    probabilities[[3, 70], [200, 254]] = 0.5
    kept = plausible_classes(probabilities)
    assert len(kept) * 129 <= 5000 and {200, 254} <= set(kept)
