import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from refimpl.structured.hough import cast_votes, find_hypotheses, hough_space
from refimpl.structured.objectives import class_variance
from refimpl.structured.patches import VOID, most_representative, simple_fusion
from refimpl.structured.priors import (
    consensus,
    global_prior,
    hull_prior,
    inside_hull,
    ism_prior,
    mix_hypotheses,
    posterior,
)
from specs.ports import loops
from tests.drawn import rngs

SHAPE = 5, 6


def distributions(rng, *shape):
    return rng.dirichlet(np.ones(3), shape)


def test_the_posterior_is_the_normalised_product():
    factors = [np.array([[0.5, 0.5, 0.0], [1, 0, 0]]), np.array([0.0, 0.2, 0.8])]
    np.testing.assert_allclose(posterior(factors), [[0, 1, 0], [1 / 3] * 3])
    np.testing.assert_allclose(posterior([np.array([0.1, 0.9])] * 2), [1 / 82, 81 / 82])


@given(rngs)
def test_class_variance_equals_the_loop(rng):
    targets, labels, right = (
        rng.normal(9, 3, (12, 2)),
        rng.integers(3, size=12),
        rng.random((12, 4)) < 0.4,
    )
    found = class_variance(targets, np.eye(3)[:, labels], right.astype(float))
    assert found == pytest.approx([loops.class_variance(targets, labels, each) for each in right.T])


@given(rngs)
def test_the_representative_patch_has_the_highest_joint_probability(rng):
    patches = rng.choice(np.uint8([0, 1, 2, VOID]), (6, 9))
    chosen, best = most_representative(patches), loops.most_representative(patches)
    assert chosen.tolist() in patches.tolist()
    ratio = loops.joint_probability(chosen, patches) / loops.joint_probability(best, patches)
    assert ratio == pytest.approx(1)


@given(rngs)
def test_simple_fusion_equals_the_loop(rng):
    patches = rng.choice(np.uint8([0, 1, 2, VOID]), (*SHAPE, rng.choice([1, 9, 25])))
    np.testing.assert_allclose(simple_fusion(patches, 3), loops.simple_fusion(patches, 3), 1e-6)


def voters(rng, reach):
    places = rng.integers(SHAPE, size=(7, 2))
    return places, rng.integers(-reach, reach + 1, (7, 3, 2)), distributions(rng, 7)


@given(rngs)
def test_the_hough_space_equals_the_loop_and_conserves_mass(rng):
    (places, offsets, weights), likelihood = voters(rng, 4), distributions(rng, 7)
    found = hough_space(likelihood, cast_votes(places, offsets, weights, SHAPE))
    votes = np.zeros((7, 13, 14))  # with a margin for those that leave the image
    for x, v in np.ndindex(7, 3):
        votes[x, *places[x] + offsets[x, v] + 4] += weights[x, v]
    wide = loops.hough_space(likelihood, votes.reshape(7, -1)).reshape(13, 14, 3)
    np.testing.assert_allclose(found[:-1].reshape(*SHAPE, 3), wide[4:-4, 4:-4])
    np.testing.assert_allclose(found.sum(axis=0), likelihood.sum(axis=0))


@given(rngs, st.integers(0, 3), st.integers(0, 3))
def test_shifting_the_voters_shifts_the_hough_space(rng, down, across):
    (places, offsets, weights), likelihood = voters(rng, 2), distributions(rng, 7)

    def space(shift):
        votes = cast_votes(places + 2 + shift, offsets, weights, (14, 14))
        return hough_space(likelihood, votes)[:-1].reshape(14, 14, 3)

    np.testing.assert_allclose(
        space(np.array([down, across])), np.roll(space(0), (down, across), (0, 1))
    )


def test_peaks_come_with_their_class_and_their_voters():
    places = np.array([[0, 0], [9, 9], [2, 7], [25, 20], [20, 28]])
    centres = np.array([[5, 5]] * 3 + [[22, 24]] * 2)
    votes = cast_votes(places, (centres - places)[:, None], np.ones((5, 1)), (30, 30))
    found = find_hypotheses(np.eye(2)[[1, 1, 1, 0, 0]], votes, (30, 30), count=5)
    assert [(h.label, h.cell, h.voters.tolist()) for h in found] == [
        (1, (5, 5), [0, 1, 2]),
        (0, (22, 24), [3, 4]),
    ]
    assert found[0].strength / found[1].strength == pytest.approx(3 / 2)


@given(rngs, st.integers(1, 5))
def test_the_hull_prior_equals_a_linear_programme(rng, count):
    points, likelihood = rng.integers(SHAPE, size=(count, 2)), distributions(rng, count)
    found = hull_prior(points, likelihood, SHAPE)
    for u in rng.integers(SHAPE, size=(4, 2)):
        mix = linprog(np.zeros(count), A_eq=[*points.T, np.ones(count)], b_eq=[*u, 1])
        assert found[*u] == pytest.approx(likelihood.mean(axis=0) if mix.success else [1 / 3] * 3)


@pytest.mark.parametrize(
    ("points", "inside"),
    [
        ([], []),
        ([[2, 3]], [[2, 3]]),
        ([[2, 3], [2, 3]], [[2, 3]]),
        ([[0, 0], [4, 2], [2, 1]], [[0, 0], [2, 1], [4, 2]]),
    ],
)
def test_degenerate_hulls_hold_only_their_own_points(points, inside):
    assert np.argwhere(inside_hull(np.reshape(points, (-1, 2)), SHAPE)).tolist() == inside


def test_hypotheses_are_mixed_by_their_strength():
    priors = np.array([[1.0, 0.0], [0.5, 0.5]])
    assert mix_hypotheses(priors, np.array([3.0, 1.0]), (2,)).tolist() == [0.875, 0.125]
    assert mix_hypotheses([], np.zeros(0), (2,)).tolist() == [0.5, 0.5]


@given(rngs, st.integers(0, 4))
def test_the_ism_prior_equals_the_loop(rng, count):
    side = rng.choice([3, 5])
    places, masks = rng.integers(SHAPE, size=(count, 2)), rng.random((count, side, side)) < 0.6
    voters = places, masks, distributions(rng, count), rng.random(count)
    np.testing.assert_allclose(ism_prior(*voters, SHAPE), loops.ism_prior(*voters, *SHAPE))


def test_the_global_prior_is_the_mean_histogram():
    assert global_prior(np.array([[1.0, 0.0], [0.5, 0.5]])).tolist() == [0.75, 0.25]
    assert global_prior(np.zeros((0, 2))).tolist() == [0.5, 0.5]


@given(rngs)
def test_consensus_is_the_mean_over_the_window(rng):
    likelihood = distributions(rng, *SHAPE)
    np.testing.assert_allclose(consensus(likelihood, 3), loops.consensus(likelihood, 3))
    np.testing.assert_allclose(consensus(likelihood, None), loops.consensus(likelihood, 0)[:1, :1])
