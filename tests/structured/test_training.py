"""From masks to samples, labels, split objectives and leaves."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from refimpl.base.training_set import TrainingSet
from refimpl.forest.canvas import Canvas
from refimpl.forest.classifier import pixel_tree
from refimpl.forest.grower import Nodes
from refimpl.forest.splits import VALUE, square
from refimpl.structured.label_spaces import StructuredLabels, sample_grid
from refimpl.structured.leaves import KEPT, LeafTables
from refimpl.structured.objectives import label_space_gain
from refimpl.structured.patches import VOID
from specs.ports import loops
from tests.drawn import given_few, rngs


def random_labels(rng, count):
    local, patches = rng.integers(3, size=count), rng.choice(np.uint8([0, 1, 2, VOID]), (count, 9))
    patches[:, 4] = local
    offsets, on_object = rng.integers(-9, 10, (count, 2)), rng.random(count) < 0.7
    images, histograms = rng.integers(4, size=count), rng.dirichlet(np.ones(3), 4)
    return StructuredLabels(local, patches, offsets, on_object, images, histograms)


@given_few(rngs, st.sampled_from([3, 1, 5]))
def test_each_sample_has_the_labels_of_fig_2(rng, side):
    masks = [np.kron(rng.integers(-1, 3, (3, 4)), np.ones((2, 2), np.int16)) for _ in range(2)]
    sampled = [(rng.random((6, 8)) < 0.5) & (mask >= 0) for mask in masks]
    labels = StructuredLabels.of(TrainingSet([], masks, 3), sampled, side, select_objects=False)
    samples = [(i, u) for i in range(2) for u in np.argwhere(sampled[i])]
    assert labels.on_object.tolist() == [True] * len(samples)
    for s, (i, u) in enumerate(samples):
        mask = masks[i]
        patch = [loops.nearest(mask, *u + step) for step in loops.offsets(side // 2)]
        regions, _ = ndimage.label(mask == mask[*u])
        pixels = np.argwhere(regions == regions[*u])
        assert labels.local[s] == mask[*u]
        assert labels.patches[s].tolist() == [VOID if y < 0 else y for y in patch]
        assert np.array_equal(u + labels.offsets[s], (pixels.min(0) + pixels.max(0)) // 2)
        shares = loops.normalised([(mask == y).sum() for y in range(3)])
        assert labels.histograms[labels.image[s]] == pytest.approx(shares)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    "width, images_with_it, votes", [(18, 4, True), (19, 4, False), (18, 5, False), (1, 5, False)]
)
def test_backdrops_and_classes_of_most_images_do_not_vote(width, images_with_it, votes, transposed):
    """A backdrop spans 95% of its image, and most is over 80% of the images that have labels."""
    empty = np.zeros((5, 20), np.int16)
    bar = empty.copy()
    bar[2, 1 : 1 + width] = 1
    masks = [bar] * images_with_it + [empty] * (5 - images_with_it) + [empty - 1]
    masks = [mask.T if transposed else mask for mask in masks]
    labels = StructuredLabels.of(TrainingSet([], masks, 2), [m >= 0 for m in masks], 1, True)
    assert np.array_equal(labels.on_object, votes & (labels.local == 1))


@pytest.mark.parametrize("step", [4, 5])
def test_samples_lie_on_the_grid_and_a_rare_class_gets_more(step):
    mask = np.zeros((100, 100), np.int16)
    mask[:20], mask[20:40] = -1, 1
    mask[99, 99] = 2
    rows, columns = np.indices(mask.shape) % step
    on_grid, data = (rows == 2) & (columns == 2) & (mask >= 0), TrainingSet([], [mask] * 2, 4)
    rng = np.random.default_rng(0)
    assert np.array_equal(sample_grid(data, step, 0, rng)[0], on_grid)
    draws = np.array([sample_grid(data, step, 2 * 200, rng)[0] for _ in range(20)])
    assert (draws == on_grid)[:, mask <= 0].all() and draws[:, mask == 2].all()
    assert draws[:, mask == 1].sum(axis=1).mean() == pytest.approx(200, rel=0.06)
    lone_pixel = TrainingSet([], [mask], 4)
    assert all(sample_grid(lone_pixel, step, 1, rng)[0][99, 99] for _ in range(20))
    half_of_fewest = TrainingSet([], [np.zeros((step, step), np.int16)], 1)
    assert sample_grid(half_of_fewest, step, 2, rng)[0][2, 2]


def scatter_removed(targets, labels, right):
    before = loops.class_variance(targets, labels, [False] * len(right))
    return before - loops.class_variance(targets, labels, right)


def gains_by_space(labels, samples, right):
    """For each label space, the gains that a split of the samples may be given."""

    def gain(*parts):
        joint = list(zip(*parts))
        sides = ([j for j, goes in zip(joint, right) if goes == side] for side in (False, True))
        return loops.information_gain(*([side.count(j) for j in set(joint)] for side in sides))

    local, voters = labels.local[samples], labels.on_object[samples]
    return {
        "local": [gain(local)],
        "patch": [gain(local, other) for other in labels.patches[samples].T],
        "binary patch": [gain(local, other == local) for other in labels.patches[samples].T],
        "hough": [scatter_removed(labels.offsets[samples[voters]], local[voters], right[voters])],
        "global": [scatter_removed(labels.histograms[labels.image[samples]], local, right)],
    }


def repeated_gains(labels, spaces, right, rng, odds=1, count=300):
    """The gains (count, C) of one node, judged many times. Its last sample is padding."""
    samples = np.tile(np.arange(len(right)), (count, 1))
    nodes = Nodes(samples, samples < len(right) - 1)
    sides = (right & nodes.present[..., None]).astype(np.float32)
    return label_space_gain(labels, spaces, odds, rng)(nodes, sides)


@pytest.mark.parametrize("space", ["local", "patch", "binary patch", "hough", "global"])
@given_few(rngs)
def test_a_split_gains_the_entropy_or_the_scatter_that_it_removes(space, rng):
    labels, right = random_labels(rng, 25), rng.random((25, 2)) < 0.5
    found = repeated_gains(labels, [space], right, rng)
    for gains, split in zip(found.T, right.T):
        expected = gains_by_space(labels, np.arange(24), split[:24])[space]
        close = np.isclose(gains[:, None], expected, rtol=1e-4, atol=1e-4)
        assert close.any(axis=0).all() and close.any(axis=1).all()


@pytest.mark.parametrize("space", ["hough", "global"])
def test_a_regression_space_is_drawn_at_its_odds(space):
    rng = np.random.default_rng(0)
    labels, right = random_labels(rng, 25), (rng.random((25, 2)) < 0.5) & [True, False]
    found = repeated_gains(labels, ["local", space], right, rng, odds=0.25, count=1000)[:, 0]
    expected = gains_by_space(labels, np.arange(24), right[:24, 0])
    shares = [np.isclose(found, expected[name], rtol=1e-3).mean() for name in ("local", space)]
    assert shares == pytest.approx([0.8, 0.2], abs=0.04) and sum(shares) == pytest.approx(1)


def test_a_node_with_nothing_to_gain_in_its_space_is_split_by_class():
    rng = np.random.default_rng(0)
    labels, right = random_labels(rng, 25), rng.random((25, 1)) < 0.5
    labels.on_object[:] = False
    (expected,) = gains_by_space(labels, np.arange(24), right[:24, 0])["local"]
    assert repeated_gains(labels, ["local", "hough"], right, rng) == pytest.approx(
        expected, abs=1e-5
    )


def test_a_tree_minimises_eq_5():
    """Channel 1 tells where a sample's centre is, and channel 0 is noise."""
    rng = np.random.default_rng(0)
    labels, table = random_labels(rng, 80), rng.integers(2, size=(80, 2))
    labels.offsets[:, 0] += 100 * table[:, 1]
    gain, limits = label_space_gain(labels, ["hough"], 1, rng), {"max_depth": 1, "min_leaf": 1}
    tests = {"kinds": [VALUE], "places": square(1), "candidates": 30}
    _, leaves = pixel_tree(Canvas.of_table(table), labels.local, gain, rng, **tests, **limits)
    assert np.array_equal(leaves, table[:, 1])


@given(rngs, st.booleans())
def test_a_leaf_sums_up_its_own_samples(rng, balanced):
    labels, leaves = random_labels(rng, 36), rng.permutation(np.repeat(range(4), [1, 3, 8, 24]))
    spaces = "patch", "hough", "global"
    tables = LeafTables.of(
        labels, leaves, spaces, balance_patches=balanced, balance_global=balanced
    )

    def kept(samples):
        count = min(len(samples), KEPT)
        return [samples[k * len(samples) // count] for k in range(count)]

    sizes = np.bincount(labels.local, minlength=3)
    assert tables.prior == pytest.approx(sizes / 36)
    assert len(tables.histogram) == len(tables.patch) == len(tables.votes) == 4
    for leaf in range(4):
        samples = np.flatnonzero(leaves == leaf)
        local = labels.local[samples]
        likelihood = loops.normalised([sum(local == y) / max(sizes[y], 1) for y in range(3)])
        assert tables.likelihood[leaf] == pytest.approx(likelihood)

        rivals = samples[local == tables.likelihood[leaf].argmax()] if balanced else samples
        patches = labels.patches[kept(rivals)]
        best, found = loops.most_representative(patches), tables.patch[leaf]
        assert found.tolist() in patches.tolist()
        assert loops.joint_probability(found, patches) == pytest.approx(
            loops.joint_probability(best, patches), rel=1e-6, abs=0
        )

        voters, weights = kept(samples[labels.on_object[samples]]), tables.vote_weights[leaf]
        assert np.array_equal(tables.votes[leaf][weights > 0], labels.offsets[voters])
        assert weights[weights > 0] * len(voters) == pytest.approx(labels.on_object[samples].mean())

        mean = loops.global_prior(labels.histograms[labels.image[samples]])
        usual = labels.histograms.mean(axis=0) if balanced else np.ones(3)
        assert tables.histogram[leaf] == pytest.approx(loops.normalised(mean / usual))


@pytest.mark.parametrize(
    "space, table",
    [("patch",) * 2, ("binary patch", "patch"), ("hough", "votes"), ("global", "histogram")],
)
def test_a_leaf_keeps_nothing_of_a_space_that_is_not_used(space, table):
    labels = random_labels(np.random.default_rng(0), 6)
    tables = LeafTables.of(
        labels, np.arange(6) % 2, [space], balance_patches=True, balance_global=True
    )
    assert [name for name in ("patch", "votes", "histogram") if getattr(tables, name).size] == [
        table
    ]
    assert tables.votes.shape == (*tables.vote_weights.shape, 2)
