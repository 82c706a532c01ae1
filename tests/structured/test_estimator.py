from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from refimpl import InputError, StructuredForest
from refimpl.base.training_set import TrainingSet
from refimpl.demo.scenes import look_alikes
from refimpl.forest.gains import information_gain
from refimpl.forest.grower import Nodes
from refimpl.structured.label_spaces import StructuredLabels
from refimpl.structured.leaves import LeafTables
from refimpl.structured.objectives import label_space_gain
from refimpl.structured.predictors import PREDICTORS
from refimpl.structured.priors import posterior

SPACES = "patch", "hough", "global"


@pytest.fixture(scope="module")
def model():
    rng = np.random.default_rng(0)
    images, masks = zip(*(look_alikes(rng, index % 2 == 0) for index in range(10)))
    return StructuredForest(trees=4, scale="native", predictors=tuple(PREDICTORS)).fit(
        images, masks
    )


@pytest.mark.parametrize("at_sea", [False, True])
@pytest.mark.parametrize("prior", ["hull", "global"])
def test_context_tells_look_alikes_apart(model, at_sea, prior):
    image, mask = look_alikes(np.random.default_rng(1), at_sea)
    priors = model.priors(image)
    alone, helped = (
        (posterior([priors[name] for name in names]).argmax(axis=-1) == mask)[mask >= 2].mean()
        for names in (["local"], ["local", prior])
    )
    assert alone < 0.9
    assert helped > alone + 0.05


@pytest.mark.parametrize("shape", [(1, 1), (3, 50), (41, 30)])
def test_every_prior_is_a_distribution(model, shape):
    for prior in model.priors(np.random.default_rng(0).random((*shape, 3))).values():
        assert prior.shape == (*shape, 4) and prior.min() >= 0
        np.testing.assert_allclose(prior.sum(axis=-1), 1, atol=1e-5)


def test_the_strongest_hypothesis_is_the_centre_of_the_disc(model):
    image, mask = look_alikes(np.random.default_rng(2), at_sea=True)
    peak = model.evidence(image).hypotheses[0]
    assert np.abs(np.multiply(peak.cell, 4) + 2 - np.argwhere(mask == 2).mean(axis=0)).max() <= 8


def test_only_the_label_spaces_in_use_are_trained():
    assert StructuredForest().spaces == ["global", "hough", "local", "patch"]
    assert StructuredForest(predictors=["local", "consensus-small"]).spaces == ["local"]
    with pytest.raises(InputError, match="add 'local' or 'small'"):
        StructuredForest(predictors=["global"])


@pytest.fixture
def labels():
    mask = np.zeros((5, 7), np.int16)
    mask[1:4, 3:6] = 1
    sampled = np.zeros((5, 7), bool)
    sampled[[0, 1, 2, 3], [0, 3, 4, 3]] = True
    data = TrainingSet([], [mask, np.zeros_like(mask)], 2)
    return StructuredLabels.of(data, [sampled, sampled & False], patch=3, select_objects=True)


def test_the_four_labels_of_a_sample(labels):
    assert labels.local.tolist() == [0, 1, 1, 1]
    assert labels.patches[1].tolist() == [0, 0, 0, 0, 1, 1, 0, 1, 1]
    assert labels.on_object.tolist() == [False, True, True, True]
    assert labels.offsets[1:].tolist() == [[1, 1], [0, 0], [-1, 1]]
    assert labels.histograms[0] == pytest.approx([26 / 35, 9 / 35])


def test_what_a_leaf_keeps(labels):
    leaves = LeafTables.of(
        labels, np.array([0, 0, 1, 1]), SPACES, balance_patches=True, balance_global=True
    )
    np.testing.assert_allclose(leaves.likelihood, [[0.75, 0.25], [0, 1]])
    assert leaves.patch[0].tolist() == [0] * 9
    assert leaves.vote_weights.sum(axis=1).tolist() == [0.5, 1]
    assert leaves.votes[1][leaves.vote_weights[1] > 0].tolist() == [[0, 0], [-1, 1]]
    relative = np.array([26 / 61, 9 / 9])  # its image's share of each class's pixels
    assert leaves.histogram[0] == pytest.approx(relative / relative.sum())


def test_as_printed_a_leaf_keeps_the_plain_mean_and_the_commonest_patch(labels):
    one_leaf = np.zeros(4, int)
    leaves = LeafTables.of(labels, one_leaf, SPACES, balance_patches=False, balance_global=False)
    assert leaves.histogram[0] == pytest.approx([26 / 35, 9 / 35])
    assert leaves.patch[0, 4] == 1


def test_a_patch_split_is_judged_on_the_centre_and_one_other_place(labels):
    nodes = Nodes(np.tile(np.arange(4), (200, 1)), np.ones((200, 4), bool))
    right = np.tile(np.float32([0, 0, 1, 1])[:, None], (200, 1, 1))
    found = label_space_gain(labels, ["patch"], 1, np.random.default_rng(0))(nodes, right)
    joint = np.eye(4)[2 * labels.local[:, None] + labels.patches]
    expected = information_gain(joint[:2].sum(axis=0), joint[2:].sum(axis=0))
    assert np.unique(found.round(4)) == pytest.approx(np.unique(expected.round(4)))


def test_the_global_prior_spares_a_small_class_that_every_image_has():
    mask = np.zeros((100, 100), int)
    mask[40:46, 40:46] = 1
    model = StructuredForest(trees=2, predictors=["local", "global"]).fit(
        [mask > 0] * 2, [mask] * 2
    )
    assert model.priors(mask > 0)["global"][0, 0] == pytest.approx([0.5, 0.5], abs=1e-3)


def thin_lines(rng):
    """Faint wandering lines, two pixels wide, under noise."""
    field = ndimage.gaussian_filter(rng.normal(size=(90, 90)), 7)
    lines = ndimage.maximum_filter(field > 0, 3) != ndimage.minimum_filter(field > 0, 3)
    return np.clip(0.55 - 0.1 * lines + rng.normal(0, 0.1, lines.shape), 0, 1), lines.astype(int)


def test_the_default_keeps_thin_lines_that_the_printed_fusion_erases():
    rng = np.random.default_rng(0)
    images, masks = zip(*(thin_lines(rng) for _ in range(7)))
    model = StructuredForest(grid=3).fit(images[1:], masks[1:])
    response = model.evidence(images[0])
    printed = replace(response, unify_patches=True, balance_fusion=False)

    def jaccard(labels):
        return (labels & masks[0]).sum() / (labels | masks[0]).sum()

    local = jaccard(response.local.argmax(axis=-1))
    assert jaccard(printed.small.argmax(axis=-1)) < local / 2
    assert jaccard(model.predict(images[0])) >= local
    assert model.report.choices["votes"] is False  # both classes are in every image


def test_as_printed_stops_splitting_only_below_five_samples():
    image, mask = np.array([[0.0, 0.2, 0.5, 0.7, 1.0]]), np.array([[0, 0, 1, 1, 1]])
    forest = StructuredForest.as_printed(trees=1, grid=1, predictors=["local"])
    assert forest.fit([image], [mask]).learned.trees[0].leaf_count == 2
    assert forest.fit([image[:, 1:]], [mask[:, 1:]]).learned.trees[0].leaf_count == 1


def test_as_printed_says_so_if_the_grid_misses_every_label():
    mask = np.full((10, 10), -1)
    mask[0, :2] = 0, 1
    with pytest.raises(InputError, match="no labelled pixel lies on the grid"):
        StructuredForest.as_printed().fit([np.eye(10)], [mask])


def test_the_printed_hull_spreads_the_small_scale_result(model):
    response = model.evidence(look_alikes(np.random.default_rng(1), True)[0])
    printed = replace(response, small_base=True, peaks=1)
    (peak,) = printed.hypotheses
    at_voters = response.small[2::4, 2::4].reshape(-1, 4)[peak.voters]
    inside = printed.hull()[peak.cell[0] * 4, peak.cell[1] * 4]
    assert inside == pytest.approx(at_voters.mean(axis=0), abs=1e-5)
