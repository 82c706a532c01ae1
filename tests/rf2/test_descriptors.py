import numpy as np
import pytest
from scipy import ndimage

from refimpl.base.workers import Workers
from refimpl.imaging.textons import FAINT, Codebook, filter_responses
from refimpl.rf2.descriptors import Vocabulary, centroids, contour_energy, describe
from tests.rf2.test_graph import STRIPES


def test_filters_agree_with_scipy_and_ignore_a_quarter_turn():
    plane = ndimage.gaussian_filter(np.random.default_rng(0).random((40, 50)), 1)
    responses = filter_responses(plane, plane[..., None])
    assert responses[..., 6] == pytest.approx(ndimage.gaussian_filter(plane, 1), abs=1e-3)
    laplacian = FAINT * np.sinh(responses[..., 8])
    assert laplacian == pytest.approx(4 * ndimage.gaussian_laplace(plane, 2), abs=2e-3)
    turned = filter_responses(np.rot90(plane), np.rot90(plane)[..., None])
    assert np.allclose(turned, np.rot90(responses), atol=0.05)


def test_edge_and_bar_filters_on_stripes_agree_with_scipy():
    stripes = np.tile(np.sin(np.arange(90) / 2), (60, 1))
    responses = FAINT * np.sinh(filter_responses(stripes, stripes[..., None])[30, 30:60])
    for order in (1, 2):
        expected = abs(2**order * ndimage.gaussian_filter1d(stripes[0], 2, order=order))
        assert responses[:, 1 + order] == pytest.approx(expected[30:60], abs=0.01)


def test_a_codebook_names_distinct_values_differently():
    values = np.array([[0, 0], [0, 9], [0.1, 0]], np.float32)
    codebook = Codebook.learn(np.tile(values, (20, 1)), 30, np.random.default_rng(0))
    assert sorted(codebook.nearest(values[None])[0]) == [0, 1, 2]


@pytest.mark.parametrize("transposed", [False, True])
def test_a_line_has_energy_in_its_own_cells_at_one_orientation(transposed):
    contours, expected = np.zeros((40, 40)), np.zeros((4, 4, 8))
    contours[14:16] = 0.5
    if transposed:
        contours, expected[:, 1, 0] = contours.T, 0.1
    else:
        expected[1, :, 4] = 0.1
    assert contour_energy(contours, np.array([[0, 0, 40, 40]]))[0] == pytest.approx(
        expected.ravel()
    )


def test_centroids_are_shares_of_the_image():
    expected = [[0.5, 1 / 6], [0.5, 0.5], [0.5, 5 / 6], [0.5, 1 / 3], [0.5, 0.5]]
    assert np.allclose(centroids(STRIPES), expected)


@pytest.mark.parametrize("channels", [1, 2, 3, 7])
def test_a_descriptor_has_410_values_and_a_parent_pools_its_children(channels):
    image = np.random.default_rng(0).integers(256, size=(10, 30, channels), dtype=np.uint8)
    x = describe(STRIPES, image, np.zeros((10, 30)), Vocabulary.learn([image], 0, Workers()))
    assert x.shape == (5, 410)
    assert np.allclose([x[:, :30].sum(1), x[:, 30:280].sum(1)], 1)
    assert np.allclose(x[3], (x[0] + x[1]) / 2) and not np.allclose(x[0, :280], x[1, :280])
