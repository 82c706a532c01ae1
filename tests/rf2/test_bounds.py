import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.stats import binom

from refimpl.rf2.bounds import (
    error_probability,
    error_rate,
    node_error_bound,
    node_rate,
    pair_error_bound,
    pair_rate,
)

margins, sizes = st.floats(0, 0.5), st.integers(1, 40)


@given(st.floats(0.05, 5), st.floats(0.05, 5))
def test_theorem_agrees_with_quadrature(a, b):
    """P(Z W ≥ 1) is the mean over Z of P(W ≥ 1 / Z)."""
    integral = quad(lambda z: a * np.exp(-a * z - b / z), 0, np.inf)[0]
    assert error_probability(a, b) == pytest.approx(integral, rel=1e-4)


def test_theorem_at_its_limits():
    rates = np.array([0, 1e-300, 1e6, 1e300, np.inf])
    assert error_probability(rates, rates) == pytest.approx([1, 1, 0, 0, 0], abs=1e-15)


def exponential_ratios(factors):
    rng = np.random.default_rng(0)
    return (rng.exponential(1 / rate, (200_000, factors)) for rate in (1.3, 0.4))


def test_simulating_eq_6_gives_the_theorem():
    z, w = (ratio.repeat(3, axis=1) for ratio in exponential_ratios(1))
    assert error_rate(z, w) == pytest.approx(error_probability(1.3, 0.4), abs=0.004)


def test_theorem_fails_for_independent_factors():
    assert error_probability(1.3, 0.4) == pytest.approx(0.435, abs=0.001)
    assert error_rate(*exponential_ratios(3)) == pytest.approx(0.336, abs=0.004)


def test_points_of_figure_2():
    margin = np.array([0.2, 0.3, 0.4])
    curve = error_probability(node_rate(20, 100, margin), pair_rate(20, 100, margin, 0.1))
    assert curve == pytest.approx([0.98737, 0.58387, 0.0091636], rel=1e-4)


def majority_fails(votes, success):
    return binom.cdf(votes // 2, votes, success)


@given(sizes, sizes, margins)
def test_proposition_1_holds_for_independent_votes(c, t, margin):
    success = (0.5 + margin) ** 2 + (0.5 - margin) ** 2
    bound = node_error_bound(c, t, margin)
    assert bound == pytest.approx(np.exp(-2 * c * t * (success - 0.5) ** 2), rel=1e-6, abs=0)
    assert majority_fails(c * t, success) <= bound


@given(sizes, sizes, margins, st.floats(0, 1))
def test_proposition_2_holds_for_independent_votes(c, t, margin, related):
    g, pi = margin**2, related
    success = pi * (0.5 + g) * (0.5 + pi * g) + pi * (0.5 - g) * (0.5 - pi * g) + (1 - pi) / 2
    bound = pair_error_bound(c, t, margin, related)
    assert bound == pytest.approx(np.exp(-2 * c * c * t * (success - 0.5) ** 2), rel=1e-6)
    assert majority_fails(c * c * t, success) <= bound + 1e-300


def test_propositions_fail_because_votes_share_a_leaf():
    """All leaves have one margin, so the vote is lost when half of the T leaves are wrong."""
    assert majority_fails(100, 0.5 + 0.2) == pytest.approx(2.2e-5, rel=0.01)
    assert node_error_bound(20, 100, 0.2) == pytest.approx(7.6e-12, rel=0.01, abs=0)
    assert majority_fails(100, 0.5 + 0.3**2) == pytest.approx(0.043, rel=0.02)
    assert pair_error_bound(20, 100, 0.3, 1) == pytest.approx(7.6e-10, rel=0.01, abs=0)
