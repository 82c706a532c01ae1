import numpy as np
import pytest

from refimpl import RefinedContours
from refimpl.demo.scenes import disc, noise
from refimpl.extensions.refined.closing import border_directions
from refimpl.extensions.refined.cues import DIRECTIONS, half_disc_contrast, oriented_gradient

QUICK = RefinedContours(trees=3)


def test_half_disc_contrast_is_the_chi_squared_distance():
    labels = np.random.default_rng(0).integers(3, size=(11, 11))
    found = half_disc_contrast(np.float32(labels == np.arange(3)[:, None, None]))[:, 5, 5]
    y, x = np.mgrid[-5:6, -5:6]
    inside = (x**2 + y**2 <= 26) & ((x != 0) | (y != 0))
    for angle, contrast in zip(np.arange(8) * np.pi / 8 - 1e-4, found):
        side = y * np.cos(angle) - x * np.sin(angle) > 0
        g, h = (
            np.bincount(labels[inside & half]) / (inside & half).sum() for half in (side, ~side)
        )
        assert contrast == pytest.approx(((g - h) ** 2 / (g + h)).sum() / 2, abs=1e-4)


@pytest.mark.parametrize("direction", range(8))
def test_all_parts_agree_on_the_direction_of_a_border(direction):
    y, x = np.mgrid[-20:21, -20:21]
    distance = y * np.cos(DIRECTIONS[direction]) - x * np.sin(DIRECTIONS[direction])
    side, smooth = distance > 0.01, np.float32(0.5 + 0.5 * np.tanh(distance / 2))
    assert oriented_gradient(smooth[..., None])[:, 20, 20].argmax() == direction
    assert half_disc_contrast(np.array([smooth, 1 - smooth]))[:, 20, 20].argmax() == direction
    assert border_directions(side)[20, 20] == direction


def test_a_border_stands_out_from_strong_texture():
    rng, inside = np.random.default_rng(0), disc((120, 120), (60, 60), 36)
    grain = noise(rng, inside.shape, (0.8, 0.8)) * np.where(inside, 0.2, 0.02)
    edges = RefinedContours(trees=8).contours((0.5 + grain).clip(0, 1))
    radius = np.hypot(*(np.argwhere(edges >= np.sort(edges, axis=None)[-150]) - 60).T)
    assert (np.abs(radius - 36) < 5).mean() > 0.9
    assert edges.min() >= 0 and edges.max() <= 1 and (edges > 0).mean() < 0.3


@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (20, 30, 3), (20, 30, 7)])
def test_a_flat_image_has_no_contours(shape):
    assert (QUICK.contours(np.full(shape, 0.3)) == np.zeros(shape[:2])).all()


def test_the_workers_do_not_change_the_result():
    image = np.random.default_rng(0).random((18, 24, 3))
    assert (QUICK.contours(image) == QUICK.contours(image, jobs=2)).all()
