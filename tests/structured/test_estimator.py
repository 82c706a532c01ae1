import numpy as np
import pytest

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
    return StructuredLabels.of(TrainingSet([], [mask], 2), [sampled], patch=3)


def test_the_four_labels_of_a_sample(labels):
    assert labels.local.tolist() == [0, 1, 1, 1]
    assert labels.patches[1].tolist() == [0, 0, 0, 0, 1, 1, 0, 1, 1]
    assert labels.on_object.tolist() == [False, True, True, True]
    assert labels.offsets[1:].tolist() == [[1, 1], [0, 0], [-1, 1]]
    assert labels.histograms[0] == pytest.approx([26 / 35, 9 / 35])


def test_what_a_leaf_keeps(labels):
    leaves = LeafTables.of(labels, np.array([0, 0, 1, 1]), ["patch", "hough", "global"])
    np.testing.assert_allclose(leaves.likelihood, [[0.75, 0.25], [0, 1]])
    assert leaves.patch[0].tolist() == [0] * 9
    assert leaves.vote_weights.sum(axis=1).tolist() == [0.5, 1]
    assert leaves.votes[1][leaves.vote_weights[1] > 0].tolist() == [[0, 0], [-1, 1]]
    assert leaves.histogram[0] == pytest.approx([0.5, 0.5])  # its one image is the average image


def test_a_patch_split_is_judged_on_the_centre_and_one_other_place(labels):
    nodes = Nodes(np.tile(np.arange(4), (200, 1)), np.ones((200, 4), bool))
    right = np.tile(np.float32([0, 0, 1, 1])[:, None], (200, 1, 1))
    found = label_space_gain(labels, ["patch"], np.random.default_rng(0))(nodes, right)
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
