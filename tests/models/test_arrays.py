"""The arrays that users have, and their mistakes."""

import numpy as np
import pytest
from scipy import ndimage

from refimpl import ContextForest, ContourForest, InputError, StructuredForest
from refimpl.demo.scenes import landscape, membranes
from refimpl.imaging.resizing import resize, resize_labels, tiles

FLOATS, MASK = landscape(np.random.default_rng(0), (40, 56))
RGB = np.uint8(FLOATS * 255)
GREY = RGB[..., 1]


def fitted(image, mask=MASK):
    return ContextForest(trees=4).fit([image], [mask])


def contours(image):
    return ContourForest(trees=1, candidates=50).contours(image)


def read_only(array):
    copy = array.copy()
    copy.flags.writeable = False
    return copy


SAME_PICTURE = {
    "uint16": (RGB, RGB.astype(np.uint16) * 257),
    "big-endian": (RGB, (RGB.astype(np.uint16) * 257).astype(">u2")),
    "float64": (RGB, RGB / 255),
    "opaque": (RGB, np.dstack([RGB, np.full_like(GREY, 255)])),
    "column-major": (RGB, np.asfortranarray(RGB)),
    "strided": (RGB, np.repeat(RGB, 2, axis=1)[:, ::2]),
    "one channel": (GREY, GREY[..., None]),
    "grey as colour": (GREY, np.dstack([GREY] * 3)),
    "bool": (np.uint8(GREY > 130) * 255, GREY > 130),
    "transparent": (
        np.where(MASK[..., None] == 0, np.uint8(255), RGB),
        np.dstack([RGB, np.uint8(MASK != 0) * 255]),
    ),
}


@pytest.mark.parametrize(("plain", "other"), SAME_PICTURE.values(), ids=SAME_PICTURE)
def test_every_form_of_a_picture_gives_one_result(plain, other):
    assert (contours(other) == contours(plain)).all()
    assert (fitted(other).predict(plain) == fitted(plain).predict(other)).all()


@pytest.mark.parametrize("channels", [1, 2, 3, 4, 7])
@pytest.mark.parametrize("method", [ContextForest, StructuredForest])
def test_any_channels_work_and_inputs_are_left_alone(method, channels):
    bands = np.dstack([(MASK + 1) / 5, FLOATS, FLOATS])[..., :channels]
    image, mask = read_only(np.float32(bands)), read_only(MASK.astype(np.int16))
    assert (method(trees=3).fit([image], [mask]).predict(image) == mask).mean() > 0.9
    assert contours(image).any()


def test_twelve_bits_in_sixteen_keep_their_levels():
    dim = GREY.astype(np.uint16) * 16
    model = fitted(dim)
    assert len(np.unique(model.working_image(dim))) > 100
    assert np.ptp(model.working_image(dim // 2)) < 0.6 * np.ptp(model.working_image(dim))
    with pytest.raises(InputError, match="far above .* bit depth"):
        model.predict(GREY)
    for bright in GREY, GREY.astype(np.uint16) * 257:
        with pytest.raises(InputError, match="far below .* bit depth"):
            fitted(bright).predict(dim)


def test_grey_files_among_colour_ones_are_welcome():
    model = ContextForest(trees=4).fit([RGB, GREY], [MASK, MASK])
    assert (model.predict(GREY) == MASK).mean() > 0.9


BAD_IMAGES = {
    "nan_to_num": np.where(MASK == 0, np.nan, 0.5),
    r"scale it to \[0, 1\]": RGB.astype(float),
    "moveaxis": np.moveaxis(RGB, -1, 0),
    "convert it to uint8": RGB.astype(int),
    r"\(H, W\) or \(H, W, C\)": RGB[None],
    "shrink or crop": np.broadcast_to(np.uint8(0), (20_000, 20_000)),
}


@pytest.mark.parametrize(("cure", "image"), BAD_IMAGES.items(), ids=BAD_IMAGES)
def test_a_bad_image_names_the_cure(cure, image):
    for use in contours, fitted, fitted(RGB).predict:
        with pytest.raises(InputError, match=cure):
            use(image)


@pytest.mark.parametrize(
    ("cause", "images", "masks"),
    [
        ("one mask per image", [RGB, RGB], [MASK]),
        ("one mask per image", [], []),
        (r"fit\(\[image\], \[mask\]\)", RGB, MASK),
        (r"pair 1: the mask has shape \(39, 56\)", [RGB, RGB], [MASK, MASK[1:]]),
        ("no labelled pixels", [RGB], [np.full_like(MASK, -1)]),
        ("at least two classes", [RGB], [np.ones_like(MASK)]),
        ("whole class ids", [RGB], [MASK / 2]),
        ("whole class ids", [RGB], [MASK - 2]),
        ("limit is 255", [RGB], [np.arange(MASK.size).reshape(MASK.shape)]),
        ("different numbers of channels", [RGB, RGB[..., :2]], [MASK, MASK]),
    ],
)
def test_a_bad_training_set_names_the_cause(cause, images, masks):
    with pytest.raises(InputError, match=cause):
        ContextForest().fit(images, masks)


def test_the_wrong_channels_for_a_model_are_refused():
    for trained, given in (RGB, GREY), (GREY, RGB):
        with pytest.raises(InputError, match="convert the image"):
            fitted(trained).predict(given)


@pytest.mark.parametrize(
    "parameter",
    [
        {"trees": 0},
        {"trees": 2.5},
        {"window": 8},
        {"coherency": np.nan},
        {"seed": -1},
        {"depth": None},
    ],
)
def test_a_senseless_parameter_says_what_would_do(parameter):
    with pytest.raises(InputError, match=f"{next(iter(parameter))} is .*; give "):
        ContourForest(**parameter)


def test_the_same_scene_in_more_pixels_is_shrunk():
    model, large = fitted(RGB), resize(FLOATS, (400, 560))
    assert model.working_image(large).shape == RGB.shape
    assert (model.predict(large) == resize_labels(MASK, (400, 560))).mean() > 0.9


def test_a_wider_field_keeps_its_magnification_and_is_done_in_tiles(monkeypatch):
    field, truth = membranes(np.random.default_rng(0), 320)
    field = ndimage.gaussian_filter(field, 0.7)
    model = ContextForest(trees=4).fit([field[:100, :100]], [truth[:100, :100]])
    assert model.working_image(field).shape[:2] == field.shape
    whole = model.predict(field)
    monkeypatch.setattr(ContextForest, "max_pixels", 200 * 200)
    tiled = model.predict(field)
    assert min((whole == truth).mean(), (tiled == truth).mean()) > 0.8
    assert (tiled != whole).any()


def test_the_cores_of_tiles_cover_each_pixel_once():
    covered = np.zeros((301, 77), int)
    for tile, core in tiles(covered.shape, 64):
        assert max(covered[tile].shape) <= 64
        covered[tile][core] += 1
    assert (covered == 1).all()


@pytest.mark.parametrize("limit", [500, 1500, 2239])
def test_an_image_that_was_shrunk_for_training_is_shrunk_alike_for_prediction(limit, monkeypatch):
    monkeypatch.setattr(ContextForest, "max_pixels", limit)
    model = fitted(RGB)
    assert model.working_image(RGB)[..., 0].size == model.learned.layout.largest
    assert (model.predict(RGB) == MASK).mean() > 0.9


def test_many_channels_first_are_refused_too():
    with pytest.raises(InputError, match="moveaxis"):
        contours(np.zeros((9, 40, 56)))


def test_one_image_is_not_taken_for_a_batch_of_rows():
    with pytest.raises(InputError, match="use predict"):
        fitted(GREY).predict_many(RGB)
