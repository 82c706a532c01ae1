"""The default segmenter: what it must find under its defaults, and its parts."""

import numpy as np
import pytest
from scipy import ndimage

from refimpl import ContextForest, InputError, load
from refimpl.base.training_set import TrainingSet
from refimpl.demo.scenes import disc, look_alikes, membranes
from refimpl.extensions.context.channels import cell_channels, cell_colours, mirrored
from refimpl.extensions.context.layout import ClassSizes, Layout, widest_reach
from refimpl.extensions.context.pixel_features import pixel_features
from refimpl.extensions.context.training_pixels import fold_map
from refimpl.imaging.filters import spread_within_edges
from refimpl.imaging.resizing import enlarged_part, interpolate, resize, resize_labels


def jaccard(found, truth):
    return (found & truth).sum() / (found | truth).sum()


def noisy(values, rng, deviation=0.02):
    return np.uint8(255 * (values + rng.normal(0, deviation, values.shape)).clip(0, 1))


def test_the_masks_decide_the_grid_and_the_reach():
    blob = disc((900, 900), (450, 450), 270).astype(int)
    stripes = (np.indices((900, 900))[0] % 30 < 3).astype(int)
    strokes = np.where(stripes & (np.indices((900, 900))[1] % 150 < 20), blob, -1)
    corner = np.where(np.indices((900, 900)).max(axis=0) < 200, stripes, -1)
    shapes = [
        ClassSizes.of(TrainingSet([], [mask], 2)) for mask in (blob, stripes, strokes, corner)
    ]
    assert [each.cell_size() for each in shapes] == [13, 4, 4, 4]
    assert [each.are_strokes for each in shapes] == [False, False, True, False]
    assert widest_reach([blob], 13) < widest_reach([blob] * 40, 13) / 3


def test_mirroring_the_cells_is_mirroring_the_image():
    image = np.random.default_rng(0).integers(256, size=(32, 48, 2), dtype=np.uint8)
    layout = Layout(cell_size=2, reach=9, mirror=False)
    plain, reflected = cell_channels(image, layout), cell_channels(image[:, ::-1], layout)
    assert np.abs(mirrored(plain).astype(int) - reflected).max() <= 1
    np.testing.assert_allclose(
        cell_colours(plain, layout), resize(image / 255, (16, 24)), atol=0.005
    )


def test_the_finest_pixel_features_of_a_bowl_are_its_height_slope_and_curvature():
    rows, columns = np.indices((9, 9)) - 4
    image = np.uint8(3 * rows**2 + columns**2)[..., None]
    height, slope, most, least = pixel_features(image, np.array([5 * 9 + 4]))[0, 1:5]
    assert 255 * height == pytest.approx(3 + 3 / 2 + 1 / 2)  # the weights 1, 2, 1 have variance ½
    assert 255**2 * slope == pytest.approx(12**2, rel=1e-4)
    assert (255 * most / 2, 255 * least / 2) == pytest.approx((6, 2), rel=1e-4)


def test_parts_and_points_of_an_enlargement_equal_the_whole():
    values = np.random.default_rng(0).random((5, 7, 2), np.float32)
    whole, window = resize(values, (19, 30)), np.s_[3:40, 11:17]
    np.testing.assert_allclose(enlarged_part(values, (19, 30), window), whole[window], atol=1e-5)
    points = interpolate(values, (19, 30), *np.indices((19, 30)).reshape(2, -1))
    np.testing.assert_allclose(points, whole.reshape(-1, 2), atol=1e-5)


@pytest.fixture(scope="module")
def crops():
    """A model of membranes that has seen only crops, and a new whole frame with its mask."""
    rng = np.random.default_rng(0)
    images, masks = zip(*(membranes(rng, 256) for _ in range(2)))
    windows = [np.s_[y : y + 128, x : x + 128] for y in (0, 128) for x in (0, 128)]
    model = ContextForest().fit([images[0][w] for w in windows], [masks[0][w] for w in windows])
    return model.set_params(scale="native"), images[1], masks[1]


def test_thin_lines_keep_their_width_and_the_report_foretells_the_score(crops):
    model, image, mask = crops
    found = model.predict(image) == 1
    assert 0.8 < found.sum() / (mask == 1).sum() < 1.25
    assert jaccard(found, mask == 1) == pytest.approx(model.report.jaccard[1], abs=0.08)
    assert model.report.jaccard[1] > 0.6


def test_a_crop_is_labelled_as_in_its_frame(crops):
    model, image, _ = crops
    window, inside = np.s_[37:190, 50:211], np.s_[32:-32, 32:-32]
    assert (model.predict(image[window]) == model.predict(image)[window])[inside].mean() > 0.98


def test_the_choices_are_saved_and_each_can_be_set(crops, tmp_path):
    model, image, mask = crops
    model.save(tmp_path / "model.npz")
    assert load(tmp_path / "model.npz").report == model.report
    wanted = dict(zip(model.report.choices, ["native", 3, 5, False, 3, 0, 0.5, 2, 0, 0, (1, 9)]))
    other = ContextForest(trees=4, **wanted).fit([image[:96]], [mask[:96] == 1])
    assert other.report.choices == wanted
    assert other.predict(image).mean() > 1.1 * (mask == 1).mean()
    with pytest.raises(InputError, match="class_weights has 3 values"):
        ContextForest(class_weights=[1, 2, 3]).fit([image], [mask == 1])


def test_a_training_image_is_judged_by_trees_that_have_not_seen_it():
    """The labels are random, so only a tree that has learned an image by heart can know them."""
    rng = np.random.default_rng(0)
    images, masks = list(rng.random((5, 16, 16))), list(rng.integers(2, size=(5, 16, 16)))
    model = ContextForest(trees=8, min_leaf=1, mirror=False, pixel_weight=0).fit(images, masks)
    forest = model.learned.cells
    for index, (image, mask) in enumerate(zip(images, masks)):
        channels = cell_channels(model.working_image(image), forest.layout)
        seen = forest.predict(channels)[0]
        unseen = forest.predict_held_out(channels, fold_map(index, 5, channels.shape))[0]
        assert (seen.argmax(axis=-1) == mask).mean() > 0.9
        assert (unseen.argmax(axis=-1) == mask).mean() < 0.65


def test_nothing_is_learned_from_noise_and_the_report_says_so():
    rng = np.random.default_rng(0)
    images, masks = rng.random((4, 40, 40)), rng.integers(2, size=(4, 40, 40))
    model = ContextForest(trees=4, min_leaf=1).fit(list(images), list(masks))
    assert max(model.report.jaccard.values()) < 0.4  # a guess scores 1/3


def test_strokes_on_faint_thin_lines_keep_their_labels():
    rng = np.random.default_rng(0)
    rows, columns = np.indices((200, 200))
    bright = disc((200, 200), (100, 100), 92)
    lines = bright & (abs((rows + 12 * np.sin(columns / 15)) % 28 - 14) < 1)
    image = noisy(bright * (0.8 - rows / 1000) * (1 - 0.08 * lines), rng, 0.008)
    strokes = np.where(lines & (columns % 80 < 40), 1, -1)
    far = ndimage.distance_transform_edt(~lines) > 3  # no stroke says what lies nearer
    strokes[far & (columns % 50 < 2)] = 0
    labels = ContextForest().fit([image], [strokes]).predict(image)
    assert min((labels[strokes == label] == label).mean() for label in (0, 1)) > 0.97
    assert labels[lines].mean() > 0.95 and labels[far].mean() < 0.05


def bands(rng, with_dots):
    """Ten bands of grey, and on them bright 3 × 3 dots as an eleventh class."""
    mask = np.roll(np.arange(280) // 28, rng.integers(280))[:, None].repeat(280, axis=1)
    for row, column in rng.integers(277, size=(8 * with_dots, 2)):
        mask[row : row + 3, column : column + 3] = 10
    return noisy(np.where(mask == 10, 1, 0.05 + 0.07 * mask), rng, 0.01), mask


@pytest.mark.parametrize("with_dots", [[1, 1, 1, 1], [0, 0, 0, 4, 0]])
def test_small_dots_are_found_among_many_classes_even_if_one_image_has_them_all(with_dots):
    rng = np.random.default_rng(0)
    model = ContextForest(trees=4, samples=1000).fit(*zip(*(bands(rng, n) for n in with_dots)))
    image, mask = bands(rng, 1)
    assert jaccard(model.predict(image) == 10, mask == 10) > 0.8
    assert np.isnan(model.report.jaccard[10]) == (0 in with_dots)


@pytest.mark.parametrize("leaning", [True, False])
def test_images_are_mirrored_unless_classes_differ_as_left_from_right(leaning):
    rng = np.random.default_rng(0)
    rows, columns = np.indices((64, 64))
    masks = [disc((64, 64), rng.integers(20, 44, 2), 20).astype(int) for _ in range(5)]
    inside, outside = (rows + columns, rows - columns) if leaning else (rows, columns)
    images = [noisy(0.5 + 0.3 * np.sin(np.where(mask, inside, outside)), rng) for mask in masks]
    model = ContextForest(trees=4).fit(images[1:], masks[1:])
    assert model.report.choices["mirror"] != leaning
    assert model.score(images[:1], masks[:1]) > 0.9


def test_the_priors_of_a_whole_scene_are_left_out_under_native():
    rng = np.random.default_rng(0)
    mask = (np.indices((48, 48))[0] > 23).astype(int)  # nothing but its place tells a class
    images = list(rng.random((9, 48, 48)))
    model = ContextForest(trees=4, reach=1).fit(images[1:], [mask] * 8)
    assert model.score(images[:1], [mask]) > 0.85 and "location" in model.priors(images[0])
    assert "location" not in model.set_params(scale="native").priors(images[0])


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
