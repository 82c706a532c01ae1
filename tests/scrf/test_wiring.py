"""From an image to its layers, and from grown trees to contours and clusters."""

import numpy as np
import pytest
from hypothesis import strategies as st

from refimpl import ContourForest, InputError
from refimpl.scrf import affinity, estimator
from refimpl.scrf.affinity import spectral_clusters
from refimpl.scrf.edges import forest_edges
from specs.ports import loops
from tests.drawn import as_arrays, given_few, rngs, spy


@given_few(rngs, st.sampled_from([3, 1, 2]), st.booleans())
def test_the_layers_are_stretched_lab_and_its_bilateral_filter(rng, channels, measured):
    image = 0.2 + 0.2 * rng.random((3, 4, channels))
    if measured:  # values beyond [0, 1] are first brought there
        given, image = 50 * image + 1000, image - image.min(axis=(0, 1))
        image /= image.max()
    plain = loops.lab(image) if channels == 3 else image
    plain = (plain - plain.min(axis=(0, 1))) / np.ptp(plain, axis=(0, 1)).max()
    found = ContourForest(despeckle=False).layers(given if measured else image)
    assert found == pytest.approx(np.dstack([plain, loops.bilateral(plain, 3, 0.1)]), abs=1e-4)


def test_equal_red_green_and_blue_are_grey_and_a_hot_pixel_dims_nothing():
    step = np.repeat([[0.1, 0.2]] * 6, 3, axis=1)
    hot = np.where(np.arange(36).reshape(6, 6) == 10, 1, step)
    forest = ContourForest()
    assert forest.layers(np.dstack([hot] * 3)) == pytest.approx(forest.layers(step))


@given_few(rngs, st.sampled_from([3, 1, 5]))
def test_the_contours_are_eqs_9_to_11_on_the_trees_that_were_grown(rng, depth):
    image, forest = (
        rng.random((6, 7)),
        ContourForest(trees=2, depth=depth, candidates=8, min_leaf=4),
    )
    with pytest.MonkeyPatch.context() as patch:
        grown = spy(patch, estimator, "grow")
        found = forest.contours(image)
    probed = np.rint(forest.layers(image) * 8192)
    trees = as_arrays([tree for _, (tree, _) in grown])
    assert found == pytest.approx(loops.contour_map(probed, depth, *trees))
    assert np.array_equal(forest.segmentations(image), loops.route(probed, *trees))


def quarters(rng):
    """Paths (40, 2, 3) in two trees, whose roots agree on the half of every pixel but the first."""
    half = np.tile(rng.permutation(40)[:, None] % 2, 2)
    half[0] = 0, 1
    below = 3 + 2 * half + rng.integers(2, size=(40, 2))
    return half[:, 0], np.stack([0 * half, 1 + half, below], axis=-1)


def test_spectral_clustering_embeds_the_normalised_affinities_of_leaf_mates(monkeypatch):
    rng = np.random.default_rng(0)
    half, paths = quarters(rng)
    pairs, eigen, points = (spy(monkeypatch, affinity, f) for f in ("affinity", "eigsh", "kmeans"))
    mates = spy(monkeypatch, affinity, "_leaf_mates")
    found = spectral_clusters(paths, 2, 12, rng)
    assert np.array_equal(found[1:] == found[1], half[1:] == half[1])

    links = np.zeros((40, 40))
    for turn, (_, mate) in enumerate(mates):
        assert np.array_equal(paths[mate, turn % 2], paths[:, turn % 2])
        links[range(40), mate] += loops.affinity(paths, paths[mate])
    assert len(pairs) == 12 and links.any(axis=0).all()
    degree = (links + links.T).sum(axis=1)
    expected = (links + links.T) / np.sqrt(np.outer(degree, degree))
    assert eigen[0][0][0].toarray() == pytest.approx(expected)
    assert np.linalg.norm(points[0][0][0], axis=1) == pytest.approx(1)


def test_any_number_of_clusters_up_to_the_limit_is_taken():
    image, forest = np.repeat([[0.0, 1.0]], 2, axis=1), ContourForest(trees=2, patch=1, min_leaf=2)
    assert not forest.clusters(image, 1).any()
    assert ContourForest(patch=1).clusters(image[:, 1:3], 2).shape == (1, 2)
    assert forest.clusters(image, estimator.MOST_CLUSTERS).shape == (1, 4)
    for count in 0, estimator.MOST_CLUSTERS + 1:
        with pytest.raises(InputError, match="ask for 1 to"):
            forest.clusters(image, count)


def test_a_tree_that_never_split_does_not_spoil_the_clusters():
    half = np.arange(40) % 2
    paths = np.zeros((40, 2, 2), int)
    paths[:, 0, 1] = 1 + half
    found = spectral_clusters(paths, 2, 12, np.random.default_rng(0))
    assert np.array_equal(found == found[0], half == 0)


@pytest.mark.parametrize("depth", range(1, 5))
def test_a_pixel_that_is_an_edge_at_every_depth_has_strength_1_and_never_more(depth):
    """Eq. 11's weights, summed over the trees, can round to more than their bound."""
    paths = np.zeros((depth + 1, 3, 3), int)
    for d, (row, column) in enumerate([(0, 1), (1, 0), (1, 2), (2, 1)][:depth]):
        paths[d + 1 :][:, paths[d] == 2 * d] = 2 * d + 2
        paths[d + 1 :, row, column] = 2 * d + 1
    strengths = [forest_edges(np.array([paths] * trees))[1, 1] for trees in range(1, 13)]
    assert strengths == pytest.approx([1] * 12) and max(strengths) <= 1
