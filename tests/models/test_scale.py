"""The size at which a model works on an image."""

import numpy as np
import pytest

from refimpl import ContextForest, InputError, StructuredForest, load
from refimpl.api import SEGMENTERS
from refimpl.base.tiling import by_tiles, tiles
from refimpl.demo.scenes import landscape, membranes
from refimpl.imaging.filters import box_mean
from refimpl.imaging.resizing import resize, resize_labels

IMAGE, MASK = landscape(np.random.default_rng(0), (24, 32))
LARGE = resize(IMAGE, (96, 128))
FIELD, TRUTH = membranes(np.random.default_rng(0), 240)


@pytest.mark.parametrize("method", SEGMENTERS)
def test_an_unfamiliar_size_needs_a_scale_and_the_file_keeps_it(method, tmp_path):
    model = SEGMENTERS[method](trees=5).fit([IMAGE], [MASK])
    for familiar in LARGE[:24, :64], LARGE[:12, :32]:
        assert model.working_image(familiar).shape == familiar.shape
    for ambiguous in LARGE[:24, :65], LARGE[:12, :31]:
        with pytest.raises(InputError, match="native.*fit"):
            model.predict(ambiguous)
    assert model.set_params(scale="native").working_image(LARGE).shape == LARGE.shape
    model.set_params(scale="fit").save(tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    assert loaded.working_image(LARGE).shape == IMAGE.shape
    assert loaded.working_image(IMAGE[::2, ::2]).shape == IMAGE.shape


def test_a_whole_scene_in_more_pixels_is_labelled_at_its_own_size():
    model = ContextForest(trees=4, scale="fit").fit([IMAGE], [MASK])
    assert (model.predict(LARGE) == resize_labels(MASK, LARGE.shape)).mean() > 0.9


def test_native_shrinks_nothing_and_tiles_what_is_too_large(monkeypatch):
    model = StructuredForest(trees=2, predictors=["local"], scale="native")
    monkeypatch.setattr(StructuredForest, "max_pixels", 160 * 160)
    tiled = model.fit([FIELD], [TRUTH]).predict(FIELD)
    assert model.working_image(FIELD).shape[:2] == FIELD.shape
    monkeypatch.undo()
    assert (tiled == model.predict(FIELD)).mean() > 0.99
    assert (tiled == TRUTH).mean() > 0.7


def test_what_was_shrunk_for_training_is_reported_and_shrunk_alike(monkeypatch):
    monkeypatch.setattr(ContextForest, "max_pixels", MASK.size)
    model = ContextForest(trees=4).fit([LARGE], [resize_labels(MASK, LARGE.shape)])
    assert model.report.choices["zoom"] == 0.25
    assert model.working_image(LARGE).shape == IMAGE.shape
    assert model.working_image(LARGE[:64]).shape == (16, 32, 3)


@pytest.mark.parametrize("scale", ["native", "fit"])
def test_mixed_sizes_are_measured(scale):
    """Stripes of two widths are the classes, so their size in pixels is all that tells them."""

    def stripes(side, unit):
        rows, columns = np.indices((side, side))
        mask = rows * 2 // side
        return np.float32(columns // (unit * np.where(mask, 3, 1)) % 2), mask

    images, masks = zip(stripes(36, 1), stripes(108, 3 if scale == "fit" else 1))
    model = StructuredForest(trees=2, predictors=["local"], grid=2).fit(images, masks)
    assert model.report.choices["scale"] == scale
    assert model.score(images, masks) > 0.85


def test_the_cores_of_tiles_cover_each_pixel_once():
    covered = np.zeros((301, 77), int)
    for tile, core in tiles(covered.shape, 64 * 64):
        assert max(covered[tile].shape) <= 64
        covered[tile][core] += 1
    assert (covered == 1).all()


def test_a_filter_within_the_margin_gives_the_same_by_tiles():
    tiled = by_tiles(lambda tile: box_mean(tile, 9), FIELD, 64 * 64)
    np.testing.assert_allclose(tiled, box_mean(FIELD, 9))


def test_a_dim_band_beside_two_bright_ones_keeps_its_levels():
    rng = np.random.default_rng(0)
    mask = (np.indices((32, 32))[0] > 15).astype(int)
    image = np.uint16(rng.normal([30_000, 9000, 100], [5000, 900, 3], (32, 32, 3)))
    image[mask == 1, 2] += 20
    model = ContextForest(trees=2).fit([image], [mask])
    assert len(np.unique(model.working_image(image)[..., 2])) > 30
