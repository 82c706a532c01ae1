import numpy as np
import pytest

from refimpl import CombinedSegmenter
from refimpl.demo.scenes import membranes
from refimpl.extensions.combined.logistic import LogisticRegression
from refimpl.extensions.combined.scene import region_means
from refimpl.metrics.labels import label_scores
from refimpl.rf2.graph import RegionGraph


def test_thin_membranes_survive():
    rng = np.random.default_rng(0)
    images, masks = zip(*(membranes(rng, 96) for _ in range(5)))
    model = CombinedSegmenter(trees=4, sweeps=1).fit(images[1:], masks[1:])
    assert label_scores([model.predict(images[0]) == 1], [masks[0] == 1]).average_jaccard > 0.7


def test_region_means_pool_a_coarser_grid():
    graph = RegionGraph(np.array([[0, 0, 0, 1]]), np.array([[1, 0], [0, 1], [1, 1]], bool), None)
    assert region_means(graph, np.array([[[3.0], [9.0]]])).ravel().tolist() == [5, 9, 6]


def test_logistic_regression_equals_scikit_learns():
    linear = pytest.importorskip("sklearn.linear_model")
    rng = np.random.default_rng(0)
    labels = rng.choice(3, size=6000, p=[0.6, 0.3, 0.1])
    features = np.float32(rng.normal(size=(6000, 4)) + np.eye(4)[labels])
    peer = linear.LogisticRegression(C=1e6, class_weight="balanced")
    expected = peer.fit(features, labels).predict_proba(features)
    found = LogisticRegression.learn(features, labels, 3, seed=0, dropout=0).probabilities(features)
    assert np.abs(found - expected).mean() < 0.01


def test_an_image_with_many_classes_keeps_them_all():
    mask = np.arange(16).reshape(4, 4).repeat(12, axis=0).repeat(12, axis=1)
    image = np.random.default_rng(0).random((16, 3))[mask]
    labels = (
        CombinedSegmenter(trees=5, sweeps=1, region_weight=2).fit([image], [mask]).predict(image)
    )
    assert min((labels[mask == label] == label).mean() for label in range(16)) > 0.7
