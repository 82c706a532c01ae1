"""The arrays that users have, and their mistakes."""

import numpy as np
import pytest
from scipy import ndimage

from refimpl import ContextForest, ContourForest, InputError, StructuredForest
from refimpl.base.intensity import IntensityScaler
from refimpl.demo.scenes import landscape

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
    "NaN or infinity": np.where(MASK == 0, np.inf, 0.5),
    "moveaxis": np.moveaxis(RGB, -1, 0),
    "integers or floats": RGB.astype(complex),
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


def test_many_channels_first_are_refused_too():
    with pytest.raises(InputError, match="moveaxis"):
        contours(np.zeros((9, 40, 56)))


def test_one_image_is_not_taken_for_a_batch_of_rows():
    with pytest.raises(InputError, match="use predict"):
        fitted(GREY).predict_many(RGB)


MEASUREMENTS = {
    "floats to 255": RGB.astype(float),
    "negative": GREY.astype(np.int16) - 2000,
    "tiny": GREY * np.float32(1e-9),
    "faint on an offset": GREY + 1e12,
    "int64": RGB.astype(np.int64) * 10**6,
}


@pytest.mark.parametrize("image", MEASUREMENTS.values(), ids=MEASUREMENTS)
def test_measurements_of_any_range_are_ordinary_input(image):
    assert (fitted(image).predict(image) == MASK).mean() > 0.9
    border = ndimage.maximum_filter(MASK, 5) != ndimage.minimum_filter(MASK, 5)
    edges = ContourForest(trees=3, candidates=200).contours(image)
    assert edges[border].mean() > 2 * edges[~border].mean()


def test_a_strip_with_many_bands_is_an_image():
    mask = np.indices((16, 640))[1] // 320
    image = np.random.default_rng(0).normal(size=(16, 640, 32))
    image[..., -1] += 20 * mask
    assert (fitted(image, mask).predict(image) == mask).mean() > 0.95


def test_four_bands_stay_four_when_they_are_not_rgba():
    image = np.dstack([np.full_like(RGB, 255), np.uint8(80 * MASK)])  # over white, all is white
    model = ContextForest(trees=4, rgba=False).fit([image], [MASK])
    assert (model.predict(image) == MASK).mean() > 0.9
    assert ContourForest(trees=1, rgba=False).contours(image).any()


@pytest.mark.parametrize("value", [0, 65535])
def test_a_hot_or_dead_pixel_does_not_dim_the_contours(value):
    clean = GREY.astype(np.uint16) * 4 + 20_000
    spoiled = clean.copy()
    spoiled[5, 5] = value
    forest = ContourForest()
    np.testing.assert_allclose(forest.layers(spoiled)[20:], forest.layers(clean)[20:], atol=0.1)
    assert np.ptp(ContourForest(despeckle=False).layers(spoiled)[20:]) < 0.1


@pytest.mark.parametrize(("dim", "bright"), [(9000, 30_000), (300, 60_000)])
def test_rare_labelled_spots_keep_their_brightness(dim, bright):
    mask = np.zeros((400, 400), int)
    mask[50:350:100, 100:103], mask[50:350:100, 300:303] = 1, 2
    image = np.uint16(
        np.choose(mask, [100, dim, bright]) + np.random.default_rng(0).integers(30, size=mask.shape)
    )
    levels = IntensityScaler.fit([image[..., None]], [mask]).transform(image[..., None])
    ground, low, high = (np.median(levels[mask == label]) for label in range(3))
    assert ground + 20 < low < high - 20


@pytest.mark.parametrize(
    ("trained", "given"),
    [
        (GREY, GREY.astype(np.uint16) * 64),
        (GREY, GREY.astype(np.uint16) * 128),
        (GREY, GREY.astype(float)),
        (GREY.astype(float), GREY / 255),
        (GREY.astype(np.uint16) * 256, GREY.astype(np.uint16) * 64),
        (GREY.astype(np.uint16) * 4, GREY.astype(np.uint16) * 16),
    ],
)
def test_an_image_on_another_intensity_scale_is_refused(trained, given):
    with pytest.raises(InputError, match="bit depth and range"):
        fitted(trained).predict(given)


def test_training_images_on_two_scales_are_refused():
    with pytest.raises(InputError, match="share no scale"):
        ContextForest().fit([GREY, GREY.astype(float)], [MASK, MASK])
