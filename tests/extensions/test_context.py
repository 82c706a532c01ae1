import numpy as np
import pytest

from refimpl import CombinedSegmenter, ContextForest
from refimpl.base.training_set import TrainingSet
from refimpl.base.workers import Workers
from refimpl.demo.scenes import disc, look_alikes, membranes
from refimpl.extensions.combined.logistic import PENALTY, LogisticRegression
from refimpl.extensions.combined.scene import region_means
from refimpl.extensions.context.channels import cell_channels, cell_colours
from refimpl.extensions.context.layout import Layout
from refimpl.imaging.filters import spread_within_edges
from refimpl.imaging.resizing import resize, resize_labels
from refimpl.metrics.labels import label_scores
from refimpl.rf2.graph import RegionGraph


def layout(masks):
    return Layout.of(TrainingSet([], masks, 2))


def test_the_masks_decide_the_layout():
    blob = disc((300, 300), (150, 150), 90).astype(int)
    stripes = (np.indices((300, 300))[0] % 30 < 3).astype(int)
    strokes = np.where(stripes & (np.indices((300, 300))[1] % 150 < 20), blob, -1)
    many, thin, drawn = layout([blob] * 40), layout([stripes] * 40), layout([strokes])
    assert (many.cells, many.smoothing, many.positions, many.scribbled) == (4500, 5, True, False)
    assert thin.cells > 20_000 and thin.smoothing == 1
    assert drawn.scribbled and not drawn.positions
    assert layout([blob]).reach < many.reach / 3


def test_mirroring_the_cells_is_mirroring_the_image():
    image = np.random.default_rng(0).integers(256, size=(32, 48, 2), dtype=np.uint8)
    plan = Layout(cells=384, largest=1536, reach=9, smoothing=1, positions=True, scribbled=False)
    plain, mirrored = cell_channels(image, plan), cell_channels(image[:, ::-1], plan)
    assert np.abs(plain.astype(int) - mirrored[:, ::-1]).max() <= 1
    np.testing.assert_allclose(cell_colours(plain, plan), resize(image / 255, (16, 24)), atol=0.005)


@pytest.mark.parametrize("side", [64, 96, 130])
def test_far_context_tells_look_alikes_apart_at_any_size(side):
    rng = np.random.default_rng(0)
    images, masks = zip(*(look_alikes(rng, index % 2 == 0) for index in range(12)))
    model = ContextForest(trees=4, samples=2000, scale="fit").fit(images[2:], masks[2:])
    for image, mask in zip(images[:2], masks):
        labels = model.predict(resize(image, (side, side)))
        assert (labels == resize_labels(mask, (side, side))).mean() > 0.95


def test_strokes_leave_no_halo_of_a_third_class():
    rng = np.random.default_rng(0)
    mask = np.where(disc((72, 96), (35, 35), 16), 2, np.indices((72, 96))[0] > 45)
    colours = np.array([[0.5, 0.65, 0.9], [0.3, 0.55, 0.25], [0.75, 0.27, 0.2]])
    image = colours[mask] + rng.normal(0, 0.015, (72, 96, 3))
    strokes = np.full(mask.shape, -1)
    strokes[8:11, 10:85], strokes[60:63, 10:85], strokes[30:40, 33:37] = 0, 1, 2
    assert (ContextForest().fit([image], [strokes]).predict(image) == mask).mean() > 0.99


def test_spreading_conserves_mass_and_stops_at_edges():
    values, guide = np.zeros((8, 16, 1)), np.zeros((8, 16, 1))
    values[4, 6], guide[:, 8:] = 1, 1
    spread = spread_within_edges(values, guide, tonal=0.1, reach=4)
    assert spread[:, :8].sum() == pytest.approx(1)
    assert spread[:, :8].min() > 0 and spread.max() < 0.1


@pytest.mark.parametrize("model", [ContextForest(trees=6), CombinedSegmenter(trees=6, sweeps=1)])
def test_thin_membranes_survive(model):
    image, mask = membranes(np.random.default_rng(0), 160)
    model.fit([image[:96]], [mask[:96]])
    found = model.predict(image[64:])[32:]
    assert label_scores([found == 1], [mask[96:] == 1]).average_jaccard > 0.65


def test_a_training_images_evidence_comes_from_a_forest_that_has_not_seen_it():
    """Each image has its own class, which its forest can then know nothing of."""
    rng = np.random.default_rng(0)
    images = [rng.integers(256, size=(8, 8, 1), dtype=np.uint8) for _ in range(10)]
    data = TrainingSet(images, [np.full((8, 8), index) for index in range(10)], 10)
    folds = CombinedSegmenter(trees=5)._fold_forests(data, Workers())
    for index in range(10):
        knows = [fold.trees[0].likelihood[:, index].any() for fold in folds]
        assert knows == [fold != index % 5 for fold in range(5)]


def test_region_means_pool_a_coarser_grid():
    graph = RegionGraph(np.array([[0, 0, 0, 1]]), np.array([[1, 0], [0, 1], [1, 1]], bool), None)
    assert region_means(graph, np.array([[[3.0], [9.0]]])).ravel().tolist() == [5, 9, 6]


def test_logistic_regression_equals_scikit_learns():
    linear = pytest.importorskip("sklearn.linear_model")
    rng = np.random.default_rng(0)
    labels, importance = rng.integers(3, size=200), rng.random(200)
    features = np.float32(rng.normal(size=(200, 4)) + np.eye(4)[labels])
    peer = linear.LogisticRegression(C=1 / PENALTY / importance.sum(), tol=1e-6)
    expected = peer.fit(features, labels, importance).predict_proba(features)
    found = LogisticRegression.learn(features, labels, importance, 3).probabilities(features)
    np.testing.assert_allclose(found, expected, atol=0.005)


def test_an_image_with_many_classes_keeps_them_all():
    mask = np.arange(16).reshape(4, 4).repeat(12, axis=0).repeat(12, axis=1)
    image = np.random.default_rng(0).random((16, 3))[mask]
    labels = CombinedSegmenter(trees=5, sweeps=1).fit([image], [mask]).predict(image)
    assert min((labels[mask == label] == label).mean() for label in range(16)) > 0.7
