"""The views of the structured forest."""

import numpy as np
import pytest

from refimpl import InputError, StructuredForest
from refimpl.demo.scenes import LOOK_ALIKES, look_alikes
from refimpl.explain.labels import labels_of, leaf_of
from refimpl.explain.votes import priors_of, votes_of
from refimpl.imaging.drawing import with_legend

RNG = np.random.default_rng(0)
IMAGES, MASKS = zip(*(look_alikes(RNG, n % 2 == 0, side=48) for n in range(4)))


@pytest.fixture(scope="module")
def model():
    return StructuredForest(trees=2, predictors=["local", "small", "hull", "global"]).fit(
        IMAGES, MASKS
    )


def colours_in(picture):
    return set(map(tuple, np.asarray(picture).reshape(-1, 3).tolist()))


@pytest.mark.parametrize("names", [None, ["ground", "box"]])
def test_the_four_labels_of_a_pixel_worked_by_hand(names):
    mask = np.full((5, 8), 7)
    mask[1:4, 2:7], mask[0, 1] = 200, -1
    labels = labels_of(np.zeros((5, 8)), mask, 1, 2, names, label_patch=3)
    assert labels.local.tolist() == [0, 1]
    assert labels.patch.tolist() == [[-1, 0, 0], [0, 1, 1], [0, 1, 1]]
    assert labels.offsets.tolist() == [[1, 2]]
    assert np.allclose(labels.histogram, [24 / 39, 15 / 39])
    assert str(labels).startswith("local: box 1.00" if names else "local: class 200 1.00")


def test_names_may_include_classes_that_the_mask_lacks():
    assert str(labels_of(IMAGES[0], MASKS[0], 24, 24, LOOK_ALIKES)).startswith("local: boat")


def test_the_leaves_of_a_pixel_average_to_its_local_distribution(model):
    leaves = [leaf_of(model, IMAGES[1], 12, 30, tree) for tree in range(2)]
    local = model.priors(IMAGES[1])["local"][12, 30]
    assert np.allclose(np.mean([leaf.local for leaf in leaves], axis=0), local)


def test_the_highest_peak_is_the_middle_of_the_object(model):
    first = str(votes_of(model, IMAGES[1], LOOK_ALIKES)).splitlines()[0]
    assert first.startswith("peak 1: sheep at (")
    place = [int(n) for n in first.split("(")[1].split(")")[0].split(",")]
    assert np.abs(place - np.argwhere(MASKS[1] == 3).mean(axis=0)).max() <= 4


def test_every_picture_has_a_legend_of_all_classes(model):
    for view in (
        labels_of(IMAGES[0], MASKS[0], 24, 24, LOOK_ALIKES),
        leaf_of(model, IMAGES[0], 24, 24, names=LOOK_ALIKES),
        votes_of(model, IMAGES[0], LOOK_ALIKES),
        priors_of(model, IMAGES[0], LOOK_ALIKES),
    ):
        assert set(LOOK_ALIKES.values()) <= colours_in(np.asarray(view.picture())[-20:])


def test_a_long_legend_goes_on_in_further_rows():
    legend = {f"class {n}": (n, 100, 200) for n in range(30)}
    assert set(legend.values()) <= colours_in(with_legend(np.zeros((1, 200, 3), np.uint8), legend))


def test_a_plain_forest_has_only_local_labels_to_show(model):
    plain = StructuredForest(trees=1, predictors=["local"]).fit(IMAGES, MASKS)
    assert leaf_of(plain, IMAGES[0], 0, 0).picture().width < 500
    with pytest.raises(InputError, match="casts no votes"):
        votes_of(plain, IMAGES[0])
    with pytest.raises(InputError, match="give 4 different names"):
        priors_of(model, IMAGES[0], ["water", "boat"])
    with pytest.raises(InputError, match="unlabelled"):
        labels_of(IMAGES[0], np.where(np.eye(48), -1, MASKS[0]), 5, 5)
