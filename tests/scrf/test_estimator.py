import numpy as np
import pytest
from scipy import ndimage

from refimpl import ContourForest
from refimpl.demo.scenes import disc, interleaved_mixtures, landscape
from refimpl.demo.scrf import accuracy, one_split
from refimpl.metrics.labels import label_scores

IMAGE, MASK = landscape(np.random.default_rng(0), (48, 64))
QUICK = {"trees": 3, "candidates": 200}


def test_coherency_separates_the_interleaved_mixtures_of_fig_2():
    scenes = [interleaved_mixtures(np.random.default_rng(seed)) for seed in range(10)]

    def median(weight):
        return np.median([accuracy(one_split(x, weight, s), y) for s, (x, y) in enumerate(scenes)])

    assert median(8) > 0.95
    assert median(0) < 0.8


@pytest.mark.parametrize("search", [{"thorough": False}, {"thorough": True}, {"exhaustive": True}])
def test_strong_contours_lie_on_the_true_borders(search):
    edges = ContourForest(**search, **QUICK).contours(IMAGE)
    border = ndimage.maximum_filter(MASK, 5) != ndimage.minimum_filter(MASK, 5)
    assert edges.min() >= 0 and edges.max() <= 1
    assert border[edges > np.quantile(edges, 0.95)].mean() > 0.9


@pytest.mark.parametrize(("thorough", "loss"), [(True, 0.1), (False, 0.4)])
def test_the_screen_loses_little_of_the_best_score(thorough, loss):
    forest = ContourForest(coherency=8, candidates=300, thorough=thorough)
    layers, pixels = forest.layers(IMAGE), np.arange(MASK.size)
    for seed in range(3):
        screened = forest.search(layers, np.random.default_rng(seed)).rate(pixels)[1]
        exhaustive = ContourForest(coherency=8, candidates=300, exhaustive=True)
        exact = exhaustive.search(layers, np.random.default_rng(seed)).rate(pixels)[1]
        assert len(exact) == 300
        assert screened.max() in exact
        assert screened.max() > exact.max() - loss


def test_as_printed_scores_every_candidate_by_the_sum():
    printed = ContourForest.as_printed(coherency=8, candidates=50)
    layers, pixels = printed.layers(IMAGE), np.arange(MASK.size)
    tests, scores = printed.search(layers).rate(pixels)
    search, best = printed.search(layers), tests[scores.argmax()]
    right = best.addressed(search.canvas).respond(search.canvas, pixels) >= best.threshold
    values = layers[..., best.first[2]].ravel()
    gain = np.log(values.var() + 1e-6) - sum(
        s.mean() * np.log(values[s].var() + 1e-6) for s in (right, ~right)
    )
    right = right.reshape(MASK.shape)
    alike = (
        ndimage.correlate(1.0 * s, np.ones((9, 9)), mode="constant")[s] for s in (right, ~right)
    )
    assert len(scores) == 50 and min(right.sum(), (~right).sum()) >= 1000
    assert scores.max() == pytest.approx(gain + 8 * sum(map(sum, alike)) / 81, abs=0.01)


def test_a_tiny_image_gets_one_candidate_for_each_pixel():
    step, forest = np.repeat([[0.0, 1.0]], 25, axis=1), ContourForest()
    assert len(forest.search(forest.layers(step)).rate(np.arange(50))[1]) == 50
    assert np.flatnonzero(forest.contours(step)).tolist() == [24, 25]


def test_the_seed_decides_the_result_and_the_workers_do_not():
    alone = ContourForest(**QUICK).contours(IMAGE)
    assert (ContourForest(**QUICK).contours(IMAGE, jobs=2) == alone).all()
    assert (ContourForest(seed=1, **QUICK).contours(IMAGE) != alone).any()


def test_segmentations_have_leaves_of_the_least_size():
    leaves = ContourForest(min_leaf=300, **QUICK).segmentations(IMAGE)
    assert leaves.shape == (3, 48, 64)
    for tree in leaves:
        sizes = np.unique(tree, return_counts=True)[1]
        assert len(sizes) > 3 and sizes.min() >= 300


def test_spectral_clusters_find_the_scene():
    clusters = ContourForest(trees=6, candidates=200).clusters(IMAGE, 4)
    commonest = np.array([np.bincount(MASK[clusters == c]).argmax() for c in range(4)])
    assert label_scores([commonest[clusters]], [MASK]).global_recall > 0.8


@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (20, 30), (20, 30, 3), (20, 30, 7)])
def test_a_flat_image_has_no_contours(shape):
    assert not ContourForest(**QUICK).contours(np.full(shape, 0.3)).any()
    assert not ContourForest(**QUICK).clusters(np.full(shape, 0.3), 3).any()


def test_twelve_bits_in_sixteen_give_the_contours_of_the_full_range():
    grey = (IMAGE[..., 1] * 255).astype(np.uint16)
    dim, bright = (ContourForest(**QUICK).contours(grey * factor) for factor in (16, 257))
    assert np.corrcoef(dim.ravel(), bright.ravel())[0, 1] > 0.9


def test_a_large_image_is_worked_on_small_and_returned_at_its_own_size():
    inside = disc((300, 400), (150, 200), 90)
    edges = ContourForest(max_pixels=5000, **QUICK).contours(inside)
    radius = np.hypot(*(np.argwhere(edges > edges.max() / 2) - (150, 200)).T)
    assert edges.shape == (300, 400)
    assert np.abs(radius - 90).max() < 16
