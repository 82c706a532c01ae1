import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from refimpl.forest.gains import entropy, gaussian_entropy, information_gain, log_det_gain
from specs.ports import loops
from tests.drawn import rngs

count_pairs = st.integers(1, 6).flatmap(lambda k: arrays(int, (2, k), elements=st.integers(0, 50)))


@given(count_pairs)
def test_information_gain_is_the_mutual_information_of_side_and_class(counts):
    assume(counts.any())
    mutual = (
        stats.entropy(counts.sum(0)) + stats.entropy(counts.sum(1)) - stats.entropy(counts.ravel())
    )
    assert information_gain(*counts) == pytest.approx(mutual, abs=1e-12)
    assert information_gain(*counts) > -1e-12


def test_an_empty_set_has_no_entropy_and_no_gain():
    assert entropy(np.zeros(3)) == 0
    assert information_gain(np.zeros(3), np.zeros(3)) == 0


@given(rngs, st.integers(1, 4))
def test_gaussian_entropy_equals_scipy(rng, m):
    root = rng.normal(size=(m, m + 2))
    expected = stats.multivariate_normal(cov=root @ root.T).entropy()
    assert gaussian_entropy(root @ root.T) == pytest.approx(expected)


@given(rngs, st.integers(1, 3), st.sampled_from([0, 0.01, 1]))
def test_log_det_gain_equals_its_definition(rng, m, ridge):
    values, right = rng.normal(5, 2, (30, m)), rng.permutation(30) < rng.integers(8, 22)
    gain = log_det_gain(values, right, ridge)
    assert gain == pytest.approx(loops.log_det_gain(values, right, ridge)) and gain >= 0


def test_with_the_unbiased_covariance_the_gain_would_be_negative():
    values, right = np.array([[0.0], [1.0], [0.0], [1.0]]), np.array([False, False, True, True])
    assert np.log(values.var(ddof=1)) - np.log(values[right].var(ddof=1)) < -0.4  # equal sides
    assert log_det_gain(values, right, 0) == pytest.approx(0)


def test_a_ridge_keeps_flat_and_empty_sides_finite():
    values = np.array([[0.0], [0.0], [2.0], [2.0]])
    sides = np.array([[False, False, True, True], [False] * 4])
    assert log_det_gain(values, sides, 0.25) == pytest.approx([np.log(1.25 / 0.25), 0])
