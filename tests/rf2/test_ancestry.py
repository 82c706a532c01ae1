import numpy as np
import pytest
from scipy.stats import multivariate_normal

from refimpl.rf2 import ancestry
from refimpl.rf2.ancestry import LinearDiscriminant, ancestry_features
from tests.rf2.test_graph import STRIPES


def test_a_region_is_averaged_with_the_regions_that_contain_it():
    """Regions 0 and 1 make up 3, and 4 is the whole image."""
    features = ancestry_features(STRIPES, np.array([[0], [1], [4], [25], [64]]))
    assert features[:, 0].tolist() == [0, 1, 2, 5, 8]
    assert features[:, 1] == pytest.approx([13 / 3, 14 / 3, 5, 6.5, 8])


def test_the_discriminant_is_the_ratio_of_gaussians_with_one_covariance():
    rng, labels = np.random.default_rng(0), np.repeat([0, 1, 2], 20)
    x = rng.normal(size=(60, 4)) @ rng.random((4, 4)) + labels[:, None]
    means = np.array([x[labels == y].mean(0) for y in range(3)])
    covariance = np.cov((x - means[labels]).T, bias=True)
    covariance += ancestry.SHRINKAGE * np.trace(covariance) / 4 * np.eye(4)
    expected = np.transpose([multivariate_normal(mean, covariance).logpdf(x) for mean in means])
    found = LinearDiscriminant.learn(x, labels, np.ones(60), 3).log_probabilities(x)
    assert found == pytest.approx(expected - expected.max(1, keepdims=True), abs=1e-4)


def test_identical_examples_and_a_class_with_none():
    x = np.eye(2, dtype=np.float32)
    found = LinearDiscriminant.learn(x, np.array([1, 2]), np.ones(2), 3).log_probabilities(x)
    assert np.isfinite(found).all() and found.argmax(1).tolist() == [1, 2]
